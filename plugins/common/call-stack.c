/* SPDX-License-Identifier: Apache-2.0 */
/* The call stacks that PyTorch, torch_npu and MindSpore give their operators. */
#include "call-stack.h"

#include <string.h>

#define ARGUMENT "Call stack"

/* Few events have the argument, or have it empty. This is much quicker than reading their JSON, and
 * on such short texts also than memmem(). */
static gboolean
may_hold_argument (const char *text, gsize length)
{
  static const char empty[] = ARGUMENT "\": \"\"";
  const char *end = text + length;

  for (const char *at = text; (at = memchr (at, ARGUMENT[0], end - at)) != NULL; at++)
    if ((gsize) (end - at) >= strlen (empty) && memcmp (at, ARGUMENT, strlen (ARGUMENT)) == 0 &&
        memcmp (at, empty, strlen (empty)) != 0)
      return TRUE;
  return FALSE;
}

void
call_stack_append (ProfpipeSegment *segment, guint32 row, GString *text)
{
  gsize length = 0;
  const char *json = profpipe_segment_get_record (segment, row, &length);

  if (json == NULL)
    json = profpipe_segment_get_arguments (segment, row, &length);
  if (json == NULL || !may_hold_argument (json, length))
    return;
  json = profpipe_segment_find_argument (segment, row, ARGUMENT, &length);
  if (json == NULL || *json != '"')
    return;

  /* Frames come innermost first, after a `;`, a line break, or both. */
  g_autofree char *stack = profpipe_json_dup_text (json, length);
  for (char *rest = stack, *frame = NULL; (frame = strsep (&rest, ";\r\n")) != NULL;)
    if (*g_strstrip (frame) != '\0')
      g_string_append (text->len > 0 ? g_string_append_c (text, '\n') : text, frame);
}
