/* SPDX-License-Identifier: Apache-2.0 */
/* A rank that has kept no timeline, only the totals of its steps and a list of its collectives. */
#include "collectives.h"

/* Of the time. Less is no finding on a timeline either. */
#define LEAST_EXPOSED_SHARE 0.15
#define LEAST_IDLE_SHARE 0.1
#define LEAST_LOSS_NS 10000000

static gint64
get_cell (ProfpipeTable *table, ProfpipeCursor *cursor, const char *name, gint64 fallback)
{
  gint64 value = 0;

  return profpipe_cursor_get_integer (cursor, profpipe_table_find_column (table, name), &value)
             ? value
             : fallback;
}

static gint64
get_amount (ProfpipeTable *table, ProfpipeCursor *cursor, const char *name)
{
  gint64 amount = get_cell (table, cursor, name, 0);

  return CLAMP (amount, 0, MAX_AMOUNT / 4);
}

/* Of several devices, the first stands for the rank. A row without a step is the whole capture. */
static void
read_steps (Rank *rank, ProfpipeTable *table)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    Round round = { .id = get_cell (table, cursor, "step", -1),
                    .compute = get_amount (table, cursor, "compute_ns"),
                    .communication = get_amount (table, cursor, "communication_ns"),
                    .exposed = get_amount (table, cursor, "exposed_communication_ns"),
                    .preparing = get_amount (table, cursor, "preparing_ns") };

    if (row == 0) {
      rank->number = get_cell (table, cursor, "rank", NO_RANK);
      rank->device_number = get_cell (table, cursor, "device", 0);
    }
    if (get_cell (table, cursor, "device", 0) != rank->device_number)
      continue;
    round.duration = round.compute + round.exposed + get_amount (table, cursor, "idle_ns");
    round.collectives = round.communication > 0;
    if (rank->steps->len < MAX_STEPS)
      g_array_append_val (rank->steps, round);
    else
      rank->omitted_steps++;
  }
  g_array_sort (rank->steps, compare_integers);
}

/* Which of them compute has hidden is unknown, so each is as exposed as its step's are in all. */
static void
read_calls (ProfpipeCluster *self, Rank *rank, ProfpipeTable *table, GPtrArray *names)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  g_autoptr (ProfpipeIntervals) times = profpipe_intervals_new ();
  gsize n_bounds = 0;

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    const char *name =
        profpipe_cursor_get_text (cursor, profpipe_table_find_column (table, "name"));
    Round *step = (Round *) rank_find_step (rank, get_cell (table, cursor, "step", -1));
    Call call = { .start = get_cell (table, cursor, "start_ns", -1),
                  .duration = get_amount (table, cursor, "duration_ns") };
    Kind kind = kind_from_name (name);

    if (step == NULL && rank->steps->len == 1 && get_cell (table, cursor, "step", -1) <= 0)
      step = &g_array_index (rank->steps, Round, 0);
    if (step == NULL || call.start < 0 || call.start > PROFPIPE_TIME_LIMIT / 2)
      continue;
    call.exposed = (gint64) ((double) call.duration * (double) step->exposed /
                             (double) MAX (MAX (step->communication, step->exposed), 1));
    if (kind_is_exchange (kind))
      step->exchanging = MIN (step->exchanging + call.exposed, step->exposed);
    if (names != NULL)
      g_ptr_array_add (names, g_strdup (name));
    rank_add_call (self, rank, call,
                   profpipe_cursor_get_text (cursor, profpipe_table_find_column (table, "group")),
                   kind, -1, get_cell (table, cursor, "sequence", -1));
    profpipe_intervals_add (times, call.start, call.start + call.duration);
  }

  const gint64 *bounds = profpipe_intervals_get_bounds (times, &n_bounds);
  if (n_bounds > 0)
    activity_fill (&rank->activity, bounds[0], bounds[n_bounds - 1], NULL, times);
}

