/* SPDX-License-Identifier: Apache-2.0 */

#include "io/bytes-private.h"
#include "io/content-private.h"

#define LINE_BLOCK 16384

struct _ProfpipeInput {
  GObject parent_instance;

  char *path;
  ProfpipeInputMode mode;
  ProfpipeReporter *reporter;
  GBytes *content;
  const char *data;
  gsize size;
  gsize offset; /* of `data` in the whole text */

  gint is_checked;
  GMutex lock;
  GArray *block_lines; /* the line on which each LINE_BLOCK begins, as far as anyone has asked */
};

G_DEFINE_FINAL_TYPE (ProfpipeInput, profpipe_input, G_TYPE_OBJECT)

static void
profpipe_input_finalize (GObject *object)
{
  ProfpipeInput *self = PROFPIPE_INPUT (object);

  g_free (self->path);
  g_clear_object (&self->reporter);
  g_bytes_unref (self->content);
  g_mutex_clear (&self->lock);
  g_array_unref (self->block_lines);
  G_OBJECT_CLASS (profpipe_input_parent_class)->finalize (object);
}

static void
profpipe_input_class_init (ProfpipeInputClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_input_finalize;
}

static void
profpipe_input_init (ProfpipeInput *self)
{
  gsize first_line = 1;

  g_mutex_init (&self->lock);
  self->block_lines = g_array_new (FALSE, FALSE, sizeof (gsize));
  g_array_append_val (self->block_lines, first_line);
}

void
profpipe_prefix_path (GError **error, const char *path)
{
  g_autofree char *name = g_filename_display_name (path);

  g_prefix_error (error, "%s: ", name);
}

static ProfpipeInput *
new_from_content (const char *path, GBytes *content, ProfpipeInputMode mode,
                  ProfpipeReporter *reporter)
{
  ProfpipeInput *self = g_object_new (PROFPIPE_TYPE_INPUT, NULL);

  self->path = g_strdup (path);
  self->mode = mode;
  self->reporter = g_object_ref (reporter);
  self->content = g_bytes_ref (content);
  self->data = g_bytes_get_data (content, &self->size);
  return self;
}

static ProfpipeInput *
report_loss (ProfpipeInput *self, const char *loss)
{
  if (loss != NULL)
    profpipe_input_report (self, PROFPIPE_SEVERITY_DAMAGE, self->data + self->size,
                           "%s; the %zu bytes that it gave are used", loss,
                           self->offset + self->size);
  return self;
}

ProfpipeInput *
profpipe_input_new_from_stored (const char *path, GBytes *stored, ProfpipeInputMode mode,
                                ProfpipeReporter *reporter, GError **error)
{
  ProfpipeDecoding decoding = { .mode = mode, .wanted = G_MAXSIZE, .reporter = reporter };
  g_autoptr (GBytes) content =
      stored != NULL ? profpipe_content_decode (stored, &decoding, error) : NULL;
  g_autofree char *loss = decoding.loss;

  if (content != NULL)
    return report_loss (new_from_content (path, content, mode, reporter), loss);
  profpipe_prefix_path (error, path);
  return NULL;
}

ProfpipeInput *
profpipe_input_new_part (const char *path, GBytes *content, gsize offset, gsize line,
                         const char *loss, ProfpipeReporter *reporter)
{
  ProfpipeInput *self = new_from_content (path, content, PROFPIPE_INPUT_TEXT, reporter);

  self->offset = offset;
  g_array_index (self->block_lines, gsize, 0) = line;
  return report_loss (self, loss);
}

ProfpipeInput *
profpipe_input_new (const char *path, ProfpipeInputMode mode, ProfpipeReporter *reporter,
                    GError **error)
{
  g_autoptr (GBytes) stored = profpipe_content_map_path (path, error);
  return profpipe_input_new_from_stored (path, stored, mode, reporter, error);
}

ProfpipeInput *
profpipe_input_new_from_data (const char *path, const char *data, gsize size,
                              ProfpipeInputMode mode, ProfpipeReporter *reporter)
{
  g_autoptr (GBytes) stored = profpipe_content_copy (data, size);
  return profpipe_input_new_from_stored (path, stored, mode, reporter, NULL);
}

GBytes *
profpipe_peek_file (const char *path, ProfpipeInputMode mode, gsize limit)
{
  g_return_val_if_fail (path != NULL, NULL);

  ProfpipeDecoding decoding = { .mode = mode, .wanted = limit };
  g_autoptr (GBytes) stored = profpipe_content_map_path (path, NULL);
  g_autoptr (GBytes) content =
      stored != NULL ? profpipe_content_decode (stored, &decoding, NULL) : NULL;

  g_free (decoding.loss);
  if (content == NULL)
    return NULL;
  return profpipe_content_copy (g_bytes_get_data (content, NULL),
                                MIN (g_bytes_get_size (content), limit));
}

const char *
profpipe_input_get_path (ProfpipeInput *self)
{
  g_return_val_if_fail (PROFPIPE_IS_INPUT (self), NULL);
  return self->path;
}

const char *
profpipe_input_get_data (ProfpipeInput *self, gsize *size)
{
  g_return_val_if_fail (PROFPIPE_IS_INPUT (self), NULL);
  if (size != NULL)
    *size = self->size;
  return self->data;
}

ProfpipeReporter *
profpipe_input_get_reporter (ProfpipeInput *self)
{
  return self->reporter;
}

