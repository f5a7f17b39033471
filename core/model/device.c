/* SPDX-License-Identifier: Apache-2.0 */
#include "model/device-private.h"

#include "model/segment-private.h"

G_DEFINE_FINAL_TYPE (ProfpipeDevice, profpipe_device, G_TYPE_OBJECT)

static void
profpipe_device_finalize (GObject *object)
{
  ProfpipeDevice *self = PROFPIPE_DEVICE (object);

  profpipe_storage_free (self->work);
  g_hash_table_unref (self->drivers);
  g_clear_pointer (&self->all_drivers, g_hash_table_unref);
  g_array_unref (self->overruns);
  g_array_unref (self->stray_launches);
  for (gsize i = 0; i < PROFPIPE_N_ACTIVITIES; i++)
    g_clear_object (&self->activities[i]);
  g_clear_object (&self->recorded_steps);
  g_clear_object (&self->steps);
  g_clear_object (&self->timeline);
  g_free (self->label);
  G_OBJECT_CLASS (profpipe_device_parent_class)->finalize (object);
}

static void
profpipe_device_class_init (ProfpipeDeviceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_device_finalize;
}

static void
profpipe_device_init (ProfpipeDevice *self)
{
  self->drivers = g_hash_table_new (NULL, NULL);
  self->overruns = g_array_new (FALSE, FALSE, sizeof (gint64));
  self->stray_launches = g_array_new (FALSE, FALSE, sizeof (gint64));
}

/* Work that starts together keeps its order. */
static void
sort_work (ProfpipeDevice *self)
{
  gsize n_sorted = 1;

  while (n_sorted < self->n_work && profpipe_event_get_start (self->work[n_sorted - 1]) <=
                                        profpipe_event_get_start (self->work[n_sorted]))
    n_sorted++;
  if (n_sorted >= self->n_work)
    return;

  profpipe_autostorage ProfpipeEvent *unsorted = self->work;
  profpipe_autostorage gint64 *starts = profpipe_storage_new (gint64, self->n_work);
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, self->n_work);

  for (gsize i = 0; i < self->n_work; i++) {
    starts[i] = profpipe_event_get_start (unsorted[i]);
    order[i] = i;
  }
  profpipe_sort_rows (order, self->n_work, starts);
  self->work = profpipe_storage_new (ProfpipeEvent, self->n_work);
  for (gsize i = 0; i < self->n_work; i++)
    self->work[i] = unsorted[order[i]];
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return PROFPIPE_COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

/* Drops the times before a moment from the front of a sorted list, and tells if there were any. */
static gboolean
pass_times (const GArray *times, guint *next, gint64 time)
{
  guint first = *next;

  while (*next < times->len && g_array_index (times, gint64, *next) < time)
    ++*next;
  return *next > first;
}

/* A stray really ran in the pause before the work that followed it. */
static ProfpipeIntervals *
find_doubtful (ProfpipeDevice *self)
{
  ProfpipeIntervals *doubtful = profpipe_intervals_new ();
  gint64 busy_until = self->start;
  guint overrun = 0, early = 0;

  g_array_sort (self->overruns, compare_times);
  g_array_sort (self->stray_launches, compare_times);
  for (gsize i = 0;
       i < self->n_work && (overrun < self->overruns->len || early < self->stray_launches->len);
       i++) {
    gint64 start = profpipe_event_get_start (self->work[i]), launched = G_MININT64;
    gboolean follows = pass_times (self->overruns, &overrun, start);

    profpipe_timeline_find_launch (self->timeline, self->work[i], &launched);
    if (pass_times (self->stray_launches, &early, launched) || follows)
      profpipe_intervals_add (doubtful, busy_until, start);
    busy_until = MAX (busy_until, profpipe_event_get_end (self->work[i]));
  }
  return doubtful;
}

/* How much of a pause was lost is not known, so all of it goes. */
static ProfpipeIntervals *
find_unrecorded (ProfpipeDevice *self)
{
  g_autoptr (ProfpipeIntervals) lost = profpipe_intervals_new ();
  ProfpipeIntervals *pauses = profpipe_intervals_new ();

  for (guint i = 0; i < self->timeline->segments->len; i++) {
    const GArray *times = ((ProfpipeSegment *) self->timeline->segments->pdata[i])->unrecorded;

    for (guint j = 0; j < times->len; j += 2)
      profpipe_intervals_add (lost, g_array_index (times, gint64, j),
                              g_array_index (times, gint64, j + 1));
  }
  if (profpipe_intervals_measure (lost, self->start, self->end) == 0)
    return pauses;

  /* Work without a duration also ends a pause. */
  gint64 busy_until = self->start;
  for (const ProfpipeEvent *work = self->work; work < self->work + self->n_work; work++) {
    gint64 start = profpipe_event_get_start (*work);

    if (start > busy_until && profpipe_intervals_measure (lost, busy_until, start) > 0)
      profpipe_intervals_add (pauses, busy_until, start);
    busy_until = MAX (busy_until, profpipe_event_get_end (*work));
  }
  return pauses;
}

void
profpipe_device_finish (ProfpipeDevice *self)
{
  sort_work (self);
  self->start = self->end = profpipe_event_get_start (self->work[0]);
  for (const ProfpipeEvent *work = self->work; work < self->work + self->n_work; work++) {
    self->end = MAX (self->end, profpipe_event_get_end (*work));
    self->roles |= PROFPIPE_ROLE_BIT (profpipe_event_get_role (*work));
  }
}

