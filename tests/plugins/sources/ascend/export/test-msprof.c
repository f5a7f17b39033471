/* SPDX-License-Identifier: Apache-2.0 */
#include "fixture.h"

#include <glib/gstdio.h>

#define HEADER "Device_id,Op Name,Task Type,Task Start Time(us),Task Duration(us)\n"

static void
write_piece (const char *name, const char *kernel)
{
  GString *timeline = timeline_new ();

  timeline_kernel (timeline, kernel, 10, 20, 30);
  timeline->str[timeline->len - 1] = ']';
  test_write (test_format (EXPORT "/%s", name), timeline->str, -1);
  g_string_free (timeline, TRUE);
}

static void
test_slices_go_by_number (void)
{
  for (int slice = 0; slice < 11; slice++) {
    write_piece (test_format ("msprof_slice_%d_202501010000%02d.json", slice, 20 - slice),
                 test_format ("k%d", slice));
    test_write (test_format (EXPORT "/op_summary_slice_%d_20250101000000.csv", slice),
                test_format (HEADER "0,k%d,AI_CORE,%s,0.01\n", slice, TS (20)), -1);
  }
  test_write (EXPORT "/msprof_tx_20250101000000.json", "[{\"name\": \"not part of it\"}]", -1);

  g_autoptr (ProfpipeHarness) harness = analyse (test_path (PROFILE), NULL);
  g_assert_cmpstr (result_column (harness, "kernel_details.csv", "Name"), ==,
                   "k0 k1 k2 k3 k4 k5 k6 k7 k8 k9 k10");
  g_assert_cmpuint (test_count (stage_read (harness, "trace_view.json"), "\"AI_CORE\""), ==, 11);
  g_assert_cmpuint (test_count (stage_read (harness, "trace_view.json"), "Ascend Hardware"), ==, 1);
  assert_lacks (stage_read (harness, "trace_view.json"), "not part of it");
  g_assert_false (profpipe_harness_is_damaged (harness));
}

static void
test_newest_export_wins (void)
{
  write_piece ("msprof_slice_0_20250101000000.json", "old");
  write_piece ("msprof_slice_1_20250101000001.json", "old");
  write_piece ("msprof_20250301000000.json", "new");

  g_autoptr (ProfpipeHarness) harness = analyse (test_path (EXPORT), NULL);
  assert_contains (stage_read (harness, "trace_view.json"), "\"new\"");
  assert_lacks (stage_read (harness, "trace_view.json"), "\"old\"");
  assert_contains (stage_health (harness), "only the newest is used");
}

static void
test_lost_slices_are_named (void)
{
  write_piece ("msprof_slice_0_20250101000000.json", "first");
  test_write (EXPORT "/msprof_slice_1_20250101000000.json", "", 0);
  write_piece ("msprof_slice_3_20250101000000.json", "last");

  g_autoptr (ProfpipeHarness) harness = analyse (test_path (PROFILE), NULL);
  g_assert_cmpuint (test_count (stage_read (harness, "trace_view.json"), "\"AI_CORE\""), ==, 2);
  assert_contains (stage_health (harness), "msprof_slice_1_");
  assert_contains (stage_health (harness), "slice 2 should come before");
  g_assert_true (profpipe_harness_is_damaged (harness));
}

/* Real exports name their processes after the events, so a cut file has lost the names. */
static void
test_layers_without_names (void)
{
  GString *timeline = g_string_new ("[");

  timeline_kernel (timeline, "Add", 10, 20, 1520);
  test_write (EXPORT "/msprof_1.json", g_string_append (timeline, "{\"name\":\"proc")->str, -1);
  g_string_free (timeline, TRUE);

  g_autoptr (ProfpipeHarness) harness = analyse (test_path (PROFILE), NULL);
  g_assert_cmpstr (result_column (harness, "step_trace_time.csv", "Computing"), ==, "1.500");
  g_assert_true (profpipe_harness_is_damaged (harness));
}

static void
test_every_profile_is_read (void)
{
  fixture_mindspore ("2.7", "\"activities\": [\"NPU\"]");
  write_piece ("msprof_1.json", "first");
  g_assert_no_errno (g_rename (test_path (PROFILE), test_path ("capture/PROF_000002_1_b")));
  write_piece ("msprof_1.json", "second");

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_contains (stage_read (harness, "trace_view.json"), "\"first\"");
  assert_contains (stage_read (harness, "trace_view.json"), "\"second\"");
}

