/* SPDX-License-Identifier: Apache-2.0 */
/* The results depend neither on --jobs nor on the locale. */
#include "inputs.h"

/* The second run of each source differs in its jobs, and in a locale with a decimal comma. */
static void
test_jobs_and_locale (void)
{
  if (inputs_shell ("mkdir locales && localedef -i de_DE -f ISO-8859-1 locales/de_DE").status != 0)
    g_test_message ("no German locale can be made here, so only the jobs differ");

  source_write_all (&plain_scene);
  TestResult result = inputs_shell (
      "set -e; for jobs in 1 8; do "
      "\"$0\" in/* \"$1\" -o out -q -j$jobs --hooks " ALL_HOOKS "; mv out $jobs; "
      "sed -i '/\"seconds\"/d' $jobs/*/summary.json; export LOCPATH=$PWD/locales LC_ALL=de_DE; "
      "done; diff -r -x profpipe.log 1 8");
  assert_status (result, 0);
}

/* Each capture runs alone, since several would share the jobs out among themselves. */
static void
test_jobs_on_large_inputs (void)
{
  enum {
    N_KERNELS = 12000
  };
  g_autofree Kernel *kernels = g_new (Kernel, N_KERNELS);
  g_autoptr (GString) stacks = g_string_new (NULL);

  for (int i = 0; i < N_KERNELS; i++) {
    gint64 start = EPOCH + 10000 + 2000 * (gint64) i;

    kernels[i] =
        (Kernel){ test_format ("k%d", i % 97), start, start + g_test_rand_int_range (1, 2500), i };
    g_string_append_printf (stacks, "main;f%d;g%d %d\n", i % 13, i % 101, i);
  }
  test_write ("in/stacks", stacks->str, -1);
  FOR_EACH_SOURCE (source)
    if (g_str_equal (source->name, "msprof") || g_str_equal (source->name, "kineto"))
      source_write (source, source_capture (source), &(Scene){ kernels, N_KERNELS, N_KERNELS });
  /* From this size on, a trace is scanned in pieces. */
  g_assert_cmpstr (inputs_shell ("find in -size +2M | wc -l").out, ==, "2\n");

  TestResult result = inputs_shell (
      "set -e; for jobs in 1 5; do \"$0\" in/stacks -o $jobs/stacks -q -j$jobs; for name in kineto "
      "msprof; do "
      "\"$0\" in/$name -o $jobs/$name -q -j$jobs --hooks " ALL_HOOKS "; done; done; "
      "test -s 1/stacks/flamegraph.svg -a -s 1/kineto/trace.pftrace; diff -r -x profpipe.log 1 5");
  assert_status (result, 0);
}

/* A cluster's logs hold no times, so they are compared too. */
static void
test_jobs_on_cluster (void)
{
  const char *ranks = "";

  for (int rank = 0; rank < 2; rank++)
    ranks = test_format (
        "%s '%s'", ranks,
        test_make_capture (test_format ("--world 2 --rank %d --kernels-per-step 20", rank)));

  TestResult result = inputs_shell (test_format (
      "set -e; for jobs in 1 8; do \"$0\" %s -o $jobs -q -j$jobs --hooks " ALL_HOOKS "; done; "
      "test -s 1/cluster_analysis_output/cluster_step_trace_time.csv; diff -r 1 8",
      ranks));
  assert_status (result, 0);
}

void
inputs_add_job_tests (void)
{
  g_test_add_func ("/inputs/jobs/and-locale", test_jobs_and_locale);
  g_test_add_func ("/inputs/jobs/large-inputs", test_jobs_on_large_inputs);
  g_test_add_func ("/inputs/jobs/cluster", test_jobs_on_cluster);
}
