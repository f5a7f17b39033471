/* SPDX-License-Identifier: Apache-2.0 */
#include "findings.h"

/* The share from which a loss matters in rounds of any length. Rounds that were only guessed may
 * be far shorter than the program's steps, so they excuse less. */
#define DOMINANT_SHARE 0.7
#define MARGIN_WITHOUT_STEPS 0.3

#define MAX_NAME_CHARACTERS 80

void
loss_add (Loss *self, gint64 amount, Span place)
{
  if (amount > 0)
    loss_merge (self, &(Loss){ amount, 1, amount, place });
}

void
loss_merge (Loss *self, const Loss *other)
{
  self->total = add_capped (self->total, other->total);
  self->count += other->count;
  if (other->worst > self->worst) {
    self->worst = other->worst;
    self->place = other->place;
  }
}

Loss
loss_from_intervals (ProfpipeIntervals *intervals)
{
  gsize n_bounds = 0;
  const gint64 *bounds = profpipe_intervals_get_bounds (intervals, &n_bounds);
  Loss loss = { 0 };

  for (gsize i = 0; i < n_bounds; i += 2)
    loss_add (&loss, bounds[i + 1] - bounds[i], (Span){ bounds[i], bounds[i + 1] });
  return loss;
}

/* Time before a lone step's first kernel lies outside the window, and can be longer than it. */
static double
get_whole (const Analysis *analysis, const Loss *loss)
{
  gint64 start =
      loss->worst > 0 ? MIN (analysis->window.start, loss->place.start) : analysis->window.start;

  return (double) MAX (analysis->window.end - start, loss->total);
}

gboolean
loss_matters (const Analysis *analysis, gint64 loss, double share, gint64 per_round)
{
  double whole = (double) (analysis->window.end - analysis->window.start);
  double dominant = analysis->rounds_guessed ? share + MARGIN_WITHOUT_STEPS : DOMINANT_SHARE;

  if (loss <= 0 || (double) loss < share * whole)
    return FALSE;
  return loss / analysis->rounds >= per_round || (double) loss >= dominant * whole;
}

Loss
loss_claim_exposed (Analysis *analysis, ProfpipeIntervals *times, double share)
{
  g_autoptr (ProfpipeIntervals) claimed =
      profpipe_intervals_combine (analysis->exposed, PROFPIPE_SET_INTERSECTION, times);
  Loss loss = loss_from_intervals (claimed);

  if (!loss_matters (analysis, loss.total, share, MILLISECOND / 2))
    return (Loss){ 0 };

  g_autoptr (ProfpipeIntervals) before = analysis->exposed;
  analysis->exposed = profpipe_intervals_combine (before, PROFPIPE_SET_DIFFERENCE, claimed);
  return loss;
}

char *
format_name (const char *name)
{
  glong length = g_utf8_strlen (name, -1);

  if (length <= MAX_NAME_CHARACTERS)
    return g_strdup (name);

  /* A kernel is known by the start of its name, and a source line by the end. */
  g_autofree char *start = g_utf8_substring (name, 0, MAX_NAME_CHARACTERS / 2);
  return g_strconcat (start, "…", g_utf8_offset_to_pointer (name, length - MAX_NAME_CHARACTERS / 2),
                      NULL);
}

JsonObject *
finding_add (Analysis *analysis, const char *id, const Loss *loss, const char *subject,
             const char *advice)
{
  JsonObject *finding = json_object_new ();
  double whole = get_whole (analysis, loss);
  g_autofree char *duration = profpipe_format_duration (loss->total, 3);
  double percentage = loss->total > 0 ? 100 * (double) loss->total / whole : 0;
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (digits, sizeof digits, percentage < 9.95 ? "%.1f" : "%.0f", percentage);
  g_autofree char *title =
      loss->total > 0 ? g_strdup_printf ("%s for %s (%s%% of the time)", subject, duration, digits)
                      : g_strdup (subject);

  g_ptr_array_add (analysis->findings, finding);
  json_object_set_string_member (finding, "id", id);
  json_object_set_int_member (finding, "recoverable_ns", loss->total);
  member_set_ratio (finding, "share", (double) loss->total, whole);
  json_object_set_string_member (finding, "title", title);
  json_object_set_string_member (finding, "advice", advice);

  JsonObject *evidence = member_add_object (finding, "evidence");
  if (analysis->device != NULL)
    json_object_set_int_member (evidence, "device", analysis->device->id);
  json_object_set_int_member (evidence, "start_ns", loss->place.start);
  json_object_set_int_member (evidence, "end_ns", loss->place.end);
  return evidence;
}

static gint64
get_recoverable (JsonObject *finding)
{
  return json_object_get_int_member (finding, "recoverable_ns");
}

gint64
findings_get_greatest (const Analysis *analysis)
{
  gint64 greatest = 0;

  for (guint i = 0; i < analysis->findings->len; i++)
    greatest = MAX (greatest, get_recoverable (analysis->findings->pdata[i]));
  return greatest;
}

static int
compare_findings (gconstpointer a, gconstpointer b)
{
  return COMPARE (get_recoverable (*(JsonObject *const *) b),
                  get_recoverable (*(JsonObject *const *) a));
}

void
findings_describe (Analysis *analysis)
{
  JsonArray *array = json_object_get_array_member (analysis->members, "findings");

  g_ptr_array_sort (analysis->findings, compare_findings);
  for (guint i = 0; i < analysis->findings->len; i++)
    json_array_add_object_element (array, json_object_ref (analysis->findings->pdata[i]));
}
