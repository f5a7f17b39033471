/* SPDX-License-Identifier: Apache-2.0 */
/* AQL packets from queue dumps and from logs. */
#include "rocm-test.h"

#ifdef HAVE_HSA
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#endif

/* @expected is `COLUMN=TEXT|COLUMN=TEXT`. */
static void
assert_packet (ProfpipeHarness *harness, guint32 row, const char *expected)
{
  g_auto (GStrv) cells = g_strsplit (expected, "|", -1);

  for (char **cell = cells; *cell != NULL; cell++) {
    g_autofree char *column = g_strndup (*cell, strcspn (*cell, "="));
    g_assert_cmpstr (test_format ("%s=%s", column, rocm_cell (harness, "aql_packets", row, column)),
                     ==, *cell);
  }
}

#define PREFIX(time) ":4:rocvirtual.cpp           :1083: " time " us: [pid:461 tid: 0x7f10] "
#define DISPATCH_FIELDS                                                                            \
  "Dispatch Header = 0xb02 (type=2, barrier=1, acquire=1, release=1), setup=3, grid=[1024, 2, "    \
  "1], "                                                                                           \
  "workgroup=[32, 2, 1], private_seg_size=8, group_seg_size=16, kernel_obj=0x7f00, "               \
  "kernarg_address=0x7e00, completion_signal=0xabcd"
#define DISPATCH                                                                                   \
  "SWq=0xa000, HWq=0xb000, id=1, " DISPATCH_FIELDS ", correlation_id=9, rptr=3, wptr=4\n"
#define ABORT "Callback: Queue 0xb000 aborting with error : "

/* clang-format off */
static const char log_text[] =
  "program output\n"
  PREFIX ("0000000100") "\033[32m hipLaunchKernel ( 0x1, {1,1,1} ) \033[0m\n"
  PREFIX ("0000000101") "ShaderName : k(int*, int)\n"
  ":3:rocvirtual.cpp :1 : 0000000101 us: [pid:461 tid: 0x7f99] ShaderName : other thread\n"
  PREFIX ("0000000102") DISPATCH
  PREFIX ("0000000105") "hipLaunchKernel: Returned hipSuccess : : duration: 5 us\n"
  "50%" PREFIX ("0000000106") "SWq=0xa000, HWq=0xb000, id=1, Barrier-OR Header = 0x1505 (type=5, "
  "barrier=1, acquire=2, release=2), dep_signal=[0x1, 0x0, 0x0, 0x0, 0x5], completion_signal=0x7\n"
  ":4:rocvirtual.cpp :9 : 107 us: 8088 : [tid:0x14b2] HWq=0xb000, BarrierValue Header = 0x100 "
  "AmdFormat = 0x2 (type=0, barrier=1, acquire=0, release=0), signal=0x9, value = 0x1a "
  "mask = 0xff cond: GTE, completion_signal=0x0\n"
  ":4:rocvirtual.cpp :9 : 108d us:  HWq=0xc000, " DISPATCH_FIELDS "\n";
/* clang-format on */

static void
check_log (const char *text)
{
  g_autoptr (ProfpipeHarness) harness = rocm_parse (test_write ("hip.log", text, -1), NULL);

  g_assert_cmpuint (rocm_count_rows (harness, "aql_packets"), ==, 4);
  assert_packet (
      harness, 0,
      "Type=KERNEL_DISPATCH|Kernel_Name=k(int*, int)|Valid=true|Time_Ns=102000|Queue=0xb000|"
      "Slot=4|Grid_Size_Y=2|Workgroup_Size_X=32|Group_Segment_Size=16|Completion_Signal=0xabcd|"
      "Correlation_Id=9");
  assert_packet (harness, 1,
                 "Type=BARRIER_OR|Acquire_Scope=SYSTEM|Dependency_Signals=0x1 0x0 0x0 0x0 0x5");
  assert_packet (harness, 2,
                 "Type=VENDOR_SPECIFIC|Vendor_Format=BARRIER_VALUE|Header=0x100|Value=26|Mask=0xff|"
                 "Condition=GTE|Dependency_Signals=0x9");
  assert_packet (harness, 3, "Kernel_Name=k(int*, int)|Queue=0xc000");
  g_assert_cmpstr (rocm_events (harness), ==,
                   "other BARRIER_OR 106000+0\nother BARRIER_VALUE 107000+0\n"
                   "other k(int*, int) 102000+0\nother k(int*, int) 108000+0\n"
                   "runtime hipLaunchKernel 100000+5000\n");
  g_assert_false (profpipe_harness_is_damaged (harness));
}

