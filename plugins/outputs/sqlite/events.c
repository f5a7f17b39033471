/* SPDX-License-Identifier: Apache-2.0 */
/* The tables `events`, `tracks` and `links`. An event's id is its row, counted from 1 across all
 * segments, so a link needs no look-up. */
#include "database.h"

#define N_FIELDS (PROFPIPE_FIELD_TRANSPORT + 1)
#define N_NICKS (G_MAXUINT8 + 1)

enum {
  EVENT_ID,
  EVENT_NAME,
  EVENT_ROLE,
  EVENT_START,
  EVENT_DURATION,
  EVENT_KIND,
  EVENT_DEVICE,
  EVENT_STEP,
  EVENT_PROCESS,
  EVENT_TRACK,
  EVENT_TRACK_ID,
  EVENT_CATEGORY,
  EVENT_FIELDS, /* in the order of ProfpipeField */
  EVENT_ARGUMENTS = EVENT_FIELDS + N_FIELDS,
  EVENT_RANK,
};

typedef struct {
  const char *name, *id, *process, *process_id, *source, *node;
  int device, rank;
  ProfpipeSteps *steps;
} Track;

typedef struct {
  const ProfpipeColumns *columns;
  GPtrArray *overlays;
  gsize first, end; /* its rows among those of all segments */
  gsize first_track;
} Source;

typedef struct {
  ProfpipeTimeline *timeline;
  Source *sources;
  guint n_sources;
  Track *tracks;
  gsize n_tracks, n_events;
  const char *roles[N_NICKS], *kinds[N_NICKS], *link_kinds[N_NICKS];
  gboolean omits_arguments;
} Writer;

static gboolean
is_event (ProfpipeKind kind)
{
  return kind == PROFPIPE_KIND_SLICE || kind == PROFPIPE_KIND_INSTANT ||
         kind == PROFPIPE_KIND_COUNTER || kind == PROFPIPE_KIND_ANCHOR;
}

static void
list_nicks (const char **nicks, GType type)
{
  g_autoptr (GEnumClass) values = g_type_class_ref (type);

  for (int i = 0; i < N_NICKS; i++) {
    const GEnumValue *known = g_enum_get_value (values, i);

    nicks[i] = known != NULL ? known->value_nick : "other";
  }
}

static Track
describe_track (ProfpipeTimeline *timeline, ProfpipeSegment *segment, guint32 number)
{
  guint32 process = 0;
  Track track = { .source = profpipe_segment_get_name (segment),
                  .device = profpipe_segment_get_track_device (segment, number),
                  .steps = profpipe_timeline_get_track_steps (timeline, segment, number) };

  track.name = profpipe_segment_get_track (segment, number, &track.id, &process);
  track.rank = profpipe_segment_get_track_origin (segment, number, &track.node);
  track.process = profpipe_segment_get_process (segment, process, &track.process_id, NULL, NULL);
  track.name = *track.name != '\0' ? track.name : track.id;
  track.process = *track.process != '\0' ? track.process : track.process_id;
  return track;
}

static void
fill_tracks (Rows *rows, gsize first, gsize end, gconstpointer data)
{
  for (gsize i = first; i < end; i++) {
    const Track *track = &((const Writer *) data)->tracks[i];
    guint column = 0;

    rows_begin (rows);
    rows_set_integer (rows, column++, (gint64) i + 1);
    rows_set_lasting_text (rows, column++, track->name);
    rows_set_lasting_text (rows, column++, track->id);
    rows_set_lasting_text (rows, column++, track->process);
    rows_set_lasting_text (rows, column++, track->process_id);
    rows_set_number (rows, column++, track->device);
    rows_set_lasting_text (rows, column++, track->source);
    rows_set_number (rows, column++, track->rank);
    rows_set_lasting_text (rows, column, text_if_any (track->node));
  }
}

/* The values of one field from some row on. */
typedef struct {
  const guint32 *rows;
  const gint64 *values;
  gsize length, next;
} Sparse;

static Sparse
find_field (ProfpipeSegment *segment, ProfpipeField which, guint32 row)
{
  Sparse field = { 0 };

  field.length = profpipe_segment_peek_field (segment, which, &field.rows, &field.values);
  for (gsize high = field.length; field.next < high;) {
    gsize middle = field.next + (high - field.next) / 2;

    if (field.rows[middle] < row)
      field.next = middle + 1;
    else
      high = middle;
  }
  return field;
}

