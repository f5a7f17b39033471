/* SPDX-License-Identifier: Apache-2.0 */
#include "reader.h"

gboolean
stacks_reader_next (StacksReader *reader)
{
  gsize length = 0;

  reader->offset = reader->next_offset;
  const char *line = profpipe_input_next_line (reader->input, &reader->next_offset, &length);
  if (line == NULL)
    return FALSE;

  for (reader->indent = 0; reader->indent < length && g_ascii_isspace (line[reader->indent]);)
    reader->indent++;
  while (length > reader->indent && g_ascii_isspace (line[length - 1]))
    length--;
  /* This also replaces a NUL, which would hide the rest of the line. */
  g_autofree char *valid =
      g_utf8_make_valid (line + reader->indent, (gssize) (length - reader->indent));
  g_string_assign (reader->line, valid);
  return TRUE;
}

void
stacks_reader_count (StacksReader *reader, guint32 stack, gint64 count)
{
  if (!profpipe_stacks_add (reader->tree, stack, PROFPIPE_WEIGHT_COUNT, count))
    profpipe_input_report_damage (reader->input, reader->offset,
                                  "the counts add up to more than 2^63; this one is left out");
}
