/* SPDX-License-Identifier: Apache-2.0 */
/* Infers the steps of each process from what repeats in it, by the surest sign that it has. */
#include "finder.h"

#include <string.h>

typedef enum {
  SIGN_NONE,
  SIGN_OPTIMIZER,
  SIGN_FETCH,
  SIGN_MODULE,
  SIGN_ANNOTATION,
  SIGN_GRAPH,
} Sign;

typedef struct {
  ProfpipeTimeline *timeline;
  const GArray *signs;
  ProfpipeDevice *device; /* NULL without device work */
  Sequence sequence;
  GPtrArray *series; /* for each name of a sign, an array of the calls that lie in no other */
  GArray *models;    /* the calls of modules that lie in no other module */
  GArray *bounds;    /* the result: when each step begins, and when the last ends */
  ProfpipeEvent owner;
  const char *basis;
} Process;

static Sign
sign_of_name (const char *name, ProfpipeRole role)
{
  switch (role) {
  case PROFPIPE_ROLE_DATA:
    return SIGN_FETCH;
  case PROFPIPE_ROLE_FRAME:
    return g_str_has_prefix (name, "nn.Module: ") ? SIGN_MODULE : SIGN_NONE;
  case PROFPIPE_ROLE_RUNTIME:
    return strstr (name, "GraphLaunch") != NULL || strstr (name, "aclmdlRIExecute") != NULL
               ? SIGN_GRAPH
               : SIGN_NONE;
  default:
    if (g_str_has_prefix (name, "Optimizer.step#"))
      return SIGN_OPTIMIZER;
    /* A compiler names its graphs so, and may make one of each layer. */
    return role == PROFPIPE_ROLE_ANNOTATION && !g_str_has_prefix (name, "## Call Compiled")
               ? SIGN_ANNOTATION
               : SIGN_NONE;
  }
}

static gboolean
is_sign (const char *name, ProfpipeRole role, gconstpointer data)
{
  return sign_of_name (name, role) != SIGN_NONE;
}

static ProfpipeEvent
call_at (const GArray *calls, guint position)
{
  return g_array_index (calls, ProfpipeEvent, position);
}

static Sign
sign_of (ProfpipeEvent event)
{
  return sign_of_name (profpipe_event_get_name (event), profpipe_event_get_role (event));
}

static gboolean
bears_on (ProfpipeDevice *device, ProfpipeEvent event)
{
  return device == NULL || profpipe_device_has_track (device, profpipe_event_get_segment (event),
                                                      profpipe_event_get_track (event));
}

static gboolean
append_if_later (GArray *calls, ProfpipeEvent call)
{
  if (calls->len > 0 &&
      profpipe_event_get_start (call) < profpipe_event_get_end (call_at (calls, calls->len - 1)))
    return FALSE;
  g_array_append_val (calls, call);
  return TRUE;
}

/* `batch 1` and `batch 2` are one series. */
static char *
dup_stem (ProfpipeEvent event)
{
  const char *name = profpipe_event_get_name (event);
  gsize length = strlen (name);

  while (sign_of (event) == SIGN_ANNOTATION && length > 0 && g_ascii_isdigit (name[length - 1]))
    length--;
  return g_strndup (name, length);
}

static void
collect_series (Process *self)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) concurrent = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < self->signs->len; i++) {
    ProfpipeEvent call = call_at (self->signs, i);

    if (profpipe_event_get_device (call) >= 0 || !bears_on (self->device, call) ||
        (sign_of (call) == SIGN_MODULE && !append_if_later (self->models, call)))
      continue;

    g_autofree char *stem = dup_stem (call);
    GArray *calls = g_hash_table_lookup (by_name, stem);
    if (calls == NULL) {
      calls = g_array_new (FALSE, FALSE, sizeof (ProfpipeEvent));
      g_ptr_array_add (self->series, calls);
      g_hash_table_insert (by_name, g_steal_pointer (&stem), calls);
    }
    if (!append_if_later (calls, call) &&
        profpipe_event_get_end (call) > profpipe_event_get_end (call_at (calls, calls->len - 1)))
      g_hash_table_add (concurrent, calls);
  }
  /* Threads that serve requests side by side have no steps in common. */
  for (guint i = self->series->len; i-- > 0;)
    if (g_hash_table_contains (concurrent, self->series->pdata[i]))
      g_ptr_array_remove_index (self->series, i);
}

static gboolean
lacks_launches (ProfpipeDevice *device)
{
  gint64 launchless = 0, count = profpipe_device_count_kernels (device, &launchless);

  return count == launchless;
}

