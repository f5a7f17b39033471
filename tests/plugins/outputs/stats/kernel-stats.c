/* SPDX-License-Identifier: Apache-2.0 */
#include "stage.h"

#define HEADER "Name,Calls,TotalDurationNs,AverageNs,Percentage,MinNs,MaxNs,StdDev\n"

typedef struct {
  ProfpipeRole role;
  const char *name;
  gint64 duration;
} Event;

static void
add_segment (ProfpipeHarness *harness, const Event *events)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
  guint32 process = profpipe_segment_add_process (segment, "1", NULL);
  guint32 track = profpipe_segment_add_track (segment, process, "1", NULL);

  for (const Event *event = events; event->name != NULL; event++)
    profpipe_segment_add_event (segment, PROFPIPE_KIND_SLICE, event->role, track,
                                profpipe_segment_intern (segment, event->name, -1), 0,
                                event->duration);
  profpipe_context_add (profpipe_harness_get_context (harness), PROFPIPE_PRODUCT_TIMELINE, segment);
}

static void
test_figures (void)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);

  /* The squares of these durations overflow 64 bits. */
  add_segment (harness, (Event[]){ { PROFPIPE_ROLE_COMPUTE, "f<1, \"2\">", 5000000001 },
                                   { PROFPIPE_ROLE_COPY, "copy", 70 },
                                   { PROFPIPE_ROLE_COMPUTE, "b", 0 },
                                   { PROFPIPE_ROLE_COMPUTE, "=1+2", 0 },
                                   { 0 } });
  add_segment (harness, (Event[]){ { PROFPIPE_ROLE_COMMUNICATION, "reduce", 50000000 },
                                   { PROFPIPE_ROLE_DERIVED, "reduce", 9 },
                                   { PROFPIPE_ROLE_COMPUTE, "f<1, \"2\">", 5000000004 },
                                   { 0 } });
  stage_run (harness, "kernel-stats", NULL);
  g_assert_cmpstr (stage_read (harness, "kernel_stats.csv"), ==,
                   HEADER "\"f<1, \"\"2\"\">\",2,10000000005,5000000002.500000,99.50,5000000001,"
                          "5000000004,2.121320\n"
                          "reduce,1,50000000,50000000.000000,0.4975,50000000,50000000,"
                          "0.00000000e+00\n"
                          "'=1+2,1,0,0.00000000e+00,0.000e+00,0,0,0.00000000e+00\n"
                          "b,1,0,0.00000000e+00,0.000e+00,0,0,0.00000000e+00\n");
}

static void
test_refusals (void)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);
  Event longest = { PROFPIPE_ROLE_COMPUTE, "k", PROFPIPE_TIME_LIMIT };

  add_segment (harness, (Event[]){ { PROFPIPE_ROLE_OPERATOR, "add", 5 }, { 0 } });
  stage_fails (harness, "kernel-stats", NULL, PROFPIPE_ERROR_ABSENT, "no kernels");
  add_segment (harness, (Event[]){ longest, longest, longest, { 0 } });
  stage_fails (harness, "kernel-stats", NULL, PROFPIPE_ERROR_LIMIT, "2^63");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/kernel-stats/figures", test_figures);
  g_test_add_func ("/kernel-stats/refusals", test_refusals);
  return g_test_run ();
}
