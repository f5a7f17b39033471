/* SPDX-License-Identifier: Apache-2.0 */
/* Only folders and plain files are made while an archive is read, so no entry can lead another out
 * of the root. Links come last, and point only inside it. */
#include "batch/unpack-private.h"

#include "pipeline/values-private.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_BYTES (G_GINT64_CONSTANT (256) << 30)
#define MOST_RATIO 500
#define FREE_BYTES (256 << 20) /* up to this size, no ratio is too high */
#define MOST_ENTRIES 1000000
#define MOST_DEPTH 64

#define MOST_TOLD 3
#define TAR_BLOCK 512

typedef struct {
  struct archive *reader;
  const char *root;
  gint64 room; /* the bytes that may still be unpacked */
  gboolean ended;
  guint n_entries, n_files, n_losses;
  GString *damage;
  GPtrArray *links; /* in pairs: where, and to what */
  GError *error;
} Unpacker;

static void
lose (Unpacker *self, const char *name, const char *cause)
{
  if (++self->n_losses <= MOST_TOLD || self->ended)
    g_string_append_printf (self->damage, "%s%s: %s", self->damage->len > 0 ? "; " : "", name,
                            cause);
  else if (self->n_losses == MOST_TOLD + 1)
    g_string_append (self->damage, "; more entries are lost");
}

/* Takes note of a fault that libarchive has found. */
static void
lose_to_reader (Unpacker *self, const char *name, gint64 status)
{
  const char *said = archive_error_string (self->reader);
  g_autofree char *cause = g_strchomp (g_strdup (said != NULL ? said : "unreadable data"));

  self->ended = status == ARCHIVE_FATAL;

  g_autofree char *text =
      g_strconcat (cause, self->ended ? ", so the rest of the archive is lost" : "", NULL);
  lose (self, name, text);
}

/* A name that the file system refuses is the entry's fault. Any other fault ends the work. */
static void
lose_to_system (Unpacker *self, const char *name)
{
  int code = errno;

  if (code == ENAMETOOLONG || code == ENOTDIR || code == EISDIR || code == EEXIST ||
      code == ENOENT || code == EILSEQ || code == EINVAL || code == EPERM || code == ELOOP)
    lose (self, name, g_strerror (code));
  else if (self->error == NULL)
    g_set_error (&self->error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO,
                 "cannot unpack %s (set TMPDIR to a folder with room): %s", name,
                 g_strerror (code));
}

static gboolean
check_room (Unpacker *self, gint64 size)
{
  if (size <= self->room)
    return TRUE;
  g_set_error (&self->error, PROFPIPE_ERROR, PROFPIPE_ERROR_LIMIT,
               "it is past the limit for unpacking, which is %d times the packed size and %d GiB; "
               "unpack it yourself if it is sound",
               MOST_RATIO, (int) (MOST_BYTES >> 30));
  return FALSE;
}

/* The path of a name below the root; a leading / is dropped, as tar does. NULL if it climbs. */
static char *
locate (const Unpacker *self, const char *name)
{
  g_auto (GStrv) parts = g_strsplit (name, "/", -1);

  if (g_strv_contains ((const char *const *) parts, "..") || g_strv_length (parts) > MOST_DEPTH)
    return NULL;
  return g_canonicalize_filename (name + strspn (name, "/"), self->root);
}

/* Archives from macOS keep each file's attributes in a twin. */
static gboolean
is_attribute_twin (const char *below_root)
{
  g_autofree char *closed = g_strconcat (below_root, "/", NULL);

  return strstr (closed, "/__MACOSX/") != NULL || strstr (closed, "/._") != NULL;
}

/* Of two entries with one name the later counts, as with tar. */
static gboolean
make_way (const char *path)
{
  g_autofree char *parent = g_path_get_dirname (path);

  return g_mkdir_with_parents (parent, 0700) == 0 && (unlink (path) == 0 || errno == ENOENT);
}

static gboolean
write_block (int file, const char *block, gsize size, gint64 offset)
{
  for (gsize done = 0; done < size;) {
    gssize count = pwrite (file, block + done, size - done, offset + (gint64) done);

    if (count < 0)
      return FALSE;
    done += count;
  }
  return TRUE;
}

