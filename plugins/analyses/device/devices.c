/* SPDX-License-Identifier: Apache-2.0 */
#include "devices.h"

#include "members.h"

G_DEFINE_FINAL_TYPE (ProfpipeDevices, profpipe_devices, G_TYPE_OBJECT)

static void
device_free (gpointer data)
{
  Device *device = data;

  g_array_unref (device->work);
  g_clear_object (&device->compute);
  g_clear_object (&device->communication);
  g_clear_object (&device->exposed);
  g_clear_object (&device->running);
  g_clear_object (&device->busy);
  g_free (device);
}

static void
profpipe_devices_finalize (GObject *object)
{
  ProfpipeDevices *self = PROFPIPE_DEVICES (object);

  g_ptr_array_unref (self->all);
  g_clear_object (&self->given_steps);
  g_clear_object (&self->steps);
  sources_clear (&self->sources);
  G_OBJECT_CLASS (profpipe_devices_parent_class)->finalize (object);
}

static void
profpipe_devices_class_init (ProfpipeDevicesClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_devices_finalize;
}

static void
profpipe_devices_init (ProfpipeDevices *self)
{
  self->all = g_ptr_array_new_with_free_func (device_free);
}

gsize
intervals_search (ProfpipeIntervals *intervals, gint64 time)
{
  gsize low = 0, high = 0;
  const gint64 *bounds = profpipe_intervals_get_bounds (intervals, &high);

  while (low < high) {
    gsize middle = low + (high - low) / 2;
    if (bounds[middle] <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void
events_sort (GArray *events)
{
  g_autofree Event *unsorted = g_memdup2 (events->data, events->len * sizeof (Event));
  g_autofree gint64 *starts = g_new (gint64, events->len);
  g_autofree guint32 *order = g_new (guint32, events->len);

  for (guint i = 0; i < events->len; i++) {
    starts[i] = event_start (unsorted[i]);
    order[i] = i;
  }
  profpipe_sort_rows (order, events->len, starts);
  for (guint i = 0; i < events->len; i++)
    g_array_index (events, Event, i) = unsorted[order[i]];
}

static Device *
find_device (ProfpipeDevices *self, GHashTable *by_id, int id)
{
  Device *device = g_hash_table_lookup (by_id, GINT_TO_POINTER (id));

  if (device == NULL) {
    device = g_new0 (Device, 1);
    device->id = id;
    device->work = g_array_new (FALSE, FALSE, sizeof (Event));
    g_ptr_array_add (self->all, device);
    g_hash_table_insert (by_id, GINT_TO_POINTER (id), device);
  }
  return device;
}

static void
collect_work (ProfpipeDevices *self)
{
  g_autoptr (GHashTable) by_id = g_hash_table_new (NULL, NULL);
  const Sources *sources = &self->sources;
  Device *device = NULL;

  for (Event work = { 0 }; sources_next (sources, DEVICE_WORK_ROLES, &work);) {
    gboolean is_kernel = event_role (work) != PROFPIPE_ROLE_COPY;
    gboolean launched = sources_follow (sources, PROFPIPE_LINK_LAUNCH, work, NULL).source != NULL ||
                        sources_follow (sources, PROFPIPE_LINK_OPERATOR, work, NULL).source != NULL;
    /* A kernel ran on a device even if its source does not say on which. */
    int id = is_kernel ? MAX (event_device (work), 0) : event_device (work);

    if (id < 0)
      continue;
    if (device == NULL || device->id != id)
      device = find_device (self, by_id, id);
    if (is_stray (&self->extent, event_role (work), event_start (work), event_duration (work)))
      self->strays++;
    else
      g_array_append_val (device->work, work);
    device->kernels += is_kernel;
    device->launchless += is_kernel && !launched;
  }
}

static void
measure_work (Device *device)
{
  device->compute = profpipe_intervals_new ();
  device->communication = profpipe_intervals_new ();
  device->busy = profpipe_intervals_new ();
  for (guint i = 0; i < device->work->len; i++) {
    Event work = g_array_index (device->work, Event, i);

    device->start = i == 0 ? event_start (work) : device->start;
    device->end = i == 0 ? event_end (work) : MAX (device->end, event_end (work));
    profpipe_intervals_add (device->busy, event_start (work), event_end (work));
    if (event_role (work) == PROFPIPE_ROLE_COMPUTE)
      profpipe_intervals_add (device->compute, event_start (work), event_end (work));
    else if (event_role (work) == PROFPIPE_ROLE_COMMUNICATION)
      profpipe_intervals_add (device->communication, event_start (work), event_end (work));
  }
  device->exposed =
      profpipe_intervals_combine (device->communication, PROFPIPE_SET_DIFFERENCE, device->compute);
  device->running =
      profpipe_intervals_combine (device->communication, PROFPIPE_SET_UNION, device->compute);
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return COMPARE ((*(Device *const *) a)->id, (*(Device *const *) b)->id);
}

/* A source may open a step's window at its first kernel, and that may have been a stray. */
static ProfpipeSteps *
mend_steps (ProfpipeSteps *given, GPtrArray *devices)
{
  ProfpipeSteps *steps = profpipe_steps_new ();
  gint64 first_work = G_MAXINT64;

  for (guint i = 0; i < devices->len; i++)
    first_work = MIN (first_work, ((const Device *) devices->pdata[i])->start);
  for (guint32 i = 0; i < profpipe_steps_get_length (given); i++) {
    gint64 host_start = 0, host_end = 0, start = 0, end = 0;
    gint64 id = profpipe_steps_get (given, i, &host_start, &host_end, &start, &end);

    if (start < MIN (first_work, host_start))
      start = host_start;
    profpipe_steps_add (steps, id, host_start, host_end, start, MAX (start, end));
  }
  return steps;
}

/* A window that opens at the first kernel hides the time spent preparing. */
static ProfpipeSteps *
widen_steps (ProfpipeSteps *given)
{
  ProfpipeSteps *steps = profpipe_steps_new ();
  gint64 previous_end = G_MININT64;

  for (guint32 i = 0; i < profpipe_steps_get_length (given); i++) {
    gint64 host_start = 0, host_end = 0, start = 0, end = 0;
    gint64 id = profpipe_steps_get (given, i, &host_start, &host_end, &start, &end);

    start = MAX (MIN (start, host_start), previous_end);
    previous_end = MAX (MAX (end, host_end), start);
    profpipe_steps_add (steps, id, host_start, host_end, start, previous_end);
  }
  return steps;
}

ProfpipeDevices *
profpipe_devices_new (ProfpipeTimeline *timeline)
{
  ProfpipeDevices *self = g_object_new (PROFPIPE_TYPE_DEVICES, NULL);

  sources_init (&self->sources, timeline);
  self->extent = work_extent_find (timeline);
  collect_work (self);
  for (guint i = self->all->len; i-- > 0;)
    if (((Device *) self->all->pdata[i])->work->len == 0)
      g_ptr_array_remove_index (self->all, i);
  g_ptr_array_sort (self->all, compare_ids);
  for (guint i = 0; i < self->all->len; i++) {
    Device *device = self->all->pdata[i];

    events_sort (device->work);
    measure_work (device);
    if (self->busiest == NULL ||
        intervals_total (device->busy) > intervals_total (self->busiest->busy))
      self->busiest = device;
  }
  self->given_steps = mend_steps (profpipe_timeline_get_steps (timeline), self->all);
  self->steps = widen_steps (self->given_steps);
  return self;
}

void
device_set_buckets (const Device *device, JsonObject *object, gint64 start, gint64 end)
{
  gint64 compute = profpipe_intervals_measure (device->compute, start, end);
  gint64 exposed = profpipe_intervals_measure (device->exposed, start, end);
  gint64 busy = profpipe_intervals_measure (device->busy, start, end);

  json_object_set_int_member (object, "compute_ns", compute);
  json_object_set_int_member (object, "communication_ns",
                              profpipe_intervals_measure (device->communication, start, end));
  json_object_set_int_member (object, "exposed_communication_ns", exposed);
  json_object_set_int_member (object, "exposed_copy_ns", busy - compute - exposed);
  json_object_set_int_member (object, "idle_ns", end - start - busy);
}

gboolean
device_next_transfer (const Device *device, const Sources *sources, Transfer *transfer)
{
  while (sources_next (sources, ROLE (TRANSFER), &transfer->event)) {
    if (event_device (transfer->event) == device->id &&
        event_get_field (transfer->event, PROFPIPE_FIELD_PEER_RANK, &transfer->peer) &&
        event_get_field (transfer->event, PROFPIPE_FIELD_BYTES, &transfer->bytes) &&
        transfer->bytes > 0) {
      transfer->transport = event_get_text (transfer->event, PROFPIPE_FIELD_TRANSPORT);
      return TRUE;
    }
  }
  return FALSE;
}
