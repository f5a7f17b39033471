/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "io/csv-private.h"
#include "io/input-private.h"
#include "model/storage-private.h"
#include "model/strings-private.h"

/* What the rows of one file share. It is reference-counted, with g_atomic_rc_box. */
typedef struct {
  ProfpipeInput *input; /* NULL for added rows */
  ProfpipeArena texts;  /* the added rows */
  struct {
    ProfpipeFormatFunc format; /* if set, a row has no data, and its number for a length */
    gpointer data;
    GDestroyNotify destroy;
  } promise;
  char separator;
  gboolean padded;
  guint8 *marks; /* the ProfpipeMarks of each cell of a row; NULL if no number needs rewriting */
  int *places;   /* for each column that the table had then, its cell in a row, or -1 */
  guint n_places;
  guint n_cells; /* of a whole row */
} ProfpipeTableSource;

/* A line of CSV, without its end. */
typedef struct {
  const char *data;
  guint32 length;
  guint32 source : 29;
  guint32 is_canonical : 1; /* it is known to have every cell, and each as it would be written */
  guint32 quotes : 2;
} ProfpipeTableRow;

#define PROFPIPE_NO_INTEGER G_MININT64

/* A typed cell. An empty one holds PROFPIPE_NO_INTEGER, NaN or the text 0. */
typedef union {
  gint64 integer;
  double real;
  guint32 text;
} ProfpipeValue;

typedef struct {
  ProfpipeColumnType type;
  ProfpipeValue *values;
} ProfpipeTableColumn;

struct _ProfpipeTable {
  GObject parent_instance;

  char *name, *title;
  GPtrArray *columns;
  GHashTable *column_numbers; /* from a folded name to the GArray of the columns that have it */
  guint32 n_rows;

  /* An untyped table. */
  GPtrArray *sources;
  ProfpipeTableRow *rows;

  /* A typed table. */
  GArray *typed; /* of ProfpipeTableColumn; NULL in an untyped table */
  ProfpipeStrings *strings;
  char *misfit; /* tells of the first value that did not fit its column */
};

/* Whether the bytes of a cell between commas are what profpipe_append_csv_cell() would write. */
PROFPIPE_INLINE gboolean
profpipe_cell_is_canonical (const ProfpipeCell *cell)
{
  static const guint8 may_be_formula[256] = {
    ['='] = 1, ['+'] = 1, ['-'] = 1, ['@'] = 1, ['\t'] = 1
  };

  if (G_LIKELY (cell->flags == 0))
    return cell->length == 0 || !may_be_formula[(guchar) *cell->data] ||
           !profpipe_is_formula (cell->data, cell->length);
  return cell->flags == PROFPIPE_CELL_QUOTED && !may_be_formula[(guchar) cell->data[1]];
}

void profpipe_table_add_name (ProfpipeTable *self, const char *name);
const char *profpipe_column_type_describe (ProfpipeColumnType type);

/* The typed halves of the public functions. */
void profpipe_table_parse_row (ProfpipeTable *self, const char *const *cells);
ProfpipeTable *profpipe_table_pick_rows (ProfpipeTable *parent, const guint32 *rows, gsize n_rows);
void profpipe_table_clear_typed (ProfpipeTable *self);

/* Whether a cell may be a number that a spreadsheet has given marks. It is quick, and errs to yes.
 */
gboolean profpipe_cell_may_have_marks (const ProfpipeCell *cell);
gboolean profpipe_column_holds_lists (const char *name);

/* Sets the marks of the last source from its rows, which begin at `first_row`. */
void profpipe_table_settle_marks (ProfpipeTable *self, guint32 first_row, const char *const *names,
                                  guint n_names);

/* Starts a source whose rows have these cells, and adds the columns that the table lacks. The
 * second cell of a name goes to the second column of that name. */
ProfpipeTableSource *profpipe_table_add_source (ProfpipeTable *self, const char *const *names,
                                                guint n_names);

/* Gives back the room for further rows. */
void profpipe_table_trim (ProfpipeTable *self);
