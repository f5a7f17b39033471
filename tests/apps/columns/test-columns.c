/* SPDX-License-Identifier: Apache-2.0 */
/* The virtual tables must answer as profpipe.db does. */
#include "query.h"
#include "support.h"

#include <sqlite3.h>

#define N_QUERIES 500
#define PICK(array) ((array)[g_test_rand_int_range (0, G_N_ELEMENTS (array))])

typedef struct {
  CliColumns *columns;
  sqlite3 *stored, *mapped;
} Pair;

static Pair
open_pair (const char *capture)
{
  Pair self = { .columns = cli_columns_new () };

  assert_status (test_profpipe (capture, "-o", "out", "--hooks=sqlite,columns",
                                "--set=columns.arguments=true"),
                 0);
  g_assert_true (cli_columns_add_capture (self.columns, test_path ("out")));
  g_assert_cmpint (sqlite3_open (test_path ("out/profpipe.db"), &self.stored), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_open (":memory:", &self.mapped), ==, SQLITE_OK);
  g_assert_cmpint (cli_query_add_tables (self.mapped, self.columns), ==, SQLITE_OK);
  return self;
}

static void
close_pair (Pair *self)
{
  g_assert_cmpint (sqlite3_close (self->stored), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_close (self->mapped), ==, SQLITE_OK);
  cli_columns_free (self->columns);
}

/* Each value comes with its type. `n_steps` may be NULL. */
static char *
ask (sqlite3 *connection, const char *sql, int *n_steps)
{
  GString *out = g_string_new (NULL);
  sqlite3_stmt *statement = NULL;

  if (sqlite3_prepare_v2 (connection, sql, -1, &statement, NULL) != SQLITE_OK)
    g_error ("%s: %s", sql, sqlite3_errmsg (connection));
  while (sqlite3_step (statement) == SQLITE_ROW) {
    for (int i = 0; i < sqlite3_column_count (statement); i++) {
      g_string_append_c (out, (char) ('0' + sqlite3_column_type (statement, i)));
      if (sqlite3_column_type (statement, i) != SQLITE_NULL)
        g_string_append (out, (const char *) sqlite3_column_text (statement, i));
      g_string_append_c (out, '|');
    }
    g_string_append_c (out, '\n');
  }
  if (n_steps != NULL)
    *n_steps = sqlite3_stmt_status (statement, SQLITE_STMTSTATUS_VM_STEP, FALSE);
  g_assert_cmpint (sqlite3_finalize (statement), ==, SQLITE_OK);
  return g_string_free (out, FALSE);
}

/* Returns whether there were rows. */
static gboolean
compare (const Pair *self, const char *sql)
{
  g_autofree char *expected = ask (self->stored, sql, NULL), *found = ask (self->mapped, sql, NULL);

  if (!g_str_equal (expected, found))
    g_error ("%s\nprofpipe.db:\n%.600s\ncolumns:\n%.600s", sql, expected, found);
  return *found != '\0';
}

static const char *
quote (const char *name)
{
  g_autoptr (GString) text = columns_append_name (g_string_new (NULL), name);

  return test_format ("%s", text->str);
}

static const char *
pick_column (const CliTable *table)
{
  return quote (
      ((CliColumn *) table->columns->pdata[g_test_rand_int_range (0, (int) table->columns->len)])
          ->name);
}

/* A value of the column, often in the guise of another type. */
static const char *
pick_value (const Pair *self, const CliTable *table, const char *column)
{
  static const char *const forms[] = { "quote(v)",
                                       "quote(v)",
                                       "quote(v)",
                                       "quote(v || '')",
                                       "quote(v + 0.5)",
                                       "quote(upper(v)) || ' COLLATE NOCASE'",
                                       "quote(CAST(v AS BLOB))",
                                       "'CAST(' || quote(v) || ' AS INTEGER)'" };
  g_autofree char *text = ask (
      self->stored,
      test_format ("SELECT %s FROM (SELECT %s v FROM %s LIMIT 1 OFFSET %d)", PICK (forms), column,
                   quote (table->name), g_test_rand_int_range (0, (int) table->n_rows)),
      NULL);

  return test_format ("%.*s", (int) strlen (text) - 3, text + 1);
}

