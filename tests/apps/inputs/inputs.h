/* SPDX-License-Identifier: Apache-2.0 */
/* Input as users bring it, through the command line, for every source. */
#pragma once

#include "support.h"

/* 1736408883688177.930 µs, which no double holds. */
#define EPOCH G_GINT64_CONSTANT (1736408883688177930)
#define NO_LAUNCH (-1)

#ifdef HAVE_SQLITE
#define ALL_HOOKS "+perfetto,sqlite"
#else
#define ALL_HOOKS "+perfetto"
#endif

typedef struct {
  const char *name;
  gint64 start, end;
  int launch;
} Kernel;

/* Kernels on one queue. Launch N is called at EPOCH + 20 N; its id is past 2^64, and its process's
 * past 2^32. */
typedef struct {
  const Kernel *kernels;
  int n_kernels, n_launches;
} Scene;

typedef struct {
  const char *name;
  const char *file; /* the one that holds the kernels, each on a line of its own */
  void (*write) (GString *out, const Scene *scene);
  gboolean is_csv, has_launches;
} Source;

/* Every reader of kernels. The last has no name. */
extern const Source sources[];
#define FOR_EACH_SOURCE(source) for (const Source *source = sources; source->name != NULL; source++)

/* Kernels k0, k1 and k2 of 1500 ns, each with a launch. */
extern const Scene plain_scene;

/* Writes a capture into `folder`, and returns the path of its kernels' file. */
const char *source_write (const Source *source, const char *folder, const Scene *scene);

/* The folder in `in` that source_write_all() gives a source, and its results in `out`. */
const char *source_capture (const Source *source);
const char *source_results (const Source *source);
void source_write_all (const Scene *scene);

/* Runs all of those captures at once, with these hooks. */
TestResult source_run_all (const char *hooks);

/* Runs a shell command in the test's folder, with profpipe as $0 and the demo capture as $1. */
TestResult inputs_shell (const char *script);

/* A member of `device` in summary.json. */
gint64 inputs_device_figure (const char *results, const char *member);

const char *inputs_replace (const char *text, const char *old, const char *with);

void inputs_add_damage_tests (void);
void inputs_add_fault_tests (void);
void inputs_add_job_tests (void);
void inputs_add_limit_tests (void);
void inputs_add_place_tests (void);
void inputs_add_scale_tests (void);
void inputs_add_spreadsheet_tests (void);
void inputs_add_value_tests (void);