/* Reads an entry's data into a file; with -1, it only counts it. Holes count as data. */
static void
copy_data (Unpacker *self, const char *name, int file)
{
  const void *block = NULL;
  gsize size = 0;
  la_int64_t offset = 0, end = 0;
  int status;

  while ((status = archive_read_data_block (self->reader, &block, &size, &offset)) == ARCHIVE_OK) {
    if (!check_room (self, offset) || !check_room (self, end = MAX (end, offset + (gint64) size)))
      return;
    if (file >= 0 && !write_block (file, block, size, offset)) {
      lose_to_system (self, name);
      return;
    }
  }
  if (status != ARCHIVE_EOF) {
    lose_to_reader (self, name, status);
  } else if (offset > end && check_room (self, offset)) {
    end = offset;
    if (file >= 0 && ftruncate (file, end) < 0)
      lose_to_system (self, name);
  }
  self->room -= end;
}

static void
make_file (Unpacker *self, struct archive_entry *entry, const char *name, const char *path)
{
  struct timespec times[2] = { { .tv_nsec = UTIME_OMIT },
                               { .tv_sec = archive_entry_mtime (entry) } };
  int file = make_way (path) ? open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;

  if (file < 0) {
    lose_to_system (self, name);
    return;
  }
  copy_data (self, name, file);
  self->n_files += lseek (file, 0, SEEK_END) > 0;
  futimens (file, times);
  if (close (file) < 0)
    lose_to_system (self, name);
}

static void
make_hard_link (Unpacker *self, const char *name, const char *path, const char *target_name)
{
  g_autofree char *target = locate (self, target_name);

  if (target == NULL)
    lose (self, name, "left out, as it links to a place outside the archive");
  else if (!g_str_equal (target, path) && (!make_way (path) || link (target, path) < 0))
    lose_to_system (self, name);
}

static void
plan_symbolic_link (Unpacker *self, const char *name, const char *path, const char *text)
{
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *target = g_canonicalize_filename (text != NULL ? text : "/", parent);

  if (!profpipe_path_lies_in (target, self->root)) {
    lose (self, name, "left out, as it links to a place outside the archive");
  } else if (g_mkdir_with_parents (parent, 0700) < 0) {
    lose_to_system (self, name);
  } else {
    g_ptr_array_add (self->links, g_strdup (path));
    g_ptr_array_add (self->links, g_steal_pointer (&target));
  }
}

/* Devices, pipes and sockets hold no data, so nothing is lost without them. */
static void
take_entry (Unpacker *self, struct archive_entry *entry, const char *name)
{
  g_autofree char *path = locate (self, name);
  mode_t type = archive_entry_filetype (entry);

  if (!check_room (self, archive_entry_size (entry)))
    return;
  if (path == NULL)
    lose (self, name,
          "left out, as its path has more than " G_STRINGIFY (MOST_DEPTH) " parts, or .. as one");
  else if (g_str_equal (path, self->root) || is_attribute_twin (path + strlen (self->root)))
    copy_data (self, name, -1);
  else if (archive_entry_is_data_encrypted (entry))
    lose (self, name, "left out, as it is encrypted");
  else if (archive_entry_hardlink (entry) != NULL)
    make_hard_link (self, name, path, archive_entry_hardlink (entry));
  else if (type == AE_IFLNK)
    plan_symbolic_link (self, name, path, archive_entry_symlink (entry));
  else if (type == AE_IFREG)
    make_file (self, entry, name, path);
  else if (type == AE_IFDIR && g_mkdir_with_parents (path, 0700) < 0)
    lose_to_system (self, name);
}

static void
refuse_format (Unpacker *self, const char *cause)
{
  g_set_error (&self->error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
               "it looks packed, but cannot be unpacked (%s)",
               cause != NULL ? cause : "unreadable data");
}

/* Data that is packed but is no archive has no name of its own, so it takes the root's. */
static void
take_lone_file (Unpacker *self, struct archive_entry *entry)
{
  if (archive_filter_code (self->reader, 0) == ARCHIVE_FILTER_NONE)
    refuse_format (self, "its first header is corrupt");
  else
    take_entry (self, entry, strrchr (self->root, '/') + 1);
  self->ended = TRUE;
}

