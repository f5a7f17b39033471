/* SPDX-License-Identifier: Apache-2.0 */

/* What stands around a trace's events: a bare array, or an object with `traceEvents`. */

#include "io/content-private.h"
#include "io/json-private.h"
#include "io/trace-file-private.h"
#include "io/trace-private.h"
#include "model/segment-private.h"

/* A piece's text and its rows fit a core's own cache. */
#define PIECE_SIZE ((gsize) 256 << 10)
#define HEAD_PIECES 8 /* the start of gzip data in which the events must begin to be streamed */
#define EVENTS_KEY "\"traceEvents\""

typedef struct {
  ProfpipeSegment *segment;
  ProfpipeInput *input;
  gsize piece_size;
  ProfpipeJsonScan scan;
  GString *header; /* NULL if no one wants it */
} Trace;

static const char *
skip_space (const Trace *self, const char *at)
{
  return profpipe_json_skip_space (&self->scan, at, TRUE);
}

static gboolean
refuse (Trace *self, GError **error)
{
  return profpipe_input_fail (self->input, profpipe_json_scan_get_code (&self->scan),
                              self->scan.fault, error, "not a trace: %s", self->scan.cause);
}

/* A writer that streams ends each event with a comma and a line end, and need not close a bare
 * array. Any other open end is a cut. */
static void
report_open_end (Trace *self, gboolean wrapped)
{
  const char *at = self->scan.end;
  gboolean ends_line = FALSE;

  for (; profpipe_json_is_space (at[-1]); at--)
    ends_line |= at[-1] == '\n' || at[-1] == '\r';
  if (!wrapped && ends_line && at[-1] == ',')
    profpipe_input_report (self->input, PROFPIPE_SEVERITY_GAP, self->scan.end,
                           "the array of events is never closed, as the format allows; if its "
                           "writer was stopped, later events are missing");
  else
    profpipe_input_report (self->input, PROFPIPE_SEVERITY_DAMAGE, self->scan.end,
                           "the file is cut short between events; any later ones are lost");
}

/* Moves `*at` from the array's bracket to its end, or to NULL if it has none. */
static gboolean
load_events (Trace *self, const char **at, gboolean wrapped, GError **error)
{
  ProfpipeArrayState state = PROFPIPE_ARRAY_OPEN;

  ++*at;
  g_ptr_array_add (self->segment->owners, g_object_ref (self->input));
  if (!profpipe_trace_load_array (self->segment, self->input, wrapped, self->piece_size, at, &state,
                                  error))
    return FALSE;
  profpipe_trace_pair_marks (self->segment, self->input);
  if (state == PROFPIPE_ARRAY_OPEN)
    report_open_end (self, wrapped);
  if (state != PROFPIPE_ARRAY_CLOSED)
    *at = NULL;
  return TRUE;
}

/* An array is a trace if it holds an event, or ends before anything shows that it is none. */
static gboolean
holds_events (Trace *self, const char *bracket)
{
  const char *end = self->scan.end;
  const char *at = bracket + 1;
  gssize patience = end - at;
  ProfpipeRecord record;

  if (profpipe_record_find (at, end, end, &patience) != NULL)
    return TRUE;
  for (;;) {
    while (*at == ',' || profpipe_json_is_space (*at))
      at++;
    if (at == end || *at == ']')
      return TRUE;

    const char *next = profpipe_record_scan (&self->scan, at, &record);
    if (next == NULL)
      return self->scan.fault == end || (!self->scan.too_deep && record.phase.data != NULL);
    if (*skip_space (self, at + 1) != '}') {
      profpipe_json_scan_fail (&self->scan, at, "no object in the array has a \"ph\"");
      return FALSE;
    }
    at = next;
  }
}

static const char *
scan_header_member (Trace *self, const char *key, const char *value)
{
  self->scan.lax = FALSE;
  const char *end = profpipe_json_scan_bounded (&self->scan, value);

  if (end != NULL && self->header != NULL) {
    if (self->header->len > 1)
      g_string_append (self->header, ", ");
    profpipe_json_append_repaired (self->header, key, (gsize) (end - key));
  }
  return end;
}

