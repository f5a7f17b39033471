/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#include "records.h"

/* Collects calls and device work in any order, and then joins them on their correlation ids. */
typedef struct RocmLaunches RocmLaunches;

RocmLaunches *rocm_launches_new (ProfpipeSegment *segment);
void rocm_launches_free (RocmLaunches *self);

/* @bytes is the size of the copy that the call asks for, or -1. */
void rocm_launches_add_call (RocmLaunches *self, guint32 row, const RocmSpan *span, gboolean is_hip,
                             gint64 bytes);
void rocm_launches_add_work (RocmLaunches *self, guint32 row, const RocmSpan *span,
                             gboolean wants_bytes);

/* Reports what finds no partner. The segment must have all its events, and not be frozen. */
ProfpipeLinks *rocm_launches_link (RocmLaunches *self, ProfpipeSegment *segment,
                                   ProfpipeContext *context);
