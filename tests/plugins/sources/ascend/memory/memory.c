/* SPDX-License-Identifier: Apache-2.0 */
#include "reports.h"

#define MIB (G_GINT64_CONSTANT (1) << 20)
#define EPOCH G_GINT64_CONSTANT (1700000000000000000)
#define POOL FRAMEWORK "cpu_ms_memory_record_9.txt"
#define POOL_HEADER "Timestamp(ns),Total Allocated(Byte),Total Reserved(Byte),Total Active(Byte)\n"
#define ENGINE_HEADER                                                                              \
  "Device_id,Component,Timestamp(us),Total Allocated(KB),Total Reserved(KB),Device\n"
#define PROCESS_TABLE                                                                              \
  "Device_id,event,ddr(KB),hbm(KB),memory(KB),timestamp(us)\n1,APP,0,0,4096.0,9.000\t\n"           \
  "1,Device,0,0,9.0,9.000\t\n"

enum {
  ALLOCATE,
  FREE,
  BLOCK_FREE
};

typedef struct {
  gint64 time;
  int kind;
  guint64 address;
  gint64 size;
  int thread, component, allocator, device_type;
} Event;

static const char *
write_rows (const char *hook, gboolean damaged)
{
  g_autofree char *file = g_strdelimit (g_strconcat (hook, ".csv", NULL), "-", '_');

  return reports_get_rows (reports_write (hook, file, damaged));
}

/* The pool has `address` MiB in use and 64 reserved. */
static void
put_mindspore_event (GString *file, Event event, const char *owner)
{
  g_autoptr (GString) value = g_string_new (NULL);
  const guint64 numbers[] = {
    0,
    0,
    event.time,
    event.address,
    event.kind == FREE ? G_MAXUINT64 : (guint64) event.size,
    event.address * MIB,
    0,
    64 * MIB,
    0,
    0,
    77,
    0,
  };

  reports_put_number (value, 1, 4);
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    reports_put_number (value, numbers[i], 8);
  reports_put_tlv (value, 3, owner, strlen (owner));
  reports_put_tlv (file, 3, value->str, value->len);
}

static void
put_torch_record (GString *file, gsize length, Event event, const gint64 totals[4])
{
  g_autoptr (GString) value = g_string_new (NULL);

  reports_put_number (value, event.address, 8);
  reports_put_number (value, event.time, 8);
  reports_put_number (value, event.kind == ALLOCATE ? event.size : -event.size, 8);
  for (gsize i = 0; i < (length > 58 ? 4 : 2); i++)
    reports_put_number (value, totals[i], 8);
  reports_put_number (value, event.device_type != 0 ? event.device_type : 20, 2);
  reports_put_number (value, event.component, length == 77 ? 1 : 0);
  reports_put_number (value, event.kind, length > 58 ? 1 : 0);
  reports_put_number (value, event.allocator, length > 75 ? 1 : 0);
  reports_put_number (value, event.thread, 8);
  reports_put_number (value, 1, 8);
  g_assert_cmpuint (value->len, ==, length);
  reports_put_tlv (file, 3, value->str, value->len);
}

/* The pool has `time` / 1000 MiB allocated, 64 reserved and 32 active. */
static void
write_torch_events (gsize length, const Event *events)
{
  g_autoptr (GString) file = g_string_new (NULL);

  for (; events->time > 0; events++)
    put_torch_record (file, length, *events,
                      (gint64[]){ events->time / 1000 * MIB, 64 * MIB, 32 * MIB, 77 });
  test_write (FRAMEWORK "torch.memory_usage", file->str, (gssize) file->len);
}

static void
write_mindspore_samples (void)
{
  reports_use_mindspore ("2.5.0", "'profile_memory': true");
  test_write (EXPORT "memory_record_slice_0_1.csv",
              ENGINE_HEADER "1,GE,2.000\t,512.0,1024.0,NPU:1\n", -1);
  test_write (EXPORT "memory_record_slice_1_1.csv", ENGINE_HEADER "1,GE,3.000\t,0.0,1024.0,NPU:1\n",
              -1);
  test_write (EXPORT "npu_mem_1.csv", PROCESS_TABLE, -1);
}

