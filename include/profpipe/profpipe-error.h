/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib-object.h>
#include <profpipe/profpipe-version.h>

G_BEGIN_DECLS

/**
 * ProfpipeError:
 * @PROFPIPE_ERROR_FAILED: a failure that no other code describes
 * @PROFPIPE_ERROR_USAGE: a pipeline, an option or an argument is wrong
 * @PROFPIPE_ERROR_ABSENT: the capture holds nothing for this stage. The stage counts as skipped,
 *   not as failed, and the text says what it looked for
 * @PROFPIPE_ERROR_IO: a file could not be read or written
 * @PROFPIPE_ERROR_FORMAT: an input is not what it should be, and nothing of it is usable
 * @PROFPIPE_ERROR_LIMIT: an input is past a documented limit
 * @PROFPIPE_ERROR_TOOL: an outside program is missing or failed
 * @PROFPIPE_ERROR_TIMEOUT: a stage or an outside program ran out of time
 * @PROFPIPE_ERROR_CANCELLED: the run was cancelled
 * @PROFPIPE_ERROR_NO_ROOM: the disks cannot hold the run's scratch files or results
 *
 * The status of a failure. The text names the file, the place and the cause; the runner puts the
 * stage's name in front.
 */
typedef enum {
  PROFPIPE_ERROR_FAILED,
  PROFPIPE_ERROR_USAGE,
  PROFPIPE_ERROR_ABSENT,
  PROFPIPE_ERROR_IO,
  PROFPIPE_ERROR_FORMAT,
  PROFPIPE_ERROR_LIMIT,
  PROFPIPE_ERROR_TOOL,
  PROFPIPE_ERROR_TIMEOUT,
  PROFPIPE_ERROR_CANCELLED,
  PROFPIPE_ERROR_NO_ROOM,
} ProfpipeError;

#define PROFPIPE_ERROR (profpipe_error_quark ())

/**
 * profpipe_error_quark:
 *
 * Gets the domain of [error@Profpipe.Error].
 *
 * Returns: the domain
 */
PROFPIPE_API GQuark profpipe_error_quark (void);

G_END_DECLS
