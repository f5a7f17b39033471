/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "stage.h"

/* Reads a trace by Perfetto's rules, sharing no code with the hook. It gives a line for each slice
 * (when it ends), instant and sample:
 *
 *   PROCESS/TRACK#UUID START+DURATION NAME [CATEGORY] KEY=VALUE >FLOW <FLOW */
const char *decode_trace (const char *path, guint *n_compressed);

void add_engine_tests (void);
