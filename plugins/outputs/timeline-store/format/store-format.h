/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* timeline.store: a timeline laid out for drawing, to be mapped and used in place.
 *
 * The file is a StoreHeader, the sections at multiples of 8 bytes, and a StoreTrailer. Numbers are
 * in the writer's byte order; in the other order, the version does not match.
 *
 * A lane is a thread or a stream. Its slices are dealt into rows, so that those of one row are in
 * order and do not overlap. Above each row stands a pyramid: a block of level 1 sums up
 * STORE_FAN_OUT slices, a block of level 2 as many blocks of level 1, and so on until one is left.
 * A row's blocks are stored level by level, from level 1. */

#define STORE_FILE_NAME "timeline.store"
#define STORE_MAGIC "profpipe.tl"
#define STORE_VERSION 1
#define STORE_FAN_OUT 4

typedef enum {
  STORE_ARGUMENTS, /* JSON objects, each ended by a NUL; the first is empty */
  STORE_NAMES,     /* UTF-8 texts, likewise */
  STORE_LANES,
  STORE_ROWS,
  STORE_SLICES,
  STORE_BLOCKS,
  STORE_N_SECTIONS,
} StoreSection;

typedef struct {
  char magic[12];
  guint32 version;
} StoreHeader;

typedef struct {
  struct {
    guint64 offset, size;
  } sections[STORE_N_SECTIONS];
  StoreHeader header; /* again, so that a cut file is known */
} StoreTrailer;

typedef struct {
  guint32 name, group_name; /* offsets in STORE_NAMES */
  guint32 group;            /* the lanes of one process are neighbours, and share this number */
  gint32 device;            /* -1 for the host */
  guint32 first_row, n_rows;
} StoreLane;

typedef struct {
  guint32 lane;
  guint32 first_slice, n_slices;
  guint32 first_block;
} StoreRow;

typedef struct {
  gint64 start, end;
  guint64 arguments; /* an offset in STORE_ARGUMENTS */
  guint32 name, category;
  guint32 cause; /* the slice of the operator or call that issued this one, or G_MAXUINT32 */
  guint32 role;  /* a ProfpipeRole */
} StoreSlice;

typedef struct {
  gint64 start, end;
  gint64 busy;     /* the sum of its slices' durations */
  guint32 longest; /* the longest of them */
  guint32 role;    /* of that slice */
} StoreBlock;

/* How many blocks stand on a level of `count` slices or blocks. */
static inline guint32
store_count_above (guint32 count)
{
  return count > 1 ? (count - 1) / STORE_FAN_OUT + 1 : 0;
}
