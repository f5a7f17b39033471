/* SPDX-License-Identifier: Apache-2.0 */
#include "reports.h"

#define DETAILS "operator_details.csv"

static const char *
list_copies (void)
{
  g_autoptr (ProfpipeHarness) harness = reports_open ();
  g_autoptr (GString) names = g_string_new (NULL);

  stage_run (harness, "msprof-tables", NULL);
  g_auto (GStrv) paths = profpipe_list_folder (profpipe_harness_get_output (harness), ".*\\.csv");
  for (gsize i = 0; paths[i] != NULL; i++)
    g_string_append_printf (names, "%s ", strrchr (paths[i], '/') + 1);
  g_string_replace (names, ".csv", "", 0);
  return test_format ("%s", names->str);
}

static void
write_all_kinds (void)
{
  static const char *const kinds[] = { "op_statistic", "l2_cache", "aicpu",     "aicpu_mi",
                                       "hbm",          "nic",      "task_time", "static_op_mem" };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    test_write (test_format (EXPORT "%s_20250101000000.csv", kinds[i]), "Device_id,A\n0,1\n", -1);
}

static void
test_mindspore_copies (void)
{
  write_all_kinds ();
  reports_use_mindspore ("2.6.0", "");
  g_assert_cmpstr (list_copies (), ==, "data_preprocess l2_cache op_statistic static_op_mem ");
  reports_use_mindspore ("2.7.0", "");
  g_assert_cmpstr (list_copies (), ==,
                   "data_preprocess hbm l2_cache nic op_statistic static_op_mem ");
  reports_use_mindspore ("2.7.0", "'activities': ['CPU']");
  reports_assert_skipped ("msprof-tables");
}

static void
test_torch_copies (void)
{
  write_all_kinds ();
  reports_use_torch ("'_profiler_level': 'Level0'");
  reports_assert_skipped ("msprof-tables");
  reports_use_torch ("'_profiler_level': 'Level1', '_l2_cache': true");
  g_assert_cmpstr (list_copies (), ==, "l2_cache op_statistic ");
  reports_use_torch ("'_profiler_level': 'Level2', '_sys_io': true");
  g_assert_cmpstr (list_copies (), ==, "data_preprocess nic op_statistic ");
  stage_write_json (CAPTURE "profiler_info.json",
                    "{'torch_npu_version': '2.7.1.post10', 'config': "
                    "{'experimental_config': {'_profiler_level': 'Level0', '_sys_io': false}}}");
  g_assert_cmpstr (list_copies (), ==, "task_time ");
}

static void
test_slices (void)
{
  g_autoptr (GString) expected = g_string_new ("Device_id,Node\r\n");

  for (int slice = 0; slice < 11; slice++) {
    test_write (test_format (EXPORT "aicpu_slice_%d_20250101000000.csv", slice),
                test_format ("Device_id,Node\r\n0,=%d\r\n", slice), -1);
    g_string_append_printf (expected, "0,'=%d\r\n", slice);
  }
  reports_use_mindspore ("2.5.0", "");
  g_assert_cmpstr (reports_write ("msprof-tables", "data_preprocess.csv", FALSE), ==,
                   expected->str);
  test_write (EXPORT "aicpu_slice_11_20250101000000.csv", "", 0);
  g_assert_cmpstr (reports_write ("msprof-tables", "data_preprocess.csv", TRUE), ==, expected->str);
}

static void
assert_copy (const char *table, const char *expected, gboolean damaged)
{
  test_write (EXPORT "l2_cache_1.csv", table, -1);
  g_assert_cmpstr (reports_write ("msprof-tables", "l2_cache.csv", damaged), ==, expected);
}

static void
test_copied_bytes (void)
{
  reports_use_mindspore ("2.5.0", "");
  assert_copy ("Device_id,A,B\n0,1.5\t,(a)\n", "Device_id,A,B\n0,1.5\t,(a)\n", FALSE);
  assert_copy ("Device_id,A,B\n0,=1+2,b\n", "Device_id,A,B\r\n0,'=1+2,b\r\n", FALSE);
  assert_copy ("Device_id,A,B\n0,a\xff,b\n", "Device_id,A,B\r\n0,a\xef\xbf\xbd,b\r\n", TRUE);
  assert_copy ("Device_id;A;B\n0;1,5;b\n", "Device_id,A,B\r\n0,1.5,b\r\n", FALSE);
  assert_copy ("Device_id,A,B\n0,a,b\n0,a", "Device_id,A,B\r\n0,a,b\r\n", TRUE);
  assert_copy ("Device_id,A,B\n0,a,b,c\n", "Device_id,A,B\r\n", TRUE);
}

