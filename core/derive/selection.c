/* SPDX-License-Identifier: Apache-2.0 */
/* Narrows a timeline to some of its steps. */
#include "model/links-private.h"
#include "model/segment-private.h"
#include "model/timeline-private.h"

typedef struct {
  gint64 start, end; /* both included */
} Window;

/* What the launches tell of one device's time. */
typedef struct {
  ProfpipeIntervals *kept, *dropped; /* when selected work ran, and when other work did */
  gint64 earlier_end, later_start;   /* of the work launched before and after the window */
  Window work;                       /* from the first selected task to the last */
} Device;

typedef struct {
  ProfpipeTimeline *timeline;
  ProfpipeSegment *segment;
  const ProfpipePlace *places;
  const Window *windows; /* for each track: each process has the steps at its own times */
  GHashTable *devices;
  guint8 *keep;
  guint8 *launched; /* whether a row has a known launch */
} Selection;

gboolean
profpipe_segment_get_selection (ProfpipeSegment *self, gint64 *start, gint64 *end)
{
  const char *first = profpipe_segment_get_attribute (self, "selected-start");
  const char *last = profpipe_segment_get_attribute (self, "selected-end");

  return first != NULL && last != NULL && profpipe_parse_decimal (first, -1, 0, start) &&
         profpipe_parse_decimal (last, -1, 0, end);
}

gboolean
profpipe_timeline_is_selected (ProfpipeTimeline *self)
{
  GPtrArray *segments = profpipe_timeline_get_segments (self);
  gboolean all = TRUE;
  Window window;

  for (guint i = 0; i < segments->len; i++) {
    ProfpipeSegment *segment = segments->pdata[i];
    /* What was derived after the narrowing is narrow by itself. */
    if (segment->parent != NULL)
      return TRUE;
    all &= profpipe_segment_get_selection (segment, &window.start, &window.end);
  }
  return all;
}

static gboolean
contains (Window window, gint64 time)
{
  return time >= window.start && time <= window.end;
}

static void
device_free (gpointer data)
{
  Device *device = data;

  g_object_unref (device->kept);
  g_object_unref (device->dropped);
  g_free (device);
}

/* Returns NULL for a row on the host. */
static Device *
device_of (Selection *selection, guint32 row)
{
  if (profpipe_segment_device_of (selection->segment, row) < 0)
    return NULL;

  guint32 number = selection->places[selection->segment->tracks[row]].device;
  Device *device = g_hash_table_lookup (selection->devices, GUINT_TO_POINTER (number));
  if (device == NULL) {
    device = g_new (Device, 1);
    *device = (Device){ profpipe_intervals_new (),
                        profpipe_intervals_new (),
                        G_MININT64,
                        G_MAXINT64,
                        { G_MAXINT64, G_MININT64 } };
    g_hash_table_insert (selection->devices, GUINT_TO_POINTER (number), device);
  }
  return device;
}

static void
note_work (const Selection *selection, Device *device, guint32 row)
{
  const ProfpipeSegment *segment = selection->segment;

  if (segment->roles[row] != PROFPIPE_ROLE_COMPUTE &&
      segment->roles[row] != PROFPIPE_ROLE_COMMUNICATION)
    return;
  device->work.start = MIN (device->work.start, segment->starts[row]);
  device->work.end = MAX (device->work.end, segment->starts[row] + segment->durations[row]);
}

static void
select_launched (Selection *selection, Device *device, guint32 row, gint64 launch)
{
  gint64 start = selection->segment->starts[row];
  gint64 end = start + selection->segment->durations[row];
  Window window = selection->windows[selection->segment->tracks[row]];

  selection->launched[row] = TRUE;
  selection->keep[row] = contains (window, launch);
  profpipe_intervals_add (selection->keep[row] ? device->kept : device->dropped, start, end);
  if (selection->keep[row])
    note_work (selection, device, row);
  else if (launch < window.start)
    device->earlier_end = MAX (device->earlier_end, end);
  else
    device->later_start = MIN (device->later_start, start);
}

/* A device event without a launch goes with the work that runs when it starts. In a pause, a task
 * goes by the selected time, and a derived row stays only between selected tasks. */
static gboolean
select_unlaunched (const Selection *selection, Device *device, guint32 row)
{
  const ProfpipeSegment *segment = selection->segment;
  /* Durations are rounded, so an event may seem to start a nanosecond before another's end. */
  gint64 time = segment->starts[row] + MIN (segment->durations[row] / 2, 2);

  if (profpipe_intervals_measure (device->kept, time, time + 1) > 0)
    return TRUE;
  if (profpipe_intervals_measure (device->dropped, time, time + 1) > 0)
    return FALSE;
  if (time >= device->work.start && time < device->work.end)
    return TRUE;
  return segment->roles[row] != PROFPIPE_ROLE_DERIVED &&
         contains (selection->windows[segment->tracks[row]], segment->starts[row]) &&
         time >= device->earlier_end && time < device->later_start;
}

