/* SPDX-License-Identifier: Apache-2.0 */

/* Loads a trace's array of events on several threads.
 *
 * The array is divided into pieces of one size. A thread guesses where a piece's first event begins
 * and scans from there. Pieces are stored in order, and one that does not begin exactly where the
 * last ended is scanned again from that place. Only a few wait at a time, which bounds memory. */

#include <pthread.h>

#include "io/trace-private.h"
#include "model/segment-private.h"

#define MAX_THREADS 12 /* storing is serial, and more would only wait for it */
#define PIECES_PER_THREAD 4

typedef struct {
  ProfpipePiece piece;
  gboolean scanned;
} Slot;

typedef struct {
  ProfpipeSegment *segment;
  ProfpipeInput *input;
  const char *begin, *end;
  gboolean wrapped;
  gsize piece_size, n_pieces, n_slots;
  Slot *slots;

  pthread_mutex_t lock; /* ThreadSanitizer cannot see through a GMutex */
  pthread_cond_t changed;
  gsize n_taken, n_stored;
  gboolean storing, finished;

  /* For the thread that is storing. */
  const char *position;
  ProfpipeArrayState state;
  GError *error;
} Load;

static void
scan_from_guess (const Load *self, ProfpipePiece *piece, gsize number)
{
  const char *from = self->begin + number * self->piece_size;
  gssize patience = (gssize) self->piece_size;

  piece->limit = from + MIN (self->piece_size, (gsize) (self->end - from));
  piece->end = self->end;
  piece->wrapped = self->wrapped;
  piece->begin =
      number == 0 ? from : profpipe_record_find (from, piece->limit, self->end, &patience);
  if (piece->begin != NULL)
    profpipe_piece_scan (piece);
}

/* Returns whether more pieces are needed. */
static gboolean
store (Load *self, ProfpipePiece *piece)
{
  ProfpipeReporter *reporter = profpipe_input_get_reporter (self->input);

  if (profpipe_reporter_is_cancelled (reporter, &self->error))
    return FALSE;
  if (self->position >= piece->limit)
    return self->position < self->end;
  if (piece->begin != self->position) {
    piece->begin = self->position;
    profpipe_piece_scan (piece);
  }

  /* Columns that are made at about their final size need not move. */
  if (piece->begin == self->begin)
    profpipe_segment_reserve (self->segment,
                              self->n_pieces * MIN (piece->n_rows * 5 / 4, self->piece_size / 128));
  self->position = piece->next;
  self->state = piece->state;
  profpipe_reporter_set_progress (reporter, (double) (piece->next - self->begin) /
                                                (double) (self->end - self->begin));
  return profpipe_trace_store_piece (self->segment, self->input, piece, &self->error) &&
         self->state == PROFPIPE_ARRAY_OPEN;
}

static gpointer
work (gpointer data)
{
  Load *self = data;

  pthread_mutex_lock (&self->lock);
  while (!self->finished) {
    Slot *slot = &self->slots[self->n_stored % self->n_slots];

    if (slot->scanned && !self->storing) {
      self->storing = TRUE;
      pthread_mutex_unlock (&self->lock);
      gboolean goes_on = store (self, &slot->piece);
      pthread_mutex_lock (&self->lock);
      self->storing = slot->scanned = FALSE;
      self->finished = ++self->n_stored == self->n_pieces || !goes_on;
      pthread_cond_broadcast (&self->changed);
    } else if (self->n_taken < MIN (self->n_pieces, self->n_stored + self->n_slots)) {
      gsize number = self->n_taken++;
      slot = &self->slots[number % self->n_slots];
      pthread_mutex_unlock (&self->lock);
      scan_from_guess (self, &slot->piece, number);
      pthread_mutex_lock (&self->lock);
      slot->scanned = TRUE;
    } else {
      pthread_cond_wait (&self->changed, &self->lock);
    }
  }
  pthread_mutex_unlock (&self->lock);
  return NULL;
}

static void
run_threads (Load *self)
{
  gsize jobs = profpipe_reporter_get_jobs (profpipe_input_get_reporter (self->input));
  gsize n_threads = CLAMP (MIN (jobs, self->n_pieces / PIECES_PER_THREAD), 1, MAX_THREADS);
  GThread *threads[MAX_THREADS] = { NULL };

  self->n_slots = n_threads * PIECES_PER_THREAD;
  self->slots = g_new0 (Slot, self->n_slots);
  pthread_mutex_init (&self->lock, NULL);
  pthread_cond_init (&self->changed, NULL);

  for (gsize i = 1; i < n_threads; i++)
    threads[i] = g_thread_try_new ("profpipe-scan", work, self, NULL);
  work (self);
  for (gsize i = 1; i < n_threads; i++)
    if (threads[i] != NULL)
      g_thread_join (threads[i]);

  for (gsize i = 0; i < self->n_slots; i++)
    profpipe_piece_clear (&self->slots[i].piece);
  g_free (self->slots);
  pthread_mutex_destroy (&self->lock);
  pthread_cond_destroy (&self->changed);
}

gboolean
profpipe_trace_load_array (ProfpipeSegment *segment, ProfpipeInput *input, gboolean wrapped,
                           gsize piece_size, const char **position, ProfpipeArrayState *state,
                           GError **error)
{
  gsize size = 0;
  const char *data = profpipe_input_get_data (input, &size);
  Load load = {
    .segment = segment,
    .input = input,
    .begin = *position,
    .end = data + size,
    .wrapped = wrapped,
    .piece_size = piece_size,
    .n_pieces = (gsize) (data + size - *position) / piece_size + 1,
    .position = *position,
    .state = PROFPIPE_ARRAY_OPEN,
  };

  run_threads (&load);
  *position = load.position;
  *state = load.state;
  if (load.error == NULL)
    return TRUE;
  g_propagate_error (error, load.error);
  return FALSE;
}
