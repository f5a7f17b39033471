/* SPDX-License-Identifier: Apache-2.0 */
/* The tables that are known, in the order in which they are offered. Others are shown as they are.
 */
#include "catalogue.h"

#include "members.h"
#include "modules.h"

#include <glib/gi18n.h>

#define MAX_SHOWN 10

typedef struct {
  const char *key, *title;
} Part;

static const Part idle_causes[] = {
  { "host_ns", N_ ("Host too slow") },
  { "input_ns", N_ ("Waiting for input") },
  { "synchronisation_ns", N_ ("Synchronisation") },
  { "kernel_gap_ns", N_ ("Between kernels") },
  { "other_ns", N_ ("Held up after launch") },
  { "unknown_ns", N_ ("Unknown") },
  { NULL, NULL },
};

static const Part path_parts[] = {
  { "compute_ns", N_ ("Compute") },
  { "communication_ns", N_ ("Communication") },
  { "copy_ns", N_ ("Copy") },
  { "host_ns", N_ ("Host") },
  { "launch_delay_ns", N_ ("Launch delay") },
  { "kernel_gap_ns", N_ ("Between kernels") },
  { NULL, NULL },
};

typedef struct {
  const char *name, *title, *note, *order;
  const char *parent, *member; /* of its list in the summary, if it is there */
  const Part *parts;           /* if that is no list, but an object with the parts of a time */
  gboolean of_device;          /* each device has its own */
  Column columns[MAX_SHOWN + 1];
} Form;

