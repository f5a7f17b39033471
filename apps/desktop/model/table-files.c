/* SPDX-License-Identifier: Apache-2.0 */
#include "table-files.h"

#include <glib/gi18n.h>
#include <profpipe/profpipe.h>

#define HEADER "Name,Calls,TotalDurationNs,AverageNs,Percentage,MinNs,MaxNs,StdDev\n"

static char *
read_name (const char **text)
{
  g_autoptr (GString) name = g_string_new (NULL);
  const char *at = *text;

  for (gboolean quoted = FALSE; *at != '\0' && (quoted || *at != ','); at++) {
    if (*at != '"')
      g_string_append_c (name, *at);
    else if (quoted && at[1] == '"')
      g_string_append_c (name, *++at);
    else
      quoted = !quoted;
  }
  *text = at;

  /* profpipe puts an apostrophe before what a spreadsheet would take for a formula. */
  gboolean guarded = name->len > 1 && name->str[0] == '\'' && strchr ("=+-@\t\r", name->str[1]);
  return g_utf8_make_valid (name->str + guarded, -1);
}

static gboolean
read_kernel (Table *table, const char **text)
{
  DesktopRow *row = table_add_row (table);
  g_autofree char *name = read_name (text);

  row_parse (row, 0, name);
  for (guint i = 1; i < table->columns->len; i++) {
    if (**text != ',')
      return FALSE;

    g_autofree char *figure = g_strndup (*text + 1, strcspn (*text + 1, ",\n"));
    if (*figure == '\0' || !row_parse (row, i, figure))
      return FALSE;
    *text += 1 + strlen (figure);
  }
  row->cells[table_find_column (table, "percentage")].real /= 100;
  return *(*text)++ == '\n';
}

Table *
table_parse_kernels (const char *text, GError **error)
{
  g_autoptr (Table) table = table_new ("kernel_stats", "");
  g_auto (GStrv) names = g_strsplit_set (HEADER, ",\n", -1);
  gboolean whole = g_str_has_prefix (text, HEADER);

  for (char **name = names; **name != '\0'; name++)
    table_add_column (table, *name, name == names ? CELL_TEXT : CELL_REAL);
  for (text += whole ? strlen (HEADER) : 0; whole && *text != '\0';)
    whole = read_kernel (table, &text);
  if (whole)
    return g_steal_pointer (&table);
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
               _ ("Row %u is not as profpipe writes it"), table_count_rows (table) + 1);
  return NULL;
}

/* A checked JSON value. Its data is NULL if there is none. A tree would take ten times the room. */
typedef struct {
  const char *data;
  gsize length;
} Span;

static Span
find_member (Span object, const char *key)
{
  Span value = { 0 };

  if (object.data != NULL && *object.data == '{')
    value.data = profpipe_json_find (object.data, object.length, key, &value.length);
  return value;
}

static gboolean
next_element (Span array, gsize *position, Span *element)
{
  if (array.data == NULL || *array.data != '[')
    return FALSE;
  element->data =
      profpipe_json_next (array.data, array.length, position, NULL, NULL, &element->length);
  return element->data != NULL;
}

static char *
dup_text (Span value)
{
  return value.data != NULL ? profpipe_json_dup_text (value.data, value.length) : g_strdup ("");
}

static void
read_column (Table *table, Span column)
{
  g_autofree char *name = dup_text (find_member (column, "name"));
  g_autofree char *type = dup_text (find_member (column, "type"));

  table_add_column (table, name,
                    g_str_equal (type, "integer")       ? CELL_COUNT
                    : g_str_equal (type, "real")        ? CELL_REAL
                    : g_str_equal (type, "nanoseconds") ? CELL_DURATION
                                                        : CELL_TEXT);
}

static gboolean
read_row (Table *table, Span cells)
{
  DesktopRow *row = table_add_row (table);
  Span cell = { 0 };
  gsize position = 0;

  for (guint i = 0; i < table->columns->len; i++) {
    g_autofree char *text = next_element (cells, &position, &cell) ? dup_text (cell) : NULL;

    if (text == NULL || !row_parse (row, i, text))
      return FALSE;
  }
  return TRUE;
}

static Table *
read_table (Span object)
{
  g_autofree char *name = dup_text (find_member (object, "name"));
  g_autofree char *title = dup_text (find_member (object, "title"));
  g_autofree char *length = dup_text (find_member (object, "length"));
  g_autoptr (Table) table = table_new (name, title);
  Span columns = find_member (object, "columns"), rows = find_member (object, "rows"), each = { 0 };

  table->length = (guint) g_ascii_strtoull (length, NULL, 10);
  for (gsize position = 0; next_element (columns, &position, &each);)
    read_column (table, each);
  for (gsize position = 0; next_element (rows, &position, &each);)
    if (!read_row (table, each))
      return NULL;
  return g_steal_pointer (&table);
}

gboolean
table_parse_store (const char *text, gsize length, GPtrArray *tables, GError **error)
{
  Span root = { text, 0 }, each = { 0 };

  if (!profpipe_json_check (text, length, &root.length, error))
    return FALSE;

  g_autofree char *format = dup_text (find_member (root, "format"));
  Span list = find_member (root, "tables");
  gboolean whole = g_str_equal (format, "1");
  for (gsize position = 0; whole && next_element (list, &position, &each);) {
    Table *table = read_table (each);

    whole = table != NULL;
    if (whole)
      g_ptr_array_add (tables, table);
  }
  if (!whole)
    g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                         _ ("It is not as profpipe writes it"));
  return whole;
}
