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

/* GOption would take `-j4` for two flags. Returns the words that it has put into `argv`. */
static GPtrArray *
spell_out_jobs (int argc, char **argv)
{
  GPtrArray *words = g_ptr_array_new_with_free_func (g_free);

  for (int i = 1; i < argc && !g_str_equal (argv[i], "--"); i++)
    if (g_str_has_prefix (argv[i], "-j") && g_ascii_isdigit (argv[i][2])) {
      argv[i] = g_strconcat ("--jobs=", argv[i] + 2, NULL);
      g_ptr_array_add (words, argv[i]);
    }
  return words;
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

  G_GNUC_UNUSED g_autoptr (GPtrArray) words = spell_out_jobs (argc, argv);
  while (command->name != NULL && (argc < 2 || !g_str_equal (command->name, argv[1])))
    command++;

  int skipped = command->name != NULL;
  ProfpipeExit status = command->run (argc - skipped, argv + skipped, &error);
  return cli_conclude (status, error);
}
