/* SPDX-License-Identifier: Apache-2.0 */
#include "ascend-records.h"

#define RECORDS_TO_TEST 64

static void
read_fields (AscendRecords *self, gsize length)
{
  const char *value = NULL;
  gsize at = self->fixed_size;
  gsize size = 0;
  guint16 tag = 0;

  self->present = 0;
  while (at < length &&
         (value = profpipe_tlv_next (self->fixed, length, &at, &tag, &size)) != NULL) {
    if (tag >= ASCEND_MOST_FIELD_TAGS)
      continue;
    self->present |= 1U << tag;
    self->fields[tag].data = value;
    self->fields[tag].length = size;
  }
  if (at < length && !self->quiet)
    profpipe_input_report_damage (
        self->input, self->offset,
        "a field of this record is cut short; the fields before it were kept");
}

gboolean
ascend_records_next (AscendRecords *self)
{
  gsize size = 0;
  const char *data = profpipe_input_get_data (self->input, &size);
  gsize length = 0;
  guint16 tag = 0;

  for (;;) {
    self->offset = self->next_offset;
    self->fixed = profpipe_tlv_next (data, size, &self->next_offset, &tag, &length);
    if (self->fixed == NULL)
      break;
    if (length >= self->fixed_size) {
      read_fields (self, length);
      return TRUE;
    }
    if (!self->quiet)
      profpipe_input_report_damage (self->input, self->offset,
                                    "the record has %" G_GSIZE_FORMAT
                                    " bytes where at least %" G_GSIZE_FORMAT
                                    " belong; it was left out",
                                    length, self->fixed_size);
  }
  if (self->offset < size && !self->quiet)
    profpipe_input_report_damage (self->input, self->offset,
                                  "the file is cut short inside a record; its last %" G_GSIZE_FORMAT
                                  " bytes and whatever followed are lost",
                                  size - self->offset);
  return FALSE;
}

static gboolean
fits (const char *value, gsize length, gsize fixed_size, guint16 name_tag)
{
  gsize at = fixed_size;
  gsize size = 0;
  guint16 tag = 0;

  if (length <= fixed_size || profpipe_tlv_next (value, length, &at, &tag, &size) == NULL ||
      tag != name_tag)
    return FALSE;
  while (profpipe_tlv_next (value, length, &at, &tag, &size) != NULL)
    continue;
  return at == length;
}

guint
ascend_records_count_fits (ProfpipeInput *input, gsize fixed_size, guint16 name_tag)
{
  gsize size = 0;
  const char *data = profpipe_input_get_data (input, &size);
  gsize offset = 0;
  guint n_fits = 0;

  for (guint i = 0; i < RECORDS_TO_TEST; i++) {
    gsize length = 0;
    guint16 tag = 0;
    const char *value = profpipe_tlv_next (data, size, &offset, &tag, &length);
    if (value == NULL)
      break;
    n_fits += fits (value, length, fixed_size, name_tag);
  }
  return n_fits;
}

gboolean
ascend_records_reject (ProfpipeInput *input, GError **error)
{
  /* Record tags are small numbers, which tells a cut record from a file of another kind. */
  const guint8 highest_tag = 32;
  gsize size = 0;
  const char *data = profpipe_input_get_data (input, &size);
  gsize offset = 0;
  gsize length = 0;
  guint16 tag = 0;

  if (size == 0)
    return TRUE;
  if (profpipe_tlv_next (data, size, &offset, &tag, &length) == NULL &&
      (guint8) data[0] <= highest_tag && data[1] == 0) {
    profpipe_input_report_damage (
        input, 0, "the file is cut short inside its first record; all of its records are lost");
    return TRUE;
  }
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
               "%s: byte 0: the records have none of the known layouts; the file is damaged or "
               "from a newer framework",
               profpipe_input_get_path (input));
  return FALSE;
}
