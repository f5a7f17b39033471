/* SPDX-License-Identifier: Apache-2.0 */
#include "overview-page.h"

#include "bar.h"
#include "members.h"
#include "model/format.h"
#include "rows.h"

#include <glib/gi18n.h>

#define MAX_DEVICES 32
#define FIRST_STEPS 20
#define MORE_STEPS 100

struct _DesktopOverviewPage {
  AdwBin parent_instance;

  GtkListBox *findings, *devices, *steps;
  GtkWidget *more_steps;
  GtkSizeGroup *step_names, *step_times;
  const Results *results;
  guint n_steps_shown;
};

G_DEFINE_FINAL_TYPE (DesktopOverviewPage, desktop_overview_page, ADW_TYPE_BIN)

static GtkWidget *
add (gpointer box, GtkWidget *child)
{
  gtk_box_append (box, child);
  return child;
}

static GtkWidget *
add_card (GtkListBox *list, GtkOrientation orientation, const char *style)
{
  GtkWidget *box = gtk_box_new (orientation, orientation == GTK_ORIENTATION_VERTICAL ? 8 : 12);

  gtk_widget_add_css_class (box, style);
  list_append (list,
               g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE, NULL));
  return box;
}

static void
add_finding (DesktopOverviewPage *self, JsonObject *finding)
{
  GtkWidget *card = add_card (self->findings, GTK_ORIENTATION_VERTICAL, "card-content");
  JsonObject *evidence = profpipe_member_get_object (finding, "evidence");
  gint64 start = profpipe_member_get_integer (evidence, "start_ns", 0),
         end = profpipe_member_get_integer (evidence, "end_ns", 0);
  double recoverable = profpipe_member_get_real (finding, "recoverable_ns", 0);
  g_autofree char *time = format_duration (recoverable);
  g_autofree char *gain = g_strdup_printf (_ ("Up to %s to gain"), time);

  add (card, label_new (profpipe_member_get_text (finding, "title"), "heading"));
  add (card, label_new (profpipe_member_get_text (finding, "advice"), "body"));

  GtkWidget *footer = add (card, gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12));
  gtk_widget_set_hexpand (add (footer, label_new (recoverable > 0 ? gain : "", "gain")), TRUE);
  if (self->results->store != NULL && start < end)
    link_to_range (add (footer, gtk_button_new_with_label (_ ("Show in Timeline"))), start, end,
                   profpipe_member_get_integer (evidence, "device", -1));
}

static void
show_findings (DesktopOverviewPage *self)
{
  g_autoptr (GPtrArray) findings = member_list_objects (self->results->summary, "findings");
  g_autoptr (GPtrArray) devices = member_list_objects (self->results->summary, "devices");
  AdwActionRow *row = NULL;

  for (guint i = 0; i < findings->len; i++)
    add_finding (self, findings->pdata[i]);
  if (findings->len > 0)
    return;

  if (!json_object_has_member (self->results->summary, "findings"))
    row = row_new (_ ("Not analysed"),
                   _ ("The Health page tells why, and the result folder holds what was written."));
  else if (devices->len == 0)
    row = row_new (_ ("No findings"),
                   _ ("The capture has no device work, so most causes could not be looked for."));
  else
    row = row_new (_ ("No findings"), _ ("No known cause takes a notable share of the time."));
  list_append (self->findings, row);
}

static GtkWidget *
make_legend (JsonObject *device, double span)
{
  GtkWidget *legend = g_object_new (GTK_TYPE_FLOW_BOX, "selection-mode", GTK_SELECTION_NONE,
                                    "max-children-per-line", N_BUCKETS, "can-focus", FALSE, NULL);

  for (int i = 0; i < N_BUCKETS; i++) {
    double part = profpipe_member_get_real (device, buckets[i].member, 0);
    g_autofree char *time = format_duration (part), *share = format_share (part, span);
    g_autofree char *figures = g_strdup_printf ("%s · %s", share, time);
    GtkWidget *item = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 8);

    add (item, desktop_bar_new_swatch (i));
    GtkWidget *texts = add (item, gtk_box_new (GTK_ORIENTATION_VERTICAL, 0));
    add (texts, label_new (_ (buckets[i].name), "detail"));
    gtk_label_set_wrap (GTK_LABEL (add (texts, label_new (figures, "numeric"))), FALSE);
    gtk_flow_box_append (GTK_FLOW_BOX (legend), item);
  }
  return legend;
}

