/* SPDX-License-Identifier: Apache-2.0 */
/* The builder, as a reader of records uses it. */
#include "device/builder.h"
#include "device/lanes.h"

#include <math.h>

static void
assert_row (ProfpipeTable *table, guint32 row, const char *expected)
{
  g_auto (GStrv) cells = profpipe_table_dup_row (table, row);
  g_autofree char *line = g_strjoinv ("|", cells);

  g_assert_cmpstr (line, ==, expected);
}

static gint64
sum_durations (ProfpipeSegment *segment, const char *name)
{
  AscendEvents events = ascend_peek_events (segment);
  gint64 sum = 0;

  for (guint32 row = 0; row < events.length; row++)
    if (g_str_equal (profpipe_segment_get_string (segment, events.names[row]), name))
      sum += events.durations[row];
  return sum;
}

static void
test_everything_follows (void)
{
  g_autoptr (AscendBuilder) builder =
      ascend_builder_new (9, (const char *[]){ "aic_mac_ratio", "cycles", NULL });
  g_auto (AscendReading) reading = { 0 };
  const AscendOperatorInfo product = { .type = "MatMul",
                                       .core = "AI_CORE",
                                       .blocks = 20,
                                       .inputs = { "2,3;3,4", "FLOAT;FLOAT", "ND;ND" },
                                       .counters = (double[]){ 0.25, NAN } };
  const AscendOperatorInfo on_cores = { .core = "COMMUNICATION" };
  guint32 late = ascend_builder_add_task (
      builder, &(AscendTask){ "mm", "Other", .stream = 2, .id = 8, .context = -1, .start = 9000,
                              .end = 10000, .info = &product });
  guint32 early = ascend_builder_add_task (
      builder, &(AscendTask){ "mm", "Other", .start = 1000, .end = 4000, .info = &product });
  guint32 twin =
      ascend_builder_add_task (builder, &(AscendTask){ "AivKernel", "KERNEL_AIVEC", .start = 3000,
                                                       .end = 6000, .info = &on_cores });
  guint32 collective = ascend_builder_add_collective (
      builder, &(AscendCollective){ "hcom_allReduce__5_3_1", .data_type = "FP16", .count = 10,
                                    .start = 3000, .end = 6000 });
  guint32 transfer = ascend_builder_add_transfer (
      builder,
      &(AscendTransfer){ "Memcpy", .transport = "SDMA", .bytes = 20, .start = 3000, .end = 3500 });
  guint32 step = ascend_builder_add_step (builder, 0, 1, 0, 11000);
  gint64 bytes = 0;

  g_assert_cmpuint (
      ascend_builder_add_task (builder, &(AscendTask){ "back", "AI_CORE", .start = 5, .end = 4 }),
      ==, PROFPIPE_NONE);
  ascend_builder_add_launch (
      builder,
      ascend_builder_add_call (builder, &(AscendCall){ "Node@launch", .start = 500, .end = 600 }),
      early);
  ascend_builder_finish (builder, &reading);

  ProfpipeSegment *segment = reading.tasks->segment;
  const guint8 *roles = ascend_peek_events (segment).roles;
  g_assert_cmpint (roles[late], ==, PROFPIPE_ROLE_COMPUTE);
  g_assert_cmpint (roles[twin], ==, PROFPIPE_ROLE_OTHER);
  g_assert_cmpint (roles[collective], ==, PROFPIPE_ROLE_COMMUNICATION);
  g_assert_cmpint (roles[transfer], ==, PROFPIPE_ROLE_TRANSFER);
  g_assert_cmpint (roles[step], ==, PROFPIPE_ROLE_STEP);
  g_assert_true (profpipe_segment_get_field (segment, collective, PROFPIPE_FIELD_BYTES, &bytes));
  g_assert_cmpint (bytes, ==, 20);
  g_assert_cmpuint (profpipe_links_get_length (reading.launches), ==, 1);
  g_assert_cmpint (sum_durations (segment, "Computing"), ==, 4000);
  g_assert_cmpint (sum_durations (segment, "Communication"), ==, 3000);
  g_assert_cmpint (sum_durations (segment, "Communication(Not Overlapped)"), ==, 2000);
  g_assert_cmpint (sum_durations (segment, "Free"), ==, 3000);
  g_assert_cmpuint (reading.tasks->operators[3].event, ==, late);
  assert_row (reading.tasks->table, 3,
              "0|0|8|2|mm|MatMul|N/A|AI_CORE|9.000\t|1.000|3.000|20|0|N/A|"
              "\"2,3;3,4\"|FLOAT;FLOAT|ND;ND|N/A|N/A|N/A|N/A|0.25|N/A");

  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (reading.tables->pdata[0]);
  g_assert_true (profpipe_cursor_seek (cursor, 0));
  g_assert_cmpstr (profpipe_cursor_get_text (cursor, 4), ==, "4.0");
  g_assert_cmpstr (profpipe_cursor_get_text (cursor, 6), ==, "2.0");
  g_assert_false (profpipe_cursor_seek (cursor, 1));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/builder/everything-follows", test_everything_follows);
  return g_test_run ();
}
