/* SPDX-License-Identifier: Apache-2.0 */
/* The vendor's databases, through the program. */
#include "stage.h"

#include <glib/gstdio.h>
#include <sqlite3.h>

#define RESULTS "rank_ascend_pt/ASCEND_PROFILER_OUTPUT"
#define CAPTURE_FILE RESULTS "/ascend_pytorch_profiler_3.db"
#define STEP_ROW "5,15.000,20.000,0.000,20.000,10.000,45.000,0.000,20.000,15.000"

void add_one_result_tests (void);

static void
execute (sqlite3 *database, const char *sql)
{
  sqlite3_exec (database, sql, NULL, NULL, NULL);
  g_assert_cmpstr (sqlite3_errmsg (database), ==, "not an error");
}

static sqlite3 *
open_new (const char *name, const char *script)
{
  sqlite3 *database = NULL;

  sqlite3_open (test_write (name, "", 0), &database);
  execute (database, "PRAGMA synchronous = OFF");
  execute (database, test_read (g_test_get_dir (G_TEST_DIST),
                                test_format ("plugins/sources/ascend/database/%s.sql", script)));
  return database;
}

static const char *
make (const char *name, const char *script, const char *change)
{
  sqlite3 *database = open_new (name, script);

  execute (database, change);
  sqlite3_close (database);
  return test_path (name);
}

static TestResult
analyse (const char *capture)
{
  return test_profpipe (test_path (capture), "-o", test_path ("out"));
}

static const char *
result (const char *name)
{
  return test_read (test_path ("out"), name);
}

/* A JSON result without the blanks between its members. */
static const char *
compact (const char *name)
{
  g_autoptr (GString) text = g_string_new (result (name));

  g_string_replace (text, ": ", ":", 0);
  g_string_replace (text, ", ", ",", 0);
  return test_format ("%s", text->str);
}

static const char *
query (const char *capture, const char *sql)
{
  TestResult answer = test_profpipe ("query", test_path (capture), sql);

  assert_status (answer, 0);
  return answer.out;
}

static void
test_everything (void)
{
  make (CAPTURE_FILE, "capture", "");
  make (RESULTS "/analysis.db", "analysis", "");
  assert_status (analyse ("rank_ascend_pt"), 0);
  assert_contains (result ("step_trace_time.csv"), STEP_ROW);
  assert_lacks (result ("summary.json"), "the vendor's");
  assert_contains (result ("summary.json"), "Ascend910B");
  assert_contains (result ("kernel_details.csv"), ",aicore_time(us),aic_mac_ratio\r\n");
  assert_contains (result ("kernel_details.csv"),
                   "mm,MatMul,N/A,AI_CORE,1015.000\t,10.000,0.000,20,0,N/A,\"\"\"2,3;3,4\"\"\","
                   "FLOAT;FLOAT,N/A,N/A,N/A,N/A,N/A,9.5,0.75\r\n");
  assert_contains (result ("operator_details.csv"),
                   "aten::mm,\"2,3\",\"net.py(2): forward;\r\ntrain.py(9): main\",5.0,5.0,10.0");
  assert_contains (compact ("communication.json"), "\"step5\"");
  assert_contains (compact ("communication.json"), "hcom_allReduce__128_0_1@3985310405473756128");
  assert_contains (compact ("communication.json"),
                   "\"Transit Time(ms)\":0.01,\"Wait Time(ms)\":0.01");
  assert_contains (compact ("communication_matrix.json"),
                   "\"0-1\":{\"Transport Type\":\"HCCS\",\"Transit Size(MB)\":0.001");
  assert_contains (result ("memory_record.csv"),
                   "APP,1000.000\t,,4.0,,,NPU:1\r\nPTA+GE,1005.500\t,1.0,2.0,1.0,77,NPU:1\r\n");
  assert_contains (result ("operator_memory.csv"), "aten::mm,0.5,1005.500\t,,");
  g_assert_cmpuint (test_count (result ("trace_view.json"), "\"actor_update\""), ==, 2);
  g_assert_cmpuint (test_count (result ("trace_view.json"), "\"cat\":\"MsTx\""), ==, 2);
  assert_contains (query ("rank_ascend_pt",
                          "SELECT count(*) || '/' || sum(duration_ns) FROM events "
                          "WHERE role = 'compute'"),
                   "2/15000");
}

