/* SPDX-License-Identifier: Apache-2.0 */
#include "stage.h"

#define EPOCH 1736413971411629001LL
#define DATA_START "<script id=\"data\" type=\"application/json\">"

static JsonObject *
read_data (const char *page)
{
  const char *start = strstr (page, DATA_START);

  g_assert_nonnull (start);
  start += strlen (DATA_START);
  g_assert_true (g_str_has_prefix (strchr (start, '<'), "</script>\n<script>"));

  g_autofree char *text = g_strndup (start, strchr (start, '<') - start);
  g_autoptr (JsonNode) root = json_from_string (text, NULL);
  g_assert_nonnull (root);
  return json_node_dup_object (root);
}

static const char *
find_script (const char *name)
{
  return g_test_get_filename (G_TEST_DIST, "plugins/outputs/report", name, NULL);
}

static gboolean
has_program (const char *name)
{
  g_autofree char *path = g_find_program_in_path (name);

  return path != NULL;
}

/* Runs scenarios of pages.cjs, each followed by its page. */
#define browse(...)                                                                                \
  run_browser ((const char *[]){ "node", find_script ("pages.cjs"), __VA_ARGS__, NULL })

static void
run_browser (const char *const *argv)
{
  if (!has_program ("node") || !has_program (g_getenv ("CHROMIUM") ?: "chromium")) {
    g_test_skip ("the rest needs node and chromium");
    return;
  }

  TestResult result = test_spawn (argv);
  assert_status (result, 0);
}

static const char *
make_report (const char *capture, const char *folder)
{
  TestResult result = test_profpipe (capture, "-o", folder);

  assert_status (result, 0);
  test_write (test_format ("%s.txt", folder), result.out, -1);
  return test_path (test_format ("%s/report.html", folder));
}

static const char *
make_torch_report (const char *name, const char *n_devices, const char *n_steps)
{
  const char *trace = test_format ("%s.json", name);
  TestResult result = test_spawn ((const char *[]){ "python3", find_script ("make_trace.py"), trace,
                                                    n_devices, n_steps, NULL });

  assert_status (result, 0);
  return make_report (trace, name);
}

static const char *
make_job_page (void)
{
  TestResult result = test_spawn (
      (const char *[]){ "python3", g_test_get_filename (G_TEST_DIST, "tools/make_cluster.py", NULL),
                        "ranks", "--world=4", "--steps=2", "--kernels-per-step=60",
                        "--plant=slow-rank", "--slow-rank=2", NULL });

  assert_status (result, 0);
  make_report ("ranks", "job");
  return test_path ("job/cluster_analysis_output/report.html");
}

static void
test_joins (void)
{
  test_write ("dumps/a #1?%<i>.folded", "main;read 3\nmain;write 5\n", -1);
  test_write ("dumps/b.folded", "main;read 4\nmain;write 5\n", -1);
  make_report ("dumps", "apart");
  browse ("joins", make_torch_report ("steps", "1", "3"), "sizes",
          make_torch_report ("step", "1", "1"), "devices", make_torch_report ("devices", "2", "3"),
          "job", make_job_page (), "uncompared",
          test_path ("apart/cluster_analysis_output/report.html"));
}

static void
test_firefox (void)
{
  const char *program = g_getenv ("FIREFOX") ?: has_program ("firefox") ? "firefox" : "firefox-esr";

  if (!has_program ("node") || !has_program (program)) {
    g_test_skip ("it needs node and Firefox");
    return;
  }

  TestResult result = test_spawn ((const char *[]){ "node", find_script ("firefox.cjs"), program,
                                                    make_torch_report ("steps", "1", "3"),
                                                    make_job_page (), NULL });
  assert_status (result, 0);
}

static ProfpipeSegment *
new_segment (guint n_tracks, const char *name)
{
  ProfpipeSegment *segment = profpipe_segment_new ("test");
  guint32 process = profpipe_segment_add_process (segment, "1", name);

  for (guint i = 0; i < n_tracks; i++) {
    g_autofree char *id = g_strdup_printf ("%u", i);
    profpipe_segment_set_track_device (segment,
                                       profpipe_segment_add_track (segment, process, id, name), 0);
  }
  return segment;
}

