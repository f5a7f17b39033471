/* SPDX-License-Identifier: Apache-2.0 */
/* Finds the steps of each process, and the time in which each step's device work ran. */
#include "model/links-private.h"
#include "model/segment-private.h"
#include "model/timeline-private.h"

#include <string.h>

/* A process, or a device, that marks steps. */
typedef struct {
  ProfpipeSteps *ranges;
  GArray *work_ends; /* for each of them */
  ProfpipeSteps *steps;
} Marker;

typedef struct {
  ProfpipeTimeline *timeline;
  GPtrArray *all;
  GHashTable
      *by_place; /* by the number of a process, of a device that it drives, or of an origin */
} Markers;

static void
marker_free (gpointer data)
{
  Marker *marker = data;

  g_object_unref (marker->ranges);
  g_array_unref (marker->work_ends);
  g_free (marker);
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  return PROFPIPE_COMPARE (profpipe_event_get_start (*(const ProfpipeEvent *) a),
                           profpipe_event_get_start (*(const ProfpipeEvent *) b));
}

static gint64
id_from_name (const char *name, gint64 fallback)
{
  const char *digits = name + strlen (name);
  gint64 id = 0;

  while (digits > name && g_ascii_isdigit (digits[-1]))
    digits--;
  return profpipe_parse_decimal (digits, -1, 0, &id) ? id : fallback;
}

static Marker *
find_marker (const Markers *self, guint32 place)
{
  return g_hash_table_lookup (self->by_place, GUINT_TO_POINTER (place));
}

static void
claim_place (Markers *self, guint32 place, Marker *marker)
{
  if (find_marker (self, place) == NULL)
    g_hash_table_insert (self->by_place, GUINT_TO_POINTER (place), marker);
}

static void
add_range (Markers *self, ProfpipeEvent range)
{
  const ProfpipePlace *place = profpipe_timeline_place_of (self->timeline, range);
  Marker *marker = find_marker (self, place->process);
  gint64 start = profpipe_event_get_start (range), end = profpipe_event_get_end (range);

  if (marker == NULL) {
    marker = g_new (Marker, 1);
    *marker = (Marker){ profpipe_steps_new (), g_array_new (FALSE, FALSE, sizeof end), NULL };
    g_ptr_array_add (self->all, marker);
    claim_place (self, place->process, marker);
    claim_place (self, place->origin, marker);
  }
  g_array_append_val (marker->work_ends, end);
  profpipe_steps_add (marker->ranges,
                      id_from_name (profpipe_event_get_name (range), marker->work_ends->len), start,
                      end, start, end);
}

static void
collect_ranges (Markers *self, gboolean on_device)
{
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (ProfpipeEvent));

  for (ProfpipeEvent range = { 0 }; profpipe_timeline_next (
           self->timeline, PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_STEP), PROFPIPE_WALK_SLICES, &range);)
    if ((profpipe_event_get_device (range) >= 0) == on_device)
      g_array_append_val (ranges, range);
  g_array_sort (ranges, compare_starts);
  for (guint i = 0; i < ranges->len; i++)
    add_range (self, g_array_index (ranges, ProfpipeEvent, i));
}

/* A runtime's calls may lie in another process than the framework's steps. */
static Marker *
find_driver (Markers *self, ProfpipeEvent issuer, ProfpipeEvent work)
{
  if (self->all->len == 1)
    return self->all->pdata[0];

  const ProfpipePlace *place = profpipe_timeline_place_of (self->timeline, issuer);
  Marker *marker = find_marker (self, place->process);
  if (marker == NULL)
    return find_marker (self, place->origin);
  claim_place (self, profpipe_timeline_place_of (self->timeline, work)->device, marker);
  return marker;
}

static void
extend_to_work (Markers *self, guint part)
{
  const ProfpipeSegment *segment = self->timeline->segments->pdata[part];
  const guint8 *strays = profpipe_timeline_peek_strays (self->timeline, part);

  for (ProfpipeEvent work = { &segment->columns, 0 }; work.row < segment->n_events; work.row++) {
    if (segment->kinds[work.row] != PROFPIPE_KIND_SLICE ||
        profpipe_segment_device_of (segment, work.row) < 0 || (strays != NULL && strays[work.row]))
      continue;

    gint64 issued = 0;
    ProfpipeEvent issuer = profpipe_timeline_find_issuer (self->timeline, work, &issued);
    Marker *marker = profpipe_event_exists (issuer) ? find_driver (self, issuer, work) : NULL;
    guint32 step =
        marker != NULL ? profpipe_steps_find_on_host (marker->ranges, issued) : PROFPIPE_NONE;
    if (step != PROFPIPE_NONE) {
      gint64 *end = &g_array_index (marker->work_ends, gint64, step);
      *end = MAX (*end, profpipe_event_get_end (work));
    }
  }
}

