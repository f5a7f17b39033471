/* SPDX-License-Identifier: Apache-2.0 */
/* Slices that are cut, damaged or missing, counts past their limits, and the clocks. */
#include "recorder.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define HARDWARE "Ascend Hardware"
#define THREE "a 1000-1100\nb 2000-2100\nc 3000-3100\n"

static void
put_three (void)
{
  begin (5);
  put_kernel ("a", 0, 100, 1000, 1100);
  put_kernel ("b", 1, 200, 2000, 2100);
  put_kernel ("c", 2, 300, 3000, 3100);
}

static void
expect (const char *events, const char *damage)
{
  g_autoptr (ProfpipeHarness) harness = decode ();

  g_assert_cmpstr (list_events (harness, HARDWARE), ==, events);
  if (damage != NULL)
    assert_contains (stage_health (harness), damage);
  g_assert_cmpint (profpipe_harness_is_damaged (harness), ==, damage != NULL);
}

static void
test_any_slice_size (void)
{
  put_three ();
  save (g_test_rand_int_range (65, 200));
  expect (THREE, NULL);
}

static void
test_cut_anywhere (void)
{
  put_three ();
  save (0);
  for (int size = 383; size > 128; size -= g_test_rand_int_range (1, 30)) {
    test_write (LOG_SLICE ".done", "filesize:384\n", -1);
    g_assert_no_errno (truncate (test_path (LOG_SLICE), size));
    expect (size >= 256 ? "a 1000-1100\nb 2000-2100\n" : "a 1000-1100\n", "cut short");
  }
}

static void
test_cut_exits_3 (void)
{
  put_three ();
  save (0);
  g_assert_no_errno (truncate (test_path (LOG_SLICE), 300));

  TestResult result = test_profpipe (PROFILE, "-o", "out");
  assert_status (result, 3);
  assert_contains (result.err, "stars_soc.data.0.slice_0");
  assert_contains (result.err, "ends within a record");
  g_assert_cmpuint (test_count (test_read (test_path ("out"), "kernel_stats.csv"), "\n"), ==, 3);
}

static void
test_cut_slice_is_not_joined_to_the_next (void)
{
  put_three ();
  save (128);
  g_assert_no_errno (truncate (test_path (LOG_SLICE), 100));
  expect ("b 2000-2100\nc 3000-3100\n", "ends within a record");
}

static void
test_bad_magic_costs_one_record (void)
{
  put_three ();
  peek ("stars_soc.data")->str[130] = 0;
  save (0);
  expect ("a 1000-1100\nc 3000-3100\n", "64 bytes hold no record");
}

static void
test_foreign_bytes_cost_nothing (void)
{
  put_three ();
  g_string_insert (peek ("aging.compact.task_track"), 64, "noise");
  save (0);
  expect (THREE, "5 bytes hold no record");
}

static void
test_missing_slice (void)
{
  put_three ();
  save (128);
  g_assert_no_errno (g_remove (test_path (DEVICE "stars_soc.data.0.slice_1")));
  expect ("a 1000-1100\nc 3000-3100\n", "missing, from number 1 on");
}

static void
test_missing_last_slice (void)
{
  put_three ();
  save (0);
  test_write (DEVICE "stars_soc.data.0.slice_1.done", "filesize:64\n", -1);
  expect (THREE, "the slice that this file describes is missing");
}

static void
test_aged_front (void)
{
  put_three ();
  save (100);
  g_assert_no_errno (g_remove (test_path (LOG_SLICE)));

  g_autoptr (ProfpipeHarness) harness = decode ();
  g_assert_cmpstr (list_events (harness, HARDWARE), ==, "b 2000-2100\nc 3000-3100\n");
  assert_contains (stage_health (harness), "storage limit");
  g_assert_false (profpipe_harness_is_damaged (harness));
}

static void
test_lost_kinds (void)
{
  put_three ();
  save (0);
  g_assert_no_errno (g_remove (test_path (HOST "aging.compact.task_track.slice_0")));
  expect ("AI_CORE 1000-1100\nAI_CORE 2000-2100\nAI_CORE 3000-3100\n", "3 of 3 tasks");
  save (0);
  g_assert_no_errno (g_remove (test_path (LOG_SLICE)));
  expect ("", "3 kernels that the host launched");
  save (0);
  g_assert_no_errno (g_remove (test_path (PROFILE "/device_0/dev_start.log.0")));
  expect ("", "there is no clock");
}

