/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "table.h"

/* Adds the tables that a summary holds or that follow from others, orders all, and says how each
 * is shown. One that is not to be shown gets no such columns. */
void catalogue_complete (GPtrArray *tables, JsonObject *summary);

const Table *catalogue_find (GPtrArray *tables, const char *name); /* or NULL */
