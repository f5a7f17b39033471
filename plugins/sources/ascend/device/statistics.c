/* SPDX-License-Identifier: Apache-2.0 */
/* op_statistic and api_statistic. */
#include "summary.h"

#include <string.h>

static void
append_time (GString *line, gint64 time)
{
  ascend_append_thousandths (g_string_append_c (line, ','), (double) time / 1000);
}

static void
add_device (ProfpipeTable *table, int device, ProfpipeTally *tally)
{
  g_autoptr (GString) line = g_string_new (NULL);
  double whole = 0;

  for (guint32 i = 0; i < profpipe_tally_get_length (tally); i++)
    whole += (double) profpipe_tally_get (tally, i, NULL, NULL, NULL);
  for (guint32 i = 0; i < profpipe_tally_get_length (tally); i++) {
    const char *type = NULL, *core = NULL;
    gint64 count = 0, least = 0, most = 0;
    gint64 total = profpipe_tally_get (tally, i, &type, &core, &count);

    profpipe_tally_get_spread (tally, i, &least, &most);
    profpipe_append_integer (g_string_truncate (line, 0), device);
    ascend_append_cell (line, type);
    ascend_append_cell (line, core);
    profpipe_append_integer (g_string_append_c (line, ','), count);
    append_time (line, total);
    append_time (line, least);
    ascend_append_thousandths (g_string_append_c (line, ','),
                               (double) total / 1000 / (double) count);
    append_time (line, most);
    ascend_append_thousandths (g_string_append_c (line, ','),
                               100 * (double) total / MAX (whole, 1));
    profpipe_table_add_line (table, line->str, line->len);
  }
}

ProfpipeTable *
ascend_tabulate_operators (const AscendTasks *tasks)
{
  g_autoptr (ProfpipeTable) table = profpipe_table_new (
      "op_statistic",
      (const char *[]){ "Device_id", "OP Type", "Core Type", "Count", "Total Time(us)",
                        "Min Time(us)", "Avg Time(us)", "Max Time(us)", "Ratio(%)", NULL });

  for (guint32 row = 0; row < tasks->n_operators;) {
    g_autoptr (ProfpipeTally) tally = profpipe_tally_new ();
    int device = tasks->operators[row].device;

    for (; row < tasks->n_operators && tasks->operators[row].device == device; row++) {
      const AscendKernel *kernel = tasks->operators[row].kernel;
      if (kernel->type != NULL && g_strcmp0 (kernel->core, "COMMUNICATION") != 0)
        profpipe_tally_add_interned (tally, kernel->type,
                                     kernel->core != NULL ? kernel->core : "N/A",
                                     tasks->operators[row].duration);
    }
    add_device (table, device, tally);
  }
  return profpipe_table_get_n_rows (table) > 0 ? g_steal_pointer (&table) : NULL;
}

ProfpipeTable *
ascend_tabulate_calls (ProfpipeTally *calls)
{
  if (profpipe_tally_get_length (calls) == 0)
    return NULL;

  g_autoptr (GString) line = g_string_new (NULL);
  ProfpipeTable *table = profpipe_table_new (
      "api_statistic", (const char *[]){ "Device_id", "Level", "API Name", "Time(us)", "Count",
                                         "Avg(us)", "Min(us)", "Max(us)", "Variance", NULL });
  for (guint32 i = 0; i < profpipe_tally_get_length (calls); i++) {
    const char *name = NULL, *level = NULL;
    gint64 count = 0, least = 0, most = 0;
    gint64 total = profpipe_tally_get (calls, i, &name, &level, &count);
    double deviation = profpipe_tally_get_spread (calls, i, &least, &most) / 1000;
    const char *mark = strchr (name, '@');

    ascend_append_cell (g_string_assign (line, "host"), level);
    ascend_append_cell (line, mark != NULL ? mark + 1 : name);
    append_time (line, total);
    profpipe_append_integer (g_string_append_c (line, ','), count);
    ascend_append_thousandths (g_string_append_c (line, ','),
                               (double) total / 1000 / (double) count);
    append_time (line, least);
    append_time (line, most);
    /* The variance is that of the population. */
    ascend_append_thousandths (g_string_append_c (line, ','),
                               deviation * deviation * (double) (count - 1) / (double) count);
    profpipe_table_add_line (table, line->str, line->len);
  }
  return table;
}
