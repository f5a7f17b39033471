/* SPDX-License-Identifier: Apache-2.0 */
/* A plugin with a parser that adds a finding and a table, and a hook that tries to add one. */
#include <profpipe/profpipe.h>

typedef struct {
  GObject parent;
} Adviser, Latecomer;

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_FINDINGS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TABLES);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (ProfpipeFinding) finding =
      profpipe_finding_new ("old-driver", 25000000, "The <driver> is old", "Update it.");
  g_autoptr (ProfpipeTable) table = profpipe_table_new_typed ("drivers", "Drivers in use");

  profpipe_finding_set_integer (finding, "version", 7);
  profpipe_table_add_column (table, "version", PROFPIPE_COLUMN_INTEGER);
  profpipe_table_begin_row (table);
  profpipe_table_set_integer (table, 0, 7);
  profpipe_context_add (context, PROFPIPE_PRODUCT_FINDINGS, finding);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, table);
  profpipe_context_report_coded (context, PROFPIPE_SEVERITY_GAP, "driver-guessed", NULL,
                                 "it says no launch date");
  return TRUE;
}

PROFPIPE_DEFINE_PARSER (Adviser, adviser, NULL, describe, NULL, parse)

static void
describe_hook (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_FINDINGS);
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonNode) summary = profpipe_context_dup_summary (context);
  JsonNode *list = json_object_get_member (json_node_get_object (summary), "findings");

  json_array_add_element (
      json_node_get_array (list),
      json_from_string ("{\"id\":\"late\",\"title\":\"Late\",\"recoverable_ns\":22000000}", NULL));
  profpipe_context_set_summary (context, "findings", list);
  return TRUE;
}

PROFPIPE_DEFINE_POST_HOOK (Latecomer, latecomer, NULL, describe_hook, run)

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "adviser", adviser_get_type ());
  profpipe_registry_add_stage (registry, "latecomer", latecomer_get_type ());
}
