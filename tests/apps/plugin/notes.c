/* SPDX-License-Identifier: Apache-2.0 */
#include "stages.h"

/* A capture is a folder with a file notes.txt. A line that begins with `!` counts as damage. */

typedef struct {
  GObject parent_instance;
} NotesParser;

static void
describe_parser (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Reads notes.txt");
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, "notes");
}

static ProfpipeConfidence
probe (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_auto (GStrv) found = profpipe_list_folder (profpipe_context_get_capture (context), "notes.txt");

  return found[0] != NULL ? PROFPIPE_CONFIDENCE_CERTAIN : PROFPIPE_CONFIDENCE_NONE;
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, "notes.txt", PROFPIPE_INPUT_TEXT, error);
  gsize offset = 0;
  gsize length = 0;
  const char *line;

  if (input == NULL)
    return FALSE;
  for (gsize start = 0; (line = profpipe_input_next_line (input, &offset, &length)) != NULL;
       start = offset) {
    if (line[0] == '!')
      profpipe_input_report_damage (input, start, "lost %.*s", (int) length, line);
  }
  profpipe_context_add (context, "notes", input);
  return TRUE;
}

PROFPIPE_DEFINE_PARSER (NotesParser, notes_parser, NULL, describe_parser, probe, parse)

typedef struct {
  GObject parent_instance;
  char *file;
  guint copies;
  gboolean pretty;
} NotesHook;

static void
add_options (GObjectClass *class)
{
  profpipe_add_option (
      class, G_STRUCT_OFFSET (NotesHook, file),
      g_param_spec_string ("file", NULL, "The name of the copy", "copy.txt", G_PARAM_READWRITE));
  profpipe_add_option (
      class, G_STRUCT_OFFSET (NotesHook, copies),
      g_param_spec_uint ("copies", NULL, "How often to write them", 1, 9, 1, G_PARAM_READWRITE));
  profpipe_add_option (
      class, G_STRUCT_OFFSET (NotesHook, pretty),
      g_param_spec_boolean ("pretty", NULL, "Add a heading", FALSE, G_PARAM_READWRITE));
}

static void
describe_hook (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Copies the notes");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, "notes");
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, ((NotesHook *) hook)->file);
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  const NotesHook *self = (NotesHook *) hook;
  g_autoptr (GPtrArray) notes = profpipe_context_list (context, "notes");
  ProfpipeOutput *output = profpipe_context_create_output (context, self->file, error);
  gsize size = 0;
  const char *text = profpipe_input_get_data (notes->pdata[0], &size);

  if (output == NULL)
    return FALSE;
  if (self->pretty)
    profpipe_output_print (output, "Notes\n");
  for (guint i = 0; i < self->copies; i++)
    profpipe_output_write (output, text, size);
  return TRUE;
}

PROFPIPE_DEFINE_POST_HOOK (NotesHook, notes_hook, add_options, describe_hook, run)
