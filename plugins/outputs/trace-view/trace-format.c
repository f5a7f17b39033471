/* SPDX-License-Identifier: Apache-2.0 */
#include "trace-format.h"

#include <string.h>

#include "append.h"
#include "side-tracks.h"

/* For an event's keys and its two numbers. */
#define FIXED_ROOM (64 + 2 * PROFPIPE_NUMBER_ROOM + PUT_STRIDE)

typedef struct {
  gsize start, length;
} Extent;

struct _TraceFormat {
  ProfpipeSegment *segment;
  GPtrArray *overlays;
  const ProfpipeColumns *columns;
  gboolean quoted_times, has_records;
  const char *hidden_flows;
  SideTracks *side_tracks; /* or NULL */

  /* The strings that an event without a record uses, as JSON. */
  Extent *strings;
  char *texts;
  gsize texts_length;

  GString **places;  /* for each track, the text from "pid" to the first digit of "ts" */
  guint8 *described; /* for each track, whether it has events that no loaded metadata describes */
  guint8 *hidden;    /* for each track */
};

static void
append_id (GString *out, const char *id)
{
  const char *digits = id + (id[0] == '-');

  if (digits[0] != '\0' && digits[strspn (digits, "0123456789")] == '\0' &&
      (digits[0] != '0' || digits[1] == '\0'))
    g_string_append (out, id);
  else
    profpipe_append_json_string (out, id, -1);
}

static void
append_ids (GString *out, const char *process, const char *track)
{
  APPEND_LITERAL (out, ",\"pid\":");
  append_id (out, process);
  APPEND_LITERAL (out, ",\"tid\":");
  append_id (out, track);
}

static inline void
prepare_string (TraceFormat *self, guint32 id, GString *text)
{
  if (self->strings[id].length > 0)
    return;
  profpipe_append_json_string (start_anew (text), profpipe_segment_get_string (self->segment, id),
                               -1);
  self->texts =
      profpipe_storage_ensure (self->texts, self->texts_length + text->len + PUT_STRIDE, 1);
  memcpy (self->texts + self->texts_length, text->str, text->len);
  self->strings[id] = (Extent){ self->texts_length, text->len };
  self->texts_length += text->len;
}

/* For put_padded(). */
static inline GString
peek_string (const TraceFormat *self, guint32 id)
{
  return (GString){ .str = self->texts + self->strings[id].start, .len = self->strings[id].length };
}

static void
prepare_track (TraceFormat *self, guint32 track)
{
  const char *track_id = NULL;
  const char *process_id = NULL;
  guint32 process = 0;

  profpipe_segment_get_track (self->segment, track, &track_id, &process);
  profpipe_segment_get_process (self->segment, process, &process_id, NULL, NULL);
  self->hidden[track] = profpipe_segment_is_track_hidden (self->segment, track);
  self->places[track] = new_padded_string ();
  append_ids (self->places[track], process_id, track_id);
  g_string_append (self->places[track], self->quoted_times ? ",\"ts\":\"" : ",\"ts\":");
}

TraceFormat *
trace_format_new (ProfpipeTimeline *timeline, ProfpipeSegment *segment)
{
  TraceFormat *self = g_new0 (TraceFormat, 1);
  guint32 n_tracks = profpipe_segment_get_n_tracks (segment);
  guint32 n_events = profpipe_segment_get_n_events (segment);
  g_autoptr (GString) text = g_string_new (NULL);

  self->segment = segment;
  self->columns = profpipe_segment_peek_columns (segment);
  self->quoted_times = profpipe_segment_get_attribute (segment, "quoted-times") != NULL;
  self->hidden_flows = profpipe_segment_get_attribute (segment, "hidden-flows");
  self->side_tracks = side_tracks_new (segment);
  self->overlays = g_ptr_array_ref (profpipe_timeline_get_overlays (timeline, segment));

  self->strings = profpipe_storage_new (Extent, profpipe_segment_get_n_strings (segment));
  self->places = g_new0 (GString *, (gsize) n_tracks + 1);
  self->described = g_new0 (guint8, (gsize) n_tracks + 1);
  self->hidden = g_new0 (guint8, (gsize) n_tracks + 1);
  for (guint32 track = 0; track < n_tracks; track++)
    prepare_track (self, track);
  for (guint32 row = 0; row < n_events; row++) {
    if (profpipe_segment_has_record (segment, row)) {
      self->has_records = TRUE;
      continue;
    }
    self->described[self->columns->tracks[row]] = !self->hidden[self->columns->tracks[row]];
    prepare_string (self, self->columns->names[row], text);
    prepare_string (self, self->columns->categories[row], text);
  }
  return self;
}

void
trace_format_free (TraceFormat *self)
{
  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (self->segment); track++)
    g_string_free (self->places[track], TRUE);
  g_free (self->places);
  profpipe_storage_free (self->strings);
  profpipe_storage_free (self->texts);
  g_ptr_array_unref (self->overlays);
  g_clear_pointer (&self->side_tracks, side_tracks_free);
  g_free (self->described);
  g_free (self->hidden);
  g_free (self);
}

