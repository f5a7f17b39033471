/* SPDX-License-Identifier: Apache-2.0 */
/* Folded stacks: `outer;inner COUNT`. */
#include <math.h>
#include <string.h>

#include "reader.h"

/* Frames may hold blanks, so the count is what follows the last one. Returns NULL without one. */
static const char *
find_count (const char *line)
{
  const char *count = line + strlen (line);
  char *end = NULL;

  while (count > line && (g_ascii_isdigit (count[-1]) || strchr (".eE+-", count[-1]) != NULL))
    count--;
  if (count == line || !g_ascii_isspace (count[-1]) || !g_ascii_isdigit (count[0]))
    return NULL;
  g_ascii_strtod (count, &end);
  return *end == '\0' ? count : NULL;
}

gboolean
stacks_is_folded_comment (const char *line)
{
  return line[0] == '\0' || line[0] == '#' || g_str_has_prefix (line, "//");
}

gboolean
stacks_is_folded_line (const char *line)
{
  return find_count (line) != NULL;
}

static guint32
push_frames (ProfpipeStacks *tree, char *frames)
{
  guint32 stack = PROFPIPE_EMPTY_STACK;

  for (const char *frame = NULL; (frame = strsep (&frames, ";")) != NULL;)
    if (frame[0] != '\0')
      stack = profpipe_stacks_push (tree, stack, frame, -1);
  return stack;
}

/* What only all the lines together can tell. */
typedef struct {
  gboolean is_comparison; /* FlameGraph's difffolded.pl writes an old and a new count */
  int shift;              /* the power of ten that makes whole numbers of the counts */
} Form;

enum {
  MOST_DIGITS = 18, /* of the sum of the counts */
};

/* The decimals that a count needs, as in 0.250 or 2.5e-05. */
static int
count_decimals (const char *count)
{
  gsize end = strcspn (count, "eE"), point = strcspn (count, ".");
  gint64 exponent = count[end] != '\0' ? g_ascii_strtoll (count + end + 1, NULL, 10) : 0;

  while (end > point + 1 && count[end - 1] == '0')
    end--;
  gint64 decimals = end > point ? (gint64) (end - point - 1) : 0;
  return (int) CLAMP (decimals - CLAMP (exponent, -999, 999), 0, 999);
}

/* Takes the count off a line. */
static void
cut_count (char *line, const char *count)
{
  line[count - line] = '\0';
  g_strchomp (line);
}

static Form
survey (const StacksReader *reader)
{
  g_autoptr (GString) line = g_string_new (NULL);
  gsize offset = 0, length = 0, n_stacks = 0, n_with_two_counts = 0;
  const char *text = NULL;
  double sum = 0;
  int shift = 0;

  while ((text = profpipe_input_next_line (reader->input, &offset, &length)) != NULL) {
    /* Only the end of a line matters, and its first byte. */
    gsize skipped = length > 256 ? length - 256 : 0;
    stacks_clean_line (line, text + skipped, length - skipped);

    const char *count = find_count (line->str);
    if (count == NULL || stacks_is_folded_comment (skipped > 0 ? text : line->str))
      continue;
    n_stacks++;
    shift = MAX (shift, count_decimals (count));
    sum += MIN (g_ascii_strtod (count, NULL), (double) G_MAXINT64);
    cut_count (line->str, count);
    n_with_two_counts += find_count (line->str) != NULL;
  }
  if (sum > 0)
    shift = CLAMP (MOST_DIGITS - (int) ceil (log10 (sum)), 0, shift);
  /* A frame may end with a number too, but hardly the last of every stack. */
  return (Form){ n_stacks > 1 && n_with_two_counts == n_stacks, sum > 0 ? shift : 0 };
}

void
stacks_read_folded (StacksReader *reader)
{
  const char *path = profpipe_input_get_path (reader->input);
  Form form = survey (reader);

  while (stacks_reader_next (reader)) {
    char *line = reader->line->str;
    const char *text = find_count (line);
    gint64 count = 0;

    if (stacks_is_folded_comment (line))
      continue;
    if (text == NULL || !profpipe_parse_decimal (text, -1, form.shift, &count)) {
      profpipe_input_report_damage (reader->input, reader->offset,
                                    "the line does not end with a count from 0 to 2^63 and is "
                                    "left out");
      continue;
    }
    cut_count (line, text);
    if (form.is_comparison && (text = find_count (line)) != NULL)
      cut_count (line, text);
    stacks_reader_count (reader, push_frames (reader->tree, line), count);
  }
  reader->shift = form.shift;
  if (form.is_comparison)
    profpipe_context_report (
        reader->context, PROFPIPE_SEVERITY_GAP, path,
        "every line ends with two numbers, as in a comparison of two profiles; "
        "the second is the count, and the first is left out");
  if (form.shift > 0)
    profpipe_context_report (reader->context, PROFPIPE_SEVERITY_GAP, path,
                             "the counts have fractions, so all are multiplied by 10^%d",
                             form.shift);
}
