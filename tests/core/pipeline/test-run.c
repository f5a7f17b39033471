/* SPDX-License-Identifier: Apache-2.0 */
#include "puppets.h"

static Outcome
run_with_jobs (const char *text, const char *output, guint jobs)
{
  ProfpipeRun *run = puppet_run_new (text, output);

  profpipe_run_set_jobs (run, jobs);
  return puppet_execute (run, NULL);
}

static void
test_order_and_sight (void)
{
  static const char text[] =
      "[pipeline]\nflows = f;g;h;i\nhooks = seen\n[flow f]\nparsers = a\n[flow g]\nparsers = b\n"
      "[flow h]\nparsers = c\n[flow i]\nparsers = d\n" PARSER (
          "a", "mark = a\nneeds = x\ngives = x") PARSER ("b", "mark = b\ngives = x\ndoes = tell")
          PARSER ("c", "mark = c\nneeds = x\ngives = x\ndoes = tell\nitem-count = 2")
              PARSER ("d", "mark = d\ngives = x") HOOK ("seen", "needs = x");
  Outcome single = run_with_jobs (text, "single", 1), many = run_with_jobs (text, "many", 4);

  g_assert_cmpint (many.status, ==, PROFPIPE_EXIT_OK);
  g_assert_cmpstr (test_read (many.output, "seen.txt"), ==, "a(b()d())b()c(a(b()d())b()d())d()");
  assert_contains (many.summary,
                   "{\"format\":1,\"generator\":\"profpipe\",\"told\":2,\"health\":[");
  g_assert_cmpstr (test_read (single.output, "summary.json"), ==,
                   test_read (many.output, "summary.json"));
  assert_contains (test_read (many.output, "profpipe.log"), "wrote seen.txt");
}

static void
test_ignored_giver (void)
{
  Outcome outcome = puppet_run ("[pipeline]\nflows = f;g\nhooks = all;some\n[flow f]\nparsers = "
                                "a\n[flow g]\nparsers = b\n" PARSER ("a", "mark = a\ngives = x")
                                    PARSER ("b", "mark = b\ngives = y") HOOK ("all", "wants = x;y")
                                        HOOK ("some", "wants = x;y\ndoes = ignore-x"));

  g_assert_cmpint (outcome.status, ==, PROFPIPE_EXIT_OK);
  g_assert_cmpstr (test_read (outcome.output, "all.txt"), ==, "a()");
  g_assert_cmpstr (test_read (outcome.output, "some.txt"), ==, "");
}

static void
test_timelines_are_shared (void)
{
  static const char *const parts[] = {
    "[pipeline]\nflows = f;g\nhooks = one;left;right;two\n",
    "[flow f]\nparsers = a\n[flow g]\nparsers = b\n",
    PARSER ("a", "mark = a\ngives = timeline;y"),
    PARSER ("b", "mark = b\ngives = timeline;x"),
    HOOK ("one", "needs = timeline\ndoes = view"),
    HOOK ("left", "needs = timeline\ndoes = view-and-ignore-x"),
    HOOK ("right", "needs = timeline\ndoes = view-and-ignore-y"),
    HOOK ("two", "needs = timeline\ndoes = view"),
    NULL,
  };
  g_autofree char *text = g_strjoinv ("", (char **) parts);

  for (guint jobs = 1; jobs <= 4; jobs += 3) {
    Outcome outcome = run_with_jobs (text, "out", jobs);
    const char *one = test_read (outcome.output, "one.txt");
    const char *two = test_read (outcome.output, "two.txt");

    g_assert_cmpint (outcome.status, ==, PROFPIPE_EXIT_OK);
    g_assert_cmpstr (strcmp (one, two) < 0 ? one : two, ==, "a b 1");
    g_assert_cmpstr (strcmp (one, two) < 0 ? two : one, ==, "a b 2");
    g_assert_cmpstr (test_read (outcome.output, "left.txt"), ==, "a 1");
    g_assert_cmpstr (test_read (outcome.output, "right.txt"), ==, "b 1");
  }
}

static void
test_side_by_side (void)
{
  static const char text[] = FLOW ("source", "a;b") HOOK ("a", "does = meet\ntimeout = 30")
      HOOK ("b", "does = meet\ntimeout = 30");
  Outcome single =
      run_with_jobs (FLOW ("source", "a;b") HOOK ("a", "") HOOK ("b", ""), "single", 1);

  g_assert_cmpint (run_with_jobs (text, "out", 2).status, ==, PROFPIPE_EXIT_OK);
  g_assert_true (strstr (single.events, "\"stage-end\",\"stage\":\"a\"") <
                 strstr (single.events, "\"stage-begin\",\"stage\":\"b\""));
}

