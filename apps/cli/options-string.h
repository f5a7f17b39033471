/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* Reads the JSON object that MindSpore hands its profiler, and returns the real path that its
 * `output` names. Each fault is a PROFPIPE_ERROR_USAGE with a message of its own. */
char *cli_read_options_string (const char *text, GError **error);
