/* SPDX-License-Identifier: Apache-2.0 */
/* Finds the events whose times cannot be true. One such event would stretch a span or a picture
 * over days or decades. Clocks that drift, or that differ for a whole device, are no fault of an
 * event, so each rule asks for a contradiction and for a great distance from the rest. */
#include "model/links-private.h"
#include "model/segment-private.h"
#include "model/timeline-private.h"

#define SECOND ((gint64) 1000000000)
#define HOUR (3600 * SECOND)

/* An overrun lasts this long at least, while its queue starts so much further work. It outlasts
 * all else by more than the span of that, or takes so many times as long as its other calls. */
#define LONG_WORK (SECOND / 100)
#define LEAST_FOLLOWERS 3
#define LEAST_CALLS 3
#define OVERRUN_FACTOR 100

typedef struct {
  gint64 start, end;
} Extent;

static const Extent no_extent = { G_MAXINT64, G_MININT64 };

gboolean
profpipe_is_unstamped (gint64 start, gint64 duration)
{
  return start == 0 && duration == 0;
}

static inline void
extend (Extent *extent, const ProfpipeSegment *segment, guint32 row)
{
  extent->start = MIN (extent->start, segment->starts[row]);
  extent->end = MAX (extent->end, segment->starts[row] + segment->durations[row]);
}

static inline gboolean
is_work (const ProfpipeSegment *segment, guint32 row)
{
  return (PROFPIPE_ROLE_BIT (segment->roles[row]) & PROFPIPE_WORK_ROLES) != 0 &&
         segment->kinds[row] == PROFPIPE_KIND_SLICE;
}

static gboolean
may_have_roles (const ProfpipeSegment *segment, guint32 roles)
{
  for (guint role = 0; segment->frozen && role < G_N_ELEMENTS (segment->n_slices); role++)
    if (segment->n_slices[role] > 0 && (roles & PROFPIPE_ROLE_BIT (role)) != 0)
      return TRUE;
  return !segment->frozen;
}

static inline gboolean
is_sound_work (const ProfpipePart *part, const ProfpipeSegment *segment, guint32 row)
{
  return is_work (segment, row) && (part->strays == NULL || !part->strays[row]);
}

static void
mark (ProfpipePart *part, const ProfpipeSegment *segment, guint32 row, ProfpipeStray stray)
{
  if (part->strays == NULL)
    part->strays = profpipe_storage_new (guint8, segment->n_events);
  part->strays[row] = stray;
}

/* From the first to the last slice that has both its times; or else the latest start but 0. */
static Extent
find_stamped (ProfpipeTimeline *self, guint32 roles)
{
  Extent extent = no_extent;
  gint64 latest = G_MININT64;

  for (guint i = 0; i < self->segments->len; i++) {
    const ProfpipeSegment *segment = self->segments->pdata[i];

    if (!may_have_roles (segment, roles))
      continue;
    for (guint32 row = 0; row < segment->n_events; row++) {
      if ((PROFPIPE_ROLE_BIT (segment->roles[row]) & roles) == 0 ||
          segment->kinds[row] != PROFPIPE_KIND_SLICE ||
          profpipe_is_unstamped (segment->starts[row], segment->durations[row]))
        continue;
      latest = MAX (latest, segment->starts[row]);
      if (segment->starts[row] != 0 && segment->durations[row] != 0)
        extend (&extent, segment, row);
    }
  }
  return extent.start <= extent.end || latest == G_MININT64 ? extent : (Extent){ latest, latest };
}

static gboolean
is_lost (Extent stamped, const ProfpipeSegment *segment, guint32 row)
{
  gint64 start = segment->starts[row], span = stamped.end - stamped.start;

  if (segment->kinds[row] >= PROFPIPE_KIND_METADATA)
    return FALSE;
  /* On a clock that starts with the capture, something does begin at 0, so that takes more proof.
   */
  if (start == 0 && stamped.start > MAX (span, HOUR))
    return TRUE;
  return segment->durations[row] == 0 && segment->kinds[row] == PROFPIPE_KIND_SLICE &&
         (start == 0 || is_work (segment, row)) &&
         MAX (stamped.start - start, start - stamped.end) > MAX (span, SECOND);
}

