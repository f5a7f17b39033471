/* SPDX-License-Identifier: Apache-2.0 */
#include "commands.h"

#define KERNELS "SELECT name, start_ns, duration_ns, step FROM events WHERE role = 'compute'"
#define ENDLESS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"

static const char *
write_trace (void)
{
  const char *trace = commands_format_trace ("=k<1,2>", (int[]){ 1000, 2000, 0 });

  test_write ("trace.json", trace, -1);
  return trace;
}

#ifdef HAVE_SQLITE
static void
test_sources (void)
{
  static const char *const paths[] = { "trace.json", "out", "out/profpipe.db" };
  const char *sql = "-- kernels\n" KERNELS ";";

  write_trace ();
  assert_status (test_profpipe ("trace.json", "--hooks", "sqlite", "-o", "out"), 0);
  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++) {
    TestResult result = test_profpipe ("query", paths[i], sql);

    assert_status (result, 0);
    g_assert_cmpstr (result.out, ==,
                     "name,start_ns,duration_ns,step\n"
                     "\"'=k<1,2>\",1736413971411629128,500000,1\n"
                     "\"'=k<1,2>\",1736413971412629128,1000000,2\n");
  }
  g_assert_cmpstr (commands_run_shell ("ls -A").out, ==, "out\ntmp\ntrace.json\n");
  g_assert_cmpstr (test_profpipe ("query", "trace.json", "--steps=2", "SELECT id FROM steps").out,
                   ==, "id\n2\n");
  g_assert_cmpstr (test_profpipe ("query", "out", "SELECT -5 a, 0.1 b, NULL c, x'0aff' d").out, ==,
                   "a,b,c,d\n-5,0.1,,0AFF\n");
  g_assert_cmpstr (test_profpipe ("query", "out", "SELECT 1 AS a WHERE 0").out, ==, "a\n");
}

static void
test_refusals (void)
{
  static const char *const cases[][2] = {
    { "SELEC 1", "syntax error" },
    { "SELECT nothing_here FROM events", "no such column: nothing_here" },
    { "SELECT json('{')", "malformed JSON" },
    { " ", "empty" },
    { "SELECT 1; SELECT 2", "one statement" },
    { "DELETE FROM events", "read-only" },
    { "ATTACH 'copy.db' AS other", "not authorized" },
    { "VACUUM INTO 'copy.db'", "SQL: " },
  };

  write_trace ();
  assert_status (test_profpipe ("trace.json", "--hooks", "sqlite", "-o", "out"), 0);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    TestResult result = test_profpipe ("query", "out", cases[i][0]);

    assert_status (result, 2);
    assert_contains (result.err, cases[i][1]);
    g_assert_cmpstr (result.out, ==, "");
    result = test_profpipe ("query", "trace.json", cases[i][0]);
    assert_status (result, 2);
    g_assert_cmpstr (result.out, ==, "");
  }
  g_assert_false (test_exists (test_path ("."), "copy.db"));
  assert_status (test_profpipe ("query", "out"), 2);
  assert_status (test_profpipe ("query", "out", "--steps=1", KERNELS), 2);
  assert_status (test_profpipe ("query", "trace.json", "--set=kineto.unknown=1", KERNELS), 2);
  assert_status (test_profpipe ("query", "missing", KERNELS), 1);

  /* The last byte of user_version. */
  TestResult later = commands_run_shell (
      "printf '\\2' | dd of=out/profpipe.db bs=1 seek=63 conv=notrunc; $0 query out 'SELECT 1'");
  assert_status (later, 1);
  assert_contains (later.err, "has format 2");
}

static void
test_damage (void)
{
  const char *trace = write_trace ();

  test_write ("cut.json", trace, (gssize) strlen (trace) - 20);
  assert_status (test_profpipe ("cut.json", "--hooks", "sqlite", "-o", "out"), 3);
  for (int i = 0; i < 2; i++) {
    TestResult result = test_profpipe ("query", i == 0 ? "cut.json" : "out", KERNELS);

    assert_status (result, 3);
    g_assert_cmpuint (test_count (result.out, "k<1"), ==, 1);
    g_assert_cmpuint (test_count (result.err, "damaged input"), ==, 1);
  }
}

/* Only the prepared statement shows that this one reads the arguments. */
static void
test_unforeseen_arguments (void)
{
  write_trace ();
  assert_contains (test_profpipe ("query", "trace.json", "SELECT/**/* FROM events").out,
                   "\"\"stream\"\":7");
}