static void
add (ProfpipeSegment *segment, ProfpipeRole role, guint32 track, const char *name, gint64 start,
     gint64 duration)
{
  profpipe_segment_add_event (segment, PROFPIPE_KIND_SLICE, role, track,
                              profpipe_segment_intern (segment, name, -1), start, duration);
}

/* Checks that a row's items are in order, and that none in the focus is merged. Adds up slices. */
static void
check_row (JsonArray *row, gint64 focus_start, gint64 focus_end, gint64 *n_slices, gint64 *n_merged)
{
  gint64 start = 0;
  gint64 end = 0;

  for (guint at = 0; at < json_array_get_length (row);) {
    start += json_array_get_int_element (row, at++);
    g_assert_cmpint (start, >=, end);
    end = start + json_array_get_int_element (row, at++);
    if (json_array_get_int_element (row, at++) >= 0) {
      ++*n_slices;
      continue;
    }
    ++*n_merged;
    *n_slices += json_array_get_int_element (row, at++);
    g_assert_cmpint (json_array_get_int_element (row, at++), <=, 100);
    g_assert_true (end < focus_start || start > focus_end);
  }
}

static void
test_overview (void)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);
  ProfpipeContext *context = profpipe_harness_get_context (harness);
  g_autoptr (ProfpipeSegment) segment = new_segment (1, "t");
  g_autoptr (ProfpipeFinding) finding = profpipe_finding_new ("a", 0, "A", "");
  gint64 n_slices = 0;
  gint64 n_merged = 0;

  for (gint64 i = 0; i < 500000; i++)
    add (segment, PROFPIPE_ROLE_COMPUTE, 0, "k", EPOCH + i * 20, g_test_rand_int_range (0, 30));
  /* An event on another clock must not cost the others their precision. */
  add (segment, PROFPIPE_ROLE_OTHER, 0, "stray", 5, 1);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, segment);
  profpipe_finding_set_place (finding, 1736413971412629001, 1736413971412729001);
  profpipe_context_add (context, PROFPIPE_PRODUCT_FINDINGS, finding);
  stage_run (harness, "report", NULL);

  const char *page = stage_read (harness, "report.html");
  g_autoptr (JsonObject) data = read_data (page);
  JsonObject *timeline = json_object_get_object_member (data, "timeline");
  JsonArray *rows = json_object_get_array_member (
      json_array_get_object_element (json_object_get_array_member (timeline, "tracks"), 0), "rows");
  assert_contains (page, "\"start_ns\":1000000,\"end_ns\":1100000");
  g_assert_cmpuint (json_array_get_length (rows), ==, 2);
  for (guint i = 0; i < 2; i++)
    check_row (json_array_get_array_element (rows, i), 1000000, 1100000, &n_slices, &n_merged);
  g_assert_cmpint (n_slices, ==, 500000);
  g_assert_cmpint (n_merged, >, 1000);
  g_assert_cmpint (json_object_get_int_member (timeline, "slices_left_out"), ==, 1);
}

/* A clock that counts from the machine's start is only days from 0. */
static void
test_kernel_at_zero (void)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);
  g_autoptr (ProfpipeSegment) segment = new_segment (1, "t");

  add (segment, PROFPIPE_ROLE_COMPUTE, 0, "lost", 0, 0);
  add (segment, PROFPIPE_ROLE_COMPUTE, 0, "k", 810970000000000, 1000);
  profpipe_context_add (profpipe_harness_get_context (harness), PROFPIPE_PRODUCT_TIMELINE, segment);
  stage_run (harness, "breakdown", NULL);
  stage_run (harness, "report", NULL);
  assert_contains (stage_read (harness, "report.html"),
                   "\"span\":1000,\"slices\":2,\"slices_left_out\":1,");

  g_autofree char *store = NULL;
  gsize size = 0;
  stage_run (harness, "timeline-store", NULL);
  g_assert_true (
      g_file_get_contents (test_format ("%s/timeline.store", profpipe_harness_get_output (harness)),
                           &store, &size, NULL));
  g_assert_nonnull (memmem (store, size, "\0k\0", 3));
  g_assert_null (memmem (store, size, "lost", 4));
}