static void
find_activities (ProfpipeDevice *self)
{
  ProfpipeIntervals **sets = self->activities;
  ProfpipeIntervals *compute = sets[PROFPIPE_ACTIVITY_COMPUTE] = profpipe_intervals_new ();
  ProfpipeIntervals *communication = sets[PROFPIPE_ACTIVITY_COMMUNICATION] =
      profpipe_intervals_new ();
  guint32 roles = self->roles;

  /* Sets that are equal are one. */
  ProfpipeIntervals *busy = sets[PROFPIPE_ACTIVITY_BUSY] =
      roles == PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COMPUTE) ? g_object_ref (compute)
                                                         : profpipe_intervals_new ();
  for (const ProfpipeEvent *work = self->work; work < self->work + self->n_work; work++) {
    gint64 start = profpipe_event_get_start (*work), end = profpipe_event_get_end (*work);

    if (busy != compute)
      profpipe_intervals_add (busy, start, end);
    if (profpipe_event_get_role (*work) == PROFPIPE_ROLE_COMPUTE)
      profpipe_intervals_add (compute, start, end);
    else if (profpipe_event_get_role (*work) == PROFPIPE_ROLE_COMMUNICATION)
      profpipe_intervals_add (communication, start, end);
  }
  sets[PROFPIPE_ACTIVITY_EXPOSED] =
      profpipe_intervals_combine (communication, PROFPIPE_SET_DIFFERENCE, compute);
  sets[PROFPIPE_ACTIVITY_RUNNING] =
      roles & PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COMMUNICATION)
          ? profpipe_intervals_combine (communication, PROFPIPE_SET_UNION, compute)
          : g_object_ref (compute);
  sets[PROFPIPE_ACTIVITY_DOUBTFUL] = find_doubtful (self);
  sets[PROFPIPE_ACTIVITY_UNRECORDED] = find_unrecorded (self);
}

int
profpipe_device_get_number (ProfpipeDevice *self)
{
  g_return_val_if_fail (PROFPIPE_IS_DEVICE (self), -1);

  return self->number;
}

int
profpipe_device_get_rank (ProfpipeDevice *self)
{
  g_return_val_if_fail (PROFPIPE_IS_DEVICE (self), -1);

  return self->place->rank;
}

const char *
profpipe_device_get_node (ProfpipeDevice *self)
{
  g_return_val_if_fail (PROFPIPE_IS_DEVICE (self), "");

  return self->place->node;
}

const char *
profpipe_device_get_fact (ProfpipeDevice *self, ProfpipeDeviceFact fact)
{
  g_return_val_if_fail (PROFPIPE_IS_DEVICE (self), NULL);

  const char *value = NULL;
  for (guint i = 0; value == NULL && i < self->timeline->segments->len; i++)
    value = profpipe_segment_get_device_fact (self->timeline->segments->pdata[i], self->place->node,
                                              self->number, fact);
  return value;
}

void
profpipe_device_get_span (ProfpipeDevice *self, gint64 *start, gint64 *end)
{
  g_return_if_fail (PROFPIPE_IS_DEVICE (self) && start != NULL && end != NULL);

  *start = self->start;
  *end = self->end;
}

gint64
profpipe_device_count_kernels (ProfpipeDevice *self, gint64 *launchless)
{
  g_return_val_if_fail (PROFPIPE_IS_DEVICE (self), 0);

  if (launchless != NULL)
    *launchless = self->launchless;
  return self->kernels;
}

ProfpipeIntervals *
profpipe_device_get_intervals (ProfpipeDevice *self, ProfpipeActivity activity)
{
  g_return_val_if_fail (PROFPIPE_IS_DEVICE (self) && activity < PROFPIPE_N_ACTIVITIES, NULL);

  if (g_once_init_enter (&self->has_activities)) {
    find_activities (self);
    g_once_init_leave (&self->has_activities, 1);
  }
  return self->activities[activity];
}

ProfpipeSteps *
profpipe_device_get_steps (ProfpipeDevice *self)
{
  g_return_val_if_fail (PROFPIPE_IS_DEVICE (self), NULL);

  return self->steps;
}

ProfpipeSteps *
profpipe_device_get_recorded_steps (ProfpipeDevice *self)
{
  g_return_val_if_fail (PROFPIPE_IS_DEVICE (self), NULL);

  return self->recorded_steps;
}

ProfpipeWalk *
profpipe_device_walk (ProfpipeDevice *self)
{
  g_return_val_if_fail (PROFPIPE_IS_DEVICE (self), NULL);

  return profpipe_walk_new_for_events (self->timeline, self, self->work, self->n_work);
}

const ProfpipeEvent *
profpipe_device_peek_work (ProfpipeDevice *self, gsize *n_events)
{
  g_return_val_if_fail (PROFPIPE_IS_DEVICE (self), NULL);

  *n_events = self->n_work;
  return self->work;
}

static gboolean
differ (const ProfpipePlace *first, const ProfpipePlace *second)
{
  return (first->rank != second->rank && first->rank >= 0 && second->rank >= 0) ||
         (*first->node != '\0' && *second->node != '\0' &&
          !g_str_equal (first->node, second->node));
}

gboolean
profpipe_device_has_track (ProfpipeDevice *self, ProfpipeSegment *segment, guint32 track)
{
  g_return_val_if_fail (self != NULL && profpipe_timeline_find_part (self->timeline, segment) <
                                            self->timeline->segments->len,
                        FALSE);
  g_return_val_if_fail (track < segment->track_list->len, FALSE);

  const ProfpipePlace *place = &profpipe_timeline_peek_places (self->timeline, segment)[track];
  gpointer process = GUINT_TO_POINTER (place->process);
  if (profpipe_segment_get_track_device (segment, track) >= 0)
    return place->device == self->place->device;
  if (g_hash_table_contains (self->all_drivers, process))
    return g_hash_table_contains (self->drivers, process);
  return place->origin == self->place->origin || !differ (place, self->place);
}
