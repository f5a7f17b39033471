/* SPDX-License-Identifier: Apache-2.0 */
/* The binary files of FRAMEWORK/: TLV records that each hold a fixed part and then TLV fields. */
#pragma once

#include <profpipe/profpipe.h>

#define ASCEND_MOST_FIELD_TAGS 32

typedef struct {
  ProfpipeInput *input;
  gsize fixed_size;
  gboolean quiet; /* for a first pass, so that damage is reported once */

  /* The current record. */
  gsize offset, next_offset;
  const char *fixed;
  guint32 present; /* bit N for field N */
  struct {
    const char *data;
    gsize length;
  } fields[ASCEND_MOST_FIELD_TAGS];
} AscendRecords;

/* Moves to the next whole record, and reports what it has to pass over. */
gboolean ascend_records_next (AscendRecords *self);

/* A field of the current record; empty if it is absent. */
static inline const char *
ascend_records_get_field (const AscendRecords *self, guint tag, gsize *length)
{
  gboolean present = (self->present >> tag & 1) != 0;

  *length = present ? self->fields[tag].length : 0;
  return present ? self->fields[tag].data : "";
}

static inline guint64
ascend_records_get_u64 (const AscendRecords *self, gsize offset)
{
  return profpipe_read_le (self->fixed + offset, 8);
}

/* What tells the layouts of one file apart. The name is always the first field. */
typedef struct {
  gsize fixed_size;
  guint16 name_tag;
} AscendLayout;

/* No file says which layout it has, so its first records vote. `layouts` is an array of structures
 * that begin with an AscendLayout. Returns NULL if the file is empty, or if none fits, which is
 * reported as damage. */
gconstpointer ascend_records_detect (ProfpipeInput *input, gconstpointer layouts, gsize n_layouts,
                                     gsize stride);
#define ASCEND_RECORDS_DETECT(input, layouts)                                                      \
  ascend_records_detect (input, layouts, G_N_ELEMENTS (layouts), sizeof *(layouts))

/* Whether a file ends before its first record does. */
gboolean ascend_records_end_early (ProfpipeInput *input);
