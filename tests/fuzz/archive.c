/* SPDX-License-Identifier: Apache-2.0 */
/* Unpacks an input deep inside a jail, and checks that nothing but the root has changed. The kernel
 * keeps even a faulty unpacker from writing outside the jail. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <linux/landlock.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "batch/unpack-private.h"
#include "targets.h"

/* Through this link, the user nobody needs no right to the folders above the capture. */
#define JAIL "/proc/self/cwd/jail"
#define ROOT JAIL "/1/2/3/root"
#define BAIT JAIL "/1/2/3/bait"
#define BAIT_TEXT "bait"
#define NOBODY 65534

/* A changed byte breaks a header's checksum, so an input may also list the entries of a tar file:
 * a line "TYPE NAME [TEXT]" each. The text is a file's content or a link's target. */
#define LIST_MARK "entries\n"

typedef struct {
  const char *path;
  char *damage;
  GError *error;
} Unpacking;

static void
write_entry (struct archive *writer, const char *line)
{
  g_auto (GStrv) words = g_strsplit (line, " ", 3);

  if (g_strv_length (words) < 2)
    return;

  struct archive_entry *entry = archive_entry_new ();
  const char *text = words[2] != NULL ? words[2] : "";
  char type = words[0][0];

  archive_entry_set_pathname (entry, words[1]);
  archive_entry_set_filetype (entry, type == 'd'   ? AE_IFDIR
                                     : type == 's' ? AE_IFLNK
                                     : type == 'p' ? AE_IFIFO
                                                   : AE_IFREG);
  if (type == 's')
    archive_entry_set_symlink (entry, text);
  else if (type == 'h')
    archive_entry_set_hardlink (entry, text);
  else
    archive_entry_set_size (entry, (la_int64_t) strlen (text));
  if (archive_write_header (writer, entry) >= ARCHIVE_WARN)
    archive_write_data (writer, text, strlen (text));
  archive_entry_free (entry);
}

static const char *
pack_if_listed (const char *path)
{
  g_autofree char *text = fuzz_read_part (path);

  if (!g_str_has_prefix (text, LIST_MARK))
    return path;

  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  struct archive *writer = archive_write_new ();

  archive_write_set_format_gnutar (writer);
  g_assert_cmpint (archive_write_open_filename (writer, "packed"), ==, ARCHIVE_OK);
  for (char **line = lines; *line != NULL; line++)
    write_entry (writer, *line);
  archive_write_free (writer);
  return "packed";
}

static long
get_landlock_version (void)
{
  return syscall (SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

/* All of this holds for the calling thread alone; glibc's setresuid() would change every thread. */
static void
enter_jail (void)
{
  /* The first version knows 13 rights, and each of the next two adds one. */
  guint64 known = (1 << (12 + MIN (get_landlock_version (), 3))) - 1;
  struct landlock_ruleset_attr rights = {
    .handled_access_fs = known & ~(LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE |
                                   LANDLOCK_ACCESS_FS_READ_DIR),
  };
  struct landlock_path_beneath_attr jail = { rights.handled_access_fs, open (JAIL, O_PATH) };
  int rules = (int) syscall (SYS_landlock_create_ruleset, &rights, sizeof rights, 0);

  g_assert_no_errno (syscall (SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &jail, 0));
  g_assert_no_errno (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  g_assert_no_errno (syscall (SYS_landlock_restrict_self, rules, 0));
  close (rules);
  if (geteuid () == 0) {
    g_assert_no_errno (fchownat (jail.parent_fd, "", NOBODY, NOBODY, AT_EMPTY_PATH));
    g_assert_no_errno (syscall (SYS_setgroups, 0, NULL));
    g_assert_no_errno (syscall (SYS_setresgid, NOBODY, NOBODY, NOBODY));
    g_assert_no_errno (syscall (SYS_setresuid, NOBODY, NOBODY, NOBODY));
    /* LeakSanitizer must still be able to stop the process. */
    prctl (PR_SET_DUMPABLE, 1);
  }
  close (jail.parent_fd);
}

static gpointer
unpack_in_jail (gpointer data)
{
  Unpacking *self = data;

  enter_jail ();
  g_assert_true (g_mkdir ("free", 0700) < 0 && errno == EACCES);
  g_assert_no_errno (g_mkdir_with_parents (ROOT, 0700));
  fuzz_write_file (BAIT, BAIT_TEXT, strlen (BAIT_TEXT));
  profpipe_unpack (self->path, ROOT, &self->damage, &self->error);
  return NULL;
}

static gboolean
lies_in (const char *path, const char *folder)
{
  return g_str_has_prefix (path, folder) && strchr ("/", path[strlen (folder)]) != NULL;
}

static int
check_and_remove (const char *path, const struct stat *status, int type, struct FTW *place)
{
  if (lies_in (ROOT, path)) {
    g_assert_true (S_ISDIR (status->st_mode));
  } else if (g_str_equal (path, BAIT)) {
    g_assert_true (S_ISREG (status->st_mode) && status->st_nlink == 1);
  } else if (!lies_in (path, ROOT)) {
    g_error ("%s has escaped", path);
  } else if (S_ISLNK (status->st_mode)) {
    g_autofree char *target = g_file_read_link (path, NULL);

    g_assert_true (lies_in (target, ROOT) && strstr (target, "/../") == NULL &&
                   !g_str_has_suffix (target, "/.."));
  } else {
    g_assert_true (S_ISDIR (status->st_mode) || S_ISREG (status->st_mode));
  }
  return g_remove (path);
}

static void
check_jail (void)
{
  g_autofree char *bait = fuzz_read_part (BAIT);
  GStatBuf status;

  g_assert_cmpstr (bait, ==, BAIT_TEXT);
  /* The walk could remove a hard link to the bait before it comes to the bait. */
  g_assert_true (g_lstat (BAIT, &status) == 0 && status.st_nlink == 1);
  g_assert_no_errno (nftw (JAIL, check_and_remove, 16, FTW_DEPTH | FTW_PHYS));
}

gboolean
fuzz_read_archive (ProfpipeRegistry *registry, ProfpipeContext *context, const char *path)
{
  static const char lack[] = "the target `archive` needs Landlock, from Linux 5.19 on";

  if (get_landlock_version () < 2) {
    if (!g_test_initialized ())
      g_error ("%s", lack);
    g_test_skip (lack);
    return TRUE;
  }

  Unpacking unpacking = { .path = pack_if_listed (path) };
  gboolean detected = profpipe_archive_detect (unpacking.path);

  g_assert_no_errno (g_chmod (".", 0711) | g_chmod (unpacking.path, 0644) | g_mkdir (JAIL, 0700));
  g_thread_join (g_thread_new ("jail", unpack_in_jail, &unpacking));
  check_jail ();

  g_autofree char *damage = unpacking.damage;
  g_autoptr (GError) error = unpacking.error;
  if (g_error_matches (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO) &&
      (g_str_has_suffix (error->message, g_strerror (EACCES)) ||
       g_str_has_suffix (error->message, g_strerror (EXDEV))))
    g_error ("only the jail stopped an escape: %s", error->message);
  return detected && error == NULL && damage == NULL;
}
