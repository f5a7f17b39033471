/* SPDX-License-Identifier: Apache-2.0 */
/* A slow disk is played by the two calls that this file defines in the C library's stead. */
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "model/storage-private.h"

#define MIB ((gsize) 1 << 20)

static _Thread_local gboolean is_test_thread;
static int is_slow; /* other threads' files cannot go */

int
munmap (void *addr, size_t len)
{
  while (!is_test_thread && g_atomic_int_get (&is_slow))
    g_usleep (1000);
  return (int) syscall (SYS_munmap, addr, len);
}

/* A thirty-second of this is two and a half blocks of 1 MiB. */
int
statvfs (const char *file, struct statvfs *buf)
{
  *buf = (struct statvfs){ .f_frsize = MIB, .f_bavail = 80 };
  return 0;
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
assert_all_go (void)
{
  gsize size = 0;

  for (guint turn = 0; count_scratch_files (&size) > 0 && turn < 30000; turn++)
    g_usleep (1000);
  g_assert_cmpuint (count_scratch_files (&size), ==, 0);
}

static void
test_waits_only_past_its_share (void)
{
  gsize size = 0;

  g_atomic_int_set (&is_slow, TRUE);
  for (guint i = 1; i <= 5; i++) {
    profpipe_storage_free (profpipe_storage_allocate (1, MIB));
    g_assert_cmpuint (count_scratch_files (&size), ==, MIN (i, 2));
    g_assert_cmpuint (size, <, MIB);
  }
  g_atomic_int_set (&is_slow, FALSE);
  assert_all_go ();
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
  GThread *threads[3];

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("churn", churn, GUINT_TO_POINTER (g_test_rand_int ()));
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
  assert_all_go ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  is_test_thread = TRUE;
  profpipe_storage_set_budget (MIB);
  g_test_add_func ("/sweeper/waits-only-past-its-share", test_waits_only_past_its_share);
  g_test_add_func ("/sweeper/leaves-nothing", test_leaves_nothing);
  return g_test_run ();
}
