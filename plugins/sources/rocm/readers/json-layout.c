/* SPDX-License-Identifier: Apache-2.0 */
#include "json-layout.h"

enum {
  MOST_PIECES = 64,
  MOST_DIGITS = 18,
  UNWANTED = -1,
};

/* Text that must be the same, and the number after it. The last piece has none. */
typedef struct {
  RocmJson text;
  int place; /* among the wanted values */
} Piece;

struct RocmJsonLayout {
  Piece pieces[MOST_PIECES];
  gsize n_pieces; /* 0 fits nothing */
  gsize n_wanted;
};

RocmJsonLayout *
rocm_json_layout_new (void)
{
  return g_new0 (RocmJsonLayout, 1);
}

void
rocm_json_layout_free (RocmJsonLayout *self)
{
  g_free (self);
}

/* GLib's looks each byte up in a table, which slows the whole reader by a twentieth. */
static inline gboolean
is_digit (char byte)
{
  return (guchar) (byte - '0') <= 9;
}

static int
find_place (const RocmJson *wanted, gsize n_wanted, const char *start, const char *end)
{
  for (gsize i = 0; i < n_wanted; i++)
    if (wanted[i].data == start && wanted[i].length == (gsize) (end - start))
      return (int) i;
  return UNWANTED;
}

void
rocm_json_layout_learn (RocmJsonLayout *self, RocmJson record, const RocmJson *wanted,
                        gsize n_wanted)
{
  const char *from = record.data, *end = record.data + record.length;
  gsize n_pieces = 0, n_unplaced = 0;

  self->n_pieces = 0;
  self->n_wanted = n_wanted;
  for (gsize i = 0; i < n_wanted; i++)
    n_unplaced += wanted[i].data != NULL;

  /* Such digits may also stand in a string, where others would do no harm. */
  for (const char *at = from + 1; at < end; at++) {
    if (!is_digit (*at) || (at[-1] != ':' && at[-1] != ' '))
      continue;
    if (n_pieces + 1 == MOST_PIECES)
      return;

    const char *number = at;
    while (at < end && is_digit (*at))
      at++;

    int place = find_place (wanted, n_wanted, number, at);
    self->pieces[n_pieces++] = (Piece){ { from, (gsize) (number - from) }, place };
    n_unplaced -= place != UNWANTED;
    from = at;
  }
  self->pieces[n_pieces++] = (Piece){ { from, (gsize) (end - from) }, UNWANTED };
  if (n_unplaced == 0)
    self->n_pieces = n_pieces;
}

gboolean
rocm_json_layout_read (const RocmJsonLayout *self, RocmJson record, gint64 *numbers)
{
  const char *at = record.data, *end = record.data + record.length;

  for (gsize i = 0; i < self->n_wanted; i++)
    numbers[i] = -1;
  for (gsize i = 0; i < self->n_pieces; i++) {
    const Piece *piece = &self->pieces[i];

    if ((gsize) (end - at) < piece->text.length ||
        memcmp (at, piece->text.data, piece->text.length) != 0)
      return FALSE;
    at += piece->text.length;
    if (i + 1 == self->n_pieces)
      return at == end;

    const char *start = at;
    guint64 number = 0;
    for (; at < end && is_digit (*at); at++)
      number = number * 10 + (guint64) (*at - '0');
    if (at == start || (piece->place != UNWANTED && at - start > MOST_DIGITS))
      return FALSE;
    if (piece->place != UNWANTED)
      numbers[piece->place] = (gint64) number;
  }
  return FALSE;
}
