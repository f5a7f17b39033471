/* SPDX-License-Identifier: Apache-2.0 */
#include "targets.h"

#include <string.h>

static void
walk_json (const char *value, gsize length)
{
  g_autofree char *text = profpipe_json_dup_text (value, length);
  const char *member, *key;
  gsize position = 0, key_length, member_length;
  gint64 number;

  g_assert_true (g_utf8_validate (text, -1, NULL));
  profpipe_json_get_decimal (value, length, 3, &number);
  profpipe_json_find (value, length, "a", &member_length);
  while ((member = profpipe_json_next (value, length, &position, &key, &key_length,
                                       &member_length)) != NULL)
    walk_json (member, member_length);
}

static gboolean
read_json (ProfpipeRegistry *registry, ProfpipeContext *context, const char *path)
{
  g_autoptr (JsonNode) document = profpipe_context_read_json (context, path, NULL);
  g_autoptr (GString) out = g_string_new (NULL);
  g_autofree char *text = NULL;
  gsize length, used;
  gint64 number;

  if (document != NULL) {
    profpipe_append_json_node (out, document);
    fuzz_assert_strict_json (out->str, out->len);
  }
  g_assert_true (g_file_get_contents (path, &text, &length, NULL));
  profpipe_append_json_string (g_string_truncate (out, 0), text, (gssize) length);
  fuzz_assert_strict_json (out->str, out->len);
  profpipe_parse_decimal (text, (gssize) length, 3, &number);
  if (!profpipe_json_check (text, length, &used, NULL))
    return FALSE;

  gsize blanks = strspn (text, " \t\r\n");
  walk_json (text + blanks, used - blanks);
  profpipe_append_json_indented (out, text + blanks, (gssize) (used - blanks), 0);
  return TRUE;
}

static gboolean
read_csv (ProfpipeRegistry *registry, ProfpipeContext *context, const char *path)
{
  g_autoptr (ProfpipeTable) table = profpipe_table_new ("table", NULL);
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_TEXT, NULL);

  return input != NULL && profpipe_table_load_csv (table, input, "Name", NULL);
}

/* A pipeline that is accepted prints as text that is accepted too. It is never run. */
static gboolean
read_pipeline (ProfpipeRegistry *registry, ProfpipeContext *context, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipePipeline) pipeline = profpipe_pipeline_new_from_file (registry, path, NULL);

  if (pipeline == NULL || !profpipe_pipeline_check (pipeline, NULL))
    return FALSE;

  g_autofree char *text = profpipe_pipeline_to_text (pipeline);
  g_autoptr (ProfpipePipeline) again = profpipe_pipeline_new_from_text (registry, text, &error);
  g_assert_no_error (error);
  return again != NULL;
}

#define EXPORT "PROF_1/mindstudio_profiler_output/"
#define RESULTS "ASCEND_PROFILER_OUTPUT/"

#define ANALYSES " +breakdown +analysis +operators +kernel-stats +trace-view"
#define MSPROF "msprof:export=false"
#define RAW_HOST "PROF_1/host/data/"
#define RAW_DEVICE "PROF_1/device_0/data/"
#define RELATION " +relation +kernel-details +step-trace-time"
#define MEMORY " +memory-tables +memory-record +operator-memory +module-memory"
#define AFTER_ROCM " +aql-packets +kernel-counters" ANALYSES
#define ROCM "rocm" AFTER_ROCM

