/* SPDX-License-Identifier: Apache-2.0 */
/* The driver's samples, planned memory, the marks of iterations and the sizes of copies. */
#include "recorder.h"

#define MEGABYTE (1 << 20)
#define COPY 5

static void
begin_with_kernel (int platform)
{
  begin (platform);
  put_kernel ("a", 0, 100, 1000, 1100);
}

static const char *
get_result (const char *file, int status)
{
  save (0);
  assert_status (test_profpipe (PROFILE, "-o", "out"), status);
  return test_read (test_path ("out"), file);
}

/* A count is 32 bytes, and the samples lie a tenth of a second apart. */
static void
test_hbm (gconstpointer is_second_version)
{
  begin_with_kernel (5);
  if (is_second_version != NULL)
    stage_write_json (PROFILE "/device_0/info.json.0", "{'platform_version':'5','version':'2.0',"
                                                       "'DeviceInfo':[{'hwts_frequency':'1000'}]}");
  for (guint64 sample = 1; sample <= 3; sample++)
    for (guint64 series = 0; series < 4; series++) {
      guint64 count = (series + 1) * sample * MEGABYTE / 32, time = sample * 100000;

      if (is_second_version != NULL)
        put ("hbm.data", 32,
             FIELDS ({ 8, 4, series % 2 }, { 12, 4, series / 2 }, { 16, 8, count },
                     { 24, 8, EPOCH + time * 1000 }));
      else
        put (
            "hbm.data", 24,
            FIELDS ({ 0, 8, time }, { 8, 8, count }, { 16, 4, series % 2 }, { 20, 4, series / 2 }));
    }
  g_assert_cmpstr (get_result ("hbm.csv", 0), ==,
                   "Device_id,Metric,Read(MB/s),Write(MB/s)\r\n0,Average,33.333,50.0\r\n"
                   "0,0,16.667,33.333\r\n0,1,50.0,66.667\r\n");
  assert_contains (test_read (test_path ("out"), "trace_view.json"),
                   "1700000000300000.000\",\"args\":{\"MB/s\":120}");
}

static void
test_impossible_unit (void)
{
  begin_with_kernel (5);
  put ("hbm.data", 24, FIELDS ({ 0, 8, 1 }, { 20, 4, 32 }));
  put ("llc.data", 24, FIELDS ({ 0, 8, G_MAXUINT64 }));

  const char *summary = get_result ("summary.json", 3);
  assert_contains (summary, "1 of the hbm.data records hold an impossible");
  assert_contains (summary, "1 of the llc.data records hold an impossible");
}

static void
test_llc (void)
{
  const guint64 counts[][2] = {
    { 0x00, MEGABYTE / 4096 }, { 0x01, MEGABYTE / 2048 }, { 0x03, 1 }, { 0x37, 2 }, { 0x21, 4 }
  };

  begin_with_kernel (5);
  set_sample ("'llc_profiling':'write'");
  for (guint64 time = 500000; time <= 1000000; time += 500000)
    for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
      put ("llc.data", 24,
           FIELDS ({ 0, 8, time }, { 8, 8, counts[i][1] }, { 16, 4, counts[i][0] }, { 20, 4, 1 }));

  const char *trace = get_result ("trace_view.json", 0);
  g_assert_cmpuint (test_count (trace, "LLC 1 Write/Throughput"), ==, 2);
  assert_contains (trace, "{\"Throughput(MB/s)\":6}");
  assert_contains (trace, "{\"Hit Rate(%)\":75}");
}

static void
test_hccs (void)
{
  begin_with_kernel (5);
  g_string_append (peek ("hccs.data"), "time tx rx\n1000: 0 0\n2000: 1048576 2097152\n"
                                       "3000: 5 5\n4000: 3145733 2097157\n");
  g_assert_cmpstr (get_result ("hccs.csv", 0), ==,
                   "Device_id,Mode,Max,Min,Average\r\n0,Tx (MB/s),3000000.0,1000000.0,2000000.0\r\n"
                   "0,Rx (MB/s),2000000.0,2000000.0,2000000.0\r\n");
}

static void
test_pcie (gconstpointer data)
{
  int platform = GPOINTER_TO_INT (data);

  begin_with_kernel (platform);
  for (guint64 sample = 1; sample <= 2; sample++)
    put ("pcie.data", 96,
         FIELDS ({ 0, 8, sample }, { 16, 4, 1 }, { 24, 4, 0xfffff }, { 48, 4, 1000 * sample },
                 { 52, 4, 3000 * sample }, { 56, 4, 2000 * sample }));

  const char *table = get_result ("pcie.csv", 0);
  assert_contains (table, "0,Tx_p_avg(MB/s),0.0,0.954,0.0\r\n0,Tx_np_avg(MB/s),0.0,0.0,0.0");
  assert_contains (table, platform == 5 ? "0,Tx_latency_avg(us),2.0,6.0,4.0"
                                        : "0,Tx_latency_avg(us),1.5,4.5,3.0");
}

