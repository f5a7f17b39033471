/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#include "io/room-private.h"
#include "pipeline/folder-private.h"

/* What all stages of a run have in common. Whoever keeps one copies `capture`. */
typedef struct {
  const char *capture;
  ProfpipeFolder *folder; /* NULL where no file may be written */
  GAsyncQueue *events;    /* receives lines of JSON; may be NULL */
  guint jobs;
  guint first_step, last_step;        /* 0 for all */
  const char *step_marker;            /* interned, or NULL */
  struct _ProfpipeRecord *run_record; /* of the run as a whole; may be NULL */
  ProfpipeDemand demand;              /* without its folder */
  gboolean forgoes_flows;             /* the caller does, and so does every stage */
} ProfpipeSetting;

typedef enum {
  PROFPIPE_STATE_OPEN,
  PROFPIPE_STATE_DONE,
  PROFPIPE_STATE_SKIPPED,
  PROFPIPE_STATE_FAILED,
} ProfpipeState;

typedef struct {
  char *name;
  GObject *object;
} ProfpipeProduct;

typedef struct {
  ProfpipeSeverity severity;
  const char *code; /* interned */
  char *path;       /* may be empty */
  char *text;
} ProfpipeReport;

/* A member of summary.json. It is kept as text, since json-glib's nodes are not thread-safe. */
typedef struct {
  char *key;
  char *json; /* a block of the column allocator, since a list may grow with the capture */
  gsize length;
} ProfpipeMember;

/* A timeline, and the products that it was made of. */
typedef struct {
  GPtrArray *products;
  ProfpipeTimeline *timeline;
} ProfpipeView;

/* All that one stage leaves behind. */
#define PROFPIPE_TYPE_RECORD (profpipe_record_get_type ())
G_DECLARE_FINAL_TYPE (ProfpipeRecord, profpipe_record, PROFPIPE, RECORD, GObject)

struct _ProfpipeRecord {
  GObject parent_instance;

  char *name;
  guint position; /* in the pipeline */
  guint rank;     /* in an order in which each stage follows all that it waits for */
  ProfpipeReporter *reporter;
  GAsyncQueue *events;
  double fraction;
  gint64 next_progress; /* the earliest time for another such event */

  /* Set by the runner, before any stage that waits for this one starts. */
  ProfpipeState state;
  char *message; /* begins with the stage's name; NULL if it is done */
  double seconds;
  GArray *files;

  GMutex lock; /* guards the four arrays */
  GArray *products;
  GArray *reports;
  GArray *members;
  GArray *views; /* in the run's own record: those that its stages share */
};

ProfpipeRecord *profpipe_record_new (const char *name, guint position, guint rank,
                                     const ProfpipeSetting *setting, GCancellable *cancellable);
void profpipe_record_add_product (ProfpipeRecord *self, const char *name, GObject *object);
/* Without a code, the report gets its severity's. */
void profpipe_record_add_report (ProfpipeRecord *self, ProfpipeSeverity severity, const char *code,
                                 const char *path, const char *text);
void profpipe_record_append_member (ProfpipeRecord *self, const char *key, JsonNode *entry);
void profpipe_record_set_member (ProfpipeRecord *self, const char *key, JsonNode *value);

/* Whether it holds a product of that name, or of any name if `name` is NULL. */
gboolean profpipe_record_has_product (ProfpipeRecord *self, const char *name);
gboolean profpipe_record_is_damaged (ProfpipeRecord *self);

/* Whether its products and members count: it has succeeded, or it is the reader's own. */
gboolean profpipe_record_counts (const ProfpipeRecord *self);

/* Sets the state from the stage's error, which is NULL after a success. */
void profpipe_record_conclude (ProfpipeRecord *self, const GError *error);

/* Drops the stage's members of summary.json or, if it has yet to run, concludes it with `cause`. */
void profpipe_record_withdraw (ProfpipeRecord *self, const GError *cause);

/* These order arrays of pointers to records. */
int profpipe_record_compare_positions (gconstpointer a, gconstpointer b);
int profpipe_record_compare_ranks (gconstpointer a, gconstpointer b);

const char *profpipe_state_name (ProfpipeState state);
const char *profpipe_severity_name (ProfpipeSeverity severity);
