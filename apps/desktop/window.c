/* SPDX-License-Identifier: Apache-2.0 */
#include "window.h"

#include "navigator.h"
#include "pages/progress-page.h"
#include "pages/rows.h"
#include "recent.h"

#include <glib/gi18n.h>

struct _DesktopWindow {
  AdwApplicationWindow parent_instance;

  AdwToastOverlay *toasts;
  AdwViewSwitcherTitle *title;
  AdwViewSwitcherBar *switcher_bar;
  GtkStack *stack;
  GtkListBox *recent_list;
  GMenu *recent_menu;
  GtkWidget *back, *result_buttons, *capture_bar;
  GtkDropDown *captures;
  GtkTextBuffer *pipeline_text;
  GtkLabel *cause;
  DesktopProgressPage *progress;
  DesktopResultsView *results;

  DesktopSession *session;
  Navigator *navigator;
  GSettings *settings;
  GtkFileChooserNative *chooser;
};

G_DEFINE_FINAL_TYPE (DesktopWindow, desktop_window, ADW_TYPE_APPLICATION_WINDOW)

static void
toast (DesktopWindow *self, const char *text)
{
  g_autofree char *escaped = g_markup_escape_text (text, -1);

  adw_toast_overlay_add_toast (self->toasts, adw_toast_new (escaped));
}

static void
enable (DesktopWindow *self, const char *action, gboolean enabled)
{
  g_simple_action_set_enabled (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), action)), enabled);
}

static void
update_actions (DesktopWindow *self)
{
  SessionState state = self->session->state;
  const Results *results = desktop_results_view_get (self->results);
  gboolean has_folder = desktop_session_get_folder (self->session) != NULL;
  gboolean settled = state == SESSION_SHOWING || state == SESSION_FAILED;

  enable (self, "cancel",
          state == SESSION_OPENING || state == SESSION_ASKING || state == SESSION_RUNNING);
  enable (self, "approve", state == SESSION_ASKING);
  enable (self, "reload", settled);
  enable (self, "open-report", state == SESSION_SHOWING && results->has_report);
  enable (self, "open-results", has_folder);
  enable (self, "back", navigator_can_go_back (self->navigator));
  gtk_widget_set_visible (self->back, navigator_can_go_back (self->navigator));
  gtk_widget_set_visible (self->result_buttons, has_folder);
}

static gboolean
update_switcher_bar (gpointer data)
{
  DesktopWindow *self = data;

  if (self->session != NULL)
    adw_view_switcher_bar_set_reveal (
        self->switcher_bar, adw_view_switcher_title_get_view_switcher_enabled (self->title) &&
                                adw_view_switcher_title_get_title_visible (self->title));
  return G_SOURCE_REMOVE;
}

static gboolean
update_after_frame (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  g_idle_add_full (G_PRIORITY_HIGH_IDLE, update_switcher_bar, g_object_ref (widget),
                   g_object_unref);
  return G_SOURCE_REMOVE;
}

/* Whether the pages' switcher fits into the header bar is known only after the next layout. */
static void
update_switchers (DesktopWindow *self)
{
  gboolean showing = g_strcmp0 (gtk_stack_get_visible_child_name (self->stack), "results") == 0;

  adw_view_switcher_title_set_view_switcher_enabled (self->title, showing);
  gtk_widget_add_tick_callback (GTK_WIDGET (self), update_after_frame, NULL, NULL);
}

static void
update_title (DesktopWindow *self)
{
  g_autofree char *name = self->session->state == SESSION_EMPTY
                              ? g_strdup (g_get_application_name ())
                              : g_filename_display_basename (self->session->path);

  gtk_window_set_title (GTK_WINDOW (self), name);
  adw_view_switcher_title_set_title (self->title, name);
}

