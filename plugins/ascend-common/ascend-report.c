/* SPDX-License-Identifier: Apache-2.0 */
#include "ascend-report.h"

#include <math.h>

void
ascend_report_describe (ProfpipeDescription *description, const char *summary, const char *file)
{
  profpipe_description_set_summary (description, summary);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, file);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, ASCEND_HOOK_GROUP);
}

gboolean
ascend_report_run (ProfpipeContext *context, const char *file, AscendReportFunc write,
                   GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_new (context);
  g_autofree char *result = ascend_capture_find_result (capture, file);

  if (result != NULL && profpipe_context_get_step_range (context, NULL, NULL))
    profpipe_context_report (
        context, PROFPIPE_SEVERITY_GAP, result,
        "it is copied whole, so it covers all steps and not only the selected ones");
  return result != NULL ? ascend_pass_through (capture, context, file, error)
                        : write (capture, context, error);
}

gboolean
ascend_report_write_rows (ProfpipeContext *context, const char *file, const char *header,
                          gsize n_rows, ProfpipeFormatFunc format, gpointer user_data,
                          GError **error)
{
  ProfpipeOutput *output = profpipe_context_create_output (context, file, error);

  if (output == NULL)
    return FALSE;
  profpipe_output_print (output, header);
  profpipe_output_print (output, "\r\n");
  profpipe_output_write_items (output, n_rows, format, user_data);
  return TRUE;
}

gboolean
ascend_report_write_text (ProfpipeContext *context, const char *file, const GString *text,
                          GError **error)
{
  ProfpipeOutput *output = profpipe_context_create_output (context, file, error);

  if (output != NULL)
    profpipe_output_write (output, text->str, text->len);
  return output != NULL;
}

ProfpipeTable *
ascend_report_load (const AscendCapture *capture, ProfpipeContext *context, const char *kind,
                    const char *known_column)
{
  g_auto (GStrv) paths = ascend_export_list (capture, context, kind, "csv");

  return ascend_load_tables (context, kind, (const char *const *) paths, known_column);
}

gboolean
ascend_skip (GError **error, const char *reason)
{
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, reason);
  return FALSE;
}

double
ascend_round (double value, int decimals)
{
  char format[8];
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  /* A larger double has no fraction, and its digits would not fit. */
  if (!(fabs (value) < 0x1p53))
    return value;
  g_snprintf (format, sizeof format, "%%.%df", decimals);
  return g_ascii_strtod (g_ascii_formatd (text, sizeof text, format, value), NULL);
}