static void
mark_lost (ProfpipeTimeline *self)
{
  Extent stamped = find_stamped (self, PROFPIPE_WORK_ROLES);
  gboolean has_work = stamped.start <= stamped.end;

  if (!has_work)
    stamped = find_stamped (self, G_MAXUINT32);
  if (stamped.start > stamped.end)
    stamped = (Extent){ 0 };
  for (guint i = 0; i < self->segments->len; i++) {
    const ProfpipeSegment *segment = self->segments->pdata[i];

    for (guint32 row = 0; row < segment->n_events; row++)
      if ((segment->starts[row] == 0 ||
           (is_work (segment, row) & (segment->durations[row] == 0))) &&
          ((!has_work && is_work (segment, row)) || is_lost (stamped, segment, row)))
        mark (&self->parts[i], segment, row, PROFPIPE_STRAY_LOST);
  }
}

/* Work may well queue for minutes, but not begin before its launch. */
static inline gboolean
is_displaced (const ProfpipeLinks *links, const ProfpipeLink *link)
{
  gint64 start = links->to->starts[link->target];

  return start < link->time - SECOND || start > link->time + HOUR;
}

/* If most of a device's work is far from its launch, it is the clock that differs. */
static void
mark_displaced (ProfpipeTimeline *self, const ProfpipeLinks *links)
{
  ProfpipeSegment *segment = links->to;
  ProfpipePart *part = &self->parts[profpipe_timeline_find_part (self, segment)];
  gsize first = 0;

  while (first < links->length && !(is_displaced (links, &links->items[first]) &&
                                    is_sound_work (part, segment, links->items[first].target)))
    first++;
  if (first == links->length)
    return;

  const ProfpipePlace *places = profpipe_timeline_peek_places (self, segment);
  g_autofree gint64 *majorities = g_new0 (gint64, self->n_places);
  Extent rest = no_extent;
  for (const ProfpipeLink *link = links->items; link < links->items + links->length; link++) {
    if (!is_sound_work (part, segment, link->target))
      continue;
    majorities[places[segment->tracks[link->target]].device] += is_displaced (links, link) ? -1 : 1;
    if (!is_displaced (links, link))
      extend (&rest, segment, link->target);
  }
  for (const ProfpipeLink *link = links->items; link < links->items + links->length; link++) {
    gint64 start = segment->starts[link->target];

    if (!is_displaced (links, link) || !is_sound_work (part, segment, link->target) ||
        majorities[places[segment->tracks[link->target]].device] <= 0)
      continue;
    if (start < link->time && rest.start - start > MAX (rest.end - rest.start, SECOND))
      mark (part, segment, link->target, PROFPIPE_STRAY_EARLY);
    else if (start > link->time && start - rest.end > MAX (rest.end - rest.start, HOUR))
      mark (part, segment, link->target, PROFPIPE_STRAY_LATE);
  }
}

/* Long work, which may be an overrun. A collective may wait for its peers for any time. */
typedef struct {
  guint32 queue, row;
  gint64 start, end;
  gint64 followers;
} Suspect;

static inline Suspect
make_suspect (const ProfpipeSegment *segment, guint32 row)
{
  return (Suspect){ g_array_index (segment->track_list, ProfpipeTrack, segment->tracks[row]).queue,
                    row, segment->starts[row], segment->starts[row] + segment->durations[row], 0 };
}

static int
compare_suspects (gconstpointer a, gconstpointer b)
{
  const Suspect *first = a, *second = b;

  return first->queue != second->queue ? PROFPIPE_COMPARE (first->queue, second->queue)
                                       : PROFPIPE_COMPARE (first->start, second->start);
}

/* The last suspect of the same queue that starts before some work, if it holds all of that. */
static Suspect *
find_holder (GArray *suspects, const Suspect *work)
{
  Suspect *all = (Suspect *) suspects->data;
  guint low = 0;

  for (guint high = suspects->len; low < high;) {
    guint middle = low + (high - low) / 2;
    if (compare_suspects (&all[middle], work) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 && all[low - 1].queue == work->queue && all[low - 1].end >= work->end
             ? &all[low - 1]
             : NULL;
}

/* Marks the long work during which its own queue goes on, and returns it. */
static GArray *
mark_suspects (ProfpipePart *part, const ProfpipeSegment *segment)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Suspect));
  GArray *marked = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 row = 0; row < segment->n_events; row++)
    if (segment->durations[row] >= LONG_WORK && is_sound_work (part, segment, row) &&
        segment->roles[row] != PROFPIPE_ROLE_COMMUNICATION) {
      Suspect suspect = make_suspect (segment, row);
      g_array_append_val (all, suspect);
    }
  g_array_sort (all, compare_suspects);
  for (guint32 row = 0; all->len > 0 && row < segment->n_events; row++) {
    if (!is_sound_work (part, segment, row) || segment->durations[row] == 0)
      continue;

    Suspect work = make_suspect (segment, row);
    Suspect *holder = find_holder (all, &work);
    if (holder != NULL)
      holder->followers++;
  }
  for (guint i = all->len; i-- > 0;) {
    Suspect *suspect = &g_array_index (all, Suspect, i);

    if (i + 1 < all->len && suspect[1].queue == suspect->queue && suspect[1].start < suspect->end)
      suspect->followers += suspect[1].followers;
    /* Or it holds the next suspects, which hold nothing themselves. */
    if (suspect->followers >= LEAST_FOLLOWERS ||
        (i + LEAST_FOLLOWERS < all->len && suspect[LEAST_FOLLOWERS].queue == suspect->queue &&
         suspect[LEAST_FOLLOWERS].end <= suspect->end)) {
      mark (part, segment, suspect->row, PROFPIPE_STRAY_OVERRUN);
      g_array_append_val (marked, suspect->row);
    }
  }
  return marked;
}

