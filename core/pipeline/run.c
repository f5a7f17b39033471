/* SPDX-License-Identifier: Apache-2.0 */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "model/timeline-private.h"
#include "pipeline/context-private.h"
#include "pipeline/events-private.h"
#include "pipeline/log-private.h"
#include "pipeline/run-private.h"
#include "pipeline/scheduler-private.h"
#include "pipeline/stage-private.h"
#include "pipeline/summary-private.h"
#include "pipeline/values-private.h"
#include "pipeline/verdict-private.h"

G_DEFINE_FINAL_TYPE (ProfpipeRun, profpipe_run, G_TYPE_OBJECT)

static guint event_signal;

static void
profpipe_run_finalize (GObject *object)
{
  ProfpipeRun *self = PROFPIPE_RUN (object);

  g_clear_object (&self->results);
  g_clear_object (&self->record);
  g_clear_pointer (&self->mirror, profpipe_mirror_free);
  g_clear_object (&self->pipeline);
  g_async_queue_unref (self->setting.events);
  g_hash_table_unref (self->restored);
  g_ptr_array_unref (self->losses);
  g_free (self->capture);
  g_free (self->output);
  G_OBJECT_CLASS (profpipe_run_parent_class)->finalize (object);
}

static void
profpipe_run_class_init (ProfpipeRunClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_run_finalize;

  /**
   * ProfpipeRun::event:
   * @self: the run
   * @line: one JSON object, without a line feed
   *
   * Tells of one thing that has happened.
   */
  event_signal = g_signal_new ("event", PROFPIPE_TYPE_RUN, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 1, G_TYPE_STRING | G_SIGNAL_TYPE_STATIC_SCOPE);
}

static void
profpipe_run_init (ProfpipeRun *self)
{
  self->setting.events = g_async_queue_new_full (g_free);
  self->losses = g_ptr_array_new_with_free_func (g_free);
  self->restored =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) json_object_unref);
}

ProfpipeRun *
profpipe_run_new (ProfpipePipeline *pipeline, const char *capture, const char *output)
{
  ProfpipeRun *self;

  g_return_val_if_fail (PROFPIPE_IS_PIPELINE (pipeline), NULL);
  g_return_val_if_fail (capture != NULL, NULL);

  self = g_object_new (PROFPIPE_TYPE_RUN, NULL);
  self->pipeline = g_object_ref (pipeline);
  self->setting.capture = self->capture = profpipe_real_path (capture);
  self->output =
      output != NULL ? g_canonicalize_filename (output, NULL) : g_strdup (pipeline->output);
  return self;
}

void
profpipe_run_set_jobs (ProfpipeRun *self, guint jobs)
{
  g_return_if_fail (PROFPIPE_IS_RUN (self));

  self->setting.jobs = jobs;
}

void
profpipe_run_forgo_flows (ProfpipeRun *self)
{
  g_return_if_fail (PROFPIPE_IS_RUN (self));

  self->setting.forgoes_flows = TRUE;
}

void
profpipe_run_set_reproducible (ProfpipeRun *self, gboolean reproducible)
{
  g_return_if_fail (PROFPIPE_IS_RUN (self));

  self->reproducible = reproducible;
}

void
profpipe_run_expect_more_captures (ProfpipeRun *self, guint n_captures)
{
  g_return_if_fail (PROFPIPE_IS_RUN (self));

  self->setting.demand.n_more_captures = n_captures;
}

void
profpipe_run_set_mirrored (ProfpipeRun *self, gboolean mirrored)
{
  g_return_if_fail (PROFPIPE_IS_RUN (self));

  self->mirrored = mirrored;
}

gboolean
profpipe_run_restore_stage (ProfpipeRun *self, const char *event, GError **error)
{
  g_autoptr (JsonObject) object = NULL;
  const ProfpipeEntry *entry;
  const char *name;
  ProfpipeState state;

  g_return_val_if_fail (PROFPIPE_IS_RUN (self), FALSE);
  g_return_val_if_fail (event != NULL, FALSE);

  object = profpipe_event_parse_stage_end (event, &state, error);
  if (object == NULL)
    return FALSE;
  name = json_object_get_string_member (object, "stage");
  entry = profpipe_pipeline_find (self->pipeline, name);
  if (entry == NULL)
    return profpipe_refuse (error, "the pipeline has no stage '%s'", name);
  if (entry->is_hook || state == PROFPIPE_STATE_FAILED)
    g_hash_table_insert (self->restored, g_strdup (name), json_object_ref (object));
  return TRUE;
}

void
profpipe_run_report_damage (ProfpipeRun *self, const char *path, const char *text)
{
  g_return_if_fail (PROFPIPE_IS_RUN (self) && self->record == NULL);
  g_return_if_fail (path != NULL && text != NULL);

  g_ptr_array_add (self->losses, g_strdup (path));
  g_ptr_array_add (self->losses, g_strdup (text));
}

