/* SPDX-License-Identifier: Apache-2.0 */
#include "commands.h"

#define STATS_HEADER "Name,Calls,TotalDurationNs\n"

/* `steps` holds their lengths in nanoseconds, or is NULL. `rest` adds members. */
static void
write_results (const char *folder, gint64 span, const char *steps, const char *rest)
{
  g_auto (GStrv) lengths = g_strsplit (steps != NULL ? steps : "", " ", -1);
  g_autoptr (GString) list = g_string_new (NULL);

  for (int i = 0; lengths[i] != NULL; i++)
    g_string_append_printf (list, "%s{\"duration_ns\":%s}", i > 0 ? "," : "", lengths[i]);
  test_write (test_format ("%s/summary.json", folder),
              test_format ("{\"format\":1,\"device\":{\"span_ns\":%" G_GINT64_FORMAT
                           "},\"steps\":[%s]%s}",
                           span, list->str, rest),
              -1);
}

static void
test_limits (void)
{
  static const struct {
    const char *old, *new, *percentage, *time;
    int status;
  } cases[] = {
    { "10000000", "11000000", "10", NULL, 0 },
    { "10000000", "11000001", "10%", NULL, 4 },
    { "10000000", "5000000", "0", NULL, 0 },
    { "1000", "51000", "10", NULL, 0 },
    { "1000", "51001", "10", NULL, 4 },
    { "1000", "2000", "10", "0.5us", 4 },
    { "10000000", "10000000 900000000 10000000", "1", NULL, 0 },
    { "10000000 30000000", "21000000", "4.9", NULL, 4 },
    { "10000000 30000000", "21000000", "5", NULL, 0 },
    { "1000000000000000000", "3000000000000000001", "200", NULL, 4 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    write_results ("old", 1, cases[i].old, "");
    write_results ("new", 1, cases[i].new, "");

    TestResult result =
        test_profpipe ("diff", "old", "new", "--fail-above", cases[i].percentage,
                       cases[i].time != NULL ? "--min-growth" : NULL, cases[i].time);
    assert_status (result, cases[i].status);
    assert_contains (result.out, cases[i].status == 4 ? "Regression: " : "Passed: ");
  }

  TestResult unlimited = test_profpipe ("diff", "old", "new");
  assert_status (unlimited, 0);
  assert_contains (unlimited.out, "No limit is set");
}

static void
test_spans (void)
{
  write_results ("old", 1000000, NULL, "");
  write_results ("new", 2000000, "5 5", "");

  TestResult result = test_profpipe ("diff", "old", "new", "--fail-above=99");
  assert_status (result, 4);
  assert_contains (result.out, "device span changed by +100.00% (+1.000 ms)");
  assert_contains (result.out, "only new marks steps");
}

static void
test_kernels (void)
{
  write_results ("old", 1, "9 9", "");
  write_results ("new", 1, "9 9 9 9", "");
  test_write ("old/kernel_stats.csv", STATS_HEADER "same,2,200\n\"a,b\",2,100\ngone,2,60\n", -1);
  test_write ("new/kernel_stats.csv",
              "\xef\xbb\xbfname;calls;TotalDurationNs\r\nsame;4;400\r\na,b;4;280\r\n'=1;1;400\r\n",
              -1);

  TestResult result = test_profpipe ("diff", "old", "new", "--json");
  g_autoptr (JsonNode) root = json_from_string (result.out, NULL);
  g_autoptr (GString) seen = g_string_new (NULL);
  assert_status (result, 0);

  JsonArray *kernels = json_object_get_array_member (json_node_get_object (root), "kernels");
  for (guint i = 0; i < json_array_get_length (kernels); i++) {
    JsonObject *kernel = json_array_get_object_element (kernels, i);

    g_string_append_printf (seen, "%s %s %d;", json_object_get_string_member (kernel, "name"),
                            json_object_get_string_member (kernel, "status"),
                            (int) json_object_get_int_member (kernel, "change_ns"));
  }
  g_assert_cmpstr (seen->str, ==, "=1 new 100;a,b both 20;same both 0;gone vanished -30;");

  /* The file is an earlier run's now, and the summary's own list is only a part. */
  write_results ("new", 1, "9",
                 ",\"earlier_files\":[{\"name\":\"kernel_stats.csv\"}],\"kernels\":{\"top\":"
                 "[{\"name\":\"same\",\"calls\":1,\"total_ns\":107}],\"rest\":{\"names\":2}}");
  result = test_profpipe ("diff", "old", "new");
  assert_contains (result.out, "+7 ns");
  assert_contains (result.out, "only its costliest kernels");
  assert_lacks (result.out, "vanished");
}

static void
test_captures (void)
{
  const char *slow = commands_format_trace ("slow", (int[]){ 3000, 3000, 1000, 0 });

  test_write ("old.json", commands_format_trace ("fast", (int[]){ 1000, 1000, 1000, 0 }), -1);
  test_write ("new.json", slow, -1);

  TestResult fresh = test_profpipe ("diff", "old.json", "new.json", "--fail-above", "5");
  assert_status (fresh, 4);
  assert_contains (fresh.out, "median step changed by +200.00% (+2.000 ms)");
  g_assert_true (g_regex_match_simple ("compute +500.0 us +1.500 ms", fresh.out, 0, 0));
  g_assert_false (test_exists (test_path ("."), "old.json.profpipe"));

  assert_status (test_profpipe ("old.json", "-o", "results"), 0);
  TestResult mixed = test_profpipe ("diff", "results", "new.json", "--fail-above", "5");
  assert_status (mixed, 4);
  g_assert_cmpstr (strchr (mixed.out, '\n'), ==, strchr (fresh.out, '\n'));

  assert_status (test_profpipe ("diff", "old.json", "new.json", "--fail-above=5", "--steps=3"), 0);

  test_write ("cut.json", slow, (gssize) strlen (slow) - 20);
  assert_status (test_profpipe ("diff", "new.json", "cut.json", "--fail-above=5"), 3);
  assert_status (test_profpipe ("diff", "old.json", "cut.json", "--fail-above=5"), 4);
}

static void
test_refusals (void)
{
  static const struct {
    const char *summary, *message;
    int status;
  } cases[] = {
    { "{\"format\":2,\"device\":{\"span_ns\":5}}", "not of format 1", 1 },
    { "{\"format\":1,\"devices\":[],\"steps\":[{\"duration_ns\":5}]}", "no device time", 1 },
    { "{\"format\":1,\"device\":[]}", "breakdown", 1 },
    { "{\"format\":1,\"device\":{\"span_ns\":5},\"steps\":[7]}", "duration_ns", 1 },
    { "{\"format\":1,\"device\":{\"span_n", "summary.json", 1 },
    { "{\"format\":1,\"device\":{\"span_ns\":5},\"health\":[{\"severity\":\"damage\","
      "\"problem\":\"it was cut\"}]}",
      "it was cut", 3 },
  };
  static const char *const wrong[] = { "--fail-above=-1", "--fail-above=x", "--min-growth=5",
                                       "--steps=1",       "third",          "-o=x" };

  write_results ("old", 5, NULL, "");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    test_write ("new/summary.json", cases[i].summary, -1);

    TestResult result = test_profpipe ("diff", "old", "new", "--fail-above=1");
    assert_status (result, cases[i].status);
    assert_contains (result.err, cases[i].message);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (wrong); i++)
    assert_status (test_profpipe ("diff", "old", "old", wrong[i]), 2);
  assert_status (test_profpipe ("diff", "old", "missing"), 1);
  test_write ("stacks.folded", "main;work 5\nmain;rest 2\n", -1);
  assert_status (test_profpipe ("diff", "old", "stacks.folded"), 1);
}

void
commands_add_diff_tests (void)
{
  commands_add_test ("/diff/limits", test_limits);
  commands_add_test ("/diff/spans", test_spans);
  commands_add_test ("/diff/kernels", test_kernels);
  commands_add_test ("/diff/captures", test_captures);
  commands_add_test ("/diff/refusals", test_refusals);
}
