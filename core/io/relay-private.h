/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* Works on the pieces of something on several threads, and joins them in order. Only as many are
 * under way as there are slots, which bounds memory. Piece N has the slot N % n_slots. */

#include <glib.h>

typedef struct {
  /* These two are each called for one piece at a time, in order. FALSE means that there is no such
   * piece, or that no later one is wanted. */
  gboolean (*take) (gpointer data, gsize number);
  gboolean (*finish) (gpointer data, gsize number);
  /* Between them, on the thread that took the piece, while its bytes are in that core's cache. */
  void (*work) (gpointer data, gsize number);
  /* NULL, or for a thread that holds no piece and has just finished some, so that none waits. */
  void (*pause) (gpointer data);
} ProfpipeRelay;

/* Finishing is serial, and more threads would only wait for it. */
#define PROFPIPE_RELAY_THREADS 12
#define PROFPIPE_RELAY_SLOTS (4 * PROFPIPE_RELAY_THREADS)

/* For the first member of what a slot holds. If two threads wrote to one cache line, or to a pair
 * that is fetched together, each write would wait for the other core. */
#define PROFPIPE_RELAY_APART _Alignas(128)

/* The slots that `jobs` threads can keep busy; at most PROFPIPE_RELAY_SLOTS. */
gsize profpipe_relay_count_slots (gsize jobs);
void profpipe_relay_run (const ProfpipeRelay *relay, gpointer data, gsize n_slots);

/* For slots that are costly. There may be up to PROFPIPE_RELAY_THREADS threads. */
void profpipe_relay_run_on (const ProfpipeRelay *relay, gpointer data, gsize n_slots,
                            gsize n_threads);
