/* SPDX-License-Identifier: Apache-2.0 */
#include "host.h"

#include <string.h>

/* More threads than any framework passes an operator down; it also ends a cycle of links. */
#define MAX_HANDOVERS 8

struct _Host {
  const Sources *sources;
  gboolean has_handovers;
  ProfpipeIndex **operators, **frames; /* for each source; made on first use */
  GHashTable *framed_threads;          /* a thread's id to one of its frames */
  Event training;                      /* any event of the thread that runs the steps */
  GStringChunk *lines;
  GStrv library_frames;
};

Host *
host_new (const Sources *sources, const char *library_frames)
{
  Host *self = g_new0 (Host, 1);
  GPtrArray *links = profpipe_timeline_get_links (sources->timeline);

  self->sources = sources;
  self->operators = g_new0 (ProfpipeIndex *, sources->length);
  self->frames = g_new0 (ProfpipeIndex *, sources->length);
  self->lines = g_string_chunk_new (4096);
  self->library_frames = g_strsplit_set (library_frames != NULL ? library_frames : "", ";,", -1);
  for (guint i = 0; i < links->len; i++)
    if (profpipe_links_get_kind (links->pdata[i], NULL, NULL) == PROFPIPE_LINK_HANDOVER)
      self->has_handovers = TRUE;
  return self;
}

void
host_free (Host *self)
{
  for (guint i = 0; i < self->sources->length; i++) {
    g_clear_object (&self->operators[i]);
    g_clear_object (&self->frames[i]);
  }
  g_free (self->operators);
  g_free (self->frames);
  g_clear_pointer (&self->framed_threads, g_hash_table_unref);
  g_string_chunk_free (self->lines);
  g_strfreev (self->library_frames);
  g_free (self);
}

static Event
event_at (const Source *source, guint32 row)
{
  return (Event){ row != PROFPIPE_NONE ? source : NULL, row };
}

static ProfpipeIndex *
index_operators (Host *self, const Source *source)
{
  if (self->operators[source->number] == NULL)
    self->operators[source->number] =
        profpipe_index_new_for_roles (source->segment, ROLE (OPERATOR) | ROLE (DATA));
  return self->operators[source->number];
}

/* The innermost operator or fetch on the thread of `neighbour`. */
static Event
find_running (Host *self, Event neighbour, gint64 time)
{
  if (neighbour.source == NULL)
    return neighbour;
  return event_at (neighbour.source,
                   profpipe_index_find_innermost (index_operators (self, neighbour.source),
                                                  event_track (neighbour), time));
}

/* The event of another thread that queued an operator, or the task that the operator is part of. */
static Event
find_sender (Host *self, Event task)
{
  Event sender = sources_follow (self->sources, PROFPIPE_LINK_HANDOVER, task, NULL);

  if (sender.source == NULL) {
    guint32 outer = profpipe_index_find_outermost (index_operators (self, task.source),
                                                   event_track (task), event_start (task));
    if (outer != PROFPIPE_NONE && outer != task.row)
      sender = sources_follow (self->sources, PROFPIPE_LINK_HANDOVER, event_at (task.source, outer),
                               NULL);
  }
  if (sender.source == NULL || event_role (sender) == PROFPIPE_ROLE_OPERATOR)
    return sender;

  Event around = find_running (self, sender, event_start (sender));
  return around.source != NULL ? around : sender;
}