static void
on_changed (DesktopWindow *self)
{
  static const char *const pages[] = {
    [SESSION_EMPTY] = "welcome",    [SESSION_OPENING] = "progress", [SESSION_ASKING] = "approval",
    [SESSION_RUNNING] = "progress", [SESSION_SHOWING] = "results",  [SESSION_FAILED] = "failure",
  };
  DesktopSession *session = self->session;

  /* While results load, which is brief, the window keeps what it shows. */
  if (session->state != SESSION_LOADING) {
    desktop_results_view_set (self->results, g_steal_pointer (&session->results));
    desktop_progress_page_follow (self->progress,
                                  session->state == SESSION_RUNNING ? session->job : NULL);
    gtk_stack_set_visible_child_name (self->stack, pages[session->state]);
  }
  if (session->job == NULL) {
    gtk_widget_hide (self->capture_bar);
    adw_view_stack_set_visible_child_name (desktop_results_view_get_stack (self->results),
                                           "overview");
  }
  if (session->state == SESSION_ASKING)
    gtk_text_buffer_set_text (self->pipeline_text, session->request->pipeline, -1);
  if (session->state == SESSION_FAILED)
    gtk_label_set_text (self->cause, session->cause);
  if (gtk_widget_get_visible (self->capture_bar))
    gtk_drop_down_set_selected (self->captures, session->choice);
  navigator_update (self->navigator);
  update_title (self);
  update_actions (self);
  update_switchers (self);
}

static void
on_capture_chosen (DesktopWindow *self)
{
  guint capture = gtk_drop_down_get_selected (self->captures);

  if (gtk_widget_get_visible (self->capture_bar) && capture != self->session->choice)
    navigator_choose (self->navigator, capture);
}

static void
list_captures (DesktopWindow *self)
{
  GPtrArray *captures = desktop_job_get_captures (self->session->job);
  g_autoptr (GtkStringList) names = gtk_string_list_new (NULL);

  for (guint i = 0; i < captures->len; i++) {
    const JobCapture *capture = captures->pdata[i];
    /* Captures may share a name; their result folders do not. */
    g_autofree char *name = job_capture_is_cluster (capture)
                                ? g_strdup (_ ("All Ranks"))
                                : g_filename_display_basename (
                                      capture->output != NULL ? capture->output : capture->path);

    gtk_string_list_take (names, capture->has_results ? g_strdup (name)
                                                      : g_strdup_printf (_ ("%s (failed)"), name));
  }
  gtk_drop_down_set_model (self->captures, G_LIST_MODEL (names));
  gtk_drop_down_set_selected (self->captures, self->session->choice);
  gtk_widget_set_visible (self->capture_bar, captures->len > 1);
}

static void
on_ran (DesktopWindow *self)
{
  gboolean failed = self->session->state == SESSION_FAILED;
  g_autoptr (GNotification) notification =
      g_notification_new (failed ? _ ("Analysis Failed") : _ ("Analysis Finished"));

  list_captures (self);
  if (!failed)
    recent_add (self->settings, self->session->path);
  if (gtk_window_is_active (GTK_WINDOW (self)))
    return;
  g_notification_set_body (notification, gtk_window_get_title (GTK_WINDOW (self)));
  g_notification_set_default_action_and_target (
      notification, "app.present", "u",
      gtk_application_window_get_id (GTK_APPLICATION_WINDOW (self)));
  g_application_send_notification (G_APPLICATION (gtk_window_get_application (GTK_WINDOW (self))),
                                   "analysis", notification);
}

void
desktop_window_open (DesktopWindow *self, GFile *file)
{
  g_autofree char *path = g_file_get_path (file);

  if (path != NULL)
    desktop_session_open (self->session, path);
  else
    toast (self, _ ("Copy the capture to this computer first"));
}

static gboolean
on_drop (DesktopWindow *self, const GValue *value)
{
  GSList *files = g_value_get_boxed (value);

  if (files == NULL)
    return FALSE;
  desktop_window_open (self, files->data);
  for (GSList *other = files->next; other != NULL; other = other->next)
    g_application_open (G_APPLICATION (gtk_window_get_application (GTK_WINDOW (self))),
                        (GFile **) &other->data, 1, "");
  return TRUE;
}

