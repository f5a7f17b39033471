/* SPDX-License-Identifier: Apache-2.0 */
#include "records.h"

#define RECORDS_TO_TEST 64
#define PREFETCHED_BYTES 2048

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
    /* The processor's own prefetching stops at each page's end. */
    __builtin_prefetch (data + MIN (self->offset + PREFETCHED_BYTES, size));
    __builtin_prefetch (data + MIN (self->offset + PREFETCHED_BYTES + 64, size));
    self->fixed = profpipe_tlv_next (data, size, &self->next_offset, &tag, &length);
    if (self->fixed == NULL)
      break;
    /* The zeros with which a crash can pad a file read as records of no length. */
    if (length >= MAX (self->fixed_size, 1)) {
      read_fields (self, length);
      return TRUE;
    }
    if (!self->quiet)
      profpipe_input_report_damage (self->input, self->offset,
                                    "the record has %" G_GSIZE_FORMAT
                                    " bytes where at least %" G_GSIZE_FORMAT
                                    " belong; it was left out",
                                    length, MAX (self->fixed_size, 1));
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

static guint
count_fits (ProfpipeInput *input, const AscendLayout *layout)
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
    n_fits += fits (value, length, layout->fixed_size, layout->name_tag);
  }
  return n_fits;
}

gboolean
ascend_records_end_early (ProfpipeInput *input)
{
  /* Record tags are small numbers, which tells a cut record from a file of another kind. */
  const guint8 highest_tag = 32;
  gsize size = 0;
  const char *data = profpipe_input_get_data (input, &size);
  gsize offset = 0;
  gsize length = 0;
  guint16 tag = 0;

  return size == 0 || (profpipe_tlv_next (data, size, &offset, &tag, &length) == NULL &&
                       (guint8) data[0] <= highest_tag && data[1] == 0);
}

static void
report_misfit (ProfpipeInput *input)
{
  gsize size = 0;

  profpipe_input_get_data (input, &size);
  if (size > 0)
    profpipe_input_report_damage (
        input, 0, "%s; all of its records are lost",
        ascend_records_end_early (input)
            ? "the file is cut short inside its first record"
            : "the file has none of the known layouts, so it is damaged or from a newer framework");
}

gconstpointer
ascend_records_detect (ProfpipeInput *input, gconstpointer layouts, gsize n_layouts, gsize stride)
{
  const AscendLayout *best = NULL;
  guint most = 0;

  for (gsize i = 0; i < n_layouts; i++) {
    const AscendLayout *layout = (gconstpointer) ((const char *) layouts + i * stride);
    guint n_fits = count_fits (input, layout);
    if (n_fits > most) {
      most = n_fits;
      best = layout;
    }
  }
  if (best == NULL)
    report_misfit (input);
  return best;
}
