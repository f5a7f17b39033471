/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "recording/recording.h"

/* Reports the error that a line of a log tells of, if any: a queue's, with the packet that caused
 * it, or one of the profiler. @culprit is the packet that the runtime has just printed, or -1. */
gboolean rocm_log_take_error (RocmRecording *recording, const char *path, gint64 line, gint64 time,
                              const char *message, int culprit);