/* clang-format off */
static const Form forms[] = {
  {
    .name = "ranks",
    .title = N_ ("Ranks"),
    .note = N_ ("Times are summed over the steps. Own time is a step less its waiting."),
    .member = "ranks",
    .columns = {
      { "rank", N_ ("Rank"), CELL_NUMBER, 0 },
      { "capture", N_ ("Capture"), CELL_TEXT, 0 },
      { "stage", N_ ("Stage"), CELL_NUMBER, 760 },
      { "extra_own_ns", N_ ("Extra Own Time"), CELL_DURATION, 0 },
      { "compute_ns", N_ ("Compute"), CELL_DURATION, 480 },
      { "host_ns", N_ ("Host"), CELL_DURATION, 580 },
      { "input_ns", N_ ("Input"), CELL_DURATION, 860 },
      { "waiting_ns", N_ ("Waiting"), CELL_DURATION, 680 },
      { "came_last", N_ ("Came Last"), CELL_COUNT, 960 },
    },
  },
  {
    .name = "kernel_stats",
    .title = N_ ("Kernels"),
    .order = "total_duration_ns",
    .columns = {
      { "name", N_ ("Name"), CELL_TEXT, 0 },
      { "total_duration_ns", N_ ("Total"), CELL_DURATION, 0 },
      { "percentage", N_ ("Share"), CELL_SHARE, 460 },
      { "calls", N_ ("Calls"), CELL_COUNT, 0 },
      { "average_ns", N_ ("Average"), CELL_DURATION, 560 },
      { "min_ns", N_ ("Shortest"), CELL_DURATION, 760 },
      { "max_ns", N_ ("Longest"), CELL_DURATION, 660 },
      { "std_dev", N_ ("Deviation"), CELL_DURATION, 860 },
    },
  },
  {
    .name = "operator_stats",
    .title = N_ ("Operators"),
    .note = N_ ("Device time by operator and shape. Efficiency is the share of the roofline."),
    .order = "total_duration_ns",
    .columns = {
      { "name", N_ ("Operator"), CELL_TEXT, 0 },
      { "input_shapes", N_ ("Shapes"), CELL_TEXT, 480 },
      { "total_duration_ns", N_ ("Total"), CELL_DURATION, 0 },
      { "calls", N_ ("Calls"), CELL_COUNT, 580 },
      { "tflops_per_second", N_ ("TFLOP/s"), CELL_REAL, 680 },
      { "terabytes_per_second", N_ ("TB/s"), CELL_REAL, 860 },
      { "bound", N_ ("Bound"), CELL_TEXT, 780 },
      { "efficiency", N_ ("Efficiency"), CELL_SHARE, 0 },
      { "input_types", N_ ("Types"), CELL_TEXT, 1100 },
      { "estimated", N_ ("Estimated"), CELL_COUNT, 1000 },
    },
  },
  {
    .name = "modules",
    .title = N_ ("Modules"),
    .note = N_ ("Device time by the module in which it was launched."),
    .order = "total_ns",
    .columns = {
      { "module", N_ ("Module"), CELL_TEXT, 0 },
      { "total_ns", N_ ("Total"), CELL_DURATION, 0 },
      { "own_ns", N_ ("Own"), CELL_DURATION, 460 },
      { "calls", N_ ("Calls"), CELL_COUNT, 560 },
      { "forward_ns", N_ ("Forward"), CELL_DURATION, 660 },
      { "backward_ns", N_ ("Backward"), CELL_DURATION, 760 },
      { "recomputed_ns", N_ ("Recomputed"), CELL_DURATION, 860 },
    },
  },
  {
    .name = "category_stats",
    .title = N_ ("Kinds of Work"),
    .order = "total_duration_ns",
    .columns = {
      { "category", N_ ("Kind"), CELL_TEXT, 0 },
      { "total_duration_ns", N_ ("Total"), CELL_DURATION, 0 },
      { "share", N_ ("Share"), CELL_SHARE, 0 },
      { "kernels", N_ ("Kernels"), CELL_COUNT, 460 },
    },
  },
  {
    .name = "annotation_stats",
    .title = N_ ("Annotations"),
    .note = N_ ("Device time by the range in which it was launched."),
    .order = "total_duration_ns",
    .columns = {
      { "name", N_ ("Annotation"), CELL_TEXT, 0 },
      { "total_duration_ns", N_ ("Total"), CELL_DURATION, 0 },
      { "self_duration_ns", N_ ("Own"), CELL_DURATION, 460 },
      { "calls", N_ ("Calls"), CELL_COUNT, 0 },
    },
  },
  {
    .name = "collective_stats",
    .title = N_ ("Collectives"),
    .note = N_ ("A bandwidth whose basis includes waiting is a lower bound."),
    .order = "total_duration_ns",
    .columns = {
      { "collective", N_ ("Collective"), CELL_TEXT, 0 },
      { "group", N_ ("Group"), CELL_TEXT, 560 },
      { "ranks", N_ ("Ranks"), CELL_COUNT, 760 },
      { "bytes", N_ ("Size"), CELL_BYTES, 0 },
      { "calls", N_ ("Calls"), CELL_COUNT, 660 },
      { "total_duration_ns", N_ ("Total"), CELL_DURATION, 0 },
      { "bus_gigabytes_per_second", N_ ("Bus GB/s"), CELL_REAL, 460 },
      { "waiting_ns", N_ ("Waiting"), CELL_DURATION, 960 },
      { "parallelism", N_ ("Parallelism"), CELL_TEXT, 1060 },
      { "basis", N_ ("Basis"), CELL_TEXT, 860 },
    },
  },
  {
    .name = "pipeline",
    .title = N_ ("Pipeline Stages"),
    .member = "pipeline",
    .columns = {
      { "stage", N_ ("Stage"), CELL_NUMBER, 0 },
      { "ranks", N_ ("Ranks"), CELL_TEXT, 0 },
      { "compute_ns", N_ ("Compute"), CELL_DURATION, 0 },
      { "bubble_ns", N_ ("Bubble"), CELL_DURATION, 0 },
    },
  },
  {
    .name = "idle_causes",
    .title = N_ ("Idle Time by Cause"),
    .parent = "idle",
    .member = "causes",
    .parts = idle_causes,
    .order = "total_ns",
    .of_device = TRUE,
    .columns = {
      { "part", N_ ("Cause"), CELL_TEXT, 0 },
      { "total_ns", N_ ("Total"), CELL_DURATION, 0 },
      { "share", N_ ("Share"), CELL_SHARE, 0 },
    },
  },
  {
    .name = "top_gaps",
    .title = N_ ("Idle Gaps"),
    .note = N_ ("The longest pauses of the device."),
    .parent = "idle",
    .member = "top_gaps",
    .order = "duration_ns",
    .of_device = TRUE,
    .columns = {
      { "start_ns", N_ ("Start"), CELL_MOMENT, 460 },
      { "duration_ns", N_ ("Length"), CELL_DURATION, 0 },
      { "cause", N_ ("Cause"), CELL_TEXT, 0 },
      { "operator", N_ ("Operator"), CELL_TEXT, 0 },
      { "source", N_ ("Source Line"), CELL_TEXT, 640 },
      { "next_kernel", N_ ("Next Kernel"), CELL_TEXT, 860 },
    },
  },
  {
    .name = "top_places",
    .title = N_ ("Idle Time by Place"),
    .note = N_ ("What the host ran while the device waited for it."),
    .parent = "idle",
    .member = "top_places",
    .order = "total_ns",
    .of_device = TRUE,
    .columns = {
      { "operator", N_ ("Operator"), CELL_TEXT, 0 },
      { "call", N_ ("Call"), CELL_TEXT, 700 },
      { "source", N_ ("Source Line"), CELL_TEXT, 0 },
      { "total_ns", N_ ("Total"), CELL_DURATION, 0 },
      { "gaps", N_ ("Gaps"), CELL_COUNT, 460 },
    },
  },
  {
    .name = "path_parts",
    .title = N_ ("Critical Path"),
    .note = N_ ("The chain of work that makes the median step as long as it is."),
    .member = "critical_path",
    .parts = path_parts,
    .order = "total_ns",
    .of_device = TRUE,
    .columns = {
      { "part", N_ ("Part"), CELL_TEXT, 0 },
      { "total_ns", N_ ("Total"), CELL_DURATION, 0 },
      { "share", N_ ("Share"), CELL_SHARE, 0 },
    },
  },
  {
    .name = "critical_path",
    .title = N_ ("Kernels on the Critical Path"),
    .parent = "critical_path",
    .member = "top",
    .order = "total_ns",
    .of_device = TRUE,
    .columns = {
      { "name", N_ ("Name"), CELL_TEXT, 0 },
      { "total_ns", N_ ("Total"), CELL_DURATION, 0 },
      { "calls", N_ ("Calls"), CELL_COUNT, 0 },
      { "max_ns", N_ ("Longest"), CELL_DURATION, 460 },
    },
  },
  {
    .name = "waits",
    .title = N_ ("Waits for Ranks"),
    .member = "waits",
    .order = "total_ns",
    .of_device = TRUE,
    .columns = {
      { "rank", N_ ("Peer"), CELL_NUMBER, 0 },
      { "waits", N_ ("Waits"), CELL_COUNT, 0 },
      { "total_ns", N_ ("Total"), CELL_DURATION, 0 },
      { "exposed_ns", N_ ("Exposed"), CELL_DURATION, 0 },
    },
  },
  {
    .name = "links",
    .title = N_ ("Links"),
    .parent = "links",
    .member = "top",
    .order = "total_ns",
    .of_device = TRUE,
    .columns = {
      { "peer", N_ ("Peer"), CELL_NUMBER, 0 },
      { "transport", N_ ("Transport"), CELL_TEXT, 0 },
      { "transfers", N_ ("Transfers"), CELL_COUNT, 560 },
      { "bytes", N_ ("Size"), CELL_BYTES, 460 },
      { "total_ns", N_ ("Total"), CELL_DURATION, 0 },
      { "gigabytes_per_second", N_ ("GB/s"), CELL_REAL, 0 },
    },
  },
  {
    .name = "step_rates",
    .title = N_ ("Rates by Step"),
    .columns = {
      { "step", N_ ("Step"), CELL_NUMBER, 0 },
      { "rank", N_ ("Rank"), CELL_NUMBER, 660 },
      { "device", N_ ("Device"), CELL_NUMBER, 560 },
      { "phase", N_ ("Phase"), CELL_TEXT, 460 },
      { "duration_ns", N_ ("Length"), CELL_DURATION, 0 },
      { "flop_utilisation", N_ ("FLOP Utilisation"), CELL_SHARE, 0 },
      { "covered", N_ ("Covered"), CELL_SHARE, 760 },
      { "tokens_per_second", N_ ("Tokens/s"), CELL_REAL, 460 },
    },
  },
  {
    .name = "phase_rates",
    .title = N_ ("Rates by Phase"),
    .columns = {
      { "phase", N_ ("Phase"), CELL_TEXT, 0 },
      { "steps", N_ ("Steps"), CELL_COUNT, 460 },
      { "tokens", N_ ("Tokens"), CELL_COUNT, 560 },
      { "duration_ns", N_ ("Total"), CELL_DURATION, 0 },
      { "tokens_per_second", N_ ("Tokens/s"), CELL_REAL, 0 },
    },
  },
  {
    .name = "device_peaks",
    .title = N_ ("Device Peaks"),
    .columns = {
      { "device_model", N_ ("Device"), CELL_TEXT, 460 },
      { "precision", N_ ("Precision"), CELL_TEXT, 0 },
      { "peak_tflops_per_second", N_ ("Peak TFLOP/s"), CELL_REAL, 600 },
      { "reachable_tflops_per_second", N_ ("Reachable"), CELL_REAL, 0 },
      { "terabytes_per_second", N_ ("TB/s"), CELL_REAL, 0 },
      { "source", N_ ("Source"), CELL_TEXT, 760 },
    },
  },
};
/* clang-format on */

