/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <gio/gio.h>
#include <json-glib/json-glib.h>
#include <math.h>

typedef enum {
  CELL_TEXT,
  CELL_NUMBER, /* one that names something, such as a rank */
  CELL_COUNT,
  CELL_REAL,
  CELL_SHARE,
  CELL_BYTES,
  CELL_DURATION,
  CELL_MOMENT,
} CellKind;

typedef struct {
  const char *key; /* in snake case */
  const char *title;
  CellKind kind;
  int least_width; /* of the table, for the column to be shown */
} Column;

typedef struct {
  const char *text; /* or NULL */
  double real;      /* NaN unless it holds a number */
  gint64 integer;
} Cell;

#define DESKTOP_TYPE_ROW (desktop_row_get_type ())
G_DECLARE_FINAL_TYPE (DesktopRow, desktop_row, DESKTOP, ROW, GObject)

/* Rows of any kind, with what it takes to show them. Its texts last as long as it does. */
typedef struct {
  const char *name, *title;
  const char *note;  /* or NULL */
  GArray *columns;   /* each Column that has cells */
  GArray *shown;     /* those to be shown, as they are to be */
  const char *order; /* the key by which the largest come first, or NULL */
  GListStore *rows;
  GListStore *roots;  /* of a tree, or NULL */
  guint length;       /* the rows at its source, if those are more */
  JsonObject *device; /* the summary's entry for the only one that it describes, or NULL */
  gint64 origin;      /* from which moments count */
  GStringChunk *texts;
} Table;

struct _DesktopRow {
  GObject parent_instance;

  const Table *table;
  Cell *cells;
  GListStore *children; /* or NULL */
  char *folded;         /* its texts, once they have been searched */
};

Table *table_new (const char *name, const char *title);
void table_free (Table *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Table, table_free)

/* Makes a table of objects' texts and numbers. */
Table *table_new_from_objects (const char *name, GPtrArray *objects);

/* Columns come before rows. A number's kind may be refined by the column's name. */
void table_add_column (Table *self, const char *name, CellKind kind);
int table_find_column (const Table *self, const char *key); /* or -1 */
guint table_count_rows (const Table *self);

/* The table owns these rows. */
DesktopRow *table_add_row (Table *self);
DesktopRow *table_get_row (const Table *self, guint position);

/* Reads a text as the column's kind. Returns FALSE if it is neither empty nor of that kind. */
gboolean row_parse (DesktopRow *self, guint column, const char *text);

/* A cell that the table lacks is empty. */
const Cell *row_get (const DesktopRow *self, const char *key);

static inline gboolean
cell_has_number (const Cell *cell)
{
  return !isnan (cell->real);
}

/* For people. An empty cell gives an empty text, and comes before all others. */
char *cell_format (const Cell *cell, CellKind kind, gint64 origin);
int cell_compare (const Cell *a, const Cell *b);

/* `words` are case-folded. */
gboolean row_has_words (DesktopRow *self, char **words);

/* The row's texts and integers by their keys, as place_find() takes them. It is floating. */
GVariant *row_describe (const DesktopRow *self);