static void
add_range (ProfpipeSegment *segment, const char *name, gint64 duration, const char *info)
{
  guint32 row = reports_add_slice (segment, "1", "", name, 0, duration);

  if (info != NULL)
    profpipe_segment_set_arguments (segment, row, test_format ("{\"custom_info\":%s}", info), -1);
}

static void
test_dataset (void)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("framework");

  add_range (segment, "Dataset::Map::Process", 2000, "{\"TensorRowFlags\":\"Data\"}");
  add_range (segment, "Dataset::Map::Process", 7000, "{\"TensorRowFlags\":\"EOE\"}");
  add_range (segment, "Dataset::Map::Process", 3011, "{\"TensorRowFlags\":\"Data\"}");
  add_range (segment, "Dataset::Map::Get", 1000, "{\"a\":\"it's\",\"b\":\"c:\\\\\",\"c\":\"\"}");
  add_range (segment, "Dataset::Map::Get", 1000, NULL);
  add_range (segment, "Dataset::Map::Get", 0, NULL);
  add_range (segment, "Dataset::Map", 1000, NULL);
  add_range (segment, "Dataset::Map::Get::More", 1000, NULL);
  reports_use_mindspore ("2.7.0", "");

  g_autoptr (ProfpipeHarness) harness = reports_open ();
  reports_give (harness, PROFPIPE_PRODUCT_TIMELINE, segment);
  stage_run (harness, "dataset", NULL);
  g_assert_cmpstr (reports_get_rows (stage_read (harness, "dataset.csv")), ==,
                   "Map,Process,2,2.51,{'TensorRowFlags': 'Data'}\r\n"
                   "Map,Process,1,7.0,{'TensorRowFlags': 'EOE'}\r\n"
                   "Map,Get,1,1.0,\"{'a': \"\"it's\"\", 'b': 'c:\\\\', 'c': ''}\"\r\n"
                   "Map,Get,1,1.0,\r\n");
}

static void
test_shapes (void)
{
  g_autoptr (GString) fields = g_string_new (NULL);
  g_autoptr (GString) file = g_string_new (NULL);

  reports_put_tlv (fields, 0, "Add", 3);
  reports_put_tlv (fields, 1, "2,3;4", 5);
  reports_put_tlv (file, 3, fields->str, fields->len);
  reports_put_tlv (file, 3, fields->str, fields->len);
  test_write (FRAMEWORK "mindspore.record_shapes", file->str, (gssize) file->len - 1);
  reports_use_mindspore ("2.7.0", "'record_shapes': true");
  g_assert_cmpstr (reports_write ("operator-details", DETAILS, TRUE), ==,
                   "Name,Input Shapes\r\nAdd,\"2,3;4\"\r\n");
  reports_use_mindspore ("2.7.0", "'record_shapes': false");
  reports_assert_skipped ("operator-details");
}

static void
test_operator_times (void)
{
  g_autoptr (ProfpipeSegment) host = profpipe_segment_new ("framework");
  g_autoptr (ProfpipeSegment) device = profpipe_segment_new ("msprof");
  g_autoptr (ProfpipeLinks) links = profpipe_links_new (PROFPIPE_LINK_OPERATOR, host, device);
  guint32 inner = reports_add_slice (host, "1", "cpu_op", "inner", 2000, 4500);
  guint32 outer = reports_add_slice (host, "1", "cpu_op", "outer", 1000, 9000);
  guint32 kernel = reports_add_slice (device, "1", "", "kernel", 0, 1500);

  reports_add_slice (host, "2", "cpu_op", "elsewhere", 3000, 4000);
  reports_add_slice (host, "1", "cpu_op", "next", 9000, 10000);
  reports_add_slice (host, "1", "enqueue", "Enqueue", 2100, 2200);
  profpipe_segment_set_role (host,
                             reports_add_slice (host, "1", "cpu_op", "ProfilerStep#1", 0, 20000),
                             PROFPIPE_ROLE_STEP);
  profpipe_segment_set_arguments (host, outer, "{\"Input Dims\":\"2,3;\\r\\n4\"}", -1);
  profpipe_segment_set_arguments (device, kernel, "{\"Task Type\":\"AI_CORE\"}", -1);
  profpipe_links_add (links, inner, kernel, 0);
  profpipe_links_add (links, outer, reports_add_slice (device, "1", "", "copy", 2000, 2250), 0);
  reports_use_torch ("");

  g_autoptr (ProfpipeHarness) harness = reports_open ();
  reports_give (harness, PROFPIPE_PRODUCT_TIMELINE, host);
  reports_give (harness, PROFPIPE_PRODUCT_TIMELINE, device);
  reports_give (harness, PROFPIPE_PRODUCT_TIMELINE, links);
  stage_run (harness, "operator-details", NULL);
  g_assert_cmpstr (reports_get_rows (stage_read (harness, DETAILS)), ==,
                   "outer,\"2,3;\r\n4\",,5.5,8.0,0.25,1.75,0,1.5\r\n"
                   "inner,,,2.5,2.5,1.5,1.5,1.5,1.5\r\n"
                   "elsewhere,,,1.0,1.0,0,0,0,0\r\n"
                   "next,,,1.0,1.0,0,0,0,0\r\n");
}

