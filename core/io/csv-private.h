/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* The cells of CSV text, as spans. */

#include "io/bytes-private.h"

/* How a quote inside a quoted cell is written. */
typedef enum {
  PROFPIPE_QUOTES_DOUBLED, /* as RFC 4180 says */
  PROFPIPE_QUOTES_PAIRED,  /* bare, in pairs; the cell stays on its line */
  PROFPIPE_QUOTES_BARE,    /* bare; the first before a separator ends the cell */
} ProfpipeQuotes;

typedef enum {
  PROFPIPE_CELL_QUOTED = 1 << 0,
  PROFPIPE_CELL_IRREGULAR = 1 << 1, /* written again, it might not be the same bytes */
  PROFPIPE_CELL_BROKEN = 1 << 2,    /* its quote is not closed where it should be */
} ProfpipeCellFlags;

typedef struct {
  const char *data; /* with its quotes */
  gsize length;
  guint flags;
  gboolean is_verbatim; /* it is quoted, and its text is what lies between the quotes */
} ProfpipeCell;

PROFPIPE_INLINE gboolean
profpipe_is_line_end (char byte)
{
  return byte == '\n' || byte == '\r';
}

/* Returns the separator or line end after the cell at `at`, or `end`. */
const char *profpipe_cell_scan (ProfpipeCell *cell, const char *at, const char *end, char separator,
                                ProfpipeQuotes quotes);

/* Scans `limit` cells, or fewer if the row ends or a cell is broken, but at least one. Returns how
 * many. */
gsize profpipe_cells_scan (ProfpipeCell *cells, gsize limit, const char *at, const char *end,
                           char separator, ProfpipeQuotes quotes);

/* Replaces `out` by the cell's text, as valid UTF-8. */
void profpipe_cell_decode (const ProfpipeCell *cell, ProfpipeQuotes quotes, GString *out);

/* The ways in which a number may be written. Under either, blanks or apostrophes may group digits.
 */
typedef enum {
  PROFPIPE_MARKS_POINT = 1 << 0, /* 1,234.5 */
  PROFPIPE_MARKS_COMMA = 1 << 1, /* 1.234,5 */
  PROFPIPE_MARKS_BOTH = PROFPIPE_MARKS_POINT | PROFPIPE_MARKS_COMMA,
} ProfpipeMarks;

/* Returns the ways under which `text` is a number. */
ProfpipeMarks profpipe_find_marks (const char *text);

/* Rewrites a number as profpipe_parse_decimal() reads it. Of the ways in `allowed`, just one must
 * fit, or all give one value; any other text stays. */
void profpipe_remove_marks (GString *text, ProfpipeMarks allowed);

/* Whether a number, of which `shift` decimal places count, has lost digits in a spreadsheet. */
gboolean profpipe_is_rounded (const char *text, gsize length, int shift);

typedef struct {
  ProfpipeSpan line;
  char separator;
  gboolean padded;  /* a blank follows each separator */
  GPtrArray *names; /* without surrounding blanks */
} ProfpipeCsvHeader;

/* Finds the header among titles and blank rows. The caller frees `names`. */
gboolean profpipe_csv_find_header (const char *at, const char *end, const char *known_column,
                                   ProfpipeCsvHeader *header);

/* Returns the start of the line after the one that holds `at`, or `end`. */
const char *profpipe_csv_next_line (const char *at, const char *end);

#define PROFPIPE_MAX_COLUMNS 65536
