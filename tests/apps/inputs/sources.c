/* SPDX-License-Identifier: Apache-2.0 */
/* Writes one scene in each vendor's format. */
#include "inputs.h"

#define PID "4294967299"
#define FOR_EACH_KERNEL(kernel, scene)                                                             \
  for (const Kernel *kernel = (scene)->kernels; kernel < (scene)->kernels + (scene)->n_kernels;    \
       kernel++)

static const Kernel plain_kernels[] = {
  { "k0", EPOCH + 10000, EPOCH + 11500, 0 },
  { "k1", EPOCH + 12000, EPOCH + 13500, 1 },
  { "k2", EPOCH + 14000, EPOCH + 15500, 2 },
};
const Scene plain_scene = { plain_kernels, 3, 3 };

static const char *
nanoseconds (gint64 time)
{
  return test_format ("%" G_GINT64_FORMAT, time);
}

static const char *
microseconds (gint64 time)
{
  return test_format ("%s%s.%03d", time < 0 ? "-" : "", nanoseconds (ABS (time) / 1000),
                      (int) (ABS (time) % 1000));
}

static gint64
launch_time (int launch)
{
  return EPOCH + (gint64) 20 * launch;
}

static const char *
id_of (int number)
{
  return test_format ("18446744073709552%03d", number < 0 ? 999 : number);
}

/* Bytes that JSON forbids stay raw, as vendors leave them. */
static const char *
as_json (const char *name)
{
  return inputs_replace (inputs_replace (inputs_replace (name, "\\", "\\\\"), "\"", "\\\""), "\n",
                         "\\n");
}

/* A format's single quotes stand for double ones. */
static void G_GNUC_PRINTF (2, 3) put (GString *out, const char *format, ...)
{
  va_list values;

  va_start (values, format);
  g_autofree char *text = g_strdup_vprintf (format, values);
  va_end (values);
  g_string_append (out, g_strdelimit (text, "'", '"'));
}

static void
put_flow (GString *out, const char *category, char phase, int id, const char *place, gint64 time)
{
  put (out, ",{'name':'flow','cat':'%s','id':%s,'ph':'%c',%s,'ts':'%s'}", category, id_of (id),
       phase, place, microseconds (time));
}

static void
write_timeline (GString *out, const Scene *scene)
{
  const char *host = "'pid':" PID ",'tid':7", *device = "'pid':'npu 0','tid':2";

  put (out, "[{'name':'process_name',%s,'ph':'M','args':{'name':'CANN'}}", host);
  put (out, ",{'name':'process_name',%s,'ph':'M','args':{'name':'Ascend Hardware'}}", device);
  for (int i = 0; i < scene->n_launches; i++) {
    put (out, ",{'name':'Node@launch',%s,'ts':'%s','dur':0.01,'ph':'X'}", host,
         microseconds (launch_time (i)));
    put_flow (out, "HostToDevice", 's', i, host, launch_time (i));
  }
  FOR_EACH_KERNEL (kernel, scene) {
    put (out, "\n,{'name':'%s',%s,'ts':'%s','dur':%s,'ph':'X','args':{'Task Type':'AI_CORE'}}",
         as_json (kernel->name), device, microseconds (kernel->start),
         microseconds (kernel->end - kernel->start));
    if (kernel->launch != NO_LAUNCH)
      put_flow (out, "HostToDevice", 'f', kernel->launch, device, kernel->start);
  }
  put (out, "]");
}

static void
put_operators (GString *out, const Scene *scene)
{
  FOR_EACH_KERNEL (kernel, scene)
    put (out, "0,%d,2,'%s',Add,AI_CORE,%s\t,%s,0,24,0.25\n", (int) (kernel - scene->kernels),
         inputs_replace (kernel->name, "\"", "\"\""), microseconds (kernel->start),
         microseconds (kernel->end - kernel->start));
}

