/* SPDX-License-Identifier: Apache-2.0 */
/* Traces in CSV, JSON and text. */
#include "rocm-test.h"

static void
test_v3_csv (void)
{
  test_write ("run/7_agent_info.csv", AGENT_LIST, -1);
  test_write ("run/7_kernel_trace.csv",
              KERNEL_HEADER
              "\"KERNEL_DISPATCH\",\"Agent 1\",1,1,\"gemm(ncclDataType_t, "
              "int)\",3,9007199254740993,9007199254740995,64\n"
              "\"KERNEL_DISPATCH\",\"Agent 1\",1,2,\"ncclDevKernel_Generic(int)\",4,500,600,64\n"
              "\"KERNEL_DISPATCH\",\"Agent 1\",1,3,\"__amd_rocclr_copyBuffer\",4,600,650,64\n"
              "\"KERNEL_DISPATCH\",\"Agent 1\",1,4,\"lost\",99,700,750,64\n",
              -1);
  test_write ("run/7_hip_api_trace.csv",
              CALL_HEADER "HIP_RUNTIME_API,hipMemcpy,7,7,1,100,190\n"
                          "HIP_RUNTIME_API,hipLaunchKernel,7,7,2,200,290\n"
                          "HIP_RUNTIME_API,hipGraphLaunch,7,7,4,300,390\n"
                          "HIP_RUNTIME_API,hipLaunchKernel,7,7,5,400,410\n"
                          "HIP_RUNTIME_API,hipDeviceSynchronize,7,7,6,420,800\n",
              -1);
  test_write ("run/7_hsa_api_trace.csv",
              CALL_HEADER "HSA_CORE_API,hsa_signal_store_screlease,7,7,3,250,260\n", -1);
  test_write ("run/7_marker_api_trace.csv",
              CALL_HEADER
              "MARKER_CORE_API,step 12,7,7,7,90,900\nMARKER_CORE_API,stepping,7,0,8,95,96\n",
              -1);
  test_write ("run/7_memory_copy_trace.csv",
              "Kind,Direction,Source_Agent_Id,Destination_Agent_Id,Correlation_Id,Start_Timestamp,"
              "End_Timestamp\n"
              "MEMORY_COPY,MEMORY_COPY_DEVICE_TO_HOST,1,0,1,120,180\n",
              -1);

  g_autoptr (ProfpipeHarness) harness = rocm_parse (test_path ("run"), NULL);
  g_assert_cmpstr (rocm_events (harness), ==,
                   "annotation stepping 95+1\n"
                   "communication ncclDevKernel_Generic(int) 500+100 @1 <hipGraphLaunch\n"
                   "compute __amd_rocclr_copyBuffer 600+50 @1 <hipGraphLaunch\n"
                   "compute gemm(ncclDataType_t, int) 9007199254740993+2 @1 <hipLaunchKernel\n"
                   "compute lost 700+50 @1\n"
                   "copy MEMORY_COPY_DEVICE_TO_HOST 120+60 @1 <hipMemcpy\n"
                   "runtime hipGraphLaunch 300+90\n"
                   "runtime hipLaunchKernel 200+90\n"
                   "runtime hipLaunchKernel 400+10\n"
                   "runtime hsa_signal_store_screlease 250+10\n"
                   "step step 12 90+810\n"
                   "wait hipDeviceSynchronize 420+380\n"
                   "wait hipMemcpy 100+90\n");
  g_assert_cmpstr (profpipe_segment_get_attribute (rocm_segment (harness), "device-name.1"), ==,
                   "Test GPU");
  assert_contains (stage_health (harness), "1 of 5 kernels and copies have no launch call");
  assert_contains (stage_health (harness), "1 launch calls have no kernel");
  g_assert_false (profpipe_harness_is_damaged (harness));

  g_autoptr (ProfpipeHarness) other = rocm_parse (test_path ("run"), "step-marker=ping$");
  assert_contains (rocm_events (other), "step stepping");
  stage_fails (other, "rocm", "step-marker=(", PROFPIPE_ERROR_USAGE, "step-marker");
}

