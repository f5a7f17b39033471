/* SPDX-License-Identifier: Apache-2.0 */
/* The databases of rocprofv3 and rocprof. */
#include "rocm-test.h"

#ifdef HAVE_SQLITE

#include <glib/gstdio.h>
#include <sqlite3.h>
#include <unistd.h>

/* clang-format off */
static const char rocpd[] =
  "CREATE TABLE rocpd_string (id, guid, string);"
  "CREATE TABLE rocpd_info_process (id, guid, pid, environment);"
  "CREATE TABLE rocpd_info_thread (id, guid, tid);"
  "CREATE TABLE rocpd_info_agent (id, guid, type, absolute_index, logical_index, name, product_name, extdata);"
  "CREATE TABLE rocpd_info_kernel_symbol (id, guid, kernel_name, display_name, arch_vgpr_count, accum_vgpr_count, sgpr_count);"
  "CREATE TABLE rocpd_info_pmc (id, guid, name);"
  "CREATE TABLE rocpd_pmc_event (guid, event_id, pmc_id, value);"
  "CREATE TABLE rocpd_event (id, guid, category_id, stack_id, correlation_id, extdata);"
  "CREATE TABLE rocpd_region (guid, pid, tid, start, end, name_id, event_id);"
  "CREATE TABLE rocpd_memory_copy (guid, pid, tid, start, end, name_id, src_agent_id, dst_agent_id, size, stream_id, event_id);"
  "CREATE TABLE rocpd_kernel_dispatch (guid, pid, tid, agent_id, kernel_id, dispatch_id, start, end, event_id, queue_id,"
  " stream_id, private_segment_size, group_segment_size, workgroup_size_x, workgroup_size_y, workgroup_size_z,"
  " grid_size_x, grid_size_y, grid_size_z);"
  "INSERT INTO rocpd_string VALUES (1, 'g', 'HIP_RUNTIME_API_EXT'), (2, 'g', 'hipLaunchKernel'),"
  " (3, 'g', 'MARKER_CORE_RANGE_API'), (4, 'g', 'roctxThreadRangeA'), (5, 'g', 'MEMORY_COPY_HOST_TO_DEVICE');"
  "INSERT INTO rocpd_info_process VALUES (1, 'g', 28, 'TOKEN=hunter2');"
  "INSERT INTO rocpd_info_thread VALUES (1, 'g', 28);"
  "INSERT INTO rocpd_info_agent VALUES (9, 'g', 'GPU', 2, 2, 'gfx942', 'Test GPU',"
  " '{\"simd_count\":40,\"simd_per_cu\":4,\"num_xcc\":2}');"
  "INSERT INTO rocpd_info_kernel_symbol VALUES (1, 'g', '_Z1k.kd', 'k()', 8, 0, 16);"
  "INSERT INTO rocpd_info_pmc VALUES (1, 'g', 'GRBM_GUI_ACTIVE'), (2, 'g', 'SQ_ACTIVE_INST_VALU');"
  "INSERT INTO rocpd_pmc_event VALUES ('g', 2, 1, 100), ('g', 2, 1, 90), ('g', 2, 2, 200), ('g', 2, 2, 50);"
  "INSERT INTO rocpd_event VALUES (1, 'g', 1, 5, 0, '{}'), (2, 'g', 0, 5, 0, '{}'),"
  " (3, 'g', 3, 6, 0, '{\"message\":\"forward\"}');"
  "INSERT INTO rocpd_region VALUES ('g', 1, 1, 10, 20, 2, 1), ('g', 1, 1, 5, 50, 4, 3);"
  "INSERT INTO rocpd_memory_copy VALUES ('g', 1, 1, 1, 3, 5, 0, 9, 64, 0, NULL);"
  "INSERT INTO rocpd_kernel_dispatch (guid, pid, tid, agent_id, kernel_id, dispatch_id, start, end, event_id)"
  " VALUES ('g', 1, 1, 9, 1, 1, 9007199254740993, 9007199254740994, 2);";
/* clang-format on */

