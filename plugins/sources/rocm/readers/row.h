/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <math.h>
#include <profpipe/profpipe.h>

/* The cells of one row of a table, put together in order. */

static inline GPtrArray *
rocm_row_new (void)
{
  return g_ptr_array_new_null_terminated (0, g_free, TRUE);
}

static inline void
rocm_row_put_text (GPtrArray *row, const char *text)
{
  g_ptr_array_add (row, g_strdup (text != NULL ? text : ""));
}

/* A negative number is not known, and leaves the cell empty. */
static inline void
rocm_row_put_count (GPtrArray *row, gint64 number)
{
  g_ptr_array_add (row,
                   number >= 0 ? g_strdup_printf ("%" G_GINT64_FORMAT, number) : g_strdup (""));
}

/* NaN leaves the cell empty. */
static inline void
rocm_row_put_real (GPtrArray *row, double number)
{
  GString *text = g_string_new (NULL);

  if (number == floor (number) && fabs (number) < 1e15)
    profpipe_append_integer (text, (gint64) number);
  else if (isfinite (number))
    profpipe_append_double (text, number);
  g_ptr_array_add (row, g_string_free (text, FALSE));
}

/* Appends the row to a table, and empties it. */
static inline void
rocm_row_finish (GPtrArray *row, ProfpipeTable *table)
{
  profpipe_table_add_row (table, (const char *const *) row->pdata);
  g_ptr_array_set_size (row, 0);
}
