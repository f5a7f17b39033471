/* SPDX-License-Identifier: Apache-2.0 */
#include "traces.h"

#define STEP_US 2000
#define N_LIBRARY_FRAMES 27
#define HOST 900

const char *
get_long_name (void)
{
  return test_format ("void gemm<float, %0433d>", 7);
}

static void
add (GString *out, const char *category, const char *name, int process, int thread, gint64 start,
     gint64 duration, const char *arguments)
{
  g_string_append_printf (out,
                          "%s\n{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,"
                          "\"ts\":%" G_GINT64_FORMAT ",\"dur\":%" G_GINT64_FORMAT ",\"args\":{%s}}",
                          out->str[out->len - 1] == '[' ? "" : ",", category, name, process, thread,
                          start, duration, arguments);
}

static void
add_launched (GString *out, const char *name, gint64 launch, gint64 start, gint64 duration,
              const char *more)
{
  const char *id = test_format ("\"correlation\":%" G_GINT64_FORMAT, launch % 1000000);

  add (out, "cuda_runtime", "cudaLaunchKernel", HOST, 1, launch, 4, id);
  add (out, "kernel", name, 0, 99, start, duration,
       test_format ("%s,\"device\":0,\"stream\":99%s", id, more));
}

static GString *
begin (int rank)
{
  GString *out =
      g_string_new ("{\"deviceProperties\":[{\"id\":0,\"name\":\"NVIDIA H100 80GB HBM3\"}],");

  if (rank >= 0)
    g_string_append_printf (out, "\"distributedInfo\":{\"rank\":%d,\"world_size\":2},", rank);
  return g_string_append (out, "\"traceEvents\":[");
}

static void
add_step (GString *out, int step, gint64 start)
{
  add (out, "user_annotation", test_format ("ProfilerStep#%d", step), HOST, 1, start, STEP_US, "");
}

const char *
write_trace (void)
{
  g_autoptr (GString) out = begin (-1);

  for (int step = 1; step <= N_STEPS; step++) {
    gint64 start = (gint64) step * STEP_US;

    add_step (out, step, start);
    add (out, "python_function", "nn.Module: Net_0", HOST, 1, start + 1, 1990, "");
    add (out, "python_function", SOURCE_LINE, HOST, 1, start + 2, 1980, "");
    for (int i = 0; i < N_LIBRARY_FRAMES; i++)
      add (out, "python_function", "torch/_ops.py(1): call", HOST, 1, start + 3 + i, 1970 - 2 * i,
           "");
    add (out, "python_function", "nn.Module: Linear_0", HOST, 1, start + 40, 40, "");
    add (out, "cpu_op", "aten::mm", HOST, 1, start + 45, 30,
         "\"Input Dims\":[[1024,512],[512,2048]],\"Input type\":[\"float\",\"float\"]");
    add_launched (out, get_long_name (), start + 50, start + 60, 100 + step, "");
    add_launched (out, "reduce", start + 60, start + 170, 30, "");
    add (out, "cpu_op", SLOW_OPERATOR, HOST, 1, start + 190, 1700, "");
    add_launched (out, "late", start + 1880, start + 1885, 100, "");
  }
  for (int stream = 100; stream < 100 + N_SIDE_STREAMS; stream++)
    add (out, "kernel", "side", 0, stream, STEP_US + 60, 5,
         test_format ("\"device\":0,\"stream\":%d", stream));
  add (out, "kernel", "reduce", 1, 7, STEP_US + 60, 20, "\"device\":1,\"stream\":7");
  return test_write ("trace.json", g_string_append (out, "]}")->str, -1);
}

static void
add_on_device (GString *out, int device, const char *name, gint64 start, gint64 duration)
{
  const char *id = test_format ("\"correlation\":%" G_GINT64_FORMAT, start);

  add (out, "cuda_runtime", "cudaLaunchKernel", HOST, 1, start - 5, 4, id);
  add (out, "kernel", name, device, 7, start, duration,
       test_format ("%s,\"device\":%d,\"stream\":7", id, device));
}

const char *
write_starved_trace (void)
{
  g_autoptr (GString) out = begin (-1);

  for (int step = 1; step <= N_STEPS; step++) {
    gint64 start = (gint64) step * STEP_US;

    add_step (out, step, start);
    add_on_device (out, 0, "long", start + 10, STEP_US - 10);
    add_on_device (out, 1, "early", start + 20, 100);
    add (out, "cpu_op", SLOW_OPERATOR, HOST, 1, start + 30, 1850, "");
    add_on_device (out, 1, "late", start + 1900, 100);
  }
  return test_write ("starved.json", g_string_append (out, "]}")->str, -1);
}

const char *
write_job (void)
{
  for (int rank = 0; rank < 2; rank++) {
    g_autoptr (GString) out = begin (rank);
    gint64 computing = rank == 1 ? 1700 : 800;

    for (int step = 1; step <= N_STEPS; step++) {
      gint64 start = (gint64) step * STEP_US + rank * RANK_CLOCK_NS / 1000;

      add_step (out, step, start);
      add_launched (out, test_format ("work_of_%d", rank), start + 1, start + 10, computing, "");
      add_launched (
          out, "ncclDevKernel_AllReduce", start + 6, start + 10 + computing, 1980 - computing,
          ",\"Collective name\":\"allreduce\",\"In msg nelems\":256,\"dtype\":\"Float\","
          "\"Group size\":2,\"Process Group Name\":\"0\",\"Process Group Ranks\":\"[0, 1]\"");
    }
    test_write (test_format ("job/rank%d.json", rank), g_string_append (out, "]}")->str, -1);
  }
  return test_path ("job");
}
