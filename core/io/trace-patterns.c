/* SPDX-License-Identifier: Apache-2.0 */
#include "io/trace-patterns-private.h"

#include "model/strings-private.h"

#define GUESS_BITS 15
#define MOST_TEXT ((gsize) 1 << 20)

typedef struct {
  const char *text;
  const ProfpipePattern *stored;
  guint32 length;
  guint32 first_hole, n_holes;
} Known;

struct ProfpipePatterns {
  ProfpipeStrings *texts;
  Known *known;   /* by the id of their text */
  guint32 *holes; /* the places of the numbers in the texts */
  guint32 n_known, n_holes;
  gsize text_size;
  guint16 guesses[1 << GUESS_BITS];
  GString *scratch;

  /* Of the arguments that were scanned last. */
  guint32 id;        /* 0 if no guess was right */
  guint64 history;   /* the last four ids */
  guint16 *asked[3]; /* the guesses from those, from the last one, and from the name alone */
  ProfpipeNumbers numbers;
};

ProfpipePatterns *
profpipe_patterns_new (void)
{
  ProfpipePatterns *self = g_new0 (ProfpipePatterns, 1);

  self->texts = profpipe_strings_new ();
  self->scratch = g_string_new (NULL);
  profpipe_storage_append (self->known, self->n_known, (Known){ .text = "" });
  return self;
}

void
profpipe_patterns_free (ProfpipePatterns *self)
{
  profpipe_strings_unref (self->texts);
  profpipe_storage_free (self->known);
  profpipe_storage_free (self->holes);
  g_string_free (self->scratch, TRUE);
  g_free (self);
}

gboolean
profpipe_patterns_are_full (const ProfpipePatterns *self)
{
  return self->text_size > MOST_TEXT;
}

PROFPIPE_INLINE gboolean
begins_number (char byte)
{
  return profpipe_is_digit (byte) || byte == '-';
}

/* Returns the end of the text at `at`, if that has the pattern. */
static const char *
match (ProfpipePatterns *self, guint32 id, const char *at, const char *end)
{
  const Known *known = &self->known[id];
  ProfpipeJsonScan scan = { .end = end };
  guint32 done = 0;

  for (guint32 i = 0;; i++) {
    gsize length = (i < known->n_holes ? self->holes[known->first_hole + i] : known->length) - done;

    if (length > (gsize) (end - at) || !profpipe_bytes_equal (at, known->text + done, length))
      return NULL;
    at += length;
    if (i == known->n_holes)
      break;

    const char *number = at;
    if (!begins_number (*at) || (at = profpipe_json_scan_scalar (&scan, at, TRUE)) == NULL ||
        scan.lax)
      return NULL;
    self->numbers.all[i] = (ProfpipeSpan){ number, (gsize) (at - number) };
    done += (guint32) length + 1;
  }
  self->id = id;
  self->numbers.length = known->n_holes;
  return at;
}

static const char *
scan_object (ProfpipePatterns *self, ProfpipeJsonScan *scan, const char *at)
{
  self->id = 0;
  self->numbers.length = 0;
  at = profpipe_json_skip_space (scan, at + 1, TRUE);
  if (*at == '}')
    return at + 1;

  for (;;) {
    const char *key_end = NULL;
    const char *value = profpipe_json_scan_key (scan, at, &key_end, TRUE);
    if (G_UNLIKELY (value == NULL))
      return NULL;

    at = *value == '{' || *value == '[' ? profpipe_json_scan_nested (scan, value, 1, TRUE)
                                        : profpipe_json_scan_scalar (scan, value, TRUE);
    if (G_UNLIKELY (at == NULL))
      return NULL;
    if (begins_number (*value) && self->numbers.length < PROFPIPE_MOST_NUMBERS)
      self->numbers.all[self->numbers.length++] = (ProfpipeSpan){ value, (gsize) (at - value) };

    at = profpipe_json_skip_space (scan, at, TRUE);
    if (*at != ',')
      return *at == '}' ? at + 1 : NULL;
    at = profpipe_json_skip_space (scan, at + 1, TRUE);
  }
}

PROFPIPE_INLINE guint16 *
find_guess (ProfpipePatterns *self, guint64 key)
{
  return &self->guesses[key * 0x9e3779b97f4a7c15U >> (64 - GUESS_BITS)];
}

const char *
profpipe_patterns_scan (ProfpipePatterns *self, ProfpipeJsonScan *scan, const char *at,
                        ProfpipeSpan name)
{
  guint64 key = name.length;
  const char *end = NULL;

  if (name.length >= 8)
    key += profpipe_read_le (name.data + name.length - 8, 8) +
           31 * profpipe_read_le (name.data + name.length / 2 - 4, 8);
  key ^= key >> 32;
  self->history = self->history << 16 | (guint16) self->id;
  self->asked[0] = find_guess (self, key ^ self->history * 0xd6e8feb86659fd93U);
  self->asked[1] = find_guess (self, key + ((guint64) self->id + 1) * 0x10001);
  self->asked[2] = find_guess (self, key);
  for (gsize i = 0; i < G_N_ELEMENTS (self->asked) && end == NULL; i++)
    if (*self->asked[i] != 0 && (i == 0 || *self->asked[i] != *self->asked[i - 1]))
      end = match (self, *self->asked[i], at, scan->end);
  return end != NULL ? end : scan_object (self, scan, at);
}

static guint32
learn (ProfpipePatterns *self, ProfpipeSpan arguments)
{
  char *text = profpipe_reserve (self->scratch, arguments.length), *to = text;
  const char *from = arguments.data;
  guint32 first_hole = self->n_holes;

  for (guint i = 0; i < self->numbers.length; i++) {
    to = mempcpy (to, from, (gsize) (self->numbers.all[i].data - from));
    profpipe_storage_append (self->holes, self->n_holes, (guint32) (to - text));
    *to++ = '0';
    from = self->numbers.all[i].data + self->numbers.all[i].length;
  }
  to = mempcpy (to, from, (gsize) (arguments.data + arguments.length - from));

  guint32 length = (guint32) (to - text), id = profpipe_strings_intern (self->texts, text, length);
  if (id < self->n_known) {
    self->n_holes = first_hole;
    return id;
  }
  profpipe_storage_append (self->known, self->n_known,
                           (Known){ profpipe_strings_get (self->texts, id, NULL), NULL, length,
                                    first_hole, (guint32) self->numbers.length });
  self->text_size += length;
  return id;
}

guint32
profpipe_patterns_take (ProfpipePatterns *self, ProfpipeSpan arguments)
{
  if (self->id == 0)
    self->id = learn (self, arguments);
  *self->asked[0] = *self->asked[1] = *self->asked[2] = self->id <= G_MAXUINT16 ? self->id : 0;
  return self->id;
}

const ProfpipeNumbers *
profpipe_patterns_get_numbers (const ProfpipePatterns *self)
{
  return &self->numbers;
}

const ProfpipePattern *
profpipe_patterns_store (ProfpipePatterns *self, guint32 id, ProfpipeDigests *digests)
{
  Known *known = &self->known[id];

  if (G_UNLIKELY (known->stored == NULL))
    known->stored = profpipe_digests_add_pattern (digests, known->text, known->length);
  return known->stored;
}
