/* SPDX-License-Identifier: Apache-2.0 */
#include "workload.h"

#define NODE "autograd::engine::evaluate_function: "

static void
enter_module (Workload *workload, const char *name)
{
  workload_enter (workload, "python_function", test_format ("nn.Module: %s", name), "");
}

static void
run_operator (Workload *workload, int sequence, gint64 duration)
{
  workload_enter (workload, "cpu_op", "aten::work",
                  test_format ("'Sequence number':%d,'Fwd thread id':0", sequence));
  if (duration > 0)
    workload_launch (workload, "work", duration, "");
  workload_leave (workload);
}

static void
run_module (Workload *workload, const char *name, int sequence, gint64 duration)
{
  enter_module (workload, name);
  run_operator (workload, sequence, duration);
  workload_leave (workload);
}

static void
enter_node (Workload *workload, int sequence)
{
  workload_enter (workload, "cpu_op", NODE "Backward0",
                  sequence >= 0 ? test_format ("'Sequence number':%d,'Fwd thread id':1", sequence)
                                : "");
}

static void
run_node (Workload *workload, int sequence, gint64 duration)
{
  enter_node (workload, sequence);
  run_operator (workload, -1, duration);
  workload_leave (workload);
}

static Workload *
make_training_step (void)
{
  Workload *workload = workload_new (MI300X);

  enter_module (workload, "Net_0");
  /* Of the operators with one number, the last makes the node. */
  run_module (workload, "Dropout_0", 1, 0);
  run_module (workload, "Linear_0", 1, 100);
  run_module (workload, "Conv2d_0", 2, 200);
  run_operator (workload, 3, 1);
  workload_leave (workload);
  run_operator (workload, 4, 2);

  workload_enter (workload, "user_annotation", "backward", "");
  workload->thread = 2;
  run_node (workload, 4, 4);
  /* A checkpoint runs its module again, with this thread's own numbers. */
  enter_node (workload, 2);
  run_module (workload, "Conv2d_0", 1, 210);
  run_node (workload, 1, 400);
  workload_leave (workload);
  run_node (workload, 1, 50);
  run_node (workload, -1, 8);
  workload->thread = 1;
  workload_leave (workload);
  workload_enter (workload, "user_annotation", "Optimizer.step#SGD.step", "");
  run_operator (workload, -1, 16);
  workload_leave (workload);
  return workload;
}

static void
test_passes (void)
{
  g_autoptr (Workload) workload = make_training_step ();

  stage_run (workload_analyse (workload, NULL), "module-stats", NULL);
  g_assert_cmpstr (stage_read (workload->harness, "module_stats.csv"), ==,
                   "Path,Class,Pass,Calls,SelfDurationNs,TotalDurationNs,RecomputedCalls,"
                   "RecomputedSelfDurationNs,RecomputedTotalDurationNs\n"
                   "Net_0,Net,forward,1,1000,301000,0,0,210000\n"
                   "Net_0,Net,backward,1,0,450000,,,\n"
                   "Net_0/Conv2d_0,Conv2d,forward,1,200000,200000,1,210000,210000\n"
                   "Net_0/Conv2d_0,Conv2d,backward,1,400000,400000,,,\n"
                   "Net_0/Linear_0,Linear,forward,1,100000,100000,,,\n"
                   "Net_0/Linear_0,Linear,backward,1,50000,50000,,,\n"
                   "(optimizer),(optimizer),backward,1,16000,16000,,,\n"
                   "(gradient accumulation),(gradient accumulation),backward,1,8000,8000,,,\n"
                   "(no module),(no module),forward,1,2000,2000,,,\n"
                   "(no module),(no module),backward,1,4000,4000,,,\n");
  assert_member (workload->harness, "efficiency.modules.0.longest_start_ns", "1001517000");
  assert_member (workload->harness, "efficiency.modules.0.path", "Net_0/Conv2d_0");
  assert_table (workload->harness, "annotation_stats", "name total_duration_ns",
                "backward|672000\nOptimizer.step#SGD.step|16000\n");
}

