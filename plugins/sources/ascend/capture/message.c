/* SPDX-License-Identifier: Apache-2.0 */
#include "message.h"

gboolean
ascend_skip (GError **error, const char *reason)
{
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, reason);
  return FALSE;
}

void
ascend_tell_loss (ProfpipeContext *context, const char *path, const GError *cause,
                  const char *consequence)
{
  profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, path, "%s; %s", cause->message,
                           consequence);
}
