/* SPDX-License-Identifier: Apache-2.0 */
/* The group, sequence and size of NCCL and RCCL kernels. */
#include "kineto.h"

/* Returns 0 for a type that is not known. */
static gint64
size_of_element (const char *type)
{
  static const struct {
    const char *name;
    gint64 size;
  } types[] = {
    { "Bool", 1 },   { "Byte", 1 },   { "Char", 1 },         { "Short", 2 },
    { "UInt16", 2 }, { "Half", 2 },   { "BFloat16", 2 },     { "Int", 4 },
    { "UInt32", 4 }, { "Float", 4 },  { "ComplexHalf", 4 },  { "Long", 8 },
    { "UInt64", 8 }, { "Double", 8 }, { "ComplexFloat", 8 }, { "ComplexDouble", 16 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    if (g_str_equal (type, types[i].name))
      return types[i].size;
  return g_str_has_prefix (type, "Float8") ? 1 : 0;
}

/* The size of a collective is that of its larger buffer, as in nccl-tests. */
static void
set_bytes (const KinetoTrace *trace, guint32 row)
{
  g_autofree char *type = kineto_dup_text (trace, row, "dtype");
  gint64 size = type != NULL ? size_of_element (type) : 0;
  gint64 n_in = 0, n_out = 0, bytes = 0;

  if (size == 0 || !kineto_get_number (trace, row, "In msg nelems", &n_in) || n_in < 0)
    return;
  if (!kineto_get_number (trace, row, "Out msg nelems", &n_out))
    n_out = 0;
  if (!__builtin_mul_overflow (MAX (n_in, n_out), size, &bytes))
    profpipe_segment_set_field (trace->segment, row, PROFPIPE_FIELD_BYTES, bytes);
}

/* Older traces name no group. Kernels of one name then come in the same order on every rank. */
static guint32
intern_group (const KinetoTrace *trace, guint32 row)
{
  g_autofree char *group = kineto_dup_text (trace, row, "Process Group Name");
  const char *name = kineto_name (trace, row);

  if (group != NULL && group[0] != '\0')
    return profpipe_segment_intern (trace->segment, group, -1);
  return profpipe_segment_intern (trace->segment, name, (gssize) strcspn (name, "("));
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
kineto_describe_collectives (KinetoTrace *trace)
{
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GHashTable) counts = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  g_autofree gint64 *starts = g_new (gint64, trace->work->len);
  gboolean any_launched = FALSE, any_numbered = FALSE;
  gint64 number = 0;

  for (guint32 i = 0; i < trace->work->len; i++) {
    starts[i] = trace->starts[kineto_row (trace->work, i)];
    if (trace->roles[kineto_row (trace->work, i)] != PROFPIPE_ROLE_COMMUNICATION)
      continue;
    g_array_append_val (order, i);
    any_launched |= trace->launch_times[i] != KINETO_NO_LAUNCH;
    any_numbered |= get_number (trace, kineto_row (trace->work, i), &number);
  }
  profpipe_sort_rows ((guint32 *) order->data, order->len, starts);
  profpipe_sort_rows ((guint32 *) order->data, order->len, trace->launch_times);

  for (guint i = 0; i < order->len; i++) {
    guint32 position = kineto_row (order, i), row = kineto_row (trace->work, position);
    guint32 group = intern_group (trace, row);
    /* Every rank starts to record at the same step, but each has its own work left from before. */
    gboolean is_left_over = any_launched && trace->launch_times[position] == KINETO_NO_LAUNCH;

    set_bytes (trace, row);
    profpipe_segment_set_field (trace->segment, row, PROFPIPE_FIELD_GROUP, group);
    if (is_point_to_point (trace, row))
      continue;
    if (get_number (trace, row, &number))
      profpipe_segment_set_field (trace->segment, row, PROFPIPE_FIELD_SEQUENCE, number);
    /* In a group that PyTorch numbers, a count of our own could meet one of its numbers. */
    else if (!is_left_over && !(any_numbered && kineto_has (trace, row, "Process Group Name")))
      set_sequence (trace, row, group, counts);
  }
}
