/* SPDX-License-Identifier: Apache-2.0 */
/* The tables `events`, `tracks` and `links`. An event's id is its row, counted from 1 across all
 * segments, so a link needs no look-up. */
#include "database.h"

#include <string.h>

#define N_FIELDS (PROFPIPE_FIELD_TRANSPORT + 1)
#define PROGRESS_INTERVAL 16384

typedef struct {
  const char *name, *process;
  int device;
  ProfpipeSteps *steps;
} Track;

typedef struct {
  const guint32 *rows;
  const gint64 *values;
  gsize length, next;
} Field;

/* What is the same for all segments. */
typedef struct {
  Database *database;
  ProfpipeTimeline *timeline;
  GEnumClass *roles, *kinds;
  Inserter *events, *tracks;
  gint64 first_id, first_track_id, n_rows;
  GString *arguments;
} Writer;

typedef struct {
  ProfpipeSegment *segment;
  const ProfpipeColumns *columns;
  Track *tracks;
  Field fields[N_FIELDS];
  GPtrArray *overlays;
} Source;

static gboolean
is_event (ProfpipeKind kind)
{
  return kind == PROFPIPE_KIND_SLICE || kind == PROFPIPE_KIND_INSTANT ||
         kind == PROFPIPE_KIND_COUNTER || kind == PROFPIPE_KIND_ANCHOR;
}

static void
add_nick (Inserter *inserter, GEnumClass *type, int value)
{
  const GEnumValue *known = g_enum_get_value (type, value);

  inserter_add_text (inserter, known != NULL ? known->value_nick : "other", -1);
}

static Track
add_track (Writer *writer, ProfpipeSegment *segment, guint32 number)
{
  const char *id = NULL, *process_id = NULL, *node = NULL;
  guint32 process = 0;
  Track track = { .name = profpipe_segment_get_track (segment, number, &id, &process),
                  .device = profpipe_segment_get_track_device (segment, number),
                  .steps = profpipe_timeline_get_track_steps (writer->timeline, segment, number) };
  int rank = profpipe_segment_get_track_origin (segment, number, &node);

  track.process = profpipe_segment_get_process (segment, process, &process_id, NULL, NULL);
  track.name = *track.name != '\0' ? track.name : id;
  track.process = *track.process != '\0' ? track.process : process_id;
  inserter_add_integer (writer->tracks, writer->first_track_id + number);
  inserter_add_text (writer->tracks, track.name, -1);
  inserter_add_text (writer->tracks, id, -1);
  inserter_add_text (writer->tracks, track.process, -1);
  inserter_add_text (writer->tracks, process_id, -1);
  inserter_add_integer_if (writer->tracks, track.device >= 0, track.device);
  inserter_add_text (writer->tracks, profpipe_segment_get_name (segment), -1);
  inserter_add_integer_if (writer->tracks, rank >= 0, rank);
  inserter_add_text_if_any (writer->tracks, node);
  return track;
}

static void
add_step (Writer *writer, const Track *track, gint64 start)
{
  ProfpipeSteps *steps = track->steps;
  guint32 place = track->device >= 0 ? profpipe_steps_find (steps, start)
                                     : profpipe_steps_find_on_host (steps, start);

  if (place == PROFPIPE_NONE)
    inserter_add_null (writer->events);
  else
    inserter_add_integer (writer->events,
                          profpipe_steps_get (steps, place, NULL, NULL, NULL, NULL));
}

static void
add_field (Writer *writer, Source *source, ProfpipeField which, guint32 row)
{
  Field *field = &source->fields[which];

  while (field->next < field->length && field->rows[field->next] < row)
    field->next++;
  if (field->next == field->length || field->rows[field->next] != row)
    inserter_add_null (writer->events);
  else if (which == PROFPIPE_FIELD_GROUP || which == PROFPIPE_FIELD_TRANSPORT)
    inserter_add_text_if_any (
        writer->events, profpipe_segment_get_string (source->segment, field->values[field->next]));
  else
    inserter_add_integer (writer->events, field->values[field->next]);
}

/* Overlays come first, since SQLite's JSON functions take the first member of a name. */
static void
add_arguments (Writer *writer, const Source *source, guint32 row)
{
  GString *merged = g_string_truncate (writer->arguments, 0);
  gsize length = 0, position = 0, value_length = 0;
  const char *own = profpipe_segment_get_arguments (source->segment, row, &length);

  for (guint i = 0; i < source->overlays->len; i++) {
    ProfpipeOverlay *overlay = source->overlays->pdata[i];
    const char *text = profpipe_overlay_get_text (overlay, row);

    if (text == NULL)
      continue;
    g_string_append_c (merged, merged->len == 0 ? '{' : ',');
    profpipe_append_json_string (merged, profpipe_overlay_get_key (overlay), -1);
    profpipe_append_json_string (g_string_append_c (merged, ':'), text, -1);
  }
  if (merged->len > 0) {
    if (profpipe_json_next (own, length, &position, NULL, NULL, &value_length) != NULL)
      g_string_append_len (g_string_append_c (merged, ','), own + 1, (gssize) length - 1);
    else
      g_string_append_c (merged, '}');
    inserter_add_text (writer->events, merged->str, (gssize) merged->len);
  } else if (own != NULL) {
    inserter_add_text (writer->events, own, (gssize) length);
  } else {
    inserter_add_null (writer->events);
  }
}

