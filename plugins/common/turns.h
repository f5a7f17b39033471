/* SPDX-License-Identifier: Apache-2.0 */
/* Lets the batches of profpipe_output_write_items() do a part of their work in order. */
#pragma once

#include <pthread.h>

#include <glib.h>

typedef struct {
  pthread_mutex_t lock;
  pthread_cond_t passed;
  gsize next; /* the item whose turn it is */
} Turns;

#define TURNS_INIT                                                                                 \
  {                                                                                                \
    PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0                                         \
  }

/* Waits until all items before `first` have had their turn. */
static inline void
turns_take (Turns *self, gsize first)
{
  pthread_mutex_lock (&self->lock);
  while (self->next != first)
    pthread_cond_wait (&self->passed, &self->lock);
}

static inline void
turns_pass (Turns *self, gsize next)
{
  self->next = next;
  pthread_cond_broadcast (&self->passed);
  pthread_mutex_unlock (&self->lock);
}