static guint
count_role (ProfpipeHarness *harness, ProfpipeRole role)
{
  g_autoptr (ProfpipeTimeline) timeline =
      profpipe_context_get_timeline (profpipe_harness_get_context (harness));
  ProfpipeSegment *segment = profpipe_timeline_find_segment (timeline, "msprof");
  const guint8 *roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE);
  guint count = 0;

  for (guint32 row = 0; row < profpipe_segment_get_n_events (segment); row++)
    count += roles[row] == role;
  return count;
}

/* Lists the steps' windows, and the number of links of each kind. */
static const char *
describe_relations (ProfpipeHarness *harness)
{
  g_autoptr (ProfpipeTimeline) timeline =
      profpipe_context_get_timeline (profpipe_harness_get_context (harness));
  ProfpipeSteps *steps = profpipe_timeline_get_steps (timeline);
  GPtrArray *links = profpipe_timeline_get_links (timeline);
  guint counts[PROFPIPE_LINK_HANDOVER + 1] = { 0 };
  const char *text = "";

  for (guint32 i = 0; i < profpipe_steps_get_length (steps); i++) {
    gint64 start = 0;
    gint64 end = 0;
    gint64 id = profpipe_steps_get (steps, i, NULL, NULL, &start, &end);
    text = test_format ("%s%d: %s to %s, ", text, (int) id, fixture_microseconds (start),
                        fixture_microseconds (end));
  }
  for (guint i = 0; i < links->len; i++)
    counts[profpipe_links_get_kind (links->pdata[i], NULL, NULL)] +=
        profpipe_links_get_length (links->pdata[i]);
  return test_format ("%s%u launches, %u operators, %u handovers", text,
                      counts[PROFPIPE_LINK_LAUNCH], counts[PROFPIPE_LINK_OPERATOR],
                      counts[PROFPIPE_LINK_HANDOVER]);
}

static void
test_results_give_what_raw_data_gives (void)
{
  g_autofree char *folder =
      g_test_build_filename (G_TEST_DIST, "conformance", "ms26-pynative", NULL);
  g_autoptr (ProfpipeHarness) raw = analyse (test_format ("%s/capture", folder), NULL);
  g_autoptr (ProfpipeHarness) results = analyse (test_format ("%s/expected", folder), NULL);

  assert_contains (describe_relations (raw), "5: ");
  g_assert_cmpstr (describe_relations (results), ==, describe_relations (raw));
  g_assert_cmpuint (count_role (results, PROFPIPE_ROLE_COMPUTE), ==, 3 * 36);
  g_assert_cmpstr (stage_read (results, "kernel_details.csv"), ==,
                   test_read (folder, "expected/kernel_details.csv"));
  g_assert_cmpstr (stage_read (results, "step_trace_time.csv"), ==,
                   test_read (folder, "expected/step_trace_time.csv"));
}

static void
test_kernel_details_alone (void)
{
  test_write ("capture/ASCEND_PROFILER_OUTPUT/kernel_details.csv",
              "Step Id;Stream ID;Name;Accelerator Core;Start "
              "Time(us);Duration(us)\n4;2;Add;N/A;10,5;1\n4;N/"
              "A;hcom_allReduce__1_0_1;HCCL;12;3\n5;2;Mul;AI_CORE;20;2\n",
              -1);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  g_autoptr (ProfpipeHarness) second_step = analyse (test_path ("capture"), "steps=2");
  g_assert_cmpuint (count_role (harness, PROFPIPE_ROLE_COMPUTE), ==, 2);
  g_assert_cmpuint (count_role (harness, PROFPIPE_ROLE_COMMUNICATION), ==, 1);
  g_assert_cmpstr (
      describe_relations (harness), ==,
      "4: 10.500 to 15.000, 5: 20.000 to 22.000, 0 launches, 0 operators, 0 handovers");
  g_assert_cmpstr (result_column (second_step, "kernel_details.csv", "Name"), ==, "Mul");
}

static void
test_foreign_trace_is_not_claimed (void)
{
  stage_write_json ("folder/trace_view.json",
                    "[{'ph':'X','name':'k','pid':1,'tid':1,'ts':1,'dur':1}]");
  g_assert_cmpint (stage_probe ("msprof", test_path ("folder")), ==, PROFPIPE_CONFIDENCE_NONE);
  stage_write_json ("folder/trace_view.json", "[{'ph':'M','args':{'name':'Ascend Hardware'}}]");
  g_assert_cmpint (stage_probe ("msprof", test_path ("folder")), ==, PROFPIPE_CONFIDENCE_CERTAIN);
}

static void
test_ruined_times_are_refused (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (
      NULL, test_write ("saved.csv", HEADER "0,Add,AI_CORE,8.1097E+14,1\n", -1));

  g_assert_false (profpipe_harness_run (harness, "msprof", NULL, &error));
  assert_contains (error->message, "8.1097E+14");
  assert_contains (error->message, "Task Start Time(us)");
}

