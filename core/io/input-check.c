/* SPDX-License-Identifier: Apache-2.0 */

/* Finds the bytes of a text that are no text: zeros, and those that are not UTF-8. */

#include "io/bytes-private.h"
#include "io/input-private.h"
#include "io/relay-private.h"

#define PIECE_SIZE ((gsize) 2 << 20)

/* Returns the first zero byte or byte past ASCII, or `end`. The padding lets it read beyond. */
static const char *
skip_ascii (const char *at, const char *end)
{
  typedef signed char Block __attribute__ ((vector_size (PROFPIPE_BLOCK)));

  for (; at < end; at += 4 * sizeof (Block)) {
    Block blocks[4];
    guint64 halves[2];

    memcpy (blocks, at, sizeof blocks);
    Block odd = (blocks[0] <= 0) | (blocks[1] <= 0) | (blocks[2] <= 0) | (blocks[3] <= 0);
    memcpy (halves, &odd, sizeof halves);
    if ((halves[0] | halves[1]) != 0)
      break;
  }
  while (at < end && (signed char) *at > 0)
    at++;
  return MIN (at, end);
}

typedef struct {
  const char *begin, *end;
  const char *stops[PROFPIPE_RELAY_SLOTS];
  gsize n_slots;
  const char *found;
} Search;

static const char *
get_piece (const Search *self, gsize number)
{
  return self->begin + MIN (number * PIECE_SIZE, (gsize) (self->end - self->begin));
}

static gboolean
has_piece (gpointer data, gsize number)
{
  return get_piece (data, number) < ((const Search *) data)->end;
}

static void
search_piece (gpointer data, gsize number)
{
  Search *self = data;

  self->stops[number % self->n_slots] =
      skip_ascii (get_piece (self, number), get_piece (self, number + 1));
}

static gboolean
is_all_ascii (gpointer data, gsize number)
{
  Search *self = data;

  self->found = self->stops[number % self->n_slots];
  return self->found == get_piece (self, number + 1);
}

/* Most files are all ASCII, and this is their first reading, so it pays to use all threads. */
static const char *
skip_first_ascii (ProfpipeInput *input, const char *begin, const char *end)
{
  static const ProfpipeRelay relay = { has_piece, is_all_ascii, search_piece, NULL };
  gsize jobs = profpipe_reporter_get_jobs (profpipe_input_get_reporter (input));
  Search search = { begin, end, .found = begin };

  search.n_slots = profpipe_relay_count_slots (MIN (jobs, (gsize) (end - begin) / PIECE_SIZE));
  profpipe_relay_run (&relay, &search, search.n_slots);
  return search.found;
}

/* Zeros on one line count as one hole. Returns the end of that line. */
static const char *
report_hole (ProfpipeInput *self, const char *hole, const char *end)
{
  const char *at = hole;
  gsize n_zeros = 0;

  for (; at < end && *at != '\n' && *at != '\r'; at++)
    n_zeros += *at == '\0';
  profpipe_input_report (
      self, PROFPIPE_SEVERITY_DAMAGE, hole,
      "%zu zero bytes stand in place of text, as after a crash or in UTF-16 without a "
      "byte-order mark; the line is left out",
      n_zeros);
  return at;
}

void
profpipe_input_check_text (ProfpipeInput *self, gboolean strict)
{
  g_return_if_fail (PROFPIPE_IS_INPUT (self));

  gsize size = 0;
  const char *data = profpipe_input_get_data (self, &size);
  const char *end = data + size;
  gboolean told = FALSE;

  if (!profpipe_input_begin_check (self))
    return;
  for (const char *at = skip_first_ascii (self, data, end); (at = skip_ascii (at, end)) < end;) {
    if (*at == '\0') {
      at = report_hole (self, at, end);
      continue;
    }

    gsize length = profpipe_utf8_length (at, end);
    if (length == 0 && !told)
      profpipe_input_report (self, strict ? PROFPIPE_SEVERITY_DAMAGE : PROFPIPE_SEVERITY_GAP, at,
                             PROFPIPE_NOT_UTF8 ", so names that differ only in them count as one; "
                                               "save the file as UTF-8");
    told |= length == 0;
    at += MAX (length, 1);
  }
}

GHashTable *
profpipe_bad_names_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

void
profpipe_input_note_bad_name (ProfpipeInput *self, GHashTable *names, const char *string,
                              gsize length)
{
  char *name = profpipe_json_dup_text (string, length);
  char *bytes = g_strndup (string, length);
  const char *other = g_hash_table_lookup (names, name);

  if (other != NULL && strcmp (other, bytes) != 0)
    profpipe_input_report (self, PROFPIPE_SEVERITY_DAMAGE, string,
                           PROFPIPE_NOT_UTF8
                           ", so this name and another count as one; save the file as UTF-8");
  g_hash_table_insert (names, name, bytes);
}

void
profpipe_input_check_json (ProfpipeInput *self)
{
  gsize size = 0;
  const char *data = profpipe_input_get_data (self, &size);
  const char *end = data + size;
  g_autoptr (GHashTable) names = profpipe_bad_names_new ();

  if (!profpipe_input_begin_check (self))
    return;
  for (const char *at = skip_first_ascii (self, data, end); (at = skip_ascii (at, end)) < end;) {
    gsize length = *at == '\0' ? 1 : profpipe_utf8_length (at, end);
    const char *open = at;

    if (length > 0) {
      at += length;
      continue;
    }
    if (g_hash_table_size (names) == 0)
      profpipe_input_report (self, PROFPIPE_SEVERITY_GAP, at, PROFPIPE_NOT_UTF8);
    while (open > data && *open != '"')
      open--;
    at += strcspn (at, "\"");
    if (*at != '"')
      return;
    profpipe_input_note_bad_name (self, names, open, (gsize) (++at - open));
  }
}
