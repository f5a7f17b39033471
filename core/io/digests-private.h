/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* What stands for the events' text when a gzipped trace is scanned without keeping it.
 *
 * Events differ mostly in the numbers among their arguments. So an event's arguments are kept as a
 * pattern, in which those numbers are 0 and which thousands share, and the numbers' own text. That
 * answers any question for one argument. Whoever asks for a whole record gets it from a scratch
 * file, which is inflated at that moment unless it was written on the way; but see replay.c. */

#include "io/bytes-private.h"

/* Any further ones stay in the pattern. */
#define PROFPIPE_MOST_NUMBERS 24

typedef struct {
  ProfpipeSpan all[PROFPIPE_MOST_NUMBERS];
  gsize length;
} ProfpipeNumbers;

#define PROFPIPE_TYPE_DIGESTS (profpipe_digests_get_type ())
G_DECLARE_FINAL_TYPE (ProfpipeDigests, profpipe_digests, PROFPIPE, DIGESTS, GObject)

typedef struct ProfpipePattern ProfpipePattern;

typedef struct __attribute__ ((packed)) {
  const ProfpipePattern *pattern;
  guint64 offset : 63; /* of the record, in the inflated text */
  guint64 is_paired : 1;
  char numbers[]; /* each with a comma after it */
} ProfpipeDigest;

ProfpipeDigests *profpipe_digests_new (GBytes *stored);

/* `text` is a JSON object, or empty for an event without arguments. */
const ProfpipePattern *profpipe_digests_add_pattern (ProfpipeDigests *self, const char *text,
                                                     gsize length);

/* Returns a lasting copy of some digests. */
char *profpipe_digests_keep (ProfpipeDigests *self, const char *data, gsize size);

/* As profpipe_storage_find_next_page(). */
gpointer profpipe_digests_find_next_page (ProfpipeDigests *self);

/* The records lie in the first `size` bytes of the text. `text`, which is taken, may be NULL. */
void profpipe_digests_set_text (ProfpipeDigests *self, GBytes *text, gsize size);

#define PROFPIPE_DIGESTS_CHANGED "a gzipped trace was changed while it was being read"

/* These are thread-safe. The first gives the gzip data, or NULL if its text was kept on the way. */
GBytes *profpipe_digest_get_stored (const ProfpipeDigest *digest);
const char *profpipe_digest_get_record (const ProfpipeDigest *digest);
/* Room for the segment's own use, which all digests of one pattern share. It is zeros at first. */
const char **profpipe_digest_obtain_notes (const ProfpipeDigest *digest, gsize n_notes);
/* Whether the argument is one of the digest's own numbers. */
gboolean profpipe_digest_has_number (const ProfpipeDigest *digest, const char *key);
/* FALSE if the argument is surely absent, empty or no string. */
gboolean profpipe_digest_may_hold_text (const ProfpipeDigest *digest, const char *key);
const char *profpipe_digest_find_argument (const ProfpipeDigest *digest, const char *key,
                                           gsize *length);