static void
test_resaved_csv (void)
{
  const char *path = test_write (
      "a.csv",
      "\xef\xbb\xbfMy trace\r\n\r\nKERNEL_NAME;agent_id;START_TIMESTAMP;end_timestamp\r\n"
      "\"say \"\"hi\"\"; \xc3\xa9\";GPU 0;10;20\r\nTotal;;10;20\r\n",
      -1);

  g_assert_cmpstr (rocm_events_of (path), ==, "compute say \"hi\"; \xc3\xa9 10+10 @0\n");
  g_assert_cmpstr (
      rocm_events_of (test_write (
          "b.csv", "Kernel_Name,Start_Timestamp,End_Timestamp\ntotal,1,2\nk,3,4\n", -1)),
      ==, "compute k 3+1 @0\ncompute total 1+1 @0\n");
}

/* Appends a row of cells that end with NULL, and the same row in other spellings. */
static void
append_twice (GString *plain, GString *respelt, const char *const *cells)
{
  static const char *const forms[][2] = { { "", "" },      { "\"", "\"" }, { " ", " " },
                                          { " \"", "\"" }, { "00", "" },   { "", ".0" } };

  for (; *cells != NULL; cells++) {
    const char *const *form = forms[g_test_rand_int_range (0, g_ascii_isdigit (**cells) ? 6 : 4)];
    char after = cells[1] != NULL ? ',' : '\n';

    g_string_append_printf (plain, "%s%c", *cells, after);
    g_string_append_printf (respelt, "%s%s%s%c", form[0], *cells, form[1], after);
  }
}

static void
test_respelt_csv (void)
{
  g_autoptr (GString) plain = g_string_new (KERNEL_HEADER);
  g_autoptr (GString) respelt = g_string_new (KERNEL_HEADER);
  g_autoptr (GString) calls = g_string_new (CALL_HEADER);
  gint64 time = 9007199254740993;

  for (int id = 1; id <= 200; id++, time += 2000) {
    /* The names move the later cells over every place in the scanner's blocks. */
    g_autofree char *name = g_strnfill ((gsize) id, 'k');
    const char *number = test_format ("%d", id);

    append_twice (
        plain, respelt,
        (const char *[]){ "KERNEL_DISPATCH", id % 3 == 0 ? "Agent 1" : "Agent 2", "1", number, name,
                          number, test_format ("%" G_GINT64_FORMAT, time + 100),
                          test_format ("%" G_GINT64_FORMAT, time + 100 + id), "64", NULL });
    g_string_append_printf (calls, "HIP,call%d,7,7,%d,%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT "\n",
                            id, id, time, time + 50);
  }
  test_write ("plain/7_kernel_trace.csv", plain->str, -1);
  test_write ("plain/7_hip_api_trace.csv", calls->str, -1);
  test_write ("respelt/7_kernel_trace.csv", respelt->str, -1);
  test_write ("respelt/7_hip_api_trace.csv", calls->str, -1);

  const char *events = rocm_events_of (test_path ("plain"));
  g_assert_cmpuint (test_count (events, " <call"), ==, 200);
  assert_contains (events, "compute kkk 9007199254745093+3 @1 <call3\n");
  g_assert_cmpstr (rocm_events_of (test_path ("respelt")), ==, events);
}

static void
test_large_ids (void)
{
  test_write ("run/x_kernel_trace.csv",
              KERNEL_HEADER "K,1,139892123975680,1,a,18446744073709551617,50,60,1\n", -1);
  test_write ("run/x_hip_api_trace.csv",
              CALL_HEADER "HIP,right,4294967297,4294967298,18446744073709551617,10,20\n"
                          "HIP,wrong,4294967297,4294967298,18446744073709551616,30,40\n",
              -1);
  assert_contains (rocm_events_of (test_path ("run")), "compute a 50+10 @1 <right\n");
}

