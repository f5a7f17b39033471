/* SPDX-License-Identifier: Apache-2.0 */
/* Reads the device's side of a capture from its databases. */
#include "reader.h"

#include "capture/layers.h"
#include "database.h"

#include <string.h>

/* The levels of CANN's calls, with the prefixes that the timeline gives their names. */
static const struct {
  gint64 type;
  const char *level, *prefix;
} levels[] = {
  { 20000, "acl", "AscendCL@" },   { 10000, "node", "Node@" },
  { 5000, "runtime", "Runtime@" }, { 5500, "communication", "Communication@" },
  { 15000, "model", "Model@" },
};

typedef struct {
  Reader *reader;
  AscendMemo *memo;
  const char *program;
} Host;

static void
reader_free (gpointer data)
{
  Reader *self = data;
  IdMap *maps[] = { &self->kernel_of,     &self->move_of,    &self->call_of, &self->marker_of,
                    &self->collective_of, &self->counter_of, &self->copy_of };

  for (gsize i = 0; i < G_N_ELEMENTS (maps); i++)
    id_map_clear (maps[i]);
  g_array_unref (self->scales);
  profpipe_storage_free (self->values);
  profpipe_storage_free (self->tasks);
  profpipe_storage_free (self->kernels);
  profpipe_storage_free (self->collectives);
  profpipe_storage_free (self->moves);
  profpipe_storage_free (self->copies);
  database_free (self->database);
  g_free (self->profile);
  g_free (self);
}

static gboolean
take_call (gpointer data, const Cell *cells)
{
  Host *self = data;
  AscendCall call = { .thread = GLOBAL_THREAD (cells[3]),
                      .connection = cells[4].number,
                      .start = cells[0].number,
                      .end = cells[1].number,
                      .name = cells[5].text,
                      .memo = self->memo };

  /* Some exporters keep a call whose start was never stamped. */
  if (call.start == 0)
    return TRUE;
  for (gsize i = 0; call.level == NULL && i < G_N_ELEMENTS (levels); i++)
    if (levels[i].type == cells[2].number) {
      call.level = levels[i].level;
      call.prefix = levels[i].prefix;
    }
  if (call.level == NULL)
    call.level = database_get_word (self->reader->database, "ENUM_API_TYPE", cells[2].number);

  guint32 row = ascend_builder_add_call (self->reader->builder, &call);
  if (call.connection >= 0)
    id_map_set (&self->reader->call_of, call.connection, row);
  return row != PROFPIPE_NONE;
}

/* A mark has no end. */
static gboolean
take_marker (gpointer data, const Cell *cells)
{
  Host *self = data;
  guint32 row = ascend_builder_add_marker (
      self->reader->builder, self->program, cells[2].text != NULL ? cells[2].text : "N/A",
      GLOBAL_THREAD (cells[3]), cells[0].number,
      cells[1].number > 0 && cells[1].number < G_MAXINT64 ? cells[1].number : cells[0].number);

  if (cells[4].number >= 0 && cells[4].number != NO_ID)
    id_map_set (&self->reader->marker_of, cells[4].number, row);
  return row != PROFPIPE_NONE;
}

static gboolean
take_step (gpointer data, const Cell *cells)
{
  Host *self = data;
  AscendBuilder *builder = self->reader->builder;

  g_autofree char *name = g_strdup_printf ("ProfilerStep#%" G_GINT64_FORMAT, cells[0].number);

  guint32 row =
      ascend_builder_add_marker (builder, self->program, name, 0, cells[1].number, cells[2].number);
  profpipe_segment_set_role (ascend_builder_get_segment (builder), row, PROFPIPE_ROLE_STEP);
  return row != PROFPIPE_NONE;
}

static gboolean
take_chip (gpointer data, const Cell *cells)
{
  Reader *self = data;
  g_autofree char *name = cells[1].text != NULL ? g_utf8_make_valid (cells[1].text, -1) : NULL;

  if (name != NULL && g_str_has_prefix (name, "Ascend"))
    profpipe_segment_set_device_fact (ascend_builder_get_segment (self->builder), NULL,
                                      cell_get_device_id (cells[0]), PROFPIPE_DEVICE_FACT_NAME,
                                      name);
  return TRUE;
}

static gboolean
take_version (gpointer data, const Cell *cells)
{
  Reader *self = data;

  if (g_strcmp0 (cells[0].text, "SCHEMA_VERSION") == 0 && cells[1].text != NULL &&
      g_str_has_prefix (cells[1].text, "1.0."))
    ascend_builder_bound_by_work (self->builder);
  return TRUE;
}

