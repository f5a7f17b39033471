/* SPDX-License-Identifier: Apache-2.0 */
/* npu_module_mem.csv: what each of CANN's modules has reserved. */
#include "cells.h"
#include "row.h"

#define FILE_NAME "npu_module_mem.csv"
#define TORCH_HEADER "Component,Timestamp(us),Total Reserved(MB),Device"

typedef struct {
  GObject parent;
} ModuleMemory;

/* torch_npu gives megabytes, and drops the first column before 7.1. */
static void
write_for_torch (const AscendCapture *capture, ProfpipeContext *context, ProfpipeTable *table,
                 ProfpipeOutput *output)
{
  const int front[] = {
    profpipe_table_find_column (table, "Device_id"),
    profpipe_table_find_column (table, "Component"),
    profpipe_table_find_column (table, "Timestamp(us)"),
  };
  int reserved = profpipe_table_find_column (table, "Total Reserved(KB)");
  int device = profpipe_table_find_column (table, "Device");
  gsize skipped = capture->version >= TORCH_NPU_7_1 ? 0 : 1;
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  profpipe_output_print (output,
                         skipped > 0 ? TORCH_HEADER "\r\n" : "Device_id," TORCH_HEADER "\r\n");
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    double bytes = 0;

    if (!cell_get_bytes (cursor, reserved, 1 << KILOBYTE_SHIFT, &bytes, &error)) {
      report_lost_row (context, &error);
      continue;
    }
    profpipe_cursor_append_csv (cursor, g_string_truncate (text, 0), front + skipped,
                                G_N_ELEMENTS (front) - skipped);
    g_string_append (text, ",");
    append_scaled (text, bytes, MEGABYTE_SHIFT);
    g_string_append (text, ",");
    profpipe_cursor_append_csv (cursor, text, &device, 1);
    g_string_append (text, "\r\n");
    profpipe_output_write (output, text->str, text->len);
  }
}

static gboolean
write_modules (const AscendCapture *capture, ProfpipeContext *context, GError **error)
{
  gboolean for_torch = capture->framework == ASCEND_FRAMEWORK_TORCH;

  if (!memory_was_recorded (capture) || (for_torch && capture->level == ASCEND_LEVEL_NONE))
    return ascend_skip (error, "memory was not recorded");

  g_autoptr (ProfpipeTable) table =
      ascend_csv_load_kind (capture, context, "npu_module_mem", "Component");
  if (table == NULL || profpipe_table_get_n_rows (table) == 0)
    return ascend_skip (error, "msprof's export has no npu_module_mem table");

  if (!for_torch || profpipe_table_find_column (table, "Total Reserved(KB)") < 0)
    return ascend_report_write_table (context, FILE_NAME, table, error);

  ProfpipeOutput *output = profpipe_context_create_output (context, FILE_NAME, error);
  if (output == NULL)
    return FALSE;
  ascend_csv_check_times (context, table);
  write_for_torch (capture, context, table, output);
  return TRUE;
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  return ascend_report_run (context, FILE_NAME, write_modules, error);
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  ascend_report_describe (description, "Lists the device memory of each of CANN's modules",
                          FILE_NAME);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_DEVICE);
}

PROFPIPE_DEFINE_POST_HOOK (ModuleMemory, module_memory, NULL, describe, run)