static void
test_mindspore_samples (void)
{
  write_mindspore_samples ();
  assert_contains (write_rows ("memory-record", FALSE), "GE,3.000\t,0.0,1.0,0.0,NPU:1\r\n");

  test_write (POOL, POOL_HEADER "2000,3145728,4194304,3145728\n1500,1048576,2097152,1048576\n", -1);
  g_assert_cmpstr (write_rows ("memory-record", FALSE), ==,
                   "MindSpore,1.5,1.0,2.0,1.0,NPU:1\r\nMindSpore+GE,1.5,1.0,2.0,1.0,NPU:1\r\n"
                   "GE,2.000\t,0.5,1.0,0.0,NPU:1\r\nMindSpore+GE,2.000,1.5,3.0,1.0,NPU:1\r\n"
                   "MindSpore,2,3.0,4.0,3.0,NPU:1\r\nMindSpore+GE,2,3.5,5.0,3.0,NPU:1\r\n"
                   "GE,3.000\t,0.0,1.0,0.0,NPU:1\r\nMindSpore+GE,3.000,3.0,5.0,3.0,NPU:1\r\n"
                   "APP,9.000,0.0,4.0,0.0,NPU:1\r\n");

  reports_use_mindspore ("2.5.0", "'profile_memory': false");
  reports_assert_skipped ("memory-record");
}

static void
test_resaved_tables (void)
{
  write_mindspore_samples ();
  const char *clean = write_rows ("memory-record", FALSE);

  test_write (EXPORT "memory_record_slice_0_1.csv",
              "\xef\xbb\xbfTitle\r\n\r\nDEVICE_ID;COMPONENT;TIMESTAMP(US);TOTAL ALLOCATED(KB);"
              "TOTAL RESERVED(KB);DEVICE\r\n1;GE;2,000;512,0;1024,0;NPU:1\r\n",
              -1);
  g_assert_cmpstr (write_rows ("memory-record", FALSE), ==, clean);

  test_write (POOL, POOL_HEADER "1.7E+18,1,1,1\n", -1);
  g_autoptr (ProfpipeHarness) harness = reports_open ();
  stage_run (harness, "memory-record", NULL);
  assert_contains (stage_health (harness), "1.7E+18");
  g_assert_cmpstr (reports_get_rows (stage_read (harness, "memory_record.csv")), ==, clean);
}

/* The short cut for exact quotients must agree with the general formatter. */
static void
test_megabytes (void)
{
  g_autoptr (GString) input = g_string_new (POOL_HEADER);
  g_autoptr (GString) expected = g_string_new (NULL);

  for (int row = 0; row < 6000; row++) {
    guint64 bits = (guint64) (guint32) g_test_rand_int () << 32 | (guint32) g_test_rand_int ();
    gint64 bytes = (gint64) (bits >> g_test_rand_int_range (22, 64))
                   << g_test_rand_int_range (0, 14);

    g_string_append_printf (input, "%d000,%" G_GINT64_FORMAT ",0,0\n", row, bytes);
    for (int sum = 0; sum < 2; sum++) {
      g_string_append_printf (expected, "MindSpore%s,%d,", sum ? "+GE" : "", row);
      profpipe_append_double (expected, (double) bytes / MIB);
      g_string_append (expected, ",0.0,0.0,NPU:1\r\n");
    }
  }
  reports_use_mindspore ("2.7.0", "");
  test_write (POOL, input->str, -1);
  g_assert_true (g_str_equal (write_rows ("memory-record", FALSE), expected->str));
}

static GString *
write_mindspore_events (void)
{
  GString *file = g_string_new (NULL);

  put_mindspore_event (file, (Event){ .time = EPOCH + 1, .kind = FREE, .address = 5 }, "stray");
  put_mindspore_event (file, (Event){ .time = EPOCH + 9001, .kind = FREE, .address = 5 }, "");
  put_mindspore_event (file, (Event){ .time = EPOCH + 2000, .address = 5, .size = 512 }, "=1+2");
  put_mindspore_event (file, (Event){ .time = EPOCH + 3001, .address = 5, .size = 2048 }, "a,\xff");
  test_write (FRAMEWORK "mindspore.memory_usage", file->str, (gssize) file->len);
  return file;
}