static gboolean
is_events_member (const char *key, const char *value)
{
  return value != NULL && *value == '[' && strncmp (key, EVENTS_KEY, strlen (EVENTS_KEY)) == 0;
}

/* Scans members into the header, from after a brace or a value. Returns the bracket of the events,
 * the object's closing brace, or NULL after a fault. */
static const char *
scan_members (Trace *self, const char *at, gboolean first)
{
  for (; at != NULL; first = FALSE) {
    at = skip_space (self, at);
    if (*at == '}')
      return at;
    if (!first && *at++ != ',')
      return profpipe_json_refuse (&self->scan, at - 1, "a comma or a closing brace was expected");

    const char *key = skip_space (self, at);
    const char *key_end = NULL;
    at = profpipe_json_scan_key (&self->scan, key, &key_end, TRUE);
    if (at == NULL || is_events_member (key, at))
      return at;
    at = scan_header_member (self, key, at);
  }
  return NULL;
}

/* Finds the events behind a header that is broken. */
static const char *
skip_header (Trace *self, const char *brace)
{
  ProfpipeJsonScan scan = { .end = self->scan.end };
  const char *key = memmem (brace, (gsize) (scan.end - brace), EVENTS_KEY, strlen (EVENTS_KEY));
  const char *key_end = NULL;
  const char *value = key != NULL ? profpipe_json_scan_key (&scan, key, &key_end, TRUE) : NULL;

  if (!is_events_member (key, value))
    return NULL;
  profpipe_input_report (self->input, PROFPIPE_SEVERITY_DAMAGE, self->scan.fault,
                         "%s; the members between here and the events are left out",
                         self->scan.cause);
  return value;
}

/* Loads the events, whose bracket is at `at`, and the members that follow them. */
static gboolean
load_members (Trace *self, const char *at, GError **error)
{
  do {
    if (!load_events (self, &at, TRUE, error))
      return FALSE;
    if (at == NULL)
      return TRUE;
    at = scan_members (self, at, FALSE);
  } while (at != NULL && *at == '[');
  if (at != NULL && (at = skip_space (self, at + 1)) < self->scan.end)
    at = profpipe_json_refuse (&self->scan, at, "text follows the end of the trace");
  if (at == NULL)
    profpipe_input_report (self->input, PROFPIPE_SEVERITY_DAMAGE, self->scan.fault,
                           "%s; the events are whole, but the rest of the file is lost",
                           self->scan.cause);
  return TRUE;
}

static gboolean
load_object (Trace *self, const char *brace, GError **error)
{
  const char *at = scan_members (self, brace + 1, TRUE);

  if (at == NULL && (at = skip_header (self, brace)) == NULL)
    return refuse (self, error);
  if (*at == '}')
    return profpipe_input_fail (self->input, PROFPIPE_ERROR_FORMAT, NULL, error,
                                "not a trace: the object has no array named " EVENTS_KEY);
  return load_members (self, at, error);
}

static gboolean
load_document (Trace *self, const char *at, GError **error)
{
  if (at == self->scan.end)
    return profpipe_input_fail (self->input, PROFPIPE_ERROR_FORMAT, NULL, error,
                                "the file is empty");
  if (*at == '{')
    return load_object (self, at, error);
  if (*at != '[')
    profpipe_json_scan_fail (&self->scan, at, "it begins with neither [ nor {");
  else if (holds_events (self, at))
    return load_events (self, &at, FALSE, error);
  return refuse (self, error);
}

gboolean
profpipe_trace_load (ProfpipeSegment *segment, ProfpipeInput *input, gsize piece_size,
                     char **header, GError **error)
{
  gsize size = 0;
  const char *data = profpipe_input_get_data (input, &size);
  g_autoptr (GString) members = header != NULL ? g_string_new ("{") : NULL;
  Trace trace = { segment, input, piece_size, .scan = { .end = data + size }, .header = members };

  if (header != NULL)
    *header = NULL;
  if (!load_document (&trace, skip_space (&trace, data), error))
    return FALSE;
  if (header != NULL)
    *header = g_string_free (g_string_append_c (g_steal_pointer (&members), '}'), FALSE);
  return TRUE;
}

