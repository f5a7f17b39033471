/* SPDX-License-Identifier: Apache-2.0 */
/* The job on one clock: the offsets, the ranks' rows and the Perfetto trace. */
#include "trace.h"

#define N_RANKS 4
#define N_ROUNDS 9
#define ROUND 1000
#define JITTER 4

/* Only pairs of neighbours share a group, so the offsets must be handed on from rank to rank. */
static void
add_chain (Traces *traces, int jitter)
{
  traces->n_ranks = N_RANKS;
  for (guint rank = 0; rank < N_RANKS; rank++) {
    traces->clocks[rank] = (gint64) g_test_rand_int_range (1, 1000) * (rank % 2 ? -7919 : 104729);
    for (gint64 start = 0; start < (gint64) N_ROUNDS * ROUND; start += ROUND) {
      traces_step (traces, rank, (int) (start / ROUND), start, start + ROUND);
      traces_compute (traces, rank, start, start + 500);
      for (guint pair = MAX (rank, 1) - 1; pair <= MIN (rank, N_RANKS - 2); pair++) {
        Collective both = { "allreduce", test_format ("%u", pair),
                            "undefined", test_format ("[%u, %u]", pair, pair + 1),
                            2,           8 };
        gint64 begun = start + 600 + (gint64) pair * 100;

        traces_communicate (traces, rank, &both, begun,
                            begun + 90 + g_test_rand_int_range (0, jitter + 1));
      }
    }
  }
}

static void
write_chain (Traces *traces, int jitter)
{
  add_chain (traces, jitter);
  traces_write (traces, "job");
}

static void
test_clocks (void)
{
  Traces traces = { 0 };

  write_chain (&traces, JITTER);
  job_analyse ("job");
  for (guint rank = 0; rank < N_RANKS; rank++) {
    const char *row = test_format ("rows/%u/", rank);

    g_assert_cmpfloat_with_epsilon (
        to_number (job_get ("out", test_format ("ranks/%u/clock_offset_ns", rank))),
        1000.0 * (double) (traces.clocks[0] - traces.clocks[rank]), 1000.0 * JITTER * rank + 1);
    g_assert_cmpfloat (
        to_number (job_find ("out", "job_timeline.json", test_format ("%sstart_ns", row))), <=,
        2000.0 * JITTER * N_RANKS);
    g_assert_true (g_str_has_prefix (
        job_find ("out", "job_timeline.json", test_format ("%scompute", row)), "9999"));
    assert_contains (job_find ("out", "job_timeline.json", test_format ("%scommunication", row)),
                     "99");
  }
  g_assert_cmpstr (job_get ("out", "clocks/aligned_ranks"), ==, "4");
  g_assert_cmpfloat (to_number (job_get ("out", "clocks/worst_error_ns")), >, 0);
  g_assert_cmpfloat (to_number (job_get ("out", "clocks/error_ns")), <=, 1000 * JITTER);
  assert_contains (test_read (test_path ("out/" CLUSTER), "report.html"), "\"origin_ns\":\"17");
}

/* Rank 1's trace has lost a call, so its later ones have the numbers of others, and its clock is
 * off, so their ends do not pair them either. */
static void
test_mismatched (void)
{
  static const Collective all = { "allreduce", "0", "default_pg", "[0, 1]", 2, 8 };
  Traces traces = { .n_ranks = 2, .clocks = { 0, 777 } };

  for (guint rank = 0; rank < 2; rank++)
    for (gint64 call = rank; call < 9; call++)
      traces_communicate (&traces, rank, &all, call * call * 10000,
                          call * call * 10000 + 100 + call);
  traces_write (&traces, "job");
  job_analyse ("job");
  g_assert_cmpstr (job_get ("out", "clocks/unaligned_ranks"), ==, "0,1");
  g_assert_null (job_get ("out", "groups/0/last_rank"));
  assert_contains (job_get ("out", "health"), "its clock is not aligned");
}

/* Ranks 1 to 3 must be there with two steps, on one clock. */
static void
assert_three_ranks (const char *path, const char *names)
{
  g_autofree char *node = g_find_program_in_path ("node");
  if (node == NULL || g_getenv ("PERFETTO_DIST") == NULL) {
    g_test_skip ("needs node, and Perfetto's engine in PERFETTO_DIST");
    return;
  }

  const char *kernels =
      "select count(*) || ' kernels at ' || count(distinct ts) || ' times on ' || "
      "count(distinct track_id) || ' tracks' found from slice where name = 'gemm' and dur = 500000";
  TestResult result = test_spawn ((const char *[]){
      "node", g_test_get_filename (G_TEST_DIST, "tools/perfetto_query.cjs", NULL), path, kernels,
      "select group_concat(distinct substr(name, 1, 6)) ranks from process where name like 'Rank%'",
      "select count(*) || ' errors' errors from stats where value > 0 and severity != 'info'",
      NULL });
  assert_status (result, 0);
  assert_contains (result.out, "6 kernels at 2 times on 3 tracks");
  assert_contains (result.out, names);
  assert_contains (result.out, "0 errors");
}

static void
test_perfetto (void)
{
  Traces traces = { 0 };

  write_chain (&traces, 0);

  TestResult wrong =
      test_profpipe ("job", "-o", "out", "--hooks", "perfetto", "--set", "perfetto.ranks=3-1");
  assert_status (wrong, 2);
  assert_contains (wrong.err, "such as 0,4-7");
  g_assert_false (test_exists (test_path ("."), "out"));
  assert_status (
      test_profpipe ("job", "-o", "out", "--hooks", "perfetto", "--set", "perfetto.ranks=9"), 1);
  assert_status (test_profpipe ("job", "-o", "out", "--hooks", "perfetto", "--steps", "2,3",
                                "--set", "perfetto.ranks=1-3", "--set", "perfetto.compress=true"),
                 0);
  g_assert_true (test_exists (test_path ("out/" CLUSTER), "trace.pftrace"));
  assert_three_ranks ("out/" CLUSTER "/trace.pftrace", "Rank 1,Rank 2,Rank 3");
}

static void
test_merged_perfetto (void)
{
  Traces traces = { 0 };

  add_chain (&traces, 0);
  traces_write_merged (&traces, "merged.json");
  assert_status (test_profpipe ("merged.json", "-o", "out", "--hooks", "perfetto", "--set",
                                "perfetto.ranks=9"),
                 1);
  assert_status (test_profpipe ("merged.json", "-o", "out", "--hooks", "perfetto", "--steps", "2,3",
                                "--set", "perfetto.ranks=1-3"),
                 0);
  assert_three_ranks ("out/trace.pftrace", "");
}

static void
test_unaligned_perfetto (void)
{
  Traces traces = { .n_ranks = 2 };

  for (guint rank = 0; rank < traces.n_ranks; rank++)
    traces_compute (&traces, rank, 100, 600);
  traces_write (&traces, "job");
  assert_status (test_profpipe ("job", "-o", "out", "--hooks", "perfetto"), 0);
  assert_contains (job_get ("out", "health/0/problem"), "keep their own clocks: 0,1");
}

void
add_timeline_tests (void)
{
  g_test_add_func ("/cluster/timeline/clocks", test_clocks);
  g_test_add_func ("/cluster/timeline/mismatched", test_mismatched);
  g_test_add_func ("/cluster/timeline/perfetto", test_perfetto);
  g_test_add_func ("/cluster/timeline/merged-perfetto", test_merged_perfetto);
  g_test_add_func ("/cluster/timeline/unaligned-perfetto", test_unaligned_perfetto);
}
