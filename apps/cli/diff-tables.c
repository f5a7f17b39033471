/* SPDX-License-Identifier: Apache-2.0 */
/* Reads the tables of a result folder into sums by label. */
#include "diff.h"

#include "members.h"

#include <string.h>

#define TOTAL "TotalDurationNs"
#define SELF "SelfDurationNs"

const DiffKindInfo diff_kinds[DIFF_N_KINDS] = {
  { "kernels", "Kernels", "kernel_stats.csv", { "Name" }, { "name" }, TOTAL },
  { "operators",
    "Operators",
    "operator_stats.csv",
    { "Name", "InputShapes", "InputTypes" },
    { "name", "shapes", "types" },
    TOTAL },
  { "module_classes",
    "Modules by class, own time",
    "module_stats.csv",
    { "Class", "Pass" },
    { "name", "pass" },
    SELF },
  { "modules",
    "Modules, own time",
    "module_stats.csv",
    { "Path", "Pass" },
    { "name", "pass" },
    SELF },
  { "collectives",
    "Collectives",
    "collective_stats.csv",
    { "Collective", "Group" },
    { "name", "group", "kind_of_group" },
    TOTAL },
  { "ranks", "Ranks, outside exposed communication", NULL, { NULL }, { "name" }, NULL },
};

static guint
hash_item (gconstpointer data)
{
  guint hash = 0;

  for (int i = 0; i < DIFF_N_LABELS; i++)
    hash = hash * 31 + g_str_hash (((const DiffItem *) data)->labels[i]);
  return hash;
}

static gboolean
have_equal_labels (gconstpointer a, gconstpointer b)
{
  for (int i = 0; i < DIFF_N_LABELS; i++)
    if (!g_str_equal (((const DiffItem *) a)->labels[i], ((const DiffItem *) b)->labels[i]))
      return FALSE;
  return TRUE;
}

static void
free_item (gpointer data)
{
  for (int i = 0; i < DIFF_N_LABELS; i++)
    g_free (((DiffItem *) data)->labels[i]);
  g_free (data);
}

/* A sum that does not fit stays at the greatest number. */
static void
add_amount (gint64 *sum, gint64 amount)
{
  if (__builtin_add_overflow (*sum, amount, sum))
    *sum = G_MAXINT64;
}

void
diff_table_add (DiffTable *self, const char *const *labels, gint64 calls, gint64 total)
{
  DiffItem key = { 0 };

  if (self->items == NULL)
    self->items = g_hash_table_new_full (hash_item, have_equal_labels, free_item, NULL);
  for (int i = 0; i < DIFF_N_LABELS; i++)
    key.labels[i] = (char *) (labels[i] != NULL ? labels[i] : "");

  DiffItem *item = g_hash_table_lookup (self->items, &key);
  if (item == NULL) {
    item = g_new0 (DiffItem, 1);
    for (int i = 0; i < DIFF_N_LABELS; i++)
      item->labels[i] = g_strdup (key.labels[i]);
    g_hash_table_add (self->items, item);
  }
  add_amount (&item->calls, calls);
  add_amount (&item->total, total);
}

static gboolean
is_of_hccl (const char *kernel)
{
  return g_ascii_strncasecmp (kernel, "hcom_", 5) == 0 ||
         g_ascii_strncasecmp (kernel, "hccl", 4) == 0;
}

gboolean
diff_is_collective (const char *kernel)
{
  return is_of_hccl (kernel) || strstr (kernel, "nccl") != NULL || strstr (kernel, "rccl") != NULL;
}

/* The numbers of `hcom_allReduce__586_3_1` are a hash of the launch and a count of the calls. */
static void
drop_launch_numbers (char *kernel)
{
  gsize length = strlen (kernel);

  if (!is_of_hccl (kernel))
    return;
  while (g_ascii_isdigit (kernel[length - 1]) || kernel[length - 1] == '_')
    length--;
  kernel[length + strcspn (kernel + length, "_")] = '\0';
}

static gboolean
add_row (DiffRun *self, DiffKind kind, char **labels, gint64 calls, gint64 total, GError **error)
{
  if (calls < 0 || total < 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "%s: among the %s, the calls or the time of %s are out of range", self->name,
                 diff_kinds[kind].key, labels[0]);
    return FALSE;
  }
  /* That row of the modules is the sum of the collectives. */
  if ((kind == DIFF_MODULES || kind == DIFF_MODULE_CLASSES) &&
      g_str_equal (labels[0], "(communication)"))
    return TRUE;
  if (kind == DIFF_KERNELS)
    drop_launch_numbers (labels[0]);
  diff_table_add (&self->tables[kind], (const char *const *) labels, calls, total);
  return TRUE;
}

