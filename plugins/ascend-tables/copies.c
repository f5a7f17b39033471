/* SPDX-License-Identifier: Apache-2.0 */
/* The tables of msprof that the frameworks hand on as they are. */
#include "tables.h"

#define NEVER G_MAXINT

typedef struct {
  GObject parent;
} AscendCopies;

typedef struct {
  const char *file, *kind;
  int mindspore_since;
  int torch_since, torch_level;
  const char *torch_switch;
} Copy;

static const Copy copies[] = {
  { "op_statistic.csv", "op_statistic", 0, 0, 1, NULL },
  { "api_statistic.csv", "api_statistic", 0, 0, 1, NULL },
  { "l2_cache.csv", "l2_cache", 0, 0, ASCEND_LEVEL_NONE, "_l2_cache" },
  { "data_preprocess.csv", "aicpu", 0, 0, 2, NULL },
  { "static_op_mem.csv", "static_op_mem", 0, NEVER, 0, NULL },
  { "hbm.csv", "hbm", MINDSPORE_2_7, NEVER, 0, NULL },
  { "nic.csv", "nic", MINDSPORE_2_7, TORCH_NPU_7_1, ASCEND_LEVEL_NONE, "_sys_io" },
  { "roce.csv", "roce", MINDSPORE_2_7, TORCH_NPU_7_1, ASCEND_LEVEL_NONE, "_sys_io" },
  { "pcie.csv", "pcie", MINDSPORE_2_7, TORCH_NPU_7_1, ASCEND_LEVEL_NONE, "_sys_interconnection" },
  { "hccs.csv", "hccs", MINDSPORE_2_7, TORCH_NPU_7_1, ASCEND_LEVEL_NONE, "_sys_interconnection" },
  { "task_time.csv", "task_time", NEVER, TORCH_NPU_7_1, 0, NULL },
  { "soc_pmu.csv", "soc_pmu", NEVER, TORCH_NPU_7_1, ASCEND_LEVEL_NONE, "_l2_cache" },
};

static gboolean
is_wanted (const Copy *copy, const AscendCapture *capture)
{
  if (capture->framework == ASCEND_FRAMEWORK_MINDSPORE)
    return capture->has_npu && capture->version >= copy->mindspore_since;
  if (capture->framework == ASCEND_FRAMEWORK_TORCH)
    return capture->version >= copy->torch_since && capture->level >= copy->torch_level &&
           (copy->torch_switch == NULL ||
            ascend_capture_get_switch (capture, copy->torch_switch, capture->info_path == NULL));
  return TRUE;
}

static ProfpipeTable *
load (const Copy *copy, const AscendCapture *capture, ProfpipeContext *context)
{
  g_autofree char *result = ascend_capture_find_result (capture, copy->file);

  if (result != NULL)
    return ascend_load_tables (context, copy->kind, (const char *[]){ result, NULL }, NULL);
  return is_wanted (copy, capture) ? ascend_report_load (capture, context, copy->kind, NULL) : NULL;
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_new (context);
  gboolean wrote = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (copies); i++) {
    g_autoptr (ProfpipeTable) table = load (&copies[i], capture, context);

    if (table == NULL ||
        (capture->framework == ASCEND_FRAMEWORK_TORCH && profpipe_table_get_n_rows (table) == 0))
      continue;
    ProfpipeOutput *output = profpipe_context_create_output (context, copies[i].file, error);
    if (output == NULL)
      return FALSE;
    profpipe_table_write_csv (table, output);
    wrote = TRUE;
  }
  return wrote || ascend_skip (error, "msprof's export has no table to hand on");
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  ascend_report_describe (description, "Hands on msprof's tables of statistics and hardware",
                          copies[0].file);
  for (gsize i = 1; i < G_N_ELEMENTS (copies); i++)
    profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, copies[i].file);
  /* The parser of the device's side runs msprof if the export is missing. */
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_DEVICE);
}

PROFPIPE_DEFINE_POST_HOOK (AscendCopies, ascend_copies, NULL, describe, run)
