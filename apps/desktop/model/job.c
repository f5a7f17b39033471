/* SPDX-License-Identifier: Apache-2.0 */
#include "job.h"

#include "members.h"

#include <glib/gi18n.h>
#include <signal.h>
#include <sys/prctl.h>

/* The command line gives its workers two seconds. */
#define KILL_AFTER_SECONDS 5
#define MAX_ERROR_BYTES 8192

struct _DesktopJob {
  GObject parent_instance;

  GSubprocess *process;
  GDataInputStream *events, *complaints;
  GPtrArray *captures;
  GString *error_text;
  char *notice;
  guint n_open; /* of the two streams and the process; each holds a reference */
  guint kill_source;
  gboolean cancelled;
};

G_DEFINE_FINAL_TYPE (DesktopJob, desktop_job, G_TYPE_OBJECT)

static guint changed_signal, finished_signal;

static void
stage_free (gpointer data)
{
  g_free (((JobStage *) data)->name);
  g_free (data);
}

static void
capture_free (gpointer data)
{
  JobCapture *capture = data;

  g_ptr_array_unref (capture->stages);
  g_string_free (capture->failures, TRUE);
  g_free (capture->path);
  g_free (capture->output);
  g_free (capture);
}

static JobCapture *
get_capture (DesktopJob *self, const char *path)
{
  for (guint i = 0; i < self->captures->len; i++)
    if (g_str_equal (((JobCapture *) self->captures->pdata[i])->path, path))
      return self->captures->pdata[i];

  JobCapture *capture = g_new0 (JobCapture, 1);
  capture->path = g_strdup (path);
  capture->stages = g_ptr_array_new_with_free_func (stage_free);
  capture->failures = g_string_new (NULL);
  g_ptr_array_add (self->captures, capture);
  return capture;
}

static JobStage *
get_stage (JobCapture *capture, const char *name)
{
  for (guint i = 0; i < capture->stages->len; i++)
    if (g_str_equal (((JobStage *) capture->stages->pdata[i])->name, name))
      return capture->stages->pdata[i];

  JobStage *stage = g_new0 (JobStage, 1);
  stage->name = g_strdup (name);
  g_ptr_array_add (capture->stages, stage);
  return stage;
}

static void
add_paragraph (GString *text, const char *paragraph)
{
  if (*paragraph != '\0')
    g_string_append_printf (text, "%s%s", text->len > 0 ? "\n\n" : "", paragraph);
}

static void
begin_capture (JobCapture *capture, JsonObject *event)
{
  g_autoptr (GPtrArray) names = member_list_texts (event, "stages");

  g_free (capture->output);
  capture->output = g_strdup (profpipe_member_get_text (event, "output"));
  for (guint i = 0; i < names->len; i++)
    get_stage (capture, names->pdata[i]);
}

static void
end_stage (JobCapture *capture, JsonObject *event)
{
  JobStage *stage = get_stage (capture, profpipe_member_get_text (event, "stage"));
  const char *state = profpipe_member_get_text (event, "state");

  stage->fraction = 1;
  stage->state = g_str_equal (state, "done")      ? STAGE_DONE
                 : g_str_equal (state, "skipped") ? STAGE_SKIPPED
                                                  : STAGE_FAILED;
  if (stage->state == STAGE_FAILED)
    add_paragraph (capture->failures, profpipe_member_get_text (event, "message"));
}

static void
end_capture (JobCapture *capture, JsonObject *event)
{
  const char *message = profpipe_member_get_text (event, "message");
  gboolean any_done = FALSE;

  for (guint i = 0; i < capture->stages->len; i++)
    any_done |= ((JobStage *) capture->stages->pdata[i])->state == STAGE_DONE;
  add_paragraph (capture->failures, message);
  capture->ended = TRUE;
  capture->has_results = capture->output != NULL && any_done && *message == '\0';
}

static void
apply_event (DesktopJob *self, JsonObject *event)
{
  const char *kind = profpipe_member_get_text (event, "event");
  const char *stage = profpipe_member_get_text (event, "stage");
  JobCapture *capture = get_capture (self, profpipe_member_get_text (event, "capture"));

  if (g_str_equal (kind, "begin")) {
    begin_capture (capture, event);
  } else if (g_str_equal (kind, "stage-begin")) {
    get_stage (capture, stage)->state = STAGE_RUNNING;
  } else if (g_str_equal (kind, "progress")) {
    get_stage (capture, stage)->fraction =
        CLAMP (profpipe_member_get_real (event, "fraction", 0), 0, 1);
  } else if (g_str_equal (kind, "stage-end")) {
    end_stage (capture, event);
  } else if (g_str_equal (kind, "end")) {
    end_capture (capture, event);
  } else if (g_str_equal (profpipe_member_get_text (event, "severity"), "notice")) {
    g_free (self->notice);
    self->notice = g_strdup (profpipe_member_get_text (event, "text"));
  }
  g_signal_emit (self, changed_signal, 0);
}

static void
take_line (DesktopJob *self, GDataInputStream *stream, const char *line)
{
  if (stream == self->complaints) {
    g_autofree char *valid = g_utf8_make_valid (line, -1);

    if (self->error_text->len < MAX_ERROR_BYTES)
      add_paragraph (self->error_text,
                     valid + (g_str_has_prefix (valid, "profpipe: ") ? strlen ("profpipe: ") : 0));
    return;
  }

  g_autoptr (JsonNode) event = json_from_string (line, NULL);
  if (event != NULL && JSON_NODE_HOLDS_OBJECT (event))
    apply_event (self, json_node_get_object (event));
}

