/* SPDX-License-Identifier: Apache-2.0 */
#include "seats.h"

#include "budget.h"
#include "machine.h"

typedef struct {
  guint64 budget, promised;
  guint n_seats, n_taken;
} Machine;

struct AppSeat {
  Machine *machine;
  const AppHelpers *helpers; /* NULL for a seat of this process */
  guint helper, jobs;
  gboolean taken;
  guint64 memory;
  AppProcess *process;
};

struct AppSeats {
  guint count;
  AppSeat *all;
  Machine *machines;
};

AppSeats *
app_seats_new (guint n_tasks, guint jobs, guint64 memory, const AppHelpers *helpers)
{
  AppSeats *self = g_new0 (AppSeats, 1);
  guint processors = jobs > 0 ? jobs : app_machine_count_processors ();

  self->count = helpers != NULL ? helpers->count : CLAMP (n_tasks, 1, processors);
  self->all = g_new0 (AppSeat, self->count);
  self->machines = g_new0 (Machine, self->count);
  if (helpers == NULL)
    self->machines->budget = app_budget_choose (memory, app_machine_get_free_memory ());
  for (guint i = 0; i < self->count; i++) {
    AppSeat *seat = &self->all[i];

    if (helpers == NULL) {
      seat->machine = self->machines;
      seat->machine->n_seats++;
      seat->jobs = self->count == 1 ? jobs : processors / self->count;
      continue;
    }
    seat->machine = &self->machines[helpers->all[i].machine];
    seat->machine->n_seats++;
    seat->machine->budget = app_budget_choose (memory, helpers->all[i].free_memory);
    seat->helpers = i > 0 ? helpers : NULL;
    seat->helper = i;
    seat->jobs = jobs > 0 ? jobs : helpers->all[i].processors;
  }
  return self;
}

void
app_seats_free (AppSeats *self)
{
  g_free (self->all);
  g_free (self->machines);
  g_free (self);
}

/* What a worker needs, but no less than an even share, and no more than there is. */
static guint64
choose_share (const Machine *machine, guint64 need)
{
  guint64 even = MAX (machine->budget / machine->n_seats, APP_LEAST_WORKER_MEMORY);

  return CLAMP (need, even, machine->budget);
}

AppSeat *
app_seats_take (AppSeats *self, guint64 memory, gboolean here)
{
  AppSeat *best = NULL;

  for (guint i = 0; i < self->count; i++) {
    AppSeat *seat = &self->all[i];
    const Machine *machine = seat->machine;

    if (seat->taken || choose_share (machine, memory) > machine->budget - machine->promised)
      continue;
    if (here && machine != self->all[0].machine)
      continue;
    if (best == NULL || machine->n_taken < best->machine->n_taken)
      best = seat;
  }
  if (best == NULL)
    return NULL;
  best->taken = TRUE;
  best->memory = choose_share (best->machine, memory);
  best->machine->promised += best->memory;
  best->machine->n_taken++;
  return best;
}

void
app_seat_leave (AppSeat *self)
{
  self->taken = FALSE;
  self->process = NULL;
  self->machine->promised -= self->memory;
  self->machine->n_taken--;
}

guint
app_seat_get_jobs (const AppSeat *self)
{
  return self->jobs;
}

guint64
app_seat_get_memory (const AppSeat *self)
{
  return self->memory;
}

gboolean
app_seat_start (AppSeat *self, GVariant *order, gboolean divert_stdout,
                const AppProcessCallbacks *callbacks, gpointer data, GError **error)
{
  if (self->helpers != NULL) {
    self->helpers->start (self->helper, order, callbacks, data, self->helpers->data);
    return TRUE;
  }
  self->process = app_process_start (order, divert_stdout, callbacks, data, error);
  return self->process != NULL;
}

void
app_seat_stop (AppSeat *self)
{
  if (self->helpers != NULL)
    self->helpers->stop (self->helper, self->helpers->data);
  else
    app_process_stop (self->process);
}
