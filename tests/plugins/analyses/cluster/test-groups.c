/* SPDX-License-Identifier: Apache-2.0 */
/* Groups, bandwidth, and ranks that share a file. */
#include "trace.h"

/* Three steps of 10 ms of compute and an all-reduce. Rank 2 begins each of them late. */
static void
add_data_parallel (Traces *traces, gint64 delay, gint64 transfer)
{
  gint64 length = 10000 + delay + transfer;

  traces->n_ranks = 4;
  for (guint rank = 0; rank < 4; rank++) {
    for (gint64 step = 0, start = 0; step < 3; step++, start += length) {
      gint64 begun = start + (rank == 2 ? delay : 0);

      traces_step (traces, rank, (int) step + 1, start, start + length);
      traces_compute (traces, rank, start, start + 10);
      traces_compute (traces, rank, begun + 10, begun + 10000);
      traces_communicate (traces, rank, &gradients, begun + 10000, start + length);
    }
  }
}

static void
test_waiting_and_transfer (void)
{
  Traces traces = { .clocks = { 0, 70000000, -3000, 12 } };

  add_data_parallel (&traces, 8000, 200);
  traces_write (&traces, "job");
  job_analyse ("job");
  assert_contains (job_get ("out", "groups/0"),
                   "\"parallelism\":\"data\",\"inferred\":true,\"size\":4,\"members\":\"0-3\","
                   "\"captured\":4,\"calls\":3,\"transfer_ns\":600000,\"waiting_ns\":18000000,"
                   "\"last_rank\":2,\"last_rank_calls\":3");
  assert_contains (test_read (test_path ("out/" CLUSTER), "collective_stats.csv"),
                   "\nallreduce,0,4,20000000,3,600000,150.0,100.0,data,18000000,transfer\r\n");
  g_assert_cmpstr (job_get ("out", "findings/0/id"), ==, "slow-rank");
  g_assert_cmpstr (job_get ("out", "findings/0/recoverable_ns"), ==, "24000000");
  /* The others' waiting looks like a slow link to each of them, and the job knows better. */
  g_assert_null (job_get ("out", "findings/1"));
  assert_contains (test_read (test_path ("out/rank0.json"), "collective_stats.csv"),
                   "with-waiting");
}

static void
test_merged (void)
{
  Traces traces = { 0 };

  add_data_parallel (&traces, 8000, 200);
  traces_write_merged (&traces, "merged.json");
  job_analyse ("merged.json");
  g_assert_cmpstr (capture_get ("findings/0/id"), ==, "slow-rank");
  g_assert_cmpstr (capture_get ("findings/0/evidence/rank"), ==, "2");
  g_assert_cmpstr (capture_get ("findings/0/recoverable_ns"), ==, "24000000");
  g_assert_cmpstr (capture_get ("ranks/2/came_last"), ==, "3");
  g_assert_cmpuint (test_count (capture_get ("findings"), "\"id\":\"waits-on-rank\""), ==, 3);
  assert_lacks (capture_get ("findings"), "slow-collective");
  g_assert_true (test_exists (test_path ("out"), "job_timeline.json"));
}

/* ROCm's own traces know neither ranks nor groups. */
static void
test_merged_without_ranks (void)
{
  g_autoptr (GString) text =
      g_string_new ("Kind,Agent_Id,Queue_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n");

  for (int agent = 2; agent < 5; agent++) {
    for (int start = 100; start < 160; start += 20) {
      int done = start + (agent == 4 ? 19 : 10);

      g_string_append_printf (text, "KERNEL_DISPATCH,%d,1,gemm,%d000000,%d000000\n", agent, start,
                              done);
      g_string_append_printf (text,
                              "KERNEL_DISPATCH,%d,1,ncclDevKernel_Generic,%d000000,%d000000\n",
                              agent, done, start + 20);
    }
  }
  job_analyse (test_write ("1_kernel_trace.csv", text->str, -1));
  g_assert_cmpstr (capture_get ("findings/0/id"), ==, "slow-rank");
  g_assert_cmpstr (capture_get ("findings/0/recoverable_ns"), ==, "27000000");
  g_assert_cmpstr (capture_get ("findings/0/evidence/rank"), ==, "2");
  g_assert_cmpstr (capture_get ("groups/0/transfer_ns"), ==, "3000000");
}

/* Whatever is formatted reads back as it was. */
static void
test_member_lists (void)
{
  g_autoptr (GString) members = g_string_new ("[0");
  g_autoptr (GString) expanded = g_string_new ("[");
  Traces traces = { .n_ranks = 1000 };

  for (int i = 1, rank = 0; i < 60; i++)
    g_string_append_printf (members, ", %d", rank += g_test_rand_int_range (1, 3));
  traces_communicate (&traces, 0, &(Collective){ "allreduce", "1", "dp", members->str, 60, 8 }, 0,
                      9);
  traces_write (&traces, "job");
  job_analyse ("job/rank0.json");

  g_auto (GStrv) runs = g_strsplit (capture_get ("groups/0/members"), ",", -1);
  for (char **run = runs; *run != NULL; run++) {
    g_auto (GStrv) parts = g_strsplit_set (*run, "-:", -1);
    int last = (int) to_number (parts[parts[1] != NULL]);
    int stride = g_strv_length (parts) == 3 ? (int) to_number (parts[2]) : 1;

    for (int rank = (int) to_number (parts[0]); rank <= last; rank += stride)
      g_string_append_printf (expanded, "%s%d", expanded->len > 1 ? ", " : "", rank);
  }
  g_assert_cmpstr (expanded->str, ==, members->str);
  g_assert_cmpstr (capture_get ("groups/0/size"), ==, "60");
}

