/* SPDX-License-Identifier: Apache-2.0 */
/* Each expected cost is worked out by hand from the operator's definition. */
#include "workload.h"

#define COST "flops_per_call bytes_per_call estimated"
#define QKV "[2,4,8,16],[2,4,8,16],[2,4,8,16]"
#define FP8 "c10::Float8_e4m3fnuz"

/* clang-format off */
static const struct {
  const char *name, *shapes, *types, *values, *cost;
} calls[] = {
  { "aten::mm", "[[2,3],[3,5]]", "float", NULL, "60|124|0" },
  { "aten::addmm", "[[5],[2,3],[3,5],[],[]]", BF16, ";;;1;1", "70|72|0" },
  { "aten::bmm", "[[7,2,3],[7,3,5]]", BF16, NULL, "420|434|0" },
  { "aten::baddbmm", "[[7,2,5],[7,2,3],[7,3,5]]", BF16, NULL, "490|574|0" },
  { "aten::mv", "[[2,3],[3]]", "double", NULL, "12|88|0" },
  { "aten::_scaled_mm", "[[2,3],[3,5],[],[],[],[],[]]", FP8 ";" FP8 ";float;float;;;Scalar",
    ";;;;;;6", "60|69|0" },
  { "aiter::gemm_a16w16", "[[2,3],[5,3],[]]", BF16, NULL, "60|62|0" },
  { "aten::_grouped_mm", "[[10,3],[4,3,5],[4]]", BF16 ";" BF16 ";int", NULL, "300|280|0" },
  { "primus_turbo::grouped_gemm", "[[10,3],[4,5,3]]", BF16, NULL, "300|280|0" },
  { "primus_turbo::grouped_gemm_variable_k_impl", "[[10,3],[10,5],[4]]", BF16 ";" BF16 ";long int",
    NULL, "300|280|0" },
  { "aiter::gemm_a8w8_blockscale_ck", "[[2,3],[5,3],[2,1],[1,1],[2,5]]",
    FP8 ";" FP8 ";float;float;" BF16, NULL, "60|41|0" },
  { "primus_turbo::hipblaslt_gemm_fp8", "[[3,2],[],[3,5],[]]", FP8 ";float;" FP8 ";float",
    ";;;;15;True;False", "60|49|0" },
  { "aiter::fused_moe_", "[[1,8],[4,32,8],[4,8,16],[1,2]]", BF16, NULL, "1536|1568|1" },

  { "aten::convolution", "[[1,4,8,8],[6,2,3,3],[6],[],[],[],[],[],[]]", BF16,
    ";;;[2, 2];[1];[1, 1];False;[0, 0];2", "3552|932|0" },
  { "aten::convolution", "[[1,4,8],[4,3,3],[],[],[],[],[],[],[]]", BF16,
    ";;;[2];[1];[1];True;[1];1", "576|232|0" },
  { "aten::convolution", "[[1,4,8,8],[6,4,3,3],[],[],[],[],[],[],[]]", BF16, NULL, "||" },
  { "aten::convolution_backward", "[[1,6,4,4],[1,4,8,8],[6,4,3,3]]", BF16,
    ";;;;;;;False;;1;[False, True, False]", "6912|1136|0" },
  { "aten::convolution_backward", "[[1,6,4,4],[1,4,8,8],[6,4,3,3]]", BF16, NULL, "13824|2272|1" },

  { "aten::_scaled_dot_product_flash_attention", "[" QKV "]", BF16, ";;;0.;False", "32768|8192|0" },
  { "aten::_scaled_dot_product_flash_attention", "[" QKV "]", BF16, ";;;0.;True", "16384|8192|0" },
  { "aten::_scaled_dot_product_flash_attention", "[" QKV "]", BF16, NULL, "32768|8192|1" },
  { "aten::scaled_dot_product_attention", "[[2,4,8,16],[2,1,32,16],[2,1,32,16]]", BF16,
    ";;;;0.;True", "16384|8192|0" },
  { "aten::_scaled_dot_product_flash_attention_backward", "[[2,4,8,16]," QKV "]", BF16,
    ";;;;;;;;;;0.;False", "81920|14336|0" },
  { "flash_attn::_flash_attn_forward", "[[2,8,4,16],[2,32,1,16],[2,32,1,16]]", BF16,
    ";;;0.;1.;True;-1", "114688|8192|0" },
  { "flash_attn::_flash_attn_forward", "[[2,8,4,16],[2,8,4,16],[2,8,4,16]]", BF16,
    ";;;0.;1.;True;2", "7168|8192|0" },
  { "flash_attn::_flash_attn_backward", "[[2,8,4,16],[2,8,4,16],[2,8,4,16],[2,8,4,16]]", BF16,
    ";;;;;;;;;0.;0.25;True;-1", "40960|14336|0" },
  { "flash_attn::_flash_attn_backward", "[[2,8,4,16],[2,8,4,16],[2,8,4,16],[2,8,4,16]]", BF16,
    ";;;;;;;;0.;0.25;True;-1", "40960|14336|0" },
  { "aiter::fmha_v3_fwd", "[[2,8,4,16],[2,8,4,16],[2,8,4,16]]", BF16, ";;;0.;1.;True;-1",
    "16384|8192|0" },
  { "flash_attn::_flash_attn_varlen_backward", "[[20,4,16],[20,4,16],[20,4,16],[20,4,16],[],[],[],"
    "[],[],[4],[4]]", BF16, ";;;;;;;;;;;10;10;0.;1.;False", "96000|17920|1" },
  { "flash_attn::_flash_attn_varlen_forward", "[[20,4,16],[20,4,16],[20,4,16],[4],[4]]", BF16,
    ";;;;;10;10;0.;1.;False", "38400|10240|1" },
  { "flash_attn::_flash_attn_varlen_forward", "[[20,4,16],[20,4,16],[20,4,16],[2],[2]]", BF16,
    ";;;;;20;20;0.;1.;True", "51200|10240|0" },
  { "vllm::unified_attention_with_output", "[[4,8,16],[4,1,16],[4,1,16]]", BF16, NULL, "||" },

  { "aten::native_layer_norm", "[[3,8],[],[8],[8],[]]", BF16, NULL, "120|128|0" },
  { "_C::rms_norm", "[[3,8],[3,8],[8],[]]", BF16, NULL, "96|112|0" },
  { "_C::fused_add_rms_norm", "[[3,8],[3,8],[8],[]]", BF16, NULL, "120|208|0" },
  { "aten::native_batch_norm", "[[3,8],[8]]", "float", ";;;;;False", "48|192|0" },
  { "aten::native_batch_norm_backward", "[[3,8],[3,8],[8]]", "float", NULL, "192|288|0" },
  { "aten::_softmax", "[[3,8],[],[]]", BF16, NULL, "120|96|0" },
  { "aten::add", "[[3,1],[8],[]]", BF16 ";float;Scalar", NULL, "24|134|0" },
  { "aten::add_", "[[3,8],[8],[]]", BF16 ";float;Scalar", NULL, "24|128|0" },
  { "aten::mul", "[[3,8],[]]", BF16 ";double", NULL, "24|104|0" },
  { "aten::gt", "[[3,8],[]]", "float;Scalar", NULL, "24|120|0" },
  { "aten::copy_", "[[3,8],[3,8],[]]", BF16 ";float;Scalar", NULL, "0|144|0" },
  { "aten::fill_", "[[3,8],[]]", "long int;Scalar", NULL, "0|192|0" },
  { "aten::sum", "[[3,8,2],[]]", "float", ";[0, -1]", "48|224|0" },
  { "aten::mean", "[[3,8,2],[]]", "float", ";", "48|196|0" },
  { "aten::embedding", "[[1000,8],[2,3]]", BF16 ";long int", NULL, "0|192|0" },
  { "aten::index_select", "[[1000,8],[],[3]]", BF16 ";Scalar;int", ";1;", "0|12000|0" },
  { "triton_poi_fused_add_0", "[[3,8],[3,8],[]]", "float;" BF16 ";Scalar", NULL, "|144|0" },

  { "aten::mm", "[[2,-1],[-1,5]]", "float", NULL, "||" },
  { "aten::mm", "[[4000000000,4000000000],[4000000000,4000000000]]", "float", NULL, "||" },
  { "aten::mm", "[]", "float", NULL, "||" },
  { "aten::mm", "[[2,3],[3,5]]", "c10::Strange", NULL, "60||0" },
};
/* clang-format on */

