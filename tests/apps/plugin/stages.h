/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

GType notes_parser_get_type (void);
GType notes_hook_get_type (void);
GType faulty_parser_get_type (void);
GType faulty_hook_get_type (void);