static void
test_slow_collective (void)
{
  Traces traces = { 0 };

  add_data_parallel (&traces, 0, 10000);
  traces_write (&traces, "job");
  job_analyse ("job");
  g_assert_cmpstr (job_get ("out", "findings/0/id"), ==, "slow-collective");
  g_assert_cmpfloat (to_number (job_get ("out", "findings/0/evidence/bus_gigabytes_per_second")),
                     ==, 3);
  g_assert_cmpfloat_with_epsilon (to_number (job_get ("out", "findings/0/recoverable_ns")),
                                  3 * (10e6 - 30e6 / 12.5 - 80000), 10);
  g_assert_cmpstr (job_find ("out", "../rank1.json/summary.json", "findings/0/id"), ==,
                   "slow-collective");

  assert_status (test_profpipe ("job", "-o", "out", "--set", "collectives.link-bandwidth=4"), 0);
  g_assert_cmpstr (job_get ("out", "findings/0/id"), ==, "exposed-communication");
  assert_contains (job_get ("out", "findings/0/advice"), "data-parallel");
  assert_lacks (job_get ("out", "findings"), "all ranks");

  assert_status (test_profpipe ("job", "-o", "same", "--set", "cluster.link-bandwidth=4"), 0);
  g_assert_cmpstr (job_get ("same", "findings"), ==, job_get ("out", "findings"));
}

/* One fast call shows that the others wait, and here for a rank that is missing. */
static void
test_late_call (void)
{
  Traces traces = { .n_ranks = 4 };

  for (guint rank = 0; rank < 2; rank++) {
    traces_compute (&traces, rank, 0, 10000);
    traces_communicate (&traces, rank, &gradients, 10000, 70000);
    traces_communicate (&traces, rank, &gradients, 70000, 70300);
  }
  traces_write (&traces, "job");
  job_analyse ("job");
  g_assert_cmpstr (job_get ("out", "findings/0/id"), ==, "exposed-communication");
  assert_contains (job_get ("out", "findings/0/advice"), "a rank that was not captured");
  assert_lacks (test_read (test_path ("out/rank0.json"), "summary.json"), "slow-collective");
}

static void
test_advice_by_kind (void)
{
  static const char *const advice[][2] = { { "broadcast", "only once" },
                                           { "_allgather_base", "Prefetch" } };

  for (gsize i = 0; i < G_N_ELEMENTS (advice); i++) {
    Collective collective = { advice[i][0], "0", "dp", "[0, 1]", 2, (gint64) 900 * MEGABYTE };
    Traces traces = { .n_ranks = 2 };

    for (guint rank = 0; rank < 2; rank++) {
      traces_compute (&traces, rank, 0, 10000);
      traces_communicate (&traces, rank, &collective, 10000, 30000);
    }
    traces_write (&traces, "job");
    job_analyse ("job");
    assert_contains (job_get ("out", "findings/0/advice"), advice[i][1]);
  }
}

static void
test_parallelism (void)
{
  static const struct {
    Collective collective;
    int calls;
    const char *expected;
  } groups[] = {
    { { "allreduce", "1", "EXPERT_DATA_PARALLEL_GROUP", "[0, 8, 16, ..., 312]", 40, 8 },
      1,
      "\"data\",\"size\":40,\"members\":\"0-312:8\"" },
    { { "allreduce", "2", "mesh_tp", "[0, 1]", 2, 8 }, 1, "\"tensor\",\"size\"" },
    { { "allreduce", "3", "undefined", "[0, 1]", 2, MEGABYTE }, 9, "\"tensor\",\"inferred\"" },
    { { "all_to_allv", "4", "undefined", "[0, 1, 5]", 3, MEGABYTE }, 1, "\"expert\",\"inferred\"" },
  };
  Traces traces = { .n_ranks = 320 };

  for (gsize i = 0, start = 0; i < G_N_ELEMENTS (groups); i++)
    for (int call = 0; call < groups[i].calls; call++, start += 20)
      traces_communicate (&traces, 0, &groups[i].collective, (gint64) start, (gint64) start + 10);
  traces_write (&traces, "job");
  job_analyse ("job/rank0.json");
  for (gsize i = 0; i < G_N_ELEMENTS (groups); i++)
    assert_contains (capture_get ("groups"), groups[i].expected);
}

