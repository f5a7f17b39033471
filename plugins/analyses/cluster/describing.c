/* SPDX-License-Identifier: Apache-2.0 */
/* The members of summary.json that a folder of ranks and a merged capture have alike. */
#include "collectives.h"

#define MAX_LISTED_GROUPS 1024

static void
describe_rank (const Rank *rank, JsonObject *entry)
{
  static const char *const keys[N_METRICS] = { "compute_ns", "host_ns", "input_ns", "own_ns",
                                               "waiting_ns" };

  json_object_set_int_member (entry, "rank", rank->number);
  json_object_set_string_member (entry, "capture", rank->name);
  if (rank->source != NULL)
    json_object_set_int_member (entry, "device", profpipe_device_get_number (rank->source));
  if (rank->stage != NO_STAGE)
    json_object_set_int_member (entry, "stage", rank->stage);
  if (rank->summarised)
    json_object_set_boolean_member (entry, "summaries_only", TRUE);
  for (Metric metric = 0; metric < N_METRICS; metric++) {
    gint64 sum = rank->steps->len > 0 ? 0 : rank->all.metrics[metric];

    for (guint i = 0; i < rank->steps->len; i++)
      sum += g_array_index (rank->steps, Round, i).metrics[metric];
    json_object_set_int_member (entry, keys[metric], sum);
  }
  if (rank->compared > 0)
    json_object_set_int_member (entry, "extra_own_ns", MAX (rank->excess[METRIC_OWN], 0));
  if (rank->waited > 0 || rank->caused > 0) {
    json_object_set_int_member (entry, "waited_ns", rank->waited);
    json_object_set_int_member (entry, "came_last", rank->n_last);
    json_object_set_int_member (entry, "caused_waiting_ns", rank->caused);
  }
  if (rank->aligned) {
    json_object_set_int_member (entry, "clock_offset_ns", rank->offset);
    json_object_set_int_member (entry, "clock_error_ns", rank->error);
  }
}

static gint64
get_waiting (const Group *group)
{
  return group->waiting / MAX (group->ranks->len, 1);
}

static int
compare_groups (gconstpointer a, gconstpointer b)
{
  const Group *first = *(Group *const *) a, *second = *(Group *const *) b;

  return COMPARE (add_capped (second->transfer, get_waiting (second)),
                  add_capped (first->transfer, get_waiting (first)));
}

static void
describe_group (const ProfpipeCluster *self, const Group *group, JsonObject *entry)
{
  json_object_set_string_member (entry, "name", group->name);
  member_set_text (entry, "purpose", group->purpose);
  member_set_text (entry, "parallelism", parallelism_get_name (group->parallelism));
  if (group->inferred)
    json_object_set_boolean_member (entry, "inferred", TRUE);
  if (group_get_size (self, group) > 0)
    json_object_set_int_member (entry, "size", group_get_size (self, group));
  member_set_text (entry, "members", group->member_list);
  json_object_set_int_member (entry, "captured", group->ranks->len);
  json_object_set_int_member (entry, "calls", group->calls);
  json_object_set_int_member (entry, "transfer_ns", group->transfer);
  if (group->last == NULL)
    return;
  json_object_set_int_member (entry, "waiting_ns", get_waiting (group));
  json_object_set_int_member (entry, "last_rank", group->last->rank->number);
  json_object_set_int_member (entry, "last_rank_calls", group->last->n_last);
}

void
cluster_describe_groups (const ProfpipeCluster *self, JsonObject *members)
{
  g_autoptr (GPtrArray) used = g_ptr_array_new ();

  for (guint i = 0; i < self->groups->len; i++)
    if (((Group *) self->groups->pdata[i])->calls > 0)
      g_ptr_array_add (used, self->groups->pdata[i]);
  g_ptr_array_sort (used, compare_groups);

  JsonArray *array = used->len > 0 ? member_add_array (members, "groups") : NULL;
  for (guint i = 0; i < MIN (used->len, MAX_LISTED_GROUPS); i++)
    describe_group (self, used->pdata[i], member_append_object (array));
}

static void
describe_clocks (const ProfpipeCluster *self, JsonObject *object)
{
  g_autoptr (GArray) left = g_array_new (FALSE, FALSE, sizeof (gint64));
  const Rank *reference = NULL;
  gint64 error = 0, worst = 0;

  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];

    if (!rank->aligned)
      g_array_append_val (left, rank->number);
    else if (reference == NULL)
      reference = rank;
    error = MAX (error, rank->error);
    worst = MAX (worst, rank->worst_error);
  }

  g_autofree char *list = rank_list_format (left);
  json_object_set_int_member (object, "aligned_ranks", self->ranks->len - left->len);
  json_object_set_string_member (object, "unaligned_ranks", list);
  if (reference == NULL)
    return;
  json_object_set_int_member (object, "reference_rank", reference->number);
  json_object_set_int_member (object, "error_ns", error);
  json_object_set_int_member (object, "worst_error_ns", worst);
}

static void
describe_stages (const ProfpipeCluster *self, JsonArray *array)
{
  for (guint i = 0; i < self->stages->len; i++) {
    const Stage *stage = &g_array_index (self->stages, Stage, i);
    g_autofree char *ranks = rank_list_format (stage->ranks);

    if (stage->ranks->len == 0)
      continue;

    JsonObject *entry = member_append_object (array);
    json_object_set_int_member (entry, "stage", i);
    json_object_set_string_member (entry, "ranks", ranks);
    json_object_set_int_member (entry, "compute_ns", stage->compute);
    json_object_set_int_member (entry, "bubble_ns", stage->bubble);
    json_object_set_int_member (entry, "duration_ns", stage->time);
  }
}

void
cluster_describe (const ProfpipeCluster *self, JsonObject *members)
{
  JsonArray *ranks = member_add_array (members, "ranks");

  for (guint i = 0; i < self->ranks->len; i++)
    describe_rank (self->ranks->pdata[i], member_append_object (ranks));
  member_set_text (members, "not_compared", self->obstacle);
  if (self->numbered)
    describe_clocks (self, member_add_object (members, "clocks"));
  if (self->stages->len > 0)
    describe_stages (self, member_add_array (members, "pipeline"));
  cluster_describe_groups (self, members);
  cluster_describe_links (self, members);
}
