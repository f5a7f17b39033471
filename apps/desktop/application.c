/* SPDX-License-Identifier: Apache-2.0 */
#include "application.h"

#include "frame-meter.h"
#include "window.h"

#include <glib/gi18n.h>

struct _DesktopApplication {
  AdwApplication parent_instance;

  char *program;
  GSettings *settings;
  gboolean measuring;
};

G_DEFINE_FINAL_TYPE (DesktopApplication, desktop_application, ADW_TYPE_APPLICATION)

static DesktopWindow *
add_window (DesktopApplication *self)
{
  DesktopWindow *window =
      desktop_window_new (GTK_APPLICATION (self), self->program, self->settings);

  if (self->measuring)
    frame_meter_attach (window);
  return window;
}

static DesktopWindow *
find_empty_window (DesktopApplication *self)
{
  for (GList *each = gtk_application_get_windows (GTK_APPLICATION (self)); each != NULL;
       each = each->next)
    if (DESKTOP_IS_WINDOW (each->data) &&
        desktop_window_get_session (each->data)->state == SESSION_EMPTY)
      return each->data;
  return add_window (self);
}

static void
activate (GApplication *application)
{
  GtkWindow *window = gtk_application_get_active_window (GTK_APPLICATION (application));

  gtk_window_present (window != NULL ? window
                                     : GTK_WINDOW (add_window (DESKTOP_APPLICATION (application))));
}

static void
open_files (GApplication *application, GFile **files, int n_files, const char *hint)
{
  for (int i = 0; i < n_files; i++) {
    DesktopWindow *window = find_empty_window (DESKTOP_APPLICATION (application));

    desktop_window_open (window, files[i]);
    gtk_window_present (GTK_WINDOW (window));
  }
}

static void
on_new_window (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_window_present (GTK_WINDOW (add_window (self)));
}

static void
on_present (GSimpleAction *action, GVariant *id, gpointer self)
{
  GtkWindow *window = gtk_application_get_window_by_id (self, g_variant_get_uint32 (id));

  if (window != NULL)
    gtk_window_present (window);
  else
    g_application_activate (self);
}

static void
on_clear_recent (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  DesktopApplication *self = data;

  if (self->settings != NULL)
    g_settings_reset (self->settings, "recent-paths");
}

static void
on_about (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  adw_show_about_window (gtk_application_get_active_window (self), "application-name",
                         g_get_application_name (), "application-icon", APPLICATION_ID, "version",
                         PROFPIPE_VERSION, "comments", _ ("Find what slows an accelerator down"),
                         "license-type", GTK_LICENSE_APACHE_2_0, NULL);
}

/* Closing each window stops its analysis. */
static void
on_quit (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autoptr (GList) windows = g_list_copy (gtk_application_get_windows (self));

  g_list_foreach (windows, (GFunc) (void (*) (void)) gtk_window_close, NULL);
  g_application_quit (self);
}

static void
apply_style (GSettings *settings)
{
  adw_style_manager_set_color_scheme (adw_style_manager_get_default (),
                                      g_settings_get_enum (settings, "style"));
}

static void
startup (GApplication *application)
{
  static const GActionEntry actions[] = {
    { .name = "new-window", .activate = on_new_window },
    { .name = "present", .activate = on_present, .parameter_type = "u" },
    { .name = "clear-recent", .activate = on_clear_recent },
    { .name = "about", .activate = on_about },
    { .name = "quit", .activate = on_quit },
  };
  static const char *const accelerators[][4] = {
    { "app.new-window", "<Control>n" },       { "app.quit", "<Control>q" },
    { "window.close", "<Control>w" },         { "win.open-folder", "<Control>o" },
    { "win.open-file", "<Control><Shift>o" }, { "win.reload", "<Control>r", "F5" },
    { "win.open-report", "<Control>b" },      { "win.open-results", "<Control>l" },
    { "win.back", "<Alt>Left", "Back" },
  };
  DesktopApplication *self = DESKTOP_APPLICATION (application);

  G_APPLICATION_CLASS (desktop_application_parent_class)->startup (application);
  gtk_window_set_default_icon_name (APPLICATION_ID);
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  for (gsize i = 0; i < G_N_ELEMENTS (accelerators); i++)
    gtk_application_set_accels_for_action (GTK_APPLICATION (self), accelerators[i][0],
                                           &accelerators[i][1]);
  if (self->settings == NULL)
    return;

  g_autoptr (GAction) style = g_settings_create_action (self->settings, "style");
  g_action_map_add_action (G_ACTION_MAP (self), style);
  g_signal_connect (self->settings, "changed::style", G_CALLBACK (apply_style), NULL);
  apply_style (self->settings);
}

static int
handle_local_options (GApplication *application, GVariantDict *options)
{
  DesktopApplication *self = DESKTOP_APPLICATION (application);

  if (g_variant_dict_contains (options, "version")) {
    g_print ("profpipe-desktop %s\n", PROFPIPE_VERSION);
    return 0;
  }
  /* A measurement has a process of its own, and neither uses nor changes the user's settings. */
  if (g_variant_dict_contains (options, "frame-times")) {
    self->measuring = TRUE;
    g_clear_object (&self->settings);
    g_application_set_flags (application,
                             g_application_get_flags (application) | G_APPLICATION_NON_UNIQUE);
  }
  return -1;
}

GApplication *
desktop_application_new (const char *program, GSettings *settings)
{
  DesktopApplication *self =
      g_object_new (DESKTOP_TYPE_APPLICATION, "application-id", APPLICATION_ID, "flags",
                    G_APPLICATION_HANDLES_OPEN, NULL);

  self->program = g_strdup (program);
  g_set_object (&self->settings, settings);
  return G_APPLICATION (self);
}

static void
desktop_application_finalize (GObject *object)
{
  g_free (DESKTOP_APPLICATION (object)->program);
  g_clear_object (&DESKTOP_APPLICATION (object)->settings);
  G_OBJECT_CLASS (desktop_application_parent_class)->finalize (object);
}

static void
desktop_application_class_init (DesktopApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = desktop_application_finalize;
  application_class->handle_local_options = handle_local_options;
  application_class->startup = startup;
  application_class->activate = activate;
  application_class->open = open_files;
}

static void
desktop_application_init (DesktopApplication *self)
{
  GApplication *application = G_APPLICATION (self);

  g_set_application_name ("Profpipe");
  g_application_set_option_context_parameter_string (application, _ ("[CAPTURE|PIPELINE…]"));
  g_application_add_main_option (application, "version", 0, 0, G_OPTION_ARG_NONE,
                                 _ ("Print the version"), NULL);
  g_application_add_main_option (
      application, "frame-times", 0, 0, G_OPTION_ARG_NONE,
      _ ("Print how long the capture’s timeline takes to draw, and quit"), NULL);
}
