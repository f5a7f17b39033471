/* SPDX-License-Identifier: Apache-2.0 */
#include "stage.h"

#include <sqlite3.h>

#define CELLS(...) ((const char *[]){ __VA_ARGS__, NULL })

static int
take_row (void *text, int n_values, char **values, char **columns)
{
  for (int i = 0; i < n_values; i++)
    g_string_append_printf (text, "%s%c", values[i] != NULL ? values[i] : "-",
                            i + 1 < n_values ? '|' : '\n');
  return SQLITE_OK;
}

static const char *
ask (ProfpipeHarness *harness, const char *sql)
{
  g_autoptr (GString) text = g_string_new (NULL);
  sqlite3 *connection = NULL;

  sqlite3_open_v2 (test_format ("%s/profpipe.db", profpipe_harness_get_output (harness)),
                   &connection, SQLITE_OPEN_READONLY, NULL);
  sqlite3_exec (connection, sql, take_row, text, NULL);
  g_assert_cmpstr (sqlite3_errmsg (connection), ==, "not an error");
  sqlite3_close (connection);
  return test_format ("%s", text->str);
}

static void
add (ProfpipeHarness *harness, gpointer object)
{
  profpipe_context_add (
      profpipe_harness_get_context (harness),
      PROFPIPE_IS_TABLE (object) ? PROFPIPE_PRODUCT_TABLES : PROFPIPE_PRODUCT_TIMELINE, object);
}

static ProfpipeSegment *
make_segment (const char *name, int device)
{
  ProfpipeSegment *segment = profpipe_segment_new (name);

  profpipe_segment_add_track (segment, profpipe_segment_add_process (segment, "7", name), "8",
                              NULL);
  profpipe_segment_set_track_device (segment, 0, device);
  return segment;
}

static guint32
add_event (ProfpipeSegment *segment, ProfpipeKind kind, ProfpipeRole role, const char *name,
           gint64 start)
{
  return profpipe_segment_add_event (segment, kind, role, 0,
                                     profpipe_segment_intern (segment, name, -1), start, 10);
}

static void
test_timeline (void)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);
  g_autoptr (ProfpipeSegment) host = make_segment ("host", -1), device = make_segment ("gpu", 2);
  g_autoptr (ProfpipeLinks) links = profpipe_links_new (PROFPIPE_LINK_LAUNCH, host, device);

  add_event (host, PROFPIPE_KIND_SLICE, PROFPIPE_ROLE_STEP, "Step#4", 100);
  add_event (host, PROFPIPE_KIND_FLOW_START, PROFPIPE_ROLE_OTHER, "flow", 101);
  add_event (device, PROFPIPE_KIND_SLICE, PROFPIPE_ROLE_COMPUTE, "'); --", 120);
  add_event (device, PROFPIPE_KIND_SLICE, PROFPIPE_ROLE_COMMUNICATION, "sum", 1736413971411629128);
  profpipe_segment_set_arguments (device, 0, "{ }", -1);
  profpipe_segment_set_arguments (device, 1, "{\"a\":1}", -1);
  profpipe_segment_set_field (device, 1, PROFPIPE_FIELD_BYTES, 64);
  profpipe_segment_set_field (device, 1, PROFPIPE_FIELD_GROUP,
                              profpipe_segment_intern (device, "world", -1));
  profpipe_links_add (links, 0, 0, 105);
  profpipe_links_add (links, 1, 1, 111);

  g_autoptr (ProfpipeOverlay) overlay = profpipe_overlay_new (device, "op");
  profpipe_overlay_set_text (overlay, 0, "x\"");
  profpipe_overlay_set_text (overlay, 1, "y");
  add (harness, host);
  add (harness, device);
  add (harness, links);
  add (harness, overlay);
  stage_run (harness, "breakdown", NULL);
  stage_run (harness, "sqlite", NULL);

  g_assert_cmpstr (ask (harness, "PRAGMA user_version; PRAGMA integrity_check"), ==, "1\nok\n");
  g_assert_cmpstr (
      ask (harness, "SELECT * FROM events"), ==,
      "1|Step#4|step|100|10|slice|-|4|host|8|1|-|-|-|-|-|-|-|-|-\n"
      "3|'); --|compute|120|10|slice|2|4|gpu|8|2|-|-|-|-|-|-|-|{\"op\":\"x\\\"\"}|-\n"
      "4|sum|communication|1736413971411629128|10|slice|2|-|gpu|8|2|-|-|64|-|world|-|-|"
      "{\"op\":\"y\",\"a\":1}|-\n");
  g_assert_cmpstr (ask (harness, "SELECT * FROM links"), ==, "launch|1|3|105\nlaunch|-|4|111\n");
  g_assert_cmpstr (ask (harness, "SELECT * FROM tracks WHERE id = 2"), ==,
                   "2|8|8|gpu|7|2|gpu|-|-\n");
  g_assert_cmpstr (ask (harness, "SELECT * FROM steps"), ==, "1|4|100|30|10|10|0|0|0|20|-|-|-\n");
  g_assert_cmpstr (ask (harness, "SELECT id, kernels FROM devices"), ==, "2|2\n");
}

static void
add_table (ProfpipeHarness *harness, const char *name, const char *const *headers,
           const char *const *cells)
{
  g_autoptr (ProfpipeTable) table = profpipe_table_new (name, headers);

  profpipe_table_add_row (table, cells);
  add (harness, table);
}

