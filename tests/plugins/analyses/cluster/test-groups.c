/* SPDX-License-Identifier: Apache-2.0 */
/* Groups, stages, bandwidth, and ranks that are merged or have only summaries. */
#include "trace.h"

#define MEGABYTE 1000000

static const Collective gradients = { "allreduce",    "0", "default_pg",
                                      "[0, 1, 2, 3]", 4,   20 * MEGABYTE };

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

/* Ranks 0 and 1 are the first stage. `extra` is what rank 3 computes beyond its peer. */
static void
write_pipeline (const char *purpose, gint64 second, gint64 extra)
{
  Traces traces = { .n_ranks = 4 };
  gint64 end = 20000 + second + extra;

  for (guint rank = 0; rank < 4; rank++) {
    Collective send = {
      "send", rank % 2 ? "2" : "1", purpose, rank % 2 ? "[1, 3]" : "[0, 2]", 2, 8
    };
    Collective receive = send;
    gint64 done = 10000 + second + (rank % 2 ? extra : 0);

    receive.kind = "recv";
    traces_step (&traces, rank, 1, 0, end + 100);
    if (rank < 2) {
      traces_compute (&traces, rank, 0, 9990);
      traces_communicate (&traces, rank, &send, 9990, 10000);
      traces_communicate (&traces, rank, &receive, 10000, done + 10);
      traces_compute (&traces, rank, done + 10, done + 10000);
    } else {
      traces_communicate (&traces, rank, &receive, 0, 10000);
      traces_compute (&traces, rank, 10000, done);
      traces_communicate (&traces, rank, &send, done, done + 10);
    }
    traces_communicate (&traces, rank, &gradients, done + (rank < 2 ? 10000 : 10), end + 100);
  }
  traces_write (&traces, "job");
  job_analyse ("job");
}

static void
test_pipeline (gconstpointer purpose)
{
  write_pipeline (purpose, 50000, 0);
  g_assert_cmpstr (job_get ("out", "findings/0/id"), ==, "pipeline-imbalance");
  g_assert_cmpstr (job_get ("out", "findings/0/recoverable_ns"), ==, "30020000");
  assert_contains (job_get ("out", "findings/0/evidence"), "\"stage\":1,\"stage_ranks\":\"2,3\"");
  g_assert_cmpstr (job_get ("out", "findings/0/evidence/bubble_ns"), ==, "50020000");
  assert_lacks (job_get ("out", "findings"), "slow-rank");
  assert_contains (test_read (test_path ("out/" CLUSTER), "cluster_step_trace_time.csv"),
                   ",50010.0,");

  write_pipeline (purpose, 20000, 0);
  assert_lacks (job_get ("out", "findings"), "pipeline-imbalance");
  assert_contains (job_get ("out", "findings/0/advice"), "micro-batches");

  write_pipeline (purpose, 20000, 30000);
  g_assert_cmpstr (job_get ("out", "findings/0/id"), ==, "slow-rank");
  g_assert_cmpstr (job_get ("out", "findings/0/evidence/rank"), ==, "3");
  assert_lacks (job_get ("out", "findings"), "pipeline-imbalance");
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
test_summaries (void)
{
  for (guint rank = 0; rank < 2; rank++) {
    const char *folder = test_format ("job/rank%u_ascend_pt", rank);
    int exposed = rank == 0 ? 61 : 1;

    test_write (test_format ("%s/profiler_info_%u.json", folder, rank), "{\"config\":{}}", -1);
    test_write (test_format ("%s/ASCEND_PROFILER_OUTPUT/step_trace_time.csv", folder),
                test_format ("Step,Computing,Communication(Not Overlapped),Communication,Free\n"
                             "5,%d000,%d000,%d000,1000\n",
                             99 - exposed, exposed, exposed),
                -1);
    test_write (test_format ("%s/ASCEND_PROFILER_OUTPUT/communication.json", folder),
                test_format ("{\"step5\":{\"collective\":{\"hcom_allReduce__123_0_1@9123\":{"
                             "\"Communication Time Info\":{\"Start Timestamp(us)\":%d000.5,"
                             "\"Elapse Time(ms)\":%d}}}}}",
                             100 - exposed, exposed),
                -1);
  }
  job_analyse ("job");
  assert_contains (job_get ("out", "findings/0"), "\"slow-rank\",\"recoverable_ns\":60000000");
  g_assert_cmpstr (job_get ("out", "findings/0/evidence/rank"), ==, "1");
  g_assert_cmpstr (job_get ("out", "groups/0/last_rank"), ==, "1");
  g_assert_cmpstr (job_get ("out", "devices/0/span_ns"), ==, "100000000");
  assert_contains (test_read (test_path ("out/" CLUSTER), "cluster_step_trace_time.csv"),
                   "5,rank,1,98000.0,");

  test_write ("job/rank0_ascend_pt/ASCEND_PROFILER_OUTPUT/step_trace_time.csv",
              "Step,Computing\n5,many\n", -1);
  TestResult result = test_profpipe ("job/rank0_ascend_pt", "-o", "alone");
  assert_status (result, 1);
  assert_contains (result.err, "no readable step");
}

static void
test_real_pipeline (void)
{
  const char *sample = test_shared ("samples/ascend/db-pipeline-summaries");

  if (sample == NULL)
    return;
  job_analyse (sample);
  g_assert_cmpstr (job_get ("out", "findings/0/id"), ==, "pipeline-imbalance");
  g_assert_cmpstr (job_get ("out", "findings/0/evidence/stage"), ==, "1");
  g_assert_cmpstr (job_get ("out", "findings/0/evidence/bubble_ns"), ==, "313877800");
  assert_contains (job_get ("out", "groups"), "\"dp_cp\",\"parallelism\":\"data\"");
  g_assert_cmpfloat (to_number (job_get ("out", "clocks/error_ns")), <, 10000);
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
  g_test_add_func ("/cluster/groups/slow-collective", test_slow_collective);
  g_test_add_func ("/cluster/groups/late-call", test_late_call);
  g_test_add_func ("/cluster/groups/advice-by-kind", test_advice_by_kind);
  g_test_add_data_func ("/cluster/groups/pipeline/declared", "PIPELINE_MODEL_PARALLEL_GROUP",
                        test_pipeline);
  g_test_add_data_func ("/cluster/groups/pipeline/inferred", "undefined", test_pipeline);
  g_test_add_func ("/cluster/groups/parallelism", test_parallelism);
  g_test_add_func ("/cluster/groups/older-trace", test_older_trace);
  g_test_add_func ("/cluster/groups/summaries", test_summaries);
  g_test_add_func ("/cluster/groups/real-pipeline", test_real_pipeline);
  g_test_add_func ("/cluster/groups/real-bandwidth", test_real_bandwidth);
  g_test_add_func ("/cluster/groups/nothing-compared", test_nothing_compared);
  g_test_add_func ("/cluster/groups/no-waiting-alone", test_no_waiting_alone);
}
