/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/registry-private.h"

#include <dlfcn.h>
#include <gmodule.h>
#include <string.h>
#include <sys/stat.h>

#include "pipeline/values-private.h"

#define PYTHON_LOADER "loaders/python/loader.so"

/* Types cannot be unregistered, so modules belong to the process and not to a registry. */
G_LOCK_DEFINE_STATIC (modules);
static GSList *modules;
static _Thread_local ProfpipeModule *loading;
static _Thread_local const char *active_path;

static GQuark
path_quark (void)
{
  return g_quark_from_static_string ("profpipe-module-path");
}

const char *
profpipe_get_active_plugin (void)
{
  return active_path;
}

static ProfpipeVisit
visit_path (const char *path)
{
  ProfpipeVisit visit = { .outer = active_path };

  active_path = path;
  return visit;
}

ProfpipeVisit
profpipe_modules_visit (GType type)
{
  return visit_path (g_type_get_qdata (type, path_quark ()));
}

void
profpipe_modules_leave (ProfpipeVisit *visit)
{
  active_path = visit->outer;
}

static char *
find_installed_folder (void)
{
  g_autofree char *library = NULL, *folder = NULL, *meson = NULL;
  Dl_info info;

  if (dladdr ((const void *) &modules, &info) == 0 || info.dli_fname == NULL)
    return NULL;
  library = profpipe_real_path (info.dli_fname);
  folder = g_path_get_dirname (library);
  meson = g_build_filename (folder, "..", "meson-private", NULL);
  if (g_str_has_suffix (folder, "/core") && g_file_test (meson, G_FILE_TEST_IS_DIR))
    return g_canonicalize_filename ("../plugins", folder);
  return g_build_filename (folder, PLUGIN_SUBDIR, NULL);
}

char **
profpipe_list_plugin_folders (void)
{
  const char *variable = g_getenv ("PROFPIPE_PLUGIN_PATH");
  g_auto (GStrv) given = g_strsplit (variable != NULL ? variable : "", ":", -1);
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();
  g_autofree char *user = g_build_filename (g_get_user_data_dir (), PLUGIN_SUBDIR, NULL);
  g_autofree char *installed = find_installed_folder ();

  /* An empty entry, as `$UNSET:/x` leaves, must not load code from the working directory. */
  for (gsize i = 0; given[i] != NULL; i++)
    if (given[i][0] != '\0')
      g_strv_builder_add (folders, given[i]);
  if (g_path_is_absolute (user))
    g_strv_builder_add (folders, user);
  if (installed != NULL)
    g_strv_builder_add (folders, installed);
  return g_strv_builder_end (folders);
}

gboolean
profpipe_modules_collect (const char *name, GType type)
{
  ProfpipeStageKind kind = { .type = type };

  if (loading == NULL)
    return FALSE;
  if (type != G_TYPE_INVALID)
    g_type_set_qdata (type, path_quark (), loading->path);
  kind.name = g_strdup (name);
  g_array_append_val (loading->stages, kind);
  return TRUE;
}

static gboolean
have_same_content (const char *path, const char *other_path)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  g_autoptr (GMappedFile) other = g_mapped_file_new (other_path, FALSE, NULL);
  gsize size = file != NULL ? g_mapped_file_get_length (file) : 0;

  return size > 0 && other != NULL && size == g_mapped_file_get_length (other) &&
         memcmp (g_mapped_file_get_contents (file), g_mapped_file_get_contents (other), size) == 0;
}

static gpointer
find_entry_point (GModule *library, GError **error)
{
  gpointer entry = NULL, abi = NULL;

  if (!g_module_symbol (library, "profpipe_plugin_abi", &abi) || abi == NULL)
    profpipe_refuse (error, "no entry point and ABI number; a plugin has PROFPIPE_PLUGIN()");
  else if (*(const guint *) abi != PROFPIPE_PLUGIN_ABI)
    profpipe_refuse (error, "built for plugin ABI %u, but this profpipe has ABI %d; rebuild it",
                     *(const guint *) abi, PROFPIPE_PLUGIN_ABI);
  else if (!g_module_symbol (library, "profpipe_plugin_register", &entry) || entry == NULL)
    profpipe_refuse (error, "no entry point profpipe_plugin_register");
  return entry;
}