static void
test_scopes (void)
{
  const char *path = write_op_summary (
      "Block Dim",
      "Default/net-Net/fc1-Dense/MatMul-op1,MatMul,AI_CORE,10,1\n"
      "Default/net-Net/fc1-Dense/BiasAdd-op2,BiasAdd,AI_CORE,5,1\n"
      "Default/net-Net/Add-op3,Add,AI_CORE,1,1\n"
      "Default/net-Net/fc1-Dense/MatMul-op1,MatMul,AI_CORE,10,1\n"
      "recompute_Default/net-Net/fc1-Dense/MatMul-op4,MatMul,AI_CORE,11,1\n"
      "Gradients/Default/net-Net/fc1-Dense/Grad_MatMul/MatMul-op5,MatMul,AI_CORE,20,1");
  g_autoptr (ProfpipeHarness) harness = analyse_capture ("msprof", path);

  assert_table (harness, "module_stats",
                "class pass calls self_duration_ns total_duration_ns recomputed_self_duration_ns",
                "Default|forward|1|0|26000|0\nDefault|backward|1|0|20000|\n"
                "Net|forward|1|1000|26000|0\nNet|backward|1|0|20000|\n"
                "Dense|forward|2|25000|25000|11000\nDense|backward|1|20000|20000|\n");
}

static void
test_annotations (void)
{
  static const char *const nest[] = { "layer", "attention", "layer" };
  g_autoptr (Workload) workload = workload_new (MI300X);

  for (gsize i = 0; i < G_N_ELEMENTS (nest); i++) {
    workload_enter (workload, "user_annotation", nest[i], "");
    workload_launch (workload, "work", 1 << i, "");
  }
  for (gsize i = 0; i < G_N_ELEMENTS (nest); i++)
    workload_leave (workload);
  workload_launch (workload, "outside", 8, "");

  ProfpipeHarness *harness = workload_analyse (workload, NULL);
  assert_table (harness, "annotation_stats", "name calls self_duration_ns total_duration_ns",
                "layer|2|5000|7000\nattention|1|2000|6000\n");
  assert_table (harness, "module_stats", "path", "");
  assert_contains (show_member (harness, "not_analysed"), "with_stack=True");
}

/* However modules and nodes nest, each nanosecond is the own time of one row. */
static void
test_random_nests (void)
{
  g_autoptr (Workload) workload = workload_new (MI300X);
  gint64 total = 0, start = workload->device_time;

  run_module (workload, "First_0", 0, 1);
  for (int i = 0; i < 1500; i++) {
    int choice = g_test_rand_int_range (0, 6), number = g_test_rand_int_range (0, 5);

    if (choice == 0)
      enter_module (workload, test_format ("Layer_%d", number));
    else if (choice == 1)
      enter_node (workload, number - 1);
    else if (choice < 4 && workload->open->len > 0)
      workload_leave (workload);
    else
      run_operator (workload, number, number);
  }
  while (workload->open->len > 0)
    workload_leave (workload);

  ProfpipeHarness *harness = workload_analyse (workload, NULL);
  g_auto (GStrv) cells = g_strsplit_set (
      show_table (harness, "module_stats", "self_duration_ns recomputed_self_duration_ns"), "|\n",
      -1);
  for (char **cell = cells; *cell != NULL; cell++)
    total += g_ascii_strtoll (*cell, NULL, 10);
  g_assert_cmpint (total, ==, (workload->device_time - start) * 1000);
}

void
add_module_tests (void)
{
  g_test_add_func ("/operators/modules/passes", test_passes);
  g_test_add_func ("/operators/modules/scopes", test_scopes);
  g_test_add_func ("/operators/modules/annotations", test_annotations);
  g_test_add_func ("/operators/modules/random-nests", test_random_nests);
}