/* A queue may run kernels side by side, so a suspect is cleared unless it stands out. */
static void
mark_overruns (ProfpipePart *part, const ProfpipeSegment *segment)
{
  g_autoptr (GArray) suspects = mark_suspects (part, segment);

  if (suspects->len == 0)
    return;

  guint32 n_names = profpipe_strings_get_length (segment->strings);
  profpipe_autostorage gint64 *longest = profpipe_storage_new (gint64, n_names);
  profpipe_autostorage guint32 *calls = profpipe_storage_new (guint32, n_names);
  Extent rest = no_extent;
  for (guint32 row = 0; row < segment->n_events; row++) {
    if (!is_sound_work (part, segment, row))
      continue;
    extend (&rest, segment, row);
    longest[segment->names[row]] = MAX (longest[segment->names[row]], segment->durations[row]);
    calls[segment->names[row]]++;
  }
  for (guint i = 0; i < suspects->len; i++) {
    guint32 row = g_array_index (suspects, guint32, i), name = segment->names[row];
    gint64 duration = segment->durations[row], span = rest.end - rest.start;
    gboolean outlasts_all = segment->starts[row] + duration - rest.end > span;
    gboolean outlasts_its_kind = segment->roles[row] == PROFPIPE_ROLE_COMPUTE &&
                                 calls[name] >= LEAST_CALLS &&
                                 duration / OVERRUN_FACTOR > longest[name];

    if (!outlasts_all && !outlasts_its_kind)
      part->strays[row] = PROFPIPE_STRAY_NONE;
  }
}

static void
mark_all (ProfpipeTimeline *self)
{
  mark_lost (self);
  for (guint i = 0; i < self->links->len; i++) {
    const ProfpipeLinks *links = self->links->pdata[i];
    if (links->kind == PROFPIPE_LINK_LAUNCH || links->kind == PROFPIPE_LINK_OPERATOR)
      mark_displaced (self, links);
  }
  for (guint i = 0; i < self->segments->len; i++)
    if (may_have_roles (self->segments->pdata[i], PROFPIPE_WORK_ROLES))
      mark_overruns (&self->parts[i], self->segments->pdata[i]);
  profpipe_timeline_acquit (self);
}

void
profpipe_timeline_find_strays (ProfpipeTimeline *self)
{
  if (!profpipe_timeline_is_acquitted (self))
    mark_all (self);
}

gboolean
profpipe_timeline_has_strays (ProfpipeTimeline *self, ProfpipeSegment *segment)
{
  g_return_val_if_fail (PROFPIPE_IS_TIMELINE (self), FALSE);

  guint part = profpipe_timeline_find_part (self, segment);
  g_return_val_if_fail (part < self->segments->len, FALSE);

  return profpipe_timeline_peek_strays (self, part) != NULL;
}

ProfpipeStray
profpipe_timeline_get_stray (ProfpipeTimeline *self, ProfpipeSegment *segment, guint32 row)
{
  g_return_val_if_fail (self != NULL, PROFPIPE_STRAY_NONE);

  guint part = profpipe_timeline_find_part (self, segment);
  g_return_val_if_fail (part < self->segments->len && row < segment->n_events, PROFPIPE_STRAY_NONE);

  const guint8 *strays = profpipe_timeline_peek_strays (self, part);
  return strays != NULL ? strays[row] : PROFPIPE_STRAY_NONE;
}
