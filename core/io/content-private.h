/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* From a file to its content. PROFPIPE_INPUT_PADDING zeros follow every GBytes that is made here.
 * Errors leave the file's name to the caller. */

#include "io/inflater-private.h"
#include "io/input-private.h"

#define PROFPIPE_UTF8_MARK "\xef\xbb\xbf"

GBytes *profpipe_content_map_path (const char *path, GError **error);
GBytes *profpipe_content_map_descriptor (int descriptor, gsize size, GError **error);
GBytes *profpipe_content_copy (const char *data, gsize size);

#define PROFPIPE_SPILL_BUFFER ((gsize) 1 << 20)

/* Collects content of unknown size: on the heap while it is small, then in a file with no name. */
typedef struct {
  GString *buffer;
  int descriptor;
  gsize size;
} ProfpipeSpill;

void profpipe_spill_init (ProfpipeSpill *self);
void profpipe_spill_clear (ProfpipeSpill *self);
gboolean profpipe_spill_write (ProfpipeSpill *self, const char *data, gsize size, GError **error);
GBytes *profpipe_spill_finish (ProfpipeSpill *self, GError **error);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ProfpipeSpill, profpipe_spill_clear)

typedef struct {
  ProfpipeInputMode mode;
  gsize wanted;               /* decoding may stop once it has this many bytes */
  ProfpipeReporter *reporter; /* asked whether to stop; may be NULL */
  char *loss;                 /* set if only the first part of the content could be had */
} ProfpipeDecoding;

/* Adds the rest of the gzip data to `spill`, and finishes that. */
GBytes *profpipe_content_inflate (ProfpipeInflater *inflater, ProfpipeSpill *spill,
                                  ProfpipeDecoding *decoding, GError **error);

/* Undoes gzip and, for text, byte-order marks and UTF-16. */
GBytes *profpipe_content_decode (GBytes *stored, ProfpipeDecoding *decoding, GError **error);
