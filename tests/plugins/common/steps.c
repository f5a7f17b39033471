/* SPDX-License-Identifier: Apache-2.0 */
/* Steps from markers and from what repeats, as the program shows them. */
#include "steps/steps.h"
#include "support.h"

/* A Kineto trace. Times are microseconds. */
typedef struct {
  GString *text;
  int process, correlation;
} Trace;

static Trace
trace_make (void)
{
  return (Trace){ g_string_new (NULL), 100, 0 };
}

static void
add_event (Trace *self, const char *category, const char *name, int start, int duration)
{
  gboolean on_device = g_str_equal (category, "kernel");

  g_string_append_printf (self->text,
                          "%s{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,"
                          "\"ts\":%d,\"dur\":%d,\"args\":{\"correlation\":%d}}",
                          self->text->len > 0 ? ",\n" : "", category, name,
                          on_device ? self->process - 100 : self->process, self->process,
                          1000000 + start, duration, self->correlation);
}

static void
add_range (Trace *self, const char *name, int start, int duration)
{
  add_event (self, "user_annotation", name, start, duration);
}

static void
add_launch (Trace *self, const char *kernel, int time, int duration)
{
  self->correlation++;
  add_event (self, "cpu_op", "aten::mm", time, 10);
  add_event (self, "cuda_runtime", "cudaLaunchKernel", time + 2, 5);
  add_event (self, "kernel", kernel, time + 20, duration);
}

static const char *
trace_write (Trace *self, const char *name)
{
  g_autoptr (GString) text = self->text;

  return test_write (name, test_format ("{\"traceEvents\":[%s]}", text->str), -1);
}

/* Returns such as `marked 1:500 2:300/decode/4/4`: id, microseconds, phase, requests, tokens. */
static const char *
list_steps (const char *capture, const char *option, const char *other_option)
{
  assert_status (test_profpipe (capture, "-o", "out", "--hooks=report", option, other_option), 0);

  g_autoptr (JsonNode) root = test_read_json (test_path ("out"), "summary.json");
  JsonArray *steps = json_object_get_array_member (json_node_get_object (root), "steps");
  const char *text =
      test_format ("%s", profpipe_member_get_text (json_node_get_object (root), "steps_from"));

  for (guint i = 0; i < json_array_get_length (steps); i++) {
    JsonObject *step = json_array_get_object_element (steps, i);

    text = test_format ("%s %d:%d", text, (int) json_object_get_int_member (step, "id"),
                        (int) (json_object_get_int_member (step, "duration_ns") / 1000));
    if (json_object_has_member (step, "phase"))
      text = test_format ("%s/%s/%d/%d", text, json_object_get_string_member (step, "phase"),
                          (int) profpipe_member_get_integer (step, "requests", 0),
                          (int) profpipe_member_get_integer (step, "tokens", 0));
  }
  return text;
}

#define assert_steps(capture, option, expected)                                                    \
  g_assert_cmpstr (list_steps (capture, option, NULL), ==, expected)

