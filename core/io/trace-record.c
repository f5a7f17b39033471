/* SPDX-License-Identifier: Apache-2.0 */

/* One event of a trace: scanning it, finding it, and mending it. */

#include "io/trace-private.h"

/* A name and its colon, filled up so that they can be read as one word. */
#define NAME(word) "\"" word "\":\0\0"

/* Moves `*at` past a name and its colon, if they are there. */
PROFPIPE_INLINE gboolean
take_name (const char **at, const char name[8])
{
  gsize length = strlen (name);
  guint64 difference = profpipe_read_le (*at, 8) ^ profpipe_read_le (name, 8);

  if (difference << (8 - length) * 8 != 0)
    return FALSE;
  *at += length;
  return TRUE;
}

/* Comparing whole words beats a search for the closing quote: the processor guesses the outcome
 * and runs ahead, where it would have to wait for the search. */
PROFPIPE_INLINE ProfpipeSpan *
take_known_name (ProfpipeRecord *record, const char **at)
{
  if (take_name (at, NAME ("name")))
    return &record->name;
  if (take_name (at, NAME ("ph")))
    return &record->phase;
  if (take_name (at, NAME ("pid")))
    return &record->process;
  if (take_name (at, NAME ("tid")))
    return &record->thread;
  if (take_name (at, NAME ("ts")))
    return &record->start;
  if (take_name (at, NAME ("dur")))
    return &record->duration;
  if (take_name (at, NAME ("args")))
    return &record->arguments;
  if (take_name (at, NAME ("cat")))
    return &record->category;
  if (take_name (at, NAME ("id")) || take_name (at, NAME ("id2")))
    return &record->id;
  return NULL;
}

/* For a name that has space before its colon. */
static ProfpipeSpan *
find_known_name (ProfpipeRecord *record, const char *name, const char *name_end)
{
  char joined[8] = "";
  const char *at = joined;
  gsize length = (gsize) (name_end - name);

  if (length >= sizeof joined)
    return NULL;
  memcpy (joined, name, length);
  joined[length] = ':';
  return take_known_name (record, &at);
}

/* Returns where the value begins, and which of the record's members it is, if any. */
PROFPIPE_INLINE const char *
scan_name (ProfpipeJsonScan *scan, const char *at, ProfpipeRecord *record, ProfpipeSpan **member)
{
  const char *name_end = NULL;

  *member = take_known_name (record, &at);
  if (G_LIKELY (*member != NULL))
    return profpipe_json_skip_space (scan, at, TRUE);

  const char *value = profpipe_json_scan_key (scan, at, &name_end, TRUE);
  if (value != NULL && *name_end != ':')
    *member = find_known_name (record, at, name_end);
  return value;
}

static const char *
refuse_other (ProfpipeJsonScan *scan, const char *at)
{
  gsize depth = 0;

  while (depth <= PROFPIPE_JSON_MAX_DEPTH && at[depth] == '[')
    depth++;
  if (depth <= PROFPIPE_JSON_MAX_DEPTH)
    return profpipe_json_refuse (scan, at, "an event was expected");
  profpipe_json_scan_fail_depth (scan, at);
  return NULL;
}

/* `patterns` may be NULL. */
PROFPIPE_INLINE const char *
scan_record (ProfpipeJsonScan *scan, const char *at, ProfpipeRecord *record,
             ProfpipePatterns *patterns)
{
  static const ProfpipeRecord empty;

  *record = empty;
  scan->lax = FALSE;
  if (G_UNLIKELY (*at != '{'))
    return refuse_other (scan, at);
  at = profpipe_json_skip_space (scan, at + 1, TRUE);
  if (*at == '}')
    return at + 1;

  for (;;) {
    ProfpipeSpan *member = NULL;
    const char *value = scan_name (scan, at, record, &member);
    if (G_UNLIKELY (value == NULL))
      return NULL;

    if (*value != '{' && *value != '[')
      at = profpipe_json_scan_scalar (scan, value, TRUE);
    else if (patterns != NULL && member == &record->arguments && *value == '{')
      at = profpipe_patterns_scan (patterns, scan, value, record->name);
    else
      at = profpipe_json_scan_value (scan, value, TRUE);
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

const char *
profpipe_record_scan (ProfpipeJsonScan *scan, const char *at, ProfpipeRecord *record)
{
  return scan_record (scan, at, record, NULL);
}

const char *
profpipe_record_scan_with_patterns (ProfpipeJsonScan *scan, const char *at, ProfpipeRecord *record,
                                    ProfpipePatterns *patterns)
{
  const char *end = scan_record (scan, at, record, patterns);

  return G_LIKELY (end != NULL) ? end : profpipe_record_scan (scan, at, record);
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
profpipe_record_search (const char *from, const char *limit, const char *end, gssize *patience,
                        gboolean *met_end)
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
      *met_end |= scan.fault == end;
    }
    *patience -= reached - from;
    from = *patience > 0 ? from + 1 : reached;
  }
  return NULL;
}

const char *
profpipe_record_find (const char *from, const char *limit, const char *end, gssize *patience)
{
  gboolean met_end = FALSE;

  return profpipe_record_search (from, limit, end, patience, &met_end);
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