static const char *
read_lines (const char *folder, const char *name)
{
  g_auto (GStrv) lines = g_strsplit (test_read (folder, name), "\r\n", -1);
  g_autofree char *joined = g_strjoinv ("\n", lines);

  return test_format ("%s", joined);
}

static void
test_real_tables_pass_through (void)
{
  static const char *const files[] = {
    "op_statistic.csv",          "api_statistic.csv",   "l2_cache.csv",       DETAILS,
    "memory_record.csv",         "operator_memory.csv", "npu_module_mem.csv", "communication.json",
    "communication_matrix.json",
  };
  const char *results = reports_get_real_results ();

  if (results == NULL)
    return;
  TestResult result = test_profpipe (results, "-o", "out", "--hooks", "mindspore");
  assert_status (result, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    g_assert_cmpstr (read_lines (test_path ("out"), files[i]), ==, read_lines (results, files[i]));
}

/* Results without profiler_info, of which only some steps are wanted. */
static void
test_steps_of_results (void)
{
  const char *capture = test_make_capture ("--steps 3 --kernels-per-step 20");

  assert_status (test_profpipe (capture, "-o", "old_ascend_ms", "--hooks", "mindspore"), 0);
  assert_status (
      test_profpipe ("old_ascend_ms", "-o", "out", "--steps", "2", "--hooks", "mindspore"), 0);
  assert_contains (test_read (test_path ("out"), "summary.json"), "it is copied whole");
  assert_contains (test_read (test_path ("out"), "communication.json"), "\"step2\"");
  assert_lacks (test_read (test_path ("out"), "communication.json"), "\"step1\"");
}

/* A pipeline that has neither these hooks nor the memory parser can still be asked for them. */
static void
test_added_hooks (void)
{
  static const char *const files[] = { "dataset.csv", "memory_record.csv", "operator_memory.csv",
                                       "l2_cache.csv", "communication.json" };
  const char *capture = test_make_capture ("--kernels-per-step 20");

  test_write ("small.ini",
              "[pipeline]\nflows = device\n[flow device]\nparsers = msprof;framework;relation\n",
              -1);
  TestResult result =
      test_profpipe ("--pipeline", "small.ini", capture, "-o", "added", "--hooks", "mindspore");
  assert_status (result, 0);
  result = test_profpipe (capture, "-o", "stock", "--hooks", "mindspore");
  assert_status (result, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    g_assert_cmpstr (test_read (test_path ("added"), files[i]), ==,
                     test_read (test_path ("stock"), files[i]));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/tables/mindspore-copies", test_mindspore_copies);
  g_test_add_func ("/tables/torch-copies", test_torch_copies);
  g_test_add_func ("/tables/slices", test_slices);
  g_test_add_func ("/tables/copied-bytes", test_copied_bytes);
  g_test_add_func ("/tables/dataset", test_dataset);
  g_test_add_func ("/tables/shapes", test_shapes);
  g_test_add_func ("/tables/operator-times", test_operator_times);
  g_test_add_func ("/tables/real-tables-pass-through", test_real_tables_pass_through);
  g_test_add_func ("/tables/steps-of-results", test_steps_of_results);
  g_test_add_func ("/tables/added-hooks", test_added_hooks);
  return g_test_run ();
}
