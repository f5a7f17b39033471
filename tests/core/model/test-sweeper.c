/* SPDX-License-Identifier: Apache-2.0 */
/* A slow, full disk is played by the two calls that this file defines in the C library's stead. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "model/storage-private.h"
#include "model/sweeper-private.h"

#define MIB ((gsize) 1 << 20)

static _Thread_local gboolean is_test_thread;
static int is_slow; /* other threads' files cannot go */
static int is_full; /* until a file goes */

int
munmap (void *address, size_t length)
{
  while (!is_test_thread && g_atomic_int_get (&is_slow))
    g_usleep (1000);
  if (!is_test_thread)
    g_atomic_int_set (&is_full, FALSE);
  return (int) syscall (SYS_munmap, address, length);
}

int
posix_fallocate (int descriptor, off_t offset, off_t length)
{
  if (g_atomic_int_get (&is_full)) {
    g_atomic_int_set (&is_slow, FALSE);
    return ENOSPC;
  }
  return ftruncate (descriptor, offset + length) == 0 ? 0 : errno;
}

/* Returns the number of files, and the address space that they take. */
static guint
count_scratch_files (gsize *size)
{
  g_autofree char *maps = NULL;
  guint count = 0;

  g_assert_true (g_file_get_contents ("/proc/self/maps", &maps, NULL, NULL));
  g_auto (GStrv) lines = g_strsplit (maps, "\n", -1);
  *size = 0;
  for (char **line = lines; *line != NULL; line++) {
    char *rest = NULL;
    guint64 start = g_ascii_strtoull (*line, &rest, 16);

    if (g_str_has_suffix (*line, "(deleted)")) {
      *size += g_ascii_strtoull (rest + 1, NULL, 16) - start;
      count++;
    }
  }
  return count;
}

static void
test_waits_only_past_its_share (void)
{
  gpointer kept = profpipe_storage_allocate (10, MIB);
  gsize size = 0;

  g_atomic_int_set (&is_slow, TRUE);
  for (guint i = 1; i <= 5; i++) {
    profpipe_storage_free (profpipe_storage_allocate (1, MIB));
    g_assert_cmpuint (count_scratch_files (&size), ==, 1 + MIN (i, 2));
    g_assert_cmpuint (size, <, 11 * MIB);
  }
  g_atomic_int_set (&is_slow, FALSE);
  profpipe_sweeper_wait ();
  g_assert_cmpuint (count_scratch_files (&size), ==, 1);

  profpipe_storage_free (kept);
  g_assert_cmpuint (count_scratch_files (&size), ==, 0);
}

static void
test_freed_room_is_used (void)
{
  profpipe_autostorage gpointer kept = profpipe_storage_allocate (10, MIB);
  gpointer freed = profpipe_storage_allocate (1, MIB);
  gsize size = 0;

  g_atomic_int_set (&is_slow, TRUE);
  g_atomic_int_set (&is_full, TRUE);
  profpipe_storage_free (freed);

  profpipe_autostorage gpointer next = profpipe_storage_allocate (1, MIB);
  g_assert_true (kept != NULL && next != NULL);
  g_assert_cmpuint (count_scratch_files (&size), ==, 2);
}

static gpointer
churn (gpointer seed)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (GPOINTER_TO_UINT (seed));

  for (guint turn = 0; turn < 100; turn++)
    profpipe_storage_free (profpipe_storage_allocate (g_rand_int_range (dice, 1, 9), MIB / 2));
  return NULL;
}

static void
test_leaves_nothing (void)
{
  profpipe_autostorage gpointer kept = profpipe_storage_allocate (20, MIB);
  GThread *threads[3];
  gsize size = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("churn", churn, GUINT_TO_POINTER (g_test_rand_int ()));
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
  profpipe_sweeper_wait ();
  g_assert_nonnull (kept);
  g_assert_cmpuint (count_scratch_files (&size), ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  is_test_thread = TRUE;
  profpipe_storage_set_budget (MIB);
  g_test_add_func ("/sweeper/waits-only-past-its-share", test_waits_only_past_its_share);
  g_test_add_func ("/sweeper/freed-room-is-used", test_freed_room_is_used);
  g_test_add_func ("/sweeper/leaves-nothing", test_leaves_nothing);
  return g_test_run ();
}
