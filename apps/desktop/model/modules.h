/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "table.h"

/* Makes a tree of the table `module_stats`, with one row for both passes of a module. */
Table *modules_make_tree (const Table *stats);
