/* SPDX-License-Identifier: Apache-2.0 */
#include "kernels-page.h"

#include "model/format.h"
#include "rows.h"

#include <glib/gi18n.h>

#define NAME_COLUMN (-1)

typedef struct {
  const char *title;
  int figure;
  int least_width; /* of the page, for the column to be shown */
} ColumnKind;

static const ColumnKind kinds[] = {
  { N_ ("Name"), NAME_COLUMN, 0 },          { N_ ("Total"), KERNEL_TOTAL, 0 },
  { N_ ("Share"), KERNEL_PERCENTAGE, 460 }, { N_ ("Calls"), KERNEL_CALLS, 0 },
  { N_ ("Average"), KERNEL_AVERAGE, 560 },  { N_ ("Shortest"), KERNEL_SHORTEST, 760 },
  { N_ ("Longest"), KERNEL_LONGEST, 660 },  { N_ ("Deviation"), KERNEL_DEVIATION, 880 },
};

struct _DesktopKernelsPage {
  AdwBin parent_instance;

  GtkStack *stack, *matches;
  AdwStatusPage *empty;
  GtkEditable *search;
  GtkLabel *count;
  GtkColumnView *table;
  GtkFilterListModel *filtered;
  GtkSortListModel *sorted;
  GtkColumnViewColumn *columns[G_N_ELEMENTS (kinds)];
  char **words; /* of the search, case-folded */
};

G_DEFINE_FINAL_TYPE (DesktopKernelsPage, desktop_kernels_page, ADW_TYPE_BIN)

static char *
format_cell (const DesktopKernel *kernel, int figure)
{
  switch (figure) {
  case NAME_COLUMN:
    return format_shortened (kernel->name, 400);
  case KERNEL_CALLS:
    return format_count (kernel->figures[figure]);
  case KERNEL_PERCENTAGE:
    return format_share (kernel->figures[figure], 100);
  default:
    return format_duration (kernel->figures[figure]);
  }
}

static void
set_up_cell (GtkListItemFactory *factory, GtkListItem *item, const ColumnKind *kind)
{
  GtkWidget *label = gtk_label_new (NULL);
  gboolean is_name = kind->figure == NAME_COLUMN;

  gtk_label_set_xalign (GTK_LABEL (label), is_name ? 0 : 1);
  gtk_label_set_single_line_mode (GTK_LABEL (label), TRUE);
  if (is_name) {
    gtk_label_set_ellipsize (GTK_LABEL (label), PANGO_ELLIPSIZE_MIDDLE);
    gtk_label_set_max_width_chars (GTK_LABEL (label), 10);
  } else {
    gtk_widget_add_css_class (label, "numeric");
  }
  gtk_list_item_set_child (item, label);
}

static void
bind_cell (GtkListItemFactory *factory, GtkListItem *item, const ColumnKind *kind)
{
  g_autofree char *text = format_cell (gtk_list_item_get_item (item), kind->figure);

  gtk_label_set_text (GTK_LABEL (gtk_list_item_get_child (item)), text);
  if (kind->figure == NAME_COLUMN)
    gtk_widget_set_tooltip_text (gtk_list_item_get_child (item), text);
}

static int
compare_kernels (gconstpointer first, gconstpointer second, gpointer data)
{
  const DesktopKernel *a = first, *b = second;
  int figure = ((const ColumnKind *) data)->figure;

  if (figure == NAME_COLUMN)
    return gtk_ordering_from_cmpfunc (strverscmp (a->folded_name, b->folded_name));
  return (a->figures[figure] > b->figures[figure]) - (a->figures[figure] < b->figures[figure]);
}

static GtkColumnViewColumn *
add_column (DesktopKernelsPage *self, const ColumnKind *kind)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkSorter) sorter =
      GTK_SORTER (gtk_custom_sorter_new (compare_kernels, (gpointer) kind, NULL));

  g_signal_connect (factory, "setup", G_CALLBACK (set_up_cell), (gpointer) kind);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), (gpointer) kind);

  g_autoptr (GtkColumnViewColumn) column = gtk_column_view_column_new (_ (kind->title), factory);
  gtk_column_view_column_set_sorter (column, sorter);
  gtk_column_view_column_set_expand (column, kind->figure == NAME_COLUMN);
  gtk_column_view_append_column (self->table, column);
  return column;
}

/* GTK has no property for this. If its widgets are ever arranged otherwise, nothing changes. */
static void
align_figure_titles (DesktopKernelsPage *self)
{
  GtkWidget *header = gtk_widget_get_first_child (GTK_WIDGET (self->table));
  GtkWidget *title = header != NULL ? gtk_widget_get_first_child (header) : NULL;

  while (title != NULL && (title = gtk_widget_get_next_sibling (title)) != NULL)
    if (GTK_IS_BOX (gtk_widget_get_first_child (title)))
      gtk_widget_set_halign (gtk_widget_get_first_child (title), GTK_ALIGN_END);
}

