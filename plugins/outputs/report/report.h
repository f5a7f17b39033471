/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "report-page.h"

#define MOST_STEPS 1000

GType report_hook_get_type (void);

/* The timeline in a bounded size, and all that leads to it. */
typedef struct _Overview Overview;

/* `devices` may be NULL. */
Overview *overview_new (ProfpipeContext *context, ProfpipeTimeline *timeline);
void overview_free (Overview *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Overview, overview_free)

/* Asks for detail around a place to which the page leads; for more, the greater its `weight`. */
void overview_focus (Overview *self, gint64 start, gint64 end, guint weight);

/* Call it once, after the last overview_focus(). Returns whether any slice can be drawn, and the
 * time from which the page counts. */
gboolean overview_lay_out (Overview *self, gint64 *origin);

/* Asks that the device work which starts at a moment is kept, with its causes. */
void overview_keep_work (Overview *self, gint64 start);

/* Appends a JSON object of about `room` bytes at most. */
void overview_append (Overview *self, GString *out, gsize room);

/* Appends the heaviest stacks of some trees as a JSON array of at most 0.5 MB. */
void flame_append (GString *out, GPtrArray *trees);

/* Appends the first rows of the titled tables as a JSON array of about 0.8 MB at most. If
 * `overview` is NULL the others follow, up to 2.1 MB. */
void tables_append (GString *out, GPtrArray *tables, Overview *overview);
