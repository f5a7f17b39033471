/* SPDX-License-Identifier: Apache-2.0 */
/* How ROCm's tools name their files. */
#include "names.h"

#include <glib/gstdio.h>
#include <profpipe/profpipe.h>
#include <string.h>

#define V3_KINDS                                                                                   \
  "hip_api_trace|hsa_api_trace|marker_api_trace|rccl_api_trace|rocdecode_api_trace|"               \
  "rocjpeg_api_trace|kernel_trace|memory_copy_trace|memory_allocation_trace|"                      \
  "scratch_memory_trace|counter_collection|agent_info"
#define V2_KINDS "results|hip_api_trace|hsa_api_trace"

typedef enum {
  PREFIXED, /* the first group of these three is the run */
  V2,
  STEM,
  UNPREFIXED,
  WORKLOAD,
  PASS,
  N_PATTERNS,
} Pattern;

/* A search probes every file of a folder, so each is compiled once. */
static GRegex *
get_pattern (Pattern pattern)
{
  static const char *const texts[N_PATTERNS] = {
    [PREFIXED] = "(?i)^(.+?)_(" V3_KINDS "|results)\\.(csv|json|db)(\\.gz)?$",
    [V2] = "^(?:" V2_KINDS ")_(.+)\\.csv(\\.gz)?$",
    [STEM] = "(?i)^(.+?)(\\.sysinfo)?\\.(csv|json|db|txt)(\\.gz)?$",
    [UNPREFIXED] = "^(" V3_KINDS "|" ROCM_WORKLOAD ")\\.csv(\\.gz)?$",
    [WORKLOAD] = "^(pmc_\\w+|timestamps|sysinfo|SQC?_\\w+)\\.csv(\\.gz)?$",
    [PASS] = "^(pmc|pass)_[0-9]+$",
  };
  static GRegex *compiled[N_PATTERNS];

  if (g_once_init_enter (&compiled[pattern]))
    g_once_init_leave (&compiled[pattern], g_regex_new (texts[pattern], G_REGEX_RAW, 0, NULL));
  return compiled[pattern];
}

const char *
rocm_path_get_name (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL ? slash + 1 : path;
}

gboolean
rocm_path_is_packed_twin (const char *path)
{
  if (!g_str_has_suffix (path, ".gz"))
    return FALSE;

  g_autofree char *plain = g_strndup (path, strlen (path) - strlen (".gz"));
  return g_file_test (plain, G_FILE_TEST_IS_REGULAR);
}

gboolean
rocm_folder_has (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static gboolean
matches (Pattern pattern, const char *path)
{
  return g_regex_match (get_pattern (pattern), rocm_path_get_name (path), 0, NULL);
}

char *
rocm_name_dup_run (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  const char *name = rocm_path_get_name (path);

  if (matches (WORKLOAD, path) && (rocm_folder_has (folder, ROCM_WORKLOAD ".csv") ||
                                   rocm_folder_has (folder, ROCM_WORKLOAD ".csv.gz")))
    return g_strdup (ROCM_WORKLOAD);
  for (Pattern pattern = PREFIXED; pattern <= STEM; pattern++) {
    g_autoptr (GMatchInfo) match = NULL;

    if (g_regex_match (get_pattern (pattern), name, 0, &match))
      return g_match_info_fetch (match, 1);
  }
  return g_strdup (name);
}

/* Adds the files `BEFORE` + one of @choices + `AFTER` that exist, plain or else packed. */
static void
add_existing (GStrvBuilder *paths, const char *folder, const char *before, const char *choices,
              const char *after)
{
  g_auto (GStrv) middles = g_strsplit (choices, "|", -1);

  for (char **middle = middles; *middle != NULL; middle++) {
    g_autofree char *plain = g_strconcat (folder, "/", before, *middle, after, NULL);
    g_autofree char *packed = g_strconcat (plain, ".gz", NULL);

    if (g_file_test (plain, G_FILE_TEST_IS_REGULAR))
      g_strv_builder_add (paths, plain);
    else if (g_file_test (packed, G_FILE_TEST_IS_REGULAR))
      g_strv_builder_add (paths, packed);
  }
}

char **
rocm_name_list_siblings (const char *path)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *run = rocm_name_dup_run (path);
  g_autofree char *prefix = g_strconcat (run, "_", NULL);
  g_autofree char *suffix = g_strconcat ("_", run, ".csv", NULL);

  /* A folder has only one merged table. */
  if (g_str_has_prefix (rocm_path_get_name (path), ROCM_WORKLOAD ".csv"))
    return profpipe_list_folder (folder, "(?s).*\\.(csv|json|db|txt)(\\.gz)?");
  add_existing (paths, folder, run, ".csv|.db|.json|.sysinfo.txt|.txt", "");
  add_existing (paths, folder, prefix, V3_KINDS, ".csv");
  add_existing (paths, folder, prefix, "results.csv|results.db|results.json", "");
  add_existing (paths, folder, "", V2_KINDS, suffix);
  if (strcmp (run, ROCM_WORKLOAD) == 0)
    add_existing (paths, folder, "", "sysinfo", ".csv");
  return g_strv_builder_end (paths);
}

gboolean
rocm_name_has_prefix (const char *path)
{
  return matches (PREFIXED, path);
}

gboolean
rocm_name_promises_records (const char *path)
{
  const char *name = rocm_path_get_name (path);
  GStatBuf status;

  if (!matches (PREFIXED, path))
    return matches (UNPREFIXED, path);
  if (strstr (name, "_results.") == NULL)
    return strstr (name, ".csv") != NULL;
  /* Anyone may call a file `_results`; but an empty one after a pid is what a killed run leaves. */
  return name[strspn (name, G_CSET_DIGITS)] == '_' && strstr (name, ".csv") == NULL &&
         g_stat (path, &status) == 0 && status.st_size == 0;
}

gboolean
rocm_name_may_hold_records (const char *path)
{
  const char *name = rocm_path_get_name (path);

  return matches (STEM, path) &&
         (strstr (name, ".txt") == NULL || strstr (name, ".sysinfo.txt") != NULL);
}

gboolean
rocm_name_is_pass (const char *path)
{
  return matches (PASS, path);
}
