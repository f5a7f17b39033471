/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* Lists in events and summaries. Any plugin may fill those in, so one of the wrong type counts as
 * absent. `object` may be NULL. */

guint member_length (JsonObject *object, const char *name); /* or 0 */

/* The objects, or the texts, in an array. The result does not own them. */
GPtrArray *member_list_objects (JsonObject *object, const char *name);
GPtrArray *member_list_texts (JsonObject *object, const char *name);
