/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* GLib ends the process with a trap when it is refused memory, which would read as a crash. After
 * this call a worker exits with APP_WORKER_EXIT_NO_MEMORY instead, and a supervisor says why. */
void app_exhaustion_watch (gboolean is_worker);
