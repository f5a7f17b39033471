/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>
#include <store-format.h>

/* A mapped timeline.store. Every offset and number in it has been checked. */
typedef struct {
  GBytes *bytes;
  const char *arguments, *names;
  const StoreLane *lanes;
  const StoreRow *rows;
  const StoreSlice *slices;
  const StoreBlock *blocks;
  gsize arguments_size, names_size, n_lanes, n_rows, n_slices, n_blocks;
  gint64 start, end;
} Store;

/* It reads the whole index, so call it off the main thread. */
Store *store_new (GBytes *bytes, GError **error);
Store *store_open (const char *path, GError **error);
void store_free (Store *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Store, store_free)

typedef void (*StoreVisit) (const StoreBlock *block, gboolean single, gpointer data);

/* Visits, in order, what a row holds from `start` to `end`: single slices, or blocks of them that
 * are no longer than `resolution`. The cost depends on (end - start) / resolution alone. */
void store_walk (const Store *self, guint32 row, gint64 start, gint64 end, gint64 resolution,
                 StoreVisit visit, gpointer data);

/* These return PROFPIPE_NONE if there is no such slice. */
guint32 store_find_nearest (const Store *self, guint32 row, gint64 time, gint64 reach);
guint32 store_find_longest_kernel (const Store *self, const char *name);

guint32 store_find_row (const Store *self, guint32 slice);
