/* SPDX-License-Identifier: Apache-2.0 */
/* Attention. Softmax is not counted, and a causal mask halves a square. */
#include "formula-terms.h"

typedef struct {
  double pairs; /* of queries and keys, for one head, summed over the batch */
  double heads;
  double keys; /* that are read; NaN for all that are given */
  gboolean estimated;
} Extent;

/* The backward pass works out the scores again. */
static void
set_attention (ProfpipeCall *call, const Formula *formula, Extent extent)
{
  int query = formula->numbers[0], key = query + 1, values = query + 2;
  gboolean is_backward = (formula->flags & FORMULA_BACKWARD) != 0;
  double key_size = dimension (query, -1), value_size = dimension (values, -1);
  double read = isnan (extent.keys)
                    ? bytes (key) + bytes (values)
                    : extent.keys * dimension (key, -2) * (key_size + value_size) * size (key);
  double result = elements (query) / key_size * value_size * MAX (size (query), 2);

  profpipe_call_set_cost (call,
                          2 * extent.heads * extent.pairs *
                              (is_backward ? 3 * key_size + 2 * value_size : key_size + value_size),
                          (is_backward ? 2 : 1) * (bytes (query) + read) + result,
                          extent.estimated);
}

static double
count_causal_pairs (double queries, double keys, gboolean start_together)
{
  double shorter = MIN (queries, keys);

  return (queries <= keys) == start_together ? shorter * shorter / 2
                                             : queries * keys - shorter * shorter / 2;
}

static gboolean
is_flag (ProfpipeCall *call, int position)
{
  return g_strv_contains (
      (const char *const[]){ "True", "False", NULL },
      profpipe_call_get_part (call, PROFPIPE_FIELD_ARGUMENTS, (guint) position));
}

/* numbers: the queries, the flag of causality. Some releases have one more argument before it. */
static void
cost_batched (ProfpipeCall *call, const Formula *formula)
{
  int query = formula->numbers[0], flag = formula->numbers[1];

  flag += !is_flag (call, flag) && is_flag (call, flag + 1);

  gboolean heads_first = (formula->flags & FORMULA_HEADS_FIRST) != 0;
  double queries = dimension (query, heads_first ? -2 : -3);
  double keys = dimension (query + 1, heads_first ? -2 : -3);
  double causal = value (flag, 0), pairs = queries * keys;
  double window = formula->flags & FORMULA_WINDOW ? value (flag + 1, 0) : NAN;

  if (causal == 1 && window > 0 && window < keys && queries == keys)
    pairs = keys * window - window * window / 2;
  else if (causal == 1)
    pairs = count_causal_pairs (queries, keys, heads_first);

  /* Packed sequences come through some of these operators too, and have no batch. */
  double heads = elements (query) / queries / dimension (query, -1);
  set_attention (call, formula,
                 (Extent){ heads_first || rank (query) == 4 ? pairs : NAN, heads, NAN,
                           causal != 0 && causal != 1 });
}

static Extent
read_step (ProfpipeCall *call, int query)
{
  const char *pairs = profpipe_call_get_part (call, PROFPIPE_FIELD_ATTENDED, 0);
  const char *keys = profpipe_call_get_part (call, PROFPIPE_FIELD_ATTENDED, 1);

  /* Layers with a window do less. */
  return (Extent){ *pairs != '\0' ? g_ascii_strtod (pairs, NULL) : NAN, dimension (query, -2),
                   g_ascii_strtod (keys, NULL), TRUE };
}

/* The keys among the arguments are only the new ones, so the lengths are the step's. */
static void
cost_served (ProfpipeCall *call, const Formula *formula)
{
  Extent extent = read_step (call, formula->numbers[0]);

  if (!isnan (extent.pairs))
    set_attention (call, formula, extent);
}

/* Sequences packed as [tokens, heads, size]. Only their number and the longest are recorded, so the
 * others are taken as equal. numbers: the queries, the flag of causality, the longest query. */
static void
cost_packed (ProfpipeCall *call, const Formula *formula)
{
  int query = formula->numbers[0], longest = formula->numbers[2];
  gboolean is_cache = (formula->flags & FORMULA_WHOLE_CACHE) != 0;
  double others = elements (is_cache ? 3 : longest - 2) - 2;
  double queries = dimension (query, 0), most_queries = MIN (queries, value (longest, 0));
  double most_keys = value (longest + 1, 0), causal = value (formula->numbers[1], 0);
  double keys = is_cache ? queries + (others + 1) * MAX (most_keys - most_queries, 0)
                         : dimension (query + 1, 0);
  Extent extent = read_step (call, query);

  if (!is_cache || isnan (extent.pairs)) {
    double each_queries = others > 0 ? (queries - most_queries) / others : 0;
    double each_keys = others > 0 ? MAX (keys - most_keys, 0) / others : 0;

    most_keys = MIN (keys, most_keys);
    extent.pairs = causal == 1 ? count_causal_pairs (most_queries, most_keys, FALSE) +
                                     others * count_causal_pairs (each_queries, each_keys, FALSE)
                               : most_queries * most_keys + others * each_queries * each_keys;
    extent.keys = is_cache ? keys : NAN;
    extent.estimated = others != 0 || is_cache || isnan (causal);
  }
  set_attention (call, formula, extent);
}

