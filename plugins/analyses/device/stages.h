/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "devices.h"

GType profpipe_breakdown_get_type (void);
GType profpipe_analysis_get_type (void);
