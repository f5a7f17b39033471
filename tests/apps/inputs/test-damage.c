/* SPDX-License-Identifier: Apache-2.0 */
/* A damaged file keeps its whole records, and the loss is named. */
#include "inputs.h"

#include <stdio.h>

/* Returns the place of the line of kernel `number`. */
static gsize
find_kernel (const char *text, int number)
{
  const char *at = text;

  for (int i = 0; i <= number; i++)
    at = strchr (at, '\n') + 1;
  return (gsize) (at - text);
}

static void
assert_kept (const Source *source, TestResult result, const char *kept)
{
  const char *results = source_results (source);
  const char *statistics = test_read (results, "kernel_stats.csv");
  g_autofree char *file = g_path_get_basename (source->file);

  g_test_message ("%s", source->name);
  assert_contains (result.err, test_format ("%s/%s: ", source->name, source->file));
  assert_contains (test_read (results, "summary.json"), file);
  g_assert_cmpuint (test_count (statistics, "\n"), ==, 1 + strlen (kept));
  for (; *kept != '\0'; kept++)
    assert_contains (statistics, test_format ("\nk%c,1,1500,", *kept));
}

static void
test_cut (void)
{
  FOR_EACH_SOURCE (source) {
    const char *path = source_write (source, source_capture (source), &plain_scene);
    const char *text = test_read ("", path);

    test_write (path, text, (gssize) find_kernel (text, 2) + g_test_rand_int_range (2, 50));
  }
  TestResult result = source_run_all ("kernel-stats");
  assert_status (result, 3);
  FOR_EACH_SOURCE (source)
    assert_kept (source, result, "01");
}

static void
test_no_last_line_end (void)
{
  FOR_EACH_SOURCE (source) {
    const char *path = source_write (source, source_capture (source), &plain_scene);
    g_autofree char *text = g_strdup (test_read ("", path));

    test_write (path, g_strchomp (text), -1);
  }
  assert_status (source_run_all ("kernel-stats"), 0);
  FOR_EACH_SOURCE (source)
    g_assert_cmpuint (
        test_count (test_read (source_results (source), "kernel_stats.csv"), ",1,1500,"), ==, 3);
}

/* Zeros stand in the second kernel's line, or else follow the whole file. */
static void
test_zeros (gconstpointer is_hole)
{
  FOR_EACH_SOURCE (source) {
    const char *path = source_write (source, source_capture (source), &plain_scene);
    g_autoptr (GString) text = g_string_new (test_read ("", path));
    static const char zeros[8];

    /* Zeros among its very first bytes make a file binary to a probe. */
    g_autofree char *blanks = g_strnfill (256, '\n');
    gsize place = find_kernel (text->str, 1);

    g_string_insert (text, (gssize) place, blanks);
    if (is_hole != NULL)
      memcpy (text->str + place + strlen (blanks) + 4, zeros, sizeof zeros);
    else
      g_string_append_len (text, zeros, sizeof zeros);
    test_write (path, text->str, (gssize) text->len);
  }
  TestResult result = source_run_all ("kernel-stats");
  assert_status (result, 3);
  FOR_EACH_SOURCE (source)
    assert_kept (source, result, is_hole != NULL ? "02" : "012");
}

static void
test_code_page (void)
{
  FOR_EACH_SOURCE (source) {
    const char *path = source_write (source, source_capture (source), &plain_scene);
    const char *text = inputs_replace (test_read ("", path), "k0", "\xbe\xd8");

    test_write (path, inputs_replace (text, "k1", "\xbe\xed"), -1);
  }
  TestResult result = source_run_all ("kernel-stats");
  assert_status (result, 3);
  FOR_EACH_SOURCE (source) {
    const char *pattern = test_format ("%s/%s: line \\d+ .*not UTF-8", source->name, source->file);

    if (!g_regex_match_simple (pattern, result.err, 0, 0))
      g_test_fail_printf ("%s does not tell of the encoding", source->name);
  }
}

