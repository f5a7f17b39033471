/* SPDX-License-Identifier: Apache-2.0 */
/* Rows with named columns, and the columns that all records share. */
#include "rows.h"

#include "aql/status.h"
#include "recording/ids.h"

/* A spreadsheet's sum. If a user has moved the names to the front, a kernel may be called so too.
 */
static gboolean
is_total (RocmRows *self)
{
  gsize length = 0;
  const char *text = profpipe_cursor_peek_text (self->cursor, 0, &length);

  return length == strlen ("Total") && g_ascii_strncasecmp (text, "Total", length) == 0 &&
         (strcasestr (self->columns[0], "name") == NULL || self->position + 1 == self->n_rows);
}

static gboolean
table_step (RocmRows *self)
{
  for (; profpipe_cursor_seek (self->cursor, (guint32) self->position); self->position++) {
    if (!is_total (self))
      return TRUE;
    profpipe_context_report (self->recording->context, PROFPIPE_SEVERITY_GAP, self->path,
                             "row %" G_GUINT64_FORMAT " is a total, and is passed over",
                             self->position + 1);
  }
  return FALSE;
}

static const char *
table_get_text (RocmRows *self, int column)
{
  return profpipe_cursor_get_text (self->cursor, column);
}

static gboolean
table_get_number (RocmRows *self, int column, gint64 *value, GError **error)
{
  return profpipe_cursor_get_decimal (self->cursor, column, 0, value, error);
}

gboolean
rocm_read_table (RocmRecording *recording, const char *path, ProfpipeTable *table,
                 RocmRowsReader reader, GError **error)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  RocmRows rows = {
    .recording = recording,
    .path = path,
    .place = "row",
    .columns = profpipe_table_get_columns (table),
    .n_rows = profpipe_table_get_n_rows (table),
    .step = table_step,
    .get_text = table_get_text,
    .get_number = table_get_number,
    .cursor = cursor,
  };

  profpipe_cursor_read_ahead (cursor);
  return reader (&rows, error);
}

int
rocm_rows_find (RocmRows *rows, const char *names)
{
  g_auto (GStrv) choices = g_strsplit (names, "|", -1);

  for (char **name = choices; *name != NULL; name++)
    for (int i = 0; rows->columns[i] != NULL; i++) {
      g_autofree char *column = g_strstrip (g_strdup (rows->columns[i]));
      if (g_ascii_strcasecmp (column, *name) == 0)
        return i;
    }
  return -1;
}

gboolean
rocm_rows_require (RocmRows *rows, const char *names, int *column, GError **error)
{
  *column = rocm_rows_find (rows, names);
  return *column >= 0 || rocm_refuse (error, rows->path, "the header has no column %.*s",
                                      (int) strcspn (names, "|"), names);
}

gboolean
rocm_rows_next (RocmRows *rows)
{
  if (g_cancellable_is_cancelled (rows->recording->cancellable) || !rows->step (rows))
    return FALSE;
  rows->position++;
  return TRUE;
}

const char *
rocm_rows_get_text (RocmRows *rows, int column)
{
  return column >= 0 ? rows->get_text (rows, column) : "";
}

static const char *
peek_text (RocmRows *rows, int column, gsize *length)
{
  if (rows->cursor != NULL)
    return profpipe_cursor_peek_text (rows->cursor, column, length);

  const char *text = rocm_rows_get_text (rows, column);
  *length = strlen (text);
  return text;
}

guint32
rocm_rows_get_name (RocmRows *rows, int column)
{
  gsize length = 0;
  const char *text = peek_text (rows, column, &length);

  return profpipe_segment_intern (rows->recording->segment, text, (gssize) length);
}

int
rocm_rows_get_device (RocmRows *rows, int column)
{
  gsize length = 0;
  const char *text = peek_text (rows, column, &length);

  if (length > 0 && length == rows->agent_length && memcmp (text, rows->agent, length) == 0)
    return rows->device;
  rows->agent_length = length <= sizeof rows->agent ? length : 0;
  memcpy (rows->agent, text, rows->agent_length);
  return rows->device =
             rocm_agents_parse_device (&rows->recording->agents, rocm_rows_get_text (rows, column));
}

gboolean
rocm_rows_find_span (RocmRows *rows, RocmSpanColumns *columns, GError **error)
{
  columns->scope = rocm_rows_find (rows, "Guid");
  columns->correlation = rocm_rows_find (rows, "Correlation_Id");
  columns->process = rocm_rows_find (rows, "Process_Id|pid");
  columns->thread = rocm_rows_find (rows, "Thread_Id|tid");
  columns->end = -1;
  return rocm_rows_require (rows, "Start_Timestamp|BeginNs|Begin_Timestamp", &columns->start,
                            error) &&
         rocm_rows_require (rows, "End_Timestamp|EndNs|Stop_Timestamp", &columns->end, error);
}

static gint64
get_id (RocmRows *rows, int column)
{
  gint64 number = rocm_rows_get_optional (rows, column);

  if (rocm_id_is_plain (number) || column < 0)
    return number;
  return rocm_id_from_text (rows->recording->segment, rocm_rows_get_text (rows, column));
}

gboolean
rocm_rows_get_span (RocmRows *rows, const RocmSpanColumns *columns, RocmSpan *span)
{
  g_autoptr (GError) error = NULL;

  *span = ROCM_UNKNOWN_SPAN;
  /* A merged database and its exports hold several processes, each with ids from 1. */
  if (columns->scope >= 0)
    span->scope = g_str_hash (rocm_rows_get_text (rows, columns->scope));
  span->correlation = get_id (rows, columns->correlation);
  span->process = get_id (rows, columns->process);
  span->thread = get_id (rows, columns->thread);
  if (columns->end < 0)
    return FALSE;
  if (rows->get_number (rows, columns->start, &span->start, &error) &&
      rows->get_number (rows, columns->end, &span->end, &error))
    return TRUE;

  rocm_recording_lose (rows->recording, rows->path, "%s; the event is left out",
                       rocm_error_get_cause (error, rows->path));
  span->start = span->end = -1;
  return FALSE;
}

void
rocm_sample_table (ProfpipeTable *table, RocmFootprint *footprint)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  guint64 n_rows = profpipe_table_get_n_rows (table), n_samples = MIN (n_rows, 256);
  RocmRows rows = {
    .path = "",
    .columns = profpipe_table_get_columns (table),
    .get_number = table_get_number,
    .cursor = cursor,
  };
  RocmSpanColumns columns;

  rocm_footprint_init (footprint);
  if (!rocm_rows_find_span (&rows, &columns, NULL))
    return;
  for (guint64 i = 0; i < n_samples; i++) {
    profpipe_cursor_seek (cursor, (guint32) (i * (n_rows - 1) / MAX (n_samples - 1, 1)));
    RocmSpan span = {
      .start = rocm_rows_get_optional (&rows, columns.start),
      .end = rocm_rows_get_optional (&rows, columns.end),
      .correlation = rocm_rows_get_optional (&rows, columns.correlation),
      .process = rocm_rows_get_optional (&rows, columns.process),
    };
    rocm_footprint_add (footprint, &span);
  }
}

void
rocm_rows_lose (RocmRows *rows, const char *cause)
{
  rocm_recording_lose (rows->recording, rows->path, "%s %" G_GUINT64_FORMAT ": %s; it is left out",
                       rows->place, rows->position, cause);
}

void
rocm_rows_lose_span (RocmRows *rows, const RocmSpan *span)
{
  g_autofree char *fault = rocm_span_dup_fault (span);

  rocm_rows_lose (rows, fault);
}
