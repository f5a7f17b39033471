/* SPDX-License-Identifier: Apache-2.0 */
/* Links kernels and copies to the calls that issued them. */
#include "launches.h"

typedef struct {
  gint64 scope, correlation;
  guint32 row;
  gboolean wants_bytes;
} Work;

struct RocmLaunches {
  ProfpipeJoin *calls;
  guint64 *bytes; /* by a call's row: 1 more than the size of its copy, or 0 */
  gsize n_bytes;
  Work *work;
  guint32 *hip_rows;
  guint n_work, n_hip_rows;
  gboolean has_calls;
};

RocmLaunches *
rocm_launches_new (ProfpipeSegment *segment)
{
  RocmLaunches *self = g_new0 (RocmLaunches, 1);

  self->calls = profpipe_join_new (segment);
  return self;
}

void
rocm_launches_free (RocmLaunches *self)
{
  g_object_unref (self->calls);
  profpipe_storage_free (self->bytes);
  profpipe_storage_free (self->work);
  profpipe_storage_free (self->hip_rows);
  g_free (self);
}

void
rocm_launches_add_call (RocmLaunches *self, guint32 row, const RocmSpan *span, gboolean is_hip,
                        gint64 bytes)
{
  self->has_calls = TRUE;
  if (span->correlation > 0)
    profpipe_join_add (self->calls, row, span->scope, span->correlation);
  while (bytes >= 0 && row != PROFPIPE_NONE && self->n_bytes <= row)
    profpipe_storage_append (self->bytes, self->n_bytes,
                             self->n_bytes == row ? (guint64) bytes + 1 : 0);
  if (is_hip)
    profpipe_storage_append (self->hip_rows, self->n_hip_rows, row);
}

void
rocm_launches_add_work (RocmLaunches *self, guint32 row, const RocmSpan *span, gboolean wants_bytes)
{
  Work work = { span->scope, span->correlation, row, wants_bytes };

  profpipe_storage_append (self->work, self->n_work, work);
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
count_idle_launches (const RocmLaunches *self, ProfpipeSegment *segment, const guint8 *has_work)
{
  const guint32 *names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME);
  gsize count = 0;

  for (guint i = 0; i < self->n_hip_rows; i++) {
    guint32 row = self->hip_rows[i];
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
  const ProfpipeColumns *columns = profpipe_segment_peek_columns (segment);
  ProfpipeLinks *links = profpipe_links_new (PROFPIPE_LINK_LAUNCH, segment, segment);
  profpipe_autostorage guint8 *has_work =
      profpipe_storage_new (guint8, profpipe_segment_get_n_events (segment));
  g_autoptr (ProfpipeIndex) hip = NULL;

  profpipe_links_set_flow (links, "launch", "launch");
  for (guint i = 0; i < self->n_work; i++) {
    const Work *work = &self->work[i];
    guint32 call = profpipe_join_find (self->calls, work->row, work->scope, work->correlation);
    if (call == PROFPIPE_NONE)
      continue;

    guint32 source = call;
    const char *name = profpipe_segment_get_string (segment, columns->names[call]);
    if (!g_str_has_prefix (name, "hip") && self->n_hip_rows > 0) {
      if (hip == NULL)
        hip = profpipe_index_new (segment, self->hip_rows, self->n_hip_rows);
      source = find_hip_caller (segment, hip, source);
    }
    has_work[source] = TRUE;
    profpipe_links_add (links, source, work->row, columns->starts[source]);
    if (work->wants_bytes && call < self->n_bytes && self->bytes[call] > 0)
      profpipe_segment_set_field (segment, work->row, PROFPIPE_FIELD_BYTES,
                                  (gint64) (self->bytes[call] - 1));
  }

  guint n_unmatched = self->n_work - profpipe_links_get_length (links);
  gsize n_idle = count_idle_launches (self, segment, has_work);
  if (n_unmatched > 0)
    profpipe_context_report_coded (context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_NO_LAUNCH, NULL,
                                   "%u of %u kernels and copies have no launch call%s", n_unmatched,
                                   self->n_work,
                                   !self->has_calls ? ", as no API calls were traced" : "");
  if (n_idle > 0)
    profpipe_context_report_coded (context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_NO_KERNEL, NULL,
                                   "%" G_GSIZE_FORMAT " launch calls have no kernel in the capture",
                                   n_idle);
  return links;
}
