/* SPDX-License-Identifier: Apache-2.0 */
/* The real program, as the desktop starts it. */
#include "driver.h"

#define OBJECT_PATH "/io/profpipe/Desktop"

static void
call (GDBusConnection *bus, const char *name, const char *path, const char *interface,
      const char *method, GVariant *arguments)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) reply =
      g_dbus_connection_call_sync (bus, name, path, interface, method, arguments, NULL,
                                   G_DBUS_CALL_FLAGS_NONE, 60000, NULL, &error);

  g_assert_no_error (error);
}

static void
call_bus (GDBusConnection *bus, const char *method, GVariant *arguments)
{
  call (bus, "org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus", method,
        arguments);
}

/* The installed service file, pointed at the build tree. */
static void
offer_service (GDBusConnection *bus)
{
  g_autoptr (GString) service =
      g_string_new (test_read (SOURCE_ROOT "/data/desktop", APPLICATION_ID ".service.in"));

  g_string_replace (service, "@bindir@", BUILD_ROOT "/apps/desktop", 0);
  test_write (test_format ("%s/" APPLICATION_ID ".service", get_service_folder ()), service->str,
              -1);
  call_bus (bus, "ReloadConfig", NULL);
  call_bus (
      bus, "UpdateActivationEnvironment",
      g_variant_new_parsed ("({'DBUS_SESSION_BUS_ADDRESS': %s, 'GNOTIFICATION_BACKEND': 'gtk',"
                            " 'ASAN_OPTIONS': 'detect_leaks=0'},)",
                            get_bus_address ()));
}

/* Stands in for the shell's notification service, and keeps the first that it is sent. */
static GDBusMessage *
catch_notification (GDBusConnection *bus, GDBusMessage *message, gboolean incoming, gpointer data)
{
  if (incoming && g_strcmp0 (g_dbus_message_get_member (message), "AddNotification") == 0)
    g_atomic_pointer_compare_and_exchange (
        (char **) data, NULL, g_variant_print (g_dbus_message_get_body (message), FALSE));
  return message;
}

static void
test_activation (void)
{
  static char *notification;

  if (get_bus_address () == NULL) {
    g_test_skip ("dbus-daemon is not installed");
    return;
  }

  g_autofree char *uri = g_filename_to_uri (DEMO, NULL, NULL);
  g_autoptr (GDBusConnection) bus =
      g_dbus_connection_new_for_address_sync (get_bus_address (),
                                              G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                                  G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                              NULL, NULL, NULL);
  g_assert_nonnull (bus);
  g_dbus_connection_add_filter (bus, catch_notification, &notification, NULL);
  call_bus (bus, "RequestName", g_variant_new ("(su)", "org.gtk.Notifications", 0));
  offer_service (bus);

  /* Only a window without the focus notifies, so two are opened. */
  call (bus, APPLICATION_ID, OBJECT_PATH, "org.freedesktop.Application", "Open",
        g_variant_new_parsed ("([%s, %s], @a{sv} {})", uri, uri));
  wait_until (g_atomic_pointer_get (&notification) != NULL);
  assert_contains (notification, "Analysis Finished");
  assert_contains (notification, "_ascend_ms");
  g_dbus_connection_call (bus, APPLICATION_ID, OBJECT_PATH, "org.freedesktop.Application",
                          "ActivateAction", g_variant_new_parsed ("('quit', @av [], @a{sv} {})"),
                          NULL, G_DBUS_CALL_FLAGS_NONE, -1, NULL, NULL, NULL);
  g_dbus_connection_flush_sync (bus, NULL, NULL);
}

void
add_integration_tests (void)
{
  g_test_add_func ("/integration/activation", test_activation);
}
