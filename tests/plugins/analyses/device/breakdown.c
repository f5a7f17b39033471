/* SPDX-License-Identifier: Apache-2.0 */
#include "scene.h"

#define EPOCH ((gint64) 1736408883688177930LL)

static void
test_overlapping_kernels (void)
{
  static const gint64 cases[][5] = { { 1000, 2027, 2000, 3000, 2000 },
                                     { 0, 1000, 100, 200, 1000 } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Scene) scene = scene_new ();

    ADD (scene, COMPUTE, stream, "a", cases[i][0], cases[i][1]);
    ADD (scene, COMPUTE, stream, "b", cases[i][2], cases[i][3]);
    JsonNode *summary = scene_analyse (scene);
    assert_number (summary, "device.compute_ns", cases[i][4]);
    assert_number (summary, "device.idle_ns", 0);
    assert_number (summary, "device.kernels", 2);
    assert_number (summary, "critical_path.compute_ns", cases[i][4]);
  }
}

static void
test_kernel_at_zero (void)
{
  g_autoptr (Scene) scene = scene_new ();

  ADD (scene, COMPUTE, stream, "lost", 0, 0);
  ADD (scene, COMPUTE, stream, "a", EPOCH, EPOCH + 100);
  ADD (scene, COMPUTE, stream, "brief", EPOCH + 150, EPOCH + 150);
  JsonNode *summary = scene_analyse (scene);
  assert_number (summary, "device.start_ns", EPOCH);
  assert_number (summary, "device.span_ns", 150);
  assert_contains (text (summary, "health.0.problem"), "left out of the span: 1");
  assert_contains (text (summary, "health.1.problem"), "3 of 3 kernels have no launch");
  g_assert_false (profpipe_harness_is_damaged (scene->harness));
}

/* A start of 0 with a duration, a device with nothing else, and a step that opens with them. */
static void
test_lost_starts (void)
{
  g_autoptr (Scene) scene = scene_new ();
  g_autoptr (ProfpipeSteps) steps = profpipe_steps_new ();

  ADD (scene, COMPUTE, stream, "brief", 0, 500);
  ADD (scene, COPY, stream, "until now", 0, EPOCH);
  ADD (scene, COMPUTE, remote, "alone", 0, 0);
  scene_launch (scene, "a", EPOCH + 10, EPOCH + 20, EPOCH + 100);
  profpipe_steps_add (steps, 1, EPOCH, EPOCH + 50, 0, EPOCH + 100);
  profpipe_context_add (profpipe_harness_get_context (scene->harness), PROFPIPE_PRODUCT_TIMELINE,
                        steps);
  JsonNode *summary = scene_analyse (scene);
  g_assert_cmpuint (length (summary, "devices"), ==, 1);
  assert_number (summary, "device.span_ns", 80);
  assert_number (summary, "steps.0.duration_ns", 100);
  assert_number (summary, "idle.gaps", 0);
  assert_contains (text (summary, "health.0.problem"), "left out of the span: 3");
  g_assert_cmpstr (finding_ids (summary), ==, "");
}

static void
test_launch_at_zero (void)
{
  g_autoptr (Scene) scene = scene_new ();

  ADD (scene, OPERATOR, thread, "until now", 0, EPOCH);
  scene_launch (scene, "a", 0, EPOCH, EPOCH + 100);
  assert_number (scene_analyse (scene), "critical_path.total_ns", 100);
}

static void
test_clock_from_zero (void)
{
  g_autoptr (Scene) scene = scene_new ();

  scene_launch (scene, "first", 0, 0, MS);
  scene_launch (scene, "late", 0, 60000 * MS, 60001 * MS);
  JsonNode *summary = scene_analyse (scene);
  assert_number (summary, "device.span_ns", 60001 * MS);
  g_assert_cmpuint (length (summary, "health"), ==, 0);
}

static void
test_devices_and_steps (void)
{
  g_autoptr (Scene) scene = scene_new ();

  profpipe_segment_set_attribute (scene->segment, "rank", "3");
  profpipe_segment_set_attribute (scene->segment, "device-name.0", "Model");
  ADD (scene, STEP, thread, "Step#7", 0, 1000);
  ADD (scene, STEP, thread, "Step#8", 1000, 1500);
  ADD (scene, COMPUTE, remote, "small", 0, 10);
  ADD (scene, DERIVED, stream, "restated", 0, 5000);
  scene_launch (scene, "a", 100, 200, 700);
  scene_launch (scene, "late", 1400, 1450, 1900);
  JsonNode *summary = scene_analyse (scene);
  assert_number (summary, "rank", 3);
  g_assert_cmpuint (length (summary, "devices"), ==, 2);
  assert_text (summary, "device.name", "Model");
  assert_number (summary, "device.span_ns", 1700);
  assert_number (summary, "steps.0.id", 7);
  assert_number (summary, "steps.0.preparing_ns", 200);
  assert_number (summary, "steps.0.finishing_ns", 300);
  assert_number (summary, "steps.1.duration_ns", 900);
  assert_number (summary, "steps.1.host_ns", 500);
}

