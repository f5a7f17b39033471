/* SPDX-License-Identifier: Apache-2.0 */
/* The `cluster` parser: reads the ranks' digests, compares them, and fills in summary.json. */
#include "cluster.h"

typedef struct {
  GObject parent;
} ClusterParser;

static void
find_causes (const ProfpipeCluster *self, ProfpipeFindings *findings)
{
  if (!self->numbered)
    return;

  SlowLink link = cluster_find_slow_link (self);
  cluster_find_slow_ranks (self, &link, findings);
  if (profpipe_findings_list (findings)->len == 0)
    cluster_find_absent_culprit (self, findings);
  cluster_find_common (self, link.rank == NULL, findings);
}

static JsonObject *
claim_device (JsonNode *device, const Rank *rank)
{
  json_object_set_int_member (json_node_get_object (device), "rank", rank->number);
  return json_node_dup_object (device);
}

static gint64
get_busy (const Rank *rank)
{
  return rank->all.metrics[METRIC_COMPUTE] + rank->all.exposed;
}

static void
describe_devices (const ProfpipeCluster *self, JsonObject *members)
{
  const Rank *busiest = NULL;

  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];

    if (rank->has_device && (busiest == NULL || get_busy (rank) > get_busy (busiest)))
      busiest = rank;
  }
  if (busiest != NULL)
    json_object_set_object_member (members, "device", claim_device (busiest->device, busiest));

  JsonArray *all = member_add_array (members, "devices");
  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];

    for (guint j = 0; j < node_get_length (rank->devices); j++)
      if (JSON_NODE_HOLDS_OBJECT (node_get_element (rank->devices, j)))
        json_array_add_object_element (all,
                                       claim_device (node_get_element (rank->devices, j), rank));
  }
}

static void
describe_steps (const ProfpipeCluster *self, JsonArray *array)
{
  g_autoptr (GArray) ids = cluster_list_steps (self);

  for (guint i = 0; i < ids->len; i++) {
    gint64 id = g_array_index (ids, gint64, i), duration = 0, own = G_MININT64, slowest = 0,
           n_ranks = 0;
    JsonObject *entry = member_append_object (array);

    for (guint j = 0; j < self->ranks->len; j++) {
      const Rank *rank = self->ranks->pdata[j];
      const Round *step = rank_find_step (rank, id);

      if (step == NULL)
        continue;
      n_ranks++;
      duration = MAX (duration, step->duration);
      slowest = step->metrics[METRIC_OWN] > own ? rank->number : slowest;
      own = MAX (own, step->metrics[METRIC_OWN]);
    }
    json_object_set_int_member (entry, "id", id);
    json_object_set_int_member (entry, "duration_ns", duration);
    json_object_set_int_member (entry, "ranks", n_ranks);
    json_object_set_int_member (entry, "slowest_rank", slowest);
  }
}

static void
describe_rank (const Rank *rank, JsonObject *entry)
{
  static const char *const keys[N_METRICS] = { "compute_ns", "host_ns", "input_ns", "own_ns",
                                               "waiting_ns" };

  json_object_set_int_member (entry, "rank", rank->number);
  json_object_set_string_member (entry, "capture", rank->name);
  for (Metric metric = 0; metric < N_METRICS; metric++) {
    gint64 sum = rank->steps->len > 0 ? 0 : rank->all.metrics[metric];

    for (guint i = 0; i < rank->steps->len; i++)
      sum += g_array_index (rank->steps, Round, i).metrics[metric];
    json_object_set_int_member (entry, keys[metric], sum);
  }
  if (rank->compared > 0)
    json_object_set_int_member (entry, "extra_own_ns", MAX (rank->excess[METRIC_OWN], 0));
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (ProfpipeCluster) self = cluster_read (context, cancellable, error);
  g_autoptr (JsonObject) members = json_object_new ();
  g_autoptr (ProfpipeFindings) findings = profpipe_findings_new ();

  if (self == NULL)
    return FALSE;

  const char *obstacle = cluster_compare (self);
  cluster_join_links (self);
  json_object_set_int_member (members, "captures", self->n_captures);
  if (self->numbered) {
    g_autofree char *missing = cluster_list_missing (self);

    json_object_set_int_member (members, "world_size", self->world_size);
    json_object_set_string_member (members, "missing_ranks", missing);
  }
  find_causes (self, findings);
  if (obstacle != NULL)
    profpipe_findings_skip (findings, "slow_rank", obstacle);
  if (self->links->len == 0)
    profpipe_findings_skip (findings, "slowest_links",
                            "the captures record no transfers between ranks");
  describe_steps (self, member_add_array (members, "steps"));

  JsonArray *ranks = member_add_array (members, "ranks");
  for (guint i = 0; i < self->ranks->len; i++)
    describe_rank (self->ranks->pdata[i], member_append_object (ranks));
  describe_devices (self, members);
  cluster_describe_links (self, members);
  member_publish_all (context, members);
  profpipe_context_add (context, PRODUCT_CLUSTER, self);
  profpipe_context_add (context, PROFPIPE_PRODUCT_FINDINGS, findings);
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description, "Compares the digests of a job's ranks, and names the slow one");
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PRODUCT_CLUSTER);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_FINDINGS);
}

PROFPIPE_DEFINE_PARSER (ClusterParser, cluster_parser, NULL, describe, NULL, parse)
