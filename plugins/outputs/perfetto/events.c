/* SPDX-License-Identifier: Apache-2.0 */
#include "events.h"

#include "members.h"

#include <string.h>

static void
init_part (Part *part, ProfpipeTimeline *timeline, ProfpipeSegment *segment)
{
  guint32 n_tracks = profpipe_segment_get_n_tracks (segment);

  part->segment = segment;
  part->columns = profpipe_segment_peek_columns (segment);
  part->n_rows = profpipe_segment_get_n_events (segment);
  part->hidden = g_new (guint8, n_tracks);
  part->shifts = g_new0 (gint64, n_tracks);
  for (guint32 track = 0; track < n_tracks; track++)
    part->hidden[track] = profpipe_segment_is_track_hidden (segment, track);
  part->overlays = g_ptr_array_ref (profpipe_timeline_get_overlays (timeline, segment));
}

static int
compare_durations (gconstpointer first, gconstpointer second, gpointer data)
{
  guint32 left = *(const guint32 *) first;
  guint32 right = *(const guint32 *) second;
  const Part *left_part = events_get_part (data, left);
  const Part *right_part = events_get_part (data, right);
  gint64 difference = right_part->columns->durations[right - right_part->first] -
                      left_part->columns->durations[left - left_part->first];

  return (difference > 0) - (difference < 0);
}

static void
sort_events (Events *self)
{
  for (const Part *part = self->parts; part < self->parts + self->n_parts; part++) {
    for (guint32 row = 0; row < part->n_rows; row++) {
      self->starts[part->first + row] = part->columns->starts[row];
      if (part->shifts[part->columns->tracks[row]] != 0)
        self->starts[part->first + row] = CLAMP (
            add_capped (part->columns->starts[row], part->shifts[part->columns->tracks[row]]),
            -PROFPIPE_TIME_LIMIT, PROFPIPE_TIME_LIMIT);
      if (part->columns->kinds[row] <= PROFPIPE_KIND_COUNTER &&
          !part->hidden[part->columns->tracks[row]])
        self->order[self->n_drawn++] = part->first + row;
    }
  }
  profpipe_sort_rows (self->order, self->n_drawn, self->starts);
  for (gsize first = 0, end = 0; first < self->n_drawn; first = end) {
    while (end < self->n_drawn &&
           self->starts[self->order[end]] == self->starts[self->order[first]])
      end++;
    if (end - first > 1)
      g_qsort_with_data (self->order + first, (int) (end - first), sizeof (guint32),
                         compare_durations, self);
  }
}

static Part *
find_part (Events *self, ProfpipeSegment *segment)
{
  for (guint i = 0; i < self->n_parts; i++)
    if (self->parts[i].segment == segment)
      return &self->parts[i];
  return NULL;
}

/* An arrow joins slices or instants. From any other moment it moves to the slice around that. */
static guint32
find_arrow_end (Part *part, guint32 row)
{
  if (part->hidden[part->columns->tracks[row]])
    return PROFPIPE_NONE;
  if (part->columns->kinds[row] > PROFPIPE_KIND_INSTANT) {
    if (part->slices == NULL)
      part->slices = profpipe_index_new_for_roles (part->segment, G_MAXUINT32);
    row = profpipe_index_find_innermost (part->slices, part->columns->tracks[row],
                                         part->columns->starts[row]);
  }
  return row != PROFPIPE_NONE ? part->first + row : PROFPIPE_NONE;
}

static guint64
get_track (const Events *self, guint32 number)
{
  const Part *part = events_get_part (self, number);

  return (guint64) part->number << 32 | part->columns->tracks[number - part->first];
}

/* Whether an arrow from the source's track already arrives at the target. */
static gboolean
is_joined (const Events *self, guint32 source, guint32 target)
{
  /* Arrows out of the event are passed over only so far, to keep this constant in time. */
  guint patience = 16;

  for (guint32 end = self->first_end[target]; end != PROFPIPE_NONE && patience-- > 0;
       end = self->next_end[end])
    if (end % 2 == 1 && get_track (self, self->sources[end / 2]) == get_track (self, source))
      return TRUE;
  return FALSE;
}

static void
add_arrows (Events *self, ProfpipeLinks *links, gboolean only_new)
{
  ProfpipeSegment *from = NULL;
  ProfpipeSegment *to = NULL;

  profpipe_links_get_kind (links, &from, &to);

  Part *parts[] = { find_part (self, from), find_part (self, to) };
  if (parts[0] == NULL || parts[1] == NULL)
    return;
  for (guint32 i = 0; i < profpipe_links_get_length (links); i++) {
    guint32 ends[2];
    profpipe_links_get (links, i, &ends[0], &ends[1]);
    for (guint side = 0; side < 2; side++)
      ends[side] = find_arrow_end (parts[side], ends[side]);
    if (ends[0] == PROFPIPE_NONE || ends[1] == PROFPIPE_NONE || ends[0] == ends[1] ||
        (only_new && is_joined (self, ends[0], ends[1])))
      continue;
    profpipe_storage_append (self->sources, self->n_arrows, ends[0]);
    for (guint side = 0; side < 2; side++) {
      profpipe_storage_append (self->next_end, self->n_ends, self->first_end[ends[side]]);
      self->first_end[ends[side]] = self->n_ends - 1;
    }
  }
}

