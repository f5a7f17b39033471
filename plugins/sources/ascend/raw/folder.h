/* SPDX-License-Identifier: Apache-2.0 */
/* The folder of the host or of one device: what it says of itself, its clock and its slices. */
#pragma once

#include "capture/capture.h"

/* Records are packed and little-endian. Fields are named by their offsets. */
#define U8(record, offset) ((guint8) (record)[offset])
#define U16(record, offset) ((guint16) profpipe_read_le ((record) + (offset), 2))
#define U32(record, offset) ((guint32) profpipe_read_le ((record) + (offset), 4))
#define U64(record, offset) profpipe_read_le ((record) + (offset), 8)

/* The head that all of the host's records but its calls share, as do the AI CPU's. */
#define HEAD_LEVEL(record) U16 (record, 2)
#define HEAD_TYPE(record) U32 (record, 4)
#define HEAD_THREAD(record) U32 (record, 8)
#define HEAD_LENGTH(record) U32 (record, 12)
#define HEAD_STAMP(record) U64 (record, 16)
#define HEAD_SIZE 24

#define RAW_MOST_RECORDS (G_MAXUINT32 / 4)
#define RAW_DEVICE_PATTERN "device_\\d{1,4}"
#define RAW_SLICE_PATTERN "\\.slice_\\d{1,9}"

typedef struct {
  ProfpipeContext *context;
  char *path;
  int device;                /* -1 for the host */
  JsonObject *info, *sample; /* info.json and sample.json; either may be NULL */

  ProfpipeClock *clock; /* NULL if its anchors are missing */
  gint64 anchor;        /* the time at which the clocks were tied together */
  gint64 begin, end;    /* of the recording; the end is 0 if it is unknown */
  gsize n_impossible;   /* the records that were left out for their stamps */

  GPtrArray *inputs, *copies; /* what the records lie in */
} RawFolder;

/* `host` is NULL for the host's own folder, which need not exist. */
RawFolder *raw_folder_new (ProfpipeContext *context, const char *path, const RawFolder *host);
void raw_folder_free (RawFolder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (RawFolder, raw_folder_free)

/* A number of info.json, times 10 to the power of `shift`; or 0. */
gint64 raw_folder_get_fact (const RawFolder *self, const char *member, int shift);

/* Reads the anchors. For raw_folder_new(). */
void raw_folder_set_clock (RawFolder *self, const RawFolder *host);

/* Gives the epoch time of a stamp. Counts one that cannot be of this recording. */
gboolean raw_folder_convert (RawFolder *self, guint64 ticks, gint64 *time);

/* The same for the driver's samples, which count microseconds from the anchor. It counts none. */
gboolean raw_folder_convert_sampled (const RawFolder *self, guint64 microseconds, gint64 *time);

/* Reports as damage what raw_folder_convert() has counted. */
void raw_folder_report_stamps (const RawFolder *self);

/* Reports records of `kind` as damage if `count` is above 0. `fault` ends the sentence. */
void raw_folder_report_faults (const RawFolder *self, const char *kind, gsize count,
                               const char *fault);

typedef enum {
  RAW_MAGIC_NONE,
  RAW_MAGIC_HOST,  /* 0x5A5A at byte 0 */
  RAW_MAGIC_STARS, /* 0x6BD3 at byte 2 */
  RAW_MAGIC_HWTS,  /* the same, in the files that begin with it */
  RAW_MAGIC_SIZE,  /* the record's size at byte 2, in the files that begin with it */
} RawMagic;

/* Each lasts as long as its folder. */
typedef struct {
  const char **items;
  guint32 length;
  guint32 n_lasting; /* the first so many are from `unaging` files */
} RawRecords;

/* For a loop over all records, which outgrow the processor's cache. */
static inline const char *
raw_records_get_next (const RawRecords *self, guint32 place, gsize last_offset)
{
  const char *later = self->items[MIN (place + 24, self->length - 1)];

  for (gsize offset = 0; offset < last_offset; offset += 64)
    __builtin_prefetch (later + offset);
  __builtin_prefetch (later + last_offset);
  return self->items[place];
}

void raw_records_clear (RawRecords *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (RawRecords, raw_records_clear)

/* The whole records of one kind, such as "compact.task_track" or "stars_soc.data", in the order of
 * the files. With a size of 0, each record's head tells its size. Losses are reported. */
RawRecords raw_folder_load (RawFolder *self, const char *kind, gsize size, RawMagic magic);

/* The same, for a caller that keeps no list. It is given a few records at a time, while they are
 * still in the processor's cache. They have RAW_MAGIC_STARS. */
typedef void (*RawVisitFunc) (gpointer data, const RawRecords *records);
void raw_folder_visit (RawFolder *self, const char *kind, gsize size, RawVisitFunc visit,
                       gpointer data);

/* The lines of one kind of text files, joined. */
GString *raw_folder_load_text (RawFolder *self, const char *kind);

/* Orders records by the stamp at `offset`. Equal stamps keep their order. */
void raw_records_sort (RawRecords *self, gsize offset);

/* Moves the item at `rows[i]` to `i`, in place. It uses `rows` up. */
void raw_permute (gpointer items, gsize length, gsize size, guint32 *rows);

/* Orders `length` items of `size` bytes by their keys, of which there is one for each. */
void raw_sort_items (gpointer items, gsize length, gsize size, const gint64 *keys);

#define raw_folder_load_compact(self, kind)                                                        \
  raw_folder_load (self, "compact." kind, 64, RAW_MAGIC_HOST)
#define raw_folder_load_additional(self, kind)                                                     \
  raw_folder_load (self, "additional." kind, 256, RAW_MAGIC_HOST)