static void
test_mindspore_allocations (void)
{
  g_autoptr (GString) file = write_mindspore_events ();

  reports_use_mindspore ("2.5.0", "'activities': ['NPU']");
  g_assert_cmpstr (
      write_rows ("operator-memory", FALSE), ==,
      "'=1+2,0.5,1700000000000002.0,N/A,N/A,N/A,N/A,5.0,64.0,5.0,N/A,N/A,N/A,77,NPU:1\r\n"
      "\"a,\xef\xbf\xbd\",2.0,1700000000000003.001,1700000000000009.001,N/A,6.0,N/A,"
      "5.0,64.0,5.0,5.0,64.0,5.0,77,NPU:1\r\n");

  test_write (FRAMEWORK "mindspore.memory_usage", file->str,
              (gssize) file->len - g_test_rand_int_range (1, 100));
  assert_contains (write_rows ("operator-memory", TRUE),
                   "0.5,1700000000000002.0,1700000000000009.001,");

  reports_use_mindspore ("2.6.0", "'activities': ['NPU']");
  reports_assert_skipped ("operator-memory");
}

static void
test_torch_layouts (void)
{
  static const gsize lengths[] = { 75, 76, 77 };
  const Event events[] = {
    { .time = 1000, .kind = BLOCK_FREE, .address = 8 },
    { .time = 2000, .address = 8, .size = 1024 },
    { .time = 2500, .address = 8, .size = 1, .device_type = 1 },
    { .time = 4000, .kind = FREE, .address = 8, .size = 1024 },
    { .time = 3000, .kind = BLOCK_FREE, .address = 8, .size = 1024 },
    { .time = 5000, .address = 8, .size = 512 },
    { 0 },
  };

  reports_use_torch ("");
  for (gsize i = 0; i < G_N_ELEMENTS (lengths); i++) {
    write_torch_events (lengths[i], events);
    g_assert_cmpstr (
        write_rows ("operator-memory", FALSE), ==,
        ",1.0,2.000\t,4.000\t,3.000\t,2.000\t,1.000\t,2.0,64.0,32.0,4.0,64.0,32.0,77,NPU:0\r\n"
        ",0.5,5.000\t,,,,,5.0,64.0,32.0,,,,77,NPU:0\r\n");
  }
  write_torch_events (58, (const Event[]){ events[1], events[3], { 0 } });
  g_assert_cmpstr (write_rows ("operator-memory", FALSE), ==,
                   ",1.0,2.000\t,4.000\t,,2.000\t,,2.0,64.0,,4.0,64.0,,,NPU:0\r\n");
}

static void
test_torch_physical_device (void)
{
  g_autoptr (GString) file = g_string_new (NULL);

  reports_use_torch ("");
  test_write (EXPORT "../device_4/start_info.4", "{}", -1);
  put_torch_record (file, 77, (Event){ .time = 2000, .address = 8, .size = 1024 },
                    (const gint64[]){ 0, 0, 0, -1 });
  test_write (CAPTURE "FRAMEWORK/torch.memory_usage", file->str, (gssize) file->len);
  assert_contains (write_rows ("operator-memory", FALSE), ",-1,NPU:4\r\n");
  assert_contains (write_rows ("memory-record", FALSE), ",-1,NPU:4\r\n");
}

static void
test_torch_samples (void)
{
  reports_use_torch ("");
  write_torch_events (
      77,
      (const Event[]){ { .time = 2000, .allocator = 1 }, { .time = 3000, .component = 1 }, { 0 } });
  test_write (EXPORT "ge_memory_record_1.csv",
              ENGINE_HEADER "0,GE,2.000,512,1024,NPU:0\n0,GE,4.000,0,1024,NPU:0\n"
                            "1,GE,5.000,0,1024,NPU:1\n",
              -1);
  test_write (EXPORT "npu_mem_1.csv", PROCESS_TABLE, -1);
  g_assert_cmpstr (write_rows ("memory-record", FALSE), ==,
                   "APP,9.000\t,,4.0,,,NPU:1\r\n"
                   "PTA,2.000\t,2.0,64.0,32.0,77,NPU:0\r\nPTA+GE,2.000\t,2.0,64.0,32.0,77,NPU:0\r\n"
                   "GE,2.000\t,0.5,1.0,,,NPU:0\r\nPTA+GE,2.000\t,2.5,65.0,32.0,77,NPU:0\r\n"
                   "WORKSPACE,3.000\t,3.0,64.0,32.0,77,NPU:0\r\n"
                   "GE,4.000\t,0.0,1.0,,,NPU:0\r\nPTA+GE,4.000\t,2.0,65.0,32.0,77,NPU:0\r\n"
                   "GE,5.000\t,0.0,1.0,,,NPU:1\r\nPTA+GE,5.000\t,0.0,1.0,0.0,,NPU:1\r\n");

  test_write (
      EXPORT "operator_memory_1.csv",
      "Device_id,Name,Size(KB),Allocation Time(us),Duration(us),Allocation Total Allocated(KB),"
      "Allocation Total Reserved(KB),Release Total Allocated(KB),Release Total "
      "Reserved(KB),Device\n"
      "0,Conv,64.0,7.500\t,1.25,512,1024,0,1024,NPU:0\n0,Kept,1.0,8.000\t,,512,1024,,,NPU:0\n",
      -1);
  g_assert_cmpstr (write_rows ("operator-memory", FALSE), ==,
                   ",0.0,3.000\t,,,,,3.0,64.0,32.0,,,,77,NPU:0\r\n"
                   "cann::Conv,64.0,7.500\t,8.750\t,,1.25,,0.5,1.0,,0.0,1.0,,,NPU:0\r\n"
                   "cann::Kept,1.0,8.000\t,,,,,0.5,1.0,,,,,,NPU:0\r\n");
}

