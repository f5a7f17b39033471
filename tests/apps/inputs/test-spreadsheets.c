/* SPDX-License-Identifier: Apache-2.0 */
/* A file that was saved anew gives the results of the clean one. */
#include "inputs.h"

static const char *
substitute (const char *text, const char *pattern, const char *with)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);
  g_autofree char *changed = g_regex_replace (regex, text, -1, 0, with, 0, NULL);

  return test_format ("%s", changed);
}

static void
save_german (const char *path, const char *text)
{
  text = substitute (text, "^(.*)\n", "\\U\\1\\E\n\n");
  text = substitute (inputs_replace (text, ",", ";"), "(\\d)\\.(\\d)", "\\1,\\2");
  test_write (path, inputs_replace (test_format ("\uFEFFRun 7;;\n;;\n%s", text), "\n", "\r\n"), -1);
}

static void
save_quoted_commas (const char *path, const char *text)
{
  text = substitute (text, "^(.*)\n", "\\L\\1\\E\n");
  test_write (path, substitute (text, "(\\d+)\\.(\\d+\t?)", "\"\\1,\\2\""), -1);
}

static void
save_padded (const char *path, const char *text)
{
  test_write (path, inputs_replace (text, ",", ", "), -1);
}

static void
save_wide (const char *path, const char *text)
{
  gsize size = 0;
  g_autofree char *wide = g_convert (text, -1, "UTF-16", "UTF-8", NULL, &size, NULL);

  test_write (path, wide, (gssize) size);
}

static const struct {
  const char *name;
  void (*save) (const char *path, const char *text);
} forms[] = {
  { "wide", save_wide },
  { "german", save_german },
  { "commas", save_quoted_commas },
  { "padded", save_padded },
};

static void
test_forms (gconstpointer data)
{
  static const char *const files[] = { "trace_view.json", "kernel_details.csv" };
  const Source *source = data;
  const char *text = test_read ("", source_write (source, "in/clean", &plain_scene));

  for (gsize i = 0; i < G_N_ELEMENTS (forms); i++)
    forms[i].save (source_write (source, test_format ("in/%s", forms[i].name), &plain_scene), text);
  TestResult result = source_run_all (strstr (source->name, "csv") ? "trace-view" : "mindspore");
  assert_status (result, 0);

  const char *clean = test_path ("out/clean");
  assert_contains (test_read (clean, files[0]), "1736408883688187.93");
  for (gsize i = 0; i < G_N_ELEMENTS (forms); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (files) && test_exists (clean, files[j]); j++)
      g_assert_cmpstr (test_read (test_path (test_format ("out/%s", forms[i].name)), files[j]), ==,
                       test_read (clean, files[j]));
}

/* The tables that are only copied get their headers back too. */
static void
test_letter_case (gconstpointer change)
{
  assert_status (
      inputs_shell (test_format (
          "cp -r \"$1\" in && chmod -R u+w in && "
          "sed -i '1s/.*/%s&/' in/PROF_*/mind*/*.csv && "
          "\"$0\" \"$1\" -o clean && \"$0\" in -o changed && "
          "for f in clean/*.csv; do diff --strip-trailing-cr $f changed/${f#*/} || exit; done",
          (const char *) change)),
      0);
  g_assert_true (test_exists (test_path ("changed"), "l2_cache.csv"));
}

static void
test_wide_json (void)
{
  FOR_EACH_SOURCE (source)
    if (!source->is_csv) {
      const char *path = source_write (source, source_capture (source), &plain_scene);
      save_wide (path, test_read ("", path));
    }
  TestResult result = source_run_all ("kernel-stats");
  assert_status (result, 0);
  FOR_EACH_SOURCE (source)
    if (!source->is_csv)
      g_assert_cmpuint (
          test_count (test_read (source_results (source), "kernel_stats.csv"), ",1,1500,"), ==, 3);
}

static void
test_ruined_times (void)
{
  guint count = 0;

  FOR_EACH_SOURCE (source)
    if (source->is_csv) {
      const char *path = source_write (source, source_capture (source), &plain_scene);
      test_write (path, substitute (test_read ("", path), "1736408\\d+(\\.\\d+\t)?", "8.1097E+14"),
                  -1);
    }
  TestResult result = source_run_all ("kernel-stats");
  g_assert_cmpint (result.status, !=, 0);
  FOR_EACH_SOURCE (source)
    if (source->is_csv) {
      const char *pattern = test_format ("%s/%s: line 2 .*column \".+\": \"8.1097E.14\" has lost",
                                         source->name, source->file);

      count += g_regex_match_simple (pattern, result.err, 0, 0);
      g_assert_false (test_exists (source_results (source), "kernel_stats.csv"));
    }
  g_assert_cmpuint (count, ==, 4);
}

void
inputs_add_spreadsheet_tests (void)
{
  FOR_EACH_SOURCE (source)
    if (source->is_csv)
      g_test_add_data_func (test_format ("/inputs/spreadsheets/forms/%s", source->name), source,
                            test_forms);
  g_test_add_data_func ("/inputs/spreadsheets/capitals", "\\U", test_letter_case);
  g_test_add_data_func ("/inputs/spreadsheets/small-letters", "\\L", test_letter_case);
  g_test_add_func ("/inputs/spreadsheets/wide-json", test_wide_json);
  g_test_add_func ("/inputs/spreadsheets/ruined-times", test_ruined_times);
}