static void
add_event (Writer *writer, Source *source, guint32 row)
{
  Inserter *events = writer->events;
  guint32 number = source->columns->tracks[row];
  Track track = source->tracks[number];

  inserter_add_integer (events, writer->first_id + row);
  inserter_add_text (
      events, profpipe_segment_get_string (source->segment, source->columns->names[row]), -1);
  add_nick (events, writer->roles, source->columns->roles[row]);
  inserter_add_integer (events, source->columns->starts[row]);
  inserter_add_integer (events, source->columns->durations[row]);
  add_nick (events, writer->kinds, source->columns->kinds[row]);
  inserter_add_integer_if (events, track.device >= 0, track.device);
  add_step (writer, &track, source->columns->starts[row]);
  inserter_add_text_if_any (events, track.process);
  inserter_add_text_if_any (events, track.name);
  inserter_add_integer (events, writer->first_track_id + number);
  inserter_add_text_if_any (
      events, profpipe_segment_get_string (source->segment, source->columns->categories[row]));
  for (int field = 0; field < N_FIELDS; field++)
    add_field (writer, source, field, row);
  add_arguments (writer, source, row);
}

static void
add_segment (Writer *writer, ProfpipeSegment *segment)
{
  guint32 n_events = profpipe_segment_get_n_events (segment);
  guint32 n_tracks = profpipe_segment_get_n_tracks (segment);
  g_autofree Track *tracks = g_new (Track, n_tracks);
  Source source = {
    .segment = segment,
    .columns = profpipe_segment_peek_columns (segment),
    .tracks = tracks,
    .overlays = profpipe_timeline_get_overlays (writer->timeline, segment),
  };

  for (guint32 track = 0; track < n_tracks; track++)
    tracks[track] = add_track (writer, segment, track);
  for (int i = 0; i < N_FIELDS; i++)
    source.fields[i].length =
        profpipe_segment_peek_field (segment, i, &source.fields[i].rows, &source.fields[i].values);
  for (guint32 row = 0; row < n_events && writer->database->error == NULL; row++) {
    if (is_event (source.columns->kinds[row]))
      add_event (writer, &source, row);
    if (row % PROGRESS_INTERVAL == 0)
      profpipe_context_set_progress (writer->database->context,
                                     (double) (writer->first_id + row) / (double) writer->n_rows);
  }
  writer->first_id += n_events;
  writer->first_track_id += n_tracks;
}

/* The id of a segment's first row; without a segment, the id after the last. */
static gint64
find_first_id (ProfpipeTimeline *timeline, ProfpipeSegment *segment)
{
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  gint64 id = 1;

  for (guint i = 0; i < segments->len && segments->pdata[i] != segment; i++)
    id += profpipe_segment_get_n_events (segments->pdata[i]);
  return id;
}

static void
add_links (Inserter *inserter, ProfpipeTimeline *timeline, ProfpipeLinks *links)
{
  g_autoptr (GEnumClass) type = g_type_class_ref (PROFPIPE_TYPE_LINK_KIND);
  ProfpipeSegment *from = NULL, *to = NULL;
  ProfpipeLinkKind kind = profpipe_links_get_kind (links, &from, &to);
  const guint8 *source_kinds = profpipe_segment_peek_columns (from)->kinds;
  const guint8 *target_kinds = profpipe_segment_peek_columns (to)->kinds;
  gint64 first_source = find_first_id (timeline, from), first_target = find_first_id (timeline, to);

  for (guint32 i = 0; i < profpipe_links_get_length (links); i++) {
    guint32 source = 0, target = 0;
    gint64 time = profpipe_links_get (links, i, &source, &target);

    add_nick (inserter, type, kind);
    inserter_add_integer_if (inserter, is_event (source_kinds[source]), first_source + source);
    inserter_add_integer_if (inserter, is_event (target_kinds[target]), first_target + target);
    inserter_add_integer (inserter, time);
  }
}

static void
add_segments (Database *database, ProfpipeTimeline *timeline)
{
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  g_autoptr (GEnumClass) roles = g_type_class_ref (PROFPIPE_TYPE_ROLE);
  g_autoptr (GEnumClass) kinds = g_type_class_ref (PROFPIPE_TYPE_KIND);
  g_autoptr (Inserter) events = inserter_new (database, "events");
  g_autoptr (Inserter) tracks = inserter_new (database, "tracks");
  g_autoptr (GString) arguments = g_string_new (NULL);
  Writer writer = { .database = database,
                    .timeline = timeline,
                    .roles = roles,
                    .kinds = kinds,
                    .events = events,
                    .tracks = tracks,
                    .first_id = 1,
                    .first_track_id = 1,
                    .n_rows = find_first_id (timeline, NULL),
                    .arguments = arguments };

  for (guint i = 0; i < segments->len; i++)
    add_segment (&writer, segments->pdata[i]);
}

void
database_add_timeline (Database *self, ProfpipeTimeline *timeline)
{
  GPtrArray *links = profpipe_timeline_get_links (timeline);

  add_segments (self, timeline);

  g_autoptr (Inserter) inserter = inserter_new (self, "links");
  for (guint i = 0; i < links->len && self->error == NULL; i++)
    add_links (inserter, timeline, links->pdata[i]);
}
