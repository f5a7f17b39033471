/* SPDX-License-Identifier: Apache-2.0 */
/* Every kernel and operator by name, where the summary has only the costliest of all devices.
 *
 * `rows` has six numbers for each: its name, calls, total, least and greatest time, and the slice
 * of its longest work. */
#include "overview.h"

/* The examples that get a link before anything else does. */
#define MOST_LINKED 300

typedef struct {
  Source *source;
  guint32 id;
  gint64 calls, total, least;
  ProfpipeEvent longest;
} Cost;

typedef struct {
  Cost *all;
  gsize length;
  gint64 calls, total;
} Costs;

/* A name's `cost` is one more than its place among the costs that are being summed. */
static void
add_cost (Overview *self, Costs *costs, ProfpipeEvent named, ProfpipeEvent work)
{
  Source *source = overview_find_source (self, named);
  gint64 duration = profpipe_event_get_duration (work);

  if (source == NULL)
    return;

  guint32 id = named.columns->names[named.row];
  if (costs->all == NULL || source->names[id].cost == 0) {
    profpipe_storage_append (costs->all, costs->length, (Cost){ source, id, 0, 0, duration, work });
    source->names[id].cost = costs->length;
  }

  Cost *cost = &costs->all[source->names[id].cost - 1];
  cost->calls++;
  cost->total = add_capped (cost->total, duration);
  cost->least = MIN (cost->least, duration);
  if (duration > profpipe_event_get_duration (cost->longest))
    cost->longest = work;
  costs->calls++;
  costs->total = add_capped (costs->total, duration);
}

static Costs
sum_costs (Overview *self, ProfpipeDevice **devices, guint n_devices, gboolean by_operator)
{
  Costs costs = { 0 };

  for (guint i = 0; i < n_devices; i++) {
    gsize n_work = 0;
    const ProfpipeEvent *work = profpipe_device_peek_work (devices[i], &n_work);

    for (gsize j = 0; j < n_work; j++)
      if (by_operator)
        add_cost (self, &costs, profpipe_timeline_find_operator (self->timeline, work[j]), work[j]);
      else if (profpipe_event_get_role (work[j]) != PROFPIPE_ROLE_COPY)
        add_cost (self, &costs, work[j], work[j]);
  }
  for (gsize i = 0; i < costs.length; i++)
    costs.all[i].source->names[costs.all[i].id].cost = 0;
  return costs;
}

static void
append_costs (Overview *self, const char *key, Costs costs, gsize end)
{
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, costs.length);
  profpipe_autostorage gint64 *falling = profpipe_storage_new (gint64, costs.length);
  GString *out = self->out;

  for (gsize i = 0; i < costs.length; i++) {
    order[i] = i;
    falling[i] = -costs.all[i].total;
  }
  profpipe_sort_rows (order, costs.length, falling);

  g_string_append_printf (out,
                          "\"%s\":{\"names\":%zu,\"calls\":%" G_GINT64_FORMAT
                          ",\"total_ns\":%" G_GINT64_FORMAT ",\"rows\":[",
                          key, costs.length, costs.calls, costs.total);
  for (gsize i = 0; i < costs.length && overview_get_size (self) < end; i++) {
    const Cost *cost = &costs.all[order[i]];
    guint32 name = overview_number_name (self, cost->source, cost->id);

    if (name == 0)
      break;
    append_number (out, name);
    append_number (out, cost->calls);
    append_number (out, cost->total);
    append_number (out, cost->least);
    append_number (out, profpipe_event_get_duration (cost->longest));
    append_number (out, i < MOST_LINKED ? overview_link (self, cost->longest)
                                        : overview_keep (self, cost->longest));
  }
  append_closing (out, "]},");
  profpipe_storage_free (costs.all);
}

void
overview_append_costs (Overview *self, ProfpipeDevice **devices, guint n_devices, gsize end)
{
  gsize size = MIN (overview_get_size (self), end);

  append_costs (self, "operators", sum_costs (self, devices, n_devices, TRUE),
                size + (end - size) / 4);
  append_costs (self, "kernels", sum_costs (self, devices, n_devices, FALSE), end);
}
