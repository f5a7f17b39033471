/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/slices.h"

#include <gtk/gtk.h>

/* Lists what is known of a slice, with links to what issued it and to its `work`. */
void facts_show (GtkFlowBox *facts, const ProfpipeStore *store, guint32 number, GArray *work);
void facts_clear (GtkFlowBox *facts);
