/* SPDX-License-Identifier: Apache-2.0 */
/* Finds which files make one capture. Content tells what a file is; its name tells its run. */
#include "layout.h"

#include <string.h>

#include "status.h"

enum {
  DEEPEST_FOLDER = 3, /* OUT/pmc_1/HOST/ */
};

static const char looked_for[] =
    "looked for a kernel, API, copy or counter trace of rocprof or rocprofv3 (CSV, JSON or "
    "database), a HIP runtime log, and an AQL queue dump";

typedef struct {
  GRegex *prefixed, *v2, *stem, *workload, *pass;
  RocmLayout *layout;
  GPtrArray *passes; /* for each run, its pmc_N folder or "" */
  RocmFile *refused; /* the first of ROCm's files that gives no results */
  char *conflict;    /* what shows that the folder is more than one capture */
} Search;

static void
search_init (Search *search, RocmLayout *layout)
{
  *search = (Search){
    .prefixed = g_regex_new ("^(.+?)_((hip|hsa|marker|rccl|rocdecode|rocjpeg)_api_trace|"
                             "(kernel|memory_copy|memory_allocation|scratch_memory)_trace|"
                             "counter_collection|agent_info|results)\\.(csv|json|db)(\\.gz)?$",
                             G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL),
    .v2 = g_regex_new ("^(?:results|hip_api_trace|hsa_api_trace)_(.+)\\.csv(\\.gz)?$", G_REGEX_RAW,
                       0, NULL),
    .stem = g_regex_new ("^(.+?)(\\.sysinfo)?\\.(csv|json|db|txt)(\\.gz)?$",
                         G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL),
    /* A workload of rocprofiler-compute (Omniperf). */
    .workload = g_regex_new ("^(pmc_\\w+|timestamps|sysinfo|SQC?_\\w+)\\.csv(\\.gz)?$", G_REGEX_RAW,
                             0, NULL),
    .pass = g_regex_new ("^(pmc|pass)_[0-9]+$", G_REGEX_RAW, 0, NULL),
    .layout = layout,
    .passes = g_ptr_array_new_with_free_func (g_free),
  };
}

static void
search_clear (Search *search)
{
  g_regex_unref (search->prefixed);
  g_regex_unref (search->v2);
  g_regex_unref (search->stem);
  g_regex_unref (search->workload);
  g_regex_unref (search->pass);
  g_ptr_array_unref (search->passes);
  g_clear_pointer (&search->refused, rocm_file_free);
  g_free (search->conflict);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

static const char *
name_of (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL ? slash + 1 : path;
}

static gboolean
has_file (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static char *
match_group (GRegex *regex, const char *name)
{
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (regex, name, 0, &match) ? g_match_info_fetch (match, 1) : NULL;
}

/* Files of one folder are of one run if their keys are equal. */
static char *
dup_key (Search *search, const char *folder, const char *name)
{
  GRegex *patterns[] = { search->prefixed, search->v2, search->stem };

  if (g_regex_match (search->workload, name, 0, NULL) &&
      (has_file (folder, "pmc_perf.csv") || has_file (folder, "pmc_perf.csv.gz")))
    return g_strdup ("pmc_perf");
  for (gsize i = 0; i < G_N_ELEMENTS (patterns); i++) {
    char *key = match_group (patterns[i], name);
    if (key != NULL)
      return key;
  }
  return g_strdup (name);
}

static RocmFile *
examine (Search *search, const char *path)
{
  RocmFile *file = rocm_file_new (path);
  const char *name = name_of (path);

  /* Anyone may call a file `_results`. */
  if (file->format == ROCM_FORMAT_UNKNOWN && g_regex_match (search->prefixed, name, 0, NULL) &&
      strstr (name, "_results.") == NULL && strstr (name, ".csv") != NULL) {
    file->format = ROCM_FORMAT_BROKEN;
    g_ptr_array_add (search->layout->broken, g_strdup (path));
  }
  return file;
}

static gboolean
stands_alone (const RocmFile *file)
{
  return file->format >= ROCM_FORMAT_LOG && file->format <= ROCM_FORMAT_LOG_WITHOUT_PACKETS;
}

static int
rank_of (const RocmFile *file)
{
#ifndef HAVE_SQLITE
  /* Any other form of the run serves better than one that must be refused. */
  if (file->format == ROCM_FORMAT_ROCPD || file->format == ROCM_FORMAT_V1_DATABASE)
    return ROCM_FORMAT_LOG;
#endif
  /* This is the workload's merged table. */
  if (rocm_format_has_records (file->format) &&
      g_str_has_prefix (name_of (file->path), "pmc_perf.csv"))
    return -1;
  return (int) file->format;
}

static int
compare_files (gconstpointer a, gconstpointer b)
{
  return rank_of (*(RocmFile *const *) a) - rank_of (*(RocmFile *const *) b);
}

static GPtrArray *
run_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) rocm_file_free);
}

