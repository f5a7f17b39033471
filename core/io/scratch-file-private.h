/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* Files with no name, which vanish however the process ends. */

#include <glib.h>

#define PROFPIPE_SCRATCH_ADVICE "set TMPDIR to a folder with room"

/* The first of $TMPDIR, /var/tmp and /tmp that can be written and is not kept in memory. If all are
 * kept there, the first that can be written. */
const char *profpipe_scratch_file_get_folder (void);

/* The bytes that are free there, or 0 if that is not known. */
guint64 profpipe_scratch_file_get_room (void);

/* These set errno on failure. */
int profpipe_scratch_file_open (void);
gboolean profpipe_scratch_file_write (int descriptor, const char *data, gsize size, gsize offset);
