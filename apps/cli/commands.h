/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "seats.h"

/* A command takes the arguments from its own name on. If it sets `error`, main() tells it and the
 * error decides the exit code. */

/* `profpipe CAPTURE...` and `profpipe --pipeline FILE`. */
ProfpipeExit cli_analyse (int argc, char **argv, GError **error);

/* The same, with other processes that lend their machines. */
ProfpipeExit cli_analyse_with_helpers (int argc, char **argv, const AppHelpers *helpers,
                                       GError **error);

/* Tells a command's error, if it has one, and returns the program's exit code. */
ProfpipeExit cli_conclude (ProfpipeExit status, const GError *error);

/* GOption would take `-j4` for two flags. Returns the words that it has put into `argv`. */
GPtrArray *cli_spell_out_jobs (int argc, char **argv);

/* Loads the plugins, and tells which were passed over. */
ProfpipeRegistry *cli_load_registry (void);

/* `profpipe diff OLD NEW`. */
ProfpipeExit cli_diff (int argc, char **argv, GError **error);

/* `profpipe query CAPTURE SQL`. */
ProfpipeExit cli_query (int argc, char **argv, GError **error);
