/* SPDX-License-Identifier: Apache-2.0 */
/* What filled the device's wait for its host, and the advice that fits. */
#include "scene.h"

#include <string.h>

#define PERIOD (20 * MS)

/* A step in which the host needs 15 ms before it launches a kernel of 5 ms. */
static void
add_slow_step (Scene *scene, gint64 start)
{
  ADD (scene, STEP, thread, "step", start, start + PERIOD);
  scene_launch (scene, "gemm", start + 15 * MS - 1, start + 15 * MS, start + PERIOD);
}

static const char *
get_advice (JsonNode *summary)
{
  return text (summary, "findings.0.advice");
}

/* What the closing screen says under "Findings: none". */
static const char *
get_excuse (JsonNode *summary)
{
  for (guint i = 0; i < length (summary, "not_analysed"); i++)
    if (g_str_equal (text (summary, test_format ("not_analysed.%u.analysis", i)), "host-bound"))
      return text (summary, test_format ("not_analysed.%u.reason", i));
  return "";
}

static void
test_blocking_calls (void)
{
  static const struct {
    ProfpipeRole role;
    gboolean elsewhere;
    const char *name, *call, *cure;
  } cases[] = {
    { PROFPIPE_ROLE_RUNTIME, FALSE, "hipFree", "hipFree", "caching allocator" },
    { PROFPIPE_ROLE_RUNTIME, FALSE, "AscendCL@aclopCompileAndExecute", "aclopCompileAndExecute",
      "jit_compile=False" },
    { PROFPIPE_ROLE_WAIT, FALSE, "cudaMemcpy", "cudaMemcpy", "pinned" },
    { PROFPIPE_ROLE_ANNOTATION, TRUE, "GC", "GC", "gc.freeze" },
    { PROFPIPE_ROLE_ANNOTATION, TRUE, "gloo:all_reduce", "gloo:all_reduce", "own backend" },
    { PROFPIPE_ROLE_FRAME, FALSE, "<built-in function sleep>", "<built-in function sleep>",
      "too little load" },
    { PROFPIPE_ROLE_ANNOTATION, FALSE, "_compile.compile_inner (dynamo_timed)",
      "_compile.compile_inner (dynamo_timed)", "keep shapes fixed" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Scene) scene = scene_new ();

    for (gint64 start = 0; start < 6 * PERIOD; start += PERIOD) {
      add_slow_step (scene, start);
      scene_add (scene, cases[i].role, cases[i].elsewhere ? scene->helper : scene->thread,
                 cases[i].name, start + MS, start + 14 * MS);
    }
    JsonNode *summary = scene_analyse (scene);
    g_assert_cmpstr (finding_ids (summary), ==, "host-bound");
    assert_text (summary, "findings.0.evidence.call", cases[i].call);
    assert_number (summary, "findings.0.evidence.named_ns", 5 * (13 * MS));
    assert_number (summary, "findings.0.evidence.start_ns", PERIOD + MS);
    assert_number (summary, "findings.0.evidence.end_ns", PERIOD + 14 * MS);
    assert_contains (get_advice (summary), cases[i].cure);
  }
}

/* A collective that runs beside a busy thread does not hold it up. */
static void
test_collective_beside (void)
{
  g_autoptr (Scene) scene = scene_new ();

  for (gint64 start = 0; start < 3 * PERIOD; start += PERIOD) {
    add_slow_step (scene, start);
    ADD (scene, ANNOTATION, helper, "gloo:all_reduce", start, start + 14 * MS);
    ADD (scene, OPERATOR, thread, "sort", start, start + 14 * MS);
  }
  JsonNode *summary = scene_analyse (scene);
  assert_text (summary, "findings.0.evidence.operator", "sort");
  g_assert_null (find (summary, "findings.0.evidence.call"));
}

static void
test_collectives_without_device (void)
{
  g_autoptr (Scene) scene = scene_new ();

  ADD (scene, STEP, thread, "Step#1", 100 * MS, 200 * MS);
  ADD (scene, OPERATOR, thread, "aten::mm", 100 * MS, 150 * MS);
  ADD (scene, ANNOTATION, helper, "gloo:all_reduce", 0, 120 * MS);
  JsonNode *summary = scene_analyse (scene);
  g_assert_cmpstr (finding_ids (summary), ==, "exposed-communication");
  assert_contains (text (summary, "findings.0.title"), "100 ms (50% of the time)");
}

