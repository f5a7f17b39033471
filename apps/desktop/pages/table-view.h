/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/table.h"

#include <gtk/gtk.h>

/* A sortable GtkColumnView of `rows`, or of the table's tree if that is NULL. Each row leads to its
 * place. The table must last as long as the view has a parent. */
GtkWidget *table_view_new (const Table *table, GListModel *rows);
