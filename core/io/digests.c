/* SPDX-License-Identifier: Apache-2.0 */
#include "io/digests-private.h"

#include "io/content-private.h"
#include "model/storage-private.h"
#include "model/strings-private.h"

/* Places in a pattern's text. */
typedef struct {
  guint32 key, key_length;     /* without the quotes */
  guint32 value, value_length; /* for a number: which of the digest's it is, and 0 */
} Member;

struct ProfpipePattern {
  ProfpipeDigests *owner;
  const char *text;
  guint64 key_marks;  /* most questions are for keys that it lacks */
  guint64 text_marks; /* of the keys whose values are strings, and not empty */
  const char **notes;
  guint32 n_members;
  gboolean has_escapes; /* in some key */
  Member members[];
};

struct _ProfpipeDigests {
  GObject parent_instance;

  ProfpipeStrings *texts;
  ProfpipePattern **patterns; /* by the id of their text */
  gsize n_patterns;
  ProfpipeArena digests;

  GBytes *stored;
  gsize size;
  GBytes *text;
  gboolean was_kept;
  const char *data; /* of `text`; set once */
};

G_DEFINE_FINAL_TYPE (ProfpipeDigests, profpipe_digests, G_TYPE_OBJECT)

static void
profpipe_digests_finalize (GObject *object)
{
  ProfpipeDigests *self = PROFPIPE_DIGESTS (object);

  for (gsize i = 0; i < self->n_patterns; i++) {
    profpipe_storage_free ((gpointer) self->patterns[i]->notes);
    profpipe_storage_free (self->patterns[i]);
  }
  profpipe_storage_free ((gpointer) self->patterns);
  profpipe_strings_unref (self->texts);
  profpipe_arena_clear (&self->digests);
  g_bytes_unref (self->stored);
  g_bytes_unref (self->text);
  G_OBJECT_CLASS (profpipe_digests_parent_class)->finalize (object);
}

static void
profpipe_digests_class_init (ProfpipeDigestsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_digests_finalize;
}

static void
profpipe_digests_init (ProfpipeDigests *self)
{
  self->texts = profpipe_strings_new ();
}

ProfpipeDigests *
profpipe_digests_new (GBytes *stored)
{
  ProfpipeDigests *self = g_object_new (PROFPIPE_TYPE_DIGESTS, NULL);

  self->stored = g_bytes_ref (stored);
  return self;
}

static ProfpipePattern *
make_pattern (ProfpipeDigests *self, guint32 id)
{
  gsize length = 0, position = 0;
  const char *text = profpipe_strings_get (self->texts, id, &length);
  ProfpipePattern *pattern = profpipe_storage_allocate (1, sizeof *pattern + 4 * sizeof (Member));
  ProfpipeSpan key, value;
  guint32 n_numbers = 0;

  pattern->owner = self;
  pattern->text = text;
  while ((value.data = profpipe_json_next (text, length, &position, &key.data, &key.length,
                                           &value.length)) != NULL) {
    gboolean is_number = *value.data == '0' && n_numbers < PROFPIPE_MOST_NUMBERS;

    pattern = profpipe_storage_reserve (
        pattern, 1, sizeof *pattern + (pattern->n_members + 1) * sizeof (Member));
    pattern->members[pattern->n_members++] = (Member){
      .key = (guint32) (key.data + 1 - text),
      .key_length = (guint32) key.length - 2,
      .value = is_number ? n_numbers++ : (guint32) (value.data - text),
      .value_length = is_number ? 0 : (guint32) value.length,
    };
    pattern->key_marks |= profpipe_mark_key (key.data + 1, key.length - 2);
    if (*value.data == '"' && value.length > 2)
      pattern->text_marks |= profpipe_mark_key (key.data + 1, key.length - 2);
    pattern->has_escapes |= memchr (key.data, '\\', key.length) != NULL;
  }
  return pattern;
}

const ProfpipePattern *
profpipe_digests_add_pattern (ProfpipeDigests *self, const char *text, gsize length)
{
  guint32 id = profpipe_strings_intern (self->texts, text, length);

  while (self->n_patterns <= id)
    profpipe_storage_append (self->patterns, self->n_patterns,
                             make_pattern (self, (guint32) self->n_patterns));
  return self->patterns[id];
}

