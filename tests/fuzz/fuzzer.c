/* SPDX-License-Identifier: Apache-2.0 */
/* libFuzzer's entry points. FUZZ_TARGET names the target; without it, the targets are listed. */
#include <stdlib.h>

#include "targets.h"

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

static FuzzCapture *capture;

/* libFuzzer keeps the input of a crash by SIGABRT, but not by GLib's usual SIGTRAP. */
static void
abort_on_message (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
  if ((level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING)) == 0)
    return;
  g_printerr ("ERROR: GLib: %s\n", message);
  abort ();
}

/* The plugins load here, before libFuzzer counts the code that it watches. */
int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  const char *name = g_getenv ("FUZZ_TARGET");

  g_log_set_default_handler (abort_on_message, NULL);
  for (const FuzzTarget *target = fuzz_targets; target->name != NULL; target++) {
    if (name == NULL)
      g_print ("%s\n", target->name);
    else if (g_str_equal (name, target->name))
      capture = fuzz_capture_new (target);
  }
  if (capture != NULL)
    return 0;
  if (name != NULL)
    g_printerr ("ERROR: there is no target '%s'\n", name);
  exit (name != NULL ? 2 : 0);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  fuzz_capture_run (capture, (const char *) data, size);
  return 0;
}
