/* SPDX-License-Identifier: Apache-2.0 */
/* The Overlap Analysis: when each device computed, communicated, or did neither. */
#include "builder-private.h"

#include "lanes.h"

void
ascend_builder_bound_by_work (AscendBuilder *self)
{
  self->is_bound_by_work = TRUE;
}

static void
add_lane (AscendBuilder *self, int device, AscendLane lane, ProfpipeIntervals *set)
{
  const char *word = ascend_overlap_rows[lane];
  guint32 name = profpipe_segment_intern (self->segment, word, -1);
  guint32 track = builder_get_track (self, (BuilderPlace){ ORDER_OVERLAP, device, lane },
                                     ascend_layer_get_name (ASCEND_LAYER_OVERLAP), word, -1);
  gsize n_bounds = 0;
  const gint64 *bounds = profpipe_intervals_get_bounds (set, &n_bounds);

  for (gsize i = 0; i + 1 < n_bounds; i += 2)
    builder_add_slice (self, PROFPIPE_ROLE_DERIVED, track, name, bounds[i], bounds[i + 1]);
}

static void
add_device (AscendBuilder *self, const AscendDeviceLanes *device, BuilderReach span)
{
  ProfpipeIntervals *compute = device->lanes[ASCEND_LANE_KERNELS];
  ProfpipeIntervals *communication = device->lanes[ASCEND_LANE_COLLECTIVES];
  g_autoptr (ProfpipeIntervals) exposed =
      profpipe_intervals_combine (communication, PROFPIPE_SET_DIFFERENCE, compute);
  g_autoptr (ProfpipeIntervals) busy =
      profpipe_intervals_combine (communication, PROFPIPE_SET_UNION, compute);
  g_autoptr (ProfpipeIntervals) whole = profpipe_intervals_new ();
  gsize n_bounds = 0;
  const gint64 *bounds = profpipe_intervals_get_bounds (busy, &n_bounds);

  if (n_bounds == 0)
    return;
  profpipe_intervals_add (whole, MIN (span.start, bounds[0]), MAX (span.end, bounds[n_bounds - 1]));

  g_autoptr (ProfpipeIntervals) idle =
      profpipe_intervals_combine (whole, PROFPIPE_SET_DIFFERENCE, busy);
  add_lane (self, device->device, ASCEND_LANE_COMPUTING, compute);
  add_lane (self, device->device, ASCEND_LANE_COMMUNICATION, communication);
  add_lane (self, device->device, ASCEND_LANE_NOT_OVERLAPPED, exposed);
  add_lane (self, device->device, ASCEND_LANE_FREE, idle);
}

/* msprof's `Computing` has only the kernels of op_summary, though the others count in the totals.
 */
static AscendLanes *
make_lanes (AscendBuilder *self)
{
  for (gsize i = 0; i < self->n_undescribed; i++)
    profpipe_segment_set_role (self->segment, self->undescribed[i], PROFPIPE_ROLE_OTHER);

  AscendLanes *lanes = ascend_lanes_new (self->segment);
  for (gsize i = 0; i < self->n_undescribed; i++)
    profpipe_segment_set_role (self->segment, self->undescribed[i], PROFPIPE_ROLE_COMPUTE);
  return lanes;
}

void
builder_add_overlap (AscendBuilder *self)
{
  g_autoptr (AscendLanes) lanes = make_lanes (self);
  g_autoptr (GHashTable) spans = g_hash_table_new (NULL, NULL);

  for (guint track = 0; !self->is_bound_by_work && track < self->reaches->len; track++) {
    BuilderReach *reach = &g_array_index (self->reaches, BuilderReach, track);
    const BuilderReach *known = g_hash_table_lookup (spans, lanes->of_track[track]);

    if (reach->end == 0)
      continue;
    if (known != NULL)
      *reach = (BuilderReach){ MIN (reach->start, known->start), MAX (reach->end, known->end) };
    g_hash_table_insert (spans, lanes->of_track[track], reach);
  }

  /* New tracks move the reaches. */
  g_autofree BuilderReach *copies = g_new (BuilderReach, lanes->devices->len + 1);
  for (guint i = 0; i < lanes->devices->len; i++) {
    const BuilderReach *span = g_hash_table_lookup (spans, lanes->devices->pdata[i]);
    copies[i] = span != NULL ? *span : (BuilderReach){ G_MAXINT64, 0 };
  }
  ascend_lanes_drop_doubles (lanes);
  self->tasks->is_own_witness = self->n_undescribed == 0;
  for (guint i = 0; i < lanes->devices->len; i++)
    add_device (self, lanes->devices->pdata[i], copies[i]);
}
