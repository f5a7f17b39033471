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

static const char *
get_member (const char *json, const char *path)
{
  g_autoptr (JsonNode) root = json_from_string (json, NULL);
  g_autoptr (JsonNode) found = json_path_query (path, root, NULL);
  g_autofree char *text = json_to_string (found, FALSE);

  return test_format ("%s", text);
}

static void
write_table (const char *folder, const char *name, const char *header, const char *rows)
{
  test_write (test_format ("%s/%s_stats.csv", folder, name), test_format ("%s%s", header, rows),
              -1);
}

/* Times are milliseconds. The spans are the kernels' sums. */
static void
test_counts (void)
{
  static const struct {
    const char *steps, *new;
    int span, status;
    const char *message;
  } cases[] = {
    { NULL, "a,100,100e6\nb,50,20e6\n", 120, 0, "Passed: the device span" },
    { NULL, "a,300,300e6\nb,150,60e6\n", 360, 0, "same calls 3 times as often" },
    { NULL, "a,10,70e6\nb,5,2e6\n", 72, 4, "1.000 ms > 7.000 ms: a" },
    { NULL, "a,10,70e6\nb,50,20e6\n", 90, 4, "at the old counts of calls changed by +500.00%" },
    { NULL, "a,10,10e6\nb,50,20e6\n", 30, 1, "Not judged" },
    { NULL, "c,10,70e6\n", 70, 1, "in 150 and 10 calls" },
    { NULL, "c,150,70e6\n", 70, 0, "Passed" },
    { NULL, "a,100,100e6\nfused,5,5e6\n", 105, 0, "Passed" },
    { NULL, "a,100,100e6\nb,500,200e6\n", 300, 4, "Regression: the device span" },
    { "120000000", "a,10,70e6\nb,50,20e6\n", 90, 4, "Regression: the median step at the old" },
    { "120000000", "c,10,70e6\n", 70, 0, "Passed" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GString) rows = g_string_new (cases[i].new);

    g_string_replace (rows, "e6", "000000", 0);
    write_results ("old", 120000000, cases[i].steps, "");
    write_results ("new", cases[i].span * G_GINT64_CONSTANT (1000000), cases[i].steps, "");
    write_table ("old", "kernel", STATS_HEADER, "a,100,100000000\nb,50,20000000\n");
    write_table ("new", "kernel", STATS_HEADER, rows->str);

    TestResult result = test_profpipe ("diff", "old", "new", "--fail-above=5");
    assert_status (result, cases[i].status);
    assert_contains (result.out, cases[i].message);
    assert_status (test_profpipe ("diff", "old", "new"), 0);
  }
}

/* The same loop, of any length, passes; with every call slower it fails. */
static void
test_any_length (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (17);

  for (int trial = 0; trial < 8; trial++) {
    gint64 first = g_rand_int_range (random, 100000, 900000), second = first / (trial + 2);
    gboolean slower = trial % 2 == 1;

    for (int side = 0; side < 2; side++) {
      const char *folder = side == 0 ? "old" : "new";
      gint64 rounds = g_rand_int_range (random, 1, 200), factor = side == 1 && slower ? 7 : 1;

      write_results (folder, rounds * (3 * first + second) * factor, NULL, "");
      write_table (folder, "kernel", STATS_HEADER,
                   test_format ("a,%d,%" G_GINT64_FORMAT "\nb,%d,%" G_GINT64_FORMAT "\n",
                                (int) rounds * 3, rounds * 3 * first * factor, (int) rounds,
                                rounds * second * factor));
    }
    assert_status (test_profpipe ("diff", "old", "new", "--fail-above=11"), slower ? 4 : 0);
  }
}

