/* SPDX-License-Identifier: Apache-2.0 */
#include "headers.h"

#include <string.h>

/* The words of all names that have a capital. */
static const char words[] =
    "Accelerator Active AICore Allocated Allocation and API Avg Block Bubble Call Communication "
    "Component "
    "Computing Context Core Count Custom Data Device Device_id Dim Duration Eligible Exclude "
    "Formats "
    "Free HF32 Hit Host ID Infer Info Input Level Max Metric Min Mix Model Name Node Not Num "
    "Occurrences OP Operation Output Overlapped Preparing Ptr Rate Ratio Read Receive Release "
    "Reserved Self Shapes Size Stack Stage Start State Step Stream Task Time Timestamp Total Type "
    "Types "
    "Variance Victim Wait With Write Compute_time Dispatch_time Memcpy_time Task_time Total_time "
    "GB KB MB";

/* The names that those words would spell wrongly. */
static const char *const exceptions[] = { "Avg. time (us)", "Op Name", "Step Id" };

gboolean
ascend_header_is_one_case (const char *line, gsize length)
{
  gboolean has_capital = FALSE, has_small = FALSE;

  for (gsize i = 0; i < length; i++) {
    has_capital |= g_ascii_isupper (line[i]);
    has_small |= g_ascii_islower (line[i]);
  }
  return has_capital != has_small;
}

static void
respell (char *word, gsize length)
{
  for (const char *known = words; *known != '\0'; known += strspn (known, " ")) {
    gsize known_length = strcspn (known, " ");

    if (known_length == length && g_ascii_strncasecmp (known, word, length) == 0)
      memcpy (word, known, length);
    known += known_length;
  }
}

char *
ascend_header_dup_spelling (const char *header)
{
  for (gsize i = 0; i < G_N_ELEMENTS (exceptions); i++)
    if (g_ascii_strcasecmp (header, exceptions[i]) == 0)
      return g_strdup (exceptions[i]);

  char *name = g_ascii_strdown (header, -1);
  for (char *word = name; *word != '\0'; word += *word != '\0') {
    gsize length = strspn (word, G_CSET_a_2_z G_CSET_DIGITS "_");

    respell (word, length);
    word += length;
  }
  return name;
}