char *
profpipe_digests_keep (ProfpipeDigests *self, const char *data, gsize size)
{
  return profpipe_arena_copy (&self->digests, data, size);
}

gpointer
profpipe_digests_find_next_page (ProfpipeDigests *self)
{
  return profpipe_storage_find_next_page (self->digests.chunk, self->digests.used);
}

void
profpipe_digests_set_text (ProfpipeDigests *self, GBytes *text, gsize size)
{
  self->text = text;
  self->was_kept = text != NULL;
  self->size = size;
}

static const char *
inflate_text (ProfpipeDigests *self)
{
  ProfpipeDecoding decoding = { .mode = PROFPIPE_INPUT_BINARY, .wanted = self->size };
  g_autoptr (GError) error = NULL;

  if (self->text == NULL)
    self->text = profpipe_content_decode (self->stored, &decoding, &error);
  g_free (decoding.loss);
  if (self->text == NULL)
    profpipe_storage_give_up (error->message);
  if (g_bytes_get_size (self->text) < self->size)
    g_error (PROFPIPE_DIGESTS_CHANGED);
  return g_bytes_get_data (self->text, NULL);
}

GBytes *
profpipe_digest_get_stored (const ProfpipeDigest *digest)
{
  const ProfpipeDigests *self = digest->pattern->owner;

  return self->was_kept ? NULL : self->stored;
}

const char *
profpipe_digest_get_record (const ProfpipeDigest *digest)
{
  ProfpipeDigests *self = digest->pattern->owner;

  if (g_once_init_enter (&self->data))
    g_once_init_leave (&self->data, inflate_text (self));
  return self->data + digest->offset;
}

static gboolean
has_key (const ProfpipePattern *pattern, const Member *member, const char *key, gsize length)
{
  const char *own = pattern->text + member->key;

  if (G_LIKELY (!pattern->has_escapes))
    return member->key_length == length && profpipe_bytes_equal (own, key, length);

  g_autofree char *text = profpipe_json_dup_text (own - 1, member->key_length + 2);
  return strcmp (text, key) == 0;
}

static inline const char *
find_number (const char *numbers, guint32 place, gsize *length)
{
  for (const char *end = numbers;; numbers = ++end, place--) {
    while (*end != ',')
      end++;
    *length = (gsize) (end - numbers);
    if (place == 0)
      return numbers;
  }
}

gboolean
profpipe_digest_may_hold_text (const ProfpipeDigest *digest, const char *key)
{
  return digest->pattern->has_escapes ||
         (digest->pattern->text_marks & profpipe_mark_key (key, strlen (key))) != 0;
}

static inline const Member *
find_member (const ProfpipePattern *pattern, const char *key)
{
  gsize key_length = strlen (key);
  gboolean may_have =
      pattern->has_escapes || (pattern->key_marks & profpipe_mark_key (key, key_length));

  for (guint32 i = 0; may_have && i < pattern->n_members; i++)
    if (has_key (pattern, &pattern->members[i], key, key_length))
      return &pattern->members[i];
  return NULL;
}

const char *
profpipe_digest_find_argument (const ProfpipeDigest *digest, const char *key, gsize *length)
{
  const Member *member = find_member (digest->pattern, key);

  *length = member != NULL ? member->value_length : 0;
  if (member == NULL)
    return NULL;
  return *length > 0 ? digest->pattern->text + member->value
                     : find_number (digest->numbers, member->value, length);
}

gboolean
profpipe_digest_has_number (const ProfpipeDigest *digest, const char *key)
{
  const Member *member = find_member (digest->pattern, key);

  return member != NULL && member->value_length == 0;
}

const char **
profpipe_digest_obtain_notes (const ProfpipeDigest *digest, gsize n_notes)
{
  ProfpipePattern *pattern = (ProfpipePattern *) digest->pattern;

  if (g_once_init_enter (&pattern->notes))
    g_once_init_leave (&pattern->notes, profpipe_storage_new (const char *, n_notes));
  return pattern->notes;
}
