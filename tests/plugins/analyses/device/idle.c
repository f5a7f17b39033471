/* SPDX-License-Identifier: Apache-2.0 */
#include "scene.h"

static void
test_causes (void)
{
  g_autoptr (Scene) scene = scene_new ();

  scene_launch (scene, "first", 0, 1 * MS, 2 * MS);
  scene_launch (scene, "queued", 10, 2 * MS + 5 * US, 3 * MS);
  scene_launch (scene, "held", 20, 4 * MS, 5 * MS);
  ADD (scene, DATA, thread, "fetch", 4 * MS, 15 * MS);
  scene_launch (scene, "fed", 17 * MS, 18 * MS, 20 * MS);
  ADD (scene, WAIT, thread, "synchronise", 18 * MS, 20 * MS + 10 * US);
  scene_launch (scene, "after", 20 * MS + 50 * US, 20 * MS + 100 * US, 21 * MS);
  ADD (scene, COMPUTE, stream, "orphan", 23 * MS, 24 * MS);
  JsonNode *summary = scene_analyse (scene);
  assert_number (summary, "idle.causes.kernel_gap_ns", 55 * US - 1);
  assert_number (summary, "idle.causes.other_ns", 2 * MS - 1);
  assert_number (summary, "idle.causes.input_ns", 10 * MS);
  assert_number (summary, "idle.causes.host_ns", 2 * MS + 1);
  assert_number (summary, "idle.causes.synchronisation_ns", 50 * US + 1);
  assert_number (summary, "idle.causes.unknown_ns", 2 * MS);
  assert_text (summary, "idle.top_gaps.0.cause", "input");
  assert_text (summary, "idle.top_gaps.0.operator", "fetch");
  assert_text (summary, "idle.top_gaps.0.next_kernel", "fed");
  g_assert_cmpstr (finding_ids (summary), ==, "input-bound host-bound");
  assert_number (summary, "findings.0.recoverable_ns", 10 * MS);
  assert_number (summary, "findings.0.evidence.start_ns", 5 * MS);
  assert_number (summary, "findings.1.recoverable_ns", 2050 * US + 2);
}

static void
test_hidden_fetch (void)
{
  g_autoptr (Scene) scene = scene_new ();

  scene_launch (scene, "a", 0, 10, 50 * MS);
  ADD (scene, DATA, thread, "fetch", 1 * MS, 40 * MS);
  scene_launch (scene, "b", 41 * MS, 50 * MS, 60 * MS);
  JsonNode *summary = scene_analyse (scene);
  assert_number (summary, "input.fetch_ns", 39 * MS);
  assert_number (summary, "idle.causes.input_ns", 0);
  g_assert_cmpstr (finding_ids (summary), ==, "");
}

static void
test_handover (void)
{
  g_autoptr (Scene) scene = scene_new ();

  ADD (scene, FRAME, thread, "train.py(7): step", 0, 20 * MS);
  ADD (scene, FRAME, thread, "/usr/lib/site-packages/net.py(9): call", 1, 19 * MS);
  guint32 user = ADD (scene, OPERATOR, thread, "Add", 0, MS / 2);
  guint32 queueing = ADD (scene, OTHER, thread, "queue", 10, 20);
  ADD (scene, WAIT, thread, "synchronise", MS / 2, 11 * MS);
  guint32 task = ADD (scene, OPERATOR, helper, "Task", 3 * MS, 10 * MS);
  guint32 inner = ADD (scene, OPERATOR, helper, "Launch", 9 * MS, 10 * MS);
  scene_launch (scene, "first", 0, 0, 1 * MS);
  profpipe_links_add (scene->operators, inner,
                      ADD (scene, COMPUTE, stream, "add", 10 * MS, 11 * MS), 9 * MS);
  profpipe_links_add (scene->handovers, queueing, task, 10);
  /* A cycle, as a damaged capture could hold. */
  profpipe_links_add (scene->handovers, user, user, 0);
  JsonNode *summary = scene_analyse (scene);
  assert_text (summary, "operators.top.0.name", "Add");
  assert_number (summary, "idle.causes.host_ns", 8 * MS);
  /* The user's thread was done before the gap began, so the task that ran in it is named. */
  assert_text (summary, "findings.0.evidence.operator", "Task");
  assert_number (summary, "findings.0.evidence.start_ns", 3 * MS);
  assert_contains (text (summary, "findings.0.advice"), "in Task at train.py(7): step (6.00 ms)");

  g_assert_true (profpipe_harness_run (scene->harness, "flamegraph",
                                       (const char *[]){ "weight=idle", NULL }, NULL));
  g_assert_cmpstr (test_read (profpipe_harness_get_output (scene->harness), "stacks.folded"), ==,
                   "train.py(7): step 2000\ntrain.py(7): step;Task 6000\n");
}

static void
test_call_stack (void)
{
  g_autoptr (Scene) scene = scene_new ();
  guint32 slow = ADD (scene, OPERATOR, thread, "Slow", 1 * MS, 9 * MS);

  profpipe_segment_set_text (scene->segment, slow, PROFPIPE_FIELD_CALL_STACK,
                             "x/site-packages/a.py(1): f\nmodel.py(2): g\nmain.py(3): h", -1);
  scene_launch (scene, "a", 0, 0, 1 * MS);
  scene_launch (scene, "b", 9 * MS + 1, 10 * MS, 11 * MS);
  JsonNode *summary = scene_analyse (scene);
  assert_text (summary, "idle.top_places.0.operator", "Slow");
  assert_text (summary, "idle.top_places.0.source", "model.py(2): g");
}

