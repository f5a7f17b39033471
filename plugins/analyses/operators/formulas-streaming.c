/* SPDX-License-Identifier: Apache-2.0 */
/* Norms, elementwise operators, reductions and copies. Memory limits them all, and their FLOPs are
 * conventions. */
#include <string.h>

#include "formula-terms.h"

/* numbers: the tensor, the FLOPs for each of its elements, how often its size is moved. */
static void
cost_passes (ProfpipeCall *call, const Formula *formula)
{
  int tensor = formula->numbers[0];
  double moved = bytes (tensor) + (formula->numbers[2] - 1) * elements (tensor) * size (tensor);

  for (int i = tensor + 1;
       formula->flags & FORMULA_WITH_WEIGHTS && i < profpipe_call_count_arguments (call, NULL); i++)
    if (rank (i) > 0 && elements (i) < elements (tensor))
      moved += bytes (i);
  if (elements (tensor) > 0)
    profpipe_call_set_cost (call, formula->numbers[1] * elements (tensor), moved, FALSE);
}

static void
cost_batch_norm (ProfpipeCall *call, const Formula *formula)
{
  const int training = 5;

  if (elements (0) > 0)
    profpipe_call_set_cost (call, (value (training, 0) == 0 ? 2 : 5) * elements (0), 2 * bytes (0),
                            FALSE);
}

/* A tensor without dimensions does not widen the result, and any real type beats any integer. */
static double
weigh_type (ProfpipeCall *call, int position)
{
  const char *type = profpipe_call_get_part (call, PROFPIPE_FIELD_DATA_TYPES, (guint) position);

  return size (position) + (strstr (type, "float") != NULL ? 16 : 0) +
         (rank (position) > 0 ? 32 : 0);
}

/* numbers: how many operands are broadcast against each other. */
static void
cost_broadcast (ProfpipeCall *call, const Formula *formula)
{
  int n_operands = formula->numbers[0], most_rank = 0, widest = 0;
  double result = 1, read = 0;

  for (int i = 0; i < n_operands; i++) {
    most_rank = MAX (most_rank, rank (i));
    read += bytes (i);
    if (weigh_type (call, i) > weigh_type (call, widest) &&
        !g_str_has_suffix (profpipe_call_get_name (call), "_"))
      widest = i;
  }
  for (int axis = -most_rank; axis < 0; axis++) {
    double length = 1;

    for (int i = 0; i < n_operands; i++)
      if (rank (i) >= -axis && dimension (i, axis) != 1)
        length = dimension (i, axis);
    result *= length;
  }
  profpipe_call_set_cost (
      call, result, read + result * (formula->flags & FORMULA_GIVES_BOOLEAN ? 1 : size (widest)),
      FALSE);
}

static void
cost_copy (ProfpipeCall *call, const Formula *formula)
{
  profpipe_call_set_cost (call, 0, elements (0) > 0 ? bytes (0) + bytes (1) : NAN, FALSE);
}

/* No axes mean all of them. Unrecorded ones leave the result out, which is the smaller part. */
static void
cost_reduction (ProfpipeCall *call, const Formula *formula)
{
  const char *axes = profpipe_call_get_part (call, PROFPIPE_FIELD_ARGUMENTS, 1);
  double result = isnan (value (1, 0)) ? 1 : elements (0);

  for (guint place = 0; axes != NULL && !isnan (value (1, place)); place++) {
    result /= fabs (value (1, place)) <= rank (0) ? dimension (0, (int) value (1, place)) : NAN;
    axes = strchr (axes + 1, ',');
  }
  if (elements (0) > 0)
    profpipe_call_set_cost (call, elements (0), bytes (0) + result * size (0), FALSE);
}

/* numbers: the indices, the axis. Only the rows that are taken are read, never the table. */
static void
cost_lookup (ProfpipeCall *call, const Formula *formula)
{
  double axis = formula->numbers[1] != NONE ? value (formula->numbers[1], 0) : 0;
  double rows = dimension (0, fabs (axis) <= rank (0) ? (int) axis : 0);

  profpipe_call_set_cost (call, 0, 2 * bytes (0) / rows * elements (formula->numbers[0]),
                          isnan (axis));
}

/* The arguments include the results, or a tensor of their size. */
static void
cost_listed (ProfpipeCall *call, const Formula *formula)
{
  profpipe_call_set_cost (call, NAN, count_all_bytes (call), FALSE);
}

static void
cost_part (ProfpipeCall *call, const Formula *formula)
{
  profpipe_call_set_cost (call, 0, elements (-1) > 0 ? 2 * bytes (-1) : NAN, FALSE);
}

