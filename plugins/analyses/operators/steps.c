/* SPDX-License-Identifier: Apache-2.0 */
/* The FLOP utilisation of each step, and the tokens a second of each phase of serving. */
#include "study.h"

#define MOST_LISTED 100
#define N_PHASES 3

/* With less of the matrix work known, a utilisation would be far too low. */
#define LEAST_COVERED 0.5

typedef struct {
  double flops, time_at_peak;
  double matrix_time, covered_time, rated_time;
} Sums;

typedef struct {
  const char *name;
  gint64 steps, tokens, duration;
} Phase;

static void
add_work (Sums *sums, const Work *work, double duration)
{
  const Group *group = work->group;
  gboolean is_covered = is_matrix_work (group->category) && !isnan (group->flops);
  double peak = is_covered && group->peaks != NULL && group->precision >= 0
                    ? group->peaks->flops[group->precision]
                    : NAN;

  /* HF32 has no published peak, but cannot beat float16's. The utilisation is a lower bound. */
  if (is_covered && group->peaks != NULL && isnan (peak) &&
      group->precision == precision_find ("hfloat32"))
    peak = group->peaks->flops[precision_find ("float16")];

  if (is_matrix_work (work->category)) {
    sums->matrix_time += duration;
    sums->covered_time += is_covered ? duration : 0;
    sums->rated_time += isnan (peak) ? 0 : duration;
  }
  if (is_covered && work->opens_call) {
    sums->flops += group->flops;
    sums->time_at_peak += isnan (peak) ? 0 : group->flops / peak;
  }
}

static void
put_step (Row row, const Device *device, guint32 position, const Sums *sums)
{
  ProfpipeSteps *steps = profpipe_device_get_steps (device->object);
  int rank = profpipe_device_get_rank (device->object);
  gint64 start = 0, end = 0, tokens = 0;
  gint64 id = profpipe_steps_get (steps, position, NULL, NULL, &start, &end);
  gboolean is_rated = sums->rated_time > 0 && sums->rated_time >= LEAST_COVERED * sums->matrix_time;

  row_put_integer (&row, rank >= 0 ? rank : G_MININT64);
  row_put_integer (&row, profpipe_device_get_number (device->object));
  row_put_integer (&row, id);
  row_put_text (&row, profpipe_steps_get_batch (steps, position, NULL, &tokens));
  row_put_integer (&row, end - start);
  row_put_real (&row, sums->covered_time > 0 ? sums->flops : NAN);
  row_put_real (&row, sums->covered_time / sums->matrix_time);
  row_put_real (&row, is_rated ? sums->time_at_peak / (double) (end - start) : NAN);
  row_put_integer (&row, tokens > 0 ? tokens : G_MININT64);
  row_put_real (&row, tokens > 0 ? (double) tokens * 1e9 / (double) (end - start) : NAN);
}

static void
add_device (ProfpipeTable *table, const Device *device)
{
  ProfpipeSteps *steps = profpipe_device_get_steps (device->object);
  guint32 n_steps = profpipe_steps_get_length (steps);
  profpipe_autostorage Sums *sums = profpipe_storage_new (Sums, n_steps);

  for (gsize i = 0; n_steps > 0 && i < device->n_work; i++) {
    const Work *work = &device->work[i];
    guint32 step = work->group != NULL && (is_matrix_work (work->category) ||
                                           is_matrix_work (work->group->category))
                       ? profpipe_steps_find (steps, profpipe_event_get_start (device->events[i]))
                       : PROFPIPE_NONE;

    if (step != PROFPIPE_NONE)
      add_work (&sums[step], work, (double) profpipe_event_get_duration (device->events[i]));
  }
  for (guint32 i = 0; i < n_steps; i++) {
    gint64 tokens = 0;

    profpipe_steps_get_batch (steps, i, NULL, &tokens);
    if (sums[i].covered_time > 0 || tokens > 0)
      put_step (row_begin (table), device, i, &sums[i]);
  }
}

/* The ranks of one model serve the same tokens, so each step counts once. */
static void
add_phases (Study *self)
{
  ProfpipeSteps *steps = profpipe_devices_get_steps (profpipe_context_get_devices (self->context));
  g_autoptr (ProfpipeTable) table = profpipe_table_new_known (PROFPIPE_TABLE_PHASE_RATES);
  Phase phases[N_PHASES] = { { .name = "prefill" }, { .name = "decode" }, { .name = "mixed" } };

  for (guint32 i = 0; i < profpipe_steps_get_length (steps); i++) {
    gint64 start = 0, end = 0, tokens = 0;
    const char *name = profpipe_steps_get_batch (steps, i, NULL, &tokens);

    profpipe_steps_get (steps, i, NULL, NULL, &start, &end);
    for (Phase *phase = phases; tokens > 0 && phase < phases + N_PHASES; phase++)
      if (g_strcmp0 (phase->name, name) == 0)
        *phase = (Phase){ phase->name, phase->steps + 1, add_capped (phase->tokens, tokens),
                          add_capped (phase->duration, end - start) };
  }
  for (const Phase *phase = phases; phase < phases + N_PHASES; phase++) {
    if (phase->steps == 0)
      continue;

    Row row = row_begin (table);
    row_put_text (&row, phase->name);
    row_put_integer (&row, phase->steps);
    row_put_integer (&row, phase->tokens);
    row_put_integer (&row, phase->duration);
    row_put_real (&row, (double) phase->tokens * 1e9 / (double) phase->duration);
  }
  study_publish (self, table, "Tokens a second by phase", "phases", N_PHASES);
}

void
tabulate_steps (Study *self)
{
  g_autoptr (ProfpipeTable) table = profpipe_table_new_known (PROFPIPE_TABLE_STEP_RATES);

  for (guint i = 0; i < self->n_devices; i++)
    add_device (table, &self->devices[i]);
  study_publish (self, table, "FLOP utilisation by step", "steps", MOST_LISTED);
  add_phases (self);
}
