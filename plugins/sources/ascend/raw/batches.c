/* SPDX-License-Identifier: Apache-2.0 */
#include "batches.h"

void
raw_assign_batches (gpointer tasks, guint32 n_tasks, gsize size, const RawPlace *flips,
                    guint32 n_flips)
{
  if (n_flips == 0 || tasks == NULL)
    return;

  /* `last` and `before` chain the tasks of a stream's present batch, counting from 1. */
  g_autofree struct {
    guint32 batch, last;
  } *streams = g_malloc0_n (G_MAXUINT16 + 1, sizeof *streams);
  profpipe_autostorage guint32 *before = profpipe_storage_new (guint32, n_tasks);
  const RawPlace *flip = flips;

  for (guint32 i = 0; i <= n_tasks; i++) {
    RawPlace *task = i < n_tasks ? (RawPlace *) ((char *) tasks + i * size) : NULL;

    for (; flip < flips + n_flips && (task == NULL || flip->stamp < task->stamp); flip++) {
      guint32 batch = ++streams[flip->stream].batch;

      /* Other threads can take the first ids after a wrap before the flip gets its own. */
      for (guint32 late = streams[flip->stream].last; late > 0 && flip->batch != RAW_FLIP_DESTROYED;
           late = before[late - 1]) {
        RawPlace *earlier = (RawPlace *) ((char *) tasks + (late - 1) * size);
        if (earlier->task >= flip->task)
          break;
        earlier->batch = batch;
      }
      streams[flip->stream].last = 0;
    }
    if (task != NULL) {
      task->batch = streams[task->stream].batch;
      before[i] = streams[task->stream].last;
      streams[task->stream].last = i + 1;
    }
  }
}