/* Takes off the apostrophe that keeps a spreadsheet from running a name. */
static char *
dup_cell (ProfpipeTable *table, ProfpipeCursor *cursor, const char *column)
{
  const char *text =
      column != NULL ? profpipe_cursor_get_text (cursor, profpipe_table_find_column (table, column))
                     : "";

  return g_strdup (text[0] == '\'' && text[1] != '\0' && strchr ("=+-@\t\r", text[1]) ? text + 1
                                                                                      : text);
}

/* What stays the same of a group from one launch of a job to the next. */
static char *
describe_group (ProfpipeTable *table, ProfpipeCursor *cursor)
{
  g_autofree char *use = dup_cell (table, cursor, "Parallelism");
  g_autofree char *size = dup_cell (table, cursor, "Ranks");

  if (*use == '\0' && *size == '\0')
    return g_strdup ("");
  return g_strconcat ("(", use, *use != '\0' ? " " : "", "group", *size != '\0' ? " of " : "", size,
                      ")", NULL);
}

static gboolean
read_rows (DiffRun *self, DiffKind kind, ProfpipeTable *table, GError **error)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  int calls_column = profpipe_table_find_column (table, "Calls");
  int time_column = profpipe_table_find_column (table, diff_kinds[kind].time_column);

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    g_auto (GStrv) labels = g_new0 (char *, DIFF_N_LABELS + 1);
    gboolean is_uncounted =
        kind != DIFF_KERNELS && *profpipe_cursor_get_text (cursor, calls_column) == '\0';
    gint64 calls = 0, total = 0;

    for (int i = 0; i < DIFF_N_LABELS; i++)
      labels[i] = kind == DIFF_COLLECTIVES && diff_kinds[kind].columns[i] == NULL
                      ? describe_group (table, cursor)
                      : dup_cell (table, cursor, diff_kinds[kind].columns[i]);
    if ((!is_uncounted && !profpipe_cursor_get_decimal (cursor, calls_column, 0, &calls, error)) ||
        !profpipe_cursor_get_decimal (cursor, time_column, 0, &total, error) ||
        !add_row (self, kind, labels, calls, total, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_file (DiffRun *self, DiffKind kind, const DiffFolder *folder, GError **error)
{
  g_autoptr (ProfpipeInput) input = profpipe_context_open_input (
      folder->context, diff_kinds[kind].file, PROFPIPE_INPUT_TEXT, error);
  g_autoptr (ProfpipeTable) table = profpipe_table_new (diff_kinds[kind].key, NULL);

  return input != NULL &&
         profpipe_table_load_csv (table, input, diff_kinds[kind].time_column, error) &&
         read_rows (self, kind, table, error);
}

static gboolean
read_top_kernels (DiffRun *self, JsonObject *kernels, GError **error)
{
  g_autoptr (GPtrArray) top = member_list_objects (kernels, "top");

  self->tables[DIFF_KERNELS].is_partial |=
      diff_get_amount (profpipe_member_get_object (kernels, "rest"), "names") > 0;
  for (guint i = 0; i < top->len; i++) {
    g_autofree char *name = g_strdup (profpipe_member_get_text (top->pdata[i], "name"));

    if (!add_row (self, DIFF_KERNELS, (char *[DIFF_N_LABELS]){ name },
                  diff_get_amount (top->pdata[i], "calls"),
                  diff_get_amount (top->pdata[i], "total_ns"), error))
      return FALSE;
  }
  return TRUE;
}

gboolean
diff_run_add_tables (DiffRun *self, const DiffFolder *folder, GError **error)
{
  JsonObject *kernels = profpipe_member_get_object (folder->summary, "kernels");
  gint64 peak =
      diff_get_amount (profpipe_member_get_object (folder->summary, "memory"), "peak_bytes");

  self->memory_peak = MAX (self->memory_peak, peak);
  for (DiffKind kind = 0; kind < DIFF_N_KINDS; kind++) {
    const char *file = diff_kinds[kind].file;
    gboolean has_file = file != NULL && cli_results_have_file (folder->path, folder->summary, file);

    if (!has_file && (kind != DIFF_KERNELS || member_length (kernels, "top") == 0))
      continue;
    if (has_file ? !read_file (self, kind, folder, error)
                 : !read_top_kernels (self, kernels, error))
      return FALSE;
    self->tables[kind].n_ranks++;
    self->tables[kind].n_steps += member_length (folder->summary, "steps");
  }
  return TRUE;
}
