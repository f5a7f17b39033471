/* SPDX-License-Identifier: Apache-2.0 */
/* How many times the program's loop ran: the measure against which a loss is judged. */
#include "analysis.h"

/* Fewer kernels than this may as well be the inner loop of one long step. */
#define MIN_KERNELS_OF_A_STEP 4

/* A loop calls each of its kernels at least once a round. Collectives can have a name a call. */
static Rounds
count_by_kernels (const Device *device)
{
  g_autoptr (ProfpipeTally) kernels = profpipe_tally_new ();
  gint64 count = G_MAXINT64;

  for (guint i = 0; device != NULL && i < device->n_work; i++) {
    ProfpipeEvent work = device->work[i];

    if (profpipe_event_get_role (work) == PROFPIPE_ROLE_COMPUTE)
      profpipe_tally_add_interned (kernels, profpipe_event_get_name (work), NULL, 0);
  }

  guint32 n_names = profpipe_tally_get_length (kernels);
  for (guint32 i = 0; i < n_names; i++) {
    gint64 calls = 0;

    profpipe_tally_get (kernels, i, NULL, NULL, &calls);
    count = MIN (count, calls);
  }
  return (Rounds){ .count = n_names > 0 ? count : 1,
                   .guessed = TRUE,
                   .doubtful = n_names < MIN_KERNELS_OF_A_STEP };
}

Rounds
rounds_count (const Analysis *analysis)
{
  guint32 n_steps = profpipe_steps_get_length (analysis->steps);
  gsize n_fetches = cursor_new (analysis->facts->fetches).n_bounds / 2;

  if (n_steps > 0 && !profpipe_steps_are_inferred (analysis->steps))
    return (Rounds){ .count = n_steps, .marked = TRUE };
  if (n_fetches > 0)
    return (Rounds){ .count = n_steps > 0 ? n_steps : (gint64) n_fetches };

  Rounds rounds = count_by_kernels (analysis->device);
  if (n_steps > 0) {
    rounds.count = n_steps;
    rounds.guessed = FALSE;
  }
  return rounds;
}
