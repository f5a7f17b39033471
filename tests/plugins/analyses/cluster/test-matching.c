/* SPDX-License-Identifier: Apache-2.0 */
/* What makes two ranks' calls and steps the same ones, and which links they are held against. */
#include "trace.h"

static const Collective pair = { "allreduce", "0", "default_pg", "[0, 1]", 2, 200 * MEGABYTE };

static void
test_lost_calls (void)
{
  Traces traces = { .n_ranks = 2 };

  for (guint rank = 0; rank < 2; rank++)
    for (gint64 call = rank; call < 9; call++)
      traces_communicate (&traces, rank, &pair, call * call * 10000 + (gint64) rank * 400,
                          call * call * 10000 + 1000 + rank);
  traces_write (&traces, "job");
  job_analyse ("job");
  g_assert_cmpstr (job_get ("out", "clocks/aligned_ranks"), ==, "2");
  g_assert_cmpstr (job_get ("out", "groups/0/calls"), ==, "9");
  g_assert_cmpstr (job_get ("out", "groups/0/last_rank"), ==, "1");
  g_assert_cmpstr (job_get ("out", "groups/0/transfer_ns"), ==, "5808000");
  assert_contains (job_get ("out", "health"), "only those that end together");
}

static void
test_many_calls (void)
{
  Traces traces = { .n_ranks = 2 };

  for (guint rank = 0; rank < 2; rank++)
    for (gint64 call = 0; call < 5200; call++)
      traces_communicate (&traces, rank, &pair, call * 100 + (gint64) rank * 20, call * 100 + 50);
  traces_write (&traces, "job");
  assert_status (test_profpipe ("job", "-o", "out", "--hooks", "collective-stats"), 0);
  g_assert_cmpstr (job_get ("out", "collectives/0/calls"), ==, "5200");
  g_assert_cmpstr (job_get ("out", "collectives/0/total_ns"), ==, "156000000");
  g_assert_cmpstr (job_get ("out", "groups/0/calls"), ==, "5200");
  assert_contains (job_get ("out", "health"), "the other 200 count");
}

/* Rank 2 works for 30 ms of each step and the others for 10, on clocks that are seconds apart. */
static void
check_gloo (gboolean with_device)
{
  Traces traces = { .n_ranks = 3, .clocks = { 0, 5000000, -9000000 } };

  for (guint rank = 0; rank < 3; rank++) {
    for (gint64 start = 0; start < 160000; start += 40000) {
      gint64 done = start + (rank == 2 ? 30000 : 10000);

      traces_step (&traces, rank, (int) (start / 40000), start, start + 40000);
      traces_add (&traces, rank, with_device ? "kernel" : "cpu_op", "mm", start, done, "");
      traces_add (&traces, rank, "user_annotation", "gloo:all_reduce", done, start + 39000, "");
    }
  }
  traces_write (&traces, "job");
  job_analyse ("job");
  g_assert_cmpstr (job_get ("out", "groups/0/name"), ==, "gloo");
  g_assert_cmpstr (job_get ("out", "groups/0/transfer_ns"), ==, "36000000");
  g_assert_cmpstr (job_get ("out", "groups/0/last_rank"), ==, "2");
  g_assert_cmpstr (job_get ("out", "ranks/1/clock_offset_ns"), ==, "-5000000000");
  g_assert_cmpstr (job_get ("out", "findings/0/id"), ==, "slow-rank");
  g_assert_cmpstr (job_get ("out", "findings/0/evidence/rank"), ==, "2");
  g_assert_cmpstr (job_get ("out", "findings/0/recoverable_ns"), ==, "80000000");
  assert_lacks (job_find ("out", "../rank0.json/summary.json", "findings"), "all ranks together");
  if (!with_device)
    assert_lacks (job_get ("out", "findings/0/advice"), "device");
}

static void
test_gloo (void)
{
  check_gloo (FALSE);
  check_gloo (TRUE);
}

