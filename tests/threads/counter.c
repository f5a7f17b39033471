/* SPDX-License-Identifier: Apache-2.0 */
/* Two threads count. With the argument "racy" each takes a lock of its own, which ThreadSanitizer
 * must still see as a race despite glib-locks.c. */
#include <glib.h>

static int count;

static gpointer
add_one (gpointer lock)
{
  g_mutex_lock (lock);
  count++;
  g_mutex_unlock (lock);
  return NULL;
}

int
main (int argc, char **argv)
{
  static GMutex first, second;
  GThread *thread = g_thread_new (NULL, add_one, &first);

  add_one (argc > 1 && g_str_equal (argv[1], "racy") ? &second : &first);
  g_thread_join (thread);
  return count != 2;
}