void
cost_by_category (ProfpipeCall *call, KernelClass category)
{
  double flops = category == KERNEL_CLASS_ELEMENTWISE ? elements (-1)
                 : category == KERNEL_CLASS_REDUCTION ? elements (0)
                 : category == KERNEL_CLASS_NORM || category == KERNEL_CLASS_SOFTMAX
                     ? 5 * elements (0)
                 : category == KERNEL_CLASS_LAYOUT || category == KERNEL_CLASS_FILL ? 0
                                                                                    : NAN;

  /* Any other kernel may touch only a part of its tensors, as one that updates a cache does. */
  if (!is_matrix_work (category) && count_all_bytes (call) > 0)
    profpipe_call_set_cost (call, flops, count_all_bytes (call), isnan (flops));
}

#define NORM .category = KERNEL_CLASS_NORM
#define SOFTMAX .category = KERNEL_CLASS_SOFTMAX
#define ELEMENTWISE .category = KERNEL_CLASS_ELEMENTWISE
#define REDUCTION .category = KERNEL_CLASS_REDUCTION
#define LAYOUT .category = KERNEL_CLASS_LAYOUT
#define EMBEDDING .category = KERNEL_CLASS_EMBEDDING
#define FILL .category = KERNEL_CLASS_FILL

/* clang-format off */
const Formula streaming_formulas[] = {
  { "aten::native_layer_norm aten::native_group_norm aiter::_groupnorm_run",
    NORM, cost_passes, { 0, 5, 2 }, FORMULA_WITH_WEIGHTS },
  { "aten::_fused_rms_norm aiter::rms_norm", NORM, cost_passes, { 0, 4, 2 }, FORMULA_WITH_WEIGHTS },
  { "_C::rms_norm aiter::rmsnorm", NORM, cost_passes, { 1, 4, 2 }, FORMULA_WITH_WEIGHTS },
  { "_C::fused_add_rms_norm aiter::add_rmsnorm aiter::rmsnorm2d_fwd_with_add_ck",
    NORM, cost_passes, { 0, 5, 4 }, FORMULA_WITH_WEIGHTS },
  { "aten::native_batch_norm aten::miopen_batch_norm aten::cudnn_batch_norm", NORM, cost_batch_norm },
  { "aten::native_batch_norm_backward aten::miopen_batch_norm_backward "
    "aten::cudnn_batch_norm_backward aten::native_layer_norm_backward "
    "aten::native_group_norm_backward aten::_fused_rms_norm_backward",
    NORM, cost_passes, { 1, 8, 3 } },
  { "aten::_softmax aten::_log_softmax", SOFTMAX, cost_passes, { 0, 5, 2 } },
  { "aten::_softmax_backward_data aten::_log_softmax_backward_data",
    SOFTMAX, cost_passes, { 1, 5, 3 } },

  { "aten::silu aten::silu_ aten::gelu aten::gelu_ aten::relu aten::relu_ aten::clamp aten::clamp_ "
    "aten::clamp_min aten::clamp_min_ aten::clamp_max aten::sigmoid aten::sigmoid_ aten::tanh "
    "aten::tanh_ aten::neg aten::rsqrt aten::sqrt aten::exp aten::log aten::abs aten::sin "
    "aten::cos aten::erf aten::reciprocal aten::leaky_relu aten::hardswish aten::native_dropout "
    "aten::cumsum",
    ELEMENTWISE, cost_passes, { 0, 1, 2 } },
  { "aten::add aten::add_ aten::sub aten::sub_ aten::mul aten::mul_ aten::div aten::div_ aten::pow "
    "aten::maximum aten::minimum aten::masked_fill_ aten::lerp_ aten::threshold_backward "
    "aten::gelu_backward aten::silu_backward aten::sigmoid_backward aten::tanh_backward "
    "aten::native_dropout_backward",
    ELEMENTWISE, cost_broadcast, { 2 } },
  { "aten::addcmul aten::addcmul_ aten::addcdiv aten::addcdiv_ aten::where",
    ELEMENTWISE, cost_broadcast, { 3 } },
  { "aten::eq aten::ne aten::lt aten::le aten::gt aten::ge",
    ELEMENTWISE, cost_broadcast, { 2 }, FORMULA_GIVES_BOOLEAN },
  { "aten::cat", ELEMENTWISE, cost_passes, { 0, 0, 2 } },
  { "aten::copy_", LAYOUT, cost_copy },
  { "aten::fill_ aten::zero_", FILL, cost_passes, { 0, 0, 1 } },
  { "aten::sum aten::mean aten::amax aten::amin aten::argmax", REDUCTION, cost_reduction },
  { "aten::embedding", EMBEDDING, cost_lookup, { 1, NONE } },
  { "aten::index_select", EMBEDDING, cost_lookup, { 2, 1 } },
  { "triton_poi_ _C::silu_and_mul aiter::silu_and_mul sgl_kernel::silu_and_mul",
    ELEMENTWISE, cost_listed },
  { "triton_red_ triton_per_ aten::max_pool2d_with_indices_backward", REDUCTION, cost_listed },

  { "Gather GatherV2 GatherV3", EMBEDDING, cost_part },
  { "Slice SliceD StridedSlice StridedSliceD", ELEMENTWISE, cost_part },
  { "AsStrided", LAYOUT, cost_part },
  { 0 },
};
/* clang-format on */
