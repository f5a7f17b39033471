/* SPDX-License-Identifier: Apache-2.0 */
/* The call stacks that PyTorch, torch_npu and MindSpore give their operators. */
#include "call-stack.h"

#include <string.h>

void
call_stack_append (ProfpipeSegment *segment, guint32 row, GString *text)
{
  gsize length = 0;
  const char *json = profpipe_segment_find_rare_text (segment, row, "Call stack", &length);

  if (json == NULL)
    return;

  /* Frames come innermost first, after a `;`, a line break, or both. */
  g_autofree char *stack = profpipe_json_dup_text (json, length);
  for (char *rest = stack, *frame = NULL; (frame = strsep (&rest, ";\r\n")) != NULL;)
    if (*g_strstrip (frame) != '\0')
      g_string_append (text->len > 0 ? g_string_append_c (text, '\n') : text, frame);
}
