/* SPDX-License-Identifier: Apache-2.0 */
/* The `timeline-store` hook. profpipe-store.h describes its file. */
#include "timeline-store.h"

#include "lanes.h"
#include "writer.h"

typedef struct {
  GObject parent;
} ProfpipeTimelineStore;

static void
writer_init (Writer *self, gsize n_events)
{
  GPtrArray *segments = profpipe_timeline_get_segments (self->timeline);

  self->trailer.header = (ProfpipeStoreHeader){ PROFPIPE_STORE_MAGIC, PROFPIPE_STORE_VERSION };
  self->places = g_array_new (FALSE, FALSE, sizeof (Places));
  self->lanes = g_array_new (FALSE, FALSE, sizeof (ProfpipeStoreLane));
  self->rows = g_array_new (FALSE, FALSE, sizeof (ProfpipeStoreRow));
  writer_add_name (self, "");
  self->scratch = g_string_new (NULL);
  self->slices = profpipe_storage_new (ProfpipeStoreSlice, n_events);
  for (guint i = 0; i < segments->len; i++) {
    Places places = {
      profpipe_storage_new (guint32, profpipe_segment_get_n_events (segments->pdata[i])),
      profpipe_storage_new (guint32, profpipe_segment_get_n_strings (segments->pdata[i]))
    };

    g_array_append_val (self->places, places);
  }
}

static void
writer_clear (Writer *self)
{
  for (guint i = 0; i < self->places->len; i++) {
    profpipe_storage_free (g_array_index (self->places, Places, i).slices);
    profpipe_storage_free (g_array_index (self->places, Places, i).names);
  }
  g_array_unref (self->places);
  g_array_unref (self->lanes);
  g_array_unref (self->rows);
  g_string_free (self->scratch, TRUE);
  profpipe_storage_free (self->names);
  profpipe_storage_free (self->slices);
  profpipe_storage_free (self->blocks);
  profpipe_storage_free (self->origins);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Writer, writer_clear)

static void
put (Writer *self, gconstpointer data, gsize size)
{
  if (size > 0)
    profpipe_output_write (self->output, data, size);
  self->written += size;
}

static void
end_section (Writer *self, ProfpipeStoreSection section, guint64 offset)
{
  static const char padding[8];

  self->trailer.sections[section].offset = offset;
  self->trailer.sections[section].size = self->written - offset;
  put (self, padding, -self->written % sizeof padding);
}

static void
put_section (Writer *self, ProfpipeStoreSection section, gconstpointer data, gsize size)
{
  put (self, data, size);
  end_section (self, section, self->written - size);
}

static guint32
place_string (Writer *self, const Lane *lane, guint32 id)
{
  guint32 *place = &g_array_index (self->places, Places, lane->source).names[id];

  if (*place == 0 && id != 0)
    *place = writer_add_name (self, profpipe_segment_get_string (lane->segment, id));
  return *place;
}

/* Writes an event's arguments with those that overlays add. Returns their offset in the section. */
static guint64
put_arguments (Writer *self, ProfpipeSegment *segment, guint32 event)
{
  GPtrArray *overlays = profpipe_timeline_get_overlays (self->timeline, segment);
  GString *text = g_string_assign (self->scratch, "{");
  guint64 offset = self->written - sizeof (ProfpipeStoreHeader);
  gsize length = 0;
  const char *own = profpipe_segment_get_arguments (segment, event, &length);

  if (own != NULL && memchr (own, '"', length) != NULL)
    g_string_append_len (text, own + 1, (gssize) length - 2);
  for (guint i = 0; i < overlays->len; i++) {
    const char *value = profpipe_overlay_get_text (overlays->pdata[i], event);

    if (value == NULL)
      continue;
    if (text->len > 1)
      g_string_append_c (text, ',');
    profpipe_append_json_string (text, profpipe_overlay_get_key (overlays->pdata[i]), -1);
    g_string_append_c (text, ':');
    profpipe_append_json_string (text, value, -1);
  }
  if (text->len == 1)
    return 0;
  g_string_append_c (text, '}');
  put (self, text->str, text->len + 1);
  return offset;
}

static gint64
get_duration (const Writer *self, guint32 slice)
{
  return self->slices[slice].end - self->slices[slice].start;
}

/* Adds `part` to the last block, or begins a block with it. */
static void
sum_up (Writer *self, ProfpipeStoreBlock part, guint32 position)
{
  if (position % PROFPIPE_STORE_FAN_OUT == 0) {
    profpipe_storage_append (self->blocks, self->n_blocks, part);
    return;
  }

  ProfpipeStoreBlock *block = &self->blocks[self->n_blocks - 1];
  block->end = part.end;
  block->busy += part.busy;
  if (get_duration (self, part.longest) > get_duration (self, block->longest)) {
    block->longest = part.longest;
    block->role = part.role;
  }
}

static void
add_pyramid (Writer *self, const ProfpipeStoreRow *row)
{
  for (guint32 i = 0; i < row->n_slices && row->n_slices > 1; i++) {
    guint32 number = row->first_slice + i;
    const ProfpipeStoreSlice *slice = &self->slices[number];

    sum_up (self,
            (ProfpipeStoreBlock){ slice->start, slice->end, get_duration (self, number), number,
                                  slice->role },
            i);
  }
  for (guint32 first = row->first_block, count = profpipe_store_count_above (row->n_slices);
       count > 1; first += count, count = profpipe_store_count_above (count))
    for (guint32 i = 0; i < count; i++)
      sum_up (self, self->blocks[first + i], i);
}

