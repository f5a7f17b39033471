/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "members.h"

#include <profpipe/profpipe.h>

/* What the events have told of one stage. */
typedef struct {
  char *name;
  char *kind; /* NULL until an event tells it */
  gboolean running;
  double fraction;
  guint64 bytes, total_bytes; /* 0 where they are not known */
  JsonObject *end;            /* its latest `stage-end` event, or NULL */
} AppStage;

/* One capture: what is to be done with it, and how that went. */
typedef struct {
  ProfpipeTask *planned; /* NULL if no batch has planned it */
  char *capture;
  ProfpipeArchive *archive; /* that the capture has come out of, or NULL; borrowed */
  char *output;             /* absolute; NULL if the task cannot run */
  char *pipeline;           /* as text; NULL if the task cannot run, and then `message` says why */
  gboolean lost; /* it cannot run, but was not named: that is damage to the whole, and no failure */
  gboolean in_cluster; /* its files must then be the same wherever and whenever it runs */
  guint n_more;        /* of the first task that runs: how many follow it */

  GPtrArray *stages; /* of AppStage, in pipeline order */
  gboolean ended;
  gboolean unchanged; /* the results of an earlier run were kept */
  ProfpipeExit exit;
  char *message; /* a fault of the whole task, or NULL */
  double seconds;
  GHashTable *told; /* the troubles that the user has been told of */
} AppTask;

AppTask *app_task_new (const char *capture);
void app_task_free (AppTask *self);

/* Finds a stage, adding it if it is new. */
AppStage *app_task_get_stage (AppTask *self, const char *name);

/* Takes note of one of the run's events. */
void app_task_record (AppTask *self, JsonObject *event);

/* From 0 to 1. */
double app_task_get_fraction (const AppTask *self);

gboolean app_event_is (JsonObject *event, const char *name);

/* Parses an event's line; NULL if it is no JSON object. */
JsonObject *app_event_parse (const char *line);

/* The line of a `report` event. */
char *app_event_format_report (const char *stage, const char *severity, const char *file,
                               const char *text);

/* The line of the `stage-end` event of a stage that could not send its own. */
char *app_event_format_failure (const AppStage *stage, const char *message);

/* The line of an `end` event. `message` may be NULL. */
char *app_event_format_end (ProfpipeExit exit, const char *message);

/* The exit code that an error calls for. */
ProfpipeExit app_exit_for_error (const GError *error);
