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
  guint32 *first_links; /* for each target, in the order of their rows; NULL if `items` is so */
};

ProfpipeTargets *profpipe_links_index_targets (ProfpipeLinks *self);

static inline guint32
profpipe_count_bits (guint32 bits)
{
  /* Not all processors have an instruction for this, and a call would take longer. */
  bits -= bits >> 1 & 0x55555555U;
  bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
  return ((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24;
}

static inline guint32
profpipe_count_targets_before (const ProfpipeTargets *by_target, guint32 row)
{
  const ProfpipeTargets *group = &by_target[row / 32];

  return group->n_before + profpipe_count_bits (group->rows & ((1U << row % 32) - 1));
}

/* The first link to a row, or NULL. Thread-safe once no more links are added. */
static inline const ProfpipeLink *
profpipe_links_find_target (ProfpipeLinks *self, guint32 target)
{
  if (g_once_init_enter (&self->by_target))
    g_once_init_leave (&self->by_target, profpipe_links_index_targets (self));
  if ((self->by_target[target / 32].rows >> target % 32 & 1) == 0)
    return NULL;

  guint32 place = profpipe_count_targets_before (self->by_target, target);
  return &self->items[self->first_links != NULL ? self->first_links[place] : place];
}

/* Returns the links between two segments, each of which is the old one or a subset of it. */
ProfpipeLinks *profpipe_links_narrow (ProfpipeLinks *self, ProfpipeSegment *from,
                                      ProfpipeSegment *to);

ProfpipeSegment *profpipe_overlay_get_segment (ProfpipeOverlay *self);

/* Returns the overlay on a subset of its segment. */
ProfpipeOverlay *profpipe_overlay_narrow (ProfpipeOverlay *self, ProfpipeSegment *subset);
