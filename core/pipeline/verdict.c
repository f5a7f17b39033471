/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/verdict-private.h"

#include "pipeline/stage-private.h"

static gboolean
is_empty (const ProfpipeNode *node, ProfpipeTrait trait)
{
  return profpipe_description_list (node->description, trait)[0] == NULL;
}

static gboolean
is_source (const ProfpipeNode *node)
{
  return !node->entry->is_hook && is_empty (node, PROFPIPE_TRAIT_NEEDS) &&
         (profpipe_stage_can_probe (node->stage) || is_empty (node, PROFPIPE_TRAIT_WANTS));
}

gboolean
profpipe_verdict_check_sources (GPtrArray *plan, GPtrArray *records, const char *capture,
                                GError **error)
{
  g_autoptr (GString) sought = g_string_new (NULL);

  for (guint i = 0; i < plan->len; i++) {
    ProfpipeRecord *record = records->pdata[i];

    if (!is_source (plan->pdata[i]))
      continue;
    if (record->state == PROFPIPE_STATE_SKIPPED)
      g_string_append_printf (sought, "\n  %s", record->message);
    else if (record->state == PROFPIPE_STATE_DONE && !profpipe_record_has_product (record, NULL) &&
             !is_empty (plan->pdata[i], PROFPIPE_TRAIT_GIVES))
      g_string_append_printf (sought, "\n  %s: found nothing to read", record->name);
    else
      return TRUE;
  }
  if (sought->len > 0)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "%s: nothing could be read%s",
                 capture, sought->str);
  return sought->len == 0;
}

ProfpipeExit
profpipe_verdict_get_exit (GPtrArray *records)
{
  ProfpipeExit status = PROFPIPE_EXIT_OK;

  for (guint i = 0; i < records->len; i++) {
    ProfpipeRecord *record = records->pdata[i];

    if (record->state == PROFPIPE_STATE_FAILED)
      return PROFPIPE_EXIT_FAILED;
    if (profpipe_record_is_damaged (record))
      status = PROFPIPE_EXIT_DAMAGED;
  }
  return status;
}
