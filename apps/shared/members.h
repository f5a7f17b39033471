/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <json-glib/json-glib.h>

/* Members of events and summaries. Any plugin may fill those in, so one of the wrong type counts as
 * absent. `object` may be NULL. */

const char *member_text (JsonObject *object, const char *name); /* or "" */
gint64 member_integer (JsonObject *object, const char *name, gint64 fallback);
double member_real (JsonObject *object, const char *name);        /* or 0 */
JsonObject *member_object (JsonObject *object, const char *name); /* or NULL */
guint member_length (JsonObject *object, const char *name);       /* of an array, or 0 */

/* The objects, or the texts, in an array. The result does not own them. */
GPtrArray *member_list_objects (JsonObject *object, const char *name);
GPtrArray *member_list_texts (JsonObject *object, const char *name);