static void
write_job (void)
{
  for (int rank = 0; rank < 3; rank++)
    test_write (test_format ("job/%c.json", 'c' - rank),
                test_format ("{\"distributedInfo\":{\"rank\":%d,\"world_size\":3},%s", rank,
                             commands_format_trace (test_format ("k%d", rank),
                                                    (int[]){ 1000, 2000 * (rank + 1), 0 }) +
                                 1),
                -1);
}

static void
test_job (void)
{
  write_job ();
  for (int round = 0; round < 2; round++) {
    const char *sql =
        "SELECT e.rank, e.name, sum(e.duration_ns) ns, count(*) n FROM events e JOIN tracks t ON "
        "t.id = track_id AND t.rank = e.rank JOIN steps s ON s.id = step AND s.rank = e.rank "
        "WHERE role = 'compute' GROUP BY e.rank";
    TestResult result = test_profpipe ("query", "job", sql);

    assert_status (result, 0);
    g_assert_cmpstr (result.out, ==,
                     "rank,name,ns,n\n0,k0,1500000,2\n1,k1,2500000,2\n2,k2,3500000,2\n");
  }
  g_assert_cmpstr (test_profpipe ("query", "job", "SELECT count(DISTINCT id) n FROM events").out,
                   ==, "n\n12\n");
  g_assert_cmpstr (
      test_profpipe ("query", "job", "SELECT value FROM job_summary WHERE key = 'world_size'").out,
      ==, "value\n3\n");
  g_assert_cmpstr (
      test_profpipe ("query", "job", "SELECT rank, count(*) n FROM rank_steps GROUP BY rank").out,
      ==, "rank,n\n0,2\n1,2\n2,2\n");

  assert_status (test_profpipe ("job", "-o", "out"), 0);
  g_autoptr (JsonNode) summary =
      test_read_json (test_path ("out"), "cluster_analysis_output/summary.json");
  JsonArray *findings = json_object_get_array_member (json_node_get_object (summary), "findings");
  g_autoptr (GString) expected = g_string_new ("id,recoverable_ns\n");
  g_assert_cmpuint (json_array_get_length (findings), >, 0);
  for (guint i = 0; i < json_array_get_length (findings); i++)
    g_string_append_printf (
        expected, "%s,%" G_GINT64_FORMAT "\n",
        json_object_get_string_member (json_array_get_object_element (findings, i), "id"),
        json_object_get_int_member (json_array_get_object_element (findings, i), "recoverable_ns"));
  g_assert_cmpstr (test_profpipe ("query", "job", "SELECT id, recoverable_ns FROM findings").out,
                   ==, expected->str);
}

static void
test_job_results (void)
{
  static const char *const statements[] = {
    "SELECT e.rank, e.name, t.name FROM Events e JOIN tracks t ON t.id = track_id ORDER BY 1, 2",
    "SELECT count(DISTINCT id) FROM events",
    "SELECT count(*) FROM events JOIN steps USING (rank)",
    "SELECT rank, id, idle_ns FROM steps",
    "SELECT position, id, recoverable_ns, title, evidence FROM findings",
    "SELECT rank, count(*) FROM rank_findings GROUP BY 1",
    "SELECT * FROM health ORDER BY rank, problem",
  };

  write_job ();
  assert_status (test_profpipe ("job", "-o", "it's #1?", "--hooks", "+sqlite"), 0);
  for (gsize i = 0; i < G_N_ELEMENTS (statements); i++) {
    TestResult result = test_profpipe ("query", "it's #1?", statements[i]);

    assert_status (result, 0);
    g_assert_cmpstr (result.out, ==, test_profpipe ("query", "job", statements[i]).out);
  }
  assert_status (test_profpipe ("query", "it's #1?", "DELETE FROM events"), 2);
  assert_status (test_profpipe ("query", "it's #1?", "ATTACH 'made' AS other"), 2);

  TestResult partial = commands_run_shell ("rm -r it*/b.json; $0 query it* 'SELECT 1'");
  assert_status (partial, 1);
  assert_contains (partial.err, "the results of b.json are missing");
  assert_status (test_profpipe ("job", "-o", "plain"), 0);
  assert_contains (test_profpipe ("query", "plain", "SELECT 1").err, "--hooks sqlite");
}

static void
test_memory (void)
{
  const char *sql = "SELECT length(hex(zeroblob(30000000))) n";

  write_trace ();

  TestResult result = test_profpipe ("query", "trace.json", "--memory=48M", sql);
  assert_status (result, 1);
  assert_contains (result.err, "--memory");
  g_assert_cmpstr (test_profpipe ("query", "trace.json", "--memory=400M", sql).out, ==,
                   "n\n60000000\n");
}

