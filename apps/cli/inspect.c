/* SPDX-License-Identifier: Apache-2.0 */
#include "inspect.h"

#include "terminal.h"

#include <stdlib.h>
#include <string.h>

static const char *
name_kind (GType type)
{
  return g_type_is_a (type, PROFPIPE_TYPE_PARSER) ? "parser" : "hook";
}

static void
list_kind (ProfpipeRegistry *registry, char **names, int width, GType kind)
{
  for (char **name = names; *name != NULL; name++) {
    GType type = G_TYPE_INVALID;
    const char *module = NULL;
    g_autoptr (ProfpipeDescription) description =
        profpipe_registry_describe (registry, *name, &type, &module, NULL);

    if (description == NULL || !g_type_is_a (type, kind))
      continue;

    g_autofree char *file = module != NULL ? g_path_get_basename (module) : g_strdup ("built in");
    app_print ("%-*s  %-6s  %s (%s)", width, *name, name_kind (type),
               profpipe_description_get_summary (description), file);
  }
}

ProfpipeExit
cli_list_stages (ProfpipeRegistry *registry)
{
  g_auto (GStrv) names = profpipe_registry_list_stages (registry);
  int width = 0;

  for (char **name = names; *name != NULL; name++)
    width = MAX (width, (int) strlen (*name));
  list_kind (registry, names, width, PROFPIPE_TYPE_PARSER);
  list_kind (registry, names, width, PROFPIPE_TYPE_POST_HOOK);
  return PROFPIPE_EXIT_OK;
}

#define append_range(out, spec, format)                                                            \
  g_string_append_printf (out, "whole number from %" format " to %" format, (spec)->minimum,       \
                          (spec)->maximum)

static void
append_type (GString *out, GParamSpec *spec)
{
  if (G_IS_PARAM_SPEC_BOOLEAN (spec)) {
    g_string_append (out, "boolean");
  } else if (G_IS_PARAM_SPEC_STRING (spec)) {
    g_string_append (out, "string");
  } else if (G_IS_PARAM_SPEC_INT (spec)) {
    append_range (out, G_PARAM_SPEC_INT (spec), "d");
  } else if (G_IS_PARAM_SPEC_UINT (spec)) {
    append_range (out, G_PARAM_SPEC_UINT (spec), "u");
  } else if (G_IS_PARAM_SPEC_INT64 (spec)) {
    append_range (out, G_PARAM_SPEC_INT64 (spec), G_GINT64_FORMAT);
  } else if (G_IS_PARAM_SPEC_UINT64 (spec)) {
    append_range (out, G_PARAM_SPEC_UINT64 (spec), G_GUINT64_FORMAT);
  } else if (G_IS_PARAM_SPEC_DOUBLE (spec)) {
    g_string_append_printf (out, "number from %g to %g", G_PARAM_SPEC_DOUBLE (spec)->minimum,
                            G_PARAM_SPEC_DOUBLE (spec)->maximum);
  } else if (G_IS_PARAM_SPEC_ENUM (spec)) {
    const GEnumClass *choices = G_PARAM_SPEC_ENUM (spec)->enum_class;

    for (guint i = 0; i < choices->n_values; i++)
      g_string_append_printf (out, "%s%s", i == 0 ? "one of " : "|", choices->values[i].value_nick);
  } else {
    g_string_append (out, g_type_name (spec->value_type));
  }
}

static char *
format_default (GParamSpec *spec)
{
  const GValue *value = g_param_spec_get_default_value (spec);

  if (G_VALUE_HOLDS_BOOLEAN (value))
    return g_strdup (g_value_get_boolean (value) ? "true" : "false");
  if (G_VALUE_HOLDS_DOUBLE (value))
    return g_strdup_printf ("%g", g_value_get_double (value));
  if (G_VALUE_HOLDS_STRING (value))
    return g_value_get_string (value) != NULL
               ? g_strdup_printf ("\"%s\"", g_value_get_string (value))
               : g_strdup ("none");
  if (G_IS_PARAM_SPEC_ENUM (spec))
    return g_strdup (
        g_enum_get_value (G_PARAM_SPEC_ENUM (spec)->enum_class, g_value_get_enum (value))
            ->value_nick);
  return g_strdup_value_contents (value);
}

static int
compare_specs (const void *first, const void *second)
{
  return strcmp ((*(GParamSpec *const *) first)->name, (*(GParamSpec *const *) second)->name);
}

static void
show_options (GType type, const char *name)
{
  g_autoptr (GTypeClass) class = g_type_class_ref (type);
  guint count = 0;
  g_autofree GParamSpec **specs = g_object_class_list_properties (G_OBJECT_CLASS (class), &count);

  if (count > 0)
    qsort (specs, count, sizeof *specs, compare_specs);
  app_print ("%s", "");
  app_print ("Options, for the pipeline file or --set %s.OPTION=VALUE:", name);
  for (guint i = 0; i < count; i++) {
    if (!(specs[i]->flags & G_PARAM_WRITABLE))
      continue;

    g_autoptr (GString) kind = g_string_new (NULL);
    g_autofree char *value = format_default (specs[i]);
    append_type (kind, specs[i]);
    app_print ("  %s: %s; default %s", specs[i]->name, kind->str, value);
    if (g_param_spec_get_blurb (specs[i]) != NULL)
      app_print ("      %s", g_param_spec_get_blurb (specs[i]));
  }
  app_print ("  timeout: seconds");
  app_print ("      How long the stage may take before it is cancelled");
}

ProfpipeExit
cli_inspect_stage (ProfpipeRegistry *registry, const char *name)
{
  static const char *const labels[] = {
    [PROFPIPE_TRAIT_NEEDS] = "needs",    [PROFPIPE_TRAIT_WANTS] = "wants",
    [PROFPIPE_TRAIT_GIVES] = "gives",    [PROFPIPE_TRAIT_WRITES] = "writes",
    [PROFPIPE_TRAIT_GROUP] = "groups",   [PROFPIPE_TRAIT_MIRRORS] = "copies",
    [PROFPIPE_TRAIT_IGNORES] = "beside",
  };
  g_autoptr (GError) error = NULL;
  GType type = G_TYPE_INVALID;
  const char *module = NULL;
  g_autoptr (ProfpipeDescription) description =
      profpipe_registry_describe (registry, name, &type, &module, &error);

  if (description == NULL) {
    app_tell ("--inspect: %s", error->message);
    return PROFPIPE_EXIT_USAGE;
  }
  app_print ("%s: %s", name, profpipe_description_get_summary (description));
  app_print ("  %-6s  %s", "kind", name_kind (type));
  app_print ("  %-6s  %s", "module", module != NULL ? module : "built in");
  for (gsize trait = 0; trait < G_N_ELEMENTS (labels); trait++) {
    g_autofree char *list =
        g_strjoinv (", ", (char **) profpipe_description_list (description, trait));

    if (*list != '\0')
      app_print ("  %-6s  %s", labels[trait], list);
  }
  show_options (type, name);
  return PROFPIPE_EXIT_OK;
}