static void
test_operators (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (calls); i++) {
    g_autoptr (Workload) workload = workload_new (MI300X);

    g_test_message ("%s %s", calls[i].name, calls[i].shapes);
    workload_call (workload, calls[i].name, calls[i].shapes, calls[i].types, calls[i].values, 10);
    assert_table (workload_analyse (workload, NULL), "operator_stats", COST,
                  test_format ("%s\n", calls[i].cost));
  }
}

static void
test_kernels (void)
{
  const char *path = write_op_summary (
      "Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types",
      "a,MatMulV2,AI_CORE,90,'2,3;5,3;5',FLOAT;FLOAT;FLOAT,ND;ND;ND,'2,5',FLOAT\n"
      "b,BatchMatMulV2,AI_CORE,80,'7,3,2;3,5',DT_BF16;DT_BF16,ND;ND,'7,2,5',DT_BF16\n"
      "c,MatMul,AI_CORE,70,'3,2,16,16;3,1,16,16',INT8;INT8,FRACTAL_NZ;FRACTAL_NZ,'1,2,16,16',"
      "INT32\n"
      "d,GroupedMatmul,AI_CORE,60,'10,3;4,3,5',FLOAT16;FLOAT16,ND;ND,'10,5',FLOAT16\n"
      "e,Conv2DBackpropFilter,AI_CORE,50,'1,1,4,4,8;4;1,2,2,2,8',FLOAT;INT32;FLOAT,,'9,1,16,8',"
      "FLOAT\n"
      "f,FlashAttentionScore,MIX_AIC,40,'8,2,64;8,2,64;8,2,64',FLOAT16;FLOAT16;FLOAT16,,"
      "'2,4,8,8;8,2,64',FLOAT;FLOAT16\n"
      "g,Mul,AI_VECTOR_CORE,30,'3,8;',FLOAT;FLOAT,ND;ND,'3,8',FLOAT\n"
      "h,Slice,AI_VECTOR_CORE,20,'1000,8',FLOAT,ND,'3,8',FLOAT\n"
      "aclnnCast_CastAiCore_Cast,N/A,AI_VECTOR_CORE,10,N/A,N/A,N/A,N/A,N/A");
  g_autoptr (ProfpipeHarness) harness = analyse_capture ("msprof", path);

  assert_table (harness, "operator_stats", "name category " COST,
                "MatMulV2|product|60|144|0\n"
                "BatchMatMulV2|product|420|254|0\n"
                "MatMul|product|49152|4352|0\n"
                "GroupedMatmul|product|300|280|0\n"
                "Conv2DBackpropFilter|convolution|9216|5392|0\n"
                "FlashAttentionScore|attention|32768|10240|1\n"
                "Mul|elementwise|24|196|0\n"
                "Slice|elementwise|0|192|0\n"
                "Cast|layout|||\n");
}