gboolean
profpipe_input_begin_check (ProfpipeInput *self)
{
  return g_atomic_int_compare_and_exchange (&self->is_checked, FALSE, TRUE);
}

const char *
profpipe_input_next_line (ProfpipeInput *self, gsize *offset, gsize *length)
{
  g_return_val_if_fail (self != NULL && offset != NULL && length != NULL, NULL);

  if (*offset >= self->size)
    return NULL;

  if (*offset == 0 && self->mode == PROFPIPE_INPUT_TEXT)
    profpipe_input_check_text (self, FALSE);

  const char *line = self->data + *offset;
  const char *end = self->data + self->size;
  const char *at = profpipe_find_stop_padded (line, '\n');
  gboolean has_hole = FALSE;
  for (; at < end && *at != '\n' && *at != '\r'; at = profpipe_find_stop_padded (at + 1, '\n'))
    has_hole |= *at == '\0';

  if (has_hole && self->mode == PROFPIPE_INPUT_TEXT)
    line = at;
  *length = (gsize) (at - line);
  if (at < end)
    at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
  *offset = (gsize) (at - self->data);
  return line;
}

static gsize
count_line_feeds (const char *data, gsize size)
{
  typedef guint8 Block __attribute__ ((vector_size (PROFPIPE_BLOCK)));
  const gsize stride = 4 * sizeof (Block), most_turns = G_MAXUINT8 / 4;
  gsize count = 0, at = 0;

  while (size - at >= stride) {
    Block counts = { 0 };

    for (gsize end = at + stride * MIN ((size - at) / stride, most_turns); at < end; at += stride) {
      Block blocks[4];

      memcpy (blocks, data + at, sizeof blocks);
      counts -= (Block) ((blocks[0] == '\n') + (blocks[1] == '\n') + (blocks[2] == '\n') +
                         (blocks[3] == '\n'));
    }
    for (gsize i = 0; i < sizeof (Block); i++)
      count += counts[i];
  }
  for (; at < size; at++)
    count += data[at] == '\n';
  return count;
}

gsize
profpipe_count_line_ends (const char *data, gsize size)
{
  const char *end = data + size;
  gsize count = count_line_feeds (data, size);

  for (; (data = memchr (data, '\r', (gsize) (end - data))) != NULL; data++)
    count += data[1] != '\n';
  return count;
}

static gsize
find_line (ProfpipeInput *self, gsize offset)
{
  gsize block = offset / LINE_BLOCK;

  g_mutex_lock (&self->lock);
  for (gsize known = self->block_lines->len - 1; known < block; known++) {
    gsize next = g_array_index (self->block_lines, gsize, known) +
                 profpipe_count_line_ends (self->data + known * LINE_BLOCK, LINE_BLOCK);
    g_array_append_val (self->block_lines, next);
  }
  gsize line = g_array_index (self->block_lines, gsize, block);
  g_mutex_unlock (&self->lock);
  return line + profpipe_count_line_ends (self->data + block * LINE_BLOCK, offset % LINE_BLOCK);
}

char *
profpipe_input_locate (ProfpipeInput *self, gsize offset)
{
  offset = MIN (offset, self->size);
  if (self->mode != PROFPIPE_INPUT_TEXT)
    return g_strdup_printf ("byte %zu", offset);
  return g_strdup_printf ("line %zu (byte %zu)", find_line (self, offset), self->offset + offset);
}

G_GNUC_PRINTF (3, 0)
static char *
describe (ProfpipeInput *self, const char *at, const char *format, va_list values)
{
  g_autofree char *raw = g_strdup_vprintf (format, values);
  g_autofree char *cause = g_utf8_make_valid (raw, -1);

  if (at == NULL)
    return g_steal_pointer (&cause);
  g_autofree char *place = profpipe_input_locate (self, (gsize) (at - self->data));
  return g_strconcat (place, ": ", cause, NULL);
}

G_GNUC_PRINTF (4, 0)
static void
report (ProfpipeInput *self, ProfpipeSeverity severity, const char *at, const char *format,
        va_list values)
{
  if (!profpipe_reporter_admit (self->reporter, severity, format))
    return;
  g_autofree char *text = describe (self, at, format, values);
  profpipe_reporter_tell (self->reporter, severity, format, NULL, self->path, text);
}

void
profpipe_input_report (ProfpipeInput *self, ProfpipeSeverity severity, const char *at,
                       const char *format, ...)
{
  va_list values;
  va_start (values, format);
  report (self, severity, at, format, values);
  va_end (values);
}

void
profpipe_input_report_damage (ProfpipeInput *self, gsize offset, const char *format, ...)
{
  g_return_if_fail (PROFPIPE_IS_INPUT (self) && format != NULL);

  va_list values;
  va_start (values, format);
  report (self, PROFPIPE_SEVERITY_DAMAGE, self->data + MIN (offset, self->size), format, values);
  va_end (values);
}

gboolean
profpipe_input_fail (ProfpipeInput *self, ProfpipeError code, const char *at, GError **error,
                     const char *format, ...)
{
  if (error == NULL)
    return FALSE;

  va_list values;
  va_start (values, format);
  g_autofree char *text = describe (self, at, format, values);
  va_end (values);

  g_autofree char *name = g_filename_display_name (self->path);
  g_set_error (error, PROFPIPE_ERROR, (int) code, "%s: %s", name, text);
  return FALSE;
}
