/* SPDX-License-Identifier: Apache-2.0 */
/* MindSpore's scope layer: a bar for each run of kernels that share a part of their path. */
#include "relation.h"

#include <string.h>

#define MOST_DEPTH 256

/* The parts of a scoped name but the last, as ids in the scope segment. */
typedef struct {
  guint32 depth;
  guint32 parts[];
} Path;

typedef struct {
  const Path *path;
  gint64 end;
} Candidate;

typedef struct {
  guint32 name;
  gint64 start, end;
} Bar;

typedef struct {
  ProfpipeSegment *scopes;
  guint32 process;
  GPtrArray *paths;
  GArray *candidates, *starts;
  Bar bars[MOST_DEPTH];
  guint32 n_open;
} Layer;

/* The paths of one segment's names, each worked out once. */
typedef struct {
  ProfpipeSegment *segment;
  const guint32 *names;
  gboolean after_colons;
  const Path **paths;
} Names;

static const Path no_path;

static const Path *
parse_path (Layer *layer, const char *name)
{
  if (!g_str_has_prefix (name, "Default") && !g_str_has_prefix (name, "Gradients") &&
      !g_str_has_prefix (name, "recompute_Default"))
    return &no_path;

  guint32 parts[MOST_DEPTH];
  guint32 depth = 0;
  for (const char *slash = NULL; depth < MOST_DEPTH && (slash = strchr (name, '/')) != NULL;
       name = slash + 1)
    parts[depth++] = profpipe_segment_intern (layer->scopes, name, slash - name);

  Path *path = g_malloc (sizeof *path + depth * sizeof *parts);
  path->depth = depth;
  memcpy (path->parts, parts, depth * sizeof *parts);
  g_ptr_array_add (layer->paths, path);
  return path;
}

static Names
names_init (ProfpipeSegment *segment, gboolean after_colons)
{
  if (segment == NULL)
    return (Names){ 0 };
  return (Names){ segment, profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME),
                  after_colons, g_new0 (const Path *, profpipe_segment_get_n_strings (segment)) };
}

static const Path *
get_path (Layer *layer, const Names *names, guint32 row)
{
  const Path **path = &names->paths[names->names[row]];

  if (*path == NULL) {
    const char *name = profpipe_segment_get_string (names->segment, names->names[row]);
    const char *colons = names->after_colons ? g_strrstr (name, "::") : NULL;
    *path = parse_path (layer, colons != NULL ? colons + 2 : name);
  }
  return *path;
}

static void
collect (Layer *layer, ProfpipeTimeline *timeline, ProfpipeSegment *segment, AscendLayer wanted)
{
  if (segment == NULL)
    return;

  Names own = names_init (segment, FALSE);
  Names launches =
      names_init (profpipe_timeline_find_segment (timeline, ASCEND_SEGMENT_FRAMEWORK), TRUE);
  g_autofree AscendLayer *layers = ascend_list_track_layers (segment);
  const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);
  const gint64 *durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION);
  const guint32 *tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK);
  const guint8 *kinds = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_KIND);
  guint32 n_events = profpipe_segment_get_n_events (segment);

  for (guint32 row = 0; row < n_events; row++) {
    if (kinds[row] != PROFPIPE_KIND_SLICE || layers[tracks[row]] != wanted ||
        profpipe_is_unstamped (starts[row], durations[row]))
      continue;

    ProfpipeSegment *from = NULL;
    guint32 launch =
        profpipe_timeline_find_source (timeline, PROFPIPE_LINK_OPERATOR, segment, row, &from, NULL);
    Candidate candidate = { get_path (layer, &own, row), starts[row] + durations[row] };
    if (launch != PROFPIPE_NONE && launches.paths != NULL && from == launches.segment &&
        get_path (layer, &launches, launch)->depth > candidate.path->depth)
      candidate.path = get_path (layer, &launches, launch);
    if (candidate.path->depth > 0) {
      g_array_append_val (layer->candidates, candidate);
      g_array_append_val (layer->starts, starts[row]);
    }
  }
  g_free (own.paths);
  g_free (launches.paths);
}

/* A bar never outlives its parent: closing one closes all below it. */
static void
close_bars (Layer *layer, guint32 from_depth)
{
  while (layer->n_open > from_depth) {
    guint32 depth = --layer->n_open;
    const Bar *bar = &layer->bars[depth];

    /* A track's number is its depth. */
    for (guint32 track = profpipe_segment_get_n_tracks (layer->scopes); track <= depth; track++) {
      g_autofree char *id = g_strdup_printf ("%u", track);
      g_autofree char *name = g_strconcat ("Thread ", id, NULL);
      profpipe_segment_set_track_order (
          layer->scopes, profpipe_segment_add_track (layer->scopes, layer->process, id, name),
          track);
    }
    profpipe_segment_add_event (layer->scopes, PROFPIPE_KIND_SLICE, PROFPIPE_ROLE_DERIVED, depth,
                                bar->name, bar->start, bar->end - bar->start);
  }
}

static void
add_candidate (Layer *layer, const Candidate *candidate, gint64 start)
{
  const Path *path = candidate->path;
  guint32 depth = 0;

  for (; depth < MIN (path->depth, layer->n_open) && layer->bars[depth].name == path->parts[depth];
       depth++)
    layer->bars[depth].end = MAX (layer->bars[depth].end, candidate->end);
  close_bars (layer, depth);
  for (; depth < path->depth; depth++)
    layer->bars[layer->n_open++] = (Bar){ path->parts[depth], start, candidate->end };
}

ProfpipeSegment *
relation_build_scopes (ProfpipeTimeline *timeline, const AscendCapture *capture)
{
  const gint64 place = 12;
  g_autoptr (ProfpipeSegment) scopes = profpipe_segment_new ("scopes");
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  g_autoptr (GArray) starts = g_array_new (FALSE, FALSE, sizeof (gint64));
  Layer layer = { .scopes = scopes, .paths = paths, .candidates = candidates, .starts = starts };

  layer.process =
      profpipe_segment_add_process (scopes, capture->version < MINDSPORE_2_5 ? "4" : "3",
                                    ascend_layer_get_name (ASCEND_LAYER_SCOPES));
  profpipe_segment_describe_process (scopes, layer.process, NULL,
                                     capture->version < MINDSPORE_2_5 ? 4 : place);
  ascend_capture_describe_segment (capture, scopes);
  collect (&layer, timeline, profpipe_timeline_find_segment (timeline, ASCEND_SEGMENT_CPU_KERNELS),
           ASCEND_LAYER_CPU_KERNELS);
  collect (&layer, timeline, profpipe_timeline_find_segment (timeline, ASCEND_SEGMENT_DEVICE),
           ASCEND_LAYER_HARDWARE);
  if (candidates->len == 0)
    return NULL;

  g_autofree guint32 *order = g_new (guint32, candidates->len);
  for (guint i = 0; i < candidates->len; i++)
    order[i] = i;
  profpipe_sort_rows (order, candidates->len, &g_array_index (starts, gint64, 0));
  for (guint i = 0; i < candidates->len; i++)
    add_candidate (&layer, &g_array_index (candidates, Candidate, order[i]),
                   g_array_index (starts, gint64, order[i]));
  close_bars (&layer, 0);
  return g_steal_pointer (&scopes);
}
