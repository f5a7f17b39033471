/* SPDX-License-Identifier: Apache-2.0 */
/* Joins device work to host events by the number that both carry. */
#include "model/segment-private.h"
#include "model/timeline-private.h"

#include <string.h>

typedef struct {
  gint64 scope, id;
  guint32 origin, row;
} Entry;

struct _ProfpipeJoin {
  GObject parent_instance;

  ProfpipeSegment *segment;
  Entry *entries; /* once there are `origins`: by origin, scope, id and start */
  gsize length;
  guint32 *origins; /* for each track, where its work's host events lie; 0 for nowhere */
  guint32 n_tracks;
  gsize recent; /* where the last search ended */
};

G_DEFINE_FINAL_TYPE (ProfpipeJoin, profpipe_join, G_TYPE_OBJECT)

static void
profpipe_join_finalize (GObject *object)
{
  ProfpipeJoin *self = PROFPIPE_JOIN (object);

  g_clear_object (&self->segment);
  profpipe_storage_free (self->entries);
  g_free (self->origins);
  G_OBJECT_CLASS (profpipe_join_parent_class)->finalize (object);
}

static void
profpipe_join_class_init (ProfpipeJoinClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_join_finalize;
}

static void
profpipe_join_init (ProfpipeJoin *self)
{
}

ProfpipeJoin *
profpipe_join_new (ProfpipeSegment *segment)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (segment), NULL);

  ProfpipeJoin *self = g_object_new (PROFPIPE_TYPE_JOIN, NULL);
  self->segment = g_object_ref (segment);
  return self;
}

void
profpipe_join_add (ProfpipeJoin *self, guint32 row, gint64 scope, gint64 id)
{
  g_return_if_fail (self != NULL && self->origins == NULL);

  if (row < self->segment->n_events)
    profpipe_storage_append (self->entries, self->length, (Entry){ scope, id, 0, row });
}

static guint32
find_origin (ProfpipeStrings *known, int rank, const char *node, gboolean add)
{
  g_autofree char *key = g_strdup_printf ("%d %s", rank, node);

  return add ? profpipe_strings_intern (known, key, strlen (key))
             : profpipe_strings_find (known, key, strlen (key));
}

static void
number_origins (ProfpipeJoin *self)
{
  g_autoptr (ProfpipeStrings) known = profpipe_strings_new ();
  const char *node = NULL;

  self->n_tracks = self->segment->track_list->len;
  self->origins = g_new0 (guint32, (gsize) self->n_tracks + 1);
  for (gsize i = 0; i < self->length; i++) {
    guint32 track = self->segment->tracks[self->entries[i].row];

    if (self->origins[track] == 0) {
      int rank = profpipe_segment_get_track_origin (self->segment, track, &node);
      self->origins[track] = find_origin (known, rank, node, TRUE);
    }
    self->entries[i].origin = self->origins[track];
  }
  for (guint32 track = 0; track < self->n_tracks; track++) {
    int rank = profpipe_segment_get_track_origin (self->segment, track, &node);

    /* The host's events may not name their node, their rank, or either. */
    for (guint vague = 0; vague < 4 && self->origins[track] == 0; vague++) {
      guint32 origin = find_origin (known, vague & 2 ? -1 : rank, vague & 1 ? "" : node, FALSE);
      self->origins[track] = origin != PROFPIPE_NONE ? origin : 0;
    }
  }
}

static inline gboolean
have_one_id (const Entry *first, const Entry *second)
{
  return first->id == second->id && first->scope == second->scope &&
         first->origin == second->origin;
}

static inline gint64
get_key (const Entry *entry, guint pass)
{
  return pass == 0 ? entry->id : pass == 1 ? entry->scope : entry->origin;
}

static guint32 *
order_entries (const ProfpipeJoin *self)
{
  guint32 *order = profpipe_storage_new (guint32, self->length);
  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, self->length);
  gboolean varies[] = { TRUE, FALSE, FALSE };

  for (gsize i = 0; i < self->length; i++) {
    order[i] = i;
    varies[1] |= self->entries[i].scope != self->entries[0].scope;
    varies[2] |= self->entries[i].origin != self->entries[0].origin;
  }
  for (guint pass = 0; pass < G_N_ELEMENTS (varies); pass++) {
    if (!varies[pass])
      continue;
    for (gsize i = 0; i < self->length; i++)
      keys[i] = get_key (&self->entries[i], pass);
    profpipe_sort_rows (order, self->length, keys);
  }
  return order;
}

