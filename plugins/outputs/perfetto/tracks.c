/* SPDX-License-Identifier: Apache-2.0 */
#include "tracks.h"

/* Further lanes hold one slice at a time, so that finding room stays quick. */
#define NESTING_LANES 8
/* Perfetto drops slices that lie 255 deep. */
#define MOST_DEPTH 250

typedef struct {
  const char *id, *name, *label;
  gint64 order;
  guint32 pid, uuid;
  GHashTable *tracks;   /* by id */
  GHashTable *counters; /* uuids by name */
} Process;

struct _Track {
  Process *process;
  const char *id, *name;
  gint64 order;
  ProfpipeLayout *layout;
  GArray *lanes; /* a uuid for each of its rows */
};

struct _Tracks {
  Stream *stream;
  GHashTable *processes; /* by id */
  GPtrArray *segments;   /* for each, an array of its tracks */
  guint32 last_uuid, last_spare_pid;
};

static void
free_track (gpointer data)
{
  Track *track = data;

  g_object_unref (track->layout);
  g_array_unref (track->lanes);
  g_free (track);
}

static void
free_process (gpointer data)
{
  Process *process = data;

  g_hash_table_unref (process->tracks);
  g_hash_table_unref (process->counters);
  g_free (process);
}

static Process *
merge_process (Tracks *self, ProfpipeSegment *segment, guint32 number)
{
  Process found = { 0 };

  found.name =
      profpipe_segment_get_process (segment, number, &found.id, &found.label, &found.order);

  Process *process = g_hash_table_lookup (self->processes, found.id);
  if (process == NULL) {
    process = g_memdup2 (&found, sizeof found);
    process->tracks = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_track);
    process->counters = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert (self->processes, (gpointer) found.id, process);
  }
  if (process->name[0] == '\0')
    process->name = found.name;
  return process;
}

static Track *
merge_track (Tracks *self, ProfpipeSegment *segment, guint32 number)
{
  Track found = { .order = profpipe_segment_get_track_order (segment, number) };
  guint32 process = 0;

  found.name = profpipe_segment_get_track (segment, number, &found.id, &process);
  found.process = merge_process (self, segment, process);

  Track *track = g_hash_table_lookup (found.process->tracks, found.id);
  if (track == NULL) {
    track = g_memdup2 (&found, sizeof found);
    track->layout = profpipe_layout_new (G_MAXUINT32, NESTING_LANES, MOST_DEPTH);
    track->lanes = g_array_new (FALSE, FALSE, sizeof (guint32));
    g_hash_table_insert (found.process->tracks, (gpointer) found.id, track);
  }
  if (track->name[0] == '\0')
    track->name = found.name;
  return track;
}

Tracks *
tracks_new (Stream *stream, GPtrArray *segments)
{
  Tracks *self = g_new0 (Tracks, 1);

  self->stream = stream;
  self->processes = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_process);
  self->segments = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < segments->len; i++) {
    guint32 n_tracks = profpipe_segment_get_n_tracks (segments->pdata[i]);
    Track **tracks = g_new (Track *, n_tracks);
    for (guint32 track = 0; track < n_tracks; track++)
      tracks[track] = merge_track (self, segments->pdata[i], track);
    g_ptr_array_add (self->segments, tracks);
  }
  return self;
}

void
tracks_free (Tracks *self)
{
  g_hash_table_unref (self->processes);
  g_ptr_array_unref (self->segments);
  g_free (self);
}

Track *
tracks_get (Tracks *self, guint segment, guint32 track)
{
  return ((Track **) self->segments->pdata[segment])[track];
}

/* Perfetto's ids have 31 bits, and 0 is the kernel's idle task. Returns 0 for any other id. */
static guint32
read_id (const char *id)
{
  guint64 number = 0;

  return id[0] != '0' && g_ascii_string_to_unsigned (id, 10, 1, G_MAXINT32, &number, NULL) ? number
                                                                                           : 0;
}

static guint32
find_spare_pid (Tracks *self)
{
  char text[16];

  do
    g_snprintf (text, sizeof text, "%u", ++self->last_spare_pid);
  while (g_hash_table_contains (self->processes, text));
  return self->last_spare_pid;
}

static void
describe_process (Tracks *self, Process *process)
{
  if (process->uuid != 0)
    return;

  guint32 pid = read_id (process->id);
  process->uuid = ++self->last_uuid;
  process->pid = pid != 0 ? pid : find_spare_pid (self);

  Message *out = stream_open_track (self->stream, process->uuid);
  gsize mark = message_open (out, TRACK_PROCESS);
  message_add_number (out, PROCESS_PID, process->pid);
  message_add_text (out, PROCESS_NAME,
                    process->name[0] == '\0' && pid == 0 ? process->id : process->name);
  message_add_text (out, PROCESS_LABEL, process->label);
  if (process->order >= 0)
    message_add_number (out, PROCESS_ORDER, MIN (process->order, G_MAXINT32));
  message_close (out, mark);
  stream_close (self->stream);
}

static void
describe_lane (Tracks *self, const Track *track, guint32 uuid)
{
  guint32 tid = read_id (track->id);
  Message *out = stream_open_track (self->stream, uuid);

  if (tid != 0 && track->lanes->len == 0) {
    gsize mark = message_open (out, TRACK_THREAD);
    message_add_number (out, THREAD_PID, track->process->pid);
    message_add_number (out, THREAD_TID, tid);
    message_add_text (out, THREAD_NAME, track->name);
    if (track->order >= 0)
      message_add_number (out, THREAD_ORDER, MIN (track->order, G_MAXINT32));
    message_close (out, mark);
  } else {
    message_add_number (out, TRACK_PARENT,
                        tid != 0 ? g_array_index (track->lanes, guint32, 0) : track->process->uuid);
    message_add_text (out, TRACK_NAME, track->name[0] != '\0' ? track->name : track->id);
  }
  stream_close (self->stream);
}

static guint32
get_lane (Tracks *self, Track *track, guint32 lane)
{
  while (lane >= track->lanes->len) {
    describe_process (self, track->process);
    describe_lane (self, track, ++self->last_uuid);
    g_array_append_val (track->lanes, self->last_uuid);
  }
  return g_array_index (track->lanes, guint32, lane);
}

guint32
tracks_get_first_lane (Tracks *self, Track *track)
{
  return get_lane (self, track, 0);
}

guint32
tracks_get_counter (Tracks *self, Track *track, const char *name)
{
  Process *process = track->process;
  guint32 uuid = GPOINTER_TO_UINT (g_hash_table_lookup (process->counters, name));

  if (uuid != 0)
    return uuid;
  describe_process (self, process);
  uuid = ++self->last_uuid;
  g_hash_table_insert (process->counters, g_strdup (name), GUINT_TO_POINTER (uuid));

  Message *out = stream_open_track (self->stream, uuid);
  message_add_number (out, TRACK_PARENT, process->uuid);
  message_add_text (out, TRACK_NAME, name);
  message_add_bytes (out, TRACK_COUNTER, NULL, 0);
  stream_close (self->stream);
  return uuid;
}

guint32
tracks_place (Tracks *self, Track *track, gint64 start, gint64 end)
{
  return get_lane (self, track, profpipe_layout_place (track->layout, start, end));
}
