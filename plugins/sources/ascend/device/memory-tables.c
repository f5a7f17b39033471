/* SPDX-License-Identifier: Apache-2.0 */
#include "memory-tables.h"

#include "summary.h"

enum {
  TOTALS,
  MODULES,
  RECORDS,
  ALLOCATIONS,
  N_TABLES
};

static const char *const forms[N_TABLES][2] = {
  { "npu_mem", "Device_id,event,ddr(KB),hbm(KB),memory(KB),timestamp(us)" },
  { "npu_module_mem", "Device_id,Component,Timestamp(us),Total Reserved(KB),Device" },
  { "memory_record",
    "Device_id,Component,Timestamp(us),Total Allocated(KB),Total Reserved(KB),Device" },
  { "operator_memory",
    "Device_id,Name,Size(KB),Allocation Time(us),Duration(us),Allocation Total Allocated(KB),"
    "Allocation Total Reserved(KB),Release Total Allocated(KB),Release Total Reserved(KB),Device" },
};

struct _AscendMemoryTables {
  AscendBuilder *builder;
  ProfpipeTable *tables[N_TABLES];
  GString *line;
  AscendBlock *blocks;
  guint32 n_blocks;
};

AscendMemoryTables *
ascend_memory_tables_new (AscendBuilder *builder)
{
  AscendMemoryTables *self = g_new0 (AscendMemoryTables, 1);

  self->builder = builder;
  self->line = g_string_new (NULL);
  for (gsize i = 0; i < N_TABLES; i++) {
    g_auto (GStrv) columns = g_strsplit (forms[i][1], ",", -1);
    self->tables[i] = profpipe_table_new (forms[i][0], (const char *const *) columns);
  }
  return self;
}

void
ascend_memory_tables_free (AscendMemoryTables *self)
{
  for (gsize i = 0; i < N_TABLES; i++)
    g_object_unref (self->tables[i]);
  g_string_free (self->line, TRUE);
  profpipe_storage_free (self->blocks);
  g_free (self);
}

static void
begin_row (AscendMemoryTables *self, int device, const char *name)
{
  profpipe_append_integer (g_string_truncate (self->line, 0), device);
  ascend_append_cell (self->line, name);
}

static void
put_time (AscendMemoryTables *self, gint64 time)
{
  profpipe_append_microseconds (g_string_append_c (self->line, ','), time);
  g_string_append_c (self->line, '\t');
}

static void
put_amount (AscendMemoryTables *self, double bytes)
{
  if (bytes >= 0)
    profpipe_append_double (g_string_append_c (self->line, ','), bytes / 1024);
  else
    g_string_append (self->line, ",N/A");
}

static void
end_row (AscendMemoryTables *self, int table, int device)
{
  if (table != TOTALS)
    profpipe_append_integer (g_string_append (self->line, ",NPU:"), device);
  profpipe_table_add_line (self->tables[table], self->line->str, self->line->len);
}

void
ascend_memory_add_total (AscendMemoryTables *self, int device, gint64 time, gboolean of_process,
                         gint64 ddr, gint64 hbm)
{
  static const char *const names[2][3] = { { "Device/DDR", "Device/HBM", "Device/Memory" },
                                           { "APP/DDR", "APP/HBM", "APP/Memory" } };
  const double amounts[] = { (double) ddr, (double) hbm, (double) ddr + (double) hbm };

  begin_row (self, device, of_process ? "APP" : "Device");
  for (gsize i = 0; i < G_N_ELEMENTS (amounts); i++) {
    put_amount (self, amounts[i]);
    ascend_builder_add_sample (self->builder, device, "NPU MEM", names[of_process != FALSE][i],
                               "KB", time, amounts[i] / 1024);
  }
  put_time (self, time);
  end_row (self, TOTALS, device);
}

void
ascend_memory_add_module (AscendMemoryTables *self, int device, gint64 time, const char *module,
                          gint64 reserved)
{
  begin_row (self, device, module);
  put_time (self, time);
  put_amount (self, (double) reserved);
  end_row (self, MODULES, device);
}

void
ascend_memory_add_block (AscendMemoryTables *self, const AscendBlock *block)
{
  ProfpipeSegment *segment = ascend_builder_get_segment (self->builder);
  AscendBlock copy = *block;

  copy.name =
      profpipe_segment_get_string (segment, profpipe_segment_intern (segment, block->name, -1));
  profpipe_storage_append (self->blocks, self->n_blocks, copy);
}

static guint
hash_block (gconstpointer key)
{
  return (guint) (((const AscendBlock *) key)->address * 0x9e3779b97f4a7c15ULL >> 32);
}

/* Equal names have equal addresses. */
static gboolean
is_same_block (gconstpointer a, gconstpointer b)
{
  const AscendBlock *first = a, *second = b;

  return first->address == second->address && first->device == second->device &&
         first->name == second->name;
}

static void
add_allocation (AscendMemoryTables *self, const AscendBlock *block, const AscendBlock *release)
{
  begin_row (self, block->device, block->name);
  put_amount (self, (double) block->size);
  put_time (self, block->time);
  if (release != NULL)
    profpipe_append_microseconds (g_string_append_c (self->line, ','), release->time - block->time);
  else
    g_string_append (self->line, ",N/A");
  put_amount (self, (double) block->allocated);
  put_amount (self, (double) block->reserved);
  put_amount (self, release != NULL ? (double) release->allocated : -1);
  put_amount (self, release != NULL ? (double) release->reserved : -1);
  end_row (self, ALLOCATIONS, block->device);
}

void
ascend_memory_tables_finish (AscendMemoryTables *self)
{
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, self->n_blocks);
  profpipe_autostorage gint64 *times = profpipe_storage_new (gint64, self->n_blocks);
  profpipe_autostorage gpointer *releases = profpipe_storage_new (gpointer, self->n_blocks);
  g_autoptr (GHashTable) held = g_hash_table_new (hash_block, is_same_block);

  for (guint32 i = 0; i < self->n_blocks; i++) {
    order[i] = i;
    times[i] = self->blocks[i].time;
  }
  profpipe_sort_rows (order, self->n_blocks, times);
  for (guint32 i = 0; i < self->n_blocks; i++) {
    AscendBlock *block = &self->blocks[order[i]];
    gpointer allocation = NULL;

    if (block->size > 0)
      g_hash_table_add (held, block);
    else if (g_hash_table_steal_extended (held, block, &allocation, NULL))
      releases[(AscendBlock *) allocation - self->blocks] = block;
    begin_row (self, block->device, "GE");
    put_time (self, block->time);
    put_amount (self, (double) block->allocated);
    put_amount (self, (double) block->reserved);
    end_row (self, RECORDS, block->device);
  }
  for (guint32 i = 0; i < self->n_blocks; i++)
    if (self->blocks[order[i]].size > 0)
      add_allocation (self, &self->blocks[order[i]], releases[order[i]]);
  for (gsize i = 0; i < N_TABLES; i++)
    if (profpipe_table_get_n_rows (self->tables[i]) > 0)
      ascend_builder_add_table (self->builder, self->tables[i]);
}
