/* SPDX-License-Identifier: Apache-2.0 */

/* Loads a trace's array of events on several threads.
 *
 * The array is divided into pieces of one size. A thread guesses where a piece's first event begins
 * and scans from there. Pieces are stored in order, and one that does not begin exactly where the
 * last ended is scanned again from that place. */

#include "io/relay-private.h"
#include "io/trace-private.h"
#include "model/segment-private.h"

#define PIECES_PER_THREAD 4 /* fewer are not worth a thread */

typedef struct {
  ProfpipeSegment *segment;
  ProfpipeInput *input;
  const char *begin, *end;
  gboolean wrapped;
  gsize piece_size, n_pieces, n_slots;
  ProfpipePiece pieces[PROFPIPE_RELAY_SLOTS];

  /* For the thread that is storing. */
  const char *position;
  ProfpipeArrayState state;
  GError *error;
} Load;

static gboolean
has_piece (gpointer data, gsize number)
{
  return number < ((const Load *) data)->n_pieces;
}

static void
scan_from_guess (gpointer data, gsize number)
{
  Load *self = data;
  ProfpipePiece *piece = &self->pieces[number % self->n_slots];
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
store (gpointer data, gsize number)
{
  Load *self = data;
  ProfpipePiece *piece = &self->pieces[number % self->n_slots];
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
  profpipe_reporter_set_bytes (reporter, (gsize) (piece->next - self->begin),
                               (gsize) (self->end - self->begin));
  return profpipe_trace_store_piece (self->segment, self->input, piece, &self->error) &&
         self->state == PROFPIPE_ARRAY_OPEN;
}

gboolean
profpipe_trace_load_array (ProfpipeSegment *segment, ProfpipeInput *input, gboolean wrapped,
                           gsize piece_size, const char **position, ProfpipeArrayState *state,
                           GError **error)
{
  static const ProfpipeRelay relay = { has_piece, store, scan_from_guess, NULL };
  gsize jobs = profpipe_reporter_get_jobs (profpipe_input_get_reporter (input));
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

  load.n_slots = profpipe_relay_count_slots (MIN (jobs, load.n_pieces / PIECES_PER_THREAD));
  profpipe_relay_run (&relay, &load, load.n_slots);
  for (gsize i = 0; i < load.n_slots; i++)
    profpipe_piece_clear (&load.pieces[i]);
  *position = load.position;
  *state = load.state;
  if (load.error == NULL)
    return TRUE;
  g_propagate_error (error, load.error);
  return FALSE;
}
