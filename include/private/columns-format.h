/* SPDX-License-Identifier: Apache-2.0 */
/* profpipe.columns: the tables of profpipe.db as columns, which the hook `columns` writes and
 * `query` maps. Only the build that wrote a file reads it, so it has the machine's byte order.
 *
 * The file is a row of blocks, each a ColumnsBlock and its body. A table's definition is followed
 * by the groups of its rows. Every size is a multiple of 8. */
#pragma once

#include <glib.h>
#include <string.h>

#define COLUMNS_FILE "profpipe.columns"
#define COLUMNS_MOST_ROWS 4096 /* of a group */

/* The table of a job's file that has the rank and the result folder of each capture. */
#define COLUMNS_RANKS_TABLE "ranks"
#define COLUMNS_RANK_STEPS_TABLE "rank_steps"

typedef enum {
  COLUMNS_BLOCK_TABLE = 0x31546650, /* a ColumnsField each, then their names and its own */
  COLUMNS_BLOCK_GROUP = 0x31476650, /* a ColumnsChunk each; their data follows the body */
  COLUMNS_BLOCK_END = 0x31456650,
} ColumnsBlockKind;

typedef struct {
  guint32 kind;
  guint32 count; /* of a table's columns, a group's rows, or the blocks before the end */
  guint64 size;  /* of the body */
  guint64 checksum;
} ColumnsBlock;

/* What SQL declares a column to be. */
typedef enum {
  COLUMNS_UNTYPED,
  COLUMNS_TEXT,
  COLUMNS_INTEGER,
  COLUMNS_REAL,
  COLUMNS_NUMERIC,
  COLUMNS_KEY, /* an integer that rises from row to row */
  COLUMNS_N_TYPES,
} ColumnsType;

typedef struct {
  guint32 type;
  guint32 is_omitted;
  guint64 n_ids; /* if it holds ids of events or tracks: how many the capture has */
} ColumnsField;

typedef enum {
  CELL_TYPE_NULL,
  CELL_TYPE_INTEGER,
  CELL_TYPE_REAL,
  CELL_TYPE_TEXT,
  CELL_TYPE_MIXED,
} CellType;

/* One column of one group. Its data has four parts: a byte with each cell's type, if those are
 * mixed; each cell's value less `base`; where each text starts, and where the last ends, in 64
 * bits; and the texts, each with a NUL. The value of a text is its number, that of a real its bits.
 */
typedef struct {
  guint64 size, checksum;
  guint64 base;
  guint32 n_texts;
  guint16 type;
  guint16 width; /* of a value: 0, 1, 2, 4 or 8 bytes */
} ColumnsChunk;

static inline const char *
columns_get_type_name (ColumnsType type)
{
  static const char *const names[] = { "", "TEXT", "INTEGER", "REAL", "NUMERIC", "INTEGER" };

  return names[type];
}

/* Appends the name of a table or a column for SQL, and a blank. */
static inline GString *
columns_append_name (GString *sql, const char *name)
{
  g_autoptr (GString) quoted = g_string_new (name);

  g_string_replace (quoted, "\"", "\"\"", 0);
  g_string_append_printf (sql, "\"%s\" ", quoted->str);
  return sql;
}

static inline gsize
columns_pad (gsize size)
{
  return (size + 7) & ~(gsize) 7;
}

static inline guint64
columns_mix (guint64 sum, guint64 word)
{
  sum = (sum ^ word) * 0x9e3779b97f4a7c15U;
  return sum ^ (sum >> 29);
}

/* It finds damage at the speed of memory, where GChecksum would cost more than the query. */
static inline guint64
columns_checksum (const char *data, gsize size, guint64 seed)
{
  guint64 sums[4] = { seed, size, 1, 2 }, words[4];

  for (; size >= sizeof words; data += sizeof words, size -= sizeof words) {
    memcpy (words, data, sizeof words);
    sums[0] = columns_mix (sums[0], words[0]);
    sums[1] = columns_mix (sums[1], words[1]);
    sums[2] = columns_mix (sums[2], words[2]);
    sums[3] = columns_mix (sums[3], words[3]);
  }
  memset (words, 0, sizeof words);
  if (size > 0)
    memcpy (words, data, size);

  guint64 sum = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (sums); i++)
    sum = columns_mix (sum, columns_mix (sums[i], words[i]));
  return sum;
}

static inline guint64
columns_checksum_block (const ColumnsBlock *block, const char *body)
{
  return columns_checksum (body, block->size, (guint64) block->kind << 32 | block->count);
}
