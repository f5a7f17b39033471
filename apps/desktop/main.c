/* SPDX-License-Identifier: Apache-2.0 */
#include "application.h"
#include "installation.h"

int
main (int argc, char **argv)
{
  installation_bind_translations ();

  g_autofree char *program = installation_find_program ();
  g_autoptr (GSettings) settings = installation_open_settings ();
  g_autoptr (GApplication) application = desktop_application_new (program, settings);

  return g_application_run (application, argc, argv);
}
