/* SPDX-License-Identifier: Apache-2.0 */
/* Restates op_summary's pipe ratios as the vendor-neutral table `unit_use`. */
#include "export/export.h"
#include "tasks.h"

typedef struct {
  GObject parent_instance;
} PipeUseParser;

enum {
  MATRIX,
  VECTOR,
  LOAD,
  STORE,
  SCALAR,
  FALLBACK,
  N_UNITS
};
#define MOST_SPELLINGS 4
#define RATIO_SHIFT 6
#define RATIO_SCALE 1000000

/* Chips with separate cube and vector cores have a column for each; the busier one counts. */
static const struct {
  const char *name;
  const char *columns[MOST_SPELLINGS];
} units[N_UNITS] = {
  [MATRIX] = { "matrix", { "aic_mac_ratio", "mac_ratio", "mac_exe_ratio" } },
  [VECTOR] = { "vector", { "aiv_vec_ratio", "vec_ratio", "vec_exe_ratio" } },
  [LOAD] = { "load", { "aic_mte2_ratio", "aiv_mte2_ratio", "mte2_ratio", "mte2_exe_ratio" } },
  [STORE] = { "store", { "aic_fixpipe_ratio", "aiv_mte3_ratio", "mte3_ratio", "mte3_exe_ratio" } },
  [SCALAR] = { "scalar",
               { "aic_scalar_ratio", "aiv_scalar_ratio", "scalar_ratio", "scalar_exe_ratio" } },
  [FALLBACK] = { "fallback", { NULL } },
};

/* The rows of one name and one set of input shapes. */
typedef struct {
  char *key, *name, *shapes;
  gint64 calls, duration;
  gint64 ratios[N_UNITS];
} Kernel;

typedef struct {
  AscendOperatorColumns common;
  int shapes;
  int ratios[N_UNITS][MOST_SPELLINGS];
} Columns;

static void
kernel_free (gpointer data)
{
  Kernel *kernel = data;

  g_free (kernel->key);
  g_free (kernel->name);
  g_free (kernel->shapes);
  g_free (kernel);
}

static void
add_row (Kernel *kernel, ProfpipeCursor *cursor, const Columns *columns)
{
  gint64 duration = 0;

  if (!profpipe_cursor_get_decimal (cursor, columns->common.duration, 3, &duration, NULL) ||
      duration < 0 || duration > PROFPIPE_TIME_LIMIT - kernel->duration)
    return;
  kernel->calls++;
  kernel->duration += duration;
  if (g_str_equal (profpipe_cursor_get_text (cursor, columns->common.core), "AI_CPU"))
    kernel->ratios[FALLBACK] += RATIO_SCALE;
  for (gsize unit = 0; unit < N_UNITS; unit++) {
    gint64 busiest = 0;
    for (gsize i = 0; i < MOST_SPELLINGS; i++) {
      gint64 ratio = 0;
      if (columns->ratios[unit][i] >= 0 &&
          profpipe_cursor_get_decimal (cursor, columns->ratios[unit][i], RATIO_SHIFT, &ratio, NULL))
        busiest = MAX (busiest, MIN (ratio, RATIO_SCALE));
    }
    kernel->ratios[unit] += busiest;
  }
}

static GPtrArray *
group_rows (ProfpipeTable *table)
{
  GPtrArray *kernels = g_ptr_array_new_with_free_func (kernel_free);
  g_autoptr (GHashTable) by_key = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  g_autoptr (GString) key = g_string_new (NULL);
  Columns columns = { ascend_find_operator_columns (table),
                      profpipe_table_find_column (table, "Input Shapes"),
                      { { 0 } } };

  for (gsize unit = 0; unit < N_UNITS; unit++)
    for (gsize i = 0; i < MOST_SPELLINGS; i++)
      columns.ratios[unit][i] = units[unit].columns[i] != NULL
                                    ? profpipe_table_find_column (table, units[unit].columns[i])
                                    : -1;
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    const char *name = profpipe_cursor_get_text (cursor, columns.common.name);
    const char *shapes = profpipe_cursor_get_text (cursor, columns.shapes);
    g_string_append (g_string_append_c (g_string_assign (key, name), '\n'), shapes);

    Kernel *kernel = g_hash_table_lookup (by_key, key->str);
    if (kernel == NULL) {
      kernel = g_new (Kernel, 1);
      /* msprof puts a pair of quotes of its own round the shapes. */
      *kernel = (Kernel){ .key = g_strdup (key->str),
                          .name = g_strdup (name),
                          .shapes = g_strstrip (g_strdelimit (g_strdup (shapes), "\"", ' ')) };
      g_ptr_array_add (kernels, kernel);
      g_hash_table_insert (by_key, kernel->key, kernel);
    }
    add_row (kernel, cursor, &columns);
  }
  return kernels;
}

static void
add_units (ProfpipeTable *table, const Kernel *kernel)
{
  for (gsize unit = 0; unit < N_UNITS; unit++) {
    if (kernel->ratios[unit] == 0)
      continue;

    gint64 mean = kernel->ratios[unit] / kernel->calls;
    g_autofree char *calls = g_strdup_printf ("%" G_GINT64_FORMAT, kernel->calls);
    g_autofree char *duration = g_strdup_printf ("%" G_GINT64_FORMAT, kernel->duration);
    g_autofree char *ratio =
        g_strdup_printf ("%d.%06d", (int) (mean / RATIO_SCALE), (int) (mean % RATIO_SCALE));
    profpipe_table_add_row (table, (const char *[]){ kernel->name, kernel->shapes, calls, duration,
                                                     units[unit].name, ratio, NULL });
  }
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) kernels =
      group_rows (profpipe_context_find_table (context, ASCEND_TABLE_OPERATORS));
  g_autoptr (ProfpipeTable) table = profpipe_table_new_known (PROFPIPE_TABLE_UNIT_USE);

  for (guint i = 0; i < kernels->len; i++)
    add_units (table, kernels->pdata[i]);
  if (profpipe_table_get_n_rows (table) == 0)
    return ascend_skip (error, "no pipe ratios were recorded");
  profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, table);
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description,
      "Averages Ascend's pipe ratios by kernel and shapes, for the analysis of hardware use");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, ASCEND_PRODUCT_OPERATORS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TABLES);
}

PROFPIPE_DEFINE_PARSER (PipeUseParser, pipe_use_parser, NULL, describe, NULL, parse)
