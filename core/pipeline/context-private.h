/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "pipeline/record-private.h"

struct _ProfpipeContext {
  GObject parent_instance;

  char *capture;
  ProfpipeFolder *folder;
  guint first_step, last_step;
  ProfpipeDemand demand;
  gboolean forgoes_flows;
  int has_doubted_room; /* atomic */
  const char *step_marker;
  ProfpipeDescription *description;
  gboolean is_hook; /* known once its stage is called */
  ProfpipeRecord *record;
  ProfpipeRecord *run_record;          /* may be NULL */
  GPtrArray *earlier;                  /* the records that it follows, and its own */
  GPtrArray *feeding;                  /* those of them whose products it sees, in pipeline order */
  const ProfpipeRecord *failed_feeder; /* one whose products it would have seen; may be NULL */

  GMutex lock; /* guards the rest, as a stage may have threads, or be abandoned */
  GPtrArray *outputs;
  gboolean concluded;
  GError *misuse;
  char *suggestion;
};

/* The context fills `record`. Without a description it may read and add every product. */
ProfpipeContext *profpipe_context_new (const ProfpipeSetting *setting, ProfpipeRecord *record,
                                       ProfpipeDescription *description);

/* Adds a stage that has ended to the context's summary and, if it `feeds` it, to its products. */
void profpipe_context_follow (ProfpipeContext *self, ProfpipeRecord *earlier, gboolean feeds);

/* Goes on with `next` as the context's own record. The previous one stays in view. */
void profpipe_context_turn_record (ProfpipeContext *self, ProfpipeRecord *next);

/* Returns a product that the stage needs and does not see, or NULL. */
const char *profpipe_context_find_lack (ProfpipeContext *self);

/* Calls the stage and finishes its files. It may take long, and it leaves the folder as it was. */
gboolean profpipe_context_call (ProfpipeContext *self, GObject *stage, GCancellable *cancellable,
                                GError **error);

/* Ends the stage: commits its files unless `*error` is set, which a failure to commit does, and
 * concludes its record. The stage may still be running if `*error` is set. */
void profpipe_context_conclude (ProfpipeContext *self, GError **error);

/* Makes a path absolute that is relative to the capture. */
char *profpipe_context_resolve (ProfpipeContext *self, const char *path);

/* `traces` are files as they are on the disk. A warning names `path`; an error leaves that to the
 * caller. */
gboolean profpipe_context_check_room_for_stored (ProfpipeContext *self, const char *path,
                                                 GBytes *const *traces, gsize n_traces,
                                                 gboolean are_part, GError **error);

/* Many functions cannot return an error, so a misuse is kept and fails the stage at its end. */
void profpipe_context_note_misuse (ProfpipeContext *self, const char *format, ...)
    G_GNUC_PRINTF (2, 3);