static void
test_log (void)
{
  check_log (log_text);
}

static void
test_wrapped_log (void)
{
  for (int round = 0; round < 12; round++) {
    int width = g_test_rand_int_range (76, 200), column = 0;
    g_autoptr (GString) text = g_string_new (NULL);

    for (const char *at = log_text; *at != '\0'; at++) {
      if (column == width && *at != '\n') {
        g_string_append_c (text, '\n');
        column = 0;
      }
      column = *at == '\n' ? 0 : column + 1;
      g_string_append_c (text, *at);
    }
    g_test_message ("width %d", width);
    check_log (text->str);
  }
}

static void
test_cut_log (void)
{
  const char *whole = PREFIX ("1") DISPATCH PREFIX ("2") DISPATCH;
  const char *from = g_strrstr (whole, "HWq="), *to = g_strrstr (whole, "wptr=");

  for (const char *end = from; end < to; end += 5) {
    g_autoptr (ProfpipeHarness) harness =
        rocm_parse (test_write ("cut.log", whole, end - whole), NULL);

    g_assert_cmpuint (rocm_count_rows (harness, "aql_packets"), ==, 1);
    g_assert_true (profpipe_harness_is_damaged (harness));
  }
}

static void
test_log_end (void)
{
  static const struct {
    const char *last_line;
    gboolean is_loss;
  } cases[] = {
    { ":4:rocvirt", TRUE },
    { ":4:rocvirtual.cpp :1083: 2 us: [pid:4", TRUE },
    { PREFIX ("2") "SW", TRUE },
    { PREFIX ("2") "ShaderName : gem", TRUE },
    { PREFIX ("2") "hipMalloc ( 0x7f", TRUE },
    { PREFIX ("2") "hipFree: Returned hipSuccess : ", FALSE },
    { "done", FALSE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    const char *text = test_format ("%s%s", PREFIX ("1") DISPATCH, cases[i].last_line);
    g_autoptr (ProfpipeHarness) harness = rocm_parse (test_write ("a.log", text, -1), NULL);

    g_assert_cmpuint (rocm_count_rows (harness, "aql_packets"), ==, 1);
    g_assert_cmpint (profpipe_harness_is_damaged (harness), ==, cases[i].is_loss);
    assert_contains (stage_health (harness), cases[i].is_loss ? "cut short" : "no line end");
  }
}

static void
test_other_log (void)
{
  g_assert_false (stage_probe ("rocm", test_write ("a.log", "Job aborting with error 5\n", -1)));
}

static void
test_queue_error (void)
{
  /* clang-format off */
  g_autoptr (ProfpipeHarness) harness = rocm_parse (test_write ("a.log",
      PREFIX ("1") DISPATCH
      "Kernel Name: culprit\nVGPU=0x1 SWq=0xa000, HWq=0xb000, id=1\n"
      "\tDispatch Header =0xb02 (type=2, barrier=1, acquire=1, release=1), setup=0\n"
      "\tgrid=[64, 1, 1], workgroup=[64, 1, 1]\n\tprivate_seg_size=0, group_seg_size=0\n"
      "\tkernel_obj=0x6f00, kernarg_address=0x0x6e00\n\tcompletion_signal=0x0, correlation_id=0\n"
      "\trptr=2, wptr=5\n"
      PREFIX ("2") ABORT "HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION: Out of range. code: 0x29\n"
      "error(4096) \"ContextPool(), too many counters\"\n", -1), NULL);
  /* clang-format on */

  assert_packet (harness, 0, "Status=");
  assert_packet (harness, 1,
                 "Kernel_Name=culprit|Valid=true|Slot=2|Kernarg_Address=0x6e00|"
                 "Status=HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION|Status_Code=0x29");
  assert_contains (stage_health (harness),
                   "VIOLATION (0x29): queue 0xb000 was aborted: Out of range; caused by packet 1");
  assert_contains (stage_health (harness),
                   "HSA_STATUS_ERROR (0x1000): ContextPool(), too many counters");

  g_autoptr (ProfpipeHarness) older = rocm_parse (
      test_write ("b.log", PREFIX ("1") DISPATCH PREFIX ("2") ABORT "x Code: 0x1008\n", -1), NULL);
  assert_packet (older, 0, "Status=HSA_STATUS_ERROR_OUT_OF_RESOURCES");
  assert_contains (stage_health (older), "the last dispatch on that queue was packet 0");
}

static void
test_ring (void)
{
  /* clang-format off */
  guint8 ring[8][64] = {
    { 2, 0xb, 1, 0, 32, 0, 1, 0, 1, [13] = 4, [16] = 1, [20] = 1, [33] = 0x7f },
    { 1 },
    { 0 },
    { 2, 0xb, 1, 0, 0, 0, 1, 0, 1, [13] = 4, [16] = 1, [20] = 1, [33] = 0x7f },
    { 9 },
    { 3, 0xe0 },
    { 0, 1, 1, 0, 0, 0x3f, 2, 0xc0, 0x10, [12] = 2, [16] = 7, [18] = 0x80, [20] = 10 },
    { 3 },
  };
  /* clang-format on */
  const char *path = test_write ("dump", (const char *) ring, sizeof ring - 10);
  const char *names = test_write ("names.txt", "0x7f00 my kernel\n", -1);
  g_autoptr (ProfpipeHarness) harness = rocm_parse (path, test_format ("kernel-names=%s", names));

  assert_packet (harness, 0,
                 "Type=KERNEL_DISPATCH|Valid=true|Kernel_Name=my kernel|Grid_Size_X=1024");
  assert_packet (harness, 1, "Type=INVALID|Valid=false");
  assert_packet (harness, 2, "Valid=false|Problem=the slot is all zeros");
  assert_packet (harness, 3, "Valid=false|Problem=a workgroup size is 0");
  assert_packet (harness, 4, "Type=UNKNOWN|Valid=false");
  assert_packet (harness, 5, "Type=BARRIER_AND|Problem=reserved bits of the header are set");
  assert_packet (
      harness, 6,
      "Vendor_Format=PM4_INDIRECT_BUFFER|Valid=true|Buffer_Address=0x200000010|Buffer_Dwords=7");
  assert_contains (stage_health (harness),
                   "packet 3 is invalid: HSA_STATUS_ERROR_INVALID_PACKET_FORMAT (0x1009)");
  assert_contains (stage_health (harness), "the last packet has 54 of its 64 bytes");
  assert_lacks (rocm_events (harness), "compute");
  stage_run (harness, "aql-packets", NULL);
  g_assert_cmpuint (test_count (stage_read (harness, "aql_packets.csv"), "\n"), ==, 8);
}

static void
test_noise (void)
{
  guint8 noise[64 * 64];

  for (gsize i = 0; i < sizeof noise; i++)
    noise[i] = g_test_rand_bit () ? 0 : (guint8) g_test_rand_int ();
  g_assert_cmpint (
      stage_probe ("rocm", test_write ("noise.bin", (const char *) noise, sizeof noise)), ==,
      PROFPIPE_CONFIDENCE_NONE);

  g_autoptr (ProfpipeHarness) harness =
      rocm_parse (test_write ("noise.aql", (const char *) noise, sizeof noise), NULL);
  g_assert_cmpuint (rocm_count_rows (harness, "aql_packets"), ==, 64);
}

#ifdef HAVE_HSA

#define HEADER(type)                                                                               \
  (HSA_PACKET_TYPE_##type << HSA_PACKET_HEADER_TYPE | 1 << HSA_PACKET_HEADER_BARRIER |             \
   HSA_FENCE_SCOPE_AGENT << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |                              \
   HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)

static void
test_hsa_layouts (void)
{
  /* clang-format off */
  const struct {
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t all;
    hsa_barrier_or_packet_t any;
    hsa_agent_dispatch_packet_t agent;
    hsa_amd_barrier_value_packet_t value;
    hsa_barrier_and_packet_t invalid;
  } ring = {
    { .header = HEADER (KERNEL_DISPATCH), .setup = 3 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
      .workgroup_size_x = 4, .workgroup_size_y = 5, .workgroup_size_z = 6, .grid_size_x = 4000000000,
      .grid_size_y = 80000, .grid_size_z = 90000, .private_segment_size = 100000,
      .group_segment_size = 110000, .kernel_object = 0xf00000000000000c,
      .kernarg_address = (void *) 0x7f000000000d, .completion_signal = { 0xf00000000000000e } },
    { .header = HEADER (BARRIER_AND), .dep_signal = { { 1 }, { 2 }, { 3 }, { 4 }, { 5 } },
      .completion_signal = { 6 } },
    { .header = HEADER (BARRIER_OR), .dep_signal = { { 5 }, { 4 }, { 3 }, { 2 }, { 1 } },
      .completion_signal = { 7 } },
    { .header = HEADER (AGENT_DISPATCH), .type = 0x8001, .return_address = (void *) 0x7f0000000001,
      .arg = { 2, 3, 4, 5 }, .completion_signal = { 8 } },
    { .header = { HEADER (VENDOR_SPECIFIC), HSA_AMD_PACKET_TYPE_BARRIER_VALUE, 0 }, .signal = { 1 },
      .value = -2, .mask = 3, .cond = HSA_SIGNAL_CONDITION_LT, .completion_signal = { 9 } },
    { .header = HEADER (INVALID) },
  };
  /* clang-format on */
  g_autoptr (ProfpipeHarness) harness =
      rocm_parse (test_write ("ring", (const char *) &ring, sizeof ring), NULL);

  assert_packet (
      harness, 0,
      "Type=KERNEL_DISPATCH|Valid=true|Barrier=1|Acquire_Scope=AGENT|Release_Scope=SYSTEM|"
      "Dimensions=3|Workgroup_Size_X=4|Workgroup_Size_Y=5|Workgroup_Size_Z=6|Grid_Size_X="
      "4000000000|"
      "Grid_Size_Y=80000|Grid_Size_Z=90000|Private_Segment_Size=100000|Group_Segment_Size=110000|"
      "Kernel_Object=0xf00000000000000c|Kernarg_Address=0x7f000000000d|Completion_Signal="
      "0xf00000000000000e");
  assert_packet (harness, 1,
                 "Type=BARRIER_AND|Dependency_Signals=0x1 0x2 0x3 0x4 0x5|Completion_Signal=0x6");
  assert_packet (harness, 2,
                 "Type=BARRIER_OR|Dependency_Signals=0x5 0x4 0x3 0x2 0x1|Completion_Signal=0x7");
  assert_packet (harness, 3,
                 "Type=AGENT_DISPATCH|Function_Type=32769|Return_Address=0x7f0000000001|"
                 "Arguments=0x2 0x3 0x4 0x5|Completion_Signal=0x8");
  assert_packet (harness, 4,
                 "Vendor_Format=BARRIER_VALUE|Dependency_Signals=0x1|Value=-2|Mask=0x3|Condition="
                 "LT|Completion_Signal=0x9");
  assert_packet (harness, 5, "Type=INVALID");
}

#define STATUS(name)                                                                               \
  {                                                                                                \
    HSA_STATUS_ERROR_##name, "HSA_STATUS_ERROR_" #name                                             \
  }

static void
test_hsa_statuses (void)
{
  /* clang-format off */
  static const struct {
    int code;
    const char *name;
  } statuses[] = {
    STATUS (INVALID_ARGUMENT), STATUS (INVALID_QUEUE_CREATION), STATUS (INVALID_ALLOCATION),
    STATUS (INVALID_AGENT), STATUS (INVALID_REGION), STATUS (INVALID_SIGNAL),
    STATUS (INVALID_QUEUE), STATUS (OUT_OF_RESOURCES), STATUS (INVALID_PACKET_FORMAT),
    STATUS (RESOURCE_FREE), STATUS (NOT_INITIALIZED), STATUS (REFCOUNT_OVERFLOW),
    STATUS (INCOMPATIBLE_ARGUMENTS), STATUS (INVALID_INDEX), STATUS (INVALID_ISA),
    STATUS (INVALID_CODE_OBJECT), STATUS (INVALID_EXECUTABLE), STATUS (FROZEN_EXECUTABLE),
    STATUS (INVALID_SYMBOL_NAME), STATUS (VARIABLE_ALREADY_DEFINED), STATUS (VARIABLE_UNDEFINED),
    STATUS (EXCEPTION), STATUS (INVALID_ISA_NAME), STATUS (INVALID_CODE_SYMBOL),
    STATUS (INVALID_EXECUTABLE_SYMBOL), STATUS (INVALID_FILE), STATUS (INVALID_CODE_OBJECT_READER),
    STATUS (INVALID_CACHE), STATUS (INVALID_WAVEFRONT), STATUS (INVALID_SIGNAL_GROUP),
    STATUS (INVALID_RUNTIME_STATE), STATUS (FATAL), STATUS (INVALID_MEMORY_POOL),
    STATUS (MEMORY_APERTURE_VIOLATION), STATUS (ILLEGAL_INSTRUCTION), STATUS (MEMORY_FAULT),
  };
  /* clang-format on */
  g_autoptr (GString) text = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (statuses); i++)
    g_string_append_printf (text, PREFIX ("1") ABORT "code: 0x%x\n", statuses[i].code);

  g_autoptr (ProfpipeHarness) harness = rocm_parse (test_write ("a.log", text->str, -1), NULL);
  for (guint32 i = 0; i < G_N_ELEMENTS (statuses); i++)
    assert_cell (harness, "hsa_errors", i, "status", statuses[i].name);
}

#else

static void
test_hsa_layouts (void)
{
  g_test_skip ("hsa.h is not installed (libhsa-runtime-dev)");
}

#define test_hsa_statuses test_hsa_layouts

#endif

void
rocm_add_packet_tests (void)
{
  g_test_add_func ("/rocm/packets/log", test_log);
  g_test_add_func ("/rocm/packets/wrapped-log", test_wrapped_log);
  g_test_add_func ("/rocm/packets/log-end", test_log_end);
  g_test_add_func ("/rocm/packets/other-log", test_other_log);
  g_test_add_func ("/rocm/packets/cut-log", test_cut_log);
  g_test_add_func ("/rocm/packets/queue-error", test_queue_error);
  g_test_add_func ("/rocm/packets/ring", test_ring);
  g_test_add_func ("/rocm/packets/noise", test_noise);
  g_test_add_func ("/rocm/packets/hsa-layouts", test_hsa_layouts);
  g_test_add_func ("/rocm/packets/hsa-statuses", test_hsa_statuses);
}
