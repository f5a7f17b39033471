/* SPDX-License-Identifier: Apache-2.0 */
#include "job.h"

#include <glib/gstdio.h>

static void
assert_same (const char *first, const char *second)
{
  TestResult result = test_spawn ((const char *[]){ "diff", "-r", first, second, NULL });

  assert_status (result, 0);
}

static void
cut_short (const char *path)
{
  const char *text = test_read ("/", path);

  test_write (path, text, (gssize) strlen (text) - 60);
}

/* Runs the job, and counts the captures that got a worker. */
static guint
count_analysed (int status, const char *flag)
{
  TestResult result =
      test_profpipe ("job", "-o", "out", "--hooks", "kernel-stats", "--progress=json", flag);

  assert_status (result, status);
  g_assert_true (status != 3 || strstr (result.err, "damaged input: ") != NULL);
  return test_count (result.out, "\"event\":\"begin\"") - 1;
}

static void
test_resume (void)
{
  job_write (&(Job){ .n_ranks = 3 }, "job");
  g_assert_cmpuint (count_analysed (0, "-q"), ==, 3);
  g_assert_cmpuint (count_analysed (0, "--jobs=1"), ==, 0);

  cut_short (test_path ("job/trace-0.json"));
  g_assert_no_errno (g_unlink (test_path ("out/trace-1.json/kernel_stats.csv")));
  g_assert_cmpuint (count_analysed (3, "-q"), ==, 2);
  g_assert_cmpuint (count_analysed (3, "-q"), ==, 0);

  /* What a worker leaves when it is killed, and a file that belongs to a capture. */
  g_assert_no_errno (g_unlink (test_path ("out/trace-1.json/summary.json")));
  test_write ("job/trace-2.notes", "new", -1);
  g_assert_cmpuint (count_analysed (3, "-q"), ==, 2);
  g_assert_no_errno (g_rename (test_path ("out"), test_path ("resumed")));
  g_assert_cmpuint (count_analysed (3, "--jobs=1"), ==, 3);
  assert_same ("out", "resumed");
  g_assert_cmpuint (count_analysed (3, "--redo"), ==, 3);
  g_assert_cmpuint (count_analysed (3, "--steps=2"), ==, 3);
}

static void
test_missing_and_double (void)
{
  job_write (&(Job){ .n_ranks = 5, .slow_rank = 2, .extra_compute = 5000 }, "job");
  g_assert_no_errno (g_rename (test_path ("job/trace-4.json"), test_path ("gone")));
  test_write ("job/again.json", test_read (test_path ("job"), "trace-0.json"), -1);
  test_write ("job/trace-1.json", "", -1);

  TestResult result = test_profpipe ("job", "-o", "out", "--hooks", "kernel-stats");
  assert_status (result, 3);
  assert_contains (result.out, "Missing ranks: 1, 4\n");

  const char *health = job_get ("out", "health");
  assert_contains (health, "ranks 1, 4 are missing; the job has 5 ranks");
  assert_contains (health, "\"trace-1.json\",\"problem\":\"nothing of it can be read");
  assert_contains (health, "rank 0 has more than one capture");
  g_assert_cmpstr (job_get ("out", "findings/0/evidence/rank"), ==, "2");
}

/* Moves a rank that job_write() has made for another job into the folder `job`. */
static void
add_stranger (guint n_ranks, guint rank, const char *year)
{
  job_write (&(Job){ .n_ranks = n_ranks, .slow_rank = rank, .extra_compute = 5000 }, "other");

  g_autoptr (GString) text =
      g_string_new (test_read (test_path ("other"), test_format ("trace-%u.json", rank)));
  g_string_replace (text, "\"ts\":17000", test_format ("\"ts\":%s", year), 0);
  test_write (test_format ("job/trace-%u.json", rank), text->str, -1);
}

static void
assert_stranger_left_out (const char *sign)
{
  TestResult result = test_profpipe ("job", "-o", "out", "--hooks", "kernel-stats");

  assert_status (result, 0);
  assert_contains (result.err, "the captures are of several jobs");
  assert_contains (job_get ("out", "health"), sign);
  g_assert_null (job_get ("out", "ranks/3"));
  g_assert_cmpstr (job_get ("out", "findings/0/id"), !=, "slow-rank");
  g_assert_true (test_exists (test_path ("out"), "trace-3.json/kernel_stats.csv"));
}

