/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* Says what would keep any parser from reading a file or folder that no probe has taken, or returns
 * NULL if nothing is known to be wrong with it. The text does not name the path. */
char *profpipe_diagnose (const char *path);
