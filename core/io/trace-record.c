/* SPDX-License-Identifier: Apache-2.0 */

/* One event of a trace: scanning it, finding it, and mending it. */

#include "io/trace-private.h"

#define KEY(a, b, c, d) ((guint32) (a) | (b) << 8 | (c) << 16 | (guint32) (d) << 24)

PROFPIPE_INLINE ProfpipeSpan *
choose_member (ProfpipeRecord *record, const char *name, gsize length)
{
  if (length > 4)
    return NULL;

  switch ((guint32) (profpipe_read_le (name, 4) & ((1ULL << length * 8) - 1))) {
  case KEY ('n', 'a', 'm', 'e'):
    return &record->name;
  case KEY ('c', 'a', 't', 0):
    return &record->category;
  case KEY ('p', 'h', 0, 0):
    return &record->phase;
  case KEY ('p', 'i', 'd', 0):
    return &record->process;
  case KEY ('t', 'i', 'd', 0):
    return &record->thread;
  case KEY ('t', 's', 0, 0):
    return &record->start;
  case KEY ('d', 'u', 'r', 0):
    return &record->duration;
  case KEY ('i', 'd', 0, 0):
  case KEY ('i', 'd', '2', 0):
    return &record->id;
  case KEY ('a', 'r', 'g', 's'):
    return &record->arguments;
  default:
    return NULL;
  }
}

const char *
profpipe_record_scan (ProfpipeJsonScan *scan, const char *at, ProfpipeRecord *record)
{
  static const ProfpipeRecord empty;

  *record = empty;
  scan->lax = FALSE;
  if (*at != '{')
    return profpipe_json_refuse (scan, at, "an event was expected");
  at = profpipe_json_skip_space (scan, at + 1, TRUE);
  if (*at == '}')
    return at + 1;

  for (;;) {
    const char *key_end = NULL;
    const char *value = profpipe_json_scan_key (scan, at, &key_end, TRUE);
    if (G_UNLIKELY (value == NULL))
      return NULL;

    ProfpipeSpan *member = choose_member (record, at + 1, (gsize) (key_end - at) - 2);
    at = *value == '{' || *value == '[' ? profpipe_json_scan_value (scan, value, TRUE)
                                        : profpipe_json_scan_scalar (scan, value, TRUE);
    if (G_UNLIKELY (at == NULL))
      return NULL;
    if (member != NULL)
      *member = (ProfpipeSpan){ value, (gsize) (at - value) };

    at = profpipe_json_skip_space (scan, at, TRUE);
    if (*at != ',')
      break;
    at = profpipe_json_skip_space (scan, at + 1, TRUE);
  }
  return *at == '}' ? at + 1
                    : profpipe_json_refuse (scan, at, "a comma or a closing brace was expected");
}

/* An array's bracket stands somewhere before `at`, so the walk back ends. */
static gboolean
follows_colon (const char *at)
{
  while (profpipe_json_is_space (at[-1]))
    at--;
  return at[-1] == ':';
}

const char *
profpipe_record_find (const char *from, const char *limit, const char *end, gssize *patience)
{
  ProfpipeJsonScan scan = { .end = end };
  ProfpipeRecord record;

  while (from < limit && (from = memchr (from, '{', (gsize) (limit - from))) != NULL) {
    const char *reached = from + 1;
    if (!follows_colon (from)) {
      reached = profpipe_record_scan (&scan, from, &record);
      if (reached != NULL && record.phase.data != NULL)
        return from;
      if (reached == NULL)
        reached = scan.fault;
    }
    *patience -= reached - from;
    from = *patience > 0 ? from + 1 : reached;
  }
  return NULL;
}

/* Bare quotes come in pairs, and the quote that ends a value comes before a name or a brace. */
static const char *
escape_string (GString *out, const char *at, const ProfpipeJsonScan *scan, gboolean is_value)
{
  gboolean inside_pair = FALSE;

  g_string_append_c (out, *at++);
  for (; at < scan->end; g_string_append_c (out, *at++)) {
    if (*at == '\\' && at + 1 < scan->end) {
      g_string_append_c (out, *at++);
    } else if (*at == '"') {
      const char *next = profpipe_json_skip_space (scan, at + 1, TRUE);
      gboolean can_end =
          *next == '}' || (*next == ',' && *profpipe_json_skip_space (scan, next + 1, TRUE) == '"');
      if (!is_value || (can_end && !inside_pair)) {
        g_string_append_c (out, '"');
        return at + 1;
      }
      if (*next == ':')
        return NULL;
      g_string_append_c (out, '\\');
      inside_pair = !inside_pair;
    }
  }
  return NULL;
}

const char *
profpipe_record_escape_quotes (GString *out, const char *at, const char *limit)
{
  ProfpipeJsonScan scan = { .end = limit };
  gsize depth = 0;

  if (*at != '{')
    return NULL;
  while (at != NULL && at < limit) {
    if (*at == '"') {
      at = escape_string (out, at, &scan, follows_colon (at));
      continue;
    }
    g_string_append_c (out, *at);
    if (*at == '{')
      depth++;
    if (*at++ == '}' && --depth == 0)
      return at;
  }
  return NULL;
}