static void
test_bad_times (void)
{
  const char *ruined =
      test_write ("ruined.csv", KERNEL_HEADER "K,1,1,1,a,1,8.1097E+14,8.1097E+14,1\n", -1);
  g_autoptr (ProfpipeHarness) refused = profpipe_harness_new (NULL, ruined);
  stage_fails (refused, "rocm", NULL, PROFPIPE_ERROR_FORMAT, "8.1097E+14");
  stage_fails (refused, "rocm", NULL, PROFPIPE_ERROR_FORMAT,
               "HSA_STATUS_ERROR_INVALID_FILE (0x1020): check_not_empty(), ");

  g_autoptr (ProfpipeHarness) harness = rocm_parse (
      test_write ("back.csv", KERNEL_HEADER "K,1,1,1,a,1,20,10,1\nK,1,1,2,b,2,30,40,1\n", -1),
      NULL);
  g_assert_cmpstr (rocm_events (harness), ==, "compute b 30+10 @1\n");
  g_assert_true (profpipe_harness_is_damaged (harness));
  assert_contains (stage_health (harness), "row 1: the times 20 to 10 are impossible");

  g_autoptr (ProfpipeHarness) unset = rocm_parse (
      test_write ("unset.csv", KERNEL_HEADER "K,1,1,1,a,1,0,63857983916613,1\nK,1,1,2,b,2,0,40,1\n",
                  -1),
      NULL);
  g_assert_cmpstr (rocm_events (unset), ==, "compute b 0+40 @1\n");
  assert_contains (stage_health (unset), "row 1: the times 0 to 63857983916613 are impossible");

  g_autoptr (ProfpipeHarness) lacking = profpipe_harness_new (
      NULL, test_write ("c.csv", "Agent_Id,Kernel_Name,Start_Timestamp\n1,a,5\n", -1));
  stage_fails (lacking, "rocm", NULL, PROFPIPE_ERROR_FORMAT, "no column End_Timestamp");
}

/* In any order of rows, all kernels are kept and none overlaps another of its track. */
static void
test_overlaps (void)
{
  enum {
    N_KERNELS = 300
  };
  g_autoptr (GString) csv = g_string_new (KERNEL_HEADER);

  for (int i = 0; i < N_KERNELS; i++) {
    int start = g_test_rand_int_range (1, 10000);
    g_string_append_printf (csv, "K,1,1,%d,k,%d,%d,%d,1\n", i, i, start,
                            start + g_test_rand_int_range (1, 100));
  }

  g_autoptr (ProfpipeHarness) harness = rocm_parse (test_write ("k.csv", csv->str, -1), NULL);
  ProfpipeSegment *segment = rocm_segment (harness);
  const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);
  const gint64 *durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION);
  const guint32 *tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK);

  g_assert_cmpuint (profpipe_segment_get_n_events (segment), ==, N_KERNELS);
  g_assert_cmpuint (profpipe_segment_get_n_tracks (segment), <, 16);
  for (int i = 0; i < N_KERNELS; i++)
    for (int j = 0; j < i; j++)
      g_assert_true (tracks[i] != tracks[j] || starts[i] >= starts[j] + durations[j] ||
                     starts[j] >= starts[i] + durations[i]);
}

#define JSON_TABLES                                                                                \
  "'metadata':{'pid':7},'agents':[{'id':{'handle':37946},'logical_node_id':2,'name':'gfx90a'}],"   \
  "'counters':[{'id':{'handle':5},'name':'SQ_WAVES'}],"                                            \
  "'strings':{'buffer_records':[{'kind':'HIP_RUNTIME_API','operations':['hipLaunchKernel']},"      \
  "{'kind':'MEMORY_COPY','operations':['NONE','MEMORY_COPY_HOST_TO_DEVICE']}],"                    \
  "'marker_api':[{'key':9,'value':'my range'}]},"                                                  \
  "'kernel_symbols':[{'kernel_id':0},{'kernel_id':1,'formatted_kernel_name':'f(a\\\\b)'}]"
#define JSON_DISPATCH(id, start, end)                                                              \
  "{'correlation_id':{'internal':" id "},'start_timestamp':" start ",'end_timestamp':" end ","     \
  "'dispatch_info':{'agent_id':{'handle':37946},'kernel_id':1,'dispatch_id':" id "}}"