static void
test_who_pays (void)
{
  g_autoptr (Workload) workload = workload_new (MI300X);

  workload_enter_call (workload, "aten::linear", "[[2,3],[5,3]]", BF16, NULL);
  workload_enter_call (workload, "vllm::rocm_unquantized_gemm", "[[2,3],[5,3]]", BF16, NULL);
  workload_call (workload, "aten::mm", "[[2,3],[3,5]]", BF16, NULL, 900);
  workload_leave (workload);
  workload_leave (workload);

  workload_enter_call (workload, "aten::scaled_dot_product_attention", "[" QKV "]", BF16, NULL);
  workload_enter_call (workload, "aten::_scaled_dot_product_flash_attention", "[" QKV "]", BF16,
                       "");
  workload_call (workload, "aten::fill_", "[[8]]", BF16, NULL, 100);
  workload_call (workload, "aten::_flash_attention_forward", "[" QKV "]", BF16, NULL, 700);
  workload_leave (workload);
  workload_leave (workload);

  /* Without a fused kernel, the parts pay for themselves. */
  workload_enter_call (workload, "aten::scaled_dot_product_attention", "[" QKV "]", BF16, NULL);
  workload_call (workload, "aten::mul", "[[8],[]]", BF16, NULL, 70);
  workload_call (workload, "aten::bmm", "[[8,8,16],[8,16,8]]", BF16, NULL, 60);
  workload_leave (workload);
  workload_call (workload, "my::operator", "[[4],[]]", "int", ";3", 50);
  workload_launch (workload, "Cijk_replayed", 40, "");

  ProfpipeHarness *harness = workload_analyse (workload, NULL);
  assert_table (
      harness, "operator_stats", "name calls total_duration_ns",
      "aten::mm|1|900000\naten::_scaled_dot_product_flash_attention|1|800000\n"
      "aten::mul|1|70000\naten::bmm|1|60000\nmy::operator|1|50000\nCijk_replayed|1|40000\n");
  assert_table (harness, "category_stats", "category kernels total_duration_ns",
                "product|3|1000000\nattention|2|800000\nelementwise|1|70000\nother|1|50000\n");
  assert_member (harness, "efficiency.coverage.covered_ns", "1830000");
  assert_member (harness, "efficiency.coverage.estimated_ns", "800000");
  assert_member (harness, "efficiency.coverage.no_formula_ns", "50000");
  assert_member (harness, "efficiency.coverage.no_operator_ns", "40000");
}

