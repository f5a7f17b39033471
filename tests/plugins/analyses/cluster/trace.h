/* SPDX-License-Identifier: Apache-2.0 */
/* PyTorch traces of a job's ranks, written event by event. Times are microseconds. */
#pragma once

#include "job.h"

#define MAX_TRACES 8
#define MEGABYTE G_GINT64_CONSTANT (1000000)

typedef struct {
  guint n_ranks;
  gint64 clocks[MAX_TRACES]; /* what each rank's clock shows at the time 0 */
  GString *events[MAX_TRACES];
} Traces;

typedef struct {
  const char *kind, *group, *purpose, *members;
  int size;
  gint64 bytes;
} Collective;

/* An all-reduce of 20 MB among four ranks. */
extern const Collective gradients;

void traces_step (Traces *self, guint rank, int id, gint64 start, gint64 end);
void traces_compute (Traces *self, guint rank, gint64 start, gint64 end);
void traces_communicate (Traces *self, guint rank, const Collective *collective, gint64 start,
                         gint64 end);

/* `arguments` are members of an object. A kernel lies on the rank's device. */
void traces_add (Traces *self, guint rank, const char *category, const char *name, gint64 start,
                 gint64 end, const char *arguments);

/* Each writes what was added, and forgets it: as `folder`/rankN.json, or as one file. */
void traces_write (Traces *self, const char *folder);
void traces_write_merged (Traces *self, const char *path);

/* Runs the stock pipeline, with results in `out`. */
void job_analyse (const char *capture);

/* A member of the summary.json of a single capture, as job_get() has that of a job. */
#define capture_get(path) json_find ("out", "summary.json", path)

static inline double
to_number (const char *text)
{
  g_assert_nonnull (text);
  return g_ascii_strtod (text, NULL);
}
