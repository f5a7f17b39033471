/* SPDX-License-Identifier: Apache-2.0 */
/* Reads the JSON files that describe the operators. */
#include "minddata.h"
#include "rounding.h"

/* Real pipelines have a few dozen. The rules look at every input of each, which is quadratic. */
#define MAX_OPERATORS 4096

G_GNUC_PRINTF (2, 3)
static gboolean
refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
                     g_error_new_valist (PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT, format, arguments));
  va_end (arguments);
  return FALSE;
}

static JsonObject *
as_object (JsonNode *node)
{
  return node != NULL && JSON_NODE_HOLDS_OBJECT (node) ? json_node_get_object (node) : NULL;
}

static JsonArray *
find_array (JsonObject *object, const char *path)
{
  JsonNode *node = ascend_json_find (object, path);

  return node != NULL && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
}

static gboolean
is_number (JsonNode *node)
{
  GType type = json_node_get_value_type (node);

  return type == G_TYPE_INT64 || type == G_TYPE_DOUBLE;
}

static gboolean
read_integers (JsonArray *array, GArray *numbers)
{
  for (guint i = 0; array != NULL && i < json_array_get_length (array); i++) {
    JsonNode *node = json_array_get_element (array, i);
    if (json_node_get_value_type (node) != G_TYPE_INT64)
      return FALSE;
    gint64 number = json_node_get_int (node);
    g_array_append_val (numbers, number);
  }
  return array != NULL;
}

static gboolean
check_count (JsonArray *entries, const char *key, GError **error)
{
  if (entries == NULL || json_array_get_length (entries) == 0)
    return refuse (error, "\"%s\" is missing or lists no operator", key);
  if (json_array_get_length (entries) <= MAX_OPERATORS)
    return TRUE;
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_LIMIT,
               "\"%s\" is past the limit of %d operators", key, MAX_OPERATORS);
  return FALSE;
}

static void
measure_queue (MinddataOperator *op)
{
  double sum = 0;
  double n_empty = 0;

  for (guint i = 0; i < op->fills->len; i++) {
    sum += (double) g_array_index (op->fills, gint64, i);
    n_empty += g_array_index (op->fills, gint64, i) == 0;
  }
  op->mean_fill = sum / op->fills->len;
  op->fill_percent =
      round_as_python (100 * round_as_python (op->mean_fill, 2) / (double) op->capacity, 2);
  op->empty_percent = round_as_python (100 * n_empty / op->fills->len, 2);
}

static gboolean
read_queue (MinddataOperator *op, JsonObject *queue, GError **error)
{
  if (queue == NULL || json_object_get_size (queue) == 0)
    return TRUE;

  op->fills = g_array_new (FALSE, FALSE, sizeof (gint64));
  if (!read_integers (find_array (queue, "size"), op->fills))
    return refuse (error, "the queue of %s has no \"size\" that lists whole numbers", op->label);
  if (!ascend_json_get_decimal (queue, "length", 0, &op->capacity) || op->capacity <= 0)
    return refuse (error, "the queue of %s has no \"length\" above 0", op->label);
  if (op->fills->len > 0)
    measure_queue (op);
  return TRUE;
}

static gboolean
read_operator (MinddataProfile *self, JsonObject *entry, GError **error)
{
  const char *type = ascend_json_get_text (entry, "op_type");
  JsonNode *children = ascend_json_find (entry, "children");
  gint64 id = 0;

  if (type == NULL || !ascend_json_get_decimal (entry, "op_id", 0, &id))
    return refuse (error, "entry %u of \"op_info\" lacks \"op_id\" or \"op_type\"",
                   self->operators->len + 1);

  MinddataOperator *op = minddata_profile_add (self, id, type);
  if (!ascend_json_get_decimal (entry, "num_workers", 0, &op->workers))
    op->workers = MINDDATA_UNKNOWN;
  if (children != NULL && !JSON_NODE_HOLDS_NULL (children) &&
      !read_integers (find_array (entry, "children"), op->child_ids))
    return refuse (error, "the \"children\" of %s are not a list of ids", op->label);
  return read_queue (op, as_object (ascend_json_find (entry, "metrics.output_queue")), error);
}

gboolean
minddata_read_pipeline (MinddataProfile *self, JsonNode *root, GError **error)
{
  JsonArray *entries = find_array (as_object (root), "op_info");

  if (!check_count (entries, "op_info", error))
    return FALSE;
  if (!ascend_json_get_decimal (as_object (root), "sampling_interval", 0, &self->sampling_interval))
    return refuse (error, "\"sampling_interval\" is missing or is not a number");
  for (guint i = 0; i < json_array_get_length (entries); i++)
    if (!read_operator (self, as_object (json_array_get_element (entries, i)), error))
      return FALSE;
  return minddata_profile_link (self, error);
}