/* clang-format off */
#define JSON_RECORDS                                                                               \
  "'callback_records':{'counter_collection':[{'dispatch_data':" JSON_DISPATCH ("1", "30", "40")    \
  ",'records':[{'counter_id':{'handle':5},'value':2.5},{'counter_id':{'handle':5},'value':4}]}]}," \
  "'buffer_records':{'kernel_dispatch':[" JSON_DISPATCH ("1", "30", "40") ","                      \
  JSON_DISPATCH ("2", "50", "70") "],"                                                             \
  "'hip_api':[{'kind':0,'operation':0,'thread_id':7,'correlation_id':{'internal':1},"              \
  "'start_timestamp':10,'end_timestamp':20}],"                                                     \
  "'marker_api':[{'correlation_id':{'internal':9},'start_timestamp':5,'end_timestamp':80}],"       \
  "'memory_copy':[{'kind':1,'operation':1,'dst_agent_id':{'handle':37946},'bytes':4096,"           \
  "'start_timestamp':1,'end_timestamp':4}]}"
/* clang-format on */

static const char v3_json[] = "{'rocprofiler-sdk-tool':[{" JSON_TABLES "," JSON_RECORDS "}]}";

static void
test_v3_json (void)
{
  static const char expected[] = "annotation my range 5+75\n"
                                 "compute f(a\\b) 30+10 @2 <hipLaunchKernel\n"
                                 "compute f(a\\b) 50+20 @2\n"
                                 "copy MEMORY_COPY_HOST_TO_DEVICE 1+3 @2 4096 B\n"
                                 "runtime hipLaunchKernel 10+10\n";
  g_autoptr (ProfpipeHarness) harness = rocm_parse (stage_write_json ("a.json", v3_json), NULL);

  g_assert_cmpstr (rocm_events (harness), ==, expected);
  assert_cell (harness, "kernel_counters", 0, "SQ_WAVES", "6.5");
  g_assert_cmpstr (
      rocm_events_of (stage_write_json ("b.json", "{ 'rocprofiler-sdk-tool' : [\n{" JSON_RECORDS
                                                  ", " JSON_TABLES "} ] }\n")),
      ==, expected);
}

/* Records mostly keep one layout, and now and then only seem to. */
static void
test_json_layouts (void)
{
  static const char *const forms[] = {
    "{'start_timestamp':%d,'end_timestamp':%d,'dispatch_info':{'kernel_id':1,'agent_id':{'handle':"
    "37946}}}",
    "{'start_timestamp':%d,'x':'a: 5','end_timestamp': "
    "%d,'dispatch_info':{'agent_id':37946,'kernel_id':1}}",
    "{'start_timestamp':%d.0,'end_timestamp':'%d','dispatch_info':{'kernel_id':1,'agent_id':{'"
    "handle':37946}}}",
    "{'start_timestamp':%d,'end_timestamp':%d0e-1,'dispatch_info':{'kernel_id':1,'agent_id':{'"
    "handle':37946}}}",
    "{'start_timestamp':%d,'end_timestamq':1,'end_timestamp':%d,'dispatch_info':{'kernel_id':1,'"
    "agent_id':37946}}",
  };
  g_autoptr (GString) records = g_string_new (NULL);
  g_autoptr (GString) expected = g_string_new (NULL);
  int form = 0;

  for (int start = 1000000; start < 4000000; start += 10000) {
    int length = g_test_rand_int_range (1, 1 << g_test_rand_int_range (1, 13));
    g_auto (GStrv) pieces = g_strsplit (forms[form], "%d", -1);

    g_string_append_printf (records, "%s%s%d%s%d%s", records->len > 0 ? "," : "", pieces[0], start,
                            pieces[1], start + length, pieces[2]);
    g_string_append_printf (expected, "compute f(a\\b) %d+%d @2\n", start, length);
    if (g_test_rand_int_range (0, 3) == 0)
      form = g_test_rand_int_range (0, G_N_ELEMENTS (forms));
  }

  const char *text = test_format ("{'rocprofiler-sdk-tool':[{" JSON_TABLES
                                  ",'buffer_records':{'kernel_dispatch':[%s]}}]}",
                                  records->str);
  g_assert_cmpstr (rocm_events_of (stage_write_json ("a.json", text)), ==, expected->str);
}

