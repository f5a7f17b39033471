/* SPDX-License-Identifier: Apache-2.0 */
#include "model/sweeper-private.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

/* A file that only its first page still holds. */
typedef struct Leftover {
  struct Leftover *next;
  gpointer page;
  gsize length; /* of the file */
} Leftover;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Leftover *leftovers;
static gsize pending; /* the thread runs while there is any */

static gpointer
sweep (gpointer unused)
{
  pthread_mutex_lock (&lock);
  while (leftovers != NULL) {
    g_autofree Leftover *leftover = leftovers;

    leftovers = leftover->next;
    pthread_mutex_unlock (&lock);
    munmap (leftover->page, 1);
    pthread_mutex_lock (&lock);
    pending -= leftover->length;
  }
  pthread_mutex_unlock (&lock);
  return NULL;
}

static gboolean
start_thread (void)
{
  g_autoptr (GThread) thread = g_thread_try_new ("sweeper", sweep, NULL, NULL);

  return thread != NULL;
}

void
profpipe_sweeper_take (gpointer mapping, gsize length, gsize most_pending)
{
  gsize page = (gsize) sysconf (_SC_PAGESIZE);

  /* The address space may be limited, so it is given back at once. */
  if (length > page)
    munmap ((char *) mapping + page, length - page);

  pthread_mutex_lock (&lock);
  gboolean is_left = pending + length <= most_pending && (pending > 0 || start_thread ());
  if (is_left) {
    leftovers = g_memdup2 (&(Leftover){ leftovers, mapping, length }, sizeof *leftovers);
    pending += length;
  }
  pthread_mutex_unlock (&lock);
  if (!is_left)
    munmap (mapping, 1);
}
