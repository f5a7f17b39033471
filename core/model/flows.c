/* SPDX-License-Identifier: Apache-2.0 */
/* Turns the flow events of a loaded trace into links. */
#include "model/segment-private.h"

#include <string.h>

typedef struct {
  ProfpipeSegment *segment;
  ProfpipeIndex *slices;
  const char *shared_argument;
  ProfpipeJoin *starts; /* NULL unless processes have origins of their own, which share ids */
} Matcher;

static gboolean
agree (const Matcher *matcher, guint32 source, guint32 target)
{
  gsize length = 0;
  gsize other_length = 0;
  const char *value =
      profpipe_segment_find_argument (matcher->segment, source, matcher->shared_argument, &length);
  const char *other = profpipe_segment_find_argument (matcher->segment, target,
                                                      matcher->shared_argument, &other_length);

  return value != NULL && other != NULL && length == other_length &&
         memcmp (value, other, length) == 0;
}

static guint32
find_target (const Matcher *matcher, guint32 source, guint32 end)
{
  /* Real traces have two or three candidates at most; the bound keeps a broken one linear. */
  const gsize most_candidates = 64;
  const gint64 *starts = matcher->segment->starts;
  gsize n_rows = 0;
  const guint32 *rows = profpipe_index_get_rows (matcher->slices, matcher->segment->tracks[end],
                                                 starts[end], &n_rows);
  gsize n_candidates = 0;

  while (n_candidates < MIN (n_rows, most_candidates) && starts[rows[n_candidates]] == starts[end])
    n_candidates++;
  if (n_candidates > 1 && matcher->shared_argument != NULL)
    for (gsize i = 0; i < n_candidates; i++)
      if (agree (matcher, source, rows[i]))
        return rows[i];
  return n_candidates > 0 ? rows[0] : PROFPIPE_NONE;
}

/* Links the records of one flow id, and returns how many of them stay unmatched. */
static gsize
link_flow (const Matcher *matcher, ProfpipeLinks *links, gint64 id, const guint32 *records,
           gsize n_records)
{
  const ProfpipeSegment *segment = matcher->segment;
  guint32 start = PROFPIPE_NONE;
  gsize n_ends = 0;
  gsize n_linked = 0;

  for (gsize i = 0; i < n_records; i++) {
    if (segment->kinds[records[i]] == PROFPIPE_KIND_FLOW_END)
      n_ends++;
    else if (start == PROFPIPE_NONE)
      start = records[i];
  }
  if (start == PROFPIPE_NONE || n_ends == 0)
    return MAX (n_ends, 1);

  for (gsize i = 0; i < n_records; i++) {
    /* An id may come round again, as a replayed graph's do: an end takes the latest start. */
    if (segment->kinds[records[i]] == PROFPIPE_KIND_FLOW_START) {
      start = records[i];
      continue;
    }
    if (matcher->starts != NULL)
      start = profpipe_join_find (matcher->starts, records[i], 0, id);
    if (start == PROFPIPE_NONE)
      continue;

    guint32 source = profpipe_index_find_innermost (matcher->slices, segment->tracks[start],
                                                    segment->starts[start]);
    if (source == PROFPIPE_NONE)
      source = start;
    guint32 target = find_target (matcher, source, records[i]);
    profpipe_links_add (links, source, target, segment->starts[start]);
    n_linked += target != PROFPIPE_NONE;
  }
  return n_ends - n_linked;
}

static gboolean
has_origins (const ProfpipeSegment *segment)
{
  for (guint i = 0; i < segment->processes->len; i++) {
    const ProfpipeProcess *process = &g_array_index (segment->processes, ProfpipeProcess, i);
    if (process->rank >= 0 || process->node != 0)
      return TRUE;
  }
  return FALSE;
}

ProfpipeLinks *
profpipe_links_new_from_flows (ProfpipeLinkKind kind, ProfpipeSegment *segment,
                               const char *category, const char *shared_argument,
                               gsize *n_unmatched)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (segment) && category != NULL, NULL);

  ProfpipeLinks *links = profpipe_links_new (kind, segment, segment);
  guint32 name = profpipe_strings_find (segment->strings, category, strlen (category));
  const guint32 *rows = NULL;
  const gint64 *ids = NULL;
  gsize n_rows = profpipe_segment_peek_field (segment, PROFPIPE_FIELD_CORRELATION, &rows, &ids);
  profpipe_autostorage guint32 *places = profpipe_storage_new (guint32, n_rows);
  gsize n_places = 0;
  gsize unmatched = 0;

  for (gsize i = 0; i < n_rows; i++) {
    guint8 row_kind = segment->kinds[rows[i]];
    if (segment->names[rows[i]] == name &&
        (row_kind == PROFPIPE_KIND_FLOW_START || row_kind == PROFPIPE_KIND_FLOW_END))
      places[n_places++] = i;
  }
  profpipe_sort_rows (places, n_places, ids);

  g_autoptr (ProfpipeIndex) slices = n_places > 0 ? profpipe_index_borrow_slices (segment) : NULL;
  g_autoptr (ProfpipeJoin) starts = has_origins (segment) ? profpipe_join_new (segment) : NULL;
  Matcher matcher = { segment, slices, shared_argument, starts };
  for (gsize i = 0; starts != NULL && i < n_places; i++)
    if (segment->kinds[rows[places[i]]] == PROFPIPE_KIND_FLOW_START)
      profpipe_join_add (starts, rows[places[i]], 0, ids[places[i]]);
  for (gsize first = 0, end = 0; first < n_places; first = end) {
    gint64 id = ids[places[first]];
    for (; end < n_places && ids[places[end]] == id; end++)
      places[end] = rows[places[end]];
    profpipe_sort_rows (places + first, end - first, segment->starts);
    unmatched += link_flow (&matcher, links, id, places + first, end - first);
  }
  if (n_unmatched != NULL)
    *n_unmatched = unmatched;
  return links;
}
