/* SPDX-License-Identifier: Apache-2.0 */
/* Finds and reads the files of MindSpore's data loader. */
#include "minddata.h"

#include <string.h>

#define PIPELINE_FILE "pipeline_profiling_(%s)\\.json"
#define CPU_FILE "minddata_cpu_utilization_(%s)\\.json"
#define QUEUE_FILE "device_queue_profiling_(%s)\\.txt"
#define ITERATOR_FILE "dataset_iterator_profiling_(%s)\\.txt"
#define SUMMARY_FILE "minddata_pipeline_summary_(%s)\\.json"
#define TRACE_FILE "(?:device_queue|dataset_iterator)_profiling_(%s)\\.txt"
#define REPORT_FILE "minddata_pipeline_(?:raw|summary)_(%s)\\.(?:csv|json)"
#define ANY_NUMBER "\\d+"

typedef struct {
  GObject parent;
} MinddataParser;

typedef gboolean (*ReadFunc) (MinddataProfile *self, JsonNode *root, GError **error);

/* The files of one data loader share a number. */
typedef struct {
  char *folder;
  GPtrArray *numbers;
  gboolean alone; /* no other loader's files are in the folder */
  gboolean from_report, beside_timeline;
} Files;

static void
files_clear (Files *files)
{
  g_free (files->folder);
  g_ptr_array_unref (files->numbers);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Files, files_clear)

static char *
make_pattern (const char *kind, const char *number)
{
  GString *pattern = g_string_new (kind);

  g_string_replace (pattern, "%s", number, 1);
  g_string_append (pattern, "(?:\\.gz)?");
  return g_string_free (pattern, FALSE);
}

static GStrv
list_files (const char *folder, const char *kind, const char *number)
{
  g_autofree char *pattern = make_pattern (kind, number);

  return profpipe_list_folder (folder, pattern);
}

static char *
get_number (const char *path)
{
  const char *digits = strrchr (path, '_') + 1;

  return g_strndup (digits, strspn (digits, "0123456789"));
}

/* Takes the numbers of the files of one kind, unless an earlier search has found some. */
static void
search (Files *files, const AscendCapture *capture, const char *folder, const char *kind)
{
  if (files->folder != NULL || folder == NULL)
    return;

  g_auto (GStrv) paths = list_files (folder, kind, ANY_NUMBER);
  g_autofree char *rank = g_strdup_printf ("%d", capture->rank);

  for (gsize i = 0; paths[i] != NULL; i++) {
    g_autofree char *number = get_number (paths[i]);
    gboolean wanted = capture->single_file != NULL
                          ? g_str_equal (paths[i], capture->single_file)
                          : capture->other_infos[0] == NULL || g_str_equal (number, rank);

    if (wanted && !g_ptr_array_find_with_equal_func (files->numbers, number, g_str_equal, NULL))
      g_ptr_array_add (files->numbers, g_steal_pointer (&number));
  }
  if (files->numbers->len > 0) {
    files->folder = g_strdup (folder);
    files->alone = g_strv_length (paths) == 1 && capture->other_infos[0] == NULL;
  }
}

/* Raw files come first even beside MindSpore's reports, which often name the wrong bottleneck. */
static Files
find_files (const AscendCapture *capture)
{
  Files files = { .numbers = g_ptr_array_new_with_free_func (g_free) };
  g_autofree char *root = capture->single_file != NULL ? g_path_get_dirname (capture->single_file)
                                                       : g_strdup (capture->root);

  /* A search asks this of every file, and must not list the folder for each. */
  if (capture->single_file != NULL &&
      strstr (capture->single_file + strlen (root), "_profiling_") == NULL)
    return files;
  files.beside_timeline = capture->profiles[0] != NULL ||
                          ascend_folder_holds (capture->framework_folder, ASCEND_MINDSPORE_RANGES);
  search (&files, capture, capture->framework_folder, PIPELINE_FILE);
  search (&files, capture, root, PIPELINE_FILE);
  if (files.folder == NULL) {
    search (&files, capture, capture->results, REPORT_FILE);
    files.from_report = files.folder != NULL;
  }
  search (&files, capture, capture->framework_folder, TRACE_FILE);
  search (&files, capture, root, TRACE_FILE);
  return files;
}

static char *
find_file (const Files *files, const char *kind, const char *number)
{
  g_auto (GStrv) own = list_files (files->folder, kind, number);
  g_auto (GStrv) all = list_files (files->folder, kind, ANY_NUMBER);

  if (own[0] == NULL && files->alone && g_strv_length (all) == 1)
    return g_strdup (all[0]);
  return g_strdup (own[0]);
}

static gboolean
read_json (MinddataProfile *profile, ProfpipeContext *context, const char *path, ReadFunc read,
           GError **error)
{
  g_autoptr (JsonNode) root = profpipe_context_read_json (context, path, error);

  if (root == NULL)
    return FALSE;
  if (read (profile, root, error))
    return TRUE;
  g_prefix_error (error, "%s: ", path);
  return FALSE;
}

static void
read_cpu (MinddataProfile *profile, ProfpipeContext *context, const Files *files)
{
  g_autofree char *path = find_file (files, CPU_FILE, profile->number);
  g_autoptr (GError) error = NULL;

  if (path == NULL)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, files->folder,
                             "there is no minddata_cpu_utilization_%s.json, so the MindData "
                             "summary has no CPU figures and names no bottleneck",
                             profile->number);
  else if (!read_json (profile, context, path, minddata_read_cpu, &error))
    ascend_tell_loss (context, path, error, "the CPU figures are lost");
  else if (profile->cpu == MINDDATA_CPU_MISMATCHED)
    profpipe_context_report_literal (context, PROFPIPE_SEVERITY_GAP, path,
                                     "it does not list the pipeline's operators, so the MindData "
                                     "summary has no findings");
}

