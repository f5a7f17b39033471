/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "support.h"

#include "model/timeline-private.h"

#define MILLISECOND ((gint64) 1000000)
#define EPOCH ((gint64) 1700000000000000000)

/* A process with one thread, which drives one stream. */
typedef struct {
  ProfpipeSegment *segment;
  guint32 thread, stream;
} Driver;

Driver add_driver (ProfpipeSegment *segment, int rank, const char *node, int device);
guint32 add_slice (ProfpipeSegment *segment, ProfpipeRole role, guint32 track, const char *name,
                   gint64 start, gint64 duration);

/* Adds a call and its kernel, and returns the kernel. */
guint32 add_launch (Driver driver, gint64 id, gint64 at, gint64 start, gint64 duration);

/* Joins the launches and freezes the segment. */
GPtrArray *make_products (ProfpipeSegment *segment);
ProfpipeTimeline *make_timeline (ProfpipeSegment *segment);

void add_rank_tests (void);
void add_stray_tests (void);
void add_tool_tests (void);
