/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "call-stack.h"
#include "host.h"

#define MAX_HELPERS 6

/* Events nest within a layer, but their clocks and sources differ between layers. */
typedef enum {
  LAYER_CALLS,
  LAYER_OPERATORS,
  LAYER_FRAMES,
  LAYER_RANGES,
  N_LAYERS
} Layer;

typedef struct _Thread Thread;

/* What is known of one name, in the role in which it was last seen. */
typedef struct {
  guint8 role, kind, is_users;
} Meaning;

/* The host's events of one segment. */
typedef struct {
  const ProfpipeColumns *columns;
  Thread **threads; /* by track; NULL for another's */
  Meaning *meanings;
} Part;

/* The events of one track that are still to come. */
typedef struct {
  Part *part;
  const guint32 *rows;
  gsize n_rows;
} Lane;

/* An event that is running, with what it inherits from those around it. */
typedef struct {
  ProfpipeEvent event;
  gint64 end;
  const char *name;
  HostKind kind;
  const char *kind_name;
  const char *line;
  gboolean fetching, stack_read, stacked;
} Running;

typedef struct {
  Running *all;
  gsize length;
} Stack;

/* A source may keep a thread's frames or calls on tracks of their own, so tracks are joined by id.
 */
struct _Thread {
  GArray *lanes;
  Stack stacks[N_LAYERS];
  gboolean has_operators;
};

struct _Host {
  ProfpipeTimeline *timeline;
  GStrv library_frames;
  GPtrArray *parts;
  GHashTable *threads;     /* by id */
  GHashTable *stack_lines; /* the address of a call stack to the user's line in it, or NULL */
  HostFacts facts;

  Thread *training;             /* runs the steps */
  Thread *helpers[MAX_HELPERS]; /* the first that run operators */
  guint n_helpers;

  Thread *user, *launcher, *earlier; /* of the work that is followed; each may be NULL */
  gint64 passed;                     /* when the user's thread was done with it */
};

const Meaning *host_get_meaning (Host *self, Part *part, ProfpipeEvent event);
/* NULL for no event, and for one of another device's host. */
Thread *host_find_thread (const Host *self, ProfpipeEvent event);
