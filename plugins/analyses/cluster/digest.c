/* SPDX-License-Identifier: Apache-2.0 */
/* The `rank-digest` hook: all that the cluster step needs of one rank, in a file of bounded size.
 */
#include "collectives.h"

#define MAX_COLLECTIVES 5000
#define MAX_REST_SHAPES 1000
#define MAX_NAME_BYTES 80
#define MAX_AWAITED 256

typedef struct {
  GObject parent;
} RankDigest;

static void
describe_round (JsonObject *object, const Round *round)
{
  json_object_set_int_member (object, "id", round->id);
  json_object_set_int_member (object, "start_ns", round->start);
  json_object_set_int_member (object, "duration_ns", round->duration);
  json_object_set_int_member (object, "input_ns", round->metrics[METRIC_INPUT]);
  json_object_set_int_member (object, "compute_ns", round->compute);
  json_object_set_int_member (object, "communication_ns", round->communication);
  json_object_set_int_member (object, "exposed_communication_ns", round->exposed);
  json_object_set_int_member (object, "exposed_copy_ns", round->copying);
  json_object_set_int_member (object, "blocked_ns", round->blocked);
  json_object_set_int_member (object, "preparing_ns", round->preparing);
  json_object_set_int_member (object, "receiving_ns", round->receiving);
  json_object_set_int_member (object, "exchanging_ns", round->exchanging);
  json_object_set_int_member (object, "kernels", round->kernels);
  json_object_set_int_member (object, "collectives", round->collectives);
}

/* `place` only moves forward, as both the calls and the steps are in the order of time. */
static gint64
find_step (const Rank *rank, const Call *call, guint *place)
{
  const Round *steps = (const Round *) rank->steps->data;

  if (rank->steps->len == 0 || rank->summarised || rank->has_own_steps)
    return -1;
  while (*place + 1 < rank->steps->len && steps[*place + 1].start <= call->start)
    ++*place;
  return call->start >= steps[*place].start &&
                 call->start <= steps[*place].start + steps[*place].duration
             ? steps[*place].id
             : -1;
}

static void
add_calls (JsonObject *root, const ProfpipeCluster *cluster, const Rank *rank, GPtrArray *names)
{
  JsonArray *array = member_add_array (root, "collectives");
  guint count = MIN (rank->n_calls, MAX_COLLECTIVES), place = 0;

  for (guint i = 0; i < count; i++) {
    const Call *call = &rank->calls[i];
    const char *name = names->pdata[i];
    g_autofree char *short_name =
        g_utf8_make_valid (name, (gssize) MIN (strcspn (name, "("), MAX_NAME_BYTES));
    const gint64 cells[N_CELLS] = { [CELL_SEQUENCE] = cluster->meetings[call->meeting].sequence,
                                    [CELL_STEP] = find_step (rank, call, &place),
                                    [CELL_START] = call->start,
                                    [CELL_DURATION] = call->duration,
                                    [CELL_KIND] = call->shape->kind,
                                    [CELL_BYTES] = call->shape->bytes,
                                    [CELL_EXPOSED] = call->exposed };
    JsonArray *row = json_array_sized_new (N_CELLS);

    json_array_add_string_element (row, short_name);
    json_array_add_string_element (row, call->shape->group->name);
    for (gsize cell = CELL_SEQUENCE; cell < N_CELLS; cell++)
      json_array_add_int_element (row, cells[cell]);
    json_array_add_array_element (array, row);
  }
  json_object_set_int_member (root, "omitted_collectives", (gint64) rank->n_calls - count);
}

/* The calls that are too many to list, summed by shape. Past a limit, their sizes are left out. */
static void
add_rest (JsonObject *root, ProfpipeCluster *cluster, Rank *rank)
{
  g_autoptr (GHashTable) rests = rests_new ();
  JsonArray *array = member_add_array (root, "other_collectives");

  for (gsize i = MAX_COLLECTIVES; i < rank->n_calls; i++) {
    Shape *shape = rank->calls[i].shape;

    if (g_hash_table_size (rests) >= MAX_REST_SHAPES && !g_hash_table_contains (rests, shape))
      shape = rank_obtain_shape (cluster, rank, shape->group->name, shape->kind, -1);
    rests_add (rests, shape, 1, rank->calls[i].duration);
  }
  for (guint i = 0; i < cluster->shapes->len; i++) {
    const Shape *shape = cluster->shapes->pdata[i];
    const Rest *rest = g_hash_table_lookup (rests, shape);
    JsonObject *entry = rest != NULL ? member_append_object (array) : NULL;

    if (entry == NULL)
      continue;
    json_object_set_string_member (entry, "group", shape->group->name);
    json_object_set_int_member (entry, "kind", shape->kind);
    json_object_set_int_member (entry, "bytes", shape->bytes);
    json_object_set_int_member (entry, "calls", rest->calls);
    json_object_set_int_member (entry, "total_ns", rest->time);
  }
}