/* The cluster comes first, and rank2 before rank10. */
static int
compare_captures (gconstpointer a, gconstpointer b)
{
  const JobCapture *first = *(JobCapture *const *) a, *second = *(JobCapture *const *) b;
  int order = job_capture_is_cluster (second) - job_capture_is_cluster (first);

  return order != 0 ? order : strverscmp (first->path, second->path);
}

static void
close_one (DesktopJob *self)
{
  if (--self->n_open == 0) {
    g_clear_handle_id (&self->kill_source, g_source_remove);
    g_ptr_array_sort (self->captures, compare_captures);
    g_signal_emit (self, finished_signal, 0);
  }
  g_object_unref (self);
}

static void
on_line (GObject *source, GAsyncResult *result, gpointer data)
{
  GDataInputStream *stream = G_DATA_INPUT_STREAM (source);
  g_autofree char *line = g_data_input_stream_read_line_finish (stream, result, NULL, NULL);

  if (line == NULL) {
    close_one (data);
    return;
  }
  take_line (data, stream, line);
  /* Below the priority of drawing, so that a flood of events cannot freeze the window. */
  g_data_input_stream_read_line_async (stream, G_PRIORITY_DEFAULT_IDLE, NULL, on_line, data);
}

static void
on_ended (GObject *source, GAsyncResult *result, gpointer data)
{
  g_subprocess_wait_finish (G_SUBPROCESS (source), result, NULL);
  close_one (data);
}

static GDataInputStream *
follow (DesktopJob *self, GInputStream *pipe)
{
  GDataInputStream *stream = g_data_input_stream_new (pipe);

  self->n_open++;
  g_data_input_stream_read_line_async (stream, G_PRIORITY_DEFAULT_IDLE, NULL, on_line,
                                       g_object_ref (self));
  return stream;
}

/* A run that nobody watches must not go on, even if the application is killed. */
static void
end_with_application (gpointer data)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

DesktopJob *
desktop_job_start (const char *const *command, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);

  g_subprocess_launcher_set_child_setup (launcher, end_with_application, NULL, NULL);
  GSubprocess *process = g_subprocess_launcher_spawnv (launcher, command, error);
  if (process == NULL)
    return NULL;

  DesktopJob *self = g_object_new (DESKTOP_TYPE_JOB, NULL);
  self->process = process;
  self->n_open = 1;
  self->events = follow (self, g_subprocess_get_stdout_pipe (process));
  self->complaints = follow (self, g_subprocess_get_stderr_pipe (process));
  g_subprocess_wait_async (process, NULL, on_ended, g_object_ref (self));
  return self;
}

static gboolean
kill_process (gpointer data)
{
  DesktopJob *self = data;

  self->kill_source = 0;
  g_subprocess_force_exit (self->process);
  return G_SOURCE_REMOVE;
}

void
desktop_job_cancel (DesktopJob *self)
{
  if (self->cancelled || self->n_open == 0)
    return;
  self->cancelled = TRUE;
  g_subprocess_send_signal (self->process, SIGTERM);
  self->kill_source = g_timeout_add_seconds (KILL_AFTER_SECONDS, kill_process, self);
  g_signal_emit (self, changed_signal, 0);
}

gboolean
desktop_job_is_cancelled (DesktopJob *self)
{
  return self->cancelled;
}

GPtrArray *
desktop_job_get_captures (DesktopJob *self)
{
  return self->captures;
}

const char *
desktop_job_get_notice (DesktopJob *self)
{
  return self->notice != NULL ? self->notice : "";
}

char *
desktop_job_dup_cause (DesktopJob *self)
{
  g_autoptr (GString) cause = g_string_new (NULL);

  for (guint i = 0; i < self->captures->len && cause->len < MAX_ERROR_BYTES; i++)
    add_paragraph (cause, ((JobCapture *) self->captures->pdata[i])->failures->str);
  if (cause->len == 0)
    add_paragraph (cause, self->error_text->str);
  if (g_subprocess_get_if_signaled (self->process)) {
    g_autofree char *text =
        g_strdup_printf (_ ("profpipe was ended by a signal: %s"),
                         g_strsignal (g_subprocess_get_term_sig (self->process)));

    add_paragraph (cause, text);
  } else if (cause->len == 0) {
    g_string_printf (cause, _ ("profpipe ended with status %d and gave no results"),
                     g_subprocess_get_exit_status (self->process));
  }
  return g_string_free (g_steal_pointer (&cause), FALSE);
}

gboolean
job_capture_is_cluster (const JobCapture *self)
{
  return self->output != NULL && g_str_has_suffix (self->output, "/cluster_analysis_output");
}

double
job_capture_get_fraction (const JobCapture *self)
{
  double sum = 0;

  for (guint i = 0; i < self->stages->len; i++)
    sum += ((JobStage *) self->stages->pdata[i])->fraction;
  return self->ended ? 1 : sum / MAX (self->stages->len, 1);
}

static void
desktop_job_finalize (GObject *object)
{
  DesktopJob *self = DESKTOP_JOB (object);

  g_object_unref (self->events);
  g_object_unref (self->complaints);
  g_object_unref (self->process);
  g_ptr_array_unref (self->captures);
  g_string_free (self->error_text, TRUE);
  g_free (self->notice);
  G_OBJECT_CLASS (desktop_job_parent_class)->finalize (object);
}

static void
desktop_job_class_init (DesktopJobClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = desktop_job_finalize;
  changed_signal = g_signal_new ("changed", DESKTOP_TYPE_JOB, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
  finished_signal = g_signal_new ("finished", DESKTOP_TYPE_JOB, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
}

static void
desktop_job_init (DesktopJob *self)
{
  self->captures = g_ptr_array_new_with_free_func (capture_free);
  self->error_text = g_string_new (NULL);
}
