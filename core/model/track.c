/* SPDX-License-Identifier: Apache-2.0 */
#include "model/segment-private.h"

void
profpipe_segment_init_tracks (ProfpipeSegment *self)
{
  self->labels = profpipe_strings_new ();
  self->processes = g_array_new (FALSE, FALSE, sizeof (ProfpipeProcess));
  self->track_list = g_array_new (FALSE, FALSE, sizeof (ProfpipeTrack));
  self->process_numbers = g_hash_table_new (NULL, NULL);
  self->track_numbers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

void
profpipe_segment_clear_tracks (ProfpipeSegment *self)
{
  profpipe_strings_unref (self->labels);
  g_array_unref (self->processes);
  g_array_unref (self->track_list);
  g_hash_table_unref (self->process_numbers);
  g_hash_table_unref (self->track_numbers);
}

void
profpipe_segment_share_tracks (ProfpipeSegment *self, ProfpipeSegment *parent)
{
  profpipe_segment_clear_tracks (self);
  self->labels = profpipe_strings_ref (parent->labels);
  self->processes = g_array_ref (parent->processes);
  self->track_list = g_array_ref (parent->track_list);
  self->process_numbers = g_hash_table_ref (parent->process_numbers);
  self->track_numbers = g_hash_table_ref (parent->track_numbers);
}

static guint32
intern_label (ProfpipeSegment *self, const char *text)
{
  return profpipe_strings_intern_valid (self->labels, text, -1);
}

static const char *
get_label (const ProfpipeSegment *self, guint32 id)
{
  return profpipe_strings_get (self->labels, id, NULL);
}

guint32
profpipe_segment_add_process (ProfpipeSegment *self, const char *id, const char *name)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (self) && !self->frozen && id != NULL, PROFPIPE_NONE);

  ProfpipeProcess process = { .id = intern_label (self, id), .rank = -1, .order = -1 };
  gpointer found = NULL;
  guint32 number = self->processes->len;

  if (g_hash_table_lookup_extended (self->process_numbers, GUINT_TO_POINTER (process.id), NULL,
                                    &found)) {
    number = GPOINTER_TO_UINT (found);
  } else {
    g_array_append_val (self->processes, process);
    g_hash_table_insert (self->process_numbers, GUINT_TO_POINTER (process.id),
                         GUINT_TO_POINTER (number));
  }
  if (name != NULL)
    g_array_index (self->processes, ProfpipeProcess, number).name = intern_label (self, name);
  return number;
}

void
profpipe_segment_describe_process (ProfpipeSegment *self, guint32 process, const char *label,
                                   gint64 order)
{
  g_return_if_fail (PROFPIPE_IS_SEGMENT (self) && !self->frozen && process < self->processes->len);

  ProfpipeProcess *entry = &g_array_index (self->processes, ProfpipeProcess, process);
  if (label != NULL)
    entry->label = intern_label (self, label);
  if (order >= 0)
    entry->order = order;
}

guint32
profpipe_segment_get_n_processes (ProfpipeSegment *self)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (self), 0);

  return self->processes->len;
}

const char *
profpipe_segment_get_process (ProfpipeSegment *self, guint32 process, const char **id,
                              const char **label, gint64 *order)
{
  g_return_val_if_fail (self != NULL && process < self->processes->len, "");

  const ProfpipeProcess *entry = &g_array_index (self->processes, ProfpipeProcess, process);
  if (id != NULL)
    *id = get_label (self, entry->id);
  if (label != NULL)
    *label = get_label (self, entry->label);
  if (order != NULL)
    *order = entry->order;
  return get_label (self, entry->name);
}

guint32
profpipe_segment_add_track (ProfpipeSegment *self, guint32 process, const char *id,
                            const char *name)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (self) && !self->frozen, PROFPIPE_NONE);
  g_return_val_if_fail (process < self->processes->len && id != NULL, PROFPIPE_NONE);

  ProfpipeTrack track = { .id = intern_label (self, id),
                          .process = process,
                          .queue = self->track_list->len,
                          .device = -1,
                          .order = -1 };
  gpointer found = NULL;
  guint32 number = self->track_list->len;
  char key[24];

  g_snprintf (key, sizeof key, "%x/%x", process, track.id);
  if (g_hash_table_lookup_extended (self->track_numbers, key, NULL, &found)) {
    number = GPOINTER_TO_UINT (found);
  } else {
    g_array_append_val (self->track_list, track);
    g_hash_table_insert (self->track_numbers, g_strdup (key), GUINT_TO_POINTER (number));
  }
  if (name != NULL)
    g_array_index (self->track_list, ProfpipeTrack, number).name = intern_label (self, name);
  return number;
}

