/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* Text for people. It is written as UTF-8 in every locale. Control characters and bytes that are
 * not UTF-8 are shown as escapes, so no name from a capture can steer the terminal. */

/* To be called first. It makes GLib's own printing, such as --help, ignore the locale too. A
 * write to a closed pipe or past `ulimit -f` then fails, and does not kill the process. */
void app_terminal_init (void);

/* Returns FALSE if standard output could not be written. That its reader, such as `head`, has had
 * enough is no fault. */
gboolean app_terminal_flush (void);

/* Prints a line on standard output. A line of JSON stays valid JSON. */
void app_print (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Prints a message on standard error, after the program's name. Further lines are indented. */
void app_tell (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* From now on a path is shown under another, which means more to the user. */
void app_terminal_add_alias (const char *path, const char *alias);

/* The number of columns that a text takes when it is printed. */
guint app_measure_text (const char *text);

/* Shows a passing line on standard error, which must be a terminal; NULL removes it. Any other
 * printing removes it too. */
void app_show_status (const char *text);

/* From now on app_tell() adds a copy of what it writes to `lines`, unless that is NULL. */
void app_terminal_note_told (GPtrArray *lines);
