/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "task.h"

/* What the user sees while the tasks run. */

typedef enum {
  CLI_PROGRESS_NONE,
  CLI_PROGRESS_BAR,
  CLI_PROGRESS_JSON,
} CliProgressMode;

typedef struct {
  GPtrArray *tasks;
  const AppTask *cluster; /* may be NULL */
  CliProgressMode mode;
  gboolean quiet;
  gint64 last_drawn;
} CliProgress;

/* Reads the value of --progress, which is NULL without the flag. */
gboolean cli_progress_parse_mode (const char *text, gboolean quiet, CliProgressMode *mode,
                                  GError **error);

/* An AppEventFunc, whose data is a CliProgress. */
void cli_progress_show_event (AppTask *task, JsonObject *event, const char *line, gpointer data);
