/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

GType toylog_parser_get_type (void);
GType toylog_slowest_get_type (void);
