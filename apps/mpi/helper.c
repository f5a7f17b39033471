/* SPDX-License-Identifier: Apache-2.0 */
#include "messages.h"
#include "worker.h"

static void
pass_line (const char *line, gpointer data)
{
  message_send_text (LEADER, MESSAGE_LINE, line);
}

static void
pass_status (int status, gpointer data)
{
  g_autofree char *text = g_strdup_printf ("%d", status);

  message_send_text (LEADER, MESSAGE_GONE, text);
}

static void
obey (GBytes *content)
{
  static const AppProcessCallbacks callbacks = { pass_line, pass_status };
  g_autoptr (GVariant) order = g_variant_ref_sink (
      g_variant_new_from_bytes (G_VARIANT_TYPE (APP_WORKER_ORDER_TYPE), content, FALSE));
  g_autoptr (GError) error = NULL;

  /* All processes share one standard output, which is the leader's to write. */
  if (app_process_start (order, TRUE, &callbacks, NULL, &error) != NULL)
    return;

  g_autofree char *end = app_event_format_end (PROFPIPE_EXIT_FAILED, error->message);
  pass_line (end, NULL);
  pass_status (0, NULL);
}

static void
receive (guint sender, MessageKind kind, GBytes *content, gpointer loop)
{
  if (kind == MESSAGE_ORDER)
    obey (content);
  else
    g_main_loop_quit (loop);
}

void
help (void)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  guint source = message_watch (receive, loop);

  g_main_loop_run (loop);
  g_source_remove (source);
}
