/* SPDX-License-Identifier: Apache-2.0 */
#include "io/write-behind-private.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>

/* One stretch is on its way while the one before is waited for. The end of a file waits for no
 * more than these two, however slow the disk is. */
#define STRETCH ((off_t) 8 << 20)

struct ProfpipeWriteBehind {
  int descriptor;
  GThread *thread; /* NULL if none could be had */
  int failure;

  pthread_mutex_t lock;
  pthread_cond_t changed;
  off_t end; /* of the last whole stretch */
  gboolean has_ended;
};

static gboolean
await_stretch (ProfpipeWriteBehind *self, off_t start)
{
  pthread_mutex_lock (&self->lock);
  while (!self->has_ended && self->end <= start)
    pthread_cond_wait (&self->changed, &self->lock);
  gboolean goes_on = !self->has_ended;
  pthread_mutex_unlock (&self->lock);
  return goes_on;
}

static gboolean
send_stretch (ProfpipeWriteBehind *self, off_t start, guint flags)
{
  if (sync_file_range (self->descriptor, start, STRETCH, flags | SYNC_FILE_RANGE_WRITE) == 0)
    return TRUE;
  /* The kernel tells of a lost page only once. Other errors mean that it cannot do this. */
  if (errno == EIO || errno == ENOSPC || errno == EDQUOT)
    self->failure = errno;
  return FALSE;
}

static gpointer
follow (gpointer data)
{
  ProfpipeWriteBehind *self = data;

  for (off_t start = 0; await_stretch (self, start) && send_stretch (self, start, 0);
       start += STRETCH) {
    if (start == 0)
      continue;
    if (!send_stretch (self, start - STRETCH,
                       SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WAIT_AFTER))
      break;
    posix_fadvise (self->descriptor, start - STRETCH, STRETCH, POSIX_FADV_DONTNEED);
  }
  return NULL;
}

ProfpipeWriteBehind *
profpipe_write_behind_new (int descriptor)
{
  ProfpipeWriteBehind *self = g_new0 (ProfpipeWriteBehind, 1);

  self->descriptor = descriptor;
  pthread_mutex_init (&self->lock, NULL);
  pthread_cond_init (&self->changed, NULL);
  self->thread = g_thread_try_new ("write-behind", follow, self, NULL);
  return self;
}

void
profpipe_write_behind_advance (ProfpipeWriteBehind *self, guint64 size)
{
  off_t end = (off_t) size - (off_t) size % STRETCH;

  pthread_mutex_lock (&self->lock);
  if (end > self->end)
    pthread_cond_signal (&self->changed);
  self->end = end;
  pthread_mutex_unlock (&self->lock);
}

int
profpipe_write_behind_end (ProfpipeWriteBehind *self)
{
  pthread_mutex_lock (&self->lock);
  self->has_ended = TRUE;
  pthread_cond_signal (&self->changed);
  pthread_mutex_unlock (&self->lock);
  if (self->thread != NULL)
    g_thread_join (self->thread);

  int failure = self->failure;
  pthread_cond_destroy (&self->changed);
  pthread_mutex_destroy (&self->lock);
  g_free (self);
  return failure;
}