static void
select_device_events (Selection *selection, gboolean derived)
{
  const ProfpipeSegment *segment = selection->segment;

  for (guint32 row = 0; row < segment->n_events; row++) {
    Device *device = device_of (selection, row);
    if (device == NULL || selection->launched[row] ||
        segment->kinds[row] == PROFPIPE_KIND_METADATA ||
        (segment->roles[row] == PROFPIPE_ROLE_DERIVED) != derived)
      continue;
    if (segment->kinds[row] == PROFPIPE_KIND_COUNTER) {
      selection->keep[row] |= contains (device->work, segment->starts[row]);
      continue;
    }
    selection->keep[row] = select_unlaunched (selection, device, row);
    if (selection->keep[row])
      note_work (selection, device, row);
  }
}

/* A queue can run a step's calls after the step has ended, so they go with their work. */
static void
select_linked_host_events (Selection *selection)
{
  GPtrArray *sets = profpipe_timeline_get_links (selection->timeline);

  for (guint i = 0; i < sets->len; i++) {
    const ProfpipeLinks *links = sets->pdata[i];
    if (links->from != selection->segment || links->to != selection->segment)
      continue;
    for (const ProfpipeLink *link = links->items;
         link != NULL && link < links->items + links->length; link++) {
      if (links->kind == PROFPIPE_LINK_LAUNCH)
        selection->keep[link->source] = selection->keep[link->target];
      else if (links->kind == PROFPIPE_LINK_HANDOVER)
        selection->keep[link->target] = selection->keep[link->source];
    }
  }
}

static void
select_flows (Selection *selection)
{
  ProfpipeSegment *segment = selection->segment;
  g_autoptr (ProfpipeIndex) slices = profpipe_index_new_for_roles (segment, G_MAXUINT32);

  for (guint32 row = 0; row < segment->n_events; row++) {
    if (segment->kinds[row] != PROFPIPE_KIND_FLOW_START &&
        segment->kinds[row] != PROFPIPE_KIND_FLOW_END)
      continue;
    guint32 slice =
        profpipe_index_find_innermost (slices, segment->tracks[row], segment->starts[row]);
    if (slice != PROFPIPE_NONE)
      selection->keep[row] = selection->keep[slice];
  }
}

/* The host's time from one step to another, up to the start of the next. */
static Window
span_steps (ProfpipeSteps *steps, guint32 first, guint32 last)
{
  Window window = { 0 };
  gint64 next = G_MAXINT64;

  profpipe_steps_get (steps, first, &window.start, NULL, NULL, NULL);
  profpipe_steps_get (steps, last, NULL, &window.end, NULL, NULL);
  if (last + 1 < profpipe_steps_get_length (steps))
    profpipe_steps_get (steps, last + 1, &next, NULL, NULL, NULL);
  window.end = MIN (window.end, next - 1);
  return window;
}

/* The time that one process has for the steps which start in the timeline's window. */
static Window
find_own_window (ProfpipeSteps *all, ProfpipeSteps *own, Window window)
{
  g_autoptr (GHashTable) wanted = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  guint32 first = PROFPIPE_NONE, last = 0;
  gint64 start = 0;

  for (guint32 i = 0; i < profpipe_steps_get_length (all); i++) {
    gint64 id = profpipe_steps_get (all, i, &start, NULL, NULL, NULL);
    if (contains (window, start))
      g_hash_table_add (wanted, g_memdup2 (&id, sizeof id));
  }
  for (guint32 i = 0; i < profpipe_steps_get_length (own); i++) {
    gint64 id = profpipe_steps_get (own, i, NULL, NULL, NULL, NULL);
    if (g_hash_table_remove (wanted, &id)) {
      first = MIN (first, i);
      last = i;
    }
  }
  return first != PROFPIPE_NONE ? span_steps (own, first, last)
                                : (Window){ G_MAXINT64, G_MININT64 };
}

static Window *
find_track_windows (ProfpipeTimeline *timeline, ProfpipeSegment *segment, Window window)
{
  g_autoptr (GHashTable) known = g_hash_table_new (NULL, NULL);
  ProfpipeSteps *all = profpipe_timeline_get_steps (timeline);
  Window *windows = g_new0 (Window, (gsize) segment->track_list->len + 1);

  g_hash_table_insert (known, all, &window);
  for (guint32 track = 0; track < segment->track_list->len; track++) {
    ProfpipeSteps *own = profpipe_timeline_get_track_steps (timeline, segment, track);
    const Window *found = g_hash_table_lookup (known, own);

    windows[track] = found != NULL ? *found : find_own_window (all, own, window);
    g_hash_table_insert (known, own, &windows[track]);
  }
  return windows;
}

