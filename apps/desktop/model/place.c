/* SPDX-License-Identifier: Apache-2.0 */
#include "place.h"

#include "catalogue.h"
#include "members.h"

#define ABSENT G_MININT64

/* In a view that is longer by more than this, a slice is too thin to see. */
#define MAX_STRETCH 150

/* What a time may be about, the most telling first. */
static const char *const subject_keys[] = { "kernel", "collective", "operator",
                                            "call",   "range",      "source" };
#define N_SUBJECTS G_N_ELEMENTS (subject_keys)

typedef struct Finder Finder;

/* Returns how well a slice fits; 0 for not at all. Of equal ones, the longest is taken. */
typedef int (*Judge) (const Finder *self, const ProfpipeStoreSlice *slice);

struct Finder {
  const Results *results;
  const ProfpipeStore *store;
  GVariant *about;
  guint32 device;

  /* For the search at hand. */
  Judge judge;
  gint64 start, end, number;
  const char *text, *subjects[N_SUBJECTS];
  guint32 best;
  int best_fit;
};

static gint64
get_overlap (const Finder *self, const ProfpipeStoreSlice *slice)
{
  return MIN (slice->end, self->end) - MAX (slice->start, self->start);
}

static void
consider (const ProfpipeStoreBlock *block, gboolean single, gpointer data)
{
  Finder *self = data;
  const ProfpipeStoreSlice *slice = &self->store->slices[block->longest];
  int fit = self->judge (self, slice);

  if (fit == 0 || fit < self->best_fit)
    return;
  if (fit == self->best_fit) {
    const ProfpipeStoreSlice *best = &self->store->slices[self->best];
    gint64 more = get_overlap (self, slice) - get_overlap (self, best);

    /* Of those that fill a time alike, the innermost tells most. */
    if (more < 0 || (more == 0 && slice_get_duration (slice) >= slice_get_duration (best)))
      return;
  }
  self->best = block->longest;
  self->best_fit = fit;
}

static guint32
find_best (Finder *self, Judge judge, gint64 start, gint64 end)
{
  self->judge = judge;
  self->start = start;
  self->end = end;
  self->best = PROFPIPE_NONE;
  self->best_fit = 0;
  for (guint32 row = 0; row < self->store->n_rows; row++)
    if (store_device_has_lane (self->store, self->device, self->store->rows[row].lane))
      profpipe_store_walk (self->store, row, start, end, -1, consider, self);
  return self->best;
}

static guint32
find_longest (Finder *self, Judge judge)
{
  return find_best (self, judge, self->store->start, self->store->end);
}

/* A summary cuts long names, and names an operator without its scope. */
static gboolean
is_named (const Finder *self, const ProfpipeStoreSlice *slice, const char *text)
{
  const char *name = self->store->names + slice->name;
  const char *scope_end = strrchr (name, '@');

  if (g_str_has_suffix (text, "…"))
    return strncmp (name, text, strlen (text) - strlen ("…")) == 0;
  return g_str_equal (name, text) || (scope_end != NULL && g_str_equal (scope_end + 1, text));
}

static int
judge_name (const Finder *self, const ProfpipeStoreSlice *slice)
{
  return is_named (self, slice, self->text) ? 1 + slice_is_work (slice) : 0;
}

static int
judge_start (const Finder *self, const ProfpipeStoreSlice *slice)
{
  return slice_is_work (slice) && slice->start == self->number;
}

static int
judge_subject (const Finder *self, const ProfpipeStoreSlice *slice)
{
  gint64 overlap = get_overlap (self, slice);

  if (overlap <= 0)
    return 0;
  if (slice_is_work (slice) && slice->start == self->start && slice->end <= self->end)
    return N_SUBJECTS + 3;
  for (gsize i = 0; i < N_SUBJECTS; i++)
    if (self->subjects[i] != NULL && is_named (self, slice, self->subjects[i]))
      return (int) (N_SUBJECTS + 2 - i);
  if (slice_is_work (slice) && overlap > (self->end - self->start) / 2)
    return 2;
  return slice->role == PROFPIPE_ROLE_OPERATOR || slice->role == PROFPIPE_ROLE_DATA ||
         slice->role == PROFPIPE_ROLE_RUNTIME;
}

/* A group that the capture does not name is called after its kernel. */
static int
judge_collective (const Finder *self, const ProfpipeStoreSlice *slice)
{
  const ProfpipeStoreOrigin *origin = &self->store->origins[slice->origin];
  const char *group = self->store->names + (origin->group != 0 ? origin->group : slice->name);

  if (slice->role != PROFPIPE_ROLE_COMMUNICATION)
    return 0;
  return 1 + 2 * (self->text != NULL && g_str_has_prefix (group, self->text)) +
         (origin->bytes == self->number);
}

static int
judge_peer (const Finder *self, const ProfpipeStoreSlice *slice)
{
  return self->store->origins[slice->origin].peer == self->number &&
         slice->role == (self->text != NULL ? PROFPIPE_ROLE_TRANSFER : PROFPIPE_ROLE_WAIT);
}

