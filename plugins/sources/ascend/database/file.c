/* SPDX-License-Identifier: Apache-2.0 */
#include "file.h"

#include "leaves.h"

#include <math.h>
#include <string.h>

#define MOST_COLUMNS 24
#define MOST_RESTARTS 4096

/* A table of ids and texts. */
typedef struct {
  const char *table;
  IdMap ids;
  const char **texts;
  guint32 length;
  GStringChunk *chunk;
} Words;

struct _Database {
  ProfpipeContext *context;
  ProfpipeInput *input;
  GCancellable *cancellable;
  SqliteImage image;
  Words strings;
  GPtrArray *enumerations; /* of Words */
  gsize n_nameless;
  guint n_scans;
};

typedef struct {
  Database *database;
  DatabaseRowFunc take;
  gpointer data;
  DatabaseRowsFunc take_batch; /* in its place */
  char marks[MOST_COLUMNS + 1];
  gboolean has_ids;
  gint64 last; /* the latest rowid */
  gsize n_rows, n_impossible;
} Scan;

static void
words_clear (Words *self)
{
  id_map_clear (&self->ids);
  profpipe_storage_free (self->texts);
  g_clear_pointer (&self->chunk, g_string_chunk_free);
}

static void
words_free (gpointer data)
{
  words_clear (data);
  g_free (data);
}

static void
report (const Database *self, char *text)
{
  profpipe_context_report_literal (self->context, PROFPIPE_SEVERITY_DAMAGE,
                                   profpipe_input_get_path (self->input), text);
  g_free (text);
}

Database *
database_open (ProfpipeContext *context, const char *path, GCancellable *cancellable,
               GError **error)
{
  g_autoptr (Database) self = g_new0 (Database, 1);

  self->context = context;
  self->cancellable = cancellable;
  self->enumerations = g_ptr_array_new_with_free_func (words_free);
  self->input = profpipe_context_open_input (context, path, PROFPIPE_INPUT_BINARY, error);
  if (self->input == NULL || !sqlite_image_open (&self->image, self->input, cancellable, error))
    return NULL;
  if (self->image.loss != NULL)
    report (self, g_strdup (self->image.loss));
  return g_steal_pointer (&self);
}

void
database_free (Database *self)
{
  if (self->n_nameless > 0)
    report (self, g_strdup_printf ("STRING_IDS lacks the text of %" G_GSIZE_FORMAT
                                   " cells, so names and types are missing",
                                   self->n_nameless));
  sqlite_image_clear (&self->image);
  words_clear (&self->strings);
  g_ptr_array_unref (self->enumerations);
  g_clear_object (&self->input);
  g_free (self);
}

const char *
database_get_path (const Database *self)
{
  return profpipe_input_get_path (self->input);
}

gboolean
database_is_whole (const Database *self)
{
  return self->image.loss == NULL;
}

static gboolean
has_column (const Database *self, const char *table, const char *column)
{
  return sqlite3_table_column_metadata (self->image.database, "main", table, column, NULL, NULL,
                                        NULL, NULL, NULL) == SQLITE_OK;
}

gboolean
database_has_table (const Database *self, const char *table)
{
  return has_column (self, table, NULL);
}

guint64
database_count_rows (const Database *self, const char *table)
{
  return sqlite_image_count_rows (&self->image, table);
}

void
database_report_rows (const Database *self, const char *table, gsize count, const char *fault)
{
  if (count > 0)
    report (self, g_strdup_printf ("%s: %" G_GSIZE_FORMAT " %s left out, for %s", table, count,
                                   count == 1 ? "row is" : "rows are", fault));
}

/* Declared types mean nothing: times are text in some tables. */
static inline gint64
to_number (sqlite3_value *value)
{
  int type = sqlite3_value_type (value);
  gint64 number = 0;

  if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
    return sqlite3_value_int64 (value);
  return type == SQLITE_TEXT &&
                 profpipe_parse_decimal ((const char *) sqlite3_value_text (value), -1, 0, &number)
             ? number
             : -1;
}

