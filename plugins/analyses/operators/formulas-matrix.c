/* SPDX-License-Identifier: Apache-2.0 */
/* Matrix products and convolutions. */
#include "formula-terms.h"

/* `a` is […, M, K], and the result […, M, `columns`]. */
static void
set_product (ProfpipeCall *call, int a, double columns, double result_size, int bias)
{
  double result = elements (a) / dimension (a, -1) * columns;

  profpipe_call_set_cost (call, 2 * elements (a) * columns + (elements (bias) > 0 ? result : 0),
                          count_all_bytes (call) + result * result_size, FALSE);
}

/* numbers: the first matrix, the bias. The second is […, K, N], or a vector. */
static void
cost_product (ProfpipeCall *call, const Formula *formula)
{
  int a = formula->numbers[0], bias = formula->numbers[1];
  double columns = rank (a + 1) == 1 ? 1 : dimension (a + 1, -1);
  double result = elements (a) / dimension (a, -1) * columns;

  /* The forms with `out` list the result as well, so the operands are counted one by one. */
  profpipe_call_set_cost (call, 2 * elements (a) * columns + (elements (bias) > 0 ? result : 0),
                          bytes (a) + bytes (a + 1) + bytes (bias) + result * size (a), FALSE);
}

/* numbers: the bias. The weight is [N, K]. */
static void
cost_linear (ProfpipeCall *call, const Formula *formula)
{
  set_product (call, 0, dimension (1, 0), MAX (size (0), 2), formula->numbers[0]);
}

/* The result's type is a number of PyTorch's: 6 is float32, and those from 23 have 8 bits. */
static void
cost_scaled (ProfpipeCall *call, const Formula *formula)
{
  const int float32 = 6, first_float8 = 23;
  double type = value (6, 0);

  set_product (call, 0, dimension (1, -1), type == float32 ? 4 : type >= first_float8 ? 1 : 2, 4);
}

static void
cost_integer_product (ProfpipeCall *call, const Formula *formula)
{
  set_product (call, 0, dimension (1, -1), 4, NONE);
}

/* [T, K] by [G, K, N] or [G, N, K], however the rows are shared out. Two matrices give a weight's
 * gradient: the groups then share out K, and each has a result. */
static void
cost_grouped (ProfpipeCall *call, const Formula *formula)
{
  double inner = dimension (0, -1), groups = rank (1) == 3 ? dimension (1, 0) : 1;
  double columns = elements (1) / groups / inner;
  double results = rank (0) == 2 && rank (1) == 2 ? MAX (elements (2), 1) : 1;

  profpipe_call_set_cost (
      call, 2 * elements (0) * (columns == floor (columns) ? columns : NAN),
      bytes (0) + bytes (1) + results * elements (0) / inner * columns * MAX (size (0), 2), FALSE);
}

/* A weight's gradient from [T, K] and [T, N]. Each group has a result, and a length among the
 * arguments; without those, one result is counted. */
static void
cost_grouped_gradient (ProfpipeCall *call, const Formula *formula)
{
  double result = dimension (0, 1) * dimension (1, 1);

  if (rank (0) == 2 && rank (1) == 2 && dimension (0, 0) == dimension (1, 0))
    profpipe_call_set_cost (call, 2 * dimension (0, 0) * result,
                            bytes (0) + bytes (1) + MAX (elements (2), 1) * result * size (0),
                            !(elements (2) > 0));
}

/* The matrices stand before their scales, and each has a flag of transposition. */
static void
cost_flagged_product (ProfpipeCall *call, const Formula *formula)
{
  double inner = dimension (0, value (5, 0) == 1 ? 0 : 1);
  double result = elements (0) / inner * elements (2) / inner;

  profpipe_call_set_cost (call, 2 * result * inner, count_all_bytes (call) + 2 * result,
                          isnan (value (5, 0)));
}

/* [M, K] by [N, K] in 8 bits. Whether or not the result is an argument, it counts once. */
static void
cost_quantised_linear (ProfpipeCall *call, const Formula *formula)
{
  double result = elements (0) / dimension (0, -1) * dimension (1, 0);

  profpipe_call_set_cost (call, 2 * elements (0) * dimension (1, 0),
                          bytes (0) + bytes (1) + 2 * result, FALSE);
}

