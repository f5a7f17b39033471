/* SPDX-License-Identifier: Apache-2.0 */
/* Opening a file checks its blocks; a column's data is checked when a statement first needs it.
 * A job's table has the rows of each capture in turn, with ids that go on from the last's. */
#include "columns.h"

#define CLUSTER_FOLDER "cluster_analysis_output"
#define MOST_COLUMNS 2000

/* One file's share of a table. */
typedef struct {
  const ColumnsField *fields;
  CliColumn **columns; /* for each field; NULL past the limit */
  guint n_fields;
  gint64 rank;
} Part;

typedef struct {
  CliColumns *columns;
  gboolean is_cluster;
  gint64 rank;
  CliTable *table; /* the last one that it has defined */
} File;

static void
column_free (gpointer data)
{
  CliColumn *self = data;

  g_free (self->name);
  profpipe_storage_free (self->chunks);
  profpipe_storage_free (self->index);
  g_free (self);
}

static void
part_free (gpointer data)
{
  g_free ((gpointer) ((Part *) data)->columns);
  g_free (data);
}

static void
table_free (gpointer data)
{
  CliTable *self = data;

  g_free (self->name);
  g_ptr_array_unref (self->columns);
  g_ptr_array_unref (self->parts);
  profpipe_storage_free (self->groups);
  profpipe_storage_free (self->hints);
  g_free (self);
}

CliColumns *
cli_columns_new (void)
{
  CliColumns *self = g_new0 (CliColumns, 1);

  self->tables = g_ptr_array_new_with_free_func (table_free);
  self->files = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  return self;
}

void
cli_columns_free (CliColumns *self)
{
  g_ptr_array_unref (self->tables);
  g_ptr_array_unref (self->files);
  g_free (self);
}

static CliTable *
obtain_table (CliColumns *self, const char *name)
{
  for (guint i = 0; i < self->tables->len; i++)
    if (g_ascii_strcasecmp (((CliTable *) self->tables->pdata[i])->name, name) == 0)
      return self->tables->pdata[i];

  CliTable *table = g_new0 (CliTable, 1);
  table->name = g_strdup (name);
  table->columns = g_ptr_array_new_with_free_func (column_free);
  table->parts = g_ptr_array_new_with_free_func (part_free);
  table->trusts_checksums = self->trusts_checksums;
  g_ptr_array_add (self->tables, table);
  return table;
}

static CliColumn *
obtain_column (CliTable *table, const char *name, ColumnsType type)
{
  for (guint i = 0; i < table->columns->len; i++) {
    CliColumn *known = table->columns->pdata[i];

    if (g_ascii_strcasecmp (known->name, name) != 0)
      continue;
    /* A column without a type is empty in that capture. */
    if (known->type == COLUMNS_UNTYPED) {
      known->type = type;
    } else if (known->type != type && type != COLUMNS_UNTYPED) {
      known->is_mixed |= known->type == COLUMNS_TEXT || type == COLUMNS_TEXT;
      known->type = COLUMNS_NUMERIC;
    }
    return known;
  }
  if (table->columns->len == MOST_COLUMNS)
    return NULL;

  CliColumn *column = g_new (CliColumn, 1);
  *column = (CliColumn){ .table = table, .name = g_strdup (name), .type = type };
  g_ptr_array_add (table->columns, column);
  return column;
}

/* In a job `findings` is the cluster's, and `health` is everyone's. No rank has `rank_steps`. */
static char *
name_table (const File *file, const char *name)
{
  gboolean is_findings = g_str_equal (name, "findings");

  if (file->is_cluster && !is_findings && !g_str_equal (name, "health") &&
      !g_str_equal (name, COLUMNS_RANK_STEPS_TABLE))
    return g_strconcat ("job_", name, NULL);
  if (file->columns->is_job && !file->is_cluster && is_findings)
    return g_strdup ("rank_findings");
  return g_strdup (name);
}

