/* SPDX-License-Identifier: Apache-2.0 */
/* What users have stored must open in every later release. Each folder of stored/ holds the demo's
 * results and a pipeline file in one released format, and never changes. */
#include "commands.h"

/* Leaves the files in the folder `old`. */
static void
unpack (const char *format)
{
  const char *folder = g_test_get_filename (G_TEST_DIST, "apps/commands/stored", format, NULL);

  assert_status (test_spawn ((const char *[]){ "cp", "-r", folder, "old", NULL }), 0);
  assert_status (commands_run_shell ("chmod -R u+w old && gunzip old/*.gz"), 0);
}

/* Of a list only the first element is compared, since the lengths depend on the analyses' rules. */
static void
assert_keeps_members (JsonNode *old, JsonNode *new) /* NOLINT(misc-no-recursion) */
{
  g_assert_nonnull (new);
  g_assert_cmpstr (json_node_type_name (new), ==, json_node_type_name (old));
  if (JSON_NODE_HOLDS_ARRAY (old) && json_array_get_length (json_node_get_array (old)) > 0 &&
      json_array_get_length (json_node_get_array (new)) > 0)
    assert_keeps_members (json_array_get_element (json_node_get_array (old), 0),
                          json_array_get_element (json_node_get_array (new), 0));
  if (!JSON_NODE_HOLDS_OBJECT (old))
    return;

  g_autoptr (GList) keys = json_object_get_members (json_node_get_object (old));
  for (const GList *key = keys; key != NULL; key = key->next) {
    g_test_message ("%s", (const char *) key->data);
    assert_keeps_members (json_object_get_member (json_node_get_object (old), key->data),
                          json_object_get_member (json_node_get_object (new), key->data));
  }
}

static void
test_pipeline (void)
{
  unpack ("format-1");
  assert_status (test_profpipe ("--pipeline", "old/pipeline.ini", "--check", test_demo_capture ()),
                 0);
}

/* A file that lists its parsers one by one knows of `analysis`, and not of `operators`. */
static void
test_listed_analysis (void)
{
  test_write ("op_summary.csv",
              "Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us),aiv_scalar_ratio\n"
              "loop,A,AI_VECTOR_CORE,1000000,60000,1\nindex,B,AI_CPU,1060000,10000,0\n",
              -1);
  test_write (
      "listed.ini",
      "[pipeline]\nflows = device;derived\n[flow device]\nparsers = "
      "msprof;relation;pipe-use\n[flow derived]\nparsers = step-filter;breakdown;analysis\n",
      -1);
  assert_status (test_profpipe ("--pipeline", "listed.ini", "op_summary.csv", "-o", "new"), 0);

  const char *summary = test_read (test_path ("new"), "summary.json");
  assert_contains (summary, "\"fallback_ns\": 10000000");
  assert_contains (summary, "\"underused-hardware\"");
  assert_contains (summary, "\"cpu-fallback\"");
}

static void
test_summary (void)
{
  unpack ("format-1");
  assert_status (test_profpipe (test_demo_capture (), "-o", "new"), 0);

  g_autoptr (JsonNode) old = test_read_json (test_path ("old"), "summary.json");
  g_autoptr (JsonNode) new = test_read_json (test_path ("new"), "summary.json");
  assert_keeps_members (old, new);

  TestResult result = test_profpipe ("diff", "old", "new", "--fail-above", "0");
  assert_status (result, 0);
  assert_contains (result.out, "median step changed by 0.00%");
}

#ifdef HAVE_SQLITE
static void
test_database (void)
{
  const char *names = "SELECT t.name || '.' || c.name FROM sqlite_master t, "
                      "pragma_table_info (t.name) c "
                      "WHERE t.name NOT IN (SELECT name FROM source_tables)";
  const char *kernels = "SELECT count(*), sum(duration_ns) FROM events WHERE role = 'compute'";

  unpack ("format-1");
  assert_status (test_profpipe (test_demo_capture (), "--hooks", "sqlite", "-o", "new"), 0);

  TestResult old = test_profpipe ("query", "old", kernels);
  assert_status (old, 0);
  g_assert_cmpstr (old.out, ==, test_profpipe ("query", "new", kernels).out);

  const char *new_columns = test_profpipe ("query", "new", names).out;
  g_auto (GStrv) columns = g_strsplit (test_profpipe ("query", "old", names).out, "\n", -1);
  g_assert_true (g_strv_contains ((const char *const *) columns, "events.start_ns"));
  for (char **column = columns + 1; **column != '\0'; column++)
    assert_contains (new_columns, test_format ("\n%s\n", *column));
}
#endif

void
commands_add_stored_tests (void)
{
  commands_add_test ("/stored/pipeline", test_pipeline);
  commands_add_test ("/stored/listed-analysis", test_listed_analysis);
  commands_add_test ("/stored/summary", test_summary);
#ifdef HAVE_SQLITE
  commands_add_test ("/stored/database", test_database);
#endif
}
