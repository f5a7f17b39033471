/* SPDX-License-Identifier: Apache-2.0 */

/* JSON as spans of its own text. */

#include "io/json-private.h"
#include "io/json-scan-private.h"

gboolean
profpipe_json_check (const char *text, gsize length, gsize *used, GError **error)
{
  g_return_val_if_fail (text != NULL, FALSE);

  ProfpipeJsonScan scan = { .end = text + length };
  const char *end =
      profpipe_json_scan_bounded (&scan, profpipe_json_skip_space (&scan, text, FALSE));

  if (used != NULL)
    *used = (gsize) ((end != NULL ? end : scan.fault) - text);
  if (end == NULL)
    g_set_error_literal (error, PROFPIPE_ERROR, (int) profpipe_json_scan_get_code (&scan),
                         scan.cause);
  return end != NULL;
}

/* Steps over the bracket or comma before a member, and over the member. */
PROFPIPE_INLINE const char *
next_member (ProfpipeJsonScan *scan, const char *at, ProfpipeSpan *key, ProfpipeSpan *value)
{
  at = profpipe_json_skip_space (scan, at, FALSE);
  char byte = profpipe_json_peek (scan, at, FALSE);
  if (byte != ',' && byte != '{' && byte != '[')
    return NULL;

  at = profpipe_json_skip_space (scan, at + 1, FALSE);
  if (key != NULL) {
    const char *key_end = at;
    key->data = at;
    at = profpipe_json_scan_key (scan, at, &key_end, FALSE);
    if (at == NULL)
      return NULL;
    key->length = (gsize) (key_end - key->data);
  }

  value->data = at;
  byte = profpipe_json_peek (scan, at, FALSE);
  at = byte == '{' || byte == '[' ? profpipe_json_scan_bounded (scan, at)
                                  : profpipe_json_scan_scalar (scan, at, FALSE);
  if (at != NULL)
    value->length = (gsize) (at - value->data);
  return at;
}

const char *
profpipe_json_next (const char *container, gsize length, gsize *position, const char **key,
                    gsize *key_length, gsize *value_length)
{
  g_return_val_if_fail (position != NULL && value_length != NULL, NULL);

  ProfpipeSpan name = { 0 };
  ProfpipeSpan value = { 0 };
  const char *end = NULL;

  if (container != NULL && *position < length) {
    ProfpipeJsonScan scan = { .end = container + length };
    char first =
        profpipe_json_peek (&scan, profpipe_json_skip_space (&scan, container, FALSE), FALSE);
    end = next_member (&scan, container + *position, first == '{' ? &name : NULL, &value);
  }
  if (key != NULL)
    *key = end != NULL ? name.data : NULL;
  if (key_length != NULL)
    *key_length = end != NULL ? name.length : 0;
  *value_length = value.length;
  if (end == NULL)
    return NULL;
  *position = (gsize) (end - container);
  return value.data;
}

static gboolean
key_equals (ProfpipeSpan quoted, const char *key, gsize key_length)
{
  const char *content = quoted.data + 1;
  gsize length = quoted.length - 2;

  if (length == key_length)
    return memcmp (content, key, length) == 0;
  /* An escape is longer than what it stands for. */
  if (length < key_length || (*content != *key && *content != '\\') ||
      memchr (content, '\\', length) == NULL)
    return FALSE;
  g_autofree char *text = profpipe_json_dup_text (quoted.data, quoted.length);
  return strcmp (text, key) == 0;
}

const char *
profpipe_json_find (const char *object, gsize length, const char *key, gsize *value_length)
{
  g_return_val_if_fail (key != NULL && value_length != NULL, NULL);

  *value_length = 0;
  if (object == NULL)
    return NULL;

  ProfpipeJsonScan scan = { .end = object + length };
  ProfpipeSpan name = { 0 };
  ProfpipeSpan value = { 0 };
  gsize key_length = strlen (key);

  while ((object = next_member (&scan, object, &name, &value)) != NULL)
    if (key_equals (name, key, key_length)) {
      *value_length = value.length;
      return value.data;
    }
  return NULL;
}

gboolean
profpipe_json_get_decimal (const char *value, gsize length, int shift, gint64 *number)
{
  if (value == NULL || length == 0)
    return FALSE;
  if (*value != '"' || length < 2)
    return profpipe_parse_decimal (value, (gssize) length, shift, number);
  if (profpipe_parse_decimal (value + 1, (gssize) length - 2, shift, number))
    return TRUE;
  if (memchr (value, '\\', length) == NULL)
    return FALSE;

  /* A time taken from a table can still have its tab. */
  g_autofree char *text = profpipe_json_dup_text (value, length);
  return profpipe_parse_decimal (text, -1, shift, number);
}

void
profpipe_json_append_unescaped (GString *out, const char *content, gsize length)
{
  const char *end = content + length;

  while (content < end) {
    const char *stop = profpipe_find_stop (content, end, '\\');
    profpipe_append_range (out, content, stop);
    if (stop == end)
      break;

    gunichar character = 0;
    gsize escape = *stop == '\\' ? profpipe_json_read_escape (stop, end, &character) : 0;
    if (escape > 0)
      g_string_append_unichar (out, character != 0 && g_unichar_validate (character) ? character
                                                                                     : 0xfffd);
    content = escape > 0 ? stop + escape : profpipe_append_character (out, stop, end);
  }
}

char *
profpipe_json_dup_text (const char *value, gsize length)
{
  if (value == NULL)
    return NULL;
  if (length < 2 || *value != '"')
    return g_utf8_make_valid (value, (gssize) length);

  GString *text = g_string_sized_new (length);
  profpipe_json_append_unescaped (text, value + 1, length - 2);
  return g_string_free (text, FALSE);
}
