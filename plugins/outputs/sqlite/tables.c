/* SPDX-License-Identifier: Apache-2.0 */
/* The stages' tables. The type of an untyped column is found from all of its cells. */
#include "database.h"

#include <math.h>
#include <string.h>

/* A double gives back any 15 digits. Below 10^8 what it drops lies past the seventh decimal. */
#define SAFE_DIGITS 15
#define SMALL_DIGITS 8

#define MICROSECONDS "(us)"

typedef enum {
  CELL_ABSENT,
  CELL_WORD,
  CELL_INTEGER,
  CELL_REAL,
  CELL_FRAGILE, /* a number that would not survive as one: 007, or an epoch time with decimals */
  N_CELL_KINDS,
} CellKind;

typedef struct {
  CellKind kind;
  const char *text; /* a number's is without the blanks around it */
  gsize length;
  gint64 integer;
} Cell;

typedef struct {
  ProfpipeColumnType type;
  guint32 counts[N_CELL_KINDS];
  gboolean numeric;
  gboolean with_nanoseconds; /* an exact integer column follows it */
} Column;

static const char *
skip_digits (const char *text)
{
  while (g_ascii_isdigit (*text))
    text++;
  return text;
}

static const char *
skip_blanks (const char *text)
{
  while (*text == ' ' || *text == '\t')
    text++;
  return text;
}

static const char *
skip_exponent (const char *text)
{
  if (*text != 'e' && *text != 'E')
    return text;

  const char *digits = text + 1 + (text[1] == '+' || text[1] == '-');
  return g_ascii_isdigit (*digits) ? skip_digits (digits) : text;
}

static CellKind
judge_real (const char *digits, const char *point, const char *exponent, const char *end)
{
  if (exponent < end && !isnormal (g_ascii_strtod (digits, NULL)) &&
      digits + strspn (digits, "0.") < exponent)
    return CELL_FRAGILE;
  if (point - digits <= SMALL_DIGITS)
    return CELL_REAL;

  const char *last = exponent;
  while (last > point && last[-1] == '0')
    last--;
  return last - digits - (last > point) <= SAFE_DIGITS ? CELL_REAL : CELL_FRAGILE;
}

static Cell
read_cell (const char *text)
{
  const char *start = skip_blanks (text);
  const char *digits = start + (*start == '-');
  const char *point = skip_digits (digits);
  const char *exponent = *point == '.' ? skip_digits (point + 1) : point;
  const char *end = skip_exponent (exponent);
  Cell cell = { .text = start, .length = end - start };

  if (point == digits || *skip_blanks (end) != '\0') {
    gboolean absent = *start == '\0' || g_str_equal (text, "N/A");

    return (Cell){ absent ? CELL_ABSENT : CELL_WORD, text, strlen (text), 0 };
  }
  if (*digits == '0' && point - digits > 1)
    cell.kind = CELL_FRAGILE;
  else if (end > point)
    cell.kind = judge_real (digits, point, exponent, end);
  else
    cell.kind =
        profpipe_parse_decimal (start, end - start, 0, &cell.integer) ? CELL_INTEGER : CELL_FRAGILE;
  return cell;
}

static void
survey (ProfpipeTable *table, Column *columns, guint n_columns)
{
  const char *const *names = profpipe_table_get_columns (table);
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);

  for (guint i = 0; i < n_columns; i++)
    columns[i].type = profpipe_table_get_column_type (table, (int) i);
  if (columns[0].type != PROFPIPE_COLUMN_UNTYPED)
    return;
  profpipe_cursor_read_ahead (cursor);
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++)
    for (guint i = 0; i < n_columns; i++)
      columns[i].counts[read_cell (profpipe_cursor_get_text (cursor, (int) i)).kind]++;
  for (guint i = 0; i < n_columns; i++) {
    const guint32 *counts = columns[i].counts;

    columns[i].numeric =
        counts[CELL_FRAGILE] == 0 &&
        (counts[CELL_WORD] == 0 || counts[CELL_INTEGER] + counts[CELL_REAL] > counts[CELL_WORD]);
    columns[i].with_nanoseconds =
        counts[CELL_FRAGILE] > 0 && g_str_has_suffix (names[i], MICROSECONDS);
  }
}

