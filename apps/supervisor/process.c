/* SPDX-License-Identifier: Apache-2.0 */
#include "process.h"

#include "worker.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct AppProcess {
  GSubprocess *child;
  pid_t group;
  int event_fd;
  guint event_source, kill_source;
  GString *unfinished_line;
  const AppProcessCallbacks *callbacks;
  gpointer data;
};

/* Hands on the lines that have arrived. Returns whether more can come. */
static gboolean
read_events (AppProcess *self)
{
  GString *text = self->unfinished_line;
  char buffer[16384];
  gssize count;

  while ((count = read (self->event_fd, buffer, sizeof buffer)) > 0) {
    gsize used = 0;
    char *end;

    g_string_append_len (text, buffer, count);
    while ((end = memchr (text->str + used, '\n', text->len - used)) != NULL) {
      *end = '\0';
      self->callbacks->line (text->str + used, self->data);
      used = end + 1 - text->str;
    }
    g_string_erase (text, 0, used);
  }
  return count < 0 && (errno == EAGAIN || errno == EINTR);
}

static gboolean
on_readable (int fd, GIOCondition condition, gpointer data)
{
  AppProcess *self = data;

  if (read_events (self))
    return G_SOURCE_CONTINUE;
  self->event_source = 0;
  return G_SOURCE_REMOVE;
}

/* The end of the pipe is not awaited, since a plugin's child process may hold it open. */
static void
on_gone (GObject *child, GAsyncResult *result, gpointer data)
{
  AppProcess *self = data;

  g_subprocess_wait_finish (self->child, result, NULL);
  if (self->group > 0)
    kill (-self->group, SIGKILL);
  read_events (self);
  g_clear_handle_id (&self->event_source, g_source_remove);
  g_clear_handle_id (&self->kill_source, g_source_remove);
  close (self->event_fd);
  self->callbacks->gone (g_subprocess_get_status (self->child), self->data);
  g_string_free (self->unfinished_line, TRUE);
  g_object_unref (self->child);
  g_free (self);
}

GVariant *
app_order_new (const AppTask *task, guint jobs, guint64 memory, const char *const *restored)
{
  return g_variant_ref_sink (g_variant_new (APP_WORKER_ORDER_FORMAT, task->pipeline, task->capture,
                                            task->output, jobs, memory, task->in_cluster,
                                            task->n_more, restored));
}

static int
write_order (GVariant *order, GError **error)
{
  g_autoptr (GVariant) letter =
      g_variant_ref_sink (g_variant_new ("(i@*)", (gint32) getpid (), order));
  gssize size = g_variant_get_size (letter);
  int fd = memfd_create ("profpipe-order", MFD_CLOEXEC);

  gssize written = fd >= 0 ? write (fd, g_variant_get_data (letter), size) : -1;
  if (written == size)
    return fd;
  /* Only a limit on the size of files cuts a write to memory short. */
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO,
                       g_strerror (written < 0 ? errno : EFBIG));
  if (fd >= 0)
    close (fd);
  return -1;
}

/* The real path gives the worker its proper name in `ps`. The link outlasts an upgrade. */
static char *
find_own_program (void)
{
  g_autofree char *path = g_file_read_link ("/proc/self/exe", NULL);

  return g_strdup (path != NULL && access (path, X_OK) == 0 ? path : "/proc/self/exe");
}

static GSubprocess *
spawn_worker (GVariant *order, int order_fd, gboolean divert_stdout, int *event_fd, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autofree char *program = find_own_program ();
  const char *capture = NULL;
  int ends[2];

  g_subprocess_launcher_take_fd (launcher, order_fd, APP_WORKER_ORDER_FD);
  if (!g_unix_open_pipe (ends, FD_CLOEXEC, error))
    return NULL;
  g_subprocess_launcher_take_fd (launcher, ends[1], APP_WORKER_EVENT_FD);
  if (divert_stdout)
    g_subprocess_launcher_take_stdout_fd (launcher, fcntl (STDERR_FILENO, F_DUPFD_CLOEXEC, 0));

  /* The capture is named only so that `ps` tells the workers apart. */
  g_variant_get_child (order, 1, "^&ay", &capture);
  GSubprocess *child =
      g_subprocess_launcher_spawn (launcher, error, program, APP_WORKER_FLAG, capture, NULL);
  if (child == NULL)
    close (ends[0]);
  else
    *event_fd = ends[0];
  return child;
}

AppProcess *
app_process_start (GVariant *order, gboolean divert_stdout, const AppProcessCallbacks *callbacks,
                   gpointer data, GError **error)
{
  int order_fd = write_order (order, error);
  int event_fd = -1;
  GSubprocess *child =
      order_fd >= 0 ? spawn_worker (order, order_fd, divert_stdout, &event_fd, error) : NULL;

  if (child == NULL) {
    g_prefix_error (error, "cannot start a worker process: ");
    return NULL;
  }

  AppProcess *self = g_new0 (AppProcess, 1);
  g_autofree char *identifier = g_strdup (g_subprocess_get_identifier (child));
  self->child = child;
  self->group = identifier != NULL ? g_ascii_strtoll (identifier, NULL, 10) : 0;
  self->event_fd = event_fd;
  self->unfinished_line = g_string_new (NULL);
  self->callbacks = callbacks;
  self->data = data;
  g_unix_set_fd_nonblocking (event_fd, TRUE, NULL);
  self->event_source = g_unix_fd_add (event_fd, G_IO_IN, on_readable, self);
  g_subprocess_wait_async (child, NULL, on_gone, self);
  return self;
}

static gboolean
on_overdue (gpointer data)
{
  AppProcess *self = data;

  self->kill_source = 0;
  g_subprocess_force_exit (self->child);
  return G_SOURCE_REMOVE;
}

void
app_process_stop (AppProcess *self)
{
  if (self->kill_source != 0)
    return;
  g_subprocess_send_signal (self->child, SIGTERM);
  self->kill_source = g_timeout_add (APP_WORKER_GRACE_SECONDS * 1000 + 500, on_overdue, self);
}

static const char *
explain_signal (int number)
{
  switch (number) {
  case SIGSEGV:
    return "SIGSEGV, a segmentation fault";
  case SIGABRT:
    return "SIGABRT, an abort";
  case SIGBUS:
    return "SIGBUS, a bus error";
  case SIGKILL:
    return "SIGKILL: the machine may have run out of memory";
  default:
    return g_strsignal (number);
  }
}

char *
app_process_describe_status (int status)
{
  if (WIFSIGNALED (status))
    return g_strdup_printf ("was killed by signal %d (%s)", WTERMSIG (status),
                            explain_signal (WTERMSIG (status)));
  if (WEXITSTATUS (status) == APP_WORKER_EXIT_NO_MEMORY)
    return g_strdup (APP_OUT_OF_MEMORY);
  if (WEXITSTATUS (status) == APP_WORKER_EXIT_NO_SCRATCH)
    return g_strdup (APP_OUT_OF_SCRATCH);
  return g_strdup_printf ("exited with status %d", WEXITSTATUS (status));
}
