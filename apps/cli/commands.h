/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* A command takes the arguments from its own name on. If it sets `error`, main() tells it and the
 * error decides the exit code. */

/* `profpipe CAPTURE...` and `profpipe --pipeline FILE`. */
ProfpipeExit cli_analyse (int argc, char **argv, GError **error);

/* Loads the plugins, and tells which were passed over. */
ProfpipeRegistry *cli_load_registry (void);

/* `profpipe diff OLD NEW`. */
ProfpipeExit cli_diff (int argc, char **argv, GError **error);

/* `profpipe query CAPTURE SQL`. */
ProfpipeExit cli_query (int argc, char **argv, GError **error);
