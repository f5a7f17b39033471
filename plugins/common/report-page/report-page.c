/* SPDX-License-Identifier: Apache-2.0 */
#include "report-page.h"

#include "page-files.h"

#include <string.h>

#define SHARED_FOLDER "/profpipe/page"
#define MOST_EXACT ((gint64) 1 << 53)
#define MOST_TITLE_BYTES 400

typedef struct {
  GString *out;
  gint64 origin;
  gsize end; /* the length of `out` at which an attempt is given up */
  gsize most_text, most_items;
  gboolean whole;
} Walk;

void
report_page_append_text (GString *out, const char *text, gsize most_bytes)
{
  gsize end = out->len + most_bytes;

  g_string_append_c (out, '"');
  while (*text != '\0' && out->len <= end) {
    gunichar letter = g_utf8_get_char_validated (text, -1);
    gboolean valid = letter <= 0x10ffff;
    /* With no '<', the data can neither end its element nor begin a comment. */
    if (letter < ' ' || letter == '<')
      g_string_append_printf (out, "\\u%04x", letter);
    else if (letter == '"' || letter == '\\')
      g_string_append_c (g_string_append_c (out, '\\'), *text);
    else
      g_string_append_unichar (out, valid ? letter : 0xfffd);
    text = valid ? g_utf8_next_char (text) : text + 1;
  }
  g_string_append (out, *text != '\0' ? "…\"" : "\"");
}

static void
append_integer (const Walk *walk, const char *key, gint64 value)
{
  static const char *const moments[] = { "start_ns", "end_ns", "time_ns", "peak_time_ns", NULL };
  gint64 offset = 0;

  if (g_strv_contains (moments, key) && !__builtin_sub_overflow (value, walk->origin, &offset))
    value = offset;
  if (value > MOST_EXACT || value < -MOST_EXACT)
    g_string_append_printf (walk->out, "\"%" G_GINT64_FORMAT "\"", value);
  else
    profpipe_append_integer (walk->out, value);
}

static void append_value (Walk *walk, const char *key, JsonNode *node);

static void
append_array (Walk *walk, JsonArray *array)
{
  guint length = MIN (json_array_get_length (array), walk->most_items);

  walk->whole &= length == json_array_get_length (array);
  g_string_append_c (walk->out, '[');
  for (guint i = 0; i < length && walk->out->len < walk->end; i++) {
    g_string_append (walk->out, i > 0 ? "," : "");
    append_value (walk, "", json_array_get_element (array, i));
  }
  g_string_append_c (walk->out, ']');
}

static void
append_object (Walk *walk, JsonObject *object)
{
  g_autoptr (GList) keys = json_object_get_members (object);

  g_string_append_c (walk->out, '{');
  for (const GList *key = keys; key != NULL && walk->out->len < walk->end; key = key->next) {
    g_string_append (walk->out, key != keys ? "," : "");
    report_page_append_text (walk->out, key->data, walk->most_text);
    g_string_append_c (walk->out, ':');
    append_value (walk, key->data, json_object_get_member (object, key->data));
  }
  g_string_append_c (walk->out, '}');
}

static void
append_value (Walk *walk, const char *key, JsonNode *node)
{
  GType type = JSON_NODE_HOLDS_VALUE (node) ? json_node_get_value_type (node) : G_TYPE_NONE;

  if (JSON_NODE_HOLDS_OBJECT (node))
    append_object (walk, json_node_get_object (node));
  else if (JSON_NODE_HOLDS_ARRAY (node))
    append_array (walk, json_node_get_array (node));
  else if (type == G_TYPE_STRING)
    report_page_append_text (walk->out, json_node_get_string (node), walk->most_text);
  else if (type == G_TYPE_INT64)
    append_integer (walk, key, json_node_get_int (node));
  else if (type == G_TYPE_DOUBLE)
    profpipe_append_double (walk->out, json_node_get_double (node));
  else if (type == G_TYPE_BOOLEAN)
    g_string_append (walk->out, json_node_get_boolean (node) ? "true" : "false");
  else
    g_string_append (walk->out, "null");
}

gboolean
report_page_append_node (GString *out, JsonNode *node, gint64 origin, gsize most_bytes)
{
  static const gsize limits[][2] = {
    { 2400, G_MAXUINT }, { 600, G_MAXUINT }, { 600, 1000 }, { 300, 300 }, { 200, 50 }, { 100, 0 },
  };
  gsize start = out->len;

  for (gsize i = 0; i < G_N_ELEMENTS (limits); i++) {
    Walk walk = { out, origin, start + most_bytes, limits[i][0], limits[i][1], TRUE };
    g_string_truncate (out, start);
    append_value (&walk, "", node);
    if (out->len < walk.end)
      return walk.whole;
  }
  return FALSE;
}

static void
append_files (GString *out, GResource *resource, const char *folder, const char *const *names,
              const char *suffix)
{
  for (; *names != NULL; names++) {
    if (!g_str_has_suffix (*names, suffix))
      continue;

    g_autofree char *path = g_strconcat (folder, "/", *names, NULL);
    g_autoptr (GBytes) bytes = g_resource_lookup_data (resource, path, 0, NULL);
    g_return_if_fail (bytes != NULL);
    g_string_append (out, g_bytes_get_data (bytes, NULL));
  }
}

static void
append_title (GString *out, const char *title)
{
  g_autofree char *valid = g_utf8_make_valid (title, (gssize) strnlen (title, MOST_TITLE_BYTES));
  g_autofree char *escaped = g_markup_escape_text (valid, -1);

  g_string_append (out, escaped);
}

void
report_page_write (ProfpipeOutput *output, const char *title, const char *data, GResource *resource,
                   const char *folder, const char *const *names)
{
  static const char *const shared[] = { "page.html",   "page.css",    "page.js",
                                        "address.js",  "widgets.js",  "table.js",
                                        "findings.js", "viewport.js", NULL };
  g_autoptr (GString) template = g_string_new (NULL);
  g_autoptr (GString) page = g_string_new (NULL);

  append_files (template, page_files_get_resource (), SHARED_FOLDER, shared, ".html");

  /* The template is cut up first, so that a mark in the user's text is never taken for one. Every
   * second piece is the name of a mark: the title, the data, or the ending of some files. */
  g_auto (GStrv) pieces = g_strsplit (template->str, "@@", -1);
  for (guint i = 0; pieces[i] != NULL; i++) {
    if (i % 2 == 0) {
      g_string_append (page, pieces[i]);
    } else if (g_str_equal (pieces[i], "title")) {
      append_title (page, title);
    } else if (g_str_equal (pieces[i], "data")) {
      profpipe_output_print (output, page->str);
      profpipe_output_print (output, data);
      g_string_truncate (page, 0);
    } else {
      append_files (page, page_files_get_resource (), SHARED_FOLDER, shared, pieces[i]);
      append_files (page, resource, folder, names, pieces[i]);
    }
  }
  profpipe_output_print (output, page->str);
}
