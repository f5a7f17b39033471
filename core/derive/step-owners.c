/* SPDX-License-Identifier: Apache-2.0 */
/* Finds the steps of each process, and the time in which each step's device work ran. */
#include "model/segment-private.h"
#include "model/timeline-private.h"

#include <string.h>

/* An idle device starts work sooner than this after its launch, in nanoseconds. */
#define LONGEST_LAUNCH 1000000

/* A process, or a device, that has steps. */
typedef struct {
  ProfpipeSteps *steps;
  gboolean is_device;
  ProfpipeEvent first_work;           /* of its first step */
  gboolean works_last, works_earlier; /* whether anything happens in its last step, or another */
} Owner;

typedef struct {
  ProfpipeTimeline *timeline;
  GPtrArray *all;
  GHashTable *by_place; /* by the number of a process, of a device it drives, or of an origin */
} Owners;

static void
owner_free (gpointer data)
{
  g_object_unref (((Owner *) data)->steps);
  g_free (data);
}

static Owners
owners_make (ProfpipeTimeline *timeline)
{
  return (Owners){ timeline, g_ptr_array_new_with_free_func (owner_free),
                   g_hash_table_new (NULL, NULL) };
}

static void
owners_clear (Owners *self)
{
  g_ptr_array_unref (self->all);
  g_hash_table_unref (self->by_place);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Owners, owners_clear)

static Owner *
add_owner (Owners *self)
{
  Owner *owner = g_new0 (Owner, 1);

  owner->steps = profpipe_steps_new ();
  g_ptr_array_add (self->all, owner);
  return owner;
}

static Owner *
find_owner (const Owners *self, guint32 place)
{
  return g_hash_table_lookup (self->by_place, GUINT_TO_POINTER (place));
}

static void
claim_place (Owners *self, guint32 place, Owner *owner)
{
  if (find_owner (self, place) == NULL)
    g_hash_table_insert (self->by_place, GUINT_TO_POINTER (place), owner);
}

static void
add_mark (Owners *self, ProfpipeStepMark mark, const ProfpipeStepMarks *found)
{
  ProfpipeSegment *segment = profpipe_timeline_find_current (self->timeline, mark.segment);

  if (segment == NULL)
    return;

  const ProfpipePlace *place = &profpipe_timeline_peek_places (self->timeline, segment)[mark.track];
  Owner *owner = find_owner (self, place->process);
  if (owner == NULL) {
    owner = add_owner (self);
    owner->is_device = profpipe_segment_get_track_device (segment, mark.track) >= 0;
    owner->steps->inferred = found != NULL && found->inferred;
    owner->steps->basis = found != NULL ? found->basis : NULL;
    claim_place (self, place->process, owner);
    claim_place (self, place->origin, owner);
  }

  guint32 length = profpipe_steps_get_length (owner->steps);
  if (found != NULL && length > 0 &&
      mark.step.host_end <= profpipe_steps_at (owner->steps, length - 1)->host_end)
    return;
  if (mark.step.id < 0)
    mark.step.id = (gint64) length + 1;
  profpipe_steps_append (owner->steps, &mark.step, mark.step.host_start, mark.step.host_end);
}

/* By start; the outer of two first. */
static void
add_marks (Owners *self, const ProfpipeStepMark *marks, guint32 length,
           const ProfpipeStepMarks *found)
{
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, length);
  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, length);

  for (guint32 i = 0; i < length; i++)
    order[i] = i;
  for (gboolean by_start = FALSE; by_start <= TRUE; by_start++) {
    for (guint32 i = 0; i < length; i++)
      keys[i] = by_start ? marks[i].step.host_start : ~marks[i].step.host_end;
    profpipe_sort_rows (order, length, keys);
  }
  for (guint32 i = 0; i < length; i++)
    add_mark (self, marks[order[i]], found);
}

static gint64
id_from_name (const char *name)
{
  const char *digits = name + strlen (name);
  gint64 id = 0;

  while (digits > name && g_ascii_isdigit (digits[-1]))
    digits--;
  return profpipe_parse_decimal (digits, -1, 0, &id) ? id : -1;
}

