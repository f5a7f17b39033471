/* SPDX-License-Identifier: Apache-2.0 */
/* Finds the parts of a capture by their content. Users rename and copy folders freely. */
#include "capture.h"

#include "torch-fields.h"

#include "export/export.h"

#include <string.h>

#define INFO_PATTERN "profiler_info(_\\d+)?\\.json"
#define SIDE_PATTERN                                                                               \
  "(cpu_op_execute_timestamp|pipeline_profiling|minddata_cpu_utilization|device_queue_profiling|"  \
  "dataset_iterator_profiling)_.*"

G_DEFINE_FINAL_TYPE (AscendCapture, ascend_capture, G_TYPE_OBJECT)

gboolean
ascend_folder_holds (const char *folder, const char *pattern)
{
  g_auto (GStrv) paths = profpipe_list_folder (folder, pattern);

  return paths[0] != NULL;
}

static char *
find_folder (const char *parent, const char *name)
{
  g_autofree char *path = g_build_filename (parent, name, NULL);

  return g_file_test (path, G_FILE_TEST_IS_DIR) ? g_steal_pointer (&path) : NULL;
}

static gboolean
is_profile (const char *folder)
{
  g_autofree char *name = g_path_get_basename (folder);

  if (ascend_folder_holds (folder, ASCEND_EXPORT_FOLDER) ||
      (g_str_has_prefix (name, "PROF_") &&
       ascend_folder_holds (folder, "msprof_\\d+\\.db(\\.gz)?")))
    return TRUE;

  g_auto (GStrv) parts = profpipe_list_folder (folder, "host|device_\\d+");
  for (gsize i = 0; parts[i] != NULL; i++)
    if (g_str_has_prefix (name, "PROF_") ||
        ascend_folder_holds (parts[i],
                             "(info\\.json|start_info|host_start\\.log)(\\.\\d+)?|timeline"))
      return TRUE;
  return FALSE;
}

/* Before 2.5, all ranks of a MindSpore job on one host share a folder. */
static gboolean
belongs_to_rank (const AscendCapture *self, ProfpipeContext *context, const char *profile)
{
  g_autoptr (JsonObject) info = ascend_json_read (context, profile, "host/info.json", FALSE);
  g_autofree char *device =
      g_strdup_printf ("device_%d", self->device >= 0 ? self->device : self->rank % 8);
  gint64 rank = -1;

  if (ascend_json_get_decimal (info, "rank_id", 0, &rank) && rank >= 0)
    return rank == self->rank;
  return ascend_folder_holds (profile, device);
}

static GStrv
list_profiles (const char *root)
{
  g_autoptr (GStrvBuilder) profiles = g_strv_builder_new ();
  g_auto (GStrv) children = profpipe_list_folder (root, ".*");

  for (gsize i = 0; children[i] != NULL; i++)
    if (g_file_test (children[i], G_FILE_TEST_IS_DIR) && is_profile (children[i]))
      g_strv_builder_add (profiles, children[i]);
  return g_strv_builder_end (profiles);
}

static gboolean
repeats_earlier (GStrv profiles, gsize place)
{
  for (gsize i = 0; i < place; i++)
    if (ascend_export_is_copy (profiles[place], profiles[i]))
      return TRUE;
  return FALSE;
}

static void
find_profiles (AscendCapture *self, ProfpipeContext *context, const char *wanted)
{
  g_autoptr (GStrvBuilder) profiles = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) copies = g_strv_builder_new ();

  if (!self->is_session) {
    if (self->single_file == NULL && (is_profile (self->root) || ascend_export_exists (self->root)))
      g_strv_builder_add (profiles, self->root);
  } else {
    g_auto (GStrv) all = list_profiles (self->root);
    for (gsize i = 0; all[i] != NULL; i++)
      if (wanted != NULL ? g_str_equal (strrchr (all[i], '/') + 1, wanted)
                         : self->other_infos[0] == NULL || belongs_to_rank (self, context, all[i]))
        g_strv_builder_add (wanted == NULL && repeats_earlier (all, i) ? copies : profiles, all[i]);
  }
  self->profiles = g_strv_builder_end (profiles);
  self->copies = g_strv_builder_end (copies);

  if (self->profiles[0] == NULL)
    return;

  g_auto (GStrv) devices = profpipe_list_folder (self->profiles[0], "device_\\d{1,4}");
  int first =
      devices[0] != NULL ? (int) g_ascii_strtoll (strrchr (devices[0], '_') + 1, NULL, 10) : -1;
  if (self->device < 0)
    self->device = first;
  if (g_strv_length (devices) == 1 && self->profiles[1] == NULL)
    self->physical_device = first;
}