static void
test_planned_memory (void)
{
  begin_with_kernel (5);
  put_headed ("aging.additional.static_op_mem", NODE, 0, 1,
              FIELDS ({ 24, 8, 1536 }, { 32, 8, hash ("a,b") }, { 40, 8, 3 },
                      { 48, 8, G_MAXUINT32 - 1 }, { 64, 8, hash ("net") }, { 72, 4, 7 }));
  put_headed ("aging.additional.static_op_mem", NODE, 0, 2, FIELDS ({ 24, 8, 2048 }));
  assert_contains (get_result ("static_op_mem.csv", 0),
                   "Size(KB)\r\nhost,\"a,b\",net,7,3,4294967295,1.5\r\nhost,TOTAL,0,0,0,0,2.0\r\n");
}

static void
put_mark (guint64 stamp, guint64 tag, guint64 index)
{
  put ("ts_track.data", 40,
       FIELDS ({ 1, 1, 10 }, { 2, 2, 40 }, { 8, 8, stamp }, { 16, 8, index }, { 36, 2, tag }));
}

static void
test_parts_of_iterations (void)
{
  const guint64 tags[] = { 0, 20000, 20001, 2, 10000, 3, 10001, 4, 2, 4, 1 };

  begin_with_kernel (5);
  for (gsize i = 0; i < G_N_ELEMENTS (tags); i++)
    put_mark (2000 + 10 * i, tags[i], 0);
  save (0);

  g_autoptr (ProfpipeHarness) harness = decode ();
  g_assert_cmpstr (list_events (harness, "Ascend Hardware"), ==,
                   "a 1000-1100\nIteration 1 2000-2070\nGetNext 2010-2020\nFP_BP Time 1 2030-2050\n"
                   "Reduce_1_0 2040-2060\nIteration Refresh 1 2050-2070\nIteration 2 2070-2090\n");
}

static void
test_steps_of_the_user (void)
{
  begin_with_kernel (5);
  put_mark (800, 60001, 6);
  put_mark (900, 60000, 7);
  put_mark (1200, 60001, 7);
  put_mark (1300, 60000, 8);
  save (0);

  g_autoptr (ProfpipeHarness) harness = decode ();
  g_assert_cmpstr (list_events (harness, "Ascend Hardware"), ==,
                   "Iteration 7 900-1200\na 1000-1100\n");
}

static void
test_copy_in_two_tasks (void)
{
  begin_with_kernel (5);
  put_headed ("aging.compact.memcpy_info", 5000, 0, 300,
              FIELDS ({ 24, 8, 5000 }, { 32, 8, 4000 }, { 40, 2, 2 }));
  for (int task = 1; task <= 2; task++) {
    put_track (300, 2, task, COPY, NULL);
    put_run (2, task, NO_CONTEXT, 0, 2000L * task, 2000L * task + 500);
  }

  const char *trace = get_result ("trace_view.json", 0);
  assert_contains (trace,
                   "\"size(B)\":4000,\"bandwidth(GB/s)\":8.0,\"operation\":\"device to host\"");
  assert_contains (trace, "\"size(B)\":1000,\"bandwidth(GB/s)\":2.0,");
}

void
add_sample_tests (void)
{
  g_test_add_data_func ("/raw/samples/hbm", NULL, test_hbm);
  g_test_add_data_func ("/raw/samples/hbm-of-version-2", "", test_hbm);
  g_test_add_func ("/raw/samples/impossible-unit", test_impossible_unit);
  g_test_add_func ("/raw/samples/llc", test_llc);
  g_test_add_func ("/raw/samples/hccs", test_hccs);
  g_test_add_data_func ("/raw/samples/pcie-910b", GINT_TO_POINTER (5), test_pcie);
  g_test_add_data_func ("/raw/samples/pcie-910", GINT_TO_POINTER (1), test_pcie);
  g_test_add_func ("/raw/planned-memory", test_planned_memory);
  g_test_add_func ("/raw/iterations/parts", test_parts_of_iterations);
  g_test_add_func ("/raw/iterations/of-the-user", test_steps_of_the_user);
  g_test_add_func ("/raw/copy-in-two-tasks", test_copy_in_two_tasks);
}
