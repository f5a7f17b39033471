/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "task.h"

/* One worker process, as its supervisor sees it. It lives on the default main context. */
typedef struct AppProcess AppProcess;

typedef struct {
  /* Called for each whole line that the worker sends. */
  void (*line) (const char *line, gpointer data);
  /* Called last, with a status for WIFEXITED() and its kin. The process is freed afterwards. */
  void (*gone) (int status, gpointer data);
} AppProcessCallbacks;

/* What a worker is told to do. `restored` holds `stage-end` events of earlier attempts. */
GVariant *app_order_new (const AppTask *task, guint jobs, guint64 memory,
                         const char *const *restored);

/* Starts a worker on an order. With `divert_stdout`, what plugins print goes to standard error. */
AppProcess *app_process_start (GVariant *order, gboolean divert_stdout,
                               const AppProcessCallbacks *callbacks, gpointer data, GError **error);

/* Asks the worker to stop, and kills it if it has not done so in time. */
void app_process_stop (AppProcess *self);

/* Says how a process ended, such as "exited with status 7". */
char *app_process_describe_status (int status);
