/* SPDX-License-Identifier: Apache-2.0 */
/* What the builder's files share. */
#pragma once

#include "append.h"
#include "bandwidths.h"
#include "capture/layers.h"
#include "memory-tables.h"
#include "summary.h"

#include <string.h>

/* The sort indexes of msprof's layers. */
typedef enum {
  ORDER_MARKERS = 6,
  ORDER_CANN = 7,
  ORDER_HARDWARE = 13,
  ORDER_FREQUENCY = 14,
  ORDER_COMMUNICATION = 15,
  ORDER_COUNTERS = 16, /* and up to the next */
  ORDER_OVERLAP = 30
} BuilderOrder;

typedef struct {
  int order;
  int device; /* -1 for the host */
  gint64 id;
} BuilderPlace;

/* What has been worked out for one string of the segment. */
typedef struct {
  const char *level; /* of the calls of this name */
  const char *word;  /* the type for which `class` holds */
  guint32 group;     /* the number of the group of this name, from 1 */
  guint8 call_role;  /* plus 1 */
  guint8 class;
  guint8 order; /* of the layer of counters of this name */
} BuilderName;

/* How far the tasks that are no work reach on one track. */
typedef struct {
  gint64 start, end;
} BuilderReach;

struct _AscendBuilder {
  guint32 process_id;
  ProfpipeSegment *segment;
  ProfpipeLinks *launches, *marks;
  AscendTasks *tasks;
  AscendSummary *summary;
  AscendMemoryTables *memory;
  AscendBandwidths *bandwidths;
  ProfpipeTally *calls;
  GPtrArray *tables;
  GHashTable *tracks; /* by a BuilderPlace */
  struct {
    BuilderPlace place;
    guint32 track;
  } recent[64];
  GArray *names;            /* of BuilderName */
  GArray *counts, *reaches; /* for each track: its collectives so far, and a BuilderReach */
  guint32 *undescribed;     /* the rows of the kernels that no operator describes */
  gsize n_undescribed;
  guint n_groups, n_counter_layers;
  gboolean is_bound_by_work;
  GString *text;
};

/* A new track is named `word`, followed by `number` unless that is -1. */
guint32 builder_get_track (AscendBuilder *self, BuilderPlace place, const char *layer,
                           const char *word, gint64 number);

/* Interns a name. What is known of it lasts until the next call. */
BuilderName *builder_get_name (AscendBuilder *self, const char *name, guint32 *id);

/* A valid copy that lasts as long as the segment. */
const char *builder_keep (AscendBuilder *self, const char *text);

/* These gather the arguments of the next event. A key is a literal. */
#define BUILDER_KEY(self, key) APPEND_LITERAL ((self)->text, ",\"" key "\":")
#define BUILDER_PUT_TEXT(self, key, value)                                                         \
  ((value) != NULL ? profpipe_append_json_string (BUILDER_KEY (self, key), value, -1) : (void) 0)
#define BUILDER_PUT_NUMBER(self, key, value)                                                       \
  ((value) >= 0 ? profpipe_append_integer (BUILDER_KEY (self, key), value) : (void) 0)
#define BUILDER_PUT_BLANK(self, key, value)                                                        \
  ((value) >= 0 ? (void) APPEND_LITERAL ((self)->text, ",\"" key "\":null") : (void) 0)
void builder_put_bandwidth (AscendBuilder *self, gint64 bytes, gint64 start, gint64 end);

/* Makes a form of what has been gathered. */
const ProfpipeForm *builder_take_form (AscendBuilder *self);

guint32 builder_add_slice (AscendBuilder *self, ProfpipeRole role, guint32 track, guint32 name,
                           gint64 start, gint64 end);

/* Adds the Overlap Analysis of each device. */
void builder_add_overlap (AscendBuilder *self);
