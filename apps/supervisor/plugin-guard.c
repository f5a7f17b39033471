/* SPDX-License-Identifier: Apache-2.0 */
#include "plugin-guard.h"

#include "shrinking.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define VARIABLE "PROFPIPE_CRASHED_PLUGINS"

static const int fatal_signals[] = { SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP };

/* The handler may not allocate, so all that it needs is made beforehand. */
static struct {
  struct sigaction usual[NSIG];
  char *program, **argv, **environment;
  char assignment[1 << 15]; /* the last entry of `environment` */
} guard;

static void
tell (const char *text)
{
  G_GNUC_UNUSED gssize written = write (STDERR_FILENO, text, strlen (text));
}

/* Returns only if that cannot be done. The new process warns of the plugin. */
static void
restart_without (const char *plugin)
{
  gsize used = strlen (guard.assignment);
  gsize length = strlen (plugin);

  if (guard.program == NULL || strchr (plugin, '\n') != NULL ||
      used + length + 2 > sizeof guard.assignment)
    return;
  guard.assignment[used] = '\n';
  memcpy (guard.assignment + used + 1, plugin, length + 1);
  execve (guard.program, guard.argv, guard.environment);
}

static void
on_fatal_signal (int number)
{
  const char *plugin = profpipe_get_active_plugin ();

  sigaction (number, &guard.usual[number], NULL);
  if (plugin != NULL) {
    restart_without (plugin);
    tell ("profpipe: error: ");
    tell (plugin);
    tell (": this plugin crashed while it was loaded or probing\n");
  }
  raise (number);
}

/* No plugin is to blame for this. */
static void
tell_of_shrinking (const char *path)
{
  tell ("profpipe: error: ");
  tell (path);
  tell (": " APP_SHRANK "\n");
  profpipe_scratch_remove ();
}

static void
prepare_restart (char **argv)
{
  const char *earlier = g_getenv (VARIABLE);
  char **others = g_environ_unsetenv (g_get_environ (), VARIABLE);
  guint count = g_strv_length (others);

  g_snprintf (guard.assignment, sizeof guard.assignment, VARIABLE "=%s",
              earlier != NULL ? earlier : "");
  guard.environment = g_renew (char *, others, count + 2);
  guard.environment[count] = guard.assignment;
  guard.environment[count + 1] = NULL;
  guard.argv = g_strdupv (argv);
  guard.program = g_file_read_link ("/proc/self/exe", NULL);
}

void
app_guard_plugins (char **argv)
{
  /* A signal that is blocked during the handler would stay blocked in the new process. */
  struct sigaction action = { .sa_handler = on_fatal_signal, .sa_flags = SA_NODEFER | SA_ONSTACK };
  static char room[1 << 16];
  stack_t stack;

  /* Endless recursion leaves no stack for a handler. */
  if (sigaltstack (NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0)
    sigaltstack (&(stack_t){ .ss_sp = room, .ss_size = sizeof room }, NULL);
  if (argv != NULL)
    prepare_restart (argv);
  for (gsize i = 0; i < G_N_ELEMENTS (fatal_signals); i++)
    sigaction (fatal_signals[i], &action, &guard.usual[fatal_signals[i]]);
  app_shrinking_watch (tell_of_shrinking);
}
