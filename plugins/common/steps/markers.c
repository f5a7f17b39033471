/* SPDX-License-Identifier: Apache-2.0 */
/* Steps from markers: the user's, then a server's. */
#include "finder.h"

static int
compare_ranges (gconstpointer a, gconstpointer b)
{
  ProfpipeEvent first = *(const ProfpipeEvent *) a, second = *(const ProfpipeEvent *) b;
  gint64 order = profpipe_event_get_start (first) - profpipe_event_get_start (second);

  if (order == 0)
    order = profpipe_event_get_duration (second) - profpipe_event_get_duration (first);
  return (order > 0) - (order < 0);
}

/* Most searches find nothing, so this reads the columns itself, which is quicker than a walk. */
static void
collect_in_segment (GArray *events, ProfpipeTimeline *timeline, ProfpipeSegment *segment,
                    guint32 roles, ProfpipeWalkFlags flags, NameTest test, gconstpointer data)
{
  typedef struct {
    guint32 asked, failed; /* sets of roles */
  } Answers;
  const ProfpipeColumns *columns = profpipe_segment_peek_columns (segment);
  guint8 last_kind = flags & PROFPIPE_WALK_INSTANTS ? PROFPIPE_KIND_INSTANT : PROFPIPE_KIND_SLICE;
  profpipe_autostorage Answers *of_names =
      profpipe_storage_new (Answers, profpipe_segment_get_n_strings (segment));

  for (guint32 row = 0, end = profpipe_segment_get_n_events (segment); row < end; row++) {
    ProfpipeEvent event = { columns, row };
    Answers *answers = &of_names[columns->names[row]];
    guint32 role = PROFPIPE_ROLE_BIT (columns->roles[row]);

    if ((role & roles & ~answers->failed) == 0 || columns->kinds[row] > last_kind)
      continue;
    if ((answers->asked & role) == 0 &&
        !test (profpipe_event_get_name (event), columns->roles[row], data))
      answers->failed |= role;
    answers->asked |= role;
    if ((answers->failed & role) == 0 &&
        ((flags & PROFPIPE_WALK_STRAYS) != 0 ||
         profpipe_timeline_get_stray (timeline, segment, row) == PROFPIPE_STRAY_NONE))
      g_array_append_val (events, event);
  }
}

GArray *
steps_collect (ProfpipeTimeline *timeline, guint32 roles, ProfpipeWalkFlags flags, NameTest test,
               gconstpointer data)
{
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  GArray *events = g_array_new (FALSE, FALSE, sizeof (ProfpipeEvent));

  for (guint i = 0; i < segments->len; i++)
    collect_in_segment (events, timeline, segments->pdata[i], roles, flags, test, data);
  g_array_sort (events, compare_ranges);
  return events;
}

static gboolean
is_on_host (ProfpipeEvent event)
{
  return profpipe_event_get_device (event) < 0;
}

static gboolean
lasts (ProfpipeEvent event)
{
  return profpipe_event_get_duration (event) > 0;
}

/* Keeps the events that have a quality, unless none has. Returns whether one has. */
static gboolean
prefer (GArray *events, gboolean (*has_quality) (ProfpipeEvent event))
{
  ProfpipeEvent *all = (ProfpipeEvent *) events->data;
  guint n_kept = 0;

  for (guint i = 0; i < events->len; i++)
    if (has_quality (all[i]))
      all[n_kept++] = all[i];
  if (n_kept > 0)
    g_array_set_size (events, n_kept);
  return n_kept > 0;
}

static void
set_batch (ProfpipeStepMarks *marks, ProfpipeEvent marker)
{
  StepBatch batch;

  if (step_batch_parse (profpipe_event_get_name (marker), &batch))
    profpipe_step_marks_set_batch (marks, batch.phase, batch.requests, batch.tokens);
}

static ProfpipeStepMarks *
mark_ranges (const GArray *ranges, const char *basis)
{
  ProfpipeStepMarks *marks = profpipe_step_marks_new (FALSE, basis);

  for (guint i = 0; i < ranges->len; i++) {
    ProfpipeEvent range = g_array_index (ranges, ProfpipeEvent, i);

    steps_mark (marks, range, -1, profpipe_event_get_start (range), profpipe_event_get_end (range));
    set_batch (marks, range);
  }
  return marks;
}

/* A step runs from one moment to the next on its thread. Returns NULL if there is no such pair. */
static ProfpipeStepMarks *
mark_between (const GArray *moments, const char *basis)
{
  g_autoptr (GHashTable) latest = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  ProfpipeStepMarks *marks = NULL;

  for (guint i = 0; i < moments->len; i++) {
    ProfpipeEvent *moment = &g_array_index (moments, ProfpipeEvent, i);
    char *thread =
        g_strdup_printf ("%p %u", (gpointer) moment->columns, profpipe_event_get_track (*moment));
    const ProfpipeEvent *previous = g_hash_table_lookup (latest, thread);

    g_hash_table_insert (latest, thread, moment);
    if (previous == NULL)
      continue;
    if (marks == NULL)
      marks = profpipe_step_marks_new (FALSE, basis);
    steps_mark (marks, *moment, -1, profpipe_event_get_start (*previous),
                profpipe_event_get_start (*moment));
  }
  return marks;
}