static void
test_file (void)
{
  g_autoptr (Workload) workload = workload_new (MI300X);

  for (int i = 0; i < 3; i++)
    workload_call (workload, "aten::addmm", "[[1024],[8944,1024],[1024,1024],[],[]]", BF16,
                   i < 2 ? ";;;1;1" : ";;;1;2", 50);
  workload_enter (workload, "cpu_op", "aten::add",
                  "'Input Dims':[[4,8],[4,8]],'Input type':['float','float'],"
                  "'Input Strides':[[8,1],[0,1]]");
  workload_launch (workload, "add", 2, "");
  workload_leave (workload);
  workload_call (workload, "aten::cat", "[[[2,8],[3,8]],[]]", "TensorList;Scalar", NULL, 1);
  stage_run (workload_analyse (workload, NULL), "operator-stats", NULL);

  const char *text = stage_read (workload->harness, "operator_stats.csv");
  g_assert_true (g_str_has_prefix (
      text, "Name,InputShapes,InputTypes,Calls,TotalDurationNs,FlopsPerCall,BytesPerCall,"
            "TflopsPerSecond,TerabytesPerSecond,Bound,Efficiency,"));
  assert_contains (text, "\naten::addmm,\"[[1024],[8944,1024],[1024,1024]]\",bfloat16;bfloat16;"
                         "bfloat16,2,100000,18766086144,38733824,375.3,0.7747,compute,0.5301,");
  g_assert_cmpuint (test_count (text, "aten::addmm"), ==, 2);
  assert_contains (text, ",1,2000,32,288,");
  /* The list has no type, so that of the tensors before it is taken. */
  assert_contains (show_table (workload->harness, "operator_stats", "name " COST),
                   "aten::cat|0|320|1");
}

static void
test_without_shapes (void)
{
  g_autoptr (Workload) workload = workload_new (MI300X);

  workload_enter (workload, "cpu_op", "aten::mm", "");
  workload_launch (workload, "anything", 30, "");
  workload_leave (workload);
  workload_launch (workload, "ncclDevKernel_Generic", 10, "");

  ProfpipeHarness *harness = workload_analyse (workload, NULL);
  assert_table (harness, "operator_stats", "name input_shapes efficiency", "aten::mm||\n");
  assert_table (harness, "category_stats", "category share", "product|0.75\ncommunication|0.25\n");
  assert_contains (show_member (harness, "not_analysed"), "record_shapes=True");
}

static void
test_serving (void)
{
  static const char *const steps[] = {
    "execute_4_context_1(sq4sk10sqsq16sqsk40)_generation_0(sq0sk0sqsq0sqsk0)",
    "execute_4_context_0(sq0sk0sqsq0sqsk0)_generation_4(sq4sk100sqsq4sqsk100)",
  };
  g_autoptr (Workload) workload = workload_new (MI300X);

  for (int i = 0; i < 2; i++) {
    workload_enter (workload, "user_annotation", steps[i], "");
    workload_call (workload, "vllm::unified_attention_with_output", "[[4,8,16],[4,1,16],[4,1,16]]",
                   BF16, NULL, i == 0 ? 1000 : 500);
    workload_leave (workload);
  }

  ProfpipeHarness *harness = workload_analyse (workload, NULL);
  assert_table (harness, "operator_stats", COST, "16384|2688|1\n51200|8448|1\n");
  assert_contains (show_table (harness, "phase_rates", "phase steps tokens tokens_per_second"),
                   "decode|1|4|8000");
  assert_contains (show_table (harness, "step_rates", "phase matrix_flops"), "prefill|16384");
}

