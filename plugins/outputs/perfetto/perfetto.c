/* SPDX-License-Identifier: Apache-2.0 */
/* Writes the events in order of time, so that each packet holds only the time since the last. */
#include "annotations.h"
#include "choice.h"
#include "events.h"
#include "rank-lists.h"
#include "rewriting.h"
#include "turns.h"

/* The least that JSON takes for an event beside its texts, and for one end of an arrow. */
#define JSON_EVENT_SIZE 64
#define JSON_FLOW_SIZE 64

typedef struct {
  GObject parent_instance;

  char *file;
  char *ranks;
  gboolean compress, in_job;
} PerfettoHook;

typedef struct {
  gint64 end;
  guint32 lane;
} OpenSlice;

/* What any thread can find out about an event before its turn. */
typedef struct {
  const char *name;
  gint64 start, duration;
  guint32 category, track;
  ProfpipeKind kind;
  gsize json_size, first_annotation, end_annotation;
} Prepared;

typedef struct {
  const Events *events;
  Stream stream;
  Tracks *tracks;
  GArray *open;  /* a heap; the slice that ends first is at the top */
  guint8 *begun; /* for each arrow */
  GString *overlays;
  Annotations overlaid;
  Turns turns;
} Writer;

static void
push_slice (GArray *open, OpenSlice slice)
{
  guint at = open->len;
  OpenSlice *heap = (OpenSlice *) g_array_set_size (open, at + 1)->data;

  for (; at > 0 && heap[(at - 1) / 2].end > slice.end; at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = slice;
}

static OpenSlice
pop_slice (GArray *open)
{
  OpenSlice *heap = (OpenSlice *) open->data;
  OpenSlice top = heap[0];
  guint last = open->len - 1;
  guint at = 0;

  for (guint child = 1; child < last; at = child, child = 2 * at + 1) {
    child += child + 1 < last && heap[child + 1].end < heap[child].end;
    if (heap[child].end >= heap[last].end)
      break;
    heap[at] = heap[child];
  }
  heap[at] = heap[last];
  g_array_set_size (open, last);
  return top;
}

static void
end_slices (Writer *writer, gint64 now)
{
  while (writer->open->len > 0 && g_array_index (writer->open, OpenSlice, 0).end <= now) {
    OpenSlice slice = pop_slice (writer->open);
    stream_open_event (&writer->stream, slice.end, slice.lane, TYPE_END);
    stream_close (&writer->stream);
  }
}

static void
add_text (Stream *stream, Message *event, guint field, TableKind table, const char *text)
{
  if (text[0] != '\0')
    message_add_number (event, field, stream_intern (stream, table, text, strlen (text)));
}

static void
add_overlays (Writer *writer, Message *event, const Part *part, guint32 row)
{
  for (guint i = 0; i < part->overlays->len; i++) {
    const char *text = profpipe_overlay_get_text (part->overlays->pdata[i], row);
    if (text == NULL)
      continue;

    GString *json = g_string_assign (writer->overlays, "{");
    profpipe_append_json_string (json, profpipe_overlay_get_key (part->overlays->pdata[i]), -1);
    g_string_append_c (json, ':');
    profpipe_append_json_string (json, text, -1);
    g_string_append_c (json, '}');
    writer->overlaid.length = 0;
    annotations_read (&writer->overlaid, json->str, json->len);
    annotations_add (&writer->overlaid, 0, writer->overlaid.length, &writer->stream, event);
    writer->stream.json_size += json->len - 2;
  }
}

/* Perfetto draws an arrow from the earlier of its ends to the later. */
static void
add_arrows (Writer *writer, Message *event, guint32 number)
{
  for (guint32 end = writer->events->first_end[number]; end != PROFPIPE_NONE;
       end = writer->events->next_end[end]) {
    message_add_fixed (event, writer->begun[end / 2] ? EVENT_TERMINATING_FLOW : EVENT_FLOW,
                       end / 2 + 1);
    writer->begun[end / 2] = TRUE;
    writer->stream.json_size += JSON_FLOW_SIZE;
  }
}

static Message *
begin_slice (Writer *writer, Track *track, gint64 start, gint64 end)
{
  guint32 lane = tracks_place (writer->tracks, track, start, end);

  push_slice (writer->open, (OpenSlice){ end, lane });
  return stream_open_event (&writer->stream, start, lane, TYPE_BEGIN);
}

static void
write_event (Writer *writer, guint32 number, const Prepared *own, const Annotations *annotations)
{
  Stream *stream = &writer->stream;
  const Part *part = events_get_part (writer->events, number);
  guint32 row = number - part->first;
  Track *track = tracks_get (writer->tracks, part->number, own->track);

  stream->json_size += own->json_size;
  end_slices (writer, own->start);
  if (own->kind == PROFPIPE_KIND_COUNTER) {
    annotations_write_samples (stream, writer->tracks, track, part->segment, row, own->name,
                               own->start);
    return;
  }

  Message *event =
      own->kind == PROFPIPE_KIND_SLICE
          ? begin_slice (writer, track, own->start, own->start + own->duration)
          : stream_open_event (stream, own->start, tracks_get_first_lane (writer->tracks, track),
                               TYPE_INSTANT);
  add_text (stream, event, EVENT_NAME, TABLE_NAME, own->name);
  add_text (stream, event, EVENT_CATEGORY, TABLE_CATEGORY,
            profpipe_segment_get_string (part->segment, own->category));
  annotations_add (annotations, own->first_annotation, own->end_annotation, stream, event);
  add_overlays (writer, event, part, row);
  add_arrows (writer, event, number);
  stream_close (stream);
}

static Prepared
prepare_event (const Events *events, guint32 number, Annotations *annotations)
{
  const Part *part = events_get_part (events, number);
  guint32 row = number - part->first;
  const ProfpipeColumns *columns = part->columns;
  Prepared self = { .name = profpipe_segment_get_string (part->segment, columns->names[row]),
                    .start = events->starts[number],
                    .duration = columns->durations[row],
                    .category = columns->categories[row],
                    .track = columns->tracks[row],
                    .kind = columns->kinds[row],
                    .first_annotation = annotations->length };
  gsize length = 0;
  const char *arguments = profpipe_segment_get_arguments (part->segment, row, &length);

  if (profpipe_segment_get_record (part->segment, row, &self.json_size) == NULL)
    self.json_size = JSON_EVENT_SIZE + strlen (self.name) + length;
  if (self.kind != PROFPIPE_KIND_COUNTER)
    annotations_read (annotations, arguments, length);
  self.end_annotation = annotations->length;
  return self;
}

/* Lanes and interned texts depend on all events before, but reading the arguments does not. */
static void
format_events (GString *out, gsize first, gsize end, gpointer data)
{
  Writer *writer = data;
  const guint32 *order = writer->events->order;
  g_autofree Prepared *prepared = g_new (Prepared, end - first);
  Annotations annotations = {
    profpipe_storage_reserve (NULL, 8 * (end - first), sizeof (Annotation)), 0
  };

  for (gsize i = first; i < end; i++)
    prepared[i - first] = prepare_event (writer->events, order[i], &annotations);
  turns_take (&writer->turns, first);
  writer->stream.out = out;
  for (gsize i = first; i < end; i++)
    write_event (writer, order[i], &prepared[i - first], &annotations);
  turns_pass (&writer->turns, end);
  profpipe_storage_free (annotations.all);
}

/* In a job the option is left to `job-perfetto`. */
static gboolean
chooses_ranks (const PerfettoHook *self)
{
  return !self->in_job && self->ranks != NULL && *self->ranks != '\0';
}

/* Leaves out the tracks that only other ranks have, and brings the rest on one clock. */
static gboolean
narrow (const PerfettoHook *self, ProfpipeContext *context, Events *events, GError **error)
{
  g_autoptr (GPtrArray) tables = profpipe_context_list (context, PRODUCT_MERGED_RANKS);

  if (tables->len == 0) {
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, self->file,
                             "it holds the whole capture, which has no ranks to choose among");
    return TRUE;
  }

  ProfpipeTable *table = tables->pdata[0];
  g_autoptr (GArray) chosen = choose_ranks (context, self->ranks, self->file, table, error);
  if (chosen == NULL)
    return FALSE;

  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  GPtrArray *devices = profpipe_devices_list (profpipe_context_get_devices (context));
  for (guint i = 0; i < devices->len; i++)
    events_hide_device (events, devices->pdata[i]);
  for (guint i = chosen->len; i-- > 0;) {
    const Choice *choice = &g_array_index (chosen, Choice, i);
    gint64 place = 0;

    profpipe_cursor_seek (cursor, choice->row);
    profpipe_cursor_get_integer (cursor, profpipe_table_find_column (table, "device"), &place);
    events_show_device (events, devices->pdata[place], choice->offset);
  }
  return TRUE;
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  const PerfettoHook *self = (const PerfettoHook *) hook;
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  g_auto (Events) events = { 0 };

  if (!events_init (&events, timeline, error) ||
      (chooses_ranks (self) && !narrow (self, context, &events, error)))
    return FALSE;
  events_arrange (&events, timeline);

  ProfpipeOutput *output = profpipe_context_create_output (context, self->file, error);
  if (output == NULL)
    return FALSE;

  gint64 start = events.n_drawn > 0 ? events.starts[events.order[0]] : 0;
  if (start < 0)
    profpipe_context_report (
        context, PROFPIPE_SEVERITY_GAP, NULL,
        "Perfetto has no negative times, so all times in %s are %" G_GINT64_FORMAT
        " ns later than in the capture",
        self->file, -start);

  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (OpenSlice));
  profpipe_autostorage guint8 *begun = profpipe_storage_new (guint8, events.n_arrows);
  g_autoptr (GString) overlays = g_string_new (NULL);
  g_autoptr (GString) rest = g_string_new (NULL);
  Writer writer = {
    .events = &events, .open = open, .begun = begun, .overlays = overlays, .turns = TURNS_INIT
  };
  stream_init (&writer.stream, start, self->compress);
  writer.tracks = tracks_new (&writer.stream, profpipe_timeline_get_segments (timeline));

  profpipe_output_write_items (output, events.n_drawn, format_events, &writer);
  writer.stream.out = rest;
  end_slices (&writer, G_MAXINT64);
  profpipe_storage_free (writer.overlaid.all);
  tracks_free (writer.tracks);
  stream_finish (&writer.stream);
  profpipe_output_write (output, rest->str, rest->len);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description,
                                    "Writes the merged timeline in Perfetto's compact format");
  if (((PerfettoHook *) hook)->compress)
    profpipe_description_set_size_ratio (description, 0.002, 0.1);
  else
    profpipe_description_set_size_ratio (description, 0.03, 0.3);
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_TIMELINE);
  if (chooses_ranks ((PerfettoHook *) hook)) {
    profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_BREAKDOWN);
    profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PRODUCT_MERGED_RANKS);
  }
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, ((PerfettoHook *) hook)->file);
}

static void
add_options (GObjectClass *klass)
{
  profpipe_add_option (klass, G_STRUCT_OFFSET (PerfettoHook, file),
                       g_param_spec_string ("file", NULL, "The name of the file", "trace.pftrace",
                                            G_PARAM_READWRITE));
  profpipe_add_option (
      klass, G_STRUCT_OFFSET (PerfettoHook, compress),
      g_param_spec_boolean ("compress", NULL,
                            "Deflate all of the file, and not only as much as keeps it under a "
                            "third of the JSON's size",
                            FALSE, G_PARAM_READWRITE));
  profpipe_add_option (
      klass, G_STRUCT_OFFSET (PerfettoHook, in_job),
      g_param_spec_boolean ("in-job", NULL,
                            "The ranks are chosen among captures, and not in this one; set for "
                            "each of several captures",
                            FALSE, G_PARAM_READWRITE));
  add_ranks_option (klass, G_STRUCT_OFFSET (PerfettoHook, ranks));
}

PROFPIPE_DEFINE_POST_HOOK (PerfettoHook, perfetto_hook, add_options, describe, run)