static void
append_text_metadata (GString *out, const char *name, const char *process, const char *track,
                      const char *key, const char *text)
{
  if (text[0] == '\0')
    return;
  g_string_append_printf (out, ",{\"ph\":\"M\",\"name\":\"%s\"", name);
  append_ids (out, process, track);
  g_string_append_printf (out, ",\"args\":{\"%s\":", key);
  profpipe_append_json_string (out, text, -1);
  APPEND_LITERAL (out, "}}");
}

static void
append_order_metadata (GString *out, const char *name, const char *process, const char *track,
                       gint64 order)
{
  if (order < 0)
    return;
  g_string_append_printf (out, ",{\"ph\":\"M\",\"name\":\"%s\"", name);
  append_ids (out, process, track);
  g_string_append_printf (out, ",\"args\":{\"sort_index\":%" G_GINT64_FORMAT "}}", order);
}

static void
append_side_track_metadata (const TraceFormat *self, GString *out, const SideTrack *side)
{
  const char *id = NULL;
  const char *process_id = NULL;
  guint32 process = 0;
  const char *name = profpipe_segment_get_track (self->segment, side->track, &id, &process);
  g_autofree char *own = g_strchomp (g_strdup (name[0] != '\0' ? name : id));
  g_autofree char *label = g_strconcat (own, " (overlapping)", NULL);

  if (self->hidden[side->track])
    return;
  profpipe_segment_get_process (self->segment, process, &process_id, NULL, NULL);
  append_text_metadata (out, "thread_name", process_id, side->id, "name", label);
  append_order_metadata (out, "thread_sort_index", process_id, side->id,
                         profpipe_segment_get_track_order (self->segment, side->track));
}

void
trace_format_append_metadata (const TraceFormat *self, GString *out)
{
  g_autofree guint8 *done =
      g_new0 (guint8, (gsize) profpipe_segment_get_n_processes (self->segment) + 1);

  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (self->segment); track++) {
    if (!self->described[track])
      continue;

    const char *id = NULL;
    const char *process_id = NULL;
    const char *label = NULL;
    guint32 process = 0;
    gint64 order = -1;
    const char *name = profpipe_segment_get_track (self->segment, track, &id, &process);
    const char *process_name =
        profpipe_segment_get_process (self->segment, process, &process_id, &label, &order);
    if (!done[process]) {
      append_text_metadata (out, "process_name", process_id, "0", "name", process_name);
      append_order_metadata (out, "process_sort_index", process_id, "0", order);
      append_text_metadata (out, "process_labels", process_id, "0", "labels", label);
      done[process] = TRUE;
    }
    append_text_metadata (out, "thread_name", process_id, id, "name", name);
    append_order_metadata (out, "thread_sort_index", process_id, id,
                           profpipe_segment_get_track_order (self->segment, track));
  }
  for (guint i = 0; self->side_tracks != NULL && i < self->side_tracks->tracks->len; i++)
    append_side_track_metadata (self, out,
                                &g_array_index (self->side_tracks->tracks, SideTrack, i));
}

static inline gboolean
is_visible (const TraceFormat *self, guint32 row)
{
  if (self->hidden[self->columns->tracks[row]])
    return FALSE;
  if (self->columns->kinds[row] <= PROFPIPE_KIND_COUNTER)
    return TRUE;
  if (self->hidden_flows != NULL &&
      g_str_equal (profpipe_segment_get_string (self->segment, self->columns->categories[row]),
                   self->hidden_flows))
    return FALSE;
  return profpipe_segment_has_record (self->segment, row);
}

guint32
trace_format_find_first (const TraceFormat *self)
{
  for (guint32 row = 0, end = profpipe_segment_get_n_events (self->segment); row < end; row++)
    if (is_visible (self, row))
      return row;
  return PROFPIPE_NONE;
}

static inline char *
put_place (const TraceFormat *self, char *to, const GString *place, guint32 row)
{
  to = profpipe_put_microseconds (put_padded (to, place), self->columns->starts[row]);
  *to = '"';
  return to + self->quoted_times;
}

static inline gboolean
has_overlay (const TraceFormat *self, guint32 row)
{
  for (guint i = 0; i < self->overlays->len; i++)
    if (profpipe_overlay_get_text (self->overlays->pdata[i], row) != NULL)
      return TRUE;
  return FALSE;
}

/* Makes the row's overlays the last members of the object with which `out` ends. */
static void
add_overlays (const TraceFormat *self, GString *out, guint32 row)
{
  do
    out->len--;
  while (g_ascii_isspace (out->str[out->len - 1]));

  gboolean empty = out->str[out->len - 1] == '{';
  for (guint i = 0; i < self->overlays->len; i++) {
    const char *text = profpipe_overlay_get_text (self->overlays->pdata[i], row);
    if (text == NULL)
      continue;
    if (!empty)
      APPEND_LITERAL (out, ",");
    empty = FALSE;
    profpipe_append_json_string (out, profpipe_overlay_get_key (self->overlays->pdata[i]), -1);
    APPEND_LITERAL (out, ":");
    profpipe_append_json_string (out, text, -1);
  }
  APPEND_LITERAL (out, "}");
}