static void
test_two_jobs (void)
{
  job_write (&(Job){ .n_ranks = 3 }, "job");
  add_stranger (4, 3, "16999");
  assert_stranger_left_out ("another world size");

  job_write (&(Job){ .n_ranks = 4 }, "job");
  add_stranger (4, 3, "16000");
  assert_stranger_left_out ("over a day earlier");

  /* On clocks that know no date, a whole job and a later one that lacks its last rank. */
  job_write (&(Job){ .n_ranks = 4 }, "later");
  job_write (&(Job){ .n_ranks = 4, .slow_rank = 3, .extra_compute = 5000 }, "job");
  const char *script = "sed -i 's/:17000/:1/' job/*; for n in 0 1 2; do "
                       "sed 's/:17000/:2/' later/trace-$n.json >job/new-$n.json; done";
  assert_status (test_spawn ((const char *[]){ "sh", "-c", script, NULL }), 0);
  assert_stranger_left_out ("ranks repeat");
}

/* An Ascend rank's results are also where the vendor's tools look, at no cost in room. */
static void
test_viewer_layout (void)
{
  const char *script =
      "set -e; \"$0\" job -o job/out; \"$0\" job -o job/out --redo; set -- job/out/*_ascend_ms;"
      "test $# = 2; test -s $2/profiler_info_1.json;"
      "test $1/trace_view.json -ef $1/ASCEND_PROFILER_OUTPUT/trace_view.json;"
      "\"$0\" diff $1 $2; \"$0\" job/${1##*/} -o job/out; test ! -e $2";

  job_generate ("job", "--world 2 --steps 2 --kernels-per-step 24");
  assert_status (test_spawn ((const char *[]){ "sh", "-c", script, test_program (), NULL }), 0);
}

/* The most captures that were under way at once. */
static guint
count_parallel (const char *memory)
{
  TestResult result =
      test_profpipe ("job", "--redo", "--jobs=3", "--progress=json", "--memory", memory);
  g_auto (GStrv) lines = g_strsplit (result.out, "\n", -1);
  guint running = 0, most = 0;

  assert_status (result, 0);
  for (char **line = lines; *line != NULL; line++) {
    running += g_str_has_prefix (*line, "{\"event\":\"begin\"");
    running -= g_str_has_prefix (*line, "{\"event\":\"end\"");
    most = MAX (most, running);
  }
  return most;
}

static void
test_memory_budget (void)
{
  job_write (&(Job){ .n_ranks = 3 }, "job");
  g_assert_cmpuint (count_parallel ("32M"), ==, 1);
  g_assert_cmpuint (count_parallel ("0.06GiB"), <=, 2);

  TestResult result = test_profpipe ("job", "--memory", "500");
  assert_status (result, 2);
  assert_contains (result.err, "with its unit");

  result = test_profpipe ("job", "--memory", "31M");
  assert_status (result, 2);
  assert_contains (result.err, "the least is 32M");
}

static void
test_mpi (void)
{
#ifdef MPI_PROGRAM
  /* Nothing leaves this machine. Open MPI does not free all that it allocates. */
  static const char script[] =
      "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
      "ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 "
      "mpirun --oversubscribe --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo "
      "--mca plm isolated -n \"$1\" \"$0\" job -o \"$2\"";
  g_autofree char *launcher = g_find_program_in_path ("mpirun");

  if (launcher == NULL) {
    g_test_skip ("mpirun is not installed");
    return;
  }
  job_generate ("job", "--plant slow-rank --world 4 --steps 2 --kernels-per-step 16");
  cut_short (test_glob (test_path ("job"),
                        "*/PROF*/device_2/../mindstudio_profiler_output/msprof_*.json"));

  TestResult result = test_profpipe ("job", "-o", "alone");
  assert_status (result, 3);
  for (const char *const *count = (const char *[]){ "3", "1", NULL }; *count != NULL; count++) {
    const char *output = test_format ("with-%s", *count);

    result = test_spawn ((const char *[]){ "sh", "-c", script, MPI_PROGRAM, *count, output, NULL });
    assert_status (result, 3);
    assert_contains (result.out, "4 captures: 3 done, 1 damaged, 0 failed");
    assert_same ("alone", output);
  }
#else
  g_test_skip ("built without MPI");
#endif
}

void
add_run_tests (void)
{
  g_test_add_func ("/cluster/runs/resume", test_resume);
  g_test_add_func ("/cluster/runs/missing-and-double", test_missing_and_double);
  g_test_add_func ("/cluster/runs/two-jobs", test_two_jobs);
  g_test_add_func ("/cluster/runs/viewer-layout", test_viewer_layout);
  g_test_add_func ("/cluster/runs/memory-budget", test_memory_budget);
  g_test_add_func ("/cluster/runs/mpi", test_mpi);
}