static void
test_tables (void)
{
  static const char operators[] = "Name,InputShapes,InputTypes,Calls,TotalDurationNs\n";
  static const char modules[] = "Path,Class,Pass,Calls,SelfDurationNs,TotalDurationNs\n";
  static const char collectives[] = "Collective,Group,Ranks,Bytes,Calls,TotalDurationNs\n";

  write_results ("old", 1, "900", ",\"memory\":{\"peak_bytes\":1048576}");
  write_results ("new", 1, "900 900", ",\"memory\":{\"peak_bytes\":3145728}");
  write_table ("old", "kernel", STATS_HEADER,
               "hcom_allReduce__586_0_1,1,9\nhcom_allReduce__586_1_1,1,1\n");
  write_table ("new", "kernel", STATS_HEADER, "hcom_allReduce__27_8_1,4,60\n");
  write_table ("old", "operator", operators, "mm,[[2]],f,1,10\nmm,[[4]],f,1,40\n");
  write_table ("new", "operator", operators, "mm,[[2]],f,2,20\nmm,[[4]],f,2,180\n");
  write_table ("old", "module", modules, "N/L_0,L,forward,1,10,99\nN/L_1,L,forward,1,10,99\n");
  write_table ("new", "module", modules, "N/L_0,L,forward,2,30,99\nN/L_1,L,forward,2,60,99\n");
  write_table ("old", "collective", collectives, "allreduce,586,8,4,1,9\nallreduce,tp,2,4,1,1\n");
  write_table ("new", "collective", collectives, "allreduce,27,8,4,2,50\nallreduce,tp,4,4,2,10\n");

  const char *json = test_profpipe ("diff", "old", "new", "--json").out;
  g_assert_cmpstr (get_member (json, "$.kernels[*].change_ns"), ==, "[20]");
  g_assert_cmpstr (get_member (json, "$.operators[*].shapes"), ==, "[\"[[4]]\",\"[[2]]\"]");
  g_assert_cmpstr (get_member (json, "$.operators[*].new_per_call_ns"), ==, "[90,10]");
  g_assert_cmpstr (get_member (json, "$.modules[*].change_ns"), ==, "[20,5]");
  g_assert_cmpstr (get_member (json, "$.module_classes[*].change_ns"), ==, "[25]");
  g_assert_cmpstr (get_member (json, "$.collectives[*].change_ns"), ==, "[16,4]");
  g_assert_cmpstr (get_member (json, "$.collectives[*].group"), ==, "[\"\",\"tp\"]");
  g_assert_cmpstr (get_member (json, "$.memory_peak.change_bytes"), ==, "[2097152]");

  const char *screen = test_profpipe ("diff", "old", "new").out;
  assert_contains (screen, "+125.00%  mm [[4]] f");
  assert_contains (screen, "allreduce (group of 8)");
  assert_contains (screen, "+2.0 MiB");
  assert_lacks (screen, "N/L_1");
  assert_contains (test_profpipe ("diff", "old", "new", "--top=1").out, "N/L_1 forward");

  write_table ("old", "operator", operators, "mm,,,2,50\n");
  json = test_profpipe ("diff", "old", "new", "--json").out;
  g_assert_cmpstr (get_member (json, "$.operators[*].change_ns"), ==, "[50]");
  assert_contains (json, "only new has shapes");
}

static void
write_job (const char *folder, int second_length)
{
  for (int rank = 0; rank < 2; rank++) {
    int length = rank == 1 ? second_length : 1000;
    const char *trace = commands_format_trace ("gemm", (int[]){ length, length, length, 0 });

    test_write (test_format ("%s/rank%d.json", folder, rank),
                test_format ("{\"distributedInfo\":{\"rank\":%d,\"world_size\":2},%s", rank,
                             strchr (trace, '{') + 1),
                -1);
  }
}

static void
test_jobs (void)
{
  write_job ("old", 1000);
  write_job ("new", 3000);

  TestResult fresh = test_profpipe ("diff", "old", "new", "--fail-above=5", "--json");
  assert_status (fresh, 4);
  g_assert_cmpstr (get_member (fresh.out, "$.change_ns"), ==, "[2000000]");
  g_assert_cmpstr (get_member (fresh.out, "$.kernels[*].change_ns"), ==, "[500000]");
  g_assert_cmpstr (get_member (fresh.out, "$.buckets.compute.change_ns"), ==, "[500000]");
  g_assert_cmpstr (get_member (fresh.out, "$.ranks[0].name"), ==, "[\"rank 1\"]");
  assert_status (test_profpipe ("diff", "new", "new", "--fail-above=0"), 0);

  assert_status (test_profpipe ("old", "-o", "made"), 0);
  assert_status (commands_run_shell ("mv made kept"), 0);
  TestResult mixed = test_profpipe ("diff", "kept", "new", "--fail-above=5", "--json");
  g_assert_cmpstr (strstr (mixed.out, "\"basis\""), ==, strstr (fresh.out, "\"basis\""));

  assert_status (commands_run_shell ("rm -r kept/rank?.json"), 0);
  TestResult bare = test_profpipe ("diff", "kept", "new", "--fail-above=5");
  assert_status (bare, 4);
  assert_contains (bare.out, "only 0 of its 2 ranks");

  test_write ("loose/a.json", commands_format_trace ("a", (int[]){ 1000, 0 }), -1);
  test_write ("loose/b.json", commands_format_trace ("b", (int[]){ 1000, 0 }), -1);
  assert_status (test_profpipe ("diff", "loose", "new"), 2);
}

void
commands_add_diff_tests (void)
{
  commands_add_test ("/diff/limits", test_limits);
  commands_add_test ("/diff/spans", test_spans);
  commands_add_test ("/diff/kernels", test_kernels);
  commands_add_test ("/diff/captures", test_captures);
  commands_add_test ("/diff/counts", test_counts);
  commands_add_test ("/diff/any-length", test_any_length);
  commands_add_test ("/diff/tables", test_tables);
  commands_add_test ("/diff/jobs", test_jobs);
  commands_add_test ("/diff/refusals", test_refusals);
}
