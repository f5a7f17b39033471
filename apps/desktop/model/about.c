/* SPDX-License-Identifier: Apache-2.0 */
#include "place.h"

GVariant *
about_new (const char *first_key, ...)
{
  GVariantBuilder about = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);
  va_list pairs;

  va_start (pairs, first_key);
  for (const char *key = first_key; key != NULL; key = va_arg (pairs, const char *)) {
    gint64 value = va_arg (pairs, gint64);

    if (value != G_MININT64)
      g_variant_builder_add (&about, "{sv}", key, g_variant_new_int64 (value));
  }
  va_end (pairs);
  return g_variant_builder_end (&about);
}

static void
add_text (GVariantBuilder *about, const char *key, const char *text)
{
  g_variant_builder_add (about, "{sv}", key,
                         g_variant_new_take_string (g_utf8_make_valid (text, -1)));
}

static void
add_member (JsonObject *object, const char *key, JsonNode *value, gpointer about)
{
  if (!g_utf8_validate (key, -1, NULL))
    return;
  if (json_node_get_value_type (value) == G_TYPE_STRING)
    add_text (about, key, json_node_get_string (value));
  else if (json_node_get_value_type (value) == G_TYPE_INT64)
    g_variant_builder_add (about, "{sv}", key, g_variant_new_int64 (json_node_get_int (value)));
}

GVariant *
about_new_finding (JsonObject *finding)
{
  GVariantBuilder about = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);
  JsonObject *evidence = profpipe_member_get_object (finding, "evidence");

  add_text (&about, "finding", profpipe_member_get_text (finding, "id"));
  if (evidence != NULL)
    json_object_foreach_member (evidence, add_member, &about);
  return g_variant_builder_end (&about);
}

gint64
about_get (GVariant *about, const char *key, gint64 fallback)
{
  g_variant_lookup (about, key, "x", &fallback);
  return fallback;
}

const char *
about_get_text (GVariant *about, const char *key)
{
  const char *text = NULL;

  g_variant_lookup (about, key, "&s", &text);
  return text;
}

GVariant *
about_add_device (GVariant *about, JsonObject *device)
{
  if (device == NULL)
    return about;

  g_autoptr (GVariant) taken = g_variant_ref_sink (about);
  g_autofree char *node = g_utf8_make_valid (profpipe_member_get_text (device, "node"), -1);
  GVariantBuilder all = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);

  /* A dictionary would lose the order, in which the texts are tried as names. */
  for (gsize i = 0; i < g_variant_n_children (taken); i++) {
    g_autoptr (GVariant) entry = g_variant_get_child_value (taken, i);

    g_variant_builder_add_value (&all, entry);
  }
  g_variant_builder_add (&all, "{sv}", "device",
                         g_variant_new_int64 (profpipe_member_get_integer (device, "id", -1)));
  g_variant_builder_add (&all, "{sv}", "device_rank",
                         g_variant_new_int64 (profpipe_member_get_integer (device, "rank", -1)));
  g_variant_builder_add (&all, "{sv}", "node", g_variant_new_string (node));
  return g_variant_builder_end (&all);
}
