/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

typedef struct {
  guint32 source, target;
  gint64 time;
} ProfpipeLink;

/* Which of 32 rows are targets, and how many earlier rows are. */
typedef struct {
  guint32 rows, n_before;
} ProfpipeTargets;

struct _ProfpipeLinks {
  GObject parent_instance;

  ProfpipeLinkKind kind;
  ProfpipeSegment *from, *to;
  char *flow_name, *flow_category;
  ProfpipeLink *items;
  gsize length;
  /* These two are made by the first search. */
  ProfpipeTargets *by_target;
  guint32 *first_links; /* for each target, in the order of their rows */
};

/* The first link to a row, or NULL. Thread-safe once no more links are added. */
const ProfpipeLink *profpipe_links_find_target (ProfpipeLinks *self, guint32 target);

/* Returns the links between two segments, each of which is the old one or a subset of it. */
ProfpipeLinks *profpipe_links_narrow (ProfpipeLinks *self, ProfpipeSegment *from,
                                      ProfpipeSegment *to);

ProfpipeSegment *profpipe_overlay_get_segment (ProfpipeOverlay *self);

/* Returns the overlay on a subset of its segment. */
ProfpipeOverlay *profpipe_overlay_narrow (ProfpipeOverlay *self, ProfpipeSegment *subset);
