/* SPDX-License-Identifier: Apache-2.0 */
/* What the host of one device was doing. All times here are on the host's clock. */
#pragma once

#include "devices.h"
#include "host-calls.h"

typedef struct _Host Host;

/* What ran at one moment. The texts live as long as the Host; any may be NULL. */
typedef struct {
  HostKind kind;
  const char *call; /* what gave the kind, or else the runtime's call */
  const char *operator_name;
  const char *line; /* the innermost of the user's own */
  const char *range;
} HostPlace;

typedef struct {
  HostPlace place;
  gint64 until;      /* when that may change */
  gboolean busy;     /* in an operator or a call, and not within a fetch */
  gboolean stacked;  /* in an operator whose call stack was recorded */
  gboolean passed;   /* the user's thread had already handed the work to another */
  gint64 new_frames; /* that began at this moment */
} HostMoment;

/* What holds for all threads together. */
typedef struct {
  ProfpipeIntervals *fetches;
  ProfpipeIntervals *waits;      /* for the device */
  ProfpipeIntervals *bare_waits; /* explicit ones, outside any operator */
  ProfpipeIntervals *garbage, *collectives, *capturing, *compiling, *compiled;
  ProfpipeEvent longest_garbage, longest_collective;
  guint32 roles, kinds; /* those that occur, a bit for each */
} HostFacts;

#define HOST_HAS_KIND(facts, name) (((facts)->kinds & 1U << HOST_KIND_##name) != 0)

/* An index for each segment, which the hosts of all devices share. It must outlive them. */
GPtrArray *host_index_events (ProfpipeTimeline *timeline);

/* A frame that holds one of the texts in `library_frames`, parted by `;`, is not the user's. */
Host *host_new (ProfpipeTimeline *timeline, GPtrArray *indexes, const Device *device,
                const char *library_frames);
void host_free (Host *self);

const HostFacts *host_get_facts (Host *self);

/* Turns to the threads that issued `work`, and the work before it if there is any. */
void host_follow (Host *self, ProfpipeEvent work, ProfpipeEvent previous);

/* What kept those threads from issuing it. The time never falls from call to call. */
HostMoment host_look (Host *self, gint64 time);
