/* SPDX-License-Identifier: Apache-2.0 */
/* Where in the user's program a piece of device work comes from. */
#include "overview.h"

#include "call-stack.h"

#define MOST_TEXT_BYTES 600

static guint32
add_text (Overview *self, const char *text)
{
  report_page_append_text (self->texts, text, MOST_TEXT_BYTES);
  g_string_append_c (self->texts, ',');
  return ++self->n_texts;
}

/* `text` is a segment's, or NULL. */
static guint32
number_text (Overview *self, const char *text)
{
  if (text == NULL || *text == '\0')
    return 0;
  if (!g_hash_table_contains (self->text_numbers, text))
    g_hash_table_insert (self->text_numbers, (gpointer) text,
                         GUINT_TO_POINTER (add_text (self, text)));
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->text_numbers, text));
}

static guint32
number_line_in_stack (Overview *self, const char *stack)
{
  if (!g_hash_table_contains (self->line_numbers, stack)) {
    g_autofree char *line = call_stack_dup_users_line (stack, self->library_frames);

    g_hash_table_insert (self->line_numbers, (gpointer) stack,
                         GUINT_TO_POINTER (line != NULL ? add_text (self, line) : 0));
  }
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->line_numbers, stack));
}

static void
index_frames (Overview *self, Source *source)
{
  enum { UNKNOWN, USERS, OTHER };
  const ProfpipeColumns *columns = source->columns;
  profpipe_autostorage guint8 *kinds =
      profpipe_storage_new (guint8, profpipe_segment_get_n_strings (source->segment));
  profpipe_autostorage guint32 *lines = NULL;
  profpipe_autostorage guint32 *modules = NULL;
  const guint32 *rows = NULL;
  const gint64 *values = NULL;
  gsize n_lines = 0, n_modules = 0;

  for (guint32 row = 0, end = profpipe_segment_get_n_events (source->segment); row < end; row++) {
    guint32 id = columns->names[row];

    if (columns->roles[row] != PROFPIPE_ROLE_FRAME || columns->kinds[row] != PROFPIPE_KIND_SLICE)
      continue;
    if (kinds[id] == UNKNOWN)
      kinds[id] = call_stack_is_users_line (profpipe_segment_get_string (source->segment, id),
                                            self->library_frames)
                      ? USERS
                      : OTHER;
    if (kinds[id] == USERS)
      profpipe_storage_append (lines, n_lines, row);
  }
  for (gsize i = 0, n_rows = profpipe_segment_peek_field (source->segment, PROFPIPE_FIELD_MODULE,
                                                          &rows, &values);
       i < n_rows; i++)
    if (columns->roles[rows[i]] == PROFPIPE_ROLE_FRAME)
      profpipe_storage_append (modules, n_modules, rows[i]);
  source->user_frames = profpipe_index_new (source->segment, lines, n_lines);
  source->module_frames = profpipe_index_new (source->segment, modules, n_modules);
}

/* The innermost frame of the user's, or of a module, in which a host event began. */
static ProfpipeEvent
find_frame (Overview *self, ProfpipeEvent cause, gboolean of_module)
{
  Source *source = overview_find_source (self, cause);
  guint32 track = source != NULL ? profpipe_event_get_track (cause) : 0;

  if (source == NULL || source->rows[cause.row] == 0 ||
      overview_get_track (self, source->tracks[track])->n_rows[1] == 0)
    return (ProfpipeEvent){ 0 };
  if (source->user_frames == NULL)
    index_frames (self, source);

  /* With whole microseconds, the frame before it often ends at its start. */
  gint64 time = profpipe_event_get_start (cause) + MIN (profpipe_event_get_duration (cause), 1);
  return profpipe_event_at (source->columns,
                            profpipe_index_find_innermost (
                                of_module ? source->module_frames : source->user_frames, track, time));
}

static const char *
get_text (ProfpipeEvent event, ProfpipeField field)
{
  return profpipe_event_exists (event)
             ? profpipe_segment_get_text (event.columns->segment, event.row, field)
             : NULL;
}

static const char *
find_module (Overview *self, ProfpipeEvent work, ProfpipeEvent cause)
{
  return get_text (find_frame (self, cause, TRUE), PROFPIPE_FIELD_MODULE)
             ?: get_text (work, PROFPIPE_FIELD_MODULE)
             ?: get_text (cause, PROFPIPE_FIELD_MODULE);
}

static guint32
number_line (Overview *self, ProfpipeEvent cause)
{
  const char *stack = get_text (cause, PROFPIPE_FIELD_CALL_STACK);
  guint32 number = stack != NULL ? number_line_in_stack (self, stack) : 0;
  ProfpipeEvent frame = number == 0 ? find_frame (self, cause, FALSE) : (ProfpipeEvent){ 0 };

  return profpipe_event_exists (frame) ? number_text (self, profpipe_event_get_name (frame))
                                       : number;
}

void
overview_append_origin (Overview *self, GString *out, ProfpipeEvent work, ProfpipeEvent cause)
{
  ProfpipeEvent shaped = get_text (work, PROFPIPE_FIELD_SHAPES) != NULL ? work : cause;

  append_number (out, number_text (self, find_module (self, work, cause)));
  append_number (out, number_text (self, get_text (shaped, PROFPIPE_FIELD_SHAPES)));
  append_number (out, number_text (self, get_text (shaped, PROFPIPE_FIELD_DATA_TYPES)));
  append_number (out, number_line (self, cause));
}
