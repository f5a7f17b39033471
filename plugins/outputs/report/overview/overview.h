/* SPDX-License-Identifier: Apache-2.0 */
/* What the parts of the overview share.
 *
 * Each slice that the page knows has a number, from 1: first the items of the rows in order, then
 * the extras. An extra is a slice that lies in a merged item, but to which something leads. */
#pragma once

#include "../report.h"
#include "append.h"
#include "members.h"
#include "origins.h"

/* A track has rows for its slices, and apart from them rows for its functions. */
#define MOST_SLICE_ROWS 48
#define MOST_ROWS 160
#define MOST_PLACES 60
#define MOST_ZONES (2 * MOST_PLACES + 1)
#define N_LEVELS 64
#define N_ROLES 16
#define USUAL_LINK_BYTES 70

/* The slices of one name. */
typedef struct {
  double total;
  guint32 count, longest;
  guint32 number; /* in the page's list of names, or 0 */
  guint32 cost;   /* for costs.c */
} Name;

typedef struct {
  ProfpipeSegment *segment;
  const ProfpipeColumns *columns;
  ProfpipeIndex *index;
  Name *names;     /* by string */
  guint32 *tracks; /* by track: its place among those that are drawn */

  /* By event. */
  guint8 *rows;     /* one more than its row, or 0 if it is not drawn */
  guint32 *numbers; /* 0 if the page does not know it */
  guint8 *linked;
} Source;

typedef struct {
  Source *source;
  guint32 number;
  gboolean on_device;
  const guint32 *slices;
  gsize n_slices;
  gsize n_drawn;
  gint64 start, end;      /* of what is drawn, and of the anchor */
  guint n_rows[2];        /* of slices and of functions */
  guint8 *levels, *zones; /* of the break between each slice and the one before it in its row */
} Track;

/* Of the breaks on the host and on devices. */
typedef gsize Counts[2][N_LEVELS];

/* A stretch of time with a grain of its own. Place 0 is all the time. */
typedef struct {
  gint64 start, end;
  guint weight;
  Counts counts;
  guint grains[2];
} Place;

/* Between two bounds of places. Of the places that cover it, the shortest has the greatest number.
 */
typedef struct {
  gint64 start;
  guint8 place;
} Zone;

typedef struct {
  Source *source;
  guint32 id;
} NameKey;

struct _Overview {
  ProfpipeContext *context;
  ProfpipeTimeline *timeline;
  ProfpipeDevices *devices;
  Source *sources;
  guint n_sources;
  GArray *tracks; /* Track; those with most slices first */
  guint n_tracks; /* that are drawn */
  gint64 anchor, origin, end;
  gsize n_slices, n_drawn, n_work;

  Place places[MOST_PLACES + 1];
  Zone zones[MOST_ZONES];
  guint n_places, n_zones;
  GArray *moments; /* gint64: the starts of work to keep */

  /* The parts of the page's data, which grow side by side. */
  GString *out, *name_texts, *extras, *links, *texts;
  gsize out_start, room;
  gsize names_end, most_name_bytes, n_names_left_out;
  GArray *name_keys; /* NameKey, by number less 1 */
  guint32 n_numbers, n_texts, n_links;
  gint64 last_extra;
  GHashTable *text_numbers; /* by the address of a text */
  Origins *origins;
};

static inline void
append_number (GString *out, gint64 number)
{
  profpipe_append_integer (out, number);
  APPEND_LITERAL (out, ",");
}

/* Closes a list or object in which a comma follows each member. */
static inline void
append_closing (GString *out, const char *closing)
{
  g_string_truncate (out, out->len - (out->len > 0 && out->str[out->len - 1] == ','));
  g_string_append (out, closing);
}

static inline Track *
overview_get_track (const Overview *self, guint position)
{
  return &g_array_index (self->tracks, Track, position);
}

/* overview.c */

Source *overview_find_source (const Overview *self, ProfpipeEvent event);

/* The bytes that the data take so far. */
gsize overview_get_size (const Overview *self);

/* The size at which a part must stop that begins now, and may take a share of the room. */
gsize overview_allot (const Overview *self, guint percent);

/* layout.c */

/* Chooses the grains, for about so many items in all. */
void overview_choose_grains (Overview *self, gsize most_items);

/* The number of the shortest place that an event meets. */
guint overview_find_place (const Overview *self, ProfpipeEvent event);

/* names.c */

void overview_list_names (Overview *self);
guint32 overview_number_name (Overview *self, Source *source, guint32 id);
void overview_keep_longest (Overview *self, gsize end);
void overview_append_names (Overview *self);

/* items.c */

/* One slice, or a run of short ones. */
typedef struct {
  gint64 start, end;
  guint32 count, longest;
  guint32 role, percent; /* the main role, and how much of the time the slices fill */
} Item;

typedef struct {
  Item *items;
  gsize n_items;
} Row;

typedef struct {
  Row rows[MOST_ROWS];
} TrackItems;

/* Merges the slices of each drawn track at the chosen grains. */
TrackItems *overview_merge_slices (const Overview *self);
void overview_free_items (const Overview *self, TrackItems *tracks);

/* rows.c */

void overview_append_tracks (Overview *self, gsize most_bytes);

/* The number of a slice, which becomes an extra if need be; 0 if there is none to draw. */
guint32 overview_keep (Overview *self, ProfpipeEvent event);

/* links.c */

/* As overview_keep(), with the launch, operator and origin of the work. */
guint32 overview_link (Overview *self, ProfpipeEvent work);
void overview_link_focus (Overview *self, gsize end);
void overview_link_rest (Overview *self);

/* examples.c */

void overview_append_examples (Overview *self, gsize end);

/* costs.c */

/* Appends the members `kernels` and `operators` for some devices, each followed by a comma. */
void overview_append_costs (Overview *self, ProfpipeDevice **devices, guint n_devices, gsize end);

/* devices.c */

void overview_append_devices (Overview *self, gsize end);