static void
sum_steps (Rank *rank)
{
  Round *all = &rank->all;

  for (guint i = 0; i < rank->steps->len; i++) {
    Round *step = &g_array_index (rank->steps, Round, i);

    round_finish (step);
    all->duration += step->duration;
    all->compute += step->compute;
    all->communication += step->communication;
    all->exposed += step->exposed;
    all->exchanging += step->exchanging;
    all->collectives += step->collectives;
  }
  all->collectives = MAX (all->collectives, (gint64) rank->n_calls);
  round_finish (all);
  rank->span = all->duration;
  if (g_array_index (rank->steps, Round, 0).id < 0)
    g_array_set_size (rank->steps, 0);
}

Rank *
rank_summarise (ProfpipeCluster *self, ProfpipeContext *context, GPtrArray *names)
{
  ProfpipeTable *steps = profpipe_context_find_table (context, PROFPIPE_TABLE_STEP_TIMES);
  ProfpipeTable *calls = profpipe_context_find_table (context, PROFPIPE_TABLE_COLLECTIVE_CALLS);

  if (steps == NULL || profpipe_table_get_n_rows (steps) == 0)
    return NULL;

  Rank *rank = rank_new ();
  rank->has_device = rank->summarised = TRUE;
  read_steps (rank, steps);
  rank_declare_groups (self, rank, context);
  if (calls != NULL)
    read_calls (self, rank, calls, names);
  sum_steps (rank);
  return rank;
}

static void
set_buckets (JsonObject *object, const Round *round)
{
  json_object_set_int_member (object, "compute_ns", round->compute);
  json_object_set_int_member (object, "communication_ns", round->communication);
  json_object_set_int_member (object, "exposed_communication_ns", round->exposed);
  json_object_set_int_member (object, "exposed_copy_ns", 0);
  json_object_set_int_member (object, "idle_ns", round->duration - round->compute - round->exposed);
}

static void
add_finding (const Rank *self, ProfpipeFindings *findings, const char *id, gint64 loss,
             double least_share, const char *title, const char *advice)
{
  if (loss < LEAST_LOSS_NS || (double) loss < least_share * (double) self->span)
    return;

  g_autoptr (ProfpipeFinding) finding = profpipe_finding_new (id, loss, title, advice);
  profpipe_finding_set_whole (finding, self->span);
  profpipe_finding_set_integer (finding, "device", self->device_number);
  profpipe_findings_add (findings, finding);
}

void
rank_report_summaries (const Rank *self, JsonObject *members, ProfpipeFindings *findings)
{
  JsonObject *device = member_add_object (members, "device");
  JsonArray *steps = member_add_array (members, "steps");

  if (self->number != NO_RANK)
    json_object_set_int_member (members, "rank", self->number);
  json_object_set_int_member (device, "id", self->device_number);
  json_object_set_int_member (device, "span_ns", self->span);
  set_buckets (device, &self->all);
  json_array_add_object_element (member_add_array (members, "devices"), json_object_ref (device));
  for (guint i = 0; i < self->steps->len; i++) {
    const Round *step = &g_array_index (self->steps, Round, i);
    JsonObject *entry = member_append_object (steps);

    json_object_set_int_member (entry, "id", step->id);
    json_object_set_int_member (entry, "duration_ns", step->duration);
    set_buckets (entry, step);
  }
  add_finding (self, findings, "exposed-communication", self->all.exposed, LEAST_EXPOSED_SHARE,
               "Communication runs with no compute beside it for {time}",
               "One rank's summaries do not tell transfer from waiting for other ranks. The "
               "results of the whole job do, in cluster_analysis_output.");
  add_finding (self, findings, "device-idle", self->span - self->all.compute - self->all.exposed,
               LEAST_IDLE_SHARE, "The device neither computes nor communicates for {time}",
               "Summaries do not tell why. Keep the timeline of one rank, with its host's side.");
}
