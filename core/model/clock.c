/* SPDX-License-Identifier: Apache-2.0 */
#include <profpipe/profpipe.h>

struct _ProfpipeClock {
  GObject parent_instance;

  guint64 ticks, nanoseconds; /* the rate, in lowest terms */
  guint64 anchor_ticks;
  gint64 anchor_time;
  ProfpipeRounding rounding;
};

G_DEFINE_FINAL_TYPE (ProfpipeClock, profpipe_clock, G_TYPE_OBJECT)

static void
profpipe_clock_class_init (ProfpipeClockClass *klass)
{
}

static void
profpipe_clock_init (ProfpipeClock *self)
{
  self->ticks = self->nanoseconds = 1;
}

static guint64
greatest_common_divisor (guint64 a, guint64 b)
{
  while (b != 0) {
    guint64 rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

ProfpipeClock *
profpipe_clock_new (gint64 ticks, gint64 nanoseconds, guint64 anchor_ticks, gint64 anchor_time,
                    ProfpipeRounding rounding)
{
  g_return_val_if_fail (ticks > 0 && nanoseconds > 0, NULL);

  ProfpipeClock *self = g_object_new (PROFPIPE_TYPE_CLOCK, NULL);
  guint64 divisor = greatest_common_divisor (ticks, nanoseconds);

  self->ticks = ticks / divisor;
  self->nanoseconds = nanoseconds / divisor;
  self->anchor_ticks = anchor_ticks;
  self->anchor_time = anchor_time;
  self->rounding = rounding;
  return self;
}

gboolean
profpipe_clock_convert (ProfpipeClock *self, guint64 ticks, gint64 *time)
{
  g_return_val_if_fail (self != NULL, FALSE);

  gboolean before = ticks < self->anchor_ticks;
  guint64 elapsed = before ? self->anchor_ticks - ticks : ticks - self->anchor_ticks;
  __int128 distance = (__int128) elapsed * self->nanoseconds;

  /* Most counters run at 100 MHz, which needs no division. */
  if (self->ticks != 1) {
    __int128 whole = (__int128) ((unsigned __int128) distance / self->ticks);
    guint64 twice_rest = 2 * (guint64) (distance - whole * self->ticks);
    gboolean up = twice_rest > self->ticks || (twice_rest == self->ticks && whole % 2 == 1);
    distance = whole + (up && self->rounding == PROFPIPE_ROUND_NEAREST);
  }

  __int128 result = self->anchor_time + (before ? -distance : distance);
  if (result < -PROFPIPE_TIME_LIMIT || result > PROFPIPE_TIME_LIMIT)
    return FALSE;
  *time = (gint64) result;
  return TRUE;
}
