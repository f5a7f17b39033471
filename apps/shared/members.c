/* SPDX-License-Identifier: Apache-2.0 */
#include "members.h"

guint
member_length (JsonObject *object, const char *name)
{
  JsonArray *array = profpipe_member_get_array (object, name);

  return array != NULL ? json_array_get_length (array) : 0;
}

static GPtrArray *
list (JsonObject *object, const char *name, GType type)
{
  JsonArray *array = profpipe_member_get_array (object, name);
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
