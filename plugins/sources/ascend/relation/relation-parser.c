/* SPDX-License-Identifier: Apache-2.0 */
#include "device/tasks.h"
#include "export/export.h"
#include "relation.h"
#include "steps/steps.h"

typedef struct {
  GObject parent_instance;
} RelationParser;

guint32
relation_find_caller (const Relation *relation, ProfpipeIndex *index,
                      guint32 (*find) (ProfpipeIndex *, guint32, gint64), guint32 device_track,
                      gint64 time)
{
  const gint64 shifts[] = { 0, RELATION_SLACK_NS, -RELATION_SLACK_NS };
  guint32 row = PROFPIPE_NONE;

  for (gsize i = 0; row == PROFPIPE_NONE && i < G_N_ELEMENTS (shifts); i++)
    row = find (index, relation->host_tracks[device_track], time + shifts[i]);
  return row;
}

static guint32 *
match_threads (const Relation *relation)
{
  g_autoptr (GHashTable) by_id = g_hash_table_new (g_str_hash, g_str_equal);
  guint32 n_tracks = profpipe_segment_get_n_tracks (relation->device);
  guint32 *matches = g_new (guint32, n_tracks);
  const char *id = NULL;

  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (relation->host); track++) {
    profpipe_segment_get_track (relation->host, track, &id, NULL);
    if (relation->host_layers[track] == ASCEND_LAYER_MINDSPORE ||
        relation->host_layers[track] == ASCEND_LAYER_TORCH)
      g_hash_table_insert (by_id, (gpointer) id, GUINT_TO_POINTER (track + 1));
  }
  for (guint32 track = 0; track < n_tracks; track++) {
    profpipe_segment_get_track (relation->device, track, &id, NULL);
    matches[track] = GPOINTER_TO_UINT (g_hash_table_lookup (by_id, id)) - 1;
  }
  return matches;
}

static ProfpipeLinks *
find_launches (const Relation *relation)
{
  GPtrArray *sets = profpipe_timeline_get_links (relation->timeline);

  for (guint i = 0; i < sets->len; i++) {
    ProfpipeSegment *to = NULL;
    if (profpipe_links_get_kind (sets->pdata[i], NULL, &to) == PROFPIPE_LINK_LAUNCH &&
        to == relation->device)
      return sets->pdata[i];
  }
  return NULL;
}

static void
link_frameworks (const Relation *relation)
{
  gboolean is_torch = ascend_has_layer (relation->host, ASCEND_LAYER_TORCH);
  g_autoptr (ProfpipeLinks) links = NULL;

  if (ascend_has_layer (relation->host, ASCEND_LAYER_MINDSPORE))
    links = relation_link_mindspore (relation, relation->launches != NULL && !is_torch);
  if (relation->launches != NULL && is_torch)
    links = relation_link_torch_device (relation);
  if (links == NULL)
    return;

  guint32 n_linked = profpipe_links_get_length (links);
  if (n_linked == 0 && !relation_draws (relation)) {
    /* Results that have lost CANN's layer may still have the vendor's own arrows. */
    g_autoptr (ProfpipeLinks) drawn = profpipe_links_new_from_flows (
        PROFPIPE_LINK_OPERATOR, relation->device, "async_npu", NULL, NULL);
    profpipe_context_add (relation->context, PROFPIPE_PRODUCT_TIMELINE, drawn);
    n_linked = profpipe_links_get_length (drawn);
  }
  if (n_linked < relation->n_launches)
    profpipe_context_report (relation->context, PROFPIPE_SEVERITY_GAP, NULL,
                             "%u of %u device tasks were launched outside the framework's recorded "
                             "ranges and have no operator",
                             relation->n_launches - n_linked, relation->n_launches);
}

static void
add_links (const AscendCapture *capture, ProfpipeContext *context)
{
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  Relation relation = { .capture = capture, .context = context, .timeline = timeline };

  relation.device = profpipe_timeline_find_segment (timeline, ASCEND_SEGMENT_DEVICE);
  relation.host = profpipe_timeline_find_segment (timeline, ASCEND_SEGMENT_FRAMEWORK);
  if (relation.host == NULL)
    relation.host = relation.device;
  if (relation.host == NULL)
    return;

  g_autofree AscendLayer *layers = ascend_list_track_layers (relation.host);
  relation.host_layers = layers;
  relation.launches = find_launches (&relation);
  if (relation.launches != NULL && capture->level != ASCEND_LEVEL_NONE)
    relation.n_launches = profpipe_links_get_length (relation.launches);
  /* A framework that launched work has recorded something. */
  if (relation.n_launches > 0 && profpipe_segment_get_n_events (relation.host) == 0 &&
      !profpipe_context_get_step_range (context, NULL, NULL))
    profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, capture->framework_folder,
                             "op_range holds no record although %u device tasks were launched; "
                             "their operators and the steps are lost",
                             relation.n_launches);

  g_autofree guint32 *tracks = relation.launches != NULL ? match_threads (&relation) : NULL;
  relation.host_tracks = tracks;
  link_frameworks (&relation);
}

/* Keeps the operator table's rows whose tasks the step filter has left. */
static void
narrow_operators (ProfpipeContext *context, ProfpipeTimeline *timeline)
{
  const AscendTasks *all = ascend_tasks_get (context);
  ProfpipeSegment *device = profpipe_timeline_find_segment (timeline, ASCEND_SEGMENT_DEVICE);

  if (all == NULL || all->table == NULL || device == NULL)
    return;

  g_autoptr (AscendTasks) kept = ascend_tasks_new_narrowed (all, device);
  profpipe_context_add (context, ASCEND_PRODUCT_TASKS, kept);
  profpipe_context_add (context, ASCEND_PRODUCT_OPERATORS, kept->table);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, kept->table);
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_obtain (context);

  /* Links come first, since device work is selected by its launch. */
  add_links (capture, context);
  if (profpipe_context_get_step_range (context, NULL, NULL) &&
      !steps_find_and_select (context, error))
    return FALSE;

  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  if (profpipe_context_get_step_range (context, NULL, NULL))
    narrow_operators (context, timeline);
  if (capture->framework == ASCEND_FRAMEWORK_MINDSPORE && capture->results == NULL) {
    g_autoptr (ProfpipeSegment) scopes = relation_build_scopes (timeline, capture);
    if (scopes != NULL)
      profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, scopes);
  }
  /* Given once here, the steps need not be worked out by each hook. */
  g_autoptr (ProfpipeTimeline) whole = profpipe_context_get_timeline (context);
  g_autoptr (ProfpipeSteps) steps = relation_keep_exported_steps (capture, context, whole);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, steps);
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description,
      "Links a framework's events to each other and to Ascend's; adds scopes and steps");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_OPERATORS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TABLES);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, ASCEND_PRODUCT_OPERATORS);
  ascend_capture_want (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_TASKS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, ASCEND_PRODUCT_TASKS);
}

PROFPIPE_DEFINE_PARSER (RelationParser, relation_parser, NULL, describe, NULL, parse)
