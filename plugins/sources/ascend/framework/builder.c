/* SPDX-License-Identifier: Apache-2.0 */
#include "builder.h"

#include "capture/clock.h"
#include "records.h"

#define RECORDS_PER_LOOK 16384

Builder *
builder_new (const AscendCapture *capture, ProfpipeContext *context, GCancellable *cancellable,
             const char *name)
{
  Builder *self = g_new0 (Builder, 1);

  self->capture = capture;
  self->context = context;
  self->cancellable = cancellable;
  self->segment = profpipe_segment_new (name);
  self->process = PROFPIPE_NONE;
  self->links = g_ptr_array_new_with_free_func (g_object_unref);
  self->threads = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  self->roles = g_byte_array_new ();
  ascend_capture_describe_segment (capture, self->segment);
  return self;
}

void
builder_free (Builder *self)
{
  g_clear_object (&self->clock);
  g_object_unref (self->segment);
  g_ptr_array_unref (self->links);
  g_hash_table_unref (self->threads);
  g_byte_array_unref (self->roles);
  g_free (self);
}

void
builder_set_process (Builder *self, guint64 id, const char *name, gint64 order)
{
  if (self->process != PROFPIPE_NONE)
    return;

  g_autofree char *text = g_strdup_printf ("%" G_GUINT64_FORMAT, id);
  self->process = profpipe_segment_add_process (self->segment, text, name);
  profpipe_segment_describe_process (self->segment, self->process, "CPU", order);
}

static Thread *
add_thread (Builder *self, guint64 id)
{
  g_autofree char *text = g_strdup_printf ("%" G_GUINT64_FORMAT, id);
  g_autofree char *name = g_strconcat ("Thread ", text, NULL);
  Thread *thread = g_new0 (Thread, 1);

  thread->id = id;
  thread->track = profpipe_segment_add_track (self->segment, self->process, text, name);
  profpipe_segment_set_track_order (self->segment, thread->track,
                                    (gint64) MIN (id, G_MAXINT64 - 1));
  g_hash_table_insert (self->threads, &thread->id, thread);
  return thread;
}

Thread *
builder_get_thread (Builder *self, guint64 id)
{
  Thread **recent = &self->recent[id % G_N_ELEMENTS (self->recent)];

  if (*recent == NULL || (*recent)->id != id)
    *recent = g_hash_table_lookup (self->threads, &id);
  if (*recent == NULL)
    *recent = add_thread (self, id);
  return *recent;
}

ProfpipeRole
builder_get_role (Builder *self, guint32 name, ProfpipeRole (*classify) (const char *))
{
  const guint8 unknown = 0;

  while (self->roles->len <= name)
    g_byte_array_append (self->roles, &unknown, 1);
  if (self->roles->data[name] == unknown)
    self->roles->data[name] = classify (profpipe_segment_get_string (self->segment, name)) + 1;
  return self->roles->data[name] - 1;
}

guint32
builder_add_event (Builder *self, Place place, ProfpipeKind kind, ProfpipeRole role, guint32 track,
                   guint32 name, guint64 start, guint64 end)
{
  gint64 start_time = 0;
  gint64 end_time = 0;
  guint32 row = PROFPIPE_NONE;

  if (profpipe_clock_convert (self->clock, start, &start_time) &&
      profpipe_clock_convert (self->clock, end, &end_time))
    row = profpipe_segment_add_event (self->segment, kind, role, track, name, start_time,
                                      end_time - start_time);
  if (row == PROFPIPE_NONE)
    profpipe_input_report_damage (place.input, place.offset,
                                  "the record runs from tick %" G_GUINT64_FORMAT
                                  " to tick %" G_GUINT64_FORMAT
                                  ", which cannot be; it was left out",
                                  start, end);
  return row;
}

gboolean
builder_continue (Builder *self, Place place, gsize count)
{
  gsize size = 0;

  if (count % RECORDS_PER_LOOK != 0)
    return TRUE;
  profpipe_input_get_data (place.input, &size);

  double fraction = (double) place.offset / (double) MAX (size, 1);
  guint32 n_events = profpipe_segment_get_n_events (self->segment);
  /* Columns that grow are copied, so the file's start tells how long they will be. */
  if (count == 0)
    self->n_earlier_events = n_events;
  else if (count == RECORDS_PER_LOOK && fraction > 0)
    profpipe_segment_expect_events (
        self->segment, (gsize) (MIN (n_events - self->n_earlier_events, count) / fraction));
  profpipe_context_set_progress (self->context, fraction);
  return !g_cancellable_is_cancelled (self->cancellable);
}

ProfpipeInput *
builder_open (Builder *self, const char *pattern)
{
  ProfpipeInput *input =
      ascend_capture_open (self->capture, self->context, self->capture->framework_folder, pattern,
                           PROFPIPE_INPUT_BINARY);

  if (input == NULL)
    return NULL;
  self->expects_events |= !ascend_records_end_early (input);
  if (self->clock == NULL)
    self->clock = ascend_clock_new_reporting (self->capture, self->context);
  return input;
}

gsize
count_entries (ProfpipeInput *input, gsize entry_size, const char **data)
{
  gsize size = 0;

  *data = profpipe_input_get_data (input, &size);
  if (size % entry_size != 0)
    profpipe_input_report_damage (
        input, size - size % entry_size,
        "the file is cut short inside an entry, which is lost with whatever followed");
  return size / entry_size;
}

void
append_text_argument (GString *out, const char *key, const char *text, gsize length, char separator,
                      const char *replacement)
{
  if (length == 0)
    return;

  g_autoptr (GString) value = g_string_sized_new (length * 2);
  for (gsize i = 0; i < length; i++) {
    if (text[i] == separator && replacement != NULL)
      g_string_append (value, replacement);
    else
      g_string_append_c (value, text[i]);
  }
  g_string_append (out, ",\"");
  g_string_append (out, key);
  g_string_append (out, "\":");
  profpipe_append_json_string (out, value->str, (gssize) value->len);
}

void
append_id (GString *out, guint64 id)
{
  if (id <= G_MAXINT64)
    profpipe_append_integer (out, (gint64) id);
  else
    g_string_append_printf (out, "%" G_GUINT64_FORMAT, id);
}

void
begin_operator_arguments (GString *out, gint64 sequence, guint64 forward_thread)
{
  g_string_assign (out, "{\"Sequence number\":");
  profpipe_append_integer (out, sequence);
  g_string_append (out, ",\"Fwd thread id\":");
  append_id (out, forward_thread);
}

gboolean
builder_set_plain_arguments (Builder *self, guint32 row, gint64 sequence, guint64 forward_thread)
{
  static const char form[] = "{\"Sequence number\":null,\"Fwd thread id\":null}";

  if (forward_thread > G_MAXINT64)
    return FALSE;
  if (self->plain_arguments == NULL)
    self->plain_arguments = profpipe_segment_add_form (self->segment, form, strlen (form));
  profpipe_segment_fill_form (self->segment, row, self->plain_arguments,
                              (gint64[]){ sequence, (gint64) forward_thread }, 2);
  return TRUE;
}
