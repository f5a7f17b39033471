/* SPDX-License-Identifier: Apache-2.0 */
/* Finds how many of some sorted items pass a test. The walk takes short steps, so the search
 * spreads out from a guess before it halves. */
#pragma once

#include <glib.h>

typedef struct {
  gsize low, high; /* the answer lies from one to the other */
  gsize probe, step;
} Search;

static inline Search
search_near (gsize length, gsize guess)
{
  return (Search){ 0, length, guess, 1 };
}

/* Chooses the item to test next. */
static inline gboolean
search_goes_on (Search *self)
{
  if (self->step > 16 || self->probe < self->low || self->probe >= self->high)
    self->probe = self->low + (self->high - self->low) / 2;
  return self->low < self->high;
}

static inline void
search_narrow (Search *self, gboolean passes)
{
  if (passes)
    self->low = self->probe + 1;
  else
    self->high = self->probe;
  self->probe += passes ? self->step : -self->step;
  self->step = MIN (2 * self->step, 32);
}
