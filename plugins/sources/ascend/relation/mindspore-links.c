/* SPDX-License-Identifier: Apache-2.0 */
/* MindSpore's three kinds of flow: between its threads, to user markers, and to the device. */
#include "relation.h"

#include <string.h>

static ProfpipeLinks *
link_threads (const Relation *relation)
{
  ProfpipeSegment *host = relation->host;
  ProfpipeLinks *links = profpipe_links_new (PROFPIPE_LINK_HANDOVER, host, host);
  const gint64 *starts = profpipe_segment_peek_column (host, PROFPIPE_COLUMN_START);
  const guint8 *kinds = profpipe_segment_peek_column (host, PROFPIPE_COLUMN_KIND);
  const guint32 *rows = NULL;
  const gint64 *ids = NULL;
  gsize n_rows = profpipe_segment_peek_field (host, PROFPIPE_FIELD_CORRELATION, &rows, &ids);
  profpipe_autostorage guint32 *places = profpipe_storage_new (guint32, n_rows);

  for (gsize i = 0; i < n_rows; i++)
    places[i] = i;
  profpipe_sort_rows (places, n_rows, ids);

  /* An id is drawn if it has exactly one start and one end. */
  for (gsize first = 0, end = 0; first < n_rows; first = end) {
    while (end < n_rows && ids[places[end]] == ids[places[first]])
      end++;

    guint32 one = rows[places[first]];
    guint32 other = rows[places[end - 1]];
    if (end - first != 2 ||
        (kinds[one] == PROFPIPE_KIND_ANCHOR) == (kinds[other] == PROFPIPE_KIND_ANCHOR))
      continue;
    if (kinds[one] == PROFPIPE_KIND_ANCHOR)
      profpipe_links_add (links, one, other, starts[one]);
    else
      profpipe_links_add (links, other, one, starts[other]);
  }
  profpipe_links_set_flow (links, "mindspore_to_self", "async_mindspore");
  return links;
}

/* Indexes MindSpore's slices whose name holds one of two words. */
static ProfpipeIndex *
index_by_name (const Relation *relation, const char *word, const char *other_word)
{
  enum {
    UNKNOWN,
    LACKS,
    HOLDS
  };
  ProfpipeSegment *host = relation->host;
  const guint32 *names = profpipe_segment_peek_column (host, PROFPIPE_COLUMN_NAME);
  const guint32 *tracks = profpipe_segment_peek_column (host, PROFPIPE_COLUMN_TRACK);
  const guint8 *kinds = profpipe_segment_peek_column (host, PROFPIPE_COLUMN_KIND);
  guint32 n_events = profpipe_segment_get_n_events (host);
  profpipe_autostorage guint8 *answers =
      profpipe_storage_new (guint8, profpipe_segment_get_n_strings (host));
  profpipe_autostorage guint32 *rows = profpipe_storage_new (guint32, n_events);
  gsize n_rows = 0;

  for (guint32 row = 0; row < n_events; row++) {
    if (answers[names[row]] == UNKNOWN) {
      const char *name = profpipe_segment_get_string (host, names[row]);
      answers[names[row]] =
          strstr (name, word) != NULL || strstr (name, other_word) != NULL ? HOLDS : LACKS;
    }
    if (answers[names[row]] == HOLDS && kinds[row] == PROFPIPE_KIND_SLICE &&
        relation->host_layers[tracks[row]] == ASCEND_LAYER_MINDSPORE)
      rows[n_rows++] = row;
  }
  return profpipe_index_new (host, rows, n_rows);
}

/* Pairs each marker of a thread with the earliest unused call that contains its start. */
static void
link_markers_of_track (const Relation *relation, ProfpipeLinks *links, ProfpipeIndex *calls,
                       ProfpipeIndex *markers, guint32 track)
{
  const gint64 *starts = profpipe_segment_peek_column (relation->host, PROFPIPE_COLUMN_START);
  const gint64 *durations = profpipe_segment_peek_column (relation->host, PROFPIPE_COLUMN_DURATION);
  const gint64 *marker_starts =
      profpipe_segment_peek_column (relation->device, PROFPIPE_COLUMN_START);
  gsize n_calls = 0;
  gsize n_markers = 0;
  const guint32 *call_rows =
      profpipe_index_get_rows (calls, relation->host_tracks[track], G_MININT64, &n_calls);
  const guint32 *marker_rows = profpipe_index_get_rows (markers, track, G_MININT64, &n_markers);

  for (gsize i = 0, next = 0; i < n_markers; i++) {
    gint64 time = marker_starts[marker_rows[i]];
    while (next < n_calls &&
           starts[call_rows[next]] + durations[call_rows[next]] + RELATION_SLACK_NS < time)
      next++;
    /* The slack must not take a marker from the next call, which really contains it. */
    if (next + 1 < n_calls && starts[call_rows[next]] + durations[call_rows[next]] < time &&
        starts[call_rows[next + 1]] <= time)
      next++;
    if (next < n_calls && starts[call_rows[next]] - RELATION_SLACK_NS <= time) {
      profpipe_links_add (links, call_rows[next], marker_rows[i], starts[call_rows[next]]);
      next++;
    }
  }
}