/* As verl leaves it, and then as users pass it on. */
static void
test_known_by_content (void)
{
  const char *const captures[] = { "sent/renamed.bin", "folder", "sent/packed.db.gz" };

  make (captures[0], "capture", "");
  make ("folder/any.db", "capture", "");
  make ("sent/packed.db", "capture", "PRAGMA journal_mode = WAL");
  assert_status (test_spawn ((const char *[]){ "gzip", test_path ("sent/packed.db"), NULL }), 0);
  for (gsize i = 0; i < G_N_ELEMENTS (captures); i++) {
    assert_status (analyse (captures[i]), 0);
    assert_contains (result ("step_trace_time.csv"), STEP_ROW);
  }
}

static guint
count_files (const char *folder)
{
  g_auto (GStrv) paths = profpipe_list_folder (test_path (folder), ".*");

  return g_strv_length (paths);
}

static void
test_changed_by_insight (void)
{
  make (CAPTURE_FILE, "capture",
        "PRAGMA journal_mode = WAL; ALTER TABLE TASK ADD depth;"
        "ALTER TABLE COMPUTE_TASK_INFO RENAME blockDim TO blockNum;"
        "ALTER TABLE COMPUTE_TASK_INFO ADD blockDim;"
        "CREATE TABLE OVERLAP_ANALYSIS (startNs); INSERT INTO OVERLAP_ANALYSIS VALUES (1)");
  assert_status (analyse ("rank_ascend_pt"), 0);
  assert_contains (result ("step_trace_time.csv"), STEP_ROW);
  assert_contains (result ("kernel_details.csv"), ",10.000,0.000,20,0,");
  g_assert_cmpuint (count_files (RESULTS), ==, 1);
}

static void
copy_start (const char *from, const char *to, gssize change)
{
  g_autofree char *data = NULL;
  gsize size = 0;

  g_assert_true (g_file_get_contents (test_path (from), &data, &size, NULL));
  test_write (to, data, (gssize) size + change);
}

/* The last transaction is torn, so it never took effect. */
static void
test_write_ahead_log (void)
{
  sqlite3 *database = open_new ("open.db", "capture");

  execute (database, "PRAGMA journal_mode = WAL;"
                     "UPDATE STRING_IDS SET value = 'logged' WHERE id = 2;"
                     "UPDATE STRING_IDS SET value = 'tornup' WHERE id = 2");
  copy_start ("open.db", CAPTURE_FILE, 0);
  copy_start ("open.db-wal", CAPTURE_FILE "-wal", -1);
  sqlite3_close (database);
  assert_status (analyse ("rank_ascend_pt"), 0);
  assert_contains (result ("kernel_details.csv"), ",logged,MatMul,");
  g_assert_cmpuint (count_files (RESULTS), ==, 2);
}

static void
test_bad_values (void)
{
  make (CAPTURE_FILE, "capture",
        "UPDATE TASK SET endNs = 'soon' WHERE globalTaskId = 3; ALTER TABLE NPU_OP_MEM DROP addr");

  TestResult run = analyse ("rank_ascend_pt");
  assert_status (run, 3);
  assert_contains (run.err, "ascend_pytorch_profiler_3.db");
  assert_contains (result ("summary.json"), "TASK: 1 row is left out");
  assert_contains (result ("summary.json"), "NPU_OP_MEM lacks the column addr");
  assert_contains (result ("step_trace_time.csv"), STEP_ROW);
}

static void
test_rows_after_a_bad_page (void)
{
  const char *path =
      make (CAPTURE_FILE, "capture",
            "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 999)"
            "INSERT INTO CANN_API SELECT 2000000 + i, 2000001 + i, 5000, 8, 9 + i, 0 "
            "FROM n");
  const gsize page = 512;
  g_autofree char *data = NULL;
  gsize size = 0;

  g_assert_true (g_file_get_contents (path, &data, &size, NULL));
  memset (data + size - 20 * page, 0, page);
  test_write (CAPTURE_FILE, data, (gssize) size);
  assert_status (analyse ("rank_ascend_pt"), 3);
  assert_contains (result ("summary.json"), "CANN_API row ");

  guint n_calls = test_count (result ("trace_view.json"), "Runtime@launch");
  g_assert_cmpuint (n_calls, >, 950);
  g_assert_cmpuint (n_calls, <, 999);
}

static void
test_any_cut_is_told (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (16);
  GStatBuf status;

  g_stat (make ("whole.db", "capture", ""), &status);
  copy_start ("whole.db", CAPTURE_FILE, -1);
  assert_status (analyse ("rank_ascend_pt"), 3);
  assert_contains (result ("step_trace_time.csv"), ",15.000,20.000,");
  for (int i = 0; i < 8; i++) {
    copy_start ("whole.db", CAPTURE_FILE, -g_rand_int_range (random, 1, (int) status.st_size));

    TestResult run = analyse ("rank_ascend_pt");
    g_assert_true (run.status == 3 || run.status == 1);
    assert_contains (run.err, "cut");
  }
}

