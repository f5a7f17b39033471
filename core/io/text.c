/* SPDX-License-Identifier: Apache-2.0 */

/* Text that is safe in JSON and CSV. */

#include "io/bytes-private.h"

const char *
profpipe_append_character (GString *out, const char *at, const char *end)
{
  gsize length = (signed char) *at > 0 ? 1 : 0;
  if ((signed char) *at < 0)
    length = profpipe_utf8_length (at, end);
  if (length == 0) {
    g_string_append (out, PROFPIPE_REPLACEMENT);
    return at + 1;
  }
  profpipe_append_range (out, at, at + length);
  return at + length;
}

const char *
profpipe_append_json_character (GString *out, const char *at, const char *end)
{
  static const char letters[128] = {
    ['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
    ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't',
  };
  guchar byte = (guchar) *at;

  if (byte < G_N_ELEMENTS (letters) && letters[byte] != '\0') {
    g_string_append_c (out, '\\');
    g_string_append_c (out, letters[byte]);
  } else if (byte < ' ') {
    g_string_append (out, byte < 16 ? "\\u000" : "\\u001");
    g_string_append_c (out, "0123456789abcdef"[byte % 16]);
  } else {
    return profpipe_append_character (out, at, end);
  }
  return at + 1;
}

void
profpipe_append_json_string (GString *out, const char *text, gssize length)
{
  if (text == NULL)
    text = "";
  const char *end = text + (length < 0 ? strlen (text) : (gsize) length);
  const char *stop = profpipe_find_stop (text, end, '\\');

  char *to = profpipe_reserve (out, (gsize) (stop - text) + 2);
  *to++ = '"';
  to = mempcpy (to, text, (gsize) (stop - text));
  if (G_UNLIKELY (stop < end)) {
    profpipe_commit (out, to);
    while (stop < end) {
      text = profpipe_append_json_character (out, stop, end);
      stop = profpipe_find_stop (text, end, '\\');
      profpipe_append_range (out, text, stop);
    }
    to = profpipe_reserve (out, 1);
  }
  *to++ = '"';
  profpipe_commit (out, to);
}

void
profpipe_append_in_quotes (GString *out, const char *text)
{
  g_string_append_c (out, '"');
  for (; *text != '\0'; text++) {
    if (*text == '"')
      g_string_append_c (out, '"');
    g_string_append_c (out, *text);
  }
  g_string_append_c (out, '"');
}

gboolean
profpipe_is_formula (const char *text, gsize length)
{
  if (length == 0)
    return FALSE;
  switch (*text) {
  case '=':
  case '@':
  case '\r':
    return TRUE;
  case '-':
    return length > 1 && !profpipe_is_decimal (text, length);
  case '+':
  case '\t':
    return !profpipe_is_decimal (text, length);
  default:
    return FALSE;
  }
}

static gboolean
needs_quotes (const char *at, const char *end)
{
  for (; (at = profpipe_find_stop (at, end, ',')) < end; at++)
    if (*at == ',' || *at == '"' || *at == '\n' || *at == '\r')
      return TRUE;
  return FALSE;
}

void
profpipe_append_csv_cell (GString *out, const char *text, gssize length)
{
  if (text == NULL)
    return;
  const char *end = text + (length < 0 ? strlen (text) : (gsize) length);
  const char *stop = profpipe_find_stop (text, end, ',');
  gboolean quoted = stop < end && needs_quotes (stop, end);

  if (quoted)
    g_string_append_c (out, '"');
  if (profpipe_is_formula (text, (gsize) (end - text)))
    g_string_append_c (out, '\'');
  profpipe_append_range (out, text, stop);
  while (stop < end) {
    if (*stop == '"')
      g_string_append_c (out, '"');
    text = profpipe_append_character (out, stop, end);
    stop = profpipe_find_stop (text, end, '"');
    profpipe_append_range (out, text, stop);
  }
  if (quoted)
    g_string_append_c (out, '"');
}