/* Random nests of operators and frames, over random gaps. */
static void
test_no_place_is_overcharged (void)
{
  for (guint32 seed = 0; seed < 20; seed++) {
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);
    g_autoptr (Scene) scene = scene_new ();
    g_autoptr (ProfpipeIntervals) waits = profpipe_intervals_new ();
    gint64 ran[2][3] = { 0 }, end = 0;

    for (int i = 0; i < 30; i++) {
      gint64 launched = end + g_rand_int_range (random, -200, 900) * US;
      gint64 start = MAX (launched + 20 * US, end);

      if (i > 0)
        profpipe_intervals_add (waits, end, launched + 1);
      end = start + g_rand_int_range (random, 1, 300) * US;
      scene_launch (scene, "k", launched, start, end);
    }
    for (int layer = 0; layer < 2; layer++) {
      for (gint64 start = 0; start < end;) {
        gint64 stop = start + g_rand_int_range (random, 4, 700) * US;
        gint64 quarter = (stop - start) / 4;
        ProfpipeRole role = layer == 0 ? PROFPIPE_ROLE_OPERATOR : PROFPIPE_ROLE_FRAME;
        int outer = g_rand_int_range (random, 0, 2);
        gint64 inner = profpipe_intervals_measure (waits, start + quarter, stop - quarter);

        scene_add (scene, role, scene->thread, "2.py(1): f", start + quarter, stop - quarter);
        scene_add (scene, role, scene->thread, test_format ("%d.py(1): f", outer), start, stop);
        ran[layer][2] += inner;
        ran[layer][outer] += profpipe_intervals_measure (waits, start, stop) - inner;
        start = stop + g_rand_int_range (random, 0, 100) * US;
      }
    }

    JsonNode *summary = scene_analyse (scene);
    for (guint i = 0; i < length (summary, "idle.top_places"); i++) {
      JsonNode *place = find (summary, test_format ("idle.top_places.%u", i));

      for (int layer = 0; layer < 2; layer++) {
        const char *key = layer == 0 ? "operator" : "source";

        if (find (place, key) != NULL)
          ran[layer][*text (place, key) - '0'] -= number (place, "total_ns");
      }
    }
    assert_number (summary, "idle.causes.host_ns", profpipe_intervals_measure (waits, 0, end));
    for (int i = 0; i < 6; i++)
      g_assert_cmpint (ran[i / 3][i % 3], ==, 0);
  }
}

/* Eight steps of 10 ms, with a stall of 100 ms in those of a set. */
static void
test_one_off_stalls (void)
{
  static const struct {
    guint stalled;
    const char *ids, *advice;
  } cases[] = {
    { 1, "warm-up", "first use" },
    { 1 | 2, "warm-up", "first use" },
    { 1 << 6, "warm-up", "only once" },
    { 1 << 2 | 1 << 6, "host-bound", "pauses for long" },
    { 0xff, "host-bound", "pauses for long" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Scene) scene = scene_new ();
    gint64 now = 0;

    for (guint step = 0; step < 8; step++) {
      gint64 start = now, stall = cases[i].stalled & 1U << step ? 100 * MS : 0;

      scene_launch (scene, "a", now - 1, now, now + 5 * MS);
      ADD (scene, OPERATOR, thread, "convolution", now + 5 * MS, now + 5 * MS + stall);
      now += 10 * MS + stall;
      scene_launch (scene, "b", now - 5 * MS - 1, now - 5 * MS, now);
      ADD (scene, STEP, thread, "step", start, now);
    }
    JsonNode *summary = scene_analyse (scene);
    g_assert_cmpstr (finding_ids (summary), ==, cases[i].ids);
    assert_text (summary, "findings.0.evidence.operator", "convolution");
    assert_contains (get_advice (summary), cases[i].advice);
  }
}

