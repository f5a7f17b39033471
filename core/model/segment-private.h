/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>
#include <string.h>

#include "model/storage-private.h"
#include "model/strings-private.h"

#define PROFPIPE_N_FIELDS (PROFPIPE_FIELD_ATTENDED + 1)

typedef struct {
  guint32 id, name, label, node; /* in `labels` */
  int rank;
  gint64 order;
} ProfpipeProcess;

typedef struct {
  guint32 id, name; /* in `labels` */
  guint32 process;
  guint32 queue; /* the track itself, unless it is a further lane of another */
  int device;
  gint64 order;
} ProfpipeTrack;

/* The events that have one optional number, in rising order of rows once `unsorted` is clear. */
typedef struct {
  guint32 *rows;
  gint64 *values;
  guint16 *shorts; /* replace small values in a frozen segment, until someone peeks at those */
  gsize length;
  guint32 recent; /* where the last search ended */
  gboolean unsorted;
  gboolean borrows_rows; /* from an earlier field, once the segment is frozen */
} ProfpipeSparseColumn;

static inline gint64
profpipe_sparse_column_get (const ProfpipeSparseColumn *self, gsize place)
{
  return self->shorts != NULL ? self->shorts[place] : self->values[place];
}

/* Where an event's JSON lies. */
typedef struct {
  const char *data; /* NULL if the event has neither a record nor arguments */
  guint32 length : 31;
  /* `data` is the ProfpipeDigest of a record that has this length or, of arguments alone, a form.
   */
  guint32 is_digest : 1;
  /* 0: `data` is the arguments alone. PROFPIPE_NONE: it is a whole record without an arguments
   * object. Otherwise it is a whole record, and the object begins at this offset. */
  guint32 arguments;
} ProfpipeEventText;

/* The same as a column holds it. If a number does not fit, `data` is a ProfpipeEventText. */
typedef struct __attribute__ ((packed)) {
  const char *data;
  guint32 length : 17;
  guint32 is_digest : 1;
  guint32 arguments : 14; /* plus 1, so that PROFPIPE_NONE is 0 */
} ProfpipePackedText;

#define PROFPIPE_TEXT_TOO_LONG ((1U << 17) - 1)
#define PROFPIPE_TEXT_TOO_FAR ((1U << 14) - 1)

#define PROFPIPE_ROLE_BLOCK 64

/* See segment-forms.c. It is all zeros at first. */
typedef struct {
  ProfpipeStrings *texts;
  ProfpipeForm **all; /* by the id of their text */
  guint32 length;
  ProfpipeArena filled, spelt;
  const char **of_rows; /* the spelt texts of a frozen segment, once one is asked for */
} ProfpipeForms;

struct _ProfpipeSegment {
  GObject parent_instance;

  char *name;
  GHashTable *attributes;
  GArray *unrecorded; /* a start and an end for each such time */
  gboolean frozen;
  guint jobs; /* the threads that loaded it, which its indices may use too; 0 for one */

  guint32 n_events, capacity;
  gint64 *starts, *durations;
  guint32 *names, *categories, *tracks;
  guint8 *kinds, *roles;
  ProfpipePackedText *texts;
  ProfpipeSparseColumn fields[PROFPIPE_N_FIELDS];
  ProfpipeColumns columns; /* the public view of the above */

  /* Of a frozen segment. */
  guint32 n_slices[32]; /* by role */
  guint32 *block_roles; /* those among each PROFPIPE_ROLE_BLOCK rows */

  guint32 *slice_offsets, *slice_rows; /* as in an index of all slices; made for a large one */
  guint32 n_ordered, n_ordered_tracks; /* the events and tracks that it had then */

  ProfpipeTextReader text_reader;
  const char *tied_keys[PROFPIPE_N_FIELDS];
  gsize stacks_answer; /* for g_once_init_enter(): 1 for no, and 2 for maybe */
  GMutex read_lock;
  ProfpipeStrings *read_texts; /* what the reader has made; NULL before its first */

  ProfpipeStrings *strings; /* names and categories */
  ProfpipeStrings *jsons;   /* arguments and records that are no span of an input */
  ProfpipeForms forms;
  gboolean has_digests;
  GPtrArray *owners; /* objects that `texts` point into */

  ProfpipeStrings *labels; /* ids and names of processes and tracks */
  GArray *processes, *track_list;
  GHashTable *process_numbers, *track_numbers;

  /* A subset replaces its parent in the timeline. `new_rows` maps the parent's rows to its own. */
  ProfpipeSegment *parent;
  guint32 *new_rows;
};

/* Makes room for `extra` more events in every column. */
void profpipe_segment_reserve (ProfpipeSegment *self, gsize extra);

/* Makes a frozen segment of the rows whose `keep` is not 0. */
ProfpipeSegment *profpipe_segment_new_subset (ProfpipeSegment *parent, const guint8 *keep);

void profpipe_segment_freeze (ProfpipeSegment *self);

/* An index of all slices that holds only until the segment changes. */
ProfpipeIndex *profpipe_index_borrow_slices (ProfpipeSegment *segment);

/* Forgets the order of the slices if the segment has changed since. */
void profpipe_segment_check_order (ProfpipeSegment *self);

/* Makes and frees the processes and tracks. */
void profpipe_segment_init_tracks (ProfpipeSegment *self);
void profpipe_segment_share_tracks (ProfpipeSegment *self, ProfpipeSegment *parent);
void profpipe_segment_clear_tracks (ProfpipeSegment *self);

/* Puts each optional number in order of rows. Of two values for one row, the later stays. */
void profpipe_segment_sort_fields (ProfpipeSegment *self);

/* Reads the attribute `rank`, which may be NULL. Returns -1 if it is no rank. */
int profpipe_parse_rank (const char *text);

static inline ProfpipeEventText
profpipe_segment_load_text (const ProfpipeSegment *self, guint32 row)
{
  ProfpipePackedText packed = self->texts[row];
  ProfpipeEventText text = { packed.data, packed.length, packed.is_digest, packed.arguments - 1U };

  if (G_UNLIKELY (packed.length == PROFPIPE_TEXT_TOO_LONG))
    memcpy (&text, packed.data, sizeof text);
  return text;
}

static inline void
profpipe_segment_store_text (ProfpipeSegment *self, guint32 row, ProfpipeEventText text)
{
  ProfpipePackedText packed = { text.data, text.length, text.is_digest, text.arguments + 1 };

  if (G_UNLIKELY (text.length >= PROFPIPE_TEXT_TOO_LONG ||
                  text.arguments + 1 > PROFPIPE_TEXT_TOO_FAR)) {
    packed.data = profpipe_strings_copy (self->jsons, (const char *) &text, sizeof text);
    packed.length = PROFPIPE_TEXT_TOO_LONG;
  }
  self->texts[row] = packed;
}

static inline int
profpipe_segment_device_of (const ProfpipeSegment *self, guint32 row)
{
  return g_array_index (self->track_list, ProfpipeTrack, self->tracks[row]).device;
}
