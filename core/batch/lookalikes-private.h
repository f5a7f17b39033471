/* SPDX-License-Identifier: Apache-2.0 */
/* A rank that was killed leaves an empty file or folder, or a few bytes. No probe knows that by its
 * content, but its name is like those of the other ranks. */
#pragma once

#include <glib.h>

/* Lists the real paths below `folder` that are named like one of `captures` and are not among them.
 * All paths are real. */
GStrv profpipe_list_lookalikes (const char *folder, const char *const *captures);