static void
test_graph_capture (void)
{
  g_autoptr (Scene) scene = scene_new ();

  scene_launch (scene, "fill", 0, 10, 1 * MS);
  ADD (scene, RUNTIME, thread, "hipStreamBeginCapture", 1 * MS, 2 * MS);
  ADD (scene, OPERATOR, thread, "forward", 2 * MS, 48 * MS);
  ADD (scene, RUNTIME, thread, "hipStreamEndCapture", 48 * MS, 50 * MS);
  scene_launch (scene, "copy", 50 * MS - 1, 50 * MS, 51 * MS);
  JsonNode *summary = scene_analyse (scene);
  g_assert_cmpstr (finding_ids (summary), ==, "warm-up");
  assert_number (summary, "findings.0.recoverable_ns", 49 * MS);
  assert_text (summary, "findings.0.evidence.operator", "forward");
  assert_contains (get_advice (summary), "by design");
}

/* The device waits 3 ms for a batch in each step, whichever way its clock is off. */
static void
test_clocks (void)
{
  for (gint64 offset = -2 * MS; offset <= 2 * MS; offset += 2 * MS) {
    g_autoptr (Scene) scene = scene_new ();

    for (gint64 start = PERIOD; start < 6 * PERIOD; start += PERIOD) {
      ADD (scene, STEP, thread, "step", start, start + PERIOD);
      ADD (scene, DATA, thread, "fetch", start, start + 3 * MS);
      scene_launch (scene, "gemm", start + 3 * MS, start + 3 * MS + 10 + offset,
                    start + PERIOD + offset);
      ADD (scene, WAIT, thread, "synchronise", start + 4 * MS, start + PERIOD);
    }
    JsonNode *summary = scene_analyse (scene);
    g_assert_cmpstr (finding_ids (summary), ==, "input-bound");
    assert_near (summary, "findings.0.recoverable_ns", 12 * MS, US);
    g_assert_cmpuint (length (summary, "health"), ==, offset != 0);
    if (offset != 0)
      assert_near (summary, offset < 0 ? "idle.clock_early_ns" : "idle.clock_late_ns", 2 * MS, US);
  }
}

/* A hundred kernels of 20 µs, one every 100 µs. */
static void
test_advice_fits (void)
{
  static const struct {
    const char *range;
    gboolean frames;
    const char *said, *unsaid;
  } cases[] = {
    { "Model", FALSE, "compile or capture", "with_stack" },
    { "Torch-Compiled Region: 0/0", FALSE, "already compiled", "compile or" },
    { "Model", TRUE, "inflates", "record Python stacks" },
    { NULL, FALSE, "record Python stacks", "inflates" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Scene) scene = scene_new ();

    ADD (scene, OPERATOR, thread, cases[i].range != NULL ? cases[i].range : "Add", 0,
         cases[i].range != NULL ? 10 * MS : US);
    for (gint64 start = 0; start < 10 * MS; start += 100 * US) {
      scene_launch (scene, "k", start + 70 * US, start + 80 * US, start + 100 * US);
      for (gint64 at = start; cases[i].frames && at < start + 70 * US; at += 5 * US)
        ADD (scene, FRAME, thread, "model.py(3): f", at, at + US);
    }
    JsonNode *summary = scene_analyse (scene);
    assert_contains (get_advice (summary), cases[i].said);
    g_assert_null (strstr (get_advice (summary), cases[i].unsaid));
  }
}

/* Batches of one kernel with a synchronisation after each; only marked steps make it a program. */
static void
test_benchmark (void)
{
  for (int with_steps = 0; with_steps <= 1; with_steps++) {
    g_autoptr (Scene) scene = scene_new ();

    for (gint64 start = 0; start < 30 * MS; start += 5 * MS) {
      for (gint64 i = 0; i < 10; i++)
        scene_launch (scene, "add", start + i - 1, start + i * 100 * US,
                      start + (i + 1) * 100 * US);
      ADD (scene, WAIT, thread, "synchronise", start + 20, start + MS + US);
      if (with_steps)
        ADD (scene, STEP, thread, "step", start, start + 5 * MS);
    }
    JsonNode *summary = scene_analyse (scene);
    g_assert_cmpstr (finding_ids (summary), ==, with_steps ? "host-bound" : "");
    if (!with_steps)
      assert_contains (get_excuse (summary), "taken for a benchmark");
  }
}

