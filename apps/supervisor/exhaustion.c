/* SPDX-License-Identifier: Apache-2.0 */
#include "exhaustion.h"

#include "worker.h"

#include <errno.h>
#include <profpipe/profpipe.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* A thread's stack is memory too. */
static void
on_glib_error (const char *domain, GLogLevelFlags level, const char *message, gpointer is_worker)
{
  static const char text[] = "profpipe: ran out of memory or threads; allow it more\n";

  if (is_worker != NULL && g_str_has_prefix (message, PROFPIPE_STORAGE_NO_SCRATCH))
    _exit (APP_WORKER_EXIT_NO_SCRATCH);
  if (strstr (message, "failed to allocate") == NULL &&
      strstr (message, "creating thread") == NULL) {
    g_log_default_handler (domain, level, message, NULL);
    return;
  }
  if (is_worker != NULL)
    _exit (APP_WORKER_EXIT_NO_MEMORY);

  G_GNUC_UNUSED gssize written = write (STDERR_FILENO, text, strlen (text));
  profpipe_scratch_remove ();
  _exit (PROFPIPE_EXIT_FAILED);
}

/* There may not even be memory for GLib's message. */
static void
on_abort (int number)
{
  if (errno == ENOMEM) // NOLINT(bugprone-signal-handler)
    _exit (APP_WORKER_EXIT_NO_MEMORY);
  signal (number, SIG_DFL);
  raise (number);
}

void
app_exhaustion_watch (gboolean is_worker)
{
  static const char *const domains[] = { "GLib", "Profpipe" };

  for (gsize i = 0; i < G_N_ELEMENTS (domains); i++)
    g_log_set_handler (domains[i], G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                       on_glib_error, GINT_TO_POINTER (is_worker));
  if (is_worker) {
    signal (SIGABRT, on_abort);
    signal (SIGTRAP, on_abort);
  }
}
