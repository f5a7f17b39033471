/* SPDX-License-Identifier: Apache-2.0 */
#include "results-view.h"

#include "health-page.h"
#include "overview-page.h"
#include "rows.h"
#include "tables-page.h"
#include "timeline-page.h"

#include <glib/gi18n.h>

struct _DesktopResultsView {
  AdwBin parent_instance;

  AdwViewStack *stack;
  GtkInfoBar *warning;
  GtkLabel *warning_text;
  DesktopOverviewPage *overview;
  DesktopTablesPage *tables;
  DesktopTimelinePage *timeline;
  DesktopHealthPage *health;
  Results *results;
  guint32 device; /* that the pages follow */
};

G_DEFINE_FINAL_TYPE (DesktopResultsView, desktop_results_view, ADW_TYPE_BIN)

static void
show_problems (DesktopResultsView *self, const Results *results)
{
  guint n_failures = results != NULL ? results_count_problems (results, "failure") : 0;
  guint n_damages = results != NULL ? results_count_problems (results, "damage") : 0;
  AdwViewStackPage *page = adw_view_stack_get_page (self->stack, GTK_WIDGET (self->health));

  adw_view_stack_page_set_badge_number (page, n_failures + n_damages);
  adw_view_stack_page_set_needs_attention (page, n_failures + n_damages > 0);
  gtk_label_set_text (self->warning_text,
                      n_failures > 0 ? _ ("A stage failed, so the results are incomplete")
                                     : _ ("Part of the capture is damaged and was left out"));
  gtk_widget_set_visible (GTK_WIDGET (self->warning), n_failures + n_damages > 0);
}

static void
on_device_chosen (DesktopResultsView *self)
{
  guint32 device = desktop_timeline_page_get_device (self->timeline);

  if (self->results == NULL || device == self->device)
    return;
  self->device = device;
  desktop_overview_page_show_device (self->overview, device);
  desktop_tables_page_show_device (self->tables, device);
}

void
desktop_results_view_set (DesktopResultsView *self, Results *results)
{
  g_autoptr (Results) earlier = g_steal_pointer (&self->results);

  self->device = PROFPIPE_NONE;
  desktop_timeline_page_show (self->timeline, results);
  desktop_overview_page_show (self->overview, results);
  desktop_tables_page_show (self->tables, results);
  desktop_health_page_show (self->health, results);
  show_problems (self, results);
  self->results = results;
}

const Results *
desktop_results_view_get (DesktopResultsView *self)
{
  return self->results;
}

AdwViewStack *
desktop_results_view_get_stack (DesktopResultsView *self)
{
  return self->stack;
}

static void
show_page (DesktopResultsView *self, const char *name)
{
  adw_view_stack_set_visible_child_name (self->stack, name);
  if (g_str_equal (name, "timeline"))
    gtk_widget_grab_focus (GTK_WIDGET (desktop_timeline_page_get_view (self->timeline)));
}

static void
on_show_page (GtkWidget *widget, const char *action, GVariant *name)
{
  show_page (DESKTOP_RESULTS_VIEW (widget), g_variant_get_string (name, NULL));
}

static void
on_search (GtkWidget *widget, const char *action, GVariant *parameter)
{
  DesktopResultsView *self = DESKTOP_RESULTS_VIEW (widget);

  if (adw_view_stack_get_visible_child (self->stack) == GTK_WIDGET (self->timeline) &&
      self->results != NULL && self->results->store != NULL) {
    desktop_timeline_page_begin_search (self->timeline);
    return;
  }
  show_page (self, "tables");
  desktop_tables_page_begin_search (self->tables);
}

gboolean
desktop_results_view_go (DesktopResultsView *self, GVariant *about)
{
  Place place = { 0 };

  if (!place_find (self->results, about, &place))
    return FALSE;
  desktop_timeline_page_go (self->timeline, &place);
  show_page (self, "timeline");
  return TRUE;
}

GVariant *
desktop_results_view_save (DesktopResultsView *self)
{
  return g_variant_new ("(ssv)", adw_view_stack_get_visible_child_name (self->stack),
                        desktop_tables_page_get_choice (self->tables),
                        desktop_timeline_page_save (self->timeline));
}

void
desktop_results_view_restore (DesktopResultsView *self, GVariant *state)
{
  const char *page = NULL, *table = NULL;
  g_autoptr (GVariant) timeline = NULL;

  g_variant_get (state, "(&s&sv)", &page, &table, &timeline);
  desktop_timeline_page_restore (self->timeline, timeline);
  desktop_tables_page_choose (self->tables, table);
  show_page (self, page);
}

static void
on_warning_answered (DesktopResultsView *self)
{
  gtk_widget_hide (GTK_WIDGET (self->warning));
  show_page (self, "health");
}

static void
desktop_results_view_finalize (GObject *object)
{
  g_clear_pointer (&DESKTOP_RESULTS_VIEW (object)->results, results_free);
  G_OBJECT_CLASS (desktop_results_view_parent_class)->finalize (object);
}

static void
desktop_results_view_class_init (DesktopResultsViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = desktop_results_view_finalize;
  g_type_ensure (DESKTOP_TYPE_OVERVIEW_PAGE);
  g_type_ensure (DESKTOP_TYPE_TABLES_PAGE);
  g_type_ensure (DESKTOP_TYPE_TIMELINE_PAGE);
  g_type_ensure (DESKTOP_TYPE_HEALTH_PAGE);
  gtk_widget_class_set_template_from_resource (widget_class, UI_RESOURCE ("results-view"));
  gtk_widget_class_bind_template_child (widget_class, DesktopResultsView, stack);
  gtk_widget_class_bind_template_child (widget_class, DesktopResultsView, warning);
  gtk_widget_class_bind_template_child (widget_class, DesktopResultsView, warning_text);
  gtk_widget_class_bind_template_child (widget_class, DesktopResultsView, overview);
  gtk_widget_class_bind_template_child (widget_class, DesktopResultsView, tables);
  gtk_widget_class_bind_template_child (widget_class, DesktopResultsView, timeline);
  gtk_widget_class_bind_template_child (widget_class, DesktopResultsView, health);
  gtk_widget_class_bind_template_callback (widget_class, on_warning_answered);
  gtk_widget_class_install_action (widget_class, "results.show-page", "s", on_show_page);
  gtk_widget_class_install_action (widget_class, "results.search", NULL, on_search);
}

static void
desktop_results_view_init (DesktopResultsView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));

  GtkDropDown *list = desktop_timeline_page_get_device_list (self->timeline);
  desktop_overview_page_set_device_list (self->overview, choice_new_twin (list, _ ("Device")));
  desktop_tables_page_set_device_list (self->tables, choice_new_twin (list, _ ("Device")));
  g_signal_connect_object (list, "notify::selected", G_CALLBACK (on_device_chosen), self,
                           G_CONNECT_SWAPPED);
}
