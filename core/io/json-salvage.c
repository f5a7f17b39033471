/* SPDX-License-Identifier: Apache-2.0 */

/* The whole records of a document, as valid JSON in one spelling, so that keys compare as bytes. */

#include "io/input-private.h"
#include "io/json-scan-private.h"

static void
begin_member (GString *out)
{
  if (out->str[out->len - 1] != '{' && out->str[out->len - 1] != '[')
    g_string_append (out, ", ");
}

static void
append_scalar (GString *out, ProfpipeSpan value)
{
  const char *end = value.data + value.length;

  if (*value.data == '"' && profpipe_find_stop (value.data + 1, end, '\\') == end - 1) {
    profpipe_append_range (out, value.data, end);
  } else if (*value.data == '"') {
    g_autofree char *text = profpipe_json_dup_text (value.data, value.length);
    profpipe_append_json_string (out, text, -1);
  } else if (profpipe_is_digit (value.data[value.length - 1]) || *value.data == 't' ||
             *value.data == 'f') {
    profpipe_append_range (out, value.data, end);
  } else {
    g_string_append (out, "null"); /* also for NaN and Infinity, which JSON lacks */
  }
}

static void
append_checked (GString *out, const char *at, gsize length)
{
  ProfpipeJsonScan scan = { .end = at + length };

  while ((at = profpipe_json_skip_space (&scan, at, FALSE)) < scan.end) {
    if (*at != ',' && *at != ':' && *at != '{' && *at != '}' && *at != '[' && *at != ']') {
      const char *end = profpipe_json_scan_scalar (&scan, at, FALSE);
      append_scalar (out, (ProfpipeSpan){ at, (gsize) (end - at) });
      at = end;
      continue;
    }
    g_string_append_c (out, *at);
    if (*at == ',' || *at == ':')
      g_string_append_c (out, ' ');
    at++;
  }
}

/* Copies a value, and closes what a fault leaves open. Returns FALSE if nothing of it is whole. */
static gboolean
copy_value (GString *out, ProfpipeJsonWalk *walk, guint depth) /* NOLINT(misc-no-recursion) */
{
  ProfpipeSpan span = { 0 };

  if (profpipe_json_walk_enter (walk, '[')) {
    g_string_append_c (out, '[');
    while (profpipe_json_walk_next (walk, NULL, NULL) &&
           (span.data = profpipe_json_walk_take (walk, &span.length)) != NULL) {
      begin_member (out);
      append_checked (out, span.data, span.length);
    }
    g_string_append_c (out, ']');
  } else if (depth > 0 && profpipe_json_walk_enter (walk, '{')) {
    g_string_append_c (out, '{');
    while (profpipe_json_walk_next (walk, &span.data, &span.length)) {
      gsize before = out->len;

      begin_member (out);
      append_scalar (out, span);
      if (!copy_value (g_string_append (out, ": "), walk, depth - 1))
        g_string_truncate (out, before);
    }
    g_string_append_c (out, '}');
  } else if ((span.data = profpipe_json_walk_take (walk, &span.length)) != NULL) {
    append_checked (out, span.data, span.length);
  } else {
    return FALSE;
  }
  return TRUE;
}

/* Returns the length of a document that can stay as it is, or 0. */
static gsize
measure_plain (const char *data, gsize size)
{
  ProfpipeJsonScan scan = { .end = data + size };
  const char *end = *data == '{' ? profpipe_json_scan_bounded (&scan, data) : NULL;

  if (end == NULL || scan.lax || profpipe_json_skip_space (&scan, end, TRUE) < scan.end)
    return 0;
  return data + strcspn (data, "\\\n\r\t") >= end ? (gsize) (end - data) : 0;
}

GBytes *
profpipe_json_salvage (ProfpipeInput *input, guint depth, const char *contents, gboolean *whole)
{
  g_return_val_if_fail (PROFPIPE_IS_INPUT (input) && contents != NULL, NULL);
  g_return_val_if_fail (depth <= PROFPIPE_JSON_MAX_DEPTH, NULL);

  gsize size = 0, offset = 0;
  const char *data = profpipe_input_get_data (input, &size);
  const char *first = data + strspn (data, " \t\r\n");
  gsize plain = measure_plain (data, size);

  if (whole != NULL)
    *whole = plain > 0;
  if (plain > 0)
    return g_bytes_new_with_free_func (data, plain, g_object_unref, g_object_ref (input));
  if (*first != '{') {
    profpipe_input_report_damage (input, 0, "the file %s; its %s are lost",
                                  first == data + size ? "is empty" : "holds no JSON object",
                                  contents);
    return NULL;
  }

  g_autoptr (ProfpipeJsonWalk) walk = profpipe_json_walk_new (input);
  GString *out = g_string_new (NULL);
  if (!copy_value (out, walk, depth))
    g_string_assign (out, "{}");

  const char *cause = profpipe_json_walk_finish (walk, &offset);
  if (cause != NULL)
    profpipe_input_report_damage (input, offset, "%s; the %s from there on are lost", cause,
                                  contents);
  if (whole != NULL)
    *whole = cause == NULL;
  return g_string_free_to_bytes (out);
}
