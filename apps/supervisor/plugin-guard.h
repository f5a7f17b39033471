/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* Plugins are loaded and probed before there is a worker to die in the program's place. From this
 * call on, a crash in either names the plugin's file. With `argv`, the program then starts anew
 * without that plugin; with NULL it dies. Call it on the main thread, before parsing `argv`. */
void app_guard_plugins (char **argv);
