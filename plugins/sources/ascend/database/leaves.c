/* SPDX-License-Identifier: Apache-2.0 */
/* The layout is that of https://sqlite.org/fileformat2.html, sections 1.6 and 2.1. */
#include "leaves.h"

#include <math.h>
#include <string.h>

#define MOST_DEPTH 20
#define PAGE_SIZE_FIELD 16
#define RESERVED_FIELD 20
#define SMALLEST_PAGE 512
#define INTERIOR_PAGE 5
#define LEAF_PAGE 13
#define LEAF_HEAD 8
#define OVERFLOW_MARGIN 35
#define BATCH_ROWS 64

/* The serial types. All from SERIAL_OTHER on are texts and blobs. */
enum {
  SERIAL_NULL = 0,
  SERIAL_INTEGER = 6,
  SERIAL_REAL = 7,
  SERIAL_ONE = 9,
  SERIAL_OTHER = 10,
};

static const guint8 sizes[SERIAL_OTHER] = { 0, 1, 2, 3, 4, 6, 8, 8, 0, 0 };

/* How a table's columns become cells. It has no padding. */
typedef struct {
  guint n_columns, n_cells;
  int alias;                         /* the column that is the rowid, or -1 */
  guint8 sources[LEAF_MOST_COLUMNS]; /* for each cell, its column; or LEAF_MOST_COLUMNS */
  char marks[LEAF_MOST_COLUMNS];
} Plan;

/* Nine in ten rows of a capture are counters. */
static const Plan of_counters = { 3, 3, -1, { 0, 1, 2 }, "##~" };

typedef struct {
  const guint8 *file;
  gsize page_size, usable_size, n_pages, n_visits;

  Plan plan;

  Cell cells[BATCH_ROWS * LEAF_MOST_COLUMNS];
  gsize n_rows;
  gint64 rowid; /* of the last of those */
  LeafRowsFunc take;
  gpointer data;
  GCancellable *cancellable;
} Walk;

/* A row's columns, and after them a NULL. */
typedef struct {
  guint8 serials[LEAF_MOST_COLUMNS + 1];
  gint64 words[LEAF_MOST_COLUMNS + 1];
} Row;

static inline guint64
read_be (const guint8 *at, gsize size)
{
  guint64 value = 0;

  for (gsize i = 0; i < size; i++)
    value = value << 8 | at[i];
  return value;
}

/* Returns what follows it, or NULL. One of nine bytes is unusual. */
static inline const guint8 *
read_varint (const guint8 *at, const guint8 *end, guint64 *value)
{
  if (G_LIKELY (at != NULL && at < end && *at < 0x80)) {
    *value = *at;
    return at + 1;
  }
  *value = 0;
  for (guint i = 0; at != NULL && at < end && i < 8; i++) {
    *value = *value << 7 | (*at & 0x7f);
    if (*at++ < 0x80)
      return at;
  }
  return NULL;
}

/* Which kind of number a counter is cannot be foreseen, so that decides no branch. */
static inline gint64
read_word (guint serial, gsize size, const guint8 *at)
{
  static const guint64 masks[SERIAL_OTHER] = {
    0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffffff, G_MAXUINT64, G_MAXUINT64, 0, 0
  };
  /* The file's header lies before any value, so the word that ends with this one is there. */
  guint64 word = GUINT64_SWAP_LE_BE (profpipe_read_le ((const char *) at + size - 8, 8));
  guint64 mask = masks[serial], sign = mask ^ mask >> 1;

  return (gint64) (((word & mask) ^ sign) - sign + (serial == SERIAL_ONE));
}

static inline gboolean
convert (const Row *row, Cell *cells, const Plan *plan)
{
  gboolean is_unusual = FALSE;

  for (guint i = 0; i < plan->n_cells; i++) {
    guint serial = row->serials[plan->sources[i]];
    gint64 word = row->words[plan->sources[i]];

    if (plan->marks[i] == '~') {
      const Cell ways[] = { { .real = (double) word }, { word }, { .real = NAN } };
      cells[i] = ways[(serial == SERIAL_REAL) + 2 * (serial == SERIAL_NULL)];
    } else {
      cells[i].number = serial != SERIAL_NULL ? word : -1;
      is_unusual |= serial == SERIAL_REAL;
    }
    is_unusual |= serial == SERIAL_OTHER;
  }
  return !is_unusual;
}

static void
hand_over (Walk *self)
{
  if (self->n_rows > 0)
    self->take (self->data, self->cells, self->n_rows, self->rowid);
  self->n_rows = 0;
}