/* A hundred kernels with a gap after each that is four times as long. */
static void
test_kinds_of_gap (void)
{
  static const struct {
    gint64 period;
    gboolean launched, early, synchronised;
    const char *id, *advice;
  } cases[] = {
    { 100 * US, TRUE, FALSE, FALSE, "host-bound", "as a graph" },
    { 100 * US, TRUE, FALSE, TRUE, "host-bound", "remove explicit synchronisation" },
    { 10 * MS, TRUE, FALSE, FALSE, "host-bound", "pauses for long" },
    { 10 * US, TRUE, TRUE, FALSE, "short-kernels", "fuse" },
    { 100 * US, TRUE, TRUE, FALSE, "device-stalls", "another stream" },
    { 100 * US, FALSE, FALSE, FALSE, "device-idle", "runtime's calls" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Scene) scene = scene_new ();
    gint64 period = cases[i].period;

    for (gint64 start = period; start <= 100 * period; start += period) {
      if (cases[i].launched)
        scene_launch (scene, "k", cases[i].early ? 0 : start - 10, start, start + period / 5);
      else
        ADD (scene, COMPUTE, stream, "k", start, start + period / 5);
      if (!cases[i].synchronised)
        continue;
      ADD (scene, OPERATOR, thread, "item", start, start + period / 4);
      ADD (scene, WAIT, thread, "synchronise", start, start + period / 4);
    }
    JsonNode *summary = scene_analyse (scene);
    g_assert_cmpstr (finding_ids (summary), ==, cases[i].id);
    /* The 9 ns from the end of a late launch to its kernel are not the host's. */
    assert_number (summary, "findings.0.recoverable_ns",
                   99 * (period * 4 / 5 - (cases[i].launched && !cases[i].early ? 9 : 0)));
    assert_contains (text (summary, "findings.0.advice"), cases[i].advice);
  }
}

/* A loop of five kernels and a collective that is exposed for half of a short round. */
static void
test_rounds_without_steps (void)
{
  for (int with_steps = 0; with_steps <= 1; with_steps++) {
    for (gint64 length = 2 * MS; length <= 8 * MS; length *= 4) {
      g_autoptr (Scene) scene = scene_new ();
      gint64 tenth = length / 10;

      for (gint64 start = 0; start < 10 * length; start += length) {
        if (with_steps)
          ADD (scene, STEP, thread, "step", start, start + length);
        for (int i = 0; i < 5; i++) {
          const char *name = test_format ("k%d", i);

          ADD (scene, COMPUTE, stream, name, start + i * tenth, start + (i + 1) * tenth);
          /* Another device's calls are no further rounds. */
          ADD (scene, COMPUTE, remote, name, start / tenth + i, start / tenth + i + 1);
        }
        ADD (scene, COMMUNICATION, side, "reduce", start + length / 2, start + length);
      }
      g_assert_cmpstr (finding_ids (scene_analyse (scene)), ==,
                       length > 2 * MS ? "exposed-communication" : "");
    }
  }
}

/* The host may return from a graph's launch long after the graph has begun. */
static void
test_graph_launch (void)
{
  g_autoptr (Scene) scene = scene_new ();
  guint32 call = ADD (scene, RUNTIME, thread, "launch graph", 0, 10 * MS);

  for (gint64 i = 0; i < 50; i++)
    profpipe_links_add (scene->launches, call,
                        ADD (scene, COMPUTE, stream, test_format ("k%d", (int) i),
                             MS + i * 100 * US, MS + (i * 100 + 98) * US),
                        0);
  JsonNode *summary = scene_analyse (scene);
  g_assert_cmpuint (length (summary, "kernels.top"), ==, 50);
  assert_number (summary, "device.launchless_kernels", 0);
  assert_number (summary, "idle.causes.kernel_gap_ns", 98 * US);
  assert_number (summary, "idle.causes.host_ns", 0);
  g_assert_cmpstr (finding_ids (summary), ==, "");
}

static void
test_without_device (void)
{
  g_autoptr (Scene) scene = scene_new ();

  ADD (scene, STEP, thread, "Step#1", 0, 100 * MS);
  ADD (scene, DATA, thread, "fetch", 0, 60 * MS);
  JsonNode *summary = scene_analyse (scene);
  assert_text (summary, "findings.0.title",
               "The training thread waits on input for 60.0 ms (60% of the time)");
}

void
add_idle_tests (void)
{
  g_test_add_func ("/analysis/idle/causes", test_causes);
  g_test_add_func ("/analysis/idle/hidden-fetch", test_hidden_fetch);
  g_test_add_func ("/analysis/idle/handover", test_handover);
  g_test_add_func ("/analysis/idle/call-stack", test_call_stack);
  g_test_add_func ("/analysis/idle/kinds-of-gap", test_kinds_of_gap);
  g_test_add_func ("/analysis/idle/rounds-without-steps", test_rounds_without_steps);
  g_test_add_func ("/analysis/idle/graph-launch", test_graph_launch);
  g_test_add_func ("/analysis/idle/without-device", test_without_device);
}
