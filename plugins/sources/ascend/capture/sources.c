/* SPDX-License-Identifier: Apache-2.0 */
/* Finds a capture's databases and results, and picks the first source that is whole of: the text
 * export, the databases, the vendor's results and the raw data. */
#include "capture.h"

#include "database/database.h"
#include "export/export.h"
#include "raw/raw.h"

#include <string.h>

#define DATABASE_PATTERN ".*\\.db(\\.gz)?"

typedef struct {
  AscendCapture *capture;
  GPtrArray *paths;
  gboolean are_whole, are_open;
} Databases;

gboolean
ascend_holds_results (const char *folder)
{
  return ascend_folder_holds (folder, "(trace_view\\.json|kernel_details\\.csv)(\\.gz)?");
}

static gboolean
holds_text_summaries (const char *folder)
{
  return ascend_folder_holds (folder, "step_trace_time\\.csv(\\.gz)?");
}

gboolean
ascend_holds_analysis (const char *folder)
{
  return ascend_holds_results (folder) || holds_text_summaries (folder) ||
         ascend_folder_holds (folder, "(analysis|ascend_\\w+|msprof_\\d+)\\.db(\\.gz)?");
}

static void
learn (Databases *self, const char *path, const AscendDatabaseFacts *facts)
{
  AscendCapture *capture = self->capture;

  if (facts->has_torch && capture->host_database == NULL)
    capture->host_database = g_strdup (path);
  if (facts->has_device)
    g_ptr_array_add (self->paths, g_strdup (path));
  self->are_whole &= facts->is_whole;
  self->are_open |= facts->is_open;
  if (capture->rank < 0)
    capture->rank = facts->rank;
  if (capture->device < 0)
    capture->device = facts->device;
  if (capture->metadata == NULL && facts->metadata != NULL)
    capture->metadata = json_object_ref (facts->metadata);
}

static void
look_at_file (Databases *self, const char *path)
{
  g_auto (AscendDatabaseFacts) facts = ascend_database_identify (path);

  if (facts.has_device || facts.has_torch)
    learn (self, path, &facts);
  else if (facts.has_summaries)
    self->capture->summaries = g_strdup (path);
}

/* Each export by msprof leaves a file, and the newest has the last name. Any other folder with
 * several holds several captures. Returns whether it has one. */
static gboolean
look_in_folder (Databases *self, const char *folder, gboolean takes_last)
{
  g_auto (GStrv) paths = profpipe_list_folder (folder, DATABASE_PATTERN);
  g_auto (AscendDatabaseFacts) last = { 0 };
  const char *chosen = NULL;

  for (char **path = paths; *path != NULL; path++) {
    AscendDatabaseFacts facts = ascend_database_identify (*path);

    if (!facts.has_device && !facts.has_torch) {
      if (facts.has_summaries && self->capture->summaries == NULL)
        self->capture->summaries = g_strdup (*path);
      ascend_database_facts_clear (&facts);
      continue;
    }
    ascend_database_facts_clear (&last);
    last = facts;
    if (chosen != NULL && !takes_last)
      return FALSE;
    chosen = *path;
  }
  if (chosen != NULL)
    learn (self, chosen, &last);
  return chosen != NULL;
}

static void
find_databases (Databases *self, const char *results)
{
  const AscendCapture *capture = self->capture;

  if (capture->single_file != NULL) {
    look_at_file (self, capture->single_file);
    return;
  }
  /* A framework moves msprof's file to its results. */
  if (look_in_folder (self, results, TRUE) && self->paths->len > 0)
    return;
  for (char **profile = capture->profiles; *profile != NULL; profile++) {
    g_autofree char *export = g_build_filename (*profile, ASCEND_EXPORT_FOLDER, NULL);

    if (!look_in_folder (self, *profile, TRUE))
      look_in_folder (self, export, TRUE);
  }
  if (capture->profiles[0] == NULL && capture->host_database == NULL)
    look_in_folder (self, capture->root, FALSE);
}

static guint
count_profiles (const AscendCapture *self, gboolean (*test) (const char *))
{
  guint count = 0;

  for (char **profile = self->profiles; *profile != NULL; profile++)
    count += test (*profile) ? 1 : 0;
  return count;
}

gboolean
ascend_capture_can_read_device (const AscendCapture *self)
{
  g_autofree char *msprof = self->profiles[0] != NULL ? ascend_find_msprof () : NULL;

  return self->databases[0] != NULL || msprof != NULL ||
         count_profiles (self, ascend_export_exists) + count_profiles (self, ascend_raw_exists) > 0;
}

static gboolean
written_by_profpipe (ProfpipeContext *context, const char *folder)
{
  g_autoptr (JsonObject) summary = ascend_json_read (context, folder, "summary.json", FALSE);

  return g_strcmp0 (ascend_json_get_text (summary, "generator"), "profpipe") == 0 ||
         ascend_folder_holds (folder, "profpipe\\.log");
}