static guint32
find_work_at (Finder *self, gint64 start)
{
  self->number = start;
  return find_best (self, judge_start, start,
                    MIN (self->store->end, start + G_TIME_SPAN_SECOND * 1000));
}

/* The first device work that starts at or after a time. */
static guint32
find_work_from (const Finder *self, gint64 time)
{
  const ProfpipeStore *store = self->store;
  guint32 found = PROFPIPE_NONE;

  for (guint32 i = 0; i < store->n_rows; i++) {
    const ProfpipeStoreRow *row = &store->rows[i];
    guint32 end = row->first_slice + row->n_slices;

    if (store->lanes[row->lane].device < 0 ||
        !store_device_has_lane (store, self->device, row->lane))
      continue;

    guint32 next = profpipe_store_find_nearest (store, i, time, G_MAXINT64);
    while (next < end &&
           (store->slices[next].start < time || !slice_is_work (&store->slices[next])))
      next++;
    if (next < end &&
        (found == PROFPIPE_NONE || store->slices[next].start < store->slices[found].start))
      found = next;
  }
  return found;
}

static gboolean
is_within (const ProfpipeStore *store, gint64 time)
{
  return time >= store->start && time <= store->end;
}

Place
place_around (const Results *results, guint32 number)
{
  const ProfpipeStoreSlice *slices = results->store->slices, *slice = &slices[number];
  g_autoptr (GArray) others = effects_list (results->effects, number);
  Place place = { slice->start, slice->end, FALSE, PROFPIPE_NONE, number, PROFPIPE_NONE, NULL };

  g_array_prepend_vals (others, (guint32[]){ slice->cause, slice->launch }, 2);
  for (guint i = 0; i < others->len; i++) {
    guint32 other = g_array_index (others, guint32, i);

    if (other == PROFPIPE_NONE ||
        (MAX (slices[other].end, slice->end) - MIN (slices[other].start, slice->start)) /
                MAX_STRETCH >
            slice_get_duration (slice))
      continue;
    place.start = MIN (place.start, slices[other].start);
    place.end = MAX (place.end, slices[other].end);
    if (place.companion == PROFPIPE_NONE)
      place.companion = other;
  }
  return place;
}

static gboolean
take_slice (Finder *self, guint32 slice, Place *place)
{
  if (slice != PROFPIPE_NONE)
    *place = place_around (self->results, slice);
  return slice != PROFPIPE_NONE;
}

static gboolean
take_range (Finder *self, gint64 start, gint64 end, Place *place)
{
  const ProfpipeStore *store = self->store;

  if (start == ABSENT || end < start || end < store->start || start > store->end)
    return FALSE;
  *place = (Place){ MAX (start, store->start),
                    MIN (end, store->end),
                    TRUE,
                    PROFPIPE_NONE,
                    PROFPIPE_NONE,
                    PROFPIPE_NONE,
                    NULL };
  return TRUE;
}

static gint64
add_length (gint64 start, gint64 length)
{
  gint64 end = 0;

  return length < 0 || __builtin_add_overflow (start, length, &end) ? start : end;
}

static gboolean
take_subject (Finder *self, GVariant *about, Place *place)
{
  gint64 start = about_get (about, "start_ns", ABSENT);
  gint64 end = about_get (about, "end_ns", add_length (start, about_get (about, "duration_ns", 0)));
  gboolean names_host = FALSE;

  if (!take_range (self, start, end, place))
    return FALSE;
  for (gsize i = 0; i < N_SUBJECTS; i++) {
    self->subjects[i] = about_get_text (about, subject_keys[i]);
    names_host |= self->subjects[i] != NULL;
  }
  place->slice = find_best (self, judge_subject, place->start, place->end);
  if (place->slice != PROFPIPE_NONE && slice_is_work (&self->store->slices[place->slice]))
    return TRUE;

  /* The time is a gap. If the host is not to blame, it is about the work that ends it. */
  place->companion = find_work_from (self, place->end);
  if (!names_host && about_get_text (about, "next_kernel") != NULL &&
      place->companion != PROFPIPE_NONE)
    place->slice = place->companion;
  return TRUE;
}

static gboolean
take_finding (Finder *self, Place *place)
{
  g_autoptr (GPtrArray) findings = member_list_objects (self->results->summary, "findings");

  for (guint i = 0; i < findings->len; i++) {
    g_autoptr (GVariant) about = g_variant_ref_sink (about_new_finding (findings->pdata[i]));

    /* A job's finding that has no time leads to the like of it on one rank. */
    if (about_get (self->about, "of_job", 0) &&
        g_strcmp0 (about_get_text (about, "finding"), about_get_text (self->about, "finding")) == 0)
      return take_subject (self, about, place);
  }
  return FALSE;
}