static gboolean
read_table (File *file, const ColumnsBlock *block, const char *body)
{
  const ColumnsField *fields = (gconstpointer) body;

  if (block->count == 0 || block->count > MOST_COLUMNS ||
      block->count * sizeof *fields > block->size)
    return FALSE;

  g_autofree const char **names = g_new (const char *, block->count + 1);
  const char *text = body + block->count * sizeof *fields;
  for (guint i = 0; i <= block->count; i++) {
    names[i] = text;
    text = memchr (text, '\0', body + block->size - text);
    if (text == NULL || (i < block->count && fields[i].type >= COLUMNS_N_TYPES))
      return FALSE;
    text++;
  }

  g_autofree char *name = name_table (file, names[block->count]);
  Part *part = g_new (Part, 1);
  *part = (Part){ fields, g_new (CliColumn *, block->count), block->count, file->rank };
  file->table = obtain_table (file->columns, name);
  g_ptr_array_add (file->table->parts, part);
  for (guint i = 0; i < block->count; i++) {
    gboolean repeats = fields[i].type == COLUMNS_KEY && fields[i].n_ids == 0 &&
                       file->columns->is_job && !file->is_cluster;

    part->columns[i] =
        obtain_column (file->table, names[i], repeats ? COLUMNS_INTEGER : fields[i].type);
    if (part->columns[i] != NULL)
      part->columns[i]->is_omitted |= fields[i].is_omitted != 0;
  }
  return TRUE;
}

/* Takes the size of the group's data off `left`. */
static gboolean
read_group (CliTable *table, const ColumnsBlock *block, const ColumnsChunk *chunks, gsize *left)
{
  const Part *part = table->parts->pdata[table->parts->len - 1];

  if (block->count == 0 || block->count > COLUMNS_MOST_ROWS ||
      block->count >= G_MAXUINT32 - table->n_rows || block->size != part->n_fields * sizeof *chunks)
    return FALSE;
  for (guint i = 0; i < part->n_fields; i++) {
    if (chunks[i].size > *left || chunks[i].size % 8 != 0)
      return FALSE;
    *left -= chunks[i].size;
  }
  profpipe_storage_append (
      table->groups, table->n_groups,
      ((CliGroup){ chunks, table->n_rows, block->count, table->parts->len - 1 }));
  table->n_rows += block->count;
  while ((gsize) table->n_hints << CLI_HINT_BITS < table->n_rows)
    profpipe_storage_append (table->hints, table->n_hints, table->n_groups - 1);
  return TRUE;
}

static gboolean
read_file (File *file, const char *folder)
{
  g_autofree char *path = g_build_filename (folder, COLUMNS_FILE, NULL);
  g_autoptr (GMappedFile) mapped = g_mapped_file_new (path, FALSE, NULL);

  if (mapped == NULL)
    return FALSE;
  g_ptr_array_add (file->columns->files, g_mapped_file_get_bytes (mapped));

  const char *data = g_mapped_file_get_contents (mapped);
  gsize size = g_mapped_file_get_length (mapped), left = size;
  for (guint n_blocks = 0; left >= sizeof (ColumnsBlock); n_blocks++) {
    const ColumnsBlock *block = (gconstpointer) (data + size - left);
    const char *body = (const char *) (block + 1);

    left -= sizeof *block;
    if (block->size > left || block->size % 8 != 0 ||
        (!file->columns->trusts_checksums &&
         block->checksum != columns_checksum_block (block, body)))
      return FALSE;
    left -= block->size;
    if (block->kind == COLUMNS_BLOCK_END)
      return block->count == n_blocks && left == 0;
    if (block->kind == COLUMNS_BLOCK_TABLE
            ? !read_table (file, block, body)
            : block->kind != COLUMNS_BLOCK_GROUP || file->table == NULL ||
                  !read_group (file->table, block, (gconstpointer) body, &left))
      return FALSE;
  }
  return FALSE;
}

static gboolean
load_chunk (CliChunk *self, const CliTable *table, const CliGroup *group, guint field)
{
  const ColumnsChunk *head = &group->chunks[field];
  const Part *part = table->parts->pdata[group->part];
  const char *data = (const char *) (group->chunks + part->n_fields);
  gsize values = head->type == CELL_TYPE_MIXED ? columns_pad (group->n_rows) : 0;
  gsize starts = values + columns_pad ((gsize) group->n_rows * head->width);
  gsize texts = starts + ((gsize) head->n_texts + 1) * sizeof *self->starts;

  for (guint i = 0; i < field; i++)
    data += group->chunks[i].size;
  if (texts > head->size || head->type > CELL_TYPE_MIXED || head->width > sizeof (guint64) ||
      (!table->trusts_checksums && head->checksum != columns_checksum (data, head->size, 0)))
    return FALSE;
  *self = (CliChunk){ .types = values > 0 ? (const guint8 *) data : NULL,
                      .values = data + values,
                      .starts = (gconstpointer) (data + starts),
                      .texts = data + texts,
                      .base = head->base,
                      .n_texts = head->n_texts,
                      .type = (guint8) head->type,
                      .width = (guint8) head->width };
  for (guint32 i = 0; i < self->n_texts; i++)
    if (self->starts[i] >= self->starts[i + 1])
      return FALSE;
  return self->starts[self->n_texts] <= head->size - texts;
}

