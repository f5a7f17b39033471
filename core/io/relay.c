/* SPDX-License-Identifier: Apache-2.0 */
#include "io/relay-private.h"

#include <pthread.h>

#define SLOTS_PER_THREAD (PROFPIPE_RELAY_SLOTS / PROFPIPE_RELAY_THREADS)

typedef struct {
  const ProfpipeRelay *relay;
  gpointer data;
  gsize n_slots;

  pthread_mutex_t lock; /* ThreadSanitizer cannot see through a GMutex */
  pthread_cond_t changed;
  gsize n_taken, n_finished;
  gboolean worked[PROFPIPE_RELAY_SLOTS];
  gboolean taking, finishing, exhausted, stopped;
} Race;

static void
finish_next (Race *self)
{
  gsize number = self->n_finished;

  self->finishing = TRUE;
  pthread_mutex_unlock (&self->lock);
  gboolean goes_on = self->relay->finish (self->data, number);
  pthread_mutex_lock (&self->lock);
  self->finishing = self->worked[number % self->n_slots] = FALSE;
  self->stopped = !goes_on;
  self->n_finished++;
  pthread_cond_broadcast (&self->changed);
  if (self->relay->pause == NULL || self->worked[self->n_finished % self->n_slots])
    return;

  pthread_mutex_unlock (&self->lock);
  self->relay->pause (self->data);
  pthread_mutex_lock (&self->lock);
}

static void
work_on_next (Race *self)
{
  gsize number = self->n_taken;

  self->taking = TRUE;
  pthread_mutex_unlock (&self->lock);
  gboolean exists = self->relay->take (self->data, number);
  pthread_mutex_lock (&self->lock);
  self->taking = FALSE;
  self->exhausted = !exists;
  self->n_taken += exists;
  pthread_cond_broadcast (&self->changed);
  if (!exists)
    return;

  pthread_mutex_unlock (&self->lock);
  self->relay->work (self->data, number);
  pthread_mutex_lock (&self->lock);
  self->worked[number % self->n_slots] = TRUE;
}

static gpointer
run_thread (gpointer data)
{
  Race *self = data;

  pthread_mutex_lock (&self->lock);
  while (!self->stopped && !(self->exhausted && self->n_finished == self->n_taken)) {
    if (!self->finishing && self->worked[self->n_finished % self->n_slots])
      finish_next (self);
    else if (!self->taking && !self->exhausted && self->n_taken < self->n_finished + self->n_slots)
      work_on_next (self);
    else
      pthread_cond_wait (&self->changed, &self->lock);
  }
  pthread_mutex_unlock (&self->lock);
  return NULL;
}

gsize
profpipe_relay_count_slots (gsize jobs)
{
  return CLAMP (jobs, 1, PROFPIPE_RELAY_THREADS) * SLOTS_PER_THREAD;
}

void
profpipe_relay_run (const ProfpipeRelay *relay, gpointer data, gsize n_slots)
{
  profpipe_relay_run_on (relay, data, n_slots, n_slots / SLOTS_PER_THREAD);
}

void
profpipe_relay_run_on (const ProfpipeRelay *relay, gpointer data, gsize n_slots, gsize n_threads)
{
  Race race = { .relay = relay, .data = data, .n_slots = n_slots };
  GThread *threads[PROFPIPE_RELAY_THREADS] = { NULL };

  pthread_mutex_init (&race.lock, NULL);
  pthread_cond_init (&race.changed, NULL);
  for (gsize i = 1; i < n_threads; i++)
    threads[i] = g_thread_try_new ("profpipe-scan", run_thread, &race, NULL);
  run_thread (&race);
  for (gsize i = 1; i < n_threads; i++)
    if (threads[i] != NULL)
      g_thread_join (threads[i]);
  pthread_mutex_destroy (&race.lock);
  pthread_cond_destroy (&race.changed);
}
