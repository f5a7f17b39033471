/* SPDX-License-Identifier: Apache-2.0 */
/* The host threads that feed a device in one window, as the moments at which something begins or
 * ends on them. Between two of its moments a thread is silent: it computes, or it is blocked. */
#pragma once

#include "../analysis.h"

typedef struct __attribute__ ((packed, aligned (4))) {
  gint64 time;
  guint32 thread;
  guint32 previous;        /* the thread's moment before, or PROFPIPE_NONE */
  guint32 awaited : 29;    /* counted from 1 in Threads.awaited, if a recorded wait ends here */
  gint32 change : 2;       /* in the number of the thread's running events, until they are sorted */
  guint32 was_running : 1; /* since the moment before */
} Moment;

typedef struct {
  ProfpipeIntervals *waiting;
} Thread;

typedef struct {
  Moment *moments; /* once they are sorted: by time, then by thread, and each once */
  gsize n_moments;
  gsize recent;    /* where the last search ended */
  GArray *threads; /* of Thread */
  GArray *awaited; /* of ProfpipeEvent */
  GHashTable *by_segment, *by_id;
} Threads;

Threads *threads_new (void);
void threads_free (Threads *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Threads, threads_free)

/* Takes an event's thread in, and returns its number. */
guint32 threads_include (Threads *self, ProfpipeEvent event);

void threads_add_moment (Threads *self, guint32 thread, gint64 time);

/* Whether threads_read() will add a moment as the end of an event that is no stray. */
gboolean threads_will_end (const Analysis *analysis, Span window, ProfpipeEvent event, gint64 time);

/* Adds the moments that the included threads have in a window, and sorts all. */
void threads_read (Threads *self, const Analysis *analysis, Span window);

/* Gives the thread that was active last a moment at the end of the window. */
void threads_extend (Threads *self, gint64 end);

/* The place of the last moment that is not after a thread's time in their order, or
 * PROFPIPE_NONE. */
guint32 threads_search (Threads *self, gint64 time, guint32 thread);
