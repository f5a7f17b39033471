/* SPDX-License-Identifier: Apache-2.0 */
/* CANN's raw data: the binary slices under host/data/ and device_N/data/ of a PROF_* folder. */
#pragma once

#include "device/reader.h"

/* Whether a PROF_* folder holds slices. */
gboolean ascend_raw_exists (const char *profile);

/* Adds the kernels of a PROF_* folder, in silence and much quicker than decoding. */
void ascend_raw_list_kernels (const char *profile, AscendStarts *starts);

/* Decodes the slices. What it cannot decode it leaves to CANN's msprof, if that may run. */
gboolean ascend_read_raw (AscendReading *reading, GCancellable *cancellable, GError **error);
