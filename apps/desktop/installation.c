/* SPDX-License-Identifier: Apache-2.0 */
#include "installation.h"

#include <glib/gi18n.h>
#include <locale.h>

/* The first of some paths, relative to the binary's folder, that exists. */
static char *
find_first (const char *const *paths)
{
  g_autofree char *binary = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (binary != NULL ? binary : INSTALLED_BINARY);

  for (; *paths != NULL; paths++) {
    g_autofree char *path = g_canonicalize_filename (*paths, folder);

    if (g_file_test (path, G_FILE_TEST_EXISTS))
      return g_steal_pointer (&path);
  }
  return NULL;
}

char *
installation_find_program (void)
{
  char *path = find_first ((const char *[]){ "profpipe", "../cli/profpipe", NULL });

  return path != NULL ? path : g_strdup ("profpipe");
}

void
installation_bind_translations (void)
{
  g_autofree char *folder = find_first ((const char *[]){ LOCALE_FROM_BINARY, "po", NULL });

  setlocale (LC_ALL, "");
  if (folder != NULL)
    bindtextdomain (GETTEXT_PACKAGE, folder);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}

GSettings *
installation_open_settings (void)
{
  g_autofree char *compiled =
      find_first ((const char *[]){ DATA_FROM_BINARY "/glib-2.0/schemas/gschemas.compiled",
                                    "../../data/desktop/gschemas.compiled", NULL });
  g_autofree char *folder = compiled != NULL ? g_path_get_dirname (compiled) : NULL;
  GSettingsSchemaSource *system = g_settings_schema_source_get_default ();
  GSettingsSchemaSource *own =
      folder != NULL ? g_settings_schema_source_new_from_directory (folder, system, FALSE, NULL)
                     : NULL;
  GSettingsSchemaSource *source = own != NULL ? own : system;
  g_autoptr (GSettingsSchema) schema =
      source != NULL ? g_settings_schema_source_lookup (source, APPLICATION_ID, TRUE) : NULL;

  g_clear_pointer (&own, g_settings_schema_source_unref);
  return schema != NULL ? g_settings_new_full (schema, NULL, NULL) : NULL;
}
