/* SPDX-License-Identifier: Apache-2.0 */
#include "io/scratch-file-private.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

const char *
profpipe_scratch_file_get_folder (void)
{
  const char *folders[] = { g_getenv ("TMPDIR"), "/var/tmp", "/tmp" };
  const char *in_memory = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (folders); i++) {
    struct statfs system;

    if (folders[i] == NULL || !g_file_test (folders[i], G_FILE_TEST_IS_DIR) ||
        access (folders[i], W_OK | X_OK) != 0 || statfs (folders[i], &system) != 0)
      continue;
    if (system.f_type != TMPFS_MAGIC && system.f_type != RAMFS_MAGIC)
      return folders[i];
    if (in_memory == NULL)
      in_memory = folders[i];
  }
  return in_memory != NULL ? in_memory : "/tmp";
}

guint64
profpipe_scratch_file_get_room (void)
{
  struct statvfs system;

  return statvfs (profpipe_scratch_file_get_folder (), &system) == 0
             ? (guint64) system.f_bavail * system.f_frsize
             : 0;
}

int
profpipe_scratch_file_open (void)
{
  const char *folder = profpipe_scratch_file_get_folder ();
  int descriptor = open (folder, O_RDWR | O_TMPFILE | O_EXCL | O_CLOEXEC, 0600);

  if (descriptor >= 0)
    return descriptor;

  /* Network file systems make no file without a name. */
  g_autofree char *path = g_build_filename (folder, "profpipe-XXXXXX", NULL);
  descriptor = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);
  if (descriptor >= 0)
    unlink (path);
  return descriptor;
}

gboolean
profpipe_scratch_file_write (int descriptor, const char *data, gsize size, gsize offset)
{
  for (gsize done = 0; done < size;) {
    gssize written = pwrite (descriptor, data + done, size - done, (off_t) (offset + done));

    if (written < 0 && errno != EINTR)
      return FALSE;
    done += (gsize) MAX (written, 0);
  }
  return TRUE;
}
