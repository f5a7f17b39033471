/* SPDX-License-Identifier: Apache-2.0 */
#include "supervisor.h"

#include "scratch.h"
#include "shrinking.h"
#include "stamp.h"
#include "worker.h"

#include <glib-unix.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

typedef struct {
  const AppSupervision *supervision;
  GPtrArray *watches; /* the tasks under way */
  AppSeats *seats;
  GHashTable *unchanged; /* from a task to the events that stand for its run */
  int stop_signal;
} Supervisor;

/* A task under way, across all its attempts. */
typedef struct {
  Supervisor *supervisor;
  AppTask *task;
  AppStamp *stamp; /* NULL if the task is not one to resume */
  AppSeat *seat;
  gint64 start_time;
  guint attempt;
  GHashTable *told;  /* the key of each event handed on, and the attempt that sent it */
  GHashTable *ended; /* each finished stage's name, and its `stage-end` line */
  GPtrArray *losses; /* `report` lines on damage to the input, which a new worker cannot see */
  char *shrunken;    /* the input that this attempt has died of, or NULL */
  char *end_line;    /* held back until the worker is gone */
} Watch;

static void start_attempt (Watch *self, guint jobs);

/* A later attempt runs the parsers again. What it repeats is no news. */
static gboolean
is_news (Watch *self, JsonObject *event, const char *line)
{
  if (app_event_is (event, "progress"))
    return TRUE;

  char *key = app_event_is (event, "report")
                  ? g_strdup (line)
                  : g_strjoin (" ", profpipe_member_get_text (event, "event"),
                               profpipe_member_get_text (event, "stage"),
                               profpipe_member_get_text (event, "state"), NULL);
  guint attempt = GPOINTER_TO_UINT (g_hash_table_lookup (self->told, key));

  if (attempt == 0)
    g_hash_table_insert (self->told, key, GUINT_TO_POINTER (self->attempt));
  else
    g_free (key);
  return attempt == 0 || attempt == self->attempt;
}

static void
publish (Watch *self, JsonObject *event, const char *line)
{
  const AppSupervision *supervision = self->supervisor->supervision;

  app_task_record (self->task, event);
  if (app_event_is (event, "stage-end"))
    g_hash_table_insert (self->ended, g_strdup (profpipe_member_get_text (event, "stage")),
                         g_strdup (line));
  if (is_news (self, event, line))
    supervision->on_event (self->task, event, line, supervision->data);
}

static void
publish_line (Watch *self, const char *line)
{
  g_autoptr (JsonObject) event = app_event_parse (line);

  publish (self, event, line);
}

static void
finish (Watch *self, const char *end_line)
{
  self->task->seconds = (g_get_monotonic_time () - self->start_time) / 1e6;
  publish_line (self, end_line);
  if (self->stamp != NULL) {
    app_stamp_write (self->stamp);
    app_stamp_free (self->stamp);
  }
  /* Nobody asks for these any more, and they would add up over thousands of captures. */
  if (self->stamp != NULL || self->task->unchanged)
    g_ptr_array_set_size (self->task->stages, 0);
  g_clear_pointer (&self->seat, app_seat_leave);
  g_ptr_array_remove (self->supervisor->watches, self);
  g_hash_table_unref (self->told);
  g_hash_table_unref (self->ended);
  g_ptr_array_unref (self->losses);
  g_free (self->shrunken);
  g_free (self->end_line);
  g_free (self);
}

static void
fail (Watch *self, const char *message)
{
  g_autofree char *line = app_event_format_end (
      self->task->lost ? PROFPIPE_EXIT_DAMAGED : PROFPIPE_EXIT_FAILED, message);

  finish (self, line);
}

static void
blame (Watch *self, const AppStage *stage, const char *shrunken, const char *fate)
{
  gboolean ran_out =
      g_str_equal (fate, APP_OUT_OF_MEMORY) || g_str_equal (fate, APP_OUT_OF_SCRATCH);
  g_autofree char *message =
      shrunken != NULL
          ? g_strdup_printf ("%s: %s: " APP_SHRANK, stage->name, shrunken)
          : g_strdup_printf ("%s: %sits process %s", stage->name, ran_out ? "" : "crashed: ", fate);
  g_autofree char *line = app_event_format_failure (stage, message);

  publish_line (self, line);
}

static void
announce_rerun (Watch *self, const char *fate)
{
  g_autofree char *text =
      g_strdup_printf ("the worker %s; the unfinished stages now run one at a time", fate);
  g_autofree char *line = app_event_format_report ("", "notice", "", text);

  publish_line (self, line);
}

static void
add_loss (Watch *self, const char *file, const char *text)
{
  g_ptr_array_add (self->losses, app_event_format_report ("", "damage", file, text));
}

