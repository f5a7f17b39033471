/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* The whole events that one scanner has met, with holes for the digits of their times, their id and
 * the numbers among their arguments.
 *
 * A program repeats itself, so the last few events mostly foretell the next. Text that fits the
 * guessed stencil needs no scan and no look-up: all but its digits is as it was before, and at the
 * same place. Where text leaves a stencil, its bytes there lead to the next guess. */

#include "io/trace-private.h"

typedef struct {
  guint16 offset, length; /* of a value that the event lacks: 0 and 0 */
} ProfpipeHole;

typedef struct {
  ProfpipePieceRow row; /* without its text, times and id */
  ProfpipeHole start, duration, id;
  guint32 n_numbers;
  ProfpipeHole numbers[]; /* and then the text */
} ProfpipeStencil;

static inline ProfpipeSpan
profpipe_hole_read (ProfpipeHole hole, const char *event)
{
  return (ProfpipeSpan){ hole.length > 0 ? event + hole.offset : NULL, hole.length };
}

ProfpipeStencils *profpipe_stencils_new (void);
void profpipe_stencils_free (ProfpipeStencils *self);

/* Whether they have grown so many that it is better to begin anew. */
gboolean profpipe_stencils_are_full (const ProfpipeStencils *self);

/* Returns the stencil of the padded text at `at`, or NULL if no guess fits. */
const ProfpipeStencil *profpipe_stencils_match (ProfpipeStencils *self, const char *at);

/* Takes in the event that no guess fitted. It must not be lax, and its row not repaired. */
void profpipe_stencils_learn (ProfpipeStencils *self, const ProfpipePieceRow *row,
                              const ProfpipeRecord *record, const ProfpipeNumbers *numbers);