/* Links without a flow's name are drawn too, as they stand for a loaded trace's arrows and are
 * matched with more care. Those from operators only repeat what the launches show. */
static gboolean
stands_for_loaded_flows (ProfpipeLinks *links)
{
  ProfpipeSegment *from = NULL;

  return profpipe_links_get_flow (links, NULL) == NULL &&
         profpipe_links_get_kind (links, &from, NULL) != PROFPIPE_LINK_OPERATOR &&
         profpipe_segment_get_attribute (from, "hidden-flows") == NULL;
}

static void
add_loaded_flows (Events *self, const Part *part)
{
  /* Each category costs a pass over the segment, and real traces have two or three. */
  guint patience = 16;
  const char *hidden = profpipe_segment_get_attribute (part->segment, "hidden-flows");
  profpipe_autostorage guint8 *done =
      profpipe_storage_new (guint8, profpipe_segment_get_n_strings (part->segment));

  for (guint32 row = 0; row < part->n_rows && patience > 0; row++) {
    if (part->columns->kinds[row] != PROFPIPE_KIND_FLOW_START || done[part->columns->names[row]])
      continue;
    done[part->columns->names[row]] = TRUE;

    const char *category = profpipe_segment_get_string (part->segment, part->columns->names[row]);
    if (g_strcmp0 (category, hidden) == 0)
      continue;

    g_autoptr (ProfpipeLinks) links =
        profpipe_links_new_from_flows (PROFPIPE_LINK_OTHER, part->segment, category, NULL, NULL);
    add_arrows (self, links, TRUE);
    patience--;
  }
}

static void
find_arrows (Events *self, GPtrArray *links)
{
  for (guint i = 0; i < links->len; i++)
    if (stands_for_loaded_flows (links->pdata[i]))
      add_arrows (self, links->pdata[i], FALSE);
  for (guint i = 0; i < self->n_parts; i++)
    add_loaded_flows (self, &self->parts[i]);
  for (guint i = 0; i < links->len; i++)
    if (profpipe_links_get_flow (links->pdata[i], NULL) != NULL)
      add_arrows (self, links->pdata[i], FALSE);
}

gboolean
events_init (Events *self, ProfpipeTimeline *timeline, GError **error)
{
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  guint64 n_events = 0;

  self->n_parts = segments->len;
  self->parts = g_new0 (Part, segments->len);
  for (guint i = 0; i < segments->len; i++) {
    self->parts[i] = (Part){ .number = i, .first = n_events };
    init_part (&self->parts[i], timeline, segments->pdata[i]);
    n_events += self->parts[i].n_rows;
  }
  if (n_events > G_MAXINT32) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_LIMIT,
                 "the timeline has more than %d events; choose some steps with --steps",
                 G_MAXINT32);
    return FALSE;
  }
  self->starts = profpipe_storage_new (gint64, n_events + 1);
  self->order = profpipe_storage_new (guint32, n_events + 1);
  self->first_end = profpipe_storage_new (guint32, n_events + 1);
  memset (self->first_end, 0xff, n_events * sizeof (guint32));
  return TRUE;
}

static void
set_device (Events *self, ProfpipeDevice *device, gboolean hidden, gint64 shift)
{
  for (Part *part = self->parts; part < self->parts + self->n_parts; part++) {
    for (guint32 track = 0; track < profpipe_segment_get_n_tracks (part->segment); track++) {
      if (!profpipe_device_has_track (device, part->segment, track))
        continue;
      part->hidden[track] = hidden || profpipe_segment_is_track_hidden (part->segment, track);
      part->shifts[track] = shift;
    }
  }
}

void
events_hide_device (Events *self, ProfpipeDevice *device)
{
  set_device (self, device, TRUE, 0);
}

void
events_show_device (Events *self, ProfpipeDevice *device, gint64 shift)
{
  set_device (self, device, FALSE, shift);
}

void
events_arrange (Events *self, ProfpipeTimeline *timeline)
{
  sort_events (self);
  find_arrows (self, profpipe_timeline_get_links (timeline));
}

void
events_clear (Events *self)
{
  for (guint i = 0; i < self->n_parts; i++) {
    g_free (self->parts[i].hidden);
    g_free (self->parts[i].shifts);
    g_ptr_array_unref (self->parts[i].overlays);
    g_clear_object (&self->parts[i].slices);
  }
  g_free (self->parts);
  profpipe_storage_free (self->starts);
  profpipe_storage_free (self->order);
  profpipe_storage_free (self->first_end);
  profpipe_storage_free (self->sources);
  profpipe_storage_free (self->next_end);
}
