/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-segment.h>

G_BEGIN_DECLS

#ifndef __GI_SCANNER__

/* timeline.store: a timeline laid out for drawing, to be mapped and used in place.
 *
 * The file is a ProfpipeStoreHeader, the sections at multiples of 8 bytes, and a
 * ProfpipeStoreTrailer. Numbers are in the writer's byte order; in the other order, the version
 * does not match.
 *
 * A lane is a thread or a stream. Its slices are dealt into rows, so that those of one row are in
 * order and do not overlap. Above each row stands a pyramid: a block of level 1 sums up
 * PROFPIPE_STORE_FAN_OUT slices, a block of level 2 as many blocks of level 1, and so on until one
 * is left. A row's blocks are stored level by level, from level 1. */

#define PROFPIPE_STORE_FILE_NAME "timeline.store"
#define PROFPIPE_STORE_MAGIC "profpipe.tl"
#define PROFPIPE_STORE_VERSION 2
#define PROFPIPE_STORE_FAN_OUT 4

typedef enum /*< skip >*/ {
  PROFPIPE_STORE_ARGUMENTS, /* JSON objects, each ended by a NUL; the first is empty */
  PROFPIPE_STORE_NAMES,     /* UTF-8 texts, likewise */
  PROFPIPE_STORE_LANES,
  PROFPIPE_STORE_ROWS,
  PROFPIPE_STORE_SLICES,
  PROFPIPE_STORE_BLOCKS,
  PROFPIPE_STORE_ORIGINS, /* the first is empty */
  PROFPIPE_STORE_N_SECTIONS,
} ProfpipeStoreSection;

typedef struct {
  char magic[12];
  guint32 version;
} ProfpipeStoreHeader;

typedef struct {
  struct {
    guint64 offset, size;
  } sections[PROFPIPE_STORE_N_SECTIONS];
  ProfpipeStoreHeader header; /* again, so that a cut file is known */
} ProfpipeStoreTrailer;

typedef struct {
  guint32 name, group_name; /* offsets in PROFPIPE_STORE_NAMES */
  guint32 group;            /* the lanes of one process are neighbours, and share this number */
  gint32 device;            /* -1 for the host */
  guint32 first_row, n_rows;
  gint32 rank;  /* -1 if it is not known */
  guint32 node; /* a name */
} ProfpipeStoreLane;

typedef struct {
  guint32 lane;
  guint32 first_slice, n_slices;
  guint32 first_block;
} ProfpipeStoreRow;

typedef struct {
  gint64 start, end;
  guint64 arguments; /* an offset in PROFPIPE_STORE_ARGUMENTS */
  guint32 name, category;
  guint32 cause;  /* the slice of the operator or call that issued this one, or G_MAXUINT32 */
  guint32 role;   /* a ProfpipeRole */
  guint32 launch; /* the slice of the runtime call, or G_MAXUINT32 */
  guint32 origin; /* a number in PROFPIPE_STORE_ORIGINS */
} ProfpipeStoreSlice;

/* What is known of device work beyond its name. The texts are offsets in PROFPIPE_STORE_NAMES. */
typedef struct {
  gint64 bytes; /* of a collective, or -1 */
  guint32 module, shapes, types, source, group;
  gint32 peer; /* or -1 */
} ProfpipeStoreOrigin;

typedef struct {
  gint64 start, end;
  gint64 busy;     /* the sum of its slices' durations */
  guint32 longest; /* the longest of them */
  guint32 role;    /* of that slice */
} ProfpipeStoreBlock;

/* How many blocks stand on a level of `count` slices or blocks. */
static inline guint32
profpipe_store_count_above (guint32 count)
{
  return count > 1 ? (count - 1) / PROFPIPE_STORE_FAN_OUT + 1 : 0;
}

/* A mapped timeline.store. Every offset and number in it has been checked. Only the library
 * makes one, so it may gain members at its end. */
typedef struct {
  GBytes *bytes;
  const char *arguments, *names;
  const ProfpipeStoreLane *lanes;
  const ProfpipeStoreRow *rows;
  const ProfpipeStoreSlice *slices;
  const ProfpipeStoreBlock *blocks;
  gsize arguments_size, names_size, n_lanes, n_rows, n_slices, n_blocks;
  gint64 start, end;
  const ProfpipeStoreOrigin *origins;
  gsize n_origins;
} ProfpipeStore;

/* It reads the whole index, so call it off the main thread. */
PROFPIPE_API ProfpipeStore *profpipe_store_new (GBytes *bytes, GError **error);
PROFPIPE_API ProfpipeStore *profpipe_store_open (const char *path, GError **error);
PROFPIPE_API void profpipe_store_free (ProfpipeStore *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ProfpipeStore, profpipe_store_free)

typedef void (*ProfpipeStoreVisit) (const ProfpipeStoreBlock *block, gboolean single,
                                    gpointer data);

/* Visits, in order, what a row holds from `start` to `end`: single slices, or blocks of them that
 * are no longer than `resolution`. The cost depends on (end - start) / resolution alone. */
PROFPIPE_API void profpipe_store_walk (const ProfpipeStore *self, guint32 row, gint64 start,
                                       gint64 end, gint64 resolution, ProfpipeStoreVisit visit,
                                       gpointer data);

/* Returns PROFPIPE_NONE if there is no such slice. */
PROFPIPE_API guint32 profpipe_store_find_nearest (const ProfpipeStore *self, guint32 row,
                                                  gint64 time, gint64 reach);

PROFPIPE_API guint32 profpipe_store_find_longest_kernel (const ProfpipeStore *self,
                                                         const char *name);
PROFPIPE_API guint32 profpipe_store_find_row (const ProfpipeStore *self, guint32 slice);

#endif

G_END_DECLS
