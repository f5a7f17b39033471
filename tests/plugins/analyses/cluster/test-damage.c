/* SPDX-License-Identifier: Apache-2.0 */
/* The cluster step on ranks' results that were cut, removed or saved by another program. */
#include "job.h"

#include <glib/gstdio.h>

#define TIMES "cluster_step_trace_time.csv"

static const char summary[] = "{\"files\":[{\"name\":\"rank_digest.json\"},{\"name\":\"step_trace_"
                              "time.csv\"},{\"name\":\"communication.json\"}]}";
static const char times[] = "Step,Computing,Free\r\n1,10.5,1\r\n2,20.5,2\r\n";
static const char operators[] =
    "{\"step1\":{\"collective\":{\"first@g\":{\"a\":1},\"second@g\":{\"a\":2}}}}";

static const char *
make_digest (guint rank)
{
  return test_format ("{\"rank\":1%u,\"device\":{},\"steps\":["
                      "{\"id\":1,\"duration_ns\":9000,\"compute_ns\":7000,\"kernels\":1},"
                      "{\"id\":2,\"duration_ns\":9000,\"compute_ns\":7000,\"kernels\":1}]}",
                      rank);
}

/* Runs the step on ranks 10 and 11, after one file of the second was replaced or removed. */
static TestResult
run_with (const char *name, const char *data, gssize length)
{
  for (guint i = 0; i < 2; i++) {
    test_write (test_format ("out/%u/summary.json", i), summary, -1);
    test_write (test_format ("out/%u/rank_digest.json", i), make_digest (i), -1);
    test_write (test_format ("out/%u/step_trace_time.csv", i), times, -1);
    test_write (test_format ("out/%u/communication.json", i), operators, -1);
  }

  const char *path = test_write (test_format ("out/1/%s", name), data != NULL ? data : "", length);
  if (data == NULL)
    g_assert_no_errno (g_unlink (path));
  return job_try_cluster_step (
      "{\"captures\":[{\"exit\":0,\"results\":\"../0\"},{\"exit\":0,\"results\":\"../1\"}]}",
      "cluster-communication");
}

static void
run_damaged (const char *name, const char *data, gssize length)
{
  TestResult result = run_with (name, data, length);

  assert_status (result, 3);
  assert_contains (result.err, name);
  assert_contains (job_get ("out", "health"), name);
}

static void
run_cut (const char *name, const char *text, const char *before)
{
  run_damaged (name, text, strstr (text, before) - text);
}

static const char *
read_result (const char *name)
{
  return test_read (test_path ("out/" CLUSTER), name);
}

static void
test_summary (void)
{
  run_cut ("summary.json", summary, "digest");
  assert_contains (read_result (TIMES), "2,rank,11,20.5,");
  run_damaged ("summary.json", NULL, 0);
  assert_contains (read_result (TIMES), "2,rank,11,20.5,");
}

static void
test_digest (void)
{
  run_cut ("rank_digest.json", make_digest (1), "2,\"duration");
  g_assert_cmpstr (job_get ("out", "steps/0/ranks"), ==, "2");
  g_assert_cmpstr (job_get ("out", "steps/1/ranks"), ==, "1");

  /* What is left of 11 must not pass for rank 1. */
  run_cut ("rank_digest.json", make_digest (1), "1,\"device");
  g_assert_cmpstr (job_get ("out", "ranks/0/rank"), ==, "10");
  g_assert_null (job_get ("out", "ranks/1"));

  run_damaged ("rank_digest.json", NULL, 0);
  assert_contains (job_get ("out", "health"), "its digest cannot be read");
}

static void
test_reports (void)
{
  run_cut ("communication.json", operators, "2}");
  g_assert_cmpstr (job_find ("out", "cluster_communication.json", "(10, 11)/step1/first@g/11/a"),
                   ==, "1");
  g_assert_null (job_find ("out", "cluster_communication.json", "(10, 11)/step1/second@g/11"));

  run_cut ("step_trace_time.csv", times, ".5,2");
  assert_contains (read_result (TIMES), "1,rank,11,10.5,");
  assert_lacks (read_result (TIMES), "2,rank,11,");

  run_damaged ("step_trace_time.csv", "Step,Computing,Free\n1,#VALUE!,1\n2,20.5,2\n", -1);
  assert_lacks (read_result (TIMES), "1,rank,11,");
  assert_contains (read_result (TIMES), "2,rank,11,20.5,");

  run_damaged ("step_trace_time.csv", NULL, 0);
  assert_contains (read_result (TIMES), "2,rank,11,7.0,");
}

static void
test_saved_again (void)
{
  TestResult result = run_with ("step_trace_time.csv", times, -1);
  const char *clean = read_result (TIMES), *steps = job_get ("out", "steps");

  assert_status (result, 0);
  result = run_with ("step_trace_time.csv",
                     "\xef\xbb\xbfRank 11;;\n\nstep;computing;free\n1;10,5;1\n2;20,5;2\n", -1);
  assert_status (result, 0);
  g_assert_cmpstr (read_result (TIMES), ==, clean);

  gsize size = 0;
  g_autofree char *wide =
      g_convert (test_format ("%s\r\n", make_digest (1)), -1, "UTF-16", "UTF-8", NULL, &size, NULL);
  result = run_with ("rank_digest.json", wide, (gssize) size);
  assert_status (result, 0);
  g_assert_cmpstr (job_get ("out", "steps"), ==, steps);
}

void
add_damage_tests (void)
{
  g_test_add_func ("/cluster/damage/summary", test_summary);
  g_test_add_func ("/cluster/damage/digest", test_digest);
  g_test_add_func ("/cluster/damage/reports", test_reports);
  g_test_add_func ("/cluster/damage/saved-again", test_saved_again);
}