/* The mean of user plus system time, in percent of one core. */
static gboolean
measure_cpu (JsonObject *entry, double *percent)
{
  JsonArray *user = find_array (entry, "metrics.user_utilization");
  JsonArray *system = find_array (entry, "metrics.sys_utilization");
  double sum = 0;

  if (user == NULL || system == NULL)
    return FALSE;
  guint n_samples = MIN (json_array_get_length (user), json_array_get_length (system));
  for (guint i = 0; i < n_samples; i++) {
    if (!is_number (json_array_get_element (user, i)) ||
        !is_number (json_array_get_element (system, i)))
      return FALSE;
    sum += json_array_get_double_element (user, i) + json_array_get_double_element (system, i);
  }
  *percent = n_samples > 0 ? round_as_python (sum / n_samples, 2) : 0;
  return TRUE;
}

gboolean
minddata_read_cpu (MinddataProfile *self, JsonNode *root, GError **error)
{
  JsonArray *entries = find_array (as_object (root), "op_info");
  guint n_listed = 0;

  if (!check_count (entries, "op_info", error))
    return FALSE;
  for (guint i = 0; i < json_array_get_length (entries); i++) {
    JsonObject *entry = as_object (json_array_get_element (entries, i));
    gint64 id = 0;
    double percent = 0;

    if (!ascend_json_get_decimal (entry, "op_id", 0, &id))
      return refuse (error, "entry %u of \"op_info\" lacks \"op_id\"", i + 1);
    if (id == -1)
      continue;
    if (!measure_cpu (entry, &percent))
      return refuse (error, "entry %u of \"op_info\" lacks its lists of numbers", i + 1);
    MinddataOperator *op = minddata_profile_find (self, id);
    if (op != NULL)
      op->cpu_percent = percent;
    n_listed++;
  }

  self->cpu = n_listed == self->operators->len ? MINDDATA_CPU_COMPLETE : MINDDATA_CPU_MISMATCHED;
  for (guint i = 0; self->cpu == MINDDATA_CPU_COMPLETE && i < self->operators->len; i++) {
    MinddataOperator *op = self->operators->pdata[i];
    if (op->workers > 0 && op->cpu_percent >= 0)
      op->cpu_per_worker = round_as_python (op->cpu_percent / (double) op->workers, 2);
  }
  return TRUE;
}

static JsonNode *
find_item (JsonObject *summary, const char *key, guint index)
{
  JsonArray *list = find_array (summary, key);

  return list != NULL && index < json_array_get_length (list) ? json_array_get_element (list, index)
                                                              : NULL;
}

static double
find_figure (JsonObject *summary, const char *key, guint index)
{
  JsonNode *node = find_item (summary, key, index);

  return node != NULL && is_number (node) ? json_node_get_double (node) : MINDDATA_UNKNOWN;
}

gboolean
minddata_read_summary (MinddataProfile *self, JsonNode *root, GError **error)
{
  JsonObject *summary = as_object (root);
  JsonArray *ids = find_array (summary, "op_ids");

  if (!check_count (ids, "op_ids", error))
    return FALSE;
  for (guint i = 0; i < json_array_get_length (ids); i++) {
    JsonNode *id = json_array_get_element (ids, i);
    JsonNode *name = find_item (summary, "op_names", i);
    JsonNode *workers = find_item (summary, "num_workers", i);
    JsonNode *children = find_item (summary, "children_ids", i);

    if (json_node_get_value_type (id) != G_TYPE_INT64 || name == NULL ||
        json_node_get_value_type (name) != G_TYPE_STRING)
      return refuse (error, "operator %u lacks its id or its name", i + 1);
    MinddataOperator *op =
        minddata_profile_add (self, json_node_get_int (id), json_node_get_string (name));
    op->workers = workers != NULL && json_node_get_value_type (workers) == G_TYPE_INT64
                      ? json_node_get_int (workers)
                      : MINDDATA_UNKNOWN;
    op->fill_percent = find_figure (summary, "queue_utilization_pct", i);
    op->empty_percent = find_figure (summary, "queue_empty_freq_pct", i);
    op->cpu_per_worker = find_figure (summary, "avg_cpu_pct_per_worker", i);
    if (children != NULL && JSON_NODE_HOLDS_ARRAY (children))
      read_integers (json_node_get_array (children), op->child_ids);
  }
  return minddata_profile_link (self, error);
}
