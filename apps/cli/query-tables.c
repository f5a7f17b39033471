/* SPDX-License-Identifier: Apache-2.0 */
/* Shows the columns to SQLite as virtual tables. SQLite tests each row again, so a search may give
 * too many rows, and passes over any constraint whose meaning is in doubt. */
#include "query-search.h"
#include "query.h"

#include <math.h>
#include <sqlite3.h>

#define MOST_TERMS 8

/* A plan that runs this often is the inner loop of a join or a subquery. */
#define RUNS_WITHOUT_INDEX 2

typedef struct {
  CliTerm terms[MOST_TERMS]; /* without their values */
  guint n_terms;
  CliColumn *order;
  gboolean descending;
  guint64 n_runs;
} Plan;

typedef struct {
  sqlite3_vtab base;
  CliTable *table;
  CliColumn *key; /* or NULL */
  GArray *plans;
} Table;

typedef struct {
  sqlite3_vtab_cursor base;
  CliSearch search;
  CliTerm terms[MOST_TERMS];
  sqlite3_value *values[MOST_TERMS];
  gboolean has_row;
} Cursor;

static int
connect_table (sqlite3 *connection, void *data, int argc, const char *const *argv,
               sqlite3_vtab **result, char **message)
{
  const CliColumns *columns = data;
  guint64 number = 0;

  if (argc != 4 ||
      !g_ascii_string_to_unsigned (argv[3], 10, 0, columns->tables->len - 1, &number, NULL))
    return SQLITE_ERROR;

  Table table = { .table = columns->tables->pdata[number] };
  g_autoptr (GString) sql = g_string_new ("CREATE TABLE x (");
  for (guint i = 0; i < table.table->columns->len; i++) {
    CliColumn *column = table.table->columns->pdata[i];

    columns_append_name (g_string_append (sql, i > 0 ? ", " : ""), column->name);
    g_string_append (sql, columns_get_type_name (column->type));
    table.key = column->type == COLUMNS_KEY ? column : table.key;
  }

  int status = sqlite3_declare_vtab (connection, g_string_append_c (sql, ')')->str);
  if (status != SQLITE_OK)
    return status;
  table.plans = g_array_new (FALSE, FALSE, sizeof (Plan));
  *result = g_memdup2 (&table, sizeof table);
  return SQLITE_OK;
}

/* If this were connect_table(), the module's own name would be a table. */
static int
create_table (sqlite3 *connection, void *data, int argc, const char *const *argv,
              sqlite3_vtab **result, char **message)
{
  return connect_table (connection, data, argc, argv, result, message);
}

static int
free_table (sqlite3_vtab *table)
{
  g_array_unref (((Table *) table)->plans);
  g_free (table);
  return SQLITE_OK;
}

static CliColumn *
get_column (const Table *self, int number)
{
  return number < 0 ? self->key : self->table->columns->pdata[number];
}

/* Returns 0 for a constraint that no search takes. */
static guint
get_accepted (const Table *self, sqlite3_index_info *info, int number)
{
  static const guint8 outcomes[G_MAXUINT8 + 1] = {
    [SQLITE_INDEX_CONSTRAINT_EQ] = CLI_EQUAL,
    [SQLITE_INDEX_CONSTRAINT_LT] = CLI_BELOW,
    [SQLITE_INDEX_CONSTRAINT_GT] = CLI_ABOVE,
    [SQLITE_INDEX_CONSTRAINT_LE] = CLI_BELOW | CLI_EQUAL,
    [SQLITE_INDEX_CONSTRAINT_GE] = CLI_ABOVE | CLI_EQUAL,
  };
  const struct sqlite3_index_constraint *constraint = &info->aConstraint[number];
  guint accepts = constraint->usable ? outcomes[constraint->op] : 0;
  const CliColumn *column = accepts != 0 ? get_column (self, constraint->iColumn) : NULL;

  if (column == NULL || column->type == COLUMNS_UNTYPED ||
      sqlite3_stricmp (sqlite3_vtab_collation (info, number), "BINARY") != 0)
    return 0;
  /* Beside a numeric column, texts would be ordered as numbers. And a search for each value of an
   * IN would give the rows in another order than profpipe.db does. */
  if ((column->type == COLUMNS_TEXT && accepts != CLI_EQUAL) ||
      (column->type != COLUMNS_KEY && sqlite3_vtab_in (info, number, -1)))
    return 0;
  return accepts;
}

