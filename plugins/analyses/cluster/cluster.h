/* SPDX-License-Identifier: Apache-2.0 */
/* The ranks of a job, as their digests tell of them. */
#pragma once

#include "document.h"
#include "members.h"

#define PRODUCT_CLUSTER "cluster"
#define CLUSTER_HOOK_GROUP "cluster-files"
#define DIGEST_NAME "rank_digest.json"

#define NO_RANK (-1)
#define MAX_RANK 9999999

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
  gint64 duration;
  gint64 compute, communication, exposed, preparing;
  gint64 kernels, collectives;
  gint64 metrics[N_METRICS];
} Round;

typedef struct {
  gint64 number;
  char *name, *capture, *results;
  GStrv files;    /* what its run wrote */
  gboolean whole; /* neither damaged nor failed */
  gboolean has_device;
  gint64 world_size, start, span, greatest_peer;
  Round all;
  GArray *steps;                         /* Round, by id */
  JsonNode *device, *devices, *findings; /* as in its summary; each may be NULL */
  GArray *links;                         /* Link, with peers as their groups number them */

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

  GPtrArray *ranks;  /* Rank, by number; one for each */
  gboolean numbered; /* FALSE if no capture told its rank, so that the numbers are only places */
  gboolean by_steps; /* whether the ranks were compared step by step */
  gint64 world_size;
  guint n_captures;
  GArray *links; /* Link, by source, destination and transport */
  GStringChunk *texts;
};

/* reading.c */

/* Reads the list of captures and their digests, and tells what is missing or double. */
ProfpipeCluster *cluster_read (ProfpipeContext *context, GCancellable *cancellable, GError **error);

/* ranks.c */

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

/* slow-rank.c and common-findings.c. They add to `findings`. */

void cluster_find_slow_ranks (const ProfpipeCluster *self, const SlowLink *link,
                              ProfpipeFindings *findings);
void cluster_find_absent_culprit (const ProfpipeCluster *self, ProfpipeFindings *findings);
void cluster_find_common (const ProfpipeCluster *self, gboolean with_communication,
                          ProfpipeFindings *findings);

/* A rank's own finding, or NULL. */
JsonNode *rank_find_finding (const Rank *self, const char *id);

/* The time that a rank's own finding claims; 0 without one. */
gint64 finding_get_loss (JsonNode *finding);

/* Adds a finding whose title is `subject` and the size of the loss, and returns it. */
ProfpipeFinding *cluster_add_finding (ProfpipeFindings *findings, const char *id, gint64 loss,
                                      gint64 whole, const char *subject, const char *advice);

GType cluster_parser_get_type (void);
GType cluster_communication_get_type (void);
GType cluster_report_get_type (void);
