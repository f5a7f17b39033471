/* SPDX-License-Identifier: Apache-2.0 */

#include "model/table-private.h"

G_DEFINE_FINAL_TYPE (ProfpipeTable, profpipe_table, G_TYPE_OBJECT)

static void
clear_source (gpointer data)
{
  ProfpipeTableSource *source = data;

  g_clear_object (&source->input);
  profpipe_arena_clear (&source->texts);
  if (source->promise.destroy != NULL)
    source->promise.destroy (source->promise.data);
  g_free (source->places);
  g_free (source->marks);
}

static void
release_source (gpointer source)
{
  g_atomic_rc_box_release_full (source, clear_source);
}

static void
profpipe_table_finalize (GObject *object)
{
  ProfpipeTable *self = PROFPIPE_TABLE (object);

  profpipe_table_clear_typed (self);
  g_free (self->name);
  g_free (self->title);
  g_ptr_array_unref (self->columns);
  g_hash_table_unref (self->column_numbers);
  g_ptr_array_unref (self->sources);
  profpipe_storage_free (self->rows);
  G_OBJECT_CLASS (profpipe_table_parent_class)->finalize (object);
}

static void
profpipe_table_class_init (ProfpipeTableClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_table_finalize;
}

static void
profpipe_table_init (ProfpipeTable *self)
{
  self->columns = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->column_numbers =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  self->sources = g_ptr_array_new_with_free_func (release_source);
}

static char *
fold_name (const char *name)
{
  return g_strstrip (g_ascii_strdown (name, -1));
}

static GArray *
find_namesakes (ProfpipeTable *self, const char *name)
{
  g_autofree char *folded = fold_name (name);
  return g_hash_table_lookup (self->column_numbers, folded);
}

static GArray *
ensure_namesakes (ProfpipeTable *self, const char *name)
{
  GArray *numbers = find_namesakes (self, name);

  if (numbers == NULL) {
    numbers = g_array_new (FALSE, FALSE, sizeof (guint));
    g_hash_table_insert (self->column_numbers, fold_name (name), numbers);
  }
  return numbers;
}

void
profpipe_table_add_name (ProfpipeTable *self, const char *name)
{
  char *valid = g_utf8_make_valid (name, -1);

  g_array_append_val (ensure_namesakes (self, valid), self->columns->len);
  g_ptr_array_add (self->columns, valid);
}

ProfpipeTableSource *
profpipe_table_add_source (ProfpipeTable *self, const char *const *names, guint n_names)
{
  ProfpipeTableSource *source = g_atomic_rc_box_new0 (ProfpipeTableSource);
  g_autoptr (GHashTable) uses = g_hash_table_new (NULL, NULL);

  source->separator = ',';
  source->places = g_new (int, self->columns->len + n_names + 1);
  for (guint column = 0; column < self->columns->len; column++)
    source->places[column] = -1;

  for (guint place = 0; place < n_names; place++) {
    GArray *numbers = ensure_namesakes (self, names[place]);
    guint n_uses = GPOINTER_TO_UINT (g_hash_table_lookup (uses, numbers));

    if (n_uses == numbers->len)
      profpipe_table_add_name (self, names[place]);
    source->places[g_array_index (numbers, guint, n_uses)] = (int) place;
    g_hash_table_insert (uses, numbers, GUINT_TO_POINTER (n_uses + 1));
  }
  source->n_places = self->columns->len;
  source->n_cells = n_names;
  g_ptr_array_add (self->sources, source);
  return source;
}

ProfpipeTable *
profpipe_table_new (const char *name, const char *const *columns)
{
  g_return_val_if_fail (name != NULL, NULL);

  ProfpipeTable *self = g_object_new (PROFPIPE_TYPE_TABLE, NULL);
  self->name = g_strdup (name);
  for (; columns != NULL && *columns != NULL; columns++)
    profpipe_table_add_name (self, *columns);
  return self;
}

ProfpipeTable *
profpipe_table_new_subset (ProfpipeTable *parent, const guint32 *rows, gsize n_rows)
{
  g_return_val_if_fail (PROFPIPE_IS_TABLE (parent), NULL);
  for (gsize i = 0; i < n_rows; i++)
    g_return_val_if_fail (rows[i] < parent->n_rows, NULL);

  if (parent->typed != NULL)
    return profpipe_table_pick_rows (parent, rows, n_rows);

  ProfpipeTable *self = profpipe_table_new (parent->name, profpipe_table_get_columns (parent));
  self->title = g_strdup (parent->title);
  for (guint i = 0; i < parent->sources->len; i++)
    g_ptr_array_add (self->sources, g_atomic_rc_box_acquire (parent->sources->pdata[i]));
  self->rows = profpipe_storage_new (ProfpipeTableRow, n_rows);
  self->n_rows = (guint32) n_rows;
  for (gsize i = 0; i < n_rows; i++)
    self->rows[i] = parent->rows[rows[i]];
  return self;
}

static ProfpipeTableSource *
get_own_source (ProfpipeTable *self)
{
  ProfpipeTableSource *source =
      self->sources->len > 0 ? self->sources->pdata[self->sources->len - 1] : NULL;

  if (source == NULL || source->input != NULL || source->promise.format != NULL)
    source =
        profpipe_table_add_source (self, profpipe_table_get_columns (self), self->columns->len);
  return source;
}

/* Unlike a cell for a result file, it must read back as the same text. */
static void
append_verbatim_cell (GString *out, const char *text)
{
  if (strpbrk (text, ",\"\r\n") == NULL)
    g_string_append (out, text);
  else
    profpipe_append_in_quotes (out, text);
}

