/* SPDX-License-Identifier: Apache-2.0 */
#include "model.h"

#include "model/timeline-private.h"

/* Three steps of 100 ns, each with one launch. The device runs 150 ns behind the host. */
static GPtrArray *
make_late_device (void)
{
  GPtrArray *products = g_ptr_array_new_with_free_func (g_object_unref);
  ProfpipeSegment *segment = make_segment ("test");
  ProfpipeLinks *links = profpipe_links_new (PROFPIPE_LINK_LAUNCH, segment, segment);

  for (gint64 step = 0; step < 3; step++) {
    gint64 start = 1000 + 100 * step;
    add_slice (segment, PROFPIPE_ROLE_STEP, 0, test_format ("Step#%d", (int) step + 7), start,
               start + 100);
    guint32 call = add_slice (segment, PROFPIPE_ROLE_RUNTIME, 0, "launch", start + 10, start + 20);
    guint32 kernel = add_slice (segment, PROFPIPE_ROLE_COMPUTE, 1,
                                test_format ("kernel%d", (int) step), start + 160, start + 240);
    add_slice (segment, PROFPIPE_ROLE_DERIVED, 1, "Busy", start + 160, start + 240);
    add_slice (segment, PROFPIPE_ROLE_DERIVED, 1, "Idle", start + 240, start + 260);
    profpipe_links_add (links, call, kernel, start + 10);
  }

  ProfpipeOverlay *overlay = profpipe_overlay_new (segment, "note");
  profpipe_overlay_set_text (overlay, 7, "second");
  profpipe_product_freeze (G_OBJECT (segment));
  g_ptr_array_add (products, segment);
  g_ptr_array_add (products, links);
  g_ptr_array_add (products, overlay);
  return products;
}

static ProfpipeTimeline *
select_steps (GPtrArray *products, guint first, guint last)
{
  g_autoptr (ProfpipeTimeline) whole = profpipe_timeline_new (products);

  g_assert_false (profpipe_timeline_is_selected (whole));
  g_ptr_array_extend_and_steal (products,
                                profpipe_timeline_select_steps (whole, first, last, NULL));
  return profpipe_timeline_new (products);
}

static const char *
list_names (ProfpipeSegment *segment)
{
  const guint32 *names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME);
  const char *text = "";

  for (guint32 row = 0; row < profpipe_segment_get_n_events (segment); row++)
    text = test_format ("%s %s", text, profpipe_segment_get_string (segment, names[row]));
  return text;
}

static void
test_windows_follow_late_work (void)
{
  g_autoptr (GPtrArray) products = make_late_device ();
  g_autoptr (ProfpipeTimeline) timeline = profpipe_timeline_new (products);
  ProfpipeSteps *steps = profpipe_timeline_get_steps (timeline);
  gint64 start = 0;
  gint64 end = 0;

  g_assert_cmpuint (profpipe_steps_get_length (steps), ==, 3);
  g_assert_cmpint (profpipe_steps_get (steps, 1, NULL, NULL, &start, &end), ==, 8);
  g_assert_cmpint (start, ==, 1240);
  g_assert_cmpint (end, ==, 1340);
}

static void
test_selection_goes_by_launch (void)
{
  g_autoptr (GPtrArray) products = make_late_device ();
  g_autoptr (ProfpipeTimeline) timeline = select_steps (products, 2, 2);
  ProfpipeSegment *segment = profpipe_timeline_find_segment (timeline, "test");
  gint64 time = 0;

  g_assert_true (profpipe_timeline_is_selected (timeline));
  g_assert_cmpstr (list_names (segment), ==, " Step#8 launch kernel1 Busy");
  g_assert_cmpuint (
      profpipe_timeline_find_source (timeline, PROFPIPE_LINK_LAUNCH, segment, 2, NULL, &time), ==,
      1);
  g_assert_cmpint (time, ==, 1110);
  g_assert_cmpstr (
      profpipe_overlay_get_text (profpipe_timeline_get_overlays (timeline, segment)->pdata[0], 2),
      ==, "second");
  g_assert_cmpuint (profpipe_steps_get_length (profpipe_timeline_get_steps (timeline)), ==, 1);
}

static void
test_idle_stays_between_selected_work (void)
{
  g_autoptr (GPtrArray) products = make_late_device ();
  g_autoptr (ProfpipeTimeline) timeline = select_steps (products, 2, 3);

  g_assert_cmpstr (list_names (profpipe_timeline_find_segment (timeline, "test")), ==,
                   " Step#8 launch kernel1 Busy Idle Step#9 launch kernel2 Busy");
}

static void
test_missing_step_is_refused (void)
{
  g_autoptr (GPtrArray) products = make_late_device ();
  g_autoptr (ProfpipeTimeline) timeline = profpipe_timeline_new (products);
  g_autoptr (GError) error = NULL;

  g_assert_null (profpipe_timeline_select_steps (timeline, 3, 4, &error));
  assert_contains (error->message, "step 4 was asked for, but the capture marks 3 steps");
}

void
add_timeline_tests (void)
{
  g_test_add_func ("/timeline/windows-follow-late-work", test_windows_follow_late_work);
  g_test_add_func ("/timeline/selection-goes-by-launch", test_selection_goes_by_launch);
  g_test_add_func ("/timeline/idle-stays-between-selected-work",
                   test_idle_stays_between_selected_work);
  g_test_add_func ("/timeline/missing-step-is-refused", test_missing_step_is_refused);
}
