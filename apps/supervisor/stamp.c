/* SPDX-License-Identifier: Apache-2.0 */
#include "stamp.h"

#include <glib/gstdio.h>
#include <string.h>

#define STAMP_NAME ".profpipe-stamp"

/* A worker takes less private memory than its input has bytes, once those are unpacked. */
#define BASE_MEMORY (16 << 20)
#define PACKING_RATIO 15

struct AppStamp {
  const AppTask *task;
  char *path;
  GChecksum *input;
  guint64 unpacked_size;
};

static void
add_text (GChecksum *sum, const char *text)
{
  g_checksum_update (sum, (const guchar *) text, (gssize) strlen (text) + 1);
}

static void
add_number (GChecksum *sum, gint64 number)
{
  gint64 portable = GINT64_TO_LE (number);

  g_checksum_update (sum, (const guchar *) &portable, sizeof portable);
}

static void
add_status (GChecksum *sum, const GStatBuf *status)
{
  add_number (sum, status->st_size);
  add_number (sum, status->st_mtim.tv_sec);
  add_number (sum, status->st_mtim.tv_nsec);
}

/* A plugin may import the modules beside it. */
static void
add_python_files (GChecksum *sum, const char *plugin)
{
  g_autofree char *folder = g_path_get_dirname (plugin);
  g_auto (GStrv) paths = profpipe_list_folder (folder, ".*\\.py");
  GStatBuf status;

  for (char **path = paths; *path != NULL; path++)
    if (g_stat (*path, &status) == 0)
      add_status (sum, &status);
}

char *
app_stamp_mark_program (ProfpipeRegistry *registry)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);
  g_auto (GStrv) names = profpipe_registry_list_stages (registry);

  add_text (sum, PROFPIPE_VERSION);
  for (char **name = names; *name != NULL; name++) {
    const char *module = NULL;
    g_autoptr (ProfpipeDescription) description =
        profpipe_registry_describe (registry, *name, NULL, &module, NULL);
    GStatBuf status;

    if (description != NULL && module != NULL && g_stat (module, &status) == 0)
      add_status (sum, &status);
    if (description != NULL && module != NULL && g_str_has_suffix (module, ".py"))
      add_python_files (sum, module);
  }
  return g_strdup (g_checksum_get_string (sum));
}

/* `visited` holds the real paths of the folders that are done with or to be passed over. */
static void
survey (AppStamp *self, const char *path, GHashTable *visited)
{
  GStatBuf status;

  if (g_stat (path, &status) < 0)
    return;
  if (!S_ISDIR (status.st_mode)) {
    /* The scratch folder has a new name in every run. */
    const char *root =
        self->task->archive != NULL ? profpipe_archive_get_root (self->task->archive) : "";

    add_text (self->input, path + (g_str_has_prefix (path, root) ? strlen (root) : 0));
    add_status (self->input, &status);
    self->unpacked_size += status.st_size * (g_str_has_suffix (path, "gz") ? PACKING_RATIO : 1);
    return;
  }

  char *real = realpath (path, NULL);
  if (real == NULL || !g_hash_table_add (visited, real))
    return;

  g_auto (GStrv) children = profpipe_list_folder (path, "(?s).*");
  for (char **child = children; *child != NULL; child++)
    survey (self, *child, visited);
}

AppStamp *
app_stamp_new (const AppTask *task, const char *program_mark)
{
  g_autoptr (GHashTable) visited = g_hash_table_new_full (g_str_hash, g_str_equal, free, NULL);
  g_autofree char *output = realpath (task->output, NULL);
  AppStamp *self = g_new0 (AppStamp, 1);
  GStatBuf status;

  self->task = task;
  self->path = g_build_filename (task->output, STAMP_NAME, NULL);
  self->input = g_checksum_new (G_CHECKSUM_SHA256);
  add_text (self->input, program_mark);
  add_text (self->input, task->pipeline);
  if (task->archive != NULL && g_stat (profpipe_archive_get_path (task->archive), &status) == 0) {
    add_text (self->input, profpipe_archive_get_path (task->archive));
    add_status (self->input, &status);
  }
  if (output != NULL && !g_str_equal (output, task->capture))
    g_hash_table_add (visited, g_steal_pointer (&output));
  survey (self, task->capture, visited);
  for (const char *const *path =
           task->planned != NULL ? profpipe_task_list_companions (task->planned) : NULL;
       path != NULL && *path != NULL; path++)
    survey (self, *path, visited);
  return self;
}

void
app_stamp_free (AppStamp *self)
{
  g_checksum_free (self->input);
  g_free (self->path);
  g_free (self);
}

guint64
app_stamp_estimate_memory (const AppStamp *self)
{
  return BASE_MEMORY + self->unpacked_size;
}

static char *
read_result (const AppStamp *self, const char *name)
{
  g_autofree char *path = g_build_filename (self->task->output, name, NULL);
  char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? text : NULL;
}

