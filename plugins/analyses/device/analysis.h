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

static inline gint64
span_length (Span span)
{
  return span.end - span.start;
}

/* An amount of lost time, and the place where most of it was lost at once. */
typedef struct {
  gint64 total, count;
  gint64 worst;
  Span place;
  ProfpipeIntervals *times; /* borrowed; the moments that its finding claims, or NULL */
} Loss;

typedef struct {
  gint64 count;
  gboolean marked;   /* they are steps that the program or the user marked */
  gboolean guessed;  /* from the kernels' calls, for want of steps and fetches */
  gboolean doubtful; /* they may be far shorter than the program's steps */
} Rounds;

typedef struct {
  ProfpipeContext *context;
  ProfpipeDevices *devices;
  ProfpipeTimeline *timeline;
  const Device *device;  /* the one that is judged; NULL without device work */
  gboolean is_busiest;   /* its members are those of the summary itself */
  gboolean is_described; /* its members are kept, there or in `device_details` */
  gboolean in_job;       /* other ranks are analysed in the same command */
  ProfpipeSteps *steps;  /* its own */
  Host *host;
  const HostFacts *facts;

  Span window;                /* the analysed time */
  Rounds rounds;              /* of the program's loop in it */
  gboolean loader_is_dry;     /* the input stages have a bottleneck, and deliver no batch early */
  gint64 unsteady;            /* the part of the window that is warm-up or a benchmark's timing */
  gint64 steady_from;         /* if warm-up is most of it, the end of its longest stall */
  ProfpipeIntervals *exposed; /* exposed communication that no finding explains yet */

  JsonObject *members;
  ProfpipeFindings *findings; /* of all devices */
  guint n_findings;           /* of this one */
} Analysis;

Rounds rounds_count (const Analysis *analysis);

/* The clause of an advice that leads to the other ranks. */
const char *analysis_point_to_job (const Analysis *self);

/* The analysed time, of which every loss is a share. */
gint64 analysis_get_whole (const Analysis *self);

/* In the order in which they run. */
void analyse_kernels (Analysis *self);
void analyse_input (Analysis *self);
void analyse_idle (Analysis *self);
void analyse_waits (Analysis *self);
void analyse_links (Analysis *self);
void analyse_overlap (Analysis *self);
void analyse_memory (Analysis *self);
/* `step` counts from 1; 0 picks the step of median length. */
void analyse_critical_path (Analysis *self, guint step);

/* Whether the capture holds the communication of other devices too. */
gboolean analysis_sees_peers (const Analysis *self);

/* Says why a member of the summary is missing. */
void analysis_skip (Analysis *self, const char *member, const char *reason);

/* Skips a member, and returns FALSE, if no device did any work. */
gboolean analysis_needs_device (Analysis *self, const char *member);

/* Adds the finding on the exposed communication that is left, if it matters. */
void judge_exposed (Analysis *self);

/* Without a device: the finding on the collectives that the host carries out. */
void judge_host_collectives (Analysis *self);
