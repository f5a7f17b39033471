/* SPDX-License-Identifier: Apache-2.0 */
/* How ROCm's tools name their files. */
#include "names.h"

#include <glib/gstdio.h>
#include <string.h>

struct RocmNames {
  GRegex *prefixed, *v2, *stem; /* their first group is the run */
  GRegex *workload, *pass;
};

RocmNames *
rocm_names_new (void)
{
  RocmNames *self = g_new (RocmNames, 1);

  *self = (RocmNames){
    .prefixed = g_regex_new ("^(.+?)_((hip|hsa|marker|rccl|rocdecode|rocjpeg)_api_trace|"
                             "(kernel|memory_copy|memory_allocation|scratch_memory)_trace|"
                             "counter_collection|agent_info|results)\\.(csv|json|db)(\\.gz)?$",
                             G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL),
    .v2 = g_regex_new ("^(?:results|hip_api_trace|hsa_api_trace)_(.+)\\.csv(\\.gz)?$", G_REGEX_RAW,
                       0, NULL),
    .stem = g_regex_new ("^(.+?)(\\.sysinfo)?\\.(csv|json|db|txt)(\\.gz)?$",
                         G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL),
    .workload = g_regex_new ("^(pmc_\\w+|timestamps|sysinfo|SQC?_\\w+)\\.csv(\\.gz)?$", G_REGEX_RAW,
                             0, NULL),
    .pass = g_regex_new ("^(pmc|pass)_[0-9]+$", G_REGEX_RAW, 0, NULL),
  };
  return self;
}

void
rocm_names_free (RocmNames *self)
{
  g_regex_unref (self->prefixed);
  g_regex_unref (self->v2);
  g_regex_unref (self->stem);
  g_regex_unref (self->workload);
  g_regex_unref (self->pass);
  g_free (self);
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
matches (GRegex *pattern, const char *path)
{
  return g_regex_match (pattern, rocm_path_get_name (path), 0, NULL);
}

char *
rocm_names_dup_run (RocmNames *self, const char *path)
{
  GRegex *patterns[] = { self->prefixed, self->v2, self->stem };
  g_autofree char *folder = g_path_get_dirname (path);
  const char *name = rocm_path_get_name (path);

  if (matches (self->workload, path) && (rocm_folder_has (folder, ROCM_WORKLOAD ".csv") ||
                                         rocm_folder_has (folder, ROCM_WORKLOAD ".csv.gz")))
    return g_strdup (ROCM_WORKLOAD);
  for (gsize i = 0; i < G_N_ELEMENTS (patterns); i++) {
    g_autoptr (GMatchInfo) match = NULL;

    if (g_regex_match (patterns[i], name, 0, &match))
      return g_match_info_fetch (match, 1);
  }
  return g_strdup (name);
}

gboolean
rocm_names_have_prefix (RocmNames *self, const char *path)
{
  return matches (self->prefixed, path);
}

gboolean
rocm_names_promise_records (RocmNames *self, const char *path)
{
  const char *name = rocm_path_get_name (path);
  GStatBuf status;

  if (!matches (self->prefixed, path))
    return FALSE;
  if (strstr (name, "_results.") == NULL)
    return strstr (name, ".csv") != NULL;
  /* Anyone may call a file `_results`; but an empty one after a pid is what a killed run leaves. */
  return name[strspn (name, G_CSET_DIGITS)] == '_' && strstr (name, ".csv") == NULL &&
         g_stat (path, &status) == 0 && status.st_size == 0;
}

gboolean
rocm_names_is_pass (RocmNames *self, const char *path)
{
  return matches (self->pass, path);
}
