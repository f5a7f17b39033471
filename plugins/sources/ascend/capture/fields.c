/* SPDX-License-Identifier: Apache-2.0 */
/* The text fields that are made on demand: torch_npu's, and those in MindSpore's scoped names. */
#include <string.h>

#include "capture.h"
#include "torch-fields.h"

/* A name such as Gradients/Default/net-Net/fc-Dense/Grad_MatMul/MatMul-op3. On the host it follows
 * `Kernel::KernelLaunch::`. Returns its part from `Default`, or NULL. */
static const char *
find_scope (const char *name, const char **phase)
{
  const char *scope = strstr (name, "Default/");

  if (scope == NULL)
    return NULL;
  *phase = g_strstr_len (name, scope - name, "Gradients/") != NULL   ? "backward"
           : g_strstr_len (name, scope - name, "recompute_") != NULL ? "recompute"
           : strstr (scope, "/optimizer-") != NULL                   ? "optimizer"
                                                                     : "forward";
  return scope;
}

/* The last part is the operator, and one such as Grad_MatMul or gradMatMul its derivative. */
static void
append_module (GString *text, const char *scope)
{
  for (const char *slash = NULL; (slash = strchr (scope, '/')) != NULL; scope = slash + 1) {
    if (g_str_has_prefix (scope, "Grad_") ||
        (g_str_has_prefix (scope, "grad") && g_ascii_isupper (scope[strlen ("grad")])))
      return;
    g_string_append_len (text->len > 0 ? g_string_append_c (text, '/') : text, scope,
                         slash - scope);
  }
}

void
ascend_read_text_field (ProfpipeSegment *segment, guint32 row, ProfpipeField field, GString *text)
{
  ProfpipeEvent event = { profpipe_segment_peek_columns (segment), row };
  const char *phase = NULL;
  const char *scope = field == PROFPIPE_FIELD_MODULE || field == PROFPIPE_FIELD_PHASE
                          ? find_scope (profpipe_event_get_name (event), &phase)
                          : NULL;

  if (scope == NULL)
    torch_read_text (segment, row, field, text);
  else if (field == PROFPIPE_FIELD_PHASE)
    g_string_append (text, phase);
  else
    append_module (text, scope);
}