static gboolean
run_library (const char *path, ProfpipeRegistry *registry, GError **error)
{
  g_autoptr (GError) failure = NULL;
  GModule *library = g_module_open_full (path, G_MODULE_BIND_LOCAL, &failure);
  void (*entry) (ProfpipeRegistry *);

  if (library == NULL)
    return profpipe_refuse (error, "not a loadable module (%s)", failure->message);
  entry = find_entry_point (library, error);
  if (entry == NULL) {
    g_module_close (library);
    return FALSE;
  }
  g_module_make_resident (library);
  entry (registry);
  return TRUE;
}

static gboolean
run_python (const char *path, ProfpipeRegistry *registry, GError **error)
{
  g_autofree char *installed = find_installed_folder ();
  g_autofree char *file =
      installed != NULL ? g_build_filename (installed, PYTHON_LOADER, NULL) : NULL;
  g_autoptr (GError) failure = NULL;
  gboolean (*load) (const char *, ProfpipeRegistry *, GError **);
  gpointer symbol = NULL;

  if (file == NULL || !g_file_test (file, G_FILE_TEST_EXISTS))
    return profpipe_refuse (error, "this profpipe was built without the feature 'python'");

  /* Python's extension modules expect the interpreter's symbols to be global. */
  GModule *loader = g_module_open_full (file, 0, &failure);
  if (loader == NULL)
    return profpipe_refuse (error, "cannot load Python (%s)", failure->message);
  g_module_make_resident (loader);
  if (!g_module_symbol (loader, "profpipe_loader_load", &symbol))
    return profpipe_refuse (error, "%s is no loader", file);
  load = symbol;
  return load (path, registry, error);
}

static ProfpipeModule *
open_module (const char *path, goffset size, ProfpipeRegistry *registry, GError **error)
{
  G_GNUC_UNUSED g_auto (ProfpipeVisit) visit = visit_path (path);
  ProfpipeModule *module = g_new0 (ProfpipeModule, 1);

  module->path = g_strdup (path);
  module->size = size;
  module->stages = g_array_new (FALSE, FALSE, sizeof (ProfpipeStageKind));
  loading = module;

  gboolean ran = g_str_has_suffix (path, ".py") ? run_python (path, registry, error)
                                                : run_library (path, registry, error);
  loading = NULL;
  if (ran) {
    modules = g_slist_prepend (modules, module);
    return module;
  }
  for (guint i = 0; i < module->stages->len; i++) {
    ProfpipeStageKind *kind = &g_array_index (module->stages, ProfpipeStageKind, i);

    if (kind->type != G_TYPE_INVALID)
      g_type_set_qdata (kind->type, path_quark (), NULL);
    g_free (kind->name);
  }
  g_array_unref (module->stages);
  g_free (module->path);
  g_free (module);
  return NULL;
}

static const ProfpipeModule *
find_or_open_module (const char *path, ProfpipeRegistry *registry, GError **error)
{
  for (GSList *link = modules; link != NULL; link = link->next) {
    const ProfpipeModule *module = link->data;

    if (strcmp (strrchr (module->path, '/'), strrchr (path, '/')) == 0)
      return module;
  }

  struct stat status;
  goffset size = stat (path, &status) == 0 ? status.st_size : -1;
  /* A copy under another name would register the same types again. */
  for (GSList *link = modules; link != NULL; link = link->next) {
    const ProfpipeModule *module = link->data;

    if (size == module->size && have_same_content (path, module->path)) {
      profpipe_refuse (error, "a copy of %s, so its stage names are taken", module->path);
      return NULL;
    }
  }
  return open_module (path, size, registry, error);
}

static gboolean
has_crashed (const char *path)
{
  const char *variable = g_getenv ("PROFPIPE_CRASHED_PLUGINS");
  g_auto (GStrv) paths = g_strsplit (variable != NULL ? variable : "", "\n", -1);

  return g_strv_contains ((const char *const *) paths, path);
}

const ProfpipeModule *
profpipe_modules_load (const char *path, ProfpipeRegistry *registry, GError **error)
{
  const ProfpipeModule *module;

  if (has_crashed (path)) {
    profpipe_refuse (error, "it crashed while it was loaded or probing");
    return NULL;
  }
  /* A script that uses the library, and was put among the plugins, would wait for itself. */
  if (loading != NULL) {
    profpipe_refuse (error, "%s makes a registry while it is being loaded", loading->path);
    return NULL;
  }
  G_LOCK (modules);
  module = find_or_open_module (path, registry, error);
  G_UNLOCK (modules);
  return module;
}
