/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "pipeline/record-private.h"

/* Writes profpipe.log: the pipeline, and each stage's outcome, time, files and reports. A
 * `reproducible` log has no times, and does not name the result folder. */
gboolean profpipe_log_write (ProfpipePipeline *pipeline, GPtrArray *records,
                             const ProfpipeSetting *setting, gboolean reproducible, GError **error);