static inline double
to_real (sqlite3_value *value)
{
  int type = sqlite3_value_numeric_type (value);

  return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_double (value) : NAN;
}

/* `rowid` is that of the last row. */
static inline void
hand_over (Scan *scan, gint64 rowid, const Cell *cells, gsize n_rows)
{
  scan->last = rowid;
  scan->n_rows += n_rows;
  scan->n_impossible += scan->take_batch != NULL ? scan->take_batch (scan->data, cells, n_rows)
                                                 : !scan->take (scan->data, cells);
}

static void
take_row (sqlite3_context *context, int n_values, sqlite3_value **values)
{
  Scan *scan = sqlite3_user_data (context);
  Cell cells[MOST_COLUMNS];

  for (int i = 0; i < n_values - 1; i++) {
    if (scan->marks[i] == '#')
      cells[i].number = to_number (values[i]);
    else if (scan->marks[i] == '~')
      cells[i].real = to_real (values[i]);
    else if (scan->marks[i] == '$')
      cells[i].text = database_get_string (scan->database, to_number (values[i]));
    else
      cells[i].text = (const char *) sqlite3_value_text (values[i]);
  }
  hand_over (scan, sqlite3_value_int64 (values[n_values - 1]), cells, 1);
}

static void
take_leaf_rows (gpointer data, Cell *cells, gsize n_rows, gint64 rowid)
{
  Scan *scan = data;
  gsize n_cells = strlen (scan->marks);

  for (Cell *row = cells; scan->has_ids && row < cells + n_rows * n_cells; row += n_cells)
    for (gsize i = 0; i < n_cells; i++)
      if (scan->marks[i] == '$')
        row[i].text = database_get_string (scan->database, row[i].number);
  for (gsize row = 0, step = scan->take_batch != NULL ? n_rows : 1; row < n_rows; row += step)
    hand_over (scan, rowid, cells + row * n_cells, step);
}

static void
finish_rows (sqlite3_context *context)
{
}

static gboolean
append_columns (Scan *scan, const char *table, const char *columns, GString *sql, GPtrArray *found)
{
  g_auto (GStrv) list = g_strsplit (columns, " ", MOST_COLUMNS);

  for (gsize i = 0; list[i] != NULL; i++) {
    g_auto (GStrv) names = g_strsplit_set (list[i] + 1, "|?", -1);
    char **name = names;

    while (*name != NULL && **name != '\0' && !has_column (scan->database, table, *name))
      name++;
    if (*name == NULL) {
      report (scan->database,
              g_strdup_printf ("%s lacks the column %s; the table is left out", table, names[0]));
      return FALSE;
    }
    scan->marks[i] = list[i][0];
    scan->has_ids |= list[i][0] == '$';
    g_ptr_array_add (found, g_strdup (*name));
    g_string_append_printf (sql, **name != '\0' ? "\"%s\"," : "NULL%s,", *name);
  }
  return TRUE;
}

/* After a page that cannot be read, it tries ever later rows. Returns the first cause, or NULL. */
static char *
run_scan (Scan *scan, sqlite3_stmt *statement, gsize *n_before)
{
  gint64 from = scan->n_rows > 0 ? scan->last + 1 : G_MININT64, leap = 1;
  char *cause = NULL;

  for (guint restart = 0; restart < MOST_RESTARTS; restart++) {
    gsize n_rows = scan->n_rows;

    sqlite3_bind_int64 (statement, 1, from);
    int status = sqlite3_step (statement);
    if (status == SQLITE_ROW || status == SQLITE_INTERRUPT)
      break;
    if (cause == NULL) {
      cause = g_strdup (sqlite3_errstr (status));
      *n_before = scan->n_rows;
    }
    sqlite3_reset (statement);
    /* Rows that go backwards would be taken twice. */
    if (scan->n_rows > n_rows && scan->last < from)
      break;
    if (__builtin_add_overflow (leap, leap / 4 + 1, &leap))
      break;
    leap = scan->n_rows > n_rows ? 1 : leap;
    if (__builtin_add_overflow (scan->last, leap, &from))
      break;
  }
  return cause;
}

