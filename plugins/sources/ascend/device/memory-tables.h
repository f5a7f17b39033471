/* SPDX-License-Identifier: Apache-2.0 */
/* msprof's tables of memory, from a reader's records. Amounts are bytes; times are possible ones.
 */
#pragma once

#include "builder.h"

typedef struct _AscendMemoryTables AscendMemoryTables;

/* An allocation of the graph engine, or with a negative size its release. */
typedef struct {
  const char *name; /* the operator's */
  int device;
  gint64 time;
  guint64 address;
  gint64 size, allocated, reserved;
} AscendBlock;

AscendMemoryTables *ascend_builder_get_memory (AscendBuilder *self);

/* npu_mem and its counters: what the process holds, or else all of the device. */
void ascend_memory_add_total (AscendMemoryTables *self, int device, gint64 time,
                              gboolean of_process, gint64 ddr, gint64 hbm);

/* npu_module_mem. */
void ascend_memory_add_module (AscendMemoryTables *self, int device, gint64 time,
                               const char *module, gint64 reserved);

/* memory_record and operator_memory. Blocks come in any order. */
void ascend_memory_add_block (AscendMemoryTables *self, const AscendBlock *block);

/* For the builder. The second gives it the tables that have rows. */
AscendMemoryTables *ascend_memory_tables_new (AscendBuilder *builder);
void ascend_memory_tables_finish (AscendMemoryTables *self);
void ascend_memory_tables_free (AscendMemoryTables *self);
