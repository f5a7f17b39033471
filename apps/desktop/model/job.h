/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <gio/gio.h>

/* One run of the command line. It emits `changed` after each event, and `finished` once. */
#define DESKTOP_TYPE_JOB (desktop_job_get_type ())
G_DECLARE_FINAL_TYPE (DesktopJob, desktop_job, DESKTOP, JOB, GObject)

typedef enum {
  STAGE_WAITING,
  STAGE_RUNNING,
  STAGE_DONE,
  STAGE_SKIPPED,
  STAGE_FAILED,
} StageState;

typedef struct {
  char *name;
  StageState state;
  double fraction;
} JobStage;

typedef struct {
  char *path;
  char *output; /* NULL if it never began */
  GPtrArray *stages;
  GString *failures; /* a paragraph each */
  gboolean ended;
  gboolean has_results; /* it ended, and something of it could be read */
} JobCapture;

DesktopJob *desktop_job_start (const char *const *command, GError **error);

/* Asks the command line to stop, and kills it if it does not. */
void desktop_job_cancel (DesktopJob *self);
gboolean desktop_job_is_cancelled (DesktopJob *self);

/* The JobCaptures in the order of their first events; by path once the job has finished. */
GPtrArray *desktop_job_get_captures (DesktopJob *self);
const char *desktop_job_get_notice (DesktopJob *self);

/* What to tell about a finished job that has no results. */
char *desktop_job_dup_cause (DesktopJob *self);

/* The step that compares several captures counts as one more. */
gboolean job_capture_is_cluster (const JobCapture *self);
double job_capture_get_fraction (const JobCapture *self);
