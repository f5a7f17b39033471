/* SPDX-License-Identifier: Apache-2.0 */
/* The neutral fields. All but the modules' paths are made only when someone asks. */
#include <string.h>

#include "kineto.h"
#include "torch-fields.h"

static gboolean
has_requests (const char *name, const char *kind)
{
  const char *at = strstr (name, kind);

  return at != NULL && g_ascii_strtoull (at + strlen (kind), NULL, 10) > 0;
}

/* The steps of SGLang, ATOM and vLLM. */
static const char *
phase_of (const char *name)
{
  static const char *const marks[][2] = {
    { "step[EXTEND", "prefill" }, { "step[DECODE", "decode" }, { "step[MIXED", "mixed" },
    { "prefill[", "prefill" },    { "decode[", "decode" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    if (g_str_has_prefix (name, marks[i][0]))
      return marks[i][1];
  if (!g_str_has_prefix (name, "execute_"))
    return "";
  if (has_requests (name, "_context_"))
    return has_requests (name, "_generation_") ? "mixed" : "prefill";
  return has_requests (name, "_generation_") ? "decode" : "";
}

static gint64
number_after (const char *name, const char *mark)
{
  const char *at = name != NULL ? strstr (name, mark) : NULL;

  return at != NULL ? (gint64) MIN (g_ascii_strtoull (at + strlen (mark), NULL, 10), 1ULL << 60)
                    : 0;
}

/* A step's name may have sums over its requests: sk of the keys, sqsq of the queries' squares and
 * sqsk of queries times keys. New queries stand at the end of their keys. */
static void
append_attended (GString *text, const char *name)
{
  const char *context = strstr (name, "_context_"), *generation = strstr (name, "_generation_");
  gint64 pairs = 0, keys = 0;

  if (context != NULL && generation != NULL && strstr (context, "sqsk") != NULL) {
    pairs = number_after (context, "sqsk") - number_after (context, "sqsq") / 2 +
            number_after (generation, "sqsk");
    keys = number_after (context, "sk") + number_after (generation, "sk");
  } else if (context != NULL && number_after (generation, "_generation_") == 0) {
    /* As in context_1(888_788544): the tokens, and the sum of their squares. */
    const char *bracket = strchr (context, '(');

    pairs = number_after (bracket, "_") / 2;
    keys = number_after (bracket, "(");
  } else {
    pairs = number_after (name, "c_sqsk=") - number_after (name, "c_sqsq=") / 2 +
            number_after (name, "g_sqsk=");
    keys = number_after (name, "c_sk=") + number_after (name, "g_sk=");
  }
  if (pairs > 0 && keys > 0)
    g_string_printf (text, "%" G_GINT64_FORMAT ";%" G_GINT64_FORMAT, pairs, keys);
}

static void
append_blocks (GString *text, ProfpipeSegment *segment, guint32 row)
{
  gsize length = 0, position = 0, size = 0;
  const char *grid = profpipe_segment_find_argument (segment, row, "grid", &length), *value = NULL;
  gint64 blocks = 1, side = 0;

  /* ROCm's tracers count threads in some grids. Only CUDA's has this figure beside it. */
  if (grid == NULL || *grid != '[' ||
      profpipe_segment_find_argument (segment, row, "blocks per SM", &size) == NULL)
    return;
  while ((value = profpipe_json_next (grid, length, &position, NULL, NULL, &size)))
    if (!profpipe_json_get_decimal (value, size, 0, &side) || side <= 0 ||
        __builtin_mul_overflow (blocks, side, &blocks))
      return;
  profpipe_append_integer (text, blocks);
}

/* No argument says that a product used the matrix unit's short form of float32. */
static gboolean
uses_tfloat32 (const char *kernel)
{
  static const char *const marks[] = { "tf32", "tensorop_s", "xf32", "_SS_BH_MX_", "_S_MX_" };

  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    if (strstr (kernel, marks[i]) != NULL)
      return TRUE;
  return FALSE;
}

/* NVIDIA's products for the plain float32 units, of the generations whose tensor cores have TF32.
 */
static gboolean
avoids_tensor_cores (const char *kernel)
{
  static const char *const marks[] = { "ampere_sgemm_", "cutlass_80_simt_sgemm_",
                                       "_xmma_gemm_f32f32_f32f32_" };

  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    if (strstr (kernel, marks[i]) != NULL)
      return TRUE;
  return FALSE;
}

static void
read_text (ProfpipeSegment *segment, guint32 row, ProfpipeField field, GString *text)
{
  ProfpipeEvent event = { profpipe_segment_peek_columns (segment), row };

  torch_read_text (segment, row, field, text);
  if (field == PROFPIPE_FIELD_PHASE && profpipe_event_get_device (event) < 0)
    g_string_append (text, phase_of (profpipe_event_get_name (event)));
  else if (field == PROFPIPE_FIELD_ATTENDED && *phase_of (profpipe_event_get_name (event)) != '\0')
    append_attended (text, profpipe_event_get_name (event));
  else if (field == PROFPIPE_FIELD_BLOCKS)
    append_blocks (text, segment, row);
  else if (field == PROFPIPE_FIELD_PRECISION && uses_tfloat32 (profpipe_event_get_name (event)))
    g_string_append (text, "tfloat32");
  else if (field == PROFPIPE_FIELD_PRECISION &&
           avoids_tensor_cores (profpipe_event_get_name (event)))
    g_string_append (text, "float32");
}

void
kineto_fill_fields (KinetoTrace *trace)
{
  profpipe_segment_set_text_reader (trace->segment, read_text);
  torch_tie_fields (trace->segment);
  torch_name_modules (trace->segment);
}
