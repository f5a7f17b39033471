/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "report-page.h"

GType report_hook_get_type (void);

/* The places that findings point to, which get more detail than the rest of the overview. */
typedef struct {
  guint length;
  struct {
    gint64 start, end;
  } ranges[4];
} Focus;

/* Appends the overview as a JSON object of at most 2.4 MB, or null if no slice is there to draw.
 * `anchor` is a moment of the capture's real work, or NULL.
 *
 * Returns the time from which the overview counts. */
gint64 overview_append (GString *out, ProfpipeTimeline *timeline, const gint64 *anchor,
                        const Focus *focus);

/* Appends the heaviest stacks of some trees as a JSON array of at most 0.6 MB. */
void flame_append (GString *out, GPtrArray *trees);

/* Appends the first rows of the titled tables as a JSON array of about 0.4 MB at most. Without an
 * overview the others follow, up to 2.1 MB. */
void tables_append (GString *out, GPtrArray *tables, gboolean has_overview);
