/* SPDX-License-Identifier: Apache-2.0 */
/* The files that msprof exports. */
#pragma once

#include "capture/capture.h"

#define ASCEND_EXPORT_FOLDER "mindstudio_profiler_output"

/* The table of device operators, with op_summary's headers or kernel_details', and its product. */
#define ASCEND_TABLE_OPERATORS "op_summary"
#define ASCEND_PRODUCT_OPERATORS "ascend-operators"

/* Whether a PROF_* folder, or an export folder itself, holds a timeline or an operator table. */
gboolean ascend_export_exists (const char *profile);

/* Whether it has both, and neither is plainly cut short. */
gboolean ascend_export_is_whole (const char *profile);

/* The files of one kind, such as "msprof" and "json", from all of the capture's PROF_* folders:
 * the newest export of each, slice by slice. Older exports and missing slices are reported. */
GStrv ascend_export_list (const AscendCapture *capture, ProfpipeContext *context, const char *kind,
                          const char *extension);

/* Whether two PROF_* folders hold the same export. */
gboolean ascend_export_is_copy (const char *profile, const char *other);

/* The path of CANN's msprof program, or NULL. */
char *ascend_find_msprof (void);

/* Whether a slice is missing between two files of a list. */
gboolean ascend_export_skips_slice (const char *path, const char *next);
