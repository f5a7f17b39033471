/* SPDX-License-Identifier: Apache-2.0 */
#include "scene.h"

static void
launch_on (Scene *scene, guint32 stream, const char *name, gint64 start, gint64 end)
{
  guint32 call = ADD (scene, RUNTIME, thread, "launch", start - 2 * US, start - US);

  profpipe_links_add (scene->launches, call,
                      scene_add (scene, PROFPIPE_ROLE_COMPUTE, stream, name, start, end),
                      start - 2 * US);
}

static void
test_starved_device (void)
{
  g_autoptr (Scene) scene = scene_new ();

  for (gint64 start = 0; start < 30 * MS; start += 10 * MS) {
    ADD (scene, STEP, thread, test_format ("Step#%d", (int) (start / (10 * MS)) + 1), start,
         start + 10 * MS);
    launch_on (scene, scene->stream, "long", start + 10 * US, start + 10 * MS);
    launch_on (scene, scene->remote, "early", start + 20 * US, start + MS);
    ADD (scene, OPERATOR, thread, "stall", start + 30 * US, start + 8990 * US);
    launch_on (scene, scene->remote, "late", start + 9 * MS, start + 10 * MS);
  }
  JsonNode *summary = scene_analyse (scene), *other = find (summary, "device_details.0");
  g_assert_cmpuint (length (summary, "device_details"), ==, 1);
  assert_number (summary, "idle.total_ns", 20 * US);
  assert_text (summary, "critical_path.top.0.name", "long");

  assert_number (other, "id", 1);
  assert_number (other, "idle.total_ns", number (summary, "devices.1.idle_ns"));
  assert_number (other, "idle.top_gaps.0.duration_ns", 8 * MS);
  assert_text (other, "idle.top_gaps.0.cause", "host");
  assert_text (other, "idle.top_places.0.operator", "stall");
  assert_number (other, "steps.2.idle_ns", 8020 * US);
  assert_number (other, "median_steps.0.steps", 3);
  assert_text (other, "critical_path.top.0.name", "late");
  assert_near (other, "critical_path.host_ns", 9 * MS, 10 * US);
}

static void
test_one_device (void)
{
  g_autoptr (Scene) scene = scene_new ();

  scene_launch (scene, "kernel", 0, 10, 20);
  g_assert_null (find (scene_analyse (scene), "device_details"));
}

static void
test_many_devices (void)
{
  g_autoptr (Scene) scene = scene_new ();

  for (int step = 0; step < 20; step++)
    ADD (scene, STEP, thread, test_format ("Step#%d", step + 1), step * MS,
         (step + 1) * MS - step % 2);
  ADD (scene, COMPUTE, stream, "busiest", 0, 20 * MS);
  scene_launch (scene, "last", 19 * MS + 1, 20 * MS - 3, 20 * MS - 2);
  for (int device = 2; device < 142; device++) {
    guint32 stream = scene_add_track (scene, test_format ("%d", 100 + device), device);

    for (gint64 i = 0; i < 5; i++)
      scene_add (scene, PROFPIPE_ROLE_COMPUTE, stream, "kernel", i * 4 * MS,
                 i * 4 * MS + (200 - device) * US);
  }
  JsonNode *summary = scene_analyse (scene), *first = find (summary, "device_details.0");
  g_assert_cmpuint (length (summary, "device_details"), ==, 128);
  assert_number (first, "id", 141);
  assert_number (first, "idle.gaps", 4);
  g_assert_cmpuint (length (first, "idle.top_gaps"), ==, 2);
  assert_number (first, "step_count", 20);
  assert_number (first, "step_stride", 2);
  g_assert_cmpuint (length (first, "steps"), ==, 10);
  assert_number (first, "steps.1.id", 3);
}

void
add_detail_tests (void)
{
  g_test_add_func ("/analysis/details/starved-device", test_starved_device);
  g_test_add_func ("/analysis/details/one-device", test_one_device);
  g_test_add_func ("/analysis/details/many-devices", test_many_devices);
}