/* libarchive takes a tar that is cut between two entries for a whole one. */
static gboolean
lacks_end_mark (struct archive *reader)
{
  return (archive_format (reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
         archive_filter_bytes (reader, 0) - archive_read_header_position (reader) < TAR_BLOCK;
}

static void
take_next (Unpacker *self)
{
  struct archive_entry *entry = NULL;
  int status = archive_read_next_header (self->reader, &entry);
  g_autofree char *place = g_strdup_printf ("at entry %u", ++self->n_entries);

  if (status == ARCHIVE_EOF) {
    self->ended = TRUE;
    if (lacks_end_mark (self->reader))
      lose (self, place, "the archive is cut short, so the rest of it is lost");
  } else if (self->n_entries > MOST_ENTRIES) {
    g_set_error (&self->error, PROFPIPE_ERROR, PROFPIPE_ERROR_LIMIT,
                 "it is past the limit of %d entries; unpack it yourself if it is sound",
                 MOST_ENTRIES);
  } else if (status == ARCHIVE_RETRY) {
    /* Each block up to the next sound header says so. */
    if (self->n_losses == 0)
      lose_to_reader (self, place, status);
    self->n_entries--;
    if (check_room (self, TAR_BLOCK))
      self->room -= TAR_BLOCK;
  } else if (status < ARCHIVE_WARN || archive_entry_pathname (entry) == NULL) {
    lose_to_reader (self, place, status);
  } else if (archive_format (self->reader) == ARCHIVE_FORMAT_RAW) {
    take_lone_file (self, entry);
  } else {
    take_entry (self, entry, archive_entry_pathname (entry));
  }
}

static void
read_entries (Unpacker *self, int file)
{
  archive_read_support_filter_bzip2 (self->reader);
  archive_read_support_filter_xz (self->reader);
  archive_read_support_filter_zstd (self->reader);
  archive_read_support_format_raw (self->reader);
  archive_read_support_format_tar (self->reader);
  archive_read_support_format_zip (self->reader);
  /* Reading then goes on to the checksum at the very end. Attribute twins are left to this file. */
  archive_read_set_options (self->reader, "tar:read_concatenated_archives,tar:!mac-ext");
  if (profpipe_unpack_open (self->reader, file) < ARCHIVE_WARN)
    refuse_format (self, archive_error_string (self->reader));
  while (!self->ended && self->error == NULL)
    take_next (self);
  for (guint i = 0; i < self->links->len && self->error == NULL; i += 2) {
    if (symlink (self->links->pdata[i + 1], self->links->pdata[i]) < 0)
      lose_to_system (self, (char *) self->links->pdata[i] + strlen (self->root) + 1);
  }
}

/* libarchive gives names in the locale's encoding, and none where that lacks a character. */
static void
read_in_utf8 (Unpacker *self, int file)
{
  locale_t utf8 = newlocale (LC_CTYPE_MASK, "C.UTF-8", NULL);

  if (utf8 == NULL)
    utf8 = newlocale (LC_CTYPE_MASK, "en_US.UTF-8", NULL);

  locale_t before = uselocale (utf8);
  self->reader = archive_read_new ();
  read_entries (self, file);
  archive_read_free (self->reader);
  uselocale (before);
  if (utf8 != NULL)
    freelocale (utf8);
}

gboolean
profpipe_unpack (const char *path, const char *root, char **damage, GError **error)
{
  g_autoptr (GString) losses = g_string_new (NULL);
  g_autoptr (GPtrArray) links = g_ptr_array_new_with_free_func (g_free);
  Unpacker self = { .root = root, .damage = losses, .links = links };
  int file = open (path, O_RDONLY | O_CLOEXEC);
  struct stat status;

  if (file < 0 || fstat (file, &status) < 0) {
    g_set_error_literal (&self.error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO, g_strerror (errno));
  } else {
    self.room = CLAMP (MIN (status.st_size, MOST_BYTES) * MOST_RATIO, FREE_BYTES, MOST_BYTES);
    read_in_utf8 (&self, file);
  }
  if (file >= 0)
    close (file);
  if (self.error == NULL && self.n_files == 0)
    g_set_error (&self.error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "the archive holds nothing to read%s%s", losses->len > 0 ? ": " : "", losses->str);
  if (self.error != NULL) {
    g_propagate_error (error, self.error);
    return FALSE;
  }
  *damage = losses->len > 0 ? g_strdup (losses->str) : NULL;
  return TRUE;
}
