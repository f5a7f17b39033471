/* SPDX-License-Identifier: Apache-2.0 */
#include "members.h"

static JsonNode *
find (JsonObject *object, const char *name, GType type)
{
  JsonNode *node = object != NULL ? json_object_get_member (object, name) : NULL;

  return node != NULL && json_node_get_value_type (node) == type ? node : NULL;
}

const char *
member_text (JsonObject *object, const char *name)
{
  JsonNode *node = find (object, name, G_TYPE_STRING);

  return node != NULL ? json_node_get_string (node) : "";
}

gint64
member_integer (JsonObject *object, const char *name, gint64 fallback)
{
  JsonNode *node = find (object, name, G_TYPE_INT64);

  return node != NULL ? json_node_get_int (node) : fallback;
}

double
member_real (JsonObject *object, const char *name)
{
  JsonNode *node = find (object, name, G_TYPE_DOUBLE);

  return node != NULL ? json_node_get_double (node) : (double) member_integer (object, name, 0);
}

JsonObject *
member_object (JsonObject *object, const char *name)
{
  JsonNode *node = find (object, name, JSON_TYPE_OBJECT);

  return node != NULL ? json_node_get_object (node) : NULL;
}

guint
member_length (JsonObject *object, const char *name)
{
  JsonNode *node = find (object, name, JSON_TYPE_ARRAY);

  return node != NULL ? json_array_get_length (json_node_get_array (node)) : 0;
}

static GPtrArray *
list (JsonObject *object, const char *name, GType type)
{
  JsonNode *node = find (object, name, JSON_TYPE_ARRAY);
  JsonArray *array = node != NULL ? json_node_get_array (node) : NULL;
  GPtrArray *items = g_ptr_array_new ();

  for (guint i = 0; array != NULL && i < json_array_get_length (array); i++) {
    JsonNode *element = json_array_get_element (array, i);

    if (json_node_get_value_type (element) == type)
      g_ptr_array_add (items, type == G_TYPE_STRING ? (gpointer) json_node_get_string (element)
                                                    : json_node_get_object (element));
  }
  return items;
}

GPtrArray *
member_list_objects (JsonObject *object, const char *name)
{
  return list (object, name, JSON_TYPE_OBJECT);
}

GPtrArray *
member_list_texts (JsonObject *object, const char *name)
{
  return list (object, name, G_TYPE_STRING);
}
