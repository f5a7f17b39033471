/* SPDX-License-Identifier: Apache-2.0 */
/* How many times the program's loop ran: the measure against which a loss is judged. */
#include "analysis.h"
#include "tally.h"

/* Fewer kernels than this may as well be the inner loop of one long step. */
#define MIN_KERNELS_OF_A_STEP 4

/* A loop calls each of its kernels at least once a round. Collectives can have a name a call. */
static Rounds
count_by_kernels (const Device *device)
{
  g_autoptr (Tally) kernels = tally_new ();
  gint64 count = G_MAXINT64;

  for (guint i = 0; device != NULL && i < device->work->len; i++) {
    Event work = g_array_index (device->work, Event, i);

    if (event_role (work) == PROFPIPE_ROLE_COMPUTE)
      tally_add (kernels, event_name (work), NULL, 0);
  }

  GPtrArray *entries = tally_sort (kernels);
  for (guint i = 0; i < entries->len; i++)
    count = MIN (count, ((const TallyEntry *) entries->pdata[i])->count);
  return (Rounds){ .count = entries->len > 0 ? count : 1,
                   .guessed = TRUE,
                   .doubtful = entries->len < MIN_KERNELS_OF_A_STEP };
}

Rounds
rounds_count (const Analysis *analysis)
{
  guint32 n_steps = profpipe_steps_get_length (analysis->steps);
  gsize n_bounds = 0;

  if (n_steps > 0)
    return (Rounds){ .count = n_steps };
  profpipe_intervals_get_bounds (analysis->fetches, &n_bounds);
  if (n_bounds > 0)
    return (Rounds){ .count = (gint64) n_bounds / 2 };
  return count_by_kernels (analysis->device);
}
