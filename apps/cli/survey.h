/* SPDX-License-Identifier: Apache-2.0 */
/* Tells whether files are as they were, by what the kernel keeps and no program can put back. */
#pragma once

#include <glib.h>

/* A place is a path, a pattern and a digest. With the pattern "" it stands for a file or a whole
 * tree, and with any other for the folder's own files that match. */
#define CLI_PLACE_TYPE "(ayss)"

/* Surveys a place as it is now. Any later change will show. Returns a floating reference. */
GVariant *cli_place_survey (const char *path, const char *pattern);

gboolean cli_place_is_unchanged (GVariant *place);

/* A digest of what the results of any capture depend on: the program, its libraries, all in the
 * plugin folders, and the variables that choose plugins and tools. */
const char *cli_survey_program (void);

/* `text` may be NULL. */
void cli_checksum_add_text (GChecksum *sum, const char *text);
