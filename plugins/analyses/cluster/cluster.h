/* SPDX-License-Identifier: Apache-2.0 */
/* The ranks of a job: measured on the devices of one capture, or read from the digests of many. */
#pragma once

#include "document.h"
#include "members.h"
#include "rank-lists.h"

#define PRODUCT_CLUSTER "cluster"
#define CLUSTER_HOOK_GROUP "cluster-files"
#define DIGEST_NAME "rank_digest.json"

#define NO_RANK (-1)
#define NO_STAGE (-1)

/* Far beyond any real time or size, and small enough that sums over all steps do not wrap round. */
#define MAX_AMOUNT ((gint64) 1 << 50)
#define MAX_STEPS 1000
#define MAX_CELLS 1000

/* A round's time is OWN and WAITING. The first is COMPUTE, HOST and INPUT. */
typedef enum {
  METRIC_COMPUTE, /* with exposed copies */
  METRIC_HOST,
  METRIC_INPUT,
  METRIC_OWN,
  METRIC_WAITING,
  N_METRICS
} Metric;

/* A step, or all of a capture. */
typedef struct {
  gint64 id; /* first, so that compare_integers() orders rounds */
  gint64 start, duration;
  gint64 compute, communication, exposed, preparing;
  gint64 copying, blocked; /* exposed copies; idle while the host waits for the device */
  gint64 receiving;        /* the receives' durations */
  gint64 exchanging;       /* exposed sends and receives: a pipeline's bubble */
  gint64 kernels, collectives;
  gint64 metrics[N_METRICS];
} Round;

/* What a device did, in cells of equal length. Each digit counts the ninths of its cell. */
typedef struct {
  gint64 start, cell;
  char *compute;       /* NULL without a timeline */
  char *communication; /* NULL if nothing is known */
} Activity;

typedef struct {
  gint64 number;
  char *name, *capture, *results;
  GStrv files;    /* what its run wrote */
  gboolean whole; /* neither damaged nor failed */
  gboolean has_device;
  gboolean has_own_steps; /* they are not the profiler's, and so not for a vendor's files */
  gboolean has_inferred_steps;
  gboolean has_host_calls; /* its collectives are the host's, as its device has none */
  gboolean thinned;        /* most of its events were taken out */
  gboolean summarised;     /* it has kept no timeline */
  ProfpipeDevice *source;  /* that it was measured on, or NULL */
  gint64 world_size, start, span, greatest_peer;
  gint64 omitted_steps, device_number;
  double link_speed;     /* in GB/s to a device of its machine; 0 if unknown */
  gint64 recorded_waits; /* the time in which its tasks are known to wait for a peer */
  Round all;
  GArray *steps;                         /* Round, by id */
  JsonNode *device, *devices, *findings; /* as in its summary; each may be NULL */
  GArray *links;                         /* Link, with peers as their groups number them */
  GHashTable *awaited; /* from such a number to that rank's in the job, both plus 1 */
  Activity activity;

  struct Call *calls; /* by start */
  gsize n_calls;
  GPtrArray *groups; /* the Membership of each group that it knows */
  gint64 stage;      /* of a pipeline, or NO_STAGE */

  /* Its clock plus `offset` is the job's. */
  gboolean aligned;
  gboolean mismatched; /* its calls do not end with the others' of the same numbers */
  gboolean rematched;  /* so they were paired by their ends instead */
  gint64 offset, error, worst_error;

  /* The exposed time that its calls wait for captured ranks, and the time that these wait for it.
   */
  gint64 waited, caused, n_last;
  gint64 blamed;    /* the part of its own time that a finding of the job explains */
  gint64 accounted; /* the same of its exposed communication, beside what all ranks wait */

  /* Against its peers, in the rounds that it shares with some. */
  gint64 compared, usual_compute, excess[N_METRICS];
  gint64 worst_excess, worst_step;
} Rank;

typedef struct {
  gint64 source, destination; /* the second may be NO_RANK */
  const char *group, *transport;
  gint64 bytes, total, large_bytes, large_total;
} Link;

#define PROFPIPE_TYPE_CLUSTER (profpipe_cluster_get_type ())
G_DECLARE_FINAL_TYPE (ProfpipeCluster, profpipe_cluster, PROFPIPE, CLUSTER, GObject)

struct _ProfpipeCluster {
  GObject parent;

