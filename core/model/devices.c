/* SPDX-License-Identifier: Apache-2.0 */
/* Sorts a timeline's work by rank, node and device. */
#include "model/device-private.h"

#include <string.h>

struct _ProfpipeDevices {
  GObject parent_instance;

  ProfpipeTimeline *timeline;
  GPtrArray *all;
  ProfpipeDevice *busiest;
  ProfpipeSteps *steps;
};

typedef struct {
  ProfpipeTimeline *timeline;
  GHashTable *by_place, *drivers;
  ProfpipeDevice *device; /* of the last work */
  ProfpipeEvent last_work;
  const guint8 *strays;          /* of its segment */
  ProfpipeEvent last_sources[2]; /* its launch and its operator, which mostly keep their threads */
} Sorter;

G_DEFINE_FINAL_TYPE (ProfpipeDevices, profpipe_devices, G_TYPE_OBJECT)

static void
profpipe_devices_finalize (GObject *object)
{
  ProfpipeDevices *self = PROFPIPE_DEVICES (object);

  g_ptr_array_unref (self->all);
  g_clear_object (&self->steps);
  g_clear_object (&self->timeline);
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
  self->all = g_ptr_array_new_with_free_func (g_object_unref);
}

static void
turn_to_device (Sorter *sorter, ProfpipeEvent work)
{
  if (work.columns == sorter->last_work.columns &&
      profpipe_event_get_track (work) == profpipe_event_get_track (sorter->last_work))
    return;

  const ProfpipePlace *place = profpipe_timeline_place_of (sorter->timeline, work);
  sorter->last_work = work;
  sorter->strays = profpipe_timeline_peek_strays (
      sorter->timeline, profpipe_timeline_find_part (sorter->timeline, work.columns->segment));
  if (sorter->device != NULL && sorter->device->place->device == place->device)
    return;
  memset (sorter->last_sources, 0, sizeof sorter->last_sources);
  sorter->device = g_hash_table_lookup (sorter->by_place, GUINT_TO_POINTER (place->device));
  if (sorter->device != NULL)
    return;

  ProfpipeDevice *device = sorter->device = g_object_new (PROFPIPE_TYPE_DEVICE, NULL);
  device->timeline = g_object_ref (sorter->timeline);
  device->place = place;
  device->number = MAX (profpipe_event_get_device (work), 0);
  device->all_drivers = g_hash_table_ref (sorter->drivers);
  g_hash_table_insert (sorter->by_place, GUINT_TO_POINTER (place->device), device);
}

/* Notes the process from which a link leads to some work, and tells whether there is one. */
static gboolean
note_driver (Sorter *sorter, ProfpipeLinkKind kind, ProfpipeEvent work)
{
  ProfpipeEvent source = profpipe_timeline_follow (sorter->timeline, kind, work, NULL);
  ProfpipeEvent *last = &sorter->last_sources[kind == PROFPIPE_LINK_OPERATOR];

  if (!profpipe_event_exists (source))
    return FALSE;
  if (source.columns != last->columns ||
      profpipe_event_get_track (source) != profpipe_event_get_track (*last)) {
    gpointer process =
        GUINT_TO_POINTER (profpipe_timeline_place_of (sorter->timeline, source)->process);

    g_hash_table_add (sorter->drivers, process);
    g_hash_table_add (sorter->device->drivers, process);
    *last = source;
  }
  return TRUE;
}

static void
add_work (Sorter *sorter, ProfpipeEvent work)
{
  gboolean is_kernel = profpipe_event_get_role (work) != PROFPIPE_ROLE_COPY;

  /* A kernel ran on a device even if its source does not say on which. */
  if (!is_kernel && profpipe_event_get_device (work) < 0)
    return;
  turn_to_device (sorter, work);

  ProfpipeDevice *device = sorter->device;
  ProfpipeStray stray = sorter->strays != NULL ? sorter->strays[work.row] : PROFPIPE_STRAY_NONE;
  gboolean launched = note_driver (sorter, PROFPIPE_LINK_LAUNCH, work);
  gint64 time = profpipe_event_get_start (work);

  launched |= note_driver (sorter, PROFPIPE_LINK_OPERATOR, work);
  device->kernels += is_kernel;
  device->launchless += is_kernel && !launched;
  if (stray == PROFPIPE_STRAY_NONE) {
    profpipe_storage_append (device->work, device->n_work, work);
  } else if (stray == PROFPIPE_STRAY_OVERRUN) {
    g_array_append_val (device->overruns, time);
  } else if (stray == PROFPIPE_STRAY_EARLY || stray == PROFPIPE_STRAY_LATE) {
    profpipe_timeline_find_launch (sorter->timeline, work, &time);
    g_array_append_val (device->stray_launches, time);
  }
}

static void
keep_if_working (gpointer place, gpointer value, gpointer all)
{
  ProfpipeDevice *device = value;

  if (device->n_work > 0)
    g_ptr_array_add (all, g_object_ref (device));
}

static int
compare_devices (gconstpointer a, gconstpointer b)
{
  const ProfpipeDevice *first = *(ProfpipeDevice *const *) a,
                       *second = *(ProfpipeDevice *const *) b;
  int order = PROFPIPE_COMPARE (first->place->rank, second->place->rank);

  if (order == 0)
    order = strcmp (first->place->node, second->place->node);
  return order != 0 ? order : PROFPIPE_COMPARE (first->number, second->number);
}

