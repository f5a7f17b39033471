/* SPDX-License-Identifier: Apache-2.0 */
/* What the tests of the rocm plugin share. */
#include "rocm-test.h"

ProfpipeHarness *
rocm_parse (const char *path, const char *option)
{
  ProfpipeHarness *harness = profpipe_harness_new (NULL, path);

  stage_run (harness, "rocm", option, NULL);
  return harness;
}

ProfpipeSegment *
rocm_segment (ProfpipeHarness *harness)
{
  g_autoptr (ProfpipeTimeline) timeline =
      profpipe_context_get_timeline (profpipe_harness_get_context (harness));

  return profpipe_timeline_find_segment (timeline, "rocm");
}

static char *
describe_event (ProfpipeTimeline *timeline, ProfpipeSegment *segment, guint32 row)
{
  const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);
  const gint64 *durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION);
  const guint32 *names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME);
  const guint32 *tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK);
  const guint8 *roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE);
  g_autoptr (GEnumClass) role_names = g_type_class_ref (PROFPIPE_TYPE_ROLE);
  guint32 call =
      profpipe_timeline_find_source (timeline, PROFPIPE_LINK_LAUNCH, segment, row, NULL, NULL);
  int device = profpipe_segment_get_track_device (segment, tracks[row]);
  GString *line = g_string_new (NULL);
  gint64 bytes;

  g_string_printf (line, "%s %s %" G_GINT64_FORMAT "+%" G_GINT64_FORMAT,
                   g_enum_get_value (role_names, roles[row])->value_nick,
                   profpipe_segment_get_string (segment, names[row]), starts[row], durations[row]);
  if (device >= 0)
    g_string_append_printf (line, " @%d", device);
  if (call != PROFPIPE_NONE)
    g_string_append_printf (line, " <%s", profpipe_segment_get_string (segment, names[call]));
  if (profpipe_segment_get_field (segment, row, PROFPIPE_FIELD_BYTES, &bytes))
    g_string_append_printf (line, " %" G_GINT64_FORMAT " B", bytes);
  return g_string_free (g_string_append_c (line, '\n'), FALSE);
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

const char *
rocm_events (ProfpipeHarness *harness)
{
  g_autoptr (ProfpipeTimeline) timeline =
      profpipe_context_get_timeline (profpipe_harness_get_context (harness));
  g_autoptr (GPtrArray) lines = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  ProfpipeSegment *segment = rocm_segment (harness);

  for (guint32 row = 0; row < profpipe_segment_get_n_events (segment); row++)
    g_ptr_array_add (lines, describe_event (timeline, segment, row));
  g_ptr_array_sort (lines, compare_lines);

  g_autofree char *text = g_strjoinv ("", (char **) lines->pdata);
  return test_format ("%s", text);
}

const char *
rocm_events_of (const char *path)
{
  g_autoptr (ProfpipeHarness) harness = rocm_parse (path, NULL);

  g_assert_false (profpipe_harness_is_damaged (harness));
  return rocm_events (harness);
}

const char *
rocm_cell (ProfpipeHarness *harness, const char *table, guint32 row, const char *column)
{
  ProfpipeTable *found =
      profpipe_context_find_table (profpipe_harness_get_context (harness), table);
  g_assert_nonnull (found);

  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (found);
  int number = profpipe_table_find_column (found, column);
  g_assert_true (profpipe_cursor_seek (cursor, row));
  return number >= 0 ? test_format ("%s", profpipe_cursor_get_text (cursor, number)) : NULL;
}

guint32
rocm_count_rows (ProfpipeHarness *harness, const char *table)
{
  ProfpipeTable *found =
      profpipe_context_find_table (profpipe_harness_get_context (harness), table);

  return found != NULL ? profpipe_table_get_n_rows (found) : 0;
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  rocm_add_trace_tests ();
  rocm_add_layout_tests ();
  rocm_add_run_tests ();
  rocm_add_database_tests ();
  rocm_add_counter_tests ();
  rocm_add_packet_tests ();
  rocm_add_sample_tests ();
  return g_test_run ();
}
