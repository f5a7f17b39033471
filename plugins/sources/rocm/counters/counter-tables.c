/* SPDX-License-Identifier: Apache-2.0 */
/* Counters and metrics as tables: by dispatch, by kernel, and as the use of each hardware unit. */
#include "hardware.h"
#include "keyed-list.h"
#include "metrics.h"
#include "readers/row.h"

/* The percentages that tell how busy a unit was. */
static const struct {
  const char *metric, *unit;
  gboolean is_rest; /* the unit's ratio is what the metric lacks */
} units[] = {
  { "VALUBusy", "vector", FALSE },
  { "SALUBusy", "scalar", FALSE },
  { "MfmaUtil", "matrix", FALSE },
  { "MemUnitBusy", "load", FALSE },
  { "L2Util", "cache", FALSE },
  { "LDSBankConflict", "bank-conflict", FALSE },
  { "VALUUtilization", "divergence", TRUE },
};

typedef struct {
  guint32 name;
  gint64 duration; /* -1 if no dispatch is timed */
  const RocmDispatch **dispatches;
  guint n_dispatches;
} Kernel;

static guint
hash_kernel (gconstpointer item)
{
  return ((const Kernel *) item)->name;
}

static gboolean
is_same_kernel (gconstpointer a, gconstpointer b)
{
  return hash_kernel (a) == hash_kernel (b);
}

static KeyedList
group_by_name (RocmCounters *counters)
{
  KeyedList kernels = keyed_list_make (hash_kernel, is_same_kernel);

  for (guint i = 0; i < counters->dispatches.length; i++) {
    RocmDispatch *dispatch = counters->dispatches.items[i];
    Kernel *kernel = keyed_list_obtain (&kernels, &(Kernel){ dispatch->kernel.name, -1, NULL, 0 },
                                        sizeof *kernel);
    gint64 duration = rocm_dispatch_get_duration (dispatch);

    profpipe_storage_append (kernel->dispatches, kernel->n_dispatches, dispatch);
    if (duration >= 0 &&
        __builtin_add_overflow (MAX (kernel->duration, 0), duration, &kernel->duration))
      kernel->duration = G_MAXINT64;
  }
  keyed_list_sort (&kernels, offsetof (Kernel, duration));
  return kernels;
}

/* Over the dispatches that have the counter. */
static double
mean_of (const Kernel *kernel, guint counter, gboolean by_time)
{
  double sum = 0, weights = 0;

  for (guint i = 0; i < kernel->n_dispatches; i++) {
    const RocmDispatch *dispatch = kernel->dispatches[i];
    double value = rocm_dispatch_get_value (dispatch, counter).sum;
    double weight = by_time ? (double) MAX (rocm_dispatch_get_duration (dispatch), 1) : 1;

    if (!isnan (value)) {
      sum += value * weight;
      weights += weight;
    }
  }
  return weights > 0 ? sum / weights : NAN;
}

/* Metrics come before the counters, of which there may be hundreds. */
static GArray *
order_counters (RocmCounters *counters)
{
  GArray *order = g_array_new (FALSE, FALSE, sizeof (guint));

  for (int wants_metrics = TRUE; wants_metrics >= FALSE; wants_metrics--)
    for (guint i = 0; i < counters->names->len; i++)
      if (rocm_is_metric (counters->names->pdata[i]) == wants_metrics)
        g_array_append_val (order, i);
  return order;
}

static ProfpipeTable *
begin_table (const char *name, const char *const *first_columns, RocmCounters *counters,
             GArray *order)
{
  g_autoptr (GPtrArray) columns = rocm_row_new ();

  for (const char *const *column = first_columns; *column != NULL; column++)
    rocm_row_put_text (columns, *column);
  for (guint i = 0; i < order->len; i++)
    rocm_row_put_text (columns, counters->names->pdata[g_array_index (order, guint, i)]);
  return profpipe_table_new (name, (const char *const *) columns->pdata);
}

static gint64
product_of (const gint64 size[3])
{
  gint64 product = size[0];

  for (int i = 1; i < 3; i++)
    if (size[i] >= 0 && __builtin_mul_overflow (product, size[i], &product))
      return -1;
  return product;
}