static void
test_summaries_alone (void)
{
  make (RESULTS "/analysis.db", "analysis", "");
  assert_status (analyse ("rank_ascend_pt"), 0);
  assert_contains (result ("step_trace_time.csv"), "\r\n5,15.0,20.0,0.0,20.0,10.0,45.0,");
  assert_contains (compact ("communication.json"),
                   "\"Total Op Info\":{\"Communication Time Info\":{\"Elapse Time(ms)\":0.02,");
  assert_contains (compact ("communication.json"), "{\"1.0\":[1,0.25],\"2.0\":[1,0.25]}");
  assert_lacks (compact ("communication.json"), "\"Transit Size(MB)\":6");
  assert_contains (compact ("communication_matrix.json"), "\"allreduce-total@128\":{\"0-1\":");

  test_write (CAPTURE_FILE, "version https://git-lfs.github.com/spec/v1\n", -1);
  assert_status (analyse ("rank_ascend_pt"), 3);
  assert_contains (result ("step_trace_time.csv"), "\r\n5,15.0,");
}

static void
test_totals_are_checked (void)
{
  make (CAPTURE_FILE, "capture", "");
  make (RESULTS "/analysis.db", "analysis", "UPDATE StepTraceTime SET computing = 1015");
  assert_status (analyse ("rank_ascend_pt"), 0);
  assert_contains (result ("summary.json"), "1.000 ms are missing");
}

/* As on the 910, whose summaries have less communication than its collectives. */
static void
test_lesser_total_of_all_work (void)
{
  make (CAPTURE_FILE, "capture", "");
  make (RESULTS "/analysis.db", "analysis", "UPDATE StepTraceTime SET communication = 12");
  assert_status (analyse ("rank_ascend_pt"), 0);
  assert_contains (result ("summary.json"), "0.008 ms more are counted");

  /* A shorter step has left work out. */
  make (RESULTS "/analysis.db", "analysis",
        "UPDATE StepTraceTime SET communication = 12, stage = 37");
  assert_status (analyse ("rank_ascend_pt"), 0);
  assert_lacks (result ("summary.json"), "more are counted");
}

/* Numbers of any width, a key that is the rowid, and a row midway at which SQLite takes over. */
static void
test_rows_from_pages (gconstpointer oddity)
{
  g_autoptr (GString) sql = g_string_new (
      "DROP TABLE CANN_API; CREATE TABLE CANN_API (note, startNs, endNs, type, globalTid,"
      "connectionId INTEGER PRIMARY KEY, name); BEGIN;");
  gint64 ids[600], durations[G_N_ELEMENTS (ids)];

  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++) {
    ids[i] = (i > 0 ? ids[i - 1] : 10) + 1 + ((gint64) 1 << g_test_rand_int_range (0, i / 16 + 1));
    durations[i] = g_test_rand_int_range (0, 1000);
    g_string_append_printf (sql,
                            "INSERT INTO CANN_API VALUES (%d, 1000000, 1000000 + %" G_GINT64_FORMAT
                            ", 5000, 8, %" G_GINT64_FORMAT ", 0);",
                            g_test_rand_int (), durations[i], ids[i]);
  }
  g_string_append_printf (sql, "UPDATE CANN_API SET %s WHERE rowid = %" G_GINT64_FORMAT "; COMMIT",
                          (const char *) oddity, ids[g_test_rand_int_range (0, 600)]);
  make (CAPTURE_FILE, "capture", sql->str);
  assert_status (analyse ("rank_ascend_pt"), 0);

  const char *trace = result ("trace_view.json");
  g_assert_cmpuint (test_count (trace, "Runtime@launch"), ==, G_N_ELEMENTS (ids));
  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++) {
    trace =
        strstr (trace, test_format ("\"dur\":0.%03d,\"cat\":\"\",\"args\":{\"Thread Id\":8,"
                                    "\"level\":\"runtime\",\"connection_id\":%" G_GINT64_FORMAT "}",
                                    (int) durations[i], ids[i]));
    g_assert_nonnull (trace);
  }
}

/* A cell is its size, its rowid and its record. */
static void
test_wrong_rowid_costs_no_row (void)
{
  const char cell[] = "\x01\x07\x03\x03\x02\x05\x09\x08";
  g_autofree char *data = NULL;
  gsize size = 0;

  g_assert_true (g_file_get_contents (make (CAPTURE_FILE, "capture", ""), &data, &size, NULL));

  char *rowid = memmem (data, size, cell, sizeof cell - 1);
  g_assert_nonnull (rowid);
  *rowid = 100;
  test_write (CAPTURE_FILE, data, (gssize) size);
  assert_status (analyse ("rank_ascend_pt"), 0);
  g_assert_cmpuint (test_count (result ("trace_view.json"), "Node@launch"), ==, 3);
}

