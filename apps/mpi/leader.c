/* SPDX-License-Identifier: Apache-2.0 */
#include "commands.h"
#include "messages.h"

#include <signal.h>

/* Who listens to a helper's worker. */
typedef struct {
  const AppProcessCallbacks *callbacks; /* NULL while it has none */
  gpointer data;
} Listener;

static void
tell_gone (Listener *listener, int status)
{
  const AppProcessCallbacks *callbacks = g_steal_pointer (&listener->callbacks);

  if (callbacks != NULL)
    callbacks->gone (status, listener->data);
}

static void
receive (guint sender, MessageKind kind, GBytes *content, gpointer listeners)
{
  Listener *listener = (Listener *) listeners + sender;
  const char *text = g_bytes_get_data (content, NULL);

  if (kind == MESSAGE_GONE)
    tell_gone (listener, (int) g_ascii_strtoll (text, NULL, 10));
  else if (listener->callbacks != NULL)
    listener->callbacks->line (text, listener->data);
}

static void
start (guint helper, GVariant *order, const AppProcessCallbacks *callbacks, gpointer data,
       gpointer listeners)
{
  ((Listener *) listeners)[helper] = (Listener){ callbacks, data };
  message_send (helper, MESSAGE_ORDER, g_variant_get_data (order), g_variant_get_size (order));
}

static void
give_up (gpointer listener)
{
  tell_gone (listener, SIGTERM);
}

/* The leader is about to die of a signal. The launcher then ends the helpers, and each worker ends
 * with its helper. */
static void
stop (guint helper, gpointer listeners)
{
  g_idle_add_once (give_up, (Listener *) listeners + helper);
}

ProfpipeExit
lead (int argc, char **argv, const AppHelper *all, guint count)
{
  g_autofree Listener *listeners = g_new0 (Listener, count);
  g_autoptr (GError) error = NULL;
  G_GNUC_UNUSED g_autoptr (GPtrArray) words = cli_spell_out_jobs (argc, argv);
  AppHelpers helpers = { count, all, start, stop, listeners };
  guint source = message_watch (receive, listeners);
  /* Started alone, it uses its machine as the command line does. */
  ProfpipeExit status = cli_analyse_with_helpers (argc, argv, count > 1 ? &helpers : NULL, &error);

  g_source_remove (source);
  for (guint helper = 1; helper < count; helper++)
    message_send_text (helper, MESSAGE_LEAVE, "");
  return cli_conclude (status, error);
}