static inline gboolean
read_row (Walk *self, const guint8 *at, const guint8 *end)
{
  const Plan *plan = &self->plan;
  guint64 size = 0, rowid = 0, head_size = 0;
  const guint8 *start = read_varint (read_varint (at, end, &size), end, &rowid);
  Row row;

  if (start == NULL || size > (guint64) (end - start) || size > self->usable_size - OVERFLOW_MARGIN)
    return FALSE;
  at = read_varint (start, start + size, &head_size);
  if (at == NULL || head_size > size)
    return FALSE;

  guint64 offset = head_size;
  for (guint i = 0; i < plan->n_columns; i++) {
    guint64 serial = 0;

    if (G_LIKELY (at < start + head_size && *at < SERIAL_OTHER))
      serial = *at++;
    else if ((at = read_varint (at, start + head_size, &serial)) == NULL)
      return FALSE;

    guint64 length = serial < SERIAL_OTHER ? sizes[serial] : (serial - 12) / 2;
    if (length > size - offset)
      return FALSE;
    row.serials[i] = (guint8) MIN (serial, SERIAL_OTHER);
    row.words[i] = serial < SERIAL_OTHER ? read_word (serial, length, start + offset) : 0;
    offset += length;
  }
  row.serials[LEAF_MOST_COLUMNS] = SERIAL_NULL;
  row.words[LEAF_MOST_COLUMNS] = 0;
  if (plan->alias >= 0) {
    row.serials[plan->alias] = SERIAL_INTEGER;
    row.words[plan->alias] = (gint64) rowid;
  }
  if (at != start + head_size || offset != size ||
      !convert (&row, self->cells + self->n_rows * plan->n_cells, plan))
    return FALSE;
  self->rowid = (gint64) rowid;
  if (++self->n_rows == BATCH_ROWS)
    hand_over (self);
  return TRUE;
}

/* The cells of a row of counters that has two integers and a number. Returns FALSE for any other.
 * Only the rowid's length is found, since its value is of use only for a batch's last row. */
static inline gboolean
read_counter (Cell *cells, const guint8 *at, const guint8 *end)
{
  const guint8 *start = at + 2;

  while (start < end && start - at < 8 && start[-1] >= 0x80)
    start++;
  if (end - start < 4 || start[-1] >= 0x80)
    return FALSE;

  guint task = start[1], name = start[2], number = start[3];
  if (start[0] != 4 || task - 1 >= SERIAL_ONE || name - 1 >= SERIAL_ONE ||
      number - 1 >= SERIAL_ONE || task == SERIAL_REAL || name == SERIAL_REAL)
    return FALSE;

  gsize first = sizes[task], second = sizes[name], third = sizes[number];
  if (*at != 4 + first + second + third || *at > end - start)
    return FALSE;

  Cell value = { read_word (number, third, start + 4 + first + second) };
  Cell whole = { .real = (double) value.number };
  gint64 is_real = -(gint64) (number == SERIAL_REAL);

  cells[0].number = read_word (task, first, start + 4);
  cells[1].number = read_word (name, second, start + 4 + first);
  cells[2].number = (value.number & is_real) | (whole.number & ~is_real);
  return TRUE;
}

/* Returns NULL if the leaf's pointer to the row is damaged. */
static inline const guint8 *
find_row (const guint8 *page, gsize usable_size, gsize n_cells, gsize place)
{
  gsize offset = read_be (page + LEAF_HEAD + 2 * place, 2);

  return offset >= LEAF_HEAD + 2 * n_cells && offset + 4 <= usable_size ? page + offset : NULL;
}

/* Reads rows of counters from `first` on, until the batch is full. Returns how many. */
static gsize
read_counters (Walk *self, const guint8 *page, gsize n_cells, gsize first)
{
  const gsize usable_size = self->usable_size,
              most = MIN (n_cells - first, BATCH_ROWS - self->n_rows);
  Cell *cells = self->cells + 3 * self->n_rows;
  const guint8 *last = NULL;
  gsize count = 0;

  for (; count < most; count++) {
    const guint8 *row = find_row (page, usable_size, n_cells, first + count);

    if (row == NULL || !read_counter (cells + 3 * count, row, page + usable_size))
      break;
    last = row;
  }

  guint64 rowid = 0;
  if (last != NULL && read_varint (last + 1, page + usable_size, &rowid) != NULL)
    self->rowid = (gint64) rowid;
  self->n_rows += count;
  if (self->n_rows == BATCH_ROWS)
    hand_over (self);
  return count;
}

static gboolean
read_leaf (Walk *self, const guint8 *page, gsize n_cells)
{
  gboolean has_counters = memcmp (&self->plan, &of_counters, sizeof (Plan)) == 0;

  for (gsize i = 0; i < n_cells;) {
    gsize count = has_counters ? read_counters (self, page, n_cells, i) : 0;
    const guint8 *row = find_row (page, self->usable_size, n_cells, i);

    if (count == 0 && (row == NULL || !read_row (self, row, page + self->usable_size)))
      return FALSE;
    i += MAX (count, 1);
  }
  return TRUE;
}

