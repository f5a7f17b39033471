/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <json-glib/json-glib.h>
#include <profpipe/profpipe-version.h>

G_BEGIN_DECLS

/* Exact numbers from text, and text that is safe in JSON and CSV. No locale plays a part.
 * Wherever a length is a gssize, -1 stands for text that ends with a NUL. */

/**
 * profpipe_parse_decimal:
 * @text: a decimal number, with an optional sign and exponent; blanks and tabs may surround it
 * @length: the length of @text, or -1
 * @shift: the power of ten to multiply by: 3 turns microseconds into nanoseconds
 * @value: (out): the product, rounded to the nearest integer, ties to even
 *
 * Parses a number without passing it through a double.
 *
 * Returns: whether @text is a number whose product fits
 */
PROFPIPE_API gboolean profpipe_parse_decimal (const char *text, gssize length, int shift,
                                              gint64 *value);

/**
 * profpipe_append_integer: (skip)
 * @out: the text to add to
 * @value: a number
 *
 * Appends a decimal integer.
 */
PROFPIPE_API void profpipe_append_integer (GString *out, gint64 value);

/**
 * profpipe_append_microseconds: (skip)
 * @out: the text to add to
 * @nanoseconds: a time
 *
 * Appends a time as microseconds with exactly three decimals.
 */
PROFPIPE_API void profpipe_append_microseconds (GString *out, gint64 nanoseconds);

/**
 * PROFPIPE_NUMBER_ROOM:
 *
 * The bytes that profpipe_put_integer() and profpipe_put_microseconds() may write to.
 */
#define PROFPIPE_NUMBER_ROOM 32

/**
 * profpipe_put_integer: (skip)
 * @to: room of %PROFPIPE_NUMBER_ROOM bytes
 * @value: a number
 *
 * As profpipe_append_integer(), for a writer that makes room for a whole row at once.
 *
 * Returns: the end of the digits, which no NUL follows
 */
PROFPIPE_API char *profpipe_put_integer (char *to, gint64 value);

/**
 * profpipe_put_microseconds: (skip)
 * @to: room of %PROFPIPE_NUMBER_ROOM bytes
 * @nanoseconds: a time
 *
 * The same for profpipe_append_microseconds().
 *
 * Returns: the end of the digits
 */
PROFPIPE_API char *profpipe_put_microseconds (char *to, gint64 nanoseconds);

/**
 * profpipe_append_double: (skip)
 * @out: the text to add to
 * @value: a number
 *
 * Appends the shortest decimal that reads back as @value, with `.0` on whole numbers, as Python
 * prints it. What is not finite is written as `0.0`, since JSON has no word for it.
 */
PROFPIPE_API void profpipe_append_double (GString *out, double value);

/**
 * profpipe_format_duration:
 * @nanoseconds: a length of time
 * @digits: how many digits to show, from 3 to 9
 *
 * Words a time for people, such as `1.25 ms`, in the largest unit up to seconds that leaves a digit
 * before the point. No digit stands for less than a nanosecond.
 *
 * Returns: (transfer full): the text
 */
PROFPIPE_API char *profpipe_format_duration (gint64 nanoseconds, guint digits);

/**
 * profpipe_append_json_string: (skip)
 * @out: the text to add to
 * @text: any bytes
 * @length: the length of @text, or -1
 *
 * Appends a JSON string with its quotes. Each byte that is not UTF-8 becomes U+FFFD.
 */
PROFPIPE_API void profpipe_append_json_string (GString *out, const char *text, gssize length);

/**
 * profpipe_append_json_node: (skip)
 * @out: the text to add to
 * @node: any value
 *
 * Appends a value as `summary.json` has it, on one line. json-glib's own generator would let NaN
 * and bytes that are not UTF-8 through.
 */
PROFPIPE_API void profpipe_append_json_node (GString *out, JsonNode *node);

/**
 * profpipe_append_json_indented: (skip)
 * @out: the text to add to
 * @json: one valid JSON value
 * @length: the length of @json, or -1
 * @depth: the nesting level at which the value stands
 *
 * Appends a JSON value with a line for each member. Numbers and strings keep their text.
 */
PROFPIPE_API void profpipe_append_json_indented (GString *out, const char *json, gssize length,
                                                 guint depth);

/**
 * profpipe_append_csv_cell: (skip)
 * @out: the text to add to
 * @text: any bytes
 * @length: the length of @text, or -1
 *
 * Appends one CSV cell, quoted where needed, without a separator. Each byte that is not UTF-8
 * becomes U+FFFD. Text that a spreadsheet would run as a formula gains a leading apostrophe.
 */
PROFPIPE_API void profpipe_append_csv_cell (GString *out, const char *text, gssize length);

G_END_DECLS