static void
add_row (Writer *self, const Lane *lane, const guint32 *events, guint32 n_events)
{
  ProfpipeSegment *segment = lane->segment;
  const ProfpipeColumns *columns = profpipe_segment_peek_columns (segment);
  ProfpipeStoreRow row = { self->lanes->len, self->n_slices, n_events, self->n_blocks };

  for (guint i = 0; i < n_events; i++) {
    guint32 event = events[i];

    self->slices[self->n_slices++] = (ProfpipeStoreSlice){
      .start = columns->starts[event],
      .end = columns->starts[event] + columns->durations[event],
      .arguments = put_arguments (self, segment, event),
      .name = place_string (self, lane, columns->names[event]),
      .category = place_string (self, lane, columns->categories[event]),
      .cause = PROFPIPE_NONE,
      .role = columns->roles[event],
      .launch = PROFPIPE_NONE,
    };
    g_array_index (self->places, Places, lane->source).slices[event] = self->n_slices;
  }
  add_pyramid (self, &row);
  g_array_append_val (self->rows, row);
}

static char *
name_group (const Lane *lane)
{
  const char *id = NULL, *label = NULL;
  const char *name = profpipe_segment_get_process (lane->segment, lane->process, &id, &label, NULL);

  return g_strconcat (*name != '\0' ? name : id, *label != '\0' ? " · " : NULL, label, NULL);
}

static void
add_lane (Writer *self, const Lane *lane, guint32 group)
{
  g_autofree char *group_name = name_group (lane);
  const char *id = NULL, *node = NULL;
  const char *name = profpipe_segment_get_track (lane->segment, lane->track, &id, NULL);
  ProfpipeStoreLane stored = { .group = group, .first_row = self->rows->len };
  Rows rows;

  lane_deal_rows (lane, &rows, &self->n_left_out);
  stored.n_rows = rows.n_rows;
  stored.name = writer_add_name (self, *name != '\0' ? name : id);
  stored.group_name = writer_add_name (self, group_name);
  stored.device = profpipe_segment_get_track_device (lane->segment, lane->track);
  stored.rank = profpipe_segment_get_track_origin (lane->segment, lane->track, &node);
  stored.node = *node != '\0' ? writer_add_name (self, node) : 0;
  for (guint i = 0; i < rows.n_rows; i++)
    add_row (self, lane, rows.events + rows.firsts[i], rows.firsts[i + 1] - rows.firsts[i]);
  profpipe_storage_free (rows.events);
  g_array_append_val (self->lanes, stored);
}

static void
finish (Writer *self)
{
  end_section (self, PROFPIPE_STORE_ARGUMENTS, sizeof (ProfpipeStoreHeader));
  writer_join_slices (self);
  put_section (self, PROFPIPE_STORE_NAMES, self->names, self->names_size);
  put_section (self, PROFPIPE_STORE_LANES, self->lanes->data,
               self->lanes->len * sizeof (ProfpipeStoreLane));
  put_section (self, PROFPIPE_STORE_ROWS, self->rows->data,
               self->rows->len * sizeof (ProfpipeStoreRow));
  put_section (self, PROFPIPE_STORE_SLICES, self->slices,
               self->n_slices * sizeof (ProfpipeStoreSlice));
  put_section (self, PROFPIPE_STORE_BLOCKS, self->blocks,
               self->n_blocks * sizeof (ProfpipeStoreBlock));
  put_section (self, PROFPIPE_STORE_ORIGINS, self->origins,
               self->n_origins * sizeof (ProfpipeStoreOrigin));
  put (self, &self->trailer, sizeof self->trailer);
}

static gboolean
refuse (GError **error, ProfpipeError code, const char *text)
{
  g_set_error_literal (error, PROFPIPE_ERROR, (int) code, text);
  return FALSE;
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  g_autoptr (GPtrArray) lanes = lanes_list (timeline);
  gsize n_events = 0;

  for (guint i = 0; i < lanes->len; i++)
    n_events += ((Lane *) lanes->pdata[i])->n_events;
  if (n_events == 0)
    return refuse (error, PROFPIPE_ERROR_ABSENT, "the capture has no slices");
  if (n_events > G_MAXINT32)
    return refuse (error, PROFPIPE_ERROR_LIMIT, "the timeline has more than 2^31 slices");

  ProfpipeOutput *output =
      profpipe_context_create_output (context, PROFPIPE_STORE_FILE_NAME, error);
  if (output == NULL)
    return FALSE;

  g_auto (Writer) writer = { .context = context, .timeline = timeline, .output = output };
  writer_init (&writer, n_events);
  put (&writer, &writer.trailer.header, sizeof (ProfpipeStoreHeader));
  put (&writer, "", 1);
  for (guint i = 0, group = 0; i < lanes->len; i++) {
    const Lane *lane = lanes->pdata[i], *previous = lanes->pdata[i > 0 ? i - 1 : 0];

    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    group += lane->source != previous->source || lane->process != previous->process;
    add_lane (&writer, lane, group);
    profpipe_context_set_progress (context, (double) writer.n_slices / (double) n_events);
  }
  finish (&writer);
  if (writer.names_size > G_MAXUINT32)
    return refuse (error, PROFPIPE_ERROR_LIMIT, "the slices' names take more than 4 GiB");
  if (writer.n_left_out > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                             "%" G_GUINT64_FORMAT " slices lie more than %d deep and are not in %s",
                             writer.n_left_out, MAX_ROWS, PROFPIPE_STORE_FILE_NAME);
  return TRUE;
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Lays the timeline out for profpipe-desktop");
  profpipe_description_set_size_ratio (description, 0.2, 1);
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_TIMELINE);
  /* A viewer shows the findings beside the timeline, even if no other hook asks for them. */
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_FINDINGS);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_GRADIENT_LINKS);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, PROFPIPE_STORE_FILE_NAME);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "desktop");
}

PROFPIPE_DEFINE_POST_HOOK (ProfpipeTimelineStore, profpipe_timeline_store, NULL, describe, run)
