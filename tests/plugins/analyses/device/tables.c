/* SPDX-License-Identifier: Apache-2.0 */
#include "scene.h"

static void
test_memory_peak (void)
{
  g_autoptr (Scene) scene = scene_new ();
  g_autoptr (GString) samples = g_string_new ("device,time_ns,allocated_bytes,reserved_bytes");

  ADD (scene, COMPUTE, remote, "a", 0, 10);
  g_string_append (samples, "\n0,5,99999,\n1,,88888,");
  for (int time = 3000; time > 0; time--)
    g_string_append_printf (samples, "\n1,%d,%d,2000", time, time == 1234 ? 1000 : time % 100);
  scene_add_table (scene, "memory_samples", samples->str);
  scene_add_table (scene, "allocations",
                   "name,device,bytes,start_ns,end_ns\n"
                   "kept,1,300,10,\nkept,1,200,1234,1235\nbrief,1,100,1000,2000\n"
                   "freed,1,50,10,1234\nlater,1,50,1235,\nelsewhere,0,50,10,");
  JsonNode *memory = find (scene_analyse (scene), "memory");
  assert_number (memory, "peak_time_ns", 1234);
  assert_number (memory, "reserved_bytes", 2000);
  assert_number (memory, "untracked_bytes", 400);
  g_assert_cmpuint (length (memory, "live"), ==, 2);
  assert_number (memory, "live.0.bytes", 500);
  g_assert_cmpuint (length (memory, "curve"), ==, 500);
  assert_number (memory, "curve.205.allocated_bytes", 1000);
}

static void
test_memory_growth (void)
{
  for (int leaks = 0; leaks <= 1; leaks++) {
    g_autoptr (Scene) scene = scene_new ();
    g_autoptr (GString) samples = g_string_new ("device,time_ns,allocated_bytes");

    for (int step = 0; step < 6; step++) {
      ADD (scene, STEP, thread, "step", step * 100, step * 100 + 90);
      g_string_append_printf (samples, "\n0,%d,%d", step * 100 + 50,
                              (leaks ? step : MIN (step, 1)) << 23);
    }
    scene_add_table (scene, "memory_samples", samples->str);
    JsonNode *summary = scene_analyse (scene);
    g_assert_cmpstr (finding_ids (summary), ==, leaks ? "memory-growth" : "");
    assert_number (summary, "memory.growth_bytes_per_step", (1 << 23) / (leaks ? 1 : 5));
  }
}

static void
test_input_stages (void)
{
  g_autoptr (Scene) scene = scene_new ();

  scene_launch (scene, "a", 0, 0, MS);
  scene_launch (scene, "b", 9 * MS, 10 * MS, 11 * MS);
  scene_add_table (scene, "input_stages",
                   "name,workers,cpu_percent_per_worker,queue_fill_percent,bottleneck,advice\n"
                   "Read,4,6.5,99,0,\nDecode,2,96,1.5,1,Add workers.");
  JsonNode *summary = scene_analyse (scene);
  assert_near (summary, "input.stages.0.cpu_percent_per_worker", 6.5, 1e-9);
  g_assert_cmpstr (finding_ids (summary), ==, "input-bound");
  assert_text (summary, "findings.0.advice", "The slowest input stage is Decode. Add workers.");
}

void
add_table_tests (void)
{
  g_test_add_func ("/analysis/tables/memory-peak", test_memory_peak);
  g_test_add_func ("/analysis/tables/memory-growth", test_memory_growth);
  g_test_add_func ("/analysis/tables/input-stages", test_input_stages);
}
