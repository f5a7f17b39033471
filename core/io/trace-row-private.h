/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* The parts of a piece's row, for trace-piece.c. */

#include "io/trace-private.h"

static inline ProfpipeKind
get_kind (char phase)
{
  switch (phase) {
  case 'X':
  case 'B':
    return PROFPIPE_KIND_SLICE;
  case 'i':
  case 'I':
    return PROFPIPE_KIND_INSTANT;
  case 'C':
    return PROFPIPE_KIND_COUNTER;
  case 's':
    return PROFPIPE_KIND_FLOW_START;
  case 't':
  case 'f':
    return PROFPIPE_KIND_FLOW_END;
  case 'M':
    return PROFPIPE_KIND_METADATA;
  default:
    return PROFPIPE_KIND_OTHER;
  }
}

/* The value lies in padded text. Most are microseconds with three decimals or none, and some
 * writers put those in quotes. */
PROFPIPE_INLINE gboolean
read_nanoseconds (ProfpipeSpan value, gint64 *time)
{
  guint64 whole = 0, fraction = 0;
  gsize quote = value.length > 2 && *value.data == '"', length = value.length - 2 * quote;
  gsize n_whole = length > 0 ? profpipe_read_digits (value.data + quote, &whole) : 0;

  if (n_whole == 0 || whole > G_MAXINT64 / 1000 - 1 ||
      (n_whole != length &&
       (n_whole + 4 != length || value.data[quote + n_whole] != '.' ||
        profpipe_read_digits (value.data + quote + n_whole + 1, &fraction) != 3)))
    return profpipe_json_get_decimal (value.data, value.length, 3, time);
  *time = (gint64) (whole * 1000 + fraction);
  return TRUE;
}

PROFPIPE_INLINE gboolean
read_time (ProfpipeSpan value, gint64 *time)
{
  return read_nanoseconds (value, time) && *time >= -PROFPIPE_TIME_LIMIT &&
         *time <= PROFPIPE_TIME_LIMIT;
}

PROFPIPE_INLINE ProfpipePieceRow *
append_row (ProfpipePiece *piece)
{
  if (piece->n_rows == piece->capacity) {
    piece->capacity = MAX (256, piece->capacity * 2);
    piece->rows = g_renew (ProfpipePieceRow, piece->rows, piece->capacity);
  }
  return &piece->rows[piece->n_rows++];
}

/* Returns where the digest's numbers go. */
PROFPIPE_INLINE char *
begin_digest (ProfpipePiece *piece, ProfpipePieceRow *row)
{
  ProfpipeDigest digest = { .offset = piece->offset + (gsize) (row->data - piece->begin),
                            .is_paired = row->phase == 'B' };
  char *to = profpipe_reserve (&piece->digested, sizeof digest + row->length + PROFPIPE_BLOCK);

  row->digest = (guint32) piece->digested.len;
  memcpy (to, &digest, sizeof digest);
  return to + sizeof digest;
}

/* The padding on both sides has room for a whole block. */
PROFPIPE_INLINE char *
put_number (char *to, const char *number, gsize length)
{
  memcpy (to, number, PROFPIPE_BLOCK);
  if (G_UNLIKELY (length > PROFPIPE_BLOCK))
    memcpy (to, number, length);
  to[length] = ',';
  return to + length + 1;
}
