/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib-object.h>
#include <profpipe/profpipe-version.h>

G_BEGIN_DECLS

/**
 * ProfpipeClock:
 *
 * Turns the ticks of a counter into nanoseconds, in integer arithmetic.
 */
#define PROFPIPE_TYPE_CLOCK (profpipe_clock_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeClock, profpipe_clock, PROFPIPE, CLOCK, GObject)

/**
 * ProfpipeRounding:
 * @PROFPIPE_ROUND_NEAREST: to the nearest nanosecond, ties to even
 * @PROFPIPE_ROUND_TOWARD_ANCHOR: the fraction of the distance from the anchor is dropped
 *
 * What becomes of a fraction of a nanosecond.
 */
typedef enum {
  PROFPIPE_ROUND_NEAREST,
  PROFPIPE_ROUND_TOWARD_ANCHOR,
} ProfpipeRounding;

/**
 * profpipe_clock_new:
 * @ticks: a number of ticks, above 0
 * @nanoseconds: how long they take, above 0
 * @anchor_ticks: a reading of the counter
 * @anchor_time: the time of that reading
 * @rounding: what becomes of fractions
 *
 * Makes a clock from its rate and one known moment.
 *
 * Returns: (transfer full): the clock
 */
PROFPIPE_API ProfpipeClock *profpipe_clock_new (gint64 ticks, gint64 nanoseconds,
                                                guint64 anchor_ticks, gint64 anchor_time,
                                                ProfpipeRounding rounding);

/**
 * profpipe_clock_convert:
 * @self: a clock
 * @ticks: a reading of the counter, before or after the anchor
 * @time: (out): the time of that reading
 *
 * Converts a reading.
 *
 * Returns: whether the time is within [const@Profpipe.TIME_LIMIT]
 */
PROFPIPE_API gboolean profpipe_clock_convert (ProfpipeClock *self, guint64 ticks, gint64 *time);

G_END_DECLS
