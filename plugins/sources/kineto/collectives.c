/* SPDX-License-Identifier: Apache-2.0 */
/* The kind, group, sequence and size of collectives. */
#include "document.h"
#include "kineto.h"

#define RANGE_MARK "nccl:"

/* Returns 0 for a type that is not known. */
static gint64
size_of_element (const char *type)
{
  static const struct {
    const char *name;
    gint64 size;
  } types[] = {
    { "Bool", 1 },     { "Byte", 1 },        { "Char", 1 },          { "Short", 2 },
    { "UInt16", 2 },   { "Half", 2 },        { "BFloat16", 2 },      { "Int", 4 },
    { "UInt32", 4 },   { "Float", 4 },       { "ComplexHalf", 4 },   { "Long", 8 },
    { "UInt64", 8 },   { "Double", 8 },      { "ComplexFloat", 8 },  { "ComplexDouble", 16 },
    { "float", 4 },    { "double", 8 },      { "int", 4 },           { "long", 8 },
    { "long int", 8 }, { "signed char", 1 }, { "unsigned char", 1 },
  };

  if (g_str_has_prefix (type, "c10::"))
    type += strlen ("c10::");
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    if (g_str_equal (type, types[i].name))
      return types[i].size;
  return g_str_has_prefix (type, "Float8") ? 1 : 0;
}

/* The size of a collective is that of its larger buffer, as in nccl-tests. Returns -1 for none. */
static gint64
read_stated_bytes (const KinetoTrace *trace, guint32 row)
{
  g_autofree char *type = kineto_dup_text (trace, row, "dtype");
  gint64 size = type != NULL ? size_of_element (type) : 0;
  gint64 n_in = 0, n_out = 0, bytes = 0;

  if (size == 0 || !kineto_get_number (trace, row, "In msg nelems", &n_in) || n_in < 0)
    return -1;
  if (!kineto_get_number (trace, row, "Out msg nelems", &n_out))
    n_out = 0;
  return __builtin_mul_overflow (MAX (n_in, n_out), size, &bytes) ? -1 : bytes;
}

static Span
get_first_input (const KinetoTrace *trace, guint32 row, const char *key)
{
  Span list = { 0 };

  list.data = profpipe_segment_find_argument (trace->segment, row, key, &list.length);

  Member first = members_of (list.data != NULL && *list.data == '[' ? list : (Span){ 0 });
  return member_next (&first) ? first.value : (Span){ 0 };
}

/* The first tensor of a host's range or operator is the whole buffer, unless it is gathered. */
static gint64
read_input_bytes (const KinetoTrace *trace, guint32 row)
{
  Span shape = get_first_input (trace, row, "Input Dims");
  Span quoted = get_first_input (trace, row, "Input type");
  g_autofree char *type = profpipe_json_dup_text (quoted.data, quoted.length);
  gint64 bytes = type != NULL ? size_of_element (type) : 0;

  if (bytes == 0 || shape.data == NULL || *shape.data != '[' ||
      strstr (kineto_name (trace, row), "gather") != NULL)
    return -1;
  for (Member length = members_of (shape); member_next (&length);)
    if (__builtin_mul_overflow (bytes, span_get_integer (length.value, -1), &bytes) || bytes < 0)
      return -1;
  return bytes;
}

/* For each collective that has a link, its source plus 1. */
static GHashTable *
map_sources (const KinetoTrace *trace, ProfpipeLinks *links)
{
  GHashTable *sources = g_hash_table_new (NULL, NULL);

  for (guint32 i = 0; i < profpipe_links_get_length (links); i++) {
    guint32 from = 0, to = 0;

    profpipe_links_get (links, i, &from, &to);
    if (trace->roles[to] == PROFPIPE_ROLE_COMMUNICATION)
      g_hash_table_insert (sources, GUINT_TO_POINTER (to), GUINT_TO_POINTER (from + 1));
  }
  return sources;
}

static guint32
find_source (GHashTable *sources, guint32 row)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (sources, GUINT_TO_POINTER (row))) - 1;
}

/* The ranges such as `nccl:all_reduce`, whatever role they have. */
static ProfpipeIndex *
index_ranges (const KinetoTrace *trace)
{
  guint32 n_strings = profpipe_segment_get_n_strings (trace->segment);
  guint32 n_events = profpipe_segment_get_n_events (trace->segment);
  const guint8 *kinds = profpipe_segment_peek_column (trace->segment, PROFPIPE_COLUMN_KIND);
  profpipe_autostorage guint8 *is_range = profpipe_storage_new (guint8, n_strings);
  g_autoptr (KinetoRows) rows = g_new0 (KinetoRows, 1);

  for (guint32 id = 0; id < n_strings; id++)
    is_range[id] = g_str_has_prefix (profpipe_segment_get_string (trace->segment, id), RANGE_MARK);
  for (guint32 row = 0; row < n_events; row++)
    if (is_range[trace->names[row]] && kinds[row] == PROFPIPE_KIND_SLICE)
      kineto_rows_add (rows, row);
  return profpipe_index_new (trace->segment, rows->data, rows->len);
}

/* Newer traces describe a collective on its kernel, and some on its operator alone. Older ones have
 * only a range around the launch. Returns the row that has the arguments, if any has. */
