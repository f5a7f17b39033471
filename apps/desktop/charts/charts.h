/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/results.h"

#include <gtk/gtk.h>

/* Each is NULL if the results have nothing for it. They must last as long as it has a parent. */
GtkWidget *roofline_new (const Results *results);
GtkWidget *job_timeline_new (const Results *results);
GtkWidget *heat_map_new (const Results *results);
