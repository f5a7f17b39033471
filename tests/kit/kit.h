/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "support.h"

/* Copies the first `limit` bytes of a module that was built for the tests to a scratch file. */
void kit_install (const char *module, const char *name, gsize limit);

/* A trace of 40 ms in which device 0 has one call that is 9 ms too long, and device 1 starts 20 ms
 * late. */
const char *kit_write_trace (const char *name, int rank);

/* Runs the program with the scratch folder `plugins` as a plugin folder. */
#define kit_profpipe(...)                                                                          \
  test_spawn ((const char *[]){ "env",                                                             \
                                test_format ("PROFPIPE_PLUGIN_PATH=%s", test_path ("plugins")),    \
                                "G_DEBUG=", test_program (), __VA_ARGS__, NULL })

void add_findings_tests (void);
void add_python_tests (void);
