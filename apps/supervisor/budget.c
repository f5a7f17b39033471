/* SPDX-License-Identifier: Apache-2.0 */
#include "budget.h"

#include "machine.h"

#include <malloc.h>
#include <profpipe/profpipe.h>
#include <pthread.h>
#include <sys/resource.h>

/* For the buffers of a thread that scans or formats. */
#define MEMORY_PER_JOB ((guint64) 24 << 20)

#define TIGHT_LIMIT ((guint64) 1 << 30)
#define LARGEST_HEAP_BLOCK (1 << 20)
#define HEAP_STEP (16 << 20)
#define TIGHT_STACK ((gsize) 1 << 20)

guint64
app_budget_choose (guint64 wish, guint64 free_memory)
{
  /* The rest is for the page cache, through which inputs, scratch files and results pass. */
  guint64 whole = wish > 0 ? wish : free_memory / 4 * 3;

  return MAX (whole, (guint64) APP_LEAST_MEMORY_MIB << 20) - APP_SUPERVISOR_MEMORY;
}

static guint64
read_process_limit (void)
{
  static const int resources[] = { RLIMIT_DATA, RLIMIT_AS, RLIMIT_RSS };
  guint64 least = G_MAXUINT64;

  for (gsize i = 0; i < G_N_ELEMENTS (resources); i++) {
    struct rlimit limit;

    if (getrlimit (resources[i], &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      least = MIN (least, limit.rlim_cur);
  }
  return least;
}

/* A process's limits count a thread's whole stack and heap, used or not. */
static void
shrink_threads (void)
{
  pthread_attr_t attributes;

  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, TIGHT_STACK);
  pthread_setattr_default_np (&attributes);
  pthread_attr_destroy (&attributes);
  mallopt (M_ARENA_MAX, 1);
}

guint
app_budget_apply (guint64 memory, guint jobs)
{
  guint64 limit = read_process_limit ();

  if (limit < TIGHT_LIMIT)
    shrink_threads ();
  memory = MIN (memory, limit / 4 * 3);
  /* Left to itself, glibc keeps up to 64 MiB of freed memory for each thread. */
  mallopt (M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
  /* A thread's heap would otherwise grow by a system call for each page. */
  if (limit == G_MAXUINT64 && memory >= TIGHT_LIMIT)
    mallopt (M_TOP_PAD, HEAP_STEP);
  profpipe_storage_set_budget (memory);

  guint64 most = MAX (memory / MEMORY_PER_JOB, 1);
  return (jobs > 0 ? jobs : app_machine_count_processors ()) > most ? (guint) most : jobs;
}
