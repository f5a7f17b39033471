/* SPDX-License-Identifier: Apache-2.0 */
#include "scene.h"

static JsonNode *
find_path (Scene *scene)
{
  return find (scene_analyse (scene), "critical_path");
}

static void
launch_from (Scene *scene, guint32 call, guint32 work)
{
  const gint64 *starts = profpipe_segment_peek_column (scene->segment, PROFPIPE_COLUMN_START);

  profpipe_links_add (scene->launches, call, work, starts[call]);
}

static void
test_parts (void)
{
  g_autoptr (Scene) scene = scene_new ();

  ADD (scene, OPERATOR, thread, "before", 0, 100);
  scene_launch (scene, "a", 40, 50, 500);
  scene_launch (scene, "b", 60, 505, 900);
  ADD (scene, COMPUTE, side, "beside", 100, 300);
  ADD (scene, WAIT, thread, "synchronise", 100, 910);
  ADD (scene, OPERATOR, thread, "after", 920, 1000);
  ADD (scene, STEP, thread, "Step#1", 0, 1000);

  JsonNode *path = find_path (scene);
  assert_number (path, "host_ns", 41 + 100);
  assert_number (path, "between_operators_ns", 10);
  assert_number (path, "launch_delay_ns", 9);
  assert_number (path, "compute_ns", 450 + 395);
  assert_number (path, "kernel_gap_ns", 5);
  g_assert_cmpuint (length (path, "top"), ==, 2);
}

static void
test_host_runs_ahead (void)
{
  g_autoptr (Scene) scene = scene_new ();

  for (gint64 i = 0; i < 5; i++) {
    ADD (scene, STEP, thread, test_format ("Step#%d", (int) i), i * MS, (i + 1) * MS - 1);
    scene_launch (scene, "long", i * MS, i * 10 * MS + 5, (i + 1) * 10 * MS + 5);
  }

  JsonNode *path = find_path (scene);
  assert_number (path, "compute_ns", 10 * MS);
  assert_number (path, "total_ns", 10 * MS);
}

/* The second thread waits for the device, while the first waits for it without a record. */
static void
test_two_threads (void)
{
  g_autoptr (Scene) scene = scene_new ();

  ADD (scene, STEP, thread, "Step#1", 0, 20 * MS);
  ADD (scene, OPERATOR, thread, "forward", 0, 4 * MS);
  scene_launch (scene, "small", MS, MS + 10, 2 * MS);
  launch_from (scene, ADD (scene, RUNTIME, helper, "launch", 5 * MS - 1, 5 * MS),
               ADD (scene, COMPUTE, stream, "backward", 5 * MS, 11 * MS));
  ADD (scene, WAIT, helper, "synchronise", 5 * MS, 11 * MS);
  ADD (scene, OPERATOR, helper, "accumulate", 11 * MS, 16 * MS);
  ADD (scene, OPERATOR, thread, "optimizer", 16 * MS + 1, 20 * MS);

  JsonNode *path = find_path (scene);
  assert_number (path, "compute_ns", 6 * MS);
  assert_number (path, "host_ns", 14 * MS);
  assert_number (path, "between_operators_ns", MS);
}

static void
test_graph_on_two_streams (void)
{
  g_autoptr (Scene) scene = scene_new ();
  guint32 call = ADD (scene, RUNTIME, thread, "replay", 0, 10);

  for (gint64 i = 0; i < 8; i++)
    launch_from (scene, call,
                 scene_add (scene, PROFPIPE_ROLE_COMPUTE, i % 2 ? scene->side : scene->stream,
                            "node", 100 + 1001 * i, 1100 + 1001 * i));
  assert_number (find_path (scene), "compute_ns", 8000);
}

static void
test_unrecorded_wait (void)
{
  /* The first operator goes on as the kernel ends; the second has work of its own. */
  static const gint64 ends[] = { 70 * MS + 100 * US, 80 * MS };

  for (gsize i = 0; i < G_N_ELEMENTS (ends); i++) {
    g_autoptr (Scene) scene = scene_new ();

    ADD (scene, STEP, thread, "Step#1", 0, 81 * MS);
    scene_launch (scene, "long", 0, 10, 70 * MS);
    ADD (scene, OPERATOR, thread, "item", 100, ends[i]);
    assert_number (find_path (scene), "compute_ns", i == 0 ? 70 * MS - 10 : 0);
  }
}

static void
test_step_without_work (void)
{
  g_autoptr (Scene) scene = scene_new ();

  for (gint64 i = 1; i <= 3; i++) {
    ADD (scene, STEP, thread, test_format ("Step#%d", (int) i), i * MS, i * MS + 100 * i);
    ADD (scene, OPERATOR, thread, "operator", i * MS, i * MS + 50);
  }
  scene_launch (scene, "only", 3 * MS + 10, 3 * MS + 20, 3 * MS + 200);
  assert_number (find_path (scene), "step", 3);
}

#define CALL(name, start, duration, id)                                                            \
  "{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"" name                                        \
  "\",\"pid\":9,\"tid\":9,\"ts\":" #start ",\"dur\":" #duration ",\"args\":{\"correlation\":" #id  \
  "}},"
#define ON_STREAM(category, name, stream, start, duration, id, more)                               \
  "{\"ph\":\"X\",\"cat\":\"" category "\",\"name\":\"" name "\",\"pid\":0,\"tid\":" #stream        \
  ",\"ts\":" #start ",\"dur\":" #duration ",\"args\":{\"stream\":" #stream                         \
  ",\"correlation\":" #id more "}},"

