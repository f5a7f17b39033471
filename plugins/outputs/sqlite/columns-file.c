/* SPDX-License-Identifier: Apache-2.0 */
/* Writes profpipe.columns. */
#include "database.h"
#include "hook.h"

typedef struct {
  Database database;
  guint n_blocks;
} ColumnsFile;

/* Returns the new bytes. Those that pad them are zeros. */
static gpointer
extend (GString *out, gsize size)
{
  gsize start = out->len;

  g_string_set_size (out, start + columns_pad (size));
  memset (out->str + start + size, 0, columns_pad (size) - size);
  return out->str + start;
}

static void
append (GString *out, gconstpointer data, gsize size)
{
  memcpy (extend (out, size), data, size);
}

static void
seal_block (ColumnsFile *self, char *start, ColumnsBlockKind kind, guint count, gsize size)
{
  ColumnsBlock block = { kind, count, size, 0 };

  block.checksum = columns_checksum_block (&block, start + sizeof block);
  memcpy (start, &block, sizeof block);
  g_atomic_int_inc (&self->n_blocks);
}

static void
write_block (ColumnsFile *self, ColumnsBlockKind kind, guint count, const char *body, gsize size)
{
  g_autoptr (GString) out = g_string_new (NULL);

  extend (out, sizeof (ColumnsBlock));
  append (out, body, size);
  seal_block (self, out->str, kind, count, columns_pad (size));
  profpipe_output_write (self->database.output, out->str, out->len);
}

static void
begin_table (Database *database, const char *name, const Field *fields, guint n_fields)
{
  g_autoptr (GString) body = g_string_new (NULL);

  for (guint i = 0; i < n_fields; i++)
    append (body, &(ColumnsField){ fields[i].type, fields[i].is_omitted, fields[i].n_ids },
            sizeof (ColumnsField));
  for (guint i = 0; i <= n_fields; i++)
    g_string_append_c (g_string_append (body, i < n_fields ? fields[i].name : name), '\0');
  write_block ((ColumnsFile *) database, COLUMNS_BLOCK_TABLE, n_fields, body->str, body->len);
}

/* Finds the type, the base and the width. The value of a NULL is never read. */
static ColumnsChunk
measure (const RowsColumn *column, guint n_rows)
{
  gboolean is_uniform = memcmp (column->types, column->types + 1, n_rows - 1) == 0;
  ColumnsChunk chunk = { .n_texts = column->n_texts,
                         .type = is_uniform ? column->types[0] : CELL_TYPE_MIXED };
  gint64 least = G_MAXINT64, most = G_MININT64;

  if (chunk.type == CELL_TYPE_NULL)
    return chunk;
  if (chunk.type == CELL_TYPE_TEXT) {
    least = 0;
    most = column->n_texts - 1;
  }
  for (guint i = 0; i < n_rows && chunk.type != CELL_TYPE_TEXT; i++) {
    if (column->types[i] == CELL_TYPE_NULL)
      continue;
    least = MIN (least, (gint64) column->values[i]);
    most = MAX (most, (gint64) column->values[i]);
  }

  guint64 range = (guint64) most - (guint64) least;
  chunk.base = (guint64) least;
  while (chunk.width < sizeof range && range >> (8 * chunk.width) != 0)
    chunk.width = MAX (2 * chunk.width, 1);
  return chunk;
}

#define NARROW(type)                                                                               \
  for (guint i = 0; i < n_rows; i++)                                                               \
  ((type *) target)[i] = (type) (values[i] - base)

static void
narrow (gpointer restrict target, const guint64 *restrict values, guint n_rows, guint64 base,
        guint width)
{
  if (width == 1)
    NARROW (guint8);
  else if (width == 2)
    NARROW (guint16);
  else if (width == 4)
    NARROW (guint32);
  else if (width == 8)
    NARROW (guint64);
}

static ColumnsChunk
append_chunk (GString *out, const RowsColumn *column, guint n_rows)
{
  ColumnsChunk chunk = measure (column, n_rows);
  gsize start = out->len;

  if (chunk.type == CELL_TYPE_MIXED)
    append (out, column->types, n_rows);
  narrow (extend (out, (gsize) n_rows * chunk.width), column->values, n_rows, chunk.base,
          chunk.width);
  append (out, column->starts, (column->n_texts + 1) * sizeof *column->starts);
  append (out, column->texts->str, column->texts->len);
  chunk.size = out->len - start;
  chunk.checksum = columns_checksum (out->str + start, chunk.size, 0);
  return chunk;
}

static void
take_rows (Database *database, const Rows *rows, GString *out)
{
  gsize start = out->len, size = rows->n_columns * sizeof (ColumnsChunk);

  if (rows->n_rows == 0)
    return;
  extend (out, sizeof (ColumnsBlock) + size);
  for (guint i = 0; i < rows->n_columns; i++) {
    ColumnsChunk chunk = append_chunk (out, &rows->columns[i], rows->n_rows);

    memcpy (out->str + start + sizeof (ColumnsBlock) + i * sizeof chunk, &chunk, sizeof chunk);
  }
  seal_block ((ColumnsFile *) database, out->str + start, COLUMNS_BLOCK_GROUP, rows->n_rows, size);
}

gboolean
columns_file_write (ProfpipeContext *context, gboolean with_arguments, ProfpipeTable *ranks,
                    GCancellable *cancellable, GError **error)
{
  static const Sink sink = { begin_table, take_rows, FALSE };
  ColumnsFile self = { .database = { .sink = &sink,
                                     .context = context,
                                     .cancellable = cancellable,
                                     .omits_arguments = !with_arguments,
                                     .ranks = ranks } };

  if (!database_open (&self.database, COLUMNS_FILE, error))
    return FALSE;
  profpipe_output_keep_in_memory (self.database.output);
  database_fill (&self.database);
  write_block (&self, COLUMNS_BLOCK_END, self.n_blocks, "", 0);
  if (self.database.error == NULL)
    return !g_cancellable_set_error_if_cancelled (cancellable, error);
  g_propagate_error (error, self.database.error);
  return FALSE;
}