static ProfpipeLinks *
link_markers (const Relation *relation)
{
  ProfpipeLinks *links = profpipe_links_new (PROFPIPE_LINK_OTHER, relation->host, relation->device);
  AscendEvents events = ascend_peek_events (relation->device);

  if (events.length == 0 || memchr (events.roles, PROFPIPE_ROLE_ANNOTATION, events.length) == NULL)
    return links;

  g_autoptr (ProfpipeIndex) calls = index_by_name (relation, "Mstx", "Mstx");
  g_autoptr (ProfpipeIndex) markers =
      profpipe_index_new_for_roles (relation->device, PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_ANNOTATION));
  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (relation->device); track++)
    link_markers_of_track (relation, links, calls, markers, track);
  return links;
}

static ProfpipeLinks *
link_launches (const Relation *relation)
{
  ProfpipeLinks *links =
      profpipe_links_new (PROFPIPE_LINK_OPERATOR, relation->host, relation->device);
  g_autoptr (ProfpipeIndex) ranges = index_by_name (relation, "KernelLaunch", "LaunchTask");
  const gint64 *starts = profpipe_segment_peek_column (relation->host, PROFPIPE_COLUMN_START);
  const guint32 *tracks = profpipe_segment_peek_column (relation->device, PROFPIPE_COLUMN_TRACK);

  for (guint32 i = 0; i < relation->n_launches; i++) {
    guint32 call = 0;
    guint32 task = 0;
    gint64 time = profpipe_links_get (relation->launches, i, &call, &task);
    guint32 range =
        relation_find_caller (relation, ranges, profpipe_index_find_outermost, tracks[call], time);
    if (range != PROFPIPE_NONE)
      profpipe_links_add (links, range, task, starts[range]);
  }
  return links;
}

/* Draws the links, and gives each target its source's name. */
static void
draw (const Relation *relation, ProfpipeLinks *links, ProfpipeOverlay *overlay, const char *name,
      const char *category)
{
  const guint32 *names = profpipe_segment_peek_column (relation->host, PROFPIPE_COLUMN_NAME);

  profpipe_links_set_flow (links, name, category);
  for (guint32 i = 0; i < profpipe_links_get_length (links); i++) {
    guint32 source = 0;
    guint32 target = 0;
    profpipe_links_get (links, i, &source, &target);
    profpipe_overlay_set_text (overlay, target,
                               profpipe_segment_get_string (relation->host, names[source]));
  }
}

typedef struct {
  const Relation *relation;
  gboolean links_device;
  ProfpipeLinks *handovers, *markers, *launches;
} Linking;

static void
link_part (gsize part, gpointer data)
{
  Linking *self = data;
  const Relation *relation = self->relation;

  if (part == 0 && self->links_device)
    self->launches = link_launches (relation);
  if (part == 0 || !relation_draws (relation))
    return;
  self->handovers = link_threads (relation);
  if (self->links_device && relation->capture->version >= MINDSPORE_2_5)
    self->markers = link_markers (relation);
}

ProfpipeLinks *
relation_link_mindspore (const Relation *relation, gboolean links_device)
{
  Linking linking = { .relation = relation, .links_device = links_device };
  g_autoptr (ProfpipeOverlay) overlay = NULL;

  profpipe_context_run_parts (relation->context, 2, link_part, &linking);
  if (links_device && relation_draws (relation)) {
    overlay = profpipe_overlay_new (relation->device, "mindspore_op");
    if (linking.markers != NULL)
      draw (relation, linking.markers, overlay, "mindspore_to_mstx", "MsTx");
    draw (relation, linking.launches, overlay, "mindspore_to_npu", "async_npu");
  }

  gpointer products[] = { linking.handovers, linking.markers, overlay, linking.launches };
  for (gsize i = 0; i < G_N_ELEMENTS (products); i++)
    if (products[i] != NULL)
      profpipe_context_add (relation->context, PROFPIPE_PRODUCT_TIMELINE, products[i]);
  g_clear_object (&linking.handovers);
  g_clear_object (&linking.markers);
  return linking.launches;
}
