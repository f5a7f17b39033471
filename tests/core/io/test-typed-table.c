/* SPDX-License-Identifier: Apache-2.0 */

#include <math.h>

#include "reading.h"

static const char *
show_row (ProfpipeTable *table, guint32 row)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  g_autoptr (GString) line = g_string_new (NULL);

  g_assert_true (profpipe_cursor_seek (cursor, row));
  profpipe_cursor_append_csv (cursor, line, (const int[]){ 0, 1, 2, 3 }, 4);
  return test_format ("%s", line->str);
}

static void
test_cells (void)
{
  g_autoptr (ProfpipeTable) table = profpipe_table_new_typed ("operators", "Operators");
  int name = profpipe_table_add_column (table, "name", PROFPIPE_COLUMN_TEXT);
  int time = profpipe_table_add_column (table, "time_ns", PROFPIPE_COLUMN_NANOSECONDS);
  int share = profpipe_table_add_column (table, "share", PROFPIPE_COLUMN_REAL);

  for (gint64 row = 0; row < 100; row++) {
    profpipe_table_begin_row (table);
    profpipe_table_set_text (table, name, "=a,b");
    profpipe_table_set_integer (table, time, G_MAXINT64 - row);
    profpipe_table_set_real (table, share, row > 0 ? 0.25 : INFINITY);
  }
  profpipe_table_add_column (table, "late", PROFPIPE_COLUMN_INTEGER);
  profpipe_table_add_row (table, (const char *[]){ "007", "", "2", "-3", NULL });
  g_assert_true (profpipe_table_check (table, NULL));

  g_autoptr (ProfpipeTable) subset =
      profpipe_table_new_subset (table, (const guint32[]){ 100, 0, 99 }, 3);
  g_clear_object (&table);
  g_assert_cmpstr (profpipe_table_get_title (subset), ==, "Operators");
  g_assert_cmpstr (show_row (subset, 0), ==, "007,,2.0,-3");
  g_assert_cmpstr (show_row (subset, 1), ==, "\"'=a,b\",9223372036854775807,,");
  g_assert_cmpstr (show_row (subset, 2), ==, "\"'=a,b\",9223372036854775708,0.25,");

  const gint64 times[] = { G_MININT64, G_MAXINT64, G_MAXINT64 - 99 };
  g_autoptr (GBytes) numbers = profpipe_table_dup_numbers (subset, time);
  g_assert_cmpmem (g_bytes_get_data (numbers, NULL), g_bytes_get_size (numbers), times,
                   sizeof times);
  g_assert_null (profpipe_table_dup_numbers (subset, name));
}

static void
test_getters_in_both_forms (void)
{
  for (int typed = 0; typed < 2; typed++) {
    g_autoptr (ProfpipeTable) known = profpipe_table_new_known (PROFPIPE_TABLE_INPUT_STAGES);
    g_autoptr (ProfpipeTable) table =
        typed ? g_object_ref (known) : profpipe_table_new ("t", profpipe_table_get_columns (known));
    g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
    gint64 integer = 0;
    double real = 0;

    profpipe_table_add_row (table, (const char *[]){ "map", "8", "99.75", "", NULL });
    g_assert_true (profpipe_cursor_seek (cursor, 0));
    g_assert_true (profpipe_cursor_get_integer (cursor, 1, &integer) && integer == 8);
    g_assert_true (profpipe_cursor_get_real (cursor, 1, &real) && real == 8);
    g_assert_true (profpipe_cursor_get_real (cursor, 2, &real) && real == 99.75);
    g_assert_true (profpipe_cursor_get_decimal (cursor, 2, 2, &integer, NULL) && integer == 9975);
    for (int column = -1; column < 8; column++)
      if (column != 1 && column != 2)
        g_assert_false (profpipe_cursor_get_integer (cursor, column, &integer) ||
                        profpipe_cursor_get_real (cursor, column, &real));
    g_assert_false (profpipe_cursor_seek (cursor, 1));
    g_assert_cmpstr (profpipe_cursor_get_text (cursor, 0), ==, "");
  }
}

/* Takes the table. */
static void
assert_verdict (ProfpipeTable *table, const char *fault)
{
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (profpipe_table_check (table, &error), ==, fault == NULL);
  if (fault != NULL)
    assert_contains (error->message, fault);
  g_object_unref (table);
}

static void
test_schemas (void)
{
  static const char *const cases[][3] = {
    { "device,time_ns,allocated_bytes,reserved_bytes,pool", "0,1,2,,x", NULL },
    { "Allocated_Bytes,time_ns", "1,2", NULL },
    { "device,time_ns", "0,1",
      "'memory_samples' is refused: it lacks the column 'allocated_bytes'" },
    { "device,time_ns,allocated_bytes,reserved", "0,1,2,3",
      "'reserved_bytes', and has the unknown column 'reserved'" },
    { "time_ns,allocated_bytes", "1,2 GB",
      "'allocated_bytes' holds integers, but row 1 gives it \"2 GB\"" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_auto (GStrv) columns = g_strsplit (cases[i][0], ",", -1);
    g_auto (GStrv) cells = g_strsplit (cases[i][1], ",", -1);
    ProfpipeTable *table =
        profpipe_table_new (PROFPIPE_TABLE_MEMORY_SAMPLES, (const char *const *) columns);

    profpipe_table_add_row (table, (const char *const *) cells);
    assert_verdict (table, cases[i][2]);
  }

  ProfpipeTable *table = profpipe_table_new_typed (PROFPIPE_TABLE_MEMORY_SAMPLES, NULL);
  profpipe_table_add_column (table, "time_ns", PROFPIPE_COLUMN_REAL);
  assert_verdict (table, "'time_ns' must hold nanoseconds, not reals");
  g_assert_null (profpipe_table_new_known ("other"));
}

static void
test_misfits (void)
{
  ProfpipeTable *table = profpipe_table_new_known (PROFPIPE_TABLE_UNIT_USE);
  profpipe_table_begin_row (table);
  profpipe_table_set_real (table, 2, 1.5);
  assert_verdict (table, "'calls' holds integers, but row 1 gives it a real");

  table = profpipe_table_new_known (PROFPIPE_TABLE_UNIT_USE);
  profpipe_table_begin_row (table);
  profpipe_table_set_integer (table, profpipe_table_find_column (table, "count"), 1);
  assert_verdict (table, "no column -1");

  table = profpipe_table_new_known (PROFPIPE_TABLE_UNIT_USE);
  profpipe_table_set_text (table, 0, "k");
  assert_verdict (table, "before any row");
}

void
add_typed_table_tests (void)
{
  g_test_add_func ("/typed-table/cells", test_cells);
  g_test_add_func ("/typed-table/getters-in-both-forms", test_getters_in_both_forms);
  g_test_add_func ("/typed-table/schemas", test_schemas);
  g_test_add_func ("/typed-table/misfits", test_misfits);
}
