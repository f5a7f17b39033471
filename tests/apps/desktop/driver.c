/* SPDX-License-Identifier: Apache-2.0 */
/* Runs the application inside the test, on a display and a bus of its own. */
#include "driver.h"

#include "application.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

static const char *bus_address, *service_folder;

/* GTK and fontconfig keep much for the life of the process. */
int __lsan_is_turned_off (void);

int
__lsan_is_turned_off (void)
{
  return 1;
}

void
turn_main_loop (gint64 limit, const char *awaited)
{
  if (g_get_monotonic_time () > limit)
    g_error ("waited in vain for %s", awaited);
  if (!g_main_context_iteration (NULL, FALSE))
    g_usleep (2000);
}

void
wait_for_frame (DesktopWindow *window)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (GTK_WIDGET (window));

  /* The second frame shows what the first one's layout led to. */
  for (int i = 0; i < 2; i++) {
    gint64 frame = gdk_frame_clock_get_frame_counter (clock);

    gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_UPDATE);
    wait_until (gdk_frame_clock_get_frame_counter (clock) > frame);
  }
}

void
wait_for_state (DesktopWindow *window, SessionState state)
{
  DesktopSession *session = desktop_window_get_session (window);

  wait_until (session->state != SESSION_OPENING && session->state != SESSION_LOADING &&
              (session->state != SESSION_RUNNING || state == SESSION_RUNNING));
  if (session->state == SESSION_FAILED && state != SESSION_FAILED)
    g_error ("%s", session->cause);
  g_assert_cmpint (session->state, ==, state);
  wait_for_frame (window);
}

DesktopWindow *
open_path (const char *path)
{
  GtkApplication *application = GTK_APPLICATION (g_application_get_default ());
  g_autoptr (GFile) file = g_file_new_for_path (path);

  g_application_open (G_APPLICATION (application), &file, 1, "");
  g_assert_cmpuint (g_list_length (gtk_application_get_windows (application)), ==, 1);
  return gtk_application_get_windows (application)->data;
}

static void
append_texts (GString *out, GtkWidget *widget)
{
  if (!gtk_widget_get_mapped (widget))
    return;
  if (GTK_IS_LABEL (widget))
    g_string_append_printf (out, "%s\n", gtk_label_get_text (GTK_LABEL (widget)));
  if (GTK_IS_TEXT_VIEW (widget)) {
    g_autofree char *text = NULL;

    g_object_get (gtk_text_view_get_buffer (GTK_TEXT_VIEW (widget)), "text", &text, NULL);
    g_string_append_printf (out, "%s\n", text);
  }
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    append_texts (out, child);
}

const char *
read_screen (gpointer widget)
{
  g_autoptr (GString) text = g_string_new ("\n");

  append_texts (text, widget);
  g_string_replace (text, "\u00a0", " ", 0);
  return test_format ("%s", text->str);
}

static gpointer
search (GtkWidget *widget, GType type, const char *text)
{
  gpointer found = NULL;

  if (!gtk_widget_get_mapped (widget))
    return NULL;
  if (G_TYPE_CHECK_INSTANCE_TYPE (widget, type) &&
      (text == NULL || strstr (read_screen (widget), text) != NULL))
    return widget;
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling (child))
    found = search (child, type, text);
  return found;
}

gpointer
find_widget (gpointer root, GType type, const char *text)
{
  gpointer found = search (root, type, text);

  if (found == NULL)
    g_error ("no %s with '%s' among:%s", g_type_name (type), text != NULL ? text : "",
             read_screen (root));
  return found;
}

void
press (DesktopWindow *window, const char *label)
{
  GtkWidget *button = find_widget (window, GTK_TYPE_BUTTON, label);

  g_assert_true (gtk_widget_is_sensitive (button));
  g_signal_emit_by_name (button, "clicked");
  wait_for_frame (window);
}

GtkWidget *
show_page (DesktopWindow *window, const char *name)
{
  AdwViewStack *stack = desktop_results_view_get_stack (desktop_window_get_results (window));

  adw_view_stack_set_visible_child_name (stack, name);
  wait_for_frame (window);
  return adw_view_stack_get_visible_child (stack);
}

gpointer
find_controller (gpointer widget, GType type)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (widget);

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++) {
    g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);

    if (G_OBJECT_TYPE (controller) == type)
      return controller;
  }
  g_error ("no %s", g_type_name (type));
}

const Results *
get_results (DesktopWindow *window)
{
  return desktop_results_view_get (desktop_window_get_results (window));
}