static void
test_torch_names (void)
{
  g_autoptr (ProfpipeSegment) host = profpipe_segment_new ("framework");

  reports_add_slice (host, "1", "cpu_op", "aten::add", 100, 200);
  reports_add_slice (host, "1", "cpu_op", "empty_tensor", 110, 120);
  reports_add_slice (host, "1", "cpu_op", "aclnnAdd", 130, 190);
  reports_add_slice (host, "3", "cpu_op", "aten::elsewhere", 105, 400);
  profpipe_segment_set_field (host, reports_add_slice (host, "1", "enqueue", "Enqueue", 140, 150),
                              PROFPIPE_FIELD_CORRELATION, 7);
  profpipe_segment_set_field (host, reports_add_slice (host, "2", "dequeue", "Dequeue@x", 300, 350),
                              PROFPIPE_FIELD_CORRELATION, 7);
  reports_use_torch ("");
  write_torch_events (76, (const Event[]){ { .time = 115, .address = 1, .thread = 1 },
                                           { .time = 135, .address = 2, .thread = 1 },
                                           { .time = 250, .address = 3, .thread = 1 },
                                           { .time = 310, .address = 4, .thread = 2 },
                                           { 0 } });

  g_autoptr (ProfpipeHarness) harness = reports_open ();
  reports_give (harness, "ascend-host", host);
  stage_run (harness, "ascend-memory", NULL);
  stage_run (harness, "memory-tables", NULL);
  g_assert_cmpstr (reports_show_table (harness, "allocations"), ==,
                   "aten::add|0|0|115|\naclnnAdd|0|0|135|\n|0|0|250|\naten::add|0|0|310|\n");
}

static void
test_modules (void)
{
  const char *table = "Device_id,Component,Timestamp(us),Total Reserved(KB),Device\r\n"
                      "1,HCCL,2.000\t,1536.0,NPU:1\r\n";

  test_write (EXPORT "npu_module_mem_1.csv", table, -1);
  reports_use_torch ("'_profiler_level': 'Level0'");
  g_assert_cmpstr (
      reports_write ("module-memory", "npu_module_mem.csv", FALSE), ==,
      "Component,Timestamp(us),Total Reserved(MB),Device\r\nHCCL,2.000\t,1.5,NPU:1\r\n");
  reports_use_torch ("'_sys_io': false");
  assert_contains (reports_write ("module-memory", "npu_module_mem.csv", FALSE),
                   "Device\r\n1,HCCL,2.000\t,1.5,NPU:1\r\n");
  reports_use_torch ("'_profiler_level': 'Level_none'");
  reports_assert_skipped ("module-memory");
}

static void
assert_tables (const char *samples, const char *allocations)
{
  g_autoptr (ProfpipeHarness) harness = reports_open ();

  stage_run (harness, "memory-tables", NULL);
  g_assert_cmpstr (reports_show_table (harness, "memory_samples"), ==, samples);
  g_assert_cmpstr (reports_show_table (harness, "allocations"), ==, allocations);
}

static void
test_tables (void)
{
  g_autoptr (GString) file = write_mindspore_events ();

  write_mindspore_samples ();
  test_write (POOL, POOL_HEADER "2500,1000,2000,1000\n", -1);
  assert_tables ("1|2000|524288|1048576\n1|2500|525288|1050576\n1|3000|1000|1050576\n",
                 "=1+2|1|512|1700000000000002000|\n"
                 "a,\xef\xbf\xbd|1|2048|1700000000000003001|1700000000000009001\n");
}

