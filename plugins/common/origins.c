/* SPDX-License-Identifier: Apache-2.0 */
#include "origins.h"

#include "call-stack.h"

typedef struct {
  ProfpipeIndex *lines, *modules;
} Frames;

typedef struct {
  ProfpipeSegment *from, *to;
  guint32 *frames; /* by row of the work: one more than that of its forward call's frame */
} Gradients;

struct Origins {
  GArray *gradients;
  char **library_frames;
  GHashTable *frames; /* by segment */
  GHashTable *lines;  /* by a segment's call stack; NULL where it has no line of the user's */
};

static void
frames_free (gpointer data)
{
  Frames *frames = data;

  g_object_unref (frames->lines);
  g_object_unref (frames->modules);
  g_free (frames);
}

Origins *
origins_new (void)
{
  Origins *self = g_new (Origins, 1);

  self->gradients = g_array_new (FALSE, FALSE, sizeof (Gradients));
  self->library_frames = g_strsplit (LIBRARY_FRAMES, ";", -1);
  self->frames = g_hash_table_new_full (NULL, NULL, NULL, frames_free);
  self->lines = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return self;
}

void
origins_free (Origins *self)
{
  for (guint i = 0; i < self->gradients->len; i++)
    profpipe_storage_free (g_array_index (self->gradients, Gradients, i).frames);
  g_array_unref (self->gradients);
  g_strfreev (self->library_frames);
  g_hash_table_unref (self->frames);
  g_hash_table_unref (self->lines);
  g_free (self);
}

void
origins_add_gradients (Origins *self, ProfpipeContext *context)
{
  g_autoptr (GPtrArray) all = profpipe_context_list (context, PROFPIPE_PRODUCT_GRADIENT_LINKS);

  for (guint i = 0; i < all->len; i++) {
    Gradients gradients = { 0 };
    guint32 frame = 0, work = 0;

    profpipe_links_get_kind (all->pdata[i], &gradients.from, &gradients.to);
    gradients.frames = profpipe_storage_new (guint32, profpipe_segment_get_n_events (gradients.to));
    for (guint32 j = 0; j < profpipe_links_get_length (all->pdata[i]); j++) {
      profpipe_links_get (all->pdata[i], j, &frame, &work);
      gradients.frames[work] = frame + 1;
    }
    g_array_append_val (self->gradients, gradients);
  }
}

static const char *
find_forward_module (const Origins *self, ProfpipeEvent work)
{
  for (guint i = 0; i < self->gradients->len; i++) {
    const Gradients *each = &g_array_index (self->gradients, Gradients, i);

    if (each->to == profpipe_event_get_segment (work) && each->frames[work.row] != 0)
      return profpipe_segment_get_text (each->from, each->frames[work.row] - 1,
                                        PROFPIPE_FIELD_MODULE);
  }
  return NULL;
}

static ProfpipeIndex *
index_lines (Origins *self, ProfpipeSegment *segment)
{
  enum {
    UNKNOWN,
    USERS,
    OTHER
  };
  const ProfpipeColumns *columns = profpipe_segment_peek_columns (segment);
  profpipe_autostorage guint8 *kinds =
      profpipe_storage_new (guint8, profpipe_segment_get_n_strings (segment));
  profpipe_autostorage guint32 *lines = NULL;
  gsize n_lines = 0;

  for (guint32 row = 0, end = profpipe_segment_get_n_events (segment); row < end; row++) {
    guint32 id = columns->names[row];

    if (columns->roles[row] != PROFPIPE_ROLE_FRAME || columns->kinds[row] != PROFPIPE_KIND_SLICE)
      continue;
    if (kinds[id] == UNKNOWN)
      kinds[id] =
          call_stack_is_users_line (profpipe_segment_get_string (segment, id), self->library_frames)
              ? USERS
              : OTHER;
    if (kinds[id] == USERS)
      profpipe_storage_append (lines, n_lines, row);
  }
  return profpipe_index_new (segment, lines, n_lines);
}

static ProfpipeIndex *
index_modules (ProfpipeSegment *segment)
{
  const ProfpipeColumns *columns = profpipe_segment_peek_columns (segment);
  profpipe_autostorage guint32 *modules = NULL;
  const guint32 *rows = NULL;
  const gint64 *values = NULL;
  gsize n_rows = profpipe_segment_peek_field (segment, PROFPIPE_FIELD_MODULE, &rows, &values);
  gsize n_modules = 0;

  for (gsize i = 0; i < n_rows; i++)
    if (columns->roles[rows[i]] == PROFPIPE_ROLE_FRAME)
      profpipe_storage_append (modules, n_modules, rows[i]);
  return profpipe_index_new (segment, modules, n_modules);
}

static const Frames *
get_frames (Origins *self, ProfpipeSegment *segment)
{
  Frames *frames = g_hash_table_lookup (self->frames, segment);

  if (frames == NULL) {
    frames = g_new (Frames, 1);
    *frames = (Frames){ index_lines (self, segment), index_modules (segment) };
    g_hash_table_insert (self->frames, segment, frames);
  }
  return frames;
}

/* The innermost frame of the user's, or of a module, in which a host event began. */
static ProfpipeEvent
find_frame (Origins *self, ProfpipeEvent cause, gboolean of_module)
{
  if (!profpipe_event_exists (cause))
    return cause;

  const Frames *frames = get_frames (self, profpipe_event_get_segment (cause));
  /* With whole microseconds, the frame before it often ends at its start. */
  gint64 time = profpipe_event_get_start (cause) + MIN (profpipe_event_get_duration (cause), 1);
  return profpipe_event_at (
      cause.columns, profpipe_index_find_innermost (of_module ? frames->modules : frames->lines,
                                                    profpipe_event_get_track (cause), time));
}

static const char *
get_text (ProfpipeEvent event, ProfpipeField field)
{
  return profpipe_event_exists (event)
             ? profpipe_segment_get_text (profpipe_event_get_segment (event), event.row, field)
             : NULL;
}

static const char *
find_line (Origins *self, ProfpipeEvent cause)
{
  const char *stack = get_text (cause, PROFPIPE_FIELD_CALL_STACK);

  if (stack != NULL && !g_hash_table_contains (self->lines, stack))
    g_hash_table_insert (self->lines, (gpointer) stack,
                         call_stack_dup_users_line (stack, self->library_frames));

  const char *line = g_hash_table_lookup (self->lines, stack);
  ProfpipeEvent frame = line == NULL ? find_frame (self, cause, FALSE) : (ProfpipeEvent){ 0 };
  return profpipe_event_exists (frame) ? profpipe_event_get_name (frame) : line;
}

Origin
origins_find (Origins *self, ProfpipeEvent work, ProfpipeEvent cause)
{
  ProfpipeEvent shaped = get_text (work, PROFPIPE_FIELD_SHAPES) != NULL ? work : cause;

  return (Origin){
    .module = find_forward_module (self, work) ?: get_text (find_frame (self, cause, TRUE), PROFPIPE_FIELD_MODULE)
                  ?: get_text (work, PROFPIPE_FIELD_MODULE)
                  ?: get_text (cause, PROFPIPE_FIELD_MODULE),
    .shapes = get_text (shaped, PROFPIPE_FIELD_SHAPES),
    .types = get_text (shaped, PROFPIPE_FIELD_DATA_TYPES),
    .source = find_line (self, cause),
  };
}