ProfpipeContext *
profpipe_run_get_results (ProfpipeRun *self)
{
  g_return_val_if_fail (PROFPIPE_IS_RUN (self), NULL);
  g_return_val_if_fail (self->results != NULL, NULL);

  return self->results;
}

static void
emit (const char *event, gpointer self)
{
  g_signal_emit (self, event_signal, 0, event);
}

static void
emit_notice (ProfpipeSeverity severity, const char *code, const char *path, const char *text,
             gpointer data)
{
  ProfpipeRun *self = data;
  g_autofree char *event = profpipe_event_report (self->record->name, severity, path, text);

  profpipe_record_add_report (self->record, severity, code, path, text);
  emit (event, self);
}

static gboolean
open_folder (ProfpipeRun *self, GPtrArray *plan, GCancellable *cancellable, GError **error)
{
  static const ProfpipeReporterSink sink = { emit_notice, NULL };
  g_autoptr (ProfpipeReporter) reporter = profpipe_reporter_new (&sink, self, 1, cancellable);

  if (access (self->capture, R_OK) < 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO, "%s: %s", self->capture,
                 g_strerror (errno));
    /* The earlier results must not pass for this run's. */
    profpipe_remove_results (self->output, NULL);
    return FALSE;
  }
  return profpipe_run_open_output (self, plan, reporter, error);
}

/* Called between the parsers and the hooks. Figures for all steps must not pass for those asked
 * for, so unless the timeline is narrowed no hook runs, and the summary holds no figures. */
static void
enforce_steps (ProfpipeRun *self, GPtrArray *records, GError **fault)
{
  g_autoptr (ProfpipeContext) view = profpipe_context_new (&self->setting, self->record, NULL);

  for (guint i = 0; i < records->len; i++)
    profpipe_context_follow (view, records->pdata[i], TRUE);

  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (view);
  gboolean is_empty = profpipe_timeline_get_segments (timeline)->len == 0;
  gboolean has_failure = profpipe_verdict_get_exit (records) == PROFPIPE_EXIT_FAILED;

  if (is_empty && !has_failure) {
    emit_notice (PROFPIPE_SEVERITY_NOTICE, NULL, NULL,
                 "--steps narrows the timeline, but this run has none", self);
    return;
  }
  if (!is_empty && profpipe_timeline_is_selected (timeline))
    return;

  g_autoptr (GError) cause =
      g_error_new_literal (PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "--steps could not be honoured");
  for (guint i = 0; i < records->len; i++)
    profpipe_record_withdraw (records->pdata[i], cause);
  if (has_failure)
    emit_notice (PROFPIPE_SEVERITY_NOTICE, NULL, NULL,
                 "no results are written, as the steps could not be selected", self);
  else
    g_set_error (
        fault, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED,
        "%s, so no results are written: no parser, such as step-filter, has narrowed the timeline",
        cause->message);
}

/* Inputs are mapped, so what is written to one shows through, with no signal to tell of it. */
static void
tell_of_changed_inputs (ProfpipeRun *self)
{
  g_auto (GStrv) paths = profpipe_folder_list_changed (self->setting.folder);

  for (char **path = paths; *path != NULL; path++)
    emit_notice (PROFPIPE_SEVERITY_DAMAGE, NULL, *path,
                 "the file changed during the run, so the results may be "
                 "wrong or lack part of it",
                 self);
}

/* A parser that claims a folder cannot know of other sources' files in it. */
static void
tell_of_neighbours (ProfpipeRun *self)
{
  if (!g_file_test (self->capture, G_FILE_TEST_IS_DIR))
    return;

  g_auto (GStrv) names = profpipe_registry_list_neighbours (self->pipeline->registry, self->capture,
                                                            self->setting.folder);
  if (names[0] == NULL)
    return;

  g_autofree char *list = g_strjoinv (", ", names);
  g_autofree char *raw = g_strdup_printf (
      "the folder also holds %s, which this run did not read; give each as a capture of its own",
      list);
  g_autofree char *text = g_utf8_make_valid (raw, -1);
  emit_notice (PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_NOT_READ, self->capture, text, self);
}

