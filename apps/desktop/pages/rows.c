/* SPDX-License-Identifier: Apache-2.0 */
#include "rows.h"

#include "model/format.h"

#define MAX_CHARACTERS 2000

AdwActionRow *
row_new (const char *title, const char *subtitle)
{
  AdwActionRow *row = ADW_ACTION_ROW (adw_action_row_new ());
  g_autofree char *short_title = format_shortened (title, MAX_CHARACTERS);
  g_autofree char *short_subtitle = format_shortened (subtitle, MAX_CHARACTERS);

  adw_preferences_row_set_use_markup (ADW_PREFERENCES_ROW (row), FALSE);
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), short_title);
  adw_action_row_set_subtitle (row, short_subtitle);
  return row;
}

void
row_add_icon (AdwActionRow *row, const char *icon, const char *style, const char *meaning)
{
  GtkWidget *image = gtk_image_new_from_icon_name (icon);

  gtk_widget_add_css_class (image, style);
  gtk_widget_set_tooltip_text (image, meaning);
  gtk_accessible_update_property (GTK_ACCESSIBLE (image), GTK_ACCESSIBLE_PROPERTY_LABEL, meaning,
                                  -1);
  adw_action_row_add_prefix (row, image);
}

GtkWidget *
label_new (const char *text, const char *style)
{
  g_autofree char *shortened = format_shortened (text, MAX_CHARACTERS);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", shortened, "xalign", 0.0, "wrap", TRUE,
                                   "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);

  /* A hyphen at a break would look like part of a name. */
  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  gtk_label_set_attributes (GTK_LABEL (label), attributes);
  if (style != NULL)
    gtk_widget_add_css_class (label, style);
  return label;
}

void
link_to (gpointer actionable, GVariant *about)
{
  gtk_actionable_set_action_target_value (actionable, about);
  gtk_actionable_set_action_name (actionable, "win.show");
}

void
link_follow (gpointer widget, GVariant *about)
{
  g_autoptr (GVariant) kept = g_variant_ref_sink (about);

  gtk_widget_activate_action_variant (widget, "win.show", kept);
}

static void
show_group (GtkListBox *list, gboolean visible)
{
  GtkWidget *group = gtk_widget_get_ancestor (GTK_WIDGET (list), ADW_TYPE_PREFERENCES_GROUP);

  gtk_widget_set_visible (group != NULL ? group : GTK_WIDGET (list), visible);
}

void
list_clear (GtkListBox *list)
{
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index (list, 0)) != NULL;)
    gtk_list_box_remove (list, GTK_WIDGET (row));
  show_group (list, FALSE);
}

void
list_append (GtkListBox *list, gpointer row)
{
  gtk_list_box_append (list, row);
  show_group (list, TRUE);
}

GtkWidget *
choice_new_twin (GtkDropDown *original, const char *label)
{
  static const char *const shared[] = { "factory", "list-factory", "model", "visible" };
  GtkWidget *twin = g_object_new (GTK_TYPE_DROP_DOWN, "valign", GTK_ALIGN_CENTER, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (shared); i++)
    g_object_bind_property (original, shared[i], twin, shared[i], G_BINDING_SYNC_CREATE);
  g_object_bind_property (original, "selected", twin, "selected", G_BINDING_BIDIRECTIONAL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (twin), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  return twin;
}

void
status_set_text (AdwStatusPage *page, const char *text)
{
  /* This property is always markup. */
  g_autofree char *escaped = g_markup_escape_text (text != NULL ? text : "", -1);

  adw_status_page_set_description (page, escaped);
}
