/* SPDX-License-Identifier: Apache-2.0 */
/* Finds a program's loop in the names of its kernels. A kernel that runs once a round cuts the
 * sequence into pieces which hold the same kernels. */
#include "finder.h"

#include "keyed-list.h"

/* Each trial reads the whole sequence. */
#define MOST_TRIALS 12
/* So many names that recur are more than a layer has, whatever set-up came before them. */
#define NAMES_OF_A_MODEL 30
/* Kernels that were queued follow each other in less, in nanoseconds. */
#define PAUSE 30000

static ProfpipeEvent
find_issuer (ProfpipeTimeline *timeline, ProfpipeEvent kernel, gint64 *time)
{
  ProfpipeEvent issuer = profpipe_timeline_follow (timeline, PROFPIPE_LINK_OPERATOR, kernel, time);

  if (!profpipe_event_exists (issuer) ||
      profpipe_timeline_get_stray (timeline, profpipe_event_get_segment (issuer), issuer.row) !=
          PROFPIPE_STRAY_NONE)
    return profpipe_timeline_find_launch (timeline, kernel, time);
  return issuer;
}

typedef struct {
  const char *name; /* interned */
  guint32 number;
} Numbered;

static void
add_kernels (Sequence *self, ProfpipeTimeline *timeline, ProfpipeDevice *device, gboolean launched)
{
  g_auto (KeyedList) numbers = keyed_list_make_by_address ();
  gsize n_work = 0;
  const ProfpipeEvent *work = profpipe_device_peek_work (device, &n_work);

  self->issues = profpipe_storage_reserve (self->issues, n_work, sizeof *self->issues);
  for (gsize i = 0; i < n_work; i++) {
    Issue issue = { work[i], profpipe_event_get_start (work[i]), 0 };

    if (profpipe_event_get_role (work[i]) != PROFPIPE_ROLE_COMPUTE)
      continue;
    if (launched)
      issue.issuer = find_issuer (timeline, work[i], &issue.time);
    if (!profpipe_event_exists (issue.issuer))
      continue;

    Numbered fresh = { profpipe_event_get_name (work[i]), self->n_names };
    issue.name = ((const Numbered *) keyed_list_obtain (&numbers, &fresh, sizeof fresh))->number;
    self->n_names += issue.name == fresh.number;
    profpipe_storage_append (self->issues, self->length, issue);
  }
}

static void
sort_issues (Sequence *self)
{
  gsize n_sorted = 1;

  while (n_sorted < self->length && self->issues[n_sorted - 1].time <= self->issues[n_sorted].time)
    n_sorted++;
  if (n_sorted >= self->length)
    return;

  profpipe_autostorage Issue *unsorted = self->issues;
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, self->length);
  profpipe_autostorage gint64 *times = profpipe_storage_new (gint64, self->length);

  for (gsize i = 0; i < self->length; i++) {
    order[i] = i;
    times[i] = unsorted[i].time;
  }
  profpipe_sort_rows (order, self->length, times);
  self->issues = profpipe_storage_new (Issue, self->length);
  for (gsize i = 0; i < self->length; i++)
    self->issues[i] = unsorted[order[i]];
}

void
sequence_init (Sequence *self, ProfpipeTimeline *timeline, ProfpipeDevice *device)
{
  gint64 launchless = 0;

  *self = (Sequence){ 0 };
  if (device == NULL)
    return;

  gboolean has_launches = profpipe_device_count_kernels (device, &launchless) > launchless;
  add_kernels (self, timeline, device, has_launches);
  if (has_launches && self->length > 0)
    sort_issues (self);
}

void
sequence_clear (Sequence *self)
{
  profpipe_storage_free (self->issues);
}

