/* SPDX-License-Identifier: Apache-2.0 */
/* A plugin that misbehaves at the place that the variable UNRULY names. */
#include <profpipe/profpipe.h>

#include <signal.h>
#include <stdlib.h>

typedef struct {
  GObject parent;
} UnrulyParser;

static gboolean
is_place (const char *place)
{
  return g_strcmp0 (g_getenv ("UNRULY"), place) == 0;
}

__attribute__ ((constructor)) static void
on_load (void)
{
  if (is_place ("load"))
    raise (SIGBUS);
}

static void
describe (ProfpipeParser *self, ProfpipeDescription *description)
{
  if (is_place ("describe"))
    raise (SIGFPE);
}

static ProfpipeConfidence
probe (ProfpipeParser *self, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  if (is_place ("probe"))
    raise (SIGSEGV);
  return PROFPIPE_CONFIDENCE_NONE;
}

PROFPIPE_DEFINE_PARSER (UnrulyParser, unruly_parser, NULL, describe, probe, NULL)

PROFPIPE_PLUGIN (registry)
{
  if (is_place ("register"))
    abort ();
  /* As in two plugins that began as copies of one example. */
  if (is_place ("class"))
    g_type_register_static_simple (G_TYPE_OBJECT, "UnrulyParser", sizeof (GObjectClass), NULL,
                                   sizeof (GObject), NULL, 0);
  profpipe_registry_add_stage (registry, "unruly", unruly_parser_get_type ());
}
