/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* The validating JSON scanner. Each function returns the end of what it scanned, or NULL after
 * noting a fault.
 *
 * It is inlined in two forms. With `padded`, the text ends with an input's padding, at which every
 * loop stops by itself. Without it, each read is checked against the end. */

#include "io/bytes-private.h"

#define PROFPIPE_JSON_MAX_DEPTH 512

typedef struct {
  const char *end;
  const char *fault; /* equals `end` if the text ends too early */
  const char *cause;
  gboolean too_deep;
  gboolean lax; /* something passed that only profpipe_json_append_repaired() makes valid */
} ProfpipeJsonScan;

G_GNUC_NO_INLINE void profpipe_json_scan_fail (ProfpipeJsonScan *scan, const char *at,
                                               const char *cause);
void profpipe_json_scan_fail_depth (ProfpipeJsonScan *scan, const char *at);
ProfpipeError profpipe_json_scan_get_code (const ProfpipeJsonScan *scan);

/* Goes on from the first byte of a string that is not plain ASCII. */
const char *profpipe_json_scan_string_rest (ProfpipeJsonScan *scan, const char *at);

/* Scans true, false, null, or a word for a number that is not finite. */
const char *profpipe_json_scan_word (ProfpipeJsonScan *scan, const char *at);

/* Scans any value, without relying on padding. */
const char *profpipe_json_scan_bounded (ProfpipeJsonScan *scan, const char *at);

/* Reads the escape whose backslash is at `at`. Returns its length, or 0 if it is none. Half of a
 * surrogate pair gives a `character` that is not valid. */
gsize profpipe_json_read_escape (const char *at, const char *end, gunichar *character);

PROFPIPE_INLINE char
profpipe_json_peek (const ProfpipeJsonScan *scan, const char *at, gboolean padded)
{
  if (padded || at < scan->end)
    return *at;
  return '\0';
}

PROFPIPE_INLINE gboolean
profpipe_json_is_space (char byte)
{
  return (guchar) byte <= ' ' && (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t');
}

PROFPIPE_INLINE const char *
profpipe_json_skip_space (const ProfpipeJsonScan *scan, const char *at, gboolean padded)
{
  /* One blank or none is the rule. */
  if (profpipe_json_peek (scan, at, padded) == ' ')
    at++;
  while (G_UNLIKELY (profpipe_json_is_space (profpipe_json_peek (scan, at, padded))))
    at++;
  return at;
}

PROFPIPE_INLINE const char *
profpipe_json_refuse (ProfpipeJsonScan *scan, const char *at, const char *cause)
{
  profpipe_json_scan_fail (scan, at, cause);
  return NULL;
}

PROFPIPE_INLINE const char *
profpipe_json_scan_string (ProfpipeJsonScan *scan, const char *quote, gboolean padded)
{
  const char *at = padded ? profpipe_find_stop_padded (quote + 1, '\\')
                          : profpipe_find_stop (quote + 1, scan->end, '\\');
  if (G_LIKELY (profpipe_json_peek (scan, at, padded) == '"'))
    return at + 1;
  return profpipe_json_scan_string_rest (scan, at);
}

PROFPIPE_INLINE const char *
profpipe_json_scan_digits (ProfpipeJsonScan *scan, const char *at)
{
  const char *end = profpipe_skip_digits (at, scan->end);
  return G_LIKELY (end > at) ? end : profpipe_json_refuse (scan, at, "a digit was expected");
}

PROFPIPE_INLINE const char *
profpipe_json_scan_scalar (ProfpipeJsonScan *scan, const char *begin, gboolean padded)
{
  char first = profpipe_json_peek (scan, begin, padded);
  if (first == '"')
    return profpipe_json_scan_string (scan, begin, padded);

  const char *at = first == '-' ? begin + 1 : begin;
  if (!profpipe_is_digit (profpipe_json_peek (scan, at, padded)))
    return profpipe_json_scan_word (scan, begin);
  at = *at == '0' ? at + 1 : profpipe_skip_digits (at, scan->end);
  if (profpipe_json_peek (scan, at, padded) == '.')
    at = profpipe_json_scan_digits (scan, at + 1);
  if (at == NULL || (profpipe_json_peek (scan, at, padded) | 0x20) != 'e')
    return at;
  char sign = profpipe_json_peek (scan, ++at, padded);
  return profpipe_json_scan_digits (scan, sign == '+' || sign == '-' ? at + 1 : at);
}

/* Scans a member's name and its colon, and returns where the value begins. */
PROFPIPE_INLINE const char *
profpipe_json_scan_key (ProfpipeJsonScan *scan, const char *at, const char **key_end,
                        gboolean padded)
{
  if (G_UNLIKELY (profpipe_json_peek (scan, at, padded) != '"'))
    return profpipe_json_refuse (scan, at, "a name in quotes was expected");
  *key_end = at = profpipe_json_scan_string (scan, at, padded);
  if (G_UNLIKELY (at == NULL))
    return NULL;
  if (G_UNLIKELY (profpipe_json_peek (scan, at, padded) != ':')) {
    at = profpipe_json_skip_space (scan, at, padded);
    if (profpipe_json_peek (scan, at, padded) != ':')
      return profpipe_json_refuse (scan, at, "a colon was expected");
  }
  return profpipe_json_skip_space (scan, at + 1, padded);
}

/* After a value, passes the brackets that close and then a comma, unless `depth` reaches 0. */
PROFPIPE_INLINE const char *
profpipe_json_scan_closers (ProfpipeJsonScan *scan, const char *at, const char *closers,
                            guint *depth, gboolean padded)
{
  for (; *depth > 0; at++) {
    char byte = profpipe_json_peek (scan, at, padded);
    if (byte == ',')
      return profpipe_json_skip_space (scan, at + 1, padded);
    if (byte == closers[*depth - 1])
      --*depth;
    else if (G_UNLIKELY (!profpipe_json_is_space (byte)))
      return profpipe_json_refuse (scan, at, "a comma or a closing bracket was expected");
  }
  return at;
}

/* Scans a value that lies inside `outer` levels, which count towards the limit. */
PROFPIPE_INLINE const char *
profpipe_json_scan_nested (ProfpipeJsonScan *scan, const char *at, guint outer, gboolean padded)
{
  char closers[PROFPIPE_JSON_MAX_DEPTH];
  guint depth = 0;

  do {
    const char *key_end = NULL;
    if (depth > 0 && closers[depth - 1] == '}')
      at = profpipe_json_scan_key (scan, at, &key_end, padded);
    if (G_UNLIKELY (at == NULL))
      return NULL;

    char byte = profpipe_json_peek (scan, at, padded);
    if (byte != '{' && byte != '[') {
      at = profpipe_json_scan_scalar (scan, at, padded);
    } else if (G_UNLIKELY (depth == PROFPIPE_JSON_MAX_DEPTH - outer)) {
      profpipe_json_scan_fail_depth (scan, at);
      return NULL;
    } else {
      closers[depth++] = byte == '{' ? '}' : ']';
      at = profpipe_json_skip_space (scan, at + 1, padded);
      if (profpipe_json_peek (scan, at, padded) != closers[depth - 1])
        continue;
    }
    if (G_LIKELY (at != NULL))
      at = profpipe_json_scan_closers (scan, at, closers, &depth, padded);
  } while (at != NULL && depth > 0);
  return at;
}

PROFPIPE_INLINE const char *
profpipe_json_scan_value (ProfpipeJsonScan *scan, const char *at, gboolean padded)
{
  return profpipe_json_scan_nested (scan, at, 0, padded);
}
