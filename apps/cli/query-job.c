/* SPDX-License-Identifier: Apache-2.0 */
/* Joins the profpipe.db of each rank in a job's results into one temporary database. Only the
 * tables that a statement names get their rows. */
#include "job-folders.h"
#include "members.h"
#include "query.h"

#include <sqlite3.h>

typedef struct {
  char *path;
  gint64 number; /* -1 if the job has given it none */
} Rank;

struct CliQueryJob {
  sqlite3 *connection;
  GArray *ranks;
  GError *error;
};

static void
clear_rank (gpointer rank)
{
  g_free (((Rank *) rank)->path);
}

void
cli_query_job_free (CliQueryJob *self)
{
  g_array_unref (self->ranks);
  g_clear_error (&self->error);
  g_free (self);
}

static int
take_row (void *rows, int n_values, char **values, char **columns)
{
  for (int i = 0; i < n_values; i++)
    g_ptr_array_add (rows, g_strdup (values[i] != NULL ? values[i] : ""));
  return SQLITE_OK;
}

/* Returns the cells of all rows. After a fault, which names `path`, nothing more is run. */
static GPtrArray *
ask (CliQueryJob *self, const char *path, const char *format, ...)
{
  GPtrArray *cells = g_ptr_array_new_with_free_func (g_free);
  va_list arguments;

  va_start (arguments, format);
  char *sql = sqlite3_vmprintf (format, arguments);
  va_end (arguments);
  if (self->error == NULL &&
      (sql == NULL || sqlite3_exec (self->connection, sql, take_row, cells, NULL) != SQLITE_OK))
    g_set_error (&self->error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT, "%s: %s", path,
                 sql != NULL ? sqlite3_errmsg (self->connection) : "out of memory");
  sqlite3_free (sql);
  return cells;
}

#define RUN(...) g_ptr_array_unref (ask (__VA_ARGS__))

static void
attach (CliQueryJob *self, const Rank *rank)
{
  g_autofree char *absolute = g_canonicalize_filename (rank->path, NULL);
  g_autofree char *uri = g_filename_to_uri (absolute, NULL, NULL);

  RUN (self, rank->path, "ATTACH '%q?immutable=1' AS part", uri);
}

static GPtrArray *
list_tables (CliQueryJob *self, const Rank *rank)
{
  return ask (
      self, rank->path,
      "SELECT name FROM part.sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'");
}

static const char *
name_in_job (const char *table)
{
  return g_str_equal (table, "findings") ? "rank_findings" : table;
}

static void
add_columns (CliQueryJob *self, const Rank *rank, const char *table)
{
  const char *name = name_in_job (table);
  g_autoptr (GPtrArray) known =
      ask (self, rank->path, "SELECT 1 FROM pragma_table_info(%Q, 'main')", name);
  g_autoptr (GPtrArray) lacking =
      ask (self, rank->path,
           "WITH own AS (SELECT name, type FROM pragma_table_info(%Q, 'part')) "
           "SELECT * FROM (SELECT * FROM own UNION ALL SELECT 'rank', 'INTEGER' "
           "  WHERE 'rank' NOT IN (SELECT lower(name) FROM own)) "
           "WHERE lower(name) NOT IN (SELECT lower(name) FROM pragma_table_info(%Q, 'main'))",
           table, name);
  gboolean has_key = g_str_equal (table, "events") || g_str_equal (table, "tracks");

  for (guint i = 0; i < lacking->len; i += 2) {
    const char *column = lacking->pdata[i], *type = lacking->pdata[i + 1];

    if (type[strspn (type, G_CSET_A_2_Z)] != '\0')
      type = "";
    if (i == 0 && known->len == 0)
      RUN (self, rank->path, "CREATE TABLE main.\"%w\" (\"%w\" %s%s)", name, column, type,
           has_key ? " PRIMARY KEY" : "");
    else
      RUN (self, rank->path, "ALTER TABLE main.\"%w\" ADD \"%w\" %s", name, column, type);
  }
}

