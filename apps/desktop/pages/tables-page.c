/* SPDX-License-Identifier: Apache-2.0 */
#include "tables-page.h"

#include "charts/charts.h"
#include "model/catalogue.h"
#include "model/format.h"
#include "rows.h"
#include "table-view.h"

#include <glib/gi18n.h>

struct _DesktopTablesPage {
  AdwBin parent_instance;

  GtkStack *stack, *matches;
  AdwStatusPage *empty;
  GtkDropDown *choice;
  AdwBin *device_list;
  GtkEditable *search;
  GtkLabel *count, *note;
  GtkPaned *panes;
  GtkScrolledWindow *scroller;

  const Results *results;
  guint32 device;
  GPtrArray *tables;           /* those that can be chosen */
  const Table *listed, *table; /* the chosen one, and the one in view; or NULL */
  Table *nothing;              /* for a device on which the summary is silent */
  GtkFilterListModel *filtered;
  char **words; /* of the search */
  gboolean shows_tree;
};

G_DEFINE_FINAL_TYPE (DesktopTablesPage, desktop_tables_page, ADW_TYPE_BIN)

static gboolean
has_words (gpointer row, gpointer data)
{
  return row_has_words (row, DESKTOP_TABLES_PAGE (data)->words);
}

static void
count_matches (DesktopTablesPage *self)
{
  guint total = MAX (table_count_rows (self->table), self->table->length);
  guint shown = g_list_model_get_n_items (G_LIST_MODEL (self->filtered));
  g_autofree char *all = format_count (total), *some = format_count (shown);
  g_autofree char *text = shown == total
                              ? g_strdup_printf (ngettext ("%s row", "%s rows", total), all)
                              : g_strdup_printf (_ ("%s of %s"), some, all);

  gtk_label_set_text (self->count, text);
  gtk_stack_set_visible_child_name (self->matches, shown > 0 || total == 0 ? "some" : "none");
}

/* A tree is searched as a list, as a match may lie in a branch that is closed. */
static gboolean
wants_tree (DesktopTablesPage *self)
{
  return self->table->roots != NULL && *self->words == NULL;
}

static void
show_rows (DesktopTablesPage *self)
{
  self->shows_tree = wants_tree (self);
  gtk_scrolled_window_set_child (
      self->scroller,
      table_view_new (self->table, self->shows_tree ? NULL : G_LIST_MODEL (self->filtered)));
}

static gboolean
has_devices (DesktopTablesPage *self)
{
  return gtk_widget_get_visible (adw_bin_get_child (self->device_list));
}

static void
show_note (DesktopTablesPage *self)
{
  const Table *table = self->table;
  g_autoptr (GString) text = g_string_new (table->note);

  if (table->device != NULL && self->device == PROFPIPE_NONE && has_devices (self))
    g_string_append_printf (text, "%s%s", text->len > 0 ? " " : "",
                            _ ("This is the busiest device."));
  if (table->device != NULL && table_count_rows (table) == 0)
    g_string_assign (text, _ ("Nothing is listed for this device."));
  if (table->length > table_count_rows (table))
    g_string_append_printf (text, "%s%s", text->len > 0 ? " " : "",
                            _ ("Only the first rows are here; profpipe query reads all."));
  if (self->results->table_faults->len > 0)
    g_string_append_printf (text, "%s%s", text->len > 0 ? "\n" : "",
                            self->results->table_faults->str);
  gtk_label_set_text (self->note, text->str);
  gtk_widget_set_visible (GTK_WIDGET (self->note), text->len > 0);
}

/* A table that each device has is listed once, and is shown as the chosen device has it. */
static const Table *
find_own (DesktopTablesPage *self, const Table *listed)
{
  if (listed == NULL || listed->device == NULL)
    return listed;

  JsonObject *device = results_find_device (self->results, self->device);
  for (guint i = 0; i < self->results->tables->len; i++) {
    const Table *table = self->results->tables->pdata[i];

    if (device != NULL && table->device == device && g_str_equal (table->name, listed->name))
      return table;
  }
  self->nothing->device = listed->device;
  return self->nothing;
}

static void
show_table (DesktopTablesPage *self, const Table *listed)
{
  const Table *table = find_own (self, listed);

  self->listed = listed;
  self->table = table;
  gtk_widget_set_visible (GTK_WIDGET (self->device_list),
                          table != NULL && table->device != NULL && has_devices (self));
  gtk_scrolled_window_set_child (self->scroller, NULL);
  gtk_paned_set_start_child (self->panes, NULL);
  gtk_filter_list_model_set_model (self->filtered,
                                   table != NULL ? G_LIST_MODEL (table->rows) : NULL);
  gtk_stack_set_visible_child_name (self->stack, table != NULL ? "table" : "empty");
  if (table == NULL)
    return;
  if (g_str_equal (table->name, PROFPIPE_TABLE_OPERATOR_STATS))
    gtk_paned_set_start_child (self->panes, roofline_new (self->results));
  show_rows (self);
  show_note (self);
  count_matches (self);
}

