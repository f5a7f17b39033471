/* SPDX-License-Identifier: Apache-2.0 */
/* Counts and sums under a name, for lists of the greatest. */
#pragma once

#include <json-glib/json-glib.h>

typedef struct {
  const char *name, *detail; /* either may be empty */
  gint64 count, total, least, greatest;
} TallyEntry;

typedef struct _Tally Tally;

Tally *tally_new (void);
void tally_free (Tally *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Tally, tally_free)

/* The texts are not copied, and must not change while the tally lives. NULL counts as empty. */
TallyEntry *tally_add (Tally *self, const char *name, const char *detail, gint64 amount);

/* The entries by falling total, then by name. The tally owns the array. */
GPtrArray *tally_sort (Tally *self);

/* Adds `top`, the greatest entries as times, and `rest`, the sum of the others. */
void tally_describe (Tally *self, JsonObject *object, guint n_top);