static void
add_rank (CliQueryJob *self, CliSource *source, const char *folder, gint64 number)
{
  Rank rank = { g_build_filename (folder, "profpipe.db", NULL), number };

  g_array_append_val (self->ranks, rank);
  if (self->error != NULL || !cli_query_check_results (source, folder, rank.path, &self->error))
    return;
  attach (self, &rank);

  g_autoptr (GPtrArray) tables = list_tables (self, &rank);
  for (guint i = 0; i < tables->len; i++)
    add_columns (self, &rank, tables->pdata[i]);
  RUN (self, rank.path, "DETACH part");
}

static void
add_ranks (CliQueryJob *self, CliSource *source, const char *cluster, JsonObject *summary)
{
  g_autoptr (GPtrArray) ranks = member_list_objects (summary, "ranks");
  g_autoptr (GHashTable) folders = cli_job_map_folders (cluster);

  for (guint i = 0; i < ranks->len && self->error == NULL; i++) {
    const char *name = profpipe_member_get_text (ranks->pdata[i], "capture");
    g_autofree char *folder = cli_job_find_folder (cluster, folders, name);

    if (folder != NULL)
      add_rank (self, source, folder, profpipe_member_get_integer (ranks->pdata[i], "rank", -1));
    else
      g_set_error (&self->error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                   "%s: the results of %s are missing; query the job itself", source->name, name);
    g_hash_table_remove (folders, name);
  }

  /* The job's health tells of those that have failed. */
  g_autoptr (GList) others = g_list_sort (g_hash_table_get_keys (folders), (GCompareFunc) strcmp);
  for (const GList *name = others; name != NULL; name = name->next) {
    g_autofree char *folder = cli_job_find_folder (cluster, folders, name->data);

    if (folder != NULL)
      add_rank (self, source, folder, -1);
  }
  if (self->ranks->len == 0 && self->error == NULL)
    g_set_error (&self->error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "%s holds the results of no rank; query the job itself", source->name);
}

static void
add_own_tables (CliQueryJob *self, CliSource *source, JsonNode *summary)
{
  g_autofree char *text = json_to_string (summary, FALSE);
  g_autoptr (GPtrArray) health = member_list_objects (json_node_get_object (summary), "health");
  g_autoptr (GPtrArray) has_code =
      ask (self, source->name, "SELECT 1 FROM pragma_table_info('health') WHERE name = 'code'");

  if (has_code->len == 0)
    RUN (self, source->name, "ALTER TABLE health ADD code TEXT");
  RUN (self, source->name,
       "CREATE TABLE findings (position INTEGER PRIMARY KEY, id TEXT, recoverable_ns INTEGER, "
       "  share REAL, title TEXT, advice TEXT, evidence TEXT);"
       "INSERT INTO findings SELECT key + 1, json_extract(value, '$.id'), "
       "  json_extract(value, '$.recoverable_ns'), json_extract(value, '$.share'), "
       "  json_extract(value, '$.title'), json_extract(value, '$.advice'), "
       "  json_extract(value, '$.evidence') FROM json_each(%Q, '$.findings')",
       text);
  for (guint i = 0; i < health->len; i++) {
    JsonObject *entry = health->pdata[i];
    const char *file = profpipe_member_get_text (entry, "file");
    const char *problem = profpipe_member_get_text (entry, "problem");
    const char *severity = profpipe_member_get_text (entry, "severity");

    cli_source_note_health (source, severity, file, problem);
    RUN (self, source->name,
         "INSERT INTO health (file, problem, severity, stage, code) "
         "VALUES (%Q, %Q, %Q, %Q, nullif(%Q, ''))",
         file, problem, severity, profpipe_member_get_text (entry, "stage"),
         profpipe_member_get_text (entry, "code"));
  }
}

static gboolean
take_error (CliQueryJob *self, GError **error)
{
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return FALSE;
}

