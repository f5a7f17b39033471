/* SPDX-License-Identifier: Apache-2.0 */
/* The device's memory: its samples in all and by module, and the graph engine's blocks. */
#include "device.h"

#include "device/memory-tables.h"
#include "device/summary.h"

#define TOTAL_SIZE 32
#define MODULE_SIZE 24

enum {
  EVENT_PROCESS,
  EVENT_DEVICE
};

/* No amount of memory comes near this, and sums of two stay safe. */
#define MOST_BYTES ((guint64) 1 << 60)
#define IMPOSSIBLE "hold an impossible amount, time or owner"

static void
add_blocks (RawHost *host, AscendBuilder *builder)
{
  g_auto (RawRecords) records = raw_folder_load_additional (host->folder, "task_memory_info");
  gsize n_faulty = 0;

  for (guint32 i = 0; i < records.length; i++) {
    const char *record = records.items[i];
    AscendBlock block = { .name = raw_names_find_hash (host->names, U64 (record, 40)),
                          .device = (int) U32 (record, 64),
                          .address = U64 (record, 24),
                          .size = (gint64) U64 (record, 32),
                          .allocated = (gint64) U64 (record, 48),
                          .reserved = (gint64) U64 (record, 56) };

    if (U64 (record, 32) + MOST_BYTES > 2 * MOST_BYTES || U64 (record, 48) > MOST_BYTES ||
        U64 (record, 56) > MOST_BYTES || U32 (record, 64) > G_MAXINT16)
      n_faulty++;
    else if (raw_folder_convert (host->folder, HEAD_STAMP (record), &block.time))
      ascend_memory_add_block (ascend_builder_get_memory (builder), &block);
  }
  raw_folder_report_faults (host->folder, "task_memory_info", n_faulty, IMPOSSIBLE);
}

/* What a static graph has planned for each operator. One without a name is the graph's total. */
static void
add_planned_blocks (RawHost *host, AscendBuilder *builder)
{
  g_auto (RawRecords) records = raw_folder_load_additional (host->folder, "static_op_mem");
  g_autoptr (GString) line = g_string_new (NULL);

  for (guint32 i = 0; i < records.length; i++) {
    const char *record = records.items[i];
    guint64 name = U64 (record, 32), last_node = U64 (record, 48);

    g_string_assign (line, "host");
    ascend_append_cell (line, name != 0 ? raw_names_get_hash (host->names, name) : "TOTAL");
    ascend_append_cell (line, raw_names_get_hash (host->names, U64 (record, 64)));
    /* A block that lasts to the graph's end has either of the two highest numbers. */
    g_string_append_printf (line, ",%u,%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT ",",
                            U32 (record, 72), U64 (record, 40),
                            last_node + (last_node == G_MAXUINT32 - 1 ? 1 : 0));
    profpipe_append_double (line, (double) (gint64) U64 (record, 24) / 1024);
    profpipe_table_add_line (
        ascend_builder_obtain_table (
            builder, "static_op_mem",
            "Device_id,Op Name,Model Name,Graph ID,Node Index Start,Node Index End,Size(KB)"),
        line->str, line->len);
  }
}

void
raw_host_add_memory (RawHost *host, AscendBuilder *builder)
{
  add_blocks (host, builder);
  add_planned_blocks (host, builder);
}

static void
add_totals (RawDevice *self, const char *kind)
{
  RawFolder *folder = self->folder;
  g_auto (RawRecords) records = raw_folder_load (folder, kind, TOTAL_SIZE, RAW_MAGIC_NONE);
  gboolean is_wide = g_strcmp0 (ascend_json_get_text (folder->info, "version"), "2.0") == 0;
  gsize n_faulty = 0;

  for (guint32 i = 0; i < records.length; i++) {
    const char *record = records.items[i];
    gint64 time = 0;

    if (!raw_folder_convert_sampled (folder, is_wide ? U64 (record, 8) : U32 (record, 0), &time) ||
        U32 (record, 4) > EVENT_DEVICE || U64 (record, 16) > MOST_BYTES ||
        U64 (record, 24) > MOST_BYTES)
      n_faulty++;
    else
      ascend_memory_add_total (ascend_builder_get_memory (self->builder), folder->device, time,
                               U32 (record, 4) == EVENT_PROCESS, (gint64) U64 (record, 16),
                               (gint64) U64 (record, 24));
  }
  raw_folder_report_faults (folder, kind, n_faulty, IMPOSSIBLE);
}

/* The host samples these, with its own clock. */
static void
add_modules (RawDevice *self)
{
  g_auto (RawRecords) records =
      raw_folder_load (self->folder, "npu_module_mem.data", MODULE_SIZE, RAW_MAGIC_NONE);

  for (guint32 i = 0; i < records.length; i++) {
    const char *record = records.items[i];
    gint64 time = 0;

    /* A module that cannot tell its size gives all ones. */
    if (U64 (record, 16) <= MOST_BYTES &&
        raw_folder_convert (self->host->folder, U64 (record, 8), &time))
      ascend_memory_add_module (
          ascend_builder_get_memory (self->builder), self->folder->device, time,
          raw_names_get_word (self->host->names, RAW_ENUM_MODULE, U32 (record, 0)),
          (gint64) U64 (record, 16));
  }
}

void
raw_device_add_memory (RawDevice *self)
{
  add_totals (self, "npu_mem.data");
  add_totals (self, "npu_mem.app");
  add_modules (self);
}
