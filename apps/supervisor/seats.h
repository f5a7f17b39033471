/* SPDX-License-Identifier: Apache-2.0 */
/* The places in which workers can run, and the memory that they share. */
#pragma once

#include "process.h"

/* A process that runs one worker at a time for the supervisor. */
typedef struct {
  guint32 machine; /* the number of the first helper on its machine */
  guint32 processors;
  guint64 free_memory; /* of its machine */
} AppHelper;

/* Helper 0 is the supervisor's own process, so the functions are never called for it. */
typedef struct {
  guint count;
  const AppHelper *all;
  /* As app_process_start(), but a failure to start is told by an `end` event. */
  void (*start) (guint helper, GVariant *order, const AppProcessCallbacks *callbacks,
                 gpointer callback_data, gpointer data);
  /* Gives a worker up; `gone` is called soon. */
  void (*stop) (guint helper, gpointer data);
  gpointer data;
} AppHelpers;

typedef struct AppSeats AppSeats;
typedef struct AppSeat AppSeat;

/* Makes a seat for each helper or, without helpers, shares `jobs` processors among the tasks.
 * `jobs` and `memory` may be 0 for what the machines have. */
AppSeats *app_seats_new (guint n_tasks, guint jobs, guint64 memory, const AppHelpers *helpers);
void app_seats_free (AppSeats *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (AppSeats, app_seats_free)

/* Takes a free seat on a machine that has `memory` bytes to spare, or that runs nothing else.
 * With `here` it must be this machine. Returns NULL if there is none. */
AppSeat *app_seats_take (AppSeats *self, guint64 memory, gboolean here);
void app_seat_leave (AppSeat *self);

/* The threads that a worker may use there; 0 for one per processor. */
guint app_seat_get_jobs (const AppSeat *self);

/* The private memory that a worker may hold there. */
guint64 app_seat_get_memory (const AppSeat *self);

/* As app_process_start() and app_process_stop(). */
gboolean app_seat_start (AppSeat *self, GVariant *order, gboolean divert_stdout,
                         const AppProcessCallbacks *callbacks, gpointer data, GError **error);
void app_seat_stop (AppSeat *self);
