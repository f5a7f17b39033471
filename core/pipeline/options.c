/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/stage-private.h"

#include <string.h>

#include "pipeline/registry-private.h"
#include "pipeline/values-private.h"

/* The registry holds each stage's class, so its properties outlive these calls. */
GParamSpec *
profpipe_options_find (GType type, const char *key)
{
  g_autofree char *name = g_strdelimit (g_strdup (key), "_", '-');
  GParamSpec *spec = NULL;

  if (g_param_spec_is_valid_name (name))
    spec = g_object_class_find_property (g_type_class_peek (type), name);
  return spec != NULL && (spec->flags & G_PARAM_WRITABLE) != 0 ? spec : NULL;
}

static gboolean
refuse_key (GType type, const char *stage, const char *key, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) known = NULL;
  g_autofree char *hint = NULL;
  guint n_specs;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (g_type_class_peek (type), &n_specs);

  for (guint i = 0; i < n_specs; i++)
    if ((specs[i]->flags & G_PARAM_WRITABLE) != 0)
      g_strv_builder_add (builder, specs[i]->name);
  g_strv_builder_add_many (builder, "timeout", "type", NULL);
  if (!profpipe_stage_type_is_hook (type))
    g_strv_builder_add (builder, "hooks");
  known = g_strv_builder_end (builder);
  hint = profpipe_hint (key, (const char *const *) known, TRUE);
  return profpipe_refuse (error, "'%s' has no option '%s'%s", stage, key, hint);
}

gboolean
profpipe_options_set (GTree *options, GType type, const char *stage, const char *key,
                      const char *text, const char *base, GError **error)
{
  GParamSpec *spec = profpipe_options_find (type, key);
  g_auto (GValue) value = G_VALUE_INIT;

  if (spec == NULL)
    return refuse_key (type, stage, key, error);
  if (strpbrk (text, "\r\n") != NULL)
    return profpipe_refuse (error, "%s.%s: a value cannot hold a line break", stage, spec->name);
  if (!profpipe_parse_value (spec, text, g_value_init (&value, spec->value_type), error)) {
    g_prefix_error (error, "%s.%s: ", stage, spec->name);
    return FALSE;
  }

  gboolean is_path = (spec->flags & PROFPIPE_OPTION_PATH) != 0 && text[0] != '\0';
  g_tree_replace (options, g_strdup (spec->name),
                  is_path ? profpipe_resolve_path (text, base) : g_strdup (text));
  return TRUE;
}

GObject *
profpipe_options_instantiate (GTree *options, GType type)
{
  G_GNUC_UNUSED g_auto (ProfpipeVisit) visit = profpipe_modules_visit (type);
  guint count = options != NULL ? g_tree_nnodes (options) : 0;
  g_autofree const char **names = g_new0 (const char *, count + 1);
  g_autofree GValue *values = g_new0 (GValue, count + 1);
  GTreeNode *node = count > 0 ? g_tree_node_first (options) : NULL;
  GObject *stage;

  for (guint i = 0; i < count; i++, node = g_tree_node_next (node)) {
    GParamSpec *spec = profpipe_options_find (type, g_tree_node_key (node));

    names[i] = spec->name;
    profpipe_parse_value (spec, g_tree_node_value (node),
                          g_value_init (&values[i], spec->value_type), NULL);
  }
  stage = g_object_new_with_properties (type, count, names, values);
  for (guint i = 0; i < count; i++)
    g_value_unset (&values[i]);
  return stage;
}

/* The id of a property installed by profpipe_add_option() is the offset of its member. */
static void
set_member (GObject *object, guint offset, const GValue *value, GParamSpec *spec)
{
  gpointer member = G_STRUCT_MEMBER_P (object, offset);

  switch (G_TYPE_FUNDAMENTAL (spec->value_type)) {
  case G_TYPE_BOOLEAN:
    *(gboolean *) member = g_value_get_boolean (value);
    break;
  case G_TYPE_INT:
    *(int *) member = g_value_get_int (value);
    break;
  case G_TYPE_UINT:
    *(guint *) member = g_value_get_uint (value);
    break;
  case G_TYPE_INT64:
    *(gint64 *) member = g_value_get_int64 (value);
    break;
  case G_TYPE_DOUBLE:
    *(double *) member = g_value_get_double (value);
    break;
  case G_TYPE_ENUM:
    *(int *) member = g_value_get_enum (value);
    break;
  default:
    /* The instance's data owns the string, so that the class is free to have its own finalize. */
    *(char **) member = g_value_dup_string (value);
    g_object_set_qdata_full (object, g_param_spec_get_name_quark (spec), *(char **) member, g_free);
  }
}

static void
get_member (GObject *object, guint offset, GValue *value, GParamSpec *spec)
{
  gconstpointer member = G_STRUCT_MEMBER_P (object, offset);

  switch (G_TYPE_FUNDAMENTAL (spec->value_type)) {
  case G_TYPE_BOOLEAN:
    g_value_set_boolean (value, *(const gboolean *) member);
    break;
  case G_TYPE_INT:
    g_value_set_int (value, *(const int *) member);
    break;
  case G_TYPE_UINT:
    g_value_set_uint (value, *(const guint *) member);
    break;
  case G_TYPE_INT64:
    g_value_set_int64 (value, *(const gint64 *) member);
    break;
  case G_TYPE_DOUBLE:
    g_value_set_double (value, *(const double *) member);
    break;
  case G_TYPE_ENUM:
    g_value_set_enum (value, *(const int *) member);
    break;
  default:
    g_value_set_string (value, *(char *const *) member);
  }
}

static gboolean
can_be_member (GType type)
{
  return type == G_TYPE_BOOLEAN || type == G_TYPE_INT || type == G_TYPE_UINT ||
         type == G_TYPE_INT64 || type == G_TYPE_DOUBLE || type == G_TYPE_STRING ||
         G_TYPE_IS_ENUM (type);
}

void
profpipe_add_option (GObjectClass *object_class, gsize offset, GParamSpec *spec)
{
  g_return_if_fail (G_IS_OBJECT_CLASS (object_class));
  g_return_if_fail (offset >= sizeof (GObject));
  g_return_if_fail (G_IS_PARAM_SPEC (spec) && can_be_member (spec->value_type));

  object_class->set_property = set_member;
  object_class->get_property = get_member;
  spec->flags |= G_PARAM_READWRITE;
  if ((spec->flags & G_PARAM_CONSTRUCT_ONLY) == 0)
    spec->flags |= G_PARAM_CONSTRUCT;
  g_object_class_install_property (object_class, offset, spec);
}
