/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/manifest-private.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pipeline/values-private.h"

#define JOURNAL_NAME PROFPIPE_HIDDEN_PREFIX "journal"
#define LIST_HEADING "\nprofpipe may replace these files while they are unchanged:\n"
#define LOG_TIME "-"   /* the mark of a large file in the log */
#define SIZE_ALONE "?" /* the mark of a file from a release that kept no checksums */
#define ANY_MARK "*"
#define SECOND G_GINT64_CONSTANT (1000000000)

enum {
  LARGEST_LIST = 256 * 1024 * 1024,
  LARGEST_SUMMED = 1024 * 1024,
  CHECKSUM_LENGTH = 32,
};

struct ProfpipeManifest {
  char *folder;
  char *journal;
  GHashTable *lines; /* "SIZE/MARK NAME", as in the log and the journal */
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
make_mark (const char *path, const struct stat *status)
{
  g_autofree char *data = NULL;
  gsize size = 0;

  if (status->st_size > LARGEST_SUMMED || !g_file_get_contents (path, &data, &size, NULL))
    return g_strdup_printf ("@%" G_GINT64_FORMAT, get_time (status));
  return g_compute_checksum_for_data (G_CHECKSUM_MD5, (const guchar *) data, size);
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
  g_hash_table_add (self->lines, make_line (size, ANY_MARK, blank + 1));
  if (line[strspn (line, "0123456789")] == '/')
    g_hash_table_add (self->lines, g_strdup (line));
  else
    g_hash_table_add (self->lines, make_line (size, SIZE_ALONE, blank + 1));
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

  g_autofree char *line = make_line (size, SIZE_ALONE, PROFPIPE_SUMMARY_NAME);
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
  self->lines = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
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

static gboolean
has_line (const ProfpipeManifest *self, guint64 size, const char *mark, const char *name)
{
  g_autofree char *line = make_line (size, mark, name);

  return g_hash_table_contains (self->lines, line);
}

gboolean
profpipe_manifest_resembles (const ProfpipeManifest *self, const char *name)
{
  g_autofree char *path = g_build_filename (self->folder, name, NULL);
  struct stat status;

  return strcmp (name, PROFPIPE_LOG_NAME) == 0 ||
         (profpipe_manifest_lists (self, name) && stat (path, &status) == 0 &&
          has_line (self, status.st_size, ANY_MARK, name));
}

/* Returns the file's line for a new log, or NULL if it is not as profpipe wrote it. */
static char *
recognise (const ProfpipeManifest *self, const char *name)
{
  g_autofree char *path = g_build_filename (self->folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname (path);
  struct stat status;

  if (!profpipe_manifest_lists (self, name) || lstat (path, &status) < 0 ||
      !S_ISREG (status.st_mode) ||
      (strchr (name, '/') != NULL && g_file_test (parent, G_FILE_TEST_IS_SYMLINK)))
    return NULL;

  g_autofree char *mark = make_mark (path, &status);
  if (has_line (self, status.st_size, mark, name) ||
      (get_time (&status) == self->log_time && has_line (self, status.st_size, LOG_TIME, name)) ||
      (get_time (&status) <= self->deadline && has_line (self, status.st_size, SIZE_ALONE, name)))
    return make_line (status.st_size, *mark == '@' ? LOG_TIME : mark, name);
  return NULL;
}

gboolean
profpipe_manifest_owns (const ProfpipeManifest *self, const char *name)
{
  if (strcmp (name, PROFPIPE_LOG_NAME) == 0)
    return self->owns_log;

  g_autofree char *line = recognise (self, name);
  return line != NULL || g_str_has_prefix (name, PROFPIPE_HIDDEN_PREFIX);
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
profpipe_manifest_note (ProfpipeManifest *self, const char *name, const char *path)
{
  struct stat status;

  if (stat (path, &status) < 0)
    return;

  g_autofree char *mark = make_mark (path, &status);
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

GStrv
profpipe_manifest_append_list (const ProfpipeManifest *self, GString *log)
{
  g_autoptr (GStrvBuilder) large = g_strv_builder_new ();

  g_string_append (log, LIST_HEADING);
  for (GTreeNode *node = g_tree_node_first (self->names); node; node = g_tree_node_next (node)) {
    g_autofree char *line = recognise (self, g_tree_node_key (node));

    if (line == NULL)
      continue;
    g_string_append_printf (log, "%s\n", line);
    if (g_str_has_prefix (strchr (line, '/') + 1, LOG_TIME))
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
