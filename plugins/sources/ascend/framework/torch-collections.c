/* SPDX-License-Identifier: Apache-2.0 */
/* torch.gc_record: the runs of Python's garbage collector. */
#include "builder.h"

#define COLLECTION_SIZE 24

guint32
torch_get_collection_track (Builder *builder, guint64 process_id)
{
  ProfpipeSegment *segment = builder->segment;
  /* The layer's id is made as msprof makes its own: process, sort index, device. */
  g_autofree char *id = g_strdup_printf (
      "%" G_GUINT64_FORMAT, process_id << 10 | 1 << 5 | (MAX (builder->capture->device, 0) & 31));
  g_autofree char *thread = g_strdup_printf ("%" G_GUINT64_FORMAT, process_id);
  guint32 process = profpipe_segment_add_process (segment, id, "Python GC");
  guint32 track = profpipe_segment_add_track (segment, process, thread, "Python GC");

  profpipe_segment_describe_process (segment, process, "CPU", 1);
  return track;
}

void
read_torch_collections (Builder *builder, ProfpipeInput *input)
{
  ProfpipeSegment *segment = builder->segment;
  guint32 name = profpipe_segment_intern (segment, "GC", -1);
  const char *data = NULL;
  gsize n_entries = count_entries (input, COLLECTION_SIZE, &data);

  if (n_entries == 0)
    return;

  guint32 track = torch_get_collection_track (builder, profpipe_read_le (data, 8));
  for (gsize offset = 0; offset < n_entries * COLLECTION_SIZE; offset += COLLECTION_SIZE) {
    guint32 row = builder_add_event (
        builder, (Place){ input, offset }, PROFPIPE_KIND_SLICE, PROFPIPE_ROLE_ANNOTATION, track,
        name, profpipe_read_le (data + offset + 8, 8), profpipe_read_le (data + offset + 16, 8));
    profpipe_segment_set_category (segment, row, name);
  }
}
