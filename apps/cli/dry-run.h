/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "plan.h"

/* The flags that say what would run. `pipeline` is the one from a file, or NULL. */

/* --check */
ProfpipeExit cli_check (const AppSettings *settings, ProfpipeRegistry *registry,
                        ProfpipePipeline *pipeline, gboolean quiet, GError **error);

/* --print-pipeline */
ProfpipeExit cli_print_pipeline (const AppSettings *settings, ProfpipeRegistry *registry,
                                 ProfpipePipeline *pipeline, GError **error);
