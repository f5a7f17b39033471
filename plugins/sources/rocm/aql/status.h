/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* The statuses that this plugin gives its own errors; the numbers are those of hsa.h. */
typedef enum {
  ROCM_STATUS_ERROR = 0x1000,
  ROCM_STATUS_INVALID_ARGUMENT = 0x1001,
  ROCM_STATUS_INVALID_PACKET_FORMAT = 0x1009,
  ROCM_STATUS_INVALID_FILE = 0x1020,
  ROCM_STATUS_NOT_SUPPORTED = 47,
} RocmStatus;

/* The name of an hsa_status_t, or NULL. */
const char *rocm_status_get_name (gint64 status);

/* The number of a status, or -1. */
gint64 rocm_status_find (const char *name);

/* Sets an error that reads as rocprofiler's do, `PATH: STATUS (CODE): FUNCTION(), DETAIL`, and
 * returns FALSE. */
gboolean rocm_fail_in (const char *function, GError **error, ProfpipeError code, RocmStatus status,
                       const char *path, const char *format, ...) G_GNUC_PRINTF (6, 7);

/* An error's text without the path in front, for a report that names the file itself. */
const char *rocm_error_get_cause (const GError *error, const char *path);

#define rocm_fail(...) rocm_fail_in (__func__, __VA_ARGS__)
#define rocm_refuse(error, ...)                                                                    \
  rocm_fail (error, PROFPIPE_ERROR_FORMAT, ROCM_STATUS_INVALID_FILE, __VA_ARGS__)
