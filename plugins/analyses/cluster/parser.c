/* SPDX-License-Identifier: Apache-2.0 */
/* The `cluster` parser: reads the ranks' digests, compares them, and fills in summary.json. */
#include "collectives.h"

typedef struct {
  GObject parent;
  double link_speed;
} ClusterParser;

/* Each takes from the later ones the time that it explains. */
static void
find_causes (ProfpipeCluster *self, double link_speed, ProfpipeFindings *findings)
{
  if (self->numbered) {
    SlowLink link = cluster_find_slow_link (self);

    cluster_find_imbalance (self, findings);
    cluster_find_slow_ranks (self, &link, findings);
    cluster_find_waits (self, findings);
    cluster_find_slow_collectives (self, link_speed, findings);
    cluster_find_exposed (self, findings);
  }
  cluster_find_common (self, findings);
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
           n_ranks = 0, start = G_MAXINT64;
    JsonObject *entry = member_append_object (array);

    for (guint j = 0; j < self->ranks->len; j++) {
      const Rank *rank = self->ranks->pdata[j];
      const Round *step = rank_find_step (rank, id);

      if (step == NULL)
        continue;
      n_ranks++;
      if (!rank->summarised)
        start = MIN (start, add_capped (step->start, rank->offset));
      duration = MAX (duration, step->duration);
      slowest = step->metrics[METRIC_OWN] > own ? rank->number : slowest;
      own = MAX (own, step->metrics[METRIC_OWN]);
    }
    json_object_set_int_member (entry, "id", id);
    if (start < G_MAXINT64)
      json_object_set_int_member (entry, "start_ns", start);
    json_object_set_int_member (entry, "duration_ns", duration);
    json_object_set_int_member (entry, "ranks", n_ranks);
    json_object_set_int_member (entry, "slowest_rank", slowest);
  }
}

/* Where each rank's results lie, and what brings their times on the job's clock. */
static ProfpipeTable *
tabulate_ranks (const ProfpipeCluster *self)
{
  ProfpipeTable *table = profpipe_table_new_typed (PROFPIPE_PRODUCT_JOB_RANKS, NULL);
  int number = profpipe_table_add_column (table, "rank", PROFPIPE_COLUMN_INTEGER);
  int results = profpipe_table_add_column (table, "results", PROFPIPE_COLUMN_TEXT);
  int offset = profpipe_table_add_column (table, "offset_ns", PROFPIPE_COLUMN_NANOSECONDS);
  int aligned = profpipe_table_add_column (table, "aligned", PROFPIPE_COLUMN_INTEGER);
  int start = profpipe_table_add_column (table, "start_ns", PROFPIPE_COLUMN_NANOSECONDS);

  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];
    g_autofree char *escaped = g_uri_escape_string (rank->results, "/", TRUE);

    profpipe_table_begin_row (table);
    profpipe_table_set_integer (table, number, rank->number);
    profpipe_table_set_text (table, results, escaped);
    profpipe_table_set_integer (table, offset, rank->offset);
    profpipe_table_set_integer (table, aligned, rank->aligned);
    profpipe_table_set_integer (table, start, add_capped (rank->start, rank->offset));
  }
  return table;
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (ProfpipeCluster) self = cluster_read (context, cancellable, error);
  g_autoptr (JsonObject) members = json_object_new ();
  g_autoptr (ProfpipeFindings) findings = profpipe_findings_new ();

  if (self == NULL)
    return FALSE;

  cluster_analyse (self);
  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];

    if (rank->mismatched)
      profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, rank->name,
                               "its collectives do not end with those of the other ranks, so they "
                               "are not matched, and its clock is not aligned");
    else if (rank->rematched)
      profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, rank->name,
                               "it or another rank lacks some collectives, so only those that end "
                               "together are matched");
  }
  json_object_set_int_member (members, "captures", self->n_captures);
  if (self->numbered) {
    g_autofree char *missing = cluster_list_missing (self);

    json_object_set_int_member (members, "world_size", self->world_size);
    json_object_set_string_member (members, "missing_ranks", missing);
  }
  find_causes (self, ((ClusterParser *) parser)->link_speed, findings);
  if (self->obstacle != NULL)
    profpipe_findings_skip (findings, "slow_rank", self->obstacle);
  if (self->links->len == 0)
    profpipe_findings_skip (findings, "slowest_links",
                            "the captures record no transfers between ranks");
  describe_steps (self, member_add_array (members, "steps"));
  if (json_array_get_length (json_object_get_array_member (members, "steps")) > 0)
    json_object_set_string_member (members, "steps_from",
                                   self->has_inferred_steps ? "inferred" : "marked");
  cluster_describe (self, members);
  describe_devices (self, members);

  g_autoptr (ProfpipeTable) ranks = tabulate_ranks (self);
  profpipe_context_add (context, PRODUCT_CLUSTER, self);
  cluster_publish_tables (self, context, PRODUCT_CLUSTER, members);
  member_publish_all (context, members);
  profpipe_context_add (context, PROFPIPE_PRODUCT_JOB_RANKS, ranks);
  profpipe_context_add (context, PROFPIPE_PRODUCT_FINDINGS, findings);
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description, "Compares the digests of a job's ranks, and names the slow one");
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PRODUCT_CLUSTER);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_JOB_RANKS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_FINDINGS);
}

static void
add_options (GObjectClass *klass)
{
  add_link_speed_option (klass, G_STRUCT_OFFSET (ClusterParser, link_speed));
}

PROFPIPE_DEFINE_PARSER (ClusterParser, cluster_parser, add_options, describe, NULL, parse)