/* Thousands of tracks, steps, frames and long names, made of what takes most room in a page. */
static const char *
make_huge (ProfpipeHarness *harness)
{
  ProfpipeContext *context = profpipe_harness_get_context (harness);
  g_autofree char *filler = g_strnfill (1500, '<');
  g_autoptr (ProfpipeSegment) segment = new_segment (2000, filler);
  g_autoptr (ProfpipeStacks) stacks = profpipe_stacks_new ();
  const gint64 stride = 100000000000;

  for (guint i = 0; i < 5000; i++) {
    g_autofree char *name = g_strdup_printf ("%u%s", i, filler);
    g_autofree char *step = g_strdup_printf ("Step#%u", i);
    add (segment, PROFPIPE_ROLE_STEP, 0, step, EPOCH + i * stride, stride);
    add (segment, PROFPIPE_ROLE_COMPUTE, i % 2000, name, EPOCH + i * stride, stride / 99);
    for (guint j = 1; j < 30; j++)
      add (segment, PROFPIPE_ROLE_OTHER, 1 + (i + j) % 250, j == 1 ? name : "other",
           EPOCH + i * stride + j * (stride / 30), stride / 40);
    profpipe_stacks_add (stacks, profpipe_stacks_push (stacks, i / 2, name, -1),
                         PROFPIPE_WEIGHT_HOST, stride);
  }
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, segment);
  profpipe_context_add (context, PROFPIPE_PRODUCT_STACKS, stacks);
  stage_run (harness, "breakdown", NULL);
  stage_run (harness, "analysis", NULL);
  stage_run (harness, "report", NULL);
  g_assert_cmpuint (strlen (stage_read (harness, "report.html")), <, 5000000);
  return test_format ("%s/report.html", profpipe_harness_get_output (harness));
}

static void
test_tables (void)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);
  g_autoptr (ProfpipeTable) table = profpipe_table_new ("t", (const char *[]){ "a", "b", NULL });

  for (guint i = 0; i < 300; i++)
    profpipe_table_add_row (table, (const char *[]){ "<x>", "1", NULL });
  profpipe_context_add (profpipe_harness_get_context (harness), PROFPIPE_PRODUCT_TABLES, table);
  stage_run (harness, "report", NULL);

  const char *page = stage_read (harness, "report.html");
  g_autoptr (JsonObject) data = read_data (page);
  g_assert_true (json_object_get_null_member (data, "timeline"));
  assert_contains (page, "{\"name\":\"t\",\"length\":300,\"columns\":[\"a\",\"b\"]");
  g_assert_cmpuint (test_count (page, "[\"\\u003cx>\",\"1\"]"), ==, 200);
}

static const char *
make_titled (ProfpipeHarness *harness)
{
  g_autoptr (ProfpipeFinding) finding = profpipe_finding_new ("theirs", 0, "<i>Theirs", "");
  ProfpipeContext *context = profpipe_harness_get_context (harness);
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("s");
  g_autoptr (ProfpipeTable) hidden = profpipe_table_new_known (PROFPIPE_TABLE_UNIT_USE);
  g_autoptr (ProfpipeTable) table = profpipe_table_new_typed ("t", "<b>Mine");

  profpipe_table_add_column (table, "name", PROFPIPE_COLUMN_TEXT);
  profpipe_table_add_column (table, "count", PROFPIPE_COLUMN_INTEGER);
  profpipe_table_add_column (table, "share", PROFPIPE_COLUMN_REAL);
  profpipe_table_add_column (table, "total_ns", PROFPIPE_COLUMN_NANOSECONDS);
  profpipe_table_add_row (table,
                          (const char *[]){ "007", "9007199254740993", "0.12345", "1500", NULL });
  profpipe_table_add_row (table, (const char *[]){ "<x>", "0", NULL });
  profpipe_table_add_row (hidden, (const char *[]){ "k", NULL });
  profpipe_segment_add_slice (segment, PROFPIPE_ROLE_COMPUTE, 0, "stream", "<x>", 1000, 10);
  profpipe_segment_add_slice (segment, PROFPIPE_ROLE_OPERATOR, -1, "main", "AscendCL@wait", 900,
                              90);
  profpipe_finding_set_place (finding, 900, 1000);
  profpipe_finding_set_text (finding, "beside", "wait");
  profpipe_finding_set_text (finding, "next_kernel", "<x>");
  profpipe_context_add (context, PROFPIPE_PRODUCT_FINDINGS, finding);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, segment);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, hidden);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, table);
  stage_run (harness, "report", NULL);

  g_autoptr (JsonObject) data = read_data (stage_read (harness, "report.html"));
  g_assert_false (json_object_get_null_member (data, "timeline"));
  g_assert_cmpuint (json_array_get_length (json_object_get_array_member (data, "tables")), ==, 1);
  return test_format ("%s/report.html", profpipe_harness_get_output (harness));
}

