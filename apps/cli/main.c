/* SPDX-License-Identifier: Apache-2.0 */
#include "commands.h"
#include "plugin-guard.h"
#include "task.h"
#include "terminal.h"
#include "worker.h"

#include <stdio.h>

typedef struct {
  const char *name;
  ProfpipeExit (*run) (int argc, char **argv, GError **error);
} Command;

/* The first argument picks the command. The last one has no name and takes the rest. */
static const Command commands[] = {
  { "diff", cli_diff },
  { "query", cli_query },
  { NULL, cli_analyse },
};

ProfpipeRegistry *
cli_load_registry (void)
{
  ProfpipeRegistry *registry = profpipe_registry_new ();

  for (const char *const *text = profpipe_registry_get_warnings (registry); *text != NULL; text++)
    app_tell ("warning: %s", *text);
  return registry;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  const Command *command = commands;

  g_set_prgname ("profpipe");
  app_terminal_init ();
  app_worker_take_over (argc, argv);
  app_guard_plugins (argv);

  while (command->name != NULL && (argc < 2 || !g_str_equal (command->name, argv[1])))
    command++;

  int skipped = command->name != NULL;
  ProfpipeExit status = command->run (argc - skipped, argv + skipped, &error);
  if (error != NULL) {
    app_tell ("%s%s", error->message,
              error->domain == G_OPTION_ERROR ? "; --help shows the usage" : "");
    return app_exit_for_error (error);
  }
  if (fflush (stdout) != 0 || ferror (stdout)) {
    app_tell ("cannot write to standard output");
    return app_exit_combine (status, PROFPIPE_EXIT_FAILED);
  }
  return status;
}