static ColumnsType
get_type (const Column *column)
{
  if (column->type == PROFPIPE_COLUMN_INTEGER || column->type == PROFPIPE_COLUMN_NANOSECONDS)
    return COLUMNS_INTEGER;
  if (column->type == PROFPIPE_COLUMN_REAL)
    return COLUMNS_REAL;
  if (!column->numeric)
    return COLUMNS_TEXT;
  if (column->counts[CELL_INTEGER] + column->counts[CELL_REAL] == 0)
    return COLUMNS_UNTYPED;
  /* A column of type REAL would round the large integers among its cells. */
  return column->counts[CELL_REAL] > 0 ? COLUMNS_NUMERIC : COLUMNS_INTEGER;
}

/* SQL ignores the case of names. `taken` holds them in lower case. */
static char *
claim_name (GHashTable *taken, const char *wish)
{
  g_autofree char *base = g_utf8_make_valid (*wish != '\0' ? wish : "unnamed", -1);

  for (guint number = 1;; number++) {
    g_autofree char *name = number == 1 ? g_strdup (base) : g_strdup_printf ("%s_%u", base, number);

    if (g_hash_table_add (taken, g_ascii_strdown (name, -1)))
      return g_steal_pointer (&name);
  }
}

static void
clear_field (gpointer field)
{
  g_free ((gpointer) ((Field *) field)->name);
}

static GArray *
list_fields (const char *const *headers, const Column *columns, guint n_columns)
{
  g_autoptr (GHashTable) taken = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GArray *fields = g_array_new (FALSE, FALSE, sizeof (Field));

  g_array_set_clear_func (fields, clear_field);
  for (guint i = 0; i < n_columns; i++) {
    g_array_append_vals (
        fields, &(Field){ claim_name (taken, headers[i]), .type = get_type (&columns[i]) }, 1);
    if (columns[i].with_nanoseconds) {
      g_autofree char *stem = g_strndup (headers[i], strlen (headers[i]) - strlen (MICROSECONDS));
      g_autofree char *header = g_strconcat (stem, "(ns)", NULL);

      g_array_append_vals (fields, &(Field){ claim_name (taken, header), .type = COLUMNS_INTEGER },
                           1);
    }
  }
  return fields;
}

/* Up to 15 digits and their power of ten are exact as doubles, so one division rounds rightly. */
static double
read_real (const Cell *cell)
{
  static const double scales[] = { 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9 };
  const char *point = skip_digits (cell->text);
  const char *end = cell->text + cell->length;
  gsize n_decimals = (gsize) (end - point) - 1;
  gint64 digits = 0;

  if (*point == '.' && skip_digits (point + 1) == end && cell->length <= SAFE_DIGITS &&
      n_decimals < G_N_ELEMENTS (scales) &&
      profpipe_parse_decimal (cell->text, (gssize) cell->length, (int) n_decimals, &digits))
    return (double) digits / scales[n_decimals];
  return g_ascii_strtod (cell->text, NULL);
}

static void
add_cell (Rows *rows, guint place, const Column *column, const char *text)
{
  Cell cell = read_cell (text);

  if (cell.kind == CELL_INTEGER && column->numeric)
    rows_set_integer (rows, place, cell.integer);
  else if (cell.kind == CELL_REAL && column->numeric)
    rows_convert_real (rows, place, read_real (&cell));
  else if (cell.kind != CELL_ABSENT || (!column->numeric && *text != '\0'))
    rows_convert_text (rows, place, cell.text, (gssize) cell.length);

  if (column->with_nanoseconds && profpipe_parse_decimal (text, -1, 3, &cell.integer))
    rows_set_integer (rows, place + 1, cell.integer);
}

static void
add_value (Rows *rows, guint place, const Column *column, ProfpipeCursor *cursor, int number)
{
  gint64 integer = 0;
  double real = 0;

  if (column->type == PROFPIPE_COLUMN_UNTYPED || column->type == PROFPIPE_COLUMN_TEXT) {
    const char *text = profpipe_cursor_get_text (cursor, number);

    if (column->type == PROFPIPE_COLUMN_UNTYPED)
      add_cell (rows, place, column, text);
    else if (*text != '\0')
      rows_convert_text (rows, place, text, -1);
  } else if (column->type == PROFPIPE_COLUMN_REAL) {
    if (profpipe_cursor_get_real (cursor, number, &real))
      rows_convert_real (rows, place, real);
  } else if (profpipe_cursor_get_integer (cursor, number, &integer)) {
    rows_set_integer (rows, place, integer);
  }
}

