/* SPDX-License-Identifier: Apache-2.0 */
/* Lets go of mapped scratch files on a thread of its own. Whoever drops the last hold on a file
 * waits until the disk has ended its writes and taken the blocks back. Behind gigabytes of results,
 * that takes seconds. */
#pragma once

#include <glib.h>

/* Takes over a mapping. It waits only if more than `most_pending` bytes would then be left on the
 * disk for no use. */
void profpipe_sweeper_take (gpointer mapping, gsize length, gsize most_pending);
