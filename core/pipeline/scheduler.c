/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/scheduler-private.h"

#include "pipeline/context-private.h"
#include "pipeline/events-private.h"
#include "pipeline/stage-private.h"

enum {
  HOOK_TIMEOUT_SECONDS = 1800,
  GRACE_MICROSECONDS = G_USEC_PER_SEC,
};

#define NO_ROOM "the disks have no room for the run"

/* What a stage's thread touches. The thread holds a reference, as it may be abandoned. */
typedef struct {
  GObject *stage;
  ProfpipeContext *context;
  GCancellable *cancellable;
  GAsyncQueue *events;
  GError *error;
  int returned; /* atomic */
} Work;

typedef struct {
  const ProfpipeNode *node;
  ProfpipeRecord *record;
  GCancellable *cancellable;
  Work *work; /* while it runs */
  GThread *thread;
  gint64 start_time;
  gint64 deadline; /* of the timeout or, once it is stopped, of the grace */
  GError *stop;    /* why it was told to stop */
  gboolean ended;
} Job;

struct ProfpipeScheduler {
  const ProfpipeSetting *setting;
  ProfpipeEmitFunc emit;
  gpointer data;
  GPtrArray *records;
  Job *jobs;
  guint n_jobs, n_running, n_ended;
  guint most_running; /* 0 for no limit */
  GCancellable *cancellable;
  gboolean lacks_room; /* a parser has found that out, so the other stages would fill the disk */
};

ProfpipeScheduler *
profpipe_scheduler_new (GPtrArray *plan, const ProfpipeSetting *setting, ProfpipeEmitFunc emit,
                        gpointer data)
{
  ProfpipeScheduler *self = g_new0 (ProfpipeScheduler, 1);

  self->setting = setting;
  self->most_running = setting->jobs;
  self->emit = emit;
  self->data = data;
  self->records = g_ptr_array_new_with_free_func (g_object_unref);
  self->n_jobs = plan->len;
  self->jobs = g_new0 (Job, plan->len);
  for (guint i = 0; i < plan->len; i++) {
    Job *job = &self->jobs[i];

    job->node = plan->pdata[i];
    job->cancellable = g_cancellable_new ();
    job->record =
        profpipe_record_new (job->node->entry->name, i, job->node->rank, setting, job->cancellable);
    g_ptr_array_add (self->records, job->record);
  }
  return self;
}

void
profpipe_scheduler_free (ProfpipeScheduler *self)
{
  for (guint i = 0; i < self->n_jobs; i++)
    g_object_unref (self->jobs[i].cancellable);
  g_ptr_array_unref (self->records);
  g_free (self->jobs);
  g_free (self);
}

GPtrArray *
profpipe_scheduler_get_records (ProfpipeScheduler *self)
{
  return self->records;
}

/* An empty line in the queue only wakes the scheduler. */
static void
wake (GCancellable *unused, gpointer events)
{
  g_async_queue_push (events, g_strdup (""));
}

static void
emit_and_free (ProfpipeScheduler *self, char *event)
{
  if (event != NULL && event[0] != '\0')
    self->emit (event, self->data);
  g_free (event);
}

static void
drain (ProfpipeScheduler *self)
{
  for (int left = g_async_queue_length (self->setting->events); left > 0; left--)
    emit_and_free (self, g_async_queue_try_pop (self->setting->events));
}

static void
work_clear (gpointer data)
{
  Work *work = data;

  g_object_unref (work->stage);
  g_object_unref (work->context);
  g_object_unref (work->cancellable);
  g_async_queue_unref (work->events);
  g_clear_error (&work->error);
}

static gpointer
work_run (gpointer data)
{
  Work *work = data;

  profpipe_context_call (work->context, work->stage, work->cancellable, &work->error);
  g_atomic_int_set (&work->returned, TRUE);
  wake (NULL, work->events);
  g_atomic_rc_box_release_full (work, work_clear);
  return NULL;
}

static void
announce_end (ProfpipeScheduler *self, Job *job)
{
  job->ended = TRUE;
  self->n_ended++;
  emit_and_free (self, profpipe_event_stage_end (job->record, job->node->entry->is_hook));
}

static void
end_unstarted (ProfpipeScheduler *self, Job *job, ProfpipeError code, const char *cause)
{
  g_autoptr (GError) error = g_error_new_literal (PROFPIPE_ERROR, code, cause);

  profpipe_record_conclude (job->record, error);
  announce_end (self, job);
}

