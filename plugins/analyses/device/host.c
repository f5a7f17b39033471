/* SPDX-License-Identifier: Apache-2.0 */
/* Sorts the host's events by thread, and notes what holds for all of them. */
#include "host-private.h"

#include <string.h>

#define HOST_ROLES                                                                                 \
  (ROLE (STEP) | ROLE (OPERATOR) | ROLE (DATA) | ROLE (RUNTIME) | ROLE (WAIT) |                    \
   ROLE (ANNOTATION) | ROLE (FRAME))

typedef struct {
  Host *host;
  ProfpipeEvent *waits;
  gsize n_waits;
  ProfpipeEvent *capture_marks;
  gsize n_capture_marks;
} Survey;

static void
thread_free (gpointer data)
{
  Thread *thread = data;

  g_array_unref (thread->lanes);
  for (Layer layer = 0; layer < N_LAYERS; layer++)
    profpipe_storage_free (thread->stacks[layer].all);
  g_free (thread);
}

static void
part_free (gpointer data)
{
  Part *part = data;

  g_free (part->threads);
  profpipe_storage_free (part->meanings);
  g_free (part);
}

static Thread *
add_lane (Host *self, Lane lane, guint32 track)
{
  const char *id = NULL;

  profpipe_segment_get_track (lane.part->columns->segment, track, &id, NULL);

  Thread *thread = g_hash_table_lookup (self->threads, id);
  if (thread == NULL) {
    thread = g_new0 (Thread, 1);
    thread->lanes = g_array_new (FALSE, FALSE, sizeof (Lane));
    g_hash_table_insert (self->threads, (gpointer) id, thread);
  }
  g_array_append_val (thread->lanes, lane);
  return thread;
}

Thread *
host_find_thread (const Host *self, ProfpipeEvent event)
{
  for (guint i = 0; i < self->parts->len; i++) {
    const Part *part = self->parts->pdata[i];

    if (part->columns == event.columns)
      return part->threads[profpipe_event_get_track (event)];
  }
  return NULL;
}

const Meaning *
host_get_meaning (Host *self, Part *part, ProfpipeEvent event)
{
  Meaning *meaning = &part->meanings[part->columns->names[event.row]];
  ProfpipeRole role = profpipe_event_get_role (event);

  if (meaning->role != role) {
    const char *name = profpipe_event_get_name (event);

    meaning->role = role;
    meaning->kind = host_kind_find (role, name);
    meaning->is_users =
        role == PROFPIPE_ROLE_FRAME && call_stack_is_users_line (name, self->library_frames);
  }
  return meaning;
}

static void
add_event_to (ProfpipeIntervals *intervals, ProfpipeEvent event)
{
  profpipe_intervals_add (intervals, profpipe_event_get_start (event),
                          profpipe_event_get_end (event));
}

static void
keep_longest (ProfpipeEvent event, ProfpipeEvent *longest)
{
  if (!profpipe_event_exists (*longest) ||
      profpipe_event_get_duration (event) > profpipe_event_get_duration (*longest))
    *longest = event;
}

static void
note_kind (Survey *survey, ProfpipeEvent event, HostKind kind)
{
  HostFacts *facts = &survey->host->facts;

  facts->kinds |= 1U << kind;
  switch (kind) {
  case HOST_KIND_SYNCHRONISATION:
  case HOST_KIND_COPY:
    profpipe_storage_append (survey->waits, survey->n_waits, event);
    break;
  case HOST_KIND_GARBAGE:
    add_event_to (facts->garbage, event);
    keep_longest (event, &facts->longest_garbage);
    break;
  case HOST_KIND_COLLECTIVE:
    add_event_to (facts->collectives, event);
    keep_longest (event, &facts->longest_collective);
    break;
  case HOST_KIND_CAPTURE:
    add_event_to (facts->capturing, event);
    break;
  case HOST_KIND_CAPTURE_BEGIN:
  case HOST_KIND_CAPTURE_END:
    profpipe_storage_append (survey->capture_marks, survey->n_capture_marks, event);
    break;
  case HOST_KIND_COMPILATION:
    /* A runtime's call of this kind also runs what it compiled, and so comes in every step. */
    if (profpipe_event_get_role (event) != PROFPIPE_ROLE_RUNTIME)
      add_event_to (facts->compiling, event);
    break;
  case HOST_KIND_COMPILED:
    add_event_to (facts->compiled, event);
    break;
  default:
    break;
  }
}

static void
note_event (Survey *survey, Part *part, Thread *thread, ProfpipeEvent event)
{
  Host *self = survey->host;
  ProfpipeRole role = profpipe_event_get_role (event);

  self->facts.roles |= PROFPIPE_ROLE_BIT (role);
  if (role == PROFPIPE_ROLE_STEP || (role == PROFPIPE_ROLE_DATA && self->training == NULL))
    self->training = thread;
  if (role == PROFPIPE_ROLE_STEP)
    return;
  if (role == PROFPIPE_ROLE_DATA)
    add_event_to (self->facts.fetches, event);
  if (role == PROFPIPE_ROLE_OPERATOR && !thread->has_operators) {
    thread->has_operators = TRUE;
    if (self->n_helpers < MAX_HELPERS)
      self->helpers[self->n_helpers++] = thread;
  }

  HostKind kind = host_get_meaning (self, part, event)->kind;
  if (kind != HOST_KIND_PLAIN)
    note_kind (survey, event, kind);
}

/* A thread that runs no operators, such as one that collects outputs, holds nothing up by waiting.
 */
