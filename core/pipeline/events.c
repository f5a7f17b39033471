/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/events-private.h"

#include <math.h>
#include <string.h>

#include "pipeline/values-private.h"

void
profpipe_append_json_comma (GString *out)
{
  if (out->str[out->len - 1] != '{' && out->str[out->len - 1] != '[')
    g_string_append_c (out, ',');
}

void
profpipe_append_json_key (GString *out, const char *key)
{
  profpipe_append_json_comma (out);
  profpipe_append_json_string (out, key, -1);
  g_string_append_c (out, ':');
}

void
profpipe_append_json_pair (GString *out, const char *key, const char *text)
{
  profpipe_append_json_key (out, key);
  profpipe_append_json_string (out, text != NULL ? text : "", -1);
}

static void
append_member (JsonObject *object, const char *key, JsonNode *value, gpointer out)
{
  profpipe_append_json_key (out, key);
  profpipe_append_json_node (out, value);
}

static void
append_element (JsonArray *array, guint index, JsonNode *value, gpointer out)
{
  profpipe_append_json_comma (out);
  profpipe_append_json_node (out, value);
}

void
profpipe_append_json_node (GString *out, JsonNode *node)
{
  GType type = json_node_get_value_type (node);

  if (JSON_NODE_HOLDS_OBJECT (node) && json_node_get_object (node) != NULL) {
    json_object_foreach_member (json_node_get_object (node), append_member,
                                g_string_append_c (out, '{'));
    g_string_append_c (out, '}');
  } else if (JSON_NODE_HOLDS_ARRAY (node) && json_node_get_array (node) != NULL) {
    json_array_foreach_element (json_node_get_array (node), append_element,
                                g_string_append_c (out, '['));
    g_string_append_c (out, ']');
  } else if (type == G_TYPE_INT64) {
    profpipe_append_integer (out, json_node_get_int (node));
  } else if (type == G_TYPE_DOUBLE) {
    profpipe_append_double (out, json_node_get_double (node));
  } else if (type == G_TYPE_BOOLEAN) {
    g_string_append (out, json_node_get_boolean (node) ? "true" : "false");
  } else if (type == G_TYPE_STRING && json_node_get_string (node) != NULL) {
    profpipe_append_json_string (out, json_node_get_string (node), -1);
  } else {
    g_string_append (out, "null");
  }
}

static GString *
open_event (const char *event, const char *stage)
{
  GString *out = g_string_new ("{");

  profpipe_append_json_pair (out, "event", event);
  if (stage != NULL)
    profpipe_append_json_pair (out, "stage", stage);
  return out;
}

static char *
close_event (GString *out)
{
  return g_string_free (g_string_append_c (out, '}'), FALSE);
}

static void
append_rounded (GString *out, const char *key, double value)
{
  profpipe_append_json_key (out, key);
  profpipe_append_double (out, round (value * 1000) / 1000);
}

char *
profpipe_event_begin (const char *capture, const char *output, GPtrArray *records)
{
  GString *out = open_event ("begin", NULL);

  profpipe_append_json_pair (out, "capture", capture);
  profpipe_append_json_pair (out, "output", output);
  g_string_append (out, ",\"stages\":[");
  for (guint i = 0; i < records->len; i++) {
    profpipe_append_json_comma (out);
    profpipe_append_json_string (out, ((ProfpipeRecord *) records->pdata[i])->name, -1);
  }
  return close_event (g_string_append_c (out, ']'));
}

char *
profpipe_event_stage_begin (const char *stage, gboolean is_hook)
{
  GString *out = open_event ("stage-begin", stage);

  profpipe_append_json_pair (out, "kind", is_hook ? "hook" : "parser");
  return close_event (out);
}

char *
profpipe_event_progress (const char *stage, double fraction, gsize done, gsize total)
{
  GString *out = open_event ("progress", stage);

  append_rounded (out, "fraction", fraction);
  if (done > 0)
    g_string_append_printf (out, ",\"bytes\":%zu", done);
  if (total > 0)
    g_string_append_printf (out, ",\"total_bytes\":%zu", total);
  return close_event (out);
}

static void
append_report (GString *out, ProfpipeSeverity severity, const char *path, const char *text)
{
  profpipe_append_json_pair (out, "severity", profpipe_severity_name (severity));
  profpipe_append_json_pair (out, "file", path);
  profpipe_append_json_pair (out, "text", text);
}

char *
profpipe_event_report (const char *stage, ProfpipeSeverity severity, const char *path,
                       const char *text)
{
  GString *out = open_event ("report", stage);

  append_report (out, severity, path, text);
  return close_event (out);
}

static void
append_files (GString *out, const GArray *files)
{
  g_string_append (out, ",\"files\":[");
  for (guint i = 0; i < files->len; i++) {
    profpipe_append_json_comma (out);
    profpipe_append_json_string (out, g_array_index (files, ProfpipeFile, i).name, -1);
  }
  g_string_append (out, "],\"sizes\":[");
  for (guint i = 0; i < files->len; i++) {
    profpipe_append_json_comma (out);
    profpipe_append_integer (out, (gint64) g_array_index (files, ProfpipeFile, i).size);
  }
  g_string_append_c (out, ']');
}

