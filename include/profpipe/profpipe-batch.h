/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-run.h>

G_BEGIN_DECLS

/**
 * PROFPIPE_PRODUCT_JOB_RANKS:
 *
 * The product of the cluster step that holds a [class@Profpipe.Table] with a row for each rank:
 * `rank`; `results`, its result folder, escaped as in a URI and fit for
 * [method@Profpipe.Context.open_input]; `offset_ns`, which brings its times on the job's clock;
 * `aligned`, 0 if that is unknown; and `start_ns`, when its device begins on that clock.
 *
 * If the ranks run a hook `NAME` and a hook `job-NAME` is installed that needs this product, the
 * cluster step runs the latter, with those of the former's options that it has too.
 */
#define PROFPIPE_PRODUCT_JOB_RANKS "job-ranks"

/**
 * profpipe_scratch_make_folder:
 * @error: the cause of a failure
 *
 * Makes an empty folder in the process's private folder on disk, which is removed at exit. What a
 * killed process leaves, the next one removes.
 *
 * Returns: (type filename) (transfer full): its real path
 */
PROFPIPE_API char *profpipe_scratch_make_folder (GError **error);

/**
 * profpipe_scratch_remove: (skip)
 *
 * Removes the process's private folder now. A handler of a fatal signal may call it.
 */
PROFPIPE_API void profpipe_scratch_remove (void);

/**
 * ProfpipeArchive:
 *
 * A tar, a zip or one packed file, unpacked into a scratch folder that lasts as long as the object.
 */
#define PROFPIPE_TYPE_ARCHIVE (profpipe_archive_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeArchive, profpipe_archive, PROFPIPE, ARCHIVE, GObject)

/**
 * profpipe_archive_detect:
 * @path: (type filename): any file
 *
 * Judges by content. A file that is only gzipped is no archive.
 *
 * Returns: whether it is an archive
 */
PROFPIPE_API gboolean profpipe_archive_detect (const char *path);

/**
 * profpipe_archive_open:
 * @path: (type filename): an archive
 * @error: the cause of a failure
 *
 * Unpacks an archive, unless it is open already and unchanged.
 *
 * Returns: (transfer full): the archive
 */
PROFPIPE_API ProfpipeArchive *profpipe_archive_open (const char *path, GError **error);

/**
 * profpipe_archive_get_path:
 * @self: an archive
 *
 * Gets the packed file.
 *
 * Returns: (type filename): its real path
 */
PROFPIPE_API const char *profpipe_archive_get_path (ProfpipeArchive *self);

/**
 * profpipe_archive_get_root:
 * @self: an archive
 *
 * Gets the folder that holds its entries.
 *
 * Returns: (type filename): a real path
 */
PROFPIPE_API const char *profpipe_archive_get_root (ProfpipeArchive *self);

/**
 * profpipe_archive_get_top:
 * @self: an archive
 *
 * Gets the one folder in the root, if nothing else is there, or else the root.
 *
 * Returns: (type filename): a real path
 */
PROFPIPE_API const char *profpipe_archive_get_top (ProfpipeArchive *self);

/**
 * profpipe_archive_get_damage:
 * @self: an archive
 *
 * Tells what could not be unpacked.
 *
 * Returns: (nullable): the text
 */
PROFPIPE_API const char *profpipe_archive_get_damage (ProfpipeArchive *self);

/**
 * ProfpipeTask:
 *
 * One run that a [class@Profpipe.Batch] has planned: a capture's, or the cluster step. A task
 * without a pipeline stands for a path that gave no capture.
 */
#define PROFPIPE_TYPE_TASK (profpipe_task_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeTask, profpipe_task, PROFPIPE, TASK, GObject)

/**
 * profpipe_task_get_capture:
 * @self: a task
 *
 * Gets what it reads.
 *
 * Returns: (type filename): the path
 */
PROFPIPE_API const char *profpipe_task_get_capture (ProfpipeTask *self);

/**
 * profpipe_task_get_archive:
 * @self: a task
 *
 * Gets the archive that the capture has come out of.
 *
 * Returns: (transfer none) (nullable): the archive
 */
