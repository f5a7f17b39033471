/* SPDX-License-Identifier: Apache-2.0 */
/* One sweep over the intervals that the findings on a device claim. */
#include "model/claims-private.h"

#include "model/findings-private.h"
#include "model/timeline-private.h"

typedef struct {
  gint64 end;
  ProfpipeClaim *claim;
} Piece;

static int
compare_pieces (gconstpointer a, gconstpointer b, gpointer unused)
{
  return PROFPIPE_COMPARE (((const Piece *) a)->claim, ((const Piece *) b)->claim);
}

/* The piece that keeps a moment, or NULL. Those that have ended go once they are in front. */
static const Piece *
find_keeper (GSequence *open, gint64 time)
{
  while (!g_sequence_is_empty (open)) {
    GSequenceIter *first = g_sequence_get_begin_iter (open);
    const Piece *piece = g_sequence_get (first);

    if (piece->end > time)
      return piece;
    g_sequence_remove (first);
  }
  return NULL;
}

static void
advance (GSequence *open, gint64 time, gint64 until)
{
  for (const Piece *keeper; time < until && (keeper = find_keeper (open, time)) != NULL;) {
    keeper->claim->kept += MIN (keeper->end, until) - time;
    time = MIN (keeper->end, until);
  }
}

static void
note_clash (ProfpipeClaim *one, ProfpipeClaim *other)
{
  ProfpipeClaim *winner = MIN (one, other), *loser = MAX (one, other);

  if (loser->winner == NULL)
    loser->winner = winner->finding->id;
}

void
profpipe_claims_divide (ProfpipeClaim *claims, guint n_claims)
{
  gsize n_pieces = 0, n_bounds = 0;

  for (guint i = 0; i < n_claims; i++) {
    profpipe_intervals_get_bounds (claims[i].finding->claim, &n_bounds);
    n_pieces += n_bounds / 2;
  }

  profpipe_autostorage gint64 *starts = profpipe_storage_new (gint64, n_pieces);
  profpipe_autostorage Piece *pieces = profpipe_storage_new (Piece, n_pieces);
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, n_pieces);
  for (guint32 i = 0, place = 0; i < n_claims; i++) {
    const gint64 *bounds = profpipe_intervals_get_bounds (claims[i].finding->claim, &n_bounds);

    for (gsize j = 0; j < n_bounds; j += 2, place++) {
      starts[place] = bounds[j];
      pieces[place] = (Piece){ bounds[j + 1], &claims[i] };
      order[place] = place;
    }
  }
  profpipe_sort_rows (order, n_pieces, starts);

  g_autoptr (GSequence) open = g_sequence_new (NULL);
  for (gsize i = 0; i < n_pieces; i++) {
    gint64 start = starts[order[i]], next = i + 1 < n_pieces ? starts[order[i + 1]] : G_MAXINT64;
    Piece *piece = &pieces[order[i]];
    const Piece *keeper = find_keeper (open, start);

    if (keeper == NULL && piece->end <= next) {
      piece->claim->kept += piece->end - start;
      continue;
    }
    if (keeper != NULL)
      note_clash (keeper->claim, piece->claim);
    g_sequence_insert_sorted (open, piece, compare_pieces, NULL);
    advance (open, start, next);
  }
}
