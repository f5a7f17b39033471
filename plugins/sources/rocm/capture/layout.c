/* SPDX-License-Identifier: Apache-2.0 */
/* Finds which files make one capture. Content tells what a file is, and its name of which run. */
#include "layout.h"

#include <string.h>
#include <unistd.h>

#include "aql/status.h"
#include "names.h"

enum {
  DEEPEST_FOLDER = 3, /* OUT/pmc_1/HOST/ */
};

static const char looked_for[] =
    "looked for a kernel, API, copy or counter trace of rocprof or rocprofv3 (CSV, JSON or "
    "database), a HIP runtime log, and an AQL queue dump";

typedef struct {
  RocmLayout *layout;
  GPtrArray *passes; /* for each run, its pmc_N folder or "" */
  RocmFile *refused; /* the first of ROCm's files that gives no results */
  char *conflict;    /* what shows that the folder is more than one capture */
} Search;

static void
search_init (Search *search, RocmLayout *layout)
{
  *search = (Search){
    .layout = layout,
    .passes = g_ptr_array_new_with_free_func (g_free),
  };
}

static void
search_clear (Search *search)
{
  g_ptr_array_unref (search->passes);
  g_clear_pointer (&search->refused, rocm_file_free);
  g_free (search->conflict);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

static void
mark_broken (Search *search, RocmFile *file)
{
  file->format = ROCM_FORMAT_BROKEN;
  g_ptr_array_add (search->layout->broken, g_strdup (file->path));
}

static RocmFile *
examine (Search *search, const char *path)
{
  RocmFile *file = rocm_file_new (path);

  if (file->format == ROCM_FORMAT_UNKNOWN && rocm_name_promises_records (path))
    mark_broken (search, file);
  return file;
}

/* Such a file is a loss if a run has its prefix. */
static gboolean
may_be_lost (const RocmFile *file)
{
  return file->format == ROCM_FORMAT_UNKNOWN && file->is_void &&
         rocm_name_may_hold_records (file->path);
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
      g_str_has_prefix (rocm_path_get_name (file->path), ROCM_WORKLOAD ".csv"))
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

/* The first file of a whole form, or the first table, brings the rest of that form. Any other file
 * brings only the description of the machine. */
static void
narrow_to (Search *search, GPtrArray *run, RocmFile *named)
{
  search->layout->is_part = leader_of (run) != named;
  if (search->layout->is_part && rocm_format_holds_whole_run (leader_of (run)->format))
    search->layout->rival = g_ptr_array_steal_index (run, 0);
  while (leader_of (run) != named && rocm_format_holds_whole_run (leader_of (run)->format))
    g_ptr_array_remove_index (run, 0);
  search->layout->is_alone = leader_of (run) != named;
  for (guint i = run->len; search->layout->is_alone && i-- > 0;) {
    RocmFile *file = run->pdata[i];
    if (file != named && rocm_format_has_records (file->format))
      g_ptr_array_remove_index (run, i);
  }
}

static void
add_siblings (Search *search, GPtrArray *run)
{
  RocmFile *named = g_ptr_array_steal_index (run, 0);
  g_autofree char *key = rocm_name_dup_run (named->path);
  g_auto (GStrv) paths = rocm_name_list_siblings (named->path);

  for (char **path = paths; *path != NULL; path++) {
    if (strcmp (rocm_path_get_name (*path), rocm_path_get_name (named->path)) == 0) {
      g_ptr_array_add (run, named);
      continue;
    }

    g_autofree char *other_key = rocm_name_dup_run (*path);
    if (strcmp (key, other_key) != 0 || rocm_path_is_packed_twin (*path))
      continue;

    g_autoptr (RocmFile) file = examine (search, *path);
    if (may_be_lost (file))
      mark_broken (search, file);
    if (file->format <= ROCM_FORMAT_ROCMINFO && !stands_alone (file))
      g_ptr_array_add (run, g_steal_pointer (&file));
  }
  if (!g_ptr_array_find (run, named, NULL))
    g_ptr_array_add (run, named);
  g_ptr_array_sort (run, compare_files);
  narrow_to (search, run, named);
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
        rocm_name_has_prefix (file->path))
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
  g_autoptr (GPtrArray) voids = run_new ();
  gboolean has_results = rocm_folder_has (folder, "profpipe.log");

  for (char **path = paths; *path != NULL && search->conflict == NULL; path++) {
    if (!g_file_test (*path, G_FILE_TEST_IS_REGULAR) || rocm_path_is_packed_twin (*path) ||
        (has_results && (g_str_has_suffix (*path, "/trace_view.json") ||
                         g_str_has_suffix (*path, "/profpipe.log"))))
      continue;

    RocmFile *file = examine (search, *path);
    if (may_be_lost (file)) {
      g_ptr_array_add (voids, file);
      continue;
    }
    if (file->format > ROCM_FORMAT_ROCMINFO) {
      set_aside (search, file);
      continue;
    }

    char *key = stands_alone (file) ? g_strdup (*path) : rocm_name_dup_run (*path);
    GPtrArray *run = g_hash_table_lookup (by_key, key);
    if (run == NULL)
      g_ptr_array_add (runs, run = run_new ());
    g_hash_table_insert (by_key, key, run);
    g_ptr_array_add (run, file);
  }
  for (guint i = 0; i < voids->len; i++) {
    RocmFile *file = voids->pdata[i];
    g_autofree char *key = rocm_name_dup_run (file->path);

    if (g_hash_table_contains (by_key, key))
      mark_broken (search, file);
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
    g_autofree char *parent = g_strndup (known, rocm_path_get_name (known) - known);

    if (strcmp (pass, other) == 0 || stands_alone (leader_of (run)) ||
        stands_alone (leader_of (search->layout->runs->pdata[i])) ||
        !g_str_has_prefix (leader_of (run)->path, parent) ||
        !g_str_has_prefix (leader_of (search->layout->runs->pdata[i])->path, parent) ||
        (*pass != '\0' && *other != '\0' &&
         rocm_path_get_name (pass) - pass != rocm_path_get_name (other) - other))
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

  if (*pass != '\0' && access (folder, R_OK | X_OK) < 0)
    g_ptr_array_add (search->layout->broken, g_strdup (folder));
  add_runs (search, runs, pass);
  for (char **path = paths; *path != NULL && depth < DEEPEST_FOLDER; path++) {
    if (search->conflict != NULL)
      break;
    if (g_file_test (*path, G_FILE_TEST_IS_DIR) && !rocm_folder_has (*path, "profpipe.log"))
      search_folder (search, *path, rocm_name_is_pass (*path) ? *path : pass, depth + 1);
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
  g_clear_pointer (&layout->rival, rocm_file_free);
  g_free (layout);
}
