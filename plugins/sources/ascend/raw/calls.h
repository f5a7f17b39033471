/* SPDX-License-Identifier: Apache-2.0 */
/* The host's calls. No other record points at its call: it belongs to those of its thread during
 * which it was stamped. */
#pragma once

#include "capture/layers.h"
#include "device/builder.h"
#include "names.h"

typedef struct {
  guint64 begin, end, item;
  guint32 thread, type;
  guint32 parent; /* the call that encloses it, or PROFPIPE_NONE */
  guint32 row;    /* its event, or PROFPIPE_NONE */
  guint32 owner;  /* the last call up to this one that can own records, or PROFPIPE_NONE */
  guint16 level;
  guint8 depth;
} RawCall;

/* In order of thread and time. A call's place is its connection id. */
typedef struct {
  RawCall *items;
  guint32 length;
  guint32 hint; /* where the last search ended */
} RawCalls;

/* The calls round a record; each is PROFPIPE_NONE if there is none. */
typedef struct {
  guint32 parent; /* the innermost of all */
  guint32 model, node, communication, outer_node;
} RawScope;

RawCalls raw_calls_load (RawFolder *host);
void raw_calls_add_events (RawCalls *self, RawFolder *host, RawNames *names,
                           AscendBuilder *builder);
RawScope raw_calls_find (RawCalls *self, const char *record);
