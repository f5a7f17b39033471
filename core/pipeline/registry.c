/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/registry-private.h"

#include <string.h>

#include "pipeline/ini-private.h"
#include "pipeline/stage-private.h"
#include "pipeline/values-private.h"

typedef struct {
  char *path;
  GPtrArray *sections;
} Stock;

struct _ProfpipeRegistry {
  GObject parent_instance;

  GPtrArray *kinds;
  GPtrArray *stocks;
  GArray *warnings; /* of strings, ended by NULL */
};

G_DEFINE_FINAL_TYPE (ProfpipeRegistry, profpipe_registry, G_TYPE_OBJECT)

static void
kind_free (gpointer data)
{
  ProfpipeStageKind *kind = data;

  g_type_class_unref (g_type_class_peek (kind->type));
  g_clear_object (&kind->description);
  g_free (kind->name);
  g_free (kind);
}

static void
stock_free (gpointer data)
{
  Stock *stock = data;

  g_free (stock->path);
  g_ptr_array_unref (stock->sections);
  g_free (stock);
}

static void
profpipe_registry_finalize (GObject *object)
{
  ProfpipeRegistry *self = PROFPIPE_REGISTRY (object);

  g_ptr_array_unref (self->kinds);
  g_ptr_array_unref (self->stocks);
  g_strfreev ((char **) g_array_free (self->warnings, FALSE));
  G_OBJECT_CLASS (profpipe_registry_parent_class)->finalize (object);
}

static void
profpipe_registry_class_init (ProfpipeRegistryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_registry_finalize;
}

static void
profpipe_registry_init (ProfpipeRegistry *self)
{
  self->kinds = g_ptr_array_new_with_free_func (kind_free);
  self->stocks = g_ptr_array_new_with_free_func (stock_free);
  self->warnings = g_array_new (TRUE, TRUE, sizeof (char *));
}

G_GNUC_PRINTF (2, 3)
static gboolean
warn (ProfpipeRegistry *self, const char *format, ...)
{
  va_list arguments;
  char *warning;

  va_start (arguments, format);
  warning = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_array_append_val (self->warnings, warning);
  return FALSE;
}

static gboolean
is_stage_type (GType type)
{
  return type != G_TYPE_INVALID && G_TYPE_IS_OBJECT (type) && !G_TYPE_IS_ABSTRACT (type) &&
         g_type_is_a (type, PROFPIPE_TYPE_PARSER) != profpipe_stage_type_is_hook (type);
}

static gboolean
add_kind (ProfpipeRegistry *self, const char *name, GType type, const char *module)
{
  const char *origin = module != NULL ? module : "the program";
  ProfpipeStageKind *kind = profpipe_registry_find_kind (self, name, NULL);

  if (kind != NULL)
    return warn (self, "%s: the stage name '%s' is taken by %s; passed over", origin, name,
                 kind->module != NULL ? kind->module : "the program");
  if (!profpipe_is_name (name) || strpbrk (name, G_CSET_A_2_Z "_") != NULL ||
      strcmp (name, "pipeline") == 0)
    return warn (self,
                 "%s: '%s' cannot name a stage: use lower-case letters, digits and hyphens, and "
                 "not 'pipeline'",
                 origin, name);
  if (type == G_TYPE_INVALID)
    return warn (self, "%s: '%s' has no class; another plugin may have one of the same C name",
                 origin, name);
  if (!is_stage_type (type))
    return warn (self, "%s: the class of '%s' must be either a parser or a post-hook; passed over",
                 origin, name);

  G_GNUC_UNUSED g_auto (ProfpipeVisit) visit = profpipe_modules_visit (type);
  g_type_class_ref (type);
  kind = g_new0 (ProfpipeStageKind, 1);
  kind->name = g_strdup (name);
  kind->type = type;
  kind->module = module;
  g_ptr_array_add (self->kinds, kind);
  return TRUE;
}

static gboolean
is_same_file (const char *path, const char *other)
{
  g_autofree char *real = profpipe_real_path (path);
  g_autofree char *other_real = profpipe_real_path (other);

  return strcmp (real, other_real) == 0;
}

static void
load_module (ProfpipeRegistry *self, const char *path)
{
  g_autoptr (GError) error = NULL;
  const ProfpipeModule *module = profpipe_modules_load (path, self, &error);

  if (module == NULL) {
    warn (self, "%s: passed over: %s", path, error->message);
    return;
  }
  if (!is_same_file (module->path, path))
    warn (self, "%s: passed over: this process has already loaded %s", path, module->path);
  for (guint i = 0; i < module->stages->len; i++) {
    const ProfpipeStageKind *kind = &g_array_index (module->stages, ProfpipeStageKind, i);

    add_kind (self, kind->name, kind->type, module->path);
  }
}

static void
load_stock (ProfpipeRegistry *self, const char *path)
{
  g_autoptr (GError) error = NULL;
  GPtrArray *sections = profpipe_ini_read (path, &error);
  Stock *stock;

  if (sections == NULL) {
    warn (self, "%s; this stock pipeline is passed over", error->message);
    return;
  }
  stock = g_new0 (Stock, 1);
  stock->path = g_strdup (path);
  stock->sections = sections;
  g_ptr_array_add (self->stocks, stock);
}

