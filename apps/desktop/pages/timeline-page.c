/* SPDX-License-Identifier: Apache-2.0 */
#include "timeline-page.h"

#include "charts/charts.h"
#include "facts.h"
#include "model/format.h"
#include "rows.h"

#include <glib/gi18n.h>

#define BUTTON_ZOOM 2

struct _DesktopTimelinePage {
  AdwBin parent_instance;

  GtkStack *stack;
  AdwStatusPage *empty;
  AdwBin *job;
  DesktopTimelineView *view;
  GtkScrollbar *scrollbar;
  GtkLabel *range, *name, *count;
  GtkWidget *details, *cause;
  GtkFlowBox *facts;
  GtkSearchBar *search_bar;
  GtkEditable *search;
  GtkDropDown *device_list;

  const Results *results;
  GArray *devices;        /* those of the list, after its entry for all */
  GArray *matches, *work; /* for the scene */
  char *query;            /* of the matches */
  guint32 searched_device;
};

G_DEFINE_FINAL_TYPE (DesktopTimelinePage, desktop_timeline_page, ADW_TYPE_BIN)

static Scene *
get_scene (DesktopTimelinePage *self)
{
  return desktop_timeline_view_get_scene (self->view);
}

static void
count_matches (DesktopTimelinePage *self)
{
  const Scene *scene = get_scene (self);
  guint total = scene->matches != NULL ? scene->matches->len : 0;
  guint number = total > 0 ? search_count_to (scene->store, scene->matches, scene->selected) : 0;
  g_autofree char *all = format_count (total), *own = format_count (number);
  g_autofree char *text = total == 0 ? g_strdup (scene->matches != NULL ? _ ("No matches") : "")
                          : number > 0
                              ? g_strdup_printf (_ ("%s of %s"), own, all)
                              : g_strdup_printf (ngettext ("%s match", "%s matches", total), all);

  gtk_label_set_text (self->count, text);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "timeline.step", total > 0);
}

static void
update_matches (DesktopTimelinePage *self)
{
  Scene *scene = get_scene (self);
  const char *query = gtk_editable_get_text (self->search);

  if (scene->store == NULL ||
      (g_strcmp0 (query, self->query) == 0 && scene->device == self->searched_device))
    return;
  g_free (self->query);
  self->query = g_strdup (query);
  self->searched_device = scene->device;
  g_clear_pointer (&self->matches, g_array_unref);
  scene->matches = self->matches = search_find (scene->store, scene->device, query);
  count_matches (self);
  gtk_widget_queue_draw (GTK_WIDGET (self->view));
}

static void
step (DesktopTimelinePage *self, gboolean backwards)
{
  const Scene *scene = get_scene (self);

  update_matches (self);
  if (scene->matches == NULL || scene->matches->len == 0)
    return;

  Place place = place_around (
      self->results, search_step (scene->store, scene->matches, scene->selected, backwards));
  place.device = scene->device;
  desktop_timeline_view_go (self->view, &place);
}

static void
on_next_match (DesktopTimelinePage *self)
{
  step (self, FALSE);
}

static void
on_previous_match (DesktopTimelinePage *self)
{
  step (self, TRUE);
}

static void
on_step (GtkWidget *widget, const char *name, GVariant *direction)
{
  step (DESKTOP_TIMELINE_PAGE (widget), g_variant_get_int32 (direction) < 0);
}

