/* SPDX-License-Identifier: Apache-2.0 */
/* Links kernels and copies to the calls that issued them. */
#include "launches.h"

typedef struct {
  gint64 scope, correlation;
  gint64 bytes;
  guint32 row;
  gboolean is_hip;
} Call;

typedef struct {
  gint64 scope, correlation;
  guint32 row;
  gboolean wants_bytes;
} Work;

struct RocmLaunches {
  GArray *calls, *work;
  GArray *hip_rows;
};

RocmLaunches *
rocm_launches_new (void)
{
  RocmLaunches *self = g_new (RocmLaunches, 1);

  self->calls = g_array_new (FALSE, FALSE, sizeof (Call));
  self->work = g_array_new (FALSE, FALSE, sizeof (Work));
  self->hip_rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  return self;
}

void
rocm_launches_free (RocmLaunches *self)
{
  g_array_unref (self->calls);
  g_array_unref (self->work);
  g_array_unref (self->hip_rows);
  g_free (self);
}

void
rocm_launches_add_call (RocmLaunches *self, guint32 row, const RocmSpan *span, gboolean is_hip,
                        gint64 bytes)
{
  Call call = { span->scope, span->correlation, bytes, row, is_hip };

  if (span->correlation > 0)
    g_array_append_val (self->calls, call);
  if (is_hip)
    g_array_append_val (self->hip_rows, row);
}

void
rocm_launches_add_work (RocmLaunches *self, guint32 row, const RocmSpan *span, gboolean wants_bytes)
{
  Work work = { span->scope, span->correlation, row, wants_bytes };

  g_array_append_val (self->work, work);
}

static int
compare_calls (gconstpointer a, gconstpointer b, gpointer starts)
{
  const Call *first = a, *second = b;
  gint64 first_start = ((const gint64 *) starts)[first->row];
  gint64 second_start = ((const gint64 *) starts)[second->row];

  if (first->scope != second->scope)
    return first->scope < second->scope ? -1 : 1;
  if (first->correlation != second->correlation)
    return first->correlation < second->correlation ? -1 : 1;
  return (first_start > second_start) - (first_start < second_start);
}

/* An id repeats where users have joined files; the last call before the work is then meant. */
static const Call *
find_call (GArray *calls, const Work *work, const gint64 *starts)
{
  Call wanted = { work->scope, work->correlation, -1, work->row, FALSE };
  guint low = 0, high = calls->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (compare_calls (&g_array_index (calls, Call, middle), &wanted, (gpointer) starts) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  /* The device's clock may run a little behind, so the call after will do as well. */
  for (guint i = low > 0 ? low - 1 : 0; i <= low && i < calls->len; i++) {
    const Call *call = &g_array_index (calls, Call, i);
    if (call->scope == work->scope && call->correlation == work->correlation)
      return call;
  }
  return NULL;
}

/* With HSA traced too, work carries the id of the doorbell write inside the user's HIP call. */
static guint32
find_hip_caller (ProfpipeSegment *segment, ProfpipeIndex *hip, guint32 row)
{
  const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);
  const gint64 *durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION);
  const guint32 *tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK);
  guint32 outer = profpipe_index_find_innermost (hip, tracks[row], starts[row]);

  if (outer == PROFPIPE_NONE || starts[outer] + durations[outer] < starts[row] + durations[row])
    return row;
  return outer;
}

static gsize
count_idle_launches (ProfpipeSegment *segment, GArray *hip_rows, const guint8 *has_work)
{
  const guint32 *names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME);
  gsize count = 0;

  for (guint i = 0; i < hip_rows->len; i++) {
    guint32 row = g_array_index (hip_rows, guint32, i);
    if (has_work[row])
      continue;

    const char *name = profpipe_segment_get_string (segment, names[row]);
    count += strstr (name, "Launch") != NULL &&
             (strstr (name, "Kernel") != NULL || strstr (name, "GraphLaunch") != NULL);
  }
  return count;
}

ProfpipeLinks *
rocm_launches_link (RocmLaunches *self, ProfpipeSegment *segment, ProfpipeContext *context)
{
  const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);
  ProfpipeLinks *links = profpipe_links_new (PROFPIPE_LINK_LAUNCH, segment, segment);
  g_autofree guint8 *has_work = g_malloc0 (profpipe_segment_get_n_events (segment));
  g_autoptr (ProfpipeIndex) hip = NULL;

  profpipe_links_set_flow (links, "launch", "launch");
  g_array_sort_with_data (self->calls, compare_calls, (gpointer) starts);
  for (guint i = 0; i < self->work->len; i++) {
    const Work *work = &g_array_index (self->work, Work, i);
    const Call *call = find_call (self->calls, work, starts);
    if (call == NULL)
      continue;

    guint32 source = call->row;
    if (!call->is_hip && self->hip_rows->len > 0) {
      if (hip == NULL)
        hip = profpipe_index_new (segment, (const guint32 *) self->hip_rows->data,
                                  self->hip_rows->len);
      source = find_hip_caller (segment, hip, source);
    }
    has_work[source] = TRUE;
    profpipe_links_add (links, source, work->row, starts[source]);
    if (work->wants_bytes && call->bytes >= 0)
      profpipe_segment_set_field (segment, work->row, PROFPIPE_FIELD_BYTES, call->bytes);
  }

  guint n_unmatched = self->work->len - profpipe_links_get_length (links);
  gsize n_idle = count_idle_launches (segment, self->hip_rows, has_work);
  if (n_unmatched > 0)
    profpipe_context_report (
        context, PROFPIPE_SEVERITY_GAP, NULL, "%u of %u kernels and copies have no launch call%s",
        n_unmatched, self->work->len,
        self->calls->len + self->hip_rows->len == 0 ? ", as no API calls were traced" : "");
  if (n_idle > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                             "%" G_GSIZE_FORMAT " launch calls have no kernel in the capture",
                             n_idle);
  return links;
}
