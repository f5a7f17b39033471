/* SPDX-License-Identifier: Apache-2.0 */

#include "io/csv-private.h"

static gboolean
ends_cell (const char *at, const char *end, char separator)
{
  return at == end || *at == separator || profpipe_is_line_end (*at);
}

/* Quotes come in runs, within which a search would cost more than it passes. */
PROFPIPE_INLINE const char *
skip_to_stop (const char *at, const char *end, char wanted)
{
  return at < end && *at == '"' ? at : profpipe_find_stop (at, end, wanted);
}

PROFPIPE_INLINE const char *
scan_doubled (ProfpipeCell *cell, const char *end, char separator)
{
  gboolean needs_quotes = FALSE, is_verbatim = TRUE;

  for (const char *at = cell->data + 1;
       (at = skip_to_stop (at, end, needs_quotes ? '"' : ',')) < end; at++) {
    if (*at == '"' && (at + 1 == end || at[1] != '"')) {
      if (!needs_quotes)
        cell->flags |= PROFPIPE_CELL_IRREGULAR;
      if (!ends_cell (at + 1, end, separator))
        cell->flags |= PROFPIPE_CELL_BROKEN;
      cell->is_verbatim = is_verbatim;
      return at + 1;
    }
    is_verbatim &= *at == ',';
    if (*at == '"' || *at == ',')
      needs_quotes = TRUE;
    else
      cell->flags |= PROFPIPE_CELL_IRREGULAR;
    if (*at == '"')
      at++;
  }
  cell->flags |= PROFPIPE_CELL_BROKEN;
  return end;
}

PROFPIPE_INLINE const char *
scan_undoubled (ProfpipeCell *cell, const char *end, char separator, ProfpipeQuotes quotes)
{
  const char *at = cell->data + 1;
  gboolean inside_pair = FALSE;

  cell->flags |= PROFPIPE_CELL_IRREGULAR;
  for (; at < end && !profpipe_is_line_end (*at); at++) {
    if (*at != '"')
      continue;
    if (!inside_pair && ends_cell (at + 1, end, separator))
      return at + 1;
    inside_pair = quotes == PROFPIPE_QUOTES_PAIRED && !inside_pair;
  }
  cell->flags |= PROFPIPE_CELL_BROKEN;
  return at;
}

PROFPIPE_INLINE const char *
scan_unquoted (ProfpipeCell *cell, const char *end, char separator)
{
  for (const char *at = cell->data;; at++) {
    at = profpipe_find_stop (at, end, separator);
    if (ends_cell (at, end, separator))
      return at;
    if (*at != '\t')
      cell->flags = PROFPIPE_CELL_IRREGULAR;
  }
}

/* People put a blank after the separator, also before a quoted cell. */
PROFPIPE_INLINE const char *
scan_padded (ProfpipeCell *cell, const char *at, const char *end, char separator)
{
  if (end - at < 2 || at[0] != ' ' || at[1] != '"')
    return NULL;
  *cell = (ProfpipeCell){ at + 1, 0, PROFPIPE_CELL_QUOTED | PROFPIPE_CELL_IRREGULAR, FALSE };
  at = scan_doubled (cell, end, separator);
  cell->length = (gsize) (at - cell->data);
  return (cell->flags & PROFPIPE_CELL_BROKEN) == 0 ? at : NULL;
}

const char *
profpipe_cell_scan (ProfpipeCell *cell, const char *at, const char *end, char separator,
                    ProfpipeQuotes quotes)
{
  /* It is stored once, as the place for it may be in another core's cache. */
  ProfpipeCell found = { 0 };
  const char *after =
      quotes == PROFPIPE_QUOTES_DOUBLED ? scan_padded (&found, at, end, separator) : NULL;

  if (after == NULL) {
    found = (ProfpipeCell){ at, 0, at < end && *at == '"' ? PROFPIPE_CELL_QUOTED : 0, FALSE };
    if (found.flags == 0)
      after = scan_unquoted (&found, end, separator);
    else if (quotes == PROFPIPE_QUOTES_DOUBLED)
      after = scan_doubled (&found, end, separator);
    else
      after = scan_undoubled (&found, end, separator, quotes);
    found.length = (gsize) (after - at);
  }
  *cell = found;
  return after;
}

/* Takes cells of plain ASCII that end at a separator, several from each block. */
PROFPIPE_INLINE ProfpipeCell *
scan_plain (ProfpipeCell *cell, const ProfpipeCell *last, const char **at, const char *end,
            char separator)
{
  for (const char *block = *at; end - block >= PROFPIPE_BLOCK;) {
    const char *first = block;
    guint64 mask = 0;

    /* Each mask's end is a wrong guess for the processor, so it is filled as far as it goes. */
    for (guint shift = 0; shift < 64 && end - block >= PROFPIPE_BLOCK;
         shift += PROFPIPE_BLOCK * PROFPIPE_MASK_STEP, block += PROFPIPE_BLOCK)
      mask |= profpipe_block_mask (block, separator) << shift;
    for (; mask != 0; mask &= mask - 1) {
      const char *stop = first + profpipe_mask_first (mask);
      if (cell == last || *stop != separator)
        return cell;
      *cell++ = (ProfpipeCell){ *at, (gsize) (stop - *at), 0, FALSE };
      *at = stop + 1;
    }
  }
  return cell;
}

gsize
profpipe_cells_scan (ProfpipeCell *cells, gsize limit, const char *at, const char *end,
                     char separator, ProfpipeQuotes quotes)
{
  const ProfpipeCell *last = cells + limit - 1;

  for (ProfpipeCell *cell = cells;; cell++, at++) {
    cell = scan_plain (cell, last, &at, end, separator);
    at = profpipe_cell_scan (cell, at, end, separator, quotes);
    if (cell == last || at == end || *at != separator)
      return (gsize) (cell - cells) + 1;
  }
}

void
profpipe_cell_decode (const ProfpipeCell *cell, ProfpipeQuotes quotes, GString *out)
{
  const char *at = cell->data;
  const char *end = at + cell->length;
  gboolean quoted = (cell->flags & PROFPIPE_CELL_QUOTED) != 0;

  if (quoted) {
    at++;
    if (at < end && end[-1] == '"')
      end--;
  }
  profpipe_commit (out, out->str);
  while (at < end) {
    const char *stop =
        cell->flags == 0 || cell->is_verbatim ? end : profpipe_find_stop (at, end, '"');
    profpipe_append_range (out, at, stop);
    if (stop == end)
      break;
    at = profpipe_append_character (out, stop, end);
    if (*stop == '"' && quoted && quotes == PROFPIPE_QUOTES_DOUBLED)
      at++;
  }
}

const char *
profpipe_csv_next_line (const char *at, const char *end)
{
  while (at < end && !profpipe_is_line_end (*at))
    at++;
  if (end - at >= 2 && at[0] == '\r' && at[1] == '\n')
    return at + 2;
  return at < end ? at + 1 : end;
}
