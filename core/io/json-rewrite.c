/* SPDX-License-Identifier: Apache-2.0 */

/* Checked JSON written again: repaired, or indented. */

#include "io/json-private.h"
#include "io/json-scan-private.h"

#define INDENT 4

static const char *
repair_string (GString *out, const char *quote, const char *end)
{
  const char *at = quote + 1;

  g_string_append_c (out, '"');
  for (;;) {
    const char *stop = profpipe_find_stop (at, end, '\\');
    profpipe_append_range (out, at, stop);
    if (stop == end || *stop == '"') {
      g_string_append_c (out, '"');
      return stop == end ? end : stop + 1;
    }

    gunichar character = 0;
    gsize escape = *stop == '\\' ? profpipe_json_read_escape (stop, end, &character) : 0;
    at = stop + escape;
    if (escape == 0)
      at = profpipe_append_json_character (out, stop, end);
    else if (g_unichar_validate (character))
      profpipe_append_range (out, stop, at);
    else
      g_string_append (out, PROFPIPE_REPLACEMENT);
  }
}

/* Returns the end of a scalar, or of one byte of punctuation or space. */
static const char *
end_token (ProfpipeJsonScan *scan, const char *at)
{
  if (*at != '"' && *at != '-' && !g_ascii_isalnum (*at))
    return at + 1;
  const char *end = profpipe_json_scan_scalar (scan, at, FALSE);
  return end != NULL ? end : scan->end;
}

void
profpipe_json_append_repaired (GString *out, const char *json, gsize length)
{
  ProfpipeJsonScan scan = { .end = json + length };

  while (json < scan.end) {
    if (*json == '"') {
      json = repair_string (out, json, scan.end);
      continue;
    }
    scan.lax = FALSE;
    const char *end = end_token (&scan, json);
    if (scan.lax)
      g_string_append (out, "null");
    else
      profpipe_append_range (out, json, end);
    json = end;
  }
}

static void
start_line (GString *out, gsize depth)
{
  char *to = profpipe_reserve (out, 1 + depth * INDENT);
  *to++ = '\n';
  memset (to, ' ', depth * INDENT);
  profpipe_commit (out, to + depth * INDENT);
}

void
profpipe_append_json_indented (GString *out, const char *json, gssize length, guint depth)
{
  g_return_if_fail (out != NULL && json != NULL);

  ProfpipeJsonScan scan = { .end = json + (length < 0 ? strlen (json) : (gsize) length) };
  gboolean opened = FALSE;

  while ((json = profpipe_json_skip_space (&scan, json, FALSE)) < scan.end) {
    const char *end = end_token (&scan, json);
    gboolean closes = *json == '}' || *json == ']';

    if (closes && depth > 0)
      depth--;
    /* An empty object or array stays on one line. */
    if (opened != closes)
      start_line (out, depth);
    profpipe_append_range (out, json, end);

    opened = *json == '{' || *json == '[';
    if (opened)
      depth++;
    else if (*json == ',')
      start_line (out, depth);
    else if (*json == ':')
      g_string_append_c (out, ' ');
    json = end;
  }
}