/* By their times alone, the thread would seem to wait for `beside`, and `second` for its launch. */
static void
test_recorded_synchronisation (void)
{
  static const char *const events[] = {
    CALL ("cudaLaunchKernel", 1000, 2, 1),
    ON_STREAM ("kernel", "first", 7, 1005, 20, 1, ""),
    CALL ("cudaEventRecord", 1003, 1, 2),
    CALL ("cudaStreamWaitEvent", 1005, 1, 3),
    ON_STREAM ("cuda_sync", "Stream Wait Event", 8, 1005, 1, 3,
               ",\"wait_on_stream\":7,\"wait_on_cuda_event_record_corr_id\":2"),
    CALL ("cudaLaunchKernel", 1007, 2, 4),
    ON_STREAM ("kernel", "second", 8, 1026, 500, 4, ""),
    CALL ("cudaLaunchKernel", 1010, 2, 5),
    ON_STREAM ("kernel", "beside", 9, 1015, 513, 5, ""),
    CALL ("cudaStreamSynchronize", 1020, 510, 6),
    ON_STREAM ("cuda_sync", "Stream Sync", 8, 1020, 510, 6, ""),
    NULL,
  };
  g_autofree char *list = g_strjoinv ("", (char **) events);

  test_write ("trace.json",
              test_format ("{\"traceEvents\":[%s{\"ph\":\"X\",\"cat\":\"user_annotation\",\"name\":"
                           "\"ProfilerStep#1\",\"pid\":9,\"tid\":9,\"ts\":1000,\"dur\":540}]}",
                           list),
              -1);
  assert_status (test_profpipe ("trace.json", "-o", "out", "--hooks=report"), 0);

  g_autoptr (JsonNode) summary = test_read_json (test_path ("out"), "summary.json");
  assert_number (summary, "critical_path.compute_ns", 520 * US);
  assert_text (summary, "critical_path.top.0.name", "second");
  assert_text (summary, "critical_path.top.1.name", "first");
}

static gint64
random_time (gint64 unit, int most)
{
  return unit * g_test_rand_int_range (0, most);
}

static void
add_random_events (Scene *scene, gint64 unit, gboolean all_launched)
{
  static const ProfpipeRole roles[] = { PROFPIPE_ROLE_COMPUTE, PROFPIPE_ROLE_COMMUNICATION,
                                        PROFPIPE_ROLE_COPY };

  for (int i = g_test_rand_int_range (1, 40); i > 0; i--) {
    guint32 thread = g_test_rand_bit () ? scene->thread : scene->helper;
    gint64 time = 10 * unit + random_time (unit, 100);
    gint64 start = time + random_time (unit, 20) - (all_launched ? 0 : 2 * unit);
    guint32 work = scene_add (scene, roles[g_test_rand_int_range (0, 3)],
                              g_test_rand_bit () ? scene->stream : scene->side, "work", start,
                              start + random_time (unit, 10));

    if (all_launched || g_test_rand_bit ())
      launch_from (scene,
                   scene_add (scene, PROFPIPE_ROLE_RUNTIME, thread, "launch", time,
                              time + random_time (unit, 3)),
                   work);
    time = 10 * unit + random_time (unit, 100);
    scene_add (scene,
               !all_launched && g_test_rand_bit () ? PROFPIPE_ROLE_WAIT : PROFPIPE_ROLE_OPERATOR,
               thread, "host", time, time + random_time (unit, 20));
  }
}

/* Whatever happens, the path lies in its window, and it fills it if every cause is recorded. */
static void
test_invariants (void)
{
  for (int run = 0; run < 300; run++) {
    g_autoptr (Scene) scene = scene_new ();
    gint64 unit = run % 3 == 0 ? 1 : (run % 3 == 1 ? 20 * US : MS);
    gboolean all_launched = run % 2 == 0;
    int n_steps = g_test_rand_int_range (0, 5);

    for (gint64 i = 0; i < n_steps; i++)
      ADD (scene, STEP, thread, test_format ("Step#%d", (int) i), (10 + 25 * i) * unit,
           (11 + 25 * i) * unit + random_time (unit, 25));
    add_random_events (scene, unit, all_launched);

    JsonNode *path = find_path (scene);
    gint64 window = number (path, "end_ns") - number (path, "start_ns"), busy = 0, all_busy = 0;
    g_assert_cmpint (number (path, "total_ns"), <=, window);
    if (all_launched && n_steps == 0)
      assert_number (path, "total_ns", window);
    g_assert_cmpint (number (path, "between_operators_ns"), <=, number (path, "host_ns"));
    for (guint i = 0; i < length (scene->summary, "steps"); i++) {
      JsonNode *step = find (scene->summary, test_format ("steps.%u", i));

      assert_number (step, "id", i);
      all_busy += number (step, "duration_ns") - number (step, "idle_ns");
      if (number (path, "step") == i)
        busy = number (step, "duration_ns") - number (step, "idle_ns");
    }
    g_assert_cmpint (busy > 0, ==, all_busy > 0);
    if (n_steps > 0)
      g_assert_cmpint (number (path, "compute_ns") + number (path, "communication_ns") +
                           number (path, "copy_ns"),
                       <=, busy);
  }
}

void
add_path_tests (void)
{
  g_test_add_func ("/analysis/path/parts", test_parts);
  g_test_add_func ("/analysis/path/host-runs-ahead", test_host_runs_ahead);
  g_test_add_func ("/analysis/path/two-threads", test_two_threads);
  g_test_add_func ("/analysis/path/graph-on-two-streams", test_graph_on_two_streams);
  g_test_add_func ("/analysis/path/unrecorded-wait", test_unrecorded_wait);
  g_test_add_func ("/analysis/path/step-without-work", test_step_without_work);
  g_test_add_func ("/analysis/path/recorded-synchronisation", test_recorded_synchronisation);
  g_test_add_func ("/analysis/path/invariants", test_invariants);
}
