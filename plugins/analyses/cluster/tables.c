/* SPDX-License-Identifier: Apache-2.0 */
/* The tables of collectives and of the job's timeline, and the hooks that write them. */
#include "collectives.h"

#include <math.h>

#define MAX_LISTED_SHAPES 100

enum {
  COLUMN_COLLECTIVE,
  COLUMN_GROUP,
  COLUMN_RANKS,
  COLUMN_BYTES,
  COLUMN_CALLS,
  COLUMN_TOTAL,
  COLUMN_BUS,
  COLUMN_ALGORITHM,
  COLUMN_PARALLELISM,
  COLUMN_WAITING,
  COLUMN_BASIS,
  N_COLUMNS
};

static const struct {
  const char *name;
  ProfpipeColumnType type;
} columns[N_COLUMNS] = {
  { "Collective", PROFPIPE_COLUMN_TEXT },
  { "Group", PROFPIPE_COLUMN_TEXT },
  { "Ranks", PROFPIPE_COLUMN_INTEGER },
  { "Bytes", PROFPIPE_COLUMN_INTEGER },
  { "Calls", PROFPIPE_COLUMN_INTEGER },
  { "TotalDurationNs", PROFPIPE_COLUMN_NANOSECONDS },
  { "BusGigabytesPerSecond", PROFPIPE_COLUMN_REAL },
  { "AlgorithmGigabytesPerSecond", PROFPIPE_COLUMN_REAL },
  { "Parallelism", PROFPIPE_COLUMN_TEXT },
  { "WaitingNs", PROFPIPE_COLUMN_NANOSECONDS },
  { "Basis", PROFPIPE_COLUMN_TEXT },
};

static double
round_speed (double speed)
{
  return round (speed * 1e4) / 1e4;
}

static const char *
name_basis (const Shape *shape)
{
  return shape->n_complete == shape->calls ? "transfer" : "with-waiting";
}

static void
add_row (const ProfpipeCluster *self, ProfpipeTable *table, const Shape *shape)
{
  const Group *group = shape->group;
  gint64 size = group_get_size (self, group);

  profpipe_table_begin_row (table);
  profpipe_table_set_text (table, COLUMN_COLLECTIVE, kind_get_name (shape->kind));
  profpipe_table_set_text (table, COLUMN_GROUP, group->name);
  profpipe_table_set_integer (table, COLUMN_RANKS, size > 0 ? size : G_MININT64);
  profpipe_table_set_integer (table, COLUMN_CALLS, shape->calls);
  profpipe_table_set_integer (table, COLUMN_TOTAL, shape->transfer);
  profpipe_table_set_real (
      table, COLUMN_BUS,
      round_speed (shape_get_bus_speed (self, shape, shape->calls, shape->transfer)));
  if (shape->bytes >= 0)
    profpipe_table_set_integer (table, COLUMN_BYTES, shape->bytes);
  if (shape->bytes >= 0 && shape->transfer > 0)
    profpipe_table_set_real (
        table, COLUMN_ALGORITHM,
        round_speed ((double) shape->bytes * (double) shape->calls / (double) shape->transfer));
  profpipe_table_set_text (table, COLUMN_PARALLELISM, parallelism_get_name (group->parallelism));
  if (group->last != NULL)
    profpipe_table_set_integer (table, COLUMN_WAITING, shape->waiting / group->ranks->len);
  profpipe_table_set_text (table, COLUMN_BASIS, name_basis (shape));
}

static void
describe_shape (const ProfpipeCluster *self, JsonObject *entry, const Shape *shape)
{
  double speed = shape_get_bus_speed (self, shape, shape->calls, shape->transfer);

  json_object_set_string_member (entry, "collective", kind_get_name (shape->kind));
  json_object_set_string_member (entry, "group", shape->group->name);
  if (group_get_size (self, shape->group) > 0)
    json_object_set_int_member (entry, "ranks", group_get_size (self, shape->group));
  if (shape->bytes >= 0)
    json_object_set_int_member (entry, "bytes", shape->bytes);
  json_object_set_int_member (entry, "calls", shape->calls);
  json_object_set_int_member (entry, "total_ns", shape->transfer);
  if (isfinite (speed))
    member_set_ratio (entry, "bus_gigabytes_per_second", speed, 1);
  json_object_set_string_member (entry, "basis", name_basis (shape));
}

