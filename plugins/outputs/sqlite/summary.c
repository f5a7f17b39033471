/* SPDX-License-Identifier: Apache-2.0 */
/* The tables that restate summary.json. A list's table has a column for each member it keeps. */
#include "database.h"

static void
add_json (Inserter *inserter, JsonNode *node)
{
  g_autoptr (GString) text = g_string_new (NULL);

  profpipe_append_json_node (text, node);
  inserter_add_text (inserter, text->str, (gssize) text->len);
}

static void
add_value (Inserter *inserter, JsonNode *node)
{
  GType type = node != NULL ? json_node_get_value_type (node) : G_TYPE_INVALID;

  if (type == G_TYPE_INVALID)
    inserter_add_null (inserter);
  else if (type == G_TYPE_INT64 || type == G_TYPE_BOOLEAN)
    inserter_add_integer (inserter, json_node_get_int (node));
  else if (type == G_TYPE_DOUBLE)
    inserter_add_real (inserter, json_node_get_double (node));
  else if (type == G_TYPE_STRING)
    inserter_add_text (inserter, json_node_get_string (node), -1);
  else
    add_json (inserter, node);
}

static void
add_list (Database *self, JsonObject *summary, const char *name)
{
  JsonNode *list = json_object_get_member (summary, name);
  g_autofree char *sql = g_strconcat ("SELECT * FROM ", name, NULL);
  g_autoptr (Inserter) inserter = inserter_new (self, name);
  sqlite3_stmt *columns = NULL;

  if (list == NULL || !JSON_NODE_HOLDS_ARRAY (list) || self->error != NULL ||
      !database_check (self, sqlite3_prepare_v2 (self->connection, sql, -1, &columns, NULL))) {
    sqlite3_finalize (columns);
    return;
  }
  for (guint i = 0; i < json_array_get_length (json_node_get_array (list)); i++) {
    JsonNode *entry = json_array_get_element (json_node_get_array (list), i);

    for (int j = 0; j < sqlite3_column_count (columns) && JSON_NODE_HOLDS_OBJECT (entry); j++) {
      const char *key = sqlite3_column_name (columns, j);

      if (g_str_equal (key, "position"))
        inserter_add_integer (inserter, i + 1);
      else
        add_value (inserter, json_object_get_member (json_node_get_object (entry), key));
    }
  }
  sqlite3_finalize (columns);
}

static void
add_member (JsonObject *summary, const char *key, JsonNode *value, gpointer inserter)
{
  /* The run is not over, so its list of stages would be only a part. */
  if (g_str_equal (key, "stages"))
    return;
  inserter_add_text (inserter, key, -1);
  add_json (inserter, value);
}

void
database_add_summary (Database *self)
{
  static const char *const lists[] = { "steps", "devices", "findings", "health" };
  g_autoptr (JsonNode) root = profpipe_context_dup_summary (self->context);
  g_autoptr (Inserter) members = inserter_new (self, "summary");

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    add_list (self, json_node_get_object (root), lists[i]);
  json_object_foreach_member (json_node_get_object (root), add_member, members);
}
