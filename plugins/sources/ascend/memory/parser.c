/* SPDX-License-Identifier: Apache-2.0 */
/* Gathers what the framework and msprof recorded about device memory. */
#include "cells.h"
#include "device/tasks.h"

typedef struct {
  GObject parent;
} MemoryParser;

G_DEFINE_FINAL_TYPE (MemoryProfile, memory_profile, G_TYPE_OBJECT)

static void
memory_profile_finalize (GObject *object)
{
  MemoryProfile *self = MEMORY_PROFILE (object);

  g_clear_object (&self->input);
  g_clear_object (&self->clock);
  g_clear_object (&self->host);
  g_clear_object (&self->engine_allocations);
  profpipe_storage_free (self->samples);
  profpipe_storage_free (self->order);
  profpipe_storage_free (self->allocations);
  G_OBJECT_CLASS (memory_profile_parent_class)->finalize (object);
}

static void
memory_profile_class_init (MemoryProfileClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = memory_profile_finalize;
}

static void
memory_profile_init (MemoryProfile *self)
{
}

gboolean
memory_was_recorded (const AscendCapture *capture)
{
  return capture->framework != ASCEND_FRAMEWORK_MINDSPORE ||
         (capture->has_npu && ascend_capture_get_switch (capture, "profile_memory", TRUE));
}

/* Keeps the rows of msprof's operator_memory whose numbers can be read. */
static ProfpipeTable *
load_engine_allocations (const AscendCapture *capture, ProfpipeContext *context)
{
  g_autoptr (ProfpipeTable) table =
      ascend_csv_load_kind (capture, context, "(ge_)?operator_memory", "Size(KB)");
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GError) error = NULL;

  if (table == NULL)
    return NULL;
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  AllocationColumns columns = find_allocation_columns (table);
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    gint64 start = 0, end = 0;
    double bytes = 0;

    if (cell_get_bytes (cursor, columns.size, 1, &bytes, &error) &&
        (cell_is_blank (cursor, columns.start) ||
         read_lifetime (cursor, &columns, &start, &end, &error)))
      g_array_append_val (rows, row);
    else
      report_lost_row (context, &error);
  }
  return profpipe_table_new_subset (table, (const guint32 *) rows->data, rows->len);
}

static void
read_allocations (MemoryProfile *self, const AscendCapture *capture, ProfpipeContext *context,
                  const GPtrArray *records)
{
  g_autoptr (GPtrArray) hosts = profpipe_context_list (context, ASCEND_PRODUCT_HOST);

  if (!capture->has_cpu && ascend_capture_is_mindspore (capture, MINDSPORE_2_6, G_MAXINT))
    return;
  memory_pair_records (self, records);
  if (!self->for_torch)
    return;
  self->engine_allocations = load_engine_allocations (capture, context);
  if (hosts->len > 0 && self->n_allocations > 0) {
    self->host = g_object_ref (hosts->pdata[0]);
    memory_name_allocations (self);
  }
}

static gboolean
is_reported (const AscendCapture *capture, ProfpipeContext *context, const char *file)
{
  g_autofree char *path = ascend_capture_find_result (capture, file);

  return path != NULL || ascend_tasks_find_table (context, file) != NULL;
}

/* What the vendor's results hold is passed through, so it is not read a second time. */
static MemoryProfile *
read_profile (const AscendCapture *capture, ProfpipeContext *context)
{
  MemoryProfile *self = g_object_new (MEMORY_TYPE_PROFILE, NULL);
  gboolean has_samples = is_reported (capture, context, MEMORY_RECORD_FILE);
  gboolean has_allocations = is_reported (capture, context, OPERATOR_MEMORY_FILE);

  self->for_torch = capture->framework == ASCEND_FRAMEWORK_TORCH;
  self->physical_device = capture->physical_device;
  if (!memory_was_recorded (capture) || (has_samples && has_allocations))
    return self;

  g_autoptr (GPtrArray) records = memory_list_records (self, capture, context);
  if (!has_samples)
    memory_read_samples (self, capture, context, records);
  if (!has_allocations)
    read_allocations (self, capture, context, records);
  return self;
}

MemoryProfile *
memory_profile_obtain (const AscendCapture *capture, ProfpipeContext *context)
{
  g_autoptr (GPtrArray) profiles = profpipe_context_list (context, MEMORY_PRODUCT);

  return profiles->len > 0 && MEMORY_IS_PROFILE (profiles->pdata[0])
             ? g_object_ref (profiles->pdata[0])
             : read_profile (capture, context);
}

/* The host's segment names torch_npu's allocations. The device's parser may have to run msprof. */
static void
want_sources (ProfpipeDescription *description)
{
  ascend_capture_want (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_ALL_TASKS);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_HOST);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_DEVICE);
}

void
memory_profile_want (ProfpipeDescription *description)
{
  want_sources (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, MEMORY_PRODUCT);
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_obtain (context);
  g_autoptr (MemoryProfile) profile = read_profile (capture, context);

  if (profile->input == NULL && profile->n_samples == 0 && profile->engine_allocations == NULL)
    return ascend_skip (error, "the capture has no memory records");
  profpipe_context_add (context, MEMORY_PRODUCT, profile);
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description,
                                    "Reads the memory records of MindSpore, torch_npu and msprof");
  want_sources (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, MEMORY_PRODUCT);
}

PROFPIPE_DEFINE_PARSER (MemoryParser, memory_parser, NULL, describe, NULL, parse)
