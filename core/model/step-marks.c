/* SPDX-License-Identifier: Apache-2.0 */
#include "model/steps-private.h"

G_DEFINE_FINAL_TYPE (ProfpipeStepMarks, profpipe_step_marks, G_TYPE_OBJECT)

static void
profpipe_step_marks_finalize (GObject *object)
{
  ProfpipeStepMarks *self = PROFPIPE_STEP_MARKS (object);

  profpipe_storage_free (self->marks);
  g_ptr_array_unref (self->segments);
  G_OBJECT_CLASS (profpipe_step_marks_parent_class)->finalize (object);
}

static void
profpipe_step_marks_class_init (ProfpipeStepMarksClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_step_marks_finalize;
}

static void
profpipe_step_marks_init (ProfpipeStepMarks *self)
{
  self->segments = g_ptr_array_new_with_free_func (g_object_unref);
}

ProfpipeStepMarks *
profpipe_step_marks_new (gboolean inferred, const char *basis)
{
  ProfpipeStepMarks *self = g_object_new (PROFPIPE_TYPE_STEP_MARKS, NULL);

  self->inferred = inferred;
  self->basis = g_intern_string (basis);
  return self;
}

void
profpipe_step_marks_append (ProfpipeStepMarks *self, const ProfpipeStepMark *mark)
{
  if (!g_ptr_array_find (self->segments, mark->segment, NULL))
    g_ptr_array_add (self->segments, g_object_ref (mark->segment));
  profpipe_storage_append (self->marks, self->length, *mark);
}

void
profpipe_step_marks_add (ProfpipeStepMarks *self, ProfpipeSegment *segment, guint32 track,
                         gint64 id, gint64 start, gint64 end)
{
  g_return_if_fail (PROFPIPE_IS_STEP_MARKS (self) && PROFPIPE_IS_SEGMENT (segment));
  g_return_if_fail (track < profpipe_segment_get_n_tracks (segment));

  ProfpipeStepMark mark = { segment, track, { .id = id, .host_start = start, .host_end = end } };
  profpipe_step_marks_append (self, &mark);
}

void
profpipe_step_marks_set_batch (ProfpipeStepMarks *self, const char *phase, gint64 requests,
                               gint64 tokens)
{
  g_return_if_fail (PROFPIPE_IS_STEP_MARKS (self) && self->length > 0);

  ProfpipeStep *step = &self->marks[self->length - 1].step;
  step->phase = g_intern_string (phase);
  step->requests = MAX (requests, 0);
  step->tokens = MAX (tokens, 0);
}