/* clang-format off */
const FuzzTarget fuzz_targets[] = {
  { "json", "input", "", NULL, read_json },
  { "csv", "input", "", NULL, read_csv },
  { "pipeline", "input", "", NULL, read_pipeline },
  { "encodings", "input", "stacks", NULL, NULL },
  { "trace", "input", "kineto trace-view:pretty=true +perfetto", NULL, NULL },
  { "pieces", "input", "", NULL, fuzz_read_pieces },
  { "kineto", "input",
    "kineto +call-stacks" ANALYSES " +flamegraph +timeline-store +rank-digest +report"
    " +step-filter:steps=1", NULL, NULL },
  { "stacks", "input", "stacks +flamegraph", NULL, NULL },
  { "mindspore",
    "FRAMEWORK/mindspore.op_range FRAMEWORK/cpu_op_execute_timestamp_0.txt "
    "FRAMEWORK/mindspore.record_shapes profiler_info_0.json",
    "+" MSPROF " framework" RELATION " +dataset +operator-details +call-stacks" ANALYSES
    " +framework:steps=1", "mindspore", NULL },
  { "torch-npu",
    "FRAMEWORK/torch.op_range FRAMEWORK/torch.op_mark FRAMEWORK/torch.gc_record "
    "FRAMEWORK/torch.python_tracer_hash FRAMEWORK/torch.python_tracer_func "
    "FRAMEWORK/torch.python_func_call FRAMEWORK/torch.python_module_call "
    "FRAMEWORK/torch.memory_usage",
    "+" MSPROF " framework" RELATION " +ascend-memory" MEMORY " +operator-details +call-stacks"
    ANALYSES, "torch-npu", NULL },
  { "ascend-info",
    "profiler_info_0.json PROF_1/host/info.json PROF_1/host/start_info PROF_1/host/host_start.log "
    "PROF_1/device_0/start_info.0 PROF_1/device_0/host_start.log.0",
    MSPROF " +framework" RELATION " +trace-view", "mindspore", NULL },
  { "msprof",
    EXPORT "msprof_1.json " EXPORT "op_summary_1.csv " EXPORT "op_statistic_1.csv "
    EXPORT "msprof_slice_0_2.json " EXPORT "msprof_slice_1_2.json",
    MSPROF " +framework" RELATION " +pipe-use +msprof-tables" ANALYSES, "mindspore", NULL },
  { "ascend-raw-host",
    RAW_HOST "unaging.additional.hash_dic.slice_0 "
    RAW_HOST "unaging.additional.type_info_dic.slice_0 " RAW_HOST "aging.api_event.data.slice_0 "
    RAW_HOST "aging.compact.task_track.slice_0 " RAW_HOST "aging.compact.node_basic_info.slice_0 "
    RAW_HOST "aging.additional.tensor_info.slice_0 "
    RAW_HOST "aging.additional.context_id_info.slice_0 "
    RAW_HOST "unaging.compact.capture_stream_info.slice_0 "
    RAW_HOST "unaging.additional.capture_op_info.slice_0 "
    RAW_HOST "unaging.variable.capture_op_info.slice_0 "
    RAW_HOST "unaging.compact.expand_stream_spec.slice_0 "
    RAW_HOST "aging.additional.logic_stream_info.slice_0 " RAW_DEVICE "stars_soc.data.0.slice_0 "
    RAW_HOST "aging.compact.task_track.slice_1 " RAW_HOST "aging.compact.memcpy_info.slice_0",
    MSPROF RELATION " +msprof-tables" ANALYSES, "ascend-raw", NULL },
  { "ascend-raw-device",
    "PROF_1/device_0/info.json.0 " "PROF_1/device_0/sample.json "
    RAW_HOST "aging.compact.task_track.slice_0 " RAW_HOST "unaging.additional.hash_dic.slice_0 "
    RAW_DEVICE "stars_soc.data.0.slice_0 " RAW_DEVICE "ffts_profile.data.0.slice_0 "
    RAW_DEVICE "hwts.data.0.slice_0 " RAW_DEVICE "aicore.data.0.slice_0 "
    RAW_DEVICE "ts_track.data.0.slice_0 " RAW_DEVICE "lpmInfoConv.data.0.slice_0 "
    RAW_DEVICE "stars_soc.data.0.slice_1",
    MSPROF RELATION " +pipe-use" ANALYSES, "ascend-raw", NULL },
  { "ascend-raw-communication",
    RAW_HOST "unaging.additional.hash_dic.slice_0 "
    RAW_HOST "unaging.additional.type_info_dic.slice_0 " RAW_HOST "aging.api_event.data.slice_0 "
    RAW_HOST "aging.compact.task_track.slice_0 " RAW_HOST "aging.compact.node_basic_info.slice_0 "
    RAW_HOST "aging.compact.hccl_op_info.slice_0 " RAW_HOST "aging.additional.hccl_info.slice_0 "
    RAW_HOST "aging.additional.mc2_comm_info.slice_0 " RAW_DEVICE "stars_soc.data.0.slice_0 "
    RAW_DEVICE "aicpu.data.0.slice_0",
    MSPROF RELATION " +communication" ANALYSES, "ascend-raw", NULL },
  { "ascend-raw-marks",
    RAW_HOST "aging.api_event.data.slice_0 " RAW_HOST "aging.additional.msproftx.slice_0 "
    RAW_HOST "aging.additional.task_memory_info.slice_0 " RAW_DEVICE "ts_track.data.0.slice_0 "
    RAW_DEVICE "npu_mem.data.0.slice_0 " RAW_DEVICE "npu_mem.app.0.slice_0 "
    RAW_DEVICE "npu_module_mem.data.0.slice_0 "
    RAW_DEVICE "l2_cache.data.0.slice_0 " RAW_DEVICE "aicpu.data.0.slice_0",
    MSPROF RELATION " +ascend-memory +msprof-tables" MEMORY ANALYSES, "ascend-raw", NULL },
  { "ascend-raw-samples",
    RAW_HOST "aging.api_event.data.slice_0 " RAW_DEVICE "hbm.data.0.slice_0 "
    RAW_DEVICE "llc.data.0.slice_0 " RAW_DEVICE "hccs.data.0.slice_0 "
    RAW_DEVICE "pcie.data.0.slice_0 " RAW_HOST "aging.additional.static_op_mem.slice_0",
    MSPROF " +msprof-tables", "ascend-raw", NULL },
  { "ascend-results",
    RESULTS "trace_view.json " RESULTS "kernel_details.csv " RESULTS "memory_record.csv "
    RESULTS "operator_memory.csv " RESULTS "communication.json",
    MSPROF " +framework" RELATION " ascend-memory" MEMORY " +communication" ANALYSES, NULL, NULL },
  { "ascend-memory",
    "FRAMEWORK/mindspore.memory_usage FRAMEWORK/cpu_ms_memory_record_0.txt " EXPORT "npu_mem_1.csv "
    EXPORT "npu_module_mem_1.csv " EXPORT "memory_record_1.csv " EXPORT "operator_memory_1.csv",
    "+" MSPROF " +framework ascend-memory" MEMORY " +breakdown +analysis", "mindspore", NULL },
  { "communication",
    "PROF_1/analyze/communication.json PROF_1/analyze/communication_matrix.json",
    "+" MSPROF " +framework +relation +step-filter:steps=1 communication", "mindspore", NULL },
  { "minddata",
    "pipeline_profiling_0.json minddata_cpu_utilization_0.json device_queue_profiling_0.txt "
    "dataset_iterator_profiling_0.txt " RESULTS "minddata_pipeline_summary_0.json "
    RESULTS "trace_view.json",
    "minddata +minddata-raw +minddata-summary", NULL, NULL },
  { "rocm-csv",
    "1_kernel_trace.csv 1_agent_info.csv 1_hip_api_trace.csv 1_memory_copy_trace.csv "
    "1_counter_collection.csv 1_memory_allocation_trace.csv",
    ROCM " +report", NULL, NULL },
  { "rocm-v1", "results.csv results.sysinfo.txt results.txt sysinfo.csv pmc_perf.csv",
    ROCM, NULL, NULL },
  { "rocm-runs", "1_kernel_trace.csv 1_kernel_stats.csv 1_results.json 1_hip_api_trace.csv",
    ROCM, NULL, NULL },
  { "kernel-classes", ".classes 1_kernel_trace.csv", "rocm:kernel-classes=.classes", NULL, NULL },
  { "operators", "input .peaks", "kineto +breakdown operators:peaks=.peaks +operator-stats +module-stats",
    NULL, NULL },
  { "rocm-json", "input", ROCM, NULL, NULL },
  { "rocm-log", "input", ROCM, NULL, NULL },
  { "rocm-ring", "ring.aql .names", "rocm:kernel-names=.names" AFTER_ROCM, NULL, NULL },
#ifdef HAVE_SQLITE
  { "columns", "profpipe.columns", "", NULL, fuzz_read_columns },
  { "rocm-database", "input", ROCM, NULL, NULL },
  { "ascend-database", RESULTS "ascend_pytorch_profiler.db " RESULTS "ascend_pytorch_profiler.db-wal",
    MSPROF " +framework" RELATION " +pipe-use +msprof-tables +communication +operator-details" MEMORY
    ANALYSES, NULL, NULL },
  { "ascend-summaries", RESULTS "analysis.db", MSPROF " +step-trace-time +communication", NULL, NULL },
#endif
  { "cluster",
    "0/rank_digest.json 1/rank_digest.json 0/step_trace_time.csv 0/communication.json "
    "0/communication_matrix.json 0/profiler_metadata.json",
    "cluster +cluster-communication +cluster-report", "cluster", NULL },
  { "timeline-store", "input", "", NULL, fuzz_read_store },
  { "table-store", "summary.json tables.store job_timeline.json", "", NULL, fuzz_read_tables },
  { "results", "new/summary.json new/kernel_stats.csv new/.profpipe-journal new/.profpipe-stamp",
    "", "results", fuzz_read_results },
  { "messages", "options events", "", "messages", fuzz_read_messages },
#ifdef HAVE_ARCHIVES
  { "archive", "input", "", NULL, fuzz_read_archive },
#endif
  { NULL, NULL, NULL, NULL, NULL },
};
/* clang-format on */
