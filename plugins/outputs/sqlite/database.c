/* SPDX-License-Identifier: Apache-2.0 */
/* Makes each table's rows on the run's threads, and hands them to the sink. */
#include "database.h"

#include "turns.h"

typedef struct {
  Database *database;
  const Field *fields;
  guint n_fields;
  FillFunc fill;
  gconstpointer data;
  GAsyncQueue *spare_rows;
  Turns turns;
} Filling;

gboolean
database_open (Database *self, const char *file, GError **error)
{
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (self->context);
  g_autoptr (GPtrArray) tables = profpipe_context_list (self->context, PROFPIPE_PRODUCT_TABLES);

  if (profpipe_timeline_get_segments (timeline)->len == 0 && tables->len == 0 &&
      self->ranks == NULL) {
    g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                         "the capture has neither events nor tables");
    return FALSE;
  }
  self->output = profpipe_context_create_output (self->context, file, error);
  return self->output != NULL;
}

void
database_fill (Database *self)
{
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (self->context);

  self->names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  database_add_timeline (self, timeline);
  database_reserve_summary (self);
  database_add_source_tables (self);
  database_add_summary (self);
  g_clear_pointer (&self->names, g_hash_table_unref);
}

static void
take_in_turn (Filling *self, const Rows *rows, gsize first, gsize end, GString *out)
{
  turns_take (&self->turns, first);
  self->database->sink->take_rows (self->database, rows, out);
  turns_pass (&self->turns, end);
}

static void
format_rows (GString *out, gsize first, gsize end, gpointer data)
{
  Filling *self = data;
  Rows *rows = g_async_queue_try_pop (self->spare_rows);

  if (rows == NULL)
    rows = rows_new (self->fields, self->n_fields);
  for (; first < end; first += rows->capacity) {
    gsize last = MIN (first + rows->capacity, end);

    self->fill (rows, first, last, self->data);
    if (self->database->sink->in_turn)
      take_in_turn (self, rows, first, last, out);
    else
      self->database->sink->take_rows (self->database, rows, out);
    rows_reset (rows);
  }
  g_async_queue_push (self->spare_rows, rows);
}

void
database_add_table (Database *self, const char *name, const Field *fields, guint n_fields,
                    gsize n_items, FillFunc fill, gconstpointer data)
{
  g_autoptr (GAsyncQueue) spare_rows = g_async_queue_new_full ((GDestroyNotify) rows_free);
  Filling filling = { self, fields, n_fields, fill, data, spare_rows, TURNS_INIT };

  g_hash_table_add (self->names, g_ascii_strdown (name, -1));
  if (self->error != NULL || g_cancellable_set_error_if_cancelled (self->cancellable, &self->error))
    return;
  self->sink->begin_table (self, name, fields, n_fields);
  profpipe_output_write_items (self->output, n_items, format_rows, &filling);
}
