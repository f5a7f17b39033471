/* SPDX-License-Identifier: Apache-2.0 */
#include "trace.h"

static void
assert_blamed (const char *output, guint rank, const char *reason)
{
  g_assert_cmpstr (job_get (output, "findings/0/id"), ==, "slow-rank");
  g_assert_cmpstr (job_get (output, "findings/0/evidence/rank"), ==, test_format ("%u", rank));
  g_assert_cmpstr (job_get (output, "findings/0/evidence/reason"), ==, reason);
  g_assert_cmpuint (test_count (job_get (output, "findings"), "\"slow-rank\""), ==, 1);
}

static void
analyse (const char *folder, const char *output)
{
  TestResult result = test_profpipe (folder, "-o", output, "--hooks", "kernel-stats");

  assert_status (result, 0);
}

static void
test_planted (void)
{
  job_generate ("job", "--plant slow-rank --slow-rank 5 --steps 2 --kernels-per-step 24");
  analyse ("job", "out");
  assert_blamed ("out", 5, "compute");
  g_assert_cmpstr (job_get ("out", "health"), ==, "[]");
  g_assert_cmpstr (job_get ("out", "steps/1/slowest_rank"), ==, "5");
  g_assert_cmpstr (job_get ("out", "devices/7/rank"), ==, "7");
  g_assert_cmpstr (job_get ("out", "slowest_links/7/transport"), ==, "HCCS");
}

static void
test_healthy (void)
{
  job_generate ("job", "--world 4 --steps 3 --kernels-per-step 24");
  job_analyse ("job");
  g_assert_cmpstr (job_get ("out", "findings"), ==, "[]");
  g_assert_cmpstr (job_get ("out", "clocks/aligned_ranks"), ==, "4");
}

/* The rank's own finding is the cause of its delay, and no second loss. */
static void
test_told_once (void)
{
  job_generate ("job", "--world 3 --steps 3 --kernels-per-step 60 --plant host-bound --only-on 1");
  analyse ("job", "out");
  assert_blamed ("out", 1, "host");
  assert_contains (job_get ("out", "findings/0/advice"), "Its own analysis says");
  assert_lacks (job_get ("out", "findings"), "\"host-bound\"");
}

static void
test_reasons (void)
{
  static const char *const reasons[] = { "input", "host", "compute" };

  for (guint i = 0; i < G_N_ELEMENTS (reasons); i++) {
    int delay = g_test_rand_int_range (2000, 20000);
    Job job = { .n_ranks = 2 + i,
                .slow_rank = g_test_rand_int_range (0, (int) i + 2),
                .without_steps = i == 2 };
    const char *output = test_format ("out-%u", i);

    *(i == 0 ? &job.extra_input : i == 1 ? &job.extra_host : &job.extra_compute) = delay;
    job_write (&job, reasons[i]);
    analyse (reasons[i], output);
    assert_blamed (output, job.slow_rank, reasons[i]);
    g_assert_cmpfloat_with_epsilon (
        g_ascii_strtod (job_get (output, "findings/0/recoverable_ns"), NULL), 3000.0 * delay,
        3 * 150000);
  }
}

static void
test_unrelated (void)
{
  job_write (&(Job){ .n_ranks = 2, .extra_compute = 9000, .without_ranks = TRUE }, "job");
  analyse ("job", "out");
  g_assert_cmpstr (job_get ("out", "findings/0/id"), ==, "exposed-communication");
  assert_contains (job_get ("out", "findings/0/advice"), "name them rank0");
  g_assert_null (job_get ("out", "findings/1"));
  assert_contains (job_get ("out", "health"), "no capture records a rank");
}

/* Rank 1 keeps twice the compute of rank 0. That tells nothing if most events were taken out. */
static void
test_thinned (void)
{
  for (int stride = 1; stride <= 100; stride *= 100) {
    Traces traces = { .n_ranks = 2 };
    const char *folder = test_format ("job-%d", stride);

    for (guint rank = 0; rank < 2; rank++) {
      gint64 length = rank == 0 ? 200 : 400;

      traces_step (&traces, rank, 1, 0, 100000);
      for (gint64 i = 0; i < 200; i++) {
        const char *numbers = test_format ("\"Ev Idx\":%d,\"correlation\":%d", (int) i * stride,
                                           (int) i * stride + 1);

        traces_add (&traces, rank, "cpu_op", "aten::mm", i * 10, i * 10 + 5, numbers);
        traces_add (&traces, rank, "cuda_runtime", "cudaLaunchKernel", i * 10 + 1, i * 10 + 2,
                    numbers);
        traces_add (&traces, rank, "kernel", "gemm", 10 + i * length, 10 + (i + 1) * length,
                    numbers);
      }
      traces_communicate (&traces, rank, &gradients, 10 + 200 * length, 100000);
    }
    traces_write (&traces, folder);
    analyse (folder, "out");
    if (stride == 1)
      assert_blamed ("out", 1, "compute");
    else
      g_assert_cmpstr (job_get ("out", "findings"), ==, "[]");
  }
}

