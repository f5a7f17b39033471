/* SPDX-License-Identifier: Apache-2.0 */
/* Which name a task of the device gets: ids, batches, contexts, devices and marks. */
#include "recorder.h"

static void
expect (const char *layer, const char *events)
{
  save (0);

  g_autoptr (ProfpipeHarness) harness = decode ();
  g_assert_cmpstr (list_events (harness, layer), ==, events);
  g_assert_false (profpipe_harness_is_damaged (harness));
}

#define expect_tasks(events) expect ("Ascend Hardware", events)

static void
put_flip (int task, gint64 on_host, gint64 on_device)
{
  put_track (on_host, 2, task, FLIP, NULL);
  put ("ts_track.data", 40,
       FIELDS ({ 1, 1, 14 }, { 2, 2, 40 }, { 8, 8, on_device }, { 16, 2, 2 }, { 22, 2, task }));
}

static void
test_each_chip (void)
{
  const int platforms[] = { 1, 2, 3, 4, 5, 7, 8, 11 };

  for (gsize i = 0; i < G_N_ELEMENTS (platforms); i++) {
    if (i == 0)
      begin (platforms[i]);
    use_device ((int) i, platforms[i], 467992);
    put_kernel (test_format ("on%d", platforms[i]), 0, 100 + 20 * (gint64) i, 1000 + (gint64) i,
                2000);
  }
  expect_tasks ("on1 1000-2000\non2 1001-2000\non3 1002-2000\non4 1003-2000\non5 1004-2000\n"
                "on7 1005-2000\non8 1006-2000\non11 1007-2000\n");
}

/* Ids of 2 bits wrap often. Some runs are lost, and a flip may come after the first new ids. */
static void
test_wraps (void)
{
  g_autoptr (GString) expected = g_string_new (NULL);

  begin (5);
  for (int batch = 0, number = 0; batch < 30; batch++) {
    int late = g_test_rand_int_range (0, 3);

    for (int task = 0; task < 4; task++, number++) {
      gint64 launch = 100 + 20 * number, start = 10000 + 100 * number;

      if (batch > 0 && task == late) {
        put_flip (task, launch, start);
        continue;
      }
      put_kernel (test_format ("k%d", number), task, launch, start, start + 50);
      if (task < 3 && g_test_rand_bit ())
        g_string_truncate (peek ("stars_soc.data"), peek ("stars_soc.data")->len - 128);
      else
        g_string_append_printf (expected, "k%d %d-%d\n", number, (int) start, (int) start + 50);
    }
  }
  expect_tasks (expected->str);
}

static void
test_doubled_ids_pair_in_order (void)
{
  begin (5);
  put_kernel ("a", 0, 100, 1000, 1100);
  put_kernel ("b", 0, 200, 2000, 2100);
  save (0);

  g_autoptr (ProfpipeHarness) harness = decode ();
  g_assert_cmpstr (list_cells (harness, "Op Name"), ==, "a|b");
  assert_contains (stage_health (harness), "1 of the host's tasks repeat the ids");
}

static void
test_lost_flips_join_by_time (void)
{
  begin (5);
  put_call (NODE, "launch", "lost", 100, 110);
  put_track (105, 2, 1, AIVEC, NULL);
  put_track (1000000, 2, 0, FLIP, NULL);
  put_kernel ("b", 1, 2000000, 3000000, 3000100);
  expect_tasks ("b 3000000-3000100\n");
}

static void
test_coded_ids (void)
{
  begin (5);
  put_track (100, 2, 0x4005, AICORE, "high");
  put_run (0x5002, 5, NO_CONTEXT, 0, 1000, 1100);
  put_track (200, 3, 0x1006, AICORE, "swapped");
  put_run (0x2006, 0x1003, NO_CONTEXT, 0, 2000, 2100);
  expect_tasks ("high 1000-1100\nswapped 2000-2100\n");

  begin (5);
  put_headed ("unaging.compact.expand_stream_spec", 5000, 0, 1, FIELDS ({ 24, 1, 1 }));
  put_track (100, 0x3002, 0x8005, AICORE, "wide");
  put_run (0x8005, 0xb002, NO_CONTEXT, 0, 1000, 1100);
  expect_tasks ("wide 1000-1100\n");
}