static const char *
make_condition (const Pair *self, const CliTable *table)
{
  static const char *const operators[] = { "=", "=", "=", "<", "<=", ">", ">=", "<>", "IS" };
  const char *column = pick_column (table), *value = pick_value (self, table, column);

  switch (g_test_rand_int_range (0, 6)) {
  case 0:
    return test_format ("a.%s IN (%s, %s)", column, value, pick_value (self, table, column));
  case 1:
    return test_format ("a.%s BETWEEN %s AND %s", column, value, pick_value (self, table, column));
  default:
    return test_format ("a.%s %s %s", column, PICK (operators), value);
  }
}

static const CliTable *
pick_table (const Pair *self)
{
  GPtrArray *tables = self->columns->tables;
  const CliTable *table = tables->pdata[g_test_rand_int_range (0, (int) tables->len)];

  return table->n_rows > 0 && g_test_rand_bit () ? table : tables->pdata[0];
}

static const char *
make_query (const Pair *self)
{
  static const char *const operators[] = { "=", "=", "<", "<=", ">", ">=" };
  static const char *const directions[] = { "", "DESC" };
  const CliTable *table = pick_table (self),
                 *other = g_test_rand_bit () ? table : pick_table (self);
  const char *name = quote (table->name), *column = pick_column (table);
  const char *partner = other == table && g_test_rand_bit () ? column : pick_column (other);
  const char *where = make_condition (self, table);
  const char *few = test_format ("(SELECT %s v FROM %s WHERE rowid %% %u = 0 LIMIT 6) b", partner,
                                 quote (other->name), other->n_rows / 6 + 1);

  if (g_test_rand_bit ())
    where = test_format ("%s AND %s", where, make_condition (self, table));
  switch (g_test_rand_int_range (0, 7)) {
  case 0:
    return test_format ("SELECT rowid, * FROM %s a WHERE %s LIMIT 50", name, where);
  case 1:
    return test_format ("SELECT %s, count(*) n, sum(rowid) FROM %s a WHERE %s GROUP BY 1", column,
                        name, where);
  case 2:
    return test_format (
        "SELECT %s, count(*) n, %s FROM %s a WHERE %s GROUP BY 1 ORDER BY n %s, 1 LIMIT 9", column,
        pick_column (table), name, where, PICK (directions));
  case 3:
    return test_format ("SELECT rowid FROM %s a WHERE %s ORDER BY rowid %s LIMIT 9", name, where,
                        PICK (directions));
  case 4:
    return test_format ("SELECT count(*), sum(a.rowid) FROM %s CROSS JOIN %s a WHERE a.%s %s v",
                        few, name, column, PICK (operators));
  case 5:
    return test_format ("SELECT count(*), sum(a.rowid) FROM %s LEFT JOIN %s a ON a.%s %s v AND %s",
                        few, name, column, PICK (operators), where);
  default:
    return test_format (
        "SELECT (SELECT %s FROM %s a WHERE a.%s %s v AND %s ORDER BY 1 %s LIMIT 1) FROM %s", column,
        name, column, PICK (operators), where, PICK (directions), few);
  }
}

static void
compare_all (const char *capture)
{
  Pair pair = open_pair (capture);
  guint n_filled = 0;

  compare (&pair,
           "SELECT m.name, c.name, c.type FROM sqlite_master m, pragma_table_info(m.name) c");
  for (guint i = 0; i < pair.columns->tables->len; i++)
    compare (&pair, test_format ("SELECT * FROM %s",
                                 quote (((CliTable *) pair.columns->tables->pdata[i])->name)));
  for (guint i = 0; i < N_QUERIES; i++)
    n_filled += compare (&pair, make_query (&pair));
  g_assert_cmpuint (n_filled, >, N_QUERIES / 2);
  close_pair (&pair);
}

static void
test_ascend (void)
{
  compare_all (test_make_capture ("--mindspore 2.5 --seed 3 --steps 3 --kernels-per-step 120"));
}

static void
test_trace (void)
{
  g_autoptr (GString) text = g_string_new ("{\"schemaVersion\":1,\"traceEvents\":[");
  static const char *const names[] = { "gemm", "GEMM", "7", "07", "", "算子", "a\\\"b", "1e3" };

  for (int i = 0; i < 2300; i++)
    g_string_append_printf (
        text,
        "%s{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"cudaLaunchKernel\",\"pid\":9,\"tid\":%"
        "d,"
        "\"ts\":%d,\"dur\":2,\"args\":{\"correlation\":%d}},\n"
        "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"%s\",\"pid\":0,\"tid\":7,\"ts\":%d,\"dur\":%d,"
        "\"args\":{\"device\":0,\"stream\":7,\"correlation\":%d}}",
        i > 0 ? ",\n" : "", i % 9, 1000000 + 100 * i, i + 1, PICK (names),
        1000005 + 100 * i + g_test_rand_int_range (0, 500), g_test_rand_int_range (0, 90), i + 1);
  compare_all (test_write ("trace.json", g_string_append (text, "]}")->str, -1));
}

