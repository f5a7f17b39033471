/* SPDX-License-Identifier: Apache-2.0 */
#include "driver.h"

#include "members.h"
#include "pages/timeline-page.h"

#define NOTES_PIPELINE "[pipeline]\ninput = capture\nflows = f\n%s\n[flow f]\nparsers = notes\n"

static void
close_window (DesktopWindow *window)
{
  gtk_window_close (GTK_WINDOW (window));
}

static void
check_overview (DesktopWindow *window)
{
  g_autoptr (JsonNode) summary = test_read_json (get_results (window)->folder, "summary.json");
  g_autoptr (GPtrArray) findings = member_list_objects (json_node_get_object (summary), "findings");
  const char *screen = read_screen (window);

  g_assert_cmpuint (findings->len, >, 0);
  g_assert_cmpstr (profpipe_member_get_text (findings->pdata[0], "id"), ==, "host-bound");
  assert_contains (screen, profpipe_member_get_text (findings->pdata[0], "title"));
  assert_contains (screen, profpipe_member_get_text (findings->pdata[0], "advice"));
  assert_contains (screen, "\nIdle\n");
  g_assert_cmpuint (test_count (screen, "\nStep "), ==, 3);

  JsonObject *evidence = profpipe_member_get_object (findings->pdata[0], "evidence");
  press (window, "Show in Timeline");
  const Scene *scene =
      desktop_timeline_view_get_scene (find_widget (window, DESKTOP_TYPE_TIMELINE_VIEW, NULL));
  g_assert_cmpint (scene->mark_start, ==, profpipe_member_get_integer (evidence, "start_ns", 0));
  g_assert_cmpint (scene->mark_end, ==, profpipe_member_get_integer (evidence, "end_ns", 0));
  g_assert_cmpint (scene->start, <=, scene->mark_start);
  g_assert_cmpint (scene->start + scene->length, >=, scene->mark_end);
  g_assert_cmpint (scene->length, <=, 2 * (scene->mark_end - scene->mark_start));
  /* The finding names a task of the framework's queue. */
  assert_contains (read_screen (window), "\nDevice work\n1 kernel in ");
}

static const Cell *
get_cell (GListModel *rows, guint position, const char *key)
{
  g_autoptr (DesktopRow) row = g_list_model_get_item (rows, position);

  return row_get (row, key);
}

static void
check_kernels (DesktopWindow *window)
{
  GtkWidget *page = show_page (window, "tables");
  GtkColumnView *table = find_widget (page, GTK_TYPE_COLUMN_VIEW, NULL);
  GListModel *rows = G_LIST_MODEL (gtk_column_view_get_model (table));
  const char *csv = test_read (get_results (window)->folder, "kernel_stats.csv");
  guint count = g_list_model_get_n_items (rows);

  g_assert_cmpuint (count, ==, test_count (csv, "\n") - 1);
  assert_contains (csv, test_format ("StdDev\n%s,", get_cell (rows, 0, "name")->text));
  assert_contains (read_screen (page), get_cell (rows, 0, "name")->text);

  g_autoptr (GtkColumnViewColumn) calls =
      g_list_model_get_item (gtk_column_view_get_columns (table), 3);
  gtk_column_view_sort_by_column (table, calls, GTK_SORT_ASCENDING);
  for (guint i = 1; i < count; i++)
    g_assert_cmpfloat (get_cell (rows, i - 1, "calls")->real, <=,
                       get_cell (rows, i, "calls")->real);

  gtk_editable_set_text (find_widget (page, GTK_TYPE_SEARCH_ENTRY, NULL), "MATMUL");
  wait_until (g_list_model_get_n_items (rows) < count);
  g_assert_cmpuint (g_list_model_get_n_items (rows), >, 0);
  for (guint i = 0; i < g_list_model_get_n_items (rows); i++)
    assert_contains (get_cell (rows, i, "name")->text, "MatMul");

  g_signal_emit_by_name (table, "activate", 0);
  wait_for_frame (window);
  const Scene *scene =
      desktop_timeline_view_get_scene (find_widget (window, DESKTOP_TYPE_TIMELINE_VIEW, NULL));
  const ProfpipeStoreSlice *slice = &scene->store->slices[scene->selected];
  g_assert_cmpfloat ((double) (slice->end - slice->start), ==, get_cell (rows, 0, "max_ns")->real);
  assert_contains (read_screen (window), get_cell (rows, 0, "name")->text);
  assert_contains (read_screen (window), "\nKind\nCompute\n");
  assert_contains (read_screen (window), "\nLaunched by\n");
  /* The line is only known to the operator, which is on another thread than the launch. */
  assert_contains (read_screen (window), "\nSource line\ntrain.py(");
}

