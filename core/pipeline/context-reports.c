/* SPDX-License-Identifier: Apache-2.0 */
/* What a stage tells the user. */
#include "pipeline/context-private.h"

#include "pipeline/values-private.h"

/* `site` tells apart the reports that are thinned together. */
G_GNUC_PRINTF (6, 0)
static void
report (ProfpipeContext *self, ProfpipeSeverity severity, const char *code, gconstpointer site,
        const char *path, const char *format, va_list arguments)
{
  g_return_if_fail (PROFPIPE_IS_CONTEXT (self));
  g_return_if_fail ((guint) severity <= PROFPIPE_SEVERITY_DAMAGE);

  if (code != NULL && !profpipe_is_name (code)) {
    profpipe_context_note_misuse (
        self, "'%s' cannot be a health code: use letters, digits and hyphens", code);
    return;
  }
  /* A read that was cancelled tells nothing about the input. */
  if (severity == PROFPIPE_SEVERITY_DAMAGE &&
      profpipe_reporter_is_cancelled (self->record->reporter, NULL))
    return;
  if (!profpipe_reporter_admit (self->record->reporter, severity, site))
    return;

  /* A text often quotes a reader's error, which names the file too. */
  g_autofree char *mention = path != NULL ? g_strconcat (path, ": ", NULL) : NULL;
  g_autoptr (GString) text = g_string_new (NULL);
  g_string_vprintf (text, format, arguments);
  if (mention != NULL)
    g_string_replace (text, mention, "", 1);
  profpipe_reporter_tell (self->record->reporter, severity, site, g_intern_string (code), path,
                          text->str);
}

void
profpipe_context_report (ProfpipeContext *self, ProfpipeSeverity severity, const char *path,
                         const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  report (self, severity, NULL, format, path, format, arguments);
  va_end (arguments);
}

void
profpipe_context_report_literal (ProfpipeContext *self, ProfpipeSeverity severity, const char *path,
                                 const char *text)
{
  g_return_if_fail (text != NULL);

  profpipe_context_report (self, severity, path, "%s", text);
}

void
profpipe_context_report_coded (ProfpipeContext *self, ProfpipeSeverity severity, const char *code,
                               const char *path, const char *format, ...)
{
  va_list arguments;

  g_return_if_fail (code != NULL);

  va_start (arguments, format);
  report (self, severity, code, g_str_equal (format, "%s") ? g_intern_string (code) : format, path,
          format, arguments);
  va_end (arguments);
}

void
profpipe_context_report_coded_literal (ProfpipeContext *self, ProfpipeSeverity severity,
                                       const char *code, const char *path, const char *text)
{
  g_return_if_fail (text != NULL);

  profpipe_context_report_coded (self, severity, code, path, "%s", text);
}

static gboolean
record_has_health (ProfpipeRecord *record, const char *code)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&record->lock);

  for (guint i = 0; i < record->reports->len; i++) {
    const ProfpipeReport *entry = &g_array_index (record->reports, ProfpipeReport, i);

    if (entry->severity >= PROFPIPE_SEVERITY_GAP && g_str_equal (entry->code, code))
      return TRUE;
  }
  return record->state == PROFPIPE_STATE_FAILED && g_str_equal (code, PROFPIPE_HEALTH_STAGE_FAILED);
}

gboolean
profpipe_context_has_health (ProfpipeContext *self, const char *code)
{
  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self) && code != NULL, FALSE);

  for (guint i = 0; i < self->earlier->len; i++)
    if (record_has_health (self->earlier->pdata[i], code))
      return TRUE;
  return FALSE;
}
