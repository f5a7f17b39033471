/* SPDX-License-Identifier: Apache-2.0 */
#include "recorder.h"

#define THREAD 7
#define START_INFO "{'collectionTimeBegin':'1700000000000000','clockMonotonicRaw':'5000'}"
#define START_LOG "clock_monotonic_raw: 5000\ncntvct: 0\ncntvct_diff: 0\n"

static GHashTable *files;
static int present_device, present_platform;

static void
free_bytes (gpointer bytes)
{
  g_string_free (bytes, TRUE);
}

void
use_device (int device, int platform, int driver)
{
  const char *folder = test_format (PROFILE "/device_%d", device);

  present_device = device;
  present_platform = platform;
  stage_write_json (test_format ("%s/info.json.%d", folder, device),
                    test_format ("{'platform_version':'%d','drvVersion':%d,'DeviceInfo':[{"
                                 "'hwts_frequency':'1000','aic_frequency':'1000','ai_core_num':2,"
                                 "'aiv_num':4}]}",
                                 platform, driver));
  stage_write_json (test_format ("%s/start_info.%d", folder, device), START_INFO);
  test_write (test_format ("%s/host_start.log.%d", folder, device), START_LOG, -1);
  test_write (test_format ("%s/dev_start.log.%d", folder, device), START_LOG, -1);
  set_sample ("'prof_level':'level1'");
}

void
set_sample (const char *members)
{
  stage_write_json (test_format (PROFILE "/device_%d/sample.json", present_device),
                    test_format ("{%s}", members));
}

void
begin (int platform)
{
  g_clear_pointer (&files, g_hash_table_unref);
  files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_bytes);
  stage_write_json (PROFILE "/host/info.json", "{'pid':'7','CPU':[{'Frequency':'1000.000000'}]}");
  stage_write_json (PROFILE "/host/start_info", START_INFO);
  test_write (PROFILE "/host/host_start.log", START_LOG, -1);
  use_device (0, platform, 467992);
}

GString *
peek (const char *kind)
{
  g_autofree char *stem =
      strstr (kind, "aging.") != NULL
          ? g_strconcat (HOST, kind, NULL)
          : g_strdup_printf (PROFILE "/device_%d/data/%s.%d", present_device, kind, present_device);

  if (!g_hash_table_contains (files, stem))
    g_hash_table_insert (files, g_strdup (stem), g_string_new (NULL));
  return g_hash_table_lookup (files, stem);
}

guint64
hash (const char *text)
{
  guint64 value = text != NULL ? (guint64) 1 << 63 | g_str_hash (text) : 0;

  if (text != NULL)
    g_string_append_printf (peek ("unaging.additional.hash_dic"), "%" G_GUINT64_FORMAT ":%s\n",
                            value, text);
  return value;
}

static void
set_fields (char *record, const Field *fields)
{
  for (; fields->size > 0; fields++)
    for (guint i = 0; i < fields->size; i++)
      record[fields->offset + i] = (char) (fields->value >> 8 * i);
}

void
put (const char *kind, gsize size, const Field *fields)
{
  GString *bytes = peek (kind);

  g_string_set_size (bytes, bytes->len + size);
  set_fields (memset (bytes->str + bytes->len - size, 0, size), fields);
}

void
put_headed (const char *kind, int level, int type, gint64 stamp, const Field *fields)
{
  gsize size = strstr (kind, "compact") != NULL ? 64 : 256;

  put (kind, size,
       FIELDS ({ 0, 2, 0x5a5a }, { 2, 2, level }, { 4, 4, type }, { 8, 4, THREAD }, { 12, 4, 24 },
               { 16, 8, stamp }));
  set_fields (peek (kind)->str + peek (kind)->len - size, fields);
}

void
put_call (int level, const char *type, const char *item, gint64 start, gint64 end)
{
  guint number = 0x10000 + g_str_hash (type) % 0x10000;

  g_string_append_printf (peek ("unaging.additional.type_info_dic"), "%d_%u:%s\n", level, number,
                          type);
  put ("aging.api_event.data", 40,
       FIELDS ({ 0, 2, 0x5a5a }, { 2, 2, level }, { 4, 4, number }, { 8, 4, THREAD },
               { 16, 8, start }, { 24, 8, end }, { 32, 8, hash (item) }));
}

void
put_track (gint64 stamp, int stream, int task, int type, const char *kernel)
{
  put_headed ("aging.compact.task_track", 5000, 0, stamp,
              FIELDS ({ 24, 2, present_device }, { 26, 2, stream }, { 28, 2, task },
                      { 32, 8, type }, { 40, 8, hash (kernel) }));
}