/* The tests below hand the cluster step digests of one step of 100 ms. */

typedef struct {
  int compute, exposed; /* milliseconds; the rest is idle */
  int kernels, exit;
  const char *more;
} Digest;

static void
run_digests (const Digest *digests, guint count)
{
  g_autoptr (GString) roster = g_string_new ("{\"captures\":[");

  for (guint i = 0; i < count; i++) {
    const Digest *digest = &digests[i];
    const char *round = test_format (
        "{\"id\":1,\"duration_ns\":100e6,\"compute_ns\":%de6,\"exposed_communication_ns\":%de6,"
        "\"kernels\":%d,\"collectives\":1}",
        digest->compute, digest->exposed, digest->kernels);

    test_write (test_format ("out/%u/summary.json", i),
                "{\"files\":[{\"name\":\"rank_digest.json\"}]}", -1);
    test_write (test_format ("out/%u/rank_digest.json", i),
                test_format ("{\"rank\":%u,\"device\":{},\"whole\":%s,\"steps\":[%s]%s}", i, round,
                             round, digest->more != NULL ? digest->more : ""),
                -1);
    g_string_append_printf (roster, "%s{\"exit\":%d,\"results\":\"../%u\"}", i > 0 ? "," : "",
                            digest->exit, i);
  }
  job_run_cluster_step (g_string_append (roster, "]}")->str, "cluster-report");
}

static void
test_noise (void)
{
  Digest digests[300];

  for (guint i = 0; i < G_N_ELEMENTS (digests); i++) {
    int compute = g_test_rand_int_range (60, 75);

    digests[i] = (Digest){ .compute = compute, .exposed = 95 - compute };
  }
  run_digests (digests, G_N_ELEMENTS (digests));
  g_assert_cmpstr (job_get ("out", "findings"), ==, "[]");

  digests[277] = (Digest){ .compute = 99 };
  run_digests (digests, G_N_ELEMENTS (digests));
  assert_blamed ("out", 277, "compute");
  assert_lacks (job_get ("out", "ranks"), "_ns\":-");
  /* The rank must show in the heat map, though it shares a row with others. */
  assert_contains (test_read (test_path ("out"), CLUSTER "/report.html"), "[92,0,277,1,");
}

static void
test_stages (void)
{
  Digest digests[8];

  for (guint i = 0; i < 8; i++)
    digests[i] = i < 5 ? (Digest){ 40, 55, .kernels = 10 } : (Digest){ 70, 25, .kernels = 20 };
  run_digests (digests, 8);
  g_assert_cmpstr (job_get ("out", "findings"), ==, "[]");

  digests[6] = (Digest){ 90, 5, .kernels = 20 };
  run_digests (digests, 8);
  assert_blamed ("out", 6, "compute");
}

/* A capture that has lost its collectives seems to idle. */
static void
test_damage_is_no_delay (void)
{
  Digest digests[] = { { 50, .exposed = 45 }, { 50, .exposed = 45 }, { 30, .exposed = 2 } };

  run_digests (digests, 3);
  assert_blamed ("out", 2, "host");
  digests[2].exit = 3;
  run_digests (digests, 3);
  g_assert_cmpstr (job_get ("out", "findings"), ==, "[]");
}

static const char *
describe_link (guint peer, const char *group, int milliseconds)
{
  return test_format (
      "{\"peer\":%u,\"group\":\"%s\",\"transport\":\"RDMA\",\"bytes\":1e8,\"total_ns\":%de6,"
      "\"large_bytes\":1e8,\"large_ns\":%de6}",
      peer, group, milliseconds, milliseconds);
}

/* Two rings of four. Both of rank 6's links are slow; the one into it is recorded by rank 5. */
static void
test_link (void)
{
  Digest digests[8];

  for (guint i = 0; i < 8; i++)
    digests[i] = (Digest){ 50, 45,
                           .more = test_format (",\"links\":[%s]",
                                                describe_link ((i + 1) % 4, i < 4 ? "a" : "b",
                                                               i == 5 || i == 6 ? 40 : 10)) };
  run_digests (digests, 8);
  assert_blamed ("out", 6, "link");
  g_assert_cmpstr (job_get ("out", "findings/0/recoverable_ns"), ==, "30000000");
  g_assert_cmpstr (job_get ("out", "slowest_links/0/dst"), ==, "6");
}

