/* SPDX-License-Identifier: Apache-2.0 */
#include "io/trace-stencils-private.h"

#define GUESS_BITS 16
#define MOST_GUESSES 8
#define MOST_TEXT ((gsize) 4 << 20)
#define LONGEST_EVENT ((gsize) 16 << 10)
/* Beyond so many, stencils are made only while they come to use. */
#define TRIED_STENCILS 2048
#define FETCHED 384
#define CACHE_LINE 64

/* The bytes that stand for a digit in a stencil's text, where no valid JSON has them. */
enum {
  ANY_DIGIT,
  LEADING_DIGIT, /* from 1 to 9 */
};

struct ProfpipeStencils {
  ProfpipeStencil **all; /* the first is NULL */
  guint32 length;
  guint16 *slots; /* places in `all`, by a hash of their text */
  gsize size, n_matches;
  GString *scratch;

  guint64 history; /* a hash of the last eight events, in which each moves up by a byte */
  guint16 last;
  guint16 *first_asked, *last_asked; /* of the guesses for the current event */
  guint16 guesses[1 << GUESS_BITS];
};

ProfpipeStencils *
profpipe_stencils_new (void)
{
  ProfpipeStencils *self = profpipe_storage_new (ProfpipeStencils, 1);

  self->scratch = g_string_new (NULL);
  self->slots = profpipe_storage_new (guint16, G_MAXUINT16 + 1);
  profpipe_storage_append (self->all, self->length, NULL);
  return self;
}

void
profpipe_stencils_free (ProfpipeStencils *self)
{
  for (guint32 i = 0; i < self->length; i++)
    profpipe_storage_free (self->all[i]);
  profpipe_storage_free ((gpointer) self->all);
  profpipe_storage_free (self->slots);
  g_string_free (self->scratch, TRUE);
  profpipe_storage_free (self);
}

gboolean
profpipe_stencils_are_full (const ProfpipeStencils *self)
{
  return self->size > MOST_TEXT || self->length > G_MAXUINT16 / 2;
}

PROFPIPE_INLINE char *
get_text (ProfpipeStencil *stencil)
{
  return (char *) (stencil->numbers + stencil->n_numbers);
}

PROFPIPE_INLINE guint16 *
find_guess (ProfpipeStencils *self, guint64 key)
{
  return &self->guesses[key * 0x9e3779b97f4a7c15U >> (64 - GUESS_BITS)];
}

/* The lengths of an event's numbers say little of what follows it. */
PROFPIPE_INLINE guint64
extend_history (const ProfpipeStencils *self, guint16 place)
{
  const ProfpipePieceRow *row = &self->all[place]->row;
  guint64 kind = row->name ^ (guint64) row->pattern << 20 ^ (guint64) row->thread << 40;

  return (self->history << 8) + (kind * 256 + (guchar) row->phase) * 0xd6e8feb86659fd93U;
}

PROFPIPE_INLINE void
settle (ProfpipeStencils *self, guint16 place)
{
  *self->first_asked = *self->last_asked = self->last = place;
  self->history = extend_history (self, place);
}

/* A trace has more stencils than a core's cache holds beside the text. */
PROFPIPE_INLINE void
fetch_successor (ProfpipeStencils *self, guint16 place)
{
  const char *next = (const char *) self->all[*find_guess (self, extend_history (self, place))];

  for (gsize at = 0; next != NULL && at < FETCHED; at += CACHE_LINE)
    __builtin_prefetch (next + at);
}

typedef guint8 Block __attribute__ ((vector_size (PROFPIPE_BLOCK)));

/* Returns the place of the first byte that does not fit, which may lie beyond `length`. The zeros
 * after the text fit nothing, so no block is read beyond its padding. */
PROFPIPE_INLINE gsize
count_fitting (const char *text, const char *model, gsize length)
{
  for (gsize count = 0; count < length; count += PROFPIPE_BLOCK) {
    Block found, wanted;

    memcpy (&found, text + count, sizeof found);
    memcpy (&wanted, model + count, sizeof wanted);

    Block is_hole = (Block) (wanted <= LEADING_DIGIT);
    Block is_digit = (Block) (found - wanted - '0' <= 9 - wanted);
    Block fits = (is_hole & is_digit) | (~is_hole & (Block) (found == wanted));
    guint64 mask = profpipe_block_mask_clear ((const char *) &fits);
    if (mask != 0)
      return count + profpipe_mask_first (mask);
  }
  return length;
}

