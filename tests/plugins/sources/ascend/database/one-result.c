/* SPDX-License-Identifier: Apache-2.0 */
/* All sources of one capture give the same results, and the first whole one is taken. */
#include "stage.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define SMALL                                                                                      \
  "--steps 3 --kernels-per-step 50 --no-minddata --no-memory --forms export,database,raw "

void add_one_result_tests (void);

static const char *
analyse (const char *capture, const char *source)
{
  assert_status (test_profpipe (capture, "-o", test_path (source), "--set",
                                test_format ("msprof.source=%s", source)),
                 0);
  return test_path (source);
}

static void
test_sources_agree (gconstpointer options)
{
  const char *script = g_test_get_filename (G_TEST_DIST, "tools", "compare_sources.py", NULL);
  const char *capture = test_make_capture (test_format (SMALL "%s", (const char *) options));
  const char *export = analyse (capture, "export");
  const char *const others[][2] = { { "database", "--slack=0" }, { "raw", "--slack=2" } };
  /* At Level0 the generator's export names cores that its raw data does not. */
  gsize n_others = strstr (options, "--level 0") != NULL ? 1 : G_N_ELEMENTS (others);

  for (gsize i = 0; i < n_others; i++)
    assert_status (test_spawn ((const char *[]){ "python3", script, analyse (capture, others[i][0]),
                                                 export, others[i][1], NULL }),
                   0);
}

static void
cut_in_half (const char *path)
{
  GStatBuf status;

  g_assert_cmpint (g_stat (path, &status), ==, 0);
  g_assert_cmpint (truncate (path, status.st_size / 2), ==, 0);
}

/* Each source in turn is cut, so that reading it would be damage. */
static void
test_first_whole_source (void)
{
  const char *capture = test_make_capture (SMALL "--level 1");
  const char *whole = test_read (analyse (capture, "export"), "kernel_stats.csv");
  const char *const files[] = { "PROF_*/mindstudio_profiler_output/msprof_*.json", "PROF_*/*.db" };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    const char *out = test_path (test_format ("out-%zu", i));

    cut_in_half (test_glob (capture, files[i]));
    assert_status (test_profpipe (capture, "-o", out), 0);
    g_assert_cmpuint (test_count (test_read (out, "kernel_stats.csv"), "\n"), ==,
                      test_count (whole, "\n"));
  }
  assert_status (test_profpipe (capture, "-o", test_path ("cut"), "--set", "msprof.source=export"),
                 3);
}

/* The export of a capture that ended after its first step stands for an export of that step. */
static void
test_export_of_some_steps (void)
{
  const char *capture = test_make_capture (SMALL "--level 1");
  const char *whole = test_read (analyse (capture, "export"), "kernel_stats.csv");
  const char *export = test_glob (capture, "PROF_*/mindstudio_profiler_output");
  const char *part = test_glob (test_make_capture (SMALL "--level 1 --steps 1"),
                                "PROF_*/mindstudio_profiler_output");
  const char *const sources[] = { "database", "raw data" };

  assert_status (test_profpipe (capture, "-o", test_path ("whole")), 0);
  g_assert_null (strstr (test_read (test_path ("whole"), "summary.json"), "in its place"));
  g_assert_cmpint (g_rename (export, test_path ("aside")), ==, 0);
  g_assert_cmpint (g_rename (part, export), ==, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (sources); i++) {
    const char *out = test_path (test_format ("out-%zu", i));

    assert_status (test_profpipe (capture, "-o", out), 0);
    g_assert_cmpuint (test_count (test_read (out, "kernel_stats.csv"), "\n"), ==,
                      test_count (whole, "\n"));
    assert_contains (test_read (out, "summary.json"),
                     test_format ("the %s was read in its place", sources[i]));
    if (i == 0)
      g_assert_cmpint (g_remove (test_glob (capture, "PROF_*/*.db")), ==, 0);
  }
  assert_status (test_profpipe (capture, "-o", test_path ("part"), "--set", "msprof.source=export"),
                 3);
}

void
add_one_result_tests (void)
{
  g_test_add_data_func ("/one-result/communication",
                        "--tick-mhz 1000 --level 1 --seed 2 --comm-layer Communication",
                        test_sources_agree);
  g_test_add_data_func ("/one-result/level-0",
                        "--tick-mhz 1000 --level 0 --seed 3 --comm-layer Communication",
                        test_sources_agree);
  g_test_add_func ("/one-result/export-of-some-steps", test_export_of_some_steps);
  g_test_add_func ("/one-result/first-whole-source", test_first_whole_source);
}
