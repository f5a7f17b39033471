/* SPDX-License-Identifier: Apache-2.0 */
/* Tells a database's kind, and whose it is. */
#include "database.h"
#include "file.h"

#include <string.h>

static gboolean
take_rank (gpointer data, const Cell *cells)
{
  AscendDatabaseFacts *self = data;

  if (self->rank < 0 && cells[0].number >= 0 && cells[0].number <= G_MAXINT)
    self->rank = (int) cells[0].number;
  if (self->device < 0 && cells[1].number >= 0)
    self->device = cell_get_device_id (cells[1]);
  return TRUE;
}

static gboolean
take_metadata (gpointer data, const Cell *cells)
{
  AscendDatabaseFacts *self = data;
  const char *const wanted[] = { "parallel_group_info", "distributed_args", NULL };
  gsize length = cells[1].text != NULL ? strlen (cells[1].text) : 0, used = 0;

  /* json-glib's parser recurses without a limit, and the library's validator has one. */
  if (cells[0].text == NULL || !g_strv_contains (wanted, cells[0].text) || length == 0 ||
      !profpipe_json_check (cells[1].text, length, &used, NULL))
    return TRUE;

  JsonNode *value = json_from_string (cells[1].text, NULL);
  if (value != NULL && self->metadata == NULL)
    self->metadata = json_object_new ();
  if (value != NULL)
    json_object_set_member (self->metadata, cells[0].text, value);
  return TRUE;
}

static void
judge_by_name (AscendDatabaseFacts *self, const char *name)
{
  gboolean is_torch = g_str_has_prefix (name, "ascend_pytorch_profiler");

  self->has_torch |= is_torch;
  self->has_device |= is_torch || g_str_has_prefix (name, "ascend_mindspore_profiler") ||
                      g_regex_match_simple ("^msprof_\\d+\\.db", name, G_REGEX_RAW, 0);
  self->has_summaries |= g_str_has_prefix (name, "analysis.db");
}

/* The frameworks and msMonitor end a file's name with its rank. */
static int
read_rank (const char *name)
{
  g_autoptr (GRegex) regex =
      g_regex_new ("(?:_profiler|^msmonitor_\\d+_\\d+)_(\\d+)", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *digits =
      g_regex_match (regex, name, 0, &match) ? g_match_info_fetch (match, 1) : NULL;

  return digits != NULL ? (int) MIN (g_ascii_strtoull (digits, NULL, 10), G_MAXINT) : -1;
}

/* Any capture comes here to be probed, and opening a gzipped one would unpack all of it. */
static gboolean
begins_as_database (const char *path)
{
  static const char mark[] = "SQLite format 3";
  g_autoptr (GBytes) head = profpipe_peek_file (path, PROFPIPE_INPUT_BINARY, strlen (mark));

  return head != NULL && g_str_has_prefix (mark, g_bytes_get_data (head, NULL));
}

AscendDatabaseFacts
ascend_database_identify (const char *path)
{
  g_autoptr (ProfpipeContext) quiet = profpipe_context_new_for_reading (path);
  g_autoptr (Database) database =
      begins_as_database (path) ? database_open (quiet, path, NULL, NULL) : NULL;
  g_autofree char *name = g_path_get_basename (path);
  AscendDatabaseFacts self = { .rank = -1, .device = -1, .is_open = database != NULL };

  if (database != NULL) {
    gboolean has_strings = database_has_table (database, "STRING_IDS");

    self.is_whole = database_is_whole (database);
    has_strings |= !self.is_whole;
    self.has_torch = has_strings && database_has_table (database, "PYTORCH_API");
    self.has_device = has_strings && (database_has_table (database, "TASK") ||
                                      database_has_table (database, "CANN_API") ||
                                      database_has_table (database, "COMMUNICATION_OP") ||
                                      database_has_table (database, "MSTX_EVENTS"));
    self.has_summaries = database_has_table (database, "StepTraceTime");
    database_scan (database, "RANK_DEVICE_MAP", "#rankId #deviceId", take_rank, &self);
    database_scan (database, "META_DATA", "'name 'value", take_metadata, &self);
  }
  if (!self.is_whole || !(self.has_torch || self.has_device))
    judge_by_name (&self, name);
  if (self.rank < 0)
    self.rank = read_rank (name);
  return self;
}

typedef struct {
  IdMap kernels;
  AscendStarts *starts;
} Census;

static gboolean
take_kernel (gpointer data, const Cell *cells)
{
  id_map_set (&((Census *) data)->kernels, cells[0].number, 0);
  return TRUE;
}

static gboolean
take_task (gpointer data, const Cell *cells)
{
  Census *census = data;

  if (cells[1].number > 0 && cells[1].number <= PROFPIPE_TIME_LIMIT &&
      id_map_get (&census->kernels, cells[0].number) != PROFPIPE_NONE)
    profpipe_storage_append (census->starts->times, census->starts->length, cells[1].number);
  return TRUE;
}

void
ascend_database_list_kernels (const char *path, AscendStarts *starts)
{
  g_autoptr (ProfpipeContext) quiet = profpipe_context_new_for_reading (path);
  g_autoptr (Database) database = database_open (quiet, path, NULL, NULL);
  Census census = { .starts = starts };

  if (database == NULL)
    return;
  database_scan (database, "COMPUTE_TASK_INFO", "#globalTaskId", take_kernel, &census);
  database_scan (database, "TASK", "#globalTaskId #startNs", take_task, &census);
  id_map_clear (&census.kernels);
}
