/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <gio/gio.h>

/* What belongs to the application is found from its own binary, so that a prefix can be moved and
 * the build tree works. */

char *installation_find_program (void);
void installation_bind_translations (void);

/* Returns NULL if no compiled schema is found; nothing is remembered then. */
GSettings *installation_open_settings (void);
