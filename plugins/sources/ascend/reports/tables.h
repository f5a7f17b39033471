/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "report.h"

#define OPERATOR_DETAILS_FILE "operator_details.csv"

/* Writes operator_details.csv in MindSpore's shape. */
gboolean write_operator_shapes (const AscendCapture *capture, ProfpipeContext *context,
                                GError **error);

GType ascend_communication_get_type (void);
GType ascend_copies_get_type (void);
GType ascend_dataset_get_type (void);
GType ascend_operator_details_get_type (void);