/* Steps of 400 us, half of it idle: before each of ten kernels, or all at the turn. */
static void
test_tiny_steps (void)
{
  for (int at_turn = 0; at_turn <= 1; at_turn++) {
    g_autoptr (Scene) scene = scene_new ();

    for (gint64 step = 0; step < 4; step++) {
      gint64 start = step * 400 * US;

      ADD (scene, STEP, thread, "step", start, start + 400 * US);
      for (gint64 i = 0; i < 10; i++) {
        gint64 time = start + (at_turn ? 200 + i * 20 : 20 + i * 40) * US;

        scene_launch (scene, "add", time - 1, time, time + 20 * US);
      }
    }
    JsonNode *summary = scene_analyse (scene);
    g_assert_cmpstr (finding_ids (summary), ==, at_turn ? "" : "host-bound");
    if (at_turn)
      assert_contains (get_excuse (summary), "only 150 µs in each round");
    else
      g_assert_cmpstr (get_excuse (summary), ==, "");
  }
}

static void
test_lone_host (void)
{
  g_autoptr (Scene) scene = scene_new ();

  ADD (scene, OPERATOR, thread, "relu", 0, MS);
  ADD (scene, OPERATOR, thread, "conv", MS, 4 * MS);
  ADD (scene, OPERATOR, thread, "relu", 4 * MS, 5 * MS);
  assert_contains (get_excuse (scene_analyse (scene)), "conv takes most time (3.00 ms)");
}

static void
test_lone_compilation (void)
{
  for (gint64 compiled = 4 * MS; compiled <= 6 * MS; compiled += 2 * MS) {
    g_autoptr (Scene) scene = scene_new ();

    ADD (scene, STEP, thread, "step", 0, 10 * MS);
    ADD (scene, OPERATOR, thread, "_compile.compile_inner (dynamo_timed)", 0, compiled);
    g_assert_cmpstr (finding_ids (scene_analyse (scene)), ==, compiled > 5 * MS ? "warm-up" : "");
  }
}

/* In the only step, the first of three calls takes 100 ms, and the others 1 ms or as long. */
static void
test_first_call (void)
{
  for (gint64 later = MS; later <= 100 * MS; later *= 100) {
    g_autoptr (Scene) scene = scene_new ();
    gint64 now = 0;

    for (int call = 0; call < 3; call++) {
      gint64 end = now + (call == 0 ? 100 * MS : later);
      guint32 user = ADD (scene, OPERATOR, thread, "add", now, end);

      profpipe_links_add (scene->operators, user,
                          scene_launch (scene, "add", end - 2, end, end + US), end - 2);
      now = end;
    }
    ADD (scene, STEP, thread, "step", 0, now);
    assert_text (scene_analyse (scene), "findings.0.id", later == MS ? "warm-up" : "host-bound");
  }
}

static void
test_unrecorded_stall (void)
{
  g_autoptr (Scene) scene = scene_new ();

  scene_launch (scene, "fill", 0, 10, MS);
  ADD (scene, RUNTIME, thread, "cudaMalloc", MS, 2 * MS);
  for (gint64 start = 50 * MS; start < 60 * MS; start += MS)
    scene_launch (scene, "gemm", 50 * MS - 1, start, start + MS);
  JsonNode *summary = scene_analyse (scene);
  g_assert_cmpstr (finding_ids (summary), ==, "warm-up");
  assert_contains (get_advice (summary), "Most of this time passes between the runtime's calls");
}

/* One call gives two kernels, with 50 ms between them. */
static void
test_hole_in_replay (void)
{
  for (int is_graph = 0; is_graph < 2; is_graph++) {
    g_autoptr (Scene) scene = scene_new ();
    guint32 call = ADD (scene, RUNTIME, thread, is_graph ? "cudaGraphLaunch" : "launch", 0, US);

    for (gint64 start = US; start < 60 * MS; start += 51 * MS)
      profpipe_links_add (scene->launches, call,
                          ADD (scene, COMPUTE, stream, "gemm", start, start + MS), 0);
    JsonNode *summary = scene_analyse (scene);
    g_assert_cmpstr (finding_ids (summary), ==, "device-stalls");
    assert_contains (get_advice (summary), is_graph ? "without graphs" : "nothing else uses");
  }
}

