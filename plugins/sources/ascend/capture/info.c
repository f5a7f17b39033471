/* SPDX-License-Identifier: Apache-2.0 */
/* What profiler_info records. Every key is optional: the versions differ, and a run may end early.
 */
#include "capture.h"

#include <string.h>

JsonNode *
ascend_capture_get_option (const AscendCapture *self, const char *name)
{
  const char *const places[] = { "profiler_parameters.", "config.common_config.",
                                 "config.experimental_config.", "profiling_options.", "" };

  for (gsize i = 0; i < G_N_ELEMENTS (places); i++) {
    g_autofree char *path = g_strconcat (places[i], name, NULL);
    JsonNode *node = ascend_json_find (self->info, path);
    if (node != NULL && !JSON_NODE_HOLDS_NULL (node))
      return node;
  }
  return NULL;
}

static const char *
get_word (const AscendCapture *self, const char *name)
{
  JsonNode *node = ascend_capture_get_option (self, name);

  return node != NULL && json_node_get_value_type (node) == G_TYPE_STRING
             ? json_node_get_string (node)
             : "";
}

gboolean
ascend_capture_get_switch (const AscendCapture *self, const char *name, gboolean fallback)
{
  JsonNode *node = ascend_capture_get_option (self, name);
  const char *word = get_word (self, name);

  if (node != NULL && json_node_get_value_type (node) == G_TYPE_BOOLEAN)
    return json_node_get_boolean (node);
  return g_str_equal (word, "on") || (fallback && !g_str_equal (word, "off"));
}

gboolean
ascend_capture_has_schedule (const AscendCapture *self, gboolean has_steps)
{
  return ascend_capture_get_switch (self, "is_set_schedule", has_steps) &&
         !g_str_equal (get_word (self, "jit_level"), "O2");
}

static gboolean
has_activity (const AscendCapture *self, const char *activity)
{
  JsonNode *node = ascend_capture_get_option (self, "activities");

  if (node == NULL || !JSON_NODE_HOLDS_ARRAY (node))
    return TRUE;

  g_autofree char *text = json_to_string (node, FALSE);
  return strstr (text, activity) != NULL;
}

static int
read_level (const AscendCapture *self)
{
  const char *word = get_word (self, self->framework == ASCEND_FRAMEWORK_TORCH ? "_profiler_level"
                                                                               : "profiler_level");

  if (g_str_has_suffix (word, "None") || g_str_has_suffix (word, "_none"))
    return ASCEND_LEVEL_NONE;
  if (g_str_has_prefix (word, "Level") && g_ascii_isdigit (word[5]))
    return word[5] - '0';
  /* Level0 is the frameworks' default. Without any record, no column or layer is held back. */
  return json_object_has_member (self->info, "profiler_parameters") ? 0 : 2;
}

static int
read_id (JsonObject *info, const char *path, int fallback)
{
  gint64 value = 0;

  return ascend_json_get_decimal (info, path, 0, &value) && value >= 0 && value <= G_MAXINT
             ? (int) value
             : fallback;
}

static int
rank_in_name (const char *path)
{
  const char *underscore = path != NULL ? strrchr (path, '_') : NULL;
  gint64 rank = 0;

  if (underscore == NULL ||
      !profpipe_parse_decimal (underscore + 1, (gssize) strcspn (underscore + 1, "."), 0, &rank))
    return -1;
  return rank >= 0 && rank <= G_MAXINT ? (int) rank : -1;
}

static AscendFramework
find_framework (const AscendCapture *self)
{

  if (ascend_folder_holds (self->framework_folder, "torch\\..*") ||
      json_object_has_member (self->info, "config"))
    return ASCEND_FRAMEWORK_TORCH;
  if (ascend_folder_holds (self->framework_folder, "op_range_.*|mindspore\\..*|cpu_op_.*") ||
      ascend_folder_holds (self->side_folder, "cpu_op_.*") ||
      json_object_has_member (self->info, "profiler_parameters") ||
      json_object_has_member (self->info, "ms_version"))
    return ASCEND_FRAMEWORK_MINDSPORE;
  if (g_str_has_suffix (self->root, "_ascend_pt"))
    return ASCEND_FRAMEWORK_TORCH;
  return self->is_session && (self->info_path != NULL || self->framework_folder != NULL ||
                              g_str_has_suffix (self->root, "_ascend_ms"))
             ? ASCEND_FRAMEWORK_MINDSPORE
             : ASCEND_FRAMEWORK_NONE;
}

