/* SPDX-License-Identifier: Apache-2.0 */
/* What waits for which work, from the `cuda_sync` records. They name a stream, and the call that
 * waited or that recorded the event. Correlation ids rise with each call of a process, so the
 * awaited work is the stream's last with a lower one. */
#include "kineto.h"

typedef struct {
  gint64 part, process, stream, correlation;
  guint32 row;
} Entry;

static int
compare_places (const Entry *a, const Entry *b, gboolean with_correlation)
{
  const gint64 first[] = { a->part, a->process, a->stream, a->correlation };
  const gint64 second[] = { b->part, b->process, b->stream, b->correlation };

  for (gsize i = 0; i < G_N_ELEMENTS (first) - !with_correlation; i++)
    if (first[i] != second[i])
      return first[i] < second[i] ? -1 : 1;
  return 0;
}

static int
compare_entries (gconstpointer a, gconstpointer b, gpointer starts)
{
  int order = compare_places (a, b, TRUE);
  gint64 first = ((const gint64 *) starts)[((const Entry *) a)->row];
  gint64 second = ((const gint64 *) starts)[((const Entry *) b)->row];

  return order != 0 ? order : (first > second) - (first < second);
}

static gboolean
read_entry (const KinetoTrace *trace, guint32 row, const char *stream, const char *correlation,
            Entry *entry)
{
  *entry = (Entry){ kineto_find_part (trace, row), kineto_process (trace, trace->tracks[row]),
                    .row = row };
  return kineto_get_number (trace, row, stream, &entry->stream) && entry->stream >= 0 &&
         kineto_get_number (trace, row, correlation, &entry->correlation) &&
         entry->correlation >= 0;
}

/* The stream's last work before a call, or its first after it. */
static guint32
find_work (const Entry *entries, gsize length, const Entry *call, gboolean after)
{
  gsize low = 0;

  for (gsize high = length; low < high;) {
    gsize middle = low + (high - low) / 2;

    if (compare_places (&entries[middle], call, TRUE) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  if (after ? low == length : low == 0)
    return PROFPIPE_NONE;

  const Entry *found = &entries[after ? low : low - 1];
  return compare_places (found, call, FALSE) == 0 ? found->row : PROFPIPE_NONE;
}

static ProfpipeJoin *
join_waiting_calls (const KinetoTrace *trace)
{
  ProfpipeJoin *join = profpipe_join_new (trace->segment);
  gint64 id = 0;

  for (guint i = 0; i < trace->calls->len; i++) {
    guint32 row = kineto_row (trace->calls, i);

    if (trace->roles[row] == PROFPIPE_ROLE_WAIT &&
        kineto_get_number (trace, row, "correlation", &id))
      profpipe_join_add (join, row, kineto_find_part (trace, row), id);
  }
  return join;
}

/* Returns, for each row, the work that it waits for longest, counted from 1. */
static guint32 *
find_awaited (const KinetoTrace *trace, const guint32 *syncs, gsize n_syncs)
{
  g_autoptr (ProfpipeJoin) calls = join_waiting_calls (trace);
  guint32 *awaited = profpipe_storage_new (guint32, profpipe_segment_get_n_events (trace->segment));
  profpipe_autostorage Entry *work = profpipe_storage_new (Entry, trace->work->len);
  gsize n_work = 0;

  for (guint i = 0; i < trace->work->len; i++)
    n_work +=
        read_entry (trace, kineto_row (trace->work, i), "stream", "correlation", &work[n_work]);
  g_qsort_with_data (work, (int) n_work, sizeof *work, compare_entries, (gpointer) trace->starts);
  for (gsize i = 0; i < n_syncs; i++) {
    const char *name = kineto_name (trace, syncs[i]);
    Entry own, mark;
    gboolean has_stream = read_entry (trace, syncs[i], "stream", "correlation", &own);

    if (g_str_equal (name, "Stream Sync") && has_stream)
      mark = own;
    else if (!read_entry (trace, syncs[i], "wait_on_stream", "wait_on_cuda_event_record_corr_id",
                          &mark))
      continue;

    guint32 source = find_work (work, n_work, &mark, FALSE), target = PROFPIPE_NONE;
    if (g_str_equal (name, "Stream Wait Event"))
      target = has_stream ? find_work (work, n_work, &own, TRUE) : PROFPIPE_NONE;
    else if (kineto_get_number (trace, syncs[i], "correlation", &own.correlation))
      target = profpipe_join_find (calls, syncs[i], own.part, own.correlation);
    if (source == PROFPIPE_NONE || target == PROFPIPE_NONE)
      continue;

    guint32 rival = awaited[target] > 0 ? awaited[target] - 1 : source;
    if (trace->starts[source] + trace->durations[source] >=
        trace->starts[rival] + trace->durations[rival])
      awaited[target] = source + 1;
  }
  return awaited;
}

ProfpipeLinks *
kineto_link_awaited (const KinetoTrace *trace)
{
  const guint32 *categories =
      profpipe_segment_peek_column (trace->segment, PROFPIPE_COLUMN_CATEGORY);
  guint32 category = profpipe_segment_intern (trace->segment, "cuda_sync", -1);
  guint32 n_events = profpipe_segment_get_n_events (trace->segment);
  profpipe_autostorage guint32 *syncs = NULL;
  gsize n_syncs = 0;

  for (guint32 row = 0; row < n_events; row++)
    if (categories[row] == category)
      profpipe_storage_append (syncs, n_syncs, row);
  if (n_syncs == 0 || trace->work->len == 0)
    return NULL;

  ProfpipeLinks *links = profpipe_links_new (PROFPIPE_LINK_AWAITED, trace->segment, trace->segment);
  profpipe_autostorage guint32 *awaited = find_awaited (trace, syncs, n_syncs);
  for (guint32 row = 0; row < n_events; row++)
    if (awaited[row] > 0)
      profpipe_links_add (links, awaited[row] - 1, row, trace->starts[awaited[row] - 1]);
  return links;
}
