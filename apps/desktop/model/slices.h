/* SPDX-License-Identifier: Apache-2.0 */
/* Questions to a store that its layout does not answer. */
#pragma once

#include <profpipe/profpipe.h>

static inline gint64
slice_get_duration (const ProfpipeStoreSlice *slice)
{
  return slice->end - slice->start;
}

static inline gboolean
slice_is_work (const ProfpipeStoreSlice *slice)
{
  return slice->role == PROFPIPE_ROLE_COMPUTE || slice->role == PROFPIPE_ROLE_COMMUNICATION ||
         slice->role == PROFPIPE_ROLE_COPY;
}

static inline guint32
store_find_lane (const ProfpipeStore *store, guint32 slice)
{
  return store->rows[profpipe_store_find_row (store, slice)].lane;
}

/* A device is named by its first lane. */
GArray *store_list_devices (const ProfpipeStore *store);

/* Whether a lane is of a device, or of a host that may drive it. PROFPIPE_NONE has every lane. */
gboolean store_device_has_lane (const ProfpipeStore *store, guint32 device, guint32 lane);

/* The way from the host's slices to the device work that they issued. */
typedef struct Effects Effects;

/* It reads all slices, so call it off the main thread. */
Effects *effects_new (const ProfpipeStore *store);
void effects_free (Effects *self);

/* The work that was issued by a slice or by those within it, in order of time. */
GArray *effects_list (const Effects *self, guint32 slice);

/* The case-folded words of a search. Blanks, and the mark of a name that was cut, do not count. */
char **search_split (const char *query);

/* The slices of a device whose names hold all words of `query`, or equal it if it is in quotes.
 * They are in the store's order. A query without words gives NULL. */
GArray *search_find (const ProfpipeStore *store, guint32 device, const char *query);

/* Matches count in order of time. These give the one that follows a slice, round the end, and a
 * slice's number among them from 1, or 0. */
guint32 search_step (const ProfpipeStore *store, GArray *matches, guint32 slice,
                     gboolean backwards);
guint search_count_to (const ProfpipeStore *store, GArray *matches, guint32 slice);