Event
host_find_operator (Host *self, Event work)
{
  Event found = sources_follow (self->sources, PROFPIPE_LINK_OPERATOR, work, NULL);
  Event task = found;

  for (guint i = 0; self->has_handovers && task.source != NULL && i < MAX_HANDOVERS; i++) {
    task = find_sender (self, task);
    if (task.source != NULL && event_role (task) == PROFPIPE_ROLE_OPERATOR)
      found = task;
  }
  return found;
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
thread_id (Event event)
{
  const char *id = NULL;

  profpipe_segment_get_track (event.source->segment, event_track (event), &id, NULL);
  return id;
}

static void
index_frames (Host *self, const Source *source)
{
  enum {
    UNSEEN,
    WANTED,
    UNWANTED
  };
  g_autofree guint8 *verdicts = g_new0 (guint8, profpipe_segment_get_n_strings (source->segment));
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 last_track = PROFPIPE_NONE;

  for (guint32 row = 0; row < source->n_events; row++) {
    Event frame = { source, row };
    if (source->roles[row] != PROFPIPE_ROLE_FRAME || source->kinds[row] != PROFPIPE_KIND_SLICE)
      continue;

    guint8 *verdict = &verdicts[source->names[row]];
    if (*verdict == UNSEEN)
      *verdict = is_users_line (self, event_name (frame)) ? WANTED : UNWANTED;
    if (*verdict == UNWANTED)
      continue;
    g_array_append_val (rows, row);
    if (event_track (frame) != last_track)
      g_hash_table_insert (self->framed_threads, (gpointer) thread_id (frame),
                           g_memdup2 (&frame, sizeof frame));
    last_track = event_track (frame);
  }
  self->frames[source->number] =
      profpipe_index_new (source->segment, (guint32 *) rows->data, rows->len);
}

static void
prepare_places (Host *self)
{
  self->framed_threads = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  for (guint i = 0; i < self->sources->length; i++)
    index_frames (self, &self->sources->all[i]);
  for (Event event = { 0 }; sources_next (self->sources, ROLE (STEP) | ROLE (DATA), &event);)
    if (event_device (event) < 0) {
      self->training = event;
      return;
    }
}

/* A source may keep a thread's frames on a track of their own, so threads are matched by id. */
static const char *
find_frame (Host *self, Event neighbour, gint64 time)
{
  const Event *any = neighbour.source != NULL
                         ? g_hash_table_lookup (self->framed_threads, thread_id (neighbour))
                         : NULL;
  if (any == NULL)
    return NULL;

  guint32 row =
      profpipe_index_find_innermost (self->frames[any->source->number], event_track (*any), time);
  return row != PROFPIPE_NONE ? event_name (event_at (any->source, row)) : NULL;
}

/* The argument lists frames innermost first, parted by semicolons or line ends. */
static const char *
read_call_stack (Host *self, Event event)
{
  gsize length = 0;
  const char *value =
      profpipe_segment_find_argument (event.source->segment, event.row, "Call stack", &length);
  g_autofree char *text = profpipe_json_dup_text (value, length);

  for (char *frame = text, *next = NULL; frame != NULL; frame = next) {
    next = strpbrk (frame, ";\n");
    if (next != NULL)
      *next++ = '\0';
    if (is_users_line (self, g_strstrip (frame)))
      return g_string_chunk_insert_const (self->lines, frame);
  }
  return NULL;
}

HostPlace
host_find_place (Host *self, Event work, gint64 time)
{
  Event running = host_find_operator (self, work);
  Event thread = running.source != NULL
                     ? running
                     : sources_follow (self->sources, PROFPIPE_LINK_LAUNCH, work, NULL);
  HostPlace place = { 0 };

  if (self->framed_threads == NULL)
    prepare_places (self);
  if (running.source != NULL && event_start (running) <= time) {
    /* The operator had begun, so it is the one that was slow to reach the device. */
    time = MIN (time, event_end (running));
  } else {
    Event other = find_running (self, thread, time);
    if (other.source == NULL)
      other = find_running (self, self->training, time);
    if (other.source != NULL)
      running = other;
  }

  place.source_line = find_frame (self, thread, time);
  if (running.source != NULL) {
    place.operator_name = event_name (running);
    if (place.source_line == NULL)
      place.source_line = read_call_stack (self, running);
  }
  if (place.source_line == NULL)
    place.source_line = find_frame (self, self->training, time);
  return place;
}