static void
add_device (DesktopOverviewPage *self, JsonObject *device)
{
  GtkWidget *card = add_card (self->devices, GTK_ORIENTATION_VERTICAL, "card-content");
  double span = profpipe_member_get_real (device, "span_ns", 0);
  gint64 n_kernels = profpipe_member_get_integer (device, "kernels", 0);
  const char *model = profpipe_member_get_text (device, "name");
  g_autofree char *time = format_duration (span), *count = format_count ((double) n_kernels);
  int id = (int) profpipe_member_get_integer (device, "id", 0),
      rank = (int) profpipe_member_get_integer (device, "rank", -1);
  g_autofree char *number = rank >= 0 ? g_strdup_printf (_ ("Rank %d, Device %d"), rank, id)
                                      : g_strdup_printf (_ ("Device %d"), id);
  g_autofree char *title = g_strconcat (number, *model != '\0' ? " · " : NULL, model, NULL);
  g_autofree char *work =
      g_strdup_printf (ngettext ("%s kernel in %s", "%s kernels in %s", n_kernels), count, time);
  GtkWidget *heading = add (card, gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12));

  gtk_widget_set_hexpand (add (heading, label_new (title, "heading")), TRUE);
  add (heading, label_new (work, "dim-label"));
  gtk_widget_set_size_request (add (card, desktop_bar_new (device, span, span)), -1, 24);
  add (card, make_legend (device, span));
}

static void
add_step (DesktopOverviewPage *self, JsonObject *step, double longest)
{
  GtkWidget *card = add_card (self->steps, GTK_ORIENTATION_HORIZONTAL, "step-content");
  gint64 start = profpipe_member_get_integer (step, "start_ns", 0), end = 0;
  gint64 duration = profpipe_member_get_integer (step, "duration_ns", 0);
  g_autofree char *name =
      g_strdup_printf (_ ("Step %lld"), (long long) profpipe_member_get_integer (step, "id", 0));
  g_autofree char *time = format_duration ((double) duration);

  gtk_size_group_add_widget (
      self->step_names,
      add (card, g_object_new (GTK_TYPE_LABEL, "label", name, "xalign", 0.0, NULL)));
  add (card, desktop_bar_new (step, (double) duration, longest));
  gtk_size_group_add_widget (
      self->step_times,
      add (card, g_object_new (GTK_TYPE_LABEL, "label", time, "xalign", 1.0, NULL)));
  if (self->results->store == NULL || __builtin_add_overflow (start, duration, &end))
    return;

  GtkWidget *row = gtk_widget_get_parent (card);
  add (card, g_object_new (GTK_TYPE_IMAGE, "icon-name", "go-next-symbolic", "accessible-role",
                           GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), TRUE);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  link_to_range (row, start, end, -1);
}

/* A capture may have thousands of steps, and a row for each would stall the window. */
static void
show_more_steps (DesktopOverviewPage *self)
{
  g_autoptr (GPtrArray) steps = member_list_objects (self->results->summary, "steps");
  guint end = self->n_steps_shown > 0 ? self->n_steps_shown + MORE_STEPS : FIRST_STEPS;
  double longest = 0;

  for (guint i = 0; i < steps->len; i++)
    longest = MAX (longest, profpipe_member_get_real (steps->pdata[i], "duration_ns", 0));
  while (self->n_steps_shown < MIN (end, steps->len))
    add_step (self, steps->pdata[self->n_steps_shown++], longest);
  gtk_widget_set_visible (self->more_steps, self->n_steps_shown < steps->len);
}

void
desktop_overview_page_show (DesktopOverviewPage *self, const Results *results)
{
  self->results = results;
  self->n_steps_shown = 0;
  list_clear (self->findings);
  list_clear (self->devices);
  list_clear (self->steps);
  if (results == NULL)
    return;

  g_autoptr (GPtrArray) devices = member_list_objects (results->summary, "devices");
  show_findings (self);
  for (guint i = 0; i < MIN (devices->len, MAX_DEVICES); i++)
    add_device (self, devices->pdata[i]);
  if (devices->len > MAX_DEVICES)
    list_append (
        self->devices,
        row_new (_ ("More devices"), _ ("The HTML report and summary.json cover all of them.")));
  show_more_steps (self);
}

static void
desktop_overview_page_class_init (DesktopOverviewPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, UI_RESOURCE ("overview-page"));
  gtk_widget_class_bind_template_child (widget_class, DesktopOverviewPage, findings);
  gtk_widget_class_bind_template_child (widget_class, DesktopOverviewPage, devices);
  gtk_widget_class_bind_template_child (widget_class, DesktopOverviewPage, steps);
  gtk_widget_class_bind_template_child (widget_class, DesktopOverviewPage, more_steps);
  gtk_widget_class_bind_template_child (widget_class, DesktopOverviewPage, step_names);
  gtk_widget_class_bind_template_child (widget_class, DesktopOverviewPage, step_times);
  gtk_widget_class_bind_template_callback (widget_class, show_more_steps);
}

static void
desktop_overview_page_init (DesktopOverviewPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