static gboolean
read_page (Walk *self, guint64 number, guint depth) // NOLINT(misc-no-recursion)
{
  if (number < 2 || number > self->n_pages || depth > MOST_DEPTH ||
      ++self->n_visits > self->n_pages || g_cancellable_is_cancelled (self->cancellable))
    return FALSE;

  const guint8 *page = self->file + (number - 1) * self->page_size;
  gboolean is_leaf = page[0] == LEAF_PAGE;
  gsize head_size = is_leaf ? LEAF_HEAD : 12, n_cells = read_be (page + 3, 2);
  gsize first_cell = head_size + 2 * n_cells;

  if ((!is_leaf && page[0] != INTERIOR_PAGE) || n_cells == 0 || first_cell > self->usable_size)
    return FALSE;
  /* A leaf's rows lie backwards, and the next page is mostly the next leaf. */
  for (gsize at = 0; is_leaf && number < self->n_pages && at < self->page_size; at += 64)
    __builtin_prefetch (page + self->page_size + at);
  if (is_leaf)
    return read_leaf (self, page, n_cells);
  for (gsize i = 0; i < n_cells; i++) {
    gsize offset = read_be (page + head_size + 2 * i, 2);

    if (offset < first_cell || offset + 4 > self->usable_size ||
        !read_page (self, read_be (page + offset, 4), depth + 1))
      return FALSE;
  }
  return read_page (self, read_be (page + 8, 4), depth + 1);
}

static int
find_column (sqlite3_stmt *all, guint n_columns, const char *name)
{
  for (int i = 0; i < (int) n_columns; i++)
    if (sqlite3_stricmp (sqlite3_column_name (all, i), name) == 0)
      return i;
  return -1;
}

/* SQLite names a rowid for the column that stands for it. */
static gboolean
choose_columns (Plan *self, const SqliteImage *image, const char *table, const char *const *columns)
{
  g_autofree char *sql = g_strdup_printf ("SELECT *, rowid FROM \"%s\"", table);
  g_autoptr (sqlite3_stmt) all = sqlite_image_prepare (image, sql);

  self->n_columns = (guint) sqlite3_column_count (all) - 1;
  if (self->n_columns > LEAF_MOST_COLUMNS || find_column (all, self->n_columns, "rowid") >= 0)
    return FALSE;
  self->alias =
      find_column (all, self->n_columns, sqlite3_column_name (all, (int) self->n_columns));
  for (gsize i = 0; columns[i] != NULL; i++) {
    int place = find_column (all, self->n_columns, columns[i]);

    if (i == LEAF_MOST_COLUMNS || (place < 0 && *columns[i] != '\0'))
      return FALSE;
    self->sources[self->n_cells++] = *columns[i] != '\0' ? (guint8) place : LEAF_MOST_COLUMNS;
  }
  return TRUE;
}

static gint64
find_root (const SqliteImage *image, const char *table)
{
  g_autoptr (sqlite3_stmt) statement = sqlite_image_prepare (
      image, "SELECT rootpage FROM sqlite_master WHERE type = 'table' AND name = ?");

  sqlite3_bind_text (statement, 1, table, -1, SQLITE_STATIC);
  return sqlite3_step (statement) == SQLITE_ROW ? sqlite3_column_int64 (statement, 0) : 0;
}

gboolean
leaves_read (const SqliteImage *image, ProfpipeInput *input, const char *table,
             const char *const *columns, const char *marks, LeafRowsFunc take, gpointer data,
             GCancellable *cancellable)
{
  sqlite3_int64 image_size = 0;
  Walk self = { sqlite3_serialize (image->database, "main", &image_size, SQLITE_SERIALIZE_NOCOPY),
                .take = take, .data = data, .cancellable = cancellable };
  gsize size = (gsize) image_size;

  /* Only a file that SQLite reads by itself has no image. */
  if (self.file == NULL)
    self.file = (const guint8 *) profpipe_input_get_data (input, &size);
  self.page_size = size >= SMALLEST_PAGE ? read_be (self.file + PAGE_SIZE_FIELD, 2) : 0;
  if (self.page_size < SMALLEST_PAGE)
    return FALSE;
  self.usable_size = self.page_size - self.file[RESERVED_FIELD];
  self.n_pages = size / self.page_size;

  g_strlcpy (self.plan.marks, marks, sizeof self.plan.marks);

  gboolean is_whole = strchr (marks, '\'') == NULL &&
                      choose_columns (&self.plan, image, table, columns) &&
                      read_page (&self, (guint64) find_root (image, table), 0);
  hand_over (&self);
  return is_whole;
}