/* Tokens [T, H], gate and up weights [E, 2I, H], down weights, and the choices [T, k]. Which
 * experts were hit is not recorded; with even routing each is missed with a known chance. */
static void
cost_experts (ProfpipeCall *call, const Formula *formula)
{
  double tokens = dimension (3, 0), chosen = dimension (3, 1);
  double hit = 1 - pow (1 - MIN (chosen / dimension (1, 0), 1), tokens);

  profpipe_call_set_cost (call, 3 * tokens * chosen * dimension (0, -1) * dimension (1, 1),
                          2 * bytes (0) + hit * (bytes (1) + bytes (2)), TRUE);
}

enum {
  INPUT,
  WEIGHT,
  BIAS,
  STRIDE,
  PADDING,
  DILATION,
  TRANSPOSED,
  OUTPUT_PADDING,
  GROUPS,
};

static void
cost_convolution (ProfpipeCall *call, const Formula *formula)
{
  gboolean is_transposed = value (TRANSPOSED, 0) == 1;
  double result = dimension (INPUT, 0) * (is_transposed ? dimension (WEIGHT, 1) * value (GROUPS, 0)
                                                        : dimension (WEIGHT, 0));

  for (int axis = 2; axis < rank (INPUT); axis++) {
    guint place = (guint) axis - 2;
    double reach = value (DILATION, place) * (dimension (WEIGHT, axis) - 1) + 1;
    double padding = 2 * value (PADDING, place), stride = value (STRIDE, place);

    result *= is_transposed ? (dimension (INPUT, axis) - 1) * stride - padding + reach +
                                  value (OUTPUT_PADDING, place)
                            : floor ((dimension (INPUT, axis) + padding - reach) / stride) + 1;
  }
  profpipe_call_set_cost (call,
                          2 * (is_transposed ? elements (INPUT) : result) *
                                  (elements (WEIGHT) / dimension (WEIGHT, 0)) +
                              (elements (BIAS) > 0 ? result : 0),
                          count_all_bytes (call) + result * size (INPUT), FALSE);
}

/* The gradient, the input and the weight. Each gradient that is asked for costs a forward pass. */
static void
cost_convolution_backward (ProfpipeCall *call, const Formula *formula)
{
  const int transposed = 7, mask = 10;
  double asked = value (mask, 0) + value (mask, 1);
  double passes = isnan (asked) ? 2 : asked;
  double forward =
      2 * elements (value (transposed, 0) == 1 ? 1 : 0) * (elements (2) / dimension (2, 0));

  profpipe_call_set_cost (call, passes * forward + (value (mask, 2) == 1 ? elements (0) : 0),
                          passes * (bytes (0) + bytes (1) + bytes (2)), isnan (asked));
}

/* The kernels below have their shapes as stored, with results but without flags. */

static double
count_matrices (ProfpipeCall *call, int position)
{
  const char *format = profpipe_call_get_part (call, PROFPIPE_FIELD_FORMATS, (guint) position);
  double count = 1;

  for (int axis = 0; axis < rank (position) - (g_str_equal (format, "tiled") ? 4 : 2); axis++)
    count *= dimension (position, axis);
  return count;
}

/* MK · KN · MN is the square of MNK, however each matrix is transposed or tiled.
 * numbers: whether the second operand's matrices share out the first's rows. */
static void
cost_stored_product (ProfpipeCall *call, const Formula *formula)
{
  double batch = formula->numbers[0] ? 1 : MAX (count_matrices (call, 0), count_matrices (call, 1));
  double inner = sqrt (elements (0) / count_matrices (call, 0) * elements (1) /
                       count_matrices (call, 1) / (elements (-1) / batch));

  /* Tiles pad the operands, though perhaps not the result. */
  profpipe_call_set_cost (call, elements (-1) > 0 ? 2 * elements (-1) * inner : NAN,
                          count_all_bytes (call), inner != floor (inner));
}