/* `places` holds, for each row of the segment from `first` on, 1 more than its place or else 0. */
static void
add_field (Rows *rows, ProfpipeSegment *segment, ProfpipeField which, guint32 first, guint32 end,
           const guint *places)
{
  Sparse field = find_field (segment, which, first);
  Rows view = *rows;

  for (gsize i = field.next; i < field.length && field.rows[i] < end; i++) {
    view.n_rows = places[field.rows[i] - first];
    if (view.n_rows == 0)
      continue;
    if (which == PROFPIPE_FIELD_GROUP || which == PROFPIPE_FIELD_TRANSPORT)
      rows_set_lasting_text (&view, EVENT_FIELDS + which,
                             text_if_any (profpipe_segment_get_string (segment, field.values[i])));
    else
      rows_set_integer (&view, EVENT_FIELDS + which, field.values[i]);
  }
}

/* Overlays come first, since SQLite's JSON functions take the first member of a name. */
static void
add_arguments (Rows *rows, const Source *source, guint32 row, GString *merged)
{
  gsize length = 0, position = 0, value_length = 0;
  const char *own = profpipe_segment_get_arguments (source->columns->segment, row, &length);

  g_string_truncate (merged, 0);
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
    rows_convert_text (rows, EVENT_ARGUMENTS, merged->str, (gssize) merged->len);
  } else if (own != NULL) {
    rows_convert_text (rows, EVENT_ARGUMENTS, own, (gssize) length);
  }
}

static void
add_event (Rows *rows, const Writer *writer, const Source *source, guint32 row)
{
  const ProfpipeColumns *columns = source->columns;
  gsize number = source->first_track + columns->tracks[row];
  const Track *track = &writer->tracks[number];
  gint64 start = columns->starts[row];
  guint32 step = track->device >= 0 ? profpipe_steps_find (track->steps, start)
                                    : profpipe_steps_find_on_host (track->steps, start);

  rows_begin (rows);
  rows_set_integer (rows, EVENT_ID, (gint64) (source->first + row) + 1);
  rows_set_lasting_text (rows, EVENT_NAME,
                         profpipe_segment_get_string (columns->segment, columns->names[row]));
  rows_set_lasting_text (rows, EVENT_ROLE, writer->roles[columns->roles[row]]);
  rows_set_integer (rows, EVENT_START, start);
  rows_set_integer (rows, EVENT_DURATION, columns->durations[row]);
  rows_set_lasting_text (rows, EVENT_KIND, writer->kinds[columns->kinds[row]]);
  rows_set_number (rows, EVENT_DEVICE, track->device);
  if (step != PROFPIPE_NONE)
    rows_set_integer (rows, EVENT_STEP,
                      profpipe_steps_get (track->steps, step, NULL, NULL, NULL, NULL));
  rows_set_lasting_text (rows, EVENT_PROCESS, text_if_any (track->process));
  rows_set_lasting_text (rows, EVENT_TRACK, text_if_any (track->name));
  rows_set_integer (rows, EVENT_TRACK_ID, (gint64) number + 1);
  rows_set_lasting_text (
      rows, EVENT_CATEGORY,
      text_if_any (profpipe_segment_get_string (columns->segment, columns->categories[row])));
  rows_set_number (rows, EVENT_RANK, track->rank);
}

static void
add_events (Rows *rows, const Writer *writer, const Source *source, guint32 first, guint32 end)
{
  g_autoptr (GString) merged = g_string_new (NULL);
  g_autofree guint *places = g_new0 (guint, end - first);

  for (guint32 row = first; row < end; row++) {
    if (!is_event (source->columns->kinds[row]))
      continue;
    add_event (rows, writer, source, row);
    if (!writer->omits_arguments)
      add_arguments (rows, source, row, merged);
    places[row - first] = rows->n_rows;
  }
  for (int field = 0; field < N_FIELDS; field++)
    add_field (rows, source->columns->segment, field, first, end, places);
}

static void
fill_events (Rows *rows, gsize first, gsize end, gconstpointer data)
{
  const Writer *writer = data;

  for (const Source *source = writer->sources; source < writer->sources + writer->n_sources;
       source++)
    if (first < source->end && end > source->first)
      add_events (rows, writer, source, MAX (first, source->first) - source->first,
                  MIN (end, source->end) - source->first);
}

static void
set_end (Rows *rows, guint column, const Writer *writer, ProfpipeSegment *segment, guint32 row)
{
  for (guint i = 0; i < writer->n_sources; i++)
    if (writer->sources[i].columns->segment == segment &&
        is_event (writer->sources[i].columns->kinds[row]))
      rows_set_integer (rows, column, (gint64) (writer->sources[i].first + row) + 1);
}

