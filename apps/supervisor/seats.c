/* SPDX-License-Identifier: Apache-2.0 */
#include "seats.h"

#include "machine.h"

typedef struct {
  guint64 budget, promised;
  guint n_taken;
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

/* The rest is for the page cache, through which inputs and results pass. */
static guint64
choose_budget (guint64 wish, guint64 free_memory)
{
  return wish > 0 ? wish : free_memory / 4 * 3;
}

AppSeats *
app_seats_new (guint n_tasks, guint jobs, guint64 memory, const AppHelpers *helpers)
{
  AppSeats *self = g_new0 (AppSeats, 1);
  guint processors = jobs > 0 ? jobs : app_machine_count_processors ();

  self->count = helpers != NULL ? helpers->count : CLAMP (n_tasks, 1, processors);
  self->all = g_new0 (AppSeat, self->count);
  self->machines = g_new0 (Machine, self->count);
  if (helpers == NULL && self->count > 1)
    self->machines->budget = choose_budget (memory, app_machine_get_free_memory ());
  for (guint i = 0; i < self->count; i++) {
    AppSeat *seat = &self->all[i];

    if (helpers == NULL) {
      seat->machine = self->machines;
      seat->jobs = self->count == 1 ? jobs : processors / self->count;
      continue;
    }
    seat->machine = &self->machines[helpers->all[i].machine];
    seat->machine->budget = choose_budget (memory, helpers->all[i].free_memory);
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

AppSeat *
app_seats_take (AppSeats *self, guint64 memory, gboolean here)
{
  AppSeat *best = NULL;

  for (guint i = 0; i < self->count; i++) {
    AppSeat *seat = &self->all[i];
    const Machine *machine = seat->machine;

    if (seat->taken || (machine->n_taken > 0 && machine->promised + memory > machine->budget))
      continue;
    if (here && machine != self->all[0].machine)
      continue;
    if (best == NULL || machine->n_taken < best->machine->n_taken)
      best = seat;
  }
  if (best == NULL)
    return NULL;
  best->taken = TRUE;
  best->memory = memory;
  best->machine->promised += memory;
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