static void
on_search_changed (DesktopTablesPage *self)
{
  g_strfreev (self->words);
  self->words = search_split (gtk_editable_get_text (self->search));
  gtk_filter_changed (gtk_filter_list_model_get_filter (self->filtered),
                      GTK_FILTER_CHANGE_DIFFERENT);
  if (self->table == NULL)
    return;
  if (self->shows_tree != wants_tree (self))
    show_rows (self);
  count_matches (self);
}

static void
on_stop_search (DesktopTablesPage *self)
{
  gtk_editable_set_text (self->search, "");
}

static void
on_chosen (DesktopTablesPage *self)
{
  guint position = gtk_drop_down_get_selected (self->choice);

  if (position >= self->tables->len || self->tables->pdata[position] == self->listed)
    return;
  if (self->table != NULL)
    on_stop_search (self);
  show_table (self, self->tables->pdata[position]);
}

const char *
desktop_tables_page_get_choice (DesktopTablesPage *self)
{
  return self->listed != NULL ? self->listed->name : "";
}

void
desktop_tables_page_choose (DesktopTablesPage *self, const char *name)
{
  for (guint i = 0; i < self->tables->len; i++)
    if (g_str_equal (((const Table *) self->tables->pdata[i])->name, name))
      gtk_drop_down_set_selected (self->choice, i);
}

void
desktop_tables_page_show (DesktopTablesPage *self, const Results *results)
{
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);
  g_autofree char *chosen = g_strdup (desktop_tables_page_get_choice (self));

  show_table (self, NULL);
  self->results = results;
  self->device = PROFPIPE_NONE;
  g_ptr_array_set_size (self->tables, 0);
  for (guint i = 0; results != NULL && i < results->tables->len; i++) {
    Table *table = results->tables->pdata[i];

    if (table->shown->len == 0 || table_count_rows (table) == 0 ||
        (table->device != NULL && catalogue_find (self->tables, table->name) != NULL))
      continue;
    g_ptr_array_add (self->tables, table);
    gtk_string_list_take (titles, format_shortened (table->title, 200));
  }
  status_set_text (self->empty, results != NULL ? results->table_faults->str : NULL);
  gtk_drop_down_set_model (self->choice, G_LIST_MODEL (titles));
  if (results == NULL)
    return;
  desktop_tables_page_choose (self, chosen);
  on_chosen (self);
}

void
desktop_tables_page_show_device (DesktopTablesPage *self, guint32 device)
{
  self->device = device;
  if (find_own (self, self->listed) != self->table)
    show_table (self, self->listed);
  else if (self->table != NULL)
    show_note (self);
}

void
desktop_tables_page_set_device_list (DesktopTablesPage *self, GtkWidget *list)
{
  adw_bin_set_child (self->device_list, list);
}

void
desktop_tables_page_begin_search (DesktopTablesPage *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
}

static void
desktop_tables_page_finalize (GObject *object)
{
  DesktopTablesPage *self = DESKTOP_TABLES_PAGE (object);

  g_object_unref (self->filtered);
  g_ptr_array_unref (self->tables);
  table_free (self->nothing);
  g_strfreev (self->words);
  G_OBJECT_CLASS (desktop_tables_page_parent_class)->finalize (object);
}

static void
desktop_tables_page_class_init (DesktopTablesPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = desktop_tables_page_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, UI_RESOURCE ("tables-page"));
  gtk_widget_class_bind_template_child (widget_class, DesktopTablesPage, stack);
  gtk_widget_class_bind_template_child (widget_class, DesktopTablesPage, matches);
  gtk_widget_class_bind_template_child (widget_class, DesktopTablesPage, empty);
  gtk_widget_class_bind_template_child (widget_class, DesktopTablesPage, choice);
  gtk_widget_class_bind_template_child (widget_class, DesktopTablesPage, device_list);
  gtk_widget_class_bind_template_child (widget_class, DesktopTablesPage, search);
  gtk_widget_class_bind_template_child (widget_class, DesktopTablesPage, count);
  gtk_widget_class_bind_template_child (widget_class, DesktopTablesPage, note);
  gtk_widget_class_bind_template_child (widget_class, DesktopTablesPage, panes);
  gtk_widget_class_bind_template_child (widget_class, DesktopTablesPage, scroller);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_search);
  gtk_widget_class_bind_template_callback (widget_class, on_chosen);
}

static void
desktop_tables_page_init (DesktopTablesPage *self)
{
  self->tables = g_ptr_array_new ();
  self->nothing = table_new ("", "");
  self->words = search_split ("");
  self->filtered =
      gtk_filter_list_model_new (NULL, GTK_FILTER (gtk_custom_filter_new (has_words, self, NULL)));
  gtk_widget_init_template (GTK_WIDGET (self));
}
