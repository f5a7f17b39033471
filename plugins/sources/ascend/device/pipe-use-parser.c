/* SPDX-License-Identifier: Apache-2.0 */
/* Restates op_summary's counters as the vendor-neutral table `unit_use`. */
#include <string.h>

#include "export/export.h"
#include "hardware.h"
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
  CONFLICT,
  FALLBACK,
  CACHE_MISS,
  N_UNITS
};

/* Chips with separate cube and vector cores have a pipe's column for each; the busier one counts.
 * The groups ArithmeticUtilization and ResourceConflictRatio have parts of a unit, which add up. */
static const struct {
  const char *name, *wholes, *parts;
} units[N_UNITS] = {
  [MATRIX] = { "matrix", "mac(_exe)?", "mac_(fp16|int8)" },
  [VECTOR] = { "vector", "vec(_exe)?", "vec_(fp32|fp16|int32|misc)" },
  [LOAD] = { "load", "mte[12](_exe)?", NULL },
  [STORE] = { "store", "(fixpipe|mte3)(_exe)?", NULL },
  [SCALAR] = { "scalar", "scalar(_exe)?", NULL },
  [CONFLICT] = { "bank-conflict", NULL, "vec_bank(group)?_cflt" },
  [FALLBACK] = { "fallback", NULL, NULL },
  [CACHE_MISS] = { "cache-miss", NULL, NULL },
};

/* What one of the ratios counts for. */
typedef struct {
  int unit; /* or -1 */
  gboolean is_part;
} Meaning;

/* The runs of one name and one set of input shapes. */
typedef struct {
  const char *name, *shapes;
  gint64 calls, duration;
  double busy[N_UNITS]; /* nanoseconds */
  double hits, misses;
} Sums;

static gboolean
is_ratio_of (const char *column, const char *pattern)
{
  g_autofree char *whole = g_strconcat ("^(ai[cv]_)?", pattern, "_ratio$", NULL);

  return pattern != NULL && g_regex_match_simple (whole, column, G_REGEX_CASELESS, 0);
}

static Meaning
find_meaning (const char *column)
{
  for (int unit = 0; unit < N_UNITS; unit++) {
    if (is_ratio_of (column, units[unit].wholes))
      return (Meaning){ unit, FALSE };
    if (is_ratio_of (column, units[unit].parts))
      return (Meaning){ unit, TRUE };
  }
  return (Meaning){ -1, FALSE };
}

static void
add_run (Sums *sums, const AscendOperator *run, const gint32 *ratios, const GArray *meanings)
{
  gint64 wholes[N_UNITS] = { 0 }, parts[N_UNITS] = { 0 };

  if (run->duration < 0 || run->duration > PROFPIPE_TIME_LIMIT - sums->duration)
    return;
  sums->calls++;
  sums->duration += run->duration;
  if (g_strcmp0 (run->kernel->core, "AI_CPU") == 0)
    wholes[FALLBACK] = ASCEND_RATIO_SCALE;
  for (guint i = 0; i < meanings->len; i++) {
    Meaning meaning = g_array_index (meanings, Meaning, i);

    if (meaning.unit >= 0 && meaning.is_part)
      parts[meaning.unit] += MAX (ratios[i], 0);
    else if (meaning.unit >= 0)
      wholes[meaning.unit] = MAX (wholes[meaning.unit], ratios[i]);
  }
  for (gsize unit = 0; unit < N_UNITS; unit++)
    sums->busy[unit] += (double) run->duration / ASCEND_RATIO_SCALE *
                        (double) MIN (MAX (wholes[unit], parts[unit]), ASCEND_RATIO_SCALE);
}

static void
add_runs (const AscendTasks *tasks, const GArray *meanings, Sums *const *by_kernel)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (tasks->table);
  g_autofree gint32 *ratios = g_new0 (gint32, meanings->len + 1);

  for (guint32 row = 0; row < tasks->n_operators; row++) {
    ascend_tasks_read_ratios (tasks, cursor, row, ratios);
    add_run (by_kernel[tasks->operators[row].kernel->index], &tasks->operators[row], ratios,
             meanings);
  }
}

/* The group L2Cache has counts. */
static void
add_cache_counts (const AscendTasks *tasks, Sums *const *by_kernel)
{
  const char *const *columns = profpipe_table_get_columns (tasks->table);
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (tasks->table);
  g_autoptr (GArray) counts = g_array_new (FALSE, FALSE, sizeof (int));

  for (int i = 0; columns[i] != NULL; i++)
    if (g_str_has_suffix (columns[i], "_cache_hit") ||
        g_str_has_suffix (columns[i], "_cache_miss_allocate"))
      g_array_append_val (counts, i);
  for (guint32 row = 0; counts->len > 0 && row < tasks->n_operators; row++) {
    Sums *sums = by_kernel[tasks->operators[row].kernel->index];

    profpipe_cursor_seek (cursor, row);
    for (guint i = 0; i < counts->len; i++) {
      int column = g_array_index (counts, int, i);
      double count = 0;

      if (profpipe_cursor_get_real (cursor, column, &count) && count > 0)
        *(g_str_has_suffix (columns[column], "_hit") ? &sums->hits : &sums->misses) += count;
    }
  }
}

static void
add_units (ProfpipeTable *table, const Sums *sums)
{
  for (gsize unit = 0; unit < N_UNITS; unit++) {
    double ratio = unit == CACHE_MISS ? sums->misses / (sums->hits + sums->misses)
                                      : sums->busy[unit] / (double) sums->duration;

    if (!(ratio > 0))
      continue;
    hardware_add_unit_use (
        table,
        &(UnitUse){
            .name = sums->name,
            .shapes = sums->shapes,
            .unit = units[unit].name,
            .calls = sums->calls,
            .duration = sums->duration,
            .ratio = (double) (gint64) (ratio * ASCEND_RATIO_SCALE + 0.5) / ASCEND_RATIO_SCALE,
        });
  }
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  const AscendTasks *tasks = ascend_tasks_get (context);

  if (tasks == NULL || tasks->table == NULL)
    return ascend_skip (error, "no operator is described");

  g_autoptr (ProfpipeTable) table = profpipe_table_new_known (PROFPIPE_TABLE_UNIT_USE);
  g_auto (KeyedList) all = keyed_list_make_by_texts ();
  g_autoptr (GArray) meanings = g_array_new (FALSE, FALSE, sizeof (Meaning));
  profpipe_autostorage Sums **by_kernel = profpipe_storage_new (Sums *, tasks->kernels->length);

  for (char **name = tasks->ratio_names; name != NULL && *name != NULL; name++) {
    Meaning meaning = find_meaning (*name);
    g_array_append_val (meanings, meaning);
  }
  for (guint i = 0; i < tasks->kernels->length; i++) {
    const AscendKernel *kernel = tasks->kernels->items[i];
    Sums fresh = { .name = kernel->name, .shapes = kernel->inputs.shapes };

    by_kernel[i] = keyed_list_obtain (&all, &fresh, sizeof fresh);
  }
  add_runs (tasks, meanings, by_kernel);
  add_cache_counts (tasks, by_kernel);
  for (guint i = 0; i < all.length; i++)
    add_units (table, all.items[i]);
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
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, ASCEND_PRODUCT_TASKS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TABLES);
}

PROFPIPE_DEFINE_PARSER (PipeUseParser, pipe_use_parser, NULL, describe, NULL, parse)
