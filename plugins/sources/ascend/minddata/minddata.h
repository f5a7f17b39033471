/* SPDX-License-Identifier: Apache-2.0 */
/* The profile of MindSpore's data loader: a tree of operators that are joined by queues. */
#pragma once

#include "reports/report.h"

#define MINDDATA_PRODUCT "minddata"

/* A figure that does not apply. The summary files print it so. */
#define MINDDATA_UNKNOWN (-1)

typedef struct _MinddataOperator MinddataOperator;

struct _MinddataOperator {
  gint64 id, workers;
  char *type;               /* MapOp */
  char *name;               /* Map */
  char *label;              /* Map(id=1) */
  GArray *child_ids;        /* of gint64, as read */
  GPtrArray *children;      /* the operators that feed this one */
  MinddataOperator *parent; /* NULL at the root */

  GArray *fills; /* of gint64: the samples of the output queue; NULL without a queue */
  gint64 capacity;
  double mean_fill;

  /* These are rounded as the summary prints them, since the rules compare those values. */
  double fill_percent, empty_percent, cpu_percent, cpu_per_worker;
  GString *advice; /* all findings about it */
};

typedef enum {
  MINDDATA_TIME_PIPELINE,
  MINDDATA_TIME_PUSH,
  MINDDATA_TIME_BATCH,
  MINDDATA_TIME_BETWEEN_BATCHES,
  MINDDATA_N_TIMES,
} MinddataTime;

typedef enum {
  MINDDATA_CPU_ABSENT,
  MINDDATA_CPU_MISMATCHED, /* the file lists another number of operators than the pipeline */
  MINDDATA_CPU_COMPLETE,
} MinddataCpu;

#define MINDDATA_TYPE_PROFILE (minddata_profile_get_type ())
G_DECLARE_FINAL_TYPE (MinddataProfile, minddata_profile, MINDDATA, PROFILE, GObject)

struct _MinddataProfile {
  GObject parent_instance;

  char *number;         /* ends the names of the input files and of the reports */
  gboolean from_report; /* only MindSpore's reports are left */
  gint64 sampling_interval;
  GPtrArray *operators; /* by rising id */
  MinddataCpu cpu;

  guint n_times; /* how many of `times` the trace gives; 0 without one */
  double times[MINDDATA_N_TIMES];

  GPtrArray *cpu_findings, *queue_findings;
  const MinddataOperator *bottleneck;
  char *suggestion;
};

MinddataProfile *minddata_profile_new (const char *number);

/* Adds an operator of which nothing else is known yet. */
MinddataOperator *minddata_profile_add (MinddataProfile *self, gint64 id, const char *type);

/* Sorts the operators and joins them. Fails on a repeated id or a cycle. */
gboolean minddata_profile_link (MinddataProfile *self, GError **error);
MinddataOperator *minddata_profile_find (const MinddataProfile *self, gint64 id);

/* Lists the operators that feed `op`, looking through those that `counts` refuses. */
GPtrArray *minddata_operator_list_inputs (const MinddataOperator *op,
                                          gboolean (*counts) (const MinddataOperator *));

/* Each reads one document. The errors do not name its file. */
gboolean minddata_read_pipeline (MinddataProfile *self, JsonNode *root, GError **error);
gboolean minddata_read_cpu (MinddataProfile *self, JsonNode *root, GError **error);
gboolean minddata_read_summary (MinddataProfile *self, JsonNode *root, GError **error);

/* Reads the trace of the device queue or of an iterator. Returns whether it has a record. */
gboolean minddata_read_batches (MinddataProfile *self, ProfpipeInput *input, gboolean is_iterator);

/* Fills in the findings and the bottleneck. */
void minddata_apply_rules (MinddataProfile *self);

/* Calls `write` for each profile of the context; it sets `wrote` if it had something to write. */
typedef gboolean (*MinddataWriteFunc) (const MinddataProfile *profile, const AscendCapture *capture,
                                       ProfpipeContext *context, gboolean *wrote, GError **error);
gboolean minddata_write_each (ProfpipeContext *context, MinddataWriteFunc write, GError **error);

/* Appends numbers as `[1, 2]`. */
void minddata_append_list (GString *out, const GArray *numbers);

GType minddata_parser_get_type (void);
GType minddata_raw_get_type (void);
GType minddata_summary_get_type (void);
