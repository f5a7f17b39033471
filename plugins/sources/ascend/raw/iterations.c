/* SPDX-License-Identifier: Apache-2.0 */
/* The marks with which a model or its user parts the iterations, and those within an iteration. */
#include "device.h"

enum {
  TAG_MODEL_START = 0,
  TAG_MODEL_END = 1,
  TAG_FORWARD_START = 2,
  TAG_BACKWARD_END = 3,
  TAG_ITERATION_END = 4,
  /* From each of these on, an even tag begins something, and an odd one ends it. */
  TAG_REDUCTIONS = 10000,
  TAG_FETCHES = 20000,
  TAG_STEP_START = 60000,
  TAG_STEP_END = 60001,
};

/* The maps give places among the scheduler's records. */
typedef struct {
  RawDevice *device;
  RawMap starts, forwards, backwards; /* by model */
  RawMap open;                        /* reductions and fetches, by model, kind and stream */
  RawMap counts;                      /* each model's iterations so far, less one */
  guint n_reductions;
} Iterations;

static gboolean
find_span (const RawDevice *self, guint32 first, guint32 last, gint64 *start, gint64 *end)
{
  return first != PROFPIPE_NONE && last != PROFPIPE_NONE &&
         raw_folder_convert (self->folder, SCHEDULER_STAMP (self->scheduler.items[first]), start) &&
         raw_folder_convert (self->folder, SCHEDULER_STAMP (self->scheduler.items[last]), end) &&
         *end >= self->folder->begin;
}

static void
add_step (const RawDevice *self, gint64 number, guint32 first, guint32 last)
{
  gint64 start = 0, end = 0;

  if (find_span (self, first, last, &start, &end))
    ascend_builder_add_step (self->builder, self->folder->device, number, start, end);
}

/* It frees `name`. */
static void
add_part (const RawDevice *self, const char *category, char *name, guint32 first, guint32 last)
{
  gint64 start = 0, end = 0;

  if (find_span (self, first, last, &start, &end))
    ascend_builder_add_step_part (self->builder, self->folder->device, name, category, start, end);
  g_free (name);
}

/* An iteration runs from its model's start, or from the end of the one before, to its own end. A
 * run of a model that marks no such end is one iteration. */
static void
end_iteration (Iterations *self, guint32 last)
{
  const char **records = self->device->scheduler.items;
  guint64 model = MARK_MODEL (records[last]);
  gboolean goes_on = MARK_TAG (records[last]) == TAG_ITERATION_END;
  guint32 first = raw_map_swap (&self->starts, model, goes_on ? last : PROFPIPE_NONE);
  guint32 forward = raw_map_swap (&self->forwards, model, PROFPIPE_NONE);
  guint32 backward = raw_map_swap (&self->backwards, model, PROFPIPE_NONE);

  if (first == PROFPIPE_NONE || (!goes_on && MARK_TAG (records[first]) == TAG_ITERATION_END))
    return;

  guint32 number = ++*raw_map_at (&self->counts, model) + 1;
  add_step (self->device, number, first, last);
  if (forward == PROFPIPE_NONE)
    return;
  add_part (self->device, "FP_BP Time", g_strdup_printf ("FP_BP Time %u", number), forward,
            backward);
  add_part (self->device, "Iteration Refresh", g_strdup_printf ("Iteration Refresh %u", number),
            backward, last);
}

static void
take_paired_mark (Iterations *self, guint32 place)
{
  const char *record = self->device->scheduler.items[place];
  gboolean is_fetch = MARK_TAG (record) >= TAG_FETCHES, begins = MARK_TAG (record) % 2 == 0;
  guint64 key = raw_pair ((guint32) MARK_MODEL (record), MARK_STREAM (record) * 2U + is_fetch);
  guint32 first = raw_map_swap (&self->open, key, begins ? place : PROFPIPE_NONE);

  if (begins || first == PROFPIPE_NONE)
    return;
  if (is_fetch)
    add_part (self->device, "GetNext Time", g_strdup ("GetNext"), first, place);
  else
    add_part (self->device, "Reduce",
              g_strdup_printf ("Reduce_%u_%u", raw_map_get (&self->counts, MARK_MODEL (record)) + 2,
                               self->n_reductions++),
              first, place);
}

static void
add_iterations_of_models (RawDevice *device)
{
  Iterations self = { .device = device };
  RawMap *maps[] = { &self.starts, &self.forwards, &self.backwards, &self.open, &self.counts };

  for (guint32 i = 0; i < device->scheduler.length; i++) {
    const char *record = device->scheduler.items[i];
    guint16 tag = MARK_TAG (record);

    if (SCHEDULER_KIND (record) != RAW_SCHEDULER_MARK)
      continue;
    if (tag == TAG_MODEL_START)
      *raw_map_at (&self.starts, MARK_MODEL (record)) = i;
    else if (tag == TAG_FORWARD_START && raw_map_get (&self.forwards, MARK_MODEL (record)) > i)
      *raw_map_at (&self.forwards, MARK_MODEL (record)) = i;
    else if (tag == TAG_BACKWARD_END)
      *raw_map_at (&self.backwards, MARK_MODEL (record)) = i;
    else if (tag == TAG_ITERATION_END || tag == TAG_MODEL_END)
      end_iteration (&self, i);
    else if (tag >= TAG_REDUCTIONS && tag < TAG_STEP_START)
      take_paired_mark (&self, i);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (maps); i++)
    raw_map_clear (maps[i]);
}

/* A program can also mark its steps itself, with their numbers. */
void
raw_device_add_iterations (RawDevice *self)
{
  g_auto (RawMap) starts = { 0 };

  add_iterations_of_models (self);
  for (guint32 i = 0; i < self->scheduler.length; i++) {
    const char *record = self->scheduler.items[i];
    guint32 number = (guint32) MARK_INDEX (record);

    if (raw_is_mark (record, TAG_STEP_START))
      *raw_map_at (&starts, number) = i;
    else if (raw_is_mark (record, TAG_STEP_END))
      add_step (self, number, raw_map_swap (&starts, number, PROFPIPE_NONE), i);
  }
}
