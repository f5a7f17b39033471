/* SPDX-License-Identifier: Apache-2.0 */
/* The ways from findings, rows, charts and ranks to the timeline, and back. */
#include "driver.h"

#include "pages/timeline-page.h"
#include "traces.h"

static DesktopTimelineView *
get_view (DesktopWindow *window)
{
  wait_for_frame (window);
  return find_widget (window, DESKTOP_TYPE_TIMELINE_VIEW, NULL);
}

static const Scene *
get_scene (DesktopWindow *window)
{
  return desktop_timeline_view_get_scene (get_view (window));
}

static void
assert_in_view (const Scene *scene, guint32 slice, const char *name)
{
  g_assert_cmpuint (slice, !=, PROFPIPE_NONE);

  guint32 row = profpipe_store_find_row (scene->store, slice);
  g_assert_cmpstr (scene->store->names + scene->store->slices[slice].name, ==, name);
  g_assert_true (scene_shows_row (scene, row));
  g_assert_cmpint (scene_get_row_top (scene, row), >=, RULER_HEIGHT);
  g_assert_cmpint (scene_get_row_top (scene, row) + ROW_HEIGHT, <=, scene->height);
  g_assert_cmpint (scene->store->slices[slice].end, >=, scene->start);
  g_assert_cmpint (scene->store->slices[slice].start, <=, scene->start + scene->length);
}

static void
assert_selected (DesktopWindow *window, const char *name)
{
  const Scene *scene = get_scene (window);

  assert_in_view (scene, scene->selected, name);
}

static void
go_back (DesktopWindow *window)
{
  g_action_group_activate_action (G_ACTION_GROUP (window), "back", NULL);
  wait_for_state (window, SESSION_SHOWING);
}

static void
check_finding (DesktopWindow *window)
{
  press (window, "Show in Timeline");

  const Scene *scene = get_scene (window);
  gint64 start = scene->start;
  assert_selected (window, SLOW_OPERATOR);
  assert_in_view (scene, g_array_index (scene->work, guint32, 0), "late");
  g_assert_cmpint (scene->mark_end - scene->mark_start, ==, 1680000);
  for (int i = 0; i < 6; i++)
    type_key (get_view (window), GDK_KEY_Up, GDK_CONTROL_MASK);
  assert_selected (window, "torch/_ops.py(1): call");
  g_assert_cmpint (scene->start, ==, start);
  go_back (window);
  assert_contains (read_screen (window), "\nFindings\n");
  g_assert_false (g_action_group_get_action_enabled (G_ACTION_GROUP (window), "back"));
}

static void
check_roofline (DesktopWindow *window)
{
  choose_table (window, "Operators");

  GtkWidget *chart = find_widget (window, GTK_TYPE_DRAWING_AREA, NULL);
  type_key (chart, GDK_KEY_Right, 0);
  /* 2 * 1024 * 512 * 2048 FLOPs, four times. */
  assert_contains (read_screen (window),
                   "aten::mm [[1024,512],[512,2048]]: 530 µs at 16.2 TFLOP/s");
  type_key (chart, GDK_KEY_Return, 0);
  assert_selected (window, get_long_name ());

  const char *screen = read_screen (window);
  assert_contains (screen, "\nOperator\naten::mm\nLaunched by\ncudaLaunchKernel\nModule\n");
  assert_contains (screen, "Linear_0\nShapes\n[[1024,512],[512,2048]]\n");
  assert_contains (screen, "\nSource line\n" SOURCE_LINE "\n");
  press (window, "aten::mm");
  assert_selected (window, "aten::mm");
  assert_contains (read_screen (window), "\n2 kernels in 134 µs\n");
  press (window, "reduce");
  assert_selected (window, "reduce");
  go_back (window);
  assert_selected (window, "aten::mm");
  type_key (get_view (window), GDK_KEY_k, 0);
  assert_selected (window, get_long_name ());
}

static void
check_search (DesktopWindow *window)
{
  gtk_widget_activate_action (GTK_WIDGET (get_view (window)), "results.search", NULL);
  type_key (get_view (window), GDK_KEY_Escape, 0);

  GtkEditable *entry = find_widget (window, GTK_TYPE_SEARCH_ENTRY, NULL);
  gtk_editable_set_text (entry, test_format ("%s ", get_long_name ()));
  wait_until (strstr (read_screen (window), "\n4 matches\n") != NULL);
  g_signal_emit_by_name (entry, "previous-match");
  assert_selected (window, get_long_name ());
  assert_contains (read_screen (window), "\n4 of 4\n");
  g_signal_emit_by_name (entry, "activate");
  assert_contains (read_screen (window), "\n1 of 4\n");

  choose (window, "Device 1");
  assert_contains (read_screen (window), "\nNo matches\n");
  g_assert_cmpuint (get_scene (window)->places[0].n_rows, ==, 0);
  choose (show_page (window, "tables"), "Idle Gaps");
  assert_contains (read_screen (window), "\nNothing is listed for this device.\n");
  assert_lacks (read_screen (window), "different search");
  choose (show_page (window, "timeline"), "All Devices");
}

