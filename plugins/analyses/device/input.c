/* SPDX-License-Identifier: Apache-2.0 */
/* Whether the input pipeline starves the device. */
#include "findings.h"
#include "idle.h"
#include "rows.h"

#define N_STAGES 64
#define DRY_QUEUE_PERCENT 10

enum {
  NAME,
  WORKERS,
  CPU,
  FILL,
  BOTTLENECK,
  ADVICE
};

static const char *const columns[] = {
  "name", "workers", "cpu_percent_per_worker", "queue_fill_percent", "bottleneck", "advice", NULL
};

static gboolean
is_true (const char *text)
{
  return g_strv_contains ((const char *const[]){ "1", "true", "True", "yes", NULL }, text);
}

static void
describe_stage (Analysis *self, Rows *rows, JsonObject *stage)
{
  gboolean is_bottleneck = is_true (rows_get_text (rows, BOTTLENECK));
  gint64 workers = 0;
  double percent = 0;

  json_object_set_string_member (stage, "name", rows_get_text (rows, NAME));
  if (rows_get_integer (rows, WORKERS, &workers))
    json_object_set_int_member (stage, "workers", workers);
  if (rows_get_real (rows, CPU, &percent))
    member_set_ratio (stage, columns[CPU], percent, 1);
  if (rows_get_real (rows, FILL, &percent)) {
    member_set_ratio (stage, columns[FILL], percent, 1);
    self->loader_is_dry |= is_bottleneck && percent < DRY_QUEUE_PERCENT;
  }
  json_object_set_boolean_member (stage, "bottleneck", is_bottleneck);
  member_set_text (stage, "advice", rows_get_text (rows, ADVICE));
}

void
analyse_input (Analysis *self)
{
  g_auto (Rows) rows = rows_open (self->context, "input_stages", columns);
  Loss fetches = loss_from_intervals (self->facts->fetches);

  if (fetches.count == 0 && rows.cursor == NULL) {
    analysis_skip (self, "input", "the capture records no fetch of a batch and no input stages");
    return;
  }

  JsonObject *object = member_add_object (self->members, "input");
  json_object_set_int_member (object, "fetches", fetches.count);
  json_object_set_int_member (object, "fetch_ns", fetches.total);
  json_object_set_int_member (object, "longest_fetch_ns", fetches.worst);

  JsonArray *stages = member_add_array (object, "stages");
  while (json_array_get_length (stages) < N_STAGES && rows_next (&rows))
    describe_stage (self, &rows, member_append_object (stages));
}

static JsonObject *
find_bottleneck (JsonObject *input)
{
  JsonArray *stages = json_object_get_array_member (input, "stages");

  for (guint i = 0; i < json_array_get_length (stages); i++)
    if (json_object_get_boolean_member (json_array_get_object_element (stages, i), "bottleneck"))
      return json_array_get_object_element (stages, i);
  return NULL;
}

static char *
advise (const Analysis *self, JsonObject *bottleneck, const Culprit *culprit)
{
  const char *general =
      HOST_HAS_KIND (self->facts, SERIAL_FETCH)
          ? "The training thread makes each batch itself: give the loader workers (num_workers), "
            "so that it prefetches; cache or precompute decoding and augmentation, or move them to "
            "the device."
          : "Give the loader more workers and let it prefetch; cache or precompute decoding and "
            "augmentation, or move them to the device; read from faster storage.";

  if (bottleneck != NULL) {
    g_autofree char *name = format_name (json_object_get_string_member (bottleneck, "name"));

    return g_strdup_printf (
        "The slowest input stage is %s. %s", name,
        json_object_get_string_member_with_default (bottleneck, "advice", general));
  }
  if (culprit->total == 0)
    return g_strdup (general);

  g_autofree char *place = culprit_describe (culprit);
  return g_strdup_printf ("The largest part passes in %s. %s", place, general);
}

/* With no device in view, a fetch may be hidden behind its work, so it must be long. */
static gboolean
waits_matter (const Analysis *self, const Loss *loss)
{
  return self->device != NULL ? wait_matters (self, loss->total, 0.02, MILLISECOND / 2)
                              : loss_matters (self, loss->total, 0.3, MILLISECOND / 2);
}

/* A wait for a batch shows as a fetch, or as a gap between two rounds on the device. */
static gboolean
can_show_waits (const Analysis *self)
{
  return intervals_total (self->facts->fetches) > 0 ||
         (self->device != NULL && self->rounds.count > 1);
}

void
judge_input (Analysis *self, const Loss *loss, const Ledger *ledger)
{
  if (!json_object_has_member (self->members, "input"))
    return;

  JsonObject *bottleneck = find_bottleneck (json_object_get_object_member (self->members, "input"));
  Culprit culprit = ledger != NULL && bottleneck == NULL
                        ? ledger_find_culprit (ledger, HOST_KIND_PLAIN)
                        : (Culprit){ 0 };
  g_autofree char *advice = advise (self, bottleneck, &culprit);
  ProfpipeFinding *finding = NULL;

  if (waits_matter (self, loss)) {
    finding = finding_add (self, "input-bound", loss,
                           self->device != NULL ? "The device waits on input"
                                                : "The training thread waits on input",
                           advice);
    profpipe_finding_set_integer (finding, "waits", loss->count);
    culprit_set_evidence (&culprit, finding);
  } else if (self->loader_is_dry && !can_show_waits (self)) {
    finding = finding_add (self, "input-bound", &(Loss){ 0 },
                           "The input pipeline has no batch ready when one is wanted", advice);
  }
  if (finding != NULL && bottleneck != NULL)
    profpipe_finding_set_text (finding, "stage",
                               json_object_get_string_member (bottleneck, "name"));
}
