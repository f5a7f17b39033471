/* SPDX-License-Identifier: Apache-2.0 */
#include "query.h"

#include "terminal.h"

#include <math.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

/* A table is aligned in pages, so that a long answer begins at once and needs little memory. */
#define PAGE_ROWS 1000

/* One long cell must not push all other rows apart. It is still shown whole. */
#define WIDEST_PADDING 80

static void
format_value (GString *out, sqlite3_stmt *statement, int column)
{
  int type = sqlite3_column_type (statement, column);

  g_string_truncate (out, 0);
  if (type == SQLITE_FLOAT && isfinite (sqlite3_column_double (statement, column))) {
    profpipe_append_double (out, sqlite3_column_double (statement, column));
  } else if (type == SQLITE_BLOB) {
    const guchar *bytes = sqlite3_column_blob (statement, column);

    for (int i = 0; i < sqlite3_column_bytes (statement, column); i++)
      g_string_append_printf (out, "%02X", bytes[i]);
  } else if (type != SQLITE_NULL) {
    const char *text = (const char *) sqlite3_column_text (statement, column);

    g_string_append_len (out, text, sqlite3_column_bytes (statement, column));
  }
}

static gboolean
print_csv_line (sqlite3_stmt *statement, gboolean header, GString *line, GString *cell)
{
  g_string_truncate (line, 0);
  for (int i = 0; i < sqlite3_column_count (statement); i++) {
    if (header)
      g_string_assign (cell, sqlite3_column_name (statement, i));
    else
      format_value (cell, statement, i);
    if (i > 0)
      g_string_append_c (line, ',');
    profpipe_append_csv_cell (line, cell->str, (gssize) cell->len);
  }
  /* Readers of CSV pass over a blank line. */
  g_string_append (line, line->len == 0 ? "\"\"\n" : "\n");
  return fwrite (line->str, 1, line->len, stdout) == line->len;
}

static int
print_csv (sqlite3_stmt *statement, int status)
{
  g_autoptr (GString) line = g_string_new (NULL);
  g_autoptr (GString) cell = g_string_new (NULL);

  gboolean written = print_csv_line (statement, TRUE, line, cell);
  while (written && status == SQLITE_ROW &&
         (written = print_csv_line (statement, FALSE, line, cell)))
    status = sqlite3_step (statement);
  /* A failed write is judged when the program ends. */
  return status == SQLITE_ROW ? SQLITE_DONE : status;
}

typedef struct {
  guint width;
  gboolean has_text;
} Column;

static void
add_cell (GPtrArray *cells, Column *column, const char *text)
{
  guint width = MIN (app_measure_text (text), WIDEST_PADDING);

  column->width = MAX (column->width, width);
  g_ptr_array_add (cells, g_strdup (text));
}

static void
print_table_line (char **cells, const Column *columns, int n_columns)
{
  g_autoptr (GString) line = g_string_new (NULL);

  for (int i = 0; i < n_columns; i++) {
    int padding = MAX ((int) columns[i].width - (int) app_measure_text (cells[i]), 0);
    int before = columns[i].has_text ? 0 : padding;

    g_string_append_printf (line, "%*s%s%*s", before + (i > 0 ? 2 : 0), "", cells[i],
                            i + 1 < n_columns ? padding - before : 0, "");
  }
  app_print ("%s", line->str);
}

static void
print_rule (const Column *columns, int n_columns)
{
  g_auto (GStrv) rules = g_new0 (char *, n_columns + 1);

  for (int i = 0; i < n_columns; i++)
    rules[i] = g_strnfill (columns[i].width, '-');
  print_table_line (rules, columns, n_columns);
}

static int
print_page (sqlite3_stmt *statement, int status)
{
  int n_columns = sqlite3_column_count (statement);
  g_autofree Column *columns = g_new0 (Column, n_columns);
  g_autoptr (GPtrArray) cells = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) cell = g_string_new (NULL);

  for (int i = 0; i < n_columns; i++)
    add_cell (cells, &columns[i], sqlite3_column_name (statement, i));
  for (int row = 0; row < PAGE_ROWS && status == SQLITE_ROW; row++) {
    for (int i = 0; i < n_columns; i++) {
      columns[i].has_text |= sqlite3_column_type (statement, i) == SQLITE_TEXT;
      format_value (cell, statement, i);
      add_cell (cells, &columns[i], cell->str);
    }
    status = sqlite3_step (statement);
  }
  for (guint first = 0; first < cells->len; first += n_columns) {
    print_table_line ((char **) cells->pdata + first, columns, n_columns);
    if (first == 0)
      print_rule (columns, n_columns);
  }
  return status;
}

int
cli_query_print (sqlite3_stmt *statement)
{
  int status = sqlite3_step (statement);

  if ((status != SQLITE_ROW && status != SQLITE_DONE) || sqlite3_column_count (statement) == 0)
    return status;
  if (!isatty (STDOUT_FILENO))
    return print_csv (statement, status);
  while ((status = print_page (statement, status)) == SQLITE_ROW)
    app_print ("%s", "");
  return status;
}