/* A kernel is selected. */
static void
check_timeline (DesktopWindow *window)
{
  DesktopTimelineView *view = find_widget (window, DESKTOP_TYPE_TIMELINE_VIEW, NULL);
  const Scene *scene = desktop_timeline_view_get_scene (view);
  gpointer drag = find_controller (view, GTK_TYPE_GESTURE_DRAG);
  guint32 kernel = scene->selected;
  gint64 length = scene->length, start = scene->start;
  double y = scene_get_row_top (scene, profpipe_store_find_row (scene->store, kernel)) + 5;

  type_key (view, GDK_KEY_Escape, 0);
  assert_lacks (read_screen (window), "Launched by");
  g_signal_emit_by_name (find_controller (view, GTK_TYPE_GESTURE_CLICK), "released", 1,
                         scene_time_to_x (scene, scene->store->slices[kernel].start) + 1, y);
  g_assert_cmpuint (scene->selected, ==, kernel);

  g_signal_emit_by_name (drag, "drag-begin", 500.0, y);
  g_signal_emit_by_name (drag, "drag-update", -(scene->width - scene->gutter) / 4.0, 0.0);
  g_assert_cmpint (ABS (scene->start - start - length / 4), <=, 1);
  type_key (view, GDK_KEY_s, 0);
  g_assert_cmpint (scene->length, >, length);

  gtk_widget_activate_action (GTK_WIDGET (view), "timeline.select-cause", NULL);
  g_assert_cmpuint (scene->selected, ==, scene->store->slices[kernel].cause);
  g_assert_cmpint (scene->store->slices[scene->selected].start, <,
                   scene->store->slices[kernel].start);
  gtk_widget_activate_action (GTK_WIDGET (view), "timeline.zoom-to-all", NULL);
  g_assert_cmpint (scene->length, ==, scene->store->end - scene->store->start);
}

static void
check_narrow (DesktopWindow *window)
{
  static const char *const pages[] = { "overview", "tables", "timeline", "health" };
  int least = 0;

  gtk_window_set_default_size (GTK_WINDOW (window), 360, 640);
  wait_until (gtk_widget_get_width (GTK_WIDGET (window)) <= 360);
  for (gsize i = 0; i < G_N_ELEMENTS (pages); i++) {
    gtk_widget_measure (show_page (window, pages[i]), GTK_ORIENTATION_HORIZONTAL, -1, &least, NULL,
                        NULL, NULL);
    g_assert_cmpint (least, <=, 360);
  }
  g_assert_true (
      adw_view_switcher_bar_get_reveal (find_widget (window, ADW_TYPE_VIEW_SWITCHER_BAR, NULL)));
  assert_lacks (read_screen (show_page (window, "tables")), "Deviation");
  gtk_window_set_default_size (GTK_WINDOW (window), 1100, 760);
}

static void
test_demo (void)
{
  DesktopWindow *window = open_until (DEMO, SESSION_SHOWING);

  g_assert_true (g_str_has_prefix (get_results (window)->folder, g_get_user_cache_dir ()));
  g_assert_false (test_exists (DEMO, "ASCEND_PROFILER_OUTPUT"));
  g_assert_true (g_action_group_get_action_enabled (G_ACTION_GROUP (window), "open-report"));
  g_assert_true (g_action_group_get_action_enabled (G_ACTION_GROUP (window), "open-results"));
  check_overview (window);
  check_kernels (window);
  check_timeline (window);

  const char *health = read_screen (show_page (window, "health"));
  assert_contains (health, "Nothing was lost");
  assert_contains (health, "\ntrace-view\n");

  /* It is now in the recent list. */
  g_autofree char *name = g_path_get_basename (DEMO);
  desktop_session_cancel (desktop_window_get_session (window));
  wait_for_state (window, SESSION_EMPTY);
  g_assert_true (gtk_widget_activate (find_widget (window, ADW_TYPE_ACTION_ROW, name)));
  g_assert_cmpint (desktop_window_get_session (window)->state, ==, SESSION_OPENING);
  wait_for_state (window, SESSION_SHOWING);
  check_narrow (window);
  close_window (window);
}

