/* SPDX-License-Identifier: Apache-2.0 */
#include "commands.h"

#include "terminal.h"

ProfpipeRegistry *
cli_load_registry (void)
{
  ProfpipeRegistry *registry = profpipe_registry_new ();

  for (const char *const *text = profpipe_registry_get_warnings (registry); *text != NULL; text++)
    app_tell ("warning: %s", *text);
  return registry;
}

ProfpipeExit
cli_conclude (ProfpipeExit status, const GError *error)
{
  if (error != NULL) {
    app_tell ("%s%s", error->message,
              error->domain == G_OPTION_ERROR ? "; --help shows the usage" : "");
    return app_exit_for_error (error);
  }
  if (!app_terminal_flush ()) {
    app_tell ("cannot write to standard output");
    return profpipe_exit_combine (status, PROFPIPE_EXIT_FAILED);
  }
  return status;
}

GPtrArray *
cli_spell_out_jobs (int argc, char **argv)
{
  GPtrArray *words = g_ptr_array_new_with_free_func (g_free);

  for (int i = 1; i < argc && !g_str_equal (argv[i], "--"); i++)
    if (g_str_has_prefix (argv[i], "-j") && g_ascii_isdigit (argv[i][2])) {
      argv[i] = g_strconcat ("--jobs=", argv[i] + 2, NULL);
      g_ptr_array_add (words, argv[i]);
    }
  return words;
}
