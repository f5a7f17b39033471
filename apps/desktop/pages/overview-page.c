/* SPDX-License-Identifier: Apache-2.0 */
#include "overview-page.h"

#include "bar.h"
#include "charts/charts.h"
#include "members.h"
#include "model/format.h"
#include "model/place.h"
#include "rows.h"

#include <glib/gi18n.h>

#define MAX_DEVICES 32
#define FIRST_STEPS 20
#define MORE_STEPS 100

struct _DesktopOverviewPage {
  AdwBin parent_instance;

  GtkListBox *findings, *ranks, *devices, *steps;
  AdwPreferencesGroup *step_group;
  GtkWidget *more_steps;
  GtkSizeGroup *step_names, *step_times;
  const Results *results;
  JsonObject *chosen;     /* the summary's entry for the chosen device, or NULL */
  JsonObject *step_owner; /* the summary, or that entry */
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

static gboolean
leads_on (DesktopOverviewPage *self)
{
  return self->results->store != NULL ||
         (self->results->is_job && member_length (self->results->summary, "ranks") > 0);
}

static void
link_card (GtkWidget *card, const char *name, GVariant *about)
{
  GtkWidget *row = gtk_widget_get_parent (card);

  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), TRUE);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  link_to (row, about);
}

static void
add_arrow (GtkWidget *box)
{
  add (box, g_object_new (GTK_TYPE_IMAGE, "icon-name", "go-next-symbolic", "accessible-role",
                          GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
}

static void
link_finding (DesktopOverviewPage *self, GtkWidget *footer, JsonObject *finding)
{
  const Results *results = self->results;
  g_autoptr (GVariant) about = g_variant_ref_sink (about_new_finding (finding));
  JsonObject *rank = results->is_job ? ranks_find_entry (results->summary, about) : NULL;
  g_autofree char *label =
      rank != NULL ? g_strdup_printf (_ ("Show on Rank %lld"),
                                      (long long) profpipe_member_get_integer (rank, "rank", 0))
                   : g_strdup (_ ("Show in Timeline"));

  if (rank != NULL || g_hash_table_contains (results->placed, finding))
    link_to (add (footer, gtk_button_new_with_label (label)), about);
}

static void
add_finding (DesktopOverviewPage *self, JsonObject *finding)
{
  GtkWidget *card = add_card (self->findings, GTK_ORIENTATION_VERTICAL, "card-content");
  double recoverable = profpipe_member_get_real (finding, "recoverable_ns", 0);
  g_autofree char *time = format_duration (recoverable);
  g_autofree char *gain = g_strdup_printf (_ ("Up to %s to gain"), time);

  add (card, label_new (profpipe_member_get_text (finding, "title"), "heading"));
  add (card, label_new (profpipe_member_get_text (finding, "advice"), "body"));

  GtkWidget *footer = add (card, gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12));
  gtk_widget_set_hexpand (add (footer, label_new (recoverable > 0 ? gain : "", "gain")), TRUE);
  link_finding (self, footer, finding);
}

/* Returns whether it had anything to say. */
static gboolean
tell_not_compared (DesktopOverviewPage *self)
{
  JsonObject *summary = self->results->summary;
  const char *obstacle = profpipe_member_get_text (summary, "not_compared");
  gboolean is_empty = member_length (summary, "ranks") == 0;

  if (!self->results->is_job || (*obstacle == '\0' && !is_empty))
    return FALSE;

  g_autofree char *text =
      g_strdup_printf (_ ("The cause: %s. Each capture has its own results in the list above."),
                       is_empty ? _ ("no capture has a timeline of device work") : obstacle);
  AdwActionRow *row = row_new (_ ("Nothing was compared"), text);
  row_add_icon (row, "dialog-warning-symbolic", "warning", _ ("Warning"));
  list_append (self->findings, row);
  return TRUE;
}

static void
show_findings (DesktopOverviewPage *self)
{
  g_autoptr (GPtrArray) findings = member_list_objects (self->results->summary, "findings");
  g_autoptr (GPtrArray) devices = member_list_objects (self->results->summary, "devices");
  gboolean has_told = tell_not_compared (self);
  AdwActionRow *row = NULL;

  for (guint i = 0; i < findings->len; i++)
    add_finding (self, findings->pdata[i]);
  if (findings->len > 0 || has_told)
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
  g_autofree char *number = format_device (id, rank);
  g_autofree char *title = g_strconcat (number, *model != '\0' ? " · " : NULL, model, NULL);
  g_autofree char *work =
      g_strdup_printf (ngettext ("%s kernel in %s", "%s kernels in %s", n_kernels), count, time);
  GtkWidget *heading = add (card, gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12));

  gtk_widget_set_hexpand (add (heading, label_new (title, "heading")), TRUE);
  add (heading, label_new (work, "dim-label"));
  gtk_widget_set_size_request (add (card, desktop_bar_new (device, span, span)), -1, 24);
  add (card, make_legend (device, span));
  if (!leads_on (self))
    return;

  add_arrow (heading);
  link_card (card, title, about_add_device (g_variant_new ("a{sv}", NULL), device));
}