void
put_basic (gint64 stamp, const char *name, const char *type, int core, guint32 blocks)
{
  put_headed (
      "aging.compact.node_basic_info", NODE, 0, stamp,
      FIELDS ({ 24, 8, hash (name) }, { 32, 4, core }, { 36, 8, hash (type) }, { 44, 4, blocks }));
}

void
put_run (int stream, int task, guint32 context, int type, gint64 start, gint64 end)
{
  guint head = context == NO_CONTEXT ? (guint) type << 10 : 34;

  for (guint is_end = 0; is_end < 2; is_end++)
    if (present_platform < 5)
      put ("hwts.data", 64,
           FIELDS ({ 0, 1, is_end }, { 1, 1, type }, { 2, 2, 0x6bd3 }, { 6, 2, task },
                   { 8, 8, is_end ? end : start }, { 16, 4, stream }));
    else
      put ("stars_soc.data", 64,
           FIELDS ({ 0, 2, head + is_end }, { 2, 2, 0x6bd3 }, { 4, 2, stream }, { 6, 2, task },
                   { 8, 8, is_end ? end : start }, { 16, 1, type }, { 18, 2, context }));
}

void
put_kernel (const char *name, int task, gint64 launch, gint64 start, gint64 end)
{
  put_call (NODE, "launch", name, launch, launch + 10);
  put_track (launch + 5, 2, task, AIVEC, NULL);
  put_basic (launch + 10, name, "Type", 2, 8);
  put_run (2, task, NO_CONTEXT, 0, start, end);
}

void
save (gsize size)
{
  GHashTableIter iterator;
  gpointer stem = NULL, value = NULL;

  for (g_hash_table_iter_init (&iterator, files);
       g_hash_table_iter_next (&iterator, &stem, &value);) {
    const GString *bytes = value;
    gsize step = size > 0 ? size : bytes->len;

    for (gsize offset = 0; offset < bytes->len; offset += step)
      test_write (test_format ("%s.slice_%zu", (const char *) stem, offset / step),
                  bytes->str + offset, (gssize) MIN (step, bytes->len - offset));
  }
}

ProfpipeHarness *
decode (void)
{
  ProfpipeHarness *harness = profpipe_harness_new (NULL, test_path (PROFILE));

  stage_run (harness, "msprof", "export=false", NULL);
  return harness;
}

const char *
list_events (ProfpipeHarness *harness, const char *layer)
{
  g_autoptr (ProfpipeTimeline) timeline =
      profpipe_context_get_timeline (profpipe_harness_get_context (harness));
  ProfpipeSegment *segment = profpipe_timeline_find_segment (timeline, "msprof");
  const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);
  const gint64 *durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION);
  const guint32 *names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME);
  const guint32 *tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK);
  g_autofree guint32 *rows = g_new (guint32, profpipe_segment_get_n_events (segment));
  g_autoptr (GString) text = g_string_new (NULL);
  guint32 n_rows = 0, process = 0;

  for (guint32 row = 0; row < profpipe_segment_get_n_events (segment); row++) {
    profpipe_segment_get_track (segment, tracks[row], NULL, &process);
    if (g_str_equal (profpipe_segment_get_process (segment, process, NULL, NULL, NULL), layer))
      rows[n_rows++] = row;
  }
  profpipe_sort_rows (rows, n_rows, starts);
  for (guint32 i = 0; i < n_rows; i++)
    g_string_append_printf (text, "%s %" G_GINT64_FORMAT "-%" G_GINT64_FORMAT "\n",
                            profpipe_segment_get_string (segment, names[rows[i]]),
                            starts[rows[i]] - EPOCH, starts[rows[i]] + durations[rows[i]] - EPOCH);
  return test_format ("%s", text->str);
}

const char *
list_cells (ProfpipeHarness *harness, const char *column)
{
  ProfpipeTable *table =
      profpipe_context_find_table (profpipe_harness_get_context (harness), "op_summary");
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  g_autoptr (GString) text = g_string_new (NULL);
  int place = profpipe_table_find_column (table, column);

  g_assert_cmpint (place, >=, 0);
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++)
    g_string_append_printf (text, "%s%s", row > 0 ? "|" : "",
                            profpipe_cursor_get_text (cursor, place));
  return test_format ("%s", text->str);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  add_slice_tests ();
  add_join_tests ();
  add_counter_tests ();
  add_sample_tests ();
  add_source_tests ();
  return g_test_run ();
}
