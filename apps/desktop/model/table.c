/* SPDX-License-Identifier: Apache-2.0 */
#include "table.h"

#include "format.h"
#include "place.h"

#include <profpipe/profpipe.h>

#define MAX_COLUMNS 64

G_DEFINE_FINAL_TYPE (DesktopRow, desktop_row, G_TYPE_OBJECT)

static const Cell empty_cell = { .real = NAN };

static void
desktop_row_finalize (GObject *object)
{
  DesktopRow *self = DESKTOP_ROW (object);

  g_clear_object (&self->children);
  g_free (self->cells);
  g_free (self->folded);
  G_OBJECT_CLASS (desktop_row_parent_class)->finalize (object);
}

static void
desktop_row_class_init (DesktopRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = desktop_row_finalize;
}

static void
desktop_row_init (DesktopRow *self)
{
}

static const char *
keep (const Table *self, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  return g_string_chunk_insert_const (self->texts, valid);
}

Table *
table_new (const char *name, const char *title)
{
  Table *self = g_new0 (Table, 1);

  self->texts = g_string_chunk_new (4096);
  self->name = keep (self, name);
  self->title = keep (self, title);
  self->columns = g_array_new (FALSE, FALSE, sizeof (Column));
  self->shown = g_array_new (FALSE, FALSE, sizeof (Column));
  self->rows = g_list_store_new (DESKTOP_TYPE_ROW);
  return self;
}

void
table_free (Table *self)
{
  g_clear_object (&self->roots);
  g_object_unref (self->rows);
  g_array_unref (self->columns);
  g_array_unref (self->shown);
  g_string_chunk_free (self->texts);
  g_free (self);
}

static char *
to_snake_case (const char *name)
{
  GString *key = g_string_new (NULL);

  for (const char *at = name; *at != '\0'; at++) {
    if (at > name && g_ascii_islower (at[-1]) && g_ascii_isupper (*at))
      g_string_append_c (key, '_');
    g_string_append_c (key, g_ascii_tolower (*at));
  }
  return g_string_free (key, FALSE);
}

static CellKind
refine_kind (const char *key, CellKind kind)
{
  if (kind == CELL_DURATION && g_regex_match_simple ("(^|_)(start|end)_ns$|^time_ns$", key, 0, 0))
    return CELL_MOMENT;
  if (kind == CELL_COUNT && g_regex_match_simple ("^(id|rank|device|step|stage|peer)$", key, 0, 0))
    return CELL_NUMBER;
  return kind;
}

void
table_add_column (Table *self, const char *name, CellKind kind)
{
  g_autofree char *key = to_snake_case (name);
  Column column = { .key = keep (self, key) };
  gboolean has_unit = kind == CELL_DURATION && g_str_has_suffix (key, "_ns") && strlen (key) > 3;
  /* Each cell tells its own unit. */
  g_autofree char *title = g_strndup (name, strlen (name) - (!has_unit                       ? 0
                                                             : g_str_has_suffix (name, "Ns") ? 2
                                                                                             : 3));

  column.title = keep (self, title);
  column.kind = refine_kind (column.key, kind);
  g_array_append_val (self->columns, column);
}

int
table_find_column (const Table *self, const char *key)
{
  for (guint i = 0; i < self->columns->len; i++)
    if (g_str_equal (g_array_index (self->columns, Column, i).key, key))
      return (int) i;
  return -1;
}

guint
table_count_rows (const Table *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->rows));
}

DesktopRow *
table_add_row (Table *self)
{
  g_autoptr (DesktopRow) row = g_object_new (DESKTOP_TYPE_ROW, NULL);

  row->table = self;
  row->cells = g_new (Cell, self->columns->len);
  for (guint i = 0; i < self->columns->len; i++)
    row->cells[i] = empty_cell;
  g_list_store_append (self->rows, row);
  return row;
}

DesktopRow *
table_get_row (const Table *self, guint position)
{
  g_autoptr (DesktopRow) row = g_list_model_get_item (G_LIST_MODEL (self->rows), position);

  return row;
}

gboolean
row_parse (DesktopRow *self, guint column, const char *text)
{
  Cell *cell = &self->cells[column];
  char *end = NULL;

  if (*text == '\0')
    return TRUE;
  if (g_array_index (self->table->columns, Column, column).kind == CELL_TEXT) {
    cell->text = keep (self->table, text);
    return TRUE;
  }

  double real = g_ascii_strtod (text, &end);
  if (*end != '\0' || !isfinite (real))
    return FALSE;
  *cell = (Cell){ .real = real, .integer = g_ascii_strtoll (text, NULL, 10) };
  return TRUE;
}

