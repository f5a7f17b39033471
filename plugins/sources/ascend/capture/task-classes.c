/* SPDX-License-Identifier: Apache-2.0 */
/* What a device task is, as far as its type and its name tell. */
#include "layers.h"

#include <string.h>

static gboolean
contains_any (const char *text, const char *const *words)
{
  for (gsize i = 0; words[i] != NULL; i++)
    if (strcasestr (text, words[i]) != NULL)
      return TRUE;
  return FALSE;
}

#define CONTAINS(text, ...) contains_any (text, (const char *const[]){ __VA_ARGS__, NULL })

/* msprof names a task for its operator, and for its type if it has none: EVENT_WAIT, Notify Wait.
 */
static gboolean
is_named_for_type (const char *type, const char *name)
{
  return g_strcmp0 (type, name) == 0 || g_str_equal (name, "SDMA") ||
         g_str_equal (name, "MemcopyAsync") ||
         (strchr (name, ' ') != NULL && strpbrk (name, "(<:/") == NULL) ||
         (strchr (name, '_') != NULL && strpbrk (name, G_CSET_a_2_z) == NULL);
}

static AscendTaskClass
classify_word (const char *word)
{
  if (CONTAINS (word, "WAIT"))
    return ASCEND_TASK_WAIT;
  if (CONTAINS (word, "MEMCPY", "MEM_CPY", "MEMCOPY"))
    return ASCEND_TASK_COPY;
  /* The last of these move a collective's bytes, which the communication layer accounts for. */
  if (CONTAINS (word, "EVENT", "NOTIFY", "PROFIL", "PLACE_HOLDER", "MODEL_", "STREAM_", "LABEL",
                "MAINT", "TIMEOUT", "FLIP", "CONTEXT", "WRITE", "BARRIER", "CMO", "DEBUG", "DUMP",
                "FLOAT_STA", "OVERFLOW", "END_GRAPH", "ENDGRAPH", "COND", "CALLBACK", "NOP",
                "INVALID", "RECORD", "UPDATE", "REDUCE", "DMA", "DOORBELL") ||
      g_ascii_strcasecmp (word, "Other") == 0)
    return ASCEND_TASK_CONTROL;
  return ASCEND_TASK_UNKNOWN;
}

AscendTaskClass
ascend_classify_task (const char *type, const char *name)
{
  const char *word = type != NULL ? type : "";

  if (g_str_has_suffix (name, "AicpuKernel") || g_str_equal (word, "HCCL_AI_CPU"))
    return ASCEND_TASK_HELPER;
  if (CONTAINS (word, "HCCL", "COMMUNICATION") || g_str_has_prefix (name, "hcom_") ||
      g_str_has_suffix (name, "AivKernel"))
    return ASCEND_TASK_COLLECTIVE;
  if (g_str_equal (name, "hcomAicpuInit") || CONTAINS (word, "WRITE_BACK", "INVALID"))
    return ASCEND_TASK_CONTROL;
  if (CONTAINS (word, "AI_", "AIC", "AIV", "MIX", "DSA", "DVPP", "KERNEL", "FFTS", "FUSION",
                "SIMT"))
    return ASCEND_TASK_KERNEL;
  if (is_named_for_type (type, name))
    return classify_word (name);

  /* An operator's name on a task of a known other type is that of the operator that it serves. */
  AscendTaskClass class =
      g_ascii_strcasecmp (word, "Other") == 0 ? ASCEND_TASK_UNKNOWN : classify_word (word);
  return class == ASCEND_TASK_UNKNOWN ? ASCEND_TASK_PRESUMED : class;
}

ProfpipeRole
ascend_role_of_task (AscendTaskClass class)
{
  switch (class) {
  case ASCEND_TASK_KERNEL:
  case ASCEND_TASK_PRESUMED:
    return PROFPIPE_ROLE_COMPUTE;
  case ASCEND_TASK_COLLECTIVE:
    return PROFPIPE_ROLE_COMMUNICATION;
  case ASCEND_TASK_WAIT:
    return PROFPIPE_ROLE_WAIT;
  case ASCEND_TASK_COPY:
    return PROFPIPE_ROLE_COPY;
  case ASCEND_TASK_MARKER:
    return PROFPIPE_ROLE_ANNOTATION;
  default:
    return PROFPIPE_ROLE_OTHER;
  }
}
