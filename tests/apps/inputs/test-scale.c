/* SPDX-License-Identifier: Apache-2.0 */
/* A trace that is larger than the budget of memory, and than what is inflated at once. */
#include "inputs.h"

#define N_KERNELS 20000
#define ANALYSE "\"$0\" trace.json.gz -q --hooks report,kernel-stats "

static void
write_trace (void)
{
  g_autoptr (GString) text = g_string_new ("{\"schemaVersion\": 1, \"traceEvents\": [");
  g_autofree char *note = g_strnfill (200, '.');

  for (int i = 0; i < N_KERNELS; i++)
    g_string_append_printf (
        text,
        "%s{\"ph\": \"X\", \"cat\": \"cpu_op\", \"name\": \"aten::mm\", \"pid\": 9, \"tid\": 9, "
        "\"ts\": %d, \"dur\": 6, \"args\": {\"External id\": %d, \"Input Dims\": [[8, 8], [8, 8]], "
        "\"Input type\": [\"float\", \"float\"], \"note\": \"%s\"}},\n"
        "{\"ph\": \"X\", \"cat\": \"cuda_runtime\", \"name\": \"cudaLaunchKernel\", \"pid\": 9, "
        "\"tid\": 9, \"ts\": %d, \"dur\": 2, \"args\": {\"correlation\": %d}},\n"
        "{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"kernel_%d\", \"pid\": 0, \"tid\": 7, "
        "\"ts\": %d, \"dur\": 3, \"args\": {\"correlation\": %d, \"device\": 0, \"stream\": 7}}",
        i > 0 ? ",\n" : "", 10 * i + 10, i + 1, note, 10 * i + 11, i + 1, i % 50, 10 * i + 15,
        i + 1);
  test_write ("trace.json", g_string_append (text, "]}")->str, -1);
  assert_status (inputs_shell ("gzip -1 -k trace.json"), 0);
}

static void
test_same_within_budget (void)
{
  write_trace ();
  assert_status (inputs_shell ("\"$0\" trace.json -q -o free && "
                               "\"$0\" trace.json.gz -q -o tight --memory 32M && "
                               "cmp free/trace_view.json tight/trace_view.json && "
                               "cmp free/kernel_stats.csv tight/kernel_stats.csv"),
                 0);
  g_assert_cmpint (inputs_device_figure (test_path ("tight"), "compute_ns"), ==,
                   (gint64) N_KERNELS * 3000);
}

/* No file may be a quarter as large as the text. */
static void
test_no_unpacked_copy (void)
{
  write_trace ();
  assert_status (inputs_shell ("ulimit -f 2500; " ANALYSE "-o out"), 0);
  g_assert_cmpint (inputs_device_figure (test_path ("out"), "compute_ns"), ==,
                   (gint64) N_KERNELS * 3000);

  TestResult result = inputs_shell ("ulimit -f 2500; \"$0\" trace.json.gz -o out --hooks perfetto");
  assert_status (result, 1);
  assert_contains (result.err, "trace.json.gz: cannot write its unpacked copy");

  /* Only the timeline's own file is too large. */
  result = inputs_shell ("ulimit -f 2500; \"$0\" trace.json.gz -o out");
  assert_status (result, 1);
  assert_contains (result.err, "trace_view.json: cannot write");
}

static void
test_scratch_runs_out (void)
{
  write_trace ();
  TestResult result =
      inputs_shell ("ulimit -f 100; mkdir tmp; TMPDIR=$PWD/tmp " ANALYSE "-o out --memory 32M; "
                    "status=$?; rmdir tmp && exit $status");

  assert_status (result, 1);
  assert_contains (result.err, "kineto: its process ran out of scratch space; set TMPDIR");
  g_assert_null (strstr (result.err, "rmdir"));
}

static void
test_progress_in_bytes (void)
{
  write_trace ();
  TestResult result =
      inputs_shell (ANALYSE "-o out --progress=json | grep -c \"\\\"bytes\\\":[0-9]*,"
                            "\\\"total_bytes\\\":$(wc -c <trace.json.gz),\"");

  g_assert_cmpint (g_ascii_strtoll (result.out, NULL, 10), >=, 1);
}

/* As a tree, their part of summary.json alone would pass the limit. */
static void
test_many_steps (void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  g_test_skip ("a sanitizer cannot work under a limit on data");
#else
  g_autoptr (GString) text = g_string_new ("{\"schemaVersion\": 1, \"traceEvents\": [");

  for (int i = 0; i < N_KERNELS; i++)
    g_string_append_printf (text,
                            "%s{\"ph\": \"X\", \"cat\": \"user_annotation\", \"name\": "
                            "\"ProfilerStep#%d\", \"pid\": 9, "
                            "\"ts\": %d, \"dur\": 9},\n{\"ph\": \"X\", \"cat\": \"kernel\", "
                            "\"name\": \"k\", \"pid\": 0, "
                            "\"ts\": %d, \"dur\": 3}",
                            i > 0 ? ",\n" : "", i, 10 * i + 10, 10 * i + 15);
  test_write ("trace.json", g_string_append (text, "]}")->str, -1);

  TestResult result = inputs_shell ("(ulimit -d 45000; \"$0\" trace.json -o out >screen) && grep "
                                    "-c preparing_ns out/summary.json");
  assert_status (result, 0);
  g_assert_cmpint (g_ascii_strtoll (result.out, NULL, 10), ==, N_KERNELS);
#endif
}

void
inputs_add_scale_tests (void)
{
  g_test_add_func ("/scale/many-steps", test_many_steps);
  g_test_add_func ("/scale/same-within-budget", test_same_within_budget);
  g_test_add_func ("/scale/no-unpacked-copy", test_no_unpacked_copy);
  g_test_add_func ("/scale/scratch-runs-out", test_scratch_runs_out);
  g_test_add_func ("/scale/progress-in-bytes", test_progress_in_bytes);
}
