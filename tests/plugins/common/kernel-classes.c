/* SPDX-License-Identifier: Apache-2.0 */
#include "kernel-classes.h"

#include "stage.h"

static void
test_bundled (void)
{
  static const char *const cases[][2] = {
    { "communication", "ncclDevKernel_Generic(ncclDevComm*)" },
    { "communication", "void dpsk::ep::internode::dispatch<false, 8>(int4*)" },
    { "communication", "void deep_ep::intranode::combine<__nv_bfloat16, 8, 768>(int4*)" },
    { "communication",
      "void (anonymous namespace)::multimem_all_reduce_kernel<float, 16>(float*)" },
    { "communication", "void quickreduce::allreduce_prototype_twoshot<half>(half const*)" },
    { "other", "void deep_ep::layout::get_dispatch_layout<256, 32, 8>(long const*)" },
    { "other", "void pack<8>(ncclDataType_t)" },
    { "other", "map<SrcClamp, FuncClass>" },
    { "reduction", "small_reduce_kernel" },
    { "elementwise", "triton_poi_fused_all_reduce_add_0" },
    { "copy", "MEMORY_COPY_HOST_TO_DEVICE" },
    { "product", "Cijk_Alik_Bljk_BBS_BH_MT256x192x64_MI16x16x1" },
    { "product", "ampere_sgemm_128x64_nn" },
    { "product", "void mul_mat_q<(ggml_type)12, 128, false>(char const*)" },
    { "norm", "_ZN7ck_tile6kentryILi1ENS_12Rmsnorm2dFwdILNS_23Rmsnorm2dFusedQuantEnumE0EEEEEv" },
    { "convolution", "sm90_xmma_fprop_implicit_gemm_bf16" },
    { "attention", "void pytorch_flash::flash_fwd_kernel<cutlass::bfloat16_t>(Params)" },
    { "norm", "void at::native::(anonymous namespace)::vectorized_layer_norm_kernel<float>(int)" },
    { "softmax", "void softmax_warp_forward<float, 8>(float*)" },
    { "layout", "void at::native::elementwise_kernel<128, direct_copy_kernel_cuda(Base&)>(int)" },
    { "fill", "void at::native::vectorized_elementwise_kernel<4, FillFunctor<float> >(int)" },
    { "elementwise", "void at::native::vectorized_elementwise_kernel<4, add::{lambda()#1}>(int)" },
    { "optimizer", "void at::native::multi_tensor_apply_kernel<FusedAdamMathFunctor>(int)" },
    { "embedding", "void at::native::indexSelectLargeIndex<float>(int)" },
  };
  g_autoptr (ProfpipeContext) context = profpipe_context_new_for_reading (BUNDLED);
  g_autoptr (KernelClasses) classes = kernel_classes_new ();

  g_assert_true (kernel_classes_add_file (classes, context, BUNDLED, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    const char *name = cases[i][1];

    g_assert_cmpstr (
        test_format ("%s %s", kernel_class_get_name (kernel_classes_find (classes, name)), name),
        ==, test_format ("%s %s", cases[i][0], name));
    g_assert_cmpint (kernel_classes_find_role (classes, name) == PROFPIPE_ROLE_COMMUNICATION, ==,
                     g_str_equal (cases[i][0], "communication"));
  }
}

static const char *
write_kernels (void)
{
  return test_write ("1_kernel_trace.csv",
                     "Kernel_Name,Agent_Id,Start_Timestamp,End_Timestamp\n"
                     "swap,1,100,101\nshuffle,1,200,210\nncclPack,1,300,400\n",
                     -1);
}

static gint64
read_communication (const char *folder)
{
  g_autoptr (JsonNode) summary = test_read_json (test_path (folder), "summary.json");

  return json_object_get_int_member (
      json_object_get_object_member (json_node_get_object (summary), "device"), "communication_ns");
}

static void
test_extension (void)
{
  const char *trace = write_kernels ();
  g_autofree char *before = g_strdup (g_getenv ("PROFPIPE_PLUGIN_PATH"));

  assert_status (test_profpipe (trace, "-o", "plain"), 0);
  g_assert_cmpint (read_communication ("plain"), ==, 100);

  test_write ("mine.txt", "\xef\xbb\xbf# ours\r\nCommunication\tswap  # why\r\nlayout ncclPack",
              -1);
  test_write ("plugins/site.classes", "communication shuffle\nother swap\n", -1);
  g_setenv ("PROFPIPE_PLUGIN_PATH",
            test_format ("%s:%s", test_path ("plugins"), before != NULL ? before : ""), TRUE);
  TestResult result = test_profpipe (trace, "-o", "own", "--set", "rocm.kernel-classes=mine.txt");
  g_setenv ("PROFPIPE_PLUGIN_PATH", before != NULL ? before : "", TRUE);
  assert_status (result, 0);
  g_assert_cmpint (read_communication ("own"), ==, 11);
}

static void
test_bad_lines (void)
{
  static const char *const cases[][2] = {
    { "comms swap", "bad.classes: line 2: \"comms\" is no class" },
    { "communication", "bad.classes: line 2: no pattern" },
    { "communication swap(", "bad.classes: line 2: Error while compiling" },
    { "communication \xbe\xd8", "bad.classes: line 2: the text is not UTF-8" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, write_kernels ());
    const char *path = test_write ("bad.classes", test_format ("\n%s\n", cases[i][0]), -1);

    stage_fails (harness, "rocm", test_format ("kernel-classes=%s", path), PROFPIPE_ERROR_USAGE,
                 cases[i][1]);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/kernel-classes/bundled", test_bundled);
  g_test_add_func ("/kernel-classes/extension", test_extension);
  g_test_add_func ("/kernel-classes/bad-lines", test_bad_lines);
  return g_test_run ();
}
