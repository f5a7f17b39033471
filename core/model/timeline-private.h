/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/links-private.h"
#include "model/steps-private.h"

#define PROFPIPE_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Where a track lies. Its numbers hold for all segments, and are under the timeline's `n_places`.
 */
typedef struct {
  int rank;
  const char *node;
  guint32 origin;  /* of its rank and node */
  guint32 device;  /* of its device there; on the host, of device 0 */
  guint32 process; /* of its process there; on a device, the same as `device` */
} ProfpipePlace;

/* What a timeline derives about one of its segments, each on first use. */
typedef struct {
  ProfpipePlace *places; /* for each track */
  guint8 *strays;        /* a ProfpipeStray for each row; NULL if there is none */
  ProfpipeIndex *operators;
  guint64 *senders; /* for each row that was asked about: its first sender's part + 1, and row */
} ProfpipePart;

struct _ProfpipeTimeline {
  GObject parent_instance;

  GPtrArray *segments, *links;
  GPtrArray *overlays; /* for each segment, an array of them */
  ProfpipeSteps *given_steps;
  ProfpipeStepMarks *step_marks;
  guint32 link_kinds; /* a bit for each */

  ProfpipePart *parts;          /* for each segment */
  gsize has_places, has_strays; /* for g_once_init_enter() */
  guint32 n_places;
  ProfpipeSteps *source_steps, *steps; /* made on first use */
  GHashTable *own_steps; /* with them, if several processes mark steps: by a place's number */
};

/* A segment's place, or the number of segments if it has none. */
static inline guint
profpipe_timeline_find_part (const ProfpipeTimeline *self, const ProfpipeSegment *segment)
{
  guint part = 0;

  while (part < self->segments->len && self->segments->pdata[part] != segment)
    part++;
  return part;
}

/* The places of a segment's tracks. */
const ProfpipePlace *profpipe_timeline_peek_places (ProfpipeTimeline *self,
                                                    ProfpipeSegment *segment);

static inline const ProfpipePlace *
profpipe_timeline_place_of (ProfpipeTimeline *self, ProfpipeEvent event)
{
  return &profpipe_timeline_peek_places (self,
                                         event.columns->segment)[profpipe_event_get_track (event)];
}

void profpipe_timeline_find_strays (ProfpipeTimeline *self);

/* ProfpipePart.strays of the segment in a place. */
static inline const guint8 *
profpipe_timeline_peek_strays (ProfpipeTimeline *self, guint part)
{
  if (g_once_init_enter (&self->has_strays)) {
    profpipe_timeline_find_strays (self);
    g_once_init_leave (&self->has_strays, 1);
  }
  return self->parts[part].strays;
}

/* The first link of a kind to a row, and the segment that it comes from; or NULL. */
static inline const ProfpipeLink *
profpipe_timeline_find_link (const ProfpipeTimeline *self, ProfpipeLinkKind kind,
                             const ProfpipeSegment *segment, guint32 row, ProfpipeSegment **from)
{
  for (guint i = 0; (self->link_kinds >> (guint) kind % 32 & 1) != 0 && i < self->links->len; i++) {
    ProfpipeLinks *links = self->links->pdata[i];
    const ProfpipeLink *link = links->kind == kind && links->to == segment
                                   ? profpipe_links_find_target (links, row)
                                   : NULL;

    if (link != NULL) {
      *from = links->from;
      return link;
    }
  }
  return NULL;
}

/* A walk over an array that `owner` holds. */
ProfpipeWalk *profpipe_walk_new_for_events (ProfpipeTimeline *timeline, gpointer owner,
                                            const ProfpipeEvent *events, gsize n_events);

/* Makes the view of segments, links, overlays and steps, given in pipeline order. Other objects
 * are passed over. */
ProfpipeTimeline *profpipe_timeline_new (GPtrArray *products);

/* Returns the products that narrow the timeline to steps `first` to `last`, counted from 1: none
 * if it is narrowed already. See profpipe_context_select_steps(). */
GPtrArray *profpipe_timeline_select_steps (ProfpipeTimeline *self, guint first, guint last,
                                           GError **error);

/* Whether profpipe_timeline_select_steps() or the sources themselves have narrowed every segment.
 */
gboolean profpipe_timeline_is_selected (ProfpipeTimeline *self);

/* Ends the changes to a product of one of the model's types; others are left alone. */
void profpipe_product_freeze (GObject *product);

/* What issued some work, and when: its operator, or else its runtime call. */
ProfpipeEvent profpipe_timeline_find_issuer (ProfpipeTimeline *self, ProfpipeEvent work,
                                             gint64 *time);

/* The segment itself, the subset that replaces it, or NULL if neither is in the timeline. */
ProfpipeSegment *profpipe_timeline_find_current (ProfpipeTimeline *self, ProfpipeSegment *segment);

/* Makes a step of each slice that has the role. */
ProfpipeSteps *profpipe_timeline_derive_source_steps (ProfpipeTimeline *self);

/* Makes what profpipe_timeline_get_steps() returns, and fills in `own_steps`. */
ProfpipeSteps *profpipe_timeline_derive_steps (ProfpipeTimeline *self);

/* The time that a narrowed segment was narrowed to. */
gboolean profpipe_segment_get_selection (ProfpipeSegment *self, gint64 *start, gint64 *end);

/* Remembers a timeline that has no strays, and knows another of the same segments and links. */
void profpipe_timeline_acquit (const ProfpipeTimeline *self);
gboolean profpipe_timeline_is_acquitted (const ProfpipeTimeline *self);