static void
add_waits (Survey *survey)
{
  Host *self = survey->host;

  for (gsize i = 0; i < survey->n_waits; i++) {
    ProfpipeEvent wait = survey->waits[i];
    const Thread *thread = host_find_thread (self, wait);

    if (self->n_helpers > 0 && !thread->has_operators && thread != self->training)
      continue;
    add_event_to (self->facts.waits, wait);
    if (profpipe_event_get_role (wait) == PROFPIPE_ROLE_WAIT &&
        !profpipe_event_exists (
            profpipe_timeline_find_running (self->timeline, wait, profpipe_event_get_start (wait))))
      add_event_to (self->facts.bare_waits, wait);
  }
}

static void
add_captures (Survey *survey)
{
  gsize n_marks = survey->n_capture_marks;
  profpipe_autostorage gint64 *starts = profpipe_storage_new (gint64, n_marks);
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, n_marks);
  gint64 begun = G_MAXINT64;

  for (gsize i = 0; i < n_marks; i++) {
    starts[i] = profpipe_event_get_start (survey->capture_marks[i]);
    order[i] = i;
  }
  profpipe_sort_rows (order, n_marks, starts);
  for (gsize i = 0; i < n_marks; i++) {
    ProfpipeEvent mark = survey->capture_marks[order[i]];

    if (host_kind_find (PROFPIPE_ROLE_RUNTIME, profpipe_event_get_name (mark)) ==
        HOST_KIND_CAPTURE_BEGIN) {
      begun = MIN (begun, starts[order[i]]);
    } else if (begun != G_MAXINT64) {
      profpipe_intervals_add (survey->host->facts.capturing, begun, profpipe_event_get_end (mark));
      begun = G_MAXINT64;
    }
  }
}

static void
add_part (Survey *survey, const Device *device, ProfpipeSegment *segment, ProfpipeIndex *index)
{
  guint32 n_tracks = profpipe_segment_get_n_tracks (segment);
  Part *part = g_new0 (Part, 1);

  part->columns = profpipe_segment_peek_columns (segment);
  part->threads = g_new0 (Thread *, n_tracks);
  part->meanings = profpipe_storage_new (Meaning, profpipe_segment_get_n_strings (segment));
  g_ptr_array_add (survey->host->parts, part);
  for (guint32 track = 0; track < n_tracks; track++) {
    Lane lane = { .part = part };

    lane.rows = profpipe_index_get_rows (index, track, G_MININT64, &lane.n_rows);
    if (lane.n_rows == 0 || profpipe_segment_get_track_device (segment, track) >= 0 ||
        (device != NULL && !profpipe_device_has_track (device->object, segment, track)))
      continue;
    part->threads[track] = add_lane (survey->host, lane, track);
    for (gsize i = 0; i < lane.n_rows; i++)
      note_event (survey, part, part->threads[track],
                  (ProfpipeEvent){ part->columns, lane.rows[i] });
  }
}

static ProfpipeIndex *
index_segment (ProfpipeTimeline *timeline, ProfpipeSegment *segment)
{
  if (!profpipe_timeline_has_strays (timeline, segment))
    return profpipe_index_new_for_roles (segment, HOST_ROLES);

  const ProfpipeColumns *columns = profpipe_segment_peek_columns (segment);
  profpipe_autostorage guint32 *rows = NULL;
  gsize n_rows = 0;

  for (guint32 row = 0, end = profpipe_segment_get_n_events (segment); row < end; row++)
    if (is_sound_slice (timeline, (ProfpipeEvent){ columns, row }, HOST_ROLES))
      profpipe_storage_append (rows, n_rows, row);
  return profpipe_index_new (segment, rows, n_rows);
}

GPtrArray *
host_index_events (ProfpipeTimeline *timeline)
{
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  GPtrArray *indexes = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < segments->len; i++)
    g_ptr_array_add (indexes, index_segment (timeline, segments->pdata[i]));
  return indexes;
}

Host *
host_new (ProfpipeTimeline *timeline, GPtrArray *indexes, const Device *device,
          const char *library_frames)
{
  Host *self = g_new0 (Host, 1);
  Survey survey = { .host = self };

  self->timeline = timeline;
  self->library_frames = g_strsplit_set (library_frames != NULL ? library_frames : "", ";,", -1);
  self->parts = g_ptr_array_new_with_free_func (part_free);
  self->threads = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, thread_free);
  self->stack_lines = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->facts = (HostFacts){
    .fetches = profpipe_intervals_new (),
    .waits = profpipe_intervals_new (),
    .bare_waits = profpipe_intervals_new (),
    .garbage = profpipe_intervals_new (),
    .collectives = profpipe_intervals_new (),
    .capturing = profpipe_intervals_new (),
    .compiling = profpipe_intervals_new (),
    .compiled = profpipe_intervals_new (),
  };

  for (guint i = 0; i < indexes->len; i++)
    add_part (&survey, device, profpipe_timeline_get_segments (timeline)->pdata[i],
              indexes->pdata[i]);
  add_waits (&survey);
  add_captures (&survey);
  profpipe_storage_free (survey.waits);
  profpipe_storage_free (survey.capture_marks);
  return self;
}

void
host_free (Host *self)
{
  HostFacts *facts = &self->facts;
  ProfpipeIntervals *sets[] = { facts->fetches,   facts->waits,       facts->bare_waits,
                                facts->garbage,   facts->collectives, facts->capturing,
                                facts->compiling, facts->compiled };

  for (gsize i = 0; i < G_N_ELEMENTS (sets); i++)
    g_object_unref (sets[i]);
  g_ptr_array_unref (self->parts);
  g_hash_table_unref (self->threads);
  g_hash_table_unref (self->stack_lines);
  g_strfreev (self->library_frames);
  g_free (self);
}

const HostFacts *
host_get_facts (Host *self)
{
  return &self->facts;
}
