/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* Sends a large result to the disk while it is being written, and gives its pages back. Without
 * this, gigabytes that nobody reads soon push the input and the scratch files out of memory, and
 * every page written is one that the kernel must find anew. */

#include <glib.h>

typedef struct ProfpipeWriteBehind ProfpipeWriteBehind;

/* The descriptor stays the caller's, and must stay open. */
ProfpipeWriteBehind *profpipe_write_behind_new (int descriptor);

/* Tells how long the file is now. It never waits for the disk. */
void profpipe_write_behind_advance (ProfpipeWriteBehind *self, guint64 size);

/* Leaves the rest to the kernel, and frees `self`. Returns the errno with which the disk refused
 * some of the file, or 0. */
int profpipe_write_behind_end (ProfpipeWriteBehind *self);
