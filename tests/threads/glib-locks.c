/* SPDX-License-Identifier: Apache-2.0 */
/* GLib builds its locks on futexes and counts references with atomics, in code that ThreadSanitizer
 * does not see. Preloaded, these wrappers tell it what each call guarantees. They hide no access.
 */
#include <dlfcn.h>
#include <glib-object.h>
#include <pthread.h>
#include <sanitizer/tsan_interface.h>

#define REAL(name) ((__typeof__ (&(name))) dlsym (RTLD_NEXT, #name))

void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

void
g_cond_wait (GCond *condition, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (condition, mutex);
  __tsan_acquire (mutex);
}

/* The parentheses keep GLib's macros of the same names away. */
gboolean (g_once_init_enter) (volatile void *location)
{
  gboolean is_first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((void *) location);
  return is_first;
}

void (g_once_init_leave) (volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  REAL (g_once_init_leave) (location, result);
}

/* A queue allocates and frees its links under a lock of its own, which cannot be wrapped. So one
 * that ThreadSanitizer knows stands around each call. */
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;

void
g_async_queue_push (GAsyncQueue *queue, gpointer item)
{
  pthread_mutex_lock (&queue_lock);
  REAL (g_async_queue_push) (queue, item);
  pthread_mutex_unlock (&queue_lock);
}

gpointer
g_async_queue_try_pop (GAsyncQueue *queue)
{
  pthread_mutex_lock (&queue_lock);
  gpointer item = REAL (g_async_queue_try_pop) (queue);
  pthread_mutex_unlock (&queue_lock);
  return item;
}

gpointer
g_async_queue_timeout_pop (GAsyncQueue *queue, guint64 timeout)
{
  gint64 start = g_get_monotonic_time ();
  gpointer item;

  while ((item = g_async_queue_try_pop (queue)) == NULL &&
         (guint64) (g_get_monotonic_time () - start) < timeout)
    g_usleep (1000);
  return item;
}

/* A class is complete before it has an instance. */
static void
init_class (gpointer klass, gpointer real_init)
{
  if (real_init != NULL)
    ((GClassInitFunc) real_init) (klass, NULL);
  __tsan_release (klass);
}

/* Any key does that no other user of a type has. */
#define REAL_INIT G_MAXUINT32

/* GLib calls it for each ancestor in turn, with that one's class in the instance. */
static void
init_instance (GTypeInstance *instance, gpointer klass)
{
  __tsan_acquire (klass);
  ((GInstanceInitFunc) g_type_get_qdata (G_TYPE_FROM_INSTANCE (instance), REAL_INIT)) (instance,
                                                                                       klass);
}

GType
g_type_register_static_simple (GType parent_type, const char *type_name, guint class_size,
                               GClassInitFunc class_init, guint instance_size,
                               GInstanceInitFunc instance_init, GTypeFlags flags)
{
  GTypeInfo info = { .class_size = class_size,
                     .class_init = init_class,
                     .class_data = class_init,
                     .instance_size = instance_size,
                     .instance_init = instance_init != NULL ? init_instance : NULL };
  GType type = g_type_register_static (parent_type, type_name, &info, flags);

  g_type_set_qdata (type, REAL_INIT, instance_init);
  return type;
}

/* Whoever drops the last reference sees all that the other holders did. To know who that is, the
 * others are counted down here. That stays as unseen as GLib's own counting. */
__attribute__ ((no_sanitize_thread)) void
g_object_unref (gpointer object)
{
  guint *count = &G_OBJECT (object)->ref_count;

  __tsan_release (object);
  for (guint old = __atomic_load_n (count, __ATOMIC_SEQ_CST); old > 1;)
    if (__atomic_compare_exchange_n (count, &old, old - 1, FALSE, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST))
      return;
  __tsan_acquire (object);
  REAL (g_object_unref) (object);
}
