/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

typedef struct {
  gint64 id, host_start, host_end, start, end;
  const char *phase; /* interned, or NULL */
  gint64 requests, tokens;
} ProfpipeStep;

struct _ProfpipeSteps {
  GObject parent_instance;

  ProfpipeStep *all;
  guint32 length;
  gsize recent; /* where the last search ended */
  gboolean inferred;
  const char *basis; /* interned, or NULL */
};

/* A step's host range, and a track of the process that it belongs to. */
typedef struct {
  ProfpipeSegment *segment;
  guint32 track;
  ProfpipeStep step; /* without a window */
} ProfpipeStepMark;

struct _ProfpipeStepMarks {
  GObject parent_instance;

  ProfpipeStepMark *marks;
  guint32 length;
  GPtrArray *segments; /* keeps those of the marks alive */
  gboolean inferred;
  const char *basis;
};

static inline const ProfpipeStep *
profpipe_steps_at (const ProfpipeSteps *self, guint32 position)
{
  return &self->all[position];
}

/* An empty list whose steps come from where another's do. */
ProfpipeSteps *profpipe_steps_new_like (const ProfpipeSteps *other);

/* Appends a copy of a step, with another window. */
void profpipe_steps_append (ProfpipeSteps *self, const ProfpipeStep *step, gint64 start,
                            gint64 end);

/* Lists each id once, as the first list that has it does. */
ProfpipeSteps *profpipe_steps_merge (ProfpipeSteps *const *lists, guint n_lists);

/* A source may open a window at its first kernel, and that may have been a stray. This opens it
 * with its host range instead if it lies before both that and all true work. */
ProfpipeSteps *profpipe_steps_mend (ProfpipeSteps *given, gint64 first_work);

/* Makes windows that hold their host ranges' time, and never overlap. */
ProfpipeSteps *profpipe_steps_widen (ProfpipeSteps *given);

void profpipe_step_marks_append (ProfpipeStepMarks *self, const ProfpipeStepMark *mark);