/* Judges the run as a whole and writes its two files. The first fault goes to `fault`. */
static ProfpipeExit
conclude (ProfpipeRun *self, GPtrArray *plan, GPtrArray *stages, GCancellable *cancellable,
          GError **fault)
{
  g_autoptr (GPtrArray) records = g_ptr_array_new ();
  g_autoptr (GError) unmirrored = NULL;

  tell_of_changed_inputs (self);
  profpipe_run_sweep_output (self, stages);
  if (self->mirror != NULL &&
      !profpipe_mirror_write (self->mirror, self->setting.folder, stages, &unmirrored)) {
    g_prefix_error (&unmirrored, "the layout for the vendor's viewer is incomplete: ");
    emit_notice (PROFPIPE_SEVERITY_GAP, NULL, NULL, unmirrored->message, self);
  }
  if (*fault == NULL && g_cancellable_is_cancelled (cancellable))
    g_set_error_literal (fault, PROFPIPE_ERROR, PROFPIPE_ERROR_CANCELLED, "the run was cancelled");
  if (*fault == NULL && profpipe_verdict_check_sources (plan, stages, self->capture, fault))
    tell_of_neighbours (self);
  self->record->state = *fault != NULL ? PROFPIPE_STATE_FAILED : PROFPIPE_STATE_DONE;
  self->record->message = *fault != NULL ? g_strdup ((*fault)->message) : NULL;

  g_ptr_array_extend (records, stages, NULL, NULL);
  g_ptr_array_add (records, self->record);
  profpipe_summary_write (records, &self->setting, *fault == NULL ? fault : NULL);
  profpipe_log_write (self->pipeline, records, &self->setting, self->reproducible,
                      *fault == NULL ? fault : NULL);
  profpipe_folder_close (self->setting.folder);
  return *fault != NULL ? PROFPIPE_EXIT_FAILED : profpipe_verdict_get_exit (records);
}

static ProfpipeExit
execute_plan (ProfpipeRun *self, GPtrArray *plan, GCancellable *cancellable, GError **fault)
{
  g_autoptr (ProfpipeScheduler) scheduler =
      profpipe_scheduler_new (plan, &self->setting, emit, self);
  GPtrArray *records = profpipe_scheduler_get_records (scheduler);
  g_autofree char *begin =
      profpipe_event_begin (self->capture, profpipe_run_get_output (self), records);
  gint64 start_time = g_get_monotonic_time ();

  emit (begin, self);
  for (guint i = 0; i < self->losses->len; i += 2)
    emit_notice (PROFPIPE_SEVERITY_DAMAGE, NULL, self->losses->pdata[i], self->losses->pdata[i + 1],
                 self);
  if (!open_folder (self, plan, cancellable, fault))
    return g_error_matches (*fault, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE) ? PROFPIPE_EXIT_USAGE
                                                                          : PROFPIPE_EXIT_FAILED;
  for (guint i = 0; i < records->len; i++) {
    ProfpipeRecord *record = records->pdata[i];
    JsonObject *event = g_hash_table_lookup (self->restored, record->name);

    if (event != NULL)
      profpipe_event_restore (event, record);
  }
  if (self->setting.first_step > 0) {
    profpipe_scheduler_run_parsers (scheduler, cancellable);
    if (!g_cancellable_is_cancelled (cancellable))
      enforce_steps (self, records, fault);
  }
  profpipe_scheduler_run (scheduler, cancellable);
  for (guint i = 0; i < records->len; i++)
    profpipe_context_follow (self->results, records->pdata[i], TRUE);
  self->record->seconds = (double) (g_get_monotonic_time () - start_time) / G_USEC_PER_SEC;
  return conclude (self, plan, records, cancellable, fault);
}

static void
find_demands (ProfpipeSetting *setting, GPtrArray *plan)
{
  for (guint i = 0; i < plan->len; i++) {
    const ProfpipeNode *node = plan->pdata[i];
    double least = 0, most = 0;

    if (profpipe_description_get_size_ratio (node->description, &least, &most))
      profpipe_demand_add (&setting->demand, node->entry->name, least, most,
                           profpipe_description_wants_text (node->description));
    setting->forgoes_flows &= profpipe_description_forgoes_flows (node->description);
  }
}

ProfpipeExit
profpipe_run_execute (ProfpipeRun *self, GCancellable *cancellable, GError **error)
{
  ProfpipeExit status = PROFPIPE_EXIT_USAGE;
  g_autoptr (GPtrArray) plan = NULL;
  g_autoptr (GError) fault = NULL;
  g_autofree char *end = NULL;

  g_return_val_if_fail (PROFPIPE_IS_RUN (self), PROFPIPE_EXIT_USAGE);
  g_return_val_if_fail (self->record == NULL, PROFPIPE_EXIT_USAGE);

  plan = profpipe_plan_new (self->pipeline);
  find_demands (&self->setting, plan);
  self->setting.first_step = self->pipeline->first_step;
  self->setting.last_step = self->pipeline->last_step;
  self->setting.step_marker = self->pipeline->step_marker;
  self->record =
      profpipe_record_new (PROFPIPE_RUN_RECORD, plan->len, plan->len, &self->setting, NULL);
  self->setting.run_record = self->record;
  self->results = profpipe_context_new (&self->setting, self->record, NULL);

  if (profpipe_plan_link (plan, self->pipeline, &fault))
    status = execute_plan (self, plan, cancellable, &fault);
  g_clear_object (&self->setting.folder);

  end = profpipe_event_end (status, fault);
  emit (end, self);
  if (fault != NULL)
    g_propagate_error (error, g_steal_pointer (&fault));
  return status;
}