static void
test_absent_culprit (void)
{
  static const guint awaited[][2] = { { 5, 5 }, { 1, 2 } };
  Digest digests[2];

  for (guint ring = 0; ring < 2; ring++) {
    for (guint i = 0; i < 2; i++)
      digests[i] = (Digest){ 20, 75,
                             .more = test_format (
                                 ",\"world_size\":8,\"findings\":[{\"id\":\"waits-on-rank\","
                                 "\"recoverable_ns\":70000000,\"evidence\":{\"rank\":%u}}]",
                                 awaited[ring][i]) };
    run_digests (digests, 2);
    g_assert_cmpstr (job_get ("out", "findings/0/evidence/rank"), ==, ring ? "2" : "5");
    g_assert_cmpint (strstr (job_get ("out", "findings/0/advice"), "pass on") != NULL, ==, ring);
  }
}

static void
test_single_sufferer (void)
{
  Digest digests[] = {
    { 50, .exposed = 45 },
    { 50, 45,
      .more = ",\"findings\":[{\"id\":\"memory-growth\",\"title\":\"It "
              "grows\",\"evidence\":{\"bytes_per_step\":7}}]" },
    { 50, .exposed = 45 },
  };

  run_digests (digests, G_N_ELEMENTS (digests));
  g_assert_cmpstr (job_get ("out", "findings/0/title"), ==, "On rank 1: It grows");
  g_assert_cmpstr (job_get ("out", "findings/0/evidence/bytes_per_step"), ==, "7");
}

/* Rank 2 of a ring of four is missing, and rank 1 sends to it and not to rank 3. */
static void
test_no_invented_link (void)
{
  job_generate ("job", "--world 4 --steps 2 --kernels-per-step 24");
  assert_status (test_spawn ((const char *[]){
                     "sh", "-c", "rm -r $(dirname job/*/profiler_info_2.json)", NULL }),
                 0);
  analyse ("job", "out");
  assert_contains (job_get ("out", "slowest_links"), "\"src\":1,\"dst\":2");
  assert_lacks (job_get ("out", "slowest_links"), "\"src\":1,\"dst\":3");
}

/* Rank 1 has the slower host in one of the steps, but not in all of them together. */
static void
test_finding_agrees_with_table (void)
{
  Traces traces = { .n_ranks = 2 };
  static const gint64 idle[2][2] = { { 0, 9000 }, { 3000, 0 } };
  static const Collective all = { "allreduce", "0", "default_pg", "[0, 1]", 2, 8 };

  for (guint rank = 0; rank < 2; rank++) {
    for (gint64 step = 0, start = 0; step < 2; step++, start += 50000) {
      gint64 begun = start + 10 + idle[rank][step], done = begun + (rank == 0 ? 20000 : 40000);

      traces_step (&traces, rank, (int) step, start, start + 50000);
      traces_compute (&traces, rank, start, start + 10);
      traces_compute (&traces, rank, begun, done);
      traces_communicate (&traces, rank, &all, done, start + 50000);
    }
  }
  traces_write (&traces, "job");
  analyse ("job", "out");
  assert_blamed ("out", 1, "compute");
  g_assert_null (job_get ("out", "findings/0/evidence/extra_host_ns"));
}

void
add_finding_tests (void)
{
  g_test_add_func ("/cluster/findings/planted", test_planted);
  g_test_add_func ("/cluster/findings/told-once", test_told_once);
  g_test_add_func ("/cluster/findings/healthy", test_healthy);
  g_test_add_func ("/cluster/findings/reasons", test_reasons);
  g_test_add_func ("/cluster/findings/unrelated", test_unrelated);
  g_test_add_func ("/cluster/findings/thinned", test_thinned);
  g_test_add_func ("/cluster/findings/noise", test_noise);
  g_test_add_func ("/cluster/findings/stages", test_stages);
  g_test_add_func ("/cluster/findings/damage-is-no-delay", test_damage_is_no_delay);
  g_test_add_func ("/cluster/findings/link", test_link);
  g_test_add_func ("/cluster/findings/absent-culprit", test_absent_culprit);
  g_test_add_func ("/cluster/findings/single-sufferer", test_single_sufferer);
  g_test_add_func ("/cluster/findings/no-invented-link", test_no_invented_link);
  g_test_add_func ("/cluster/findings/agrees-with-table", test_finding_agrees_with_table);
}