/* numbers: the result or its gradient, the weight. With channels in blocks, the weight is
 * [input blocks · window, output blocks, 16, block], and padding counts. */
static void
cost_stored_convolution (ProfpipeCall *call, const Formula *formula)
{
  int result = formula->numbers[0], weight = formula->numbers[1];
  double each = rank (result) > rank (weight) ? dimension (weight, 0) * dimension (weight, 3)
                                              : elements (weight) / dimension (weight, 0);

  profpipe_call_set_cost (call, rank (result) > 0 ? 2 * elements (result) * each : NAN,
                          count_all_bytes (call), rank (result) <= rank (weight));
}

#define PRODUCT .category = KERNEL_CLASS_PRODUCT
#define CONVOLUTION .category = KERNEL_CLASS_CONVOLUTION

const Formula matrix_formulas[] = {
  { "aten::mm aten::bmm aten::mv aten::dot", PRODUCT, cost_product, { 0, NONE } },
  { "aten::addmm aten::addmm_ aten::_addmm_activation aten::baddbmm aten::baddbmm_ aten::addmv "
    "aten::addmv_",
    PRODUCT,
    cost_product,
    { 1, 0 } },
  { "aten::_scaled_mm", PRODUCT, cost_scaled },
  { "aten::_int_mm", PRODUCT, cost_integer_product },
  { "aiter::gemm_a16w16 vllm::rocm_unquantized_gemm", PRODUCT, cost_linear, { 2 }, FORMULA_WRAPS },
  { "aiter::gemm_a8w8_ck aiter::gemm_a8w8_bpreshuffle aiter::gemm_a8w8_bpreshuffle_ck "
    "aiter::gemm_a8w8_blockscale_ck aiter::gemm_a8w8_blockscale_cktile "
    "aiter::gemm_a8w8_blockscale_bpreshuffle_ck aiter::gemm_a8w8_blockscale_bpreshuffle_cktile "
    "vllm::rocm_aiter_triton_gemm_a8w8_blockscale",
    PRODUCT, cost_quantised_linear },
  { "primus_turbo::hipblaslt_gemm_fp8 primus_turbo_cpp_extension::hipblaslt_gemm_fp8", PRODUCT,
    cost_flagged_product },
  { "aten::_grouped_mm primus_turbo::grouped_gemm primus_turbo::grouped_gemm_impl "
    "primus_turbo_cpp_extension::grouped_gemm primus_turbo_cpp_extension::ck_grouped_gemm",
    PRODUCT, cost_grouped },
  { "primus_turbo::grouped_gemm_variable_k primus_turbo::grouped_gemm_variable_k_impl "
    "primus_turbo_cpp_extension::grouped_gemm_variable_k "
    "primus_turbo_cpp_extension::ck_grouped_gemm_variable_k",
    PRODUCT, cost_grouped_gradient },
  { "aiter::fused_moe_ vllm::rocm_aiter_fused_moe vllm::inplace_fused_experts "
    "vllm::outplace_fused_experts",
    PRODUCT, cost_experts },
  { "aten::convolution", CONVOLUTION, cost_convolution },
  { "aten::convolution_backward", CONVOLUTION, cost_convolution_backward },

  { "MatMul MatMulV2 MatMulV3 BatchMatMul BatchMatMulV2 BatchMatMulV3 QuantBatchMatmulV3",
    PRODUCT,
    cost_stored_product,
    { FALSE } },
  { "GroupedMatmul", PRODUCT, cost_stored_product, { TRUE } },
  { "Conv2D Conv3D", CONVOLUTION, cost_stored_convolution, { -1, 1 } },
  { "Conv2DBackpropInput", CONVOLUTION, cost_stored_convolution, { 2, 1 } },
  { "Conv2DBackpropInputD", CONVOLUTION, cost_stored_convolution, { 1, 0 } },
  { "Conv2DBackpropFilter", CONVOLUTION, cost_stored_convolution, { 2, -1 } },
  { "Conv2DBackpropFilterD", CONVOLUTION, cost_stored_convolution, { 1, -1 } },
  { 0 },
};
