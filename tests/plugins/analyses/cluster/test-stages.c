/* SPDX-License-Identifier: Apache-2.0 */
/* Pipelines, and ranks that have kept only summaries. */
#include "trace.h"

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
test_replicas_that_send (void)
{
  Traces traces = { .n_ranks = 4 };
  Collective send = gradients;

  send.kind = "send";
  for (guint rank = 0; rank < 4; rank++) {
    gint64 done = rank == 2 ? 16000 : 10000;

    traces_step (&traces, rank, 1, 0, 27000);
    traces_compute (&traces, rank, 0, done);
    traces_communicate (&traces, rank, &send, done, 26000);
    traces_communicate (&traces, rank, &gradients, 26000, 27000);
  }
  traces_write (&traces, "job");
  job_analyse ("job");
  assert_contains (job_get ("out", "findings"), "\"slow-rank\",\"recoverable_ns\":6000000");
  assert_lacks (job_get ("out", "findings"), "pipeline-imbalance");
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

void
add_stage_tests (void)
{
  g_test_add_data_func ("/cluster/stages/pipeline/declared", "PIPELINE_MODEL_PARALLEL_GROUP",
                        test_pipeline);
  g_test_add_data_func ("/cluster/stages/pipeline/inferred", "undefined", test_pipeline);
  g_test_add_func ("/cluster/stages/replicas-that-send", test_replicas_that_send);
  g_test_add_func ("/cluster/stages/summaries", test_summaries);
  g_test_add_func ("/cluster/stages/real-pipeline", test_real_pipeline);
}