static const char *
make_database (const char *name, const char *first, const char *second)
{
  const char *path = test_path (name);
  sqlite3 *database = NULL;

  g_assert_cmpint (sqlite3_open (path, &database), ==, SQLITE_OK);
  sqlite3_exec (database, test_format ("PRAGMA synchronous = OFF; %s %s", first, second), NULL,
                NULL, NULL);
  g_assert_cmpstr (sqlite3_errmsg (database), ==, "not an error");
  sqlite3_close (database);
  return path;
}

static void
test_rocpd (void)
{
  static const char *const modes[] = { "", "PRAGMA journal_mode = WAL;" };

  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++) {
    const char *path = make_database (test_format ("%zu/1_results.db", i), rocpd, modes[i]);
    g_autoptr (ProfpipeHarness) harness = rocm_parse (path, NULL);
    g_auto (GStrv) files = profpipe_list_folder (test_path (test_format ("%zu", i)), ".*");

    g_assert_cmpstr (rocm_events (harness), ==,
                     "annotation forward 5+45\n"
                     "compute k() 9007199254740993+1 @2 <hipLaunchKernel\n"
                     "copy MEMORY_COPY_HOST_TO_DEVICE 1+2 @2 64 B\n"
                     "runtime hipLaunchKernel 10+10\n");
    assert_cell (harness, "kernel_counters", 0, "VALUBusy", "25");
    g_assert_false (profpipe_harness_is_damaged (harness));
    g_assert_cmpuint (g_strv_length (files), ==, 1);
  }
}

static void
test_environment_stays_in (void)
{
  const char *path =
      make_database ("a.db", rocpd,
                     "DROP TABLE rocpd_string; CREATE VIEW rocpd_string AS SELECT 2 AS id, guid, "
                     "'seen' || coalesce(environment, '') AS string FROM rocpd_info_process;");
  const char *events = rocm_events_of (path);

  assert_contains (events, "runtime seen 10+10");
  assert_lacks (events, "hunter2");
}

static void
test_other_schema (void)
{
  const char *path = make_database (
      "a.db",
      "CREATE TABLE rocpd_kernel_dispatch (other); INSERT INTO rocpd_kernel_dispatch VALUES (1);"
      "CREATE TABLE rocpd_region (other); INSERT INTO rocpd_region VALUES (1);",
      "CREATE VIEW kernels AS SELECT 'g' guid, 5 start, 9 end, 1 stack_id, 1 pid, 1 tid, 'k' name,"
      " 3 agent_log_index, 1 grid_x, 1 grid_y, 1 grid_z, 1 workgroup_x, 1 workgroup_y,"
      " 1 workgroup_z, 0 lds_size;");
  g_autoptr (ProfpipeHarness) harness = rocm_parse (path, NULL);

  g_assert_cmpstr (rocm_events (harness), ==, "compute k 5+4 @3\n");
  assert_contains (stage_health (harness), "rocpd_region has an unknown layout");
}

/* clang-format off */
static const char to_schema_4[] =
  "CREATE TABLE rocpd_track (id, guid, pid, tid, agent_id, queue_id, stream_id);"
  "INSERT INTO rocpd_track VALUES (1, 'g', 28, 28, 9, 1, 0);"
  "CREATE TABLE rocpd_info_category AS SELECT id, guid, string AS name FROM rocpd_string;"
  "ALTER TABLE rocpd_kernel_dispatch DROP COLUMN agent_id;";
static const char to_tracks[] =
  "ALTER TABLE @ DROP COLUMN pid; ALTER TABLE @ RENAME COLUMN tid TO track_id;";
static const char to_timestamps[] =
  "INSERT INTO rocpd_timestamp SELECT -start, guid, start FROM @ UNION SELECT -end, guid, end FROM @;"
  "UPDATE @ SET start = -start, end = -end;"
  "ALTER TABLE @ RENAME COLUMN start TO start_id; ALTER TABLE @ RENAME COLUMN end TO end_id;";
/* clang-format on */

static const char *
for_each_record (const char *sql)
{
  static const char *const tables[] = { "rocpd_region", "rocpd_memory_copy",
                                        "rocpd_kernel_dispatch" };
  const char *all = "";

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++) {
    g_autoptr (GString) one = g_string_new (sql);

    g_string_replace (one, "@", tables[i], 0);
    all = test_format ("%s%s", all, one->str);
  }
  return all;
}

