/* SPDX-License-Identifier: Apache-2.0 */
/* operator_details.csv of MindSpore 2.7: a row for each record of mindspore.record_shapes. */
#include "ascend-records.h"
#include "tables.h"

enum {
  FIELD_NAME,
  FIELD_SHAPES
};

static void
append_field (GString *out, const AscendRecords *records, guint tag, const char *end)
{
  gsize length = 0;
  const char *text = ascend_records_get_field (records, tag, &length);

  profpipe_append_csv_cell (out, text, (gssize) length);
  g_string_append (out, end);
}

gboolean
write_operator_shapes (const AscendCapture *capture, ProfpipeContext *context, GError **error)
{
  g_autofree char *path = ascend_capture_find_file (capture, capture->framework_folder,
                                                    "mindspore\\.record_shapes(\\.gz)?");
  g_autoptr (GString) row = g_string_new (NULL);

  if (path == NULL || !capture->has_cpu ||
      !ascend_capture_get_switch (capture, "record_shapes", TRUE))
    return ascend_skip (error, "the operators' shapes were not recorded");

  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_BINARY, error);
  if (input == NULL)
    return FALSE;
  if (ascend_records_count_fits (input, 0, FIELD_NAME) == 0)
    return ascend_records_reject (input, error) &&
           ascend_skip (error, "mindspore.record_shapes holds no record");

  ProfpipeOutput *output = profpipe_context_create_output (context, OPERATOR_DETAILS_FILE, error);
  if (output == NULL)
    return FALSE;
  profpipe_output_print (output, "Name,Input Shapes\r\n");
  for (AscendRecords records = { .input = input }; ascend_records_next (&records);) {
    append_field (g_string_truncate (row, 0), &records, FIELD_NAME, ",");
    append_field (row, &records, FIELD_SHAPES, "\r\n");
    profpipe_output_write (output, row->str, row->len);
  }
  return TRUE;
}
