/* SPDX-License-Identifier: Apache-2.0 */
/* The call stacks that PyTorch, torch_npu and MindSpore give their operators. */
#include "call-stack.h"

#include <string.h>

void
call_stack_append (ProfpipeSegment *segment, guint32 row, GString *text)
{
  gsize length = 0;
  const char *json = profpipe_segment_find_rare_text (segment, row, CALL_STACK_KEY, &length);

  if (json == NULL)
    return;

  /* Frames come innermost first, after a `;`, a line break, or both. */
  g_autofree char *stack = profpipe_json_dup_text (json, length);
  for (char *rest = stack, *frame = NULL; (frame = strsep (&rest, ";\r\n")) != NULL;)
    if (*g_strstrip (frame) != '\0')
      g_string_append (text->len > 0 ? g_string_append_c (text, '\n') : text, frame);
}

gboolean
call_stack_is_users_line (const char *frame, char **library_frames)
{
  for (char **mark = library_frames; *mark != NULL; mark++)
    if (**mark != '\0' && strstr (frame, *mark) != NULL)
      return FALSE;
  for (const char *mark = strpbrk (frame, "(:"); mark != NULL; mark = strpbrk (mark + 1, "(:"))
    if (g_ascii_isdigit (mark[1]))
      return TRUE;
  return FALSE;
}

char *
call_stack_dup_users_line (const char *stack, char **library_frames)
{
  g_auto (GStrv) frames = g_strsplit (stack, "\n", -1);

  for (char **frame = frames; *frame != NULL; frame++)
    if (call_stack_is_users_line (g_strstrip (*frame), library_frames))
      return g_strdup (*frame);
  return NULL;
}
