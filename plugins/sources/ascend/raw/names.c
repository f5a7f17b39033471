/* SPDX-License-Identifier: Apache-2.0 */
#include "names.h"

#include <string.h>

static guint32
add_text (RawNames *self, const char *text, gssize length)
{
  g_ptr_array_add (self->texts, g_string_chunk_insert_len (self->chunk, text, length));
  return self->texts->len - 1;
}

static guint32
add_digits (RawNames *self, guint64 number)
{
  g_autofree char *digits = g_strdup_printf ("%" G_GUINT64_FORMAT, number);

  return add_text (self, digits, -1);
}

/* A line is `hash:text` or `level_type:text`. */
static gboolean
add_entry (RawNames *self, RawMap *map, const char *line, gsize length)
{
  char *end = NULL;
  guint64 key = g_ascii_strtoull (line, &end, 10);

  if (!g_ascii_isdigit (*line) || memchr (line, '\0', length) != NULL)
    return FALSE;
  if (map == &self->types) {
    if (*end != '_' || !g_ascii_isdigit (end[1]))
      return FALSE;
    key = raw_pair ((guint32) key, (guint32) g_ascii_strtoull (end + 1, &end, 10));
  }
  if (*end != ':')
    return FALSE;
  *raw_map_at (map, key) = add_text (self, end + 1, line + length - end - 1);
  return TRUE;
}

static void
load_dictionary (RawNames *self, RawFolder *host, const char *kind, RawMap *map)
{
  g_autoptr (GString) text = raw_folder_load_text (host, kind);
  gsize n_broken = 0;

  for (const char *line = text->str, *end = NULL;
       (end = memchr (line, '\n', text->str + text->len - line)) != NULL; line = end + 1) {
    gsize length = end - line - (end > line && end[-1] == '\r');

    /* A text may have several lines, of which only the first names anything. */
    if (length > 0 && !add_entry (self, map, line, length))
      n_broken += !g_utf8_validate_len (line, length, NULL);
  }
  raw_folder_report_faults (host, kind, n_broken, "are no text");
}

RawNames *
raw_names_new (RawFolder *host)
{
  RawNames *self = g_new0 (RawNames, 1);

  self->chunk = g_string_chunk_new (1 << 16);
  self->texts = g_ptr_array_new ();
  *raw_map_at (&self->hashes, 0) = add_digits (self, 0);
  load_dictionary (self, host, "additional.hash_dic", &self->hashes);
  self->has_hashes = self->hashes.length > 1;
  load_dictionary (self, host, "additional.type_info_dic", &self->types);
  return self;
}

void
raw_names_free (RawNames *self)
{
  g_string_chunk_free (self->chunk);
  g_ptr_array_unref (self->texts);
  raw_map_clear (&self->hashes);
  raw_map_clear (&self->types);
  raw_map_clear (&self->words);
  g_free (self);
}

const char *
raw_names_find_hash (RawNames *self, guint64 hash)
{
  guint32 *place = raw_map_at (&self->hashes, hash);

  if (*place == PROFPIPE_NONE)
    *place = add_digits (self, hash);
  return self->texts->pdata[*place];
}

const char *
raw_names_get_hash (RawNames *self, guint64 hash)
{
  guint before = self->texts->len;
  const char *text = raw_names_find_hash (self, hash);

  self->n_unknown += self->texts->len - before;
  return text;
}

static guint32
add_word (RawNames *self, RawEnum list, guint32 value)
{
  g_autofree char *word = raw_enum_dup_word (list, value);

  return word != NULL ? add_text (self, word, -1) : add_digits (self, value);
}

const char *
raw_names_get_type (RawNames *self, guint16 level, guint32 type)
{
  guint32 *place = raw_map_at (&self->types, raw_pair (level, type));

  /* Without its type a kernel would not count as one, so the usual numbers stand in. */
  if (*place == PROFPIPE_NONE)
    *place = level == RAW_LEVEL_RUNTIME ? add_word (self, RAW_ENUM_RUNTIME_TASK, type)
                                        : add_digits (self, type);
  return self->texts->pdata[*place];
}

const char *
raw_names_get_word (RawNames *self, RawEnum list, guint32 value)
{
  guint32 *place = raw_map_at (&self->words, raw_pair (list, value));

  if (*place == PROFPIPE_NONE)
    *place = add_word (self, list, value);
  return self->texts->pdata[*place];
}
