/* SPDX-License-Identifier: Apache-2.0 */
#include "progress-page.h"

#include "rows.h"

#include <glib/gi18n.h>

struct _DesktopProgressPage {
  AdwBin parent_instance;

  GtkLabel *title, *notice;
  GtkProgressBar *bar;
  GtkListBox *rows;
  DesktopJob *job;
};

G_DEFINE_FINAL_TYPE (DesktopProgressPage, desktop_progress_page, ADW_TYPE_BIN)

/* A row holds a name, a bar and a word. */
static GtkWidget *
get_row (DesktopProgressPage *self, guint position)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_index (self->rows, (int) position);

  if (row == NULL) {
    g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource (UI_RESOURCE ("progress-row"));

    row = GTK_LIST_BOX_ROW (gtk_builder_get_object (builder, "row"));
    list_append (self->rows, row);
  }
  return gtk_list_box_row_get_child (row);
}

static void
set_text (GtkWidget *label, const char *text)
{
  if (!g_str_equal (gtk_label_get_text (GTK_LABEL (label)), text))
    gtk_label_set_text (GTK_LABEL (label), text);
}

static void
show_row (DesktopProgressPage *self, guint position, const JobStage *stage)
{
  static const char *const words[] = { N_ ("Waiting"), N_ ("Running"), N_ ("Done"), N_ ("Skipped"),
                                       N_ ("Failed") };
  static const char *const styles[] = { "dim-label", "accent", "success", "dim-label", "error" };
  GtkWidget *name = gtk_widget_get_first_child (get_row (self, position));
  GtkWidget *bar = gtk_widget_get_next_sibling (name), *word = gtk_widget_get_next_sibling (bar);

  set_text (name, stage->name);
  set_text (word, _ (words[stage->state]));
  gtk_widget_set_css_classes (word, (const char *[]){ styles[stage->state], NULL });
  gtk_progress_bar_set_fraction (GTK_PROGRESS_BAR (bar), stage->fraction);
  gtk_widget_set_visible (bar, stage->state == STAGE_RUNNING && stage->fraction > 0);
}

static void
show_capture (DesktopProgressPage *self, guint position, const JobCapture *capture)
{
  g_autofree char *name = g_filename_display_basename (capture->path);
  StageState state = !capture->ended        ? STAGE_RUNNING
                     : capture->has_results ? STAGE_DONE
                                            : STAGE_FAILED;

  show_row (self, position, &(JobStage){ name, state, job_capture_get_fraction (capture) });
}

/* A pipeline has more stages than fit into the window, so those at work come first. */
static guint
show_stages (DesktopProgressPage *self, GPtrArray *stages)
{
  static const StageState order[] = { STAGE_RUNNING, STAGE_FAILED, STAGE_WAITING, STAGE_DONE,
                                      STAGE_SKIPPED };
  guint n_rows = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (order); i++)
    for (guint j = 0; j < stages->len; j++)
      if (((JobStage *) stages->pdata[j])->state == order[i])
        show_row (self, n_rows++, stages->pdata[j]);
  return n_rows;
}

static void
update (DesktopProgressPage *self)
{
  GPtrArray *captures = desktop_job_get_captures (self->job);
  const char *notice = desktop_job_get_notice (self->job);
  double fraction = 0;
  guint n_rows = 0;

  for (guint i = 0; i < captures->len; i++) {
    const JobCapture *capture = captures->pdata[i];

    fraction += job_capture_get_fraction (capture) / captures->len;
    if (captures->len > 1)
      show_capture (self, n_rows++, capture);
    else
      n_rows = show_stages (self, capture->stages);
  }
  for (GtkListBoxRow *row;
       (row = gtk_list_box_get_row_at_index (self->rows, (int) n_rows)) != NULL;)
    gtk_list_box_remove (self->rows, GTK_WIDGET (row));
  gtk_progress_bar_set_fraction (self->bar, fraction);
  set_text (GTK_WIDGET (self->title),
            desktop_job_is_cancelled (self->job) ? _ ("Stopping…") : _ ("Analysing…"));
  set_text (GTK_WIDGET (self->notice), notice);
  gtk_widget_set_visible (GTK_WIDGET (self->notice), *notice != '\0');
}

static void
forget_job (DesktopProgressPage *self)
{
  if (self->job != NULL)
    g_signal_handlers_disconnect_by_data (self->job, self);
  g_clear_object (&self->job);
}

void
desktop_progress_page_follow (DesktopProgressPage *self, DesktopJob *job)
{
  forget_job (self);
  list_clear (self->rows);
  gtk_progress_bar_set_fraction (self->bar, 0);
  gtk_widget_hide (GTK_WIDGET (self->notice));
  gtk_label_set_text (self->title, _ ("Opening…"));
  if (job == NULL)
    return;
  self->job = g_object_ref (job);
  g_signal_connect_swapped (job, "changed", G_CALLBACK (update), self);
}

static void
desktop_progress_page_dispose (GObject *object)
{
  forget_job (DESKTOP_PROGRESS_PAGE (object));
  G_OBJECT_CLASS (desktop_progress_page_parent_class)->dispose (object);
}

static void
desktop_progress_page_class_init (DesktopProgressPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = desktop_progress_page_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, UI_RESOURCE ("progress-page"));
  gtk_widget_class_bind_template_child (widget_class, DesktopProgressPage, title);
  gtk_widget_class_bind_template_child (widget_class, DesktopProgressPage, notice);
  gtk_widget_class_bind_template_child (widget_class, DesktopProgressPage, bar);
  gtk_widget_class_bind_template_child (widget_class, DesktopProgressPage, rows);
}

static void
desktop_progress_page_init (DesktopProgressPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
