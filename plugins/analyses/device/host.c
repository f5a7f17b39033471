/* SPDX-License-Identifier: Apache-2.0 */
#include "host.h"

#include <string.h>

struct _Host {
  ProfpipeTimeline *timeline;
  const Device *device;
  GHashTable *frames;         /* a segment to the index of its frames; made on first use */
  GHashTable *framed_threads; /* a thread's id to one of its frames */
  ProfpipeEvent training;     /* any event of the thread that runs the steps */
  GHashTable *stack_lines;    /* the address of a call stack to the user's line in it, or NULL */
  GStrv library_frames;
};

Host *
host_new (ProfpipeTimeline *timeline, const Device *device, const char *library_frames)
{
  Host *self = g_new0 (Host, 1);

  self->timeline = timeline;
  self->device = device;
  self->frames = g_hash_table_new_full (NULL, NULL, NULL, g_object_unref);
  self->stack_lines = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->library_frames = g_strsplit_set (library_frames != NULL ? library_frames : "", ";,", -1);
  return self;
}

void
host_free (Host *self)
{
  g_hash_table_unref (self->frames);
  g_clear_pointer (&self->framed_threads, g_hash_table_unref);
  g_hash_table_unref (self->stack_lines);
  g_strfreev (self->library_frames);
  g_free (self);
}

/* Whether a frame has a line number, and lies outside the installed libraries. */
static gboolean
is_users_line (const Host *self, const char *frame)
{
  for (char **mark = self->library_frames; *mark != NULL; mark++)
    if (**mark != '\0' && strstr (frame, *mark) != NULL)
      return FALSE;
  for (const char *mark = strpbrk (frame, "(:"); mark != NULL; mark = strpbrk (mark + 1, "(:"))
    if (g_ascii_isdigit (mark[1]))
      return TRUE;
  return FALSE;
}

static const char *
thread_id (ProfpipeEvent event)
{
  const char *id = NULL;

  profpipe_segment_get_track (profpipe_event_get_segment (event), profpipe_event_get_track (event),
                              &id, NULL);
  return id;
}

static void
index_frames (Host *self, ProfpipeSegment *segment)
{
  enum {
    UNSEEN,
    WANTED,
    UNWANTED
  };
  const ProfpipeColumns *columns = profpipe_segment_peek_columns (segment);
  profpipe_autostorage guint8 *verdicts =
      profpipe_storage_new (guint8, profpipe_segment_get_n_strings (segment));
  profpipe_autostorage guint32 *rows = NULL;
  gsize n_rows = 0;
  guint32 last_track = PROFPIPE_NONE;

  for (ProfpipeEvent frame = { 0 };
       profpipe_timeline_next (self->timeline, ROLE (FRAME), PROFPIPE_WALK_SLICES, &frame);) {
    if (frame.columns != columns)
      continue;

    guint8 *verdict = &verdicts[columns->names[frame.row]];
    if (*verdict == UNSEEN)
      *verdict = is_users_line (self, profpipe_event_get_name (frame)) ? WANTED : UNWANTED;
    if (*verdict == UNWANTED || !device_has_event (self->device, frame))
      continue;
    profpipe_storage_append (rows, n_rows, frame.row);
    if (profpipe_event_get_track (frame) != last_track)
      g_hash_table_insert (self->framed_threads, (gpointer) thread_id (frame),
                           g_memdup2 (&frame, sizeof frame));
    last_track = profpipe_event_get_track (frame);
  }
  g_hash_table_insert (self->frames, segment, profpipe_index_new (segment, rows, n_rows));
}

static void
prepare_places (Host *self)
{
  GPtrArray *segments = profpipe_timeline_get_segments (self->timeline);

  self->framed_threads = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  for (guint i = 0; i < segments->len; i++)
    index_frames (self, segments->pdata[i]);
  for (ProfpipeEvent event = { 0 };
       device_next (self->device, self->timeline, ROLE (STEP) | ROLE (DATA), &event);)
    if (profpipe_event_get_device (event) < 0) {
      self->training = event;
      return;
    }
}

/* A source may keep a thread's frames on a track of their own, so threads are matched by id. */
static const char *
find_frame (Host *self, ProfpipeEvent neighbour, gint64 time)
{
  const ProfpipeEvent *any = neighbour.columns != NULL
                                 ? g_hash_table_lookup (self->framed_threads, thread_id (neighbour))
                                 : NULL;
  if (any == NULL)
    return NULL;

  guint32 row = profpipe_index_find_innermost (
      g_hash_table_lookup (self->frames, profpipe_event_get_segment (*any)),
      profpipe_event_get_track (*any), time);
  return row != PROFPIPE_NONE ? profpipe_event_get_name (profpipe_event_at (any->columns, row))
                              : NULL;
}

static const char *
read_call_stack (Host *self, ProfpipeEvent event)
{
  const char *stack = profpipe_event_get_text (event, PROFPIPE_FIELD_CALL_STACK);
  gpointer line = NULL;

  if (g_hash_table_lookup_extended (self->stack_lines, stack, NULL, &line))
    return line;

  g_auto (GStrv) frames = g_strsplit (stack, "\n", -1);
  for (char **frame = frames; *frame != NULL && line == NULL; frame++)
    if (is_users_line (self, g_strstrip (*frame)))
      line = g_strdup (*frame);
  g_hash_table_insert (self->stack_lines, (gpointer) stack, line);
  return line;
}

HostPlace
host_find_place (Host *self, ProfpipeEvent work, gint64 time)
{
  ProfpipeEvent running = profpipe_timeline_find_operator (self->timeline, work);
  ProfpipeEvent thread =
      running.columns != NULL
          ? running
          : profpipe_timeline_follow (self->timeline, PROFPIPE_LINK_LAUNCH, work, NULL);
  HostPlace place = { 0 };

  if (self->framed_threads == NULL)
    prepare_places (self);
  if (running.columns != NULL && profpipe_event_get_start (running) <= time) {
    /* The operator had begun, so it is the one that was slow to reach the device. */
    time = MIN (time, profpipe_event_get_end (running));
  } else {
    ProfpipeEvent other = profpipe_timeline_find_running (self->timeline, thread, time);
    if (other.columns == NULL)
      other = profpipe_timeline_find_running (self->timeline, self->training, time);
    if (other.columns != NULL)
      running = other;
  }

  place.source_line = find_frame (self, thread, time);
  if (running.columns != NULL) {
    place.operator_name = profpipe_event_get_name (running);
    if (place.source_line == NULL)
      place.source_line = read_call_stack (self, running);
  }
  if (place.source_line == NULL)
    place.source_line = find_frame (self, self->training, time);
  return place;
}