static void
test_schema_4 (void)
{
  const char *expected = rocm_events_of (make_database ("3.db", rocpd, ""));
  const char *newest = test_format ("%s%s", to_schema_4, for_each_record (to_tracks));
  const char *changes[] = {
    newest,
    test_format ("%sCREATE TABLE rocpd_timestamp (id, guid, value);%s", newest,
                 for_each_record (to_timestamps)),
  };

  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++) {
    g_autoptr (ProfpipeHarness) harness =
        rocm_parse (make_database (test_format ("4-%zu.db", i), rocpd, changes[i]), NULL);

    g_assert_cmpstr (rocm_events (harness), ==, expected);
    assert_cell (harness, "kernel_counters", 0, "VALUBusy", "25");
    g_assert_false (profpipe_harness_is_damaged (harness));
  }
}

static void
test_two_nodes (void)
{
  const char *path = make_database (
      "merged.db", rocpd,
      "ALTER TABLE rocpd_info_process ADD nid DEFAULT 77;"
      "INSERT INTO rocpd_info_process VALUES (1, 'h', 28, '', 78);"
      "INSERT INTO rocpd_info_agent (id, guid, type, logical_index) VALUES (9, 'h', 'GPU', 2);"
      "INSERT INTO rocpd_kernel_dispatch (guid, pid, agent_id, kernel_id, start, end) "
      "VALUES ('h', 1, 9, 1, 9007199254740993, 9007199254740999);");
  g_autoptr (ProfpipeHarness) harness = rocm_parse (path, NULL);
  g_autoptr (ProfpipeTimeline) timeline =
      profpipe_context_get_timeline (profpipe_harness_get_context (harness));
  g_autoptr (ProfpipeDevices) devices = profpipe_devices_new (timeline);
  GPtrArray *list = profpipe_devices_list (devices);

  g_assert_cmpuint (list->len, ==, 2);
  g_assert_cmpstr (profpipe_device_get_node (list->pdata[1]), ==, "node 2");
  g_assert_cmpint (profpipe_device_get_number (list->pdata[1]), ==, 2);
}

static void
test_database_of_another_run (void)
{
  const char *old = make_database ("run/out_results.db", rocpd, "");
  const char *new =
      test_write ("run/out_kernel_trace.csv",
                  KERNEL_HEADER "K,1,1,1,new,1,9107199254740993,9107199254740995,1\n", -1);
  g_autoptr (ProfpipeHarness) both = profpipe_harness_new (NULL, test_path ("run"));
  g_autoptr (ProfpipeHarness) one = rocm_parse (old, NULL);

  stage_fails (both, "rocm", NULL, PROFPIPE_ERROR_FORMAT, "of another run than out_results.db");
  assert_contains (stage_health (one), "out_kernel_trace.csv\",\"problem\":\"it is of another run");
  g_assert_cmpstr (rocm_events_of (new), ==, "compute new 9107199254740993+2 @1\n");

  /* A search among several processes finds both runs, but one run's forms only once. */
  g_assert_cmpint (stage_probe ("rocm", new), ==, PROFPIPE_CONFIDENCE_CERTAIN);
  test_write ("run/out_kernel_trace.csv",
              KERNEL_HEADER "K,1,1,1,old,1,9007199254740993,9007199254740995,1\n", -1);
  g_assert_cmpint (stage_probe ("rocm", new), ==, PROFPIPE_CONFIDENCE_PART);
}

static void
test_cut_database (void)
{
  const char *path = make_database (
      "a.db", rocpd,
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000) "
      "INSERT INTO rocpd_kernel_dispatch (guid, agent_id, kernel_id, start, end) "
      "SELECT 'g', 9, 1, 10 * i, 10 * i + 1 FROM n;");
  GStatBuf status;

  g_assert_no_errno (g_stat (path, &status));
  g_assert_no_errno (truncate (path, status.st_size - 10000));

  g_autoptr (ProfpipeHarness) harness = rocm_parse (path, NULL);
  g_assert_cmpuint (test_count (rocm_events (harness), "compute k()"), >, 1000);
  assert_contains (stage_health (harness), "the database is cut at byte");
  g_assert_true (profpipe_harness_is_damaged (harness));
}