static void
test_failure_is_contained (void)
{
  Outcome outcome = puppet_run (
      FLOW ("bad;none;next;source", "on-bad;on-none;on-next;raises;strays;dump")
          PARSER ("bad", "gives = x\ndoes = fail\nitem-count = 1")
              PARSER ("none", "gives = y\ndoes = absent") PARSER ("next", "needs = x\ngives = z")
                  HOOK ("on-bad", "needs = x") HOOK ("on-none", "needs = y")
                      HOOK ("on-next", "needs = z") HOOK ("raises", "does = raise")
                          HOOK ("strays", "does = stray"));

  g_assert_cmpint (outcome.status, ==, PROFPIPE_EXIT_FAILED);
  g_assert_cmpstr (outcome.error, ==, "");
  assert_contains (outcome.summary,
                   "\"problem\":\"bad: no luck in data\",\"severity\":\"failure\"");
  assert_contains (outcome.summary, "{\"file\":\"data\",\"problem\":\"fault 1 \xef\xbf\xbd\"");
  assert_contains (outcome.summary, "on-bad: needs 'x', which is absent: 'bad' failed");
  assert_contains (outcome.summary, "on-none: needs 'y', which is absent: 'none' had no input");
  assert_contains (outcome.summary, "'next' was skipped after 'bad' failed");
  assert_contains (outcome.summary, "raises: failed without giving a reason");
  assert_contains (outcome.summary, "strays: it adds the product 'undeclared'");
  assert_lacks (outcome.summary, "told");
  assert_lacks (outcome.summary, puppet_capture ());
  g_assert_cmpstr (test_glob (outcome.output, "*.txt"), ==, test_path ("out/dump.txt"));
}

static void
test_nothing_read (void)
{
  Outcome outcome = puppet_run (FLOW ("a", "dump") PARSER ("a", "gives = events\ndoes = absent"));

  g_assert_cmpint (outcome.status, ==, PROFPIPE_EXIT_FAILED);
  assert_contains (outcome.error, "nothing could be read\n  a: no luck in");
  assert_contains (outcome.summary, "capture: nothing could be read");
}

static void
test_thinned_damage (void)
{
  Outcome outcome =
      puppet_run (FLOW ("a", "") PARSER ("a", "does = tell\nflag = on\nitem-count = 25000"));

  g_assert_cmpint (outcome.status, ==, PROFPIPE_EXIT_DAMAGED);
  g_assert_cmpuint (test_count (outcome.summary, "\"problem\":\"fault "), ==, 10 + 9 + 9 + 9 + 1);
  assert_contains (outcome.summary, "fault 20000 ");
  assert_contains (outcome.summary, "25000 reports in all");
}

static void
test_timeouts (void)
{
  Outcome outcome = puppet_run (FLOW ("source", "stuck;slow;dump") HOOK (
      "stuck", "does = hang\ntimeout = 0.2") HOOK ("slow", "does = wait\ntimeout = 0.05"));

  puppet_release ();
  g_assert_cmpint (outcome.status, ==, PROFPIPE_EXIT_FAILED);
  assert_contains (outcome.summary, "stuck: timed out after 0.2 s");
  assert_contains (outcome.summary, "slow: timed out after 0.05 s");
  g_assert_cmpstr (test_glob (outcome.output, "*.txt"), ==, test_path ("out/dump.txt"));
}

static void
cancel_on_slow (ProfpipeRun *run, const char *line, GCancellable *cancellable)
{
  if (strstr (line, "\"stage-begin\",\"stage\":\"slow\"") != NULL)
    g_cancellable_cancel (cancellable);
}

static void
test_cancel (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  ProfpipeRun *run = puppet_run_new (
      FLOW ("slow;source", "dump") PARSER ("slow", "does = wait\nwrites = a"), "out");
  Outcome outcome;

  g_signal_connect (run, "event", G_CALLBACK (cancel_on_slow), cancellable);
  outcome = puppet_execute (run, cancellable);
  g_assert_cmpint (outcome.status, ==, PROFPIPE_EXIT_FAILED);
  assert_contains (outcome.summary, "source: the run was cancelled");
  assert_contains (outcome.summary, "\"files\":[]");
  g_assert_false (test_exists (outcome.output, "a"));
}

static void
test_restore (void)
{
  static const char text[] =
      FLOW ("source", "a;b") HOOK ("a", "needs = events\ndoes = tell\nflag = 1");
  const char *whole = test_format ("%s%s", text, HOOK ("b", ""));
  Outcome first = puppet_run (whole), second;
  g_auto (GStrv) lines = g_strsplit (first.events, "\n", -1);
  ProfpipeRun *run = puppet_run_new (whole, "out");

  for (gsize i = 0; lines[i] != NULL; i++)
    g_assert_cmpint (profpipe_run_restore_stage (run, lines[i], NULL), ==,
                     strstr (lines[i], "stage-end") != NULL);
  second = puppet_execute (run, NULL);
  g_assert_cmpint (second.status, ==, PROFPIPE_EXIT_DAMAGED);
  g_assert_cmpstr (second.summary, ==, first.summary);
  g_assert_cmpuint (test_count (second.events, "stage-begin"), ==, 1);

  run = puppet_run_new (whole, "crash");
  g_assert_true (profpipe_run_restore_stage (
      run, "{\"stage\":\"source\",\"state\":\"failed\",\"message\":\"crashed\"}", NULL));
  second = puppet_execute (run, NULL);
  g_assert_cmpint (second.status, ==, PROFPIPE_EXIT_FAILED);
  assert_contains (second.summary, "source: crashed");
  g_assert_cmpstr (test_glob (second.output, "*.txt"), ==, test_path ("crash/b.txt"));
}