/* The rows come through an aggregate, which takes half the time of a step for each. */
static void
select_rest (Scan *scan, const char *table, const char *columns)
{
  Database *self = scan->database;
  g_autofree char *function = g_strdup_printf ("take%u", self->n_scans++);
  g_autofree char *sql = g_strdup_printf (
      "SELECT %s(%srowid) FROM \"%s\" NOT INDEXED WHERE rowid >= ?", function, columns, table);
  gsize n_before = scan->n_rows;

  sqlite3_create_function (self->image.database, function, -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                           scan, NULL, take_row, finish_rows);

  g_autoptr (sqlite3_stmt) statement = sqlite_image_prepare (&self->image, sql);
  g_autofree char *cause = statement != NULL ? run_scan (scan, statement, &n_before)
                                             : g_strdup (sqlite3_errmsg (self->image.database));
  if (cause != NULL)
    report (self, g_strdup_printf ("%s row %" G_GSIZE_FORMAT ": %s; %" G_GSIZE_FORMAT
                                   " later rows could be read, and the others are lost",
                                   table, n_before + 1, cause, scan->n_rows - n_before));
}

static void
scan_table (Scan scan, const char *table, const char *columns)
{
  Database *self = scan.database;
  g_autoptr (GString) selected = g_string_new (NULL);
  g_autoptr (GPtrArray) found = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  if (!database_has_table (self, table) || !append_columns (&scan, table, columns, selected, found))
    return;
  if (!leaves_read (&self->image, self->input, table, (const char *const *) found->pdata,
                    scan.marks, take_leaf_rows, &scan, self->cancellable))
    select_rest (&scan, table, selected->str);
  database_report_rows (self, table, scan.n_impossible, "impossible values");
}

void
database_scan (Database *self, const char *table, const char *columns, DatabaseRowFunc take,
               gpointer data)
{
  scan_table ((Scan){ self, take, data, .last = -1 }, table, columns);
}

void
database_scan_batches (Database *self, const char *table, const char *columns,
                       DatabaseRowsFunc take, gpointer data)
{
  scan_table ((Scan){ self, NULL, data, take, .last = -1 }, table, columns);
}

static gboolean
take_word (gpointer data, const Cell *cells)
{
  Words *self = data;
  const char *text = cells[1].text;

  id_map_set (&self->ids, cells[0].number, self->length);
  profpipe_storage_append (
      self->texts, self->length,
      text == NULL || g_str_equal (text, "N/A") ? NULL : g_string_chunk_insert (self->chunk, text));
  return TRUE;
}

static void
load_words (Database *self, Words *words, const char *table)
{
  words->table = table;
  words->chunk = g_string_chunk_new (4096);
  database_scan (self, table, "#id 'value|name", take_word, words);
}

const char *
database_get_string (Database *self, gint64 id)
{
  if (G_UNLIKELY (self->strings.table == NULL))
    load_words (self, &self->strings, "STRING_IDS");

  guint32 place = id_map_get (&self->strings.ids, id);
  if (place != PROFPIPE_NONE)
    return self->strings.texts[place];
  self->n_nameless += id >= 0;
  return NULL;
}

const char *
database_get_word (Database *self, const char *table, gint64 id)
{
  Words *words = NULL;

  for (guint i = 0; words == NULL && i < self->enumerations->len; i++)
    if (((Words *) self->enumerations->pdata[i])->table == table)
      words = self->enumerations->pdata[i];
  if (words == NULL) {
    words = g_new0 (Words, 1);
    g_ptr_array_add (self->enumerations, words);
    load_words (self, words, table);
  }

  guint32 place = id_map_get (&words->ids, id);
  return place != PROFPIPE_NONE ? words->texts[place] : NULL;
}
