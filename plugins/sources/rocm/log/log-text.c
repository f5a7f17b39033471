/* SPDX-License-Identifier: Apache-2.0 */
/* The lines of a log as people paste them: coloured, and broken by a terminal. */
#include "log-text.h"

#include "log-line.h"

#define NO_BREAK_SPACE "\xc2\xa0"

enum {
  WIDEST_TERMINAL = 220, /* a whole dispatch line is longer */
};

/* In text copied from a terminal, many lines are exactly as long as the longest. */
static gsize
find_wrap_width (ProfpipeInput *input)
{
  gsize offset = 0, length, width = 0, count = 0;

  while (width <= WIDEST_TERMINAL && profpipe_input_next_line (input, &offset, &length) != NULL) {
    count = length > width ? 1 : count + (length == width);
    width = MAX (width, length);
  }
  return width <= WIDEST_TERMINAL && count >= 2 ? width : 0;
}

void
rocm_log_text_init (RocmLogText *self, ProfpipeInput *input, gboolean may_be_wrapped)
{
  *self = (RocmLogText){
    .input = input,
    .line = g_string_new (NULL),
    .wrap_width = may_be_wrapped ? find_wrap_width (input) : 0,
  };
}

void
rocm_log_text_clear (RocmLogText *self)
{
  g_string_free (self->line, TRUE);
}

/* Takes out colours, whose escape is `^[` or nothing in pasted text, and a web page's spaces. */
static void
clean_text (char *text)
{
  char *out = text;

  for (const char *at = text; *at != '\0';) {
    const char *code = at + (*at == '\033' ? 1 : at[0] == '^' && at[1] == '[' ? 2 : 0);
    gsize n_digits = *code == '[' ? strspn (code + 1, G_CSET_DIGITS ";") : 0;

    if (n_digits > 0 && code[1 + n_digits] == 'm') {
      at = code + n_digits + 2;
    } else if (at[0] == NO_BREAK_SPACE[0] && at[1] == NO_BREAK_SPACE[1]) {
      *out++ = ' ';
      at += 2;
    } else {
      *out++ = *at++;
    }
  }
  *out = '\0';
}

static void
append_line (RocmLogText *self, const char *line, gsize length)
{
  gsize from = self->line->len;

  self->last_length = length;
  g_string_append_len (self->line, line, (gssize) length);
  if (strpbrk (self->line->str + from, "[" NO_BREAK_SPACE) != NULL)
    clean_text (self->line->str + from);
  g_string_truncate (self->line, from + strlen (self->line->str + from));
}

gboolean
rocm_log_text_join (RocmLogText *self)
{
  gsize offset = self->offset, length;
  const char *next = profpipe_input_next_line (self->input, &offset, &length);
  RocmLogLine line;

  if (next == NULL || rocm_log_line_find (next, length, &line) ||
      memmem (next, length, "Kernel Name:", 12) != NULL ||
      memmem (next, length, "VGPU=", 5) != NULL)
    return FALSE;
  append_line (self, next, length);
  self->offset = offset;
  self->n_lines++;
  return TRUE;
}

gboolean
rocm_log_text_next (RocmLogText *self)
{
  gsize offset = self->offset, length;
  const char *line = profpipe_input_next_line (self->input, &self->offset, &length);

  if (line == NULL)
    return FALSE;
  self->line_offset = offset;
  self->number = ++self->n_lines;
  g_string_truncate (self->line, 0);
  append_line (self, line, length);
  while (self->wrap_width > 0 && self->last_length == self->wrap_width && rocm_log_text_join (self))
    ;
  return TRUE;
}

gboolean
rocm_log_text_lacks_line_end (RocmLogText *self)
{
  gsize size;
  const char *data = profpipe_input_get_data (self->input, &size);

  return self->offset >= size && data[size - 1] != '\n' && data[size - 1] != '\r';
}
