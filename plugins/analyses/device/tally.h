/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* Adds `top`, the greatest entries as times, and `rest`, the sum of the others. */
void tally_describe (ProfpipeTally *self, JsonObject *object, guint n_top);
