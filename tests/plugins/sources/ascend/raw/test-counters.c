/* SPDX-License-Identifier: Apache-2.0 */
/* The metrics of each group. The cores run at 1000 MHz; there are 2 cube and 4 vector cores. */
#include "recorder.h"

static void
choose_group (const char *group, const char *events)
{
  set_sample (test_format ("'ai_core_metrics':'%s','aiv_metrics':'%s',"
                           "'ai_core_profiling_events':'%s','aiv_profiling_events':'%s'",
                           group, group, events, events));
}

/* The first three counters are 1000, 2000 and 4000. */
static void
put_reading (int platform, int task, gint64 cycles, gint64 end)
{
  guint first = platform < 5 ? 32 : 48;

  put (platform < 5 ? "aicore.data" : "ffts_profile.data", 128,
       FIELDS ({ 0, 2, 40 }, { 2, 2, 0x6bd3 }, { platform < 5 ? 96 : 4, 2, 2 }, { 6, 2, task },
               { 21, 1, (platform == 5) << 5 }, { platform < 5 ? 16 : 32, 8, cycles },
               { first, 8, 1000 }, { first + 8, 8, 2000 }, { first + 16, 8, 4000 },
               { 120, 8, end }));
}

static void
expect (const char *column, double value)
{
  save (0);

  g_autoptr (ProfpipeHarness) harness = decode ();
  g_assert_cmpstr (list_cells (harness, column), !=, "N/A");
  g_assert_cmpfloat_with_epsilon (g_ascii_strtod (list_cells (harness, column), NULL), value, 1e-6);
}

typedef struct {
  int platform;
  const char *group, *events, *column;
  double value;
} Case;

static const Case cases[] = {
  { 5, "PipeUtilization", "0xc,0x8", "aiv_time(us)", 2 },
  { 5, "PipeUtilization", "0xc,0x8", "aiv_vec_time(us)", 0.5 },
  { 5, "PipeUtilization", "0x55,0x9,0x54", "aiv_icache_miss_rate", 0.25 },
  { 1, "PipeUtilization", "0x8,0xa,0xc", "memory_bound", 2 },
  { 1, "PipeUtilization", "0x8,0xa,0xc", "cube_utilization(%)", 40 },
  { 7, "PipelineExecuteUtilization", "0x49,0x4a", "mac_exe_ratio", 0.375 },
  { 1, "ArithmeticUtilization", "0x4e,0x4f,0x4c,0x4d,0x4b", "vector_fops", 640000 },
  { 4, "ArithmeticUtilization", "0x4e,0x4f,0x4c,0x4d,0x4b", "vector_fops", 560000 },
  { 4, "ArithmeticUtilization", "0x49,0x4a", "cube_fops", 40960000 },
  { 5, "ResourceConflictRatio", "0x64,0x65", "aiv_vec_bank_cflt_ratio", 0.25 },
  { 5, "L2Cache", "0x500,0x502", "aiv_write_cache_miss_allocate", 2000 },
  { 5, "MemoryAccess", "0x206,0x20c", "aiv_L0C_to_GM_datas(KB)", 125 },
  { 5, "Memory", "0x15", "aiv_ub_read_bw(GB/s)", 14.901 },
  { 1, "MemoryL0", "0x1b", "l0a_read_bw(GB/s)", 59.605 },
  { 5, "MemoryUB", "0x43,0x37", "aiv_ub_read_bw_scalar(GB/s)", 3.725 },
  { 5, "Custom:0x7,0x1f", "0x7,0x1f", "aiv_r1f", 2000 },
};

static void
test_group (gconstpointer data)
{
  const Case *given = data;

  begin (given->platform);
  choose_group (given->group, given->events);
  put_kernel ("a", 0, 100, 1000, 11000);
  put_reading (given->platform, 0, 8000, 11000);
  expect (given->column, given->value);
}

