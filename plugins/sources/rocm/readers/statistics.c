/* SPDX-License-Identifier: Apache-2.0 */
/* rocprof's own totals, as a check of what was read. */
#include "statistics.h"

#include "aql/status.h"
#include "capture/names.h"

typedef struct {
  const char *ending;   /* of the file's name, after the run's prefix */
  const char *category; /* how that of its events begins */
  const char *noun;
} Kind;

static const Kind kinds[] = {
  { "_kernel_stats.csv", "kernel", "kernels" },
  { "_memory_copy_stats.csv", "memory_copy", "copies" },
  { "_hip_api_stats.csv", "HIP", "HIP calls" },
  { "_hsa_api_stats.csv", "HSA", "HSA calls" },
  { "_rccl_api_stats.csv", "RCCL", "RCCL calls" },
  /* ROCm 6.2 */
  { "_hip_stats.csv", "HIP", "HIP calls" },
  { "_hsa_stats.csv", "HSA", "HSA calls" },
  /* rocprof v1 */
  { ".stats.csv", "kernel", "kernels" },
  { ".copy_stats.csv", "memory_copy", "copies" },
  { ".hip_stats.csv", "HIP", "HIP calls" },
  { ".hsa_stats.csv", "HSA", "HSA calls" },
};

typedef struct {
  guint64 calls, time;
} Total;

typedef struct {
  Total all;
  GHashTable *by_name; /* of Total */
} Tally;

static void
tally_clear (Tally *tally)
{
  g_clear_pointer (&tally->by_name, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Tally, tally_clear)

static void
tally_add (Tally *tally, const char *name, Total more)
{
  Total *total = g_hash_table_lookup (tally->by_name, name);

  if (total == NULL)
    g_hash_table_insert (tally->by_name, g_strdup (name), total = g_new0 (Total, 1));
  *total = (Total){ total->calls + more.calls, total->time + more.time };
  tally->all = (Total){ tally->all.calls + more.calls, tally->all.time + more.time };
}

static Tally
tally_new (void)
{
  return (Tally){ .by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free) };
}

static void
tally_events (Tally *tally, ProfpipeSegment *segment, const Kind *kind)
{
  const gint64 *durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION);
  const guint32 *names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME);
  const guint32 *categories = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_CATEGORY);
  guint32 n_strings = profpipe_segment_get_n_strings (segment);
  guint32 n_events = profpipe_segment_get_n_events (segment);
  g_autofree gboolean *is_wanted = g_new (gboolean, n_strings);
  g_autofree Total *totals = g_new0 (Total, n_strings);

  for (guint32 id = 0; id < n_strings; id++)
    is_wanted[id] = g_str_has_prefix (profpipe_segment_get_string (segment, id), kind->category);
  for (guint32 row = 0; row < n_events; row++)
    if (is_wanted[categories[row]]) {
      totals[names[row]].calls++;
      totals[names[row]].time += (guint64) durations[row];
    }
  for (guint32 id = 0; id < n_strings; id++)
    if (totals[id].calls > 0)
      tally_add (tally, profpipe_segment_get_string (segment, id), totals[id]);
}

static gboolean
tally_file (Tally *tally, ProfpipeContext *context, const char *path, GError **error)
{
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_TEXT, error);
  g_autoptr (ProfpipeTable) table = profpipe_table_new ("statistics", NULL);

  if (input == NULL || !profpipe_table_load_csv (table, input, "TotalDurationNs", error))
    return FALSE;

  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  int name = profpipe_table_find_column (table, "Name");
  int calls = profpipe_table_find_column (table, "Calls");
  int time = profpipe_table_find_column (table, "TotalDurationNs");
  if (name < 0 || calls < 0 || time < 0)
    return rocm_refuse (error, path, "the header lacks Name, Calls or TotalDurationNs");

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    gint64 n_calls = 0, total = 0;

    if (g_ascii_strcasecmp (profpipe_cursor_get_text (cursor, name), "Total") == 0)
      continue;
    if (!profpipe_cursor_get_decimal (cursor, calls, 0, &n_calls, error) ||
        !profpipe_cursor_get_decimal (cursor, time, 0, &total, error))
      return FALSE;
    tally_add (tally, profpipe_cursor_get_text (cursor, name),
               (Total){ (guint64) n_calls, (guint64) total });
  }
  return TRUE;
}

/* A trace that has lost records still fits within the totals. Those of another run seldom do. */
static gboolean
lies_within (const Tally *ours, const Tally *theirs)
{
  GHashTableIter iterator;
  gpointer name, value;

  g_hash_table_iter_init (&iterator, ours->by_name);
  while (g_hash_table_iter_next (&iterator, &name, &value)) {
    const Total *part = value, *whole = g_hash_table_lookup (theirs->by_name, name);

    if (whole == NULL || part->calls > whole->calls || part->time > whole->time ||
        (part->calls == whole->calls && part->time != whole->time))
      return FALSE;
  }
  return TRUE;
}

static void
check_file (RocmRecording *recording, const char *path, const Kind *kind, gboolean is_part)
{
  g_auto (Tally) ours = tally_new ();
  g_auto (Tally) theirs = tally_new ();
  g_autoptr (GError) error = NULL;

  tally_events (&ours, recording->segment, kind);
  if (is_part && ours.all.calls == 0)
    return;
  if (!tally_file (&theirs, recording->context, path, &error)) {
    profpipe_context_report (recording->context, PROFPIPE_SEVERITY_GAP, path,
                             "%s; the %s are not checked against these totals",
                             rocm_error_get_cause (error, path), kind->noun);
    return;
  }
  if (ours.all.calls == theirs.all.calls && ours.all.time == theirs.all.time)
    return;

  gboolean is_lost = ours.all.calls > 0 && lies_within (&ours, &theirs);
  g_autofree char *text = g_strdup_printf (
      "rocprof's totals disagree: it counts %" G_GUINT64_FORMAT " %s of %" G_GUINT64_FORMAT
      " ns, and the trace holds %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " ns; %s",
      theirs.all.calls, kind->noun, theirs.all.time, ours.all.calls, ours.all.time,
      is_lost               ? "the others are lost"
      : ours.all.calls == 0 ? "their trace is missing, or this file is of another run"
                            : "this file may be of another run");
  profpipe_context_report_coded_literal (recording->context,
                                         is_lost ? PROFPIPE_SEVERITY_DAMAGE : PROFPIPE_SEVERITY_GAP,
                                         PROFPIPE_HEALTH_TOTALS_DIFFER, path, text);
  if (!is_lost)
    profpipe_context_report_literal (recording->context, PROFPIPE_SEVERITY_NOTICE, path, text);
}

void
rocm_check_statistics (RocmRecording *recording, const char *leader, gboolean is_part)
{
  g_autofree char *folder = g_path_get_dirname (leader);
  g_autofree char *run = rocm_name_dup_run (leader);

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    g_autofree char *plain = g_strconcat (folder, "/", run, kinds[i].ending, NULL);
    g_autofree char *packed = g_strconcat (plain, ".gz", NULL);

    if (g_file_test (plain, G_FILE_TEST_IS_REGULAR))
      check_file (recording, plain, &kinds[i], is_part);
    else if (g_file_test (packed, G_FILE_TEST_IS_REGULAR))
      check_file (recording, packed, &kinds[i], is_part);
  }
}