static void
test_names (void)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  stage_fails (harness, "sqlite", NULL, PROFPIPE_ERROR_ABSENT, "neither events nor tables");
  for (int i = 0; i < 2100; i++)
    g_strv_builder_add (builder, test_format ("c%d", i));

  g_auto (GStrv) many = g_strv_builder_end (builder);
  add_table (harness, "Events", CELLS ("a"), CELLS ("replaced"));
  add_table (harness, "Events", CELLS ("a", "A", "", "x\"); --"), CELLS ("1", "2", "3", "4"));
  add_table (harness, "sqlite_master", CELLS ("a"), CELLS ("5"));
  add_table (harness, "a\"b", (const char *const *) many, CELLS ("6"));
  stage_run (harness, "sqlite", NULL);

  g_assert_cmpstr (ask (harness, "SELECT * FROM source_tables"), ==,
                   "Events_2|Events|1\n_sqlite_master|sqlite_master|1\na\"b|a\"b|1\n");
  g_assert_cmpstr (ask (harness, "SELECT a, A_2, unnamed, [x\"); --] FROM Events_2"), ==,
                   "1|2|3|4\n");
  g_assert_cmpstr (ask (harness, "SELECT c0, c1999 FROM [a\"b]"), ==, "6|-\n");
  assert_contains (ask (harness, "SELECT problem FROM health"), "has 2100 columns");
}

static void
test_types (void)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);
  g_autoptr (ProfpipeTable) table =
      profpipe_table_new ("t", CELLS ("n", "x", "At(us)", "code", "word", "huge"));

  profpipe_table_add_row (table, CELLS ("10", "9007199254740993", "1736413971411629.128\t", "007",
                                        "add", "18446744073709551616"));
  profpipe_table_add_row (table,
                          CELLS ("9", "2.5e-1", "1736413971411630.000", "8", "N/A", "1e999"));
  profpipe_table_add_row (table, CELLS ("N/A", "nan", "", "9", "5", "1"));
  add (harness, table);
  stage_run (harness, "sqlite", NULL);
  g_assert_cmpstr (ask (harness,
                        "SELECT quote(n), quote(x), quote([At(us)]), quote([At(ns)]), quote(code),"
                        " quote(word), quote(huge) FROM t ORDER BY n"),
                   ==,
                   "NULL|'nan'|NULL|NULL|'9'|'5'|'1'\n"
                   "9|0.25|'1736413971411630.000'|1736413971411630000|'8'|'N/A'|'1e999'\n"
                   "10|9007199254740993|'1736413971411629.128'|1736413971411629128|'007'|'add'|"
                   "'18446744073709551616'\n");
}

static void
test_typed_table (void)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);
  g_autoptr (ProfpipeTable) table = profpipe_table_new_typed ("t", "Mine");

  profpipe_table_add_column (table, "a", PROFPIPE_COLUMN_TEXT);
  profpipe_table_add_column (table, "b", PROFPIPE_COLUMN_REAL);
  profpipe_table_add_column (table, "c", PROFPIPE_COLUMN_NANOSECONDS);
  profpipe_table_add_row (table, CELLS ("7", "2", "1736413971411629128"));
  profpipe_table_begin_row (table);
  add (harness, table);
  stage_run (harness, "sqlite", NULL);
  g_assert_cmpstr (ask (harness, "SELECT quote(a), quote(b), quote(c) FROM t"), ==,
                   "'7'|2.0|1736413971411629128\nNULL|NULL|NULL\n");
  g_assert_cmpstr (ask (harness, "SELECT type FROM pragma_table_info('t')"), ==,
                   "TEXT\nREAL\nINTEGER\n");
}

static GBytes *
write_and_read (ProfpipeSegment *segment, const char *expected)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);
  g_autoptr (GFile) file =
      g_file_new_build_filename (profpipe_harness_get_output (harness), "profpipe.db", NULL);

  add (harness, segment);
  stage_run (harness, "sqlite", NULL);
  g_assert_cmpstr (ask (harness, "SELECT name, start_ns, bytes FROM events"), ==, expected);
  return g_file_load_bytes (file, NULL, NULL, NULL);
}

/* The counts lie around the sizes of the batches in which rows are inserted. */
static void
test_round_trip (void)
{
  static const int counts[] = { 1, 51, 52, 53, 104, 1000 };

  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++) {
    g_autoptr (ProfpipeSegment) segment = make_segment ("any", 0);
    g_autoptr (GString) expected = g_string_new (NULL);

    for (int row = 0; row < counts[i]; row++) {
      const char *name = test_format ("%0*d", g_test_rand_int_range (1, 300), row);
      gint64 start = (gint64) g_test_rand_int () * 1000000007;
      gboolean sized = g_test_rand_bit ();

      add_event (segment, PROFPIPE_KIND_SLICE, PROFPIPE_ROLE_COPY, name, start);
      if (sized)
        profpipe_segment_set_field (segment, row, PROFPIPE_FIELD_BYTES, row);
      g_string_append_printf (expected, "%s|%" G_GINT64_FORMAT "|%s\n", name, start,
                              sized ? test_format ("%d", row) : "-");
    }

    g_autoptr (GBytes) first = write_and_read (segment, expected->str);
    g_autoptr (GBytes) second = write_and_read (segment, expected->str);
    g_assert_true (g_bytes_equal (first, second));
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/sqlite/timeline", test_timeline);
  g_test_add_func ("/sqlite/names", test_names);
  g_test_add_func ("/sqlite/types", test_types);
  g_test_add_func ("/sqlite/typed-table", test_typed_table);
  g_test_add_func ("/sqlite/round-trip", test_round_trip);
  return g_test_run ();
}
