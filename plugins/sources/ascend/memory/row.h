/* SPDX-License-Identifier: Apache-2.0 */
/* Writes the rows of the memory reports. They hold millions of numbers, so these functions fill
 * room that was set aside once for the row. Each takes the place to write at and returns the next.
 */
#pragma once

#include "memory.h"

#include <string.h>

/* No number is longer, and this much may be overwritten beyond its start. */
#define CELL_ROOM 48

static inline char *
row_begin (GString *out, gsize n_cells)
{
  gsize length = out->len;

  if (G_UNLIKELY (length + n_cells * CELL_ROOM >= out->allocated_len))
    g_string_truncate (g_string_set_size (out, length + n_cells * CELL_ROOM), length);
  return out->str + length;
}

static inline void
row_end (GString *out, char *to)
{
  *to = '\0';
  out->len = (gsize) (to - out->str);
}

static inline char *
put_word (char *to, const char *word)
{
  return mempcpy (to, word, strlen (word));
}

/* Writes the last `places` of a number's eight digits. */
static inline char *
put_digits (char *to, guint32 value, guint places)
{
  /* Each step halves every group: two fours, four pairs, eight digits. */
  guint64 groups = value / 10000 | (guint64) (value % 10000) << 32;
  guint64 upper = (groups * 10486 >> 20) & 0x0000007f0000007f;

  groups = upper | (groups - upper * 100) << 16;
  upper = (groups * 103 >> 10) & 0x000f000f000f000f;
  groups = upper | (groups - upper * 10) << 8;
  groups = GUINT64_TO_LE ((groups | 0x3030303030303030) >> (8 - places) * 8);
  memcpy (to, &groups, sizeof groups);
  return to + places;
}

char *put_integer (char *to, guint64 value);

/* Writes microseconds without the zeros at their end, but with at least `decimals` decimals. */
char *put_time (char *to, gint64 nanoseconds, guint decimals);

/* Writes bytes / 2^shift as Python prints that float; nothing for NO_AMOUNT. */
char *put_scaled (char *to, double bytes, guint shift);

/* Where the last value of a column was written. Many rows repeat it. */
typedef struct {
  guint64 value;
  gsize begin, length;
} Memo;

/* Repeats the remembered text if it is that of `value`. Otherwise it returns FALSE; the caller then
 * writes the text and calls memo_keep(). */
static inline gboolean
memo_repeat (Memo *self, const GString *out, char **to, guint64 value)
{
  char text[CELL_ROOM];

  if (self->length == 0 || self->value != value) {
    *self = (Memo){ value, (gsize) (*to - out->str), 0 };
    return FALSE;
  }
  /* The two ranges can overlap. */
  memcpy (text, out->str + self->begin, sizeof text);
  memcpy (*to, text, sizeof text);
  *to += self->length;
  return TRUE;
}

static inline char *
memo_keep (Memo *self, const GString *out, char *to)
{
  self->length = (gsize) (to - out->str) - self->begin;
  return to;
}

/* The remaining functions begin with the comma. */

static inline char *
put_megabytes (char *to, const GString *out, Memo *memo, double bytes)
{
  guint64 pattern = 0;

  memcpy (&pattern, &bytes, sizeof pattern);
  *to++ = ',';
  return memo_repeat (memo, out, &to, pattern)
             ? to
             : memo_keep (memo, out, put_scaled (to, bytes, MEGABYTE_SHIFT));
}

static inline char *
put_stream (char *to, const GString *out, Memo *memo, gboolean present, guint64 stream)
{
  *to++ = ',';
  if (!present || memo_repeat (memo, out, &to, stream))
    return to;
  /* The number is signed, and -1 if the stream is unknown. */
  if (stream > G_MAXINT64)
    *to++ = '-';
  return memo_keep (memo, out, put_integer (to, stream > G_MAXINT64 ? -stream : stream));
}

/* Also ends the line. */
static inline char *
put_device (char *to, int device)
{
  to = put_word (to, ",NPU:");
  if (device < 0)
    *to++ = '-';
  if (device >= 0 && device < 10)
    *to++ = (char) ('0' + device);
  else
    to = put_integer (to, (guint64) ABS ((gint64) device));
  return put_word (to, "\r\n");
}

static inline void
append_scaled (GString *out, double bytes, guint shift)
{
  row_end (out, put_scaled (row_begin (out, 1), bytes, shift));
}