static void
report_unread (const Reader *self, ProfpipeContext *context)
{
  /* The rows of the second and the third are shown, but not summed up. */
  static const char *const tables[] = {
    "PCIE", "NIC", "ROCE", "SIO", "UB", "NETDEV_STATS", "SAMPLE_PMU_TIMELINE", "OSRT_API",
  };
  g_autoptr (GString) list = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    if (database_has_table (self->database, tables[i]))
      g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "", tables[i]);
  if (list->len > 0)
    profpipe_context_report (
        context, PROFPIPE_SEVERITY_GAP, database_get_path (self->database),
        "the results lack rows or files that msprof's export makes of these tables: %s. With the "
        "raw data and CANN, `--set msprof.source=export` has msprof make them",
        list->str);
}

/* The units that do this work are of chips that no description covers. */
static void
report_uncounted (const Reader *self, ProfpipeContext *context)
{
  static const char *const tables[] = { "CCU", "DPU_TASK" };

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    if (database_has_table (self->database, tables[i]))
      profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE,
                               database_get_path (self->database),
                               "the table %s is not read; no total has its tasks", tables[i]);
}

static void
add_all (Reader *self, ProfpipeContext *context)
{
  g_autoptr (JsonObject) info =
      self->profile != NULL ? ascend_json_read (context, self->profile, "host/info.json", FALSE)
                            : NULL;
  g_auto (AscendMemo) memo = { 0 };
  Host host = { self, &memo, ascend_json_get_text (info, "pid_name") };

  database_scan (self->database, "META_DATA", "'name 'value", take_version, self);
  database_scan (self->database, "NPU_INFO", "#id 'name", take_chip, self);
  database_scan (self->database, "CANN_API", "#startNs #endNs #type #globalTid #connectionId $name",
                 take_call, &host);
  database_scan (self->database, "MSTX_EVENTS",
                 "#startNs #endNs $message #globalTid #connectionId?", take_marker, &host);
  /* Otherwise the framework's own ranges are the steps. */
  if (self->capture->host_database == NULL && self->capture->framework_folder == NULL)
    database_scan (self->database, "STEP_TIME", "#id #startNs #endNs", take_step, &host);
  database_add_collectives (self);
  database_add_tasks (self);
  database_add_samples (self);
  database_add_memory (self);
  report_unread (self, context);
  report_uncounted (self, context);
}

static char *
find_profile (const AscendCapture *capture, const char *path)
{
  for (char **profile = capture->profiles; *profile != NULL; profile++)
    if (g_str_has_prefix (path, *profile) && path[strlen (*profile)] == '/')
      return g_strdup (*profile);
  return capture->single_file != NULL ? g_path_get_dirname (path) : g_strdup (capture->profiles[0]);
}

/* Of several databases, one that cannot be opened costs only itself. */
static gboolean
open_all (const AscendReading *reading, GPtrArray *readers, GPtrArray *headers, guint64 *n_events,
          GCancellable *cancellable, GError **error)
{
  const AscendCapture *capture = reading->capture;

  for (char **path = capture->databases; *path != NULL; path++) {
    g_autoptr (GError) failure = NULL;
    Database *database = database_open (reading->context, *path, cancellable, &failure);

    if (database == NULL && readers->len == 0 && path[1] == NULL) {
      g_propagate_prefixed_error (error, g_steal_pointer (&failure), "%s: ", *path);
      return FALSE;
    }
    if (database == NULL) {
      ascend_tell_loss (reading->context, *path, failure, "its events are lost");
      continue;
    }

    Reader *reader = g_new (Reader, 1);
    *reader = (Reader){ capture, database, find_profile (capture, *path), .headers = headers,
                        .scales = g_array_new (FALSE, TRUE, sizeof (double)) };
    g_ptr_array_add (readers, reader);
    *n_events +=
        database_count_rows (database, "TASK") + database_count_rows (database, "CANN_API");
    if (!profpipe_context_check_room (reading->context, *path, *n_events, error))
      return FALSE;
    database_load_tasks (reader);
    database_load_counters (reader);
  }
  return TRUE;
}

gboolean
ascend_read_database (AscendReading *reading, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) headers = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  g_autoptr (GPtrArray) readers = g_ptr_array_new_with_free_func (reader_free);
  guint64 n_events = 0;

  if (!open_all (reading, readers, headers, &n_events, cancellable, error))
    return FALSE;

  g_autoptr (AscendBuilder) builder = ascend_builder_new (
      ((Reader *) readers->pdata[0])->process_id, (const char *const *) headers->pdata);
  ascend_builder_expect (builder, n_events);
  for (guint i = 0; i < readers->len; i++) {
    Reader *reader = readers->pdata[i];

    reader->builder = builder;
    add_all (reader, reading->context);
    reader_free (g_steal_pointer (&readers->pdata[i]));
  }
  g_ptr_array_set_free_func (readers, NULL);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (profpipe_segment_get_n_events (ascend_builder_get_segment (builder)) == 0 &&
      reading->capture->host_database == NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT, "%s: no event could be read",
                 reading->capture->databases[0]);
    return FALSE;
  }
  ascend_builder_finish (builder, reading);
  return TRUE;
}