static void
test_counts_past_their_limits (void)
{
  const struct {
    const char *kind;
    guint offset, limit;
  } counts[] = {
    { "tensor_info", 32, 5 },        { "context_id_info", 32, 55 }, { "capture_op_info", 84, 3 },
    { "logic_stream_info", 28, 56 }, { "mc2_comm_info", 48, 8 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
    for (guint excess = 2; excess-- > 0;) {
      put_three ();
      put_headed (test_format ("aging.additional.%s", counts[i].kind), NODE, 0, 50,
                  FIELDS ({ counts[i].offset, 4, counts[i].limit + excess }));
      save (0);
      expect (THREE, excess > 0 ? "past its limit" : NULL);
    }
  put ("lpmInfoConv.data", 888, FIELDS ({ 0, 4, 56 }));
  save (0);
  expect (THREE, "past its limit");
}

static void
test_impossible_stamp (void)
{
  put_three ();
  put_kernel ("d", 3, 400, 4000, (gint64) 1 << 50);
  stage_write_json (PROFILE "/device_0/end_info.0", "{'collectionTimeEnd':'1700000000000009'}");
  save (0);
  expect (THREE, "cannot be of this recording");
}

/* 49999001 ticks are a second. The lag of 50 ticks of the host is 50 ns. */
static void
test_integer_clock (void)
{
  const gint64 anchor = 3500000000000;

  begin (5);
  stage_write_json (PROFILE "/device_0/info.json.0",
                    "{'platform_version':'5','DeviceInfo':[{'hwts_frequency':'49.999001'}]}");
  test_write (PROFILE "/device_0/host_start.log.0",
              "clock_monotonic_raw: 6000\ncntvct: 1\ncntvct_diff: 50\n", -1);
  test_write (PROFILE "/device_0/dev_start.log.0",
              "clock_monotonic_raw: 1\ncntvct: 3500000000000\n", -1);
  put_kernel ("a", 0, 100, anchor - 1, anchor + 1);
  put_kernel ("b", 1, 200, anchor + 49999001, anchor + (gint64) 49999001 * 3000 - 1);
  save (0);
  expect ("a 1029-1070\nb 1000001050-3000000001029\n", NULL);
}

static void
test_host_without_frequency (void)
{
  put_three ();
  stage_write_json (PROFILE "/host/info.json", "{'CPU':[{'Frequency':''}]}");
  put_call (ACL, "aclInit", NULL, 5400, 5500);
  put_call (ACL, "aclBefore", NULL, 0, 5600);
  save (0);

  /* Stamps are then monotonic time, in which the other calls are of the warm-up. */
  g_autoptr (ProfpipeHarness) harness = decode ();
  g_assert_cmpstr (list_events (harness, "CANN"), ==, "AscendCL@aclInit 400-500\n");
}

void
add_slice_tests (void)
{
  g_test_add_func ("/raw/slices/any-size", test_any_slice_size);
  g_test_add_func ("/raw/slices/cut-anywhere", test_cut_anywhere);
  g_test_add_func ("/raw/slices/cut-exits-3", test_cut_exits_3);
  g_test_add_func ("/raw/slices/cut-is-not-joined", test_cut_slice_is_not_joined_to_the_next);
  g_test_add_func ("/raw/slices/bad-magic", test_bad_magic_costs_one_record);
  g_test_add_func ("/raw/slices/foreign-bytes", test_foreign_bytes_cost_nothing);
  g_test_add_func ("/raw/slices/missing", test_missing_slice);
  g_test_add_func ("/raw/slices/missing-last", test_missing_last_slice);
  g_test_add_func ("/raw/slices/aged-front", test_aged_front);
  g_test_add_func ("/raw/slices/lost-kinds", test_lost_kinds);
  g_test_add_func ("/raw/slices/counts-past-their-limits", test_counts_past_their_limits);
  g_test_add_func ("/raw/clocks/impossible-stamp", test_impossible_stamp);
  g_test_add_func ("/raw/clocks/integer", test_integer_clock);
  g_test_add_func ("/raw/clocks/host-without-frequency", test_host_without_frequency);
}
