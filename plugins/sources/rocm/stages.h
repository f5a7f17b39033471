/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

GType rocm_parser_get_type (void);
GType rocm_packets_hook_get_type (void);
GType rocm_counters_hook_get_type (void);
