/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>
#include <profpipe/profpipe-version.h>

G_BEGIN_DECLS

/* JSON as spans of its own text, for documents too large or too exact for json-glib.
 *
 * profpipe_json_check() is for unchecked input. The other functions take checked values: what it
 * accepted, an event's arguments, and any value inside those. They take NULL as "no such value". */

/**
 * profpipe_json_check: (skip)
 * @text: where a value should begin, after optional white space
 * @length: the number of bytes that may be read
 * @used: (out): the offset of the value's end, or of the fault
 * @error: the cause, without a place
 *
 * Checks one JSON value. As real writers emit them, `NaN`, `Infinity`, and strings with raw control
 * characters or bytes that are not UTF-8 pass. @used equals @length if the text ends too early.
 *
 * Returns: whether a whole value is there
 */
PROFPIPE_API gboolean profpipe_json_check (const char *text, gsize length, gsize *used,
                                           GError **error);

/**
 * profpipe_json_next: (skip)
 * @container: (nullable): an object or an array
 * @length: the length of @container
 * @position: (inout): 0 before the first call
 * @key: (out) (optional): the member's key as a JSON string, with its quotes; %NULL in an array
 * @key_length: (out) (optional): the length of @key
 * @value_length: (out): the length of the value
 *
 * Steps through the members of an object or the elements of an array.
 *
 * Returns: (nullable): the next value, or %NULL after the last
 */
PROFPIPE_API const char *profpipe_json_next (const char *container, gsize length, gsize *position,
                                             const char **key, gsize *key_length,
                                             gsize *value_length);

/**
 * profpipe_json_find: (skip)
 * @object: (nullable): an object
 * @length: the length of @object
 * @key: a member's name
 * @value_length: (out): the length of the value
 *
 * Finds the first member of a name.
 *
 * Returns: (nullable): its value; a string has its quotes
 */
PROFPIPE_API const char *profpipe_json_find (const char *object, gsize length, const char *key,
                                             gsize *value_length);

/**
 * profpipe_json_get_decimal: (skip)
 * @value: (nullable): a number, or a string that holds one
 * @length: the length of @value
 * @shift: as for profpipe_parse_decimal()
 * @number: (out): the result
 *
 * Reads a number exactly.
 *
 * Returns: whether @value is a number that fits
 */
PROFPIPE_API gboolean profpipe_json_get_decimal (const char *value, gsize length, int shift,
                                                 gint64 *number);

/**
 * profpipe_json_dup_text: (skip)
 * @value: (nullable): any value
 * @length: the length of @value
 *
 * Gets a string's content without its escapes, or any other value's own text, as valid UTF-8.
 *
 * Returns: (nullable) (transfer full): the text, or %NULL without @value
 */
PROFPIPE_API char *profpipe_json_dup_text (const char *value, gsize length);

G_END_DECLS