static void
test_endings (void)
{
  write_trace ();

  TestResult result =
      commands_run_shell ("{ $0 query trace.json '" ENDLESS "'; echo exit $? >&2; } | head -n 2");
  g_assert_cmpstr (result.out, ==, "i\n1\n");
  g_assert_cmpstr (result.err, ==, "exit 0\n");
  assert_status (commands_run_shell ("$0 query trace.json '" ENDLESS "' > /dev/full"), 1);
}

/* Starts an endless query, and sends it a signal once it has begun to answer. */
static void
interrupt_query (int number)
{
  g_autoptr (GSubprocess) process =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, test_program (), "query",
                        "--no-cache", test_path ("trace.json"), ENDLESS, NULL);
  char first;

  g_assert_cmpint (
      g_input_stream_read (g_subprocess_get_stdout_pipe (process), &first, 1, NULL, NULL), ==, 1);
  /* Another run must leave a living one's folder alone. */
  assert_status (test_profpipe ("query", "trace.json", "SELECT 1"), 0);
  test_glob (test_path ("tmp"), "profpipe-scratch-*/1/profpipe.columns");
  g_subprocess_send_signal (process, number);
  g_subprocess_wait (process, NULL, NULL);
  g_assert_cmpint (g_subprocess_get_term_sig (process), ==, number);
}

static void
test_scratch (void)
{
  write_trace ();
  interrupt_query (SIGTERM);
  g_assert_cmpstr (commands_run_shell ("ls tmp").out, ==, "");
  interrupt_query (SIGKILL);
  assert_status (commands_run_shell ("for turn in $(seq 300); do test -z \"$(ls tmp)\" && exit; "
                                     "sleep 0.1; done; exit 1"),
                 0);

  /* As after a loss of power. */
  assert_status (commands_run_shell ("mkdir -p tmp/profpipe-scratch-abc123/1"), 0);
  assert_status (test_profpipe ("query", "trace.json", "SELECT 1"), 0);
  g_assert_cmpstr (commands_run_shell ("ls tmp").out, ==, "");
}

static void
test_terminal (void)
{
  g_autofree char *script = g_find_program_in_path ("script");

  if (script == NULL) {
    g_test_skip ("script(1) is not installed");
    return;
  }
  write_trace ();
  test_write ("q.sql", "SELECT '算子' AS name, 5 AS n UNION ALL SELECT char(27), 1000", -1);
  g_assert_cmpstr (
      commands_run_shell ("P=$0 script -qc '$P query -q trace.json \"$(cat q.sql)\"' /dev/null")
          .out,
      ==, "name       n\r\n------  ----\r\n算子       5\r\n\\u001b  1000\r\n");
}

static void
test_manual (void)
{
  const char *manual = test_read (g_test_get_dir (G_TEST_DIST), "../docs/diff-and-query.md");
  g_auto (GStrv) parts = g_strsplit (manual, "```sql\n", -1);

  g_assert_cmpuint (g_strv_length (parts), >, 5);
  assert_status (
      test_profpipe (test_glob (g_test_get_dir (G_TEST_DIST), "../data/demo/*_ascend_ms"),
                     "--hooks", "sqlite", "-o", "out"),
      0);
  for (char **example = parts + 1; *example != NULL; example++) {
    *strstr (*example, "```") = '\0';

    TestResult result = test_profpipe ("query", "out", *example);
    assert_status (result, 0);
    g_assert_true (g_regex_match_simple ("\n[^,\"\n].*[0-9]\n", result.out, 0, 0));
  }
}
#else
static void
test_built_out (void)
{
  write_trace ();

  TestResult query = test_profpipe ("query", "trace.json", KERNELS);
  TestResult hook = test_profpipe ("trace.json", "--hooks", "sqlite");
  assert_status (query, 1);
  assert_contains (query.err, "built without SQLite");
  assert_status (hook, 1);
  assert_contains (hook.err, "built without SQLite");
}
#endif

void
commands_add_query_tests (void)
{
#ifdef HAVE_SQLITE
  commands_add_test ("/query/sources", test_sources);
  commands_add_test ("/query/refusals", test_refusals);
  commands_add_test ("/query/damage", test_damage);
  commands_add_test ("/query/unforeseen-arguments", test_unforeseen_arguments);
  commands_add_test ("/query/job", test_job);
  commands_add_test ("/query/job-results", test_job_results);
  commands_add_test ("/query/memory", test_memory);
  commands_add_test ("/query/endings", test_endings);
  commands_add_test ("/query/scratch", test_scratch);
  commands_add_test ("/query/terminal", test_terminal);
  commands_add_test ("/query/manual", test_manual);
#else
  commands_add_test ("/query/built-out", test_built_out);
#endif
}
