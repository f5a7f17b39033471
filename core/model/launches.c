/* SPDX-License-Identifier: Apache-2.0 */
/* Joins device work to runtime calls by the number that both carry. */
#include "model/segment-private.h"

typedef struct {
  gint64 id, start;
  guint32 row;
} Call;

static int
compare_calls (gconstpointer a, gconstpointer b)
{
  const Call *first = a, *second = b;

  if (first->id != second->id)
    return first->id < second->id ? -1 : 1;
  return (first->start > second->start) - (first->start < second->start);
}

static const Call *
find_call (const GArray *calls, const Call *work)
{
  const Call *all = (const Call *) calls->data;
  gsize later = 0;

  for (gsize high = calls->len; later < high;) {
    gsize middle = later + (high - later) / 2;

    if (compare_calls (&all[middle], work) <= 0)
      later = middle + 1;
    else
      high = middle;
  }
  if (later > 0 && all[later - 1].id == work->id)
    return &all[later - 1];
  /* The clocks of host and device drift, so work may seem to precede its call. */
  return later < calls->len && all[later].id == work->id ? &all[later] : NULL;
}

ProfpipeLinks *
profpipe_links_new_launches (ProfpipeSegment *segment)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (segment), NULL);

  ProfpipeLinks *self = profpipe_links_new (PROFPIPE_LINK_LAUNCH, segment, segment);
  g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (Call));
  const guint32 *rows = NULL;
  const gint64 *ids = NULL;
  gsize count = profpipe_segment_peek_field (segment, PROFPIPE_FIELD_CORRELATION, &rows, &ids);

  for (gsize i = 0; i < count; i++) {
    Call call = { ids[i], segment->starts[rows[i]], rows[i] };

    if (segment->roles[call.row] == PROFPIPE_ROLE_RUNTIME)
      g_array_append_val (calls, call);
  }
  g_array_sort (calls, compare_calls);
  for (gsize i = 0; i < count; i++) {
    Call work = { ids[i], segment->starts[rows[i]], rows[i] };

    if (segment->kinds[work.row] != PROFPIPE_KIND_SLICE ||
        segment->roles[work.row] == PROFPIPE_ROLE_RUNTIME ||
        profpipe_segment_device_of (segment, work.row) < 0)
      continue;

    const Call *call = find_call (calls, &work);
    if (call != NULL)
      profpipe_links_add (self, call->row, work.row, call->start);
  }
  profpipe_links_set_flow (self, "launch", "launch");
  return self;
}
