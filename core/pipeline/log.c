/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/log-private.h"

#include "pipeline/summary-private.h"
#include "pipeline/values-private.h"
#include "pipeline/verdict-private.h"

static void
append_stages (GString *out, GPtrArray *records, gboolean with_times)
{
  for (guint i = 0; i < records->len; i++) {
    ProfpipeRecord *record = records->pdata[i];
    G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&record->lock);
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];

    g_string_append_printf (out, "%-24s %-*s", record->name, with_times ? 8 : 0,
                            profpipe_state_name (record->state));
    if (with_times)
      g_string_append_printf (out, " %9s s",
                              g_ascii_formatd (seconds, sizeof seconds, "%.3f", record->seconds));
    g_string_append_c (out, '\n');
    for (guint j = 0; j < record->reports->len; j++) {
      const ProfpipeReport *report = &g_array_index (record->reports, ProfpipeReport, j);

      g_string_append_printf (out, "    %s: %s%s%s\n", profpipe_severity_name (report->severity),
                              report->path, report->path[0] != '\0' ? ": " : "", report->text);
    }
    for (guint j = 0; j < record->files->len; j++) {
      const ProfpipeFile *file = &g_array_index (record->files, ProfpipeFile, j);

      g_string_append_printf (out, "    wrote %s (%" G_GUINT64_FORMAT " bytes)\n", file->name,
                              file->size);
    }
    if (record->message != NULL)
      g_string_append_printf (out, "    %s\n", record->message);
  }
}

gboolean
profpipe_log_write (ProfpipePipeline *pipeline, GPtrArray *records, const ProfpipeSetting *setting,
                    gboolean reproducible, GError **error)
{
  const char *output = profpipe_folder_get_path (setting->folder);
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree char *time = g_date_time_format_iso8601 (now);
  g_autofree char *stages = profpipe_pipeline_to_text (pipeline);
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, "profpipe %s\ncapture: %s\n", PROFPIPE_VERSION, setting->capture);
  if (!reproducible)
    g_string_append_printf (text, "results: %s\nended: %s\n", output, time);
  g_string_append_printf (text, "exit: %d\n\n%s\n", profpipe_verdict_get_exit (records), stages);
  append_stages (text, records, !reproducible);
  if (reproducible) {
    g_autofree char *real = profpipe_real_path (output);

    profpipe_strip_folder (text, real);
    profpipe_strip_folder (text, output);
  }
  return profpipe_folder_write_log (setting->folder, text, error);
}