static RocmFile *
leader_of (GPtrArray *run)
{
  return run->pdata[0];
}

static gboolean
is_packed_twin (const char *path)
{
  if (!g_str_has_suffix (path, ".gz"))
    return FALSE;

  g_autofree char *plain = g_strndup (path, strlen (path) - strlen (".gz"));
  return g_file_test (plain, G_FILE_TEST_IS_REGULAR);
}

/* A leader brings its whole run. Any other file brings only the description of the machine. */
static void
add_siblings (Search *search, GPtrArray *run)
{
  RocmFile *named = leader_of (run);
  g_autofree char *folder = g_path_get_dirname (named->path);
  g_autofree char *key = dup_key (search, folder, name_of (named->path));
  g_auto (GStrv) paths = profpipe_list_folder (folder, "(?s).*\\.(csv|json|db|txt)(\\.gz)?");
  gboolean is_workload = strcmp (key, "pmc_perf") == 0;

  g_ptr_array_steal_index (run, 0);
  for (char **path = paths; *path != NULL; path++) {
    const char *name = name_of (*path);
    if (strcmp (name, name_of (named->path)) == 0) {
      g_ptr_array_add (run, named);
      continue;
    }
    if ((!is_workload && strstr (name, key) == NULL) || is_packed_twin (*path))
      continue;

    g_autofree char *other_key = dup_key (search, folder, name);
    g_autoptr (RocmFile) file = strcmp (key, other_key) == 0 ? examine (search, *path) : NULL;
    if (file != NULL && file->format <= ROCM_FORMAT_ROCMINFO && !stands_alone (file))
      g_ptr_array_add (run, g_steal_pointer (&file));
  }
  if (!g_ptr_array_find (run, named, NULL))
    g_ptr_array_add (run, named);
  g_ptr_array_sort (run, compare_files);

  search->layout->is_part = leader_of (run) != named;
  for (guint i = run->len; search->layout->is_part && i-- > 0;) {
    RocmFile *file = run->pdata[i];
    if (file != named && rocm_format_has_records (file->format))
      g_ptr_array_remove_index (run, i);
  }
}

static void
search_file (Search *search, const char *path)
{
  RocmFile *file = examine (search, path);

  if (!rocm_format_has_records (file->format)) {
    search->refused = file;
    return;
  }

  GPtrArray *run = run_new ();
  g_ptr_array_add (run, file);
  g_ptr_array_add (search->layout->runs, run);
  if (!stands_alone (file))
    add_siblings (search, run);
}

/* Renamed CSV files are one run if each holds another kind of record. */
static void
join_unnamed (Search *search, GPtrArray *runs)
{
  for (guint i = 0; i < runs->len; i++) {
    GPtrArray *run = runs->pdata[i];
    RocmFile *file = leader_of (run);

    if (run->len > 1 || file->known_column == NULL || file->format == ROCM_FORMAT_RESULTS ||
        g_regex_match (search->prefixed, name_of (file->path), 0, NULL))
      return;
    for (guint j = 0; j < i; j++)
      if (leader_of (runs->pdata[j])->format == file->format &&
          leader_of (runs->pdata[j])->variant == file->variant)
        return;
  }
  while (runs->len > 1) {
    g_ptr_array_extend_and_steal (runs->pdata[0], g_ptr_array_steal_index (runs, 1));
    search->layout->is_guessed = TRUE;
  }
}

static void
set_aside (Search *search, RocmFile *file)
{
  if (file->format == ROCM_FORMAT_FOREIGN_TRACE && search->conflict == NULL)
    search->conflict = g_strdup (file->path);
  search->layout->n_other_files += file->format == ROCM_FORMAT_UNKNOWN;
  if (search->refused == NULL && rocm_format_get_refusal (file->format) != NULL)
    search->refused = file;
  else
    rocm_file_free (file);
}

static GPtrArray *
group_files (Search *search, const char *folder, char **paths)
{
  GPtrArray *runs = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gboolean has_results = has_file (folder, "profpipe.log");

  for (char **path = paths; *path != NULL && search->conflict == NULL; path++) {
    if (!g_file_test (*path, G_FILE_TEST_IS_REGULAR) || is_packed_twin (*path) ||
        (has_results && (g_str_has_suffix (*path, "/trace_view.json") ||
                         g_str_has_suffix (*path, "/profpipe.log"))))
      continue;

    RocmFile *file = examine (search, *path);
    if (file->format > ROCM_FORMAT_ROCMINFO) {
      set_aside (search, file);
      continue;
    }

    char *key = stands_alone (file) ? g_strdup (*path) : dup_key (search, folder, name_of (*path));
    GPtrArray *run = g_hash_table_lookup (by_key, key);
    if (run == NULL)
      g_ptr_array_add (runs, run = run_new ());
    g_hash_table_insert (by_key, key, run);
    g_ptr_array_add (run, file);
  }
  join_unnamed (search, runs);
  for (guint i = 0; i < runs->len; i++)
    g_ptr_array_sort (runs->pdata[i], compare_files);
  return runs;
}