static gboolean
has_all_words (gpointer item, gpointer data)
{
  DesktopKernelsPage *self = data;

  for (char **word = self->words; word != NULL && *word != NULL; word++)
    if (strstr (DESKTOP_KERNEL (item)->folded_name, *word) == NULL)
      return FALSE;
  return TRUE;
}

static void
count_matches (DesktopKernelsPage *self)
{
  GListModel *all = gtk_filter_list_model_get_model (self->filtered);
  guint total = all != NULL ? g_list_model_get_n_items (all) : 0;
  guint shown = g_list_model_get_n_items (G_LIST_MODEL (self->filtered));
  g_autofree char *text = shown == total
                              ? g_strdup_printf (ngettext ("%u kernel", "%u kernels", total), total)
                              : g_strdup_printf (_ ("%u of %u"), shown, total);

  gtk_label_set_text (self->count, text);
  gtk_stack_set_visible_child_name (self->matches, shown > 0 ? "some" : "none");
}

static void
on_search_changed (DesktopKernelsPage *self)
{
  g_autofree char *folded = g_utf8_casefold (gtk_editable_get_text (self->search), -1);

  g_strfreev (self->words);
  self->words = g_strsplit (folded, " ", -1);
  gtk_filter_changed (gtk_filter_list_model_get_filter (self->filtered),
                      GTK_FILTER_CHANGE_DIFFERENT);
  count_matches (self);
}

static void
on_stop_search (DesktopKernelsPage *self)
{
  gtk_editable_set_text (self->search, "");
}

static void
on_activate (DesktopKernelsPage *self, guint position)
{
  g_autoptr (DesktopKernel) kernel = g_list_model_get_item (G_LIST_MODEL (self->sorted), position);

  gtk_widget_activate_action (GTK_WIDGET (self), "results.show-kernel", "s", kernel->name);
}

static gboolean
fit_columns (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    gtk_column_view_column_set_visible (DESKTOP_KERNELS_PAGE (widget)->columns[i],
                                        gtk_widget_get_width (widget) >= kinds[i].least_width);
  return G_SOURCE_REMOVE;
}

/* Columns cannot be hidden in the middle of an allocation. */
static void
on_resized (DesktopKernelsPage *self)
{
  gtk_widget_add_tick_callback (GTK_WIDGET (self), fit_columns, NULL, NULL);
}

void
desktop_kernels_page_show (DesktopKernelsPage *self, const Results *results)
{
  GListModel *kernels = results != NULL ? results->kernels : NULL;

  gtk_filter_list_model_set_model (self->filtered, kernels);
  count_matches (self);
  status_set_text (self->empty, results != NULL ? results->no_kernels_reason : NULL);
  gtk_stack_set_visible_child_name (self->stack, kernels != NULL ? "table" : "empty");
}

void
desktop_kernels_page_begin_search (DesktopKernelsPage *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
}

static void
desktop_kernels_page_finalize (GObject *object)
{
  g_strfreev (DESKTOP_KERNELS_PAGE (object)->words);
  G_OBJECT_CLASS (desktop_kernels_page_parent_class)->finalize (object);
}

static void
desktop_kernels_page_class_init (DesktopKernelsPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = desktop_kernels_page_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, UI_RESOURCE ("kernels-page"));
  gtk_widget_class_bind_template_child (widget_class, DesktopKernelsPage, stack);
  gtk_widget_class_bind_template_child (widget_class, DesktopKernelsPage, matches);
  gtk_widget_class_bind_template_child (widget_class, DesktopKernelsPage, empty);
  gtk_widget_class_bind_template_child (widget_class, DesktopKernelsPage, search);
  gtk_widget_class_bind_template_child (widget_class, DesktopKernelsPage, count);
  gtk_widget_class_bind_template_child (widget_class, DesktopKernelsPage, table);
  gtk_widget_class_bind_template_child (widget_class, DesktopKernelsPage, filtered);
  gtk_widget_class_bind_template_child (widget_class, DesktopKernelsPage, sorted);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_search);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);
}

static void
desktop_kernels_page_init (DesktopKernelsPage *self)
{
  g_autoptr (GtkFilter) filter = GTK_FILTER (gtk_custom_filter_new (has_all_words, self, NULL));

  gtk_widget_init_template (GTK_WIDGET (self));
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    self->columns[i] = add_column (self, &kinds[i]);
  align_figure_titles (self);
  gtk_filter_list_model_set_filter (self->filtered, filter);
  gtk_sort_list_model_set_sorter (self->sorted, gtk_column_view_get_sorter (self->table));
  gtk_column_view_sort_by_column (self->table, self->columns[1], GTK_SORT_DESCENDING);
  gtk_search_entry_set_key_capture_widget (GTK_SEARCH_ENTRY (self->search), GTK_WIDGET (self));
  g_signal_connect_object (gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (self->table)),
                           "notify::page-size", G_CALLBACK (on_resized), self, G_CONNECT_SWAPPED);
}