static void
test_pipeline_in_code_page (void)
{
  const char *flow = "[flow f]\nparsers = stacks\n[parser stacks]\nhooks = flamegraph\n";

  test_write ("\xbe\xd8", "main;f 3\n", -1);
  test_write (
      "good.ini",
      test_format ("# \xbe\xed\n[pipeline]\nflows = f\ninput = \xbe\xd8\noutput = out\n%s", flow),
      -1);
  test_write ("bad.ini",
              test_format ("[pipeline]\nflows = f\ninput = \xbe\xd8\noutput = \xbe\xed\n%s", flow),
              -1);
  assert_status (test_profpipe ("--pipeline", "good.ini"), 0);

  TestResult result = test_profpipe ("--pipeline", "bad.ini");
  assert_status (result, 2);
  assert_contains (result.err, "bad.ini: line 4: the value of 'output' is not UTF-8");
}

static void
test_garbage (void)
{
  FOR_EACH_SOURCE (source) {
    const char *path = source_write (source, source_capture (source), &plain_scene);
    const char *text = test_read ("", path);

    test_write (path,
                test_format ("%.*s@@@\n%s", (int) find_kernel (text, 1) + 4, text,
                             text + find_kernel (text, 2)),
                -1);
  }
  TestResult result = source_run_all ("kernel-stats");
  assert_status (result, 3);
  FOR_EACH_SOURCE (source)
    assert_kept (source, result, "02");
}

/* Faults before the kernels: in a table, in a symbol, and in the last record of another list. */
static void
test_garbage_in_rocprofv3_tables (void)
{
  const Source *source = &sources[5];
  const char *path = source_write (source, source_capture (source), &plain_scene);
  const char *text = inputs_replace (test_read ("", path), "\"pid\":", "\"pid\"@");

  text = inputs_replace (text, "{\"kernel_id\":0}", "{\"kernel_id\":0 0}");
  text = inputs_replace (text, "}],\"kernel_dispatch\"", "@],\"kernel_dispatch\"");
  test_write (path, text, -1);
  TestResult result = test_profpipe (path, "-o", source_results (source));
  assert_status (result, 3);
  g_assert_cmpuint (test_count (result.err, "this is not JSON"), ==, 3);
  assert_kept (source, result, "012");
  g_assert_cmpint (inputs_device_figure (source_results (source), "launchless_kernels"), ==, 1);
}

static void
test_empty_slice (void)
{
  for (const Source *source = sources; source < sources + 2; source++) {
    const char *path = source_write (source, source_capture (source), &plain_scene);

    test_write (inputs_replace (path, "_2025", "_slice_0_2025"), "", 0);
    g_assert_no_errno (rename (path, inputs_replace (path, "_2025", "_slice_1_2025")));
  }
  TestResult result = source_run_all ("kernel-stats,trace-view");
  assert_status (result, 3);
  for (const Source *source = sources; source < sources + 2; source++) {
    const char *results = source_results (source);

    assert_contains (result.err, inputs_replace (source->file, "_2025", "_slice_0_2025"));
    g_assert_cmpuint (test_count (test_read (results, "kernel_stats.csv"), ",1,1500,"), ==, 3);
  }
}

static void
test_cut_data_pipeline (void)
{
  TestResult result = inputs_shell ("cp -r \"$1\" in && chmod -R u+w in && "
                                    "truncate -s 400 in/FRAMEWORK/pipeline_profiling_0.json && "
                                    "\"$0\" in -o out");

  assert_status (result, 3);
  assert_contains (result.err, "pipeline_profiling_0.json: line 1 (byte 400)");

  const char *summary = test_read (test_path ("out"), "minddata_pipeline_summary_0.csv");
  assert_contains (summary, "per_batch_time,");
  assert_lacks (summary, "op_names");
}

