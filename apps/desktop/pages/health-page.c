/* SPDX-License-Identifier: Apache-2.0 */
#include "health-page.h"

#include "members.h"
#include "rows.h"

#include <glib/gi18n.h>

struct _DesktopHealthPage {
  AdwBin parent_instance;

  GtkListBox *problems, *gaps, *not_analysed, *stages;
};

G_DEFINE_FINAL_TYPE (DesktopHealthPage, desktop_health_page, ADW_TYPE_BIN)

static void
add_problem (DesktopHealthPage *self, JsonObject *entry)
{
  const char *severity = profpipe_member_get_text (entry, "severity"),
             *file = profpipe_member_get_text (entry, "file");
  g_autofree char *place = g_strconcat (profpipe_member_get_text (entry, "stage"),
                                        *file != '\0' ? " · " : NULL, file, NULL);
  AdwActionRow *row = row_new (profpipe_member_get_text (entry, "problem"), place);

  adw_preferences_row_set_title_selectable (ADW_PREFERENCES_ROW (row), TRUE);
  if (g_str_equal (severity, "failure"))
    row_add_icon (row, "dialog-error-symbolic", "error", _ ("Failure"));
  else if (g_str_equal (severity, "damage"))
    row_add_icon (row, "dialog-warning-symbolic", "warning", _ ("Damaged input"));
  list_append (g_str_equal (severity, "gap") ? self->gaps : self->problems, row);
}

static void
add_stage (DesktopHealthPage *self, JsonObject *stage)
{
  AdwActionRow *row = row_new (profpipe_member_get_text (stage, "name"),
                               profpipe_member_get_text (stage, "message"));
  const char *state = profpipe_member_get_text (stage, "state");

  if (g_str_equal (state, "done"))
    row_add_icon (row, "emblem-ok-symbolic", "success", _ ("Done"));
  else if (g_str_equal (state, "skipped"))
    row_add_icon (row, "list-remove-symbolic", "dim-label", _ ("Skipped"));
  else
    row_add_icon (row, "dialog-error-symbolic", "error", _ ("Failed"));
  list_append (self->stages, row);
}

static void
add_lack (DesktopHealthPage *self, JsonObject *entry)
{
  g_autofree char *name =
      g_strdelimit (g_strdup (profpipe_member_get_text (entry, "analysis")), "_", ' ');

  list_append (self->not_analysed, row_new (name, profpipe_member_get_text (entry, "reason")));
}

static void
add_each (DesktopHealthPage *self, const Results *results, const char *member,
          void (*add) (DesktopHealthPage *, JsonObject *))
{
  g_autoptr (GPtrArray) entries = member_list_objects (results->summary, member);

  for (guint i = 0; i < entries->len; i++)
    add (self, entries->pdata[i]);
}

void
desktop_health_page_show (DesktopHealthPage *self, const Results *results)
{
  list_clear (self->problems);
  list_clear (self->gaps);
  list_clear (self->not_analysed);
  list_clear (self->stages);
  if (results == NULL)
    return;

  add_each (self, results, "health", add_problem);
  add_each (self, results, "not_analysed", add_lack);
  add_each (self, results, "stages", add_stage);
  if (gtk_list_box_get_row_at_index (self->problems, 0) == NULL) {
    AdwActionRow *row =
        row_new (_ ("Nothing was lost"), _ ("No input is damaged, and no stage failed."));

    row_add_icon (row, "emblem-ok-symbolic", "success", _ ("Healthy"));
    list_append (self->problems, row);
  }
}

static void
desktop_health_page_class_init (DesktopHealthPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, UI_RESOURCE ("health-page"));
  gtk_widget_class_bind_template_child (widget_class, DesktopHealthPage, problems);
  gtk_widget_class_bind_template_child (widget_class, DesktopHealthPage, gaps);
  gtk_widget_class_bind_template_child (widget_class, DesktopHealthPage, not_analysed);
  gtk_widget_class_bind_template_child (widget_class, DesktopHealthPage, stages);
}

static void
desktop_health_page_init (DesktopHealthPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