/* Returns the stage if it failed, or the one in whose wake it was skipped, or NULL. */
static const ProfpipeRecord *
find_failure (ProfpipeScheduler *self, const ProfpipeNode *node)
{
  const ProfpipeRecord *own = self->jobs[node->position].record;
  const char *const *needs = profpipe_description_list (node->description, PROFPIPE_TRAIT_NEEDS);

  if (own->state != PROFPIPE_STATE_SKIPPED)
    return own->state == PROFPIPE_STATE_FAILED ? own : NULL;
  for (guint i = 0; i < node->feeders->len && needs[0] != NULL; i++) {
    const ProfpipeRecord *failure = find_failure (self, node->feeders->pdata[i]);

    if (failure != NULL)
      return failure;
  }
  return NULL;
}

static char *
explain_lack (ProfpipeScheduler *self, const ProfpipeNode *node, const char *product)
{
  GString *text = g_string_new (NULL);
  const char *separator = ":";

  g_string_printf (text, "needs '%s', which is absent", product);
  for (guint i = 0; i < node->feeders->len; i++) {
    const ProfpipeNode *feeder = node->feeders->pdata[i];
    const ProfpipeRecord *record = self->jobs[feeder->position].record;
    const ProfpipeRecord *failure = find_failure (self, feeder);

    if (!profpipe_description_has (feeder->description, PROFPIPE_TRAIT_GIVES, product))
      continue;
    g_string_append_printf (text, "%s '%s' ", separator, record->name);
    if (failure == record)
      g_string_append (text, "failed");
    else if (failure != NULL)
      g_string_append_printf (text, "was skipped after '%s' failed", failure->name);
    else
      g_string_append (text, "had no input for it");
    separator = ",";
  }
  return g_string_free (text, FALSE);
}

static ProfpipeContext *
make_context (ProfpipeScheduler *self, const Job *job)
{
  const ProfpipeNode *node = job->node;
  ProfpipeContext *context = profpipe_context_new (self->setting, job->record, node->description);

  if (self->setting->run_record != NULL)
    profpipe_context_follow (context, self->setting->run_record, FALSE);
  for (guint i = 0; i < node->awaited->len; i++) {
    const ProfpipeNode *earlier = node->awaited->pdata[i];

    profpipe_context_follow (context, self->jobs[earlier->position].record,
                             g_ptr_array_find (node->feeders, earlier, NULL));
  }
  return context;
}

static double
get_timeout (const ProfpipeEntry *entry)
{
  return entry->timeout == 0 && entry->is_hook ? HOOK_TIMEOUT_SECONDS : entry->timeout;
}

static void
launch (ProfpipeScheduler *self, Job *job, ProfpipeContext *context)
{
  double timeout = get_timeout (job->node->entry);
  g_autoptr (GError) error = NULL;
  Work *work = g_atomic_rc_box_new0 (Work);

  work->stage = g_object_ref (job->node->stage);
  work->context = g_object_ref (context);
  work->cancellable = g_object_ref (job->cancellable);
  work->events = g_async_queue_ref (self->setting->events);

  /* Whoever watches the process must know of the stage before it can crash. */
  emit_and_free (self, profpipe_event_stage_begin (job->record->name, job->node->entry->is_hook));
  job->start_time = g_get_monotonic_time ();
  job->deadline = timeout > 0 ? job->start_time + (gint64) (timeout * G_USEC_PER_SEC) : G_MAXINT64;
  job->thread =
      g_thread_try_new (job->record->name, work_run, g_atomic_rc_box_acquire (work), &error);
  if (job->thread != NULL) {
    job->work = work;
    self->n_running++;
    return;
  }
  g_atomic_rc_box_release (work);
  g_atomic_rc_box_release_full (work, work_clear);
  /* Under a limit on threads or memory, the stage waits until another has ended. */
  if (self->n_running > 0)
    self->most_running = self->n_running;
  else
    end_unstarted (self, job, PROFPIPE_ERROR_FAILED, error->message);
}

static gboolean
is_ending (ProfpipeScheduler *self)
{
  return self->lacks_room || g_cancellable_is_cancelled (self->cancellable);
}

static void
start (ProfpipeScheduler *self, Job *job)
{
  g_autoptr (ProfpipeContext) context = NULL;
  g_autofree char *cause = NULL;
  const char *lack;

  if (job->record->state != PROFPIPE_STATE_OPEN) {
    announce_end (self, job);
    return;
  }
  if (is_ending (self)) {
    end_unstarted (self, job, PROFPIPE_ERROR_ABSENT,
                   self->lacks_room ? NO_ROOM : "the run was cancelled");
    return;
  }
  context = make_context (self, job);
  lack = profpipe_context_find_lack (context);
  if (lack == NULL) {
    launch (self, job, context);
    return;
  }
  cause = explain_lack (self, job->node, lack);
  end_unstarted (self, job, PROFPIPE_ERROR_ABSENT, cause);
}

