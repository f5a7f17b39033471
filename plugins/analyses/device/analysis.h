/* SPDX-License-Identifier: Apache-2.0 */
/* What the analyses of one device share. Each fills in its members and may add findings. */
#pragma once

#include "devices.h"
#include "host.h"
#include "members.h"

#define MICROSECOND ((gint64) 1000)
#define MILLISECOND ((gint64) 1000000)

typedef struct {
  gint64 start, end;
} Span;

/* An amount of lost time, and the place where most of it was lost at once. */
typedef struct {
  gint64 total, count;
  gint64 worst;
  Span place;
  ProfpipeIntervals *times; /* borrowed; the moments that its finding claims, or NULL */
} Loss;

typedef struct {
  gint64 count;
  gboolean guessed;  /* from the kernels' calls, for want of steps and fetches */
  gboolean doubtful; /* they may be far shorter than the program's steps */
} Rounds;

typedef struct {
  ProfpipeContext *context;
  ProfpipeDevices *devices;
  ProfpipeTimeline *timeline;
  const Device *device; /* the one that is judged; NULL without device work */
  gboolean is_busiest;  /* only then are its members kept */
  ProfpipeSteps *steps; /* its own */
  Host *host;

  Span window;            /* the analysed time */
  Rounds rounds;          /* of the program's loop in it */
  gboolean loader_is_dry; /* the input stages have a bottleneck, and deliver no batch early */
  ProfpipeIntervals *fetches;
  Loss input;                 /* device time lost to fetches */
  ProfpipeIntervals *exposed; /* exposed communication that no finding explains yet */

  JsonObject *members;
  ProfpipeFindings *findings; /* of all devices */
} Analysis;

Rounds rounds_count (const Analysis *analysis);

/* In the order in which they run. */
void analyse_kernels (Analysis *self);
void analyse_input (Analysis *self);
void analyse_waits (Analysis *self);
void analyse_links (Analysis *self);
void analyse_overlap (Analysis *self);
void analyse_memory (Analysis *self);
void analyse_idle (Analysis *self);
void judge_input (Analysis *self);
/* `step` counts from 1; 0 picks the step of median length. */
void analyse_critical_path (Analysis *self, guint step);

/* Says why a member of the summary is missing. */
void analysis_skip (Analysis *self, const char *member, const char *reason);

/* Skips a member, and returns FALSE, if no device did any work. */
gboolean analysis_needs_device (Analysis *self, const char *member);