static void
assert_events_come_through (const char *trace, const char *path)
{
  const char *input = test_read ("", path);
  gsize size = strlen (input);
  gsize position = 0;
  gsize length = 0;

  for (const char *event = NULL;
       (event = profpipe_json_next (input, size, &position, NULL, NULL, &length)) != NULL;)
    g_assert_nonnull (memmem (trace, strlen (trace), event, length));
}

static void
test_real_exports (void)
{
  const struct {
    const char *folder, *timeline, *computing;
    guint n_kernels;
  } exports[] = {
    { "cann-8.5/mindstudio_profiler_output", "msprof_*.json", "7.840", 1 },
    { "cann-9.1/*/PROF_*", "*/msprof_*.json", "174.320", 35 },
    { "cann-2023/PROF_*", "*/*/*_2.json", "11842.680", 278 },
  };
  const char *samples = test_shared ("samples/ascend");

  for (gsize i = 0; samples != NULL && i < G_N_ELEMENTS (exports); i++) {
    const char *folder = test_glob (samples, exports[i].folder);
    g_autoptr (ProfpipeHarness) harness = analyse (folder, NULL);
    assert_events_come_through (stage_read (harness, "trace_view.json"),
                                test_glob (folder, exports[i].timeline));
    g_assert_cmpstr (result_column (harness, "step_trace_time.csv", "Computing"), ==,
                     exports[i].computing);
    g_assert_cmpuint (count_role (harness, PROFPIPE_ROLE_COMPUTE), ==, exports[i].n_kernels);
    g_assert_false (profpipe_harness_is_damaged (harness));
  }
}

static void
test_real_export_gives_the_vendors_rows (void)
{
  const char *samples = test_shared ("samples/ascend/cann-9.1");
  if (samples == NULL)
    return;

  g_autoptr (ProfpipeHarness) harness = analyse (test_glob (samples, "*/PROF_*"), NULL);
  g_autoptr (GRegex) step_column = g_regex_new ("^[^,\n]*,", G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *expected = g_regex_replace_literal (
      step_column,
      test_read (test_glob (samples, "*/ASCEND_PROFILER_OUTPUT"), "kernel_details.csv"), -1, 0, "",
      0, NULL);
  g_auto (GStrv) lines = g_strsplit_set (expected, "\r\n", -1);
  const char *found = stage_read (harness, "kernel_details.csv");

  for (gsize i = 0; lines[i] != NULL; i++)
    assert_contains (found, test_format ("%s\r\n", lines[i]));
  g_assert_cmpuint (test_count (found, "\n"), ==, 36);
}

static void
test_real_results (void)
{
  const char *capture = test_shared ("samples/ascend/two-ranks/captures/rank0_ascend_pt");
  if (capture == NULL)
    return;

  g_autoptr (ProfpipeHarness) harness = analyse (capture, NULL);
  g_assert_cmpuint (count_role (harness, PROFPIPE_ROLE_COMPUTE), ==, 187);
  g_assert_cmpuint (count_role (harness, PROFPIPE_ROLE_COMMUNICATION), ==, 4);
  g_assert_cmpuint (count_role (harness, PROFPIPE_ROLE_DATA), ==, 1);
  assert_contains (describe_relations (harness), "215 launches, 215 operators, 159 handovers");
}

void
add_msprof_tests (void)
{
  g_test_add_func ("/msprof/slices-go-by-number", test_slices_go_by_number);
  g_test_add_func ("/msprof/newest-export-wins", test_newest_export_wins);
  g_test_add_func ("/msprof/lost-slices-are-named", test_lost_slices_are_named);
  g_test_add_func ("/msprof/layers-without-names", test_layers_without_names);
  g_test_add_func ("/msprof/every-profile-is-read", test_every_profile_is_read);
  g_test_add_func ("/msprof/results-give-what-raw-data-gives",
                   test_results_give_what_raw_data_gives);
  g_test_add_func ("/msprof/kernel-details-alone", test_kernel_details_alone);
  g_test_add_func ("/msprof/foreign-trace-is-not-claimed", test_foreign_trace_is_not_claimed);
  g_test_add_func ("/msprof/ruined-times-are-refused", test_ruined_times_are_refused);
  g_test_add_func ("/msprof/real-exports", test_real_exports);
  g_test_add_func ("/msprof/real-export-gives-the-vendors-rows",
                   test_real_export_gives_the_vendors_rows);
  g_test_add_func ("/msprof/real-results", test_real_results);
}