void
profpipe_table_add_row (ProfpipeTable *self, const char *const *cells)
{
  g_return_if_fail (PROFPIPE_IS_TABLE (self) && cells != NULL);
  g_return_if_fail (g_strv_length ((char **) cells) <= self->columns->len);

  if (self->typed != NULL) {
    profpipe_table_parse_row (self, cells);
    return;
  }

  g_autoptr (GString) line = g_string_sized_new (256);
  for (guint i = 0; cells[i] != NULL; i++) {
    if (i > 0)
      g_string_append_c (line, ',');
    append_verbatim_cell (line, cells[i]);
  }
  profpipe_table_add_line (self, line->str, line->len);
}

void
profpipe_table_add_line (ProfpipeTable *self, const char *line, gsize length)
{
  g_return_if_fail (self != NULL && self->typed == NULL && line != NULL && length <= G_MAXUINT32);

  ProfpipeTableSource *source = get_own_source (self);
  ProfpipeTableRow row = {
    .data = profpipe_arena_copy (&source->texts, line, length),
    .length = (guint32) length,
    .source = self->sources->len - 1,
    .quotes = PROFPIPE_QUOTES_DOUBLED,
  };
  profpipe_storage_append (self->rows, self->n_rows, row);
}

void
profpipe_table_promise_lines (ProfpipeTable *self, guint32 n_rows, ProfpipeFormatFunc format,
                              gpointer user_data, GDestroyNotify destroy)
{
  g_return_if_fail (PROFPIPE_IS_TABLE (self) && self->typed == NULL && format != NULL);
  g_return_if_fail (n_rows < PROFPIPE_NONE - self->n_rows);

  ProfpipeTableSource *source =
      profpipe_table_add_source (self, profpipe_table_get_columns (self), self->columns->len);
  source->promise.format = format;
  source->promise.data = user_data;
  source->promise.destroy = destroy;
  self->rows =
      profpipe_storage_reserve (self->rows, (gsize) self->n_rows + n_rows, sizeof *self->rows);
  for (guint32 i = 0; i < n_rows; i++)
    self->rows[self->n_rows++] = (ProfpipeTableRow){ .length = i,
                                                     .source = self->sources->len - 1,
                                                     .quotes = PROFPIPE_QUOTES_DOUBLED };
}

const char *
profpipe_table_get_name (ProfpipeTable *self)
{
  g_return_val_if_fail (PROFPIPE_IS_TABLE (self), NULL);
  return self->name;
}

void
profpipe_table_set_title (ProfpipeTable *self, const char *title)
{
  g_return_if_fail (PROFPIPE_IS_TABLE (self));

  char *copy = title != NULL && *title != '\0' ? g_utf8_make_valid (title, -1) : NULL;
  g_free (self->title);
  self->title = copy;
}

const char *
profpipe_table_get_title (ProfpipeTable *self)
{
  g_return_val_if_fail (PROFPIPE_IS_TABLE (self), NULL);
  return self->title;
}

const char *const *
profpipe_table_get_columns (ProfpipeTable *self)
{
  g_return_val_if_fail (PROFPIPE_IS_TABLE (self), NULL);
  return (const char *const *) self->columns->pdata;
}

int
profpipe_table_find_column (ProfpipeTable *self, const char *name)
{
  g_return_val_if_fail (PROFPIPE_IS_TABLE (self) && name != NULL, -1);

  GArray *numbers = find_namesakes (self, name);
  return numbers != NULL ? (int) g_array_index (numbers, guint, 0) : -1;
}

guint32
profpipe_table_get_n_rows (ProfpipeTable *self)
{
  g_return_val_if_fail (PROFPIPE_IS_TABLE (self), 0);
  return self->n_rows;
}

char **
profpipe_table_dup_row (ProfpipeTable *self, guint32 row)
{
  g_return_val_if_fail (PROFPIPE_IS_TABLE (self), NULL);

  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (self);
  if (!profpipe_cursor_seek (cursor, row))
    return NULL;

  guint n_columns = g_strv_length ((char **) profpipe_table_get_columns (self));
  char **cells = g_new0 (char *, n_columns + 1);
  for (guint i = 0; i < n_columns; i++)
    cells[i] = g_strdup (profpipe_cursor_get_text (cursor, (int) i));
  return cells;
}

static void
format_rows (GString *out, gsize first, gsize end, gpointer data)
{
  ProfpipeTable *self = data;
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (self);
  g_autofree int *columns = g_new (int, self->columns->len);

  for (guint i = 0; i < self->columns->len; i++)
    columns[i] = (int) i;
  for (gsize row = first; row < end; row++) {
    gsize before = out->len;
    profpipe_cursor_seek (cursor, (guint32) row);
    profpipe_cursor_append_csv (cursor, out, columns, self->columns->len);
    /* Readers skip a blank line. */
    g_string_append (out, out->len == before ? "\"\"\r\n" : "\r\n");
  }
}

void
profpipe_table_write_csv (ProfpipeTable *self, ProfpipeOutput *output)
{
  g_return_if_fail (PROFPIPE_IS_TABLE (self) && PROFPIPE_IS_OUTPUT (output));

  g_autoptr (GString) header = g_string_new (NULL);
  for (guint i = 0; i < self->columns->len; i++) {
    if (i > 0)
      g_string_append_c (header, ',');
    profpipe_append_csv_cell (header, self->columns->pdata[i], -1);
  }
  g_string_append (header, "\r\n");
  profpipe_output_write (output, header->str, header->len);
  profpipe_output_write_items (output, self->n_rows, format_rows, self);
}
