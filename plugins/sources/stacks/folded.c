/* SPDX-License-Identifier: Apache-2.0 */
/* Folded stacks: `outer;inner COUNT`. */
#include "reader.h"

/* Frames may hold blanks, so the count is what follows the last one. Returns NULL without one. */
static const char *
find_count (const char *line)
{
  const char *count = line + strlen (line);

  while (count > line && (g_ascii_isdigit (count[-1]) || count[-1] == '.'))
    count--;
  return count > line && g_ascii_isspace (count[-1]) && g_ascii_isdigit (count[0]) ? count : NULL;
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

void
stacks_read_folded (StacksReader *reader)
{
  guint n_stacks = 0, n_rounded = 0, n_with_two_counts = 0;

  while (stacks_reader_next (reader)) {
    char *line = reader->line->str;
    const char *text = find_count (line);
    gint64 count = 0;

    if (stacks_is_folded_comment (line))
      continue;
    if (text == NULL || !profpipe_parse_decimal (text, -1, 0, &count)) {
      profpipe_input_report_damage (reader->input, reader->offset,
                                    "the line does not end with a count from 0 to 2^63 and is "
                                    "left out");
      continue;
    }
    const char *point = strchr (text, '.');
    n_rounded += point != NULL && point[1 + strspn (point + 1, "0")] != '\0';
    line[text - line] = '\0';
    n_stacks++;
    n_with_two_counts += find_count (g_strchomp (line)) != NULL;
    stacks_reader_count (reader, push_frames (reader->tree, line), count);
  }
  /* FlameGraph's difffolded.pl writes such lines; but a frame may end with a number too. */
  if (n_stacks > 1 && n_with_two_counts == n_stacks)
    profpipe_context_report (
        reader->context, PROFPIPE_SEVERITY_GAP, profpipe_input_get_path (reader->input),
        "every line ends with two numbers, as in a comparison of two profiles; "
        "the second is the count, and the first stays in the frame's name");
  if (n_rounded > 0)
    profpipe_context_report (reader->context, PROFPIPE_SEVERITY_GAP,
                             profpipe_input_get_path (reader->input),
                             "%u counts have a fraction and were rounded", n_rounded);
}
