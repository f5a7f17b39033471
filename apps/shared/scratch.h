/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* The program's private folder on disk, for unpacked archives and passing results. It is removed
 * when the program exits or a signal ends it. What a killed program leaves, the next one removes.
 */

/* Makes an empty folder in it, and returns its real path. */
char *app_scratch_make_folder (GError **error);

/* Removes all of it now. It may be called from a signal handler. */
void app_scratch_remove (void);

/* To be called by whoever has handled the stop signals for a while, and no longer does. */
void app_scratch_guard (void);