gsize
sequence_search (const Sequence *self, gint64 time)
{
  gsize low = 0;

  for (gsize high = self->length; low < high;) {
    gsize middle = low + (high - low) / 2;

    if (self->issues[middle].time < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

typedef struct {
  guint32 round, calls;  /* the last round that ran it, counted from 1, and how often */
  guint32 earlier_calls; /* in the round before that */
  guint32 agreements;    /* rounds that ran it as often as the round before */
} Use;

static void
close_round (Use *use)
{
  use->agreements += use->calls > 0 && use->calls == use->earlier_calls;
}

static guint32
count_agreeing (const Sequence *self, const Use *uses, double least)
{
  guint32 count = 0;

  for (guint32 name = 0; name < self->n_names; name++)
    count += uses[name].agreements >= least;
  return count;
}

/* Counts the names that run equally often in most rounds, or returns 0 if they are too few. The
 * first round may warm up, and the capture may cut the last. */
static guint32
count_regular_names (const Sequence *self, const GArray *cuts)
{
  profpipe_autostorage Use *uses = profpipe_storage_new (Use, self->n_names);
  double least = MAX ((cuts->len - 1) * 0.8 - 0.999, 1);
  guint32 n_after_first = 0;

  for (guint32 round = 1; round <= cuts->len; round++) {
    gsize end = round < cuts->len ? g_array_index (cuts, gsize, round) : self->length;

    /* Kernels in no order show it early: too few would do if they agreed from here on. */
    if (round == cuts->len / 3 && count_agreeing (self, uses, least - (cuts->len - round + 2)) <
                                      MIN (self->n_names * 0.8, NAMES_OF_A_MODEL))
      return 0;

    /* Whether a call is its round's first is often chance, so this has no branch. */
    for (gsize i = g_array_index (cuts, gsize, round - 1); i < MIN (end, self->length); i++) {
      Use *use = &uses[self->issues[i].name];
      guint32 again = -(guint32) (use->round == round);
      guint32 next = -(guint32) (use->round + 1 == round);

      use->agreements += ~again & (use->calls > 0) & (use->calls == use->earlier_calls);
      use->earlier_calls = (use->earlier_calls & again) | (use->calls & next);
      use->calls = (use->calls & again) + 1;
      use->round = round;
    }
  }
  for (guint32 name = 0; name < self->n_names; name++) {
    close_round (&uses[name]);
    n_after_first += uses[name].round > 1;
  }

  guint32 n_regular = count_agreeing (self, uses, least);
  if (n_regular >= self->n_names * 0.8 ||
      (cuts->len > 2 && n_regular >= NAMES_OF_A_MODEL && n_regular >= n_after_first * 0.9))
    return n_regular;
  return 0;
}

gboolean
sequence_repeats (const Sequence *self, const GArray *cuts)
{
  return cuts->len >= 2 && count_regular_names (self, cuts) > 0;
}

/* A round need not begin with a kernel that runs once in it. This moves the cuts back over what
 * precedes the first two alike. */
static void
move_to_beginnings (const Sequence *self, GArray *cuts)
{
  gsize *at = (gsize *) cuts->data;
  gsize most = at[0], shift = 0;

  for (guint i = 1; i < cuts->len; i++)
    most = MIN (most, at[i] - at[i - 1] - 1);
  while (shift < most &&
         self->issues[at[0] - shift - 1].name == self->issues[at[1] - shift - 1].name)
    shift++;
  for (guint i = 0; i < cuts->len; i++)
    at[i] -= shift;
}

/* Returns NULL if two cuts lie in one launch: the layers of a graph are no steps. */
static GArray *
cut_at_name (const Sequence *self, guint32 name)
{
  g_autoptr (GArray) cuts = g_array_new (FALSE, FALSE, sizeof (gsize));
  gint64 previous = G_MININT64;

  for (gsize i = 0; i < self->length; i++) {
    if (self->issues[i].name != name)
      continue;
    if (self->issues[i].time == previous)
      return NULL;
    previous = self->issues[i].time;
    g_array_append_val (cuts, i);
  }
  move_to_beginnings (self, cuts);
  return g_steal_pointer (&cuts);
}

typedef struct {
  guint32 calls;
  guint32 name;    /* the first that has so many calls */
  guint32 n_names; /* how many have */
} Trial;

static int
compare_trials (gconstpointer a, gconstpointer b)
{
  const Trial *first = a, *second = b;

  if (first->n_names != second->n_names)
    return first->n_names > second->n_names ? -1 : 1;
  return (first->calls > second->calls) - (first->calls < second->calls);
}

/* The numbers of calls that most names have. */
static GArray *
list_trials (const Sequence *self)
{
  profpipe_autostorage guint32 *calls = profpipe_storage_new (guint32, self->n_names);
  GArray *trials = g_array_new (FALSE, FALSE, sizeof (Trial));

  for (gsize i = 0; i < self->length; i++)
    calls[self->issues[i].name]++;
  for (gsize i = 0; i < self->length; i++) {
    Trial trial = { calls[self->issues[i].name], self->issues[i].name, 0 };
    guint at = 0;

    if (trial.calls < 2)
      continue;
    calls[trial.name] = 0;
    while (at < trials->len && g_array_index (trials, Trial, at).calls != trial.calls)
      at++;
    if (at == trials->len)
      g_array_append_val (trials, trial);
    g_array_index (trials, Trial, at).n_names++;
  }
  g_array_sort (trials, compare_trials);
  return g_array_set_size (trials, MIN (trials->len, MOST_TRIALS));
}

/* What follows the loop is no part of its last round. */
static gsize
find_end (const Sequence *self, const GArray *cuts)
{
  gsize last = g_array_index (cuts, gsize, cuts->len - 1);

  return MIN (2 * last - g_array_index (cuts, gsize, cuts->len - 2), self->length);
}

/* Layers explain fewer names than steps do. What runs every so many steps explains hardly more, as
 * does a kernel that has one more call in the set-up. */
static gboolean
is_better (guint32 n_regular, guint n_rounds, guint32 rival_regular, guint rival_rounds)
{
  if (n_rounds >= rival_rounds * 1.5)
    return n_regular >= rival_regular * 0.95;
  return n_regular * 0.95 > rival_regular;
}

static gboolean
follows_at_once (const Sequence *self, gsize place)
{
  ProfpipeEvent before = self->issues[place - 1].issuer;

  return profpipe_event_get_role (before) == PROFPIPE_ROLE_COMPUTE &&
         self->issues[place].time - profpipe_event_get_end (before) < PAUSE;
}

/* Where only kernels were recorded, one pass through a model is known by its head: no pause parts
 * the rounds, and a new kernel follows the last just as closely. */
static gboolean
are_layers (const Sequence *self, const GArray *cuts)
{
  const gsize *at = (const gsize *) cuts->data;
  guint32 last_name = 0;

  for (guint i = 1; i < cuts->len; i++)
    if (!follows_at_once (self, at[i]))
      return FALSE;
  /* Names are numbered as they first appear. */
  for (gsize i = 0; i < at[cuts->len - 1]; i++)
    last_name = MAX (last_name, self->issues[i].name);
  for (gsize i = at[cuts->len - 1]; i < self->length && follows_at_once (self, i); i++)
    if (self->issues[i].name > last_name)
      return TRUE;
  return FALSE;
}

GArray *
sequence_find_rounds (const Sequence *self)
{
  g_autoptr (GArray) trials = list_trials (self);
  GArray *best = NULL;
  guint32 most_regular = 0;

  for (guint i = 0; i < trials->len; i++) {
    g_autoptr (GArray) cuts = cut_at_name (self, g_array_index (trials, Trial, i).name);
    guint32 n_regular = cuts != NULL ? count_regular_names (self, cuts) : 0;

    /* One kernel over and over is a benchmark or an inner loop; a few calls may be chance. */
    if (n_regular < 2 || n_regular * (guint64) cuts->len < 8)
      continue;
    if (best != NULL && !is_better (n_regular, cuts->len, most_regular, best->len))
      continue;
    most_regular = MAX (most_regular, n_regular);
    g_clear_pointer (&best, g_array_unref);
    best = g_steal_pointer (&cuts);
  }
  if (best != NULL) {
    gsize end = find_end (self, best);

    if (are_layers (self, best))
      g_clear_pointer (&best, g_array_unref);
    else
      g_array_append_val (best, end);
  }
  return best;
}
