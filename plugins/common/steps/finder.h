/* SPDX-License-Identifier: Apache-2.0 */
/* What the ways of finding steps share. */
#pragma once

#include "steps.h"

#define ROLE(name) PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_##name)
/* torch_npu, and PyTorch until 2021, record a user's ranges as operators. */
#define RANGE_ROLES (ROLE (ANNOTATION) | ROLE (OPERATOR))

/* Asked once for each name in each role. */
typedef gboolean (*NameTest) (const char *name, ProfpipeRole role, gconstpointer data);

/* The events of some roles whose names pass, by start; of two, the outer first. */
GArray *steps_collect (ProfpipeTimeline *timeline, guint32 roles, ProfpipeWalkFlags flags,
                       NameTest test, gconstpointer data);

/* Adds a range to the process of an event. */
static inline void
steps_mark (ProfpipeStepMarks *marks, ProfpipeEvent owner, gint64 id, gint64 start, gint64 end)
{
  profpipe_step_marks_add (marks, profpipe_event_get_segment (owner),
                           profpipe_event_get_track (owner), id, start, end);
}

/* Returns NULL if nothing repeats. */
ProfpipeStepMarks *steps_infer (ProfpipeTimeline *timeline);

typedef struct {
  ProfpipeEvent issuer; /* the kernel itself, if no kernel has a launch */
  gint64 time;          /* of the issue */
  guint32 name;         /* counted from 0 */
} Issue;

/* One device's compute kernels, in the order of their issue. */
typedef struct {
  Issue *issues;
  gsize length;
  guint32 n_names;
} Sequence;

/* Without a device, the sequence is empty. */
void sequence_init (Sequence *self, ProfpipeTimeline *timeline, ProfpipeDevice *device);
void sequence_clear (Sequence *self);

/* The place of the first kernel that was issued at a moment or later. */
gsize sequence_search (const Sequence *self, gint64 time);

/* Whether the same kernels run from each of some places (gsize) to the next. */
gboolean sequence_repeats (const Sequence *self, const GArray *cuts);

/* The places (gsize) at which the rounds of the program's loop begin, and then the place after the
 * last round; or NULL. */
GArray *sequence_find_rounds (const Sequence *self);
