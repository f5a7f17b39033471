/* SPDX-License-Identifier: Apache-2.0 */
#include "capture.h"

static JsonNode *
find_child (JsonNode *node, const char *key)
{
  guint64 index = 0;

  if (JSON_NODE_HOLDS_OBJECT (node))
    return json_object_get_member (json_node_get_object (node), key);
  if (!JSON_NODE_HOLDS_ARRAY (node) ||
      !g_ascii_string_to_unsigned (key, 10, 0, G_MAXUINT, &index, NULL))
    return NULL;

  JsonArray *array = json_node_get_array (node);
  return index < json_array_get_length (array) ? json_array_get_element (array, index) : NULL;
}

JsonNode *
ascend_json_find (JsonObject *object, const char *path)
{
  g_auto (GStrv) keys = g_strsplit (path, ".", -1);
  JsonNode *node = object != NULL ? json_object_get_member (object, keys[0]) : NULL;

  for (gsize i = 1; node != NULL && keys[i] != NULL; i++)
    node = find_child (node, keys[i]);
  return node;
}

const char *
ascend_json_get_text (JsonObject *object, const char *path)
{
  JsonNode *node = ascend_json_find (object, path);

  return node != NULL && json_node_get_value_type (node) == G_TYPE_STRING
             ? json_node_get_string (node)
             : NULL;
}

gboolean
ascend_json_get_decimal (JsonObject *object, const char *path, int shift, gint64 *value)
{
  JsonNode *node = ascend_json_find (object, path);
  g_autoptr (GString) text = g_string_new (NULL);

  if (node == NULL)
    return FALSE;
  if (json_node_get_value_type (node) == G_TYPE_STRING)
    g_string_append (text, json_node_get_string (node));
  else if (json_node_get_value_type (node) == G_TYPE_INT64)
    profpipe_append_integer (text, json_node_get_int (node));
  else if (json_node_get_value_type (node) == G_TYPE_DOUBLE)
    profpipe_append_double (text, json_node_get_double (node));
  return profpipe_parse_decimal (text->str, -1, shift, value);
}

JsonObject *
ascend_json_read (ProfpipeContext *context, const char *folder, const char *name, gboolean report)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GError) error = NULL;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return NULL;

  g_autoptr (JsonNode) root = profpipe_context_read_json (context, path, &error);
  if (root != NULL && JSON_NODE_HOLDS_OBJECT (root))
    return json_node_dup_object (root);
  if (root != NULL)
    g_set_error_literal (&error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT, "it holds no JSON object");
  if (report)
    ascend_tell_loss (context, path, error, "the file was not used");
  return NULL;
}
