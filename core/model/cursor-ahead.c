/* SPDX-License-Identifier: Apache-2.0 */
#include "model/cursor-ahead-private.h"

#include <pthread.h>

#define BATCH_CELLS 8192
#define N_BATCHES 8
#define MOST_HELPERS 3 /* more would only wait for the cursor */
#define MOST_DIGITS 18
#define ROWS_FETCHED 3
#define MOST_FETCHED 512
#define CACHE_LINE 64

typedef struct {
  ProfpipeCell *cells;
  gint64 *integers;
  guint *counts;
  gboolean is_ready;
} Batch;

struct ProfpipeAhead {
  ProfpipeTable *table;
  const ProfpipeTableSource *source;
  guint32 batch_rows, n_batches;
  Batch batches[N_BATCHES];
  GThread *helpers[MOST_HELPERS];

  /* For the cursor's thread. */
  const Batch *held;
  guint32 first_held;

  pthread_mutex_t lock;
  pthread_cond_t changed;
  guint32 current, n_claimed;
};

static gint64
read_integer (const ProfpipeCell *cell)
{
  guint64 value = 0;
  gsize count = profpipe_read_digits (cell->data, &value);

  for (; count < MIN (cell->length, MOST_DIGITS) && profpipe_is_digit (cell->data[count]); count++)
    value = value * 10 + (guint64) (cell->data[count] - '0');
  return count == cell->length && count > 0 ? (gint64) value : PROFPIPE_NO_INTEGER;
}

static inline void
fetch (gconstpointer start, gsize size)
{
  for (gsize at = 0; at < MIN (size, MOST_FETCHED); at += CACHE_LINE)
    __builtin_prefetch ((const char *) start + at);
}

static void
fill (const ProfpipeAhead *self, Batch *batch, guint32 first)
{
  gsize width = self->source->n_places, size = 0;
  /* A row ends at its line end, and whole blocks are scanned faster than a row's last bytes. */
  const char *text = profpipe_input_get_data (self->source->input, &size);

  for (gsize i = 0; i < MIN (self->batch_rows, self->table->n_rows - first); i++) {
    const ProfpipeTableRow *row = &self->table->rows[first + i];
    ProfpipeCell *cells = batch->cells + i * width;

    /* The cursor's core has read these lines last. */
    if (i + ROWS_FETCHED < self->batch_rows) {
      fetch (cells + ROWS_FETCHED * width, width * sizeof *cells);
      fetch (batch->integers + (i + ROWS_FETCHED) * width, width * sizeof (gint64));
    }

    gsize count = profpipe_cells_scan (cells, width, row->data, text + size,
                                       self->source->separator, row->quotes);

    batch->counts[i] = (guint) count;
    for (gsize place = 0; place < count; place++)
      batch->integers[i * width + place] = read_integer (&cells[place]);
  }
}

/* Fills the next batch if there is room for it, and else waits for a change. The lock is held. */
static void
help (ProfpipeAhead *self)
{
  guint32 number = self->n_claimed;
  Batch *batch = &self->batches[number % N_BATCHES];

  if (number >= MIN (self->n_batches, self->current + N_BATCHES)) {
    pthread_cond_wait (&self->changed, &self->lock);
    return;
  }
  self->n_claimed++;
  pthread_mutex_unlock (&self->lock);
  fill (self, batch, number * self->batch_rows);
  pthread_mutex_lock (&self->lock);
  batch->is_ready = TRUE;
  pthread_cond_broadcast (&self->changed);
}

static gpointer
run_helper (gpointer data)
{
  ProfpipeAhead *self = data;

  pthread_mutex_lock (&self->lock);
  while (self->n_claimed < self->n_batches)
    help (self);
  pthread_mutex_unlock (&self->lock);
  return NULL;
}

ProfpipeAhead *
profpipe_ahead_new (ProfpipeTable *table)
{
  const ProfpipeTableSource *source = table->sources->len == 1 ? table->sources->pdata[0] : NULL;

  if (source == NULL || source->input == NULL)
    return NULL;

  guint jobs = profpipe_reporter_get_jobs (profpipe_input_get_reporter (source->input));
  guint32 batch_rows = BATCH_CELLS / source->n_places;
  if (jobs < 2 || batch_rows == 0 || table->n_rows / batch_rows < N_BATCHES)
    return NULL;

  ProfpipeAhead *self = g_new0 (ProfpipeAhead, 1);
  self->table = table;
  self->source = source;
  self->batch_rows = batch_rows;
  self->n_batches = (table->n_rows - 1) / batch_rows + 1;
  for (gsize i = 0; i < N_BATCHES; i++)
    self->batches[i] = (Batch){ g_new (ProfpipeCell, BATCH_CELLS), g_new (gint64, BATCH_CELLS),
                                g_new (guint, batch_rows), FALSE };
  pthread_mutex_init (&self->lock, NULL);
  pthread_cond_init (&self->changed, NULL);
  for (guint i = 0; i < MIN (jobs - 1, MOST_HELPERS); i++)
    self->helpers[i] = g_thread_try_new ("profpipe-split", run_helper, self, NULL);
  return self;
}

void
profpipe_ahead_free (ProfpipeAhead *self)
{
  pthread_mutex_lock (&self->lock);
  self->n_batches = 0;
  pthread_cond_broadcast (&self->changed);
  pthread_mutex_unlock (&self->lock);
  for (gsize i = 0; i < MOST_HELPERS; i++)
    if (self->helpers[i] != NULL)
      g_thread_join (self->helpers[i]);

  for (gsize i = 0; i < N_BATCHES; i++) {
    g_free (self->batches[i].cells);
    g_free (self->batches[i].integers);
    g_free (self->batches[i].counts);
  }
  pthread_mutex_destroy (&self->lock);
  pthread_cond_destroy (&self->changed);
  g_free (self);
}

static void
hold_next (ProfpipeAhead *self)
{
  pthread_mutex_lock (&self->lock);
  if (self->held != NULL) {
    self->batches[self->current++ % N_BATCHES].is_ready = FALSE;
    pthread_cond_broadcast (&self->changed);
  }
  self->held = &self->batches[self->current % N_BATCHES];
  self->first_held = self->current * self->batch_rows;
  while (!self->held->is_ready)
    help (self);
  pthread_mutex_unlock (&self->lock);
}

gboolean
profpipe_ahead_get (ProfpipeAhead *self, guint32 row, ProfpipeSplitRow *split)
{
  if (self->held == NULL)
    hold_next (self);
  if (row < self->first_held || row - self->first_held >= 2 * self->batch_rows)
    return FALSE;
  if (row - self->first_held >= self->batch_rows)
    hold_next (self);

  /* Another core has read the text, so it is not in this one's cache. */
  if (row + ROWS_FETCHED < self->table->n_rows) {
    const ProfpipeTableRow *soon = &self->table->rows[row + ROWS_FETCHED];

    for (gsize at = 0; at < MIN (soon->length, MOST_FETCHED); at += CACHE_LINE)
      __builtin_prefetch (soon->data + at);
  }

  gsize place = row - self->first_held, first = place * self->source->n_places;
  const char *integers = (const char *) (self->held->integers + first);
  gsize size = self->source->n_places * sizeof (gint64);

  for (gsize at = 0; at < MIN (size, MOST_FETCHED); at += CACHE_LINE)
    __builtin_prefetch (integers + ROWS_FETCHED * size + at);
  *split = (ProfpipeSplitRow){ self->held->cells + first, self->held->integers + first,
                               self->held->counts[place] };
  return TRUE;
}
