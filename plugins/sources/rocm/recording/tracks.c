/* SPDX-License-Identifier: Apache-2.0 */
/* The tracks of queues, copies and threads. */
#include "tracks.h"

#include "ids.h"

/* Above any Linux process id, so that no viewer takes a GPU for a process. */
#define FIRST_DEVICE_PROCESS 10000000

/* What sets the process ids of one node apart from those of the node before. */
#define NODE_STRIDE ((gint64) 100000000)

enum {
  MOST_LANES = 32, /* the last takes whatever fits nowhere */
};

struct RocmTracks {
  ProfpipeSegment *segment;
  GHashTable *tracks;     /* by kind and scope, owner and id */
  GArray *spread;         /* those of them whose events must not overlap */
  GHashTable *nodes;      /* from a scope to its node's number, from 1 */
  GHashTable *node_names; /* from the capture's id of a node to that number */
  RocmKey recent_key;
  guint32 recent_track;
};

RocmTracks *
rocm_tracks_new (ProfpipeSegment *segment)
{
  RocmTracks *self = g_new (RocmTracks, 1);

  *self = (RocmTracks){
    .segment = segment,
    .recent_track = PROFPIPE_NONE,
    .tracks = rocm_key_table_new (NULL),
    .spread = g_array_new (FALSE, FALSE, sizeof (guint32)),
    .nodes = rocm_key_table_new (NULL),
    .node_names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
  return self;
}

void
rocm_tracks_free (RocmTracks *self)
{
  g_hash_table_unref (self->tracks);
  g_array_unref (self->spread);
  g_hash_table_unref (self->nodes);
  g_hash_table_unref (self->node_names);
  g_free (self);
}

void
rocm_tracks_set_node (RocmTracks *self, gint64 scope, const char *node)
{
  if (!g_hash_table_contains (self->node_names, node))
    g_hash_table_insert (self->node_names, g_strdup (node),
                         GUINT_TO_POINTER (g_hash_table_size (self->node_names) + 1));
  rocm_key_table_insert (self->nodes, &(RocmKey){ { scope } },
                         g_hash_table_lookup (self->node_names, node));
}

/* 0 unless the capture has several. */
static guint
node_of (const RocmTracks *self, gint64 scope)
{
  if (g_hash_table_size (self->node_names) < 2)
    return 0;
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->nodes, &(RocmKey){ { scope } }));
}

static guint32
add_process (ProfpipeSegment *segment, gint64 owner, gboolean is_device, guint node)
{
  gint64 number = is_device ? FIRST_DEVICE_PROCESS + owner : owner;
  g_autofree char *id =
      rocm_id_dup_text (segment, number < NODE_STRIDE ? number + node * NODE_STRIDE : number);
  g_autofree char *node_name = g_strdup_printf ("node %u", node);
  g_autoptr (GString) name = g_string_new ("Host");

  if (is_device)
    g_string_printf (name, "GPU agent %" G_GINT64_FORMAT, owner);
  if (node > 0)
    g_string_append_printf (name, " of %s", node_name);

  guint32 process = profpipe_segment_add_process (segment, id, name->str);
  if (node > 0)
    profpipe_segment_set_process_origin (segment, process, -1, node_name);
  return process;
}

/* A queue's id may be an address, which viewers cannot take for a thread id. */
static guint32
add_numbered_track (ProfpipeSegment *segment, guint32 process, const char *name, int device)
{
  g_autofree char *id = rocm_id_dup_text (
      segment, FIRST_DEVICE_PROCESS + (gint64) profpipe_segment_get_n_tracks (segment));
  guint32 track = profpipe_segment_add_track (segment, process, id, name);

  profpipe_segment_set_track_device (segment, track, device);
  return track;
}

static guint32
add_track (RocmTracks *self, RocmTrackKind kind, gint64 owner, gint64 which, gint64 scope)
{
  ProfpipeSegment *segment = self->segment;
  gboolean on_device = kind == ROCM_TRACK_QUEUE || kind == ROCM_TRACK_COPIES;
  guint32 process = add_process (segment, owner, on_device, node_of (self, scope));

  if (kind == ROCM_TRACK_THREAD) {
    g_autofree char *id = rocm_id_dup_text (segment, which);
    g_autofree char *name = g_strconcat ("Thread ", id, NULL);
    return profpipe_segment_add_track (segment, process, id, name);
  }

  g_autofree char *name = kind == ROCM_TRACK_QUEUE
                              ? g_strdup_printf ("Queue %" G_GINT64_FORMAT, which)
                              : g_strdup (profpipe_segment_get_string (segment, (guint32) which));
  guint32 track = add_numbered_track (segment, process, name, on_device ? (int) owner : -1);
  g_array_append_val (self->spread, track);
  return track;
}

guint32
rocm_tracks_find (RocmTracks *self, RocmTrackKind kind, gint64 owner, gint64 which,
                  const RocmSpan *span)
{
  RocmKey key = { { span->scope << 8 | kind, owner, which } };
  gpointer track = NULL;

  if (self->recent_track != PROFPIPE_NONE && rocm_key_equal (&key, &self->recent_key))
    return self->recent_track;
  if (!g_hash_table_lookup_extended (self->tracks, &key, NULL, &track)) {
    track = GUINT_TO_POINTER (add_track (self, kind, owner, which, span->scope));
    rocm_key_table_insert (self->tracks, &key, track);
  }
  self->recent_key = key;
  self->recent_track = GPOINTER_TO_UINT (track);
  return self->recent_track;
}

static guint32
add_lane (ProfpipeSegment *segment, guint32 queue, guint32 lane)
{
  guint32 process = 0;
  g_autofree char *name = g_strdup_printf (
      "%s (overlap %u)", profpipe_segment_get_track (segment, queue, NULL, &process), lane);
  guint32 track = add_numbered_track (segment, process, name,
                                      profpipe_segment_get_track_device (segment, queue));

  profpipe_segment_set_track_queue (segment, track, queue);
  return track;
}

static void
spread_track (ProfpipeSegment *segment, guint32 track, const guint32 *rows, gsize n_rows)
{
  const ProfpipeColumns *columns = profpipe_segment_peek_columns (segment);
  g_autoptr (ProfpipeLayout) layout = profpipe_layout_new (MOST_LANES - 1, 0, 0);
  guint32 lanes[MOST_LANES] = { 0 }; /* a further lane is never the first track */

  for (gsize i = 0; i < n_rows; i++) {
    gint64 start = columns->starts[rows[i]], end = start + columns->durations[rows[i]];
    guint32 lane = start < end ? profpipe_layout_place (layout, start, end) : 0;

    if (lane == 0)
      continue;
    lane = MIN (lane, MOST_LANES - 1);
    if (lanes[lane] == 0)
      lanes[lane] = add_lane (segment, track, lane);
    profpipe_segment_move_event (segment, rows[i], lanes[lane]);
  }
}

void
rocm_tracks_spread (RocmTracks *self)
{
  g_autoptr (ProfpipeIndex) index =
      profpipe_index_new_for_roles (self->segment, ~(PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_RUNTIME) |
                                                     PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_WAIT)));

  for (guint i = 0; i < self->spread->len; i++) {
    guint32 track = g_array_index (self->spread, guint32, i);
    gsize n_rows = 0;
    const guint32 *rows = profpipe_index_get_rows (index, track, G_MININT64, &n_rows);

    spread_track (self->segment, track, rows, n_rows);
  }
}
