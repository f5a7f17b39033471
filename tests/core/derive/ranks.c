/* SPDX-License-Identifier: Apache-2.0 */
/* Several ranks or nodes in one segment. */
#include "derive.h"

/* Two processes count their ids alike and mark three steps. The second runs 60 ns later, so its
 * launches lie in the first's next step, and it has the longer kernels. */
static ProfpipeSegment *
make_merged (int second_rank, const char *second_node)
{
  ProfpipeSegment *segment = profpipe_segment_new ("merged");

  for (gint64 second = 0; second < 2; second++) {
    Driver driver = add_driver (segment, second ? second_rank : 0, second ? second_node : "a", 0);

    for (gint64 step = 0; step < 3; step++) {
      gint64 start = 1000 + 100 * step + 60 * second;

      add_slice (segment, PROFPIPE_ROLE_STEP, driver.thread,
                 test_format ("Step#%d", (int) step + 5), start, 100);
      add_launch (driver, step, start + 50, start + 70, 10 + 30 * second);
    }
  }
  profpipe_segment_set_device_fact (segment, NULL, 0, PROFPIPE_DEVICE_FACT_UNITS, "80");
  profpipe_segment_set_device_fact (segment, "b", 0, PROFPIPE_DEVICE_FACT_UNITS, "304");
  return segment;
}

static const char *
list_steps (ProfpipeSteps *steps)
{
  const char *text = "";

  for (guint32 i = 0; i < profpipe_steps_get_length (steps); i++) {
    gint64 start = 0, end = 0, id = profpipe_steps_get (steps, i, NULL, NULL, &start, &end);
    text = test_format ("%s %d:%d-%d", text, (int) id, (int) start, (int) end);
  }
  return text;
}

static void
check_apart (int rank, const char *node, const char *units)
{
  g_autoptr (ProfpipeSegment) segment = make_merged (rank, node);
  g_autoptr (ProfpipeTimeline) timeline = make_timeline (segment);
  g_autoptr (ProfpipeDevices) devices = profpipe_devices_new (timeline);
  GPtrArray *list = profpipe_devices_list (devices);

  g_assert_cmpuint (list->len, ==, 2);
  g_assert_true (profpipe_devices_get_busiest (devices) == list->pdata[1]);
  g_assert_cmpint (profpipe_device_get_rank (list->pdata[1]), ==, rank);
  g_assert_cmpstr (profpipe_device_get_node (list->pdata[1]), ==, node);
  g_assert_cmpstr (profpipe_device_get_fact (list->pdata[1], PROFPIPE_DEVICE_FACT_UNITS), ==,
                   units);
  for (guint i = 0; i < 2; i++) {
    g_autoptr (ProfpipeWalk) walk = profpipe_device_walk (list->pdata[i]);
    guint count = 0;

    for (; profpipe_walk_next (walk); count++) {
      guint32 row = profpipe_walk_get_row (walk, NULL);
      g_assert_cmpuint (
          profpipe_timeline_find_source (timeline, PROFPIPE_LINK_LAUNCH, segment, row, NULL, NULL),
          ==, row - 1);
    }
    g_assert_cmpuint (count, ==, 3);
    for (guint32 track = 0; track < 4; track++)
      g_assert_cmpint (profpipe_device_has_track (list->pdata[i], segment, track), ==,
                       track / 2 == i);
  }
  g_assert_cmpstr (list_steps (profpipe_device_get_steps (list->pdata[0])), ==,
                   " 5:1000-1100 6:1100-1200 7:1200-1300");
  g_assert_cmpstr (list_steps (profpipe_device_get_steps (list->pdata[1])), ==,
                   " 5:1060-1170 6:1170-1270 7:1270-1370");
  g_assert_cmpstr (list_steps (profpipe_devices_get_steps (devices)), ==,
                   " 5:1060-1170 6:1170-1270 7:1270-1370");
  g_assert_cmpuint (profpipe_steps_get_length (profpipe_timeline_get_steps (timeline)), ==, 3);
}

