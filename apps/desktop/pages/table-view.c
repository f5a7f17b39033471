/* SPDX-License-Identifier: Apache-2.0 */
#include "table-view.h"

#include "model/format.h"
#include "rows.h"

/* A tree opens as far as it fills about a screen. */
#define FIRST_TREE_ROWS 24

typedef struct {
  Column column;
  int place;        /* among a row's cells */
  gboolean expands; /* it has the tree's arrows */
} Binding;

/* An item is a row, or a tree's node that holds one. The model owns the result. */
static DesktopRow *
get_row (gpointer item)
{
  g_autoptr (DesktopRow) row =
      GTK_IS_TREE_LIST_ROW (item) ? gtk_tree_list_row_get_item (item) : g_object_ref (item);

  return row;
}

static void
set_up_cell (GtkListItemFactory *factory, GtkListItem *item, const Binding *binding)
{
  gboolean is_text = binding->column.kind == CELL_TEXT;
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "xalign", is_text ? 0.0 : 1.0, "single-line-mode", TRUE, NULL);

  if (is_text)
    g_object_set (label, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 10, "hexpand",
                  TRUE, NULL);
  else
    gtk_widget_add_css_class (label, "numeric");
  gtk_list_item_set_child (item, binding->expands ? g_object_new (GTK_TYPE_TREE_EXPANDER, "child",
                                                                  label, "focusable", FALSE, NULL)
                                                  : label);
}

static void
bind_cell (GtkListItemFactory *factory, GtkListItem *item, const Binding *binding)
{
  const DesktopRow *row = get_row (gtk_list_item_get_item (item));
  g_autofree char *text =
      cell_format (&row->cells[binding->place], binding->column.kind, row->table->origin);
  GtkWidget *label = gtk_list_item_get_child (item);

  if (binding->expands) {
    gtk_tree_expander_set_list_row (GTK_TREE_EXPANDER (label), gtk_list_item_get_item (item));
    label = gtk_tree_expander_get_child (GTK_TREE_EXPANDER (label));
  }
  gtk_label_set_text (GTK_LABEL (label), text);
  if (binding->column.kind == CELL_TEXT)
    gtk_widget_set_tooltip_text (label,
                                 row_get (row, binding->expands ? "path" : "")->text ?: text);
}

static int
compare_rows (gconstpointer first, gconstpointer second, gpointer data)
{
  const DesktopRow *a = first, *b = second;
  int place = ((const Binding *) data)->place;

  return cell_compare (&a->cells[place], &b->cells[place]);
}

static void
add_column (GtkColumnView *view, const Table *table, const Column *shown, gboolean expands)
{
  Binding *binding = g_new (Binding, 1);
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkSorter) sorter = GTK_SORTER (gtk_custom_sorter_new (compare_rows, binding, NULL));

  *binding = (Binding){ *shown, table_find_column (table, shown->key), expands };
  g_signal_connect (factory, "setup", G_CALLBACK (set_up_cell), binding);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), binding);

  g_autoptr (GtkColumnViewColumn) column = gtk_column_view_column_new (shown->title, factory);
  g_object_set_data_full (G_OBJECT (column), "binding", binding, g_free);
  gtk_column_view_column_set_sorter (column, sorter);
  gtk_column_view_column_set_expand (column, shown->kind == CELL_TEXT);
  gtk_column_view_append_column (view, column);
  if (g_strcmp0 (shown->key, table->order) == 0)
    gtk_column_view_sort_by_column (view, column, GTK_SORT_DESCENDING);

  /* GTK has no property for this. If its widgets are ever arranged otherwise, nothing changes. */
  GtkWidget *header = gtk_widget_get_first_child (GTK_WIDGET (view));
  GtkWidget *title = header != NULL ? gtk_widget_get_last_child (header) : NULL;
  if (title != NULL && GTK_IS_BOX (gtk_widget_get_first_child (title)) && shown->kind != CELL_TEXT)
    gtk_widget_set_halign (gtk_widget_get_first_child (title), GTK_ALIGN_END);
}

static gboolean
fit_columns (GtkWidget *view, GdkFrameClock *clock, gpointer data)
{
  GListModel *columns = gtk_column_view_get_columns (GTK_COLUMN_VIEW (view));

  if (gtk_widget_get_width (view) == 0)
    return gtk_widget_get_mapped (view);
  for (guint i = 0; i < g_list_model_get_n_items (columns); i++) {
    g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, i);
    const Binding *binding = g_object_get_data (G_OBJECT (column), "binding");

    gtk_column_view_column_set_visible (column,
                                        gtk_widget_get_width (view) >= binding->column.least_width);
  }
  return G_SOURCE_REMOVE;
}

/* Columns cannot be hidden in the middle of an allocation. */
static void
on_resized (GtkWidget *view)
{
  gtk_widget_add_tick_callback (view, fit_columns, NULL, NULL);
}

static void
on_realized (GtkWidget *view)
{
  g_signal_connect_object (gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (view)),
                           "notify::page-size", G_CALLBACK (on_resized), view, G_CONNECT_SWAPPED);
  on_resized (view);
}

static void
on_activate (GtkColumnView *view, guint position)
{
  g_autoptr (GObject) item =
      g_list_model_get_item (G_LIST_MODEL (gtk_column_view_get_model (view)), position);

  link_follow (view, row_describe (get_row (item)));
}

