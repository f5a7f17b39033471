/* SPDX-License-Identifier: Apache-2.0 */
/* Pairs each allocation with its releases. */
#include "memory.h"

G_STATIC_ASSERT (sizeof (gpointer) == sizeof (guint64));

/* Addresses use at most 57 bits, which leaves room for the device and the pool. */
static gpointer
make_key (const Record *record)
{
  return GSIZE_TO_POINTER (record->address ^ (guint64) record->device << 58 ^
                           (guint64) (record->is_workspace ? 1 : 0) << 57);
}

/* Blocks are aligned, so the low bits of an address say nothing. */
static guint
hash_key (gconstpointer key)
{
  return (guint) (GPOINTER_TO_SIZE (key) * 0x9e3779b97f4a7c15ULL >> 32);
}

void
memory_pair_records (MemoryProfile *self, const GPtrArray *records)
{
  /* For each address, the place of its latest allocation, counted from 1. */
  g_autoptr (GHashTable) latest = g_hash_table_new (hash_key, NULL);

  for (guint i = 0; i < records->len; i++) {
    const char *value = records->pdata[i];
    Record record;

    if (!memory_decode (self, value, &record) || !record.is_internal ||
        record.kind >= N_RECORD_KINDS)
      continue;
    if (record.kind == RECORD_ALLOCATE) {
      Allocation allocation = { .records = { value }, .name = "" };
      if (!self->for_torch)
        allocation.name = memory_get_owner (value, &allocation.name_length);
      profpipe_storage_append (self->allocations, self->n_allocations, allocation);
      g_hash_table_insert (latest, make_key (&record), GUINT_TO_POINTER (self->n_allocations));
      continue;
    }

    /* A release is a stray if its block is older than the capture, or is released already. */
    guint place = GPOINTER_TO_UINT (g_hash_table_lookup (latest, make_key (&record)));
    if (place == 0)
      continue;
    Allocation *allocation = &self->allocations[place - 1];
    if (allocation->records[record.kind] == NULL)
      allocation->records[record.kind] = value;
    else
      g_hash_table_remove (latest, make_key (&record));
  }
}