/* Older traces describe a collective only by a range around its launch. */
static void
test_older_trace (void)
{
  Traces traces = { .n_ranks = 8 };

  traces_add (&traces, 0, "user_annotation", "nccl:all_to_all", 0, 50,
              "\"Input Dims\":[[1000,2]],\"Input type\":[\"float\"]");
  traces_add (&traces, 0, "cuda_runtime", "cudaLaunchKernel", 10, 20, "\"correlation\":5");
  traces_add (&traces, 0, "kernel", "ncclKernel_SendRecv(ncclWork)", 30, 37, "\"correlation\":5");
  traces_write (&traces, "job");
  job_analyse ("job/rank0.json");
  assert_contains (test_read (test_path ("out"), "collective_stats.csv"),
                   "\nalltoall,ncclKernel_SendRecv,8,8000,1,7000,1.0,");
}

static void
test_real_bandwidth (void)
{
  const char *sample = test_shared ("samples/kineto/vllm-b200/vllm-b200-tp8-eager.json.gz");

  if (sample == NULL)
    return;
  assert_status (test_profpipe (sample, "-o", "out", "--hooks", "collective-stats"), 0);
  assert_contains (test_read (test_path ("out"), "collective_stats.csv"),
                   ",8,5114880,37,1124446,294.5");
  assert_lacks (test_read (test_path ("out"), "summary.json"), "slow-collective");
}

/* In each of eight steps another rank is 8 ms late for an all-reduce of 0.2 ms. */
static void
test_late_by_turns (void)
{
  Traces traces = { .n_ranks = 4 };

  for (guint rank = 0; rank < 4; rank++) {
    for (gint64 step = 0, start = 0; step < 8; step++, start += 18200) {
      gint64 ready = start + (step % 4 == rank ? 18000 : 10000);

      traces_step (&traces, rank, (int) step + 1, start, start + 18200);
      traces_compute (&traces, rank, start, ready);
      traces_communicate (&traces, rank, &gradients, ready, start + 18200);
    }
  }
  traces_write (&traces, "job");
  job_analyse ("job");
  assert_contains (job_get ("out", "findings/0/advice"), "at different times");
}

/* Without a finding, the screen says why the device may idle, and what it runs. */
static void
test_silence_explained (void)
{
  Traces traces = { .n_ranks = 1 };

  traces_add (&traces, 0, "kernel", "gemm", 0, 75, "\"correlation\":1");
  traces_add (&traces, 0, "kernel", "softmax", 275, 300, "\"correlation\":2");
  traces_write (&traces, "job");
  assert_contains (test_profpipe ("job/rank0.json", "-o", "out").out,
                   "Findings: none\n     The capture has too little work to judge its idle time; "
                   "record several\n     whole steps.\nKernel time: product 75%, softmax 25%\n");
}

static void
test_nothing_compared (void)
{
  test_write ("job/a.folded", "main;f 1\n", -1);
  test_write ("job/b.folded", "main;g 1\n", -1);

  TestResult result = test_profpipe ("job/a.folded", "job/b.folded", "-o", "out");
  assert_status (result, 0);
  assert_contains (result.out, "Nothing could be compared: no capture has a timeline");
  assert_lacks (result.out, "Findings: none");
  assert_contains (test_read (test_path ("out/" CLUSTER), "report.html"), "2 separate captures");
}

static void
test_no_waiting_alone (void)
{
  Traces traces = { .n_ranks = 2 };

  for (guint rank = 0; rank < 2; rank++) {
    traces_compute (&traces, rank, 0, 1000);
    traces_add (&traces, rank, "cuda_runtime", "cudaStreamSynchronize", 500, 1100, "");
    traces_compute (&traces, rank, 1200, 2000);
  }
  traces_write (&traces, "job");
  job_analyse ("job");
  g_assert_cmpstr (job_get ("out", "ranks/0/waiting_ns"), ==, "0");
  g_assert_cmpstr (job_get ("out", "ranks/0/host_ns"), ==, "200000");
}

void
add_group_tests (void)
{
  g_test_add_func ("/cluster/groups/waiting-and-transfer", test_waiting_and_transfer);
  g_test_add_func ("/cluster/groups/merged", test_merged);
  g_test_add_func ("/cluster/groups/merged-without-ranks", test_merged_without_ranks);
  g_test_add_func ("/cluster/groups/member-lists", test_member_lists);
  g_test_add_func ("/cluster/groups/slow-collective", test_slow_collective);
  g_test_add_func ("/cluster/groups/late-call", test_late_call);
  g_test_add_func ("/cluster/groups/advice-by-kind", test_advice_by_kind);
  g_test_add_func ("/cluster/groups/parallelism", test_parallelism);
  g_test_add_func ("/cluster/groups/older-trace", test_older_trace);
  g_test_add_func ("/cluster/groups/real-bandwidth", test_real_bandwidth);
  g_test_add_func ("/cluster/groups/late-by-turns", test_late_by_turns);
  g_test_add_func ("/cluster/groups/silence-explained", test_silence_explained);
  g_test_add_func ("/cluster/groups/nothing-compared", test_nothing_compared);
  g_test_add_func ("/cluster/groups/no-waiting-alone", test_no_waiting_alone);
}