static int
compare_starts (gconstpointer a, gconstpointer b, gpointer data)
{
  const gint64 *starts = data;

  return PROFPIPE_COMPARE (starts[((const Entry *) a)->row], starts[((const Entry *) b)->row]);
}

static void
sort_entries (ProfpipeJoin *self)
{
  profpipe_autostorage guint32 *order = order_entries (self);
  profpipe_autostorage Entry *unsorted = self->entries;
  Entry *entries = self->entries = profpipe_storage_new (Entry, self->length);

  for (gsize i = 0; i < self->length; i++)
    entries[i] = unsorted[order[i]];
  /* Few entries share their id, so only those are put in order of time. */
  for (gsize first = 0, end = 1; first < self->length; first = end++) {
    while (end < self->length && have_one_id (&entries[first], &entries[end]))
      end++;
    if (end - first > 1)
      g_qsort_with_data (entries + first, (int) (end - first), sizeof *entries, compare_starts,
                         self->segment->starts);
  }
}

static inline gboolean
comes_later (const Entry *entry, const Entry *work, const gint64 *starts)
{
  if (entry->origin != work->origin)
    return entry->origin > work->origin;
  if (entry->scope != work->scope)
    return entry->scope > work->scope;
  return entry->id != work->id ? entry->id > work->id : starts[entry->row] > starts[work->row];
}

static gboolean
is_sorted (const ProfpipeJoin *self)
{
  for (gsize i = 1; i < self->length; i++)
    if (comes_later (&self->entries[i - 1], &self->entries[i], self->segment->starts))
      return FALSE;
  return TRUE;
}

/* The place of the first entry that comes later. Work mostly follows the order of its calls, so the
 * search spreads out from where the last one ended. */
static gsize
find_later (ProfpipeJoin *self, const Entry *work)
{
  gsize low = 0, high = self->length, probe = __atomic_load_n (&self->recent, __ATOMIC_RELAXED);

  for (gsize step = 1; low < high; step *= 2) {
    if (step > 256 || probe < low || probe >= high)
      probe = low + (high - low) / 2;
    if (comes_later (&self->entries[probe], work, self->segment->starts)) {
      high = probe;
      probe -= step;
    } else {
      low = probe + 1;
      probe += step;
    }
  }
  __atomic_store_n (&self->recent, low, __ATOMIC_RELAXED);
  return low;
}

guint32
profpipe_join_find (ProfpipeJoin *self, guint32 row, gint64 scope, gint64 id)
{
  g_return_val_if_fail (self != NULL, PROFPIPE_NONE);

  if (self->origins == NULL) {
    number_origins (self);
    if (!is_sorted (self))
      sort_entries (self);
  }
  if (row >= self->segment->n_events)
    return PROFPIPE_NONE;
  g_return_val_if_fail (self->segment->tracks[row] < self->n_tracks, PROFPIPE_NONE);

  Entry work = { scope, id, self->origins[self->segment->tracks[row]], row };
  gsize later = find_later (self, &work);
  /* The clocks of host and device drift, so work may seem to precede its call. */
  for (gsize at = later > 0 ? later - 1 : 0; at <= later && at < self->length; at++) {
    const Entry *entry = &self->entries[at];

    if (have_one_id (entry, &work))
      return entry->row;
  }
  return PROFPIPE_NONE;
}

ProfpipeLinks *
profpipe_links_new_launches (ProfpipeSegment *segment)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (segment), NULL);

  ProfpipeLinks *self = profpipe_links_new (PROFPIPE_LINK_LAUNCH, segment, segment);
  g_autoptr (ProfpipeJoin) calls = profpipe_join_new (segment);
  const guint32 *rows = NULL;
  const gint64 *ids = NULL;
  gsize count = profpipe_segment_peek_field (segment, PROFPIPE_FIELD_CORRELATION, &rows, &ids);

  for (gsize i = 0; i < count; i++)
    if (segment->roles[rows[i]] == PROFPIPE_ROLE_RUNTIME)
      profpipe_join_add (calls, rows[i], 0, ids[i]);
  for (gsize i = 0; i < count; i++) {
    if (segment->kinds[rows[i]] != PROFPIPE_KIND_SLICE ||
        segment->roles[rows[i]] == PROFPIPE_ROLE_RUNTIME ||
        profpipe_segment_device_of (segment, rows[i]) < 0)
      continue;

    guint32 call = profpipe_join_find (calls, rows[i], 0, ids[i]);
    if (call != PROFPIPE_NONE)
      profpipe_links_add (self, call, rows[i], segment->starts[call]);
  }
  profpipe_links_set_flow (self, "launch", "launch");
  return self;
}