/* SQLite sorts well, but groups by a long name slowly, and cannot walk an index of ours. */
static void
plan_order (const Table *self, sqlite3_index_info *info, Plan *plan, const CliColumn *bounded,
            gboolean is_scan)
{
  CliColumn *column = info->nOrderBy == 1 ? get_column (self, info->aOrderBy[0].iColumn) : NULL;
  int use = sqlite3_vtab_distinct (info);

  if (column != NULL &&
      (use == 0 ? column == self->key || column == bounded : use == 1 && is_scan)) {
    plan->order = column;
    plan->descending = info->aOrderBy[0].desc;
    info->orderByConsumed = TRUE;
  }
}

static int
plan_search (sqlite3_vtab *table, sqlite3_index_info *info)
{
  Table *self = (Table *) table;
  double visited = self->table->n_rows + 1.0, share = 1;
  const CliColumn *bounded = NULL;
  gboolean is_scan = TRUE;
  Plan plan = { 0 };

  for (guint i = 0; i < self->table->columns->len; i++)
    get_column (self, (int) i)->is_used |= (info->colUsed >> MIN (i, 63) & 1) != 0;
  if (self->key != NULL)
    self->key->is_used = TRUE;
  for (int i = 0; i < info->nConstraint && plan.n_terms < MOST_TERMS; i++) {
    guint accepts = get_accepted (self, info, i);
    sqlite3_value *constant = NULL;

    if (accepts == 0)
      continue;

    CliColumn *column = get_column (self, info->aConstraint[i].iColumn);
    plan.terms[plan.n_terms++] = (CliTerm){ .column = column, .accepts = accepts };
    info->aConstraintUsage[i].argvIndex = (int) plan.n_terms;
    /* What is compared with a constant is found in one pass over all rows. */
    if (column != self->key && sqlite3_vtab_rhs_value (info, i, &constant) == SQLITE_OK) {
      share /= 4;
      continue;
    }
    is_scan = FALSE;
    if (accepts == CLI_EQUAL) {
      visited = MIN (visited, column == self->key ? 1 : sqrt (sqrt (self->table->n_rows + 16.0)));
    } else {
      visited /= bounded == column ? 64 : 4;
      bounded = column;
    }
  }
  plan_order (self, info, &plan, bounded, is_scan);
  info->estimatedCost = 2 + visited * (0.75 + share / 4);
  info->estimatedRows = (sqlite3_int64) MAX (visited * share, 1);
  info->idxNum = (int) self->plans->len;
  g_array_append_val (self->plans, plan);
  return SQLITE_OK;
}

static int
open_cursor (sqlite3_vtab *table, sqlite3_vtab_cursor **cursor)
{
  *cursor = g_malloc0 (sizeof (Cursor));
  return SQLITE_OK;
}

static int
close_cursor (sqlite3_vtab_cursor *cursor)
{
  Cursor *self = (Cursor *) cursor;

  for (guint i = 0; i < MOST_TERMS; i++)
    sqlite3_value_free (self->values[i]);
  profpipe_storage_free (self->search.found);
  g_free (self);
  return SQLITE_OK;
}

/* Returns whether the column's cells are compared with the value as they are. */
static gboolean
take_value (CliTerm *term, sqlite3_value *value)
{
  gboolean is_text = term->column->type == COLUMNS_TEXT;
  int type = is_text ? sqlite3_value_type (value) : sqlite3_value_numeric_type (value);

  if (type == SQLITE_INTEGER)
    term->value = (CliCell){ .type = CELL_TYPE_INTEGER, .integer = sqlite3_value_int64 (value) };
  else if (type == SQLITE_FLOAT)
    term->value = (CliCell){ .type = CELL_TYPE_REAL, .real = sqlite3_value_double (value) };
  else if (type == SQLITE_TEXT && sqlite3_value_text (value) != NULL)
    term->value = (CliCell){ .type = CELL_TYPE_TEXT,
                             .text = (const char *) sqlite3_value_text (value),
                             .length = (gsize) sqlite3_value_bytes (value) };
  else
    return FALSE;
  /* Where a job's captures disagree on a type, a numeric column has texts that SQLite converts. */
  return !term->column->is_mixed && (!is_text || type == SQLITE_TEXT);
}

