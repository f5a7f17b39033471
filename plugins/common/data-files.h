/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* The tables of one kind, the most particular first: the file of an option, if any; those in the
 * plugin folders whose names match `pattern`; and the bundled one. */
char **data_files_list (const char *option, const char *pattern, const char *bundled);