PROFPIPE_API ProfpipeArchive *profpipe_task_get_archive (ProfpipeTask *self);

/**
 * profpipe_task_get_output:
 * @self: a task
 *
 * Gets its result folder.
 *
 * Returns: (type filename) (nullable): an absolute path, or %NULL if it cannot run
 */
PROFPIPE_API const char *profpipe_task_get_output (ProfpipeTask *self);

/**
 * profpipe_task_get_pipeline:
 * @self: a task
 *
 * Gets its pipeline as text, which another process can run too.
 *
 * Returns: (type filename) (nullable): the text, or %NULL if it cannot run
 */
PROFPIPE_API const char *profpipe_task_get_pipeline (ProfpipeTask *self);

/**
 * profpipe_task_list_companions:
 * @self: a task
 *
 * Lists what the results may depend on beside the capture: the files that options name and, in a
 * job, those that lie beside a capture and are named like it.
 *
 * Returns: (array zero-terminated=1) (element-type filename) (transfer none): the paths
 */
PROFPIPE_API const char *const *profpipe_task_list_companions (ProfpipeTask *self);

/**
 * profpipe_task_list_losses:
 * @self: a task
 *
 * Lists the damage that is known before the run, for [method@Profpipe.Run.report_damage].
 *
 * Returns: (array zero-terminated=1) (element-type filename) (transfer none): paths and texts in
 * turn
 */
PROFPIPE_API const char *const *profpipe_task_list_losses (ProfpipeTask *self);

/**
 * profpipe_task_get_exit:
 * @self: a task
 * @message: (out) (optional) (nullable) (transfer none) (type filename): a fault of the whole task
 *
 * Tells how it ended. One that cannot run has failed, or is damage if nobody named it. One that has
 * yet to run counts as failed.
 *
 * Returns: the status
 */
PROFPIPE_API ProfpipeExit profpipe_task_get_exit (ProfpipeTask *self, const char **message);

/**
 * profpipe_task_set_exit:
 * @self: a task
 * @status: how its run ended
 * @message: (nullable): a fault of the whole run
 *
 * Records the end of a task that the caller has run itself, for the cluster step.
 */
PROFPIPE_API void profpipe_task_set_exit (ProfpipeTask *self, ProfpipeExit status,
                                          const char *message);

/**
 * ProfpipeBatch:
 *
 * All that some paths hold: captures, folders of them and archives. Each capture gets a pipeline
 * and a result folder, and several are compared in a cluster step.
 *
 * [method@Profpipe.Batch.execute] runs it all in this process. A program with workers of its own
 * calls [method@Profpipe.Batch.begin], runs each task, records its exit, calls
 * [method@Profpipe.Batch.prepare_cluster] and runs the cluster step.
 */
#define PROFPIPE_TYPE_BATCH (profpipe_batch_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeBatch, profpipe_batch, PROFPIPE, BATCH, GObject)

/**
 * ProfpipeBatch::event:
 * @self: the batch
 * @task: the task that is running
 * @event: one JSON object, as [class@Profpipe.Run] lists them
 *
 * Tells of one thing that has happened during [method@Profpipe.Batch.execute].
 */

/**
 * ProfpipeAdjustFunc:
 * @pipeline: the stock pipeline of the captures of one source
 * @user_data: (closure): the caller's data
 * @error: the cause of a failure
 *
 * Chooses hooks or sets options.
 *
 * Returns: whether planning may go on
 */
typedef gboolean (*ProfpipeAdjustFunc) (ProfpipePipeline *pipeline, gpointer user_data,
                                        GError **error);

/**
 * profpipe_batch_new:
 * @registry: the stages
 * @paths: (array zero-terminated=1) (element-type filename): captures, folders of them or archives
 * @output: (type filename) (nullable): the folder for all results
 * @pipeline: (nullable): the pipeline of every capture; a job adds the hook `rank-digest` to it.
 *   Without one, each capture gets a stock pipeline
 * @adjust: (scope call) (closure user_data) (nullable): called with each stock pipeline
 * @user_data: passed to @adjust
 * @error: set if @adjust fails
 *
 * Finds the captures and plans their runs. It writes no result.
 *
 * Returns: (transfer full): the batch
 */
