/* SPDX-License-Identifier: Apache-2.0 */
#include "timeline-page.h"

#include "model/format.h"
#include "palette.h"
#include "rows.h"

#include <glib/gi18n.h>

#define MAX_ARGUMENTS 100
#define BUTTON_ZOOM 2

struct _DesktopTimelinePage {
  AdwBin parent_instance;

  GtkStack *stack;
  AdwStatusPage *empty;
  DesktopTimelineView *view;
  GtkScrollbar *scrollbar;
  GtkLabel *range, *name;
  GtkWidget *details, *cause;
  GtkFlowBox *facts;
};

G_DEFINE_FINAL_TYPE (DesktopTimelinePage, desktop_timeline_page, ADW_TYPE_BIN)

static void
add_fact (DesktopTimelinePage *self, const char *key, const char *value)
{
  if (*value == '\0')
    return;

  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *heading = label_new (key, "detail"), *label = label_new (value, NULL);
  gtk_label_set_selectable (GTK_LABEL (label), TRUE);
  gtk_label_set_max_width_chars (GTK_LABEL (heading), 18);
  gtk_label_set_max_width_chars (GTK_LABEL (label), 18);
  gtk_widget_set_size_request (box, 140, -1);
  gtk_box_append (GTK_BOX (box), heading);
  gtk_box_append (GTK_BOX (box), label);
  gtk_flow_box_append (self->facts, box);
}

static void
add_arguments (DesktopTimelinePage *self, const char *json)
{
  gsize length = strlen (json), position = 0, key_length = 0, value_length = 0, used = 0;
  const char *key = NULL;

  if (*json != '{' || !profpipe_json_check (json, length, &used, NULL))
    return;
  for (int i = 0; i < MAX_ARGUMENTS; i++) {
    const char *value =
        profpipe_json_next (json, used, &position, &key, &key_length, &value_length);

    if (value == NULL)
      return;

    g_autofree char *name = profpipe_json_dup_text (key, key_length);
    g_autofree char *text = profpipe_json_dup_text (value, value_length);
    add_fact (self, name, text);
  }
}

static void
show_details (DesktopTimelinePage *self, const ProfpipeStore *store, guint32 number)
{
  const ProfpipeStoreSlice *slice = &store->slices[number];
  const ProfpipeStoreLane *lane =
      &store->lanes[store->rows[profpipe_store_find_row (store, number)].lane];
  g_autofree char *name = format_shortened (store->names + slice->name, 2000);
  g_autofree char *start = format_time (slice->start - store->start, 1);
  g_autofree char *duration = format_time (slice->end - slice->start, 1);
  g_autofree char *description = g_strjoin (", ", name, duration, store->names + lane->name, NULL);

  gtk_label_set_text (self->name, name);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->name), name);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  description, -1);
  add_fact (self, _ ("Duration"), duration);
  add_fact (self, _ ("Start"), start);
  add_fact (self, _ ("Kind"), palette_name_role (slice->role));
  add_fact (self, _ ("Lane"), store->names + lane->name);
  add_fact (self, _ ("Category"), store->names + slice->category);
  if (slice->cause != PROFPIPE_NONE)
    add_fact (self, _ ("Launched by"), store->names + store->slices[slice->cause].name);
  gtk_widget_set_visible (self->cause, slice->cause != PROFPIPE_NONE);
  add_arguments (self, store->arguments + slice->arguments);
}

static void
on_selected (DesktopTimelinePage *self)
{
  const Scene *scene = desktop_timeline_view_get_scene (self->view);

  for (GtkFlowBoxChild *child; (child = gtk_flow_box_get_child_at_index (self->facts, 0)) != NULL;)
    gtk_flow_box_remove (self->facts, GTK_WIDGET (child));
  gtk_accessible_reset_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION);
  gtk_widget_set_visible (self->details, scene->selected != PROFPIPE_NONE);
  if (scene->selected != PROFPIPE_NONE)
    show_details (self, scene->store, scene->selected);
}

