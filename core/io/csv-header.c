/* SPDX-License-Identifier: Apache-2.0 */

/* Finds a CSV file's header and its separator. */

#include "io/csv-private.h"

#define MAX_TITLE_LINES 100
#define MAX_HEADER_SIZE (4 << 20)

typedef struct {
  ProfpipeCsvHeader header;
  guint n_filled;
  gboolean has_number, has_known;
} Line;

static void
clear_line (Line *line)
{
  g_clear_pointer (&line->header.names, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Line, clear_line)

static void
move_line (Line *to, Line *from)
{
  clear_line (to);
  *to = *from;
  from->header.names = NULL;
}

/* A line whose quotes do not fit the separator counts as blank. */
static Line
split_line (const char *begin, const char *end, char separator, const char *known_column)
{
  Line line = { .header = { .separator = separator, .names = g_ptr_array_new_full (0, g_free) } };
  g_autoptr (GString) text = g_string_new (NULL);
  const char *limit = begin + MIN (end - begin, MAX_HEADER_SIZE);
  const char *at = begin;
  ProfpipeCell cell;
  guint n_padded = 0;

  for (;; at++) {
    n_padded += at > begin && at < limit && *at == ' ';
    at = profpipe_cell_scan (&cell, at, limit, separator, PROFPIPE_QUOTES_DOUBLED);
    profpipe_cell_decode (&cell, PROFPIPE_QUOTES_DOUBLED, text);

    char *name = g_strstrip (g_strdup (text->str));
    g_ptr_array_add (line.header.names, name);
    line.n_filled += *name != '\0';
    line.has_number |= profpipe_find_marks (name) != 0;
    line.has_known |= known_column != NULL && g_ascii_strcasecmp (name, known_column) == 0;
    if (at == limit || *at != separator || line.header.names->len > PROFPIPE_MAX_COLUMNS)
      break;
  }
  if ((at == limit && limit < end) || (at < end && (cell.flags & PROFPIPE_CELL_BROKEN) != 0))
    line.n_filled = line.has_known = 0;
  line.header.padded = n_padded > 0 && n_padded + 1 >= line.n_filled;
  line.header.line = (ProfpipeSpan){ begin, (gsize) (at - begin) };
  return line;
}

static gboolean
splits_better (const Line *line, const Line *best)
{
  if (line->has_known != best->has_known)
    return line->has_known;
  /* A blank row of one separator is a filled cell to the others. */
  if (line->n_filled == 0 && !line->has_known)
    return line->header.names->len > best->header.names->len && best->n_filled == 1;
  return line->n_filled > best->n_filled && (best->n_filled > 0 || best->header.names->len == 1);
}

static Line
split_line_best (const char *at, const char *end, const char *separators, const char *known_column)
{
  Line best = split_line (at, end, *separators, known_column);

  while (*++separators != '\0') {
    g_auto (Line) line = split_line (at, end, *separators, known_column);
    if (splits_better (&line, &best))
      move_line (&best, &line);
  }
  return best;
}

/* Without a known column, a title shows by a wider line of words below it that is no row of its. */
static gboolean
outranks (const Line *line, const Line *best, const char *end)
{
  if (best->n_filled == 0)
    return TRUE;
  if (line->has_number || line->n_filled <= best->n_filled)
    return FALSE;
  if (best->n_filled == 1 || line->header.separator == best->header.separator)
    return line->n_filled >= 2 * best->n_filled;

  g_auto (Line) as_row = split_line (line->header.line.data, end, best->header.separator, NULL);
  return as_row.n_filled == 0 || as_row.header.names->len != best->header.names->len;
}

/* Spreadsheets take a first line such as `sep=;` as the choice of separator. */
static const char *
read_separator_line (const char *at, const char *end, char *separators)
{
  const char *word = at < end && *at == '"' ? at + 1 : at;

  if (end - word < 5 || g_ascii_strncasecmp (word, "sep=", 4) != 0 ||
      (word[4] != '\t' && !g_ascii_ispunct (word[4])) || word[4] == '"')
    return at;
  separators[0] = word[4];
  separators[1] = '\0';
  return profpipe_csv_next_line (at, end);
}

gboolean
profpipe_csv_find_header (const char *at, const char *end, const char *known_column,
                          ProfpipeCsvHeader *header)
{
  char separators[] = ",;\t";
  g_auto (Line) best = { 0 };

  at = read_separator_line (at, end, separators);
  for (guint i = 0; i < MAX_TITLE_LINES && at < end; i++, at = profpipe_csv_next_line (at, end)) {
    g_auto (Line) line = split_line_best (at, end, separators, known_column);

    if (line.n_filled == 0 || (known_column != NULL && !line.has_known))
      continue;
    if (outranks (&line, &best, end))
      move_line (&best, &line);
    else if (best.n_filled > 1)
      break;
    if (best.has_known)
      break;
  }
  *header = best.header;
  best.header.names = NULL;
  return header->names != NULL;
}
