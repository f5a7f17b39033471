/* SPDX-License-Identifier: Apache-2.0 */
/* Real recordings, against the vendor's own figures. */
#include "rocm-test.h"

static const char *
sample (const char *name)
{
  return test_shared (test_format ("samples/rocm/%s", name));
}

static ProfpipeTable *
load_table (ProfpipeHarness *harness, const char *path)
{
  g_autoptr (ProfpipeInput) input = profpipe_context_open_input (
      profpipe_harness_get_context (harness), path, PROFPIPE_INPUT_TEXT, NULL);
  ProfpipeTable *table = profpipe_table_new ("loaded", NULL);

  g_assert_true (profpipe_table_load_csv (table, input, NULL, NULL));
  return table;
}

static ProfpipeTable *
load_kernel_stats (ProfpipeHarness *harness)
{
  stage_run (harness, "kernel-stats", NULL);
  return load_table (harness,
                     test_format ("%s/kernel_stats.csv", profpipe_harness_get_output (harness)));
}

static gboolean
seek_name (ProfpipeCursor *cursor, const char *name)
{
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++)
    if (strcmp (profpipe_cursor_get_text (cursor, 0), name) == 0)
      return TRUE;
  return FALSE;
}

static void
test_kernel_stats (void)
{
  /* rocprof v1 prints its average and percentage in another way. */
  static const struct {
    const char *capture, *expected;
    int n_columns;
  } cases[] = {
    { "v3-stats", "v3-stats/discover_kernel_stats.csv", 8 },
    { "v1-traces/HIP_trace", "v1-traces/HIP_trace/results.stats.csv", 3 },
    { "v1-traces/HIP_trace/results.json", "v1-traces/HIP_trace/results.stats.csv", 3 },
    { "v1-traces/HSA_trace", "v1-traces/HSA_trace/results.stats.csv", 3 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases) && sample ("") != NULL; i++) {
    g_autoptr (ProfpipeHarness) harness = rocm_parse (sample (cases[i].capture), NULL);
    g_autoptr (ProfpipeTable) ours = load_kernel_stats (harness);
    g_autoptr (ProfpipeTable) theirs = load_table (harness, sample (cases[i].expected));
    g_autoptr (ProfpipeCursor) actual = profpipe_cursor_new (ours);
    g_autoptr (ProfpipeCursor) expected = profpipe_cursor_new (theirs);

    g_assert_cmpuint (profpipe_table_get_n_rows (ours), ==, profpipe_table_get_n_rows (theirs));
    for (guint32 row = 0; profpipe_cursor_seek (expected, row); row++) {
      g_assert_true (seek_name (actual, profpipe_cursor_get_text (expected, 0)));
      for (int column = 1; column < cases[i].n_columns; column++)
        g_assert_cmpstr (profpipe_cursor_get_text (actual, column), ==,
                         profpipe_cursor_get_text (expected, column));
    }
  }
}

static void
test_v3_json (void)
{
  if (sample ("") == NULL)
    return;

  g_autoptr (ProfpipeHarness) harness = rocm_parse (sample ("v3-json"), NULL);
  g_autoptr (ProfpipeTable) table = load_kernel_stats (harness);
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  gint64 calls = 0, total = 0;

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    calls += g_ascii_strtoll (profpipe_cursor_get_text (cursor, 1), NULL, 10);
    total += g_ascii_strtoll (profpipe_cursor_get_text (cursor, 2), NULL, 10);
  }
  g_assert_cmpuint (profpipe_table_get_n_rows (table), ==, 80);
  g_assert_cmpint (calls, ==, 43915);
  g_assert_cmpint (total, ==, 4441741378);
}

static void
test_omniperf (void)
{
  static const char *const cases[][3] = {
    { "201", "VALU Util", "VALUBusy" },
    { "201", "SALU Util", "SALUUtil" },
    { "201", "MFMA Util", "MfmaUtil" },
    { "201", "VALU Active Threads/Wave", "VALUActiveThreads" },
    { "201", "VALU FLOPs", "VALUGflops" },
    { "201", "VALU IOPs", "VALUGiops" },
    { "201", "Instr Cache Hit Rate", "InstructionCacheHit" },
    { "201", "Instr Cache BW", "InstructionCacheGBps" },
    { "201", "Scalar L1D Cache Hit Rate", "ScalarL1CacheHit" },
    { "201", "Scalar L1D Cache BW", "ScalarL1CacheGBps" },
    { "201", "Vector L1D Cache Hit Rate", "VectorL1CacheHit" },
    { "201", "Vector L1D Cache BW", "VectorL1CacheGBps" },
    { "1701", "L2 Util", "L2Util" },
    { "1701", "Cache Hit", "L2CacheHit" },
    { "1701", "L2-EA Rd BW", "L2FabricReadGBps" },
    { "1701", "L2-EA Wr BW", "L2FabricWriteGBps" },
    { "1702", "Read BW", "L2FabricReadBytesPerWave" },
    { "1702", "Write BW", "L2FabricWriteBytesPerWave" },
    { "1702", "Read Latency", "L2FabricReadLatency" },
    { "1702", "Write Latency", "L2FabricWriteLatency" },
  };
  if (sample ("") == NULL)
    return;

  g_autoptr (ProfpipeHarness) harness = rocm_parse (sample ("compute-counters"), NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (ProfpipeTable) table = load_table (
        harness, sample (test_format ("compute-counters/saved_analysis/%s.csv", cases[i][0])));
    g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);

    g_assert_true (seek_name (cursor, cases[i][1]));
    g_assert_cmpfloat_with_epsilon (
        g_ascii_strtod (rocm_cell (harness, "kernel_counters", 0, cases[i][2]), NULL),
        g_ascii_strtod (profpipe_cursor_get_text (cursor, 1), NULL), 1e-11);
  }
  assert_contains (stage_health (harness), "110 are assumed");
}

static void
test_every_capture (void)
{
  if (sample ("") == NULL)
    return;

  g_autoptr (ProfpipeRegistry) registry = profpipe_registry_new ();
  g_auto (GStrv) captures = profpipe_registry_find_captures (registry, sample (""), NULL);

  g_assert_cmpuint (g_strv_length (captures), ==, 26);
  for (char **capture = captures; *capture != NULL; capture++) {
    if (g_str_has_suffix (*capture, "v3-json"))
      continue;

    g_autoptr (ProfpipeHarness) harness = rocm_parse (*capture, NULL);
    g_assert_false (profpipe_harness_is_damaged (harness));
    if (g_str_has_suffix (*capture, "v3-trace"))
      assert_contains (rocm_events (harness), "3271053936973+4513902 @1 <hipLaunchKernel");
    if (g_str_has_suffix (*capture, "v3-counter-passes"))
      g_assert_cmpuint (rocm_count_rows (harness, "dispatch_counters"), ==, 1);
    if (g_str_has_suffix (*capture, "aql-queue-error"))
      assert_cell (harness, "aql_packets", 0, "Status_Code", "0x1016");
  }
}

void
rocm_add_sample_tests (void)
{
  g_test_add_func ("/rocm/samples/kernel-stats", test_kernel_stats);
  g_test_add_func ("/rocm/samples/v3-json", test_v3_json);
  g_test_add_func ("/rocm/samples/omniperf", test_omniperf);
  g_test_add_func ("/rocm/samples/every-capture", test_every_capture);
}
