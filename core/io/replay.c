/* SPDX-License-Identifier: Apache-2.0 */

/* Writes the events of a gzipped trace whose text was not kept. It is inflated once more as the
 * batches take their turns, and each thread holds only the records of its own. */

#include "io/digests-private.h"
#include "io/inflater-private.h"
#include "io/replay-private.h"
#include "io/turns-private.h"
#include "model/segment-forms-private.h"

#define STRIDE ((gsize) 128 << 10)

typedef struct {
  ProfpipeSegment *segment;
  ProfpipeFormatFunc format;
  gpointer data;

  ProfpipeTurns turns; /* by a batch's first row */

  /* For the thread whose turn it is. */
  GBytes *stored;
  ProfpipeInflater *inflater;
  GString *text;
  gsize offset; /* of `text` */
} Replay;

typedef struct {
  const ProfpipeSegment *segment;
  gsize first, end;
  gsize *places; /* in `records` */
  GString *records;
} Batch;

static _Thread_local const Batch *held;

/* Returns the gzip data from which an event's record must come, or NULL. */
static GBytes *
find_stored (ProfpipeEventText text)
{
  return text.is_digest && !profpipe_text_is_form (text)
             ? profpipe_digest_get_stored ((const ProfpipeDigest *) text.data)
             : NULL;
}

static const char *
reach (Replay *self, GBytes *stored, gsize offset, gsize length)
{
  if (stored != self->stored || offset < self->offset) {
    g_clear_pointer (&self->inflater, profpipe_inflater_free);
    self->inflater = profpipe_inflater_new (self->stored = stored);
    self->offset = g_string_truncate (self->text, 0)->len;
  }
  while (self->offset + self->text->len < offset + length) {
    gsize passed = MIN (offset - self->offset, self->text->len);

    g_string_erase (self->text, 0, (gssize) passed);
    self->offset += passed;
    if (profpipe_inflater_has_ended (self->inflater) ||
        !profpipe_inflater_read (self->inflater, self->text, STRIDE, NULL))
      g_error (PROFPIPE_DIGESTS_CHANGED);
  }
  return self->text->str + (offset - self->offset);
}

static void
fill (Replay *self, Batch *batch)
{
  for (gsize row = batch->first; row < batch->end; row++) {
    ProfpipeEventText text = profpipe_segment_load_text (self->segment, row);
    GBytes *stored = find_stored (text);

    batch->places[row - batch->first] = batch->records->len;
    if (stored == NULL)
      continue;

    const char *record =
        reach (self, stored, ((const ProfpipeDigest *) text.data)->offset, text.length);
    profpipe_append_range (batch->records, record, record + text.length);
  }
}

static void
free_records (gpointer records)
{
  g_string_free (records, TRUE);
}

static void
format_batch (GString *out, gsize first, gsize end, gpointer data)
{
  static GPrivate of_thread = G_PRIVATE_INIT (free_records);
  Replay *self = data;
  g_autofree gsize *places = g_new (gsize, end - first);
  Batch batch = { self->segment, first, end, places, g_private_get (&of_thread) };

  if (batch.records == NULL)
    g_private_set (&of_thread, batch.records = g_string_new (NULL));
  g_string_truncate (batch.records, 0);

  profpipe_turns_await (&self->turns, first);
  fill (self, &batch);
  profpipe_turns_pass (&self->turns, end);

  held = &batch;
  self->format (out, first, end, self->data);
  held = NULL;
}

const char *
profpipe_replay_find_record (const ProfpipeSegment *segment, guint32 row, ProfpipeEventText text)
{
  const Batch *batch = held;

  return batch != NULL && batch->segment == segment && row >= batch->first && row < batch->end &&
                 find_stored (text) != NULL
             ? batch->records->str + batch->places[row - batch->first]
             : NULL;
}

void
profpipe_output_write_events (ProfpipeOutput *self, ProfpipeSegment *segment,
                              ProfpipeFormatFunc format, gpointer user_data)
{
  g_return_if_fail (PROFPIPE_IS_SEGMENT (segment) && format != NULL);

  guint32 row = segment->has_digests ? 0 : segment->n_events;
  while (row < segment->n_events && find_stored (profpipe_segment_load_text (segment, row)) == NULL)
    row++;
  if (row == segment->n_events) {
    profpipe_output_write_items (self, segment->n_events, format, user_data);
    return;
  }

  g_autoptr (GString) text = g_string_new (NULL);
  Replay replay = { segment, format, user_data, .text = text };

  profpipe_turns_init (&replay.turns);
  profpipe_output_write_items (self, segment->n_events, format_batch, &replay);
  profpipe_turns_clear (&replay.turns);
  g_clear_pointer (&replay.inflater, profpipe_inflater_free);
}