/* Steps through a list in summary.json. */
static const char *
next_entry (const char *list, gsize list_length, gsize *position, gsize *length)
{
  return profpipe_json_next (list, list_length, position, NULL, NULL, length);
}

static char *
dup_member (const char *entry, gsize entry_length, const char *key)
{
  gsize length = 0;
  const char *value = *entry == '{' ? profpipe_json_find (entry, entry_length, key, &length) : NULL;

  return value != NULL ? profpipe_json_dup_text (value, length) : g_strdup ("");
}

/* The stamp for the results as they are now, less the exit code. NULL if some are missing. */
static char *
describe_results (const AppStamp *self, const char *summary)
{
  g_autoptr (GChecksum) sum = g_checksum_copy (self->input);
  g_autofree char *log = read_result (self, "profpipe.log");
  gsize size = 0, files_length = 0, position = 0, length = 0;
  const char *file = NULL;

  if (log == NULL || summary == NULL || *summary != '{' ||
      !profpipe_json_check (summary, strlen (summary), &size, NULL))
    return NULL;
  add_text (sum, log);
  add_text (sum, summary);

  const char *files = profpipe_json_find (summary, size, "files", &files_length);
  while ((file = next_entry (files, files_length, &position, &length)) != NULL) {
    g_autofree char *name = dup_member (file, length, "name");
    g_autofree char *path = g_build_filename (self->task->output, name, NULL);
    GStatBuf status;

    if (g_stat (path, &status) < 0)
      return NULL;
    add_number (sum, status.st_size);
  }
  return g_strdup_printf ("%s exit ", g_checksum_get_string (sum));
}

static void
tell_damage (const char *summary, void (*tell) (const char *line, gpointer data), gpointer data)
{
  gsize health_length = 0, position = 0, length = 0;
  const char *health = profpipe_json_find (summary, strlen (summary), "health", &health_length);
  const char *entry = NULL;

  while ((entry = next_entry (health, health_length, &position, &length)) != NULL) {
    g_autofree char *severity = dup_member (entry, length, "severity");

    if (!g_str_equal (severity, "damage"))
      continue;

    g_autofree char *stage = dup_member (entry, length, "stage");
    g_autofree char *file = dup_member (entry, length, "file");
    g_autofree char *problem = dup_member (entry, length, "problem");
    g_autofree char *line = app_event_format_report (stage, severity, file, problem);

    tell (line, data);
  }
}

char *
app_stamp_resume (const AppStamp *self, void (*tell) (const char *line, gpointer data),
                  gpointer data)
{
  g_autofree char *found = read_result (self, STAMP_NAME);
  g_autofree char *summary = found != NULL ? read_result (self, "summary.json") : NULL;
  g_autofree char *expected = summary != NULL ? describe_results (self, summary) : NULL;

  if (expected == NULL || !g_str_has_prefix (found, expected))
    return NULL;

  char code = found[strlen (expected)];
  if (code != '0' + PROFPIPE_EXIT_OK && code != '0' + PROFPIPE_EXIT_DAMAGED)
    return NULL;
  tell_damage (summary, tell, data);
  return g_strdup_printf ("{\"event\":\"end\",\"exit\":%c,\"unchanged\":true}", code);
}

void
app_stamp_remove (const AppStamp *self)
{
  g_unlink (self->path);
}

/* A stamp that cannot be written only costs a rerun its shortcut. */
void
app_stamp_write (const AppStamp *self)
{
  if (self->task->exit != PROFPIPE_EXIT_OK && self->task->exit != PROFPIPE_EXIT_DAMAGED)
    return;

  g_autofree char *summary = read_result (self, "summary.json");
  g_autofree char *results = describe_results (self, summary);
  if (results == NULL)
    return;

  g_autofree char *text = g_strdup_printf ("%s%d\n", results, self->task->exit);
  if (!g_file_set_contents_full (self->path, text, -1, G_FILE_SET_CONTENTS_NONE, 0640, NULL))
    app_stamp_remove (self);
}

static void
keep_line (const char *line, gpointer lines)
{
  g_ptr_array_add (lines, g_strdup (line));
}

/* What cannot be removed, the task's run tells of. */
GPtrArray *
app_stamp_keep_or_remove (const AppTask *task, const char *program_mark)
{
  if (task->output == NULL || !g_file_test (task->output, G_FILE_TEST_IS_DIR))
    return NULL;

  g_autoptr (GPtrArray) events = g_ptr_array_new_with_free_func (g_free);
  AppStamp *self = program_mark != NULL ? app_stamp_new (task, program_mark) : NULL;
  char *end = self != NULL ? app_stamp_resume (self, keep_line, events) : NULL;

  g_clear_pointer (&self, app_stamp_free);
  if (end == NULL) {
    profpipe_remove_results (task->output, NULL);
    return NULL;
  }
  g_ptr_array_add (events, end);
  return g_steal_pointer (&events);
}
