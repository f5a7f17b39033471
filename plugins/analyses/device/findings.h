/* SPDX-License-Identifier: Apache-2.0 */
/* When lost time deserves a finding, and how one is written. */
#pragma once

#include "analysis.h"

void loss_add (Loss *self, gint64 amount, Span place);
Loss loss_from_intervals (ProfpipeIntervals *intervals);

/* Whether a loss reaches a share of the analysed time, and an amount in each round. A loss that
 * takes most of the time matters however short the rounds are. */
gboolean loss_matters (const Analysis *analysis, gint64 loss, double share, gint64 per_round);

/* The same for a wait on the host or the input. The device's span opens after the first round was
 * prepared, so it holds one turn to the next round fewer than it holds rounds. */
gboolean wait_matters (const Analysis *analysis, gint64 loss, double share, gint64 per_turn);

/* Claims the exposed communication within `times` if it matters; returns an empty loss if not.
 * The loss borrows `claim`. */
Loss loss_claim_exposed (Analysis *analysis, ProfpipeIntervals *times, double share,
                         ProfpipeIntervals **claim);

/* Adds a finding whose title is `subject` and then the size of the loss, and returns it.
 */
ProfpipeFinding *finding_add (Analysis *analysis, const char *id, const Loss *loss,
                              const char *subject, const char *advice);

/* A name from the capture, short enough to stand in a sentence. */
char *format_name (const char *name);

/* Whether the capture has too little work for any loss to matter. */
gboolean analysis_is_toy (const Analysis *analysis);
