/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <gio/gio.h>
#include <profpipe/profpipe-segment.h>
#include <profpipe/profpipe-version.h>

G_BEGIN_DECLS

/**
 * ProfpipeOutput:
 *
 * A result file that is being written.
 *
 * [method@Profpipe.Context.create_output] makes one. It gets its final name when the stage returns
 * successfully, and is discarded otherwise. A write error is kept and fails the stage then, so
 * single writes need no check.
 */
#define PROFPIPE_TYPE_OUTPUT (profpipe_output_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeOutput, profpipe_output, PROFPIPE, OUTPUT, GObject)

/**
 * ProfpipeFormatFunc: (skip)
 * @out: the text to add to
 * @first: the first item to format
 * @end: one past the last
 * @user_data: the caller's data
 *
 * Formats a range of items. It is called from several threads at once.
 */
typedef void (*ProfpipeFormatFunc) (GString *out, gsize first, gsize end, gpointer user_data);

/**
 * profpipe_output_write:
 * @self: an output
 * @data: (array length=size) (element-type guint8): the bytes
 * @size: their number
 *
 * Adds bytes to the file, through a buffer.
 */
PROFPIPE_API void profpipe_output_write (ProfpipeOutput *self, const char *data, gsize size);

/**
 * profpipe_output_print:
 * @self: an output
 * @text: the text
 *
 * Adds text to the file as it is.
 */
PROFPIPE_API void profpipe_output_print (ProfpipeOutput *self, const char *text);

/**
 * profpipe_output_write_items: (skip)
 * @self: an output
 * @n_items: the number of events or rows
 * @format: formats some of them
 * @user_data: passed to @format
 *
 * Formats items in batches on the run's threads and writes them in order. It stops early when the
 * stage is cancelled or a write fails.
 */
PROFPIPE_API void profpipe_output_write_items (ProfpipeOutput *self, gsize n_items,
                                               ProfpipeFormatFunc format, gpointer user_data);

/**
 * profpipe_output_write_events: (skip)
 * @self: an output
 * @segment: a segment
 * @format: formats some of its rows
 * @user_data: passed to @format
 *
 * As [method@Profpipe.Output.write_items], for the rows of a segment. The records and arguments of
 * those that @format is given need no scratch copy of a gzipped trace, and last until it returns.
 */
PROFPIPE_API void profpipe_output_write_events (ProfpipeOutput *self, ProfpipeSegment *segment,
                                                ProfpipeFormatFunc format, gpointer user_data);

/**
 * profpipe_output_keep_in_memory:
 * @self: an output
 *
 * Tells that the file will be read at once. Otherwise, if one call of
 * [method@Profpipe.Output.write_items] adds over 256 MiB, the file leaves the page cache as soon as
 * the disk has it.
 */
PROFPIPE_API void profpipe_output_keep_in_memory (ProfpipeOutput *self);

/**
 * profpipe_output_get_temporary_path:
 * @self: an output
 * @error: the cause of a failure
 *
 * Gets the path of the empty, unfinished file, for a library that wants to open it itself. Close
 * it there before the stage returns, and do not also write through @self.
 *
 * Returns: (type filename): the path
 */
PROFPIPE_API const char *profpipe_output_get_temporary_path (ProfpipeOutput *self, GError **error);

G_END_DECLS
