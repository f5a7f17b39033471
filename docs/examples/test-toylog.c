/* SPDX-License-Identifier: Apache-2.0 */
/* The harness runs one stage at a time. It finds the plugin by PROFPIPE_PLUGIN_PATH. */
#include <profpipe/profpipe.h>

#include <glib/gstdio.h>

#define LOG "toylog 1\nlaunch 1 2 7 launchKernel\nkernel 5 0.25 7 a, b\nkernel 9 3 8 relu\n"

static void
remove_file (gpointer path)
{
  g_unlink (path);
  g_free (path);
}

/* The capture is a temporary file, which is removed when the test ends. */
static ProfpipeHarness *
make_harness (const char *log)
{
  char *path = NULL;

  g_assert_true (g_close (g_file_open_tmp ("toylog-XXXXXX", &path, NULL), NULL));
  g_test_queue_destroy (remove_file, path);
  g_assert_true (g_file_set_contents (path, log, -1, NULL));
  return profpipe_harness_new (NULL, path);
}

static void
run_stage (ProfpipeHarness *harness, const char *stage, const char *option)
{
  g_autoptr (GError) error = NULL;

  profpipe_harness_run (harness, stage, (const char *[]){ option, NULL }, &error);
  g_assert_no_error (error);
}

static void
test_events (void)
{
  g_autoptr (ProfpipeHarness) harness = make_harness (LOG);
  const char *name = NULL;
  gint64 start = 0, duration = 0;

  g_assert_cmpint (profpipe_harness_probe (harness, "toylog", NULL), ==,
                   PROFPIPE_CONFIDENCE_CERTAIN);
  run_stage (harness, "toylog", NULL);
  g_assert_false (profpipe_harness_is_damaged (harness));

  g_autoptr (ProfpipeTimeline) timeline =
      profpipe_context_get_timeline (profpipe_harness_get_context (harness));
  ProfpipeSegment *segment = profpipe_timeline_find_segment (timeline, "toylog");
  profpipe_segment_get_event (segment, 1, &name, NULL, NULL, NULL, &start, &duration);
  g_assert_cmpstr (name, ==, "a, b");
  g_assert_cmpint (start, ==, 5000);
  g_assert_cmpint (duration, ==, 250);
  g_assert_cmpuint (
      profpipe_timeline_find_source (timeline, PROFPIPE_LINK_LAUNCH, segment, 1, NULL, NULL), ==,
      0);
}

static void
test_damage (void)
{
  g_autoptr (ProfpipeHarness) harness = make_harness (LOG "kernel 20 -1 9 backwards\nkernel 30");

  run_stage (harness, "toylog", NULL);
  g_assert_true (profpipe_harness_is_damaged (harness));

  g_autoptr (ProfpipeTimeline) timeline =
      profpipe_context_get_timeline (profpipe_harness_get_context (harness));
  ProfpipeSegment *segment = profpipe_timeline_find_segment (timeline, "toylog");
  g_assert_cmpuint (profpipe_segment_get_n_events (segment), ==, 3);
}

static void
test_other_file (void)
{
  g_autoptr (ProfpipeHarness) harness = make_harness ("toylog 10\n");
  g_autoptr (GError) error = NULL;

  g_assert_false (profpipe_harness_run (harness, "toylog", NULL, &error));
  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT);
}

static void
test_slowest (void)
{
  g_autoptr (ProfpipeHarness) harness = make_harness (LOG "kernel 20 0.1 9 tiny\n");
  g_autofree char *path =
      g_build_filename (profpipe_harness_get_output (harness), "slowest.csv", NULL);
  g_autofree char *text = NULL;

  run_stage (harness, "toylog", NULL);
  run_stage (harness, "slowest", "count=2");
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, "Name,StartNs,DurationNs\nrelu,9000,3000\n\"a, b\",5000,250\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/toylog/events", test_events);
  g_test_add_func ("/toylog/damage", test_damage);
  g_test_add_func ("/toylog/other-file", test_other_file);
  g_test_add_func ("/toylog/slowest", test_slowest);
  return g_test_run ();
}