static void
choose_info (AscendCapture *self, const char *folder, const char *wanted)
{
  g_auto (GStrv) infos =
      folder != NULL ? profpipe_list_folder (folder, INFO_PATTERN) : g_new0 (char *, 1);
  g_autoptr (GStrvBuilder) others = g_strv_builder_new ();

  self->rank_is_chosen = wanted != NULL;
  self->info_path = g_strdup (wanted != NULL ? wanted : infos[0]);
  for (gsize i = 0; infos[i] != NULL; i++)
    if (!g_str_equal (infos[i], self->info_path))
      g_strv_builder_add (others, infos[i]);
  self->other_infos = g_strv_builder_end (others);
}

static void
find_session (AscendCapture *self, const char *wanted_info)
{
  g_autofree char *results = find_folder (self->root, ASCEND_RESULT_FOLDER);

  choose_info (self, self->root, wanted_info);
  self->framework_folder = find_folder (self->root, "FRAMEWORK");
  self->side_folder = g_strdup (
      ascend_folder_holds (self->root, SIDE_PATTERN) ? self->root : self->framework_folder);
  /* Without a sign of a framework, each PROF_* folder is a capture of its own. */
  gboolean named =
      g_str_has_suffix (self->root, "_ascend_ms") || g_str_has_suffix (self->root, "_ascend_pt");
  self->is_session =
      self->info_path != NULL || self->framework_folder != NULL || ascend_holds_analysis (results);
  if (self->is_session || (!named && self->side_folder == NULL))
    return;

  g_auto (GStrv) profiles = list_profiles (self->root);
  self->is_session = profiles[0] != NULL;
}

/* The folder of results, or a database in it, has its options one folder up. */
static void
find_outer_info (AscendCapture *self)
{
  gboolean is_database = self->single_file != NULL && g_str_has_suffix (self->root, ".db");
  g_autofree char *folder = is_database ? g_path_get_dirname (self->root) : g_strdup (self->root);
  g_autofree char *parent = g_path_get_dirname (folder);

  if (!g_str_has_suffix (folder, "/" ASCEND_RESULT_FOLDER) || !ascend_holds_analysis (folder))
    return;
  g_strfreev (self->other_infos);
  choose_info (self, parent, NULL);
}

static AscendCapture *
look (ProfpipeContext *context, AscendSource source, const char *profile)
{
  AscendCapture *self = g_object_new (ASCEND_TYPE_CAPTURE, NULL);
  const char *path = profpipe_context_get_capture (context);
  g_autofree char *name = g_path_get_basename (path);

  if (g_file_test (path, G_FILE_TEST_IS_DIR)) {
    /* The framework's records mean little without the clock and the options beside them. */
    self->root = g_str_equal (name, "FRAMEWORK") ? g_path_get_dirname (path) : g_strdup (path);
    find_session (self, NULL);
  } else if (g_str_has_prefix (name, "profiler_info") &&
             g_regex_match_simple ("^" INFO_PATTERN "$", name, G_REGEX_RAW, 0)) {
    self->root = g_path_get_dirname (path);
    find_session (self, path);
  } else {
    self->root = g_strdup (path);
    self->single_file = g_strdup (path);
    choose_info (self, NULL, NULL);
  }

  gboolean is_results = self->framework_folder == NULL && ascend_holds_results (self->root) &&
                        !ascend_export_exists (self->root);
  if (is_results)
    self->results = g_strdup (self->root);
  if (self->info_path == NULL)
    find_outer_info (self);
  ascend_capture_read_info (self, context);
  find_profiles (self, context, profile);
  ascend_capture_find_sources (self, context, source);
  return self;
}

