/* SPDX-License-Identifier: Apache-2.0 */
/* The collectives of the ranks. Each rank makes a call; the calls of one collective meet. */
#pragma once

#include "cluster.h"

#define PRODUCT_COLLECTIVES "collectives"
#define TABLE_COLLECTIVE_STATS "collective_stats"
#define COLLECTIVE_STATS_FILE "collective_stats.csv"

/* Under this size, latency and not bandwidth sets a collective's time. */
#define LARGE_COLLECTIVE_BYTES (1 << 20)

typedef enum {
  KIND_UNKNOWN,
  KIND_REDUCE_SCATTER,
  KIND_ALL_REDUCE,
  KIND_ALL_GATHER,
  KIND_ALL_TO_ALL,
  KIND_BARRIER,
  KIND_DISPATCH,
  KIND_COMBINE,
  KIND_SEND_RECEIVE,
  KIND_SEND,
  KIND_RECEIVE,
  KIND_BROADCAST,
  KIND_REDUCE,
  KIND_GATHER,
  KIND_SCATTER,
  N_KINDS
} Kind;

typedef enum {
  PARALLELISM_UNKNOWN,
  PARALLELISM_DATA,
  PARALLELISM_PIPELINE,
  PARALLELISM_TENSOR,
  PARALLELISM_EXPERT,
  PARALLELISM_CONTEXT,
  N_PARALLELISMS
} Parallelism;

/* The cells of a collective's row in a digest. */
enum {
  CELL_NAME,
  CELL_GROUP,
  CELL_SEQUENCE,
  CELL_STEP,
  CELL_START,
  CELL_DURATION,
  CELL_KIND,
  CELL_BYTES,
  CELL_EXPOSED,
  N_CELLS
};

typedef struct {
  const char *name, *purpose, *member_list; /* the last two may be empty */
  GArray *members;                          /* gint64; empty if unknown */
  gint64 size;                              /* 0 if unknown */
  gint64 greatest_peer;                     /* as it numbers its members */
  GHashTable *meetings;                     /* from a sequence to a meeting's place, plus 1 */
  GPtrArray *ranks;                         /* the captured Ranks that use it, by number */
  gboolean reached;                         /* by the alignment of the clocks */

  double link_speed;      /* in GB/s */
  gboolean is_in_machine; /* that speed is its devices' own */

  Parallelism parallelism;
  gboolean inferred;
  gint64 calls, transfer, waiting; /* the last is a sum over its ranks */
  const struct Membership *last;   /* that made the others wait longest, or NULL */
} Group;

typedef struct Membership {
  Group *group;
  const Rank *rank;
  gboolean used;
  gint64 caused, n_last;
} Membership;

/* The collectives of one kind, group and size. */
typedef struct {
  Group *group;
  Kind kind;
  gint64 bytes; /* -1 if unknown */

  gint64 calls, transfer, fastest;
  gint64 n_complete;                  /* calls of which every rank's part was captured */
  gint64 waiting, exposed, durations; /* sums over the ranks */
  gint64 rest_calls, rest_time; /* beyond those that are matched, on the rank that waits least */
} Shape;

typedef struct Call {
  gint64 start, duration, exposed;
  Shape *shape;
  guint32 meeting, membership;
} Call;

typedef struct Meeting {
  gint64 sequence;   /* -1 if it has none, and so only one call */
  const Rank *added; /* the rank of its latest call, while calls are added */
  guint32 n_calls;
  gboolean sound; /* it has several calls, and they can be parts of one collective */
  gboolean has_end;
  gint64 end; /* on the job's clock */
  gint64 latest_start, earliest_end;
  const Call *shortest, *last;
} Meeting;

/* calls.c */

Kind kind_from_name (const char *name);
const char *kind_get_name (Kind kind);

/* The bytes that each link carries for one of the buffer; 0 if unknown. */
double kind_get_bus_factor (Kind kind, gint64 size);

/* Whether no rank can end it before all have begun. */
static inline gboolean
kind_is_synchronous (Kind kind)
{
  return kind < KIND_SEND_RECEIVE;
}

static inline gboolean
kind_is_exchange (Kind kind)
{
  return kind >= KIND_SEND_RECEIVE && kind <= KIND_RECEIVE;
}

void group_free (gpointer data);
guint shape_hash (gconstpointer data);
gboolean shape_equal (gconstpointer a, gconstpointer b);

/* Declarations must precede a rank's calls, and one rank's calls those of the next. `bytes` and
 * `sequence` may be -1. */
void rank_declare_group (ProfpipeCluster *self, Rank *rank, const char *name, gint64 size,
                         const char *purpose, const char *members);
void rank_declare_groups (ProfpipeCluster *self, Rank *rank, ProfpipeContext *context);
Membership *rank_join_group (ProfpipeCluster *self, Rank *rank, const char *name);
void rank_add_call (ProfpipeCluster *self, Rank *rank, Call call, const char *group, Kind kind,
                    gint64 bytes, gint64 sequence);

/* The calls of a rank that are too many to match: a Rest for each of their shapes. */
typedef struct {
  gint64 calls, time;
} Rest;

GHashTable *rests_new (void);
void rests_add (GHashTable *rests, Shape *shape, gint64 calls, gint64 time);
Shape *rank_obtain_shape (ProfpipeCluster *self, Rank *rank, const char *group, Kind kind,
                          gint64 bytes);

/* The rank that a group of another knows by a number; NO_RANK unless that is certain. */
gint64 cluster_find_member (const ProfpipeCluster *self, const Rank *rank, const char *group,
                            gint64 peer);

/* meetings.c and clocks.c, in the order in which they run. */

void cluster_list_users (ProfpipeCluster *self);
void cluster_match_calls (ProfpipeCluster *self);
void cluster_align_clocks (ProfpipeCluster *self);
gboolean
cluster_rematch_calls (ProfpipeCluster *self); /* rematching.c; TRUE if both must run again */
void cluster_split_calls (ProfpipeCluster *self);

/* What is left of a call without its wait for captured ranks. It is the call's last part. */
gint64 call_get_transfer (const ProfpipeCluster *self, const Call *call);

/* The part of a call's exposed time that falls to a part of its duration. */
gint64 call_share_exposed (const Call *call, gint64 part);

/* As declared, or else that of a job of which no rank is missing; 0 if unknown. */
gint64 group_get_size (const ProfpipeCluster *cluster, const Group *self);

/* parallelism.c */

void cluster_find_parallelism (ProfpipeCluster *self);
const char *parallelism_get_name (Parallelism parallelism);

/* bandwidth.c */

void add_link_speed_option (GObjectClass *klass, gsize offset);
void cluster_find_slow_collectives (ProfpipeCluster *self, double given_speed,
                                    ProfpipeFindings *findings);

/* Gigabytes a second; not finite if unknown. */
double shape_get_bus_speed (const ProfpipeCluster *cluster, const Shape *self, gint64 calls,
                            gint64 time);

/* tables.c */

/* Files the tables of the collectives and of the ranks' activity under `product`, and adds the
 * member `collectives`. */
void cluster_publish_tables (const ProfpipeCluster *self, ProfpipeContext *context,
                             const char *product, JsonObject *members);