static void
on_chosen (DesktopWindow *self, int response)
{
  g_autoptr (GtkFileChooserNative) chooser = g_steal_pointer (&self->chooser);
  g_autoptr (GFile) file = gtk_file_chooser_get_file (GTK_FILE_CHOOSER (chooser));

  if (response == GTK_RESPONSE_ACCEPT && file != NULL)
    desktop_window_open (self, file);
}

static void
on_open (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  DesktopWindow *self = data;
  gboolean folder = g_str_equal (g_action_get_name (G_ACTION (action)), "open-folder");

  if (self->chooser != NULL)
    return;
  self->chooser = gtk_file_chooser_native_new (
      folder ? _ ("Open Capture Folder") : _ ("Open Capture or Pipeline File"), data,
      folder ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER : GTK_FILE_CHOOSER_ACTION_OPEN, _ ("_Open"),
      NULL);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (self->chooser), TRUE);
  g_signal_connect_swapped (self->chooser, "response", G_CALLBACK (on_chosen), self);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (self->chooser));
}

static void
on_open_path (GSimpleAction *action, GVariant *path, gpointer data)
{
  DesktopSession *session = DESKTOP_WINDOW (data)->session;

  desktop_session_open (session, path != NULL ? g_variant_get_bytestring (path) : session->path);
}

static void
on_cancel (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  desktop_session_cancel (DESKTOP_WINDOW (data)->session);
}

static void
on_approve (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  desktop_session_approve (DESKTOP_WINDOW (data)->session);
}

static void
on_show (GSimpleAction *action, GVariant *about, gpointer data)
{
  if (!navigator_follow (DESKTOP_WINDOW (data)->navigator, about))
    toast (data, _ ("This has no place in the timeline"));
  update_actions (data);
}

static void
on_back (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  navigator_go_back (DESKTOP_WINDOW (data)->navigator);
  update_actions (data);
}

static void
on_launched (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (DesktopWindow) self = data;
  g_autoptr (GError) error = NULL;

  if (!gtk_show_uri_full_finish (data, result, &error) && self->session != NULL)
    toast (self, error->message);
}

static void
on_launch (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  gboolean report = g_str_equal (g_action_get_name (G_ACTION (action)), "open-report");
  g_autoptr (GFile) file =
      g_file_new_build_filename (desktop_session_get_folder (DESKTOP_WINDOW (data)->session),
                                 report ? REPORT_FILE_NAME : NULL, NULL);
  g_autofree char *uri = g_file_get_uri (file);

  gtk_show_uri_full (data, uri, GDK_CURRENT_TIME, NULL, on_launched, g_object_ref (data));
}

static void
show_recent (DesktopWindow *self)
{
  recent_show (self->settings, self->recent_list, self->recent_menu);
}

static void
use_settings (DesktopWindow *self, GSettings *settings)
{
  int width = 0, height = 0;

  self->settings = g_object_ref (settings);
  g_settings_get (settings, "window-size", "(ii)", &width, &height);
  gtk_window_set_default_size (GTK_WINDOW (self), MAX (width, 1), MAX (height, 1));
  if (g_settings_get_boolean (settings, "window-maximized"))
    gtk_window_maximize (GTK_WINDOW (self));
  g_signal_connect_object (settings, "changed::recent-paths", G_CALLBACK (show_recent), self,
                           G_CONNECT_SWAPPED);
}

static gboolean
close_request (GtkWindow *window)
{
  DesktopWindow *self = DESKTOP_WINDOW (window);
  int width = 0, height = 0;

  gtk_window_get_default_size (window, &width, &height);
  if (self->settings != NULL) {
    g_settings_set (self->settings, "window-size", "(ii)", width, height);
    g_settings_set_boolean (self->settings, "window-maximized", gtk_window_is_maximized (window));
  }
  desktop_session_cancel (self->session);
  return GTK_WINDOW_CLASS (desktop_window_parent_class)->close_request (window);
}

