/* SPDX-License-Identifier: Apache-2.0 */
/* Inputs are mapped into memory, so reading what is gone from one raises SIGBUS. */
#pragma once

#include <glib.h>

#define APP_SHRANK "the file shrank, or its disk failed, while it was read"

/* From now on such a signal calls `tell` with the file's path, and then ends the process with exit
 * status 1. `tell` runs in the signal handler. Any other SIGBUS goes to the earlier handler. */
void app_shrinking_watch (void (*tell) (const char *path));