static void
test_serving_names (void)
{
  static const char *const cases[][2] = {
    { "execute_context_2(900)_generation_0(0)", "prefill 2 900" },
    { "execute_context_1(888_788544)_generation_3(3)", "mixed 4 891" },
    { "execute_8_context_0(sq0sk0sqsq0sqsk0)_generation_4(sq8sk99sqsq16sqsk198)", "decode 4 8" },
    { "execute_context_0(0)_generation_0(0)", "- 0 0" },
    { "execute_context_99999999999999999999(7)_generation_1(1)", "decode 1 8" },
    { "step[EXTEND bs=2 toks=512]", "prefill 2 512" },
    { "step[DECODE bs=64]", "decode 64 64" },
    { "step[MIXED bs=2 c=1 g=1 c_sq=5 c_sk=8 c_sqsq=25 g_sq=1 g_sk=12]", "mixed 2 6" },
    { "step[TARGET_VERIFY bs=4]", "decode 4 0" },
    { "step[IDLE bs=0]", "- 0 0" },
    { "prefill[bs=2 tok=300 ctx=[100, 200]]", "prefill 2 300" },
    { "decode[bs=13/16 tok=13 d=13]", "decode 13 13" },
    { "decode[bs=8 tok=40 p=2 d=6]", "mixed 8 40" },
    { "execute_diffusion_2_256x256", "- 2 0" },
    { "execute_model", NULL },
    { "execute_context_1", NULL },
    { "step[3]", NULL },
    { "step[", NULL },
    { "decode[0]", NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    StepBatch batch;
    const char *found = NULL;

    if (step_batch_parse (cases[i][0], &batch))
      found = test_format ("%s %d %d", batch.phase != NULL ? batch.phase : "-",
                           (int) batch.requests, (int) batch.tokens);
    g_assert_cmpstr (found, ==, cases[i][1]);
  }
}

static const char *
write_serving (const char *name, int prefill, int decode, int n_decodes)
{
  Trace trace = trace_make ();

  if (prefill > 0) {
    add_range (&trace, "execute_context_2(512)_generation_0(0)", 0, prefill);
    add_range (&trace, "step[EXTEND bs=2 toks=512]", 2, prefill - 4);
    add_launch (&trace, "gemm", 5, prefill - 100);
  }
  for (int i = 0; i < n_decodes; i++) {
    add_range (&trace, "execute_context_0(0)_generation_2(2)", prefill + i * decode, decode);
    add_range (&trace, "step[DECODE bs=2]", prefill + i * decode + 2, decode - 4);
    add_launch (&trace, "gemv", prefill + i * decode + 5, decode - 100);
  }
  return trace_write (&trace, name);
}

static void
test_serving (void)
{
  const char *trace = write_serving ("trace.json", 9000, 1000, 2);

  assert_steps (trace, NULL, "marked 1:9000/prefill/2/512 2:1000/decode/2/2 3:1000/decode/2/2");
  assert_contains (test_read (test_path ("out"), "report.html"), "\"phase\":\"prefill\"");
  assert_steps (trace, "--steps=2", "marked 2:1000/decode/2/2");
  assert_contains (test_profpipe (trace, "-o", "screen").out,
                   "Steps: 1 prefill (9.000 ms), 2 decode (median 1.000 ms)");

  TestResult beyond = test_profpipe (trace, "-o", "beyond", "--steps=4");
  assert_status (beyond, 1);
  g_assert_cmpuint (test_count (beyond.err, "error:"), ==, 1);
  assert_contains (beyond.err, "marks 3 steps");
}

static void
test_serving_in_profiler_steps (void)
{
  Trace trace = trace_make ();

  for (int i = 0; i < 2; i++) {
    add_range (&trace, test_format ("ProfilerStep#%d", 7 + i), 1000 * i, 1000);
    add_range (&trace, "step[DECODE bs=3]", 1000 * i + 100, 500);
    add_launch (&trace, "gemv", 1000 * i + 110, 300);
  }
  assert_steps (trace_write (&trace, "trace.json"), NULL,
                "marked 7:1000/decode/3/3 8:1000/decode/3/3");
}

/* The batch before still runs when the capture begins. */
static void
test_late_first_batch (void)
{
  Trace trace = trace_make ();

  add_range (&trace, "step[DECODE bs=1]", 0, 100);
  add_event (&trace, "cuda_runtime", "cudaGraphLaunch", 10, 20);
  add_event (&trace, "kernel", "gemv", 8000, 9000);
  assert_steps (trace_write (&trace, "trace.json"), NULL, "marked 1:9000/decode/1/1");
}

static void
test_diff_within_phases (void)
{
  const char *old = write_serving ("old.json", 9000, 1000, 5);

  assert_status (
      test_profpipe ("diff", old, write_serving ("few.json", 9000, 1000, 1), "--fail-above=5"), 0);

  TestResult slower =
      test_profpipe ("diff", old, write_serving ("slow.json", 9000, 1200, 5), "--fail-above=5");
  assert_status (slower, 4);
  assert_contains (slower.out, "median decode step changed by +20.00%");
  assert_contains (slower.out, "Median prefill step");
  assert_contains (test_profpipe ("diff", old, "slow.json", "--json").out,
                   "{\"phase\":\"decode\",\"old_steps\":5,\"new_steps\":5,\"old_ns\":1000000,");

  TestResult apart = test_profpipe ("diff", write_serving ("prefill.json", 9000, 0, 0),
                                    write_serving ("decode.json", 0, 1000, 3));
  assert_status (apart, 1);
  assert_contains (apart.err, "no phase in common");
}

static void
test_stub (void)
{
  Trace trace = trace_make ();

  add_range (&trace, "ProfilerStep#4", 0, 1000);
  add_launch (&trace, "gemm", 5, 900);
  add_range (&trace, "ProfilerStep#5", 1010, 50);
  add_event (&trace, "cuda_runtime", "cudaDeviceSynchronize", 1020, 10);
  assert_steps (trace_write (&trace, "trace.json"), NULL, "marked 4:1000");
}

static void
test_own_marker (void)
{
  Trace trace = trace_make ();

  add_range (&trace, "ProfilerStep#1", 0, 3000);
  for (int i = 0; i < 3; i++) {
    add_range (&trace, test_format ("batch; %d", i), 1000 * i, 800 + i);
    add_launch (&trace, "gemm", 1000 * i + 5, 500);
  }

  const char *path = trace_write (&trace, "trace.json");
  assert_steps (path, NULL, "marked 1:3000");
  assert_steps (path, "--step-marker=^batch; \\d", "marked 1:800 2:801 3:802");
  g_assert_cmpstr (list_steps (path, "--step-marker=^batch;", "--steps=2,3"), ==,
                   "marked 2:801 3:802");
  assert_status (test_profpipe (path, "-o", "wrong", "--step-marker=("), 2);

  TestResult absent = test_profpipe (path, "-o", "absent", "--step-marker=epoch");
  assert_status (absent, 1);
  assert_contains (absent.err, "step marker 'epoch'");
}

/* The vendor's files keep the profiler's steps. */
static void
test_own_marker_on_ascend (void)
{
  const char *capture =
      test_make_capture ("--mindspore 2.5 --steps 4 --kernels-per-step 20 --mstx");

  assert_status (test_profpipe (capture, "-o", "plain"), 0);
  assert_status (test_profpipe (capture, "-o", "named", "--step-marker=^step .* begin"), 0);
  g_assert_cmpstr (test_read (test_path ("named"), "step_trace_time.csv"), ==,
                   test_read (test_path ("plain"), "step_trace_time.csv"));
  g_assert_cmpstr (list_steps (capture, "--step-marker=^step .* begin", NULL), !=,
                   list_steps (capture, NULL, NULL));
  g_assert_true (g_regex_match_simple (
      "^marked 2:\\d+$", list_steps (capture, "--step-marker=^step .* begin", "--steps=2"), 0, 0));

  TestResult absent = test_profpipe (capture, "-o", "absent", "--step-marker=epoch", "--steps=1");
  assert_status (absent, 1);
  g_assert_cmpuint (test_count (absent.err, "error:"), ==, 1);
  assert_contains (absent.err, "step marker 'epoch'");
}

/* Three rounds of 1 ms, each with a range of the given length around one kernel. */
static Trace
make_loop (const char *category, const char *name, int length)
{
  Trace trace = trace_make ();

  for (int i = 0; i < 3; i++) {
    add_event (&trace, category, name, 1000 * i, length);
    add_launch (&trace, "gemm", 1000 * i + 100, 880);
  }
  return trace;
}

static void
test_signs (void)
{
  static const char fetch[] = "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__";
  static const char *const ranges[][2] = { { "user_annotation", "forward" },
                                           { "python_function", "nn.Module: Model_0" } };
  Trace trace = make_loop ("user_annotation", "Optimizer.step#SGD.step", 1000);
  const char *path = trace_write (&trace, "optimizer.json");

  assert_steps (path, NULL, "inferred 1:1000 2:1000 3:1000");
  assert_steps (path, "--steps=3", "inferred 3:1000");
  assert_contains (test_profpipe (path, "-o", "screen").out,
                   "Steps: 3 inferred (median 1.000 ms) from Optimizer.step#SGD.step");

  trace = make_loop ("user_annotation", fetch, 50);
  add_range (&trace, fetch, 3000, 50);
  assert_steps (trace_write (&trace, "loader.json"), NULL, "inferred 1:1000 2:1000 3:1000");
  for (gsize i = 0; i < G_N_ELEMENTS (ranges); i++) {
    trace = make_loop (ranges[i][0], ranges[i][1], 500);
    assert_steps (trace_write (&trace, "ranges.json"), NULL, "inferred 1:1000 2:1000 3:1000");
  }
}

static void
test_each_process_its_own (void)
{
  Trace trace = trace_make ();

  for (; trace.process < 102; trace.process++)
    for (int i = 0; i < 3; i++) {
      add_range (&trace, "Optimizer.step#Adam.step", 1000 * i + 300 * (trace.process - 100), 1000);
      add_launch (&trace, "gemm", 1000 * i + 300 * (trace.process - 100), 900);
    }

  const char *path = trace_write (&trace, "trace.json");
  assert_steps (path, NULL, "inferred 1:1000 2:1000 3:1000");
  assert_steps (path, "--steps=2", "inferred 2:1000");
}

static void
test_nothing_repeats (void)
{
  Trace benchmark = make_loop ("user_annotation", "logging", 50), layers = trace_make ();
  Trace graph = trace_make ();

  assert_steps (trace_write (&benchmark, "benchmark.json"), NULL, "");
  add_event (&layers, "python_function", "nn.Module: Model_0", 0, 9000);
  add_event (&graph, "cuda_runtime", "cudaGraphLaunch", 0, 10);
  for (int i = 0; i < 40; i++) {
    add_launch (&layers, test_format ("kernel%d", i % 5), 100 * i + 5, 50);
    add_event (&graph, "kernel", test_format ("kernel%d", i % 5), 100 * i + 20, 50);
  }
  assert_steps (trace_write (&layers, "layers.json"), NULL, "");
  assert_steps (trace_write (&graph, "graph.json"), NULL, "");

  TestResult result = test_profpipe ("graph.json", "-o", "none", "--steps=1");
  assert_status (result, 1);
  g_assert_cmpuint (test_count (result.err, "error:"), ==, 1);
  assert_contains (result.err, "--step-marker");
}

/* A model with layers, after some set-up. The capture may end within a step. */
static void
test_kernel_names (void)
{
  for (int run = 0; run < 12; run++) {
    int n_steps = g_test_rand_int_range (3, 12), n_layers = g_test_rand_int_range (2, 6);
    int n_single = g_test_rand_int_range (4, 9), n_inner = g_test_rand_int_range (2, 7);
    int length = n_single + n_layers * n_inner, time = 0;
    int n_more = g_test_rand_bit () ? g_test_rand_int_range (1, length) : 0;
    gboolean has_launches = g_test_rand_bit ();
    Trace trace = trace_make ();

    for (int i = -1; i < n_steps * length + n_more; i++, time += 100) {
      int place = i % length;
      const char *name = place < n_layers * n_inner ? test_format ("inner%d", place % n_inner)
                                                    : test_format ("single%d", place);

      if (has_launches)
        add_launch (&trace, name, time, 50);
      else
        add_event (&trace, "kernel", name, time, 50);
    }

    const char *steps = list_steps (trace_write (&trace, "trace.json"), NULL, NULL);
    assert_contains (steps, test_format ("inferred 1:%d 2:%d ", 100 * length, 100 * length));
    g_assert_cmpint (test_count (steps, ":"), >=, n_steps);
    g_assert_cmpint (test_count (steps, ":"), <=, n_steps + (n_more > 0));
  }
}

/* Eight rounds back to back, and then a new kernel: at once it is a model's head. */
static void
test_layers (void)
{
  for (int pause = 0; pause <= 500; pause += 500) {
    Trace trace = trace_make ();

    for (int i = 0; i < 48; i++)
      add_event (&trace, "kernel", test_format ("inner%d", i % 6), 100 * i, 98);
    add_event (&trace, "kernel", "head", 4800 + pause, 98);
    g_assert_cmpint (test_count (list_steps (trace_write (&trace, "trace.json"), NULL, NULL), ":"),
                     ==, pause > 0 ? 8 : 0);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/steps/layers", test_layers);
  g_test_add_func ("/steps/serving/names", test_serving_names);
  g_test_add_func ("/steps/serving/nested-markers", test_serving);
  g_test_add_func ("/steps/serving/in-profiler-steps", test_serving_in_profiler_steps);
  g_test_add_func ("/steps/serving/late-first-batch", test_late_first_batch);
  g_test_add_func ("/steps/serving/diff", test_diff_within_phases);
  g_test_add_func ("/steps/stub", test_stub);
  g_test_add_func ("/steps/own-marker", test_own_marker);
  g_test_add_func ("/steps/own-marker-on-ascend", test_own_marker_on_ascend);
  g_test_add_func ("/steps/inferred/signs", test_signs);
  g_test_add_func ("/steps/inferred/each-process", test_each_process_its_own);
  g_test_add_func ("/steps/inferred/nothing-repeats", test_nothing_repeats);
  g_test_add_func ("/steps/inferred/kernel-names", test_kernel_names);
  return g_test_run ();
}
