/* SPDX-License-Identifier: Apache-2.0 */
#include "reports.h"

#define INFO "communication.json"
#define MATRIX "communication_matrix.json"
#define ANALYZE CAPTURE "PROF_1/analyze/"

typedef struct {
  const char *name;
  const char *start;
  int bandwidth;
} Op;

/* Each operator moves 6 MB in 2 ms, after a wait of 1 ms. */
static const char *
write_operators (const Op *ops)
{
  g_autoptr (GString) info = g_string_new ("{");
  g_autoptr (GString) matrix = g_string_new ("{");

  for (; ops->name != NULL; ops++) {
    g_string_append_printf (
        info,
        "'%s@9': {'Communication Time Info': {'Start Timestamp(us)': %s, 'Transit Time(ms)': 2.0, "
        "'Wait Time(ms)': 1, 'Wait Time Ratio': 0.3333}, 'Communication Bandwidth Info': {'HCCS': "
        "{'Transit Size(MB)': 6.0, 'Transit Time(ms)': 2.0, 'Size Distribution': {'3.0': [2, "
        "2.0]}}}}, ",
        ops->name, ops->start);
    g_string_append_printf (matrix,
                            "'%s@9': {'0-1': {'Transport Type': 'HCCS', 'Transit Size(MB)': 6.0, "
                            "'Transit Time(ms)': 2.0, 'Bandwidth(GB/s)': %d}}, ",
                            ops->name, ops->bandwidth);
  }
  test_write (EXPORT "msprof_1.json", "[]", -1);
  stage_write_json (ANALYZE MATRIX, g_string_append (matrix, "'Total HCCL Operators': {}}")->str);
  stage_write_json (ANALYZE INFO, g_string_append (info, "'Total HCCL Operators': {}}")->str);
  return test_read (test_path (ANALYZE "."), INFO);
}

#define write_analysis(...) write_operators ((const Op[]){ __VA_ARGS__, { 0 } })

/* The keys of a file down to the operators: `step( p2p( a b ) collective( ) ) `. */
static void
append_outline (GString *out, JsonNode *node, int depth) /* NOLINT(misc-no-recursion) */
{
  JsonObjectIter iter;
  const char *key = NULL;
  JsonNode *value = NULL;

  json_object_iter_init_ordered (&iter, json_node_get_object (node));
  while (json_object_iter_next_ordered (&iter, &key, &value)) {
    g_string_append_printf (out, depth > 1 ? "%s( " : "%s ", key);
    if (depth > 1) {
      append_outline (out, value, depth - 1);
      g_string_append (out, ") ");
    }
  }
}

static const char *
outline (const char *json)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) root = json_from_string (json, &error);
  g_autoptr (GString) text = g_string_new (NULL);

  g_assert_no_error (error);
  append_outline (text, root, 3);
  return test_format ("%s", text->str);
}

static const char *
write_file (const char *file, gboolean damaged)
{
  return reports_write ("communication", file, damaged);
}

static void
test_classes_and_types (void)
{
  write_analysis ({ "hcom_send__1", "1", 1 }, { "hcom_receive__1", "1", 1 },
                  { "hcom_batchSendRecv__1", "1", 1 }, { "hcom_reduceScatter__1", "1", 1 },
                  { "hcom_alltoallv__1", "1", 1 }, { "Default/Odd-op3", "1", 1 });
  reports_use_mindspore ("2.5.0", "");
  g_assert_cmpstr (
      outline (write_file (INFO, FALSE)), ==,
      "step( p2p( hcom_send__1@9 hcom_receive__1@9 hcom_batchSendRecv__1@9 Total Op Info ) "
      "collective( hcom_reduceScatter__1@9 hcom_alltoallv__1@9 Default/Odd-op3@9 "
      "Total Op Info ) ) ");
  const char *matrix = outline (write_file (MATRIX, FALSE));
  assert_contains (matrix, "p2p( send-top1@9 send-middle@9 send-bottom1@9 send-bottom2@9 "
                           "send-bottom3@9 send-total@9 receive-top1@9 ");
  assert_contains (matrix, "receive-total@9 ) collective( reducescatter-top1@9 ");
  assert_contains (matrix, " alltoallv-top1@9 ");
  assert_contains (matrix, " odd-top1@9 ");
}

