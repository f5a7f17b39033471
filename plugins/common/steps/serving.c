/* SPDX-License-Identifier: Apache-2.0 */
/* The names that inference servers give their steps. */
#include "steps.h"

#include <string.h>

/* No batch is larger, and two of these can be added. */
#define MOST_ITEMS G_MAXINT32

/* The number after a key, or 0. `end` is set to the text after it, or to "". */
static gint64
number_after (const char *text, const char *key, const char **end)
{
  const char *at = strstr (text, key);
  char *rest = NULL;
  guint64 number = 0;

  if (at != NULL && g_ascii_isdigit (at[strlen (key)]))
    number = g_ascii_strtoull (at + strlen (key), &rest, 10);
  if (end != NULL)
    *end = rest != NULL ? rest : "";
  return number <= MOST_ITEMS ? (gint64) number : 0;
}

/* One half of vLLM's name: `KEY<requests>(<tokens>...` or `KEY<requests>(sq<tokens>...`. */
static gboolean
read_half (const char *name, const char *key, StepBatch *half)
{
  const char *rest = NULL;

  half->requests = number_after (name, key, &rest);
  half->tokens = number_after (rest, g_str_has_prefix (rest, "(sq") ? "(sq" : "(", NULL);
  return *rest == '(';
}

static const char *
phase_of (gboolean prefills, gboolean decodes)
{
  if (prefills)
    return decodes ? "mixed" : "prefill";
  return decodes ? "decode" : NULL;
}

static gboolean
parse_vllm (const char *name, StepBatch *batch)
{
  StepBatch context, generation;

  if (!read_half (name, "_context_", &context) || !read_half (name, "_generation_", &generation))
    return FALSE;
  *batch =
      (StepBatch){ phase_of (context.requests > 0, generation.requests > 0),
                   context.requests + generation.requests, context.tokens + generation.tokens };
  return TRUE;
}

/* `step[MODE bs=2 toks=512]`. The modes of speculative decoding have several tokens a request. */
static gboolean
parse_sglang (const char *name, StepBatch *batch)
{
  static const char *const modes[][2] = {
    { "EXTEND ", "prefill" },       { "SPLIT_PREFILL ", "prefill" }, { "DECODE ", "decode" },
    { "TARGET_VERIFY ", "decode" }, { "MIXED ", "mixed" },
  };
  const char *mode = name + strlen ("step[");

  if (!g_ascii_isupper (*mode) || strstr (mode, " bs=") == NULL)
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++)
    if (g_str_has_prefix (mode, modes[i][0]))
      batch->phase = modes[i][1];
  batch->requests = number_after (mode, " bs=", NULL);
  batch->tokens = number_after (mode, " toks=", NULL);
  if (batch->tokens == 0)
    batch->tokens = number_after (mode, " c_sq=", NULL) + number_after (mode, " g_sq=", NULL);
  if (batch->tokens == 0 && g_str_has_prefix (mode, "DECODE "))
    batch->tokens = batch->requests;
  return TRUE;
}

/* `decode[bs=117/128 tok=384 p=2 d=115]`: the graph's size follows the batch's, and `p` and `d`
 * count the requests of each phase. */
static gboolean
parse_atom (const char *name, StepBatch *batch)
{
  gboolean prefills = g_str_has_prefix (name, "prefill[bs=");
  gboolean decodes =
      g_str_has_prefix (name, "decode[bs=") || g_str_has_prefix (name, "eager_decode[bs=");

  if (!prefills && !decodes)
    return FALSE;
  *batch = (StepBatch){ phase_of (prefills || number_after (name, " p=", NULL) > 0,
                                  decodes || number_after (name, " d=", NULL) > 0),
                        number_after (name, "[bs=", NULL), number_after (name, " tok=", NULL) };
  return TRUE;
}

gboolean
step_batch_parse (const char *name, StepBatch *batch)
{
  *batch = (StepBatch){ 0 };
  /* xDiT: `execute_diffusion_<batch>_<width>x<height>` */
  if (g_str_has_prefix (name, "execute_diffusion_")) {
    batch->requests = number_after (name, "execute_diffusion_", NULL);
    return batch->requests > 0;
  }
  if (g_str_has_prefix (name, "execute_"))
    return parse_vllm (name, batch);
  return g_str_has_prefix (name, "step[") ? parse_sglang (name, batch) : parse_atom (name, batch);
}