/* Each fetch takes 50 ms, and the first convolution 100 ms more. */
static void
test_cold_start_with_slow_loader (void)
{
  g_autoptr (Scene) scene = scene_new ();
  gint64 now = 0;

  for (int step = 0; step < 8; step++) {
    gint64 fetched = now + 50 * MS, ready = fetched + MS + (step == 0 ? 100 * MS : 0);

    ADD (scene, DATA, thread, "fetch", now, fetched);
    scene_launch (scene, "cast", fetched - 1, fetched, fetched + MS);
    scene_launch (scene, "conv", ready - 1, ready, ready + 10 * MS);
    now = ready + 10 * MS;
  }
  g_assert_cmpstr (finding_ids (scene_analyse (scene)), ==, "input-bound warm-up");
}

static void
test_work_on_host (void)
{
  g_autoptr (Scene) scene = scene_new ();

  for (gint64 start = 0; start < 3 * PERIOD; start += PERIOD) {
    add_slow_step (scene, start);
    ADD (scene, OPERATOR, thread, "aten::normal_", start, start + 14 * MS);
  }
  assert_contains (get_advice (scene_analyse (scene)), "make them on the device");
}

static void
test_stalls_anywhere (void)
{
  for (int n_names = 2; n_names <= 12; n_names += 10) {
    g_autoptr (Scene) scene = scene_new ();

    for (int step = 0; step < 12; step++) {
      add_slow_step (scene, step * PERIOD);
      ADD (scene, OPERATOR, thread, test_format ("view%d", step % n_names), step * PERIOD,
           step * PERIOD + 14 * MS);
    }
    assert_contains (get_advice (scene_analyse (scene)),
                     n_names > 2 ? "losing its core" : "make that code faster");
  }
}

/* One kernel of 8 us, which the host issues every 7 or 10 us. */
static void
test_slow_loop (void)
{
  for (gint64 period = 7 * US; period <= 10 * US; period += 3 * US) {
    g_autoptr (Scene) scene = scene_new ();

    for (gint64 i = 0; i < 700; i++) {
      gint64 start = i * MAX (period, 8 * US) + 10;

      scene_launch (scene, "relu", i * period, start, start + 8 * US);
    }
    g_assert_cmpstr (finding_ids (scene_analyse (scene)), ==, period > 8 * US ? "host-bound" : "");
  }
}

/* The pauses between a benchmark's batches do not dilute what it loses within them. */
static void
test_short_kernels_in_batches (void)
{
  g_autoptr (Scene) scene = scene_new ();

  for (gint64 start = 0; start < 20 * MS; start += 4 * MS) {
    for (gint64 i = 0; i < 100; i++)
      scene_launch (scene, "mul", start + i - 1, start + i * 7 * US, start + (i * 7 + 3) * US);
    ADD (scene, WAIT, thread, "synchronise", start + 200, start + 700 * US);
  }
  g_assert_cmpstr (finding_ids (scene_analyse (scene)), ==, "short-kernels");
}

/* A copy has no launch. It came late unless the kernel after it had been launched already. */
static void
test_unlinked_copy (void)
{
  for (int is_ahead = 0; is_ahead <= 1; is_ahead++) {
    g_autoptr (Scene) scene = scene_new ();

    scene_launch (scene, "first", 0, 10, 1 * MS);
    ADD (scene, OPERATOR, thread, "on the host", 1 * MS, 9 * MS);
    ADD (scene, COPY, stream, "copy", 9 * MS, 10 * MS);
    scene_launch (scene, "second", is_ahead ? 20 : 10 * MS - 10, 10 * MS, 11 * MS);

    JsonNode *summary = scene_analyse (scene);
    assert_number (summary, is_ahead ? "idle.causes.unknown_ns" : "idle.causes.host_ns", 8 * MS);
    if (!is_ahead)
      assert_text (summary, "findings.0.evidence.operator", "on the host");
  }
}