static void
test_totals_and_picks (void)
{
  write_analysis ({ "hcom_allReduce__1", "1", 5 }, { "hcom_allReduce__2", "2", 7 });
  reports_use_torch ("");
  assert_contains (
      write_file (INFO, FALSE),
      "\"Total Op Info\": {\"Communication Time Info\": {\"Transit Time(ms)\": 4.0, "
      "\"Wait Time(ms)\": 2, \"Wait Time Ratio\": 0.3333, \"Synchronization Time Ratio\": "
      "0.0}, \"Communication Bandwidth Info\": {\"HCCS\": {\"Transit Time(ms)\": 4.0, "
      "\"Transit Size(MB)\": 12.0, \"Size Distribution\": {\"3.0\": [4, 4.0]}, "
      "\"Bandwidth(GB/s)\": 3.0}}}");
  const char *matrix = write_file (MATRIX, FALSE);
  g_assert_cmpstr (
      outline (matrix), ==,
      "step( p2p( ) collective( allreduce-top1@9 allreduce-middle@9 allreduce-bottom1@9 "
      "allreduce-bottom2@9 allreduce-total@9 ) ) ");
  assert_contains (matrix, "7, \"Op Name\": \"hcom_allReduce__2\"}}, \"allreduce-middle@9\"");
  assert_contains (matrix, "5, \"Op Name\": \"hcom_allReduce__1\"}}, \"allreduce-bottom2@9\"");

  reports_use_torch ("'_profiler_level': 'Level_none'");
  reports_assert_skipped ("communication");
}

/* Step 4 ends on the host at 10 µs, but its work runs until 20. */
static ProfpipeHarness *
sort_into_steps (const char *option)
{
  ProfpipeHarness *harness = reports_open ();
  g_autoptr (ProfpipeSegment) device = profpipe_segment_new ("msprof");
  g_autoptr (ProfpipeSteps) steps = profpipe_steps_new ();

  profpipe_segment_set_role (device, reports_add_slice (device, "1", "", "edge", 20000, 21000),
                             PROFPIPE_ROLE_COMMUNICATION);
  profpipe_steps_add (steps, 4, 0, 10000, 0, 20000);
  profpipe_steps_add (steps, 5, 10000, 30000, 20000, 30000);
  profpipe_steps_add (steps, 6, 30000, 40000, 30000, 40000);
  reports_give (harness, PROFPIPE_PRODUCT_TIMELINE, device);
  reports_give (harness, PROFPIPE_PRODUCT_TIMELINE, steps);
  stage_run (harness, "communication", option, NULL);
  return harness;
}

static void
test_steps (void)
{
  write_analysis ({ "late", "15", 1 }, { "edge", "19.75", 1 }, { "outside", "99", 1 });
  reports_use_mindspore ("2.6.0", "'is_set_schedule': true");
  g_autoptr (ProfpipeHarness) harness = sort_into_steps ("pretty=true");
  g_assert_cmpstr (outline (stage_read (harness, INFO)), ==,
                   "step4( p2p( ) collective( late@9 Total Op Info ) ) "
                   "step5( p2p( ) collective( edge@9 Total Op Info ) ) "
                   "step6( p2p( ) collective( ) ) ");
  assert_contains (stage_read (harness, INFO), "{\n");
  assert_lacks (stage_read (harness, MATRIX), "step6");
  assert_contains (stage_health (harness), "1 communication operators ran outside");

  reports_use_mindspore ("2.6.0", "'is_set_schedule': true, 'jit_level': 'O2'");
  g_autoptr (ProfpipeHarness) whole = sort_into_steps (NULL);
  g_assert_cmpstr (outline (stage_read (whole, INFO)), ==,
                   "step0( p2p( ) collective( late@9 edge@9 outside@9 Total Op Info ) ) ");
}

