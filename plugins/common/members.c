/* SPDX-License-Identifier: Apache-2.0 */
#include "members.h"

#include <math.h>

/* Keeps summary.json small when names are whole template instantiations. */
#define MAX_TEXT_CHARACTERS 2000

JsonNode *
node_get_member (JsonNode *node, const char *key)
{
  JsonObject *object = node_as_object (node);

  return object != NULL ? json_object_get_member (object, key) : NULL;
}

guint
node_get_length (JsonNode *node)
{
  return node != NULL && JSON_NODE_HOLDS_ARRAY (node)
             ? json_array_get_length (json_node_get_array (node))
             : 0;
}

JsonNode *
node_get_element (JsonNode *node, guint position)
{
  return position < node_get_length (node)
             ? json_array_get_element (json_node_get_array (node), position)
             : NULL;
}

JsonObject *
member_add_object (JsonObject *parent, const char *key)
{
  JsonObject *child = json_object_new ();

  json_object_set_object_member (parent, key, child);
  return child;
}

JsonArray *
member_add_array (JsonObject *parent, const char *key)
{
  JsonArray *child = json_array_new ();

  json_object_set_array_member (parent, key, child);
  return child;
}

JsonObject *
member_append_object (JsonArray *parent)
{
  JsonObject *child = json_object_new ();

  json_array_add_object_element (parent, child);
  return child;
}

void
member_set_ratio (JsonObject *object, const char *key, double dividend, double divisor)
{
  if (divisor > 0)
    json_object_set_double_member (object, key, round (dividend / divisor * 1e4) / 1e4);
  else
    json_object_set_null_member (object, key);
}

void
member_set_text (JsonObject *object, const char *key, const char *text)
{
  if (text == NULL || *text == '\0')
    return;

  g_autofree char *start = NULL;
  if (g_utf8_strlen (text, -1) > MAX_TEXT_CHARACTERS)
    text = start = g_utf8_substring (text, 0, MAX_TEXT_CHARACTERS);
  json_object_set_string_member (object, key, text);
}

void
member_publish_all (ProfpipeContext *context, JsonObject *members)
{
  g_autoptr (GList) keys = json_object_get_members (members);

  for (GList *key = keys; key != NULL; key = key->next)
    profpipe_context_set_summary (context, key->data, json_object_get_member (members, key->data));
}
