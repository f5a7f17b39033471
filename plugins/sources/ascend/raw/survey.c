/* SPDX-License-Identifier: Apache-2.0 */
#include "survey.h"

#include "device.h"

#include <string.h>
#include <sys/stat.h>

/* Patterns for kinds, which are the slices' names without their age and their numbers. */
#define DECODED                                                                                    \
  "api_event\\.data|variable\\.capture_op_info|"                                                   \
  "compact\\.(task_track|node_basic_info|hccl_op_info|expand_stream_spec|capture_stream_info|"     \
  "memcpy_info)|"                                                                                  \
  "additional\\.(hash_dic|type_info_dic|tensor_info|context_id_info|hccl_info|mc2_comm_info|"      \
  "capture_op_info|logic_stream_info|msproftx|task_memory_info|static_op_mem)|"                    \
  "ts_track\\.(aiv_)?data|aicpu\\.data|lpm(Freq|Info)Conv\\.data|npu_mem\\.(data|app)|"            \
  "(npu_module_mem|l2_cache|hbm|llc|hccs|pcie)\\.data|" STARS "|" HWTS
#define STARS "stars_soc\\.data|ffts_profile\\.data"
#define HWTS "hwts\\.(aiv_)?data|aicore\\.data|aiVectorCore\\.data"

/* These feed nothing that profpipe writes. */
#define NEEDLESS                                                                                   \
  "compact\\.node_attr_info|"                                                                      \
  "additional\\.(graph_id_map|fusion_op_info|Multi_Thread|memory_application)"

/* Work on units that are not decoded, and the host's records from before the middle of 2023. */
#define COUNTING                                                                                   \
  ".*(ccu|dpu|nano_stars|model_exeom).*|(AclModule|[Rr]untime|HCCL)\\..*|"                         \
  "Framework\\.(?!parallel_strategy).*|(hwts\\.log|training_trace).*|.*profiler_default_tag.*"

static GStrv
list_slices (const char *folder)
{
  g_autofree char *data = g_build_filename (folder, "data", NULL);

  return profpipe_list_folder (data, ".+" RAW_SLICE_PATTERN);
}

gboolean
raw_survey_has_slices (const char *folder)
{
  g_auto (GStrv) paths = list_slices (folder);

  return paths[0] != NULL;
}

guint64
raw_survey_count_events (const RawFolder *folder)
{
  /* An event takes at most a record for its start and one for its end. */
  static const struct {
    const char *kind;
    gsize record_size;
  } kinds[] = { { "api_event.data", 40 }, { "stars_soc.data", 64 }, { "hwts.data", 64 } };
  g_auto (GStrv) paths = list_slices (folder->path);
  guint64 count = 0;
  struct stat status;

  for (char **path = paths; *path != NULL; path++)
    for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
      if (strstr (strrchr (*path, '/'), kinds[i].kind) != NULL && stat (*path, &status) == 0)
        count += (guint64) status.st_size / (2 * kinds[i].record_size);
  return count;
}

/* The folder's kinds that match one pattern and not another, parted by commas; or NULL. */
static char *
list_kinds (const RawFolder *folder, const char *wanted, const char *unwanted)
{
  g_autofree char *pattern =
      g_strdup_printf ("^(?:(?:un)?aging\\.)?+(?!(?:%s)(?:\\.\\d+)?\\.slice_)"
                       "(?<kind>%s)(?:\\.\\d+)?\\.slice_\\d+$",
                       unwanted, wanted);
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  g_auto (GStrv) paths = list_slices (folder->path);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) kinds = g_string_new (NULL);

  for (char **path = paths; *path != NULL; path++) {
    g_autoptr (GMatchInfo) match = NULL;

    if (!g_regex_match (regex, strrchr (*path, '/') + 1, 0, &match))
      continue;

    char *kind = g_match_info_fetch_named (match, "kind");
    if (g_hash_table_add (seen, kind))
      g_string_append_printf (kinds, "%s%s", kinds->len > 0 ? ", " : "", kind);
  }
  return kinds->len > 0 ? g_utf8_make_valid (kinds->str, -1) : NULL;
}

char *
raw_survey_find_obstacle (const RawFolder *folder)
{
  const char *name = strrchr (folder->path, '/') + 1;
  const char *platform = ascend_json_get_text (folder->info, "platform_version");
  RawChip chip = raw_chip_of_folder (folder);

  if (folder->device >= 0 && chip == RAW_CHIP_UNKNOWN && raw_survey_has_slices (folder->path))
    return platform != NULL
               ? g_strdup_printf ("%s is a chip of platform_version %s, whose records profpipe "
                                  "cannot decode",
                                  name, platform)
               : g_strdup_printf ("%s has no info.json with a platform_version, which tells the "
                                  "form of its records",
                                  name);

  g_autofree char *kinds =
      list_kinds (folder, chip <= RAW_CHIP_310P ? COUNTING "|" STARS : COUNTING "|" HWTS, NEEDLESS);
  return kinds != NULL ? g_strdup_printf ("%s holds records that count towards the totals and that "
                                          "profpipe cannot decode (%s)",
                                          name, kinds)
                       : NULL;
}

void
raw_survey_report_skipped (const RawFolder *folder)
{
  g_autofree char *kinds = list_kinds (folder, ".+?", DECODED "|" NEEDLESS);

  if (kinds != NULL)
    profpipe_context_report (folder->context, PROFPIPE_SEVERITY_GAP, folder->path,
                             "these kinds of record are not decoded, so the rows and tables that "
                             "msprof's export makes of them are absent: %s. Where CANN is "
                             "installed, `--set msprof.source=export` has msprof make them",
                             kinds);
}
