/* SPDX-License-Identifier: Apache-2.0 */
/* The memory that msprof sampled, and the two reports that torch_npu keeps as tables. */
#include "memory/memory.h"
#include "device/memory-tables.h"
#include "device/summary.h"
#include "reader.h"

typedef struct {
  Reader *reader;
  AscendMemoryTables *tables;
  ProfpipeTable *report;
  GString *line;
} Memory;

static gboolean
is_time (Cell cell)
{
  return cell.number >= 0 && cell.number <= PROFPIPE_TIME_LIMIT;
}

static gboolean
take_total (gpointer data, const Cell *cells)
{
  Memory *self = data;

  if (!is_time (cells[1]))
    return FALSE;
  ascend_memory_add_total (self->tables, cell_get_device_id (cells[0]), cells[1].number,
                           g_strcmp0 (cells[2].text, "app") == 0, cells[3].number, cells[4].number);
  return TRUE;
}

static gboolean
take_module (gpointer data, const Cell *cells)
{
  Memory *self = data;

  if (!is_time (cells[1]))
    return FALSE;
  ascend_memory_add_module (
      self->tables, cell_get_device_id (cells[0]), cells[1].number,
      database_get_word (self->reader->database, "ENUM_MODULE", cells[2].number), cells[3].number);
  return TRUE;
}

static gboolean
take_block (gpointer data, const Cell *cells)
{
  Memory *self = data;

  if (!is_time (cells[1]) || cells[5].number == G_MININT64)
    return FALSE;
  ascend_memory_add_block (
      self->tables,
      &(AscendBlock){
          cells[2].text, cell_get_device_id (cells[0]), cells[1].number, (guint64) cells[3].number,
          g_strcmp0 (cells[4].text, "release") == 0 ? -ABS (cells[5].number) : cells[5].number,
          cells[6].number, cells[7].number });
  return TRUE;
}

/* Each letter is a cell: a time, kilobytes, megabytes or a number. The device ends the row. */
static void
add_report_row (Memory *self, const char *name, const char *kinds, const Cell *cells)
{
  GString *line = g_string_truncate (self->line, 0);

  ascend_append_cell (line, name != NULL ? name : "");
  for (; *kinds != '\0'; kinds++, cells++) {
    g_string_append_c (line, ',');
    if (cells->number == -1)
      continue;
    if (*kinds == 't')
      profpipe_append_microseconds (line, cells->number);
    else if (*kinds == 'n')
      profpipe_append_integer (line, cells->number);
    else
      profpipe_append_double (line, (double) cells->number * (*kinds == 'k' ? 0x1p-10 : 0x1p-20));
    if (*kinds == 't')
      g_string_append_c (line, '\t');
  }
  profpipe_append_integer (g_string_append (line, ",NPU:"), cell_get_device_id (*cells));
  profpipe_table_add_line (self->report, line->str + 1, line->len - 1);
}

static gboolean
take_process_total (gpointer data, const Cell *cells)
{
  const Cell none = { -1 };

  if (g_strcmp0 (cells[2].text, "app") == 0 && is_time (cells[1]) && is_time (cells[3]) &&
      is_time (cells[4]))
    add_report_row (
        data, "APP", "tmmmn",
        (Cell[]){ cells[1], none, { cells[3].number + cells[4].number }, none, none, cells[0] });
  return TRUE;
}

static gboolean
take_record (gpointer data, const Cell *cells)
{
  if (is_time (cells[1]))
    add_report_row (data, cells[0].text, "tmmmn", cells + 1);
  return is_time (cells[1]);
}

static gboolean
take_allocation (gpointer data, const Cell *cells)
{
  add_report_row (data, cells[0].text, "ktttttmmmmmmn", cells + 1);
  return TRUE;
}

static void
begin_report (Memory *self, const char *name, const char *header)
{
  g_auto (GStrv) columns = g_strsplit (header, ",", -1);
  g_autoptr (ProfpipeTable) table = profpipe_table_new (name, (const char *const *) columns);

  ascend_builder_add_table (self->reader->builder, table);
  self->report = table;
}

#define TOTAL_COLUMNS "#deviceId #timestampNs $type #ddr #hbm"

static void
add_torch_reports (Memory *self)
{
  Database *database = self->reader->database;

  if (database_has_table (database, "MEMORY_RECORD")) {
    begin_report (self, MEMORY_RECORD_FILE, TORCH_MEMORY_RECORD_HEADER);
    database_scan (database, "NPU_MEM", TOTAL_COLUMNS, take_process_total, self);
    database_scan (database, "MEMORY_RECORD",
                   "$component #timestamp|time_stamp #totalAllocated|total_allocated "
                   "#totalReserved|total_reserved #totalActive|total_active? "
                   "#streamPtr|stream_ptr? #deviceId|device_id?",
                   take_record, self);
  }
  if (database_has_table (database, "OP_MEMORY")) {
    begin_report (self, OPERATOR_MEMORY_FILE, OPERATOR_MEMORY_HEADER);
    database_scan (database, "OP_MEMORY",
                   "$name #size #allocationTime|allocation_time #releaseTime|release_time "
                   "#activeReleaseTime|active_release_time? #duration "
                   "#activeDuration|active_duration? "
                   "#allocationTotalAllocated|allocation_total_allocated? "
                   "#allocationTotalReserved|allocation_total_reserved? "
                   "#allocationTotalActive|allocation_total_active? "
                   "#releaseTotalAllocated|release_total_allocated? "
                   "#releaseTotalReserved|release_total_reserved? "
                   "#releaseTotalActive|release_total_active? #streamPtr|stream_ptr? "
                   "#deviceId|device_id?",
                   take_allocation, self);
  }
}

void
database_add_memory (Reader *self)
{
  g_autoptr (GString) line = g_string_new (NULL);
  Memory memory = { self, ascend_builder_get_memory (self->builder), .line = line };

  database_scan (self->database, "NPU_MEM", TOTAL_COLUMNS, take_total, &memory);
  database_scan (self->database, "NPU_MODULE_MEM",
                 "#deviceId #timestampNs #moduleId #totalReserved", take_module, &memory);
  database_scan (self->database, "NPU_OP_MEM",
                 "#deviceId #timestampNs $operatorName #addr $type #size #totalAllocate "
                 "#totalReserve",
                 take_block, &memory);
  add_torch_reports (&memory);
}