/* Returns the bracket of the events, if nothing is amiss before it. */
static const char *
find_events (Trace *self, const char *at, gboolean *wrapped)
{
  const char *end = self->scan.end;
  gssize patience = end - at;

  at = skip_space (self, at);
  *wrapped = *at == '{';
  if (*wrapped)
    at = scan_members (self, at + 1, TRUE);
  if (at == NULL || *at != '[')
    return NULL;
  return *wrapped || profpipe_record_find (at + 1, end, end, &patience) != NULL ? at : NULL;
}

/* Returns where in `head` the events begin, or NULL if the file has to be unpacked as a whole. */
static const char *
begin_stream (Trace *self, ProfpipeStream *stream, GString *head)
{
  if (!profpipe_inflater_read (stream->inflater, head, HEAD_PIECES * self->piece_size, NULL) ||
      profpipe_inflater_has_ended (stream->inflater))
    return NULL;
  memset (profpipe_reserve (head, PROFPIPE_INPUT_PADDING), 0, PROFPIPE_INPUT_PADDING);
  self->scan.end = head->str + head->len;
  stream->skipped =
      g_str_has_prefix (head->str, PROFPIPE_UTF8_MARK) ? strlen (PROFPIPE_UTF8_MARK) : 0;
  return find_events (self, head->str + stream->skipped, &stream->wrapped);
}

static gboolean
load_rest (Trace *self, ProfpipeInput *rest, gboolean wrapped, GError **error)
{
  gsize size = 0;
  const char *at = profpipe_input_get_data (rest, &size);

  self->input = rest;
  self->scan.end = at + size;
  return wrapped ? load_members (self, at, error) : load_events (self, &at, FALSE, error);
}

gboolean
profpipe_trace_load_stored (ProfpipeSegment *segment, const char *path, GBytes *stored,
                            ProfpipeKeeping keeping, ProfpipeReporter *reporter, gsize piece_size,
                            char **header, GError **error)
{
  g_autoptr (ProfpipeInflater) inflater =
      profpipe_is_gzip (stored) ? profpipe_inflater_new (stored) : NULL;
  g_autoptr (GString) members = g_string_new ("{");
  g_autoptr (GString) head = g_string_new (NULL);
  Trace trace = { segment, .piece_size = piece_size > 0 ? piece_size : PIECE_SIZE,
                  .header = members };
  ProfpipeStream stream = {
    path,
    stored,
    inflater,
    reporter,
    2 * trace.piece_size,
    .keeps_text = keeping == PROFPIPE_KEEP_TEXT,
    .skips_flows = keeping == PROFPIPE_KEEP_NO_FLOWS,
  };
  const char *bracket = inflater != NULL ? begin_stream (&trace, &stream, head) : NULL;
  g_autoptr (ProfpipeInput) input =
      bracket != NULL
          ? profpipe_trace_load_stream (segment, &stream, head, (gsize) (bracket - head->str),
                                        error)
          : profpipe_input_new_from_stored (path, stored, PROFPIPE_INPUT_TEXT, reporter, error);

  if (input == NULL)
    return FALSE;
  if (bracket == NULL)
    return profpipe_trace_load (segment, input, trace.piece_size, header, error);
  if (!load_rest (&trace, input, stream.wrapped, error))
    return FALSE;
  if (header != NULL)
    *header = g_strconcat (members->str, "}", NULL);
  return TRUE;
}

gboolean
profpipe_segment_load_trace (ProfpipeSegment *self, ProfpipeInput *input, char **header,
                             GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (self) && !self->frozen, FALSE);
  g_return_val_if_fail (PROFPIPE_IS_INPUT (input), FALSE);

  return profpipe_trace_load (self, input, PIECE_SIZE, header, error);
}
