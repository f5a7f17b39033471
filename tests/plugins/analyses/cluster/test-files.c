/* SPDX-License-Identifier: Apache-2.0 */
#include "job.h"

static void
test_real_ranks (void)
{
  static const char *const files[] = { "cluster_communication.json",
                                       "cluster_communication_matrix.json",
                                       "communication_group.json" };
  const char *sample = test_shared ("samples/ascend/two-ranks");

  if (sample == NULL)
    return;

  TestResult result = test_profpipe (test_format ("%s/captures", sample), "-o", "out");
  const char *expected = test_format ("%s/expected/" CLUSTER, sample),
             *output = test_path ("out/" CLUSTER);
  assert_status (result, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autoptr (JsonNode) theirs = test_read_json (expected, files[i]);
    g_autoptr (JsonNode) ours = test_read_json (output, files[i]);

    g_assert_true (json_node_equal (theirs, ours));
  }
  g_assert_cmpstr (test_read (output, "cluster_step_trace_time.csv"), ==,
                   test_read (expected, "cluster_step_trace_time.csv"));
  g_assert_cmpstr (job_get ("out", "findings/0/evidence/rank"), ==, "5");
  assert_lacks (job_get ("out", "findings"), "slow-rank");
}

static void
test_from_digests (void)
{
  job_write (&(Job){ .n_ranks = 2, .slow_rank = 1, .extra_host = 5000 }, "job");

  TestResult result = test_profpipe ("job");
  assert_status (result, 0);

  const char *output = "job.profpipe", *name = "ncclKernel_AllReduce_RING_LL_Sum_float";
  for (guint rank = 0; rank < 2; rank++) {
    const char *path = test_format ("(0, 1)/step2/%s_1@%s/%u/Communication Time Info/Wait Time(ms)",
                                    name, name, rank);
    const char *wait = job_find (output, "cluster_communication.json", path);

    g_assert_cmpfloat_with_epsilon (g_ascii_strtod (wait, NULL), rank == 0 ? 5 : 0, 0.2);
  }
  g_assert_cmpstr (job_find (output, "communication_group.json", "collective"), ==, "[[0,1]]");

  const char *times = test_read (test_path (output), CLUSTER "/cluster_step_trace_time.csv");
  g_assert_cmpuint (test_count (times, ",rank,1,"), ==, 3);
  assert_contains (times, ",5500.0\r\n");
  g_assert_true (test_exists (test_path (output), "trace-1.json/kernel_stats.csv"));
}

static void
write_result (guint rank, const char *name, const char *text)
{
  test_write (test_format ("out/%u/%s", rank, name), text, -1);
}

/* Ranks 0 and 1 are one stage and 2 and 3 the next; 0-2 and 1-3 are pipelines. The hash of the
 * one-letter id "a" is 97 * 2^32 + 97. */
static void
test_declared_groups (void)
{
  g_autoptr (GString) roster = g_string_new ("{\"captures\":[");

  for (guint rank = 0; rank < 4; rank++) {
    guint64 stage = ('a' + rank / 2) * 0x100000001ULL, pipeline = ('c' + rank % 2) * 0x100000001ULL;

    write_result (rank, "summary.json",
                  "{\"files\":[{\"name\":\"rank_digest.json\"},{\"name\":\"step_trace_time.csv\"},"
                  "{\"name\":\"communication_matrix.json\"}]}");
    write_result (rank, "rank_digest.json", test_format ("{\"rank\":%u}", rank));
    write_result (rank, "step_trace_time.csv",
                  test_format ("Device_id,Step,Computing\n0,7,1%u.5\n", rank));
    write_result (
        rank, "communication_matrix.json",
        test_format (
            "{\"step7\":{\"collective\":{\"allreduce-total@%" G_GUINT64_FORMAT "\":{\"%u-%u\":"
            "{\"Transit Size(MB)\":6,\"Transit Time(ms)\":4}}},\"p2p\":{\"send@%" G_GUINT64_FORMAT
            "\":{}}}}",
            stage, rank % 2, 1 - rank % 2, pipeline));
    write_result (rank, "profiler_metadata.json",
                  "{\"distributed_args\":{\"world_size\":4,\"data_parallel_size\":2,\"pipeline_"
                  "model_parallel_size\":2},"
                  "\"parallel_group_info\":{\"a\":{\"group_name\":\"dp\",\"global_ranks\":[0,1]},"
                  "\"b\":{\"group_name\":\"dp\",\"global_ranks\":[3,2]},\"c\":{\"group_name\":"
                  "\"pp\",\"global_ranks\":[0,2]},"
                  "\"d\":{\"group_name\":\"pp\",\"global_ranks\":[1,3]}}}");
    g_string_append_printf (roster, "%s{\"exit\":0,\"capture\":\"%s\",\"results\":\"../%u\"}",
                            rank > 0 ? "," : "", test_path (test_format ("out/%u", rank)), rank);
  }
  job_run_cluster_step (g_string_append (roster, "]}")->str, "cluster-communication");
  g_assert_cmpstr (job_find ("out", "communication_group.json", "p2p"), ==, "[[0,2],[1,3]]");
  g_assert_cmpstr (
      job_find ("out", "communication_group.json", "comm_group_parallel_info/1/group_id"), ==, "b");
  assert_contains (job_find ("out", "cluster_communication_matrix.json",
                             "(2, 3)/step7/Total Op Info@420906795106/3-2"),
                   "(GB/s)\":1.5");

  const char *times = test_read (test_path ("out"), CLUSTER "/cluster_step_trace_time.csv");
  assert_contains (times, "7,rank,2,12.5,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0,1,0\r\n");
  assert_contains (times, "7,stage,\"(2, 3)\",13.5,");
}

void
add_file_tests (void)
{
  g_test_add_func ("/cluster/files/real-ranks", test_real_ranks);
  g_test_add_func ("/cluster/files/from-digests", test_from_digests);
  g_test_add_func ("/cluster/files/declared-groups", test_declared_groups);
}
