/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-registry.h>

G_BEGIN_DECLS

/**
 * ProfpipePipeline:
 *
 * Which stages run, in which flows and with which options.
 *
 * What is wrong with one is a %PROFPIPE_ERROR_USAGE that names the file and the line.
 */
#define PROFPIPE_TYPE_PIPELINE (profpipe_pipeline_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipePipeline, profpipe_pipeline, PROFPIPE, PIPELINE, GObject)

/**
 * profpipe_pipeline_new_from_file:
 * @registry: the known stages
 * @path: (type filename): a pipeline file
 * @error: the cause of a failure
 *
 * Reads a pipeline file.
 *
 * Returns: (transfer full): the pipeline
 */
PROFPIPE_API ProfpipePipeline *profpipe_pipeline_new_from_file (ProfpipeRegistry *registry,
                                                                const char *path, GError **error);

/**
 * profpipe_pipeline_new_from_text:
 * @registry: the known stages
 * @text: the content of a pipeline file; its relative paths start at the working directory
 * @error: the cause of a failure
 *
 * Reads a pipeline from memory.
 *
 * Returns: (transfer full): the pipeline
 */
PROFPIPE_API ProfpipePipeline *profpipe_pipeline_new_from_text (ProfpipeRegistry *registry,
                                                                const char *text, GError **error);

/**
 * profpipe_pipeline_new_for_capture:
 * @registry: the known stages
 * @capture: (type filename): one capture
 * @error: a %PROFPIPE_ERROR_ABSENT if no parser knows the capture
 *
 * Picks the stock pipeline of the parser whose probe is surest. A parser that no stock pipeline
 * names runs with the standard stages.
 *
 * Returns: (transfer full): the pipeline
 */
PROFPIPE_API ProfpipePipeline *
profpipe_pipeline_new_for_capture (ProfpipeRegistry *registry, const char *capture, GError **error);

/**
 * profpipe_pipeline_set_option:
 * @self: a pipeline
 * @stage: (nullable): a stage's name; `pipeline` for a key of that section, such as `steps`; %NULL
 *   for every stage that has the option
 * @key: the option, or `timeout`
 * @value: its value, as a pipeline file would have it
 * @error: the cause of a failure
 *
 * Sets an option, over what the file says.
 *
 * Returns: whether the option and the value are valid
 */
PROFPIPE_API gboolean profpipe_pipeline_set_option (ProfpipePipeline *self, const char *stage,
                                                    const char *key, const char *value,
                                                    GError **error);

/**
 * profpipe_pipeline_select_hooks:
 * @self: a pipeline
 * @names: (array zero-terminated=1): hooks, or groups of them
 * @error: the cause of a failure
 *
 * Keeps only these hooks and the parsers that they use. A hook that the pipeline lacks is added,
 * with the standard parsers that it reads. With `+` before the first name, nothing is dropped.
 *
 * Returns: whether all names are known
 */
PROFPIPE_API gboolean profpipe_pipeline_select_hooks (ProfpipePipeline *self,
                                                      const char *const *names, GError **error);

/**
 * profpipe_pipeline_add_hook:
 * @self: a pipeline
 * @name: an installed hook
 * @error: the cause of a failure
 *
 * Runs a hook besides the others, with the standard parsers that it reads, unless nothing can feed
 * it. Call it after [method@Profpipe.Pipeline.select_hooks].
 *
 * Returns: whether the hook is known
 */
PROFPIPE_API gboolean profpipe_pipeline_add_hook (ProfpipePipeline *self, const char *name,
                                                  GError **error);

/**
 * profpipe_pipeline_check:
 * @self: a pipeline
 * @error: the first fault
 *
 * Checks that every need has a producer, that no stages wait for each other, and that no two write
 * one file.
 *
 * Returns: whether the pipeline can run
 */
PROFPIPE_API gboolean profpipe_pipeline_check (ProfpipePipeline *self, GError **error);

/**
 * profpipe_pipeline_get_inputs:
 * @self: a pipeline
 *
 * Gets the captures that the file names.
 *
 * Returns: (array zero-terminated=1) (element-type filename) (transfer none): absolute paths
 */
PROFPIPE_API const char *const *profpipe_pipeline_get_inputs (ProfpipePipeline *self);

/**
 * profpipe_pipeline_get_output:
 * @self: a pipeline
 *
 * Gets the result folder that the file names.
 *
 * Returns: (nullable) (type filename): an absolute path
 */
PROFPIPE_API const char *profpipe_pipeline_get_output (ProfpipePipeline *self);

/**
 * profpipe_pipeline_to_text:
 * @self: a pipeline
 *
 * Writes the pipeline as a file that reads back as the same pipeline, with every stage spelt out.
 *
 * Returns: (transfer full): the text
 */
PROFPIPE_API char *profpipe_pipeline_to_text (ProfpipePipeline *self);

G_END_DECLS
