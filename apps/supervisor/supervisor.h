/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "seats.h"

/* Called for each event, after the task has taken note of it. `line` is its JSON text. However many
 * workers a task takes, its events read as one run, and `end` comes once and last. */
typedef void (*AppEventFunc) (AppTask *task, JsonObject *event, const char *line, gpointer data);

typedef struct {
  guint jobs;             /* processors for all workers together, or 0 for all there are */
  gboolean divert_stdout; /* what plugins print goes to standard error */
  AppEventFunc on_event;
  gpointer data;
  guint64 memory; /* bytes for the workers of one machine, or 0 for most of what is free */
  const AppHelpers *helpers; /* or NULL; with them, `jobs` is for each worker */
  const char *program_mark;  /* from app_stamp_mark_program(); with it, a cluster's tasks resume */
  gboolean redo;             /* leave stamps, but heed none */
} AppSupervision;

/* Runs each task in a worker process, several at a time. When a worker dies, another runs the
 * unfinished stages singly, so that the culprit is named and the other results still arrive.
 *
 * SIGINT, SIGTERM and SIGHUP stop the workers; the program then ends by that signal. */
ProfpipeExit app_supervise (GPtrArray *tasks, const AppSupervision *supervision);