static void
fill_links (Rows *rows, gsize first, gsize end, gconstpointer data)
{
  const Writer *writer = data;
  GPtrArray *sets = profpipe_timeline_get_links (writer->timeline);
  gsize start = 0;

  for (guint set = 0; set < sets->len; set++) {
    ProfpipeSegment *from = NULL, *to = NULL;
    ProfpipeLinkKind kind = profpipe_links_get_kind (sets->pdata[set], &from, &to);
    gsize stop = start + profpipe_links_get_length (sets->pdata[set]);

    for (gsize i = MAX (first, start); i < MIN (end, stop); i++) {
      guint32 source = 0, target = 0;
      gint64 time = profpipe_links_get (sets->pdata[set], i - start, &source, &target);

      rows_begin (rows);
      rows_set_lasting_text (rows, 0, writer->link_kinds[(guint8) kind]);
      set_end (rows, 1, writer, from, source);
      set_end (rows, 2, writer, to, target);
      rows_set_integer (rows, 3, time);
    }
    start = stop;
  }
}

static void
add_tables (Database *database, const Writer *writer, gsize n_links)
{
  const Field events[] = {
    { "id", COLUMNS_KEY, .n_ids = writer->n_events },
    { "name", .type = COLUMNS_TEXT },
    { "role", .type = COLUMNS_TEXT },
    { "start_ns", .type = COLUMNS_INTEGER },
    { "duration_ns", .type = COLUMNS_INTEGER },
    { "kind", .type = COLUMNS_TEXT },
    { "device", .type = COLUMNS_INTEGER },
    { "step", .type = COLUMNS_INTEGER },
    { "process", .type = COLUMNS_TEXT },
    { "track", .type = COLUMNS_TEXT },
    { "track_id", COLUMNS_INTEGER, .n_ids = writer->n_tracks },
    { "category", .type = COLUMNS_TEXT },
    { "correlation", .type = COLUMNS_INTEGER },
    { "bytes", .type = COLUMNS_INTEGER },
    { "peer_rank", .type = COLUMNS_INTEGER },
    { "group_name", .type = COLUMNS_TEXT },
    { "sequence", .type = COLUMNS_INTEGER },
    { "transport", .type = COLUMNS_TEXT },
    { "args", COLUMNS_TEXT, .is_omitted = writer->omits_arguments },
    { "rank", .type = COLUMNS_INTEGER },
  };
  const Field tracks[] = {
    { "id", COLUMNS_KEY, .n_ids = writer->n_tracks },
    { "name", .type = COLUMNS_TEXT },
    { "tid", .type = COLUMNS_TEXT },
    { "process", .type = COLUMNS_TEXT },
    { "pid", .type = COLUMNS_TEXT },
    { "device", .type = COLUMNS_INTEGER },
    { "source", .type = COLUMNS_TEXT },
    { "rank", .type = COLUMNS_INTEGER },
    { "node", .type = COLUMNS_TEXT },
  };
  const Field links[] = {
    { "kind", .type = COLUMNS_TEXT },
    { "source_id", COLUMNS_INTEGER, .n_ids = writer->n_events },
    { "target_id", COLUMNS_INTEGER, .n_ids = writer->n_events },
    { "time_ns", .type = COLUMNS_INTEGER },
  };

  database_add_table (database, "events", events, G_N_ELEMENTS (events), writer->n_events,
                      fill_events, writer);
  database_add_table (database, "tracks", tracks, G_N_ELEMENTS (tracks), writer->n_tracks,
                      fill_tracks, writer);
  database_add_table (database, "links", links, G_N_ELEMENTS (links), n_links, fill_links, writer);
}

void
database_add_timeline (Database *self, ProfpipeTimeline *timeline)
{
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  GPtrArray *links = profpipe_timeline_get_links (timeline);
  g_autofree Source *sources = g_new (Source, segments->len);
  Writer writer = { timeline, sources, segments->len, .omits_arguments = self->omits_arguments };
  gsize n_links = 0;

  list_nicks (writer.roles, PROFPIPE_TYPE_ROLE);
  list_nicks (writer.kinds, PROFPIPE_TYPE_KIND);
  list_nicks (writer.link_kinds, PROFPIPE_TYPE_LINK_KIND);
  for (guint i = 0; i < segments->len; i++) {
    ProfpipeSegment *segment = segments->pdata[i];

    sources[i] =
        (Source){ profpipe_segment_peek_columns (segment),
                  profpipe_timeline_get_overlays (timeline, segment), writer.n_events,
                  writer.n_events + profpipe_segment_get_n_events (segment), writer.n_tracks };
    writer.n_events = sources[i].end;
    for (guint32 track = 0; track < profpipe_segment_get_n_tracks (segment); track++)
      profpipe_storage_append (writer.tracks, writer.n_tracks,
                               describe_track (timeline, segment, track));
  }
  for (guint i = 0; i < links->len; i++)
    n_links += profpipe_links_get_length (links->pdata[i]);
  add_tables (self, &writer, n_links);
  profpipe_storage_free (writer.tracks);
}
