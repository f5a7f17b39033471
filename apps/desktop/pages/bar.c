/* SPDX-License-Identifier: Apache-2.0 */
#include "bar.h"

#include "members.h"
#include "model/format.h"
#include "palette.h"

#include <glib/gi18n.h>

#define THICKNESS 14

const Bucket buckets[N_BUCKETS] = {
  { "compute_ns", N_ ("Compute"), PROFPIPE_ROLE_COMPUTE },
  { "exposed_communication_ns", N_ ("Exposed communication"), PROFPIPE_ROLE_COMMUNICATION },
  { "exposed_copy_ns", N_ ("Exposed copies"), PROFPIPE_ROLE_COPY },
  { "idle_ns", N_ ("Idle"), -1 },
};

struct _DesktopBar {
  GtkWidget parent_instance;

  double length, shares[N_BUCKETS]; /* of the width */
};

G_DEFINE_FINAL_TYPE (DesktopBar, desktop_bar, GTK_TYPE_WIDGET)

static GdkRGBA
get_colour (int role)
{
  gboolean dark = adw_style_manager_get_dark (adw_style_manager_get_default ());

  if (role < 0)
    return (GdkRGBA){ 0.5F, 0.5F, 0.52F, dark ? 0.5F : 0.3F };

  guint32 colour = palette_get_colour (role, dark);
  return (GdkRGBA){ (float) (colour >> 16) / 255, (float) ((colour >> 8) & 0xff) / 255,
                    (float) (colour & 0xff) / 255, 1 };
}

static void
snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  DesktopBar *self = DESKTOP_BAR (widget);
  float width = (float) gtk_widget_get_width (widget),
        height = (float) gtk_widget_get_height (widget);
  float x = 0;
  GskRoundedRect outline;

  if (gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL) {
    gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (width, 0));
    gtk_snapshot_scale (snapshot, -1, 1);
  }
  gsk_rounded_rect_init_from_rect (
      &outline, &GRAPHENE_RECT_INIT (0, 0, (float) self->length * width, height), 4);
  gtk_snapshot_push_rounded_clip (snapshot, &outline);
  for (int i = 0; i < N_BUCKETS; i++) {
    GdkRGBA colour = get_colour (buckets[i].role);
    /* The last fills what is left, which is all of a step without a device. */
    float part = i + 1 < N_BUCKETS ? (float) self->shares[i] * width : width;

    gtk_snapshot_append_color (snapshot, &colour, &GRAPHENE_RECT_INIT (x, 0, part, height));
    x += part;
  }
  gtk_snapshot_pop (snapshot);
}

static double
get_share (double part, double whole)
{
  return whole > 0 ? CLAMP (part / whole, 0, 1) : 0;
}

GtkWidget *
desktop_bar_new (JsonObject *entry, double duration, double scale)
{
  DesktopBar *self = g_object_new (DESKTOP_TYPE_BAR, "hexpand", TRUE, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  self->length = get_share (duration, scale);
  for (int i = 0; i < N_BUCKETS; i++) {
    double part = profpipe_member_get_real (entry, buckets[i].member, 0);
    g_autofree char *time = format_duration (part), *share = format_share (part, duration);

    self->shares[i] = get_share (part, scale);
    if (part > 0)
      g_string_append_printf (text, "%s%s: %s (%s)", text->len > 0 ? "\n" : "", _ (buckets[i].name),
                              time, share);
  }
  gtk_widget_set_tooltip_text (GTK_WIDGET (self), text->str);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, text->str,
                                  -1);
  return GTK_WIDGET (self);
}

GtkWidget *
desktop_bar_new_swatch (int bucket)
{
  DesktopBar *self =
      g_object_new (DESKTOP_TYPE_BAR, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

  self->length = self->shares[bucket] = 1;
  return GTK_WIDGET (self);
}

static void
desktop_bar_class_init (DesktopBarClass *klass)
{
  GTK_WIDGET_CLASS (klass)->snapshot = snapshot;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
desktop_bar_init (DesktopBar *self)
{
  gtk_widget_set_size_request (GTK_WIDGET (self), THICKNESS, THICKNESS);
  gtk_widget_set_valign (GTK_WIDGET (self), GTK_ALIGN_CENTER);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
}