static void
test_nothing (void)
{
  g_autoptr (Scene) scene = scene_new ();
  JsonNode *summary = scene_analyse (scene);

  g_assert_null (find (summary, "device"));
  g_assert_cmpstr (finding_ids (summary), ==, "");
  g_assert_cmpuint (length (summary, "not_analysed"), ==, 9);
  for (guint i = 0; i < length (summary, "not_analysed"); i++)
    g_assert_null (find (summary, text (summary, test_format ("not_analysed.%u.analysis", i))));
}

static void
test_bounded_lists (void)
{
  g_autoptr (Scene) scene = scene_new ();

  for (gint64 i = 1; i <= 310; i++)
    ADD (scene, COMPUTE, stream, test_format ("k%d", (int) i), i * 1000, i * 1001);
  JsonNode *summary = scene_analyse (scene);
  g_assert_cmpuint (length (summary, "kernels.top"), ==, 300);
  assert_text (summary, "kernels.top.0.name", "k310");
  assert_number (summary, "kernels.rest.total_ns", 55);
  assert_number (summary, "operators.no_operator_ns", 310 * 311 / 2);
  g_assert_cmpuint (length (summary, "idle.top_gaps"), ==, 20);
  assert_number (summary, "idle.top_gaps.19.duration_ns", 980);
}

static void
test_extreme_times (void)
{
  g_autoptr (Scene) scene = scene_new ();

  for (int i = 0; i < 4; i++)
    scene_launch (scene, "long", -PROFPIPE_TIME_LIMIT, -PROFPIPE_TIME_LIMIT, 0);
  scene_launch (scene, "last", PROFPIPE_TIME_LIMIT - 2, PROFPIPE_TIME_LIMIT - 1,
                PROFPIPE_TIME_LIMIT);
  JsonNode *summary = scene_analyse (scene);
  assert_number (summary, "device.span_ns", 2 * PROFPIPE_TIME_LIMIT);
  assert_number (summary, "kernels.total_ns", G_MAXINT64);
}

#define N_CELLS 200
#define CELL (100 * US)

/* Adds any event, and marks the cells of time that it covers with its role. */
static void
add_random_event (Scene *scene, guint32 *cells)
{
  static const ProfpipeRole roles[] = { PROFPIPE_ROLE_COMPUTE, PROFPIPE_ROLE_COMMUNICATION,
                                        PROFPIPE_ROLE_COPY,    PROFPIPE_ROLE_WAIT,
                                        PROFPIPE_ROLE_DATA,    PROFPIPE_ROLE_STEP };
  int choice = g_test_rand_int_range (0, G_N_ELEMENTS (roles));
  int start = g_test_rand_int_range (0, N_CELLS - 20), end = start + g_test_rand_int_range (0, 20);
  gboolean on_device = choice < 3 || (choice == 3 && g_test_rand_bit ());
  guint32 track = !on_device ? scene->thread : g_test_rand_bit () ? scene->stream : scene->side;
  guint32 row = scene_add (scene, roles[choice], track, "event", start * CELL, end * CELL);
  gint64 launched = (start - g_test_rand_int_range (-1, 30)) * CELL;

  profpipe_segment_set_field (scene->segment, row, PROFPIPE_FIELD_PEER_RANK, start % 3);
  if (on_device && g_test_rand_bit ())
    profpipe_links_add (scene->launches,
                        ADD (scene, RUNTIME, thread, "call", launched, launched + CELL), row,
                        launched);
  for (int i = start; i < end; i++)
    cells[i] |= PROFPIPE_ROLE_BIT (roles[choice]);
}

static void
test_against_counting (void)
{
  for (int round = 0; round < 100; round++) {
    g_autoptr (Scene) scene = scene_new ();
    guint32 cells[N_CELLS] = { 0 };
    gint64 compute = 0, exposed = 0, copy = 0;

    ADD (scene, COMPUTE, stream, "first", CELL, CELL);
    for (int i = g_test_rand_int_range (0, 40); i > 0; i--)
      add_random_event (scene, cells);
    for (int i = 0; i < N_CELLS; i++) {
      if (cells[i] & PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COMPUTE))
        compute += CELL;
      else if (cells[i] & PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COMMUNICATION))
        exposed += CELL;
      else if (cells[i] & PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COPY))
        copy += CELL;
    }
    JsonNode *summary = scene_analyse (scene);
    assert_number (summary, "device.compute_ns", compute);
    assert_number (summary, "device.exposed_communication_ns", exposed);
    assert_number (summary, "device.exposed_copy_ns", copy);
  }
}

void
add_breakdown_tests (void)
{
  g_test_add_func ("/analysis/breakdown/overlapping-kernels", test_overlapping_kernels);
  g_test_add_func ("/analysis/breakdown/kernel-at-zero", test_kernel_at_zero);
  g_test_add_func ("/analysis/breakdown/lost-starts", test_lost_starts);
  g_test_add_func ("/analysis/breakdown/launch-at-zero", test_launch_at_zero);
  g_test_add_func ("/analysis/breakdown/clock-from-zero", test_clock_from_zero);
  g_test_add_func ("/analysis/breakdown/devices-and-steps", test_devices_and_steps);
  g_test_add_func ("/analysis/breakdown/nothing", test_nothing);
  g_test_add_func ("/analysis/breakdown/bounded-lists", test_bounded_lists);
  g_test_add_func ("/analysis/breakdown/extreme-times", test_extreme_times);
  g_test_add_func ("/analysis/breakdown/against-counting", test_against_counting);
}