DesktopWindow *
open_until (const char *path, SessionState state)
{
  DesktopWindow *window = open_path (path);

  wait_for_state (window, state);
  return window;
}

void
type_key (gpointer view, guint key, GdkModifierType state)
{
  gboolean handled = FALSE;

  g_signal_emit_by_name (find_controller (view, GTK_TYPE_EVENT_CONTROLLER_KEY), "key-pressed", key,
                         0, state, &handled);
  g_assert_true (handled);
}

void
choose (gpointer root, const char *text)
{
  GtkDropDown *list = find_widget (root, GTK_TYPE_DROP_DOWN, NULL);
  GListModel *model = gtk_drop_down_get_model (list);

  for (guint i = 0; i < g_list_model_get_n_items (model); i++) {
    if (g_str_equal (gtk_string_list_get_string (GTK_STRING_LIST (model), i), text)) {
      gtk_drop_down_set_selected (list, i);
      return;
    }
  }
  g_error ("'%s' cannot be chosen", text);
}

GtkColumnView *
choose_table (DesktopWindow *window, const char *title)
{
  GtkWidget *page = show_page (window, "tables");

  choose (page, title);
  wait_for_frame (window);
  return find_widget (page, GTK_TYPE_COLUMN_VIEW, NULL);
}

const char *
get_bus_address (void)
{
  return bus_address;
}

const char *
get_service_folder (void)
{
  return service_folder;
}

static void
end_with_parent (gpointer data)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

/* Returns the first line that a server prints, or NULL if it is not installed. */
static const char *
start_server (const char *const *command)
{
  g_autofree char *program = g_find_program_in_path (command[0]);
  g_autoptr (GError) error = NULL;
  char line[1024] = "";
  int output = -1;

  if (program == NULL)
    return NULL;
  g_spawn_async_with_pipes (NULL, (char **) command, NULL,
                            G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                G_SPAWN_STDERR_TO_DEV_NULL,
                            end_with_parent, NULL, NULL, NULL, &output, NULL, &error);
  g_assert_no_error (error);
  g_assert_nonnull (fgets (line, sizeof line, fdopen (output, "r")));
  return test_format ("%s", g_strchomp (line));
}

static void
start_bus (void)
{
  const char *folder = g_get_user_config_dir ();
  const char *configuration = test_format (
      "<busconfig><type>session</type><listen>unix:tmpdir=%s</listen><servicedir>%s</servicedir>"
      "<policy context='default'><allow own='*'/><allow send_destination='*'/>"
      "<allow receive_sender='*'/></policy></busconfig>",
      g_get_tmp_dir (), folder);
  const char *path = test_write (test_format ("%s/bus.conf", folder), configuration, -1);

  service_folder = folder;
  bus_address = start_server (
      (const char *[]){ "dbus-daemon", "--print-address", "--config-file", path, NULL });
}

static void
isolate_environment (const char *display)
{
  static const char *const variables[][2] = {
    { "GDK_BACKEND", "x11" },
    { "GDK_DEBUG", "gl-disable" },
    { "GSK_RENDERER", "cairo" },
    { "GTK_A11Y", "none" },
    { "GSETTINGS_BACKEND", "memory" },
    { "GIO_USE_VFS", "local" },
    { "DBUS_SESSION_BUS_ADDRESS", "disabled:" },
    { "LC_ALL", "C" },
    { "PROFPIPE_PLUGIN_PATH", BUILD_ROOT "/plugins:" TEST_PLUGIN_FOLDER },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (variables); i++)
    g_setenv (variables[i][0], variables[i][1], TRUE);
  g_setenv ("DISPLAY", test_format (":%s", display), TRUE);
}

static void
start_application (void)
{
  GSettingsSchemaSource *source =
      g_settings_schema_source_new_from_directory (BUILD_ROOT "/data/desktop", NULL, FALSE, NULL);
  GSettingsSchema *schema = g_settings_schema_source_lookup (source, APPLICATION_ID, FALSE);
  GApplication *application =
      desktop_application_new (test_program (), g_settings_new_full (schema, NULL, NULL));

  g_assert_true (g_application_register (application, NULL, NULL));
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE,
                "gtk-decoration-layout", ":close", NULL);
}

static void
skip_all (void)
{
  g_test_skip ("Xvfb is not installed");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  const char *display = start_server ((const char *[]){
      "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24", NULL });
  if (display == NULL) {
    g_test_add_func ("/desktop", skip_all);
    return g_test_run ();
  }
  isolate_environment (display);
  start_bus ();
  start_application ();
  add_window_tests ();
  add_link_tests ();
  add_integration_tests ();
  return g_test_run ();
}
