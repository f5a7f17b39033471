/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <json-glib/json-glib.h>
#include <profpipe/profpipe-input.h>
#include <profpipe/profpipe-output.h>
#include <profpipe/profpipe-table.h>
#include <profpipe/profpipe-timeline.h>

G_BEGIN_DECLS

/**
 * ProfpipeContext:
 *
 * A stage's one door to the run: the capture, the products, the result files and the user.
 */
#define PROFPIPE_TYPE_CONTEXT (profpipe_context_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeContext, profpipe_context, PROFPIPE, CONTEXT, GObject)

/**
 * ProfpipeSeverity:
 * @PROFPIPE_SEVERITY_LOG: for the log alone
 * @PROFPIPE_SEVERITY_NOTICE: also shown at once, such as word of a long wait
 * @PROFPIPE_SEVERITY_GAP: a lack that is normal in real captures, or a guess; it goes into `health`
 * @PROFPIPE_SEVERITY_DAMAGE: input was lost; it is shown, goes into `health`, and makes the exit 3
 *
 * How much a report matters.
 */
typedef enum {
  PROFPIPE_SEVERITY_LOG,
  PROFPIPE_SEVERITY_NOTICE,
  PROFPIPE_SEVERITY_GAP,
  PROFPIPE_SEVERITY_DAMAGE,
} ProfpipeSeverity;

/**
 * profpipe_context_new_for_reading:
 * @path: (type filename): the folder or file that stands as its capture
 *
 * Makes a context outside any run, for a program that reads files as stages do. It writes no
 * files. What the readers report is in `health` of [method@Profpipe.Context.dup_summary].
 *
 * Returns: (transfer full): the context
 */
PROFPIPE_API ProfpipeContext *profpipe_context_new_for_reading (const char *path);

/**
 * profpipe_context_get_capture:
 * @self: a context
 *
 * Gets the folder or file that is being analysed or probed.
 *
 * Returns: (type filename): its real path
 */
PROFPIPE_API const char *profpipe_context_get_capture (ProfpipeContext *self);

/**
 * profpipe_context_open_input:
 * @self: a context
 * @path: (type filename): a file; a relative path starts at the capture
 * @mode: how to read it
 * @error: the cause of a failure
 *
 * Maps a file into memory. No result of the run will replace it.
 *
 * Returns: (transfer full): its bytes
 */
PROFPIPE_API ProfpipeInput *profpipe_context_open_input (ProfpipeContext *self, const char *path,
                                                         ProfpipeInputMode mode, GError **error);

/**
 * profpipe_context_read_json:
 * @self: a context
 * @path: (type filename): a small JSON file; a relative path starts at the capture
 * @error: names the file, the place and the cause
 *
 * Reads a whole document with json-glib.
 *
 * Returns: (transfer full): its root
 */
PROFPIPE_API JsonNode *profpipe_context_read_json (ProfpipeContext *self, const char *path,
                                                   GError **error);

/**
 * profpipe_context_add:
 * @self: a parser's context
 * @product: a name that the parser's description gives
 * @object: (type GObject) (transfer none): what to file under it
 *
 * Adds a product, which must not change afterwards. The parser itself sees it at once; other stages
 * do if the parser succeeds. The library's products take only their own types, and tables and
 * findings are checked; what is refused fails the stage.
 */
PROFPIPE_API void profpipe_context_add (ProfpipeContext *self, const char *product,
                                        gpointer object);

/**
 * profpipe_context_list:
 * @self: a context
 * @product: a name that the stage's description needs, wants or gives
 *
 * Lists what is filed under a name, in pipeline order.
 *
 * Returns: (element-type GObject) (transfer container): the objects
 */
PROFPIPE_API GPtrArray *profpipe_context_list (ProfpipeContext *self, const char *product);

/**
 * profpipe_context_get_timeline:
 * @self: the context of a stage that needs, wants or gives [const@Profpipe.PRODUCT_TIMELINE]
 *
 * Gets a view of the events so far. Stages that see the same products share one.
 *
 * Returns: (transfer full): the timeline; it may be empty
 */
PROFPIPE_API ProfpipeTimeline *profpipe_context_get_timeline (ProfpipeContext *self);

/**
 * profpipe_context_find_table:
 * @self: a context
 * @name: a table's name
 *
 * Finds a table among all products that the stage sees. Of several, the one from the stage that
 * ran last replaces the others.
 *
 * Returns: (nullable) (transfer none): the table
 */
PROFPIPE_API ProfpipeTable *profpipe_context_find_table (ProfpipeContext *self, const char *name);

/**
 * profpipe_context_get_step_range:
 * @self: a context
 * @first: (out) (optional): the first step wanted, counted from 1
 * @last: (out) (optional): the last
 *
 * Tells which steps the user asked for.
 *
 * Returns: %FALSE if the user wants everything
 */
PROFPIPE_API gboolean profpipe_context_get_step_range (ProfpipeContext *self, guint *first,
                                                       guint *last);

/**
 * profpipe_context_get_step_marker:
 * @self: a context
 *
 * Tells which ranges the user named as steps. A source must then not filter by its own.
 *
 * Returns: (nullable): a valid regular expression for their names
 */
PROFPIPE_API const char *profpipe_context_get_step_marker (ProfpipeContext *self);