static void
add_groups (JsonArray *array, const Rank *rank)
{
  for (guint i = 0; i < rank->groups->len; i++) {
    const Group *group = ((Membership *) rank->groups->pdata[i])->group;
    JsonObject *entry = member_append_object (array);

    json_object_set_string_member (entry, "name", group->name);
    json_object_set_int_member (entry, "size", group->size);
    member_set_text (entry, "purpose", group->purpose);
    member_set_text (entry, "members", group->member_list);
  }
}

static void
add_links (JsonArray *array, const Rank *rank)
{
  for (guint i = 0; i < rank->links->len; i++) {
    const Link *link = &g_array_index (rank->links, Link, i);
    JsonObject *entry = member_append_object (array);

    json_object_set_int_member (entry, "peer", link->destination);
    member_set_text (entry, "group", link->group);
    member_set_text (entry, "transport", link->transport);
    json_object_set_int_member (entry, "bytes", link->bytes);
    json_object_set_int_member (entry, "total_ns", link->total);
    json_object_set_int_member (entry, "large_bytes", link->large_bytes);
    json_object_set_int_member (entry, "large_ns", link->large_total);
  }
}

static void
add_awaited (gpointer peer, gpointer number, gpointer array)
{
  if (json_array_get_length (array) == MAX_AWAITED)
    return;

  JsonObject *entry = member_append_object (array);
  json_object_set_int_member (entry, "peer", GPOINTER_TO_INT (peer) - 1);
  json_object_set_int_member (entry, "rank", GPOINTER_TO_INT (number) - 1);
}

static void
fill (JsonObject *root, ProfpipeCluster *cluster, Rank *rank, GPtrArray *names)
{
  JsonArray *steps = member_add_array (root, "steps");

  for (guint i = 0; i < rank->steps->len; i++)
    describe_round (member_append_object (steps), &g_array_index (rank->steps, Round, i));
  json_object_set_int_member (root, "omitted_steps", rank->omitted_steps);
  json_object_set_int_member (root, "own_steps", rank->has_own_steps);
  json_object_set_int_member (root, "inferred_steps", rank->has_inferred_steps);
  if (!rank->has_device && !rank->has_host_calls)
    return;
  json_object_set_int_member (root, "host_calls", rank->has_host_calls);
  json_object_set_int_member (root, "link_megabytes_per_second",
                              (gint64) (rank->link_speed * 1000));
  json_object_set_int_member (root, "thinned", rank->thinned);
  json_object_set_int_member (root, "summarised", rank->summarised);
  json_object_set_int_member (root, "recorded_waits_ns", rank->recorded_waits);
  describe_round (member_add_object (root, "whole"), &rank->all);

  JsonObject *activity = member_add_object (root, "activity");
  json_object_set_int_member (activity, "start_ns", rank->activity.start);
  json_object_set_int_member (activity, "cell_ns", rank->activity.cell);
  member_set_text (activity, "compute", rank->activity.compute);
  member_set_text (activity, "communication", rank->activity.communication);
  add_groups (member_add_array (root, "groups"), rank);
  add_links (member_add_array (root, "links"), rank);
  g_hash_table_foreach (rank->awaited, add_awaited, member_add_array (root, "awaited"));
  add_calls (root, cluster, rank, names);
  add_rest (root, cluster, rank);
}

static void
copy_from_summary (JsonObject *root, ProfpipeContext *context)
{
  static const char *const keys[] = {
    "rank", "world_size", "device", "devices", "findings", "waits"
  };
  g_autoptr (JsonNode) summary = profpipe_context_dup_summary_without (context, "steps");

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++) {
    JsonNode *value = json_object_get_member (json_node_get_object (summary), keys[i]);

    if (value != NULL)
      json_object_set_member (root, keys[i], json_node_copy (value));
  }
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  ProfpipeDevices *devices = profpipe_context_get_devices (context);
  g_autoptr (ProfpipeCluster) cluster = g_object_new (PROFPIPE_TYPE_CLUSTER, NULL);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (JsonObject) root = json_object_new ();
  g_autoptr (Rank) rank =
      devices != NULL
          ? rank_measure (cluster, context, devices, profpipe_devices_get_busiest (devices), names)
          : rank_summarise (cluster, context, names);

  if (rank == NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "there is neither a breakdown nor a table of step times to digest");
    return FALSE;
  }

  ProfpipeOutput *output = profpipe_context_create_output (context, DIGEST_NAME, error);
  if (output == NULL)
    return FALSE;
  json_object_set_int_member (root, "format", 1);
  copy_from_summary (root, context);
  fill (root, cluster, rank, names);

  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), root);
  g_autoptr (GString) text = g_string_new (NULL);
  profpipe_append_json_node (text, node);
  profpipe_output_print (output, g_string_append_c (text, '\n')->str);
  return TRUE;
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Writes what the cluster step reads of this rank");
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_BREAKDOWN);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_TABLES);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_FINDINGS);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, DIGEST_NAME);
}

PROFPIPE_DEFINE_POST_HOOK (RankDigest, rank_digest, NULL, describe, run)
