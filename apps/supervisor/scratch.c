/* SPDX-License-Identifier: Apache-2.0 */
#include "scratch.h"

#include <profpipe/profpipe.h>
#include <signal.h>

static void
on_fatal_signal (int number)
{
  profpipe_scratch_remove ();
  signal (number, SIG_DFL);
  raise (number);
}

void
app_scratch_guard (void)
{
  static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU };
  struct sigaction action = { .sa_handler = on_fatal_signal }, before;

  sigfillset (&action.sa_mask);
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++) {
    if (sigaction (numbers[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
      sigaction (numbers[i], &action, NULL);
  }
}
