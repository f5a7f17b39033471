/* SPDX-License-Identifier: Apache-2.0 */
/* libFuzzer's entry points. FUZZ_TARGET names the target; without it, the targets are listed.
 * FUZZ_SECONDS is the CPU time after which it stops. */
#include <stdlib.h>
#include <time.h>

#include "targets.h"

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);
gsize LLVMFuzzerCustomMutator (guint8 *data, gsize size, gsize max_size, guint seed);

/* The stages around a reader cost several times as much as it does. */
#define THOROUGH_ONE_IN 8

static FuzzCapture *capture;
static double budget = G_MAXDOUBLE;
static guint64 n_made;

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
  if (g_getenv ("FUZZ_SECONDS") != NULL)
    budget = g_ascii_strtod (g_getenv ("FUZZ_SECONDS"), NULL);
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

/* The clock starts with the first new input, which is after the corpus has been replayed. */
gsize
LLVMFuzzerCustomMutator (guint8 *data, gsize size, gsize max_size, guint seed)
{
  static clock_t start;

  if (n_made == 0)
    start = clock ();

  double seconds = (double) (clock () - start) / CLOCKS_PER_SEC;
  if (seconds >= budget) {
    g_printerr ("FINISHED %" G_GUINT64_FORMAT " inputs in %.0f CPU seconds\n", n_made, seconds);
    exit (0);
  }
  n_made++;
  return fuzz_mutate (data, size, max_size, seed);
}

static gboolean
is_chosen (const guint8 *data, gsize size)
{
  guint32 hash = 0;

  for (gsize i = 0; i < size; i++)
    hash = (hash ^ data[i]) * 16777619U;
  return (hash >> 16) % THOROUGH_ONE_IN == 0;
}

/* Inputs from files, which come before any is made, all get a thorough run. So whatever a quick run
 * has added to the corpus gets one at the next start. */
int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  fuzz_capture_run (capture, (const char *) data, size, n_made == 0 || is_chosen (data, size));
  return 0;
}