static void
add_step (DesktopOverviewPage *self, JsonObject *step, double longest)
{
  GtkWidget *card = add_card (self->steps, GTK_ORIENTATION_HORIZONTAL, "step-content");
  gint64 id = profpipe_member_get_integer (step, "id", 0);
  gint64 duration = profpipe_member_get_integer (step, "duration_ns", 0);
  g_autofree char *name = g_strdup_printf (_ ("Step %lld"), (long long) id);
  g_autofree char *time = format_duration ((double) duration);

  gtk_size_group_add_widget (
      self->step_names,
      add (card, g_object_new (GTK_TYPE_LABEL, "label", name, "xalign", 0.0, NULL)));
  add (card, desktop_bar_new (step, (double) duration, longest));
  gtk_size_group_add_widget (
      self->step_times,
      add (card, g_object_new (GTK_TYPE_LABEL, "label", time, "xalign", 1.0, NULL)));
  if (!leads_on (self))
    return;
  add_arrow (card);
  link_card (card, name,
             about_add_device (
                 about_new ("step", id, "slowest_rank",
                            profpipe_member_get_integer (step, "slowest_rank", G_MININT64), NULL),
                 self->chosen));
}

/* A capture may have thousands of steps, and a row for each would stall the window. */
static void
show_more_steps (DesktopOverviewPage *self)
{
  g_autoptr (GPtrArray) steps = member_list_objects (self->step_owner, "steps");
  guint end = self->n_steps_shown > 0 ? self->n_steps_shown + MORE_STEPS : FIRST_STEPS;
  double longest = 0;

  for (guint i = 0; i < steps->len; i++)
    longest = MAX (longest, profpipe_member_get_real (steps->pdata[i], "duration_ns", 0));
  while (self->n_steps_shown < MIN (end, steps->len))
    add_step (self, steps->pdata[self->n_steps_shown++], longest);
  gtk_widget_set_visible (self->more_steps, self->n_steps_shown < steps->len);
}

void
desktop_overview_page_show_device (DesktopOverviewPage *self, guint32 device)
{
  JsonObject *summary = self->results->summary;
  JsonObject *entry = results_find_device (self->results, device);
  gboolean is_busiest = entry == profpipe_member_get_object (summary, "device");
  gint64 stride = profpipe_member_get_integer (entry, "step_stride", 1);
  g_autofree char *thinned = g_strdup_printf (_ ("The longest of every %lld."), (long long) stride);
  const char *note = stride > 1 ? thinned : NULL;

  self->chosen = device != PROFPIPE_NONE ? entry : NULL;
  self->step_owner = is_busiest ? summary : entry;
  self->n_steps_shown = 0;
  if (device == PROFPIPE_NONE && member_length (summary, "device_details") > 0)
    note = _ ("On the busiest device.");
  adw_preferences_group_set_description (self->step_group, note);
  list_clear (self->steps);
  show_more_steps (self);
  if (self->n_steps_shown == 0 && member_length (summary, "steps") > 0)
    list_append (self->steps, row_new (_ ("No steps"), _ ("None is listed for this device.")));
}

void
desktop_overview_page_set_device_list (DesktopOverviewPage *self, GtkWidget *list)
{
  adw_preferences_group_set_header_suffix (self->step_group, list);
}

static void
add_chart (DesktopOverviewPage *self, GtkWidget *chart)
{
  if (chart != NULL)
    list_append (self->ranks, g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", chart, "activatable",
                                            FALSE, "focusable", FALSE, NULL));
}

void
desktop_overview_page_show (DesktopOverviewPage *self, const Results *results)
{
  self->results = results;
  list_clear (self->findings);
  list_clear (self->ranks);
  list_clear (self->devices);
  list_clear (self->steps);
  if (results == NULL)
    return;

  g_autoptr (GPtrArray) devices = member_list_objects (results->summary, "devices");
  show_findings (self);
  add_chart (self, job_timeline_new (results));
  add_chart (self, heat_map_new (results));
  for (guint i = 0; i < MIN (devices->len, MAX_DEVICES); i++)
    add_device (self, devices->pdata[i]);
  if (devices->len > MAX_DEVICES)
    list_append (
        self->devices,
        row_new (_ ("More devices"), _ ("The HTML report and summary.json cover all of them.")));
  desktop_overview_page_show_device (self, PROFPIPE_NONE);
}

static void
desktop_overview_page_class_init (DesktopOverviewPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, UI_RESOURCE ("overview-page"));
  gtk_widget_class_bind_template_child (widget_class, DesktopOverviewPage, findings);
  gtk_widget_class_bind_template_child (widget_class, DesktopOverviewPage, ranks);
  gtk_widget_class_bind_template_child (widget_class, DesktopOverviewPage, devices);
  gtk_widget_class_bind_template_child (widget_class, DesktopOverviewPage, steps);
  gtk_widget_class_bind_template_child (widget_class, DesktopOverviewPage, step_group);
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
