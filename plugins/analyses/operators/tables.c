/* SPDX-License-Identifier: Apache-2.0 */
/* The tables of operators, categories and peaks, and how much of the time they cover. */
#include <string.h>

#include "study.h"

#define MOST_LISTED 50
#define LONGEST_LISTED_TEXT 300
#define GIGA_PER_TERA 1000

double
round_figure (double figure)
{
  if (!isfinite (figure) || figure < 1e-12)
    return figure;

  double scale = pow (10, MAX (3 - floor (log10 (figure)), 0));
  return round (figure * scale) / scale;
}

static void
list_row (ProfpipeTable *table, ProfpipeCursor *cursor, JsonObject *item)
{
  const char *const *columns = profpipe_table_get_columns (table);

  for (int i = 0; columns[i] != NULL; i++) {
    ProfpipeColumnType type = profpipe_table_get_column_type (table, i);
    gint64 integer = 0;
    double real = 0;

    if (type == PROFPIPE_COLUMN_TEXT) {
      g_autofree char *text = shorten (profpipe_cursor_get_text (cursor, i), LONGEST_LISTED_TEXT);
      member_set_text (item, columns[i], text);
    } else if (type == PROFPIPE_COLUMN_REAL && profpipe_cursor_get_real (cursor, i, &real)) {
      json_object_set_double_member (item, columns[i], real);
    } else if (profpipe_cursor_get_integer (cursor, i, &integer)) {
      json_object_set_int_member (item, columns[i], integer);
    }
  }
}

char *
shorten (const char *text, glong most)
{
  if (g_utf8_strlen (text, -1) <= most)
    return g_strdup (text);

  g_autofree char *start = g_utf8_substring (text, 0, most - 1);
  return g_strconcat (start, "…", NULL);
}

void
study_list (Study *self, ProfpipeTable *table, const guint32 *rows, guint n_rows,
            const char *member)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  JsonArray *list = member_add_array (self->summary, member);

  for (guint32 i = 0; i < n_rows && profpipe_cursor_seek (cursor, rows != NULL ? rows[i] : i); i++)
    list_row (table, cursor, member_append_object (list));
}

void
study_publish (Study *self, ProfpipeTable *table, const char *title, const char *member,
               guint most_rows)
{
  if (profpipe_table_get_n_rows (table) == 0)
    return;
  profpipe_table_set_title (table, title);
  profpipe_context_add (self->context, PROFPIPE_PRODUCT_TABLES, table);
  if (member != NULL)
    study_list (self, table, NULL, most_rows, member);
}

static void
put_group (Row row, const Group *group, GString *shapes, GString *types)
{
  const char *arguments = group->texts[TEXT_ARGUMENTS];
  double rate = (double) group->calls / (double) group->total / GIGA_PER_TERA;
  gboolean has_cost = !isnan (group->flops) || !isnan (group->bytes);

  group_describe_inputs (group, shapes, types);
  row_put_text (&row, group->name);
  row_put_text (&row, shapes->str);
  row_put_text (&row, types->str);
  row_put_integer (&row, group->calls);
  row_put_integer (&row, group->total);
  row_put_integer (&row, isnan (group->flops) ? G_MININT64 : (gint64) group->flops);
  row_put_integer (&row, isnan (group->bytes) ? G_MININT64 : (gint64) group->bytes);
  row_put_real (&row, group->flops * rate);
  row_put_real (&row, group->bytes * rate);
  row_put_text (&row, group->bound);
  row_put_real (&row, group_get_efficiency (group));
  row_put_text (&row, kernel_class_get_name (group->category));
  row_put_integer (&row, has_cost ? group->estimated : G_MININT64);
  row_put_text (&row,
                arguments != NULL && arguments[strspn (arguments, ";")] != '\0' ? arguments : NULL);
  row_put_text (&row, group->precision >= 0 ? precision_get_name (group->precision) : NULL);
  row_put_text (&row, group->peaks != NULL ? group->peaks->model : NULL);
  row_put_text (&row, profpipe_event_get_name (group->longest));
  row_put_integer (&row, profpipe_event_get_start (group->longest));
}

static void
add_operators (Study *self)
{
  g_autoptr (ProfpipeTable) table = profpipe_table_new_known (PROFPIPE_TABLE_OPERATOR_STATS);
  profpipe_autostorage gpointer *sorted = keyed_list_rank (&self->groups, offsetof (Group, total));
  g_autoptr (GString) shapes = g_string_new (NULL);
  g_autoptr (GString) types = g_string_new (NULL);

  for (guint i = 0; i < self->groups.length; i++)
    put_group (row_begin (table), sorted[i], shapes, types);
  study_publish (self, table, "Operators by shape", "operators", MOST_LISTED);
  if (self->groups.length > 0)
    profpipe_context_add (self->context, PROFPIPE_TABLE_OPERATOR_STATS, table);
}

