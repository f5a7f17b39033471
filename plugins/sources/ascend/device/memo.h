/* SPDX-License-Identifier: Apache-2.0 */
/* Most calls and tasks repeat a recent one in all but their times and ids. A memo keeps what the
 * builder has worked out for those, by the addresses of their texts. So a reader may use one only
 * while none of these texts changes or is freed, and only for calls or for tasks. */
#pragma once

#include <profpipe/profpipe.h>
#include <string.h>

#define ASCEND_MEMO_BITS 12

/* It is all zeros at first. */
typedef struct {
  char *entries;
} AscendMemo;

static inline void
ascend_memo_clear (AscendMemo *self)
{
  profpipe_storage_free (self->entries);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AscendMemo, ascend_memo_clear)

/* Returns the value of a key, which is made of 64-bit words. A new one is all zeros. Without a
 * memo, each is new, and lies in `spare`. */
static inline gpointer
ascend_memo_find (AscendMemo *self, gconstpointer key, gsize key_size, gpointer spare,
                  gsize value_size)
{
  guint64 hash = 0;

  if (self == NULL)
    return memset (spare, 0, value_size);
  if (G_UNLIKELY (self->entries == NULL))
    self->entries = profpipe_storage_allocate (1 << ASCEND_MEMO_BITS, key_size + value_size);
  for (gsize at = 0; at < key_size; at += 8)
    hash = (hash << 7 | hash >> 57) + profpipe_read_le ((const char *) key + at, 8);

  char *entry = self->entries +
                (hash * 0x9e3779b97f4a7c15U >> (64 - ASCEND_MEMO_BITS)) * (key_size + value_size);
  if (memcmp (entry, key, key_size) != 0)
    memset (mempcpy (entry, key, key_size), 0, value_size);
  return entry + key_size;
}
