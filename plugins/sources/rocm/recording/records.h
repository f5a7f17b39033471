/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <string.h>

#include "keyed-list.h"

/* What every format's records are turned into. A number that is not known is -1, and a name is a
 * string of the segment. */

/* When something ran, and what ties it to its call. */
typedef struct {
  gint64 start, end;
  gint64 scope;       /* correlation ids are unique within one scope only */
  gint64 correlation; /* 0 is no id either */
  gint64 process, thread;
} RocmSpan;

typedef struct {
  RocmSpan span;
  guint32 name;
  int device;
  gint64 dispatch, queue, stream;
  gint64 grid[3], workgroup[3]; /* work-items; older tools give the product alone, in [0] */
  gint64 lds, scratch, vgprs, accum_vgprs, sgprs, wave_size;
} RocmKernel;

typedef struct {
  RocmSpan span;
  guint32 name; /* the direction */
  int source, destination;
  gint64 stream, bytes;
} RocmCopy;

/* An API call or a marker. */
typedef struct {
  RocmSpan span;
  guint32 name, domain;
  const char *arguments, *result; /* nullable */
} RocmCall;

/* An allocation or release of memory or scratch space. */
typedef struct {
  RocmSpan span;
  guint32 name, kind;
  int agent;
  gint64 bytes;
  const char *address; /* nullable */
} RocmMemory;

#define ROCM_UNKNOWN_SPAN ((RocmSpan){ -1, -1, 0, -1, -1, -1 })

static inline void
rocm_kernel_init (RocmKernel *kernel)
{
  memset (kernel, 0xff, sizeof *kernel);
  kernel->span = ROCM_UNKNOWN_SPAN;
  kernel->name = 0;
}

/* A key of a hash table. */
typedef struct {
  gint64 parts[3];
} RocmKey;

static inline guint
rocm_key_hash (gconstpointer key)
{
  const gint64 *parts = ((const RocmKey *) key)->parts;
  guint64 hash = 0;

  for (int i = 0; i < 3; i++)
    hash = (hash ^ (guint64) parts[i]) * 0x9e3779b97f4a7c15U;
  return (guint) (hash >> 32);
}

static inline gboolean
rocm_key_equal (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (RocmKey)) == 0;
}

/* The table frees its keys. */
static inline GHashTable *
rocm_key_table_new (GDestroyNotify free_value)
{
  return g_hash_table_new_full (rocm_key_hash, rocm_key_equal, g_free, free_value);
}

static inline void
rocm_key_table_insert (GHashTable *table, const RocmKey *key, gpointer value)
{
  g_hash_table_insert (table, g_memdup2 (key, sizeof *key), value);
}

/* For what grows with the capture. Each item begins with its RocmKey. */
static inline KeyedList
rocm_key_list_make (void)
{
  return keyed_list_make (rocm_key_hash, rocm_key_equal);
}

typedef struct {
  RocmKey key;
  guint32 number;
} RocmNumbered;

/* In a list of RocmNumbered, the number of a key is 0 until it is set at its place. */
static inline guint32 *
rocm_key_list_place (KeyedList *list, gint64 first, gint64 second)
{
  RocmNumbered fresh = { { { first, second } }, 0 };

  return &((RocmNumbered *) keyed_list_obtain (list, &fresh, sizeof fresh))->number;
}

static inline guint32
rocm_key_list_get (const KeyedList *list, gint64 first, gint64 second)
{
  const RocmNumbered *known = keyed_list_find (list, &(RocmKey){ { first, second } });

  return known != NULL ? known->number : 0;
}
