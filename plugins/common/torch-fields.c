/* SPDX-License-Identifier: Apache-2.0 */
#include "torch-fields.h"

#include <string.h>

#include "call-stack.h"

#define MODULE_MARK "nn.Module: "

/* A path repeats those of all modules around it, so the paths grow with the square of the depth. */
#define DEEPEST_MODULE 64

static void
append_unspaced (GString *text, const char *value, gsize length)
{
  gsize start = text->len;
  char *out = g_string_set_size (text, start + length)->str + start;

  for (gsize i = 0; i < length; i++)
    if ((guchar) value[i] > ' ')
      *out++ = value[i];
  g_string_truncate (text, (gsize) (out - text->str));
}

void
append_parted_shapes (GString *text, const char *parted)
{
  if (parted[strspn (parted, "0123456789,;-\" \t\r\n")] != '\0' ||
      strpbrk (parted, "0123456789;") == NULL)
    return;
  g_string_append (text, "[[");
  for (const char *at = parted; *at != '\0'; at++)
    if (*at == ';')
      g_string_append (text, "],[");
    else if (*at > '"')
      g_string_append_c (text, *at);
  g_string_append (text, "]]");
}

static void
append_shapes (GString *text, const char *value, gsize length)
{
  if (*value == '[') {
    append_unspaced (text, value, length);
  } else {
    g_autofree char *parted = profpipe_json_dup_text (value, length);
    append_parted_shapes (text, parted != NULL ? parted : "");
  }
}

static void
append_type (GString *text, const char *type, gsize length)
{
  static const struct {
    const char *recorded, *neutral;
  } types[] = {
    { "float", "float32" },
    { "c10::BFloat16", "bfloat16" },
    { "c10::Half", "float16" },
    { "double", "float64" },
    { "long int", "int64" },
    { "long", "int64" },
    { "int", "int32" },
    { "short int", "int16" },
    { "short", "int16" },
    { "signed char", "int8" },
    { "unsigned char", "uint8" },
    { "c10::Float8_e4m3", "float8_e4m3" },
    { "c10::Float8_e5m2", "float8_e5m2" },
    { "c10::Float8_e8m0", "float8_e8m0" },
  };

  for (gsize i = 0; length > 0 && i < G_N_ELEMENTS (types); i++) {
    if (*type != *types[i].recorded)
      continue;

    /* The 8-bit types have endings such as fn and fnuz. */
    gsize size = strlen (types[i].recorded);
    if ((length == size || (length > size && strchr (types[i].neutral, '_') != NULL)) &&
        memcmp (type, types[i].recorded, size) == 0) {
      g_string_append (text, types[i].neutral);
      return;
    }
  }
  g_string_append_len (text, type, (gssize) length);
}

/* Kineto has a list of strings, and torch_npu one string with `;` in it. */
static void
append_each (GString *text, const char *list, gsize length,
             void (*append) (GString *, const char *, gsize))
{
  gsize position = 0, size = 0;
  const char *value = NULL;

  if (*list != '[') {
    g_autofree char *parted = profpipe_json_dup_text (list, length);
    g_auto (GStrv) parts = g_strsplit (parted != NULL ? parted : "", ";", -1);

    for (guint i = 0; parts[i] != NULL; i++)
      append (i > 0 ? g_string_append_c (text, ';') : text, parts[i],
              strlen (g_strstrip (parts[i])));
    return;
  }
  for (guint i = 0; (value = profpipe_json_next (list, length, &position, NULL, NULL, &size));
       i++) {
    if (i > 0)
      g_string_append_c (text, ';');
    if (*value == '"' && size > 2 && memchr (value, ';', size) == NULL)
      append (text, value + 1, size - 2);
  }
}

static const char *
phase_of (const char *name)
{
  if (g_str_has_prefix (name, "autograd::engine::evaluate_function"))
    return "backward";
  return g_str_has_prefix (name, "Optimizer.step#") ? "optimizer" : "";
}

static const char *const keys[] = {
  [PROFPIPE_FIELD_SHAPES] = "Input Dims",
  [PROFPIPE_FIELD_DATA_TYPES] = "Input type",
  [PROFPIPE_FIELD_ARGUMENTS] = "Concrete Inputs",
  [PROFPIPE_FIELD_STRIDES] = "Input Strides",
  [PROFPIPE_FIELD_GRADIENT_NODE] = "Sequence number",
};