DesktopWindow *
desktop_window_new (GtkApplication *application, const char *program, GSettings *settings)
{
  DesktopWindow *self = g_object_new (DESKTOP_TYPE_WINDOW, "application", application, NULL);

  self->session = desktop_session_new (program);
  self->navigator = navigator_new (self->session, self->results);
  g_signal_connect_swapped (self->session, "changed", G_CALLBACK (on_changed), self);
  g_signal_connect_swapped (self->session, "ran", G_CALLBACK (on_ran), self);
  if (settings != NULL)
    use_settings (self, settings);
  show_recent (self);
  on_changed (self);
  return self;
}

DesktopSession *
desktop_window_get_session (DesktopWindow *self)
{
  return self->session;
}

DesktopResultsView *
desktop_window_get_results (DesktopWindow *self)
{
  return self->results;
}

static void
desktop_window_dispose (GObject *object)
{
  DesktopWindow *self = DESKTOP_WINDOW (object);

  if (self->session != NULL)
    g_signal_handlers_disconnect_by_data (self->title, self);
  g_clear_pointer (&self->navigator, navigator_free);
  g_clear_object (&self->session);
  g_clear_object (&self->settings);
  g_clear_object (&self->chooser);
  G_OBJECT_CLASS (desktop_window_parent_class)->dispose (object);
}

static void
desktop_window_class_init (DesktopWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = desktop_window_dispose;
  GTK_WINDOW_CLASS (klass)->close_request = close_request;
  g_type_ensure (DESKTOP_TYPE_PROGRESS_PAGE);
  g_type_ensure (DESKTOP_TYPE_RESULTS_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, UI_RESOURCE ("window"));
  gtk_widget_class_bind_template_child (widget_class, DesktopWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, DesktopWindow, title);
  gtk_widget_class_bind_template_child (widget_class, DesktopWindow, switcher_bar);
  gtk_widget_class_bind_template_child (widget_class, DesktopWindow, stack);
  gtk_widget_class_bind_template_child (widget_class, DesktopWindow, recent_list);
  gtk_widget_class_bind_template_child (widget_class, DesktopWindow, recent_menu);
  gtk_widget_class_bind_template_child (widget_class, DesktopWindow, back);
  gtk_widget_class_bind_template_child (widget_class, DesktopWindow, result_buttons);
  gtk_widget_class_bind_template_child (widget_class, DesktopWindow, capture_bar);
  gtk_widget_class_bind_template_child (widget_class, DesktopWindow, captures);
  gtk_widget_class_bind_template_child (widget_class, DesktopWindow, pipeline_text);
  gtk_widget_class_bind_template_child (widget_class, DesktopWindow, cause);
  gtk_widget_class_bind_template_child (widget_class, DesktopWindow, progress);
  gtk_widget_class_bind_template_child (widget_class, DesktopWindow, results);
  gtk_widget_class_bind_template_callback (widget_class, on_capture_chosen);
}

static void
desktop_window_init (DesktopWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "open-file", .activate = on_open },
    { .name = "open-folder", .activate = on_open },
    { .name = "open-path", .activate = on_open_path, .parameter_type = "ay" },
    { .name = "reload", .activate = on_open_path },
    { .name = "show", .activate = on_show, .parameter_type = "a{sv}" },
    { .name = "back", .activate = on_back },
    { .name = "cancel", .activate = on_cancel },
    { .name = "approve", .activate = on_approve },
    { .name = "open-report", .activate = on_launch },
    { .name = "open-results", .activate = on_launch },
  };
  GtkDropTarget *drop = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  gtk_widget_init_template (GTK_WIDGET (self));
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  adw_view_switcher_title_set_stack (self->title, desktop_results_view_get_stack (self->results));
  adw_view_switcher_bar_set_stack (self->switcher_bar,
                                   desktop_results_view_get_stack (self->results));
  g_signal_connect_swapped (self->title, "notify::title-visible", G_CALLBACK (update_switchers),
                            self);
  g_signal_connect_swapped (drop, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self->toasts), GTK_EVENT_CONTROLLER (drop));
}