static gboolean
read_trace (MinddataProfile *profile, ProfpipeContext *context, const Files *files,
            gboolean is_iterator)
{
  g_autofree char *path =
      find_file (files, is_iterator ? ITERATOR_FILE : QUEUE_FILE, profile->number);
  g_autoptr (GError) error = NULL;

  if (path == NULL)
    return FALSE;
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_TEXT, &error);
  if (input == NULL)
    ascend_tell_loss (context, path, error, "the batch times are lost");
  return input != NULL && minddata_read_batches (profile, input, is_iterator);
}

static gboolean
is_cut (ProfpipeContext *context, const char *path)
{
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_TEXT, NULL);
  gsize size = 0, used = 0;
  const char *data = input != NULL ? profpipe_input_get_data (input, &size) : NULL;

  return size > 0 && !profpipe_json_check (data, size, &used, NULL) && used == size;
}

/* A part of the tree would name the wrong bottleneck, so a bad pipeline file gives nothing. That is
 * an error, unless other ranks remain, or the file is one of a larger capture's and merely cut. */
static gboolean
read_pipeline (MinddataProfile *profile, ProfpipeContext *context, const Files *files,
               const char *path, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (read_json (profile, context, path, minddata_read_pipeline, &failure)) {
    read_cpu (profile, context, files);
    return TRUE;
  }
  if (files->numbers->len == 1 && !(files->beside_timeline && is_cut (context, path))) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  g_ptr_array_set_size (profile->operators, 0);
  ascend_tell_loss (context, path, failure, "the data loader's stages are lost");
  return TRUE;
}

static gboolean
read_raw_files (MinddataProfile *profile, ProfpipeContext *context, const Files *files,
                GError **error)
{
  g_autofree char *path = find_file (files, PIPELINE_FILE, profile->number);

  if (path == NULL)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, files->folder,
                             "there is no pipeline_profiling_%s.json, so only the batch times of "
                             "the data loader are known",
                             profile->number);
  else if (!read_pipeline (profile, context, files, path, error))
    return FALSE;

  if (!read_trace (profile, context, files, FALSE) && !read_trace (profile, context, files, TRUE))
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, files->folder,
                             "neither device_queue_profiling_%s.txt nor "
                             "dataset_iterator_profiling_%s.txt has a record, so the MindData "
                             "summary has no batch times",
                             profile->number, profile->number);
  return TRUE;
}

static void
read_report (MinddataProfile *profile, ProfpipeContext *context, const Files *files)
{
  g_autofree char *path = find_file (files, SUMMARY_FILE, profile->number);
  g_autoptr (GError) error = NULL;

  profile->from_report = TRUE;
  if (path == NULL || read_json (profile, context, path, minddata_read_summary, &error))
    return;
  g_ptr_array_set_size (profile->operators, 0);
  ascend_tell_loss (context, path, error, "the data loader's stages are lost");
}

static char *
format_figure (double value)
{
  GString *text = g_string_new (NULL);

  if (value >= 0)
    profpipe_append_double (text, value);
  return g_string_free (text, FALSE);
}

static void
add_stages (ProfpipeTable *table, const MinddataProfile *profile, gboolean tell_number)
{
  for (guint i = 0; i < profile->operators->len; i++) {
    const MinddataOperator *op = profile->operators->pdata[i];
    g_autofree char *name =
        g_strconcat (op->label, tell_number ? " of rank " : NULL, profile->number, NULL);
    g_autofree char *workers = g_strdup_printf ("%" G_GINT64_FORMAT, op->workers);
    g_autofree char *cpu = format_figure (op->cpu_per_worker);
    g_autofree char *fill = format_figure (op->fill_percent);

    profpipe_table_add_row (table, (const char *[]){ name, op->workers >= 0 ? workers : "", cpu,
                                                     fill, op == profile->bottleneck ? "1" : "0",
                                                     op->advice->str, NULL });
  }
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_obtain_as_found (context);
  g_auto (Files) files = find_files (capture);
  g_autoptr (ProfpipeTable) stages = profpipe_table_new_known (PROFPIPE_TABLE_INPUT_STAGES);

  if (files.folder != NULL && !ascend_capture_check_one_rank (capture, error))
    return FALSE;
  if (files.folder == NULL)
    return ascend_skip (error, "no pipeline_profiling_*.json of MindSpore's data loader was found");
  for (guint i = 0; i < files.numbers->len; i++) {
    g_autoptr (MinddataProfile) profile = minddata_profile_new (files.numbers->pdata[i]);

    if (files.from_report)
      read_report (profile, context, &files);
    else if (!read_raw_files (profile, context, &files, error))
      return FALSE;
    if (profile->cpu != MINDDATA_CPU_MISMATCHED)
      minddata_apply_rules (profile);
    add_stages (stages, profile, files.numbers->len > 1);
    profpipe_context_add (context, MINDDATA_PRODUCT, profile);
  }
  if (profpipe_table_get_n_rows (stages) > 0)
    profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, stages);
  return TRUE;
}

static ProfpipeConfidence
probe (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_new (context);
  g_auto (Files) files = find_files (capture);

  return files.folder != NULL ? PROFPIPE_CONFIDENCE_LIKELY : PROFPIPE_CONFIDENCE_NONE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description,
                                    "Reads the profile of MindSpore's data loader, and judges it");
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_CAPTURE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, MINDDATA_PRODUCT);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TABLES);
}

PROFPIPE_DEFINE_PARSER (MinddataParser, minddata_parser, NULL, describe, probe, parse)
