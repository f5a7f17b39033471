/* SPDX-License-Identifier: Apache-2.0 */
/* The tracks of queues, copies and threads. */
#include "tracks.h"

#include "ids.h"
#include "lanes.h"

/* Above any Linux process id, so that no viewer takes a GPU for a process. */
#define FIRST_DEVICE_PROCESS 10000000

struct RocmTracks {
  ProfpipeSegment *segment;
  GHashTable *strands; /* by kind, owner and id */
};

/* A queue or a thread, and the tracks that show it. */
typedef struct {
  GArray *tracks;   /* one for each lane */
  RocmLanes *lanes; /* NULL for a thread, whose calls nest */
} Strand;

static void
strand_free (Strand *strand)
{
  g_array_unref (strand->tracks);
  g_clear_pointer (&strand->lanes, rocm_lanes_free);
  g_free (strand);
}

RocmTracks *
rocm_tracks_new (ProfpipeSegment *segment)
{
  RocmTracks *self = g_new (RocmTracks, 1);

  *self = (RocmTracks){ segment, rocm_key_table_new ((GDestroyNotify) strand_free) };
  return self;
}

void
rocm_tracks_free (RocmTracks *self)
{
  g_hash_table_unref (self->strands);
  g_free (self);
}

static guint32
add_process (ProfpipeSegment *segment, gint64 owner, gboolean is_device)
{
  g_autofree char *id =
      rocm_id_dup_text (segment, is_device ? FIRST_DEVICE_PROCESS + owner : owner);
  g_autofree char *name =
      is_device ? g_strdup_printf ("GPU agent %" G_GINT64_FORMAT, owner) : g_strdup ("Host");

  return profpipe_segment_add_process (segment, id, name);
}

static guint32
add_track (ProfpipeSegment *segment, RocmTrackKind kind, gint64 owner, gint64 which, guint lane)
{
  gboolean on_device = kind == ROCM_TRACK_QUEUE || kind == ROCM_TRACK_COPIES;
  /* A queue's id may be an address, which viewers cannot take for a thread id. */
  gint64 number = kind == ROCM_TRACK_THREAD
                      ? which
                      : FIRST_DEVICE_PROCESS + profpipe_segment_get_n_tracks (segment);
  g_autofree char *id = rocm_id_dup_text (segment, number);
  g_autoptr (GString) name = g_string_new (NULL);

  if (kind == ROCM_TRACK_THREAD)
    g_string_printf (name, "Thread %s", id);
  else if (kind == ROCM_TRACK_QUEUE)
    g_string_printf (name, "Queue %" G_GINT64_FORMAT, which);
  else
    g_string_append (name, profpipe_segment_get_string (segment, (guint32) which));
  if (lane > 0)
    g_string_append_printf (name, " (overlap %u)", lane);

  guint32 track =
      profpipe_segment_add_track (segment, add_process (segment, owner, on_device), id, name->str);
  if (on_device)
    profpipe_segment_set_track_device (segment, track, (int) owner);
  return track;
}

guint32
rocm_tracks_find (RocmTracks *self, RocmTrackKind kind, gint64 owner, gint64 which,
                  const RocmSpan *span)
{
  RocmKey key = { { kind, owner, which } };
  Strand *strand = g_hash_table_lookup (self->strands, &key);

  if (strand == NULL) {
    strand = g_new (Strand, 1);
    strand->tracks = g_array_new (FALSE, FALSE, sizeof (guint32));
    strand->lanes = kind != ROCM_TRACK_THREAD ? rocm_lanes_new () : NULL;
    rocm_key_table_insert (self->strands, &key, strand);
  }

  guint lane = strand->lanes != NULL ? rocm_lanes_place (strand->lanes, span->start, span->end) : 0;
  if (lane == strand->tracks->len) {
    guint32 track = add_track (self->segment, kind, owner, which, lane);
    g_array_append_val (strand->tracks, track);
  }
  return g_array_index (strand->tracks, guint32, lane);
}