static void
test_chosen_steps (void)
{
  const char *capture = test_make_capture ("--kernels-per-step 40 --quirk late-device");
  TestResult result = test_profpipe (capture, "-o", "all", "--hooks", "communication,trace-view");

  assert_status (result, 0);
  result = test_profpipe (capture, "-o", "one", "--hooks", "communication", "--steps", "2");
  assert_status (result, 0);
  result = test_profpipe ("all", "-o", "again", "--hooks", "communication", "--steps", "2");
  assert_status (result, 0);

  const char *all = test_read (test_path ("all"), INFO);
  const char *one = test_read (test_path ("one"), INFO);
  g_assert_true (g_str_has_prefix (one, "{\"step2\": {\"p2p\": {\"hcom"));
  assert_contains (all, test_format ("%.*s, \"step3\"", (int) strlen (one) - 2, one + 1));
  g_assert_cmpuint (test_count (all, "Start Timestamp"), ==,
                    3 * test_count (one, "Start Timestamp"));
  g_assert_cmpstr (test_read (test_path ("again"), INFO), ==, one);
}

static void
test_unusual_text (void)
{
  const char *text = write_analysis ({ "a", "1", 1 }, { "b", "2", 1 });
  g_autoptr (GString) resaved = g_string_new ("\xef\xbb\xbf\r\n");

  reports_use_mindspore ("2.5.0", "");
  const char *clean = write_file (INFO, FALSE);
  profpipe_append_json_indented (resaved, text, -1, 0);
  test_write (ANALYZE INFO, resaved->str, -1);
  g_assert_cmpstr (write_file (INFO, FALSE), ==, clean);

  write_analysis ({ "a\\'\\n\xff", "NaN", 1 });
  assert_contains (outline (write_file (INFO, FALSE)), " a\"\n\xef\xbf\xbd@9 ");
  assert_contains (write_file (INFO, FALSE), "(us)\": null");
}

/* Cuts `text` at random bytes. An operator must be there if and only if its last brace is. */
static void
assert_salvages (const char *path, const char *text)
{
  gsize first_end = (gsize) (strstr (text, "}}}}, ") - text) + 4;

  for (int round = 0; round < 40; round++) {
    gsize length = g_test_rand_int_range ((int) first_end, (int) strlen (text));
    const char *cut = test_format ("%.*s", (int) length, text);

    test_write (path, cut, -1);
    const char *kept = outline (write_file (INFO, TRUE));
    g_assert_cmpuint (test_count (kept, "@9"), ==, test_count (cut, "[2, 2.0]}}}}"));
  }
}

static void
test_cut_files (void)
{
  const char *raw = write_analysis ({ "a", "1", 1 }, { "b", "2", 1 }, { "c", "3", 1 });

  reports_use_mindspore ("2.5.0", "");
  const char *result = write_file (INFO, FALSE);
  assert_salvages (ANALYZE INFO, raw);

  test_write (RESULTS "trace_view.json", "[]", -1);
  test_write (RESULTS INFO, result, -1);
  g_assert_cmpstr (write_file (INFO, FALSE), ==, result);
  assert_salvages (RESULTS INFO, result);
}

/* The operators of a real report are msprof's input, and its total is the vendor's answer. */
static void
test_real_total (void)
{
  const char *results = reports_get_real_results ();
  gsize length = 0;

  if (results == NULL)
    return;
  const char *theirs = test_read (results, INFO);
  const char *step = profpipe_json_find (theirs, strlen (theirs), "step50", &length);
  const char *operators = profpipe_json_find (step, length, "collective", &length);
  test_write (EXPORT "msprof_1.json", "[]", -1);
  test_write (ANALYZE INFO, operators, (gssize) length);
  reports_use_torch ("");

  g_autoptr (GRegex) added = g_regex_new ("}, \"Bandwidth\\(GB/s\\)\": [0-9.]+", 0, 0, NULL);
  g_autofree char *ours =
      g_regex_replace_literal (added, write_file (INFO, FALSE), -1, 0, "}", 0, NULL);
  g_assert_cmpstr (strchr (ours, ':'), ==, strchr (theirs, ':'));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/communication/classes-and-types", test_classes_and_types);
  g_test_add_func ("/communication/totals-and-picks", test_totals_and_picks);
  g_test_add_func ("/communication/steps", test_steps);
  g_test_add_func ("/communication/chosen-steps", test_chosen_steps);
  g_test_add_func ("/communication/unusual-text", test_unusual_text);
  g_test_add_func ("/communication/cut-files", test_cut_files);
  g_test_add_func ("/communication/real-total", test_real_total);
  return g_test_run ();
}