static void
test_cut_json (void)
{
  const char *last_record = JSON_DISPATCH ("2", "50", "70");
  gsize both_whole = (gsize) (strstr (v3_json, last_record) - v3_json) + strlen (last_record);
  g_autoptr (ProfpipeRegistry) registry = profpipe_registry_new ();

  for (gsize length = 24; length < strlen (v3_json); length += length + 8 < both_whole ? 7 : 3) {
    const char *path = stage_write_json ("cut.json", test_format ("%.*s", (int) length, v3_json));
    g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (registry, path);

    if (!profpipe_harness_run (harness, "rocm", NULL, NULL)) {
      g_assert_cmpuint (length, <, both_whole - strlen (last_record));
      continue;
    }
    g_assert_true (profpipe_harness_is_damaged (harness));
    g_assert_cmpuint (test_count (rocm_events (harness), "compute f"), ==,
                      length >= both_whole ? 2 : 1);
  }
}

static void
test_v1_json (void)
{
  const char *path = stage_write_json (
      "results.json",
      "{ 'traceEvents':[{}\n"
      ",{'ph':'X','name':'hipMemcpyAsync','pid':'2','tid':'5','ts':'1','dur':'3','args':{'BeginNs':"
      "'1001','EndNs':'4002','pid':'5','tid':'5','args':'( sizeBytes(24) )'}}\n"
      ",{'ph':'X','name':'CopyHostToDevice','pid':'1','tid':'1','ts':'5','dur':'1','args':{'"
      "BeginNs':'5003','EndNs':'6004','dev-id':'2'}}\n"
      ",{'ph':'X','name':'k','pid':'8','tid':'1','ts':'7','dur':'0','args':{'BeginNs':'7005','"
      "EndNs':'7906'}}\n"
      ",{'ts':2,'ph':'s','cat':'DataFlow','id':0,'pid':2,'tid':5,'name':'dep'}\n"
      ",{'ts':5,'ph':'t','cat':'DataFlow','id':0,'pid':1,'tid':1,'name':'dep'}\n]}");

  g_assert_cmpint (stage_probe ("rocm", path), ==, PROFPIPE_CONFIDENCE_CERTAIN);
  g_assert_cmpstr (rocm_events_of (path), ==,
                   "compute k 7005+901 @2\n"
                   "copy CopyHostToDevice 5003+1001 @2 <hipMemcpyAsync 24 B\n"
                   "runtime hipMemcpyAsync 1001+3001\n");
}

static void
test_v2_csv (void)
{
  test_write ("run/results_a.csv",
              "Dispatch_ID,GPU_ID,Queue_ID,PID,TID,Grid_Size,Kernel_Name,Start_Timestamp,End_"
              "Timestamp,Correlation_ID\n\n0,4,1,9,9,64,\"k(int, int)\",30,45,2\n",
              -1);
  test_write ("run/hip_api_trace_a.csv",
              "Domain,Function,Start_Timestamp,End_Timestamp,Correlation_ID\nHIP_API_DOMAIN,"
              "hipLaunchKernel,10,20,2\n",
              -1);
  g_assert_cmpstr (
      rocm_events_of (test_path ("run")), ==,
      "compute k(int, int) 30+15 @4 <hipLaunchKernel\nruntime hipLaunchKernel 10+10\n");
}

static void
test_v1_text (void)
{
  g_autoptr (ProfpipeHarness) harness =
      rocm_parse (test_write ("results.txt",
                              "dispatch[0], gpu-id(2), queue-id(1), grd(1024), sig(0x0), "
                              "kernel-name(\"k(int, char).kd\"), time(10,20,50,60)\n"
                              "  VALUBusy (13.5000000000)\n  TCC_HIT[0] (3)\n  TCC_HIT[1] (4)\n"
                              "dispatch[1], gpu-id(2), kernel-name(\"plain\"), time(60,70,75,80)\n"
                              "dispatch[2], gpu-id(2), kernel-name(\"cu",
                              -1),
                  NULL);

  g_assert_cmpstr (rocm_events (harness), ==,
                   "compute k(int, char).kd 20+30 @2\ncompute plain 70+5 @2\n");
  assert_cell (harness, "kernel_counters", 0, "VALUBusy", "13.5");
  assert_cell (harness, "kernel_counters", 0, "TCC_HIT", "7");
  g_assert_true (profpipe_harness_is_damaged (harness));
}

static void
test_text_ids (void)
{
  g_autoptr (ProfpipeHarness) harness = rocm_parse (
      test_write ("a.csv", CALL_HEADER "HIP,hipFree,worker 1,18446744073709551617,1,10,20\n", -1),
      NULL);
  const char *thread, *process;
  guint32 number;

  profpipe_segment_get_track (rocm_segment (harness), 0, &thread, &number);
  profpipe_segment_get_process (rocm_segment (harness), number, &process, NULL, NULL);
  g_assert_cmpstr (thread, ==, "18446744073709551617");
  g_assert_cmpstr (process, ==, "worker 1");
}

