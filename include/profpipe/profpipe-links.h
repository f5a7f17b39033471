/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-segment.h>

G_BEGIN_DECLS

/**
 * PROFPIPE_PRODUCT_GRADIENT_LINKS:
 *
 * The product that holds [class@Profpipe.Links] from the frame of a module's forward call to the
 * device work that finds its gradients. An analysis gives them, so they are not in the timeline.
 */
#define PROFPIPE_PRODUCT_GRADIENT_LINKS "gradient-links"

/**
 * ProfpipeLinks:
 *
 * Links of one kind, from events of one segment to events of the same or another.
 *
 * One source may have many targets: a graph launch owns hundreds of kernels.
 */
#define PROFPIPE_TYPE_LINKS (profpipe_links_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeLinks, profpipe_links, PROFPIPE, LINKS, GObject)

/**
 * ProfpipeLinkKind:
 * @PROFPIPE_LINK_OTHER: a relation that no analysis reads
 * @PROFPIPE_LINK_LAUNCH: from a runtime call to the device work that it issued
 * @PROFPIPE_LINK_OPERATOR: from a framework operator to the device work that it caused
 * @PROFPIPE_LINK_HANDOVER: from one host thread to the work that it queued for another
 * @PROFPIPE_LINK_AWAITED: from device work to the work or the host's call that is recorded to wait
 *   for it; of several, from the last to end
 *
 * What a link means.
 */
typedef enum {
  PROFPIPE_LINK_OTHER,
  PROFPIPE_LINK_LAUNCH,
  PROFPIPE_LINK_OPERATOR,
  PROFPIPE_LINK_HANDOVER,
  PROFPIPE_LINK_AWAITED,
} ProfpipeLinkKind;

/**
 * profpipe_links_new:
 * @kind: what the links mean
 * @from: the segment of the sources
 * @to: the segment of the targets
 *
 * Makes an empty set of links.
 *
 * Returns: (transfer full): the set
 */
PROFPIPE_API ProfpipeLinks *profpipe_links_new (ProfpipeLinkKind kind, ProfpipeSegment *from,
                                                ProfpipeSegment *to);

/**
 * profpipe_links_new_from_flows:
 * @kind: what the links mean
 * @segment: a loaded trace
 * @category: the category of the flows
 * @shared_argument: (nullable): an argument that a source and its target have in common
 * @n_unmatched: (out) (optional): the number of flow ends that found no partner or no slice
 *
 * Turns a trace's flows into links, one for every end of each. The source is the innermost slice at
 * the flow's start, or else the start itself. The target is the slice that begins at the flow's
 * end: of several, the one that agrees in @shared_argument, then the longest.
 *
 * Returns: (transfer full): the set
 */
PROFPIPE_API ProfpipeLinks *profpipe_links_new_from_flows (ProfpipeLinkKind kind,
                                                           ProfpipeSegment *segment,
                                                           const char *category,
                                                           const char *shared_argument,
                                                           gsize *n_unmatched);

/**
 * profpipe_links_new_launches:
 * @segment: a segment that gains no more events
 *
 * Links each event on a device to the %PROFPIPE_ROLE_RUNTIME call that has the same
 * %PROFPIPE_FIELD_CORRELATION. Of several such calls, it takes the last that starts by the event's
 * start, or else the first; never one of another rank or node. The links are drawn as arrows.
 *
 * Returns: (transfer full): links of the kind %PROFPIPE_LINK_LAUNCH
 */
PROFPIPE_API ProfpipeLinks *profpipe_links_new_launches (ProfpipeSegment *segment);

/**
 * profpipe_links_add:
 * @self: a set of links
 * @source: a row of the first segment
 * @target: a row of the second
 * @time: when the source issued the target; usually the source's start
 *
 * Adds a link, unless an end is [const@Profpipe.NONE].
 */
PROFPIPE_API void profpipe_links_add (ProfpipeLinks *self, guint32 source, guint32 target,
                                      gint64 time);

/**
 * profpipe_links_set_flow:
 * @self: a set of links
 * @name: the arrows' name
 * @category: their category
 *
 * Has the links drawn as arrows. Links that a loaded trace already draws need none.
 */
PROFPIPE_API void profpipe_links_set_flow (ProfpipeLinks *self, const char *name,
                                           const char *category);

/**
 * profpipe_links_get_flow:
 * @self: a set of links
 * @category: (out) (optional) (nullable) (transfer none): the arrows' category
 *
 * Tells how the links are drawn.
 *
 * Returns: (nullable): the arrows' name, or %NULL if there are none
 */
PROFPIPE_API const char *profpipe_links_get_flow (ProfpipeLinks *self, const char **category);

/**
 * profpipe_links_get_kind:
 * @self: a set of links
 * @from: (out) (optional) (transfer none): the segment of the sources
 * @to: (out) (optional) (transfer none): the segment of the targets
 *
 * Tells what the links mean and what they join.
 *
 * Returns: their kind
 */
PROFPIPE_API ProfpipeLinkKind profpipe_links_get_kind (ProfpipeLinks *self, ProfpipeSegment **from,
                                                       ProfpipeSegment **to);

/**
 * profpipe_links_get_length:
 * @self: a set of links
 *
 * Counts the links.
 *
 * Returns: their number
 */
PROFPIPE_API guint32 profpipe_links_get_length (ProfpipeLinks *self);

/**
 * profpipe_links_get:
 * @self: a set of links
 * @position: a link's number
 * @source: (out): its source's row
 * @target: (out): its target's row
 *
 * Gets one link.
 *
 * Returns: when the source issued the target
 */
PROFPIPE_API gint64 profpipe_links_get (ProfpipeLinks *self, guint32 position, guint32 *source,
                                        guint32 *target);

G_END_DECLS
