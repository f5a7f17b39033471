/* SPDX-License-Identifier: Apache-2.0 */
#include "commands.h"
#include "plugin-guard.h"
#include "terminal.h"
#include "worker.h"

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

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  const Command *command = commands;

  g_set_prgname ("profpipe");
  app_terminal_init ();
  app_worker_take_over (argc, argv);
  app_guard_plugins (argv);

  G_GNUC_UNUSED g_autoptr (GPtrArray) words = cli_spell_out_jobs (argc, argv);
  while (command->name != NULL && (argc < 2 || !g_str_equal (command->name, argv[1])))
    command++;

  int skipped = command->name != NULL;
  ProfpipeExit status = command->run (argc - skipped, argv + skipped, &error);
  return cli_conclude (status, error);
}
