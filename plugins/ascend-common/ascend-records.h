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

/* No file says which layout it has. The name is always the first field, so this counts the first
 * records in which that field follows a fixed part of this size and the fields end with the record.
 */
guint ascend_records_count_fits (ProfpipeInput *input, gsize fixed_size, guint16 name_tag);

/* For a file that fits no layout. If it ends before its first record does, that is reported as
 * damage and TRUE is returned; otherwise `error` is set. */
gboolean ascend_records_reject (ProfpipeInput *input, GError **error);