static int
compare_shapes (gconstpointer a, gconstpointer b)
{
  return COMPARE ((*(Shape *const *) b)->transfer, (*(Shape *const *) a)->transfer);
}

void
cluster_publish_tables (const ProfpipeCluster *self, ProfpipeContext *context, const char *product,
                        JsonObject *members)
{
  g_autoptr (ProfpipeTable) activity = cluster_tabulate_activity (self);
  g_autoptr (ProfpipeTable) steps = cluster_tabulate_steps (self);
  g_autoptr (GPtrArray) shapes = g_ptr_array_new ();

  if (steps != NULL)
    profpipe_context_add (context, product, steps);
  if (activity != NULL)
    profpipe_context_add (context, product, activity);
  for (guint i = 0; i < self->shapes->len; i++)
    if (((Shape *) self->shapes->pdata[i])->calls > 0)
      g_ptr_array_add (shapes, self->shapes->pdata[i]);
  if (shapes->len == 0)
    return;

  g_autoptr (ProfpipeTable) table =
      profpipe_table_new_typed (TABLE_COLLECTIVE_STATS, "Collectives by kind and size");
  JsonArray *array = member_add_array (members, "collectives");
  for (gsize i = 0; i < N_COLUMNS; i++)
    profpipe_table_add_column (table, columns[i].name, columns[i].type);
  g_ptr_array_sort (shapes, compare_shapes);
  for (guint i = 0; i < shapes->len; i++) {
    add_row (self, table, shapes->pdata[i]);
    if (i < MAX_LISTED_SHAPES)
      describe_shape (self, member_append_object (array), shapes->pdata[i]);
  }
  profpipe_context_add (context, product, table);
}

/* Does nothing without that table. */
static gboolean
write_table (ProfpipeContext *context, const char *name, GError **error)
{
  ProfpipeTable *table = profpipe_context_find_table (context, name);
  gboolean is_csv = g_str_equal (name, TABLE_COLLECTIVE_STATS);
  g_autoptr (GString) text = g_string_new (NULL);

  if (table == NULL)
    return TRUE;

  ProfpipeOutput *output = profpipe_context_create_output (
      context, is_csv ? COLLECTIVE_STATS_FILE : JOB_TIMELINE_FILE, error);
  if (output != NULL && is_csv) {
    profpipe_table_write_csv (table, output);
  } else if (output != NULL) {
    activity_append_json (text, table);
    profpipe_output_print (output, g_string_append_c (text, '\n')->str);
  }
  return output != NULL;
}

static gboolean
write_or_skip (ProfpipeContext *context, const char *name, const char *lack, GError **error)
{
  if (profpipe_context_find_table (context, name) != NULL)
    return write_table (context, name, error);
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, lack);
  return FALSE;
}

typedef struct {
  GObject parent;
} CollectiveStats, JobTimeline, ClusterTables;

static gboolean
run_stats (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable,
           GError **error)
{
  return write_or_skip (context, TABLE_COLLECTIVE_STATS, "the capture has no collectives", error);
}

static void
describe_stats (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description,
                                    "Writes the size, group and bus bandwidth of the collectives");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PRODUCT_COLLECTIVES);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, COLLECTIVE_STATS_FILE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
}

static gboolean
run_timeline (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable,
              GError **error)
{
  return write_or_skip (context, TABLE_JOB_TIMELINE, "the capture is not of several ranks", error);
}

static void
describe_timeline (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description, "Writes a row of compute and communication for each rank of a merged capture");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PRODUCT_COLLECTIVES);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, JOB_TIMELINE_FILE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "desktop");
}

static gboolean
run_cluster (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable,
             GError **error)
{
  return write_table (context, TABLE_COLLECTIVE_STATS, error) &&
         write_table (context, TABLE_JOB_TIMELINE, error);
}

static void
describe_cluster (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description,
                                    "Writes a job's collectives, and a row for each of its ranks");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PRODUCT_CLUSTER);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, CLUSTER_HOOK_GROUP);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, COLLECTIVE_STATS_FILE);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, JOB_TIMELINE_FILE);
}

PROFPIPE_DEFINE_POST_HOOK (CollectiveStats, collective_stats, NULL, describe_stats, run_stats)
PROFPIPE_DEFINE_POST_HOOK (JobTimeline, job_timeline, NULL, describe_timeline, run_timeline)
PROFPIPE_DEFINE_POST_HOOK (ClusterTables, cluster_tables, NULL, describe_cluster, run_cluster)