static gboolean
on_expand_key (GtkWidget *view, GVariant *expands, gpointer data)
{
  gpointer item = gtk_single_selection_get_selected_item (
      GTK_SINGLE_SELECTION (gtk_column_view_get_model (GTK_COLUMN_VIEW (view))));

  if (GTK_IS_TREE_LIST_ROW (item))
    gtk_tree_list_row_set_expanded (item, g_variant_get_boolean (expands));
  return GTK_IS_TREE_LIST_ROW (item);
}

/* GTK 4.8 gives a heading no focus, so Ctrl and a column's number sorts by it, or the other way. */
static gboolean
on_sort_key (GtkWidget *view, GVariant *position, gpointer data)
{
  GListModel *columns = gtk_column_view_get_columns (GTK_COLUMN_VIEW (view));
  g_autoptr (GtkColumnViewColumn) column =
      g_list_model_get_item (columns, g_variant_get_uint32 (position));
  gboolean is_again = g_object_get_data (G_OBJECT (view), "descending") == column;

  if (column == NULL)
    return FALSE;
  /* Else the heading that was sorted by before keeps its arrow. */
  gtk_column_view_sort_by_column (GTK_COLUMN_VIEW (view), NULL, GTK_SORT_ASCENDING);
  g_object_set_data (G_OBJECT (view), "descending", is_again ? NULL : column);
  gtk_column_view_sort_by_column (GTK_COLUMN_VIEW (view), column,
                                  is_again ? GTK_SORT_ASCENDING : GTK_SORT_DESCENDING);
  return TRUE;
}

static void
add_key (GtkEventController *keys, GtkShortcutTrigger *trigger, GtkShortcutFunc action,
         GVariant *argument)
{
  GtkShortcut *shortcut = gtk_shortcut_new (trigger, gtk_callback_action_new (action, NULL, NULL));

  gtk_shortcut_set_arguments (shortcut, argument);
  gtk_shortcut_controller_add_shortcut (GTK_SHORTCUT_CONTROLLER (keys), shortcut);
}

static void
add_keys (GtkWidget *view)
{
  GtkEventController *keys = gtk_shortcut_controller_new ();

  add_key (keys, gtk_keyval_trigger_new (GDK_KEY_Right, 0), on_expand_key,
           g_variant_new_boolean (TRUE));
  add_key (keys, gtk_keyval_trigger_new (GDK_KEY_Left, 0), on_expand_key,
           g_variant_new_boolean (FALSE));
  for (guint i = 0; i < 9; i++)
    add_key (keys, gtk_keyval_trigger_new (GDK_KEY_1 + i, GDK_CONTROL_MASK), on_sort_key,
             g_variant_new_uint32 (i));
  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (view, keys);
}

static GListModel *
list_children (gpointer item, gpointer data)
{
  GListStore *children = DESKTOP_ROW (item)->children;

  return children != NULL ? G_LIST_MODEL (g_object_ref (children)) : NULL;
}

/* Opens the first rows, which are the largest. */
static void
open_tree (GListModel *nodes)
{
  for (guint i = 0;
       i < g_list_model_get_n_items (nodes) && g_list_model_get_n_items (nodes) < FIRST_TREE_ROWS;
       i++) {
    g_autoptr (GtkTreeListRow) node = g_list_model_get_item (nodes, i);

    gtk_tree_list_row_set_expanded (node, TRUE);
  }
}

static GListModel *
sort_tree (const Table *table, GtkSorter *sorter)
{
  GtkTreeListModel *tree = gtk_tree_list_model_new (G_LIST_MODEL (g_object_ref (table->roots)),
                                                    FALSE, FALSE, list_children, NULL, NULL);
  GListModel *sorted = G_LIST_MODEL (gtk_sort_list_model_new (
      G_LIST_MODEL (tree), GTK_SORTER (gtk_tree_list_row_sorter_new (sorter))));

  open_tree (sorted);
  return sorted;
}

GtkWidget *
table_view_new (const Table *table, GListModel *rows)
{
  GtkColumnView *view =
      g_object_new (GTK_TYPE_COLUMN_VIEW, "reorderable", FALSE, "show-row-separators", TRUE,
                    "single-click-activate", TRUE, NULL);
  GtkSorter *sorter = g_object_ref (gtk_column_view_get_sorter (view));

  for (guint i = 0; i < table->shown->len; i++)
    add_column (view, table, &g_array_index (table->shown, Column, i), rows == NULL && i == 0);

  g_autoptr (GtkSingleSelection) selection = gtk_single_selection_new (
      rows != NULL ? G_LIST_MODEL (gtk_sort_list_model_new (g_object_ref (rows), sorter))
                   : sort_tree (table, sorter));
  gtk_column_view_set_model (view, GTK_SELECTION_MODEL (selection));
  gtk_widget_add_css_class (GTK_WIDGET (view), "figures");
  gtk_accessible_update_property (GTK_ACCESSIBLE (view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  table->title, -1);
  g_signal_connect (view, "activate", G_CALLBACK (on_activate), NULL);
  g_signal_connect (view, "realize", G_CALLBACK (on_realized), NULL);
  add_keys (GTK_WIDGET (view));
  return GTK_WIDGET (view);
}
