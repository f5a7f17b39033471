/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/manifest-private.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/checksum-private.h"
#include "pipeline/values-private.h"

#define JOURNAL_NAME PROFPIPE_HIDDEN_PREFIX "journal"
#define LIST_HEADING "\nprofpipe may replace these files while they are unchanged:\n"
#define SIZE_ALONE "?" /* the mark of a file from a release that kept no checksums */
#define ANY_MARK "*"
#define SECOND G_GINT64_CONSTANT (1000000000)

enum {
  LARGEST_LIST = 256 * 1024 * 1024,
  LARGEST_REREAD = 1024 * 1024,
  CHECKSUM_LENGTH = 32,
};

struct ProfpipeManifest {
  char *folder;
  char *journal;
  /* The log has lines "SIZE/SUM NAME", and the journal "SIZE/SUM@TIME NAME". This goes from
   * "SIZE/MARK NAME" to the sum, for each mark that a file is known by: its sum, and its time. */
  GHashTable *lines;
  GTree *names;
  gboolean exists, owns_log;
  gint64 log_time;
  gint64 deadline; /* a file that is known by its size alone, and is younger, has been edited */
};

static gint64
get_time (const struct stat *status)
{
  return CLAMP (status->st_mtim.tv_sec, 0, G_MAXINT64 / SECOND / 2) * SECOND +
         status->st_mtim.tv_nsec;
}

static char *
read_file (const char *folder, const char *name, gsize *size, gint64 *time)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  struct stat status;
  char *text = NULL;

  if (lstat (path, &status) == 0 && S_ISREG (status.st_mode) && status.st_size <= LARGEST_LIST &&
      g_file_get_contents (path, &text, size, NULL))
    *time = get_time (&status);
  return text;
}

static char *
make_line (guint64 size, const char *mark, const char *name)
{
  return g_strdup_printf ("%" G_GUINT64_FORMAT "/%s %s", size, mark, name);
}

static char *
make_time_mark (gint64 time)
{
  return g_strdup_printf ("@%" G_GINT64_FORMAT, time);
}

/* A name is that of a visible file in the folder, or in a folder in it. */
static void
add_line (ProfpipeManifest *self, const char *line)
{
  const char *blank = strchr (line, ' ');

  if (blank == NULL || strchr ("./", blank[1]) != NULL || strstr (blank, "/.") != NULL ||
      strchr (blank, '/') != strrchr (blank, '/'))
    return;

  guint64 size = g_ascii_strtoull (line, NULL, 10);
  g_tree_insert (self->names, g_strdup (blank + 1), NULL);
  g_hash_table_insert (self->lines, make_line (size, ANY_MARK, blank + 1), g_strdup (""));

  const char *slash = line + strspn (line, "0123456789");
  if (*slash != '/') {
    g_hash_table_insert (self->lines, make_line (size, SIZE_ALONE, blank + 1), g_strdup (""));
    return;
  }

  char *sum = g_strndup (slash + 1, strcspn (slash + 1, "@ "));
  const char *rest = slash + 1 + strlen (sum);
  g_autofree char *time =
      make_time_mark (*rest == '@' ? g_ascii_strtoll (rest + 1, NULL, 10) : self->log_time);
  g_hash_table_insert (self->lines, make_line (size, time, blank + 1), g_strdup (sum));
  g_hash_table_insert (self->lines, make_line (size, sum, blank + 1), sum);
}

static void
add_lines (ProfpipeManifest *self, const char *text)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (char **line = lines; *line != NULL; line++)
    add_line (self, *line);
  self->exists = TRUE;
}

static char *
dup_member (const char *object, gsize length, const char *key)
{
  gsize size;
  const char *value = *object == '{' ? profpipe_json_find (object, length, key, &size) : NULL;

  return value != NULL ? profpipe_json_dup_text (value, size) : NULL;
}

static void
add_listed (ProfpipeManifest *self, const char *summary, gsize size, const char *key)
{
  gsize length, position = 0, file_length;
  const char *list = profpipe_json_find (summary, size, key, &length);
  const char *file;

  if (list == NULL || list[0] != '[')
    return;
  while ((file = profpipe_json_next (list, length, &position, NULL, NULL, &file_length))) {
    g_autofree char *name = dup_member (file, file_length, "name");
    g_autofree char *bytes = name != NULL ? dup_member (file, file_length, "size") : NULL;
    g_autofree char *line = bytes != NULL ? g_strconcat (bytes, " ", name, NULL) : NULL;

    if (line != NULL)
      add_line (self, line);
  }
}

