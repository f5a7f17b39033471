/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "capture/capture.h"
#include "capture/layers.h"

/* msprof's exporter works out the epoch in doubles, so its times can be off by about 0.2 µs. */
#define RELATION_SLACK_NS 256

typedef struct {
  const AscendCapture *capture;
  ProfpipeContext *context;
  ProfpipeTimeline *timeline;

  /* In a vendor's results these two are one segment, which has its arrows and scopes already. */
  ProfpipeSegment *host, *device;
  ProfpipeLinks *launches;
  guint32 n_launches; /* those that are to be linked: none at LevelNone */
  AscendLayer *host_layers;
  guint32 *host_tracks; /* for each track of `device`, the framework's track of the same thread */
} Relation;

static inline gboolean
relation_draws (const Relation *relation)
{
  return relation->host != relation->device;
}

/* Finds the framework's event in which a CANN call of the track was made at `time`. */
guint32 relation_find_caller (const Relation *relation, ProfpipeIndex *index,
                              guint32 (*find) (ProfpipeIndex *, guint32, gint64),
                              guint32 device_track, gint64 time);

/* Each of these adds its products, and returns the links from operators to device work. The first
 * links MindSpore's threads too, and without `links_device` only those. */
ProfpipeLinks *relation_link_mindspore (const Relation *relation, gboolean links_device);
ProfpipeLinks *relation_link_torch_device (const Relation *relation);

/* Returns NULL if no kernel has a scope. */
ProfpipeSegment *relation_build_scopes (ProfpipeTimeline *timeline, const AscendCapture *capture);

/* The timeline's steps without those that the export lacks, which are reported as lost. */
ProfpipeSteps *relation_keep_exported_steps (const AscendCapture *capture, ProfpipeContext *context,
                                             ProfpipeTimeline *timeline);
