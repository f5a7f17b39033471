/* SPDX-License-Identifier: Apache-2.0 */
/* What a run may do to the folder that it writes to, and what it must. */
#include "commands.h"

#include <profpipe/profpipe.h>

static void
write_trace (const char *name, const char *kernel)
{
  test_write (name, commands_format_trace (kernel, (const int[]){ 100, 100, 0 }), -1);
}

static void
write_job (guint n_ranks)
{
  for (guint i = 0; i < n_ranks; i++)
    write_trace (test_format ("job/rank%u.json", i), "of_job");
}

static const char *
shell (const char *script)
{
  TestResult result = commands_run_shell (script);

  assert_status (result, 0);
  return result.out;
}

static void
assert_stopped (const char *capture, const char *name)
{
  const char *before = shell ("find out -type f | sort | xargs cksum");
  TestResult result = test_profpipe (capture, "-o", "out");

  assert_status (result, 2);
  assert_contains (result.err, name);
  assert_status (test_profpipe (capture, "-o", "out", "--check"), 2);
  g_assert_cmpstr (shell ("find out -type f | sort | xargs cksum"), ==, before);
}

static void
test_foreign_files (void)
{
  static const char *const names[] = { "summary.json", "profpipe.log", "kernel_stats.csv" };

  write_trace ("t.json", "gemm");
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    test_write (test_format ("out/%s", names[i]), "{}", -1);
    assert_stopped ("t.json", names[i]);
    shell ("rm -r out");
  }

  write_job (2);
  test_write ("out/cluster_analysis_output/communication_group.json", "{}", -1);
  assert_stopped ("job", "communication_group.json");
  shell ("rm -r out");
  test_write ("out/rank1.json/report.html", "mine", -1);
  assert_stopped ("job", "rank1.json/report.html");
  assert_status (test_profpipe ("job", "-o", "job"), 2);
}

/* The long name makes trace_view.json so large that its time vouches for it. */
static void
test_edits_of_the_same_size (void)
{
  static const char *const names[] = { "summary.json", "profpipe.log", "trace_view.json" };
  g_autofree char *name = g_strnfill (600000, 'k');

  write_trace ("t.json", name);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    shell ("rm -rf out; \"$0\" t.json -o made; \"$0\" t.json -o made; mv made out; sleep 0.02");
    shell (test_format ("printf '~' | dd of=out/%s bs=1 seek=%d conv=notrunc", names[i],
                        g_test_rand_int_range (0, 200)));
    assert_stopped ("t.json", names[i]);
  }
}

static void
test_copied_folder (void)
{
  g_autofree char *name = g_strnfill (g_test_rand_int_range (600000, 600100), 'k');

  write_trace ("t.json", name);
  shell ("\"$0\" t.json -o first; cp -r first out; \"$0\" diff first out; \"$0\" t.json -o out");
  shell ("\"$0\" t.json -o out");
}

/* The first release's log ended without a list of files. */
static void
test_folder_without_checksums (void)
{
  const char *make = "\"$0\" t.json -o out; sed -i '/^profpipe may replace/,$d; /^ended/d' "
                     "out/profpipe.log; sleep 0.02";

  write_trace ("t.json", "gemm");
  shell (make);
  shell ("\"$0\" t.json -o out --hooks kernel-stats");
  g_assert_cmpstr (shell ("ls -A out"), ==, "kernel_stats.csv\nprofpipe.log\nsummary.json\n");
  shell (make);
  shell ("sed -i s/gemm/mine/ out/kernel_stats.csv");
  assert_stopped ("t.json", "kernel_stats.csv has changed");
}

static void
test_one_input (void)
{
  write_trace ("t.json", "single");
  write_job (3);
  test_write ("out/notes.txt", "mine", -1);
  shell ("\"$0\" t.json -o out/kept && \"$0\" t.json -o out && \"$0\" job -o out");
  g_assert_cmpstr (shell ("echo $(ls -A out)"), ==,
                   "cluster_analysis_output kept notes.txt rank0.json rank1.json rank2.json\n");
  shell ("rm job/rank2.json && \"$0\" job -o out && test ! -e out/rank2.json");
  shell ("\"$0\" t.json -o out --hooks kernel-stats");
  g_assert_cmpstr (shell ("echo $(ls -A out)"), ==,
                   "kept kernel_stats.csv notes.txt profpipe.log summary.json\n");
  g_assert_true (test_exists (test_path ("out/kept"), "report.html"));
}

static void
test_failed_runs (void)
{
  write_trace ("t.json", "gemm");
  test_write ("empty.json", "", -1);
  shell ("\"$0\" t.json -o out");
  assert_status (test_profpipe ("empty.json", "-o", "out"), 1);
  assert_status (test_profpipe ("diff", "t.json", "out"), 1);

  /* What a killed run leaves. */
  shell ("\"$0\" t.json -o out && cd out && grep -E '^[0-9]+/' profpipe.log >.profpipe-journal && "
         "rm summary.json profpipe.log");
  TestResult result = test_profpipe ("diff", "t.json", "out");
  assert_status (result, 1);
  assert_contains (result.err, "was killed");
  shell ("\"$0\" t.json -o out");
}

static void
test_result_as_input (void)
{
  write_trace ("t.json", "gemm");
  shell ("\"$0\" t.json -o out");
  assert_stopped ("out/trace_view.json", "trace_view.json is an input");
  shell ("\"$0\" out/trace_view.json -o out --hooks kernel-stats && test -s out/trace_view.json");
}