/* Whether the log is younger than it says, as in a copy. */
static gboolean
is_copied (const char *log, gint64 time)
{
  const char *start = log != NULL ? strstr (log, "\nended: ") : NULL;
  g_autofree char *text = start != NULL ? g_strndup (start + 8, strcspn (start + 8, "\n")) : NULL;
  g_autoptr (GDateTime) end = text != NULL ? g_date_time_new_from_iso8601 (text, NULL) : NULL;

  return end != NULL && time / 1000 - g_date_time_get_microsecond (end) >
                            g_date_time_to_unix (end) * G_USEC_PER_SEC + G_USEC_PER_SEC / 50;
}

/* Without the log's list, the summary tells names and sizes. It and the log were written last. */
static void
read_summary (ProfpipeManifest *self, const char *log)
{
  gint64 time = 0;
  gsize size = 0, used;
  g_autofree char *text = read_file (self->folder, PROFPIPE_SUMMARY_NAME, &size, &time);

  if (text == NULL || !profpipe_json_check (text, size, &used, NULL))
    return;

  g_autofree char *generator = dup_member (text, used, "generator");
  if (g_strcmp0 (generator, "profpipe") != 0)
    return;

  g_autofree char *line = g_strdup_printf ("%" G_GSIZE_FORMAT " %s", size, PROFPIPE_SUMMARY_NAME);
  self->exists = TRUE;
  /* A copy gives its files new times, in any order. */
  gboolean has_true_times =
      log != NULL && time <= self->log_time && !is_copied (log, self->log_time);
  self->deadline = MAX (self->deadline,
                        has_true_times ? self->log_time : MAX (time, self->log_time) + 2 * SECOND);
  add_line (self, line);
  add_listed (self, text, used, "files");
  add_listed (self, text, used, "earlier_files");
}

/* The log's last line is the checksum of the rest. */
static gboolean
is_sealed (const char *log, gsize size)
{
  gsize body = size - MIN (size, CHECKSUM_LENGTH + 1);
  g_autofree char *sum = g_compute_checksum_for_data (G_CHECKSUM_MD5, (const guchar *) log, body);

  return g_str_has_prefix (log + body, sum);
}

ProfpipeManifest *
profpipe_manifest_read (const char *folder)
{
  ProfpipeManifest *self = g_new0 (ProfpipeManifest, 1);
  gsize size = 0;

  self->folder = g_strdup (folder);
  self->journal = g_build_filename (folder, JOURNAL_NAME, NULL);
  self->lines = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->names = profpipe_text_tree_new ();

  /* A run under way drops its journal after writing the log, so this order misses nothing. */
  g_autofree char *journal = read_file (folder, JOURNAL_NAME, NULL, &self->deadline);
  g_autofree char *log = read_file (folder, PROFPIPE_LOG_NAME, &size, &self->log_time);
  const char *list = log != NULL ? g_strrstr (log, LIST_HEADING) : NULL;

  if (journal != NULL)
    add_lines (self, journal);
  if (list != NULL) {
    self->owns_log = is_sealed (log, size);
    add_lines (self, list + strlen (LIST_HEADING));
  } else {
    self->owns_log =
        log != NULL && g_str_has_prefix (log, "profpipe ") && strstr (log, "\ncapture: ") != NULL;
    read_summary (self, self->owns_log ? log : NULL);
  }
  return self;
}

void
profpipe_manifest_free (ProfpipeManifest *self)
{
  g_free (self->folder);
  g_free (self->journal);
  g_hash_table_unref (self->lines);
  g_tree_unref (self->names);
  g_free (self);
}

gboolean
profpipe_manifest_exists (const ProfpipeManifest *self)
{
  return self->exists;
}

gboolean
profpipe_manifest_lists (const ProfpipeManifest *self, const char *name)
{
  return g_tree_lookup_node (self->names, name) != NULL;
}

static const char *
find_line (const ProfpipeManifest *self, guint64 size, const char *mark, const char *name)
{
  g_autofree char *line = make_line (size, mark, name);

  return g_hash_table_lookup (self->lines, line);
}

gboolean
profpipe_manifest_resembles (const ProfpipeManifest *self, const char *name)
{
  g_autofree char *path = g_build_filename (self->folder, name, NULL);
  struct stat status;

  return strcmp (name, PROFPIPE_LOG_NAME) == 0 ||
         (profpipe_manifest_lists (self, name) && stat (path, &status) == 0 &&
          find_line (self, status.st_size, ANY_MARK, name) != NULL);
}

