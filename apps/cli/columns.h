/* SPDX-License-Identifier: Apache-2.0 */
/* The tables in the profpipe.columns of a capture, or in all those of a job. */
#pragma once

#include "columns-format.h"

#include <profpipe/profpipe.h>

typedef struct {
  CellType type;
  gsize length; /* of a text */
  union {
    gint64 integer;
    double real;
    const char *text;
  };
} CliCell;

/* One column of one group, once it is checked. */
typedef struct {
  const guint8 *types; /* NULL if all have `type` */
  gconstpointer values;
  const guint64 *starts;
  const char *texts;
  guint64 base;
  gint64 rank; /* stands for a NULL, unless it is negative */
  guint32 n_texts;
  guint8 type, width;
} CliChunk;

typedef struct CliTable CliTable;

typedef struct {
  CliTable *table;
  char *name;
  ColumnsType type;
  gboolean is_mixed; /* of text in one capture, and numeric in another */
  gboolean is_omitted, is_used;
  CliChunk *chunks; /* for each group; NULL until it is loaded */
  guint32 *index;   /* all rows in order of their values; NULL until it is needed */
} CliColumn;

typedef struct {
  const ColumnsChunk *chunks; /* their data follows them */
  guint32 first, n_rows;
  guint part;
} CliGroup;

struct CliTable {
  char *name;
  GPtrArray *columns; /* of CliColumn */
  GPtrArray *parts;   /* what each file adds */
  CliGroup *groups;
  guint32 *hints; /* the group of every 2^CLI_HINT_BITS-th row */
  guint32 n_groups, n_hints, n_rows;
  gboolean trusts_checksums;
};

#define CLI_HINT_BITS 8

typedef struct {
  GPtrArray *tables; /* of CliTable */
  GPtrArray *files;  /* of GBytes */
  gboolean is_job;
  gboolean trusts_checksums; /* for a fuzzer, which cannot forge them */
} CliColumns;

CliColumns *cli_columns_new (void);
void cli_columns_free (CliColumns *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliColumns, cli_columns_free)

/* These three return FALSE if a file is damaged. */
gboolean cli_columns_add_capture (CliColumns *self, const char *folder);
gboolean cli_columns_add_job (CliColumns *self, const char *folder);
gboolean cli_column_load (CliColumn *self);

/* Orders values as SQLite does. */
int cli_cell_compare (const CliCell *first, const CliCell *second);

/* Sorts rows by their values in a loaded column. Those with equal values keep their order. */
void cli_column_sort (const CliColumn *self, guint32 *rows, gsize n_rows, gboolean descending);

static inline CliCell
cli_chunk_get (const CliChunk *self, guint32 place)
{
  CliCell cell = { .type = self->types != NULL ? self->types[place] : self->type };
  guint64 value = self->base;

  if (self->width == 1)
    value += ((const guint8 *) self->values)[place];
  else if (self->width == 2)
    value += ((const guint16 *) self->values)[place];
  else if (self->width == 4)
    value += ((const guint32 *) self->values)[place];
  else if (self->width == 8)
    value += ((const guint64 *) self->values)[place];

  if (cell.type == CELL_TYPE_TEXT && value < self->n_texts) {
    cell.text = self->texts + self->starts[value];
    cell.length = self->starts[value + 1] - self->starts[value] - 1;
  } else if (cell.type == CELL_TYPE_INTEGER || cell.type == CELL_TYPE_REAL) {
    cell.integer = (gint64) value;
  } else {
    cell.type = self->rank >= 0 ? CELL_TYPE_INTEGER : CELL_TYPE_NULL;
    cell.integer = self->rank;
  }
  return cell;
}

static inline CliCell
cli_column_get (const CliColumn *self, guint32 row)
{
  const CliGroup *groups = self->table->groups;
  guint32 group = self->table->hints[row >> CLI_HINT_BITS];

  while (row - groups[group].first >= groups[group].n_rows)
    group++;
  return cli_chunk_get (&self->chunks[group], row - groups[group].first);
}
