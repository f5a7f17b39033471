/* SPDX-License-Identifier: Apache-2.0 */
/* The four files of msprof-analyze's cluster analysis, which MindStudio Insight opens. They are
 * made from the ranks' own reports or, for a rank without those, from its digest. */
#pragma once

#include "collectives.h"
#include "communication-totals.h"

#define STEP_TIMES_FILE "cluster_step_trace_time.csv"
#define GROUPS_FILE "communication_group.json"
#define OPERATORS_FILE "cluster_communication.json"
#define MATRIX_FILE "cluster_communication_matrix.json"

/* A group that the framework has declared in profiler_metadata.json. */
typedef struct {
  char *id, *purpose;
  GArray *ranks; /* gint64, rising */
} Declaration;

/* The ranks that have operators of one class under one group's name. */
typedef struct {
  const char *name;
  gboolean is_p2p;
  GArray *ranks;               /* gint64, rising */
  const Declaration *declared; /* may be NULL */
  guint set;                   /* its place in `sets` */
} RankSet;

/* One rank's record of one operator. Texts are interned, and numbered as they first appear. */
typedef struct {
  Span value; /* an object of the rank's report, or a row of its digest */
  RankSet *group;
  guint32 step, name;
  gint32 rank;
} Record;

typedef struct {
  ProfpipeContext *context;
  const ProfpipeCluster *cluster;
  GPtrArray *documents; /* GBytes that the records point into */
  GPtrArray *texts;
  GHashTable *text_numbers;
  GPtrArray *groups;
  GHashTable *groups_by_name[2];
  GHashTable *declarations;      /* by the group's name in the reports */
  GPtrArray *sets;               /* the different lists of ranks, as Python prints a tuple */
  gint64 tensor_size, data_size; /* of the job's parallelism; 0 if unknown */
  GArray *operators, *links;     /* Record, from communication.json and communication_matrix.json */
} Exchange;

/* groups.c */

void exchange_read_metadata (Exchange *self);
void declaration_free (gpointer data);
void exchange_name_sets (Exchange *self);
void exchange_append_groups (const Exchange *self, GString *out);

/* The stages of a pipeline, each an array of ranks; empty unless the metadata declare one. */
GPtrArray *exchange_list_stages (const Exchange *self);

/* Appends ranks as Python prints a tuple, or else as a JSON list. */
void append_ranks (GString *out, const GArray *ranks, gboolean as_tuple);

/* operators.c and matrix.c: each appends the members for the records of one step and one set. */

typedef struct {
  GString *text;
  ProfpipeOutput *output;
} Writer;

/* Writes out what has gathered, but for the byte that tells whether a comma is due. */
void writer_flush (Writer *self);

void exchange_append_operators (const Exchange *self, Writer *writer, const Record *records,
                                gsize count);
void exchange_append_matrix (const Exchange *self, Writer *writer, const Record *records,
                             gsize count);

/* step-times.c */

gboolean exchange_write_step_times (const Exchange *self, GError **error);