static void
test_option_file (void)
{
  const char *run = "\"$0\" job -o out --set rocm.kernel-names=names.txt --progress=json | grep -c "
                    "unchanged || true";
  const char *table = "Kind,Agent_Id,Queue_Id,Kernel_Id,Kernel_Name,Correlation_Id,Start_Timestamp,"
                      "End_Timestamp\nKERNEL_DISPATCH,1,1,1,gemm,1,1000,2000\n";

  test_write ("job/rank0_kernel_trace.csv", table, -1);
  test_write ("job/rank1_kernel_trace.csv", table, -1);
  test_write ("names.txt", "0x1000 old\n", -1);
  shell (run);
  g_assert_cmpstr (shell (run), ==, "2\n");
  test_write ("names.txt", "0x1000 newer\n", -1);
  g_assert_cmpstr (shell (run), ==, "0\n");

  test_write ("plugins/mine.data", "new", -1);
  g_assert_cmpstr (shell (test_format (
                       "export PROFPIPE_PLUGIN_PATH=$PROFPIPE_PLUGIN_PATH:$PWD/plugins; %s", run)),
                   ==, "0\n");
}

static void
test_lookalikes (void)
{
  write_trace ("job/rank0_results.json", "gemm");
  write_trace ("job/rank1_results.json", "gemm");
  test_write ("job/eval_results.json", "{\"accuracy\": 0.9}", -1);
  test_write ("job/rank7_results.json", "{\"accuracy\": 0.9}", -1);
  assert_status (test_profpipe ("job", "-o", "out"), 0);
  test_write ("job/rank2_results.json", "{\"schemaV", -1);
  assert_status (test_profpipe ("job", "-o", "out"), 3);
}

static void
test_unreadable_database (void)
{
  test_write ("renamed.bin", "SQLite format 3\0\x10\0\1\1\xff\xff", 22);

  TestResult result = test_profpipe ("renamed.bin", "-o", "out");
  assert_status (result, 1);
  assert_contains (result.err, "list of tables is damaged");
}

static void
test_fault_is_told_once (void)
{
  test_write ("profiler/profiler_info_0.json", "{}", -1);
  test_write ("profiler/profiler_info_1.json", "{}", -1);
  test_write ("profiler/FRAMEWORK/op_range_0", "", -1);

  TestResult result = test_profpipe ("profiler", "-o", "out");
  assert_status (result, 1);
  g_assert_cmpuint (test_count (result.err, "ranks share this folder"), ==, 1);
}

#ifdef HAVE_SQLITE
static void
test_query (void)
{
  write_trace ("t.json", "gemm");
  shell ("\"$0\" t.json -o out --hooks sqlite; cp out/profpipe.db kept.db");
  shell ("\"$0\" query out 'SELECT \"name\" FROM events'");

  TestResult result = test_profpipe ("query", "out", "SELECT \"OP Type\" FROM events");
  assert_status (result, 2);
  assert_contains (result.err, "no such column");

  shell ("\"$0\" t.json -o out && test ! -e out/profpipe.db && cp kept.db out/profpipe.db");
  assert_status (test_profpipe ("query", "out", "SELECT 1"), 1);

  write_job (2);
  shell ("\"$0\" job -o ranks");
  assert_contains (test_profpipe ("query", "ranks", "SELECT 1").err, "--hooks sqlite");
}
#endif

static void
test_batch_in_process (void)
{
  g_autoptr (ProfpipeRegistry) registry = profpipe_registry_new ();
  g_autoptr (GError) error = NULL;

  write_job (2);
  g_autoptr (ProfpipeBatch) batch =
      profpipe_batch_new (registry, (const char *[]){ test_path ("job"), NULL }, test_path ("own"),
                          NULL, NULL, NULL, &error);
  g_assert_no_error (error);
  g_assert_cmpint (profpipe_batch_execute (batch, NULL, &error), ==, PROFPIPE_EXIT_OK);

  g_autoptr (JsonNode) summary = profpipe_batch_dup_summary (batch);
  g_assert_cmpint (json_object_get_int_member (json_node_get_object (summary), "world_size"), ==,
                   2);
  shell ("\"$0\" job -o out && diff -r -x .profpipe-stamp -x profpipe.log own out");

  test_write ("own/rank1.json/report.html", "mine", -1);
  g_assert_cmpint (profpipe_batch_execute (batch, NULL, &error), ==, PROFPIPE_EXIT_USAGE);
  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE);
  g_assert_true (profpipe_remove_results (test_path ("own"), NULL));
  g_assert_cmpstr (shell ("find own -type f"), ==, "own/rank1.json/report.html\n");
}

void
commands_add_result_tests (void)
{
  commands_add_test ("/commands/results/foreign-files", test_foreign_files);
  commands_add_test ("/commands/results/edits-of-the-same-size", test_edits_of_the_same_size);
  commands_add_test ("/commands/results/copied-folder", test_copied_folder);
  commands_add_test ("/commands/results/folder-without-checksums", test_folder_without_checksums);
  commands_add_test ("/commands/results/one-input", test_one_input);
  commands_add_test ("/commands/results/failed-runs", test_failed_runs);
  commands_add_test ("/commands/results/result-as-input", test_result_as_input);
  commands_add_test ("/commands/results/option-file", test_option_file);
  commands_add_test ("/commands/results/lookalikes", test_lookalikes);
  commands_add_test ("/commands/results/fault-is-told-once", test_fault_is_told_once);
  commands_add_test ("/commands/results/unreadable-database", test_unreadable_database);
  commands_add_test ("/commands/results/batch-in-process", test_batch_in_process);
#ifdef HAVE_SQLITE
  commands_add_test ("/commands/results/query", test_query);
#endif
}