static gboolean
has_whole_database (const AscendCapture *self, const Databases *databases)
{
  return self->databases[0] != NULL && databases->are_whole &&
         (self->host_database != NULL || databases->paths->len >= g_strv_length (self->profiles));
}

/* The vendor's results were made of the export, and lack what it lacks. */
static AscendSource
choose_second_source (const AscendCapture *self, const Databases *databases)
{
  guint n_profiles = g_strv_length (self->profiles);

  if (self->source != ASCEND_SOURCE_EXPORT || self->source_is_chosen || !self->has_npu ||
      self->results != NULL || n_profiles == 0)
    return ASCEND_SOURCE_AUTO;
  if (has_whole_database (self, databases))
    return ASCEND_SOURCE_DATABASE;
  return count_profiles (self, ascend_raw_exists) == n_profiles ? ASCEND_SOURCE_RAW
                                                                : ASCEND_SOURCE_AUTO;
}

/* The vendors delete the export once they have analysed it, and users delete more. `results` is
 * NULL if there are none. */
static AscendSource
choose_source (const AscendCapture *self, const Databases *databases, const char *results)
{
  guint n_profiles = g_strv_length (self->profiles);
  guint n_exports = count_profiles (self, ascend_export_exists);
  gboolean has_database = self->databases[0] != NULL;
  gboolean has_raw = n_profiles > 0 && count_profiles (self, ascend_raw_exists) == n_profiles;
  gboolean has_host = self->framework_folder != NULL || self->host_database != NULL;

  if (!self->has_npu)
    return has_host || results == NULL ? ASCEND_SOURCE_EXPORT : ASCEND_SOURCE_RESULTS;
  if (!has_host && self->has_cpu && ascend_folder_holds (results, "trace_view\\.json(\\.gz)?"))
    return ASCEND_SOURCE_RESULTS;
  if (n_exports > 0 &&
      (!(has_database || has_raw) || count_profiles (self, ascend_export_is_whole) == n_profiles))
    return ASCEND_SOURCE_EXPORT;
  if (has_whole_database (self, databases))
    return ASCEND_SOURCE_DATABASE;
  if (results != NULL && n_exports == 0)
    return ASCEND_SOURCE_RESULTS;
  if (has_raw && n_exports == 0)
    return ASCEND_SOURCE_RAW;
  /* Nothing is whole, unless the raw data is; its reader falls back on the export. */
  if (n_exports > 0)
    return has_raw ? ASCEND_SOURCE_RAW : ASCEND_SOURCE_EXPORT;
  return has_database     ? ASCEND_SOURCE_DATABASE
         : n_profiles > 0 ? ASCEND_SOURCE_RAW
                          : ASCEND_SOURCE_EXPORT;
}

static void
find_summaries (AscendCapture *self, const Databases *databases, const char *results)
{
  gboolean has_events = self->results != NULL || self->profiles[0] != NULL ||
                        self->framework_folder != NULL || databases->are_open ||
                        ascend_holds_results (results);

  self->summaries_only = !has_events && (self->summaries != NULL || holds_text_summaries (results));
  if (self->summaries_only)
    self->results =
        self->summaries != NULL ? g_path_get_dirname (self->summaries) : g_strdup (results);
}

void
ascend_capture_find_sources (AscendCapture *self, ProfpipeContext *context, AscendSource wanted)
{
  g_autofree char *results = g_build_filename (self->root, ASCEND_RESULT_FOLDER, NULL);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  Databases databases = { self, paths, .are_whole = TRUE };

  find_databases (&databases, results);
  self->databases = g_strdupv ((char **) paths->pdata);

  /* Our own results add nothing to the data beside them, and may be in the making. */
  gboolean has_data = self->profiles[0] != NULL || self->framework_folder != NULL || paths->len > 0;
  const char *usable = self->results;
  if (usable == NULL && ascend_holds_results (results) &&
      !(has_data && written_by_profpipe (context, results)))
    usable = results;

  if (holds_text_summaries (results) && !written_by_profpipe (context, results))
    self->analysed = g_strdup (results);
  self->source_is_chosen = wanted != ASCEND_SOURCE_AUTO;
  self->source = self->source_is_chosen ? wanted : choose_source (self, &databases, usable);
  if (self->source == ASCEND_SOURCE_RESULTS && self->results == NULL)
    self->results = g_strdup (usable);
  else if (self->source == ASCEND_SOURCE_DATABASE && paths->len > 0)
    g_clear_pointer (&self->results, g_free);
  self->second_source = choose_second_source (self, &databases);
  find_summaries (self, &databases, results);
  if (self->host_database != NULL && self->framework != ASCEND_FRAMEWORK_TORCH) {
    self->framework = ASCEND_FRAMEWORK_TORCH;
    self->version = TORCH_NPU_7_1;
  }
}
