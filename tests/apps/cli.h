/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "support.h"

/* Makes a capture for the test plugin in the scratch folder. */
void cli_make_notes (const char *folder, const char *text);

/* Writes p.ini, which runs `hooks` on the notes in `in` and writes to `out`. `rest` is added. */
void cli_write_pipeline (const char *hooks, const char *rest);

/* The names in a folder, hidden ones too, sorted and joined by blanks. */
const char *cli_list (const char *folder);

void cli_add_argument_tests (void);
void cli_add_ascend_tests (void);
void cli_add_capture_tests (void);
void cli_add_supervisor_tests (void);