/**
 * profpipe_context_select_steps:
 * @self: the context of a parser that gives [const@Profpipe.PRODUCT_TIMELINE]
 * @error: says so if the capture lacks the steps
 *
 * Narrows the timeline to the steps that the user asked for: host events that start in their time,
 * and the device work launched in it. It does nothing if the user wants everything, or if an
 * earlier parser has called it. The standard `step-filter` parser calls it for every source.
 *
 * A source that can tell steps apart better than by time filters its own segment, and gives it the
 * attributes `selected-start` and `selected-end` (nanoseconds). That time then applies to the rest.
 *
 * Returns: whether the request can be honoured
 */
PROFPIPE_API gboolean profpipe_context_select_steps (ProfpipeContext *self, GError **error);

/**
 * profpipe_context_create_output:
 * @self: a context
 * @name: a file name that the stage's description writes
 * @error: the cause of a failure
 *
 * Begins a file in the result folder.
 *
 * Returns: (transfer none): the file
 */
PROFPIPE_API ProfpipeOutput *profpipe_context_create_output (ProfpipeContext *self,
                                                             const char *name, GError **error);

/**
 * profpipe_context_suggest_output:
 * @self: the context of a probe
 * @folder: (type filename): a folder in the capture
 *
 * Says where the source's own viewers look for results. Without another wish from the user they go
 * there, if the folder is writable and holds nothing that profpipe did not write.
 */
PROFPIPE_API void profpipe_context_suggest_output (ProfpipeContext *self, const char *folder);

/**
 * profpipe_context_set_summary:
 * @self: a context
 * @key: a member of `summary.json`
 * @value: (transfer none): its value
 *
 * Fills in part of `summary.json`, if the stage succeeds. A later stage's value wins, but the
 * entries of `findings` and `not_analysed` join those of [const@Profpipe.PRODUCT_FINDINGS].
 */
PROFPIPE_API void profpipe_context_set_summary (ProfpipeContext *self, const char *key,
                                                JsonNode *value);

/**
 * profpipe_context_dup_summary:
 * @self: a context
 *
 * Gets `summary.json` as far as the stages that this one waited for have filled it in, `health`
 * included.
 *
 * Returns: (transfer full): an object
 */
PROFPIPE_API JsonNode *profpipe_context_dup_summary (ProfpipeContext *self);

/**
 * profpipe_context_append_summary:
 * @self: a context
 * @key: a member of `summary.json` that is a list
 * @entry: (transfer none): its next entry
 *
 * Does as [method@Profpipe.Context.set_summary] for a list that grows with the capture, such as
 * `steps`. Its entries are kept as text, within the budget of memory.
 */
PROFPIPE_API void profpipe_context_append_summary (ProfpipeContext *self, const char *key,
                                                   JsonNode *entry);

/**
 * profpipe_context_dup_summary_without:
 * @self: a context
 * @key: (nullable): a member that some stage sets
 *
 * Does as [method@Profpipe.Context.dup_summary], but leaves a member out. As a tree, `steps` takes
 * 3 kB for each step.
 *
 * Returns: (transfer full): an object
 */
PROFPIPE_API JsonNode *profpipe_context_dup_summary_without (ProfpipeContext *self,
                                                             const char *key);

/**
 * profpipe_context_peek_summary: (skip)
 * @self: a context
 * @key: a member that some stage sets
 * @length: (out): the length of its text
 *
 * Gets a member of `summary.json` as JSON text, through which profpipe_json_next() can step.
 *
 * Returns: (nullable): the text, which lasts until this stage sets that member
 */
PROFPIPE_API const char *profpipe_context_peek_summary (ProfpipeContext *self, const char *key,
                                                        gsize *length);

/**
 * profpipe_context_set_progress:
 * @self: a context
 * @fraction: from 0 to 1
 *
 * Tells how far the stage is. It is cheap enough to call for every few thousand records.
 */
PROFPIPE_API void profpipe_context_set_progress (ProfpipeContext *self, double fraction);

/**
 * profpipe_context_report: (skip)
 * @self: a context
 * @severity: how much it matters
 * @path: (type filename) (nullable): the file concerned
 * @format: a printf() format for the place, the cause and the consequence
 * @...: its values
 *
 * Tells the user something. Reports with one @format are thinned: the first 10 are told, then every
 * 10th, from 100 every 100th, and so on up to every 10,000th. Their total is told at the end.
 */
PROFPIPE_API void profpipe_context_report (ProfpipeContext *self, ProfpipeSeverity severity,
                                           const char *path, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/**
 * profpipe_context_report_literal: (rename-to profpipe_context_report)
 * @self: a context
 * @severity: how much it matters
 * @path: (type filename) (nullable): the file concerned
 * @text: the place, the cause and the consequence
 *
 * Tells the user something. Reports of one stage and severity are thinned together.
 */
PROFPIPE_API void profpipe_context_report_literal (ProfpipeContext *self, ProfpipeSeverity severity,
                                                   const char *path, const char *text);

/**
 * ProfpipePartFunc:
 * @part: the number of a part, from 0
 * @user_data: what the parts share
 *
 * Does one part of some work. It is called from several threads at once.
 */
typedef void (*ProfpipePartFunc) (gsize part, gpointer user_data);

/**
 * profpipe_context_run_parts:
 * @self: a context
 * @n_parts: how many parts the work has
 * @work: (scope call): does a part
 * @user_data: passed to @work
 *
 * Does the parts of some work side by side, on as many threads as the run allows, and returns when
 * all are done.
 */
PROFPIPE_API void profpipe_context_run_parts (ProfpipeContext *self, gsize n_parts,
                                              ProfpipePartFunc work, gpointer user_data);

G_END_DECLS