static ProfpipeTable *
tabulate_dispatches (RocmRecording *recording, GArray *order)
{
  RocmCounters *counters = recording->counters;
  ProfpipeTable *table =
      begin_table ("dispatch_counters",
                   (const char *[]){ "Name", "Dispatch_Id", "Agent_Id", "Grid_Size",
                                     "Workgroup_Size", "DurationNs", NULL },
                   counters, order);
  g_autoptr (GPtrArray) row = rocm_row_new ();

  for (guint i = 0; i < counters->dispatches.length; i++) {
    const RocmDispatch *dispatch = counters->dispatches.items[i];

    rocm_row_put_text (row,
                       profpipe_segment_get_string (recording->segment, dispatch->kernel.name));
    rocm_row_put_count (row, dispatch->kernel.dispatch);
    rocm_row_put_count (row, dispatch->kernel.device);
    rocm_row_put_count (row, product_of (dispatch->kernel.grid));
    rocm_row_put_count (row, product_of (dispatch->kernel.workgroup));
    rocm_row_put_count (row, rocm_dispatch_get_duration (dispatch));
    for (guint j = 0; j < order->len; j++)
      rocm_row_put_real (row,
                         rocm_dispatch_get_value (dispatch, g_array_index (order, guint, j)).sum);
    rocm_row_finish (row, table);
  }
  return table;
}

static ProfpipeTable *
tabulate_kernels (RocmRecording *recording, const KeyedList *kernels, GArray *order)
{
  ProfpipeTable *table =
      begin_table ("kernel_counters", (const char *[]){ "Name", "Calls", "TotalDurationNs", NULL },
                   recording->counters, order);
  g_autoptr (GPtrArray) row = rocm_row_new ();

  for (guint i = 0; i < kernels->length; i++) {
    const Kernel *kernel = kernels->items[i];

    rocm_row_put_text (row, profpipe_segment_get_string (recording->segment, kernel->name));
    rocm_row_put_count (row, kernel->n_dispatches);
    rocm_row_put_count (row, kernel->duration);
    for (guint j = 0; j < order->len; j++)
      rocm_row_put_real (row, mean_of (kernel, g_array_index (order, guint, j), FALSE));
    rocm_row_finish (row, table);
  }
  return table;
}

static ProfpipeTable *
tabulate_units (RocmRecording *recording, const KeyedList *kernels)
{
  ProfpipeTable *table = profpipe_table_new_known (PROFPIPE_TABLE_UNIT_USE);

  for (guint i = 0; i < kernels->length; i++)
    for (gsize j = 0; j < G_N_ELEMENTS (units); j++) {
      const Kernel *kernel = kernels->items[i];
      int metric = rocm_counters_find (recording->counters, units[j].metric);
      double percentage = metric >= 0 ? mean_of (kernel, (guint) metric, TRUE) : NAN;

      if (isnan (percentage))
        continue;
      if (units[j].is_rest)
        percentage = 100 - percentage;
      hardware_add_unit_use (
          table, &(UnitUse){
                     .name = profpipe_segment_get_string (recording->segment, kernel->name),
                     .unit = units[j].unit,
                     .calls = kernel->n_dispatches,
                     .duration = MAX (kernel->duration, 0),
                     .ratio = CLAMP (percentage / 100, 0, 1),
                 });
    }
  return table;
}

void
rocm_add_counter_tables (RocmRecording *recording)
{
  g_autoptr (GArray) order = order_counters (recording->counters);
  g_auto (KeyedList) kernels = group_by_name (recording->counters);
  g_autoptr (ProfpipeTable) by_kernel = tabulate_kernels (recording, &kernels, order);
  g_autoptr (ProfpipeTable) by_dispatch = tabulate_dispatches (recording, order);
  g_autoptr (ProfpipeTable) unit_use = tabulate_units (recording, &kernels);

  for (guint i = 0; i < kernels.length; i++)
    profpipe_storage_free ((gpointer) ((Kernel *) kernels.items[i])->dispatches);
  profpipe_context_add (recording->context, ROCM_PRODUCT_COUNTERS, by_kernel);
  profpipe_context_add (recording->context, ROCM_PRODUCT_COUNTERS, by_dispatch);
  profpipe_context_add (recording->context, PROFPIPE_PRODUCT_TABLES, by_kernel);
  profpipe_context_add (recording->context, PROFPIPE_PRODUCT_TABLES, by_dispatch);
  if (profpipe_table_get_n_rows (unit_use) > 0)
    profpipe_context_add (recording->context, PROFPIPE_PRODUCT_TABLES, unit_use);
}
