/* SPDX-License-Identifier: Apache-2.0 */
/* Lends the run's threads to a stage. */
#include "pipeline/context-private.h"

#include "io/relay-private.h"

typedef struct {
  gsize n_parts;
  ProfpipePartFunc work;
  gpointer data;
} Parts;

static gboolean
has_part (gpointer data, gsize number)
{
  return number < ((const Parts *) data)->n_parts;
}

static void
do_part (gpointer data, gsize number)
{
  const Parts *parts = data;

  parts->work (number, parts->data);
}

void
profpipe_context_run_parts (ProfpipeContext *self, gsize n_parts, ProfpipePartFunc work,
                            gpointer user_data)
{
  static const ProfpipeRelay relay = { has_part, has_part, do_part, NULL };
  Parts parts = { n_parts, work, user_data };

  g_return_if_fail (PROFPIPE_IS_CONTEXT (self) && work != NULL);

  gsize jobs = profpipe_reporter_get_jobs (self->record->reporter);
  profpipe_relay_run (&relay, &parts, profpipe_relay_count_slots (MIN (jobs, n_parts)));
}
