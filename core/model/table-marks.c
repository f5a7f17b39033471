/* SPDX-License-Identifier: Apache-2.0 */

/* Settles what points and commas mean in the numbers of one CSV file.
 *
 * `1,234` alone can be either of two numbers, or a list. A cell such as `12.5` or `1.234,5` can be
 * read in only one way, and so shows the way of its column, or else of its file. */

#include "model/table-private.h"

typedef struct {
  guint32 n_numbers, n_words;
  ProfpipeMarks shown;
  gboolean holds_lists, has_comma;
  const char *doubt_row; /* the first with a cell that has two readings */
  char *doubt;
} Survey;

gboolean
profpipe_cell_may_have_marks (const ProfpipeCell *cell)
{
  const char *at = cell->data + ((cell->flags & PROFPIPE_CELL_QUOTED) != 0);
  const char *end = cell->data + cell->length;

  while (at < end && (*at == ' ' || *at == '-' || *at == '+'))
    at++;

  const char *after = profpipe_skip_digits (at, end);
  if (after == at || after == end || *after == '"' || g_ascii_isalpha (*after))
    return FALSE;
  if (*after == '.')
    after = profpipe_skip_digits (after + 1, end);
  return after < end && *after != '"' && *after != '\t' && !g_ascii_isalpha (*after);
}

/* Nothing but its column's name tells the shape `128,256` from a number. */
gboolean
profpipe_column_holds_lists (const char *name)
{
  return strcasestr (name, "shape") != NULL || strcasestr (name, "dims") != NULL;
}

static void
survey_cell (Survey *survey, const GString *text, const char *row)
{
  ProfpipeMarks marks = profpipe_find_marks (text->str);
  gboolean has_comma = strchr (text->str, ',') != NULL;

  if (marks == 0) {
    survey->n_words += text->len > 0 && strstr (text->str, "N/A") == NULL;
    survey->holds_lists |= has_comma && text->str[strspn (text->str, "0123456789-,; ")] == '\0';
    return;
  }
  survey->n_numbers++;
  survey->has_comma |= has_comma;
  /* To a spreadsheet it was text, which shows nothing of how that writes numbers. */
  if (text->str[text->len - 1] == '\t' && !has_comma)
    return;
  if (marks != PROFPIPE_MARKS_BOTH) {
    survey->shown |= marks;
  } else if (survey->doubt == NULL && text->str[text->len - 1] != '\t' &&
             strpbrk (text->str, ",.") != NULL) {
    survey->doubt = g_strdup (text->str);
    survey->doubt_row = row;
  }
}

static void
survey_rows (ProfpipeTable *self, guint32 first_row, char separator, Survey *surveys,
             guint n_columns)
{
  g_autofree ProfpipeCell *cells = g_new (ProfpipeCell, n_columns);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint32 number = first_row; number < self->n_rows; number++) {
    const ProfpipeTableRow *row = &self->rows[number];
    gsize n_cells = profpipe_cells_scan (cells, n_columns, row->data, row->data + row->length,
                                         separator, row->quotes);

    for (gsize i = 0; i < n_cells; i++) {
      profpipe_cell_decode (&cells[i], row->quotes, text);
      survey_cell (&surveys[i], text, row->data);
    }
  }
}

static gboolean
is_numeric (const Survey *survey)
{
  return !survey->holds_lists && survey->n_numbers >= survey->n_words;
}

/* Returns both ways if a cell that fits both cannot be read. */
static ProfpipeMarks
choose_marks (const Survey *survey, ProfpipeMarks in_file, char separator)
{
  if (!is_numeric (survey))
    return 0;
  /* Beside decimal points, and with no `;` to tell of a spreadsheet, `0,1` is a list. */
  if (separator != ';' && in_file == PROFPIPE_MARKS_BOTH &&
      (survey->shown & PROFPIPE_MARKS_COMMA) != 0)
    return 0;
  if (survey->shown != 0)
    return survey->shown;
  if (in_file == PROFPIPE_MARKS_POINT || in_file == PROFPIPE_MARKS_COMMA)
    return in_file;
  if (!survey->has_comma && (in_file == 0 || separator != ';'))
    return PROFPIPE_MARKS_POINT;
  /* Spreadsheets separate by `;` where the comma is the decimal mark. */
  return in_file == 0 && separator == ';' ? PROFPIPE_MARKS_COMMA : PROFPIPE_MARKS_BOTH;
}

void
profpipe_table_settle_marks (ProfpipeTable *self, guint32 first_row, const char *const *names,
                             guint n_names)
{
  ProfpipeTableSource *source = self->sources->pdata[self->sources->len - 1];
  g_autofree Survey *surveys = g_new0 (Survey, n_names);
  ProfpipeMarks in_file = 0;

  survey_rows (self, first_row, source->separator, surveys, n_names);
  for (guint i = 0; i < n_names; i++) {
    surveys[i].holds_lists |= profpipe_column_holds_lists (names[i]);
    if (is_numeric (&surveys[i]))
      in_file |= surveys[i].shown;
  }

  source->marks = g_new (guint8, n_names);
  for (guint i = 0; i < n_names; i++) {
    source->marks[i] = (guint8) choose_marks (&surveys[i], in_file, source->separator);
    if (source->marks[i] == PROFPIPE_MARKS_BOTH && surveys[i].doubt != NULL)
      profpipe_input_report (
          source->input, PROFPIPE_SEVERITY_DAMAGE, surveys[i].doubt_row,
          "column \"%s\": \"%s\" is ambiguous, as its mark may group thousands or begin "
          "decimals; save the file with decimal points and no thousands marks",
          names[i], surveys[i].doubt);
    g_free (surveys[i].doubt);
  }
}
