/* SPDX-License-Identifier: Apache-2.0 */
/* operator_memory.csv: a row for each allocation. */
#include "cells.h"
#include "row.h"

typedef struct {
  GObject parent;
} OperatorMemory;

typedef struct {
  const MemoryProfile *profile;
  GString *out;
  Memo in_use, reserved, stream;
} Writer;

#define N_COLUMNS 15

static inline char *
put_absence (const Writer *self, char *to)
{
  return self->profile->for_torch ? put_word (to, ",") : put_word (to, ",N/A");
}

static inline char *
put_record_time (const Writer *self, char *to, const Record *record, gint64 since)
{
  if (record == NULL)
    return put_absence (self, to);
  to = put_time (put_word (to, ","), record->time - since, self->profile->for_torch ? 3 : 1);
  return self->profile->for_torch ? put_word (to, "\t") : to;
}

static char *
put_totals (Writer *self, char *to, const Record *record)
{
  for (Amount amount = 0; amount < N_AMOUNTS; amount++) {
    Memo *memo = amount == RESERVED ? &self->reserved : &self->in_use;
    to = record != NULL ? put_megabytes (to, self->out, memo, record->amounts[amount])
                        : put_absence (self, to);
  }
  return to;
}

static const Record *
decode (const Writer *self, const Allocation *allocation, RecordKind kind, Record *records)
{
  const char *value = allocation->records[kind];

  return value != NULL && memory_decode (self->profile, value, &records[kind]) ? &records[kind]
                                                                               : NULL;
}

static void
append_allocation (Writer *self, const Allocation *allocation)
{
  Record records[N_RECORD_KINDS];
  const Record *start = decode (self, allocation, RECORD_ALLOCATE, records);
  const Record *release = decode (self, allocation, RECORD_FREE, records);
  const Record *block_release = decode (self, allocation, RECORD_BLOCK_FREE, records);

  if (start == NULL)
    return;
  profpipe_append_csv_cell (self->out, allocation->name, (gssize) allocation->name_length);

  char *to = put_word (row_begin (self->out, N_COLUMNS), ",");
  to = put_scaled (to, (double) start->size, KILOBYTE_SHIFT);
  to = put_record_time (self, to, start, 0);
  to = put_record_time (self, to, release, 0);
  to = put_record_time (self, to, block_release, 0);
  to = put_record_time (self, to, release, start->time);
  to = put_record_time (self, to, block_release, start->time);
  to = put_totals (self, to, start);
  to = put_totals (self, to, release != NULL ? release : block_release);
  to = put_stream (to, self->out, &self->stream, start->has_stream, start->stream);
  row_end (self->out, put_device (to, start->device));
}

static void
append_copy (GString *out, ProfpipeCursor *cursor, int column, const char *end)
{
  profpipe_cursor_append_csv (cursor, out, &column, 1);
  g_string_append (out, end);
}

static void
append_engine_rows (GString *out, ProfpipeTable *table, gsize first, gsize end)
{
  static const char *const total_names[] = {
    "Allocation Total Allocated(KB)",
    "Allocation Total Reserved(KB)",
    "Release Total Allocated(KB)",
    "Release Total Reserved(KB)",
  };
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  g_autoptr (GString) name = g_string_new (NULL);
  AllocationColumns columns = find_allocation_columns (table);
  int totals[G_N_ELEMENTS (total_names)];

  for (gsize i = 0; i < G_N_ELEMENTS (totals); i++)
    totals[i] = profpipe_table_find_column (table, total_names[i]);
  for (gsize row = first; row < end; row++) {
    gint64 start = 0, release = 0;

    profpipe_cursor_seek (cursor, (guint32) row);
    g_string_append (g_string_assign (name, "cann::"),
                     profpipe_cursor_get_text (cursor, columns.name));
    profpipe_append_csv_cell (out, name->str, (gssize) name->len);
    g_string_append (out, ",");
    append_copy (out, cursor, columns.size, ",");
    append_copy (out, cursor, columns.start, ",");
    if (read_lifetime (cursor, &columns, &start, &release, NULL) && release >= 0) {
      profpipe_append_microseconds (out, release);
      g_string_append (out, "\t");
    }
    g_string_append (out, ",,");
    append_copy (out, cursor, columns.duration, ",,");
    for (gsize i = 0; i < G_N_ELEMENTS (totals); i++) {
      double bytes = NO_AMOUNT;
      cell_get_bytes (cursor, totals[i], 1 << KILOBYTE_SHIFT, &bytes, NULL);
      append_scaled (out, bytes, MEGABYTE_SHIFT);
      /* msprof has no active amount. */
      g_string_append (out, i % 2 == 0 ? "," : ",,");
    }
    g_string_append (out, ",");
    append_copy (out, cursor, columns.device, "\r\n");
  }
}

static void
format_allocations (GString *out, gsize first, gsize end, gpointer user_data)
{
  Writer writer = { .profile = user_data, .out = out };
  gsize n_own = writer.profile->n_allocations;

  for (; first < MIN (end, n_own); first++)
    append_allocation (&writer, &writer.profile->allocations[first]);
  if (first < end)
    append_engine_rows (out, writer.profile->engine_allocations, first - n_own, end - n_own);
}

static gboolean
write_allocations (const AscendCapture *capture, ProfpipeContext *context, GError **error)
{
  g_autoptr (MemoryProfile) profile = memory_profile_obtain (capture, context);
  gsize n_rows = profile->n_allocations;

  if (profile->engine_allocations != NULL)
    n_rows += profpipe_table_get_n_rows (profile->engine_allocations);
  if (n_rows == 0)
    return ascend_skip (error, "the capture has no allocations");
  return ascend_report_write_rows (context, OPERATOR_MEMORY_FILE, OPERATOR_MEMORY_HEADER, n_rows,
                                   format_allocations, profile, error);
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  return ascend_report_run (context, OPERATOR_MEMORY_FILE, write_allocations, error);
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  ascend_report_describe (description, "Lists each allocation with its operator and its lifetime",
                          OPERATOR_MEMORY_FILE);
  memory_profile_want (description);
}

PROFPIPE_DEFINE_POST_HOOK (OperatorMemory, operator_memory, NULL, describe, run)