/* Each attempt after the first convicts a stage or is the last, so their number is bounded. */
static void
recover (Watch *self, const char *fate)
{
  GPtrArray *stages = self->task->stages;
  g_autofree char *shrunken = g_steal_pointer (&self->shrunken);
  const AppStage *suspect = NULL;
  guint n_running = 0;

  for (guint i = 0; i < stages->len; i++) {
    AppStage *stage = stages->pdata[i];

    if (stage->running) {
      suspect = stage;
      n_running++;
    }
    stage->running = FALSE;
  }

  if (n_running == 1 && self->attempt <= stages->len + 1) {
    blame (self, suspect, shrunken, fate);
  } else if (self->attempt == 1 && shrunken != NULL) {
    add_loss (self, shrunken, APP_SHRANK "; the unfinished stages read what is left of it");
  } else if (self->attempt == 1) {
    announce_rerun (self, fate);
  } else {
    g_autofree char *message = shrunken != NULL
                                   ? g_strdup_printf ("%s: " APP_SHRANK, shrunken)
                                   : g_strdup_printf ("the worker %s, outside any one stage", fate);

    fail (self, message);
    return;
  }
  self->attempt++;
  start_attempt (self, 1);
}

static void
on_line (const char *line, gpointer data)
{
  Watch *self = data;
  g_autoptr (JsonObject) event = app_event_parse (line);

  if (self->shrunken == NULL && g_str_has_prefix (line, APP_WORKER_SHRANK))
    self->shrunken = g_strdup (line + strlen (APP_WORKER_SHRANK));
  if (event == NULL || self->end_line != NULL)
    return;
  if (app_event_is (event, "end"))
    self->end_line = g_strdup (line);
  else
    publish (self, event, line);
}

static gboolean
has_message (const char *line)
{
  g_autoptr (JsonObject) event = app_event_parse (line);

  return json_object_has_member (event, "message");
}

static void
on_gone (int status, gpointer data)
{
  Watch *self = data;
  g_autofree char *fate = app_process_describe_status (status);

  if (self->end_line != NULL && status == 0) {
    finish (self, self->end_line);
  } else if (self->supervisor->stop_signal != 0) {
    fail (self, "interrupted");
  } else if (self->end_line != NULL && has_message (self->end_line)) {
    /* Someone else has asked the worker to stop, and it has ended its group. */
    finish (self, self->end_line);
  } else if (self->end_line != NULL) {
    g_autofree char *message = g_strdup_printf ("the worker %s after its last stage", fate);

    fail (self, message);
  } else {
    recover (self, fate);
  }
}

static void
start_attempt (Watch *self, guint jobs)
{
  static const AppProcessCallbacks callbacks = { on_line, on_gone };
  g_autoptr (GPtrArray) restored = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;

  g_ptr_array_extend (restored, self->losses, NULL, NULL);
  for (guint i = 0; i < self->task->stages->len; i++) {
    const AppStage *stage = self->task->stages->pdata[i];

    if (g_hash_table_contains (self->ended, stage->name))
      g_ptr_array_add (restored, g_hash_table_lookup (self->ended, stage->name));
  }
  g_ptr_array_add (restored, NULL);

  g_autoptr (GVariant) order = app_order_new (self->task, jobs, app_seat_get_memory (self->seat),
                                              (const char *const *) restored->pdata);
  if (!app_seat_start (self->seat, order, self->supervisor->supervision->divert_stdout, &callbacks,
                       self, &error))
    fail (self, error->message);
}

/* Returns NULL if the task has ended without a worker: it cannot run, or need not. */
static Watch *
take_up (Supervisor *supervisor, AppTask *task)
{
  const AppSupervision *supervision = supervisor->supervision;
  Watch *self = g_new0 (Watch, 1);

  self->supervisor = supervisor;
  self->task = task;
  self->start_time = g_get_monotonic_time ();
  self->attempt = 1;
  self->told = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->ended = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->losses = g_ptr_array_new_with_free_func (g_free);
  for (const char *const *loss = profpipe_task_list_losses (task->planned); *loss != NULL;
       loss += 2)
    add_loss (self, loss[0], loss[1]);
  if (task->pipeline == NULL) {
    fail (self, task->message);
    return NULL;
  }
  if (!task->in_cluster || supervision->program_mark == NULL)
    return self;

  const GPtrArray *events = g_hash_table_lookup (supervisor->unchanged, task);
  if (events == NULL) {
    self->stamp = app_stamp_new (task, supervision->program_mark);
    return self;
  }
  for (guint i = 0; i + 1 < events->len; i++)
    publish_line (self, events->pdata[i]);
  finish (self, events->pdata[events->len - 1]);
  return NULL;
}

