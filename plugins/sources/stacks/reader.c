/* SPDX-License-Identifier: Apache-2.0 */
#include "reader.h"

#define MAX_LINE_MIB 16

gsize
stacks_clean_line (GString *line, const char *text, gsize length)
{
  /* This also replaces a NUL, which would hide the rest of the line. */
  g_autofree char *valid = g_utf8_make_valid (text, (gssize) length);

  /* Text that was copied from a web page has no-break spaces. */
  g_string_replace (g_string_assign (line, valid), "\u00a0", " ", 0);
  gsize indent = strspn (line->str, " \t");
  g_string_truncate (line, strlen (g_strstrip (line->str)));
  return indent;
}

gboolean
stacks_reader_next (StacksReader *reader)
{
  gsize length = 0;

  reader->offset = reader->next_offset;
  const char *text = profpipe_input_next_line (reader->input, &reader->next_offset, &length);
  if (text != NULL && length > (gsize) MAX_LINE_MIB << 20) {
    profpipe_input_report_damage (reader->input, reader->offset,
                                  "the line is past the limit of %d MiB and is left out",
                                  MAX_LINE_MIB);
    length = 0;
  }
  if (text != NULL)
    reader->indent = stacks_clean_line (reader->line, text, length);
  return text != NULL;
}

gboolean
stacks_reader_lacks_line_end (StacksReader *reader)
{
  gsize size = 0;
  const char *data = profpipe_input_get_data (reader->input, &size);

  return size > 0 && reader->next_offset >= size && data[size - 1] != '\n' &&
         data[size - 1] != '\r';
}

void
stacks_reader_count (StacksReader *reader, guint32 stack, gint64 count)
{
  if (!profpipe_stacks_add (reader->tree, stack, PROFPIPE_WEIGHT_COUNT, count))
    profpipe_input_report_damage (reader->input, reader->offset,
                                  "the counts add up to more than 2^63; this one is left out");
}