static void
read_mindspore_version (AscendCapture *self)
{
  const char *text = ascend_json_get_text (self->info, "ms_version");
  char *rest = NULL;
  guint64 major = text != NULL ? g_ascii_strtoull (text, &rest, 10) : 0;

  self->version_is_stated = major > 0 && major < 100 && rest[0] == '.' && g_ascii_isdigit (rest[1]);
  if (self->version_is_stated)
    self->version = (int) (major * 100 + MIN (g_ascii_strtoull (rest + 1, NULL, 10), 99));
  else if (ascend_folder_holds (self->framework_folder, "mindspore\\.record_shapes") ||
           ascend_capture_get_option (self, "sys_io") != NULL)
    self->version = MINDSPORE_2_7;
  else if (ascend_folder_holds (self->framework_folder, "mindspore\\.op_range") ||
           ascend_capture_get_option (self, "export_type") != NULL)
    self->version = MINDSPORE_2_6;
  else if (json_object_has_member (self->info, "system_cnt") ||
           g_strcmp0 (self->side_folder, self->root) == 0)
    self->version = MINDSPORE_2_4;
  else
    self->version = MINDSPORE_2_5;
}

/* torch_npu records its package's version, which is PyTorch's with a count, and not its release. */
static gboolean
is_torch_26_1 (const char *version)
{
  static const char *const firsts[][2] = {
    { "2.7.1", "2.7.1.post8" },
    { "2.9.0", "2.9.0.post6" },
    { "2.10.0", "2.10.0.post4" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (firsts); i++)
    if (g_str_has_prefix (version, firsts[i][0]))
      return g_str_has_prefix (version + strlen (firsts[i][0]), ".post") &&
             strverscmp (version, firsts[i][1]) >= 0;
  return g_ascii_isdigit (version[0]) && strverscmp (version, "2.11") >= 0;
}

/* `_sys_io` came with 7.1. */
static int
find_torch_release (const AscendCapture *self)
{
  const char *version = ascend_json_get_text (self->info, "torch_npu_version");

  if (self->info_path != NULL && ascend_capture_get_option (self, "_sys_io") == NULL)
    return TORCH_NPU_7_0;
  return version != NULL && is_torch_26_1 (version) ? TORCH_NPU_26_1 : TORCH_NPU_7_1;
}

void
ascend_capture_read_info (AscendCapture *self, ProfpipeContext *context)
{
  g_autoptr (JsonNode) root =
      self->info_path != NULL
          ? profpipe_context_read_json (context, self->info_path, &self->info_error)
          : NULL;

  if (root != NULL && !JSON_NODE_HOLDS_OBJECT (root))
    g_set_error_literal (&self->info_error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                         "it holds no JSON object");
  self->info = root != NULL && JSON_NODE_HOLDS_OBJECT (root) ? json_node_dup_object (root)
                                                             : json_object_new ();

  self->framework = find_framework (self);
  if (self->framework == ASCEND_FRAMEWORK_MINDSPORE)
    read_mindspore_version (self);
  if (self->framework == ASCEND_FRAMEWORK_TORCH)
    self->version = find_torch_release (self);

  self->rank = read_id (self->info, "ms_profiler_info.rank_id",
                        read_id (self->info, "rank_id", rank_in_name (self->info_path)));
  self->device = read_id (self->info, "ms_profiler_info.device_id", -1);
  self->level = read_level (self);
  self->has_cpu = has_activity (self, "CPU");
  self->has_npu = has_activity (self, "NPU");
}
