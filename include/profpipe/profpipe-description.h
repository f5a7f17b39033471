/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib-object.h>
#include <profpipe/profpipe-version.h>

G_BEGIN_DECLS

/**
 * ProfpipeDescription:
 *
 * What a stage says of itself, so that a wrong pipeline is refused before any work.
 *
 * Stages meet only through products, which are objects filed under a name. A stage waits for every
 * producer of what it needs or wants, in any flow, and sees only those products. Of two parsers
 * that both read and give one product, the later in the pipeline waits for the earlier.
 */
#define PROFPIPE_TYPE_DESCRIPTION (profpipe_description_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeDescription, profpipe_description, PROFPIPE, DESCRIPTION, GObject)

/**
 * PROFPIPE_PRODUCT_TIMELINE:
 *
 * The product that makes up the [class@Profpipe.Timeline]: segments, links, overlays and steps.
 */
#define PROFPIPE_PRODUCT_TIMELINE "timeline"

/**
 * PROFPIPE_PRODUCT_TABLES:
 *
 * The product that holds each [class@Profpipe.Table] that a user may want to see or query.
 */
#define PROFPIPE_PRODUCT_TABLES "tables"

/**
 * ProfpipeTrait:
 * @PROFPIPE_TRAIT_NEEDS: a product without which the stage is skipped
 * @PROFPIPE_TRAIT_WANTS: a product that it reads if there is one
 * @PROFPIPE_TRAIT_GIVES: a product that a parser may add
 * @PROFPIPE_TRAIT_WRITES: a file that it may write; `*` stands for a part that varies
 * @PROFPIPE_TRAIT_GROUP: a name under which `--hooks` selects it with others. The stages of the
 *   group `standard` serve every source, and `standard = true` adds them to a pipeline. A source
 *   of the group `self-contained` reads no file beside the one that it is given, so its cached
 *   results outlast changes to those. A parser whose group is the name of another parser joins each
 *   pipeline file that lists that one
 * @PROFPIPE_TRAIT_MIRRORS: what a vendor's viewer looks for in the folder of a job's rank. A name
 *   that ends in `/` is a folder, which gets a hard link to each result. Any other is a file of the
 *   capture to copy, where `*` stands for a part that varies; without one, no folder is made
 * @PROFPIPE_TRAIT_IGNORES: a product whose givers add nothing to what the stage reads, so that it
 *   runs beside them rather than after them
 *
 * The lists in a description.
 */
typedef enum {
  PROFPIPE_TRAIT_NEEDS,
  PROFPIPE_TRAIT_WANTS,
  PROFPIPE_TRAIT_GIVES,
  PROFPIPE_TRAIT_WRITES,
  PROFPIPE_TRAIT_GROUP,
  PROFPIPE_TRAIT_MIRRORS,
  PROFPIPE_TRAIT_IGNORES,
} ProfpipeTrait;

/**
 * profpipe_description_set_summary:
 * @self: a description
 * @summary: one line on what the stage does
 *
 * Sets the text that `--list-plugins` and `--inspect` show.
 */
PROFPIPE_API void profpipe_description_set_summary (ProfpipeDescription *self, const char *summary);

/**
 * profpipe_description_get_summary:
 * @self: a description
 *
 * Gets the line on what the stage does.
 *
 * Returns: the line; may be empty
 */
PROFPIPE_API const char *profpipe_description_get_summary (ProfpipeDescription *self);

/**
 * profpipe_description_set_size_ratio:
 * @self: a description
 * @least: the least size of the stage's files, to that of a trace's text
 * @most: the most that they are likely to take
 *
 * Says that the stage writes out every event. A run then refuses a trace if the disk has no room
 * for @least, and warns if it has none for @most. It also keeps the text of a gzipped trace as it
 * inflates it, which spares a second pass; but see [method@Profpipe.Description.forgo_text].
 */
PROFPIPE_API void profpipe_description_set_size_ratio (ProfpipeDescription *self, double least,
                                                       double most);

/**
 * profpipe_description_forgo_text:
 * @self: a description
 *
 * Says that a stage with a size ratio reads records only within
 * [method@Profpipe.Output.write_events], so that no text has to be kept for it.
 */
PROFPIPE_API void profpipe_description_forgo_text (ProfpipeDescription *self);

/**
 * profpipe_description_forgo_flows:
 * @self: a description
 *
 * Says that the stage reads no event of the kinds %PROFPIPE_KIND_FLOW_START and
 * %PROFPIPE_KIND_FLOW_END, and writes no event's row number. If all stages of a run say so, a
 * gzipped trace is loaded without most of its flows, which can be a third of its events.
 */
PROFPIPE_API void profpipe_description_forgo_flows (ProfpipeDescription *self);

/**
 * profpipe_description_add:
 * @self: a description
 * @trait: which list
 * @name: a product, a file or a group
 *
 * Adds a name to one of the lists.
 */
PROFPIPE_API void profpipe_description_add (ProfpipeDescription *self, ProfpipeTrait trait,
                                            const char *name);

/**
 * profpipe_description_list:
 * @self: a description
 * @trait: which list
 *
 * Gets one of the lists.
 *
 * Returns: (array zero-terminated=1) (transfer none): the names
 */
PROFPIPE_API const char *const *profpipe_description_list (ProfpipeDescription *self,
                                                           ProfpipeTrait trait);

G_END_DECLS
