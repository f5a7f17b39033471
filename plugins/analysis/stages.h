/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#define PRODUCT_BREAKDOWN "breakdown"
#define PRODUCT_FINDINGS "findings"

GType profpipe_breakdown_get_type (void);
GType profpipe_analysis_get_type (void);
GType profpipe_digest_get_type (void);