/* So many kernels that most are merged; 2,000 names have one short call each. */
static const char *
make_merged (ProfpipeHarness *harness)
{
  ProfpipeContext *context = profpipe_harness_get_context (harness);
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("s");
  g_autoptr (ProfpipeLinks) links = profpipe_links_new (PROFPIPE_LINK_OPERATOR, segment, segment);
  gint64 time = EPOCH;

  for (guint i = 0; i < 150000; i++, time += 5000) {
    g_autofree char *name = i % 75 == 1 ? g_strdup_printf ("rare_%u", i / 75) : g_strdup ("common");

    if (i % 20000 == 10000) {
      profpipe_segment_add_slice (segment, PROFPIPE_ROLE_OPERATOR, -1, "main", "stall", time,
                                  60000 + i / 10);
      time += 60000 + i / 10;
    }

    guint32 cause = profpipe_segment_add_slice (segment, PROFPIPE_ROLE_OPERATOR, -1, "main",
                                                "issue", time, 1000);
    guint32 work = profpipe_segment_add_slice (segment, PROFPIPE_ROLE_COMPUTE, 0, "stream", name,
                                               time + 1000, *name == 'r' ? 3000 - i / 75 : 4000);
    profpipe_links_add (links, cause, work, time);
  }
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, segment);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, links);
  stage_run (harness, "breakdown", NULL);
  stage_run (harness, "analysis", NULL);
  stage_run (harness, "report", NULL);
  g_assert_cmpuint (strlen (stage_read (harness, "report.html")), <, 5000000);
  return test_format ("%s/report.html", profpipe_harness_get_output (harness));
}

static void
test_pages (void)
{
  g_autoptr (ProfpipeHarness) huge = profpipe_harness_new (NULL, NULL);
  g_autoptr (ProfpipeHarness) titled = profpipe_harness_new (NULL, NULL);
  g_autoptr (ProfpipeHarness) merged = profpipe_harness_new (NULL, NULL);
  const char *planted =
      make_report (test_make_capture ("--plant input-bound --kernels-per-step 30"), "planted");
  const char *late = make_report (
      test_make_capture ("--plant input-bound --steps 1 --kernels-per-step 30"), "late");
  const char *stacks =
      make_report (test_write ("folded", "main;<i>read 3\nmain;write 5\n", -1), "stacks");
  const char *markup = make_report (
      stage_write_json ("<b>@@data@@&amp;.json",
                        "[{'ph':'X','cat':'kernel','pid':0,'tid':7,'ts':1736413971411629.001,"
                        "'dur':0.003,'args':{'device':0,'stream':7},"
                        "'name':'</script><!--<img src=x onerror=alert(1)>@@data@@\\'\\\\'}]"),
      "markup");
  const char *page = test_read (test_path ("markup"), "report.html");
  g_autoptr (JsonObject) data = read_data (page);

  assert_lacks (page, "<img");
  assert_lacks (page, "<b>");
  assert_lacks (page, "://");
  g_assert_cmpstr (json_object_get_string_member (data, "origin"), ==, "1736413971411629001");
  browse ("planted", planted, "headline", late, "markup", markup, "stacks", stacks, "titled",
          make_titled (titled), "merged", make_merged (merged), "huge", make_huge (huge));
}

static void
test_nothing (void)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);

  stage_fails (harness, "report", NULL, PROFPIPE_ERROR_ABSENT, "nothing was read");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/report/pages", test_pages);
  g_test_add_func ("/report/joins", test_joins);
  g_test_add_func ("/report/firefox", test_firefox);
  g_test_add_func ("/report/overview", test_overview);
  g_test_add_func ("/report/kernel-at-zero", test_kernel_at_zero);
  g_test_add_func ("/report/tables", test_tables);
  g_test_add_func ("/report/nothing", test_nothing);
  return g_test_run ();
}