const Cell *
row_get (const DesktopRow *self, const char *key)
{
  int column = table_find_column (self->table, key);

  return column >= 0 ? &self->cells[column] : &empty_cell;
}

static void
add_columns_of (Table *self, JsonObject *object)
{
  JsonObjectIter members;
  const char *key = NULL;
  JsonNode *value = NULL;

  json_object_iter_init_ordered (&members, object);
  while (json_object_iter_next_ordered (&members, &key, &value) &&
         self->columns->len < MAX_COLUMNS) {
    GType type = json_node_get_value_type (value);

    if (table_find_column (self, key) >= 0)
      continue;
    if (type == G_TYPE_STRING || type == G_TYPE_DOUBLE)
      table_add_column (self, key, type == G_TYPE_STRING ? CELL_TEXT : CELL_REAL);
    else if (type == G_TYPE_INT64)
      table_add_column (self, key, g_str_has_suffix (key, "_ns") ? CELL_DURATION : CELL_COUNT);
  }
}

Table *
table_new_from_objects (const char *name, GPtrArray *objects)
{
  Table *self = table_new (name, name);

  for (guint i = 0; i < objects->len; i++)
    add_columns_of (self, objects->pdata[i]);
  for (guint i = 0; i < objects->len; i++) {
    DesktopRow *row = table_add_row (self);

    for (guint j = 0; j < self->columns->len; j++) {
      const Column *column = &g_array_index (self->columns, Column, j);

      if (column->kind == CELL_TEXT)
        row_parse (row, j, profpipe_member_get_text (objects->pdata[i], column->key));
      else
        row->cells[j] =
            (Cell){ NULL, profpipe_member_get_real (objects->pdata[i], column->key, NAN),
                    profpipe_member_get_integer (objects->pdata[i], column->key, 0) };
    }
  }
  return self;
}

char *
cell_format (const Cell *cell, CellKind kind, gint64 origin)
{
  gint64 time = 0;

  if (!cell_has_number (cell))
    return format_shortened (cell->text ?: "", 400);
  switch (kind) {
  case CELL_NUMBER:
    return g_strdup_printf ("%" G_GINT64_FORMAT, cell->integer);
  case CELL_COUNT:
    return format_count (cell->real);
  case CELL_SHARE:
    return format_share (cell->real, 1);
  case CELL_BYTES:
    return g_format_size ((guint64) MAX (cell->integer, 0));
  case CELL_DURATION:
    return format_duration (cell->real);
  case CELL_MOMENT:
    if (__builtin_sub_overflow (cell->integer, origin, &time) || time == G_MININT64)
      return g_strdup ("");
    return format_time (time, 1000);
  default:
    return format_figure (cell->real);
  }
}

int
cell_compare (const Cell *a, const Cell *b)
{
  int order =
      strverscmp (a->text ?: "", b->text ?: "") ?: cell_has_number (a) - cell_has_number (b);

  /* Moments that a double cannot tell apart differ as integers. */
  return (order > 0) - (order < 0) ?: (a->real > b->real) - (a->real < b->real)
                                   ?: (a->integer > b->integer) - (a->integer < b->integer);
}

gboolean
row_has_words (DesktopRow *self, char **words)
{
  if (self->folded == NULL && *words != NULL) {
    g_autoptr (GString) texts = g_string_new (NULL);

    for (guint i = 0; i < self->table->columns->len; i++)
      if (self->cells[i].text != NULL)
        g_string_append_c (g_string_append (texts, self->cells[i].text), '\n');
    self->folded = g_utf8_casefold (texts->str, -1);
  }
  for (char **word = words; *word != NULL; word++)
    if (strstr (self->folded, *word) == NULL)
      return FALSE;
  return TRUE;
}

GVariant *
row_describe (const DesktopRow *self)
{
  GVariantBuilder about = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);

  for (guint i = 0; i < self->table->columns->len; i++) {
    const Column *column = &g_array_index (self->table->columns, Column, i);
    const Cell *cell = &self->cells[i];

    if (cell->text != NULL)
      g_variant_builder_add (&about, "{sv}", column->key, g_variant_new_string (cell->text));
    else if (cell_has_number (cell) && column->kind != CELL_REAL)
      g_variant_builder_add (&about, "{sv}", column->key, g_variant_new_int64 (cell->integer));
  }
  return about_add_device (g_variant_builder_end (&about), self->table->device);
}
