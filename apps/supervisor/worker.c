/* SPDX-License-Identifier: Apache-2.0 */
#include "worker.h"

#include "budget.h"
#include "exhaustion.h"
#include "shrinking.h"
#include "task.h"
#include "terminal.h"

#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

/* It exists only in a program that is linked with LeakSanitizer. */
extern void __lsan_do_leak_check (void) __attribute__ ((weak));

static sem_t stop_request;

static void
on_stop_signal (int number)
{
  static volatile sig_atomic_t stopping;

  if (stopping)
    return;
  stopping = TRUE;
  alarm (APP_WORKER_GRACE_SECONDS);
  sem_post (&stop_request);
}

static void
on_grace_over (int number)
{
  kill (-getpid (), SIGKILL);
  _exit (PROFPIPE_EXIT_FAILED);
}

static void
handle_signal (int number, void (*handler) (int))
{
  struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };

  sigaction (number, &action, NULL);
}

/* One write, which begins by ending whatever line another thread is in the middle of. */
static void
send_shrunken_path (const char *path)
{
  static char start[] = "\n" APP_WORKER_SHRANK, end[] = "\n";
  struct iovec parts[] = { { start, strlen (start) },
                           { (char *) path, strlen (path) },
                           { end, 1 } };
  G_GNUC_UNUSED gssize written = writev (APP_WORKER_EVENT_FD, parts, G_N_ELEMENTS (parts));
}

static gpointer
cancel_on_request (gpointer cancellable)
{
  while (sem_wait (&stop_request) != 0)
    continue;
  g_cancellable_cancel (cancellable);
  return NULL;
}

/* The scratch folder of a killed supervisor is removed once nothing holds a lock on it. This one
 * lasts until the process ends. */
static void
hold_scratch_folder (void)
{
  const char *path = g_getenv ("PROFPIPE_SCRATCH");
  int folder = path != NULL ? open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

  if (folder >= 0)
    flock (folder, LOCK_SH);
}

/* The worker leads a process group, so that whatever a plugin starts can be ended with it. */
static void
bind_to_supervisor (pid_t supervisor, GCancellable *cancellable)
{
  setpgid (0, 0);
  sem_init (&stop_request, 0, 0);
  handle_signal (SIGALRM, on_grace_over);
  handle_signal (SIGTERM, on_stop_signal);
  app_shrinking_watch (send_shrunken_path);
  /* Outside the terminal's foreground group, printing could otherwise stop the process. */
  signal (SIGTTOU, SIG_IGN);
  hold_scratch_folder ();
  prctl (PR_SET_PDEATHSIG, SIGTERM);
  if (getppid () != supervisor)
    _exit (PROFPIPE_EXIT_FAILED);
  g_thread_unref (g_thread_new ("stop", cancel_on_request, cancellable));
}

static void
send_event (ProfpipeRun *run, const char *line, gpointer events)
{
  fprintf (events, "%s\n", line);
  fflush (events);
}

/* Takes over what happened before this attempt: a stage's end, or damage to the input. */
static gboolean
restore (ProfpipeRun *run, const char *line, GError **error)
{
  g_autoptr (JsonObject) event = app_event_parse (line);

  if (event == NULL || !app_event_is (event, "report"))
    return profpipe_run_restore_stage (run, line, error);
  profpipe_run_report_damage (run, profpipe_member_get_text (event, "file"),
                              profpipe_member_get_text (event, "text"));
  return TRUE;
}

static ProfpipeRun *
prepare_run (GVariant *order, GCancellable *cancellable, GError **error)
{
  g_autofree char *text = NULL;
  g_autofree char *capture = NULL;
  g_autofree char *output = NULL;
  g_auto (GStrv) restored = NULL;
  gint32 supervisor = 0;
  guint32 jobs = 0, n_more = 0;
  guint64 memory = 0;
  gboolean in_job = FALSE;

  g_variant_get (order, "(i" APP_WORKER_ORDER_FORMAT ")", &supervisor, &text, &capture, &output,
                 &jobs, &memory, &in_job, &n_more, &restored);
  jobs = app_budget_apply (memory, jobs);
  bind_to_supervisor (supervisor, cancellable);

  g_autoptr (ProfpipeRegistry) registry = profpipe_registry_new ();
  g_autoptr (ProfpipePipeline) pipeline = profpipe_pipeline_new_from_text (registry, text, error);
  if (pipeline == NULL)
    return NULL;

  g_autoptr (ProfpipeRun) run = profpipe_run_new (pipeline, capture, output);
  profpipe_run_set_jobs (run, jobs);
  profpipe_run_forgo_flows (run);
  profpipe_run_set_reproducible (run, in_job);
  profpipe_run_set_mirrored (run, in_job);
  profpipe_run_expect_more_captures (run, n_more);
  for (char **event = restored; *event != NULL; event++) {
    if (!restore (run, *event, error))
      return NULL;
  }
  return g_steal_pointer (&run);
}

static GVariant *
read_order (void)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new_from_fd (APP_WORKER_ORDER_FD, FALSE, NULL);

  if (file == NULL)
    return NULL;

  g_autoptr (GBytes) bytes = g_mapped_file_get_bytes (file);
  close (APP_WORKER_ORDER_FD);
  return g_variant_ref_sink (
      g_variant_new_from_bytes (G_VARIANT_TYPE (APP_WORKER_LETTER_TYPE), bytes, FALSE));
}

static void
work (GVariant *order, FILE *events, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipeRun) run = prepare_run (order, cancellable, &error);
  ProfpipeExit status = PROFPIPE_EXIT_FAILED;

  if (run != NULL) {
    g_signal_connect (run, "event", G_CALLBACK (send_event), events);
    status = profpipe_run_execute (run, cancellable, NULL);
  } else {
    g_autofree char *end = app_event_format_end (status, error->message);

    send_event (NULL, end, events);
  }
  fflush (stdout);
  /* With the supervisor gone, nobody else would end what a plugin has started. */
  if (g_cancellable_is_cancelled (cancellable))
    on_grace_over (SIGALRM);
  /* An abandoned stage may still be running, and freeing a large timeline only costs time. */
  if (__lsan_do_leak_check == NULL || status == PROFPIPE_EXIT_FAILED)
    _exit (EXIT_SUCCESS);
}

void
app_worker_take_over (int argc, char **argv)
{
  gboolean is_worker = argc >= 2 && g_str_equal (argv[1], APP_WORKER_FLAG);

  app_exhaustion_watch (is_worker);
  if (!is_worker)
    return;

  GVariant *order = read_order ();
  FILE *events = fdopen (APP_WORKER_EVENT_FD, "w");
  if (order == NULL || events == NULL) {
    app_tell ("%s is for the program's own use", APP_WORKER_FLAG);
    _exit (PROFPIPE_EXIT_USAGE);
  }
  fcntl (APP_WORKER_EVENT_FD, F_SETFD, FD_CLOEXEC);
  work (order, events, g_cancellable_new ());
  g_variant_unref (order);
  exit (EXIT_SUCCESS);
}