static guint32
describe_call (const KinetoTrace *trace, guint32 row, guint32 operator_row, guint32 range)
{
  guint32 described = operator_row != PROFPIPE_NONE &&
                              !kineto_has (trace, row, "Collective name") &&
                              kineto_has (trace, operator_row, "Collective name")
                          ? operator_row
                          : row;
  g_autofree char *kind = kineto_dup_text (trace, described, "Collective name");
  gint64 bytes = read_stated_bytes (trace, described);

  if (kind == NULL && range != PROFPIPE_NONE) {
    kind = g_strdup (kineto_name (trace, range) + strlen (RANGE_MARK));
    bytes = bytes < 0 ? read_input_bytes (trace, range) : bytes;
  } else if (bytes < 0 && operator_row != PROFPIPE_NONE &&
             strstr (kineto_name (trace, operator_row), "all_reduce") != NULL) {
    bytes = read_input_bytes (trace, operator_row);
  }
  profpipe_segment_set_text (trace->segment, row, PROFPIPE_FIELD_OPERATOR_TYPE, kind, -1);
  if (bytes >= 0)
    profpipe_segment_set_field (trace->segment, row, PROFPIPE_FIELD_BYTES, bytes);
  return described;
}

static const char *
skip_prefix (const char *text, const char *prefix)
{
  return g_str_has_prefix (text, prefix) ? text + strlen (prefix) : text;
}

/* Older traces name no group. Kernels of one name then come in the same order on every rank. */
static guint32
intern_group (const KinetoTrace *trace, guint32 row, guint32 described)
{
  g_autofree char *group = kineto_dup_text (trace, described, "Process Group Name");
  const char *name =
      skip_prefix (skip_prefix (kineto_name (trace, row), "void "), "(anonymous namespace)::");

  if (group == NULL || group[0] == '\0') {
    g_free (group);
    group = g_strndup (name, strcspn (name, "(<"));
  }
  return profpipe_segment_intern (trace->segment, group, -1);
}

/* Only two ranks of the group see a send or a receive, so counting it would set them apart. */
static gboolean
is_point_to_point (const KinetoTrace *trace, guint32 row)
{
  g_autofree char *name = kineto_dup_text (trace, row, "Collective name");

  return name != NULL && (g_str_equal (name, "send") || g_str_equal (name, "recv"));
}

/* Newer traces have the group's own count, which holds whenever each rank began to record. */
static gboolean
get_number (const KinetoTrace *trace, guint32 row, gint64 *number)
{
  return kineto_get_number (trace, row, "Seq", number) && *number >= 0;
}

static void
set_sequence (const KinetoTrace *trace, guint32 row, guint32 group, GHashTable *counts)
{
  /* Each device of each rank is a process. */
  gint64 key = (gint64) kineto_process (trace, trace->tracks[row]) << 32 | group;
  gsize count = GPOINTER_TO_SIZE (g_hash_table_lookup (counts, &key));

  profpipe_segment_set_field (trace->segment, row, PROFPIPE_FIELD_SEQUENCE, (gint64) count);
  g_hash_table_insert (counts, g_memdup2 (&key, sizeof key), GSIZE_TO_POINTER (count + 1));
}

void
kineto_describe_collectives (KinetoTrace *trace, const char *header)
{
  g_autoptr (KinetoRows) order = g_new0 (KinetoRows, 1);
  g_autoptr (GHashTable) counts = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  profpipe_autostorage gint64 *starts = profpipe_storage_new (gint64, trace->work->len);
  gboolean any_launched = FALSE, any_numbered = FALSE;
  gint64 number = 0;

  for (guint32 i = 0; i < trace->work->len; i++) {
    starts[i] = trace->starts[kineto_row (trace->work, i)];
    if (trace->roles[kineto_row (trace->work, i)] != PROFPIPE_ROLE_COMMUNICATION)
      continue;
    kineto_rows_add (order, i);
    any_launched |= trace->launch_times[i] != KINETO_NO_LAUNCH;
    any_numbered |= get_number (trace, kineto_row (trace->work, i), &number);
  }
  profpipe_sort_rows (order->data, order->len, starts);
  profpipe_sort_rows (order->data, order->len, trace->launch_times);
  if (order->len == 0)
    return;

  g_autoptr (GHashTable) launches = map_sources (trace, trace->launches);
  g_autoptr (GHashTable) operators = map_sources (trace, trace->causes);
  g_autoptr (GHashTable) declared = g_hash_table_new (NULL, NULL);
  g_autoptr (ProfpipeIndex) ranges = index_ranges (trace);
  g_autoptr (ProfpipeTable) groups = profpipe_table_new_known (PROFPIPE_TABLE_RANK_GROUPS);
  gint64 usual_size = kineto_find_usual_group_size (header);
  for (guint i = 0; i < order->len; i++) {
    guint32 position = kineto_row (order, i), row = kineto_row (trace->work, position);
    guint32 launch = find_source (launches, row);
    guint32 range =
        launch != PROFPIPE_NONE
            ? profpipe_index_find_innermost (ranges, trace->tracks[launch], trace->starts[launch])
            : PROFPIPE_NONE;
    guint32 described = describe_call (trace, row, find_source (operators, row), range);
    guint32 group = intern_group (trace, row, described);
    /* Every rank starts to record at the same step, but each has its own work left from before. */
    gboolean is_left_over = any_launched && trace->launch_times[position] == KINETO_NO_LAUNCH;

    if (g_hash_table_add (declared, GUINT_TO_POINTER (group)))
      kineto_declare_group (trace, groups, profpipe_segment_get_string (trace->segment, group),
                            described, usual_size);
    profpipe_segment_set_field (trace->segment, row, PROFPIPE_FIELD_GROUP, group);
    if (is_point_to_point (trace, described))
      continue;
    if (get_number (trace, row, &number))
      profpipe_segment_set_field (trace->segment, row, PROFPIPE_FIELD_SEQUENCE, number);
    /* In a group that PyTorch numbers, a count of our own could meet one of its numbers. */
    else if (!is_left_over && !(any_numbered && kineto_has (trace, row, "Process Group Name")))
      set_sequence (trace, row, group, counts);
  }
  profpipe_context_add (trace->context, PROFPIPE_PRODUCT_TABLES, groups);
}