static gboolean
matches (const char *name, ProfpipeRole role, gconstpointer pattern)
{
  return g_regex_match (pattern, name, 0, NULL);
}

static ProfpipeStepMarks *
find_named (ProfpipeTimeline *timeline, const char *marker)
{
  guint32 roles = RANGE_ROLES | ROLE (STEP) | ROLE (DATA) | ROLE (FRAME) | ROLE (RUNTIME);
  g_autoptr (GRegex) pattern = g_regex_new (marker, 0, 0, NULL);
  g_autoptr (GArray) events =
      steps_collect (timeline, roles, PROFPIPE_WALK_INSTANTS, matches, pattern);

  prefer (events, is_on_host);
  return prefer (events, lasts) ? mark_ranges (events, marker) : mark_between (events, marker);
}

static gboolean
is_serving_marker (const char *name, ProfpipeRole role, gconstpointer data)
{
  StepBatch batch;

  return step_batch_parse (name, &batch);
}

/* Where each of the profiler's steps holds at most one batch, those stay, and gain its phase.
 * Otherwise this returns NULL. */
static ProfpipeStepMarks *
label_own_steps (ProfpipeTimeline *timeline, const GArray *markers)
{
  g_autoptr (ProfpipeStepMarks) marks = profpipe_step_marks_new (FALSE, NULL);
  g_autoptr (GHashTable) owners = g_hash_table_new (NULL, NULL); /* steps to their last marker */

  for (guint i = 0; i < markers->len; i++) {
    ProfpipeEvent *marker = &g_array_index (markers, ProfpipeEvent, i);
    ProfpipeSteps *steps = profpipe_timeline_get_track_steps (
        timeline, profpipe_event_get_segment (*marker), profpipe_event_get_track (*marker));
    const ProfpipeEvent *previous = g_hash_table_lookup (owners, steps);
    guint32 place = profpipe_steps_find_on_host (steps, profpipe_event_get_start (*marker));
    gint64 start = 0, end = 0;

    if (previous != NULL && profpipe_event_get_end (*marker) <= profpipe_event_get_end (*previous))
      continue;
    if (place == PROFPIPE_NONE)
      return NULL;

    gint64 id = profpipe_steps_get (steps, place, &start, &end, NULL, NULL);
    if (previous != NULL && profpipe_event_get_start (*previous) >= start)
      return NULL;
    g_hash_table_insert (owners, steps, marker);
    steps_mark (marks, *marker, id, start, end);
    set_batch (marks, *marker);
  }
  return g_steal_pointer (&marks);
}

/* Returns NULL if the timeline's steps are the best that there are. */
static ProfpipeStepMarks *
find_unnamed (ProfpipeTimeline *timeline)
{
  g_autoptr (GArray) markers =
      steps_collect (timeline, RANGE_ROLES, PROFPIPE_WALK_SLICES, is_serving_marker, NULL);

  if (prefer (markers, is_on_host)) {
    ProfpipeStepMarks *marks = label_own_steps (timeline, markers);

    return marks != NULL ? marks : mark_ranges (markers, "the server's markers");
  }

  ProfpipeEvent step = { 0 };
  if (profpipe_timeline_next (timeline, ROLE (STEP), PROFPIPE_WALK_STRAYS, &step) ||
      profpipe_steps_get_length (profpipe_timeline_get_steps (timeline)) > 0)
    return NULL;
  return steps_infer (timeline);
}

/* Whether a parser has found the steps, or narrowed the timeline, already. */
static gboolean
is_settled (ProfpipeContext *context, ProfpipeTimeline *timeline)
{
  g_autoptr (GPtrArray) products = profpipe_context_list (context, PROFPIPE_PRODUCT_TIMELINE);

  for (guint i = 0; i < products->len; i++)
    if (PROFPIPE_IS_STEP_MARKS (products->pdata[i]))
      return TRUE;
  return profpipe_timeline_get_attribute (timeline, "selected-start") != NULL;
}

gboolean
steps_find_and_select (ProfpipeContext *context, GError **error)
{
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  const char *marker = profpipe_context_get_step_marker (context);

  if (is_settled (context, timeline))
    return profpipe_context_select_steps (context, error);

  g_autoptr (ProfpipeStepMarks) marks =
      marker != NULL ? find_named (timeline, marker) : find_unnamed (timeline);
  if (marks == NULL && marker != NULL) {
    /* The selection tells of it then, and only once, although two stages may ask for it. */
    if (!profpipe_context_get_step_range (context, NULL, NULL)) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED,
                   "no range or repeated mark of the capture matches the step marker '%s'", marker);
      return FALSE;
    }
    marks = profpipe_step_marks_new (FALSE, marker);
  }
  if (marks != NULL)
    profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, marks);
  return profpipe_context_select_steps (context, error);
}
