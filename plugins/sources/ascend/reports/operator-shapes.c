/* SPDX-License-Identifier: Apache-2.0 */
/* operator_details.csv of MindSpore 2.7: a row for each record of mindspore.record_shapes. */
#include "framework/records.h"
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
  static const AscendLayout layouts[] = { { 0, FIELD_NAME } };
  g_autoptr (GString) row = g_string_new (NULL);

  if (!capture->has_cpu || !ascend_capture_get_switch (capture, "record_shapes", TRUE))
    return ascend_skip (error, "the operators' shapes were not recorded");

  g_autoptr (ProfpipeInput) input =
      ascend_capture_open (capture, context, capture->framework_folder, "mindspore\\.record_shapes",
                           PROFPIPE_INPUT_BINARY);
  if (input == NULL || ASCEND_RECORDS_DETECT (input, layouts) == NULL)
    return ascend_skip (error, "the capture has no records of the operators' shapes");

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
