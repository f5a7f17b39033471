/* SPDX-License-Identifier: Apache-2.0 */
/* dataset.csv: the mean time of each stage of each operator in MindSpore's data loader. */
#include "rounding.h"
#include "tables.h"

#include <string.h>

#define FILE_NAME "dataset.csv"
#define HEADER "Operation,Stage,Occurrences,Avg. time (us),Custom Info"

typedef struct {
  GObject parent;
} AscendDataset;

typedef struct {
  GStrv parts; /* "Dataset", the operation and the stage */
  GString *info;
  gint64 count;
  double total;
} Group;

static void
group_free (gpointer data)
{
  Group *group = data;

  g_strfreev (group->parts);
  g_string_free (group->info, TRUE);
  g_free (group);
}

/* Appends a JSON string as Python prints text inside a dictionary. */
static void
append_python_text (GString *out, const char *value, gsize length)
{
  g_autofree char *text = profpipe_json_dup_text (value, length);
  char quote = strchr (text, '\'') != NULL && strchr (text, '"') == NULL ? '"' : '\'';

  g_string_append_c (out, quote);
  for (const char *at = text; *at != '\0'; at++) {
    if (*at == quote || *at == '\\')
      g_string_append_printf (out, "\\%c", *at);
    else if (*at == '\n' || *at == '\r' || *at == '\t')
      g_string_append (out, *at == '\n' ? "\\n" : *at == '\r' ? "\\r" : "\\t");
    else if (g_ascii_iscntrl (*at))
      g_string_append_printf (out, "\\x%02x", (guint) *at);
    else
      g_string_append_c (out, *at);
  }
  g_string_append_c (out, quote);
}

static GString *
format_info (const char *info, gsize info_length)
{
  GString *out = g_string_new (NULL);
  const char *key = NULL, *value = NULL;
  gsize position = 0, key_length = 0, length = 0;

  if (info == NULL || *info != '{')
    return out;
  g_string_append_c (out, '{');
  while ((value = profpipe_json_next (info, info_length, &position, &key, &key_length, &length))) {
    g_string_append (out, out->len > 1 ? ", " : "");
    append_python_text (out, key, key_length);
    g_string_append (out, ": ");
    append_python_text (out, value, length);
  }
  return g_string_append_c (out, '}');
}

static gboolean
is_dataset_range (const char *name)
{
  g_auto (GStrv) parts = g_str_has_prefix (name, "Dataset::") ? g_strsplit (name, "::", 4) : NULL;

  return parts != NULL && g_strv_length (parts) == 3;
}

static void
gather (ProfpipeSegment *segment, GPtrArray *groups)
{
  const gint64 *durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION);
  const guint32 *names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME);
  guint32 n_strings = profpipe_segment_get_n_strings (segment);
  guint32 n_events = profpipe_segment_get_n_events (segment);
  g_autofree guint8 *wanted = g_new (guint8, n_strings);
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) key = g_string_new (NULL);

  for (guint32 id = 0; id < n_strings; id++)
    wanted[id] = is_dataset_range (profpipe_segment_get_string (segment, id));

  for (guint32 row = 0; row < n_events; row++) {
    if (!wanted[names[row]] || durations[row] == 0)
      continue;

    gsize length = 0;
    const char *info = profpipe_segment_find_argument (segment, row, "custom_info", &length);
    g_string_truncate (key, 0);
    profpipe_append_integer (key, names[row]);
    g_string_append_len (key, info, (gssize) length);

    Group *group = g_hash_table_lookup (by_key, key->str);
    if (group == NULL) {
      group = g_new0 (Group, 1);
      group->parts = g_strsplit (profpipe_segment_get_string (segment, names[row]), "::", 3);
      group->info = format_info (info, length);
      g_hash_table_insert (by_key, g_strdup (key->str), group);
      g_ptr_array_add (groups, group);
    }
    group->count++;
    group->total += (double) durations[row];
  }
}

static void
format_groups (GString *out, gsize first, gsize end, gpointer user_data)
{
  const GPtrArray *groups = user_data;

  for (gsize i = first; i < end; i++) {
    const Group *group = groups->pdata[i];

    profpipe_append_csv_cell (out, group->parts[1], -1);
    g_string_append_c (out, ',');
    profpipe_append_csv_cell (out, group->parts[2], -1);
    g_string_append_printf (out, ",%" G_GINT64_FORMAT ",", group->count);
    profpipe_append_double (out,
                            round_as_python (group->total / (1000.0 * (double) group->count), 2));
    g_string_append_c (out, ',');
    profpipe_append_csv_cell (out, group->info->str, (gssize) group->info->len);
    g_string_append (out, "\r\n");
  }
}

static gboolean
write_dataset (const AscendCapture *capture, ProfpipeContext *context, GError **error)
{
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func (group_free);
  ProfpipeSegment *segment = profpipe_timeline_find_segment (timeline, ASCEND_SEGMENT_FRAMEWORK);

  if (segment != NULL && capture->framework == ASCEND_FRAMEWORK_MINDSPORE && capture->has_cpu)
    gather (segment, groups);
  if (groups->len == 0)
    return ascend_skip (error, "the capture has no ranges of MindSpore's data loader");
  return ascend_report_write_rows (context, FILE_NAME, HEADER, groups->len, format_groups, groups,
                                   error);
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  return ascend_report_run (context, FILE_NAME, write_dataset, error);
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  ascend_report_describe (description, "Gives the mean time of each stage of the data loader",
                          FILE_NAME);
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_TIMELINE);
}

PROFPIPE_DEFINE_POST_HOOK (AscendDataset, ascend_dataset, NULL, describe, run)
