/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "recording/recording.h"

/* Compares what was read with the totals in each of rocprof's own statistics files beside @leader,
 * and tells where they differ. With @is_part, a kind of record that was not read is passed over. */
void rocm_check_statistics (RocmRecording *recording, const char *leader, gboolean is_part);