/* Kernels that share a name and a grid keep what else sets them apart. */
static void
test_arguments (void)
{
  g_autoptr (GString) csv =
      g_string_new ("Kernel_Name,Start_Timestamp,End_Timestamp,Grid_Size,LDS_Block_Size\n");

  for (int i = 0; i < 12; i++)
    g_string_append_printf (csv, "FuncClass,%d,%d,64,%d\n", i, i + 1, i / 2 % 3);

  g_autoptr (ProfpipeHarness) harness = rocm_parse (test_write ("k.csv", csv->str, -1), NULL);
  for (guint32 row = 0; row < 12; row++) {
    gsize length;
    const char *text = profpipe_segment_get_arguments (rocm_segment (harness), row, &length);

    g_assert_cmpstr (test_format ("%.*s", (int) length, text), ==,
                     test_format ("{\"grid\":64,\"lds\":%u}", row / 2 % 3));
  }
  g_assert_cmpuint (test_count (rocm_events (harness), "compute FuncClass"), ==, 12);
}

/* The list has no handles, so the JSON's own agents are needed too. */
static void
test_json_beside_agent_list (void)
{
  test_write ("run/7_agent_info.csv", AGENT_LIST "9,2,GPU,440,4,64,1,gfx90a,Second GPU\n", -1);
  stage_write_json ("run/7_results.json", v3_json);

  g_autoptr (ProfpipeHarness) harness = rocm_parse (test_path ("run"), NULL);
  assert_contains (rocm_events (harness), "compute f(a\\b) 50+20 @2\n");
  g_assert_cmpstr (profpipe_segment_get_attribute (rocm_segment (harness), "device-name.2"), ==,
                   "Second GPU");
  g_assert_cmpuint (rocm_count_rows (harness, "agents"), ==, 3);
}

static void
test_v1_text_edges (void)
{
  g_autoptr (ProfpipeHarness) harness = rocm_parse (
      test_write ("results.txt",
                  "dispatch[0], gpu-id(2), kernel-name(\"f(\"a\"), =1\"), time(1,2,5,6)\ndisp", -1),
      NULL);

  g_assert_cmpstr (rocm_events (harness), ==, "compute f(\"a\"), =1 2+3 @2\n");
  g_assert_true (profpipe_harness_is_damaged (harness));

  const char *mixed =
      test_write ("out.txt", "dispatch[0], kernel-name(\"k\"), time(1,2,5,6)\n  Result: ok\n", -1);
  g_assert_cmpstr (rocm_events_of (mixed), ==, "compute k 2+3 @0\n");
}

void
rocm_add_trace_tests (void)
{
  g_test_add_func ("/rocm/traces/v3-csv", test_v3_csv);
  g_test_add_func ("/rocm/traces/resaved-csv", test_resaved_csv);
  g_test_add_func ("/rocm/traces/respelt-csv", test_respelt_csv);
  g_test_add_func ("/rocm/traces/large-ids", test_large_ids);
  g_test_add_func ("/rocm/traces/bad-times", test_bad_times);
  g_test_add_func ("/rocm/traces/overlaps", test_overlaps);
  g_test_add_func ("/rocm/traces/v3-json", test_v3_json);
  g_test_add_func ("/rocm/traces/json-layouts", test_json_layouts);
  g_test_add_func ("/rocm/traces/cut-json", test_cut_json);
  g_test_add_func ("/rocm/traces/text-ids", test_text_ids);
  g_test_add_func ("/rocm/traces/arguments", test_arguments);
  g_test_add_func ("/rocm/traces/json-beside-agent-list", test_json_beside_agent_list);
  g_test_add_func ("/rocm/traces/v1-text-edges", test_v1_text_edges);
  g_test_add_func ("/rocm/traces/v1-json", test_v1_json);
  g_test_add_func ("/rocm/traces/v2-csv", test_v2_csv);
  g_test_add_func ("/rocm/traces/v1-text", test_v1_text);
}