typedef struct {
  ProfpipeTable *table;
  const Column *columns;
} Source;

static void
fill_table (Rows *rows, gsize first, gsize end, gconstpointer data)
{
  const Source *source = data;
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (source->table);

  for (gsize row = first; row < end && profpipe_cursor_seek (cursor, row); row++) {
    rows_begin (rows);
    for (guint i = 0, place = 0; place < rows->n_columns; i++) {
      add_value (rows, place, &source->columns[i], cursor, (int) i);
      place += 1 + source->columns[i].with_nanoseconds;
    }
  }
}

static guint
count_fitting (Database *database, ProfpipeTable *table, const Column *columns, guint n_columns)
{
  int room = DATABASE_MOST_COLUMNS;
  guint count = 0;

  while (count < n_columns && (room -= 1 + columns[count].with_nanoseconds) >= 0)
    count++;
  if (count < n_columns)
    profpipe_context_report (database->context, PROFPIPE_SEVERITY_GAP, NULL,
                             "the table %s has %u columns; SQLite takes only the first %u",
                             profpipe_table_get_name (table), n_columns, count);
  return count;
}

static void
add_table (Database *database, ProfpipeTable *table, const char *name)
{
  const char *const *headers = profpipe_table_get_columns (table);
  guint n_columns = g_strv_length ((char **) headers);
  g_autofree Column *columns = g_new0 (Column, n_columns);

  survey (table, columns, n_columns);

  g_autoptr (GArray) fields =
      list_fields (headers, columns, count_fitting (database, table, columns, n_columns));
  database_add_table (database, name, (const Field *) fields->data, fields->len,
                      profpipe_table_get_n_rows (table), fill_table, &(Source){ table, columns });
}

static void
fill_list (Rows *rows, gsize first, gsize end, gconstpointer data)
{
  const GPtrArray *const *lists = data;

  for (gsize i = first; i < end; i++) {
    rows_begin (rows);
    rows_set_lasting_text (rows, 0, lists[0]->pdata[i]);
    rows_set_lasting_text (rows, 1, profpipe_table_get_name (lists[1]->pdata[i]));
    rows_set_integer (rows, 2, profpipe_table_get_n_rows (lists[1]->pdata[i]));
  }
}

static void
add_job_tables (Database *self)
{
  static const char *const names[] = { COLUMNS_RANK_STEPS_TABLE, "collective_stats" };

  add_table (self, self->ranks, COLUMNS_RANKS_TABLE);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    ProfpipeTable *table = profpipe_context_find_table (self->context, names[i]);

    if (table != NULL)
      add_table (self, table, names[i]);
  }
}

void
database_add_source_tables (Database *self)
{
  static const Field fields[] = { { "name", .type = COLUMNS_TEXT },
                                  { "original_name", .type = COLUMNS_TEXT },
                                  { "row_count", .type = COLUMNS_INTEGER } };
  g_autoptr (GPtrArray) products = profpipe_context_list (self->context, PROFPIPE_PRODUCT_TABLES);
  g_autoptr (GHashTable) done = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) tables = g_ptr_array_new ();

  if (self->ranks != NULL)
    add_job_tables (self);
  g_hash_table_add (self->names, g_strdup ("source_tables"));
  for (guint i = 0; i < products->len; i++) {
    if (!PROFPIPE_IS_TABLE (products->pdata[i]))
      continue;

    const char *original = profpipe_table_get_name (products->pdata[i]);
    ProfpipeTable *table = profpipe_context_find_table (self->context, original);
    if (!g_hash_table_add (done, (gpointer) original) ||
        profpipe_table_get_columns (table)[0] == NULL)
      continue;

    /* SQLite keeps names that begin with "sqlite_" for itself. */
    gboolean reserved = g_ascii_strncasecmp (original, "sqlite", strlen ("sqlite")) == 0;
    g_autofree char *wish = g_strconcat (reserved ? "_" : "", original, NULL);
    g_ptr_array_add (names, claim_name (self->names, wish));
    g_ptr_array_add (tables, table);
  }
  database_add_table (self, "source_tables", fields, G_N_ELEMENTS (fields), names->len, fill_list,
                      (GPtrArray *[]){ names, tables });
  for (guint i = 0; i < names->len; i++)
    add_table (self, tables->pdata[i], names->pdata[i]);
}
