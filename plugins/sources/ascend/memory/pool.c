/* SPDX-License-Identifier: Apache-2.0 */
/* cpu_ms_memory_record_N.txt: the totals of MindSpore's pool, as CSV. */
#include "cells.h"

#define TIME_COLUMN "Timestamp(ns)"
#define HEADER TIME_COLUMN ",Total Allocated(Byte),Total Reserved(Byte),Total Active(Byte)"
#define MAX_DIGITS 19

/* Whether eight bytes are all digits; `value` then is their number. */
static inline gboolean
read_eight_digits (const char *at, guint64 *value)
{
  guint64 word = profpipe_read_le (at, 8) ^ 0x3030303030303030;

  if (((word | (word + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0) != 0)
    return FALSE;
  word = (word * 2561 >> 8) & 0x00ff00ff00ff00ff;
  word = (word * 6553601 >> 16) & 0x0000ffff0000ffff;
  *value = word * 42949672960001 >> 32;
  return TRUE;
}

/* Reads digits and the comma or line end after them. Returns NULL if something else is there. */
static inline const char *
read_number (const char *at, const char *end, gboolean is_last, gint64 *number)
{
  const char *begin = at;
  guint64 value = 0;

  for (guint64 eight = 0; end - at >= 8 && read_eight_digits (at, &eight); at += 8)
    value = value * 100000000 + eight;
  for (; (guchar) (*at - '0') < 10; at++)
    value = value * 10 + (guint64) (*at - '0');
  *number = (gint64) value;
  if (at == begin || at - begin > MAX_DIGITS || *number < 0)
    return NULL;
  at += is_last && *at == '\r' ? 1 : 0;
  return *at == (is_last ? '\n' : ',') ? at + 1 : NULL;
}

/* The file has a row for every allocation and every release, so the form in which MindSpore writes
 * it has a reader of its own. Returns FALSE at anything else. */
static gboolean
read_as_written (MemoryProfile *self, ProfpipeInput *input, Sample sample)
{
  gsize size = 0, offset = 0, length = 0;
  const char *data = profpipe_input_get_data (input, &size);

  profpipe_input_next_line (input, &offset, &length);
  if (length != strlen (HEADER) || !g_str_has_prefix (data, HEADER) || offset == length)
    return FALSE;
  for (const char *at = data + offset; at != data + size;) {
    at = read_number (at, data + size, FALSE, &sample.time);
    for (Amount amount = 0; at != NULL && amount < N_AMOUNTS; amount++) {
      gint64 bytes = 0;
      at = read_number (at, data + size, amount + 1 == N_AMOUNTS, &bytes);
      sample.amounts[amount] = (double) bytes;
    }
    if (at == NULL)
      return FALSE;
    profpipe_storage_append (self->samples, self->n_samples, sample);
  }
  return TRUE;
}

static void
read_as_table (MemoryProfile *self, ProfpipeContext *context, const char *path, Sample sample)
{
  g_auto (GStrv) names = g_strsplit (HEADER, ",", -1);
  g_autoptr (ProfpipeTable) table =
      ascend_csv_load (context, "pool", (const char *[]){ path, NULL }, TIME_COLUMN);
  g_autoptr (GError) error = NULL;
  int columns[N_AMOUNTS];

  if (table == NULL)
    return;
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  int time = profpipe_table_find_column (table, TIME_COLUMN);
  for (Amount amount = 0; amount < N_AMOUNTS; amount++)
    columns[amount] = profpipe_table_find_column (table, names[amount + 1]);

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    gboolean whole = profpipe_cursor_get_decimal (cursor, time, 0, &sample.time, &error);

    for (Amount amount = 0; whole && amount < N_AMOUNTS; amount++) {
      gint64 bytes = 0;
      whole = profpipe_cursor_get_decimal (cursor, columns[amount], 0, &bytes, &error);
      sample.amounts[amount] = (double) bytes;
    }
    if (whole)
      profpipe_storage_append (self->samples, self->n_samples, sample);
    else
      report_lost_row (context, &error);
  }
}

void
memory_read_pool (MemoryProfile *self, const AscendCapture *capture, ProfpipeContext *context,
                  int device)
{
  const char *pattern = "cpu_ms_memory_record_\\d+\\.txt";
  g_autofree char *path =
      ascend_capture_find_file (capture, context, capture->framework_folder, pattern);
  Sample blank = { .device = (gint16) device, .component = COMPONENT_FRAMEWORK };
  guint n_before = self->n_samples;

  if (path == NULL)
    path = ascend_capture_find_file (capture, context, capture->root, pattern);
  if (path == NULL)
    return;

  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_TEXT, NULL);
  if (input == NULL || !read_as_written (self, input, blank)) {
    self->n_samples = n_before;
    read_as_table (self, context, path, blank);
  }
}
