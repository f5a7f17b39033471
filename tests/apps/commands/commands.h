/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "support.h"

/* Adds a test whose programs keep their scratch folders in its folder `tmp`, which must be empty at
 * its end. */
void commands_add_test (const char *path, void (*test) (void));

/* A PyTorch trace with a step of each length in microseconds, up to a 0. A kernel named `kernel`
 * takes half of each. */
const char *commands_format_trace (const char *kernel, const int *steps);

/* Runs a shell command in the test's folder, with profpipe as $0. */
TestResult commands_run_shell (const char *script);

void commands_add_archive_tests (void);
void commands_add_cache_tests (void);
void commands_add_diff_tests (void);
void commands_add_query_tests (void);
void commands_add_gzip_tests (void);
void commands_add_result_tests (void);
void commands_add_stored_tests (void);
