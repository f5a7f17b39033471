/* SPDX-License-Identifier: Apache-2.0 */
/* Reads a made-up format: the line `toylog 1`, then `KIND START DURATION ID NAME` for each event.
 * Times are microseconds. Device work has the id of its launch. */
#include "toylog.h"

#include <stdio.h>

typedef struct {
  GObject parent;
} ToylogParser;

static const struct {
  const char *word;
  ProfpipeRole role;
  int device; /* -1 is the host */
  const char *track;
} kinds[] = {
  { "step", PROFPIPE_ROLE_STEP, -1, "Main thread" },
  { "launch", PROFPIPE_ROLE_RUNTIME, -1, "Main thread" },
  { "kernel", PROFPIPE_ROLE_COMPUTE, 0, "Compute stream" },
  { "copy", PROFPIPE_ROLE_COPY, 0, "Copy stream" },
};

static void
describe (ProfpipeParser *self, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Reads a toylog file");
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TIMELINE);
}

static ProfpipeConfidence
probe (ProfpipeParser *self, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) head =
      profpipe_peek_file (profpipe_context_get_capture (context), PROFPIPE_INPUT_TEXT, 64);

  if (head != NULL && g_regex_match_simple ("^toylog 1\\s", g_bytes_get_data (head, NULL), 0, 0))
    return PROFPIPE_CONFIDENCE_CERTAIN;
  return PROFPIPE_CONFIDENCE_NONE;
}

/* Returns whether the line is an event. Its id becomes its correlation. */
static gboolean
add_event (ProfpipeSegment *segment, const char *line)
{
  char word[16], start_text[32], duration_text[32], id_text[32];
  gint64 start, duration, id;
  int name = 0;

  /* A shift of 3 turns microseconds into nanoseconds, exactly. */
  if (sscanf (line, "%15s %31s %31s %31s %n", word, start_text, duration_text, id_text, &name) <
          4 ||
      line[name] == '\0' || !profpipe_parse_decimal (start_text, -1, 3, &start) ||
      !profpipe_parse_decimal (duration_text, -1, 3, &duration) ||
      !profpipe_parse_decimal (id_text, -1, 0, &id))
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if (g_str_equal (word, kinds[i].word)) {
      guint32 row = profpipe_segment_add_slice (segment, kinds[i].role, kinds[i].device,
                                                kinds[i].track, line + name, start, duration);
      profpipe_segment_set_field (segment, row, PROFPIPE_FIELD_CORRELATION, id);
      return row != PROFPIPE_NONE;
    }
  }
  return FALSE;
}

static gboolean
parse (ProfpipeParser *self, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  const char *path = profpipe_context_get_capture (context);
  gsize next = 0, length = 0;
  const char *text;

  /* A pipeline file may name this parser for any capture. */
  if (probe (self, context, cancellable, NULL) == PROFPIPE_CONFIDENCE_NONE) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "%s is no toylog file", path);
    return FALSE;
  }
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_TEXT, error);
  if (input == NULL)
    return FALSE;

  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("toylog");
  profpipe_input_next_line (input, &next, &length); /* the header */
  for (gsize at = next; (text = profpipe_input_next_line (input, &next, &length)); at = next) {
    g_autofree char *line = g_strstrip (g_strndup (text, length));

    if (line[0] != '\0' && line[0] != '#' && !add_event (segment, line))
      profpipe_input_report_damage (input, at, "not KIND START DURATION ID NAME; left out");
  }

  g_autoptr (ProfpipeLinks) launches = profpipe_links_new_launches (segment);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, segment);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, launches);
  return TRUE;
}

PROFPIPE_DEFINE_PARSER (ToylogParser, toylog_parser, NULL, describe, probe, parse)