static int
step_cursor (sqlite3_vtab_cursor *cursor)
{
  Cursor *self = (Cursor *) cursor;

  self->has_row = cli_search_next (&self->search);
  return SQLITE_OK;
}

static int
begin_search (sqlite3_vtab_cursor *cursor, int number, const char *text, int argc,
              sqlite3_value **argv)
{
  Cursor *self = (Cursor *) cursor;
  const Table *table = (const Table *) cursor->pVtab;
  Plan *plan = &g_array_index (table->plans, Plan, number);

  self->has_row = FALSE;
  self->search = (CliSearch){ .table = table->table,
                              .terms = self->terms,
                              .order = plan->order,
                              .descending = plan->descending,
                              .found = self->search.found };
  if (plan->order != NULL && !cli_column_load (plan->order))
    return SQLITE_CORRUPT_VTAB;
  for (int i = 0; i < argc; i++) {
    CliTerm *term = &self->terms[self->search.n_terms];

    if (sqlite3_value_type (argv[i]) == SQLITE_NULL)
      return SQLITE_OK;
    *term = plan->terms[i];
    if (!cli_column_load (term->column))
      return SQLITE_CORRUPT_VTAB;
    sqlite3_value_free (self->values[i]);
    if ((self->values[i] = sqlite3_value_dup (argv[i])) == NULL)
      return SQLITE_NOMEM;
    self->search.n_terms += take_value (term, self->values[i]);
  }
  cli_search_begin (&self->search, plan->n_runs++ >= RUNS_WITHOUT_INDEX);
  return step_cursor (cursor);
}

static int
has_ended (sqlite3_vtab_cursor *cursor)
{
  return !((Cursor *) cursor)->has_row;
}

static int
get_value (sqlite3_vtab_cursor *cursor, sqlite3_context *context, int number)
{
  CliColumn *column = get_column ((Table *) cursor->pVtab, number);

  if (column->chunks == NULL && (column->is_omitted || !cli_column_load (column)))
    return SQLITE_CORRUPT_VTAB;

  CliCell cell = cli_column_get (column, ((Cursor *) cursor)->search.row);
  if (cell.type == CELL_TYPE_INTEGER)
    sqlite3_result_int64 (context, cell.integer);
  else if (cell.type == CELL_TYPE_REAL)
    sqlite3_result_double (context, cell.real);
  else if (cell.type == CELL_TYPE_TEXT)
    sqlite3_result_text64 (context, cell.text, cell.length, SQLITE_STATIC, SQLITE_UTF8);
  return SQLITE_OK;
}

static int
get_row_id (sqlite3_vtab_cursor *cursor, sqlite3_int64 *id)
{
  CliColumn *key = ((Table *) cursor->pVtab)->key;
  guint32 row = ((Cursor *) cursor)->search.row;

  if (key != NULL && !cli_column_load (key))
    return SQLITE_CORRUPT_VTAB;
  *id = key != NULL ? cli_column_get (key, row).integer : (gint64) row + 1;
  return SQLITE_OK;
}

int
cli_query_add_tables (sqlite3 *connection, CliColumns *columns)
{
  static const sqlite3_module module = {
    .xCreate = create_table,
    .xConnect = connect_table,
    .xBestIndex = plan_search,
    .xDisconnect = free_table,
    .xDestroy = free_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = begin_search,
    .xNext = step_cursor,
    .xEof = has_ended,
    .xColumn = get_value,
    .xRowid = get_row_id,
  };
  int status = sqlite3_create_module (connection, "columns", &module, columns);

  for (guint i = 0; i < columns->tables->len && status == SQLITE_OK; i++) {
    g_autoptr (GString) sql = g_string_new ("CREATE VIRTUAL TABLE ");

    g_string_append_printf (
        columns_append_name (sql, ((CliTable *) columns->tables->pdata[i])->name),
        "USING columns (%u)", i);
    status = sqlite3_exec (connection, sql->str, NULL, NULL, NULL);
  }
  return status;
}
