/* SPDX-License-Identifier: Apache-2.0 */
/* The neutral fields. All but the modules' paths are made only when someone asks. */
#include <string.h>

#include "call-stack.h"
#include "kineto.h"

#define MODULE_MARK "nn.Module: "

/* A path repeats those of all modules around it, so the paths grow with the square of the depth. */
#define DEEPEST_MODULE 64

static void
append_shapes (GString *text, const char *value, gsize length)
{
  for (gsize i = 0; value != NULL && *value == '[' && i < length; i++)
    if (!g_ascii_isspace (value[i]))
      g_string_append_c (text, value[i]);
}

static const char *
translate_type (const char *type)
{
  static const char *const types[][2] = {
    { "double", "float64" },      { "float", "float32" },
    { "c10::Half", "float16" },   { "c10::BFloat16", "bfloat16" },
    { "long int", "int64" },      { "long", "int64" },
    { "int", "int32" },           { "short int", "int16" },
    { "short", "int16" },         { "signed char", "int8" },
    { "unsigned char", "uint8" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    if (g_str_equal (type, types[i][0]))
      return types[i][1];
  if (g_str_has_prefix (type, "c10::Float8_e4m3"))
    return "float8_e4m3";
  return g_str_has_prefix (type, "c10::Float8_e5m2") ? "float8_e5m2" : type;
}

static void
append_types (GString *text, const char *list, gsize length)
{
  gsize position = 0, size = 0;
  const char *value = NULL;

  if (list == NULL || *list != '[')
    return;
  for (guint i = 0; (value = profpipe_json_next (list, length, &position, NULL, NULL, &size));
       i++) {
    g_autofree char *type = profpipe_json_dup_text (value, size);

    g_string_append (i > 0 ? g_string_append_c (text, ';') : text, translate_type (type));
  }
}

static gboolean
has_requests (const char *name, const char *kind)
{
  const char *at = strstr (name, kind);

  return at != NULL && g_ascii_strtoull (at + strlen (kind), NULL, 10) > 0;
}

/* The ranges of PyTorch, then the steps of SGLang, ATOM and vLLM. */
static const char *
phase_of (const char *name)
{
  static const char *const marks[][2] = {
    { "autograd::engine::evaluate_function", "backward" },
    { "Optimizer.step#", "optimizer" },
    { "step[EXTEND", "prefill" },
    { "step[DECODE", "decode" },
    { "step[MIXED", "mixed" },
    { "prefill[", "prefill" },
    { "decode[", "decode" },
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

static void
read_text (ProfpipeSegment *segment, guint32 row, ProfpipeField field, GString *text)
{
  ProfpipeEvent event = { profpipe_segment_peek_columns (segment), row };
  const char *value = NULL;
  gsize length = 0;

  if (field == PROFPIPE_FIELD_CALL_STACK) {
    call_stack_append (segment, row, text);
  } else if (field == PROFPIPE_FIELD_SHAPES) {
    value = profpipe_segment_find_argument (segment, row, "Input Dims", &length);
    append_shapes (text, value, length);
  } else if (field == PROFPIPE_FIELD_DATA_TYPES) {
    value = profpipe_segment_find_argument (segment, row, "Input type", &length);
    append_types (text, value, length);
  } else if (field == PROFPIPE_FIELD_PHASE && profpipe_event_get_device (event) < 0) {
    g_string_append (text, phase_of (profpipe_event_get_name (event)));
  }
}

static void
set_paths (const KinetoTrace *trace, const guint32 *rows, gsize n_rows)
{
  g_autoptr (GString) path = g_string_new (NULL);
  gint64 ends[DEEPEST_MODULE];
  gsize lengths[DEEPEST_MODULE], depth = 0; /* of the path around each open module */

  for (gsize i = 0; i < n_rows; i++) {
    guint32 row = rows[i];

    while (depth > 0 && (ends[depth - 1] <= trace->starts[row] || depth == DEEPEST_MODULE))
      g_string_truncate (path, lengths[--depth]);
    ends[depth] = trace->starts[row] + trace->durations[row];
    lengths[depth++] = path->len;
    g_string_append (path->len > 0 ? g_string_append_c (path, '/') : path,
                     kineto_name (trace, row) + strlen (MODULE_MARK));
    profpipe_segment_set_text (trace->segment, row, PROFPIPE_FIELD_MODULE, path->str,
                               (gssize) path->len);
  }
}

static void
name_modules (const KinetoTrace *trace)
{
  guint32 n_strings = profpipe_segment_get_n_strings (trace->segment);
  guint32 n_events = profpipe_segment_get_n_events (trace->segment);
  g_autofree guint8 *is_module = g_new (guint8, n_strings);
  g_autoptr (GArray) modules = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 id = 0; id < n_strings; id++)
    is_module[id] =
        g_str_has_prefix (profpipe_segment_get_string (trace->segment, id), MODULE_MARK);
  for (guint32 row = 0; row < n_events; row++)
    if (trace->roles[row] == PROFPIPE_ROLE_FRAME && is_module[trace->names[row]])
      g_array_append_val (modules, row);

  g_autoptr (ProfpipeIndex) index =
      profpipe_index_new (trace->segment, (guint32 *) modules->data, modules->len);
  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (trace->segment); track++) {
    gsize n_rows = 0;
    const guint32 *rows = profpipe_index_get_rows (index, track, G_MININT64, &n_rows);

    set_paths (trace, rows, n_rows);
  }
}

void
kineto_fill_fields (KinetoTrace *trace)
{
  profpipe_segment_set_text_reader (trace->segment, read_text);
  name_modules (trace);
}
