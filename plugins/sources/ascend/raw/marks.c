/* SPDX-License-Identifier: Apache-2.0 */
/* The user's mstx marks and ranges. */
#include "device.h"

#include <string.h>

#define TEXT_OFFSET 100
#define TEXT_SIZE 156

#define MARKER_IS_LINKED(record) (U16 (record, 24) == 1)
#define MARKER_SEGMENT(record) U16 (record, 26)
#define MARKER_ID(record) U64 (record, 80)

enum {
  TAG_USER_MARK = 11,
  TAG_USER_RANGE = 12,
};

static guint32
add_marker (RawHost *host, AscendBuilder *builder, const char *record, const char *text)
{
  gint64 start = 0, end = 0;

  if (!raw_folder_convert (host->folder, U64 (record, 64), &start) ||
      !raw_folder_convert (host->folder, MAX (U64 (record, 64), U64 (record, 72)), &end) ||
      end < host->folder->begin)
    return PROFPIPE_NONE;

  const char *program = ascend_json_get_text (host->folder->info, "pid_name");
  return ascend_builder_add_marker (builder, program != NULL ? program : "python", text,
                                    U32 (record, 40), start, end);
}

/* A text that is too long for one record goes on in further segments of the same id. */
RawMap
raw_host_add_markers (RawHost *host, AscendBuilder *builder)
{
  g_auto (RawRecords) records = raw_folder_load_additional (host->folder, "msproftx");
  g_auto (RawMap) segments = { 0 };
  g_autoptr (GString) text = g_string_new (NULL);
  RawMap rows = { 0 };

  for (guint32 i = 0; i < records.length; i++)
    if (MARKER_IS_LINKED (records.items[i]) && MARKER_SEGMENT (records.items[i]) > 0)
      *raw_map_at (&segments, raw_pair ((guint32) MARKER_ID (records.items[i]),
                                        MARKER_SEGMENT (records.items[i]))) = i;
  for (guint32 i = 0; i < records.length; i++) {
    const char *record = records.items[i];

    if (MARKER_IS_LINKED (record) && MARKER_SEGMENT (record) > 0)
      continue;
    g_string_truncate (text, 0);
    for (guint32 part = i, number = 1; part != PROFPIPE_NONE; number++) {
      const char *piece = records.items[part] + TEXT_OFFSET;

      g_string_append_len (text, piece, (gssize) strnlen (piece, TEXT_SIZE));
      part = MARKER_IS_LINKED (record) && segments.length > 0
                 ? raw_map_swap (&segments, raw_pair ((guint32) MARKER_ID (record), number),
                                 PROFPIPE_NONE)
                 : PROFPIPE_NONE;
    }

    guint32 row = add_marker (host, builder, record, text->str);
    if (MARKER_IS_LINKED (record))
      *raw_map_at (&rows, MARKER_ID (record)) = row;
  }
  return rows;
}

static void
add_range (RawDevice *self, const RawMap *markers, const char *first, const char *last)
{
  ProfpipeSegment *segment = ascend_builder_get_segment (self->builder);
  guint32 marker = raw_map_get (markers, MARK_INDEX (first));
  g_autofree char *name = g_strdup (
      marker != PROFPIPE_NONE
          ? profpipe_segment_get_string (segment, ascend_peek_events (segment).names[marker])
          : "N/A");
  AscendTask task = { .name = name,
                      .device = self->folder->device,
                      .stream = raw_device_mask_stream (self, MARK_STREAM (first)),
                      .id = U16 (first, 34),
                      .model = -1,
                      .batch = -1,
                      .context = -1,
                      .connection = -1 };

  if (!raw_folder_convert (self->folder, SCHEDULER_STAMP (first), &task.start) ||
      !raw_folder_convert (self->folder, SCHEDULER_STAMP (last), &task.end) ||
      task.end < self->folder->begin)
    return;

  guint32 row = ascend_builder_add_task (self->builder, &task);
  if (marker != PROFPIPE_NONE && row != PROFPIPE_NONE)
    ascend_builder_link_marker (self->builder, marker, row);
}

/* A range is two records of one id. Before CANN 9.1 they have the tag of a mark, so that only the
 * host's record tells a range in a replayed graph from a mark. */
void
raw_device_add_marks (RawDevice *self, const RawMap *markers)
{
  ProfpipeSegment *segment = ascend_builder_get_segment (self->builder);
  const char **records = self->scheduler.items;
  g_auto (RawMap) open = { 0 };

  for (guint32 i = 0; i < self->scheduler.length; i++) {
    if (!raw_is_mark (records[i], TAG_USER_MARK) && !raw_is_mark (records[i], TAG_USER_RANGE))
      continue;

    guint32 marker = raw_map_get (markers, MARK_INDEX (records[i]));
    guint32 *first = raw_map_at (&open, MARK_INDEX (records[i]));
    if (*first != PROFPIPE_NONE) {
      add_range (self, markers, records[*first], records[i]);
      *first = PROFPIPE_NONE;
    } else if (MARK_TAG (records[i]) == TAG_USER_MARK && marker != PROFPIPE_NONE &&
               ascend_peek_events (segment).durations[marker] == 0) {
      add_range (self, markers, records[i], records[i]);
    } else {
      *first = i;
    }
  }
  for (guint32 i = 0; i < self->scheduler.length; i++)
    if (raw_is_mark (records[i], TAG_USER_MARK) &&
        raw_map_get (&open, MARK_INDEX (records[i])) == i)
      add_range (self, markers, records[i], records[i]);
}