static void
collect_devices (ProfpipeDevices *self)
{
  g_autoptr (GHashTable) by_place = g_hash_table_new_full (NULL, NULL, NULL, g_object_unref);
  g_autoptr (GHashTable) drivers = g_hash_table_new (NULL, NULL);
  Sorter sorter = { .timeline = self->timeline, .by_place = by_place, .drivers = drivers };

  for (ProfpipeEvent work = { 0 };
       profpipe_timeline_next (self->timeline, PROFPIPE_WORK_ROLES, PROFPIPE_WALK_STRAYS, &work);)
    add_work (&sorter, work);
  g_hash_table_foreach (by_place, keep_if_working, self->all);
  g_ptr_array_sort (self->all, compare_devices);
}

/* Devices that one process drives share their steps. */
static void
give_steps (ProfpipeDevices *self, gint64 first_work)
{
  g_autoptr (GHashTable) peers = g_hash_table_new (NULL, NULL);
  ProfpipeSteps *all = profpipe_timeline_get_steps (self->timeline);

  for (guint i = 0; i < self->all->len; i++) {
    ProfpipeDevice *device = self->all->pdata[i];
    ProfpipeSteps *own = profpipe_timeline_get_track_steps (
        self->timeline, profpipe_event_get_segment (device->work[0]),
        profpipe_event_get_track (device->work[0]));
    const ProfpipeDevice *peer = g_hash_table_lookup (peers, own);

    device->recorded_steps =
        peer != NULL ? g_object_ref (peer->recorded_steps) : profpipe_steps_mend (own, first_work);
    device->steps =
        peer != NULL ? g_object_ref (peer->steps) : profpipe_steps_widen (device->recorded_steps);
    g_hash_table_insert (peers, own, device);
  }

  g_autoptr (ProfpipeSteps) mended = profpipe_steps_mend (all, first_work);
  g_autoptr (ProfpipeSteps) widened = profpipe_steps_widen (mended);
  ProfpipeSteps *lists[] = { self->busiest != NULL ? self->busiest->steps : widened, widened };
  self->steps = profpipe_steps_merge (lists, self->timeline->own_steps != NULL ? 2 : 1);
}

static void
give_labels (GPtrArray *all)
{
  gboolean ranks_differ = FALSE, nodes_differ = FALSE;

  for (guint i = 1; i < all->len; i++) {
    const ProfpipeDevice *first = all->pdata[0], *device = all->pdata[i];

    ranks_differ |= device->place->rank != first->place->rank;
    nodes_differ |= strcmp (device->place->node, first->place->node) != 0;
  }
  for (guint i = 0; all->len > 1 && i < all->len; i++) {
    ProfpipeDevice *device = all->pdata[i];

    if (ranks_differ && device->place->rank >= 0)
      device->label = g_strdup_printf ("Rank %d, device %d", device->place->rank, device->number);
    else if (nodes_differ && *device->place->node != '\0')
      device->label = g_strdup_printf ("Node %s, device %d", device->place->node, device->number);
    else
      device->label = g_strdup_printf ("Device %d", device->number);
  }
}

ProfpipeDevices *
profpipe_devices_new (ProfpipeTimeline *timeline)
{
  g_return_val_if_fail (PROFPIPE_IS_TIMELINE (timeline), NULL);

  ProfpipeDevices *self = g_object_new (PROFPIPE_TYPE_DEVICES, NULL);
  gint64 first_work = G_MAXINT64, most_busy = -1;

  self->timeline = g_object_ref (timeline);
  collect_devices (self);
  for (guint i = 0; i < self->all->len; i++) {
    ProfpipeDevice *device = self->all->pdata[i];

    profpipe_device_finish (device);
    first_work = MIN (first_work, device->start);

    gint64 busy = self->all->len > 1
                      ? profpipe_intervals_measure (
                            profpipe_device_get_intervals (device, PROFPIPE_ACTIVITY_BUSY),
                            G_MININT64, G_MAXINT64)
                      : 0;
    if (busy > most_busy)
      self->busiest = device;
    most_busy = MAX (most_busy, busy);
  }
  give_steps (self, first_work);
  give_labels (self->all);
  return self;
}

ProfpipeDevices *
profpipe_context_get_devices (ProfpipeContext *self)
{
  g_autoptr (GPtrArray) products = profpipe_context_list (self, PROFPIPE_PRODUCT_BREAKDOWN);
  gpointer last = products != NULL && products->len > 0 ? products->pdata[products->len - 1] : NULL;

  return PROFPIPE_IS_DEVICES (last) ? last : NULL;
}

ProfpipeTimeline *
profpipe_devices_get_timeline (ProfpipeDevices *self)
{
  g_return_val_if_fail (PROFPIPE_IS_DEVICES (self), NULL);

  return self->timeline;
}

GPtrArray *
profpipe_devices_list (ProfpipeDevices *self)
{
  g_return_val_if_fail (PROFPIPE_IS_DEVICES (self), NULL);

  return self->all;
}

ProfpipeDevice *
profpipe_devices_get_busiest (ProfpipeDevices *self)
{
  g_return_val_if_fail (PROFPIPE_IS_DEVICES (self), NULL);

  return self->busiest;
}

ProfpipeSteps *
profpipe_devices_get_steps (ProfpipeDevices *self)
{
  g_return_val_if_fail (PROFPIPE_IS_DEVICES (self), NULL);

  return self->steps;
}