static void
test_v1_database (void)
{
  const char *path = make_database (
      "results.db",
      "CREATE TABLE KERN ([Index], KernelName);"
      "CREATE TABLE HIP (BeginNs, EndNs, pid, tid, Name, args, [Index]);"
      "CREATE TABLE OPS (BeginNs, EndNs, [dev-id], [queue-id], Name, pid, tid, [Index]);",
      "INSERT INTO HIP VALUES (1, 2, 5, 5, 'mine', '', 7), (2, 3, 6, 6, 'other', '', 7);"
      "INSERT INTO OPS VALUES (4, 9, 2, 0, 'k', 5, 5, 7);");

  g_assert_cmpstr (rocm_events_of (path), ==,
                   "compute k 4+5 @2 <mine\nruntime mine 1+1\nruntime other 2+1\n");
}

/* Odd names, overlap, a time of 0, long ids, one launch for several kernels, and idle launches. */
static void
test_odd_values (void)
{
  const char *path = make_database (
      "1_results.db", rocpd,
      "DELETE FROM rocpd_kernel_dispatch; DELETE FROM rocpd_memory_copy;"
      "UPDATE rocpd_info_process SET pid = 4294967299;"
      "UPDATE rocpd_event SET stack_id = '18446744073709551617' WHERE id < 3;"
      "INSERT INTO rocpd_event VALUES (4, 'g', 1, '18446744073709551616', 0, '{}');"
      "INSERT INTO rocpd_region VALUES ('g', 1, 1, 30, 40, 2, 4);"
      "INSERT INTO rocpd_info_kernel_symbol (id, guid, display_name) VALUES"
      " (2, 'g', '=\"a\\' || CAST(x'0aff01' AS TEXT));"
      "INSERT INTO rocpd_kernel_dispatch (guid, agent_id, kernel_id, start, end, event_id) VALUES"
      " ('g', 9, 1, 1736408883688171000, 1736408883688172027, 2),"
      " ('g', 9, 2, 1736408883688172000, 1736408883688173000, 2), ('g', 9, 1, 0, 0, NULL);");
  TestResult result = test_profpipe (path, "-o", "out", "--hooks", "kernel-stats");
  const char *summary = test_read (test_path ("out"), "summary.json");

  assert_status (result, 0);
  assert_contains (test_read (test_path ("out"), "kernel_stats.csv"),
                   "\n\"'=\"\"a\\\n\xef\xbf\xbd\x01\",1,1000,");
  assert_contains (summary, "\"span_ns\": 2000,");
  assert_contains (summary, "\"compute_ns\": 2000,");
  assert_contains (summary, "1 of 3 kernels and copies have no launch call");
  assert_contains (summary, "1 launch calls have no kernel");
}

static void
test_rpd (void)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (
      NULL, make_database ("a.rpd", "CREATE TABLE rocpd_op (id);", "CREATE TABLE rocpd_api (id);"));

  stage_fails (harness, "rocm", NULL, PROFPIPE_ERROR_ABSENT, "rocmProfileData");
}

void
rocm_add_database_tests (void)
{
  g_test_add_func ("/rocm/databases/rocpd", test_rocpd);
  g_test_add_func ("/rocm/databases/environment-stays-in", test_environment_stays_in);
  g_test_add_func ("/rocm/databases/other-schema", test_other_schema);
  g_test_add_func ("/rocm/databases/two-nodes", test_two_nodes);
  g_test_add_func ("/rocm/databases/schema-4", test_schema_4);
  g_test_add_func ("/rocm/databases/another-run", test_database_of_another_run);
  g_test_add_func ("/rocm/databases/cut", test_cut_database);
  g_test_add_func ("/rocm/databases/v1", test_v1_database);
  g_test_add_func ("/rocm/databases/odd-values", test_odd_values);
  g_test_add_func ("/rocm/databases/rpd", test_rpd);
}

#else

static void
test_refusal (void)
{
  static const char content[] = "SQLite format 3\0rocpd_kernel_dispatch";
  g_autoptr (ProfpipeHarness) harness =
      profpipe_harness_new (NULL, test_write ("a.db", content, sizeof content));

  stage_fails (harness, "rocm", NULL, PROFPIPE_ERROR_FORMAT, "this build has no SQLite");
}

void
rocm_add_database_tests (void)
{
  g_test_add_func ("/rocm/databases/refusal", test_refusal);
}

#endif