static const char *
write_pipeline (const char *keys)
{
  test_write ("capture/notes.txt", "a note\n", -1);
  return test_write ("run.ini", test_format (NOTES_PIPELINE, keys), -1);
}

static void
test_approval (void)
{
  DesktopWindow *window =
      open_until (write_pipeline ("hooks = copy-notes\noutput = one"), SESSION_ASKING);

  assert_contains (read_screen (window), "output = one\n");
  write_pipeline ("hooks = copy-notes\noutput = two");
  press (window, "Run");
  wait_for_state (window, SESSION_ASKING);
  assert_contains (read_screen (window), "output = two\n");
  g_assert_false (test_exists (test_path ("."), "one") || test_exists (test_path ("."), "two"));

  press (window, "Run");
  wait_for_state (window, SESSION_SHOWING);
  g_assert_cmpstr (test_read (test_path ("two"), "copy.txt"), ==, "a note\n");
  assert_contains (read_screen (show_page (window, "timeline")), "No Timeline");
  assert_contains (read_screen (show_page (window, "tables")), "No Tables");

  write_pipeline ("hoks = copy-notes");
  g_action_group_activate_action (G_ACTION_GROUP (window), "reload", NULL);
  wait_for_state (window, SESSION_ASKING);
  press (window, "Run");
  wait_for_state (window, SESSION_FAILED);
  assert_contains (read_screen (window), "run.ini: line 4");
  close_window (window);
}

static void
test_cancel (void)
{
  DesktopWindow *window = open_until (
      write_pipeline ("hooks = faulty-hook\noutput = out\n[hook faulty-hook]\nfault = hang"),
      SESSION_ASKING);

  press (window, "Run");
  wait_for_state (window, SESSION_RUNNING);
  wait_until (strstr (read_screen (window), "\nnotes\nDone\n") != NULL &&
              strstr (read_screen (window), "\nfaulty-hook\nRunning\n") != NULL);
  press (window, "Cancel");
  /* The state changes only when the command line has ended and its workers' pipes have closed. */
  wait_for_state (window, SESSION_EMPTY);
  assert_contains (read_screen (window), "Open a Capture");
  g_assert_false (test_exists (test_path ("out"), "faulty.txt"));
  close_window (window);
}

#define KERNEL(name, time)                                                                         \
  "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"" name "\",\"pid\":0,\"tid\":7,\"ts\":" #time       \
  ",\"dur\":5,\"args\":{\"device\":0,\"<i>\":\"&amp;\"}}"

static void
test_broken_capture (void)
{
  DesktopWindow *window = open_until (test_write ("<b>&.bin", "\1\2\3", -1), SESSION_FAILED);

  assert_contains (read_screen (window), "Analysis Failed");
  assert_contains (read_screen (find_widget (window, ADW_TYPE_STATUS_PAGE, NULL)),
                   test_path ("<b>&.bin"));
  g_assert_false (g_action_group_get_action_enabled (G_ACTION_GROUP (window), "open-report"));

  /* What is readable of a cut file is shown, and its texts stay texts. */
  test_write ("<b>&.bin",
              "{\"traceEvents\":[" KERNEL ("=f<b>&, \\\"x\\\"", 10) ",{\"ph\":\"X\",\"na", -1);
  press (window, "Try Again");
  wait_for_state (window, SESSION_SHOWING);
  assert_contains (read_screen (window), "is damaged");
  press (window, "Details");
  assert_contains (read_screen (window), "kineto · <b>&.bin");
  assert_contains (read_screen (show_page (window, "tables")), "\n=f<b>&, \"x\"\n");
  g_signal_emit_by_name (find_widget (window, GTK_TYPE_COLUMN_VIEW, NULL), "activate", 0);
  wait_for_frame (window);
  assert_contains (read_screen (window), "\n<i>\n&amp;\n");
  close_window (window);
}

