/* SPDX-License-Identifier: Apache-2.0 */
/* torch_npu's records do not say what a block is for. The operator that ran at the time does. */
#include "memory.h"

#include <string.h>

typedef enum {
  EVENTS_ATEN,
  EVENTS_NPU,
  EVENTS_OPERATORS,
  EVENTS_DEQUEUES,
  N_EVENT_SETS
} EventSet;

typedef struct {
  ProfpipeSegment *segment;
  ProfpipeIndex *indexes[N_EVENT_SETS];
  GHashTable *tracks;   /* thread id -> track + 1 */
  GHashTable *enqueues; /* correlation id -> row + 1 */
} Owners;

static void
sort_event (Owners *self, guint32 row, const char *category, const char *name, GArray **sets)
{
  gint64 correlation = 0;

  if (g_str_equal (category, "dequeue")) {
    g_array_append_val (sets[EVENTS_DEQUEUES], row);
  } else if (g_str_equal (category, "enqueue")) {
    if (profpipe_segment_get_field (self->segment, row, PROFPIPE_FIELD_CORRELATION, &correlation))
      g_hash_table_insert (self->enqueues, GSIZE_TO_POINTER (correlation),
                           GUINT_TO_POINTER (row + 1));
  } else if (g_str_equal (category, "cpu_op") && !g_str_equal (name, "empty_tensor") &&
             !g_str_equal (name, "malloc_workspace")) {
    g_array_append_val (sets[EVENTS_OPERATORS], row);
    if (g_str_has_prefix (name, "aten"))
      g_array_append_val (sets[EVENTS_ATEN], row);
    else if (g_str_has_prefix (name, "npu"))
      g_array_append_val (sets[EVENTS_NPU], row);
  }
}

static void
owners_init (Owners *self, ProfpipeSegment *segment)
{
  const guint32 *categories = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_CATEGORY);
  const guint32 *names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME);
  GArray *sets[N_EVENT_SETS];

  self->segment = segment;
  self->tracks = g_hash_table_new (NULL, NULL);
  self->enqueues = g_hash_table_new (NULL, NULL);
  for (EventSet set = 0; set < N_EVENT_SETS; set++)
    sets[set] = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (guint32 row = 0; row < profpipe_segment_get_n_events (segment); row++)
    sort_event (self, row, profpipe_segment_get_string (segment, categories[row]),
                profpipe_segment_get_string (segment, names[row]), sets);
  for (EventSet set = 0; set < N_EVENT_SETS; set++) {
    self->indexes[set] = profpipe_index_new (segment, (guint32 *) sets[set]->data, sets[set]->len);
    g_array_unref (sets[set]);
  }

  /* Backwards, since the garbage collector's track, which comes later, may share an id. */
  for (guint32 track = profpipe_segment_get_n_tracks (segment); track-- > 0;) {
    const char *id = NULL;
    profpipe_segment_get_track (segment, track, &id, NULL);
    g_hash_table_insert (self->tracks, GSIZE_TO_POINTER (g_ascii_strtoull (id, NULL, 10)),
                         GUINT_TO_POINTER (track + 1));
  }
}

static void
owners_clear (Owners *self)
{
  for (EventSet set = 0; set < N_EVENT_SETS; set++)
    g_object_unref (self->indexes[set]);
  g_hash_table_unref (self->tracks);
  g_hash_table_unref (self->enqueues);
}

/* Gives PROFPIPE_NONE for a key that is absent. */
static guint32
look_up (GHashTable *table, guint64 key)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (table, GSIZE_TO_POINTER (key))) - 1;
}

/* The queue's thread works on behalf of the operator that queued the task. */
static guint32
find_enqueuer (const Owners *self, guint32 dequeue)
{
  const gint64 *starts = profpipe_segment_peek_column (self->segment, PROFPIPE_COLUMN_START);
  const guint32 *tracks = profpipe_segment_peek_column (self->segment, PROFPIPE_COLUMN_TRACK);
  guint32 enqueue = PROFPIPE_NONE, owner = PROFPIPE_NONE;
  gint64 correlation = 0;

  if (profpipe_segment_get_field (self->segment, dequeue, PROFPIPE_FIELD_CORRELATION, &correlation))
    enqueue = look_up (self->enqueues, correlation);
  for (EventSet set = EVENTS_ATEN;
       enqueue != PROFPIPE_NONE && owner == PROFPIPE_NONE && set <= EVENTS_OPERATORS; set++)
    owner = profpipe_index_find_innermost (self->indexes[set], tracks[enqueue], starts[enqueue]);
  return owner;
}

static guint32
find_owner (const Owners *self, const Record *record)
{
  guint32 track = look_up (self->tracks, record->thread);
  guint32 dequeue =
      profpipe_index_find_innermost (self->indexes[EVENTS_DEQUEUES], track, record->time);

  return dequeue != PROFPIPE_NONE
             ? find_enqueuer (self, dequeue)
             : profpipe_index_find_innermost (self->indexes[EVENTS_OPERATORS], track, record->time);
}

void
memory_name_allocations (MemoryProfile *self)
{
  const guint32 *names = profpipe_segment_peek_column (self->host, PROFPIPE_COLUMN_NAME);
  Owners owners;

  owners_init (&owners, self->host);
  for (guint i = 0; i < self->n_allocations; i++) {
    Allocation *allocation = &self->allocations[i];
    Record record;

    memory_decode (self, allocation->records[RECORD_ALLOCATE], &record);
    guint32 owner = find_owner (&owners, &record);
    if (owner == PROFPIPE_NONE)
      continue;
    allocation->name = profpipe_segment_get_string (self->host, names[owner]);
    allocation->name_length = strlen (allocation->name);
  }
  owners_clear (&owners);
}