static void
add_slices (Owners *self, gboolean on_device)
{
  profpipe_autostorage ProfpipeStepMark *marks = NULL;
  guint32 length = 0;

  for (ProfpipeEvent range = { 0 }; profpipe_timeline_next (
           self->timeline, PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_STEP), PROFPIPE_WALK_SLICES, &range);) {
    ProfpipeStepMark mark = { profpipe_event_get_segment (range),
                              profpipe_event_get_track (range),
                              { .id = id_from_name (profpipe_event_get_name (range)),
                                .host_start = profpipe_event_get_start (range),
                                .host_end = profpipe_event_get_end (range) } };

    if ((profpipe_event_get_device (range) >= 0) == on_device)
      profpipe_storage_append (marks, length, mark);
  }
  add_marks (self, marks, length, NULL);
}

/* A runtime's calls may lie in another process than the framework's steps. */
static Owner *
find_driver (Owners *self, ProfpipeEvent issuer, ProfpipeEvent work)
{
  if (self->all->len == 1)
    return self->all->pdata[0];

  const ProfpipePlace *place = profpipe_timeline_place_of (self->timeline, issuer);
  Owner *owner = find_owner (self, place->process);
  if (owner == NULL)
    return find_owner (self, place->origin);
  claim_place (self, profpipe_timeline_place_of (self->timeline, work)->device, owner);
  return owner;
}

static gboolean
has_device (const ProfpipeSegment *segment)
{
  for (guint i = 0; i < segment->track_list->len; i++)
    if (g_array_index (segment->track_list, ProfpipeTrack, i).device >= 0)
      return TRUE;
  return FALSE;
}

static void
extend_to_work (Owners *self, guint part)
{
  const ProfpipeSegment *segment = self->timeline->segments->pdata[part];
  const guint8 *strays = profpipe_timeline_peek_strays (self->timeline, part);

  for (ProfpipeEvent work = { &segment->columns, 0 }; work.row < segment->n_events; work.row++) {
    if (segment->kinds[work.row] != PROFPIPE_KIND_SLICE ||
        profpipe_segment_device_of (segment, work.row) < 0 || (strays != NULL && strays[work.row]))
      continue;

    gint64 issued = 0;
    ProfpipeEvent issuer = profpipe_timeline_find_issuer (self->timeline, work, &issued);
    Owner *owner = profpipe_event_exists (issuer) ? find_driver (self, issuer, work) : NULL;
    guint32 place = owner != NULL && !owner->is_device
                        ? profpipe_steps_find_on_host (owner->steps, issued)
                        : PROFPIPE_NONE;
    if (place != PROFPIPE_NONE) {
      ProfpipeStep *step = &owner->steps->all[place];
      step->end = MAX (step->end, profpipe_event_get_end (work));
    }
    if (place == 0 &&
        (!profpipe_event_exists (owner->first_work) ||
         profpipe_event_get_start (work) < profpipe_event_get_start (owner->first_work)))
      owner->first_work = work;
  }
}

/* A server launches a batch while the one before still runs. If that is not in the capture, it
 * shows only in that the first step's work starts late. */
static void
pass_unrecorded_batch (ProfpipeTimeline *timeline, Owner *owner)
{
  ProfpipeStep *step = owner->steps->all;

  if (step->phase == NULL || !profpipe_event_exists (owner->first_work))
    return;

  gint64 start = profpipe_event_get_start (owner->first_work);
  ProfpipeEvent launch = profpipe_timeline_find_launch (timeline, owner->first_work, NULL);
  if (profpipe_event_exists (launch) && start - profpipe_event_get_end (launch) > LONGEST_LAUNCH)
    step->start = start;
}

static void
find_windows (Owners *self)
{
  for (guint part = 0; self->all->len > 0 && part < self->timeline->segments->len; part++)
    if (has_device (self->timeline->segments->pdata[part]))
      extend_to_work (self, part);
  for (guint i = 0; i < self->all->len; i++) {
    Owner *owner = self->all->pdata[i];
    g_autoptr (ProfpipeSteps) overlapping = owner->steps;

    pass_unrecorded_batch (self->timeline, owner);
    owner->steps = profpipe_steps_widen (overlapping);
  }
}

static void
add_source_steps (Owners *self)
{
  add_slices (self, FALSE);
  if (self->all->len == 0)
    add_slices (self, TRUE);
  find_windows (self);
}

