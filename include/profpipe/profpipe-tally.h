/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-segment.h>

G_BEGIN_DECLS

/**
 * ProfpipeTally:
 *
 * Counts and sums amounts under a name and a detail, for lists of the greatest.
 */
#define PROFPIPE_TYPE_TALLY (profpipe_tally_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeTally, profpipe_tally, PROFPIPE, TALLY, GObject)

/**
 * profpipe_tally_new:
 *
 * Makes an empty tally.
 *
 * Returns: (transfer full): the tally
 */
PROFPIPE_API ProfpipeTally *profpipe_tally_new (void);

/**
 * profpipe_tally_add:
 * @self: a tally
 * @name: (nullable): a name; %NULL counts as empty
 * @detail: (nullable): what else keeps entries apart
 * @amount: such as a duration
 *
 * Adds an amount. A sum stops at the limits of its type.
 */
PROFPIPE_API void profpipe_tally_add (ProfpipeTally *self, const char *name, const char *detail,
                                      gint64 amount);

/**
 * profpipe_tally_add_interned: (skip)
 * @self: a tally
 * @name: (nullable): a text that neither moves nor changes while @self lives, as a segment's
 * @detail: (nullable): likewise
 * @amount: such as a duration
 *
 * Adds an amount, mostly without reading the texts.
 */
PROFPIPE_API void profpipe_tally_add_interned (ProfpipeTally *self, const char *name,
                                               const char *detail, gint64 amount);

/**
 * profpipe_tally_get_length:
 * @self: a tally
 *
 * Counts the entries.
 *
 * Returns: their number
 */
PROFPIPE_API guint32 profpipe_tally_get_length (ProfpipeTally *self);

/**
 * profpipe_tally_get:
 * @self: a tally
 * @position: an entry's place by falling total, then by name
 * @name: (out) (optional) (transfer none): its name
 * @detail: (out) (optional) (transfer none): its detail
 * @count: (out) (optional): the number of its amounts
 *
 * Gets an entry. The first read after an addition sorts them, so read once before sharing a tally
 * between threads.
 *
 * Returns: its total
 */
PROFPIPE_API gint64 profpipe_tally_get (ProfpipeTally *self, guint32 position, const char **name,
                                        const char **detail, gint64 *count);

/**
 * profpipe_tally_get_spread:
 * @self: a tally
 * @position: an entry's place
 * @least: (out) (optional): its least amount
 * @greatest: (out) (optional): its greatest
 *
 * Tells how an entry's amounts differ.
 *
 * Returns: their sample standard deviation
 */
PROFPIPE_API double profpipe_tally_get_spread (ProfpipeTally *self, guint32 position, gint64 *least,
                                               gint64 *greatest);

G_END_DECLS
