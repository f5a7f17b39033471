/* SPDX-License-Identifier: Apache-2.0 */
/* Short words for the files of formulas, where the call is always named `call`. */
#pragma once

#include "formulas.h"

/* A position that no call has. */
#define NONE 1000

#define elements(position) profpipe_call_count_elements (call, position)
#define bytes(position) profpipe_call_count_bytes (call, position)
#define size(position) profpipe_call_get_element_size (call, position)
#define rank(position) profpipe_call_get_rank (call, position)
#define dimension(position, axis) profpipe_call_get_dimension (call, position, axis)
#define value(position, index) profpipe_call_get_value (call, position, index)