static void
test_hardware_tables (void)
{
  make ("msmonitor_7_20260101000000000_12.db", "capture",
        "DROP TABLE RANK_DEVICE_MAP; DROP TABLE PYTORCH_API; DROP TABLE IF EXISTS HBM;"
        "CREATE TABLE HBM (deviceId, timestampNs, bandwidth, hbmId, type);"
        "INSERT INTO STRING_IDS VALUES (900, 'read'), (901, 'write');"
        "INSERT INTO HBM VALUES (1, 1000, 1048576, 0, 900), (1, 2000, 2097152, 0, 900),"
        "(1, 2000, 4194304, 2, 901);"
        "CREATE TABLE MEMCPY_INFO (globalTaskId, size, memcpyOperation);"
        "INSERT INTO MEMCPY_INFO VALUES (0, 20000, 1);"
        "CREATE TABLE PCIE (timestampNs); CREATE TABLE DPU_TASK (startNs)");
  assert_status (analyse ("msmonitor_7_20260101000000000_12.db"), 3);
  assert_contains (result ("hbm.csv"), "1,Average,1.5,4.0\r\n1,0,1.5,N/A\r\n1,2,N/A,4.0\r\n");
  assert_contains (result ("trace_view.json"),
                   "\"size(B)\":20000,\"bandwidth(GB/s)\":2.0,\"operation\":\"host to device\"");
  assert_contains (result ("summary.json"), "of these tables: PCIE.");
  assert_contains (result ("summary.json"), "the table DPU_TASK is not read");
  assert_contains (compact ("summary.json"), "\"rank\":12");
}

/* The figures are those of the vendor's analysis.db, to its rounding. */
static void
test_real_communication (void)
{
  const char *capture = test_shared ("samples/ascend/db-two-ranks/rank0_ascend_pt");

  if (capture == NULL)
    return;
  assert_status (test_profpipe (capture, "-o", test_path ("out")), 0);
  assert_contains (compact ("communication.json"), "\"Elapse Time(ms)\":2.29312");
  assert_contains (compact ("communication.json"), "\"Transit Time(ms)\":1.31792");
  assert_contains (compact ("communication.json"), "\"Wait Time(ms)\":0.03548");
}

static void
test_real_files (void)
{
  const char *const cases[][2] = {
    { "db-two-ranks", "50,8900.456,90080.699,4026.822,94107.521,25238.587,124219.742," },
    { "db-level0", "50,8843.910,85881.122,3999.454,89880.576,25900.158,120625.190," },
    { "db-opened-by-insight", "50,8903.431,98071.947,4036.153,102108.100,25258.144,132233.522," },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    const char *capture =
        test_shared (test_format ("samples/ascend/%s/rank0_ascend_pt", cases[i][0]));

    if (capture == NULL)
      return;
    assert_status (test_profpipe (capture, "-o", test_path ("out")), 0);
    assert_contains (result ("step_trace_time.csv"), cases[i][1]);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/database/everything", test_everything);
  g_test_add_func ("/database/known-by-content", test_known_by_content);
  g_test_add_func ("/database/changed-by-insight", test_changed_by_insight);
  g_test_add_func ("/database/write-ahead-log", test_write_ahead_log);
  g_test_add_func ("/database/bad-values", test_bad_values);
  g_test_add_func ("/database/rows-after-a-bad-page", test_rows_after_a_bad_page);
  g_test_add_func ("/database/any-cut-is-told", test_any_cut_is_told);
  g_test_add_func ("/database/summaries-alone", test_summaries_alone);
  g_test_add_func ("/database/totals-are-checked", test_totals_are_checked);
  g_test_add_func ("/database/lesser-total-of-all-work", test_lesser_total_of_all_work);
  g_test_add_data_func ("/database/pages/plain", "note = 0.5", test_rows_from_pages);
  g_test_add_data_func ("/database/pages/text", "startNs = '1000000'", test_rows_from_pages);
  g_test_add_data_func ("/database/pages/overflow", "note = zeroblob(2000)", test_rows_from_pages);
  g_test_add_func ("/database/pages/wrong-rowid", test_wrong_rowid_costs_no_row);
  g_test_add_func ("/database/hardware-tables", test_hardware_tables);
  g_test_add_func ("/database/real-files", test_real_files);
  g_test_add_func ("/database/real-communication", test_real_communication);
  add_one_result_tests ();
  return g_test_run ();
}
