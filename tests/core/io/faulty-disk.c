/* SPDX-License-Identifier: Apache-2.0 */
#include "faulty-disk.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

FaultyDisk faulty_disk;

ssize_t
writev (int fd, const struct iovec *iovec, int count)
{
  static int n_calls;
  gsize left = (gsize) g_atomic_int_get (&faulty_disk.most_written);
  g_autofree struct iovec *cut = g_memdup2 (iovec, count * sizeof *iovec);

  if (left == 0)
    return syscall (SYS_writev, fd, iovec, count);
  if (g_atomic_int_add (&n_calls, 1) % 2 == 0) {
    errno = EINTR;
    return -1;
  }
  for (int i = 0; i < count; i++) {
    cut[i].iov_len = MIN (cut[i].iov_len, left);
    left -= cut[i].iov_len;
  }
  return syscall (SYS_writev, fd, cut, count);
}

int
sync_file_range (int fd, off64_t offset, off64_t count, unsigned flags)
{
  int code = g_atomic_int_get (&faulty_disk.write_back_error);

  if (code == 0)
    return (int) syscall (SYS_sync_file_range, fd, offset, count, flags);
  g_atomic_int_inc (&faulty_disk.n_write_backs_refused);
  errno = code;
  return -1;
}