  GPtrArray *ranks;    /* Rank, by number; one for each */
  GPtrArray *left_out; /* Rank: the captures that gave nothing to compare */
  gboolean numbered;   /* FALSE if no capture told its rank, so that the numbers are only places */
  gboolean by_steps;   /* whether the ranks were compared step by step */
  gboolean has_inferred_steps;
  gint64 world_size;
  guint n_captures;
  gboolean is_complete; /* the job states its size, and no rank is missing */
  GArray *links;        /* Link, by source, destination and transport */
  GStringChunk *texts;

  GPtrArray *groups, *shapes; /* as collectives.h has them */
  GHashTable *groups_by_key, *shape_set;
  struct Meeting *meetings;
  gsize n_meetings;
  guint n_communicating; /* the ranks that use any group */

  GArray *stages;       /* Stage; empty without a pipeline */
  const char *obstacle; /* why no two ranks could be compared, or NULL */
  gint64 explained;     /* the waiting of a rank that a finding of the job explains */
  gboolean has_slow_link, is_imbalanced;
  const Rank *culprit; /* whom that finding names first, or NULL */
};

/* reading.c */

/* Reads the list of captures and their digests, and tells what is missing or double. */
ProfpipeCluster *cluster_read (ProfpipeContext *context, GCancellable *cancellable, GError **error);

/* measuring.c */

/* Makes a rank of a device, or of the host alone if `device` is NULL. `names`, which may be NULL,
 * gains the name of each call. The caller adds the rank to the cluster. */
Rank *rank_measure (ProfpipeCluster *cluster, ProfpipeContext *context, ProfpipeDevices *devices,
                    ProfpipeDevice *device, GPtrArray *names);

/* host-collectives.c */

/* Adds the collectives that the host carries out, and their times to `times`. */
void rank_add_host_calls (ProfpipeCluster *cluster, Rank *rank, ProfpipeTimeline *timeline,
                          ProfpipeDevice *device, ProfpipeIntervals *times, GPtrArray *names);

/* summaries.c */

/* The same from the tables of a rank without a timeline; NULL without those. */
Rank *rank_summarise (ProfpipeCluster *self, ProfpipeContext *context, GPtrArray *names);

/* Gives such a rank the members of summary.json and the findings that its totals allow. */
void rank_report_summaries (const Rank *self, JsonObject *members, ProfpipeFindings *findings);

/* activity.c */

#define TABLE_JOB_TIMELINE "job_timeline"
#define JOB_TIMELINE_FILE "job_timeline.json"

/* `compute` may be NULL. */
void activity_fill (Activity *self, gint64 start, gint64 end, ProfpipeIntervals *compute,
                    ProfpipeIntervals *communication);

/* A row for each rank on the job's clock; NULL if no rank has any. */
ProfpipeTable *cluster_tabulate_activity (const ProfpipeCluster *self);

/* The table `rank_steps`, or NULL without several ranks. */
ProfpipeTable *cluster_tabulate_steps (const ProfpipeCluster *self);
void activity_append_json (GString *out, ProfpipeTable *table);

/* describing.c */

/* Adds what the comparison of the ranks found: `ranks`, `groups`, `clocks` and `pipeline`. */
void cluster_describe (const ProfpipeCluster *self, JsonObject *members);
void cluster_describe_groups (const ProfpipeCluster *self, JsonObject *members);

/* ranks.c */

/* Matches the collectives, aligns the clocks, finds the stages and compares the ranks. */
void cluster_analyse (ProfpipeCluster *self);

/* Fills in the metrics. That of the input must be set. */
void round_finish (Round *self);

/* Sorts an array of gint64, which must not be empty. Of two in the middle it takes the lower. */
gint64 find_median (GArray *values);

Rank *rank_new (void);
void rank_free (Rank *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rank, rank_free)

/* The product of the `cluster` parser; it lasts as long as the context. */
ProfpipeCluster *cluster_get (ProfpipeContext *context, GError **error);

const Rank *cluster_find_rank (const ProfpipeCluster *self, gint64 number);

/* The path of one of a rank's results; NULL if its run did not write that file. */
char *rank_find_result (const Rank *self, const char *name);
const Round *rank_find_step (const Rank *self, gint64 id);

/* The ids of all ranks' steps, in rising order. */
GArray *cluster_list_steps (const ProfpipeCluster *self);

int compare_integers (gconstpointer a, gconstpointer b);

/* Sorts an array of gint64 and drops its repeats. */
void sort_unique (GArray *numbers);

/* jobs.c */