static void
test_replays_and_frequency (void)
{
  begin (5);
  choose_group ("PipeUtilization", "0x8");
  put_kernel ("a", 0, 100, 1000, 11000);
  put_run (2, 0, NO_CONTEXT, 0, 21000, 31000);
  put_run (2, 0, NO_CONTEXT, 0, 41000, 51000);
  put_reading (5, 0, 4000, 50990);
  put_reading (5, 0, 8000, 10990);
  put ("lpmInfoConv.data", 888, FIELDS ({ 0, 4, 1 }, { 8, 8, 40000 }, { 16, 4, 250 }));
  put ("lpmInfoConv.data", 888, FIELDS ({ 0, 4, 1 }, { 4, 4, 1 }, { 8, 8, 45000 }, { 16, 4, 900 }));
  save (0);

  g_autoptr (ProfpipeHarness) harness = decode ();
  g_assert_cmpstr (list_cells (harness, "aiv_total_cycles"), ==, "8000|N/A|4000");
  g_assert_true (
      g_regex_match_simple ("^2[.0]*\\|N/A\\|4[.0]*$", list_cells (harness, "aiv_time(us)"), 0, 0));
  g_assert_cmpstr (list_events (harness, "AI Core Freq"), ==,
                   "AI Core Freq 0-0\nAI Core Freq 40000-40000\n");
}

static void
test_blocks_of_the_device (void)
{
  begin (5);
  put_kernel ("a", 0, 100, 1000, 11000);
  put ("ts_track.data", 40,
       FIELDS ({ 1, 1, 15 }, { 2, 2, 40 }, { 8, 8, 990 }, { 16, 2, 2 }, { 20, 4, 0x20003 }));
  expect ("Block Num", 3);
  expect ("Mix Block Num", 6);
}

static void
put_block (gint64 cycles, gint64 start, gint64 end)
{
  put ("ffts_profile.data", 128,
       FIELDS ({ 0, 2, 41 }, { 2, 2, 0x6bd3 }, { 4, 2, 2 }, { 20, 1, 1 }, { 32, 8, cycles },
               { 112, 8, start }, { 120, 8, end }));
}

/* A mixed kernel with three vector blocks runs twice. Its blocks' readings lie in a row, and the
 * first run has one too many. */
static void
test_blocks_stay_with_their_run (void)
{
  begin (5);
  choose_group ("PipeUtilization", "0x8");
  put_call (NODE, "launch", "a", 100, 110);
  put_track (105, 2, 0, AIVEC, NULL);
  put_basic (110, "a", "Type", 4, 0x30001);
  for (gint64 start = 1000; start <= 21000; start += 20000) {
    put_run (2, 0, 0, 6, start, start + 10000);
    for (gint64 block = 0; block < (start == 1000 ? 4 : 3); block++)
      put_block (start << block, start + block, start + 9000 + block);
  }
  for (gint64 end = 11000; end <= 31000; end += 20000)
    put ("ffts_profile.data", 128,
         FIELDS ({ 0, 2, 40 }, { 2, 2, 0x6bd3 }, { 4, 2, 2 }, { 16, 1, 6 }, { 21, 1, 4 << 5 },
                 { 32, 8, 50 }, { 120, 8, end }));
  save (0);

  g_autoptr (ProfpipeHarness) harness = decode ();
  g_assert_cmpstr (list_cells (harness, "aic_total_cycles"), ==, "50|50");
  g_assert_cmpstr (list_cells (harness, "aiv_total_cycles"), ==, "7000|147000");
}

static void
test_doubtful_readings_are_told (void)
{
  begin (5);
  choose_group ("PipeUtilization", "0x8");
  put_track (100, 2, 0, AIVEC, "direct");
  put_run (2, 0, NO_CONTEXT, 0, 1000, 219000);
  put_reading (5, 0, 7600000000000, 219000);
  save (0);

  g_autoptr (ProfpipeHarness) harness = decode ();
  g_assert_cmpstr (list_cells (harness, "aiv_time(us)"), ==, "N/A");
  assert_contains (stage_health (harness), "the block count of 1 kernels is unknown");
  assert_contains (stage_health (harness), "more cycles than all cores run");
}

void
add_counter_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (test_format ("/raw/counters/group/%zu", i), &cases[i], test_group);
  g_test_add_func ("/raw/counters/replays-and-frequency", test_replays_and_frequency);
  g_test_add_func ("/raw/counters/blocks-stay-with-their-run", test_blocks_stay_with_their_run);
  g_test_add_func ("/raw/counters/blocks-of-the-device", test_blocks_of_the_device);
  g_test_add_func ("/raw/counters/doubtful-readings", test_doubtful_readings_are_told);
}
