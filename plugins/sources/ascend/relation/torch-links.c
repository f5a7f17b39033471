/* SPDX-License-Identifier: Apache-2.0 */
/* torch_npu's flows from operators to the device, and its step windows, which follow the device. */
#include "relation.h"

/* The tasks that a step issued first and last. */
typedef struct {
  gint64 first_issue, first_start;
  gint64 last_issue, last_end;
} Work;

static ProfpipeIndex *
index_by_category (ProfpipeSegment *host, const char *category)
{
  const guint32 *categories = profpipe_segment_peek_column (host, PROFPIPE_COLUMN_CATEGORY);
  const guint8 *kinds = profpipe_segment_peek_column (host, PROFPIPE_COLUMN_KIND);
  guint32 n_events = profpipe_segment_get_n_events (host);
  guint32 n_strings = profpipe_segment_get_n_strings (host);
  g_autofree guint32 *rows = g_new (guint32, n_events);
  gsize n_rows = 0;
  guint32 id = 0;

  while (id < n_strings && !g_str_equal (profpipe_segment_get_string (host, id), category))
    id++;
  for (guint32 row = 0; row < n_events; row++)
    if (categories[row] == id && kinds[row] == PROFPIPE_KIND_SLICE)
      rows[n_rows++] = row;
  return profpipe_index_new (host, rows, n_rows);
}

static void
note_task (Work *work, gint64 issue, gint64 start, gint64 end)
{
  if (issue < work->first_issue || (issue == work->first_issue && start < work->first_start)) {
    work->first_issue = issue;
    work->first_start = start;
  }
  if (issue > work->last_issue || (issue == work->last_issue && end > work->last_end)) {
    work->last_issue = issue;
    work->last_end = end;
  }
}

/* A window opens with the first task that the step issued, and closes with the last or with the
 * host range. A step that issued nothing is its host range. */
static void
add_steps (const Relation *relation, ProfpipeLinks *issued)
{
  ProfpipeSteps *marked = profpipe_timeline_get_steps (relation->timeline);
  guint32 n_steps = profpipe_steps_get_length (marked);
  g_autoptr (ProfpipeSteps) ranges = profpipe_steps_new ();
  g_autoptr (ProfpipeSteps) steps = profpipe_steps_new ();
  g_autofree Work *works = g_new (Work, n_steps);
  const gint64 *starts = profpipe_segment_peek_column (relation->device, PROFPIPE_COLUMN_START);
  const gint64 *durations =
      profpipe_segment_peek_column (relation->device, PROFPIPE_COLUMN_DURATION);
  gint64 start = 0;
  gint64 end = 0;

  for (guint32 i = 0; i < n_steps; i++) {
    gint64 id = profpipe_steps_get (marked, i, &start, &end, NULL, NULL);
    profpipe_steps_add (ranges, id, start, end, start, end);
    works[i] = (Work){ G_MAXINT64, start, G_MININT64, end };
  }
  for (guint32 i = 0; i < profpipe_links_get_length (issued); i++) {
    guint32 source = 0;
    guint32 task = 0;
    gint64 issue = profpipe_links_get (issued, i, &source, &task);
    guint32 step = profpipe_steps_find (ranges, issue);
    if (step < n_steps && !ascend_is_unstamped (starts[task], durations[task]))
      note_task (&works[step], issue, starts[task], starts[task] + durations[task]);
  }
  for (guint32 i = 0; i < n_steps; i++) {
    gint64 id = profpipe_steps_get (ranges, i, &start, &end, NULL, NULL);
    profpipe_steps_add (steps, id, start, end, works[i].first_start, MAX (end, works[i].last_end));
  }
  profpipe_context_add (relation->context, PROFPIPE_PRODUCT_TIMELINE, steps);
}

ProfpipeLinks *
relation_link_torch_device (const Relation *relation)
{
  ProfpipeSegment *host = relation->host;
  ProfpipeLinks *links = profpipe_links_new (PROFPIPE_LINK_OPERATOR, host, relation->device);
  g_autoptr (ProfpipeLinks) queued =
      profpipe_links_new (PROFPIPE_LINK_OTHER, host, relation->device);
  g_autoptr (ProfpipeIndex) operators = index_by_category (host, "cpu_op");
  g_autoptr (ProfpipeIndex) dequeues = index_by_category (host, "dequeue");
  const gint64 *starts = profpipe_segment_peek_column (host, PROFPIPE_COLUMN_START);
  const guint32 *tracks = profpipe_segment_peek_column (host, PROFPIPE_COLUMN_TRACK);
  const guint32 *call_tracks =
      profpipe_segment_peek_column (relation->device, PROFPIPE_COLUMN_TRACK);

  for (guint32 i = 0; i < relation->n_launches; i++) {
    guint32 call = 0;
    guint32 task = 0;
    gint64 time = profpipe_links_get (relation->launches, i, &call, &task);
    guint32 dequeue = relation_find_caller (relation, dequeues, profpipe_index_find_innermost,
                                            call_tracks[call], time);
    guint32 enqueue =
        dequeue != PROFPIPE_NONE
            ? profpipe_timeline_find_source (relation->timeline, PROFPIPE_LINK_HANDOVER, host,
                                             dequeue, NULL, NULL)
            : PROFPIPE_NONE;

    /* A queued task belongs to the operator that queued it, on that operator's own thread. */
    guint32 source =
        enqueue != PROFPIPE_NONE
            ? profpipe_index_find_innermost (operators, tracks[enqueue], starts[enqueue])
            : relation_find_caller (relation, operators, profpipe_index_find_innermost,
                                    call_tracks[call], time);
    if (source != PROFPIPE_NONE)
      profpipe_links_add (links, source, task, starts[source]);
    if (enqueue != PROFPIPE_NONE)
      profpipe_links_add (queued, enqueue, task, starts[enqueue]);
  }
  if (relation_draws (relation))
    profpipe_links_set_flow (links, "torch_to_npu", "async_npu");
  profpipe_context_add (relation->context, PROFPIPE_PRODUCT_TIMELINE, links);
  if (profpipe_links_get_length (links) > 0)
    add_steps (relation, profpipe_links_get_length (queued) > 0 ? queued : links);
  return links;
}