static gboolean
has_index (const Pair *self, const char *name)
{
  const CliTable *events = self->columns->tables->pdata[0];

  for (guint i = 0; i < events->columns->len; i++)
    if (g_str_equal (((CliColumn *) events->columns->pdata[i])->name, name))
      return ((CliColumn *) events->columns->pdata[i])->index != NULL;
  g_assert_not_reached ();
}

/* SQLite's steps count the rows that it is given, and an index shows that they were not sought. */
static void
test_joins (void)
{
  static const char *const joins[][2] = {
    { NULL, "links JOIN events a ON a.id = source_id JOIN events b ON b.id = target_id" },
    { "correlation",
      "events a JOIN events b USING (correlation) WHERE a.role = 'operator' AND b.role = 'other'" },
    { "name", "(SELECT DISTINCT name FROM events) LEFT JOIN events USING (name)" },
    { "role", "(SELECT DISTINCT role FROM events) LEFT JOIN events USING (role)" },
    { "start_ns", "events a JOIN events b ON b.start_ns BETWEEN a.start_ns AND a.start_ns + 100" },
    { "start_ns", "events a WHERE (SELECT start_ns FROM events WHERE start_ns > a.start_ns ORDER "
                  "BY start_ns LIMIT 1)" },
    { NULL, "events e WHERE EXISTS (SELECT 1 FROM links WHERE target_id = e.id)" },
  };
  Pair pair =
      open_pair (test_make_capture ("--mindspore 2.5 --seed 3 --steps 3 --kernels-per-step 120"));
  guint32 n_events = ((CliTable *) pair.columns->tables->pdata[0])->n_rows;

  g_assert_cmpuint (n_events, >, 2000);
  compare (&pair, "SELECT name, sum(duration_ns) FROM events WHERE role = 'compute' GROUP BY name");
  g_assert_false (has_index (&pair, "role"));
  for (gsize i = 0; i < G_N_ELEMENTS (joins); i++) {
    int n_steps = 0;

    g_free (ask (pair.mapped, test_format ("SELECT count(*) FROM %s", joins[i][1]), &n_steps));
    g_assert_cmpint (n_steps, <, 100 * n_events);
    g_assert_true (joins[i][0] == NULL || has_index (&pair, joins[i][0]));
  }
  close_pair (&pair);
}

static gboolean
is_readable (const char *data, gsize size)
{
  g_autoptr (CliColumns) columns = cli_columns_new ();

  test_write ("bad/" COLUMNS_FILE, data, (gssize) size);

  gboolean readable = cli_columns_add_capture (columns, test_path ("bad"));
  for (guint i = 0; readable && i < columns->tables->len; i++) {
    const CliTable *table = columns->tables->pdata[i];

    for (guint j = 0; readable && j < table->columns->len; j++)
      readable = cli_column_load (table->columns->pdata[j]);
  }
  return readable;
}

static void
test_damage (void)
{
  g_autofree char *data = NULL;
  gsize size = 0;

  assert_status (
      test_profpipe (test_make_capture ("--mindspore 2.5 --steps 1 --kernels-per-step 8"), "-o",
                     "out", "--hooks=columns"),
      0);
  g_assert_true (g_file_get_contents (test_path ("out/" COLUMNS_FILE), &data, &size, NULL));
  g_assert_true (is_readable (data, size));
  for (int i = 0; i < 200; i++) {
    int place = g_test_rand_int_range (0, (int) size), bit = 1 << g_test_rand_int_range (0, 8);

    g_assert_false (is_readable (data, place));
    data[place] = (char) (data[place] ^ bit);
    g_assert_false (is_readable (data, size));
    data[place] = (char) (data[place] ^ bit);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/columns/ascend", test_ascend);
  g_test_add_func ("/columns/trace", test_trace);
  g_test_add_func ("/columns/joins", test_joins);
  g_test_add_func ("/columns/damage", test_damage);
  return g_test_run ();
}
