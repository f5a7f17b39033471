/* SPDX-License-Identifier: Apache-2.0 */
/* The parser `operators`: says why the busy time is slow. */
#include "study.h"

typedef struct {
  GObject parent;
  PeakOptions peaks;
  char *kernel_classes;
} ProfpipeOperators;

static void
study_clear (Study *self)
{
  for (guint i = 0; i < self->n_devices; i++)
    profpipe_storage_free (self->devices[i].work);
  g_free (self->devices);
  scopes_clear (&self->scopes);
  keyed_list_clear (&self->groups);
  g_clear_object (&self->findings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Study, study_clear)

static void
list_devices (Study *self, GPtrArray *devices, PeakTable *peaks)
{
  self->n_devices = devices->len;
  self->devices = g_new0 (Device, devices->len);
  for (guint i = 0; i < devices->len; i++) {
    Device *device = &self->devices[i];

    device->object = devices->pdata[i];
    device->peaks = peak_table_find (peaks, device->object);
    device->events = profpipe_device_peek_work (device->object, &device->n_work);
    device->work = profpipe_storage_new (Work, device->n_work);
  }
}

/* Counters may come without times, and then have only their summary. */
static gboolean
study_counters (Study *study, GError **error)
{
  if (profpipe_context_find_table (study->context, PROFPIPE_TABLE_UNIT_USE) == NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "the capture has no device work");
    return FALSE;
  }
  judge_devices (study);
  return TRUE;
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  static void (*const parts[]) (Study *) = {
    charge_work,      tabulate_operators,   tabulate_steps,
    tabulate_modules, tabulate_annotations, judge_devices,
  };
  const ProfpipeOperators *self = (const ProfpipeOperators *) parser;
  ProfpipeDevices *devices = profpipe_context_get_devices (context);
  g_auto (Study) study = { .context = context, .findings = profpipe_findings_new () };

  if (devices == NULL || profpipe_devices_list (devices)->len == 0)
    return study_counters (&study, error);

  g_autoptr (KernelClasses) classes = kernel_classes_load (context, self->kernel_classes, error);
  g_autoptr (PeakTable) peaks =
      classes != NULL ? peak_table_load (context, &self->peaks, error) : NULL;
  g_autoptr (Formulas) formulas = peaks != NULL ? formulas_new (context, error) : NULL;
  g_autoptr (JsonObject) members = json_object_new ();
  if (formulas == NULL)
    return FALSE;

  study.timeline = profpipe_devices_get_timeline (devices);
  study.classes = classes;
  study.formulas = formulas;
  study.summary = member_add_object (members, "efficiency");
  list_devices (&study, profpipe_devices_list (devices), peaks);
  scopes_init (&study.scopes, study.timeline, formulas);
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    parts[i](&study);
  }
  member_publish_all (context, members);
  profpipe_context_add (context, PROFPIPE_PRODUCT_FINDINGS, study.findings);
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description, "Rates operators against the roofline, and sums device time by module");
  profpipe_description_forgo_flows (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_BREAKDOWN);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_TABLES);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_FORMULAS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TABLES);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_FINDINGS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_TABLE_OPERATOR_STATS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_TABLE_MODULE_STATS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_GRADIENT_LINKS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "analysis");
}

static void
add_options (GObjectClass *klass)
{
  profpipe_add_option (
      klass, G_STRUCT_OFFSET (ProfpipeOperators, peaks.file),
      g_param_spec_string ("peaks", NULL,
                           "A file of devices' peaks, which is tried before the bundled one", NULL,
                           G_PARAM_READWRITE | PROFPIPE_OPTION_PATH));
  profpipe_add_option (
      klass, G_STRUCT_OFFSET (ProfpipeOperators, peaks.model),
      g_param_spec_string ("device-model", NULL,
                           "The group of peaks to use, such as MI300X, whatever the capture says",
                           NULL, G_PARAM_READWRITE));
  profpipe_add_option (
      klass, G_STRUCT_OFFSET (ProfpipeOperators, peaks.teraflops),
      g_param_spec_double ("peak-tflops", NULL,
                           "The TFLOP/s that matrix products of any type can reach; 0 looks it up",
                           0, 1e9, 0, G_PARAM_READWRITE));
  profpipe_add_option (klass, G_STRUCT_OFFSET (ProfpipeOperators, peaks.terabytes),
                       g_param_spec_double ("peak-terabytes", NULL,
                                            "The TB/s of the device's memory; 0 looks it up", 0,
                                            1e9, 0, G_PARAM_READWRITE));
  kernel_classes_add_option (klass, G_STRUCT_OFFSET (ProfpipeOperators, kernel_classes));
}

PROFPIPE_DEFINE_PARSER (ProfpipeOperators, profpipe_operators, add_options, describe, NULL, parse)
