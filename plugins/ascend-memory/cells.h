/* SPDX-License-Identifier: Apache-2.0 */
/* The cells of the memory tables, read and written. The reports have hundreds of thousands of rows,
 * so the writers avoid printf and the general search for a double's shortest form. */
#pragma once

#include "memory.h"

#include <string.h>

static inline void
put (GString *out, const char *text, gsize length)
{
  if (G_UNLIKELY (out->len + length >= out->allocated_len)) {
    g_string_append_len (out, text, (gssize) length);
    return;
  }
  memcpy (out->str + out->len, text, length);
  out->len += length;
  out->str[out->len] = '\0';
}

static inline void
put_text (GString *out, const char *text)
{
  put (out, text, strlen (text));
}

/* Appends bytes / 2^shift as Python prints that float; nothing for NO_AMOUNT. */
void append_scaled (GString *out, double bytes, guint shift);

/* Where the text of the last value of a column lies in the output. Many rows repeat it. */
typedef struct {
  gint64 value;
  gsize begin, length;
} Memo;

/* Appends the remembered text if it is that of `value`. Otherwise the caller appends the text and
 * calls memo_end(). */
static inline gboolean
memo_repeat (Memo *self, GString *out, gint64 value)
{
  if (self->length > 0 && self->value == value) {
    put (out, out->str + self->begin, self->length);
    return TRUE;
  }
  *self = (Memo){ value, out->len, 0 };
  return FALSE;
}

static inline void
memo_end (Memo *self, const GString *out)
{
  self->length = out->len - self->begin;
}

/* Each appends a comma and a cell. */
void append_megabytes (GString *out, Memo *memo, double bytes);
void append_stream (GString *out, Memo *memo, gboolean present, guint64 stream);

/* Appends the last cell and the end of the line. */
void append_device (GString *out, int device);

/* Appends microseconds without the zeros at their end, but with at least `decimals` decimals. */
void append_short_time (GString *out, gint64 nanoseconds, guint decimals);

/* Whether a cell is empty or `N/A`. */
gboolean cell_is_blank (ProfpipeCursor *cursor, int column);

/* Reads a cell as a number of units of `unit` bytes. A blank one gives NO_AMOUNT. */
gboolean cell_get_bytes (ProfpipeCursor *cursor, int column, double unit, double *bytes,
                         GError **error);

/* Reads a cell of microseconds as nanoseconds within PROFPIPE_TIME_LIMIT. */
gboolean cell_get_time (ProfpipeCursor *cursor, int column, gint64 *time, GError **error);

/* Reads `3` or `NPU:3`. */
int cell_get_device (ProfpipeCursor *cursor, int column, int fallback);

/* Reports the row that `error` is about as left out, and clears `error`. */
void report_lost_row (ProfpipeContext *context, GError **error);

/* The columns of a table of allocations: msprof's operator_memory, or a framework's. */
typedef struct {
  int name, size, start, duration, release, device;
} AllocationColumns;

AllocationColumns find_allocation_columns (ProfpipeTable *table);

/* Reads when a row's block was allocated and released; `end` is -1 if it never was. */
gboolean read_lifetime (ProfpipeCursor *cursor, const AllocationColumns *columns, gint64 *start,
                        gint64 *end, GError **error);