/* Steps of 1 ms that lose two fifths: at their turn alone, or before each of forty kernels. */
static void
test_short_steps (void)
{
  for (gint64 n_kernels = 1; n_kernels <= 40; n_kernels *= 40) {
    g_autoptr (Scene) scene = scene_new ();
    gint64 period = MS / n_kernels;

    for (gint64 start = 0; start < 10 * MS; start += period) {
      if (start % MS == 0)
        ADD (scene, STEP, thread, "step", start, start + MS);
      scene_launch (scene, "k", start + period * 2 / 5 - 1, start + period * 2 / 5, start + period);
    }
    g_assert_cmpstr (finding_ids (scene_analyse (scene)), ==, n_kernels > 1 ? "host-bound" : "");
  }
}

static void
test_advice_on_collectives (void)
{
  static const struct {
    const char *name;
    gint64 first; /* how many times longer than the others the first call takes */
    gboolean with_peer;
    const char *said, *unsaid;
  } cases[] = {
    { "hcom_broadcast_", 1, FALSE, "broadcast_buffers", "bucket" },
    { "hcom_allReduce_", 1, FALSE, "already split up", "bucket" },
    { "hcom_allReduce_", 20, FALSE, "comes late", "send less" },
    { "ncclDevKernel_AllGather", 1, TRUE, "prefetch", "all ranks" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Scene) scene = scene_new ();
    gint64 now = 0;

    ADD (scene, STEP, thread, "step", 0, MS);
    ADD (scene, OPERATOR, helper, "autograd::engine::evaluate_function: MmBackward0", 0, US);
    for (int call = 0; call < 6; call++) {
      gint64 start = now + MS;

      ADD (scene, COMPUTE, stream, "gemm", now, start);
      now = start + 5 * MS * (call == 0 ? cases[i].first : 1);
      ADD (scene, COMMUNICATION, side, cases[i].name, start, now);
    }
    if (cases[i].with_peer)
      ADD (scene, COMMUNICATION, remote, cases[i].name, 0, US);
    JsonNode *summary = scene_analyse (scene);
    assert_text (summary, "findings.0.evidence.collective", cases[i].name);
    assert_contains (get_advice (summary), cases[i].said);
    g_assert_null (strstr (get_advice (summary), cases[i].unsaid));
  }
}

void
add_host_tests (void)
{
  g_test_add_func ("/analysis/host/blocking-calls", test_blocking_calls);
  g_test_add_func ("/analysis/host/collective-beside", test_collective_beside);
  g_test_add_func ("/analysis/host/collectives-without-device", test_collectives_without_device);
  g_test_add_func ("/analysis/host/no-place-is-overcharged", test_no_place_is_overcharged);
  g_test_add_func ("/analysis/host/one-off-stalls", test_one_off_stalls);
  g_test_add_func ("/analysis/host/graph-capture", test_graph_capture);
  g_test_add_func ("/analysis/host/clocks", test_clocks);
  g_test_add_func ("/analysis/host/advice-fits", test_advice_fits);
  g_test_add_func ("/analysis/host/short-steps", test_short_steps);
  g_test_add_func ("/analysis/host/benchmark", test_benchmark);
  g_test_add_func ("/analysis/host/tiny-steps", test_tiny_steps);
  g_test_add_func ("/analysis/host/lone-host", test_lone_host);
  g_test_add_func ("/analysis/host/cold-start-with-slow-loader", test_cold_start_with_slow_loader);
  g_test_add_func ("/analysis/host/lone-compilation", test_lone_compilation);
  g_test_add_func ("/analysis/host/first-call", test_first_call);
  g_test_add_func ("/analysis/host/unrecorded-stall", test_unrecorded_stall);
  g_test_add_func ("/analysis/host/hole-in-replay", test_hole_in_replay);
  g_test_add_func ("/analysis/host/work-on-host", test_work_on_host);
  g_test_add_func ("/analysis/host/stalls-anywhere", test_stalls_anywhere);
  g_test_add_func ("/analysis/host/slow-loop", test_slow_loop);
  g_test_add_func ("/analysis/host/short-kernels-in-batches", test_short_kernels_in_batches);
  g_test_add_func ("/analysis/host/unlinked-copy", test_unlinked_copy);
  g_test_add_func ("/analysis/host/advice-on-collectives", test_advice_on_collectives);
}
