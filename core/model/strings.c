/* SPDX-License-Identifier: Apache-2.0 */
#include "model/strings-private.h"

#include <string.h>

#include "model/storage-private.h"

typedef struct {
  const char *text;
  guint32 length;
  guint32 hash;
} Entry;

struct _ProfpipeStrings {
  ProfpipeArena texts;
  Entry *entries;
  guint32 n_entries;
  guint32 *slots; /* open addressing; an id plus 1, or 0 */
  gsize mask;
};

static inline guint64
mix (guint64 a, guint64 b)
{
  unsigned __int128 product =
      (unsigned __int128) (a ^ 0x9e3779b97f4a7c15U) * (b ^ 0xd6e8feb86659fd93U);
  return (guint64) product ^ (guint64) (product >> 64);
}

static inline guint32
hash_text (const char *text, gsize length)
{
  guint64 hash = length;

  if (length < 8) {
    for (gsize i = 0; i < length; i++)
      hash = hash << 8 | (guint8) text[i];
    return (guint32) mix (hash, 0);
  }
  gsize at = 0;
  for (; at + 16 < length; at += 16)
    hash = mix (profpipe_read_le (text + at, 8) ^ hash, profpipe_read_le (text + at + 8, 8));
  /* The last two words may overlap each other and what came before. */
  return (guint32) mix (profpipe_read_le (text + MIN (at, length - 8), 8) ^ hash,
                        profpipe_read_le (text + length - 8, 8));
}

guint32
profpipe_hash_text (const char *text, gsize length)
{
  return hash_text (text, length);
}

static inline guint32 *
find_slot (const ProfpipeStrings *self, const char *text, gsize length, guint32 hash)
{
  for (gsize at = hash & self->mask;; at = (at + 1) & self->mask) {
    if (self->slots[at] == 0)
      return &self->slots[at];
    const Entry *entry = &self->entries[self->slots[at] - 1];
    if (entry->hash == hash && entry->length == length && memcmp (entry->text, text, length) == 0)
      return &self->slots[at];
  }
}

static void
resize (ProfpipeStrings *self, gsize n_slots)
{
  profpipe_storage_free (self->slots);
  self->slots = profpipe_storage_new (guint32, n_slots);
  self->mask = n_slots - 1;
  for (guint32 id = 0; id < self->n_entries; id++) {
    gsize at = self->entries[id].hash & self->mask;
    while (self->slots[at] != 0)
      at = (at + 1) & self->mask;
    self->slots[at] = id + 1;
  }
}

ProfpipeStrings *
profpipe_strings_new (void)
{
  ProfpipeStrings *self = g_atomic_rc_box_new0 (ProfpipeStrings);

  self->entries = profpipe_storage_reserve (NULL, 32, sizeof (Entry));
  resize (self, 64);
  profpipe_strings_intern (self, "", 0);
  return self;
}

ProfpipeStrings *
profpipe_strings_ref (ProfpipeStrings *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  ProfpipeStrings *self = data;

  profpipe_arena_clear (&self->texts);
  profpipe_storage_free (self->entries);
  profpipe_storage_free (self->slots);
}

void
profpipe_strings_unref (ProfpipeStrings *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

guint32
profpipe_strings_find (const ProfpipeStrings *self, const char *text, gsize length)
{
  if (length == 0)
    return 0;
  return *find_slot (self, text, length, hash_text (text, length)) - 1;
}

guint32
profpipe_strings_intern (ProfpipeStrings *self, const char *text, gsize length)
{
  if (length == 0)
    text = "";

  guint32 hash = hash_text (text, length);
  guint32 *slot = find_slot (self, text, length, hash);
  if (*slot != 0)
    return *slot - 1;

  Entry entry = { profpipe_arena_copy (&self->texts, text, length), length, hash };
  profpipe_storage_append (self->entries, self->n_entries, entry);
  *slot = self->n_entries;
  if (self->n_entries > self->mask / 2)
    resize (self, (self->mask + 1) * 2);
  return self->n_entries - 1;
}

const char *
profpipe_strings_copy (ProfpipeStrings *self, const char *text, gsize length)
{
  return profpipe_arena_copy (&self->texts, text, length);
}

const char *
profpipe_strings_get (const ProfpipeStrings *self, guint32 id, gsize *length)
{
  const Entry *entry = &self->entries[id];

  if (length != NULL)
    *length = entry->length;
  return entry->text;
}

guint32
profpipe_strings_get_length (const ProfpipeStrings *self)
{
  return self->n_entries;
}

guint32
profpipe_strings_intern_valid (ProfpipeStrings *self, const char *text, gssize length)
{
  gsize size = length < 0 ? strlen (text) : (gsize) length;
  guint32 id = profpipe_strings_find (self, text, size);

  if (id != PROFPIPE_NONE)
    return id;
  if (g_utf8_validate_len (text, size, NULL))
    return profpipe_strings_intern (self, text, size);

  g_autofree char *valid = g_utf8_make_valid (text, (gssize) size);
  return profpipe_strings_intern (self, valid, strlen (valid));
}
