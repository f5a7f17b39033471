/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/summary-private.h"

#include <string.h>

#include "pipeline/events-private.h"
#include "pipeline/manifest-private.h"

typedef struct {
  const char *capture;
  const char *output;
} Places;

gboolean
profpipe_summary_is_reserved (const char *key)
{
  static const char *const keys[] = { "format", "generator",     "health", "stages",
                                      "files",  "earlier_files", NULL };

  return g_strv_contains (keys, key);
}

void
profpipe_strip_folder (GString *text, const char *folder)
{
  g_autofree char *prefix = g_strconcat (folder, "/", NULL);

  if (folder != NULL && strlen (folder) > 1)
    g_string_replace (text, prefix, "", 0);
}

/* The summary must not depend on where the capture or the results lie. */
static void
append_relative (GString *out, const char *key, const char *original, const Places *places)
{
  g_autoptr (GString) text = g_string_new (original);
  g_autofree char *name = g_path_get_basename (places->capture);
  gboolean output_first =
      places->output != NULL && strlen (places->output) > strlen (places->capture);

  if (output_first)
    profpipe_strip_folder (text, places->output);
  profpipe_strip_folder (text, places->capture);
  g_string_replace (text, places->capture, name, 0);
  if (!output_first)
    profpipe_strip_folder (text, places->output);
  profpipe_append_json_pair (out, key, text->str);
}

static void
append_members (GString *out, GPtrArray *records)
{
  g_autoptr (GPtrArray) keys = g_ptr_array_new ();
  g_autoptr (GHashTable) values = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  g_ptr_array_sort (records, profpipe_record_compare_ranks);
  for (guint i = 0; i < records->len; i++) {
    ProfpipeRecord *record = records->pdata[i];
    G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&record->lock);

    for (guint j = 0; j < record->members->len && profpipe_record_counts (record); j++) {
      const ProfpipeMember *member = &g_array_index (record->members, ProfpipeMember, j);

      if (profpipe_summary_is_merged (member->key))
        continue;

      char *key = g_strdup (member->key);
      if (g_hash_table_insert (values, key, g_strdup (member->json)))
        g_ptr_array_add (keys, key);
    }
  }
  for (guint i = 0; i < keys->len; i++) {
    profpipe_append_json_key (out, keys->pdata[i]);
    g_string_append (out, g_hash_table_lookup (values, keys->pdata[i]));
  }
}

static void
append_problem (GString *out, const char *stage, const char *severity, const char *code,
                const char *path, const char *text, const Places *places)
{
  profpipe_append_json_comma (out);
  append_relative (g_string_append_c (out, '{'), "file", path, places);
  append_relative (out, "problem", text, places);
  profpipe_append_json_pair (out, "severity", severity);
  profpipe_append_json_pair (out, "stage", stage);
  profpipe_append_json_pair (out, "code", code);
  g_string_append_c (out, '}');
}

static void
append_health (GString *out, ProfpipeRecord *record, const Places *places)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&record->lock);

  for (guint i = 0; i < record->reports->len; i++) {
    const ProfpipeReport *report = &g_array_index (record->reports, ProfpipeReport, i);

    if (report->severity >= PROFPIPE_SEVERITY_GAP)
      append_problem (out, record->name, profpipe_severity_name (report->severity), report->code,
                      report->path, report->text, places);
  }
  if (record->state == PROFPIPE_STATE_FAILED)
    append_problem (out, record->name, "failure", PROFPIPE_HEALTH_STAGE_FAILED, "", record->message,
                    places);
}

static void
append_stage (GString *out, const ProfpipeRecord *record, const Places *places)
{
  if (record->state == PROFPIPE_STATE_OPEN || strcmp (record->name, PROFPIPE_RUN_RECORD) == 0)
    return;
  profpipe_append_json_comma (out);
  profpipe_append_json_pair (g_string_append_c (out, '{'), "name", record->name);
  profpipe_append_json_pair (out, "state", profpipe_state_name (record->state));
  append_relative (out, "message", record->message, places);
  g_string_append_c (out, '}');
}

static void
append_file_list (GString *out, const char *key, const GArray *files)
{
  profpipe_append_json_key (out, key);
  g_string_append_c (out, '[');
  for (guint i = 0; i < files->len; i++) {
    const ProfpipeFile *file = &g_array_index (files, ProfpipeFile, i);

    profpipe_append_json_comma (out);
    profpipe_append_json_pair (g_string_append_c (out, '{'), "name", file->name);
    g_string_append_printf (out, ",\"size\":%" G_GUINT64_FORMAT "}", file->size);
  }
  g_string_append_c (out, ']');
}

static void
append_files (GString *out, GPtrArray *records)
{
  g_autoptr (GArray) written = g_array_new (FALSE, FALSE, sizeof (ProfpipeFile));

  for (guint i = 0; i < records->len; i++) {
    const GArray *files = ((ProfpipeRecord *) records->pdata[i])->files;

    g_array_append_vals (written, files->data, files->len);
  }
  append_file_list (out, "files", written);
}

GString *
profpipe_summary_format (GPtrArray *records, const char *capture, ProfpipeFolder *folder)
{
  g_autoptr (GPtrArray) sorted = g_ptr_array_new ();
  GString *out = g_string_new ("{\"format\":1,\"generator\":\"profpipe\"");
  Places places = { capture, folder != NULL ? profpipe_folder_get_path (folder) : NULL };

  g_ptr_array_extend (sorted, records, NULL, NULL);
  append_members (out, sorted);

  g_ptr_array_sort (sorted, profpipe_record_compare_positions);
  profpipe_summary_append_findings (out, sorted);
  g_string_append (out, ",\"health\":[");
  for (guint i = 0; i < sorted->len; i++)
    append_health (out, sorted->pdata[i], &places);
  g_string_append (out, "],\"stages\":[");
  for (guint i = 0; i < sorted->len; i++)
    append_stage (out, sorted->pdata[i], &places);
  g_string_append_c (out, ']');
  if (folder != NULL)
    append_files (out, sorted);
  return g_string_append_c (out, '}');
}

gboolean
profpipe_summary_write (GPtrArray *records, const ProfpipeSetting *setting, GError **error)
{
  g_autoptr (GString) compact =
      profpipe_summary_format (records, setting->capture, setting->folder);
  g_autoptr (GString) text = g_string_new (NULL);

  profpipe_append_json_indented (text, compact->str, (gssize) compact->len, 0);
  return profpipe_folder_write (setting->folder, PROFPIPE_SUMMARY_NAME,
                                g_string_append_c (text, '\n'), error);
}
