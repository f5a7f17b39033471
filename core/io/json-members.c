/* SPDX-License-Identifier: Apache-2.0 */

/* Members of a tree that anyone may have written. */

#include <profpipe/profpipe.h>

static JsonNode *
find (JsonObject *object, const char *name, GType type)
{
  g_return_val_if_fail (name != NULL, NULL);

  JsonNode *node = object != NULL ? json_object_get_member (object, name) : NULL;
  return node != NULL && json_node_get_value_type (node) == type ? node : NULL;
}

const char *
profpipe_member_get_text (JsonObject *object, const char *name)
{
  JsonNode *node = find (object, name, G_TYPE_STRING);
  return node != NULL ? json_node_get_string (node) : "";
}

gint64
profpipe_member_get_integer (JsonObject *object, const char *name, gint64 fallback)
{
  JsonNode *node = find (object, name, G_TYPE_INT64);
  return node != NULL ? json_node_get_int (node) : fallback;
}

double
profpipe_member_get_real (JsonObject *object, const char *name, double fallback)
{
  JsonNode *node = find (object, name, G_TYPE_DOUBLE);

  if (node == NULL)
    node = find (object, name, G_TYPE_INT64);
  return node != NULL ? json_node_get_double (node) : fallback;
}

JsonObject *
profpipe_member_get_object (JsonObject *object, const char *name)
{
  JsonNode *node = find (object, name, JSON_TYPE_OBJECT);
  return node != NULL ? json_node_get_object (node) : NULL;
}

JsonArray *
profpipe_member_get_array (JsonObject *object, const char *name)
{
  JsonNode *node = find (object, name, JSON_TYPE_ARRAY);
  return node != NULL ? json_node_get_array (node) : NULL;
}
