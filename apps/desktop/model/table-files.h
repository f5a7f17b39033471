/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "table.h"

/* Reads kernel_stats.csv. */
Table *table_parse_kernels (const char *text, GError **error);

/* Reads tables.store, and adds its Tables to `tables`. */
gboolean table_parse_store (const char *text, gsize length, GPtrArray *tables, GError **error);