static ProfpipeSteps *
make_windows (const Marker *marker)
{
  ProfpipeSteps *steps = profpipe_steps_new ();
  gint64 previous_end = G_MININT64;

  for (guint32 i = 0; i < marker->work_ends->len; i++) {
    gint64 host_start = 0, host_end = 0;
    gint64 id = profpipe_steps_get (marker->ranges, i, &host_start, &host_end, NULL, NULL);
    gint64 start = MAX (host_start, previous_end);

    previous_end = MAX (start, g_array_index (marker->work_ends, gint64, i));
    profpipe_steps_add (steps, id, host_start, host_end, start, previous_end);
  }
  return steps;
}

static void
keep_own_steps (gpointer place, gpointer marker, gpointer own_steps)
{
  g_hash_table_insert (own_steps, place, g_object_ref (((Marker *) marker)->steps));
}

ProfpipeSteps *
profpipe_timeline_derive_steps (ProfpipeTimeline *self)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func (marker_free);
  g_autoptr (GHashTable) by_place = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) lists = g_ptr_array_new_with_free_func (g_object_unref);
  Markers markers = { self, all, by_place };

  collect_ranges (&markers, FALSE);
  for (guint part = 0; all->len > 0 && part < self->segments->len; part++)
    extend_to_work (&markers, part);
  /* Steps that the device itself marked are their own windows. */
  if (all->len == 0)
    collect_ranges (&markers, TRUE);
  for (guint i = 0; i < all->len; i++) {
    Marker *marker = all->pdata[i];

    marker->steps = make_windows (marker);
    g_ptr_array_add (lists, marker->steps);
  }
  if (all->len > 1) {
    self->own_steps = g_hash_table_new_full (NULL, NULL, NULL, g_object_unref);
    g_hash_table_foreach (by_place, keep_own_steps, self->own_steps);
  }
  return profpipe_steps_merge ((ProfpipeSteps *const *) lists->pdata, lists->len);
}

/* The tasks that a step issued first and last. */
typedef struct {
  gint64 first_issue, first_start;
  gint64 last_issue, last_end;
} Work;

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

ProfpipeSteps *
profpipe_steps_new_for_work (ProfpipeSteps *marked, ProfpipeLinks *issued)
{
  g_return_val_if_fail (PROFPIPE_IS_STEPS (marked) && PROFPIPE_IS_LINKS (issued), NULL);

  guint32 n_steps = profpipe_steps_get_length (marked);
  ProfpipeSteps *steps = profpipe_steps_new ();
  g_autofree Work *works = g_new0 (Work, n_steps);
  gint64 start = 0, end = 0;

  for (guint32 i = 0; i < n_steps; i++) {
    profpipe_steps_get (marked, i, &start, &end, NULL, NULL);
    works[i] = (Work){ G_MAXINT64, start, G_MININT64, end };
  }
  for (gsize i = 0; i < issued->length; i++) {
    const ProfpipeLink *link = &issued->items[i];
    ProfpipeEvent task = { &issued->to->columns, link->target };
    guint32 step = profpipe_steps_find_on_host (marked, link->time);

    if (step < n_steps && !profpipe_is_unstamped (profpipe_event_get_start (task),
                                                  profpipe_event_get_duration (task)))
      note_task (&works[step], link->time, profpipe_event_get_start (task),
                 profpipe_event_get_end (task));
  }
  for (guint32 i = 0; i < n_steps; i++) {
    gint64 id = profpipe_steps_get (marked, i, &start, &end, NULL, NULL);
    profpipe_steps_add (steps, id, start, end, works[i].first_start, MAX (end, works[i].last_end));
  }
  return steps;
}

ProfpipeSteps *
profpipe_steps_mend (ProfpipeSteps *given, gint64 first_work)
{
  ProfpipeSteps *steps = profpipe_steps_new ();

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
ProfpipeSteps *
profpipe_steps_widen (ProfpipeSteps *given)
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