/* A kernel has no attributes, but its softmax statistics are [batch, heads, queries, 8], which
 * tells the axis of the lengths. A mask is taken as causal. numbers: the statistics, the mask. */
static void
cost_stored (ProfpipeCall *call, const Formula *formula)
{
  int statistics = formula->numbers[0];
  double queries = rank (statistics) == 4 ? dimension (statistics, 2) : NAN, keys = NAN;

  for (int axis = 0; axis < rank (0) - 1; axis++)
    if (dimension (0, axis) == queries)
      keys = dimension (1, axis);

  double pairs =
      rank (formula->numbers[1]) > 0 ? count_causal_pairs (queries, keys, FALSE) : queries * keys;
  profpipe_call_set_cost (
      call, (formula->flags & FORMULA_BACKWARD ? 10 : 4) * elements (0) / queries * pairs,
      count_all_bytes (call), TRUE);
}

#define ATTENTION .category = KERNEL_CLASS_ATTENTION
#define ATEN FORMULA_HEADS_FIRST
#define BACKWARD FORMULA_BACKWARD

/* clang-format off */
const Formula attention_formulas[] = {
  { "aten::scaled_dot_product_attention", ATTENTION, cost_batched, { 0, 5 }, ATEN | FORMULA_WRAPS },
  { "aten::_scaled_dot_product_flash_attention", ATTENTION, cost_batched, { 0, 4 }, ATEN },
  { "aten::_scaled_dot_product_efficient_attention aten::_scaled_dot_product_cudnn_attention",
    ATTENTION, cost_batched, { 0, 6 }, ATEN },
  { "aten::_scaled_dot_product_flash_attention_backward "
    "aten::_scaled_dot_product_efficient_attention_backward",
    ATTENTION, cost_batched, { 1, 11 }, ATEN | BACKWARD },
  { "aten::_scaled_dot_product_cudnn_attention_backward",
    ATTENTION, cost_batched, { 1, 14 }, ATEN | BACKWARD },
  { "aten::_flash_attention_forward", ATTENTION, cost_batched, { 0, 8 } },
  { "aten::_flash_attention_backward", ATTENTION, cost_batched, { 1, 11 }, BACKWARD },
  { "FlashAttnFunc", ATTENTION, cost_batched, { 0, 5 }, FORMULA_WRAPS },
  { "flash_attn::_flash_attn_forward aiter::_flash_attn_forward aiter::mha_fwd aiter::fmha_v3_fwd",
    ATTENTION, cost_batched, { 0, 5 }, FORMULA_WINDOW },
  { "flash_attn::_flash_attn_backward", ATTENTION, cost_batched, { 1, 10 }, BACKWARD | FORMULA_WINDOW },
  { "aiter::mha_bwd", ATTENTION, cost_batched, { 1, 8 }, BACKWARD | FORMULA_WINDOW },
  { "aiter::wrapper_fmha_v3_fwd", ATTENTION, cost_batched, { 1, 6 }, FORMULA_WINDOW },
  { "aiter::wrapper_fmha_v3_bwd", ATTENTION, cost_batched, { 1, 9 }, BACKWARD | FORMULA_WINDOW },
  { "flash_attn::_flash_attn_varlen_forward", ATTENTION, cost_packed, { 0, 9, 5 } },
  { "flash_attn::_flash_attn_varlen_backward", ATTENTION, cost_packed, { 1, 15, 11 }, BACKWARD },
  { "aiter::mha_batch_prefill", ATTENTION, cost_packed, { 0, 12, 6 }, FORMULA_WHOLE_CACHE },
  { "vllm::unified_attention_with_output vllm::unified_attention",
    ATTENTION, cost_served, { 0 }, FORMULA_WRAPS },
  { "FlashAttentionScore", ATTENTION, cost_stored, { -1, 6 } },
  { "FlashAttentionScoreGrad", ATTENTION, cost_stored, { 8, 7 }, BACKWARD },
  { 0 },
};
/* clang-format on */