/* MindSpore 2.5's megabyte has 1,024,000 bytes here, and its microsecond 1024 ns there. */
static void
test_tables_from_results (void)
{
  const char *allocations =
      "Name,Size(KB),Allocation Time(us),Release Time(us),Duration(us),Device Type\r\n"
      "Add,0.5,1000.0,2000.0,1000.0,NPU:1\r\nMul,1.0,3000.0,N/A,N/A,NPU:1\r\n";

  reports_use_mindspore ("2.5.0", "");
  test_write (RESULTS "trace_view.json", "[]", -1);
  test_write (RESULTS "memory_record.csv",
              "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),Device Type\n"
              "MindSpore,1.5,1.024,2.048,NPU:9\nMindSpore+GE,1.5,1.024,2.048,NPU:9\n",
              -1);
  test_write (RESULTS "operator_memory.csv", allocations, -1);
  assert_tables ("1|1500|1048576|2097152\n", "Add|1|512|1024000|2048000\nMul|1|1024|3072000|\n");
  g_assert_cmpstr (reports_write ("operator-memory", "operator_memory.csv", FALSE), ==,
                   allocations);
}

static double
read_megabytes (const char *cell)
{
  return g_ascii_strtod (cell, NULL) * MIB;
}

/* Turns the rows of a real report back into the inputs that they came from. */
static void
test_real_samples (void)
{
  const char *results = reports_get_real_results ();
  g_autoptr (GString) records = g_string_new (NULL);
  g_autoptr (GString) engine = g_string_new (ENGINE_HEADER);
  g_autoptr (GString) process = g_string_new ("Device_id,event,memory(KB),timestamp(us)\n");

  if (results == NULL)
    return;
  const char *theirs = test_read (results, "memory_record.csv");
  g_auto (GStrv) lines = g_strsplit (reports_get_rows (theirs), "\n", -1);
  for (gsize i = 0; lines[i][0] != '\0'; i++) {
    g_auto (GStrv) cells = g_strsplit (lines[i], ",", -1);
    gint64 totals[] = { (gint64) read_megabytes (cells[2]), (gint64) read_megabytes (cells[3]),
                        (gint64) read_megabytes (cells[4]), g_ascii_strtoll (cells[5], NULL, 10) };
    Event event = { 0 };

    g_assert_true (profpipe_parse_decimal (cells[1], -1, 3, &event.time));
    if (g_str_equal (cells[0], "PTA"))
      put_torch_record (records, 76, event, totals);
    else if (g_str_equal (cells[0], "GE"))
      g_string_append_printf (engine, "0,GE,%s,%.4f,%.4f,NPU:0\n", cells[1],
                              (double) totals[0] / 1024, (double) totals[1] / 1024);
    else if (g_str_equal (cells[0], "APP"))
      g_string_append_printf (process, "0,APP,%.4f,%s\n", (double) totals[1] / 1024, cells[1]);
  }
  reports_use_torch ("");
  test_write (FRAMEWORK "torch.memory_usage", records->str, (gssize) records->len);
  test_write (EXPORT "memory_record_1.csv", engine->str, -1);
  test_write (EXPORT "npu_mem_1.csv", process->str, -1);
  g_assert_cmpstr (reports_write ("memory-record", "memory_record.csv", FALSE), ==, theirs);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/memory/torch-physical-device", test_torch_physical_device);
  g_test_add_func ("/memory/mindspore-samples", test_mindspore_samples);
  g_test_add_func ("/memory/resaved-tables", test_resaved_tables);
  g_test_add_func ("/memory/megabytes", test_megabytes);
  g_test_add_func ("/memory/mindspore-allocations", test_mindspore_allocations);
  g_test_add_func ("/memory/torch-layouts", test_torch_layouts);
  g_test_add_func ("/memory/torch-samples", test_torch_samples);
  g_test_add_func ("/memory/torch-names", test_torch_names);
  g_test_add_func ("/memory/modules", test_modules);
  g_test_add_func ("/memory/tables", test_tables);
  g_test_add_func ("/memory/tables-from-results", test_tables_from_results);
  g_test_add_func ("/memory/real-samples", test_real_samples);
  return g_test_run ();
}