static void
test_stay_apart (void)
{
  check_apart (1, "a", "80");
  check_apart (0, "b", "304");
}

static void
test_no_foreign_launch (void)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("merged");
  Driver first = add_driver (segment, 0, NULL, 0), second = add_driver (segment, 1, NULL, 0);
  guint32 call = add_slice (segment, PROFPIPE_ROLE_RUNTIME, first.thread, "launch", 10, 1);
  guint32 own = add_slice (segment, PROFPIPE_ROLE_COMPUTE, first.stream, "gemm", 5, 1);
  guint32 foreign = add_slice (segment, PROFPIPE_ROLE_COMPUTE, second.stream, "gemm", 20, 1);
  g_autoptr (ProfpipeJoin) join = profpipe_join_new (segment);

  profpipe_join_add (join, call, 4, 9);
  g_assert_cmpuint (profpipe_join_find (join, own, 4, 9), ==, call);
  g_assert_cmpuint (profpipe_join_find (join, own, 5, 9), ==, PROFPIPE_NONE);
  g_assert_cmpuint (profpipe_join_find (join, foreign, 4, 9), ==, PROFPIPE_NONE);
}

static void
test_no_foreign_flow (void)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("merged");
  guint32 name = profpipe_segment_intern (segment, "arrow", -1);

  for (int rank = 0; rank < 2; rank++) {
    Driver driver = add_driver (segment, rank, NULL, 0);
    guint32 start =
        profpipe_segment_add_event (segment, PROFPIPE_KIND_FLOW_START, PROFPIPE_ROLE_OTHER,
                                    driver.thread, name, 10 + 10 * rank, 0);
    guint32 end = profpipe_segment_add_event (segment, PROFPIPE_KIND_FLOW_END, PROFPIPE_ROLE_OTHER,
                                              driver.stream, name, 50, 0);

    profpipe_segment_set_field (segment, start, PROFPIPE_FIELD_CORRELATION, 1);
    profpipe_segment_set_field (segment, end, PROFPIPE_FIELD_CORRELATION, 1);
    add_launch (driver, 1, 10 + 10 * rank, 50, 5);
  }

  g_autoptr (ProfpipeLinks) links =
      profpipe_links_new_from_flows (PROFPIPE_LINK_LAUNCH, segment, "arrow", NULL, NULL);
  g_assert_cmpuint (profpipe_links_get_length (links), ==, 2);
  for (guint32 i = 0; i < 2; i++) {
    guint32 call = 0, kernel = 0;

    profpipe_links_get (links, i, &call, &kernel);
    g_assert_cmpuint (call + 1, ==, kernel);
  }
}

static void
test_selection (void)
{
  g_autoptr (ProfpipeSegment) segment = make_merged (1, "a");
  g_autoptr (GPtrArray) products = make_products (segment);
  g_autoptr (ProfpipeTimeline) whole = profpipe_timeline_new (products);

  g_ptr_array_extend_and_steal (products, profpipe_timeline_select_steps (whole, 2, 2, NULL));

  g_autoptr (ProfpipeTimeline) narrow = profpipe_timeline_new (products);
  g_autoptr (ProfpipeWalk) walk = profpipe_walk_new (narrow, G_MAXUINT32, PROFPIPE_WALK_SLICES);
  const char *starts = "";
  while (profpipe_walk_next (walk))
    starts = test_format ("%s %d", starts, (int) profpipe_walk_get_start (walk));
  g_assert_cmpstr (starts, ==, " 1100 1150 1170 1160 1210 1230");
  g_assert_false (profpipe_walk_next (walk));
}

void
add_rank_tests (void)
{
  g_test_add_func ("/ranks/stay-apart", test_stay_apart);
  g_test_add_func ("/ranks/no-foreign-launch", test_no_foreign_launch);
  g_test_add_func ("/ranks/no-foreign-flow", test_no_foreign_flow);
  g_test_add_func ("/ranks/selection", test_selection);
}