static void
test_bundle_of_operators (void)
{
  const char *const names[] = { "first", "second" };

  begin (5);
  put_call (NODE, "launch", "graph", 100, 200);
  put_track (110, 2, 0, FFTS_PLUS, NULL);
  put_basic (200, "graph", "ffts", 6, 0);
  put_run (2, 0, NO_CONTEXT, 0, 1000, 2000);
  for (guint i = 0; i < 2; i++) {
    put_basic (200, names[i], names[i], 0, 4);
    put_headed ("aging.additional.context_id_info", NODE, 0, 200,
                FIELDS ({ 24, 8, hash (names[i]) }, { 32, 4, 1 }, { 36, 4, i + 1 }));
    put_headed ("aging.additional.tensor_info", NODE, 0, 200,
                FIELDS ({ 24, 8, hash (names[i]) }, { 32, 4, 1 }, { 40, 4, 0x304 }, { 44, 4, 27 },
                        { 48, 4, 8 + i }, { 52, 4, 3 }));
    put_run (2, 0, i + 1, 0, 1100 + 200 * i, 1200 + 200 * i);
  }
  put_run (2, 0, 3, 9, 1500, 1600);
  expect_tasks ("first 1100-1200\nsecond 1300-1400\nData Context 1500-1600\n");

  g_autoptr (ProfpipeHarness) harness = decode ();
  g_assert_cmpstr (list_cells (harness, "Input Shapes"), ==, "\"8,3\"|\"9,3\"");
  g_assert_cmpstr (list_cells (harness, "Input Formats"), ==, "FRACTAL_Z:3|FRACTAL_Z:3");
  g_assert_cmpstr (list_cells (harness, "Input Data Types"), ==, "DT_BF16|DT_BF16");
}

static void
test_unknown_type_is_kept (void)
{
  begin (5);
  put_kernel ("a", 0, 100, 1000, 1100);
  put_run (3, 0, NO_CONTEXT, 55, 2000, 2100);
  expect_tasks ("a 1000-1100\n55 2000-2100\n");
}

static void
test_nameless_kernel (void)
{
  begin (5);
  put_track (50, 3, 0, AICPU, NULL);
  put_run (3, 0, NO_CONTEXT, 1, 500, 900);
  put_kernel ("a", 0, 100, 1000, 1100);
  expect ("Overlap Analysis", "Free 500-1000\nComputing 1000-1100\n");
  assert_status (test_profpipe (PROFILE, "-o", "out"), 0);
  assert_contains (test_read (test_path ("out"), "kernel_stats.csv"), "KERNEL_AICPU,1,400");
}

static void
test_call_in_two_halves (void)
{
  begin (5);
  put_call (MODEL, "ModelExecute", NULL, 100, -1);
  put_call (MODEL, "ModelExecute", NULL, 300, -1);
  put_call (MODEL, "ModelExecute", NULL, 500, -1);
  expect ("CANN", "Model@ModelExecute 100-300\n");
}

static void
test_ai_cpu_of_the_310p (void)
{
  begin (4);
  put_kernel ("a", 0, 100, 1000, 1100);
  put_track (200, 2, 1, AICPU, "Unique");
  for (guint state = 0; state < 3; state++)
    put ("ts_track.data", 40,
         FIELDS ({ 1, 1, 12 }, { 2, 2, 40 }, { 8, 8, 2000 + 100 * state }, { 16, 2, 2 },
                 { 18, 2, 1 }, { 20, 2, 1 }, { 22, 1, state }));
  expect_tasks ("a 1000-1100\nUnique 2100-2200\n");
  put_run (2, 1, NO_CONTEXT, 1, 2110, 2190);
  expect_tasks ("a 1000-1100\nUnique 2110-2190\n");
}

static void
test_iterations (void)
{
  const guint tags[] = { 0, 2, 4, 4, 1, 0, 1 };

  begin (5);
  for (gsize i = 0; i < G_N_ELEMENTS (tags); i++)
    put ("ts_track.data", 40,
         FIELDS ({ 1, 1, 10 }, { 2, 2, 40 }, { 8, 8, 100 * (i + 1) }, { 24, 8, 3 },
                 { 36, 2, tags[i] }));
  expect_tasks ("Iteration 1 100-300\nIteration 2 300-400\nIteration 3 600-700\n");
}

static void
test_absent_device (void)
{
  begin (5);
  put_kernel ("a", 0, 100, 1000, 1100);
  put_headed ("aging.compact.task_track", 5000, 0, 200, FIELDS ({ 24, 2, 6 }));
  save (0);

  g_autoptr (ProfpipeHarness) harness = decode ();
  assert_contains (stage_health (harness), "no folder device_6");
  g_assert_true (profpipe_harness_is_damaged (harness));
}

void
add_join_tests (void)
{
  g_test_add_func ("/raw/joins/each-chip", test_each_chip);
  g_test_add_func ("/raw/joins/wraps", test_wraps);
  g_test_add_func ("/raw/joins/doubled-ids", test_doubled_ids_pair_in_order);
  g_test_add_func ("/raw/joins/lost-flips", test_lost_flips_join_by_time);
  g_test_add_func ("/raw/joins/coded-ids", test_coded_ids);
  g_test_add_func ("/raw/joins/bundle", test_bundle_of_operators);
  g_test_add_func ("/raw/joins/unknown-type", test_unknown_type_is_kept);
  g_test_add_func ("/raw/joins/nameless-kernel", test_nameless_kernel);
  g_test_add_func ("/raw/joins/call-in-two-halves", test_call_in_two_halves);
  g_test_add_func ("/raw/joins/ai-cpu-of-the-310p", test_ai_cpu_of_the_310p);
  g_test_add_func ("/raw/joins/iterations", test_iterations);
  g_test_add_func ("/raw/joins/absent-device", test_absent_device);
}
