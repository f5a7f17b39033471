/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* The colour of a role as 0xRRGGBB. Black text is legible on the light style's, white on the
 * dark's. */
guint32 palette_get_colour (guint32 role, gboolean dark);
const char *palette_name_role (guint32 role);