/* Returns whether the event is the first that shows its owner's last step at work. */
static gboolean
note_activity (Owners *self, ProfpipeEvent event)
{
  gint64 time = profpipe_event_get_start (event);
  ProfpipeEvent issuer = profpipe_timeline_find_issuer (self->timeline, event, &time);
  Owner *owner = find_driver (self, profpipe_event_exists (issuer) ? issuer : event, event);

  if (owner == NULL || owner->works_last)
    return FALSE;

  guint32 place = profpipe_steps_find_on_host (
      owner->steps, owner->is_device ? profpipe_event_get_start (event) : time);
  owner->works_earlier |= place != PROFPIPE_NONE;
  owner->works_last = place != PROFPIPE_NONE && place + 1 == owner->steps->length;
  return owner->works_last;
}

/* The end of a capture mostly shows a lone owner's last step at work, which spares the rest. */
static gboolean
works_at_end (Owners *self, guint32 roles)
{
  for (guint part = 0; self->all->len == 1 && part < self->timeline->segments->len; part++) {
    const ProfpipeSegment *segment = self->timeline->segments->pdata[part];
    ProfpipeEvent event = { &segment->columns, segment->n_events - segment->n_events / 32 - 1 };

    while (segment->n_events > 0 &&
           profpipe_timeline_next (self->timeline, roles, PROFPIPE_WALK_SLICES, &event) &&
           event.columns == &segment->columns)
      if (note_activity (self, event))
        return TRUE;
  }
  return FALSE;
}

/* A profiler opens one more step as it stops. No operator runs in it, and nothing is launched. */
static void
drop_stubs (Owners *self)
{
  guint32 roles = PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_OPERATOR) | PROFPIPE_WORK_ROLES;
  guint n_left = works_at_end (self, roles) ? 0 : self->all->len;

  for (ProfpipeEvent event = { 0 };
       n_left > 0 && profpipe_timeline_next (self->timeline, roles, PROFPIPE_WALK_SLICES, &event);)
    n_left -= note_activity (self, event);
  for (guint i = 0; i < self->all->len; i++) {
    Owner *owner = self->all->pdata[i];

    if (owner->works_earlier && !owner->works_last && !owner->is_device)
      owner->steps->length--;
  }
}

static ProfpipeSteps *
merge_owners (const Owners *self)
{
  g_autofree ProfpipeSteps **lists = g_new (ProfpipeSteps *, self->all->len);

  for (guint i = 0; i < self->all->len; i++)
    lists[i] = ((Owner *) self->all->pdata[i])->steps;
  return profpipe_steps_merge (lists, self->all->len);
}

static void
keep_own_steps (gpointer place, gpointer owner, gpointer own_steps)
{
  g_hash_table_insert (own_steps, place, g_object_ref (((Owner *) owner)->steps));
}

ProfpipeSteps *
profpipe_timeline_derive_source_steps (ProfpipeTimeline *self)
{
  g_auto (Owners) owners = owners_make (self);

  add_source_steps (&owners);
  return merge_owners (&owners);
}

ProfpipeSteps *
profpipe_timeline_derive_steps (ProfpipeTimeline *self)
{
  g_auto (Owners) owners = owners_make (self);

  if (self->step_marks != NULL) {
    add_marks (&owners, self->step_marks->marks, self->step_marks->length, self->step_marks);
    find_windows (&owners);
  } else if (self->given_steps != NULL) {
    const ProfpipeSteps *given = profpipe_timeline_get_source_steps (self);
    ProfpipeSteps *own = given->length > 0 ? add_owner (&owners)->steps : NULL;

    for (guint32 i = 0; i < given->length; i++)
      profpipe_storage_append (own->all, own->length, given->all[i]);
  } else {
    add_source_steps (&owners);
  }
  /* Marks that name a basis are not the profiler's. */
  if (self->step_marks == NULL || self->step_marks->basis == NULL)
    drop_stubs (&owners);
  if (owners.all->len > 1) {
    self->own_steps = g_hash_table_new_full (NULL, NULL, NULL, g_object_unref);
    g_hash_table_foreach (owners.by_place, keep_own_steps, self->own_steps);
  }
  return merge_owners (&owners);
}