static ProfpipeSegment *
narrow_segment (ProfpipeTimeline *timeline, ProfpipeSegment *segment, Window window)
{
  g_autofree Window *windows = find_track_windows (timeline, segment, window);
  g_autoptr (GHashTable) devices = g_hash_table_new_full (NULL, NULL, NULL, device_free);
  profpipe_autostorage guint8 *keep = profpipe_storage_new (guint8, (gsize) segment->n_events + 1);
  profpipe_autostorage guint8 *launched =
      profpipe_storage_new (guint8, (gsize) segment->n_events + 1);
  Selection selection = { timeline, segment, profpipe_timeline_peek_places (timeline, segment),
                          windows,  devices, keep,
                          launched };

  for (guint32 row = 0; row < segment->n_events; row++) {
    Device *device = device_of (&selection, row);
    gint64 launch = 0;
    if (device != NULL && profpipe_event_exists (profpipe_timeline_find_issuer (
                              timeline, profpipe_event_at (&segment->columns, row), &launch)))
      select_launched (&selection, device, row, launch);
    else
      keep[row] = segment->kinds[row] == PROFPIPE_KIND_METADATA ||
                  contains (windows[segment->tracks[row]], segment->starts[row]);
  }
  select_device_events (&selection, FALSE);
  select_device_events (&selection, TRUE);
  select_linked_host_events (&selection);
  select_flows (&selection);

  ProfpipeSegment *subset = profpipe_segment_new_subset (segment, keep);
  g_hash_table_insert (subset->attributes, g_strdup ("selected-start"),
                       g_strdup_printf ("%" G_GINT64_FORMAT, window.start));
  g_hash_table_insert (subset->attributes, g_strdup ("selected-end"),
                       g_strdup_printf ("%" G_GINT64_FORMAT, window.end));
  return subset;
}

/* Marks are no events, so they do not go with the subsets. */
static ProfpipeStepMarks *
narrow_marks (ProfpipeTimeline *timeline, Window window)
{
  const ProfpipeStepMarks *all = timeline->step_marks;
  ProfpipeStepMarks *kept = profpipe_step_marks_new (all->inferred, all->basis);
  g_autoptr (GHashTable) windows = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  for (guint i = 0; i < all->length; i++) {
    ProfpipeStepMark mark = all->marks[i];
    ProfpipeSegment *segment = profpipe_timeline_find_current (timeline, mark.segment);

    if (segment == NULL)
      continue;
    if (!g_hash_table_contains (windows, segment))
      g_hash_table_insert (windows, segment, find_track_windows (timeline, segment, window));

    ProfpipeSteps *own = profpipe_timeline_get_track_steps (timeline, segment, mark.track);
    guint32 place = profpipe_steps_find_on_host (own, mark.step.host_start);
    const Window *of_tracks = g_hash_table_lookup (windows, segment);
    if (place == PROFPIPE_NONE || !contains (of_tracks[mark.track], mark.step.host_start))
      continue;
    mark.step.id = profpipe_steps_at (own, place)->id;
    profpipe_step_marks_append (kept, &mark);
  }
  return kept;
}

static gboolean
find_window (ProfpipeTimeline *self, guint first, guint last, Window *window, GError **error)
{
  GPtrArray *segments = profpipe_timeline_get_segments (self);

  for (guint i = 0; i < segments->len; i++)
    if (profpipe_segment_get_selection (segments->pdata[i], &window->start, &window->end))
      return TRUE;

  ProfpipeSteps *steps = profpipe_timeline_get_steps (self);
  guint32 n_steps = profpipe_steps_get_length (steps);
  if (n_steps == 0 && self->step_marks != NULL && self->step_marks->basis != NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED,
                 "step %u was asked for, but nothing in the capture matches the step marker '%s'",
                 last, self->step_marks->basis);
    return FALSE;
  }
  if (n_steps == 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED,
                 "step %u was asked for, but the capture marks 0 steps and none were inferred; "
                 "--step-marker names a range of your own",
                 last);
    return FALSE;
  }
  if (last > n_steps) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED,
                 "step %u was asked for, but the capture %s %u step%s (they count from 1)", last,
                 steps->inferred ? "repeats in" : "marks", n_steps, n_steps == 1 ? "" : "s");
    return FALSE;
  }

  *window = span_steps (steps, first - 1, last - 1);
  return TRUE;
}

GPtrArray *
profpipe_timeline_select_steps (ProfpipeTimeline *self, guint first, guint last, GError **error)
{
  g_return_val_if_fail (first >= 1 && first <= last, NULL);

  GPtrArray *segments = profpipe_timeline_get_segments (self);
  g_autoptr (GPtrArray) subsets = g_ptr_array_new_with_free_func (g_object_unref);
  Window window;
  Window own;

  if (profpipe_timeline_is_selected (self))
    return g_steal_pointer (&subsets);
  if (!find_window (self, first, last, &window, error))
    return NULL;
  for (guint i = 0; i < segments->len; i++)
    if (!profpipe_segment_get_selection (segments->pdata[i], &own.start, &own.end))
      g_ptr_array_add (subsets, narrow_segment (self, segments->pdata[i], window));
  if (self->step_marks != NULL)
    g_ptr_array_add (subsets, narrow_marks (self, window));
  return g_steal_pointer (&subsets);
}