/* If the ranks are of several jobs, keeps the latest job's and tells of the others. */
void cluster_keep_latest_job (ProfpipeCluster *self, ProfpipeContext *context);

/* numbering.c */

/* Sorts the ranks and keeps one of each number; tells of those left out and those missing. */
void cluster_number_ranks (ProfpipeCluster *self, ProfpipeContext *context);

/* The numbers below the world size that no capture has, such as "2, 5-7"; empty if none. */
char *cluster_list_missing (const ProfpipeCluster *self);

/* links.c */

void cluster_join_links (ProfpipeCluster *self);
void cluster_describe_links (const ProfpipeCluster *self, JsonObject *members);

typedef struct {
  const Rank *rank;
  const Link *link; /* the one that lost most */
  gint64 loss;
  double usual_speed;
} SlowLink;

/* Finds the rank at the end of the slow links. Its `rank` is NULL if there are none. */
SlowLink cluster_find_slow_link (const ProfpipeCluster *self);

/* Bytes per nanosecond, which are gigabytes per second; from large transfers if there are any. */
double link_get_speed (const Link *self);

/* comparison.c */

/* Fills in each rank's excess. Returns the reason if no two ranks can be compared. */
const char *cluster_compare (ProfpipeCluster *self);

/* stages.c */

typedef struct {
  GArray *ranks;                /* gint64, rising; the captured ones */
  gint64 compute, bubble, time; /* those of its median rank */
} Stage;

void cluster_find_stages (ProfpipeCluster *self);

/* Those of which a rank was captured. */
guint cluster_count_stages (const ProfpipeCluster *self);

/* These add to `findings`, and note in the cluster and its ranks what they have explained. */

void cluster_find_imbalance (ProfpipeCluster *self, ProfpipeFindings *findings); /* stages.c */
void cluster_find_slow_ranks (ProfpipeCluster *self, const SlowLink *link,
                              ProfpipeFindings *findings);                   /* slow-rank.c */
void cluster_find_waits (ProfpipeCluster *self, ProfpipeFindings *findings); /* waiting.c */
void cluster_find_exposed (const ProfpipeCluster *self, ProfpipeFindings *findings);
void cluster_find_common (const ProfpipeCluster *self, ProfpipeFindings *findings);

/* claims.c: for ranks that share a capture, whose devices have findings of their own. */

/* Has a finding claim as much of the rank's idle time as it is long. */
void cluster_claim_idle (const ProfpipeCluster *self, const Rank *rank, ProfpipeFinding *finding);

/* Tells of each other device that it waits for the culprit. */
void cluster_claim_waits (const ProfpipeCluster *self, ProfpipeFindings *findings);

/* common-findings.c */

typedef struct {
  const Rank *rank;
  gint64 loss;
  JsonNode *finding; /* its own, or NULL */
} Suffering;

/* The ranks that have one kind of loss. */
typedef struct {
  guint count, n_whole;
  guint n_blamed; /* whose loss makes them slow ranks */
  Suffering least, most;
} Sufferers;

void sufferers_add (Sufferers *self, Suffering suffering);

/* Whether every undamaged rank is among them. Summaries can show only some kinds of loss. */
gboolean sufferers_are_all (const Sufferers *self, const ProfpipeCluster *cluster,
                            gboolean with_summarised);

/* Picks the one that stands for all, and says where they are, as in "On every rank". */
const Suffering *sufferers_choose (const Sufferers *self, const ProfpipeCluster *cluster,
                                   gboolean with_summarised, char **place);
void sufferers_describe (const Sufferers *self, const Suffering *chosen, ProfpipeFinding *finding);

/* Whether the job judges such findings of its ranks anew. */
gboolean finding_is_of_communication (const char *id);

/* A rank's own finding, or NULL. */
JsonNode *rank_find_finding (const Rank *self, const char *id);

/* The time that a rank's own finding claims; 0 without one. */
gint64 finding_get_loss (JsonNode *finding);

/* Adds a finding whose title is `subject` and the size of the loss, and returns it. */
ProfpipeFinding *cluster_add_finding (ProfpipeFindings *findings, const char *id, gint64 loss,
                                      gint64 whole, const char *subject, const char *advice);

GType cluster_parser_get_type (void);
GType cluster_tables_get_type (void);
GType collectives_parser_get_type (void);
GType collective_stats_get_type (void);
GType job_timeline_get_type (void);
GType rank_digest_get_type (void);
GType cluster_communication_get_type (void);
GType cluster_report_get_type (void);
