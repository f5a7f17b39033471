/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#include "support.h"

/* Stages whose options say what they read, give, write and do. `parser` and `hook` have empty
 * defaults; the others are listed in puppets.c. A hook writes the names of the products it sees. */
ProfpipeRegistry *puppet_registry_new (void);

/* Lets the stages that hang go on, and waits until they have. */
void puppet_release (void);

typedef struct {
  ProfpipeExit status;
  const char *error;   /* empty if there was none */
  const char *events;  /* a line each */
  const char *summary; /* compact; empty if there is none */
  const char *output;
} Outcome;

/* Begins a pipeline with one flow, `f`, of these parsers, and with these hooks. */
#define FLOW(parsers, hooks)                                                                       \
  "[pipeline]\nflows = f\nhooks = " hooks "\n[flow f]\nparsers = " parsers "\n"
#define PARSER(name, keys) "[parser " name "]\ntype = parser\n" keys "\n"
#define HOOK(name, keys) "[hook " name "]\ntype = hook\nwrites = " name ".txt\n" keys "\n"

ProfpipePipeline *puppet_pipeline (const char *text);

/* The capture is the folder `capture` in the scratch folder. `output` starts there too. */
const char *puppet_capture (void);
ProfpipeRun *puppet_run_new (const char *text, const char *output);

/* Executes and frees the run. */
Outcome puppet_execute (ProfpipeRun *run, GCancellable *cancellable);
Outcome puppet_run (const char *text);

void add_batch_tests (void);
void add_file_tests (void);
void add_findings_tests (void);
void add_output_tests (void);
void add_registry_tests (void);
void add_run_tests (void);