/* Runs belong together only as the passes pmc_1, pmc_2 ... of one folder, with at most one plain
 * run in that folder. */
static gboolean
fits_with_others (Search *search, GPtrArray *run, const char *pass)
{
  for (guint i = 0; i < search->passes->len; i++) {
    const char *other = search->passes->pdata[i];
    const char *known = *pass != '\0' ? pass : other;
    g_autofree char *parent = g_strndup (known, name_of (known) - known);

    if (strcmp (pass, other) == 0 || stands_alone (leader_of (run)) ||
        stands_alone (leader_of (search->layout->runs->pdata[i])) ||
        !g_str_has_prefix (leader_of (run)->path, parent) ||
        !g_str_has_prefix (leader_of (search->layout->runs->pdata[i])->path, parent) ||
        (*pass != '\0' && *other != '\0' && name_of (pass) - pass != name_of (other) - other))
      return FALSE;
  }
  return TRUE;
}

static void
add_runs (Search *search, GPtrArray *runs, const char *pass)
{
  gboolean has_more_than_excerpts = FALSE;

  for (guint i = 0; i < runs->len; i++)
    has_more_than_excerpts |= leader_of (runs->pdata[i])->format < ROCM_FORMAT_LOG_WITHOUT_PACKETS;

  for (guint i = 0; i < runs->len && search->conflict == NULL; i++) {
    GPtrArray *run = runs->pdata[i];
    RocmFile *leader = leader_of (run);

    if (!rocm_format_has_records (leader->format)) {
      set_aside (search, g_ptr_array_steal_index (run, 0));
    } else if (leader->format == ROCM_FORMAT_LOG_WITHOUT_PACKETS && has_more_than_excerpts) {
      search->layout->n_other_files++;
    } else if (fits_with_others (search, run, pass)) {
      int place = *pass == '\0' ? 0 : -1;
      g_ptr_array_insert (search->layout->runs, place, g_ptr_array_ref (run));
      g_ptr_array_insert (search->passes, place, g_strdup (pass));
    } else {
      search->conflict = g_strdup (leader->path);
    }
  }
}

static void
search_folder (Search *search, const char *folder, const char *pass, guint depth)
{
  g_auto (GStrv) paths = profpipe_list_folder (folder, "(?s).*");
  g_autoptr (GPtrArray) runs = group_files (search, folder, paths);

  add_runs (search, runs, pass);
  for (char **path = paths; *path != NULL && depth < DEEPEST_FOLDER; path++) {
    if (search->conflict != NULL)
      break;
    if (g_file_test (*path, G_FILE_TEST_IS_DIR) && !has_file (*path, "profpipe.log"))
      search_folder (search, *path,
                     g_regex_match (search->pass, name_of (*path), 0, NULL) ? *path : pass,
                     depth + 1);
  }
}

static gboolean
find_records (Search *search, const char *path, GError **error)
{
  GPtrArray *runs = search->layout->runs;
  const char *refusal = NULL;

  if (runs->len > 0 && search->conflict != NULL)
    return rocm_fail (error, PROFPIPE_ERROR_FORMAT, ROCM_STATUS_INVALID_ARGUMENT, path,
                      "this is more than one capture (%s, %s); name one of them",
                      leader_of (runs->pdata[0])->path, search->conflict);
  if (runs->len > 0)
    return TRUE;

  if (search->refused != NULL)
    refusal = rocm_format_get_refusal (search->refused->format);
  if (refusal != NULL)
    return rocm_fail (error, PROFPIPE_ERROR_ABSENT, ROCM_STATUS_INVALID_FILE, search->refused->path,
                      "%s; %s", refusal, looked_for);
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, looked_for);
  return FALSE;
}

RocmLayout *
rocm_layout_new (const char *path, GError **error)
{
  g_autoptr (RocmLayout) layout = g_new0 (RocmLayout, 1);
  g_auto (Search) search = { 0 };

  layout->runs = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  layout->broken = g_ptr_array_new_with_free_func (g_free);
  search_init (&search, layout);
  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    search_folder (&search, path, "", 0);
  else
    search_file (&search, path);
  return find_records (&search, path, error) ? g_steal_pointer (&layout) : NULL;
}

void
rocm_layout_free (RocmLayout *layout)
{
  g_ptr_array_unref (layout->runs);
  g_ptr_array_unref (layout->broken);
  g_free (layout);
}
