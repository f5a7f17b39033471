/* SPDX-License-Identifier: Apache-2.0 */
/* The members `findings` and `not_analysed` of summary.json. */
#include "pipeline/summary-private.h"

#include <math.h>

#include "model/findings-private.h"
#include "pipeline/events-private.h"

#define FINDINGS "findings"
#define NOT_ANALYSED "not_analysed"

gboolean
profpipe_summary_is_merged (const char *key)
{
  return g_str_equal (key, FINDINGS) || g_str_equal (key, NOT_ANALYSED);
}

static ProfpipeFinding *
read_finding (JsonObject *entry)
{
  ProfpipeFinding *finding = profpipe_finding_new (
      profpipe_member_get_text (entry, "id"),
      profpipe_member_get_integer (entry, "recoverable_ns", 0),
      profpipe_member_get_text (entry, "title"), profpipe_member_get_text (entry, "advice"));
  JsonObject *evidence = profpipe_member_get_object (entry, "evidence");
  g_autoptr (GList) keys = evidence != NULL ? json_object_get_members (evidence) : NULL;
  double whole = (double) finding->recoverable / profpipe_member_get_real (entry, "share", 0);

  if (whole > 0 && whole < (double) PROFPIPE_TIME_LIMIT)
    profpipe_finding_set_whole (finding, llround (whole));
  for (GList *key = keys; key != NULL; key = key->next) {
    JsonNode *value = json_object_get_member (evidence, key->data);
    GType type = json_node_get_value_type (value);
    g_autofree char *text = json_to_string (value, FALSE);

    if (type == G_TYPE_INT64)
      profpipe_finding_set_integer (finding, key->data, json_node_get_int (value));
    else if (type == G_TYPE_DOUBLE)
      profpipe_finding_set_real (finding, key->data, json_node_get_double (value));
    else
      profpipe_finding_set_text (finding, key->data,
                                 type == G_TYPE_STRING ? json_node_get_string (value) : text);
  }
  return finding;
}

ProfpipeFindings *
profpipe_summary_read_findings (const char *key, JsonNode *value, GError **error)
{
  g_autoptr (ProfpipeFindings) findings = profpipe_findings_new ();
  JsonArray *array =
      value != NULL && JSON_NODE_HOLDS_ARRAY (value) ? json_node_get_array (value) : NULL;
  guint n_read = 0;

  for (; array != NULL && n_read < json_array_get_length (array); n_read++) {
    JsonNode *element = json_array_get_element (array, n_read);

    if (!JSON_NODE_HOLDS_OBJECT (element))
      break;

    JsonObject *entry = json_node_get_object (element);
    if (g_str_equal (key, NOT_ANALYSED)) {
      profpipe_findings_skip (findings, profpipe_member_get_text (entry, "analysis"),
                              profpipe_member_get_text (entry, "reason"));
      continue;
    }

    g_autoptr (ProfpipeFinding) finding = read_finding (entry);
    profpipe_findings_add (findings, finding);
  }
  if (array == NULL || n_read < json_array_get_length (array)) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED,
                 "it sets '%s' of summary.json to something that is no list of objects", key);
    return NULL;
  }
  return profpipe_findings_seal (findings, error) ? g_steal_pointer (&findings) : NULL;
}

static void
gather_parts (ProfpipeRecord *record, GPtrArray *parts)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&record->lock);

  for (guint i = 0; i < record->products->len; i++) {
    const ProfpipeProduct *product = &g_array_index (record->products, ProfpipeProduct, i);

    if (g_str_equal (product->name, PROFPIPE_PRODUCT_FINDINGS))
      g_ptr_array_add (parts, g_object_ref (product->object));
  }
  for (guint i = 0; i < record->members->len; i++) {
    const ProfpipeMember *member = &g_array_index (record->members, ProfpipeMember, i);

    if (!profpipe_summary_is_merged (member->key))
      continue;

    g_autoptr (JsonNode) value = json_from_string (member->json, NULL);
    ProfpipeFindings *part = profpipe_summary_read_findings (member->key, value, NULL);
    if (part != NULL)
      g_ptr_array_add (parts, part);
  }
}

static void
append_integer (GString *out, const char *key, gint64 value)
{
  profpipe_append_json_key (out, key);
  profpipe_append_integer (out, value);
}

static void
append_evidence (GString *out, ProfpipeFinding *finding)
{
  ProfpipeDevice *device = finding->device;
  gint64 start = 0, end = 0;

  if (device != NULL)
    append_integer (out, "device", profpipe_device_get_number (device));
  if (device != NULL && profpipe_device_get_rank (device) >= 0)
    append_integer (out, "device_rank", profpipe_device_get_rank (device));
  if (device != NULL && *profpipe_device_get_node (device) != '\0')
    profpipe_append_json_pair (out, "node", profpipe_device_get_node (device));
  if (profpipe_finding_get_place (finding, &start, &end)) {
    append_integer (out, "start_ns", start);
    append_integer (out, "end_ns", end);
  }
  for (guint i = 0; i < finding->evidence->len; i++) {
    const ProfpipeEvidence *evidence = &g_array_index (finding->evidence, ProfpipeEvidence, i);
    g_autoptr (JsonNode) value = json_gvariant_serialize (evidence->value);

    profpipe_append_json_key (out, evidence->key);
    profpipe_append_json_node (out, value);
  }
}

static void
append_finding (GString *out, ProfpipeFinding *finding)
{
  g_autofree char *title = profpipe_finding_dup_title (finding);

  profpipe_append_json_comma (out);
  profpipe_append_json_pair (g_string_append_c (out, '{'), "id", finding->id);
  append_integer (out, "recoverable_ns", finding->recoverable);
  profpipe_append_json_key (out, "share");
  profpipe_append_double (out, round (profpipe_finding_get_share (finding) * 1e4) / 1e4);
  profpipe_append_json_pair (out, "title", title);
  profpipe_append_json_pair (out, "advice", finding->advice);
  append_evidence (g_string_append (out, ",\"evidence\":{"), finding);
  g_string_append (out, "}}");
}

void
profpipe_summary_append_findings (GString *out, GPtrArray *records)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < records->len; i++)
    if (profpipe_record_counts (records->pdata[i]))
      gather_parts (records->pdata[i], parts);
  if (parts->len == 0)
    return;

  g_autoptr (ProfpipeFindings) merged = profpipe_findings_merge (parts);
  g_string_append (out, ",\"" FINDINGS "\":[");
  for (guint i = 0; i < merged->list->len; i++)
    append_finding (out, merged->list->pdata[i]);
  g_string_append (out, "],\"" NOT_ANALYSED "\":[");
  for (guint i = 0; i < merged->skipped->len; i += 2) {
    profpipe_append_json_comma (out);
    profpipe_append_json_pair (g_string_append_c (out, '{'), "analysis", merged->skipped->pdata[i]);
    profpipe_append_json_pair (out, "reason", merged->skipped->pdata[i + 1]);
    g_string_append_c (out, '}');
  }
  g_string_append_c (out, ']');
}
