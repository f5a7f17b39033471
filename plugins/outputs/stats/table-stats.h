/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

GType profpipe_operator_stats_get_type (void);
GType profpipe_module_stats_get_type (void);