/* A rank that no probe knows any more is told by its name. */
static void
test_lost_rank (void)
{
  static const char *const cases[][2] = {
    { "cp t in/rank-0.json && : >in/rank-1.json", "rank-1.json" },
    { "gzip <t >in/r9.json.gz && gzip <t | head -c 12 >in/r10.json.gz", "r10.json.gz" },
    { "gzip <t >in/r0.json.gz && echo { >in/r1.json", "r1.json" },
    { "cp t in/good.json && : >in/other.json", "other.json" },
    { "cp t in/a_1.pt.trace.json && head -c 2 t >in/b_2.pt.trace.json", "b_2.pt.trace.json" },
    { "mkdir in/0 in/1 && cp t in/0/t.json && echo '{' >in/1/t.json", "t.json" },
    { "cp -r \"$1\" in/ && mkdir in/other_1_2_ascend_ms", "other_1_2_ascend_ms" },
    { "cp t in/rank-0.json && echo {} >in/config.json && : >in/rank-1.log", NULL },
  };

  test_write ("t", "[{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"k\",\"ts\":5,\"dur\":1}]", -1);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    TestResult result =
        inputs_shell (test_format ("rm -rf in out && mkdir in && %s && chmod -R u+w in && \"$0\" "
                                   "in -o out --hooks kernel-stats",
                                   cases[i][0]));

    assert_status (result, cases[i][1] != NULL ? 3 : 0);
    if (cases[i][1] == NULL)
      continue;
    assert_contains (result.err, cases[i][1]);
    assert_contains (test_read (test_path ("out/cluster_analysis_output"), "summary.json"),
                     cases[i][1]);
    g_assert_nonnull (test_glob (test_path ("out"), "*/kernel_stats.csv"));
  }
}

static void
test_zeroed_samples (void)
{
  const char *capture = test_make_capture ("--forms raw --world 1 --kernels-per-step 20 --memory");
  TestResult result =
      inputs_shell (test_format ("cp -r '%s' in; truncate -s +96 "
                                 "in/PROF*/device_0/data/npu_mem.app.0.slice_0; \"$0\" in -o out",
                                 capture));

  assert_status (result, 3);
  assert_contains (result.err, "zero bytes, as after a crash");
}

static void
test_steps_beside_any_source (void)
{
  const char *capture = test_make_capture ("--forms export,raw --world 1 --kernels-per-step 20");

  assert_status (inputs_shell (test_format ("cp -r '%s' in", capture)), 0);
  test_write ("in/ASCEND_PROFILER_OUTPUT/step_trace_time.csv", "Step,Computing\n1,900000\n", -1);
  for (int i = 0; i < 2; i++)
    assert_contains (test_profpipe ("in", "-o", "out", "--set",
                                    i == 0 ? "msprof.source=export" : "msprof.source=raw")
                         .err,
                     "900.000 ms in the vendor's step_trace_time");
}

static void
test_partial_export_of_graphs (void)
{
  const char *capture = test_make_capture ("--mode graph-o2 --forms export,database --world 1 "
                                           "--steps 3 --export-steps 2 --kernels-per-step 20");
  TestResult forced = test_profpipe (capture, "-o", "part", "--set", "msprof.source=export");
  TestResult chosen = test_profpipe (capture, "-o", "whole");

  assert_status (forced, 3);
  assert_contains (forced.err, "in 2 of 3 steps");
  assert_contains (forced.err, "msprof.source=database");
  assert_status (chosen, 0);
  assert_contains (test_read (test_path ("whole"), "summary.json"), "in its place");
}

void
inputs_add_damage_tests (void)
{
  g_test_add_func ("/inputs/damage/partial-export-of-graphs", test_partial_export_of_graphs);
  g_test_add_func ("/inputs/damage/zeroed-samples", test_zeroed_samples);
  g_test_add_func ("/inputs/damage/steps-beside-any-source", test_steps_beside_any_source);
  g_test_add_func ("/inputs/damage/cut", test_cut);
  g_test_add_func ("/inputs/damage/no-last-line-end", test_no_last_line_end);
  g_test_add_data_func ("/inputs/damage/zero-hole", "", test_zeros);
  g_test_add_data_func ("/inputs/damage/zero-tail", NULL, test_zeros);
  g_test_add_func ("/inputs/damage/code-page", test_code_page);
  g_test_add_func ("/inputs/damage/pipeline-in-code-page", test_pipeline_in_code_page);
  g_test_add_func ("/inputs/damage/garbage", test_garbage);
  g_test_add_func ("/inputs/damage/garbage-in-rocprofv3-tables", test_garbage_in_rocprofv3_tables);
  g_test_add_func ("/inputs/damage/empty-slice", test_empty_slice);
  g_test_add_func ("/inputs/damage/cut-data-pipeline", test_cut_data_pipeline);
  g_test_add_func ("/inputs/damage/lost-rank", test_lost_rank);
}
