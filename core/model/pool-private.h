/* SPDX-License-Identifier: Apache-2.0 */
/* One stretch of huge pages that the allocator's middling blocks share. Filling small pages takes
 * six times as long, and a huge page for each such block would be mostly waste. */
#pragma once

#include <glib.h>

#define PROFPIPE_HUGE_PAGE ((gsize) 2 << 20)

/* Lengths are rounded up to this, which no small page exceeds. */
#define PROFPIPE_POOL_UNIT ((gsize) 64 << 10)

/* Returns NULL if there is no room. Unless it is `zeroed`, the piece holds anything. */
gpointer profpipe_pool_take (gsize length, gboolean zeroed);

/* Lengthens a piece, if what follows it is free. */
gboolean profpipe_pool_extend (gpointer piece, gsize length, gsize new_length);

/* Gives back all of a piece but its first `kept` bytes. */
void profpipe_pool_return (gpointer piece, gsize length, gsize kept);