static void
write_op_summary (GString *out, const Scene *scene)
{
  put (out, "Device_id,Task ID,Stream ID,Op Name,OP Type,Task Type,Task Start Time(us),"
            "Task Duration(us),Task Wait Time(us),Block Dim,aic_l1_read_bw(GB/s)\n");
  put_operators (out, scene);
}

static void
write_kernel_details (GString *out, const Scene *scene)
{
  put (out, "Device_id,Task ID,Stream ID,Name,Type,Accelerator Core,Start Time(us),Duration(us),"
            "Wait Time(us),Block Dim,aic_l1_read_bw(GB/s)\n");
  put_operators (out, scene);
}

static void
write_v3_csv (GString *out, const Scene *scene)
{
  put (out, "'Kind','Agent_Id','Queue_Id','Dispatch_Id','Kernel_Name','Correlation_Id',"
            "'Start_Timestamp','End_Timestamp','Grid_Size_X'\n");
  FOR_EACH_KERNEL (kernel, scene)
    put (out, "'KERNEL_DISPATCH',1,1,1,'%s',%s,%s,%s,64\n",
         inputs_replace (kernel->name, "\"", "\"\""), id_of (kernel->launch),
         nanoseconds (kernel->start), nanoseconds (kernel->end));
}

static void
write_v3_calls (const char *folder, const Scene *scene)
{
  g_autoptr (GString) out = g_string_new (NULL);

  put (out, "'Domain','Function','Process_Id','Thread_Id','Correlation_Id','Start_Timestamp',"
            "'End_Timestamp'\n");
  for (int i = 0; i < scene->n_launches; i++)
    put (out, "'HIP_RUNTIME_API','hipLaunchKernel'," PID ",7,%s,%s,%s\n", id_of (i),
         nanoseconds (launch_time (i)), nanoseconds (launch_time (i) + 10));
  test_write (test_format ("%s/1_hip_api_trace.csv", folder), out->str, -1);
}

static void
write_v3_json (GString *out, const Scene *scene)
{
  put (out, "{'rocprofiler-sdk-tool':[{'metadata':{'pid':" PID "},'strings':{'buffer_records':"
            "[{'kind':'HIP_RUNTIME_API','operations':['hipLaunchKernel']}]},"
            "'kernel_symbols':[{'kernel_id':0}");
  for (int i = 0; i < scene->n_kernels; i++)
    put (out, ",{'kernel_id':%d,'kernel_name':'%s'}", i + 1, as_json (scene->kernels[i].name));
  put (out, "],'buffer_records':{'hip_api':[");
  for (int i = 0; i < scene->n_launches; i++)
    put (out,
         "%s{'kind':0,'operation':0,'thread_id':7,'correlation_id':{'internal':%s},"
         "'start_timestamp':%s,'end_timestamp':%s}",
         i > 0 ? "," : "", id_of (i), nanoseconds (launch_time (i)),
         nanoseconds (launch_time (i) + 10));
  put (out, "],'kernel_dispatch':[");
  for (int i = 0; i < scene->n_kernels; i++)
    put (out,
         "\n%s{'correlation_id':{'internal':%s},'start_timestamp':%s,'end_timestamp':%s,"
         "'dispatch_info':{'kernel_id':%d}}",
         i > 0 ? "," : "", id_of (scene->kernels[i].launch), nanoseconds (scene->kernels[i].start),
         nanoseconds (scene->kernels[i].end), i + 1);
  put (out, "]}}]}");
}

static void
write_v1_csv (GString *out, const Scene *scene)
{
  put (out, "'Index','KernelName','gpu-id','queue-id','pid','BeginNs','EndNs','grd'\n");
  FOR_EACH_KERNEL (kernel, scene)
    put (out, "%d,'%s',2,0," PID ",%s,%s,64\n", (int) (kernel - scene->kernels),
         inputs_replace (kernel->name, "\"", "\"\""), nanoseconds (kernel->start),
         nanoseconds (kernel->end));
}

