/* SPDX-License-Identifier: Apache-2.0 */
#include "job-folders.h"

#include "members.h"

/* The cluster step's list of captures, with the place of each one's results. */
#define ROSTER_NAME ".profpipe-captures.json"

static char *
dup_path (JsonObject *entry, const char *key)
{
  char *path = g_uri_unescape_string (profpipe_member_get_text (entry, key), NULL);

  return path != NULL ? path : g_strdup ("");
}

/* Results lie beside the cluster's, or else in the captures. */
GHashTable *
cli_job_map_folders (const char *cluster)
{
  GHashTable *folders = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (ProfpipeContext) context = profpipe_context_new_for_reading (cluster);
  g_autoptr (JsonNode) root = profpipe_context_read_json (context, ROSTER_NAME, NULL);
  g_autoptr (GPtrArray) entries = member_list_objects (
      root != NULL && JSON_NODE_HOLDS_OBJECT (root) ? json_node_get_object (root) : NULL,
      "captures");

  for (guint i = 0; i < entries->len; i++) {
    g_autofree char *results = dup_path (entries->pdata[i], "results");
    g_autofree char *capture = dup_path (entries->pdata[i], "capture");

    if (g_path_is_absolute (results))
      g_hash_table_insert (folders, g_filename_display_basename (capture), g_strdup (results));
    else if (*results != '\0')
      g_hash_table_insert (folders, g_filename_display_basename (results),
                           g_build_filename (cluster, results, NULL));
  }
  return folders;
}

char *
cli_job_find_folder (const char *cluster, GHashTable *folders, const char *name)
{
  const char *listed = g_hash_table_lookup (folders, name);
  g_autofree char *folder =
      listed != NULL ? g_strdup (listed) : g_build_filename (cluster, "..", name, NULL);
  g_autofree char *summary = g_build_filename (folder, "summary.json", NULL);

  return *name != '\0' && g_file_test (summary, G_FILE_TEST_EXISTS) ? g_steal_pointer (&folder)
                                                                    : NULL;
}
