/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-pipeline.h>

G_BEGIN_DECLS

/**
 * ProfpipeRun:
 *
 * One pipeline at work on one capture, on threads of this process.
 *
 * The signal `event` carries a line of JSON for each thing that happens, on the thread that called
 * [method@Profpipe.Run.execute]. Its member `event` is one of:
 *
 * - `begin`, with `capture`, `output` and `stages` (their names)
 * - `stage-begin`, with `stage` and `kind`; the stage starts when the handlers have returned
 * - `progress`, with `stage` and `fraction`
 * - `report`, with `stage`, `severity` (`notice`, `gap` or `damage`), `file` and `text`
 * - `stage-end`, with `stage`, `kind` (`parser` or `hook`), `state` (`done`, `skipped` or
 *   `failed`), `seconds`, `files` (their names), and `message` unless it is done. Its other members
 *   are for [method@Profpipe.Run.restore_stage]
 * - `end`, with `exit`, and `message` after a fault of the whole run
 */
#define PROFPIPE_TYPE_RUN (profpipe_run_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeRun, profpipe_run, PROFPIPE, RUN, GObject)

/**
 * ProfpipeRun::event:
 * @self: the run
 * @event: one JSON object, as [class@Profpipe.Run] lists them
 *
 * Tells of one thing that has happened.
 */

/**
 * ProfpipeExit:
 * @PROFPIPE_EXIT_OK: everything asked for was done
 * @PROFPIPE_EXIT_FAILED: a stage failed or timed out, or nothing could be read
 * @PROFPIPE_EXIT_USAGE: the pipeline is wrong, or a file is in the way; nothing ran
 * @PROFPIPE_EXIT_DAMAGED: results were written from damaged input
 * @PROFPIPE_EXIT_REGRESSION: a comparison found a regression past its limit
 *
 * How a run ended. The numbers are the exit codes of the command line.
 */
typedef enum {
  PROFPIPE_EXIT_OK = 0,
  PROFPIPE_EXIT_FAILED = 1,
  PROFPIPE_EXIT_USAGE = 2,
  PROFPIPE_EXIT_DAMAGED = 3,
  PROFPIPE_EXIT_REGRESSION = 4,
} ProfpipeExit;

/**
 * profpipe_run_new:
 * @pipeline: the stages
 * @capture: (type filename): one capture
 * @output: (type filename) (nullable): the result folder. Without one: the pipeline's, then the one
 *   that a probe suggests, then `./CAPTURE.profpipe`
 *
 * Prepares a run.
 *
 * Returns: (transfer full): the run
 */
PROFPIPE_API ProfpipeRun *profpipe_run_new (ProfpipePipeline *pipeline, const char *capture,
                                            const char *output);

/**
 * profpipe_run_set_jobs:
 * @self: a run
 * @jobs: the most stages to run at once, and the most threads for each. With 0, every ready stage
 *   runs, on up to one thread per processor
 *
 * Limits the run's use of the machine.
 */
PROFPIPE_API void profpipe_run_set_jobs (ProfpipeRun *self, guint jobs);

/**
 * profpipe_run_set_reproducible:
 * @self: a run
 * @reproducible: whether to leave the date, the durations and the result folder out of the log
 *
 * Makes `profpipe.log`, like every other result, the same wherever and whenever it is written.
 */
PROFPIPE_API void profpipe_run_set_reproducible (ProfpipeRun *self, gboolean reproducible);

/**
 * profpipe_run_expect_more_captures:
 * @self: a run
 * @n_captures: how many captures like this one will then be analysed to the same disk
 *
 * Lets the first run of a job warn if the disk may not hold the results of all.
 */
PROFPIPE_API void profpipe_run_expect_more_captures (ProfpipeRun *self, guint n_captures);

/**
 * profpipe_run_set_mirrored:
 * @self: a run
 * @mirrored: whether the capture is one of a job
 *
 * Also lays the results out as the vendor's viewer expects a rank's, if a source asks for that with
 * %PROFPIPE_TRAIT_MIRRORS.
 */
PROFPIPE_API void profpipe_run_set_mirrored (ProfpipeRun *self, gboolean mirrored);

/**
 * profpipe_run_forgo_flows:
 * @self: a run
 *
 * Says of the run's caller, who can read its products afterwards, what
 * [method@Profpipe.Description.forgo_flows] says of a stage.
 */
PROFPIPE_API void profpipe_run_forgo_flows (ProfpipeRun *self);

/**
 * profpipe_run_restore_stage:
 * @self: a run
 * @event: a `stage-end` event; `stage`, `state` and `message` are enough for a failure
 * @error: the cause of a failure
 *
 * Takes a stage's outcome from an earlier attempt whose process died, so that it does not run
 * again. A parser that did not fail runs again all the same, since its products are gone.
 *
 * Returns: whether @event is about a stage of this pipeline
 */
PROFPIPE_API gboolean profpipe_run_restore_stage (ProfpipeRun *self, const char *event,
                                                  GError **error);

/**
 * profpipe_run_report_damage:
 * @self: a run that has not been executed
 * @path: (type filename): the file concerned
 * @text: the place, the cause and the consequence
 *
 * Tells of input that was lost before the run, as when the capture came out of a cut archive. It
 * counts as a stage's report of damage does, and every stage sees it in `health`.
 */
PROFPIPE_API void profpipe_run_report_damage (ProfpipeRun *self, const char *path,
                                              const char *text);

/**
 * profpipe_run_execute:
 * @self: a run
 * @cancellable: (nullable): stops the run; unfinished files are discarded
 * @error: set for a fault of the whole run, such as a wrong pipeline, an unwritable folder or a
 *   capture with nothing in it. A stage's own failure is told by an event and in `summary.json`
 *
 * Removes the folder's earlier results, runs the stages, then writes `summary.json` and
 * `profpipe.log`. It replaces only files that profpipe wrote and that are unchanged; if another is
 * in the way, nothing runs. A run is executed once.
 *
 * Returns: how the run ended
 */
PROFPIPE_API ProfpipeExit profpipe_run_execute (ProfpipeRun *self, GCancellable *cancellable,
                                                GError **error);

/**
 * profpipe_run_get_output:
 * @self: a run
 *
 * Gets the result folder, choosing it first if none was given.
 *
 * Returns: (type filename): an absolute path
 */
PROFPIPE_API const char *profpipe_run_get_output (ProfpipeRun *self);

/**
 * profpipe_run_get_results:
 * @self: a run that has been executed
 *
 * Gets a context that sees every product and the whole summary.
 *
 * Returns: (transfer none): the context
 */
PROFPIPE_API ProfpipeContext *profpipe_run_get_results (ProfpipeRun *self);

/**
 * profpipe_remove_results:
 * @folder: (type filename): the result folder of a capture or a job
 * @error: the cause of a failure
 *
 * Removes the files that profpipe wrote there and that are unchanged. The folder itself stays.
 *
 * Returns: whether they are gone
 */
PROFPIPE_API gboolean profpipe_remove_results (const char *folder, GError **error);

G_END_DECLS