/* `seen` maps each file name to the first path that had it. */
static void
load_folder (ProfpipeRegistry *self, const char *folder, GHashTable *seen)
{
  g_autofree char *real = profpipe_real_path (folder);
  g_auto (GStrv) paths = profpipe_list_folder (real, ".*\\.(so|ini)|[^_].*\\.py");

  for (char **path = paths; *path != NULL; path++) {
    const char *name = strrchr (*path, '/') + 1;
    const char *first = g_hash_table_lookup (seen, name);

    if (first != NULL) {
      if (!is_same_file (first, *path))
        warn (self, "%s: passed over: %s has the same name and comes first", *path, first);
      continue;
    }
    if (!g_file_test (*path, G_FILE_TEST_IS_REGULAR)) {
      warn (self, "%s: passed over: not a regular file", *path);
      continue;
    }
    g_hash_table_insert (seen, g_strdup (name), g_strdup (*path));
    if (g_str_has_suffix (name, ".so") || g_str_has_suffix (name, ".py"))
      load_module (self, *path);
    else
      load_stock (self, *path);
  }
}

static int
compare_stocks (gconstpointer a, gconstpointer b)
{
  return strcmp (strrchr ((*(Stock *const *) a)->path, '/'),
                 strrchr ((*(Stock *const *) b)->path, '/'));
}

ProfpipeRegistry *
profpipe_registry_new (void)
{
  ProfpipeRegistry *self = g_object_new (PROFPIPE_TYPE_REGISTRY, NULL);
  g_auto (GStrv) folders = profpipe_list_plugin_folders ();
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) visited = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (gsize i = 0; folders[i] != NULL; i++)
    if (g_hash_table_add (visited, profpipe_real_path (folders[i])))
      load_folder (self, folders[i], seen);
  g_ptr_array_sort (self->stocks, compare_stocks);
  return self;
}

const char *const *
profpipe_registry_get_warnings (ProfpipeRegistry *self)
{
  g_return_val_if_fail (PROFPIPE_IS_REGISTRY (self), NULL);

  return (const char *const *) self->warnings->data;
}

gboolean
profpipe_registry_add_stage (ProfpipeRegistry *self, const char *name, GType type)
{
  g_return_val_if_fail (PROFPIPE_IS_REGISTRY (self), FALSE);
  g_return_val_if_fail (name != NULL, FALSE);

  /* A module's stages are added, and judged, when its entry point has returned. */
  if (profpipe_modules_collect (name, type))
    return is_stage_type (type) && profpipe_registry_find_kind (self, name, NULL) == NULL;
  return add_kind (self, name, type, NULL);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

char **
profpipe_registry_list_stages (ProfpipeRegistry *self)
{
  GPtrArray *names;

  g_return_val_if_fail (PROFPIPE_IS_REGISTRY (self), NULL);

  names = g_ptr_array_new ();
  for (guint i = 0; i < self->kinds->len; i++)
    g_ptr_array_add (names, g_strdup (((ProfpipeStageKind *) self->kinds->pdata[i])->name));
  g_ptr_array_sort (names, compare_names);
  g_ptr_array_add (names, NULL);
  return (char **) g_ptr_array_free (names, FALSE);
}

GPtrArray *
profpipe_registry_get_kinds (ProfpipeRegistry *self)
{
  return self->kinds;
}

ProfpipeStageKind *
profpipe_registry_find_kind (ProfpipeRegistry *self, const char *name, GError **error)
{
  g_auto (GStrv) names = NULL;
  g_autofree char *hint = NULL;

  for (guint i = 0; i < self->kinds->len; i++) {
    ProfpipeStageKind *kind = self->kinds->pdata[i];

    if (strcmp (kind->name, name) == 0)
      return kind;
  }
  if (error == NULL)
    return NULL;
  names = profpipe_registry_list_stages (self);
  hint = profpipe_hint (name, (const char *const *) names, FALSE);
  profpipe_refuse (error, "unknown parser or hook '%s'%s", name,
                   hint[0] != '\0' ? hint : "; --list-plugins shows those installed");
  return NULL;
}

ProfpipeDescription *
profpipe_stage_kind_describe (ProfpipeStageKind *kind)
{
  if (g_once_init_enter (&kind->description)) {
    g_autoptr (GObject) stage = profpipe_options_instantiate (NULL, kind->type);

    g_once_init_leave (&kind->description, profpipe_stage_describe (stage));
  }
  return kind->description;
}

ProfpipeDescription *
profpipe_registry_describe (ProfpipeRegistry *self, const char *name, GType *type,
                            const char **module, GError **error)
{
  g_autoptr (GObject) stage = NULL;
  const ProfpipeStageKind *kind;

  g_return_val_if_fail (PROFPIPE_IS_REGISTRY (self), NULL);
  g_return_val_if_fail (name != NULL, NULL);

  kind = profpipe_registry_find_kind (self, name, error);
  if (kind == NULL)
    return NULL;
  if (type != NULL)
    *type = kind->type;
  if (module != NULL)
    *module = kind->module;
  stage = profpipe_options_instantiate (NULL, kind->type);
  return profpipe_stage_describe (stage);
}

static gboolean
section_names_parser (const ProfpipeIniSection *section, const char *parser)
{
  const ProfpipeIniEntry *entry =
      profpipe_ini_find (section, strcmp (section->kind, "flow") == 0 ? "parsers" : "type");
  g_auto (GStrv) names = profpipe_ini_split_names (entry != NULL ? entry->raw : "");

  return g_strv_contains ((const char *const *) names, parser);
}

const char *
profpipe_registry_find_stock (ProfpipeRegistry *self, const char *parser)
{
  for (guint i = 0; i < self->stocks->len; i++) {
    const Stock *stock = self->stocks->pdata[i];

    for (guint j = 0; j < stock->sections->len; j++)
      if (section_names_parser (stock->sections->pdata[j], parser))
        return stock->path;
  }
  return NULL;
}