static void
add_categories (Study *self)
{
  g_autoptr (ProfpipeTable) table = profpipe_table_new_known (PROFPIPE_TABLE_CATEGORY_STATS);
  gint64 counts[N_CATEGORIES] = { 0 }, falling[N_CATEGORIES] = { 0 };
  guint32 order[N_CATEGORIES];
  double all = 0;

  for (const Device *device = self->devices; device < self->devices + self->n_devices; device++)
    for (gsize i = 0; i < device->n_work; i++) {
      guint category = device->work[i].category;
      gint64 duration = profpipe_event_get_duration (device->events[i]);

      counts[category]++;
      falling[category] = -add_capped (-falling[category], duration);
      all += (double) duration;
    }
  for (guint32 i = 0; i < N_CATEGORIES; i++)
    order[i] = i;
  profpipe_sort_rows (order, N_CATEGORIES, falling);
  for (guint i = 0; i < N_CATEGORIES; i++) {
    if (counts[order[i]] == 0)
      continue;

    Row row = row_begin (table);
    row_put_text (&row, kernel_class_get_name (order[i]));
    row_put_integer (&row, counts[order[i]]);
    row_put_integer (&row, -falling[order[i]]);
    row_put_real (&row, (double) -falling[order[i]] / all);
  }
  study_publish (self, table, "Device time by category", "categories", N_CATEGORIES);
}

static void
put_peaks (Row row, const Peaks *peaks, int precision)
{
  row_put_text (&row, peaks->model);
  row_put_text (&row, precision_get_name (precision));
  row_put_real (&row, peaks->flops[precision] / GIGA_PER_TERA);
  row_put_real (&row, peaks->reachable[precision] / GIGA_PER_TERA);
  row_put_real (&row, peaks->bytes / GIGA_PER_TERA);
  row_put_text (&row, peaks->source);
  row_put_real (&row, peaks->link);
}

static void
add_peaks (Study *self)
{
  g_autoptr (ProfpipeTable) table = profpipe_table_new_known (PROFPIPE_TABLE_DEVICE_PEAKS);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (const Device *device = self->devices; device < self->devices + self->n_devices; device++) {
    if (device->peaks == NULL || !g_hash_table_add (seen, (gpointer) device->peaks))
      continue;
    for (int i = 0; i < N_PRECISIONS; i++)
      if (!isnan (device->peaks->flops[i]))
        put_peaks (row_begin (table), device->peaks, i);
  }
  study_publish (self, table, "Peaks of the devices", "peaks", MOST_LISTED);
}

static void
tell_unknown_device (Study *self)
{
  for (const Device *device = self->devices; device < self->devices + self->n_devices; device++) {
    const char *name = profpipe_device_get_fact (device->object, PROFPIPE_DEVICE_FACT_NAME);

    if (device->peaks != NULL && !isnan (device->peaks->bytes))
      continue;

    g_autofree char *shown = shorten (name != NULL ? name : "the device", MOST_LISTED);
    g_autofree char *reason = g_strdup_printf (
        "the peaks of %s are not known, so operators have rates but no efficiency; give "
        "--set operators.peak-tflops=N --set operators.peak-terabytes=N, or a file of peaks",
        shown);
    profpipe_findings_skip (self->findings, "roofline", reason);
    return;
  }
}

static void
add_coverage (Study *self)
{
  JsonObject *object = member_add_object (self->summary, "coverage");
  gint64 all = 0, covered = 0, estimated = 0, unknown = 0, shapeless = 0, bare = 0;

  for (guint i = 0; i < self->groups.length; i++) {
    const Group *group = self->groups.items[i];
    gint64 *part = !isnan (group->flops) || !isnan (group->bytes) ? &covered
                   : group->texts[TEXT_SHAPES] != NULL            ? &unknown
                   : group->is_operator                           ? &shapeless
                                                                  : &bare;

    all = add_capped (all, group->total);
    *part = add_capped (*part, group->total);
    if (part == &covered && group->estimated)
      estimated = add_capped (estimated, group->total);
  }
  json_object_set_int_member (object, "total_ns", all);
  json_object_set_int_member (object, "covered_ns", covered);
  member_set_ratio (object, "covered_share", (double) covered, (double) all);
  json_object_set_int_member (object, "estimated_ns", estimated);
  json_object_set_int_member (object, "no_formula_ns", unknown);
  json_object_set_int_member (object, "no_shapes_ns", shapeless);
  json_object_set_int_member (object, "no_operator_ns", bare);

  if (covered > 0)
    tell_unknown_device (self);
  if (covered == 0 && unknown == 0)
    profpipe_findings_skip (
        self->findings, "roofline",
        "the capture has no shapes. Record with record_shapes=True in PyTorch's profiler, and on "
        "Ascend at profiler_level Level1 or above; rocprofv3 records none");
  else if ((double) bare + (double) shapeless > (double) all / 2)
    profpipe_findings_skip (self->findings, "roofline",
                            "most device time has no operator with shapes, as under graph replay; "
                            "record a step without graphs to rate it");
}

void
tabulate_operators (Study *self)
{
  add_coverage (self);
  add_categories (self);
  add_operators (self);
  add_peaks (self);
}