void
profpipe_segment_set_track_device (ProfpipeSegment *self, guint32 track, int device)
{
  g_return_if_fail (self != NULL && !self->frozen && track < self->track_list->len);

  g_array_index (self->track_list, ProfpipeTrack, track).device = MAX (device, -1);
}

guint32
profpipe_segment_get_n_tracks (ProfpipeSegment *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->track_list->len;
}

const char *
profpipe_segment_get_track (ProfpipeSegment *self, guint32 track, const char **id, guint32 *process)
{
  g_return_val_if_fail (self != NULL && track < self->track_list->len, "");

  const ProfpipeTrack *entry = &g_array_index (self->track_list, ProfpipeTrack, track);
  if (id != NULL)
    *id = get_label (self, entry->id);
  if (process != NULL)
    *process = entry->process;
  return get_label (self, entry->name);
}

int
profpipe_segment_get_track_device (ProfpipeSegment *self, guint32 track)
{
  g_return_val_if_fail (self != NULL && track < self->track_list->len, -1);

  return g_array_index (self->track_list, ProfpipeTrack, track).device;
}

void
profpipe_segment_set_track_order (ProfpipeSegment *self, guint32 track, gint64 order)
{
  g_return_if_fail (self != NULL && !self->frozen && track < self->track_list->len);

  g_array_index (self->track_list, ProfpipeTrack, track).order = MAX (order, -1);
}

gint64
profpipe_segment_get_track_order (ProfpipeSegment *self, guint32 track)
{
  g_return_val_if_fail (self != NULL && track < self->track_list->len, -1);

  return g_array_index (self->track_list, ProfpipeTrack, track).order;
}

gboolean
profpipe_segment_is_track_hidden (ProfpipeSegment *self, guint32 track)
{
  g_return_val_if_fail (self != NULL && track < self->track_list->len, FALSE);

  guint32 process = g_array_index (self->track_list, ProfpipeTrack, track).process;
  return g_strcmp0 (profpipe_segment_get_process (self, process, NULL, NULL, NULL),
                    profpipe_segment_get_attribute (self, "hidden-process")) == 0;
}

void
profpipe_segment_set_process_origin (ProfpipeSegment *self, guint32 process, int rank,
                                     const char *node)
{
  g_return_if_fail (PROFPIPE_IS_SEGMENT (self) && !self->frozen && process < self->processes->len);

  ProfpipeProcess *entry = &g_array_index (self->processes, ProfpipeProcess, process);
  entry->rank = MAX (rank, -1);
  entry->node = node != NULL ? intern_label (self, node) : 0;
}

int
profpipe_parse_rank (const char *text)
{
  gint64 rank = -1;

  return text != NULL && profpipe_parse_decimal (text, -1, 0, &rank) && rank >= 0 &&
                 rank <= G_MAXINT
             ? (int) rank
             : -1;
}

int
profpipe_segment_get_track_origin (ProfpipeSegment *self, guint32 track, const char **node)
{
  g_return_val_if_fail (self != NULL && track < self->track_list->len, -1);

  guint32 number = g_array_index (self->track_list, ProfpipeTrack, track).process;
  const ProfpipeProcess *process = &g_array_index (self->processes, ProfpipeProcess, number);
  if (node != NULL) {
    const char *general = profpipe_segment_get_attribute (self, "node");
    *node = process->node == 0 && general != NULL ? general : get_label (self, process->node);
  }
  return process->rank >= 0 ? process->rank
                            : profpipe_parse_rank (profpipe_segment_get_attribute (self, "rank"));
}

void
profpipe_segment_set_track_queue (ProfpipeSegment *self, guint32 track, guint32 queue)
{
  g_return_if_fail (self != NULL && !self->frozen && MAX (track, queue) < self->track_list->len);

  g_array_index (self->track_list, ProfpipeTrack, track).queue = queue;
}

void
profpipe_segment_move_event (ProfpipeSegment *self, guint32 row, guint32 track)
{
  g_return_if_fail (self != NULL && !self->frozen && track < self->track_list->len);

  if (row < self->n_events)
    self->tracks[row] = track;
  self->n_ordered = PROFPIPE_NONE;
}