CliQueryJob *
cli_query_job_new (sqlite3 *connection, CliSource *source, const char *cluster, GError **error)
{
  g_autoptr (CliQueryJob) self = g_new0 (CliQueryJob, 1);
  g_autoptr (ProfpipeContext) context = profpipe_context_new_for_reading (cluster);
  g_autoptr (JsonNode) summary = profpipe_context_read_json (context, "summary.json", &self->error);

  self->connection = connection;
  self->ranks = g_array_new (FALSE, FALSE, sizeof (Rank));
  g_array_set_clear_func (self->ranks, clear_rank);
  if (summary != NULL)
    add_ranks (self, source, cluster,
               JSON_NODE_HOLDS_OBJECT (summary) ? json_node_get_object (summary) : NULL);
  if (self->error == NULL && JSON_NODE_HOLDS_OBJECT (summary))
    add_own_tables (self, source, summary);
  return take_error (self, error) ? g_steal_pointer (&self) : NULL;
}

typedef struct {
  gint64 events, tracks;
} Bases;

/* Each rank's ids follow those of the one before. */
static gint64
find_base (const Bases *bases, const char *table, const char *column)
{
  if (g_str_equal (table, "events"))
    return g_str_equal (column, "id")         ? bases->events
           : g_str_equal (column, "track_id") ? bases->tracks
                                              : 0;
  if (g_str_equal (table, "links"))
    return g_str_has_suffix (column, "_id") ? bases->events : 0;
  return g_str_equal (table, "tracks") && g_str_equal (column, "id") ? bases->tracks : 0;
}

static void
copy_rows (CliQueryJob *self, const Rank *rank, const Bases *bases, const char *table)
{
  g_autoptr (GPtrArray) columns =
      ask (self, rank->path,
           "SELECT name, printf('\"%%w\"', name) FROM pragma_table_info(%Q, 'part')", table);
  g_autoptr (GString) names = g_string_new (NULL);
  g_autoptr (GString) values = g_string_new (NULL);
  const char *own_rank = "NULL";

  for (guint i = 0; i < columns->len; i += 2) {
    const char *quoted = columns->pdata[i + 1];
    gint64 base = find_base (bases, table, columns->pdata[i]);

    if (g_ascii_strcasecmp (columns->pdata[i], "rank") == 0) {
      own_rank = quoted;
      continue;
    }
    g_string_append_printf (names, "%s, ", quoted);
    if (base > 0)
      g_string_append_printf (values, "%" G_GINT64_FORMAT " + ", base);
    g_string_append_printf (values, "%s, ", quoted);
  }
  RUN (self, rank->path,
       "INSERT INTO main.\"%w\" (%s rank) SELECT %s ifnull(%s, nullif(%lld, -1)) FROM part.\"%w\"",
       name_in_job (table), names->str, values->str, own_rank, (long long) rank->number, table);
}

static gint64
count_ids (CliQueryJob *self, const Rank *rank, const char *table)
{
  g_autoptr (GPtrArray) count = ask (self, rank->path, "SELECT max(id) + 1 FROM part.%s", table);

  return count->len > 0 ? CLAMP (g_ascii_strtoll (count->pdata[0], NULL, 10), 0, G_MAXUINT32) : 0;
}

/* SQLite's authoriser would miss a table that is only joined with USING. A quote in a name can be
 * spelt in several ways. */
static gboolean
may_read (const char *sql, const char *table)
{
  g_autofree char *text = g_ascii_strdown (sql, -1);
  g_autofree char *name = g_ascii_strdown (table, -1);

  return strstr (text, name) != NULL || strpbrk (name, "\"'`") != NULL;
}

gboolean
cli_query_job_fill (CliQueryJob *self, const char *sql, GError **error)
{
  Bases bases = { 0 };

  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = &g_array_index (self->ranks, Rank, i);

    attach (self, rank);

    g_autoptr (GPtrArray) tables = list_tables (self, rank);
    for (guint j = 0; j < tables->len; j++)
      if (may_read (sql, name_in_job (tables->pdata[j])))
        copy_rows (self, rank, &bases, tables->pdata[j]);
    bases.events += count_ids (self, rank, "events");
    bases.tracks += count_ids (self, rank, "tracks");
    RUN (self, rank->path, "DETACH part");
  }
  return take_error (self, error);
}
