/* SPDX-License-Identifier: Apache-2.0 */
/* Awkward names, times and ids reach every output with their right values. */
#include "inputs.h"

#define ODD_NAME "a\"b\"\n\\c\xff\x01,d"
#define MARKUP "</script><b>"

static void
assert_text_is_safe (const char *results, const char *name)
{
  const char *text = test_read (results, name);

  g_assert_true (g_utf8_validate (text, -1, NULL));
  if (g_str_has_suffix (name, ".csv")) {
    assert_contains (text, "'=1+2");
    g_assert_false (g_regex_match_simple ("(^|,)\"?=", text, G_REGEX_MULTILINE, 0));
  } else {
    assert_lacks (text, MARKUP);
  }
}

/* Lists the slices as `name duration`, by json-glib's reading. */
static const char *
list_slices (const char *results)
{
  g_autoptr (JsonNode) root = test_read_json (results, "trace_view.json");
  g_autoptr (GString) list = g_string_new (NULL);
  JsonArray *events = json_node_get_array (root);

  for (guint i = 0; i < json_array_get_length (events); i++) {
    JsonObject *event = json_array_get_object_element (events, i);

    if (g_str_equal (json_object_get_string_member (event, "ph"), "X"))
      g_string_append_printf (list, "%s %.0f|", json_object_get_string_member (event, "name"),
                              json_object_get_double_member (event, "dur") * 1000);
  }
  return test_format ("%s", list->str);
}

static void
test_names_and_times (void)
{
  static const Kernel kernels[] = {
    { "zero", 0, 0, NO_LAUNCH },
    { ODD_NAME, EPOCH, EPOCH + 1027, NO_LAUNCH },
    { "=1+2", EPOCH + 1000, EPOCH + 2000, NO_LAUNCH },
    { MARKUP, EPOCH + 5000, EPOCH + 6000, NO_LAUNCH },
    { "inner", EPOCH + 5100, EPOCH + 5200, NO_LAUNCH },
  };

  source_write_all (&(Scene){ kernels, G_N_ELEMENTS (kernels), 0 });
  TestResult result = source_run_all (ALL_HOOKS);
  assert_status (result, 3);
  g_assert_cmpuint (test_count (result.err, "damaged input: "), ==,
                    test_count (result.err, "is not UTF-8"));

  FOR_EACH_SOURCE (source) {
    const char *results = source_results (source);

    g_test_message ("%s", source->name);
    g_assert_cmpint (inputs_device_figure (results, "start_ns"), ==, EPOCH);
    g_assert_cmpint (inputs_device_figure (results, "span_ns"), ==, 6000);
    g_assert_cmpint (inputs_device_figure (results, "compute_ns"), ==, 2000 + 1000);
    g_assert_cmpint (inputs_device_figure (results, "idle_ns"), ==, 3000);
    assert_contains (test_read (results, "summary.json"), "left out of the span: 1");
    assert_contains (test_read (results, "summary.json"), "5 of 5");
    assert_contains (test_read (results, "trace_view.json"), "1736408883688177.93");
    g_assert_cmpstr (list_slices (results), ==,
                     "zero 0|a\"b\"\n\\c\uFFFD\x01,d 1027|=1+2 1000|" MARKUP " 1000|inner 100|");
    assert_contains (test_read (results, "kernel_stats.csv"),
                     "\"a\"\"b\"\"\n\\c\uFFFD\x01,d\",1,1027,");
    assert_text_is_safe (results, "kernel_stats.csv");
    assert_text_is_safe (results, "report.html");
    if (test_exists (results, "kernel_details.csv"))
      assert_text_is_safe (results, "kernel_details.csv");
  }

#ifdef HAVE_SQLITE
  result = test_profpipe ("query", "in/v3-json",
                          "SELECT name, start_ns FROM events WHERE duration_ns >= 1000");
  assert_status (result, 0);
  g_assert_cmpstr (inputs_replace (result.out, "\r", ""), ==,
                   "name,start_ns\n\"a\"\"b\"\"\n\\c\uFFFD\x01,d\",1736408883688177930\n"
                   "'=1+2,1736408883688178930\n" MARKUP ",1736408883688182930\n");
#endif
}

