/* SPDX-License-Identifier: Apache-2.0 */
/* The tables `memory_samples` and `allocations`, from [memory] events. */
#include "kineto.h"

typedef struct {
  gint64 device, address;
  gint64 bytes;
  guint32 process;          /* each has addresses of its own */
  guint32 allocated, freed; /* rows */
} Block;

/* clang-format off */
enum { SAMPLE_DEVICE, SAMPLE_TIME, SAMPLE_ALLOCATED, SAMPLE_RESERVED };
enum { BLOCK_NAME, BLOCK_DEVICE, BLOCK_BYTES, BLOCK_START, BLOCK_END };
/* clang-format on */

static guint
hash_block (gconstpointer data)
{
  /* Addresses are aligned, so their low bits tell nothing. */
  return (guint) (((guint64) ((const Block *) data)->address * 0x9e3779b97f4a7c15U) >> 32);
}

static gboolean
equal_blocks (gconstpointer a, gconstpointer b)
{
  const Block *first = a, *second = b;

  return first->address == second->address && first->device == second->device &&
         first->process == second->process;
}

static void
add_sample (const KinetoTrace *trace, ProfpipeTable *table, guint32 row, gint64 device)
{
  gint64 allocated = 0, reserved = 0;

  if (!kineto_get_number (trace, row, "Total Allocated", &allocated))
    return;
  profpipe_table_begin_row (table);
  profpipe_table_set_integer (table, SAMPLE_DEVICE, device);
  profpipe_table_set_integer (table, SAMPLE_TIME, trace->starts[row]);
  profpipe_table_set_integer (table, SAMPLE_ALLOCATED, allocated);
  if (kineto_get_number (trace, row, "Total Reserved", &reserved))
    profpipe_table_set_integer (table, SAMPLE_RESERVED, reserved);
}

static void
add_allocation (const KinetoTrace *trace, ProfpipeTable *table, const Block *block)
{
  guint32 cause = kineto_find_operator (trace, block->allocated);

  profpipe_table_begin_row (table);
  profpipe_table_set_text (table, BLOCK_NAME,
                           cause != PROFPIPE_NONE ? kineto_name (trace, cause) : "(no operator)");
  profpipe_table_set_integer (table, BLOCK_DEVICE, block->device);
  profpipe_table_set_integer (table, BLOCK_BYTES, block->bytes);
  profpipe_table_set_integer (table, BLOCK_START, trace->starts[block->allocated]);
  if (block->freed != PROFPIPE_NONE)
    profpipe_table_set_integer (table, BLOCK_END, trace->starts[block->freed]);
}

static void
publish (const KinetoTrace *trace, ProfpipeTable *table)
{
  if (profpipe_table_get_n_rows (table) > 0)
    profpipe_context_add (trace->context, PROFPIPE_PRODUCT_TABLES, table);
}

void
kineto_tabulate_memory (KinetoTrace *trace)
{
  g_autoptr (ProfpipeTable) samples = profpipe_table_new_known (PROFPIPE_TABLE_MEMORY_SAMPLES);
  g_autoptr (ProfpipeTable) allocations = profpipe_table_new_known (PROFPIPE_TABLE_ALLOCATIONS);
  profpipe_autostorage Block *blocks = profpipe_storage_new (Block, trace->memory->len);
  g_autoptr (GHashTable) live = g_hash_table_new (hash_block, equal_blocks);
  gsize n_blocks = 0;

  profpipe_sort_rows (trace->memory->data, trace->memory->len, trace->starts);
  for (guint i = 0; i < trace->memory->len; i++) {
    guint32 row = kineto_row (trace->memory, i);
    Block block = { .process = kineto_process (trace, trace->tracks[row]),
                    .allocated = row,
                    .freed = PROFPIPE_NONE };

    /* The host's memory is device -1. */
    if (!kineto_get_number (trace, row, "Device Id", &block.device) || block.device < 0)
      continue;
    add_sample (trace, samples, row, block.device);
    if (!kineto_get_number (trace, row, "Bytes", &block.bytes) ||
        !kineto_get_number (trace, row, "Addr", &block.address))
      continue;

    Block *earlier = NULL;
    if (g_hash_table_steal_extended (live, &block, (gpointer *) &earlier, NULL))
      earlier->freed = row;
    if (block.bytes > 0) {
      blocks[n_blocks] = block;
      g_hash_table_add (live, &blocks[n_blocks++]);
    }
  }
  for (gsize i = 0; i < n_blocks; i++)
    add_allocation (trace, allocations, &blocks[i]);
  publish (trace, samples);
  publish (trace, allocations);
}