static void
on_stop_search (DesktopTimelinePage *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

static void
set_search (DesktopTimelinePage *self, const char *query)
{
  gtk_search_bar_set_search_mode (self->search_bar, *query != '\0');
  gtk_editable_set_text (self->search, query);
  update_matches (self);
}

void
desktop_timeline_page_begin_search (DesktopTimelinePage *self)
{
  gtk_search_bar_set_search_mode (self->search_bar, TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
  gtk_editable_select_region (self->search, 0, -1);
}

static void
on_device_chosen (DesktopTimelinePage *self)
{
  Scene *scene = get_scene (self);
  guint position = gtk_drop_down_get_selected (self->device_list);

  if (self->devices == NULL || position > self->devices->len)
    return;

  guint32 device =
      position > 0 ? g_array_index (self->devices, guint32, position - 1) : PROFPIPE_NONE;
  if (device == scene->device)
    return;
  scene_set_device (scene, device);
  gtk_adjustment_set_value (desktop_timeline_view_get_adjustment (self->view), 0);
  desktop_timeline_view_select (self->view, PROFPIPE_NONE);
}

static void
list_devices (DesktopTimelinePage *self, const ProfpipeStore *store)
{
  g_autoptr (GtkStringList) names =
      gtk_string_list_new ((const char *[]){ _ ("All Devices"), NULL });
  GArray *devices = store_list_devices (store);

  for (guint i = 0; i < devices->len; i++) {
    const ProfpipeStoreLane *lane = &store->lanes[g_array_index (devices, guint32, i)];
    g_autofree char *name = format_device (lane->device, lane->rank);
    gboolean names_node = lane->rank < 0 && lane->node != 0;

    gtk_string_list_take (
        names, g_strjoin (" · ", name, names_node ? store->names + lane->node : NULL, NULL));
  }
  gtk_drop_down_set_model (self->device_list, G_LIST_MODEL (names));
  gtk_widget_set_visible (GTK_WIDGET (self->device_list), devices->len > 1);
  self->devices = devices;
}

static void
show_device (DesktopTimelinePage *self)
{
  guint position = 0;

  for (guint i = 0; self->devices != NULL && i < self->devices->len; i++)
    if (g_array_index (self->devices, guint32, i) == get_scene (self)->device)
      position = i + 1;
  gtk_drop_down_set_selected (self->device_list, position);
}

static void
show_details (DesktopTimelinePage *self, const ProfpipeStore *store, guint32 number)
{
  const ProfpipeStoreSlice *slice = &store->slices[number];
  const ProfpipeStoreLane *lane = &store->lanes[store_find_lane (store, number)];
  g_autofree char *name = format_shortened (store->names + slice->name, 2000);
  g_autofree char *duration = format_time (slice_get_duration (slice), 1);
  g_autofree char *description = g_strjoin (", ", name, duration, store->names + lane->name, NULL);

  gtk_label_set_text (self->name, name);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->name), name);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  description, -1);
  gtk_widget_set_visible (self->cause, slice->cause != PROFPIPE_NONE);
  self->work = effects_list (self->results->effects, number);
  facts_show (self->facts, store, number, self->work);
}

static void
on_selected (DesktopTimelinePage *self)
{
  Scene *scene = get_scene (self);

  facts_clear (self->facts);
  g_clear_pointer (&self->work, g_array_unref);
  gtk_accessible_reset_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION);
  gtk_widget_set_visible (self->details, scene->selected != PROFPIPE_NONE);
  if (scene->selected != PROFPIPE_NONE)
    show_details (self, scene->store, scene->selected);
  scene->work = self->work;
  show_device (self);
  update_matches (self);
  count_matches (self);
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
  else
    desktop_timeline_view_select (view, PROFPIPE_NONE);
  gtk_widget_grab_focus (GTK_WIDGET (view));
}

static void
on_follow (GtkWidget *widget, const char *name, GVariant *parameter)
{
  const Scene *scene = get_scene (DESKTOP_TIMELINE_PAGE (widget));
  guint32 slice = PROFPIPE_NONE;

  if (scene->selected == PROFPIPE_NONE)
    return;
  if (g_str_equal (name, "timeline.select-cause"))
    slice = scene->store->slices[scene->selected].cause;
  else if (scene->work->len > 0)
    slice = g_array_index (scene->work, guint32, 0);
  if (slice != PROFPIPE_NONE)
    link_follow (widget, about_new ("slice", (gint64) slice, NULL));
}

void
desktop_timeline_page_go (DesktopTimelinePage *self, const Place *place)
{
  g_autofree char *query =
      place->name != NULL ? g_strdup_printf ("\"%s\"", place->name) : g_strdup ("");

  desktop_timeline_view_go (self->view, place);
  set_search (self, query);
}

GVariant *
desktop_timeline_page_save (DesktopTimelinePage *self)
{
  const Scene *scene = get_scene (self);

  return g_variant_new ("(xxxxuuis)", scene->start, scene->length, scene->mark_start,
                        scene->mark_end, scene->device, scene->selected, scene->scroll,
                        gtk_editable_get_text (self->search));
}