/* From the process's first operator, fetch or launch to its last. */
static void
find_activity (const Process *self, gint64 *start, gint64 *end)
{
  const Sequence *sequence = &self->sequence;
  gint64 first = 0;

  *start = sequence->length > 0 ? sequence->issues[0].time : G_MAXINT64;
  *end = sequence->length > 0 ? sequence->issues[sequence->length - 1].time + 1 : G_MININT64;
  /* Without launches, nothing else brings the last kernels into a step. */
  if (sequence->length > 0 && lacks_launches (self->device))
    profpipe_device_get_span (self->device, &first, end);
  for (ProfpipeEvent event = { 0 }; profpipe_timeline_next (
           self->timeline, ROLE (OPERATOR) | ROLE (DATA), PROFPIPE_WALK_SLICES, &event);) {
    gboolean is_later = profpipe_event_get_role (event) == PROFPIPE_ROLE_OPERATOR &&
                        profpipe_event_get_end (event) > *end;

    if ((profpipe_event_get_start (event) < *start || is_later) && bears_on (self->device, event)) {
      *start = MIN (*start, profpipe_event_get_start (event));
      *end = is_later ? profpipe_event_get_end (event) : *end;
    }
  }
}

static void
add_bound (Process *self, gint64 time)
{
  g_array_append_val (self->bounds, time);
}

static gsize
count_issues (const Process *self, gint64 start, gint64 end)
{
  return sequence_search (&self->sequence, end) - sequence_search (&self->sequence, start);
}

/* Of the series of a sign that recur, that with the fewest calls; of several, the last to begin. */
static const GArray *
find_series (const Process *self, Sign sign)
{
  const GArray *found = NULL;

  for (guint i = 0; i < self->series->len; i++) {
    const GArray *calls = self->series->pdata[i];

    if (calls->len >= 2 && sign_of (call_at (calls, 0)) == sign &&
        (found == NULL || calls->len <= found->len))
      found = calls;
  }
  return found;
}

static gboolean
conclude (Process *self, ProfpipeEvent owner, const char *basis)
{
  self->owner = owner;
  self->basis = basis;
  if (self->bounds->len < 3)
    g_array_set_size (self->bounds, 0);
  return self->bounds->len > 0;
}

static gboolean
cut_after_optimizer (Process *self)
{
  const GArray *calls = find_series (self, SIGN_OPTIMIZER);
  gint64 start = 0, end = 0;

  if (calls == NULL)
    return FALSE;
  find_activity (self, &start, &end);
  add_bound (self, MIN (start, profpipe_event_get_start (call_at (calls, 0))));
  for (guint i = 0; i < calls->len; i++)
    add_bound (self, profpipe_event_get_end (call_at (calls, i)));
  return conclude (self, call_at (calls, 0), profpipe_event_get_name (call_at (calls, 0)));
}

/* A call after which nothing runs begins no step: a loader is exhausted, or fills its queue. */
static gboolean
cut_before_calls (Process *self, const GArray *calls)
{
  gint64 start = 0, end = 0, previous = G_MININT64;

  if (calls == NULL)
    return FALSE;
  find_activity (self, &start, &end);
  for (guint i = 0; i < calls->len; i++) {
    start = profpipe_event_get_start (call_at (calls, i));
    if (i > 0 && self->device != NULL && count_issues (self, previous, start) == 0)
      continue;
    if (self->device != NULL ? count_issues (self, start, end) == 0 : start >= end) {
      end = start;
      break;
    }
    add_bound (self, previous = start);
    if (i + 1 == calls->len)
      end = MAX (end, profpipe_event_get_end (call_at (calls, i)));
  }
  add_bound (self, end);
  return conclude (self, call_at (calls, 0), profpipe_event_get_name (call_at (calls, 0)));
}