static void
test_steps_are_not_ignored (void)
{
  static const char text[] =
      "[pipeline]\nflows = f\nhooks = a\nsteps = 2\n[flow f]\nparsers = source\n" HOOK ("a", "");
  Outcome outcome =
      puppet_run (test_format ("%s" PARSER ("source", "gives = timeline\ndoes = tell"), text));

  g_assert_cmpint (outcome.status, ==, PROFPIPE_EXIT_FAILED);
  assert_contains (outcome.error, "--steps could not be honoured");
  assert_contains (outcome.summary, "\"files\":[]");
  assert_lacks (outcome.summary, "\"told\"");

  outcome = puppet_run (text);
  assert_contains (outcome.events, "--steps narrows the timeline, but this run has none");
  g_assert_true (test_exists (outcome.output, "a.txt"));
}

static void
test_jobs_bound_stages (void)
{
  Outcome outcome = run_with_jobs (
      FLOW ("source", "a;b;c") HOOK ("a", "") HOOK ("b", "") HOOK ("c", ""), "out", 2);
  const char *first = strstr (outcome.events, "\"stage-begin\",\"stage\":\"source\"");
  const char *last = strstr (outcome.events, "\"stage-begin\",\"stage\":\"c\"");

  g_assert_true (first != NULL && last != NULL);
  /* Four stages have begun by then, so two must have ended. */
  g_assert_cmpuint (test_count (test_format ("%.*s", (int) (last - first), first), "stage-end"), >=,
                    2);
}

static void
test_harness (void)
{
  g_autoptr (ProfpipeRegistry) registry = puppet_registry_new ();
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (registry, puppet_capture ());
  g_autoptr (ProfpipeTable) table = profpipe_table_new ("fed", (const char *[]){ "column", NULL });
  ProfpipeContext *context = profpipe_harness_get_context (harness);
  g_autofree char *output = g_strdup (profpipe_harness_get_output (harness));
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (profpipe_harness_probe (harness, "source", NULL), ==,
                   PROFPIPE_CONFIDENCE_LIKELY);
  g_assert_false (profpipe_harness_run (harness, "dump", NULL, &error));
  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT);
  g_assert_true (profpipe_harness_run (harness, "source", NULL, NULL));
  profpipe_context_add (context, "events", table);
  g_assert_false (profpipe_harness_is_damaged (harness));
  g_assert_true (profpipe_harness_run (harness, "dump",
                                       (const char *[]){ "does=tell", "flag=1", NULL }, NULL));
  g_assert_true (profpipe_harness_is_damaged (harness));
  g_assert_cmpstr (test_read (output, "dump.txt"), ==, "source.mark()fed");
  g_assert_nonnull (profpipe_context_find_table (context, "source.mark()"));
  g_clear_object (&harness);
  g_assert_false (g_file_test (output, G_FILE_TEST_EXISTS));
}

/* Events may be thinned, but not one that follows a pause, nor the last. */
static void
test_progress_of_long_work (void)
{
  Outcome outcome =
      puppet_run (FLOW ("p", "h") PARSER ("p", "gives = a\ndoes = plod") HOOK ("h", "needs = a"));

  assert_contains (outcome.events, "\"stage\":\"p\",\"fraction\":0.25");
  assert_contains (outcome.events, "\"stage\":\"p\",\"fraction\":0.5");
  assert_contains (outcome.events, "\"stage\":\"p\",\"fraction\":0.75");
  assert_contains (outcome.events, "\"stage\":\"p\",\"fraction\":1");
}

void
add_run_tests (void)
{
  g_test_add_func ("/run/order-and-sight", test_order_and_sight);
  g_test_add_func ("/run/ignored-giver", test_ignored_giver);
  g_test_add_func ("/run/timelines-are-shared", test_timelines_are_shared);
  g_test_add_func ("/run/side-by-side", test_side_by_side);
  g_test_add_func ("/run/failure-is-contained", test_failure_is_contained);
  g_test_add_func ("/run/nothing-read", test_nothing_read);
  g_test_add_func ("/run/thinned-damage", test_thinned_damage);
  g_test_add_func ("/run/timeouts", test_timeouts);
  g_test_add_func ("/run/cancel", test_cancel);
  g_test_add_func ("/run/restore", test_restore);
  g_test_add_func ("/run/jobs-bound-stages", test_jobs_bound_stages);
  g_test_add_func ("/run/steps-are-not-ignored", test_steps_are_not_ignored);
  g_test_add_func ("/run/progress-of-long-work", test_progress_of_long_work);
  g_test_add_func ("/run/harness", test_harness);
}
