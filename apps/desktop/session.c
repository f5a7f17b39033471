/* SPDX-License-Identifier: Apache-2.0 */
#include "session.h"

#include "model/cache.h"

G_DEFINE_FINAL_TYPE (DesktopSession, desktop_session, G_TYPE_OBJECT)

static guint changed_signal, ran_signal;

static void
set_state (DesktopSession *self, SessionState state)
{
  self->state = state;
  g_signal_emit (self, changed_signal, 0);
}

static void
fail (DesktopSession *self, const char *cause)
{
  g_free (self->cause);
  self->cause = g_utf8_make_valid (cause, -1);
  set_state (self, SESSION_FAILED);
}

/* A cancelled task fails, so its callback never reaches a session that is gone. */
static GCancellable *
renew_cancellable (DesktopSession *self)
{
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  return self->cancellable = g_cancellable_new ();
}

static void
reset (DesktopSession *self)
{
  g_cancellable_cancel (self->cancellable);
  if (self->job != NULL) {
    g_signal_handlers_disconnect_by_data (self->job, self);
    desktop_job_cancel (self->job);
  }
  g_clear_object (&self->job);
  g_clear_pointer (&self->request, request_free);
  g_clear_pointer (&self->results, results_free);
  g_clear_pointer (&self->approved, g_free);
  self->choice = 0;
}

static void
on_loaded (GObject *source, GAsyncResult *result, gpointer data)
{
  DesktopSession *self = data;
  g_autoptr (GError) error = NULL;
  Results *results = results_load_finish (result, &error);

  if (results != NULL) {
    g_clear_pointer (&self->results, results_free);
    self->results = results;
    set_state (self, SESSION_SHOWING);
  } else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
    fail (self, error->message);
  }
}

void
desktop_session_choose (DesktopSession *self, guint capture)
{
  const JobCapture *chosen = desktop_job_get_captures (self->job)->pdata[capture];
  GCancellable *cancellable = renew_cancellable (self);

  self->choice = capture;
  if (chosen->has_results) {
    results_load_async (chosen->output, cancellable, on_loaded, self);
    set_state (self, SESSION_LOADING);
  } else {
    g_autofree char *general = desktop_job_dup_cause (self->job);

    fail (self, chosen->failures->len > 0 ? chosen->failures->str : general);
  }
}

static void
on_finished (DesktopSession *self)
{
  GPtrArray *captures = desktop_job_get_captures (self->job);
  guint first = 0;

  if (desktop_job_is_cancelled (self->job)) {
    reset (self);
    set_state (self, SESSION_EMPTY);
    return;
  }
  if (self->request->output != NULL)
    cache_prune_in_background (self->request->output);
  while (first < captures->len && !((JobCapture *) captures->pdata[first])->has_results)
    first++;
  if (captures->len > 0) {
    desktop_session_choose (self, first < captures->len ? first : 0);
  } else {
    g_autofree char *cause = desktop_job_dup_cause (self->job);

    fail (self, cause);
  }
  g_signal_emit (self, ran_signal, 0);
}

static void
run (DesktopSession *self)
{
  g_auto (GStrv) command = request_get_command (self->request, self->program);
  g_autoptr (GError) error = NULL;

  self->job = desktop_job_start ((const char *const *) command, &error);
  if (self->job == NULL) {
    fail (self, error->message);
    return;
  }
  g_signal_connect_swapped (self->job, "finished", G_CALLBACK (on_finished), self);
  set_state (self, SESSION_RUNNING);
}

static void
on_inspected (GObject *source, GAsyncResult *result, gpointer data)
{
  DesktopSession *self = data;
  Request *request = request_new_finish (result, NULL);

  if (request == NULL)
    return;
  g_clear_pointer (&self->request, request_free);
  self->request = request;
  if (request->pipeline == NULL || g_strcmp0 (request->pipeline, self->approved) == 0)
    run (self);
  else
    set_state (self, SESSION_ASKING);
}

static void
inspect (DesktopSession *self)
{
  request_new_async (self->path, renew_cancellable (self), on_inspected, self);
  set_state (self, SESSION_OPENING);
}

void
desktop_session_open (DesktopSession *self, const char *path)
{
  char *copy = g_strdup (path);

  reset (self);
  g_free (self->path);
  self->path = copy;
  inspect (self);
}

/* The file is read again: if it has changed since it was shown, it is shown again. */
void
desktop_session_approve (DesktopSession *self)
{
  g_return_if_fail (self->state == SESSION_ASKING);

  g_free (self->approved);
  self->approved = g_strdup (self->request->pipeline);
  inspect (self);
}

void
desktop_session_cancel (DesktopSession *self)
{
  if (self->state == SESSION_RUNNING) {
    desktop_job_cancel (self->job);
    return;
  }
  reset (self);
  set_state (self, SESSION_EMPTY);
}

const char *
desktop_session_get_folder (DesktopSession *self)
{
  GPtrArray *captures = self->job != NULL ? desktop_job_get_captures (self->job) : NULL;

  if (captures == NULL || self->choice >= captures->len || self->state == SESSION_RUNNING)
    return NULL;
  return ((JobCapture *) captures->pdata[self->choice])->output;
}

DesktopSession *
desktop_session_new (const char *program)
{
  DesktopSession *self = g_object_new (DESKTOP_TYPE_SESSION, NULL);

  self->program = g_strdup (program);
  return self;
}

static void
desktop_session_finalize (GObject *object)
{
  DesktopSession *self = DESKTOP_SESSION (object);

  reset (self);
  g_clear_object (&self->cancellable);
  g_free (self->path);
  g_free (self->cause);
  g_free (self->program);
  G_OBJECT_CLASS (desktop_session_parent_class)->finalize (object);
}

static void
desktop_session_class_init (DesktopSessionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = desktop_session_finalize;
  changed_signal = g_signal_new ("changed", DESKTOP_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
  ran_signal = g_signal_new ("ran", DESKTOP_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                             G_TYPE_NONE, 0);
}

static void
desktop_session_init (DesktopSession *self)
{
}