/* Returns FALSE if the task has to wait for a seat. */
static gboolean
try_to_start (Watch *self)
{
  guint64 need = self->stamp != NULL ? app_stamp_estimate_memory (self->stamp) : 0;
  /* No other machine sees the scratch folder. */
  gboolean is_unpacked = self->task->archive != NULL;

  self->seat = app_seats_take (self->supervisor->seats, need, is_unpacked);
  if (self->seat == NULL)
    return FALSE;
  if (self->stamp != NULL)
    app_stamp_remove (self->stamp);
  self->start_time = g_get_monotonic_time ();
  g_ptr_array_add (self->supervisor->watches, self);
  start_attempt (self, app_seat_get_jobs (self->seat));
  return TRUE;
}

typedef struct {
  int number;
  guint source;
  Supervisor *supervisor;
} StopSignal;

static gboolean
on_stop_signal (gpointer data)
{
  const StopSignal *stop = data;
  GPtrArray *watches = stop->supervisor->watches;

  stop->supervisor->stop_signal = stop->number;
  for (guint i = 0; i < watches->len; i++)
    app_seat_stop (((Watch *) watches->pdata[i])->seat);
  return G_SOURCE_CONTINUE;
}

static void
watch_signal (StopSignal *stop, Supervisor *supervisor)
{
  struct sigaction action;

  /* nohup asks for the run to outlive its terminal. */
  if (stop->number == SIGHUP && sigaction (SIGHUP, NULL, &action) == 0 &&
      action.sa_handler == SIG_IGN)
    return;
  stop->supervisor = supervisor;
  stop->source = g_unix_signal_add_full (G_PRIORITY_HIGH, stop->number, on_stop_signal, stop, NULL);
}

static void
run_tasks (Supervisor *self, GPtrArray *tasks)
{
  Watch *waiting = NULL;
  guint next = 0;

  while (self->watches->len > 0 ||
         (self->stop_signal == 0 && (waiting != NULL || next < tasks->len))) {
    gboolean can_go_on = self->stop_signal == 0 && (waiting != NULL || next < tasks->len);

    if (can_go_on && waiting == NULL)
      waiting = take_up (self, tasks->pdata[next++]);
    else if (can_go_on && try_to_start (waiting))
      waiting = NULL;
    else
      g_main_context_iteration (NULL, TRUE);
  }
  /* A signal may have come while only unchanged tasks were passed over. */
  g_main_context_iteration (NULL, FALSE);
}

static guint
count_runnable (GPtrArray *tasks)
{
  guint count = 0;

  for (guint i = 0; i < tasks->len; i++)
    count += ((AppTask *) tasks->pdata[i])->pipeline != NULL;
  return count;
}

/* The first task that runs checks the disk's room for all. */
static void
count_followers (GPtrArray *tasks, GHashTable *unchanged)
{
  AppTask *first = NULL;

  for (guint i = 0; i < tasks->len; i++) {
    AppTask *task = tasks->pdata[i];

    if (task->pipeline == NULL || g_hash_table_contains (unchanged, task))
      continue;
    if (first == NULL)
      first = task;
    else
      first->n_more++;
  }
}

ProfpipeExit
app_supervise (GPtrArray *tasks, const AppSupervision *supervision)
{
  g_autoptr (GPtrArray) watches = g_ptr_array_new ();
  g_autoptr (AppSeats) seats = app_seats_new (count_runnable (tasks), supervision->jobs,
                                              supervision->memory, supervision->helpers);
  g_autoptr (GHashTable) unchanged =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  Supervisor self = { supervision, watches, seats, unchanged, 0 };
  StopSignal stops[] = { { .number = SIGINT }, { .number = SIGTERM }, { .number = SIGHUP } };
  ProfpipeExit status = PROFPIPE_EXIT_OK;

  for (guint i = 0; supervision->program_mark != NULL && i < tasks->len; i++) {
    GPtrArray *events = app_stamp_keep_or_remove (
        tasks->pdata[i], supervision->redo ? NULL : supervision->program_mark);

    if (events != NULL)
      g_hash_table_insert (unchanged, tasks->pdata[i], events);
  }
  count_followers (tasks, unchanged);
  for (gsize i = 0; i < G_N_ELEMENTS (stops); i++)
    watch_signal (&stops[i], &self);
  run_tasks (&self, tasks);
  for (gsize i = 0; i < G_N_ELEMENTS (stops); i++)
    g_clear_handle_id (&stops[i].source, g_source_remove);
  app_scratch_guard ();

  /* A shell stops its loop only if the program died of the signal. */
  if (self.stop_signal != 0) {
    profpipe_scratch_remove ();
    signal (self.stop_signal, SIG_DFL);
    raise (self.stop_signal);
    return PROFPIPE_EXIT_FAILED;
  }
  for (guint i = 0; i < tasks->len; i++)
    status = profpipe_exit_combine (status, ((AppTask *) tasks->pdata[i])->exit);
  return status;
}