/* Returns the file's sum, or NULL if it is not as profpipe wrote it. */
static char *
recognise (const ProfpipeManifest *self, const char *name, guint64 *size)
{
  g_autofree char *path = g_build_filename (self->folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname (path);
  struct stat status;

  if (lstat (path, &status) < 0 || !S_ISREG (status.st_mode) ||
      find_line (self, status.st_size, ANY_MARK, name) == NULL ||
      (strchr (name, '/') != NULL && g_file_test (parent, G_FILE_TEST_IS_SYMLINK)))
    return NULL;
  *size = status.st_size;

  g_autofree char *time = make_time_mark (get_time (&status));
  const char *known = find_line (self, *size, time, name);
  if (known != NULL && *size > LARGEST_REREAD)
    return g_strdup (known);

  g_autofree char *sum = profpipe_checksum_file (path);
  if (sum != NULL &&
      (find_line (self, *size, sum, name) != NULL ||
       (get_time (&status) <= self->deadline && find_line (self, *size, SIZE_ALONE, name) != NULL)))
    return g_steal_pointer (&sum);
  return NULL;
}

gboolean
profpipe_manifest_owns (const ProfpipeManifest *self, const char *name)
{
  if (strcmp (name, PROFPIPE_LOG_NAME) == 0)
    return self->owns_log;

  guint64 size = 0;
  g_autofree char *sum = recognise (self, name, &size);
  return sum != NULL || g_str_has_prefix (name, PROFPIPE_HIDDEN_PREFIX);
}

gboolean
profpipe_manifest_owns_all (const ProfpipeManifest *self)
{
  g_autoptr (GDir) folder = g_dir_open (self->folder, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    if (!profpipe_manifest_owns (self, name))
      return FALSE;
  return folder != NULL;
}

GStrv
profpipe_manifest_list_owned (const ProfpipeManifest *self)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  if (profpipe_manifest_owns (self, PROFPIPE_SUMMARY_NAME))
    g_strv_builder_add (names, PROFPIPE_SUMMARY_NAME);
  for (GTreeNode *node = g_tree_node_first (self->names); node; node = g_tree_node_next (node))
    if (strcmp (g_tree_node_key (node), PROFPIPE_SUMMARY_NAME) != 0 &&
        profpipe_manifest_owns (self, g_tree_node_key (node)))
      g_strv_builder_add (names, g_tree_node_key (node));
  if (self->owns_log)
    g_strv_builder_add (names, PROFPIPE_LOG_NAME);
  return g_strv_builder_end (names);
}

/* A journal that cannot be written costs only the recognition of a killed run's files. */
void
profpipe_manifest_note (ProfpipeManifest *self, const char *name, const char *path, const char *sum)
{
  struct stat status;

  if (sum == NULL || stat (path, &status) < 0)
    return;

  g_autofree char *mark = g_strdup_printf ("%s@%" G_GINT64_FORMAT, sum, get_time (&status));
  g_autofree char *line = make_line (status.st_size, mark, name);
  g_autofree char *text = g_strconcat (line, "\n", NULL);
  int fd = open (self->journal, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
                 0640);

  add_line (self, line);
  if (fd < 0 || write (fd, text, strlen (text)) < 0)
    g_debug ("%s: cannot write", self->journal);
  if (fd >= 0)
    close (fd);
}

void
profpipe_manifest_note_link (ProfpipeManifest *self, const char *name, const char *first)
{
  g_autofree char *path = g_build_filename (self->folder, first, NULL);
  guint64 size = 0;
  g_autofree char *sum = recognise (self, first, &size);

  profpipe_manifest_note (self, name, path, sum);
}

GStrv
profpipe_manifest_append_list (const ProfpipeManifest *self, GString *log)
{
  g_autoptr (GStrvBuilder) large = g_strv_builder_new ();

  g_string_append (log, LIST_HEADING);
  for (GTreeNode *node = g_tree_node_first (self->names); node; node = g_tree_node_next (node)) {
    guint64 size = 0;
    g_autofree char *sum = recognise (self, g_tree_node_key (node), &size);

    if (sum == NULL)
      continue;

    g_autofree char *line = make_line (size, sum, g_tree_node_key (node));
    g_string_append_printf (log, "%s\n", line);
    if (size > LARGEST_REREAD)
      g_strv_builder_add (large, g_tree_node_key (node));
  }

  g_autofree char *sum =
      g_compute_checksum_for_data (G_CHECKSUM_MD5, (const guchar *) log->str, log->len);
  g_string_append_printf (log, "%s\n", sum);
  return g_strv_builder_end (large);
}

void
profpipe_manifest_seal (const ProfpipeManifest *self, const char *const *names)
{
  g_autofree char *log = g_build_filename (self->folder, PROFPIPE_LOG_NAME, NULL);
  struct stat status;
  gboolean sealed = stat (log, &status) == 0;

  for (; sealed && *names != NULL; names++) {
    g_autofree char *path = g_build_filename (self->folder, *names, NULL);
    const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, status.st_mtim };

    sealed = utimensat (AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW) == 0;
  }
  if (sealed)
    profpipe_manifest_drop_journal (self);
}

void
profpipe_manifest_drop_journal (const ProfpipeManifest *self)
{
  unlink (self->journal);
}
