/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

guint32 profpipe_hash_text (const char *text, gsize length);

/* One of 64 bits for a key, by which a set of keys can tell quickly of most that it lacks. */
static inline guint64
profpipe_mark_key (const char *key, gsize length)
{
  return (guint64) 1 << (length > 0 ? length * 5 + (guchar) key[0] : 0) % 64;
}

/* A pool of interned byte strings. Ids count from 0, which is the empty string. */
typedef struct _ProfpipeStrings ProfpipeStrings;

ProfpipeStrings *profpipe_strings_new (void);
ProfpipeStrings *profpipe_strings_ref (ProfpipeStrings *self);
void profpipe_strings_unref (ProfpipeStrings *self);

/* Returns PROFPIPE_NONE for a string that the pool lacks. */
guint32 profpipe_strings_find (const ProfpipeStrings *self, const char *text, gsize length);
guint32 profpipe_strings_intern (ProfpipeStrings *self, const char *text, gsize length);

/* Interns text in which each byte that is not UTF-8, or is a NUL, has become U+FFFD. */
guint32 profpipe_strings_intern_valid (ProfpipeStrings *self, const char *text, gssize length);

/* Keeps a text for as long as the pool, without giving it an id. */
const char *profpipe_strings_copy (ProfpipeStrings *self, const char *text, gsize length);

/* The text ends with a NUL and never moves. `length` may be NULL. */
const char *profpipe_strings_get (const ProfpipeStrings *self, guint32 id, gsize *length);
guint32 profpipe_strings_get_length (const ProfpipeStrings *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ProfpipeStrings, profpipe_strings_unref)