static Job *
find_ready (ProfpipeScheduler *self, guint n_stages)
{
  if (self->most_running > 0 && self->n_running >= self->most_running)
    return NULL;
  for (Job *job = self->jobs; job < self->jobs + n_stages; job++) {
    gboolean ready = !job->ended && job->work == NULL;

    for (guint i = 0; ready && i < job->node->awaited->len; i++)
      ready = self->jobs[((ProfpipeNode *) job->node->awaited->pdata[i])->position].ended;
    if (ready)
      return job;
  }
  return NULL;
}

static void
stop (ProfpipeScheduler *self, Job *job)
{
  char seconds[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (seconds, sizeof seconds, "%g", get_timeout (job->node->entry));
  if (g_cancellable_is_cancelled (self->cancellable))
    job->stop = g_error_new_literal (PROFPIPE_ERROR, PROFPIPE_ERROR_CANCELLED, "cancelled");
  else if (self->lacks_room)
    job->stop = g_error_new_literal (PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, NO_ROOM);
  else
    job->stop = g_error_new (PROFPIPE_ERROR, PROFPIPE_ERROR_TIMEOUT,
                             "timed out after %s s; the key 'timeout' gives it longer", seconds);
  job->deadline = g_get_monotonic_time () + GRACE_MICROSECONDS;
  g_cancellable_cancel (job->cancellable);
}

static void
finish (ProfpipeScheduler *self, Job *job, gboolean returned)
{
  g_autoptr (GError) error = g_steal_pointer (&job->stop);
  Work *work = g_steal_pointer (&job->work);

  if (returned) {
    g_thread_join (job->thread);
    if (error == NULL)
      error = g_steal_pointer (&work->error);
  } else {
    g_thread_unref (job->thread);
    profpipe_reporter_detach (job->record->reporter);
  }
  self->lacks_room |=
      !job->node->entry->is_hook && g_error_matches (error, PROFPIPE_ERROR, PROFPIPE_ERROR_NO_ROOM);
  profpipe_context_conclude (work->context, &error);
  g_atomic_rc_box_release_full (work, work_clear);
  job->record->seconds = (double) (g_get_monotonic_time () - job->start_time) / G_USEC_PER_SEC;
  self->n_running--;
  drain (self);
  announce_end (self, job);
}

/* Moves one running job on, if any needs it. Otherwise `deadline` says when one will. */
static gboolean
tend (ProfpipeScheduler *self, gint64 *deadline)
{
  for (Job *job = self->jobs; job < self->jobs + self->n_jobs; job++) {
    gboolean returned, overdue;

    if (job->work == NULL)
      continue;
    returned = g_atomic_int_get (&job->work->returned);
    overdue = g_get_monotonic_time () >= job->deadline;
    if (returned || (overdue && job->stop != NULL)) {
      finish (self, job, returned);
      return TRUE;
    }
    if (job->stop == NULL && (overdue || is_ending (self)))
      stop (self, job);
    *deadline = MIN (*deadline, job->deadline);
  }
  return FALSE;
}

/* Runs what is left of the plan's first stages. */
static void
run_stages (ProfpipeScheduler *self, guint n_stages, GCancellable *cancellable)
{
  GAsyncQueue *events = self->setting->events;
  gulong handler = 0;

  self->cancellable = cancellable;
  if (cancellable != NULL)
    handler = g_cancellable_connect (cancellable, G_CALLBACK (wake), events, NULL);

  while (self->n_ended < n_stages) {
    gint64 deadline = g_get_monotonic_time () + G_TIME_SPAN_HOUR;
    Job *ready = find_ready (self, n_stages);

    if (ready != NULL)
      start (self, ready);
    else if (!tend (self, &deadline))
      emit_and_free (
          self, g_async_queue_timeout_pop (events, MAX (deadline - g_get_monotonic_time (), 0)));
  }
  g_cancellable_disconnect (cancellable, handler);
}

void
profpipe_scheduler_run_parsers (ProfpipeScheduler *self, GCancellable *cancellable)
{
  guint n_parsers = 0;

  while (n_parsers < self->n_jobs && !self->jobs[n_parsers].node->entry->is_hook)
    n_parsers++;
  run_stages (self, n_parsers, cancellable);
}

void
profpipe_scheduler_run (ProfpipeScheduler *self, GCancellable *cancellable)
{
  run_stages (self, self->n_jobs, cancellable);

  /* A product that is read lazily reports in its parser's name after that has ended. */
  for (guint i = 0; i < self->n_jobs; i++)
    profpipe_reporter_tell_totals (self->jobs[i].record->reporter);
  drain (self);
}