static void
test_drop_several_captures (void)
{
  DesktopWindow *window = open_until (test_path ("missing"), SESSION_FAILED);
  g_autoptr (GFile) folder = g_file_new_for_path (test_path ("job"));
  g_auto (GValue) dropped = G_VALUE_INIT;
  gboolean taken = FALSE;

  assert_contains (read_screen (window), "missing: No such file");
  test_write ("job/rank10.json", "{\"traceEvents\":[" KERNEL ("tenth", 10) "]}", -1);
  test_write ("job/rank2.json", "{\"traceEvents\":[" KERNEL ("second", 10) "]}", -1);
  g_value_take_boxed (g_value_init (&dropped, GDK_TYPE_FILE_LIST),
                      gdk_file_list_new_from_array (&folder, 1));
  g_signal_emit_by_name (
      find_controller (find_widget (window, ADW_TYPE_TOAST_OVERLAY, NULL), GTK_TYPE_DROP_TARGET),
      "drop", &dropped, 0.0, 0.0, &taken);
  g_assert_true (taken);
  wait_for_state (window, SESSION_SHOWING);

  GtkDropDown *captures = find_widget (window, GTK_TYPE_DROP_DOWN, NULL);
  assert_contains (read_screen (captures), "\nAll Ranks\n");
  gtk_drop_down_set_selected (captures, 1);
  wait_for_state (window, SESSION_SHOWING);
  assert_contains (read_screen (show_page (window, "tables")), "\nsecond\n");
  gtk_drop_down_set_selected (captures, 2);
  wait_for_state (window, SESSION_SHOWING);
  assert_contains (read_screen (window), "\nrank10.json\n");
  assert_contains (read_screen (window), "\ntenth\n");
  close_window (window);
}

static void
copy_plugin (const char *module, const char *name)
{
  g_autofree char *data = NULL;
  gsize size = 0;

  g_assert_true (g_file_get_contents (module, &data, &size, NULL));
  test_write (name, data, (gssize) size);
}

static void
test_findings_of_plugins (void)
{
  const char *usual = test_format ("%s", g_getenv ("PROFPIPE_PLUGIN_PATH"));

  copy_plugin (BUILD_ROOT "/tests/kit/adviser.module", "plugins/adviser.so");
  copy_plugin (BUILD_ROOT "/tests/kit/late-start.module", "plugins/late-start.so");
  g_setenv ("PROFPIPE_PLUGIN_PATH", test_path ("plugins"), TRUE);

  const char *trace = test_write (
      "trace.json",
      "{\"traceEvents\":[" KERNEL (
          "first", 10) ",{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"k\","
                       "\"pid\":1,\"tid\":7,\"ts\":2010,\"dur\":1,\"args\":{\"device\":1}}]}",
      -1);
  DesktopWindow *window = open_until (trace, SESSION_SHOWING);
  const char *screen = read_screen (window);
  assert_contains (screen, "The <driver> is old");
  assert_contains (strstr (screen, "The <driver> is old"), "Device 1: Work starts late by 2.00 ms");
  assert_contains (read_screen (choose_table (window, "Drivers in use")), "\nversion\n7\n");
  close_window (window);
  g_setenv ("PROFPIPE_PLUGIN_PATH", usual, TRUE);
}

void
add_window_tests (void)
{
  g_test_add_func ("/window/demo", test_demo);
  g_test_add_func ("/window/approval", test_approval);
  g_test_add_func ("/window/cancel", test_cancel);
  g_test_add_func ("/window/broken-capture", test_broken_capture);
  g_test_add_func ("/window/findings-of-plugins", test_findings_of_plugins);
  g_test_add_func ("/window/drop-several-captures", test_drop_several_captures);
}
