/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/stage-private.h"

#include "pipeline/context-private.h"
#include "pipeline/registry-private.h"

G_DEFINE_INTERFACE (ProfpipeParser, profpipe_parser, G_TYPE_OBJECT)
G_DEFINE_INTERFACE (ProfpipePostHook, profpipe_post_hook, G_TYPE_OBJECT)

static void
profpipe_parser_default_init (ProfpipeParserInterface *iface)
{
}

static void
profpipe_post_hook_default_init (ProfpipePostHookInterface *iface)
{
}

gboolean
profpipe_stage_type_is_hook (GType type)
{
  return g_type_is_a (type, PROFPIPE_TYPE_POST_HOOK);
}

ProfpipeDescription *
profpipe_stage_describe (GObject *stage)
{
  g_auto (ProfpipeVisit) visit = profpipe_modules_visit (G_OBJECT_TYPE (stage));
  ProfpipeDescription *description = profpipe_description_new ();

  if (PROFPIPE_IS_PARSER (stage) && PROFPIPE_PARSER_GET_IFACE (stage)->describe != NULL)
    PROFPIPE_PARSER_GET_IFACE (stage)->describe (PROFPIPE_PARSER (stage), description);
  else if (PROFPIPE_IS_POST_HOOK (stage) && PROFPIPE_POST_HOOK_GET_IFACE (stage)->describe != NULL)
    PROFPIPE_POST_HOOK_GET_IFACE (stage)->describe (PROFPIPE_POST_HOOK (stage), description);
  return description;
}

gboolean
profpipe_stage_can_probe (GObject *stage)
{
  return PROFPIPE_IS_PARSER (stage) && PROFPIPE_PARSER_GET_IFACE (stage)->probe != NULL;
}

ProfpipeConfidence
profpipe_stage_probe (GObject *stage, const char *capture, char **suggestion, GError **error)
{
  g_auto (ProfpipeVisit) visit = profpipe_modules_visit (G_OBJECT_TYPE (stage));
  ProfpipeSetting setting = { .capture = capture, .jobs = 1 };
  g_autoptr (GCancellable) cancellable = NULL;
  g_autoptr (ProfpipeRecord) record = NULL;
  g_autoptr (ProfpipeContext) context = NULL;
  g_autoptr (GError) failure = NULL;
  ProfpipeConfidence confidence;

  if (!profpipe_stage_can_probe (stage))
    return PROFPIPE_CONFIDENCE_NONE;

  cancellable = g_cancellable_new ();
  record = profpipe_record_new ("probe", 0, 0, &setting, cancellable);
  context = profpipe_context_new (&setting, record, NULL);
  confidence = PROFPIPE_PARSER_GET_IFACE (stage)->probe (PROFPIPE_PARSER (stage), context,
                                                         cancellable, &failure);
  if (failure != NULL) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return PROFPIPE_CONFIDENCE_NONE;
  }
  if (suggestion != NULL)
    *suggestion = g_strdup (profpipe_context_get_suggestion (context));
  return confidence;
}

gboolean
profpipe_stage_call (GObject *stage, ProfpipeContext *context, GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GError) failure = NULL;
  gboolean succeeded = FALSE;

  if (PROFPIPE_IS_PARSER (stage) && PROFPIPE_PARSER_GET_IFACE (stage)->parse != NULL)
    succeeded = PROFPIPE_PARSER_GET_IFACE (stage)->parse (PROFPIPE_PARSER (stage), context,
                                                          cancellable, &failure);
  else if (PROFPIPE_IS_POST_HOOK (stage) && PROFPIPE_POST_HOOK_GET_IFACE (stage)->run != NULL)
    succeeded = PROFPIPE_POST_HOOK_GET_IFACE (stage)->run (PROFPIPE_POST_HOOK (stage), context,
                                                           cancellable, &failure);
  else
    g_set_error (&failure, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED, "its class %s has no %s function",
                 G_OBJECT_TYPE_NAME (stage), PROFPIPE_IS_PARSER (stage) ? "parse" : "run");

  if (failure != NULL) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  if (!succeeded)
    g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED,
                         "failed without giving a reason; in a language binding, it raised an "
                         "exception (see standard error) or did not return true");
  return succeeded;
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
