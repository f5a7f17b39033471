/* SPDX-License-Identifier: Apache-2.0 */
/* Findings on one device's busy time. Each piece of work belongs to the first that claims it. */
#pragma once

#include "study.h"

typedef struct Counters Counters;

typedef struct {
  Study *study;
  const Device *device;
  Counters *counters;
  gint64 *alone; /* for each piece of work, the time in which no other computed */
  double compute, span;
} Judge;

/* Some work, and what a cure would gain on it. */
typedef struct {
  guint32 *items;
  gsize length;
  double gain, total;
} Loss;

void loss_clear (Loss *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Loss, loss_clear)

/* `share` of the work's time could go. Only its time alone counts, or other work would remain. */
void loss_add (Loss *self, const Judge *judge, gsize item, double share);

/* Whether a gain reaches a share of the compute time, and is not too small to notice. */
gboolean gain_matters (const Judge *judge, double gain, double share);

/* Adds a finding that claims the work. The title is `subject`, and then the time. */
ProfpipeFinding *loss_report (const Loss *self, const Judge *judge, const char *id,
                              const char *subject, const char *advice);

/* Whether a collective ran beside some work for much of its time, and so slowed it. */
gboolean shares_device (const Judge *judge, gsize item);

/* Compute work that no finding has claimed. */
static inline gboolean
is_open (const Judge *judge, gsize item)
{
  return !judge->device->work[item].is_claimed &&
         profpipe_event_get_role (judge->device->events[item]) == PROFPIPE_ROLE_COMPUTE;
}

static inline gint64
get_duration (const Judge *judge, gsize item)
{
  return profpipe_event_get_duration (judge->device->events[item]);
}

/* A name from the capture, short enough to stand in a sentence. */
#define format_name(name) shorten (name, 60)

/* Reads the table of units, and gives the summary its member `hardware`. */
Counters *counters_read (Study *study);
void counters_free (Counters *self);

/* In the order in which they claim work. */
void judge_attention (const Judge *self);
void judge_wrong_units (const Judge *self);
void judge_layout (const Judge *self);
void judge_blocks (const Judge *self);
void judge_roofline (const Judge *self);
void judge_precision (const Judge *self);
void judge_idle_units (const Judge *self);
void judge_clock (const Judge *self);
