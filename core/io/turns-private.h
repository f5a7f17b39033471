/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* Lets threads that work side by side do one part of their work in order. The first turn is 0. */

#include <glib.h>
#include <pthread.h>

typedef struct {
  pthread_mutex_t lock;
  pthread_cond_t passed;
  gsize next;
} ProfpipeTurns;

static inline void
profpipe_turns_init (ProfpipeTurns *self)
{
  pthread_mutex_init (&self->lock, NULL);
  pthread_cond_init (&self->passed, NULL);
  self->next = 0;
}

static inline void
profpipe_turns_clear (ProfpipeTurns *self)
{
  pthread_cond_destroy (&self->passed);
  pthread_mutex_destroy (&self->lock);
}

static inline void
profpipe_turns_await (ProfpipeTurns *self, gsize turn)
{
  pthread_mutex_lock (&self->lock);
  while (self->next != turn)
    pthread_cond_wait (&self->passed, &self->lock);
}

static inline void
profpipe_turns_pass (ProfpipeTurns *self, gsize next)
{
  self->next = next;
  pthread_cond_broadcast (&self->passed);
  pthread_mutex_unlock (&self->lock);
}
