/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#define PROFPIPE_GROUP_STANDARD "standard"

ProfpipeDescription *profpipe_description_new (void);
gboolean profpipe_description_get_size_ratio (ProfpipeDescription *self, double *least,
                                              double *most);
gboolean profpipe_description_wants_text (ProfpipeDescription *self);
gboolean profpipe_description_forgoes_flows (ProfpipeDescription *self);
gboolean profpipe_description_has (ProfpipeDescription *self, ProfpipeTrait trait,
                                   const char *name);

/* Whether the stage needs or wants `product`. */
gboolean profpipe_description_reads (ProfpipeDescription *self, const char *product);

/* Returns a product that `reader` reads and `giver` gives, or NULL. With `exclusive`, products that
 * both of them read and give are passed over, as only the pipeline's order decides for those. */
const char *profpipe_description_find_feed (ProfpipeDescription *giver, ProfpipeDescription *reader,
                                            gboolean exclusive);

/* A stage is an instance of a parser or a post-hook. */

gboolean profpipe_stage_type_is_hook (GType type);
ProfpipeDescription *profpipe_stage_describe (GObject *stage);
gboolean profpipe_stage_can_probe (GObject *stage);

/* `suggestion` receives the result folder that the probe suggests, if any. */
ProfpipeConfidence profpipe_stage_probe (GObject *stage, const char *capture, char **suggestion,
                                         GError **error);

/* Calls parse() or run(). A failure always comes with an error. */
gboolean profpipe_stage_call (GObject *stage, ProfpipeContext *context, GCancellable *cancellable,
                              GError **error);

/* Options are kept in a GTree from the property's name to the value's text. */

GParamSpec *profpipe_options_find (GType type, const char *key);

/* Checks the option against the properties of `type`, and stores it. `stage` is for messages. */
gboolean profpipe_options_set (GTree *options, GType type, const char *stage, const char *key,
                               const char *text, const char *base, GError **error);

/* Makes a stage. `options` may be NULL. */
GObject *profpipe_options_instantiate (GTree *options, GType type);
