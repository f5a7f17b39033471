/* SPDX-License-Identifier: Apache-2.0 */

/* The rare paths of the JSON scanner. */

#include "io/json-scan-private.h"

void
profpipe_json_scan_fail (ProfpipeJsonScan *scan, const char *at, const char *cause)
{
  scan->fault = MIN (at, scan->end);
  scan->cause = at < scan->end ? cause : "the text ends too early";
  if (at < scan->end && *at == '\0')
    scan->cause = "zero bytes stand in place of text";
  scan->too_deep = FALSE;
}

void
profpipe_json_scan_fail_depth (ProfpipeJsonScan *scan, const char *at)
{
  profpipe_json_scan_fail (
      scan, at, "nesting is past the limit of " G_STRINGIFY (PROFPIPE_JSON_MAX_DEPTH) " levels");
  scan->too_deep = TRUE;
}

ProfpipeError
profpipe_json_scan_get_code (const ProfpipeJsonScan *scan)
{
  return scan->too_deep ? PROFPIPE_ERROR_LIMIT : PROFPIPE_ERROR_FORMAT;
}

static gboolean
read_code_unit (const char *at, const char *end, gunichar *unit)
{
  if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
    return FALSE;
  *unit = 0;
  for (guint place = 2; place < 6; place++) {
    if (!g_ascii_isxdigit (at[place]))
      return FALSE;
    *unit = *unit * 16 + (gunichar) g_ascii_xdigit_value (at[place]);
  }
  return TRUE;
}

gsize
profpipe_json_read_escape (const char *at, const char *end, gunichar *character)
{
  static const char letters[] = "\"\\/bfnrt";
  static const char meanings[] = "\"\\/\b\f\n\r\t";
  const char *letter = end - at < 2 ? NULL : memchr (letters, at[1], sizeof letters - 1);
  gunichar low = 0;

  if (letter != NULL) {
    *character = (gunichar) meanings[letter - letters];
    return 2;
  }
  if (!read_code_unit (at, end, character))
    return 0;
  if ((*character & 0xfc00) != 0xd800 || !read_code_unit (at + 6, end, &low) ||
      (low & 0xfc00) != 0xdc00)
    return 6;
  *character = 0x10000 + ((*character & 0x3ff) << 10) + (low & 0x3ff);
  return 12;
}

const char *
profpipe_json_scan_string_rest (ProfpipeJsonScan *scan, const char *at)
{
  /* No writer puts a NUL into a string: it is a hole that a crash left in the file. */
  while (at < scan->end && *at != '\0') {
    gunichar character = 0;
    gsize length = 0;

    if (*at == '"')
      return at + 1;
    if (*at == '\\')
      length = profpipe_json_read_escape (at, scan->end, &character);
    else if ((signed char) *at < 0)
      length = profpipe_utf8_length (at, scan->end);
    if (length == 0 || !g_unichar_validate (character))
      scan->lax = TRUE;
    at = profpipe_find_stop (at + MAX (length, 1), scan->end, '\\');
  }
  return profpipe_json_refuse (scan, at, NULL);
}

const char *
profpipe_json_scan_word (ProfpipeJsonScan *scan, const char *at)
{
  /* After JSON's own words come Python's and printf's. */
  static const char *const words[] = {
    "true", "false", "null", "NaN", "Infinity", "-Infinity", "nan", "-nan", "inf", "-inf",
  };
  gsize left = (gsize) (scan->end - at);

  for (guint i = 0; i < G_N_ELEMENTS (words); i++) {
    gsize length = strlen (words[i]);
    if (memcmp (at, words[i], MIN (length, left)) != 0)
      continue;
    if (left < length)
      return profpipe_json_refuse (scan, scan->end, NULL);
    scan->lax |= i >= 3;
    return at + length;
  }
  return profpipe_json_refuse (scan, at, "a value was expected");
}

const char *
profpipe_json_scan_bounded (ProfpipeJsonScan *scan, const char *at)
{
  return profpipe_json_scan_value (scan, at, FALSE);
}