static void
append_restorable (GString *out, ProfpipeRecord *record)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&record->lock);

  g_string_append (out, ",\"reports\":[");
  for (guint i = 0; i < record->reports->len; i++) {
    const ProfpipeReport *report = &g_array_index (record->reports, ProfpipeReport, i);

    profpipe_append_json_comma (out);
    append_report (g_string_append_c (out, '{'), report->severity, report->path, report->text);
    if (report->severity >= PROFPIPE_SEVERITY_GAP)
      profpipe_append_json_pair (out, "code", report->code);
    g_string_append_c (out, '}');
  }
  g_string_append (out, "],\"summary\":{");
  for (guint i = 0; i < record->members->len && profpipe_record_counts (record); i++) {
    const ProfpipeMember *member = &g_array_index (record->members, ProfpipeMember, i);

    profpipe_append_json_key (out, member->key);
    g_string_append (out, member->json);
  }
  g_string_append_c (out, '}');
}

char *
profpipe_event_stage_end (ProfpipeRecord *record, gboolean is_hook)
{
  GString *out = open_event ("stage-end", record->name);

  profpipe_append_json_pair (out, "kind", is_hook ? "hook" : "parser");
  profpipe_append_json_pair (out, "state", profpipe_state_name (record->state));
  append_rounded (out, "seconds", record->seconds);
  append_files (out, record->files);
  if (record->message != NULL)
    profpipe_append_json_pair (out, "message", record->message);
  /* A parser that did not fail is never restored, but run again. */
  if (is_hook || record->state == PROFPIPE_STATE_FAILED)
    append_restorable (out, record);
  return close_event (out);
}

char *
profpipe_event_end (ProfpipeExit status, const GError *error)
{
  GString *out = open_event ("end", NULL);

  g_string_append_printf (out, ",\"exit\":%d", status);
  if (error != NULL)
    profpipe_append_json_pair (out, "message", error->message);
  return close_event (out);
}

static JsonNode *
get_typed (JsonObject *object, const char *key, GType type)
{
  JsonNode *node = json_object_get_member (object, key);

  return node != NULL && json_node_get_value_type (node) == type ? node : NULL;
}

static JsonNode *
get_element (JsonObject *object, const char *key, guint index, GType type)
{
  JsonNode *list = get_typed (object, key, JSON_TYPE_ARRAY), *node;

  if (list == NULL || index >= json_array_get_length (json_node_get_array (list)))
    return NULL;
  node = json_array_get_element (json_node_get_array (list), index);
  return json_node_get_value_type (node) == type ? node : NULL;
}

static ProfpipeState
get_state (JsonObject *event)
{
  for (ProfpipeState state = PROFPIPE_STATE_DONE; state <= PROFPIPE_STATE_FAILED; state++)
    if (strcmp (profpipe_member_get_text (event, "state"), profpipe_state_name (state)) == 0)
      return state;
  return PROFPIPE_STATE_OPEN;
}

JsonObject *
profpipe_event_parse_stage_end (const char *event, ProfpipeState *state, GError **error)
{
  g_autoptr (JsonNode) root = json_from_string (event, NULL);

  if (root == NULL || !JSON_NODE_HOLDS_OBJECT (root) ||
      get_typed (json_node_get_object (root), "stage", G_TYPE_STRING) == NULL ||
      get_state (json_node_get_object (root)) == PROFPIPE_STATE_OPEN) {
    profpipe_refuse (error, "not a stage-end event with a stage and a state: %.200s", event);
    return NULL;
  }
  *state = get_state (json_node_get_object (root));
  return json_node_dup_object (root);
}

static void
restore_member (JsonObject *summary, const char *key, JsonNode *value, gpointer record)
{
  profpipe_record_set_member (record, key, value);
}

static void
restore_report (JsonObject *report, ProfpipeRecord *record)
{
  for (ProfpipeSeverity severity = 0; severity <= PROFPIPE_SEVERITY_DAMAGE; severity++)
    if (strcmp (profpipe_member_get_text (report, "severity"), profpipe_severity_name (severity)) ==
        0)
      profpipe_record_add_report (record, severity, profpipe_member_get_text (report, "code"),
                                  profpipe_member_get_text (report, "file"),
                                  profpipe_member_get_text (report, "text"));
}

void
profpipe_event_restore (JsonObject *event, ProfpipeRecord *record)
{
  g_autofree char *prefix = g_strconcat (record->name, ": ", NULL);
  const char *message = profpipe_member_get_text (event, "message");
  JsonNode *node;

  record->state = get_state (event);
  if (record->state != PROFPIPE_STATE_DONE)
    record->message = g_strconcat (g_str_has_prefix (message, prefix) ? "" : prefix, message, NULL);
  if ((node = get_typed (event, "seconds", G_TYPE_DOUBLE)) != NULL)
    record->seconds = json_node_get_double (node);
  if ((node = get_typed (event, "summary", JSON_TYPE_OBJECT)) != NULL)
    json_object_foreach_member (json_node_get_object (node), restore_member, record);
  for (guint i = 0; (node = get_element (event, "reports", i, JSON_TYPE_OBJECT)) != NULL; i++)
    restore_report (json_node_get_object (node), record);
  for (guint i = 0; (node = get_element (event, "files", i, G_TYPE_STRING)) != NULL; i++) {
    JsonNode *size = get_element (event, "sizes", i, G_TYPE_INT64);

    profpipe_files_add (record->files, json_node_get_string (node),
                        size != NULL ? json_node_get_int (size) : 0);
  }
}
