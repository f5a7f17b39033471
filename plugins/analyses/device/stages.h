/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "devices.h"

#define PRODUCT_BREAKDOWN "breakdown"
#define PRODUCT_FINDINGS "findings"

/* The product of `breakdown`, which lasts as long as the context; NULL if there is none. */
ProfpipeDevices *breakdown_get_devices (ProfpipeContext *context);

GType profpipe_breakdown_get_type (void);
GType profpipe_analysis_get_type (void);
GType profpipe_digest_get_type (void);
