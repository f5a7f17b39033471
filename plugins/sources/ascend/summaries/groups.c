/* SPDX-License-Identifier: Apache-2.0 */
/* The groups of ranks that the framework declares, under the names that collectives give them. */
#include "communication-totals.h"
#include "members.h"
#include "rank-lists.h"
#include "summaries.h"

/* Returns whether it is that of the pipeline. */
static gboolean
declare (ProfpipeTable *table, const char *id, JsonNode *group)
{
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autofree char *name = g_strdup_printf ("%03u", (guint) (hash_group_id (id) % 1000));
  JsonNode *list = node_get_member (group, "global_ranks");
  const char *purpose = node_get_text (group, "group_name");

  for (guint i = 0; i < node_get_length (list); i++) {
    JsonNode *item = node_get_element (list, i);
    gint64 rank = json_node_get_value_type (item) == G_TYPE_INT64 ? json_node_get_int (item) : -1;

    if (rank >= 0 && rank <= MAX_RANK)
      g_array_append_val (members, rank);
  }
  rank_groups_add (table, name, members->len, purpose, members);
  return g_str_equal (purpose, "pp") && members->len > 0;
}

/* In Megatron's order of ranks, the stage changes slowest. */
static void
declare_pipeline (ProfpipeTable *table, JsonNode *arguments, int rank)
{
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (gint64));
  gint64 world = node_get_integer (arguments, "world_size", 0);
  gint64 stages = node_get_integer (arguments, "pipeline_model_parallel_size", 1);

  if (stages < 2 || rank < 0 || rank >= world || world > MAX_LISTED_RANKS || world % stages != 0)
    return;
  for (gint64 member = rank % (world / stages); member < world; member += world / stages)
    g_array_append_val (members, member);
  rank_groups_add (table, "pp", stages, "pp", members);
}

/* The file is optional and free-form, so one that cannot be read is no loss of input. */
ProfpipeTable *
ascend_read_groups (const AscendCapture *capture, ProfpipeContext *context)
{
  g_autofree char *folder = capture->info_path != NULL ? g_path_get_dirname (capture->info_path)
                                                       : g_strdup (capture->root);
  g_autoptr (JsonObject) metadata =
      ascend_json_read (context, folder, "profiler_metadata.json", FALSE);
  JsonObject *known = metadata != NULL ? metadata : capture->metadata;
  JsonObject *groups = profpipe_member_get_object (known, "parallel_group_info");
  g_autoptr (GList) ids = groups != NULL ? json_object_get_members (groups) : NULL;
  ProfpipeTable *table = profpipe_table_new_known (PROFPIPE_TABLE_RANK_GROUPS);
  gboolean has_pipeline = FALSE;

  for (GList *id = ids; id != NULL; id = id->next)
    has_pipeline |= declare (table, id->data, json_object_get_member (groups, id->data));
  if (!has_pipeline)
    declare_pipeline (table, ascend_json_find (known, "distributed_args"), capture->rank);
  return table;
}

static gint64
find_size (ProfpipeCursor *groups, const char *name)
{
  gint64 size = 0;

  for (guint32 row = 0; profpipe_cursor_seek (groups, row); row++)
    if (g_str_equal (profpipe_cursor_get_text (groups, 0), name))
      return profpipe_cursor_get_integer (groups, 1, &size) ? size : 0;
  return 0;
}

typedef struct {
  guint32 row;
  ProfpipeField field;
  gint64 value;
} Change;

static void
complete (ProfpipeEvent event, ProfpipeCursor *groups, GArray *changes)
{
  const char *name = profpipe_event_get_name (event);
  gint64 sequence = -1, bytes = 0, known = 0;
  g_autofree char *group = ascend_split_collective (name, &sequence);

  if (group == NULL)
    return;
  if (profpipe_event_get_field (event, PROFPIPE_FIELD_BYTES, &bytes) &&
      (strstr (name, "allGather_") != NULL || strstr (name, "reduceScatter_") != NULL ||
       strstr (name, "alltoall_") != NULL) &&
      !__builtin_mul_overflow (bytes, find_size (groups, group), &bytes) && bytes > 0)
    g_array_append_vals (changes, &(Change){ event.row, PROFPIPE_FIELD_BYTES, bytes }, 1);
  if (sequence < 0 || profpipe_event_get_field (event, PROFPIPE_FIELD_SEQUENCE, &known))
    return;

  guint32 id = profpipe_segment_intern (profpipe_event_get_segment (event), group, -1);
  g_array_append_vals (changes, &(Change){ event.row, PROFPIPE_FIELD_GROUP, id }, 1);
  g_array_append_vals (changes, &(Change){ event.row, PROFPIPE_FIELD_SEQUENCE, sequence }, 1);
}

void
ascend_complete_collectives (const AscendCapture *capture, ProfpipeContext *context,
                             ProfpipeSegment *segment)
{
  g_autoptr (ProfpipeTable) table = ascend_read_groups (capture, context);
  g_autoptr (ProfpipeCursor) groups = profpipe_cursor_new (table);
  const ProfpipeColumns *columns = profpipe_segment_peek_columns (segment);
  guint32 n_events = profpipe_segment_get_n_events (segment);
  g_autoptr (GArray) changes = g_array_new (FALSE, FALSE, sizeof (Change));

  for (guint32 row = 0; row < n_events; row++)
    if (columns->roles[row] == PROFPIPE_ROLE_COMMUNICATION)
      complete (profpipe_event_at (columns, row), groups, changes);
  /* A field that is read after a change is sorted anew, so all changes come last. */
  for (guint i = 0; i < changes->len; i++) {
    const Change *change = &g_array_index (changes, Change, i);

    profpipe_segment_set_field (segment, change->row, change->field, change->value);
  }
  if (profpipe_table_get_n_rows (table) > 0)
    profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, table);
}
