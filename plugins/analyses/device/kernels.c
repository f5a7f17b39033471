/* SPDX-License-Identifier: Apache-2.0 */
/* The costliest kernels and operators. */
#include "analysis.h"
#include "tally.h"

#define N_KERNELS 300
#define N_OPERATORS 100
#define SHORT_KERNEL (10 * MICROSECOND)

typedef struct {
  Tally *kernels, *operators;
  gint64 calls, total, short_calls, short_total, no_operator;
} Costs;

static void
add_work (Costs *costs, Host *host, Event work)
{
  Event origin = host_find_operator (host, work);
  gint64 duration = event_duration (work);

  if (origin.source != NULL)
    tally_add (costs->operators, event_name (origin), NULL, duration);
  else
    costs->no_operator = add_capped (costs->no_operator, duration);
  if (event_role (work) == PROFPIPE_ROLE_COPY)
    return;

  tally_add (costs->kernels, event_name (work),
             event_role (work) == PROFPIPE_ROLE_COMPUTE ? "compute" : "communication", duration);
  costs->calls++;
  costs->total = add_capped (costs->total, duration);
  if (duration < SHORT_KERNEL) {
    costs->short_calls++;
    costs->short_total += duration;
  }
}

void
analyse_kernels (Analysis *self)
{
  g_autoptr (Tally) kernels = tally_new ();
  g_autoptr (Tally) operators = tally_new ();
  Costs costs = { .kernels = kernels, .operators = operators };

  analysis_needs_device (self, "kernels");
  if (!analysis_needs_device (self, "operators"))
    return;
  for (guint i = 0; i < self->devices->all->len; i++) {
    const Device *device = self->devices->all->pdata[i];
    for (guint j = 0; j < device->work->len; j++)
      add_work (&costs, self->host, g_array_index (device->work, Event, j));
  }

  JsonObject *object = member_add_object (self->members, "kernels");
  json_object_set_int_member (object, "calls", costs.calls);
  json_object_set_int_member (object, "total_ns", costs.total);
  json_object_set_int_member (object, "short_calls", costs.short_calls);
  json_object_set_int_member (object, "short_ns", costs.short_total);
  tally_describe (kernels, object, N_KERNELS);

  object = member_add_object (self->members, "operators");
  json_object_set_int_member (object, "no_operator_ns", costs.no_operator);
  tally_describe (operators, object, N_OPERATORS);
}