const ProfpipeStencil *
profpipe_stencils_match (ProfpipeStencils *self, const char *at)
{
  self->first_asked = self->last_asked = find_guess (self, self->history);

  guint16 place = *self->first_asked != 0 ? *self->first_asked : self->last;
  for (guint i = 0; i < MOST_GUESSES && place != 0; i++, place = *self->last_asked) {
    ProfpipeStencil *stencil = self->all[place];

    fetch_successor (self, place);

    gsize count = count_fitting (at, get_text (stencil), stencil->row.length);
    if (count >= stencil->row.length) {
      settle (self, place);
      self->n_matches++;
      return stencil;
    }

    /* With which digit a number goes on is chance. */
    gboolean is_longer = count > 0 && (guchar) get_text (stencil)[count - 1] <= LEADING_DIGIT &&
                         profpipe_is_digit (at[count]);
    self->last_asked =
        find_guess (self, (count << 8 | (is_longer ? '0' : (guchar) at[count])) << 16 | place);
  }
  return NULL;
}

/* Marks a value's digits in `text`. Those of an escape or an object must stay as they are. */
static ProfpipeHole
make_hole (char *text, const char *event, ProfpipeSpan value)
{
  if (value.data == NULL)
    return (ProfpipeHole){ 0 };

  ProfpipeHole hole = { (guint16) (value.data - event), (guint16) value.length };
  if (*value.data == '{' || *value.data == '[' || memchr (value.data, '\\', value.length) != NULL)
    return hole;
  for (gsize i = 0, first = *value.data == '-'; i < value.length; i++)
    if (profpipe_is_digit (value.data[i]))
      text[hole.offset + i] =
          i == first && profpipe_is_digit (value.data[i + 1]) ? LEADING_DIGIT : ANY_DIGIT;
  return hole;
}

static guint16 *
find_slot (const ProfpipeStencils *self, const char *text, gsize length)
{
  for (guint16 at = (guint16) profpipe_hash_text (text, length);; at++) {
    ProfpipeStencil *known = self->all[self->slots[at]];

    if (known == NULL ||
        (known->row.length == length && memcmp (get_text (known), text, length) == 0))
      return &self->slots[at];
  }
}

void
profpipe_stencils_learn (ProfpipeStencils *self, const ProfpipePieceRow *row,
                         const ProfpipeRecord *record, const ProfpipeNumbers *numbers)
{
  if (row->length > LONGEST_EVENT || profpipe_stencils_are_full (self) ||
      self->length > TRIED_STENCILS + self->n_matches)
    return;

  char *text = memcpy (profpipe_reserve (self->scratch, row->length), row->data, row->length);
  ProfpipeHole holes[PROFPIPE_MOST_NUMBERS];
  ProfpipeStencil head = {
    .row = *row,
    .start = make_hole (text, row->data, record->start),
    .duration = make_hole (text, row->data, record->duration),
    .id = make_hole (text, row->data, record->id),
    .n_numbers = (guint32) numbers->length,
  };
  for (gsize i = 0; i < numbers->length; i++)
    holes[i] = make_hole (text, row->data, numbers->all[i]);

  guint16 *slot = find_slot (self, text, row->length);
  if (*slot == 0) {
    gsize size = sizeof head + numbers->length * sizeof *holes + row->length + PROFPIPE_BLOCK;
    ProfpipeStencil *stencil = profpipe_storage_allocate (1, size);

    *stencil = head;
    memcpy (stencil->numbers, holes, numbers->length * sizeof *holes);
    memcpy (get_text (stencil), text, row->length);
    *slot = (guint16) self->length;
    profpipe_storage_append (self->all, self->length, stencil);
    self->size += size;
  }
  settle (self, *slot);
}