/* A parser may have moved a loaded process to another place. */
static gboolean
append_changed_order (const TraceFormat *self, GString *out, guint32 row)
{
  const char *track_id = NULL;
  const char *process_id = NULL;
  guint32 process = 0;
  gint64 order = -1;
  gint64 loaded = -1;
  gsize length = 0;

  if (!g_str_equal (profpipe_segment_get_string (self->segment, self->columns->names[row]),
                    "process_sort_index"))
    return FALSE;

  const char *value = profpipe_segment_find_argument (self->segment, row, "sort_index", &length);
  profpipe_segment_get_track (self->segment, self->columns->tracks[row], &track_id, &process);
  profpipe_segment_get_process (self->segment, process, &process_id, NULL, &order);
  if (order < 0 || (profpipe_json_get_decimal (value, length, 0, &loaded) && loaded == order))
    return FALSE;
  append_order_metadata (out, "process_sort_index", process_id, track_id, order);
  return TRUE;
}

static void
append_record (const TraceFormat *self, GString *out, guint32 row, const char *record, gsize length)
{
  if (self->columns->kinds[row] == PROFPIPE_KIND_METADATA && append_changed_order (self, out, row))
    return;
  APPEND_LITERAL (out, ",");
  if (!has_overlay (self, row)) {
    append_bytes (out, record, length);
    return;
  }

  gsize size = 0;
  const char *arguments = profpipe_segment_get_arguments (self->segment, row, &size);
  if (arguments == NULL) {
    append_bytes (out, record, length - 1);
    add_overlays (self, APPEND_LITERAL (out, ",\"args\":{}"), row);
    APPEND_LITERAL (out, "}");
    return;
  }
  add_overlays (self, append_bytes (out, record, arguments + size - record), row);
  append_bytes (out, arguments + size, record + length - (arguments + size));
}

static void
append_fields (const TraceFormat *self, GString *out, guint32 row)
{
  const ProfpipeColumns *columns = self->columns;
  ProfpipeKind kind = columns->kinds[row];
  const GString name = peek_string (self, columns->names[row]);
  const GString *place = self->places[columns->tracks[row]];
  const GString category = peek_string (self, columns->categories[row]);
  char *to = begin_putting (out, name.len + place->len + category.len + FIXED_ROOM);

  if (kind == PROFPIPE_KIND_SLICE)
    to = PUT_LITERAL (to, ",{\"ph\":\"X\",\"name\":");
  else if (kind == PROFPIPE_KIND_INSTANT)
    to = PUT_LITERAL (to, ",{\"ph\":\"i\",\"name\":");
  else
    to = PUT_LITERAL (to, ",{\"ph\":\"C\",\"name\":");
  to = put_place (self, put_padded (to, &name), place, row);
  if (kind == PROFPIPE_KIND_SLICE)
    to = profpipe_put_microseconds (PUT_LITERAL (to, ",\"dur\":"), columns->durations[row]);
  if (kind == PROFPIPE_KIND_SLICE || columns->categories[row] != 0)
    to = put_padded (PUT_LITERAL (to, ",\"cat\":"), &category);
  finish_putting (out, PUT_LITERAL (to, ",\"args\":"));

  if (!profpipe_segment_append_arguments (self->segment, row, out))
    APPEND_LITERAL (out, "{}");
  if (has_overlay (self, row))
    add_overlays (self, out, row);
  APPEND_LITERAL (out, "}");
}

/* Gives the text of an event, which follows the comma at `offset`, its side track if it has one. */
static inline void
move_aside (const TraceFormat *self, GString *out, gsize offset, guint32 row)
{
  const char *id = side_tracks_get_id (self->side_tracks, row);
  gsize length = 0;

  if (G_LIKELY (id == NULL))
    return;

  const char *old =
      profpipe_json_find (out->str + offset + 1, out->len - offset - 1, "tid", &length);
  if (old == NULL) {
    g_string_append_printf (g_string_truncate (out, out->len - 1), ",\"tid\":%s}", id);
    return;
  }
  gssize place = old - out->str;
  g_string_insert (g_string_erase (out, place, (gssize) length), place, id);
}

void
trace_format_append_event (const TraceFormat *self, GString *out, guint32 row)
{
  if (!is_visible (self, row))
    return;

  gsize offset = out->len, length = 0;
  const char *record =
      self->has_records ? profpipe_segment_get_record (self->segment, row, &length) : NULL;
  if (record != NULL)
    append_record (self, out, row, record, length);
  else
    append_fields (self, out, row);
  move_aside (self, out, offset, row);
}

void
trace_format_append_flow_end (const TraceFormat *self, GString *out, const GString *head, gint64 id,
                              guint32 row)
{
  const GString *place = self->places[self->columns->tracks[row]];
  gsize offset = out->len;
  char *to = put_padded (begin_putting (out, head->len + place->len + FIXED_ROOM), head);

  to = put_place (self, profpipe_put_integer (to, id), place, row);
  finish_putting (out, PUT_LITERAL (to, "}"));
  move_aside (self, out, offset, row);
}
