/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>
#include <string.h>

/* The id of a process, a thread or a correlation is its number, or -1 if it is not known. One that
 * is too large, or is no number, is ROCM_TEXT_ID plus its string in the segment, so it stays exact.
 */
#define ROCM_TEXT_ID ((gint64) 1 << 62)

static inline gboolean
rocm_id_is_plain (gint64 number)
{
  return number >= 0 && number < ROCM_TEXT_ID;
}

static inline gint64
rocm_id_from_text (ProfpipeSegment *segment, const char *text)
{
  /* Rounded by a spreadsheet, different ids would look equal. */
  if (*text == '\0' || *text == '-' || (g_ascii_isdigit (*text) && strchr (text, '+') != NULL))
    return -1;
  return ROCM_TEXT_ID + profpipe_segment_intern (segment, text, -1);
}

static inline char *
rocm_id_dup_text (ProfpipeSegment *segment, gint64 id)
{
  if (id >= ROCM_TEXT_ID && id - ROCM_TEXT_ID < profpipe_segment_get_n_strings (segment))
    return g_strdup (profpipe_segment_get_string (segment, (guint32) (id - ROCM_TEXT_ID)));
  return g_strdup_printf ("%" G_GINT64_FORMAT, id);
}
