/* SPDX-License-Identifier: Apache-2.0 */
/* The tables `memory_samples` and `allocations`, which the analyses read whatever the vendor. */
#include "cells.h"

#include <math.h>

#define MEGABYTE 1048576.0

typedef struct {
  GObject parent;
} MemoryTables;

typedef struct {
  const AscendCapture *capture;
  ProfpipeContext *context;
  ProfpipeTable *samples, *allocations;
  GString *name;         /* of the next allocation */
  gboolean by_mindspore; /* the results are MindSpore's own, with its wrong units */
} Builder;

/* A negative number leaves the cell empty. */
static void
set_cell (ProfpipeTable *table, int column, gint64 number)
{
  if (number >= 0)
    profpipe_table_set_integer (table, column, number);
}

static gint64
to_whole (double bytes)
{
  return bytes >= 0 && bytes < 0x1p62 ? llround (bytes) : -1;
}

static void
add_sample (Builder *self, int device, gint64 time, double allocated, double reserved)
{
  profpipe_table_begin_row (self->samples);
  set_cell (self->samples, 0, device);
  set_cell (self->samples, 1, time);
  set_cell (self->samples, 2, to_whole (allocated));
  set_cell (self->samples, 3, to_whole (reserved));
}

static void
add_allocation (Builder *self, int device, gint64 bytes, gint64 start, gint64 end)
{
  profpipe_table_begin_row (self->allocations);
  profpipe_table_set_text (self->allocations, 0, self->name->str);
  set_cell (self->allocations, 1, device);
  set_cell (self->allocations, 2, bytes);
  set_cell (self->allocations, 3, start);
  set_cell (self->allocations, 4, end);
}

static void
add_raw_samples (Builder *self, const MemoryProfile *profile)
{
  for (guint i = 0; i < profile->n_samples; i++) {
    const Sample *sample = memory_get_sample (profile, profile->order[i]);

    if (sample_is_pooled (sample))
      add_sample (self, sample->device, sample->time, memory_sum_pools (profile, sample, ALLOCATED),
                  memory_sum_pools (profile, sample, RESERVED));
  }
}

static void
add_raw_allocations (Builder *self, const MemoryProfile *profile)
{
  for (guint i = 0; i < profile->n_allocations; i++) {
    const Allocation *allocation = &profile->allocations[i];
    const char *release = allocation->records[RECORD_FREE] != NULL
                              ? allocation->records[RECORD_FREE]
                              : allocation->records[RECORD_BLOCK_FREE];
    Record start, end = { .time = -1 };

    memory_decode (profile, allocation->records[RECORD_ALLOCATE], &start);
    if (release != NULL)
      memory_decode (profile, release, &end);
    g_string_append_len (g_string_truncate (self->name, 0), allocation->name,
                         (gssize) allocation->name_length);
    add_allocation (self, start.device, start.size, start.time, end.time);
  }
}

static void
add_reported_samples (Builder *self, ProfpipeTable *table)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  g_autoptr (GError) error = NULL;
  int component = profpipe_table_find_column (table, "Component");
  int time = profpipe_table_find_column (table, "Timestamp(us)");
  int allocated = profpipe_table_find_column (table, "Total Allocated(MB)");
  int reserved = profpipe_table_find_column (table, "Total Reserved(MB)");
  int device = profpipe_table_find_column (table, "Device Type");

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    const char *name = profpipe_cursor_get_text (cursor, component);
    gboolean is_faulty = self->by_mindspore && g_str_equal (name, "MindSpore+GE");
    double unit = is_faulty ? 1024 * 1000 : MEGABYTE;
    Sample sample;

    if (!g_str_has_suffix (name, "+GE"))
      continue;
    if (cell_get_time (cursor, time, &sample.time, &error) &&
        cell_get_bytes (cursor, allocated, unit, &sample.amounts[ALLOCATED], &error) &&
        cell_get_bytes (cursor, reserved, unit, &sample.amounts[RESERVED], &error))
      add_sample (self,
                  is_faulty && self->capture->device >= 0 ? self->capture->device
                                                          : cell_get_device (cursor, device, 0),
                  sample.time, sample.amounts[ALLOCATED], sample.amounts[RESERVED]);
    else
      report_lost_row (self->context, &error);
  }
}

/* MindSpore 2.5 divides nanoseconds by 1024 to get microseconds. */
static gint64
correct_time (gint64 time, gboolean is_faulty)
{
  return is_faulty && time >= 0 ? time + time / 1000 * 24 + time % 1000 * 24 / 1000 : time;
}

static void
add_listed_allocations (Builder *self, ProfpipeTable *table, const char *prefix)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  g_autoptr (GError) error = NULL;
  AllocationColumns columns = find_allocation_columns (table);
  gboolean is_faulty = self->by_mindspore && self->capture->version_is_stated &&
                       ascend_capture_is_mindspore (self->capture, MINDSPORE_2_5, MINDSPORE_2_6);

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    gint64 start = 0, end = 0;
    double bytes = 0;

    /* Such a row stands for the release of a block from before the capture. */
    if (cell_is_blank (cursor, columns.start))
      continue;
    if (!read_lifetime (cursor, &columns, &start, &end, &error) ||
        !cell_get_bytes (cursor, columns.size, 1 << KILOBYTE_SHIFT, &bytes, &error)) {
      report_lost_row (self->context, &error);
      continue;
    }
    g_string_append (g_string_assign (self->name, prefix),
                     profpipe_cursor_get_text (cursor, columns.name));
    add_allocation (self, cell_get_device (cursor, columns.device, 0), to_whole (bytes),
                    correct_time (start, is_faulty), correct_time (end, is_faulty));
  }
}

static void
fill_tables (Builder *self)
{
  g_autoptr (MemoryProfile) profile = memory_profile_obtain (self->capture, self->context);
  g_autoptr (ProfpipeTable) samples =
      ascend_report_load_result (self->capture, self->context, MEMORY_RECORD_FILE, "Component");
  g_autoptr (ProfpipeTable) allocations =
      ascend_report_load_result (self->capture, self->context, OPERATOR_MEMORY_FILE, "Size(KB)");

  add_raw_samples (self, profile);
  add_raw_allocations (self, profile);
  if (profile->engine_allocations != NULL)
    add_listed_allocations (self, profile->engine_allocations, "cann::");
  if (samples != NULL)
    add_reported_samples (self, samples);
  if (allocations != NULL)
    add_listed_allocations (self, allocations, "");
}

static gboolean
publish (ProfpipeContext *context, ProfpipeTable *table)
{
  if (profpipe_table_get_n_rows (table) == 0)
    return FALSE;
  profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, table);
  return TRUE;
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_obtain (context);
  g_autofree char *own_summary = ascend_capture_find_result (capture, "summary.json");
  g_autoptr (ProfpipeTable) samples = profpipe_table_new_known (PROFPIPE_TABLE_MEMORY_SAMPLES);
  g_autoptr (ProfpipeTable) allocations = profpipe_table_new_known (PROFPIPE_TABLE_ALLOCATIONS);
  Builder builder = { capture, context, samples, allocations, .by_mindspore = own_summary == NULL };

  builder.name = g_string_new (NULL);
  fill_tables (&builder);
  g_string_free (builder.name, TRUE);

  gboolean has_samples = publish (context, samples);
  return publish (context, allocations) || has_samples ||
         ascend_skip (error, "the capture has no memory records");
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description,
                                    "Turns Ascend's memory records into tables for the analyses");
  memory_profile_want (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TABLES);
}

PROFPIPE_DEFINE_PARSER (MemoryTables, memory_tables, NULL, describe, NULL, parse)
