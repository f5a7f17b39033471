/* SPDX-License-Identifier: Apache-2.0 */

/* A file without a last line end was either saved so or cut inside its last cell. Only the cells
 * above can tell which, and a good row must not be given up on a hunch. */

#include "io/csv-private.h"

#define DIGITS "0123456789"
#define STAMP_DIGITS 10 /* from here on, numbers of one length are times of day */
#define ROWS_FOR_HABIT 8

typedef struct {
  gsize n_whole, n_decimals;
  gboolean has_mark, padded;
} Shape;

static gboolean
read_shape (const char *text, Shape *shape)
{
  const char *at = text + (*text == '-');

  *shape = (Shape){ .n_whole = strspn (at, DIGITS) };
  at += shape->n_whole;
  if (*at == '.' || *at == ',') {
    shape->has_mark = TRUE;
    shape->n_decimals = strspn (++at, DIGITS);
    at += shape->n_decimals;
    shape->padded = shape->n_decimals > 1 && at[-1] == '0';
  }
  return at[strspn (at, " \t")] == '\0';
}

static gboolean
is_short_number (const char *cell, const GPtrArray *above)
{
  gboolean stamps = TRUE, more_decimals = TRUE, padded = FALSE;
  Shape own, first, other;

  if (!read_shape (cell, &own) || !read_shape (above->pdata[0], &first))
    return FALSE;
  for (guint i = 0; i < above->len; i++) {
    if (!read_shape (above->pdata[i], &other) || other.n_whole == 0)
      return FALSE;
    stamps &= other.n_whole == first.n_whole && other.n_whole >= STAMP_DIGITS;
    more_decimals &= other.n_decimals == first.n_decimals && other.n_decimals > own.n_decimals;
    /* A writer that keeps a zero at the end of one number gives all the same decimals. */
    padded |= other.padded;
  }
  if (stamps && own.n_whole < first.n_whole && !own.has_mark && strcmp (cell, "0") != 0)
    return TRUE;
  return (own.has_mark && own.n_decimals == 0) || (more_decimals && padded);
}

/* Such as "N/" below a column of "N/A". */
static gboolean
is_short_word (const char *cell, const GPtrArray *above)
{
  guint n_longer = 0;

  if (above->len < ROWS_FOR_HABIT || profpipe_is_decimal (cell, strlen (cell)))
    return FALSE;
  for (guint i = 0; i < above->len; i++) {
    if (strcmp (above->pdata[i], cell) == 0)
      return FALSE;
    n_longer += g_str_has_prefix (above->pdata[i], cell);
  }
  return n_longer * 2 > above->len;
}

gboolean
profpipe_csv_is_cut_cell (const char *cell, const GPtrArray *above)
{
  if (above->len == 0)
    return FALSE;
  if (*cell != '\0')
    return is_short_number (cell, above) || is_short_word (cell, above);

  /* A column that has always been filled is not empty by chance where the line end is lost too. */
  for (guint i = 0; i < above->len; i++)
    if (*(const char *) above->pdata[i] == '\0')
      return FALSE;
  return TRUE;
}
