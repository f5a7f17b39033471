/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* Parses a whole small document with json-glib, which is spared what would crash or mislead it. */
JsonNode *profpipe_json_parse_input (ProfpipeInput *input, GError **error);
