/* SPDX-License-Identifier: Apache-2.0 */
#include "batch/batch-private.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PREFIX "profpipe-scratch-"
#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

/* Its owner and the workers share a lock on the folder, which the kernel lets go however they die.
 */
static char *root;
static int lock = -1;
static gboolean is_locked;
static pid_t owner; /* a forked child must leave the folder alone */
static GPid heir;   /* waits for the lock, to remove the folder if the owner is killed */
static GMutex making;

/* Uses system calls alone, for the signal handler's sake. It follows no link. */
static gboolean
remove_tree (int parent, const char *name) // NOLINT(misc-no-recursion)
{
  if (unlinkat (parent, name, 0) == 0)
    return TRUE;

  int folder = openat (parent, name, OPEN_FOLDER);
  _Alignas(struct dirent64) char buffer[2048];
  long size;

  if (folder < 0)
    return FALSE;
  while ((size = syscall (SYS_getdents64, folder, buffer, sizeof buffer)) > 0) {
    for (long offset = 0; offset < size;) {
      const struct dirent64 *entry = (const void *) (buffer + offset);

      if (strcmp (entry->d_name, ".") != 0 && strcmp (entry->d_name, "..") != 0)
        remove_tree (folder, entry->d_name);
      offset += entry->d_reclen;
    }
  }
  close (folder);
  return unlinkat (parent, name, AT_REMOVEDIR) == 0;
}

void
profpipe_scratch_remove (void)
{
  if (root == NULL || getpid () != owner)
    return;
  remove_tree (AT_FDCWD, root);
  /* The program may have reaped an heir that ended early, whose id is then anyone's. */
  if (heir > 0 && waitpid (heir, NULL, WNOHANG) == 0 && kill (heir, SIGKILL) == 0)
    waitpid (heir, NULL, 0);
  heir = 0;
}

void
profpipe_scratch_remove_folder (const char *path)
{
  if (getpid () == owner)
    remove_tree (AT_FDCWD, path);
}

static void
remove_leftovers (const char *base)
{
  g_auto (GStrv) paths = profpipe_list_folder (base, PREFIX "[a-z0-9]{6}");

  for (char **path = paths; *path != NULL; path++) {
    int folder = open (*path, OPEN_FOLDER);
    struct stat status;

    if (folder < 0)
      continue;
    if (fstat (folder, &status) == 0 && status.st_uid == geteuid () &&
        flock (folder, LOCK_EX | LOCK_NB) == 0)
      remove_tree (AT_FDCWD, *path);
    close (folder);
  }
}

static gboolean
make_root_in (const char *folder)
{
  g_autofree char *base = folder != NULL ? realpath (folder, NULL) : NULL;

  if (base == NULL)
    return FALSE;
  remove_leftovers (base);
  while (root == NULL) {
    g_autofree char *path = g_build_filename (base, PREFIX "XXXXXX", NULL);

    if (g_mkdtemp_full (path, 0700) == NULL)
      return FALSE;
    lock = open (path, OPEN_FOLDER);
    is_locked = lock >= 0 && flock (lock, LOCK_SH) == 0;
    /* Until it was locked, another run could take it for a leftover. */
    if (access (path, F_OK) == 0)
      root = g_steal_pointer (&path);
    else if (lock >= 0)
      close (lock);
  }
  return TRUE;
}

static void
leave_session (gpointer unused)
{
  setsid ();
}

/* Without these programs, or if the heir is killed too, the folder stays as a leftover. */
static void
appoint_heir (void)
{
  /* flock would make a file of the folder's name, if that has gone already. */
  g_autofree char *folder = g_build_filename (root, ".", NULL);
  const char *command[] = { "/usr/bin/flock", folder, "/bin/rm", "-rf", root, NULL };

  g_spawn_async ("/", (char **) command, (char *[]){ NULL },
                 G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                     G_SPAWN_STDERR_TO_DEV_NULL,
                 leave_session, NULL, &heir, NULL);
}

/* /tmp comes last, as it is often held in memory. */
static gboolean
make_root (void)
{
  if (!make_root_in (g_getenv ("TMPDIR")) && !make_root_in ("/var/tmp") && !make_root_in ("/tmp"))
    return FALSE;
  atexit (profpipe_scratch_remove);
  owner = getpid ();
  if (is_locked)
    appoint_heir ();
  /* It tells the workers' plugins that whatever they add to a capture in there will be lost. */
  g_setenv ("PROFPIPE_SCRATCH", root, TRUE);
  return TRUE;
}

char *
profpipe_scratch_make_folder (GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&making);
  static guint count;

  if (root != NULL || make_root ()) {
    g_autofree char *path = g_strdup_printf ("%s/%u", root, ++count);

    if (mkdir (path, 0700) == 0)
      return g_steal_pointer (&path);
  }
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO,
               "cannot make a scratch folder (set TMPDIR to a folder with room): %s",
               g_strerror (errno));
  return NULL;
}