static Table *
find (GPtrArray *tables, const char *name)
{
  for (guint i = 0; i < tables->len; i++)
    if (g_str_equal (((Table *) tables->pdata[i])->name, name))
      return tables->pdata[i];
  return NULL;
}

const Table *
catalogue_find (GPtrArray *tables, const char *name)
{
  return find (tables, name);
}

static gboolean
has_cells (const Table *table, const Column *column)
{
  int place = table_find_column (table, column->key);

  for (guint i = 0; place >= 0 && i < table_count_rows (table); i++) {
    const Cell *cell = &table_get_row (table, i)->cells[place];

    if (column->kind == CELL_TEXT ? cell->text != NULL : cell_has_number (cell))
      return TRUE;
  }
  return FALSE;
}

static void
apply_form (Table *table, const Form *form)
{
  table->title = _ (form->title);
  table->note = form->note != NULL ? _ (form->note) : NULL;
  table->order = form->order;
  for (const Column *column = form->columns; column->key != NULL; column++) {
    Column shown = { column->key, _ (column->title), column->kind, column->least_width };

    if (has_cells (table, column))
      g_array_append_val (table->shown, shown);
  }
}

static GPtrArray *
list_parts (JsonObject *times, const Part *parts)
{
  GPtrArray *rows = g_ptr_array_new_with_free_func ((GDestroyNotify) json_object_unref);
  double whole = 0;

  for (const Part *part = parts; part->key != NULL; part++)
    whole += MAX (profpipe_member_get_real (times, part->key, 0), 0);
  for (const Part *part = parts; part->key != NULL; part++) {
    gint64 time = profpipe_member_get_integer (times, part->key, 0);

    if (time <= 0)
      continue;

    JsonObject *row = json_object_new ();
    json_object_set_string_member (row, "part", _ (part->title));
    json_object_set_int_member (row, "total_ns", time);
    json_object_set_double_member (row, "share", (double) time / whole);
    g_ptr_array_add (rows, row);
  }
  return rows;
}

