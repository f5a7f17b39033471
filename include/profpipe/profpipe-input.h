/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <gio/gio.h>
#include <profpipe/profpipe-version.h>

G_BEGIN_DECLS

/**
 * ProfpipeInput:
 *
 * The bytes of one input file, mapped into memory.
 *
 * [method@Profpipe.Context.open_input] makes one. A gzipped file is unpacked on the way.
 */
#define PROFPIPE_TYPE_INPUT (profpipe_input_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeInput, profpipe_input, PROFPIPE, INPUT, GObject)

/**
 * ProfpipeInputMode:
 * @PROFPIPE_INPUT_BINARY: the bytes as they are
 * @PROFPIPE_INPUT_TEXT: UTF-8 without its byte-order mark; UTF-16 that has one is converted
 *
 * How a file is read.
 */
typedef enum {
  PROFPIPE_INPUT_BINARY,
  PROFPIPE_INPUT_TEXT,
} ProfpipeInputMode;

/**
 * profpipe_input_get_path:
 * @self: an input
 *
 * Gets the path that was opened.
 *
 * Returns: (type filename): the path
 */
PROFPIPE_API const char *profpipe_input_get_path (ProfpipeInput *self);

/**
 * profpipe_input_get_data:
 * @self: an input
 * @size: (out): the number of bytes
 *
 * Gets the content. A NUL follows it, which @size does not count.
 *
 * Returns: (array length=size) (element-type guint8) (transfer none): bytes that live as long as
 * @self
 */
PROFPIPE_API const char *profpipe_input_get_data (ProfpipeInput *self, gsize *size);

/**
 * profpipe_input_check_text:
 * @self: an input, opened as text
 * @strict: whether the text holds names that must be told apart
 *
 * Reports zero bytes, which a crash leaves in place of text, as damage. Reports bytes that are not
 * UTF-8 as a gap or, if @strict, as damage. Only the first call for an input does anything.
 */
PROFPIPE_API void profpipe_input_check_text (ProfpipeInput *self, gboolean strict);

/**
 * profpipe_input_next_line: (skip)
 * @self: an input
 * @offset: (inout): 0 before the first call
 * @length: (out): the length of the line, without its LF, CR LF or CR
 *
 * Steps through the lines. The first call does [method@Profpipe.Input.check_text], not strictly. A
 * line that holds zero bytes is given as empty.
 *
 * Returns: (nullable): the next line, which does not end with a NUL; %NULL after the last
 */
PROFPIPE_API const char *profpipe_input_next_line (ProfpipeInput *self, gsize *offset,
                                                   gsize *length);

/**
 * profpipe_input_report_damage: (skip)
 * @self: an input
 * @offset: the byte at which the fault lies
 * @format: a printf() format for the cause and for what was lost
 * @...: its values
 *
 * Tells the user that part of the file is unusable, as [method@Profpipe.Context.report] does with
 * %PROFPIPE_SEVERITY_DAMAGE. The message gains the byte and, for text, the line.
 */
PROFPIPE_API void profpipe_input_report_damage (ProfpipeInput *self, gsize offset,
                                                const char *format, ...) G_GNUC_PRINTF (3, 4);

/**
 * profpipe_peek_file:
 * @path: (type filename): a file
 * @mode: how to read it
 * @limit: the most bytes wanted
 *
 * Reads the beginning of a file, unpacked if it is gzipped. It is cheap enough for a probe.
 *
 * Returns: (nullable) (transfer full): the bytes, followed by an uncounted NUL; %NULL if @path is
 *   no regular file or cannot be read
 */
PROFPIPE_API GBytes *profpipe_peek_file (const char *path, ProfpipeInputMode mode, gsize limit);

/**
 * profpipe_list_folder:
 * @folder: (type filename) (nullable): a folder
 * @pattern: a regular expression that a whole name must match, letter case aside
 *
 * Lists a folder in a fixed order, in which `slice_2` comes before `slice_10`. Hidden entries are
 * left out, and a folder that cannot be read is empty.
 *
 * Returns: (transfer full) (array zero-terminated=1) (element-type filename): the paths
 */
PROFPIPE_API char **profpipe_list_folder (const char *folder, const char *pattern);

G_END_DECLS