AscendCapture *
ascend_capture_new (ProfpipeContext *context)
{
  return look (context, ASCEND_SOURCE_AUTO, NULL);
}

AscendCapture *
ascend_capture_new_choosing (ProfpipeContext *context, AscendSource source, const char *profile)
{
  AscendCapture *self = look (context, source, profile);

  ascend_capture_pass_partial_export (self);
  return self;
}

static AscendCapture *
find_product (ProfpipeContext *context, const char *product)
{
  g_autoptr (GPtrArray) found = profpipe_context_list (context, product);

  return found->len > 0 && ASCEND_IS_CAPTURE (found->pdata[0]) ? g_object_ref (found->pdata[0])
                                                               : NULL;
}

AscendCapture *
ascend_capture_obtain_as_found (ProfpipeContext *context)
{
  AscendCapture *found = find_product (context, ASCEND_PRODUCT_CAPTURE);

  return found != NULL ? found : ascend_capture_new_choosing (context, ASCEND_SOURCE_AUTO, NULL);
}

AscendCapture *
ascend_capture_obtain (ProfpipeContext *context)
{
  AscendCapture *chosen = find_product (context, ASCEND_PRODUCT_CHOICE);

  return chosen != NULL ? chosen : ascend_capture_obtain_as_found (context);
}

void
ascend_capture_want (ProfpipeDescription *description)
{
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_CAPTURE);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_CHOICE);
}

static void
ascend_capture_finalize (GObject *object)
{
  AscendCapture *self = ASCEND_CAPTURE (object);

  g_strfreev (self->databases);
  g_free (self->host_database);
  g_free (self->summaries);
  g_clear_pointer (&self->metadata, json_object_unref);
  g_free (self->root);
  g_free (self->framework_folder);
  g_free (self->side_folder);
  g_strfreev (self->profiles);
  g_strfreev (self->copies);
  g_free (self->results);
  g_free (self->analysed);
  g_free (self->single_file);
  g_free (self->info_path);
  g_strfreev (self->other_infos);
  json_object_unref (self->info);
  g_clear_error (&self->info_error);
  G_OBJECT_CLASS (ascend_capture_parent_class)->finalize (object);
}

static void
ascend_capture_class_init (AscendCaptureClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ascend_capture_finalize;
}

static void
ascend_capture_init (AscendCapture *self)
{
  self->physical_device = -1;
}

void
ascend_capture_suggest_output (const AscendCapture *self, ProfpipeContext *context)
{
  g_autofree char *folder = g_build_filename (self->root, ASCEND_RESULT_FOLDER, NULL);

  /* Once the export is gone, our earlier results hold the last copy of the device's events. */
  if (ascend_folder_holds (folder, "kernel_details\\.csv") &&
      !ascend_capture_can_read_device (self))
    return;
  if (self->is_session && self->results == NULL && self->other_infos[0] == NULL)
    profpipe_context_suggest_output (context, folder);
}

void
ascend_capture_describe_segment (const AscendCapture *self, ProfpipeSegment *segment)
{
  g_autofree char *rank = g_strdup_printf ("%d", self->rank);
  g_autofree char *size = NULL;
  gint64 value = 0;

  profpipe_segment_set_text_reader (segment, ascend_read_text_field);
  torch_tie_fields (segment);
  profpipe_segment_set_attribute (segment, "quoted-times", "true");
  if (self->rank >= 0)
    profpipe_segment_set_attribute (segment, "rank", rank);
  if (ascend_json_get_decimal (self->info, "rank_size", 0, &value)) {
    size = g_strdup_printf ("%" G_GINT64_FORMAT, value);
    profpipe_segment_set_attribute (segment, "world-size", size);
  }
}
