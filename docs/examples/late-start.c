/* SPDX-License-Identifier: Apache-2.0 */
/* A whole plugin that adds a finding: a device that starts work later than the busiest one. */
#include <profpipe/profpipe.h>

typedef struct {
  GObject parent;
} LateStart;

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Finds devices that start late");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_BREAKDOWN);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_FINDINGS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  ProfpipeDevices *devices = profpipe_context_get_devices (context);
  GPtrArray *list = profpipe_devices_list (devices);
  gint64 first = 0, start = 0, end = 0;

  for (guint i = 0; i < list->len; i++) {
    profpipe_device_get_span (profpipe_devices_get_busiest (devices), &first, &end);
    profpipe_device_get_span (list->pdata[i], &start, &end);
    if (start - first < 1000000)
      continue;

    g_autoptr (ProfpipeFinding) finding = profpipe_finding_new (
        "late-start", start - first, "Work starts late by {time}", "Feed all devices at once.");
    profpipe_finding_set_device (finding, list->pdata[i]);
    profpipe_finding_set_whole (finding, end - first);
    profpipe_finding_set_place (finding, first, start);
    profpipe_context_add (context, PROFPIPE_PRODUCT_FINDINGS, finding);
  }
  return TRUE;
}

PROFPIPE_DEFINE_PARSER (LateStart, late_start, NULL, describe, NULL, parse)

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "late-start", late_start_get_type ());
}