static void
check_tables (DesktopWindow *window)
{
  GtkColumnView *tree = choose_table (window, "Modules");

  assert_contains (read_screen (tree), "\nNet_0\n930 µs\n400 µs\n");
  g_signal_emit_by_name (tree, "activate", 1);
  assert_selected (window, get_long_name ());
  go_back (window);
  gtk_editable_set_text (find_widget (window, GTK_TYPE_SEARCH_ENTRY, NULL), "linear ");
  wait_until (strstr (read_screen (window), "\n1 of ") != NULL);

  g_signal_emit_by_name (choose_table (window, "Idle Gaps"), "activate", 2);
  assert_selected (window, SLOW_OPERATOR);

  gtk_widget_activate (
      find_widget (show_page (window, "overview"), GTK_TYPE_LIST_BOX_ROW, "\nStep 2\n"));
  g_assert_cmpint (get_scene (window)->mark_start, ==, 4000000);
}

static void
test_capture (void)
{
  DesktopWindow *window = open_until (write_trace (), SESSION_SHOWING);

  check_finding (window);
  check_roofline (window);
  check_search (window);
  check_tables (window);
  gtk_window_close (GTK_WINDOW (window));
}

static void
assert_rank_1 (DesktopWindow *window)
{
  wait_for_state (window, SESSION_SHOWING);
  assert_contains (get_results (window)->folder, "rank1");
  assert_contains (read_screen (find_widget (window, GTK_TYPE_DROP_DOWN, NULL)), "rank1");
}

static void
choose_cell (DesktopWindow *window, const char *note, int column)
{
  GtkWidget *chart =
      find_widget (find_widget (window, GTK_TYPE_LIST_BOX_ROW, note), GTK_TYPE_DRAWING_AREA, NULL);

  gtk_widget_grab_focus (chart);
  type_key (chart, GDK_KEY_Left, 0);
  type_key (chart, GDK_KEY_Down, 0);
  for (int i = 0; i < column; i++)
    type_key (chart, GDK_KEY_Right, 0);
  type_key (chart, GDK_KEY_Return, 0);
  assert_rank_1 (window);
}

static void
test_job (void)
{
  DesktopWindow *window = open_until (write_job (), SESSION_SHOWING);

  GtkWidget *steps = find_widget (window, ADW_TYPE_PREFERENCES_GROUP, "\nStep 2\n");
  g_assert_false (gtk_widget_get_visible (
      adw_preferences_group_get_header_suffix (ADW_PREFERENCES_GROUP (steps))));
  assert_contains (read_screen (window), "the remaining error is about 0 ns");
  press (window, "Show on Rank 1");
  assert_rank_1 (window);
  go_back (window);

  choose_cell (window, "strongest red", 2);
  g_assert_cmpint (get_scene (window)->mark_start, ==, RANK_CLOCK_NS + 6000000);
  go_back (window);

  choose_cell (window, "remaining error", 20);
  g_assert_cmpint (ABS (get_scene (window)->mark_start - (RANK_CLOCK_NS + 6000000)), <, 50000);
  go_back (window);

  g_signal_emit_by_name (choose_table (window, "Ranks"), "activate", 1);
  assert_rank_1 (window);
  go_back (window);
  assert_contains (read_screen (window), "\nExtra Own Time\n");
  gtk_window_close (GTK_WINDOW (window));
}

static void
test_devices (void)
{
  DesktopWindow *window = open_until (write_starved_trace (), SESSION_SHOWING);
  GtkWidget *overview = show_page (window, "overview");

  assert_contains (read_screen (overview), "\nOn the busiest device.\n");
  assert_contains (read_screen (choose_table (window, "Kernels on the Critical Path")), "\nlong\n");
  choose (show_page (window, "overview"), "Device 1");
  assert_lacks (read_screen (overview), "On the busiest device.");
  gtk_widget_activate (find_widget (overview, GTK_TYPE_LIST_BOX_ROW, "\nStep 2\n"));
  g_assert_cmpuint (get_scene (window)->device, !=, PROFPIPE_NONE);

  const char *path = read_screen (choose_table (window, "Kernels on the Critical Path"));
  assert_contains (path, "\nlate\n");
  assert_lacks (path, "\nlong\n");

  assert_contains (read_screen (choose_table (window, "Critical Path")), "\nHost\n1.9");
  assert_contains (read_screen (choose_table (window, "Idle Time by Cause")),
                   "\nHost too slow\n7.1");

  GtkColumnView *gaps = choose_table (window, "Idle Gaps");
  assert_contains (read_screen (gaps), "\nhost\n" SLOW_OPERATOR "\n");
  g_signal_emit_by_name (gaps, "activate", 0);
  assert_selected (window, SLOW_OPERATOR);
  choose (window, "Device 0");
  assert_lacks (read_screen (choose_table (window, "Idle Gaps")), "\nlate\n");
  gtk_window_close (GTK_WINDOW (window));
}

static void
test_nothing_compared (void)
{
  test_write ("job/a.folded", "main;work 3\n", -1);
  test_write ("job/b.folded", "main;rest 2\n", -1);

  DesktopWindow *window = open_until (test_path ("job"), SESSION_SHOWING);
  assert_contains (read_screen (window), "\nNothing was compared\n");
  assert_lacks (read_screen (window), "No findings");
  gtk_window_close (GTK_WINDOW (window));
}

void
add_link_tests (void)
{
  g_test_add_func ("/links/capture", test_capture);
  g_test_add_func ("/links/devices", test_devices);
  g_test_add_func ("/links/job", test_job);
  g_test_add_func ("/links/nothing-compared", test_nothing_compared);
}
