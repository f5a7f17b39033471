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
  G_GNUC_UNUSED g_auto (ProfpipeVisit) visit = profpipe_modules_visit (G_OBJECT_TYPE (stage));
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
  G_GNUC_UNUSED g_auto (ProfpipeVisit) visit = profpipe_modules_visit (G_OBJECT_TYPE (stage));
  g_autoptr (GCancellable) cancellable = NULL;
  g_autoptr (ProfpipeContext) context = NULL;
  g_autoptr (GError) failure = NULL;
  ProfpipeConfidence confidence;

  if (!profpipe_stage_can_probe (stage))
    return PROFPIPE_CONFIDENCE_NONE;

  cancellable = g_cancellable_new ();
  context = profpipe_context_new_for_reading (capture);
  confidence = PROFPIPE_PARSER_GET_IFACE (stage)->probe (PROFPIPE_PARSER (stage), context,
                                                         cancellable, &failure);
  if (failure != NULL) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return PROFPIPE_CONFIDENCE_NONE;
  }
  if (suggestion != NULL)
    *suggestion = g_strdup (context->suggestion);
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