/* The last launch that has work is a graph of three kernels. */
static void
test_launches (void)
{
  Kernel kernels[252];

  for (int i = 0; i < 252; i++)
    kernels[i] = (Kernel){ i < 249 ? "single" : test_format ("node%d", i - 249),
                           EPOCH + 10000 + (gint64) i * 2000, EPOCH + 11000 + (gint64) i * 2000,
                           MIN (i, 249) };
  FOR_EACH_SOURCE (source)
    if (source->has_launches)
      source_write (source, source_capture (source), &(Scene){ kernels, 252, 400 });
  TestResult result = source_run_all (ALL_HOOKS);
  assert_status (result, 0);

  FOR_EACH_SOURCE (source) {
    if (!source->has_launches)
      continue;

    const char *results = source_results (source);
    const char *statistics = test_read (results, "kernel_stats.csv");
    g_test_message ("%s", source->name);
    g_assert_cmpint (inputs_device_figure (results, "kernels"), ==, 252);
    g_assert_cmpint (inputs_device_figure (results, "launchless_kernels"), ==, 0);
    assert_contains (test_read (results, "summary.json"), "\"150 ");
    assert_contains (test_read (results, "trace_view.json"), "\"pid\":4294967299,");
    assert_contains (statistics, "\nsingle,249,249000,");
    for (int i = 0; i < 3; i++)
      assert_contains (statistics, test_format ("\nnode%d,1,1000,", i));
  }
}

static void
test_negative_duration (void)
{
  test_write ("t.json",
              "[{\"ph\":\"X\",\"name\":\"a\",\"ts\":5,\"dur\":-1.5,\"args\":{\"n\":-1}},"
              "{\"ph\":\"X\",\"name\":\"b\xff\",\"ts\":5,\"dur\":\"-2\"}]",
              -1);
  TestResult result = test_profpipe ("t.json", "-o", "out");
  assert_status (result, 0);
  g_assert_cmpstr (list_slices (test_path ("out")), ==, "a 0|b\uFFFD 0|");
  assert_contains (test_read (test_path ("out"), "trace_view.json"), "\"args\":{\"n\":-1}");
  assert_contains (test_read (test_path ("out"), "summary.json"), "negative dur");
}

/* The sources without kernels. */
static void
test_other_names (void)
{
  const char *odd = "=1+2" MARKUP "\xff\x01";

  test_write ("in/a.folded", test_format ("main;%s 3\n", odd), -1);
  test_write ("in/data/pipeline_profiling_0.json",
              test_format ("{\"sampling_interval\":10,\"op_info\":[{\"op_id\":0,\"num_workers\":1,"
                           "\"op_type\":\"%s\",\"metrics\":{\"output_queue\":"
                           "{\"length\":4,\"size\":[1,2]}}}]}",
                           odd),
              -1);
  TestResult result = source_run_all ("+report");
  assert_status (result, 3);
  assert_contains (result.err, "a.folded: line 1 (byte 21): the text is not UTF-8");

  const char *stacks = test_path ("out/a.folded"), *data = test_path ("out/data");
  g_assert_cmpstr (test_read (stacks, "stacks.folded"), ==, "main;=1+2" MARKUP "\uFFFD  3\n");
  assert_contains (test_read (stacks, "flamegraph.svg"), "=1+2&lt;/script&gt;&lt;b&gt;\uFFFD");
  assert_lacks (test_read (stacks, "flamegraph.svg"), "\x01");
  assert_text_is_safe (stacks, "flamegraph.svg");
  assert_text_is_safe (stacks, "report.html");
  assert_text_is_safe (data, "minddata_pipeline_raw_0.csv");
  assert_text_is_safe (data, "minddata_pipeline_summary_0.csv");
  assert_text_is_safe (data, "report.html");
  assert_contains (test_read (data, "minddata_pipeline_summary_0.json"), "\uFFFD\\u0001");
}

/* The name takes the place of one of the same length, so the records stay whole. */
static void
test_framework_names (void)
{
  TestResult result = inputs_shell ("cp -R \"$1\" in && chmod -R u+w in && "
                                    "LC_ALL=C sed -i 's|ReduceSum|=1+2\"\\\\\\xff\\x01x|g' "
                                    "in/FRAMEWORK/*op_range && \"$0\" in -o out");

  assert_status (result, 0);
  assert_contains (list_slices (test_path ("out")), "=1+2\"\\\uFFFD\x01");
  assert_text_is_safe (test_path ("out"), "report.html");
}

void
inputs_add_value_tests (void)
{
  g_test_add_func ("/inputs/values/names-and-times", test_names_and_times);
  g_test_add_func ("/inputs/values/launches", test_launches);
  g_test_add_func ("/inputs/values/negative-duration", test_negative_duration);
  g_test_add_func ("/inputs/values/other-names", test_other_names);
  g_test_add_func ("/inputs/values/framework-names", test_framework_names);
}