static Table *
make_list (JsonObject *members, const Form *form)
{
  JsonObject *parent =
      form->parent != NULL ? profpipe_member_get_object (members, form->parent) : members;
  g_autoptr (GPtrArray) objects =
      form->parts != NULL
          ? list_parts (profpipe_member_get_object (parent, form->member), form->parts)
          : member_list_objects (parent, form->member);
  Table *table = table_new_from_objects (form->name, objects);

  apply_form (table, form);
  return table;
}

/* Returns the place after them. */
static guint
insert_lists (GPtrArray *tables, guint place, JsonObject *summary, const Form *form)
{
  g_autoptr (GPtrArray) others = member_list_objects (summary, "device_details");
  Table *table = make_list (summary, form);

  g_ptr_array_insert (tables, (int) place++, table);
  if (!form->of_device)
    return place;
  table->device = profpipe_member_get_object (summary, "device");
  for (guint i = 0; i < others->len; i++) {
    table = make_list (others->pdata[i], form);
    table->device = others->pdata[i];
    g_ptr_array_insert (tables, (int) place++, table);
  }
  return place;
}

void
catalogue_complete (GPtrArray *tables, JsonObject *summary)
{
  const Table *modules = find (tables, PROFPIPE_TABLE_MODULE_STATS);
  guint n_known = 0, place = 0;

  if (modules != NULL)
    g_ptr_array_insert (tables, 0, modules_make_tree (modules));
  for (const Form *form = forms; form < forms + G_N_ELEMENTS (forms); form++) {
    Table *table = form->member == NULL ? find (tables, form->name) : NULL;

    if (form->member != NULL)
      n_known = insert_lists (tables, n_known, summary, form);
    if (table == NULL || !g_ptr_array_find (tables, table, &place))
      continue;
    apply_form (table, form);
    g_ptr_array_insert (tables, (int) n_known++, g_ptr_array_steal_index (tables, place));
  }
  for (guint i = n_known; i < tables->len; i++) {
    Table *table = tables->pdata[i];

    if (table != modules && !g_str_equal (table->name, "rank_steps") &&
        !g_str_equal (table->name, "job_timeline"))
      g_array_append_vals (table->shown, table->columns->data, table->columns->len);
  }
}