static void
write_unmarked (const int *n_steps, gint64 transfer)
{
  Traces traces = { .n_ranks = 2 };

  for (guint rank = 0; rank < 2; rank++) {
    for (gint64 step = 0; step < n_steps[rank]; step++) {
      gint64 start = step * (20000 + transfer), end = start + 20000 + transfer;

      traces_compute (&traces, rank, start, start + 20000);
      traces_communicate (&traces, rank, &pair, start + 20000, end);
      traces_add (&traces, rank, "user_annotation", "Optimizer.step#SGD.step", end - 100, end, "");
    }
  }
  traces_write (&traces, "job");
}

static void
test_inferred_steps (void)
{
  write_unmarked ((int[]){ 5, 5 }, 8000);
  job_analyse ("job");
  g_assert_cmpstr (job_get ("out", "steps_from"), ==, "inferred");
  g_assert_cmpstr (job_get ("out", "steps/4/duration_ns"), ==, "28000000");
  g_assert_cmpstr (job_get ("out", "steps/4/ranks"), ==, "2");

  write_unmarked ((int[]){ 5, 4 }, 8000);
  job_analyse ("job");
  g_assert_null (job_get ("out", "steps/0"));
}

static void
test_advice_in_job (void)
{
  write_unmarked ((int[]){ 5, 5 }, 8000);
  job_analyse ("job");
  assert_contains (job_find ("out", "../rank0.json/summary.json", "findings/0/advice"), CLUSTER);
  assert_lacks (job_find ("out", "../rank0.json/summary.json", "findings"), "all ranks");
  assert_status (test_profpipe ("job/rank0.json", "-o", "alone"), 0);
  assert_contains (json_find ("alone", "summary.json", "findings/0/advice"), "all ranks");
}

static const char *
find_first_on_h100 (void)
{
  assert_status (test_profpipe ("job", "-o", "out", "--set", "operators.device-model=H100 SXM"), 0);
  return job_get ("out", "findings/0/id");
}

/* 25 GB/s is healthy between two machines, and not within one. */
static void
test_device_links (void)
{
  write_unmarked ((int[]){ 5, 5 }, 8000);
  g_assert_cmpstr (find_first_on_h100 (), ==, "slow-collective");
  g_assert_cmpfloat (to_number (job_get ("out", "findings/0/evidence/link_gigabytes_per_second")),
                     ==, 450);

  g_autoptr (GString) second = g_string_new (test_read (test_path ("job"), "rank1.json"));
  g_string_replace (second, "\"device\":1", "\"device\":0", 0);
  g_string_replace (second, "\"pid\":1,", "\"pid\":0,", 0);
  test_write ("job/rank1.json", second->str, -1);
  g_assert_cmpstr (find_first_on_h100 (), ==, "exposed-communication");

  write_unmarked ((int[]){ 5, 5 }, 1500);
  g_assert_cmpstr (find_first_on_h100 (), !=, "slow-collective");
}

static void
test_devices_not_compared (void)
{
  static const char header[] = "Kind,Agent_Id,Queue_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n"
                               "KERNEL_DISPATCH,2,1,gemm,1000000,9000000\n";

  job_analyse (test_write (
      "1_kernel_trace.csv",
      test_format ("%sKERNEL_DISPATCH,3,1,ncclDevKernel_Generic,1000000,9000000\n", header), -1));
  assert_contains (capture_get ("not_compared"), "not all have collectives");
  job_analyse (test_write ("1_kernel_trace.csv",
                           test_format ("%sKERNEL_DISPATCH,3,1,gemm,1000000,9000000\n", header),
                           -1));
  assert_contains (capture_get ("not_analysed"), "have no collectives");
}

void
add_matching_tests (void)
{
  g_test_add_func ("/cluster/matching/lost-calls", test_lost_calls);
  g_test_add_func ("/cluster/matching/many-calls", test_many_calls);
  g_test_add_func ("/cluster/matching/gloo", test_gloo);
  g_test_add_func ("/cluster/matching/inferred-steps", test_inferred_steps);
  g_test_add_func ("/cluster/matching/advice-in-job", test_advice_in_job);
  g_test_add_func ("/cluster/matching/device-links", test_device_links);
  g_test_add_func ("/cluster/matching/devices-not-compared", test_devices_not_compared);
}
