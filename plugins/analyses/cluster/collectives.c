/* SPDX-License-Identifier: Apache-2.0 */
/* The `collectives` parser: the collectives of one capture and, if it holds several ranks, the
 * comparison that a folder of ranks gets. */
#include "collectives.h"

#include "rank-lists.h"

typedef struct {
  GObject parent;
  double link_speed;
} CollectivesParser;

static gboolean
communicates (ProfpipeDevice *device)
{
  gsize n_bounds = 0;

  profpipe_intervals_get_bounds (
      profpipe_device_get_intervals (device, PROFPIPE_ACTIVITY_COMMUNICATION), &n_bounds);
  return n_bounds > 0;
}

static char *
name_device (ProfpipeDevice *device)
{
  const char *node = profpipe_device_get_node (device);

  return g_strdup_printf ("device %d%s%s", profpipe_device_get_number (device),
                          *node != '\0' ? " of " : "", node);
}

/* Devices are ranks if each has its own. Devices that state none are so if they all communicate,
 * and are numbered in order. `working` gets the device of each rank. */
static void
add_devices (ProfpipeCluster *self, ProfpipeContext *context, ProfpipeDevices *devices,
             GPtrArray *working)
{
  GPtrArray *all = profpipe_devices_list (devices);
  gboolean stated = TRUE;
  guint n_communicating = 0;
  int previous = -1;

  for (guint i = 0; i < all->len; i++) {
    if (profpipe_device_count_kernels (all->pdata[i], NULL) == 0)
      continue;
    g_ptr_array_add (working, all->pdata[i]);
    n_communicating += communicates (all->pdata[i]);
    stated &= profpipe_device_get_rank (all->pdata[i]) > previous;
    previous = profpipe_device_get_rank (all->pdata[i]);
  }
  self->numbered = working->len > 1 && (stated || n_communicating == working->len);
  if (working->len > 1 && !self->numbered)
    self->obstacle = n_communicating > 0
                         ? "the devices state no ranks of their own, and not all have collectives"
                         : "the devices state no ranks of their own, and have no collectives";
  for (guint i = 0; i < working->len && (self->numbered || n_communicating > 0); i++) {
    Rank *rank = rank_measure (self, context, devices, working->pdata[i], NULL);

    rank->number = stated ? MIN (profpipe_device_get_rank (working->pdata[i]), MAX_RANK) : (int) i;
    rank->name = name_device (working->pdata[i]);
    rank->world_size = stated ? 0 : working->len;
    g_array_sort (rank->steps, compare_integers);
    g_ptr_array_add (self->ranks, rank);
    self->world_size = rank->number + 1;
  }
}

static void
offer_ranks (const ProfpipeCluster *self, ProfpipeContext *context, GPtrArray *working)
{
  GPtrArray *all = profpipe_devices_list (profpipe_context_get_devices (context));
  g_autoptr (ProfpipeTable) table = profpipe_table_new_typed (PRODUCT_MERGED_RANKS, NULL);
  int number = profpipe_table_add_column (table, "rank", PROFPIPE_COLUMN_INTEGER);
  int device = profpipe_table_add_column (table, "device", PROFPIPE_COLUMN_INTEGER);
  int offset = profpipe_table_add_column (table, "offset_ns", PROFPIPE_COLUMN_NANOSECONDS);
  int aligned = profpipe_table_add_column (table, "aligned", PROFPIPE_COLUMN_INTEGER);

  for (guint i = 0, place = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];

    while (all->pdata[place] != working->pdata[i])
      place++;
    profpipe_table_begin_row (table);
    profpipe_table_set_integer (table, number, rank->number);
    profpipe_table_set_integer (table, device, place);
    profpipe_table_set_integer (table, offset, rank->offset);
    profpipe_table_set_integer (table, aligned, rank->aligned);
  }
  profpipe_context_add (context, PRODUCT_MERGED_RANKS, table);
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  ProfpipeDevices *devices = profpipe_context_get_devices (context);
  g_autoptr (ProfpipeCluster) self = g_object_new (PROFPIPE_TYPE_CLUSTER, NULL);
  g_autoptr (ProfpipeFindings) findings = profpipe_findings_new ();
  g_autoptr (JsonObject) members = json_object_new ();
  g_autoptr (GPtrArray) working = g_ptr_array_new ();
  Rank *summarised = devices == NULL ? rank_summarise (self, context, NULL) : NULL;

  if (summarised != NULL) {
    g_ptr_array_add (self->ranks, summarised);
    rank_report_summaries (summarised, members, findings);
  } else if (devices != NULL) {
    add_devices (self, context, devices, working);
  }

  const char *obstacle = self->obstacle;
  if (obstacle != NULL)
    profpipe_findings_skip (findings, "slow_rank", obstacle);
  if (self->ranks->len == 0 && obstacle != NULL) {
    profpipe_context_add (context, PROFPIPE_PRODUCT_FINDINGS, findings);
    return TRUE;
  }
  if (self->ranks->len == 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "the capture has neither collectives nor several ranks");
    return FALSE;
  }
  cluster_analyse (self);
  if (self->numbered) {
    SlowLink link = cluster_find_slow_link (self);

    cluster_find_imbalance (self, findings);
    cluster_find_slow_ranks (self, &link, findings);
    cluster_claim_waits (self, findings);
    cluster_describe (self, members);
    offer_ranks (self, context, working);
    if (self->obstacle != NULL)
      profpipe_findings_skip (findings, "slow_rank", self->obstacle);
  } else {
    member_set_text (members, "not_compared", obstacle);
    cluster_describe_groups (self, members);
  }
  cluster_find_slow_collectives (self, ((CollectivesParser *) parser)->link_speed, findings);
  cluster_publish_tables (self, context, PRODUCT_COLLECTIVES, members);

  /* Under the first name, a hook has the tables without waiting for all others. */
  g_autoptr (GPtrArray) tables = profpipe_context_list (context, PRODUCT_COLLECTIVES);
  for (guint i = 0; i < tables->len; i++)
    profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, tables->pdata[i]);
  member_publish_all (context, members);
  profpipe_context_add (context, PROFPIPE_PRODUCT_FINDINGS, findings);
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description, "Measures the collectives, and compares the ranks of a merged capture");
  profpipe_description_forgo_flows (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_BREAKDOWN);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_TABLES);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PRODUCT_COLLECTIVES);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PRODUCT_MERGED_RANKS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TABLES);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_FINDINGS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
}

static void
add_options (GObjectClass *klass)
{
  add_link_speed_option (klass, G_STRUCT_OFFSET (CollectivesParser, link_speed));
}

PROFPIPE_DEFINE_PARSER (CollectivesParser, collectives_parser, add_options, describe, NULL, parse)