PROFPIPE_API ProfpipeBatch *profpipe_batch_new (ProfpipeRegistry *registry,
                                                const char *const *paths, const char *output,
                                                ProfpipePipeline *pipeline,
                                                ProfpipeAdjustFunc adjust, gpointer user_data,
                                                GError **error);

/**
 * profpipe_batch_get_tasks:
 * @self: a batch
 *
 * Gets a task for each capture, in order.
 *
 * Returns: (element-type ProfpipeTask) (transfer none): at least one
 */
PROFPIPE_API GPtrArray *profpipe_batch_get_tasks (ProfpipeBatch *self);

/**
 * profpipe_batch_get_cluster:
 * @self: a batch
 *
 * Gets the step that follows several captures.
 *
 * Returns: (transfer none) (nullable): the task
 */
PROFPIPE_API ProfpipeTask *profpipe_batch_get_cluster (ProfpipeBatch *self);

/**
 * profpipe_batch_get_output:
 * @self: a batch
 *
 * Gets the folder that holds all results.
 *
 * Returns: (type filename) (nullable): an absolute path; %NULL if each capture's go their own way
 */
PROFPIPE_API const char *profpipe_batch_get_output (ProfpipeBatch *self);

/**
 * profpipe_batch_has_searched:
 * @self: a batch
 *
 * Tells whether some capture was found below a path that was given.
 *
 * Returns: whether one was
 */
PROFPIPE_API gboolean profpipe_batch_has_searched (ProfpipeBatch *self);

/**
 * profpipe_batch_get_warnings:
 * @self: a batch
 *
 * Lists what the search has passed over, each with its cause.
 *
 * Returns: (array zero-terminated=1) (element-type filename) (transfer none): the messages
 */
PROFPIPE_API const char *const *profpipe_batch_get_warnings (ProfpipeBatch *self);

/**
 * profpipe_batch_check:
 * @self: a batch
 * @error: names the files
 *
 * Checks that no result would replace a file that profpipe did not write, or that has changed.
 *
 * Returns: whether the way is free
 */
PROFPIPE_API gboolean profpipe_batch_check (ProfpipeBatch *self, GError **error);

/**
 * profpipe_batch_begin:
 * @self: a batch
 * @error: %PROFPIPE_ERROR_USAGE if a file is in the way; then nothing has changed
 *
 * Checks the result folders, and removes the earlier results that no task is going to replace.
 *
 * Returns: whether the tasks may run
 */
PROFPIPE_API gboolean profpipe_batch_begin (ProfpipeBatch *self, GError **error);

/**
 * profpipe_batch_prepare_cluster:
 * @self: a batch whose tasks have ended
 * @error: the cause of a failure
 *
 * Writes the cluster step's capture, which lists the tasks and how they ended.
 *
 * Returns: whether the cluster step may run
 */
PROFPIPE_API gboolean profpipe_batch_prepare_cluster (ProfpipeBatch *self, GError **error);

/**
 * profpipe_batch_execute:
 * @self: a batch
 * @cancellable: (nullable): stops it
 * @error: set if nothing could begin, or it was cancelled. Each task tells its own fault
 *
 * Runs the tasks one after another, and then the cluster step.
 *
 * Returns: how it ended, as the command line would say
 */
PROFPIPE_API ProfpipeExit profpipe_batch_execute (ProfpipeBatch *self, GCancellable *cancellable,
                                                  GError **error);

/**
 * profpipe_batch_dup_summary:
 * @self: a batch that has been executed
 *
 * Gets the cluster's summary, or that of the one capture.
 *
 * Returns: (transfer full) (nullable): the summary, or %NULL if nothing ran
 */
PROFPIPE_API JsonNode *profpipe_batch_dup_summary (ProfpipeBatch *self);

/**
 * profpipe_exit_combine:
 * @first: a status
 * @second: another
 *
 * Chooses the status of two runs together.
 *
 * Returns: the one that takes precedence
 */
PROFPIPE_API ProfpipeExit profpipe_exit_combine (ProfpipeExit first, ProfpipeExit second);

G_END_DECLS