static gboolean
take_communication (Finder *self, Place *place)
{
  GVariant *about = self->about;

  self->text = about_get_text (about, "transport");
  self->number = about_get (about, about_get (about, "waits", 0) > 0 ? "rank" : "peer", -1);
  if (self->number >= 0)
    return take_slice (self, find_longest (self, judge_peer), place);
  self->text = about_get_text (about, "group");
  self->number = about_get (about, "bytes", -1);
  return (about_get_text (about, "collective") != NULL ||
          g_strcmp0 (about_get_text (about, "category"), "communication") == 0) &&
         take_slice (self, find_longest (self, judge_collective), place);
}

static guint32
find_named (Finder *self)
{
  guint32 kernel = self->device == PROFPIPE_NONE
                       ? profpipe_store_find_longest_kernel (self->store, self->text)
                       : PROFPIPE_NONE;

  return kernel != PROFPIPE_NONE ? kernel : find_longest (self, judge_name);
}

static gboolean
take_name (Finder *self, Place *place)
{
  GVariantIter members;
  const char *key = NULL;

  g_variant_iter_init (&members, self->about);
  while (g_variant_iter_next (&members, "{&sv}", &key, NULL)) {
    self->text = about_get_text (self->about, key);
    if (self->text != NULL && !g_str_equal (key, "finding") && !g_str_equal (key, "part") &&
        take_slice (self, find_named (self), place)) {
      place->name = self->store->names + self->store->slices[place->slice].name;
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean
take_category (Finder *self, Place *place)
{
  const Table *operators = catalogue_find (self->results->tables, PROFPIPE_TABLE_OPERATOR_STATS);
  const char *category = about_get_text (self->about, "category");

  for (guint i = 0; category != NULL && operators != NULL && i < table_count_rows (operators);
       i++) {
    const DesktopRow *row = table_get_row (operators, i);
    gint64 start = row_get (row, "longest_start_ns")->integer;

    if (g_strcmp0 (row_get (row, "category")->text, category) == 0 &&
        is_within (self->store, start))
      return take_slice (self, find_work_at (self, start), place);
  }
  return FALSE;
}

static gboolean
take_step (Finder *self, JsonObject *members, Place *place)
{
  g_autoptr (GPtrArray) steps = member_list_objects (members, "steps");
  gint64 id = about_get (self->about, "step", about_get (self->about, "worst_step", ABSENT));
  const char *phase = about_get_text (self->about, "phase");

  for (guint i = 0; i < steps->len; i++) {
    JsonObject *step = steps->pdata[i];
    gint64 start = profpipe_member_get_integer (step, "start_ns", ABSENT);

    if (id != ABSENT ? profpipe_member_get_integer (step, "id", ABSENT) == id
                     : g_strcmp0 (profpipe_member_get_text (step, "phase"), phase) == 0)
      return take_range (self, start,
                         add_length (start, profpipe_member_get_integer (step, "duration_ns", 0)),
                         place);
  }
  return FALSE;
}

static gboolean
take_device (Finder *self, Place *place)
{
  *place = (Place){ self->store->start, self->store->end, FALSE, self->device,
                    PROFPIPE_NONE,      PROFPIPE_NONE,    NULL };
  return self->device != PROFPIPE_NONE && about_get_text (self->about, "finding") == NULL;
}

static guint32
find_device (const Results *results, GVariant *about)
{
  gint64 number = about_get (about, "device", -1);
  gint64 rank = about_get (about, "device_rank", about_get (about, "rank", -1));
  const char *node = about_get_text (about, "node") ?: "";
  guint32 found = PROFPIPE_NONE;
  int best_fit = -1;

  for (guint32 i = 0; i < results->store->n_lanes && number >= 0; i++) {
    const ProfpipeStoreLane *lane = &results->store->lanes[i];
    int fit = (lane->rank == rank) + g_str_equal (results->store->names + lane->node, node);

    if (lane->device == number && fit > best_fit) {
      found = i;
      best_fit = fit;
    }
  }
  return found;
}

gboolean
place_find (const Results *results, GVariant *about, Place *place)
{
  if (results->store == NULL)
    return FALSE;

  Finder finder = { results, results->store, about, .device = find_device (results, about) };
  Finder *self = &finder;
  gint64 slice = about_get (about, "slice", -1), time = about_get (about, "time_ns", ABSENT);
  gint64 example = about_get (about, "longest_start_ns", ABSENT);
  gboolean found =
      (slice >= 0 && (gsize) slice < self->store->n_slices && take_slice (self, slice, place)) ||
      take_range (self, about_get (about, "from_ns", ABSENT), about_get (about, "to_ns", ABSENT),
                  place) ||
      (is_within (self->store, example) &&
       take_slice (self, find_work_at (self, example), place)) ||
      take_subject (self, about, place) || take_finding (self, place) ||
      take_range (self, time, time, place) || take_communication (self, place) ||
      take_name (self, place) || take_category (self, place) ||
      take_step (self, results_find_device (results, self->device), place) ||
      take_step (self, results->summary, place) || take_device (self, place);

  place->device = self->device;
  return found;
}
