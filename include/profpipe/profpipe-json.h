/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <json-glib/json-glib.h>
#include <profpipe/profpipe-input.h>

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

/**
 * ProfpipeJsonWalk: (skip)
 *
 * Walks a file of unchecked JSON one value at a time, so that all before a fault is kept. After a
 * fault every step fails, until a search finds a place to go on.
 */
typedef struct _ProfpipeJsonWalk ProfpipeJsonWalk;

/**
 * profpipe_json_walk_new: (skip)
 * @input: a file, opened as text; it must outlive the walk
 *
 * Starts before the file's first value.
 *
 * Returns: (transfer full): the walk
 */
PROFPIPE_API ProfpipeJsonWalk *profpipe_json_walk_new (ProfpipeInput *input);

/**
 * profpipe_json_walk_copy: (skip)
 * @self: a walk
 *
 * Keeps a place, from which to walk again.
 *
 * Returns: (transfer full): a walk that stands where @self does
 */
PROFPIPE_API ProfpipeJsonWalk *profpipe_json_walk_copy (ProfpipeJsonWalk *self);

/**
 * profpipe_json_walk_free: (skip)
 * @self: a walk
 *
 * Frees a walk.
 */
PROFPIPE_API void profpipe_json_walk_free (ProfpipeJsonWalk *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ProfpipeJsonWalk, profpipe_json_walk_free)

/**
 * profpipe_json_walk_enter: (skip)
 * @self: a walk
 * @bracket: `{` or `[`
 *
 * Steps into the next value, if it begins with @bracket.
 *
 * Returns: whether it does
 */
PROFPIPE_API gboolean profpipe_json_walk_enter (ProfpipeJsonWalk *self, char bracket);

/**
 * profpipe_json_walk_next: (skip)
 * @self: a walk
 * @key: (out) (optional): in an object, the member's key with its quotes; pass %NULL in an array
 * @key_length: (out) (optional): the length of @key
 *
 * Steps to the next value of an object or array, which must then be entered or taken. After the
 * last it steps out.
 *
 * Returns: whether a value follows
 */
PROFPIPE_API gboolean profpipe_json_walk_next (ProfpipeJsonWalk *self, const char **key,
                                               gsize *key_length);

/**
 * profpipe_json_walk_take: (skip)
 * @self: a walk
 * @length: (out) (optional): the length of the value
 *
 * Checks the next value and steps over it.
 *
 * Returns: (nullable): the value, or %NULL after a fault
 */
PROFPIPE_API const char *profpipe_json_walk_take (ProfpipeJsonWalk *self, gsize *length);

/**
 * profpipe_json_walk_next_record: (skip)
 * @self: a walk
 * @length: (out): the length of the record
 *
 * Takes the next whole element of the array that was entered last. Past a broken one it searches
 * for an object with the members of the record before, or for the array's end;
 * profpipe_json_walk_take_loss() then tells of it.
 *
 * Returns: (nullable): the record; %NULL after the last, or after a fault with no way past
 */
PROFPIPE_API const char *profpipe_json_walk_next_record (ProfpipeJsonWalk *self, gsize *length);

/**
 * profpipe_json_walk_resume: (skip)
 * @self: a walk
 * @openings: how the wanted members begin, such as `"name":[`; it ends with %NULL
 *
 * After a fault in an object, goes on before the first member that begins as one of @openings.
 *
 * Returns: whether there was a fault and a way past; profpipe_json_walk_take_loss() then tells of
 *   it
 */
PROFPIPE_API gboolean profpipe_json_walk_resume (ProfpipeJsonWalk *self,
                                                 const char *const *openings);

/**
 * profpipe_json_walk_take_loss: (skip)
 * @self: a walk
 * @offset: (out): the byte of the fault
 *
 * Gets the fault that the walk has last found a way past, and forgets it.
 *
 * Returns: (nullable): its cause
 */
PROFPIPE_API const char *profpipe_json_walk_take_loss (ProfpipeJsonWalk *self, gsize *offset);

/**
 * profpipe_json_walk_stop: (skip)
 * @self: a walk
 *
 * Ends the walk as if the file were cut here, as when its stage is cancelled.
 */
PROFPIPE_API void profpipe_json_walk_stop (ProfpipeJsonWalk *self);

/**
 * profpipe_json_walk_get_offset: (skip)
 * @self: a walk
 *
 * Gets the place.
 *
 * Returns: the byte at which the walk stands
 */
PROFPIPE_API gsize profpipe_json_walk_get_offset (ProfpipeJsonWalk *self);

/**
 * profpipe_json_walk_finish: (skip)
 * @self: a walk
 * @offset: (out): the byte of the fault, which is the file's size if it is cut short
 *
 * Ends the walk after the file's one value. Anything but white space behind that is a fault.
 *
 * Returns: (nullable): the cause of the fault that ended the walk, or %NULL if none did
 */
PROFPIPE_API const char *profpipe_json_walk_finish (ProfpipeJsonWalk *self, gsize *offset);

/**
 * profpipe_json_salvage: (skip)
 * @input: a file that should hold one object, opened as text
 * @depth: how many objects deep its records lie
 * @contents: what the records are, as a plural, for the report of their loss
 * @whole: (out) (optional): whether nothing was lost
 *
 * Reads a document as valid JSON on one line, whose numbers keep their digits. Of a damaged file it
 * keeps the whole records before the fault, and reports the rest as damage. A record is a member
 * that lies @depth objects deep, or each of its elements if it is an array.
 *
 * Returns: (nullable) (transfer full): the text, or %NULL if the file holds no object
 */
PROFPIPE_API GBytes *profpipe_json_salvage (ProfpipeInput *input, guint depth, const char *contents,
                                            gboolean *whole);

/* Members of a summary, or of any tree that a plugin has filled in or a user has edited. One of
 * another type counts as absent, where json-glib's own getters would warn. */

/**
 * profpipe_member_get_text:
 * @object: (nullable): an object
 * @name: a member's name
 *
 * Gets a string.
 *
 * Returns: the string, or an empty one
 */
PROFPIPE_API const char *profpipe_member_get_text (JsonObject *object, const char *name);

/**
 * profpipe_member_get_integer:
 * @object: (nullable): an object
 * @name: a member's name
 * @fallback: the result if there is no such integer
 *
 * Gets an integer.
 *
 * Returns: the number
 */
PROFPIPE_API gint64 profpipe_member_get_integer (JsonObject *object, const char *name,
                                                 gint64 fallback);

/**
 * profpipe_member_get_real:
 * @object: (nullable): an object
 * @name: a member's name
 * @fallback: the result if there is no such number
 *
 * Gets any number.
 *
 * Returns: the number
 */
PROFPIPE_API double profpipe_member_get_real (JsonObject *object, const char *name,
                                              double fallback);

/**
 * profpipe_member_get_object:
 * @object: (nullable): an object
 * @name: a member's name
 *
 * Gets an object.
 *
 * Returns: (nullable) (transfer none): the object
 */
PROFPIPE_API JsonObject *profpipe_member_get_object (JsonObject *object, const char *name);

/**
 * profpipe_member_get_array:
 * @object: (nullable): an object
 * @name: a member's name
 *
 * Gets an array.
 *
 * Returns: (nullable) (transfer none): the array
 */
PROFPIPE_API JsonArray *profpipe_member_get_array (JsonObject *object, const char *name);

G_END_DECLS
