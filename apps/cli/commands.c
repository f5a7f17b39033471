/* SPDX-License-Identifier: Apache-2.0 */
#include "commands.h"

#include "terminal.h"

#include <stdio.h>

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
  if (fflush (stdout) != 0 || ferror (stdout)) {
    app_tell ("cannot write to standard output");
    return app_exit_combine (status, PROFPIPE_EXIT_FAILED);
  }
  return status;
}