/* What repeats within one call of the model is its layers. */
static gboolean
lie_in_one_model (const Process *self, gint64 first, gint64 second)
{
  guint low = 0;

  for (guint high = self->models->len; low < high;) {
    guint middle = low + (high - low) / 2;

    if (profpipe_event_get_start (call_at (self->models, middle)) <= first)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 && second < profpipe_event_get_end (call_at (self->models, low - 1));
}

static gboolean
repeats_kernels (const Process *self, const GArray *calls)
{
  g_autoptr (GArray) cuts = g_array_new (FALSE, FALSE, sizeof (gsize));

  for (guint i = 0; i < calls->len; i++) {
    gsize cut = sequence_search (&self->sequence, profpipe_event_get_start (call_at (calls, i)));

    g_array_append_val (cuts, cut);
  }
  return sequence_repeats (&self->sequence, cuts);
}

/* A range is a step if most kernels are launched in it, unless it recurs within each round of the
 * kernels. Piecewise graphs do, and only their kernels tell them from whole ones. */
static gboolean
may_be_steps (const Process *self, const GArray *calls, guint n_rounds)
{
  Sign sign = sign_of (call_at (calls, 0));
  gsize n_issues = 0;

  if (calls->len < 2 || sign < SIGN_MODULE || (n_rounds > 0 && calls->len >= 2 * n_rounds) ||
      lie_in_one_model (self, profpipe_event_get_start (call_at (calls, 0)),
                        profpipe_event_get_start (call_at (calls, 1))))
    return FALSE;
  if (self->device == NULL)
    return sign == SIGN_MODULE;
  for (guint i = 0; i < calls->len; i++)
    n_issues += count_issues (self, profpipe_event_get_start (call_at (calls, i)),
                              profpipe_event_get_end (call_at (calls, i)) + 1);
  return n_issues > self->sequence.length / 2 &&
         (sign != SIGN_GRAPH || (n_rounds == 0 && repeats_kernels (self, calls)));
}

/* The series are listed as they begin, so the outermost comes first. */
static gboolean
cut_before_ranges (Process *self, guint n_rounds)
{
  for (guint i = 0; i < self->series->len; i++)
    if (may_be_steps (self, self->series->pdata[i], n_rounds) &&
        cut_before_calls (self, self->series->pdata[i]))
      return TRUE;
  return FALSE;
}

static gboolean
cut_at_rounds (Process *self, const GArray *rounds)
{
  const Issue *issues = self->sequence.issues;
  const gsize *cuts = (const gsize *) rounds->data;
  gsize after = cuts[rounds->len - 1];
  gint64 end = profpipe_event_get_end (issues[after - 1].issuer);

  if (lie_in_one_model (self, issues[cuts[0]].time, issues[cuts[1]].time))
    return FALSE;
  for (guint i = 0; i + 1 < rounds->len; i++)
    add_bound (self, issues[cuts[i]].time);
  add_bound (self, after < self->sequence.length ? MIN (end, issues[after].time - 1) : end);
  return conclude (self, issues[cuts[0]].issuer, "the order of the kernels");
}

static gboolean
cut (Process *self)
{
  collect_series (self);
  if (cut_after_optimizer (self) || cut_before_calls (self, find_series (self, SIGN_FETCH)))
    return TRUE;

  g_autoptr (GArray) rounds = sequence_find_rounds (&self->sequence);
  return cut_before_ranges (self, rounds != NULL ? rounds->len - 1 : 0) ||
         (rounds != NULL && cut_at_rounds (self, rounds));
}

/* Adds the steps of the process that drives a device, unless it is among the `owners`. */
static void
infer_for_device (ProfpipeTimeline *timeline, const GArray *signs, ProfpipeDevice *device,
                  GArray *owners, ProfpipeStepMarks **marks)
{
  g_autoptr (GPtrArray) series = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (GArray) models = g_array_new (FALSE, FALSE, sizeof (ProfpipeEvent));
  g_autoptr (GArray) bounds = g_array_new (FALSE, FALSE, sizeof (gint64));
  Process process = {
    timeline, signs, device, .series = series, .models = models, .bounds = bounds
  };

  for (guint i = 0; i < owners->len; i++)
    if (bears_on (device, call_at (owners, i)))
      return;
  sequence_init (&process.sequence, timeline, device);
  if (cut (&process)) {
    if (*marks == NULL)
      *marks = profpipe_step_marks_new (TRUE, process.basis);
    for (guint i = 1; i < bounds->len; i++)
      steps_mark (*marks, process.owner, -1, g_array_index (bounds, gint64, i - 1),
                  g_array_index (bounds, gint64, i));
    g_array_append_val (owners, process.owner);
  }
  sequence_clear (&process.sequence);
}

ProfpipeStepMarks *
steps_infer (ProfpipeTimeline *timeline)
{
  g_autoptr (GArray) signs =
      steps_collect (timeline, RANGE_ROLES | ROLE (DATA) | ROLE (FRAME) | ROLE (RUNTIME),
                     PROFPIPE_WALK_SLICES, is_sign, NULL);
  g_autoptr (ProfpipeDevices) devices = profpipe_devices_new (timeline);
  g_autoptr (GArray) owners = g_array_new (FALSE, FALSE, sizeof (ProfpipeEvent));
  ProfpipeDevice *busiest = profpipe_devices_get_busiest (devices);
  GPtrArray *all = profpipe_devices_list (devices);
  ProfpipeStepMarks *marks = NULL;

  infer_for_device (timeline, signs, busiest, owners, &marks);
  for (guint i = 0; i < all->len; i++)
    if (all->pdata[i] != busiest)
      infer_for_device (timeline, signs, all->pdata[i], owners, &marks);
  return marks;
}
