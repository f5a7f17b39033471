/* SPDX-License-Identifier: Apache-2.0 */
/* torch_npu's flows from operators to the device, and its step windows, which follow the device. */
#include "relation.h"

static ProfpipeIndex *
index_by_category (ProfpipeSegment *host, const char *category)
{
  const guint32 *categories = profpipe_segment_peek_column (host, PROFPIPE_COLUMN_CATEGORY);
  const guint8 *kinds = profpipe_segment_peek_column (host, PROFPIPE_COLUMN_KIND);
  guint32 n_events = profpipe_segment_get_n_events (host);
  guint32 n_strings = profpipe_segment_get_n_strings (host);
  profpipe_autostorage guint32 *rows = profpipe_storage_new (guint32, n_events);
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
add_steps (const Relation *relation, ProfpipeLinks *issued)
{
  g_autoptr (ProfpipeSteps) steps =
      profpipe_steps_new_for_work (profpipe_timeline_get_source_steps (relation->timeline), issued);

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
