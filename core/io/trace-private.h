/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* The trace loader. trace-array.c divides the array of events into pieces; trace-piece.c scans each
 * on any thread, record by record (trace-record.c); trace-store.c adds them to the segment in
 * order; trace-marks.c pairs their B and E events. trace-stream.c makes the pieces of gzip data. */

#include <stdbool.h>

#include "io/inflater-private.h"
#include "io/input-private.h"
#include "io/json-scan-private.h"
#include "io/relay-private.h"
#include "io/trace-patterns-private.h"
#include "model/strings-private.h"

#define PROFPIPE_MAX_EVENT_MIB 64
#define PROFPIPE_MAX_WINDOW_MIB 4

/* The JSON values of an event's members. Those that it lacks have no data. */
typedef struct {
  ProfpipeSpan name, category, phase, process, thread, start, duration, id, arguments;
} ProfpipeRecord;

/* Scans the object at `at` in padded text. */
const char *profpipe_record_scan (ProfpipeJsonScan *scan, const char *at, ProfpipeRecord *record);

/* The same, and leaves the arguments to `patterns`. */
const char *profpipe_record_scan_with_patterns (ProfpipeJsonScan *scan, const char *at,
                                                ProfpipeRecord *record, ProfpipePatterns *patterns);

/* Returns the first whole event that begins in [from, limit), or NULL. Each false start is taken
 * from `patience`; once that is spent, no byte is scanned twice. */
const char *profpipe_record_find (const char *from, const char *limit, const char *end,
                                  gssize *patience);

/* The same, and sets `met_end` if more text could have made a false start whole. */
const char *profpipe_record_search (const char *from, const char *limit, const char *end,
                                    gssize *patience, gboolean *met_end);

/* Copies the object at `at` with the bare quotes inside its strings escaped. Returns its end, or
 * NULL if that is not what is wrong with it. */
const char *profpipe_record_escape_quotes (GString *out, const char *at, const char *limit);

typedef enum {
  PROFPIPE_NOTE_GARBAGE,
  PROFPIPE_NOTE_CUT,
  PROFPIPE_NOTE_TOO_LARGE,
  PROFPIPE_NOTE_BAD_TIME,
  PROFPIPE_NOTE_NO_DURATION,
  PROFPIPE_NOTE_NEGATIVE_DURATION,
  PROFPIPE_NOTE_REPAIRED,
  PROFPIPE_NOTE_NOT_UTF8,
  PROFPIPE_NOTE_BAD_NAME, /* `at` and `lost` span a name that is not UTF-8 */
} ProfpipeNoteKind;

/* A report that waits until its piece is known to be right. */
typedef struct {
  ProfpipeNoteKind kind;
  const char *at, *cause;
  gsize lost;
} ProfpipeNote;

/* An event whose texts are still JSON values, as ids in its piece's pool. */
typedef struct {
  const char *data; /* in the input, or in the pool if `repaired` */
  gint64 start, duration;
  gint64 id; /* a flow's id, or minus the id of its text */
  guint32 length, arguments;
  guint32 name, category, process, thread;
  guint32 pattern, digest; /* in a piece with digests: an id of `patterns`, a place in `digested` */
  guint8 kind;
  char phase;
  bool has_id, repaired;
} ProfpipePieceRow;

typedef enum {
  PROFPIPE_ARRAY_OPEN,   /* no end has been met */
  PROFPIPE_ARRAY_CLOSED, /* by its bracket */
  PROFPIPE_ARRAY_BROKEN, /* the rest of the file is lost, and a note says so */
} ProfpipeArrayState;

typedef struct ProfpipeStencils ProfpipeStencils;

/* The events that begin in [begin, limit). */
typedef struct {
  PROFPIPE_RELAY_APART const char *begin;
  const char *limit, *end;
  gboolean wrapped;         /* the array is a member of an object */
  ProfpipeDigests *digests; /* set if the text will not last */
  gboolean skips_flows;     /* they get rows, for their tracks, but no digests and no events */
  gsize offset;             /* of `begin` in the inflated text */

  const char *next; /* where the following piece must begin, or the array's end */
  ProfpipeArrayState state;
  ProfpipePieceRow *rows;
  gsize n_rows, capacity;
  GArray *notes;
  gboolean met_end; /* an event was cut by `end` */
  GString digested; /* the rows' digests, still without their patterns */

  /* These outlast a scan, and begin anew together. */
  ProfpipeStrings *pool;
  gsize pool_size;
  GArray *string_ids; /* for the store: from the pool's ids to the segment's, plus 1 */
  ProfpipePatterns *patterns;
  ProfpipeStencils *stencils;
} ProfpipePiece;

static inline gboolean
profpipe_piece_skips (const ProfpipePiece *self, const ProfpipePieceRow *row)
{
  return self->skips_flows &&
         (row->kind == PROFPIPE_KIND_FLOW_START || row->kind == PROFPIPE_KIND_FLOW_END);
}

/* Replaces the results, which are zeros at first. */
void profpipe_piece_scan (ProfpipePiece *self);
void profpipe_piece_clear (ProfpipePiece *self);

gboolean profpipe_trace_store_piece (ProfpipeSegment *segment, ProfpipeInput *input,
                                     const ProfpipePiece *piece, GError **error);

/* A B or E event that has no partner yet. */
typedef struct {
  gint64 time;
  guint32 row, track;
  guint32 run; /* equal for those of one time that follow each other on their track in the file */
  bool is_end, told;
} ProfpipeMark;

typedef struct {
  ProfpipeMark *all;
  guint32 length;
} ProfpipeMarkList;

/* Gives each B its length, and leaves in `marks` those without a partner. */
void profpipe_marks_pair (ProfpipeMarkList *marks, ProfpipeSegment *segment, ProfpipeInput *input);

/* Pairs the B and E events that have been stored. */
void profpipe_trace_pair_marks (ProfpipeSegment *segment, ProfpipeInput *input);

/* Scans and stores the array whose elements begin at `*position`, and moves that to its end. */
gboolean profpipe_trace_load_array (ProfpipeSegment *segment, ProfpipeInput *input,
                                    gboolean wrapped, gsize piece_size, const char **position,
                                    ProfpipeArrayState *state, GError **error);

/* A gzipped trace whose start has been inflated. */
typedef struct {
  const char *path;
  GBytes *stored;
  ProfpipeInflater *inflater;
  ProfpipeReporter *reporter;
  gsize window_size;
  gsize skipped; /* the bytes of a byte-order mark, which messages do not count */
  gboolean wrapped, keeps_text;
  gboolean skips_flows;
} ProfpipeStream;

/* Loads events from the array that opens at `bracket` in the `head` of the text. Returns the rest
 * of the text, from the last byte that was used. */
ProfpipeInput *profpipe_trace_load_stream (ProfpipeSegment *segment, const ProfpipeStream *source,
                                           const GString *head, gsize bracket, GError **error);

/* profpipe_segment_load_trace() with a choice of the pieces' size, which changes no result. */
gboolean profpipe_trace_load (ProfpipeSegment *segment, ProfpipeInput *input, gsize piece_size,
                              char **header, GError **error);
