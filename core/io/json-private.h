/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* Parses a whole small document with json-glib, which is spared what would crash or mislead it. */
JsonNode *profpipe_json_parse_input (ProfpipeInput *input, GError **error);

/* Appends checked JSON, or a run of its members, with what profpipe_json_check() tolerates made
 * valid: bad bytes become U+FFFD, control characters and stray backslashes are escaped, and numbers
 * that are not finite become null. */
void profpipe_json_append_repaired (GString *out, const char *json, gsize length);

/* Appends the content of a string, given without its quotes, as valid UTF-8 without a NUL. */
void profpipe_json_append_unescaped (GString *out, const char *content, gsize length);