static void
cost_of_mine (ProfpipeCall *call, gpointer factor)
{
  profpipe_call_set_cost (
      call, GPOINTER_TO_INT (factor) * profpipe_call_count_elements (call, 0),
      profpipe_call_count_bytes (call, 0) * profpipe_call_get_value (call, 1, 0), FALSE);
}

static void
test_plugin (void)
{
  g_autoptr (Workload) workload = workload_new (MI300X);
  g_autoptr (ProfpipeFormula) formula =
      profpipe_formula_new ("my::scan", "product", cost_of_mine, GINT_TO_POINTER (7), NULL);
  g_autoptr (ProfpipeFormula) wrong =
      profpipe_formula_new ("my::other", "gemm", cost_of_mine, NULL, NULL);

  workload_enter_call (workload, "my::scan", "[[4,8],[]]", BF16, ";3");
  workload_call (workload, "aten::add", "[[4,8],[4,8]]", BF16, NULL, 20);
  workload_leave (workload);

  ProfpipeContext *context = profpipe_harness_get_context (workload_read (workload));
  profpipe_context_add (context, PROFPIPE_PRODUCT_FORMULAS, formula);
  stage_run (workload->harness, "operators", NULL);
  assert_table (workload->harness, "operator_stats", "name category precision " COST,
                "my::scan|product|bfloat16|224|192|0\n");

  context = profpipe_harness_get_context (workload_read (workload));
  profpipe_context_add (context, PROFPIPE_PRODUCT_FORMULAS, wrong);
  stage_fails (workload->harness, "operators", NULL, PROFPIPE_ERROR_FAILED, "\"gemm\"");
}

/* Whatever the arguments, nothing crashes and every nanosecond is in one row. */
static void
test_random_arguments (void)
{
  static const char *const shapes[] = { "[]",      "[0]",       "[3]",   "[4,0]",        "[4,8]",
                                        "[2,4,8]", "[2,2,4,8]", "[[2]]", "[-1,9e99,0.5]" };
  static const char *const values[] = {
    "", "0", "-7", "True", "[0, 0]", "[1e308, -3]", "[,", "nan"
  };
  g_autoptr (Workload) workload = workload_new (MI300X);
  gint64 total = 0;

  for (int i = 0; i < 600; i++) {
    const char *list = "[]", *given = "";

    for (int n = g_test_rand_int_range (0, 13); n > 0; n--) {
      list = test_format ("%s,%s", shapes[g_test_rand_int_range (0, G_N_ELEMENTS (shapes))], list);
      given =
          test_format ("%s;%s", values[g_test_rand_int_range (0, G_N_ELEMENTS (values))], given);
    }
    workload_call (workload, calls[i % G_N_ELEMENTS (calls)].name, test_format ("[%s]", list), BF16,
                   given, i % 90);
    total += i % 90 * 1000;
  }

  ProfpipeHarness *harness = workload_analyse (workload, NULL);
  g_auto (GStrv) rows =
      g_strsplit (show_table (harness, "operator_stats", "total_duration_ns " COST), "\n", -1);
  for (char **row = rows; *row != NULL; row++) {
    total -= g_ascii_strtoll (*row, NULL, 10);
    assert_lacks (*row, "-");
  }
  g_assert_cmpint (total, ==, 0);
}

void
add_formula_tests (void)
{
  g_test_add_func ("/operators/formulas/operators", test_operators);
  g_test_add_func ("/operators/formulas/kernels", test_kernels);
  g_test_add_func ("/operators/formulas/who-pays", test_who_pays);
  g_test_add_func ("/operators/formulas/file", test_file);
  g_test_add_func ("/operators/formulas/without-shapes", test_without_shapes);
  g_test_add_func ("/operators/formulas/serving", test_serving);
  g_test_add_func ("/operators/formulas/plugin", test_plugin);
  g_test_add_func ("/operators/formulas/random-arguments", test_random_arguments);
}
