/* SPDX-License-Identifier: Apache-2.0 */
#include "database/database.h"
#include "document.h"
#include "reports/report.h"
#include "summaries.h"

/* Operators lie in a class, in a step, in the file. */
#define OPERATOR_DEPTH 3

ProfpipeTable *
ascend_summaries_load_steps (const AscendCapture *capture, ProfpipeContext *context)
{
  return ascend_report_load_result (capture, context, "step_trace_time.csv", "Computing");
}

GBytes *
ascend_summaries_load_document (const AscendCapture *capture, ProfpipeContext *context,
                                const char *name)
{
  g_autofree char *path = ascend_capture_find_result (capture, name);

  if (path != NULL)
    return document_load (context, path, OPERATOR_DEPTH);
  return capture->summaries_only ? ascend_database_load_document (context, capture->summaries,
                                                                  strstr (name, "matrix") != NULL)
                                 : NULL;
}