void
torch_tie_fields (ProfpipeSegment *segment)
{
  profpipe_segment_tie_text (segment, PROFPIPE_FIELD_CALL_STACK, CALL_STACK_KEY);
  for (ProfpipeField field = 0; field < G_N_ELEMENTS (keys); field++)
    if (keys[field] != NULL && field != PROFPIPE_FIELD_GRADIENT_NODE)
      profpipe_segment_tie_text (segment, field, keys[field]);
}

void
torch_read_text (ProfpipeSegment *segment, guint32 row, ProfpipeField field, GString *text)
{
  ProfpipeEvent event = { profpipe_segment_peek_columns (segment), row };
  const char *key = field < G_N_ELEMENTS (keys) ? keys[field] : NULL;
  gsize length = 0;
  gint64 number = 0;

  if (field == PROFPIPE_FIELD_CALL_STACK)
    call_stack_append (segment, row, text);
  if (field == PROFPIPE_FIELD_PHASE && profpipe_event_get_device (event) < 0)
    g_string_append (text, phase_of (profpipe_event_get_name (event)));

  const char *value = key != NULL && profpipe_event_get_role (event) != PROFPIPE_ROLE_COMPUTE
                          ? profpipe_segment_find_argument (segment, row, key, &length)
                          : NULL;
  if (value == NULL)
    return;
  if (field == PROFPIPE_FIELD_DATA_TYPES)
    append_each (text, value, length, append_type);
  else if (field == PROFPIPE_FIELD_ARGUMENTS)
    append_each (text, value, length, append_unspaced);
  else if (field != PROFPIPE_FIELD_GRADIENT_NODE)
    append_shapes (text, value, length);
  else if (profpipe_json_get_decimal (value, length, 0, &number) && number >= 0)
    profpipe_append_integer (text, number);
}

static void
set_paths (ProfpipeSegment *segment, const guint32 *rows, gsize n_rows)
{
  g_autoptr (GString) path = g_string_new (NULL);
  gint64 ends[DEEPEST_MODULE];
  gsize lengths[DEEPEST_MODULE], depth = 0; /* of the path around each open module */

  for (gsize i = 0; i < n_rows; i++) {
    ProfpipeEvent frame = { profpipe_segment_peek_columns (segment), rows[i] };

    while (depth > 0 &&
           (ends[depth - 1] <= profpipe_event_get_start (frame) || depth == DEEPEST_MODULE))
      g_string_truncate (path, lengths[--depth]);
    ends[depth] = profpipe_event_get_end (frame);
    lengths[depth++] = path->len;
    g_string_append (path->len > 0 ? g_string_append_c (path, '/') : path,
                     profpipe_event_get_name (frame) + strlen (MODULE_MARK));
    profpipe_segment_set_text (segment, frame.row, PROFPIPE_FIELD_MODULE, path->str,
                               (gssize) path->len);
  }
}

void
torch_name_modules (ProfpipeSegment *segment)
{
  const ProfpipeColumns *columns = profpipe_segment_peek_columns (segment);
  guint32 n_strings = profpipe_segment_get_n_strings (segment);
  guint32 n_events = profpipe_segment_get_n_events (segment);
  g_autofree guint8 *is_module = g_new (guint8, n_strings);
  profpipe_autostorage guint32 *modules = NULL;
  gsize n_modules = 0;

  for (guint32 id = 0; id < n_strings; id++)
    is_module[id] = g_str_has_prefix (profpipe_segment_get_string (segment, id), MODULE_MARK);
  for (guint32 row = 0; row < n_events; row++)
    if (columns->roles[row] == PROFPIPE_ROLE_FRAME && is_module[columns->names[row]])
      profpipe_storage_append (modules, n_modules, row);
  if (n_modules == 0)
    return;

  g_autoptr (ProfpipeIndex) index = profpipe_index_new (segment, modules, n_modules);
  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (segment); track++) {
    gsize n_rows = 0;
    const guint32 *rows = profpipe_index_get_rows (index, track, G_MININT64, &n_rows);

    set_paths (segment, rows, n_rows);
  }
}