void
desktop_timeline_page_restore (DesktopTimelinePage *self, GVariant *state)
{
  Scene *scene = get_scene (self);
  gint64 start = 0, length = 0;
  guint32 device = 0, slice = 0;
  const char *query = NULL;
  int scroll = 0;

  if (scene->store == NULL)
    return;
  g_variant_get (state, "(xxxxuui&s)", &start, &length, &scene->mark_start, &scene->mark_end,
                 &device, &slice, &scroll, &query);
  /* Another window may have written the results anew since. */
  scene_set_device (scene, device < scene->store->n_lanes ? device : PROFPIPE_NONE);
  desktop_timeline_view_select (self->view, slice < scene->store->n_slices ? slice : PROFPIPE_NONE);
  scene_show (scene, start, length);
  desktop_timeline_view_update (self->view);
  gtk_adjustment_set_value (desktop_timeline_view_get_adjustment (self->view), scroll);
  set_search (self, query);
}

static void
forget (DesktopTimelinePage *self)
{
  g_clear_pointer (&self->devices, g_array_unref);
  g_clear_pointer (&self->matches, g_array_unref);
  g_clear_pointer (&self->work, g_array_unref);
  g_clear_pointer (&self->query, g_free);
}

void
desktop_timeline_page_show (DesktopTimelinePage *self, const Results *results)
{
  const ProfpipeStore *store = results != NULL ? results->store : NULL;
  GtkWidget *job = results != NULL && store == NULL ? job_timeline_new (results) : NULL;

  forget (self);
  self->results = results;
  desktop_timeline_view_set_store (self->view, store);
  if (store != NULL)
    list_devices (self, store);
  else
    gtk_widget_hide (GTK_WIDGET (self->device_list));
  adw_bin_set_child (self->job, job);
  status_set_text (self->empty, results != NULL ? results->no_store_reason : NULL);
  gtk_stack_set_visible_child_name (self->stack, store != NULL ? "timeline"
                                                 : job != NULL ? "job"
                                                               : "empty");
}

GtkDropDown *
desktop_timeline_page_get_device_list (DesktopTimelinePage *self)
{
  return self->device_list;
}

guint32
desktop_timeline_page_get_device (DesktopTimelinePage *self)
{
  return self->devices != NULL ? get_scene (self)->device : PROFPIPE_NONE;
}

DesktopTimelineView *
desktop_timeline_page_get_view (DesktopTimelinePage *self)
{
  return self->view;
}

static void
desktop_timeline_page_finalize (GObject *object)
{
  forget (DESKTOP_TIMELINE_PAGE (object));
  G_OBJECT_CLASS (desktop_timeline_page_parent_class)->finalize (object);
}

static void
desktop_timeline_page_class_init (DesktopTimelinePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = desktop_timeline_page_finalize;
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
  gtk_widget_class_bind_template_child (widget_class, DesktopTimelinePage, job);
  gtk_widget_class_bind_template_child (widget_class, DesktopTimelinePage, count);
  gtk_widget_class_bind_template_child (widget_class, DesktopTimelinePage, search_bar);
  gtk_widget_class_bind_template_child (widget_class, DesktopTimelinePage, search);
  gtk_widget_class_bind_template_child (widget_class, DesktopTimelinePage, device_list);
  gtk_widget_class_bind_template_callback (widget_class, update_matches);
  gtk_widget_class_bind_template_callback (widget_class, on_next_match);
  gtk_widget_class_bind_template_callback (widget_class, on_previous_match);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_search);
  gtk_widget_class_bind_template_callback (widget_class, on_device_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_moved);
  gtk_widget_class_install_action (widget_class, "timeline.zoom", "i", on_action);
  gtk_widget_class_install_action (widget_class, "timeline.zoom-to-all", NULL, on_action);
  gtk_widget_class_install_action (widget_class, "timeline.zoom-to-selection", NULL, on_action);
  gtk_widget_class_install_action (widget_class, "timeline.select-cause", NULL, on_follow);
  gtk_widget_class_install_action (widget_class, "timeline.select-work", NULL, on_follow);
  gtk_widget_class_install_action (widget_class, "timeline.step", "i", on_step);
  gtk_widget_class_install_action (widget_class, "timeline.select-none", NULL, on_action);
}

static void
desktop_timeline_page_init (DesktopTimelinePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_bar_connect_entry (self->search_bar, self->search);
  gtk_scrollbar_set_adjustment (self->scrollbar, desktop_timeline_view_get_adjustment (self->view));
}
