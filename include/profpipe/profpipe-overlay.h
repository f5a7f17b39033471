/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-segment.h>

G_BEGIN_DECLS

/**
 * ProfpipeOverlay:
 *
 * One further text argument for some events of a frozen segment.
 */
#define PROFPIPE_TYPE_OVERLAY (profpipe_overlay_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeOverlay, profpipe_overlay, PROFPIPE, OVERLAY, GObject)

/**
 * profpipe_overlay_new:
 * @segment: a segment that gains no more events
 * @key: the argument's name
 *
 * Makes an empty overlay.
 *
 * Returns: (transfer full): the overlay
 */
PROFPIPE_API ProfpipeOverlay *profpipe_overlay_new (ProfpipeSegment *segment, const char *key);

/**
 * profpipe_overlay_get_key:
 * @self: an overlay
 *
 * Gets the argument's name.
 *
 * Returns: the name
 */
PROFPIPE_API const char *profpipe_overlay_get_key (ProfpipeOverlay *self);

/**
 * profpipe_overlay_set_text:
 * @self: an overlay
 * @row: an event
 * @text: the argument's value
 *
 * Gives an event the argument.
 */
PROFPIPE_API void profpipe_overlay_set_text (ProfpipeOverlay *self, guint32 row, const char *text);

/**
 * profpipe_overlay_get_text:
 * @self: an overlay
 * @row: an event
 *
 * Gets an event's argument.
 *
 * Returns: (nullable): its value
 */
PROFPIPE_API const char *profpipe_overlay_get_text (ProfpipeOverlay *self, guint32 row);

G_END_DECLS