gboolean
cli_column_load (CliColumn *self)
{
  const CliTable *table = self->table;
  gboolean is_rank = g_ascii_strcasecmp (self->name, "rank") == 0;
  guint64 n_ids = 0;

  if (self->chunks != NULL)
    return TRUE;

  profpipe_autostorage CliChunk *chunks = profpipe_storage_new (CliChunk, table->n_groups);
  for (guint number = 0, group = 0; number < table->parts->len; number++) {
    const Part *part = table->parts->pdata[number];
    guint field = 0;

    while (field < part->n_fields && part->columns[field] != self)
      field++;
    for (; group < table->n_groups && table->groups[group].part == number; group++) {
      if (field < part->n_fields &&
          !load_chunk (&chunks[group], table, &table->groups[group], field))
        return FALSE;
      chunks[group].base += n_ids;
      chunks[group].rank = is_rank ? part->rank : -1;
    }
    n_ids += field < part->n_fields ? part->fields[field].n_ids : 0;
  }
  self->chunks = g_steal_pointer (&chunks);
  return TRUE;
}

gboolean
cli_columns_add_capture (CliColumns *self, const char *folder)
{
  return read_file (&(File){ .columns = self, .rank = -1 }, folder);
}

static gboolean
has_columns (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, COLUMNS_FILE, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

/* Adds the captures that the cluster has numbered, and takes them out of `others`. */
static gboolean
add_ranks (CliColumns *self, const char *cluster_folder, GHashTable *others)
{
  g_autoptr (CliColumns) cluster = cli_columns_new ();

  cluster->trusts_checksums = self->trusts_checksums;
  if (!cli_columns_add_capture (cluster, cluster_folder))
    return FALSE;

  CliTable *ranks = obtain_table (cluster, COLUMNS_RANKS_TABLE);
  CliColumn *numbers = obtain_column (ranks, "rank", COLUMNS_UNTYPED);
  CliColumn *places = obtain_column (ranks, "results", COLUMNS_UNTYPED);
  if (numbers == NULL || places == NULL || !cli_column_load (numbers) || !cli_column_load (places))
    return FALSE;
  for (guint32 row = 0; row < ranks->n_rows; row++) {
    CliCell number = cli_column_get (numbers, row), place = cli_column_get (places, row);
    g_autofree char *relative =
        place.type == CELL_TYPE_TEXT
            ? g_uri_unescape_segment (place.text, place.text + place.length, NULL)
            : NULL;
    g_autofree char *folder =
        relative != NULL ? g_canonicalize_filename (relative, cluster_folder) : NULL;
    File file = { .columns = self, .rank = number.type == CELL_TYPE_INTEGER ? number.integer : -1 };

    if (folder != NULL && g_hash_table_remove (others, folder) && !read_file (&file, folder))
      return FALSE;
  }
  return TRUE;
}

gboolean
cli_columns_add_job (CliColumns *self, const char *folder)
{
  g_autofree char *root = g_canonicalize_filename (folder, NULL);
  g_autofree char *cluster = g_build_filename (root, CLUSTER_FOLDER, NULL);
  g_auto (GStrv) captures = profpipe_list_folder (root, "(?s).*");
  g_autoptr (GHashTable) others = g_hash_table_new (g_str_hash, g_str_equal);

  self->is_job = TRUE;
  for (char **capture = captures; *capture != NULL; capture++)
    if (!g_str_equal (*capture, cluster) && has_columns (*capture))
      g_hash_table_add (others, *capture);
  if (has_columns (cluster) && !add_ranks (self, cluster, others))
    return FALSE;
  for (char **capture = captures; *capture != NULL; capture++)
    if (g_hash_table_contains (others, *capture) && !cli_columns_add_capture (self, *capture))
      return FALSE;
  for (guint i = 0; i < self->tables->len; i++)
    obtain_column (self->tables->pdata[i], "rank", COLUMNS_INTEGER);
  return !has_columns (cluster) ||
         read_file (&(File){ .columns = self, .is_cluster = TRUE, .rank = -1 }, cluster);
}
