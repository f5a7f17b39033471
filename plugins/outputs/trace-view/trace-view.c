/* SPDX-License-Identifier: Apache-2.0 */
#include "trace-format.h"

#include "append.h"

typedef struct {
  GObject parent_instance;

  char *file;
  gboolean pretty;
} TraceView;

/* The file's parts are written in turn: for each segment its metadata and its events, then the
 * flows of each set of links. */
typedef struct _Writer Writer;
typedef void (*AppendFunc) (const Writer *writer, GString *out, gsize item);

struct _Writer {
  ProfpipeOutput *output;
  gboolean pretty;
  gboolean has_events;

  AppendFunc append;
  gsize bare_item; /* whose event is the file's first, and loses its comma; or PROFPIPE_NONE */
  const GString *metadata;
  const TraceFormat *from, *to;
  ProfpipeLinks *links;
  GString *start_head, *end_head;
  gint64 first_id;
};

static void
append_metadata (const Writer *writer, GString *out, gsize item)
{
  append_bytes (out, writer->metadata->str, writer->metadata->len);
}

static void
append_event (const Writer *writer, GString *out, gsize item)
{
  trace_format_append_event (writer->from, out, item);
}

static void
append_flow (const Writer *writer, GString *out, gsize item)
{
  guint32 source = 0;
  guint32 target = 0;
  gint64 id = writer->first_id + (gint64) item;

  profpipe_links_get (writer->links, item, &source, &target);
  trace_format_append_flow_end (writer->from, out, writer->start_head, id, source);
  trace_format_append_flow_end (writer->to, out, writer->end_head, id, target);
}

/* Lays out again the events from `offset` on, each of which follows a comma. */
static void
indent_events (GString *out, gsize offset)
{
  gsize length = out->len - offset;
  g_autofree char *events = g_strndup (out->str + offset, length);

  g_string_truncate (out, offset);
  for (gsize at = 1, size = 0; at < length; at += size + 1) {
    profpipe_json_check (events + at, length - at, &size, NULL);
    g_string_append (out, ",\n    ");
    profpipe_append_json_indented (out, events + at, (gssize) size, 1);
  }
}

static void
format_items (GString *out, gsize first, gsize end, gpointer data)
{
  const Writer *writer = data;
  gsize offset = out->len;

  for (gsize item = first; item < end; item++)
    writer->append (writer, out, item);
  if (writer->pretty)
    indent_events (out, offset);
  if (writer->bare_item >= first && writer->bare_item < end)
    g_string_erase (out, (gssize) offset, 1);
}

/* `first` is the part's first item that has an event, or PROFPIPE_NONE. */
static void
begin_part (Writer *writer, AppendFunc append, gsize first)
{
  writer->append = append;
  writer->bare_item = writer->has_events ? PROFPIPE_NONE : first;
  writer->has_events |= first != PROFPIPE_NONE;
}

static void
write_segment (Writer *writer, ProfpipeSegment *segment, const TraceFormat *format)
{
  g_autoptr (GString) metadata = g_string_new (NULL);

  trace_format_append_metadata (format, metadata);
  writer->metadata = metadata;
  writer->from = format;
  begin_part (writer, append_metadata, metadata->len > 0 ? 0 : PROFPIPE_NONE);
  profpipe_output_write_items (writer->output, 1, format_items, writer);
  writer->metadata = NULL;
  begin_part (writer, append_event, trace_format_find_first (format));
  profpipe_output_write_events (writer->output, segment, format_items, writer);
}

typedef struct {
  ProfpipeTimeline *timeline;
  GPtrArray *all; /* for each of its segments */
} Formats;

static void
make_format (gsize place, gpointer data)
{
  Formats *self = data;

  self->all->pdata[place] = trace_format_new (
      self->timeline, profpipe_timeline_get_segments (self->timeline)->pdata[place]);
}

static const TraceFormat *
find_format (const Formats *self, ProfpipeSegment *segment)
{
  guint place = 0;

  g_ptr_array_find (profpipe_timeline_get_segments (self->timeline), segment, &place);
  return self->all->pdata[place];
}

static GString *
make_flow_head (const char *phase, const char *name, const char *category)
{
  GString *head = new_padded_string ();

  g_string_append_printf (head, ",{\"ph\":\"%s\",\"bp\":\"e\",\"name\":", phase);
  profpipe_append_json_string (head, name, -1);
  g_string_append (head, ",\"cat\":");
  profpipe_append_json_string (head, category, -1);
  return g_string_append (head, ",\"id\":");
}

static void
write_flows (Writer *writer, ProfpipeLinks *links, const Formats *formats)
{
  const char *category = NULL;
  const char *name = profpipe_links_get_flow (links, &category);
  ProfpipeSegment *from = NULL;
  ProfpipeSegment *to = NULL;

  if (name == NULL)
    return;

  g_autoptr (GString) start_head = make_flow_head ("s", name, category);
  g_autoptr (GString) end_head = make_flow_head ("f", name, category);
  profpipe_links_get_kind (links, &from, &to);
  writer->links = links;
  writer->from = find_format (formats, from);
  writer->to = find_format (formats, to);
  writer->start_head = start_head;
  writer->end_head = end_head;
  begin_part (writer, append_flow, profpipe_links_get_length (links) > 0 ? 0 : PROFPIPE_NONE);
  profpipe_output_write_items (writer->output, profpipe_links_get_length (links), format_items,
                               writer);
  writer->first_id += profpipe_links_get_length (links);
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  const TraceView *self = (const TraceView *) hook;
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  GPtrArray *links = profpipe_timeline_get_links (timeline);
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func ((GDestroyNotify) trace_format_free);
  Formats formats = { timeline, all };
  /* Flow ids are small: viewers drop or round the timestamps that the vendors use as ids. */
  Writer writer = { .pretty = self->pretty, .first_id = 1 };

  writer.output = profpipe_context_create_output (context, self->file, error);
  if (writer.output == NULL)
    return FALSE;

  g_ptr_array_set_size (all, (int) segments->len);
  profpipe_context_run_parts (context, segments->len, make_format, &formats);
  profpipe_output_print (writer.output, "[");
  for (guint i = 0; i < segments->len; i++) {
    write_segment (&writer, segments->pdata[i], all->pdata[i]);
    profpipe_context_set_progress (context, (i + 1.0) / (segments->len + 1));
  }
  for (guint i = 0; i < links->len; i++)
    write_flows (&writer, links->pdata[i], &formats);
  profpipe_output_print (writer.output, self->pretty ? "\n]\n" : "]\n");
  return TRUE;
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description,
                                    "Writes the merged timeline in the Chrome trace format");
  /* Indenting anew can also take blanks away. */
  if (((TraceView *) hook)->pretty)
    profpipe_description_set_size_ratio (description, 0.4, 2);
  else
    profpipe_description_set_size_ratio (description, 0.9, 1.2);
  profpipe_description_forgo_text (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, ((TraceView *) hook)->file);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "mindspore");
}

static void
add_options (GObjectClass *klass)
{
  profpipe_add_option (klass, G_STRUCT_OFFSET (TraceView, file),
                       g_param_spec_string ("file", NULL, "The name of the file", "trace_view.json",
                                            G_PARAM_READWRITE));
  profpipe_add_option (
      klass, G_STRUCT_OFFSET (TraceView, pretty),
      g_param_spec_boolean ("pretty", NULL, "Indent the JSON", FALSE, G_PARAM_READWRITE));
}

PROFPIPE_DEFINE_POST_HOOK (TraceView, trace_view, add_options, describe, run)
