/* SPDX-License-Identifier: Apache-2.0 */
#include "cells.h"

#include <math.h>

#define MAX_DECIMALS 18

static const gint64 powers_of_five[MAX_DECIMALS + 1] = {
  1,          5,           25,           125,          625,           3125,      15625,
  78125,      390625,      1953125,      9765625,      48828125,      244140625, 1220703125,
  6103515625, 30517578125, 152587890625, 762939453125, 3814697265625,
};

/* A fraction over 2^k has exactly k decimals, the last of them a 5. Any shorter decimal is thus at
 * least 5 / 10^k away. If that is more than half the double's step, the exact form is shortest. */
static gboolean
append_exact_quotient (GString *out, guint64 bytes, guint shift)
{
  guint64 fraction = bytes & ((1ULL << shift) - 1);
  guint decimals = fraction != 0 ? shift - (guint) __builtin_ctzll (fraction) : 0;

  if (decimals == 0) {
    profpipe_append_integer (out, (gint64) (bytes >> shift));
    put_text (out, ".0");
    return TRUE;
  }

  /* The step is 2^(bits - 53 - shift). Python gives an exponent to what is below 10^-4. */
  guint bits = 64 - (guint) __builtin_clzll (bytes);
  guint room = 54 + shift - bits - decimals;
  if (decimals > MAX_DECIMALS || bytes * 1000 >> shift == 0 ||
      (room < 63 && powers_of_five[decimals - 1] >= 1LL << room))
    return FALSE;

  profpipe_append_integer (out, (gint64) (bytes >> shift));
  /* A leading 1 keeps the zeros after it, and then gives way to the point. */
  gsize point = out->len;
  profpipe_append_integer (out, (gint64) ((1ULL << decimals) | fraction >> (shift - decimals)) *
                                    powers_of_five[decimals]);
  out->str[point] = '.';
  return TRUE;
}

void
append_scaled (GString *out, double bytes, guint shift)
{
  if (bytes == NO_AMOUNT)
    return;
  if (bytes < 0 || bytes >= 0x1p53 || bytes != (double) (gint64) bytes ||
      !append_exact_quotient (out, (guint64) bytes, shift))
    profpipe_append_double (out, ldexp (bytes, -(int) shift));
}

void
append_megabytes (GString *out, Memo *memo, double bytes)
{
  gint64 pattern = 0;

  memcpy (&pattern, &bytes, sizeof pattern);
  if (memo_repeat (memo, out, pattern))
    return;
  put_text (out, ",");
  append_scaled (out, bytes, MEGABYTE_SHIFT);
  memo_end (memo, out);
}

void
append_stream (GString *out, Memo *memo, gboolean present, guint64 stream)
{
  put_text (out, ",");
  if (!present || memo_repeat (memo, out, (gint64) stream))
    return;
  if (stream <= G_MAXINT64)
    profpipe_append_integer (out, (gint64) stream);
  else
    g_string_append_printf (out, "%" G_GUINT64_FORMAT, stream);
  memo_end (memo, out);
}

void
append_device (GString *out, int device)
{
  put_text (out, ",NPU:");
  if (device >= 0 && device < 10)
    g_string_append_c (out, (char) ('0' + device));
  else
    profpipe_append_integer (out, device);
  put_text (out, "\r\n");
}

void
append_short_time (GString *out, gint64 nanoseconds, guint decimals)
{
  guint left = 3;

  profpipe_append_microseconds (out, nanoseconds);
  for (; left > decimals && out->str[out->len - 1] == '0'; left--)
    out->len--;
  out->len -= left == 0 ? 1 : 0;
  out->str[out->len] = '\0';
}

gboolean
cell_is_blank (ProfpipeCursor *cursor, int column)
{
  const char *text = profpipe_cursor_get_text (cursor, column);

  return text[strspn (text, " \t")] == '\0' || g_str_equal (text, "N/A");
}

gboolean
cell_get_bytes (ProfpipeCursor *cursor, int column, double unit, double *bytes, GError **error)
{
  gint64 whole = 0;

  *bytes = NO_AMOUNT;
  if (cell_is_blank (cursor, column))
    return TRUE;
  if (!profpipe_cursor_get_decimal (cursor, column, 0, &whole, error))
    return FALSE;
  *bytes = g_ascii_strtod (profpipe_cursor_get_text (cursor, column), NULL) * unit;
  return TRUE;
}

gboolean
cell_get_time (ProfpipeCursor *cursor, int column, gint64 *time, GError **error)
{
  if (!profpipe_cursor_get_decimal (cursor, column, 3, time, error))
    return FALSE;
  if (*time >= 0 && *time <= PROFPIPE_TIME_LIMIT)
    return TRUE;
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
               "a memory table has the impossible time %s",
               profpipe_cursor_get_text (cursor, column));
  return FALSE;
}

int
cell_get_device (ProfpipeCursor *cursor, int column, int fallback)
{
  const char *text = profpipe_cursor_get_text (cursor, column);
  const char *colon = strrchr (text, ':');
  gint64 device = 0;

  return profpipe_parse_decimal (colon != NULL ? colon + 1 : text, -1, 0, &device) && device >= 0 &&
                 device <= G_MAXINT16
             ? (int) device
             : fallback;
}

void
report_lost_row (ProfpipeContext *context, GError **error)
{
  profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, NULL, "%s; the row is left out",
                           (*error)->message);
  g_clear_error (error);
}

AllocationColumns
find_allocation_columns (ProfpipeTable *table)
{
  int device = profpipe_table_find_column (table, "Device");

  return (AllocationColumns){
    .name = profpipe_table_find_column (table, "Name"),
    .size = profpipe_table_find_column (table, "Size(KB)"),
    .start = profpipe_table_find_column (table, "Allocation Time(us)"),
    .duration = profpipe_table_find_column (table, "Duration(us)"),
    .release = profpipe_table_find_column (table, "Release Time(us)"),
    .device = device >= 0 ? device : profpipe_table_find_column (table, "Device Type"),
  };
}

gboolean
read_lifetime (ProfpipeCursor *cursor, const AllocationColumns *columns, gint64 *start, gint64 *end,
               GError **error)
{
  *end = -1;
  if (!cell_get_time (cursor, columns->start, start, error))
    return FALSE;
  if (!cell_is_blank (cursor, columns->release))
    return cell_get_time (cursor, columns->release, end, error);
  if (cell_is_blank (cursor, columns->duration))
    return TRUE;
  if (!cell_get_time (cursor, columns->duration, end, error))
    return FALSE;
  *end += *start;
  return TRUE;
}