static void
on_moved (DesktopTimelinePage *self)
{
  const Scene *scene = desktop_timeline_view_get_scene (self->view);

  if (scene->store == NULL)
    return;

  g_autofree char *shown = format_duration ((double) scene->length);
  g_autofree char *whole = format_duration ((double) (scene->store->end - scene->store->start));
  g_autofree char *text = g_strdup_printf (_ ("%s of %s"), shown, whole);
  /* Setting even the same text would lay the page out again. */
  if (!g_str_equal (text, gtk_label_get_text (self->range)))
    gtk_label_set_text (self->range, text);
}

static void
on_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  DesktopTimelineView *view = DESKTOP_TIMELINE_PAGE (widget)->view;
  const Scene *scene = desktop_timeline_view_get_scene (view);

  if (scene->store == NULL)
    return;
  if (g_str_equal (name, "timeline.zoom"))
    desktop_timeline_view_zoom (view, g_variant_get_int32 (parameter) > 0 ? BUTTON_ZOOM
                                                                          : 1.0 / BUTTON_ZOOM);
  else if (g_str_equal (name, "timeline.zoom-to-all"))
    desktop_timeline_view_zoom_to_all (view);
  else if (g_str_equal (name, "timeline.zoom-to-selection"))
    desktop_timeline_view_zoom_to_selection (view);
  else if (g_str_equal (name, "timeline.select-cause") && scene->selected != PROFPIPE_NONE)
    desktop_timeline_view_select (view, scene->store->slices[scene->selected].cause);
  else
    desktop_timeline_view_select (view, PROFPIPE_NONE);
  gtk_widget_grab_focus (GTK_WIDGET (view));
}

void
desktop_timeline_page_show (DesktopTimelinePage *self, const Results *results)
{
  const ProfpipeStore *store = results != NULL ? results->store : NULL;

  desktop_timeline_view_set_store (self->view, store);
  status_set_text (self->empty, results != NULL ? results->no_store_reason : NULL);
  gtk_stack_set_visible_child_name (self->stack, store != NULL ? "timeline" : "empty");
}

DesktopTimelineView *
desktop_timeline_page_get_view (DesktopTimelinePage *self)
{
  return self->view;
}

static void
desktop_timeline_page_class_init (DesktopTimelinePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (DESKTOP_TYPE_TIMELINE_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, UI_RESOURCE ("timeline-page"));
  gtk_widget_class_bind_template_child (widget_class, DesktopTimelinePage, stack);
  gtk_widget_class_bind_template_child (widget_class, DesktopTimelinePage, empty);
  gtk_widget_class_bind_template_child (widget_class, DesktopTimelinePage, view);
  gtk_widget_class_bind_template_child (widget_class, DesktopTimelinePage, scrollbar);
  gtk_widget_class_bind_template_child (widget_class, DesktopTimelinePage, range);
  gtk_widget_class_bind_template_child (widget_class, DesktopTimelinePage, name);
  gtk_widget_class_bind_template_child (widget_class, DesktopTimelinePage, details);
  gtk_widget_class_bind_template_child (widget_class, DesktopTimelinePage, cause);
  gtk_widget_class_bind_template_child (widget_class, DesktopTimelinePage, facts);
  gtk_widget_class_bind_template_callback (widget_class, on_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_moved);
  gtk_widget_class_install_action (widget_class, "timeline.zoom", "i", on_action);
  gtk_widget_class_install_action (widget_class, "timeline.zoom-to-all", NULL, on_action);
  gtk_widget_class_install_action (widget_class, "timeline.zoom-to-selection", NULL, on_action);
  gtk_widget_class_install_action (widget_class, "timeline.select-cause", NULL, on_action);
  gtk_widget_class_install_action (widget_class, "timeline.select-none", NULL, on_action);
}

static void
desktop_timeline_page_init (DesktopTimelinePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_scrollbar_set_adjustment (self->scrollbar, desktop_timeline_view_get_adjustment (self->view));
}
