/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* Texts for people, in the user's locale. */

/* Three digits and a unit. */
char *format_duration (double nanoseconds);

/* With as many digits as it takes to tell apart two times that lie `precision` apart. */
char *format_time (gint64 nanoseconds, gint64 precision);

char *format_share (double part, double whole);
char *format_count (double count);
char *format_figure (double figure); /* with at least three digits */

/* Cuts a name that is too long to be laid out quickly. */
char *format_shortened (const char *text, glong max_characters);

/* `rank` is -1 if it is not known. */
char *format_device (int device, int rank);