static void
put_v1_slice (GString *out, const char *name, const char *place, gint64 start, gint64 end)
{
  put (out, ",{'ph':'X','name':'%s',%s,'ts':'%s','dur':'1',", name, place, microseconds (start));
  put (out, "'args':{'BeginNs':'%s','EndNs':'%s','pid':'" PID "'}}", nanoseconds (start),
       nanoseconds (end));
}

static void
write_v1_json (GString *out, const Scene *scene)
{
  const char *host = "'pid':'2','tid':'7'", *device = "'pid':'6','tid':'1'";

  put (out, "{ 'traceEvents':[{},{'args':{'name':'GPU0'},'ph':'M','pid':6,'name':'process_name'}");
  for (int i = 0; i < scene->n_launches; i++) {
    put_v1_slice (out, "hipLaunchKernel", host, launch_time (i), launch_time (i) + 10);
    put_flow (out, "DataFlow", 's', i, host, launch_time (i));
  }
  FOR_EACH_KERNEL (kernel, scene) {
    put (out, "\n");
    put_v1_slice (out, as_json (kernel->name), device, kernel->start, kernel->end);
    if (kernel->launch != NO_LAUNCH)
      put_flow (out, "DataFlow", 't', kernel->launch, device, kernel->start);
  }
  put (out, "]}");
}

static void
write_kineto (GString *out, const Scene *scene)
{
  put (out, "{'schemaVersion':1,'traceEvents':[{'ph':'M','name':'process_name','pid':0}");
  for (int i = 0; i < scene->n_launches; i++)
    put (out,
         ",{'ph':'X','cat':'cuda_runtime','name':'cudaLaunchKernel','pid':" PID ",'tid':'main',"
         "'ts':%s,'dur':0.01,'args':{'correlation':%s}}",
         microseconds (launch_time (i)), id_of (i));
  FOR_EACH_KERNEL (kernel, scene)
    put (out,
         "\n,{'ph':'X','cat':'kernel','name':'%s','pid':0,'tid':2,'ts':%s,'dur':%s,"
         "'args':{'correlation':%s}}",
         as_json (kernel->name), microseconds (kernel->start),
         microseconds (kernel->end - kernel->start), id_of (kernel->launch));
  put (out, "]}");
}

const Source sources[] = {
  { "msprof", "msprof_20250101000000.json", write_timeline, FALSE, TRUE },
  { "op-summary", "op_summary_20250101000000.csv", write_op_summary, TRUE, FALSE },
  { "vendor-trace", "ASCEND_PROFILER_OUTPUT/trace_view.json", write_timeline, FALSE, TRUE },
  { "vendor-table", "ASCEND_PROFILER_OUTPUT/kernel_details.csv", write_kernel_details, TRUE,
    FALSE },
  { "v3-csv", "1_kernel_trace.csv", write_v3_csv, TRUE, TRUE },
  { "v3-json", "1_results.json", write_v3_json, FALSE, TRUE },
  { "v1-csv", "results.csv", write_v1_csv, TRUE, FALSE },
  { "v1-json", "results.json", write_v1_json, FALSE, TRUE },
  { "kineto", "kineto", write_kineto, FALSE, TRUE },
  { NULL },
};

const char *
source_write (const Source *source, const char *folder, const Scene *scene)
{
  g_autoptr (GString) out = g_string_new (NULL);

  if (source->write == write_v3_csv && scene->n_launches > 0)
    write_v3_calls (folder, scene);
  source->write (out, scene);
  return test_write (test_format ("%s/%s", folder, source->file), out->str, -1);
}

const char *
source_capture (const Source *source)
{
  return test_format ("in/%s", source->name);
}

const char *
source_results (const Source *source)
{
  return test_path (test_format ("out/%s", source->name));
}

void
source_write_all (const Scene *scene)
{
  FOR_EACH_SOURCE (source)
    source_write (source, source_capture (source), scene);
}

TestResult
source_run_all (const char *hooks)
{
  return inputs_shell (test_format ("\"$0\" in/* -o out -q --hooks %s", hooks));
}
