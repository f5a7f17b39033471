/* SPDX-License-Identifier: Apache-2.0 */
/* The costliest kernels and operators. */
#include "analysis.h"
#include "tally.h"

#define N_KERNELS 300
#define N_OPERATORS 100
#define SHORT_KERNEL (10 * MICROSECOND)

typedef struct {
  ProfpipeTally *kernels, *operators;
  gint64 calls, total, short_calls, short_total, no_operator;
} Costs;

static void
add_work (Costs *costs, ProfpipeTimeline *timeline, ProfpipeEvent work)
{
  ProfpipeEvent origin = profpipe_timeline_find_operator (timeline, work);
  gint64 duration = profpipe_event_get_duration (work);

  if (origin.columns != NULL)
    profpipe_tally_add_interned (costs->operators, profpipe_event_get_name (origin), NULL,
                                 duration);
  else
    costs->no_operator = add_capped (costs->no_operator, duration);
  if (profpipe_event_get_role (work) == PROFPIPE_ROLE_COPY)
    return;

  profpipe_tally_add_interned (
      costs->kernels, profpipe_event_get_name (work),
      profpipe_event_get_role (work) == PROFPIPE_ROLE_COMPUTE ? "compute" : "communication",
      duration);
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
  g_autoptr (ProfpipeTally) kernels = profpipe_tally_new ();
  g_autoptr (ProfpipeTally) operators = profpipe_tally_new ();
  Costs costs = { .kernels = kernels, .operators = operators };

  if (!self->is_busiest)
    return;
  analysis_needs_device (self, "kernels");
  if (!analysis_needs_device (self, "operators"))
    return;

  GPtrArray *devices = profpipe_devices_list (self->devices);
  for (guint i = 0; i < devices->len; i++) {
    gsize n_work = 0;
    const ProfpipeEvent *work = profpipe_device_peek_work (devices->pdata[i], &n_work);

    for (gsize j = 0; j < n_work; j++)
      add_work (&costs, self->timeline, work[j]);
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
