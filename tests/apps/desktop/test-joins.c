/* SPDX-License-Identifier: Apache-2.0 */
/* From a run's results to the places that they name, without a display. */
#include "members.h"
#include "model/catalogue.h"
#include "model/place.h"
#include "model/table-files.h"
#include "timeline/arrows.h"
#include "timeline/raster.h"
#include "traces.h"

static void
keep_result (GObject *source, GAsyncResult *result, gpointer kept)
{
  *(GAsyncResult **) kept = g_object_ref (result);
}

static Results *
load (const char *folder)
{
  g_autoptr (GAsyncResult) result = NULL;

  results_load_async (test_path (folder), NULL, keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);

  Results *results = results_load_finish (result, NULL);
  g_assert_cmpstr (results->table_faults->str, ==, "");
  return results;
}

static void
analyse (const char *capture)
{
  assert_status (test_profpipe (capture, "--hooks=+desktop", "-q", "-o", "out"), 0);
}

static Place
find (const Results *results, GVariant *floating)
{
  g_autoptr (GVariant) about = g_variant_ref_sink (floating);
  Place place = { 0 };

  g_assert_true (place_find (results, about, &place));
  return place;
}

static const char *
get_name (const ProfpipeStore *store, guint32 slice)
{
  g_assert_cmpuint (slice, <, store->n_slices);
  return store->names + store->slices[slice].name;
}

static JsonObject *
get_first_finding (const Results *results)
{
  g_autoptr (GPtrArray) findings = member_list_objects (results->summary, "findings");

  g_assert_cmpuint (findings->len, >, 0);
  return findings->pdata[0];
}

static void
check_kernel (const Results *results)
{
  const ProfpipeStore *store = results->store;
  const Table *operators = catalogue_find (results->tables, "operator_stats");
  Place place = find (results, row_describe (table_get_row (operators, 0)));
  const ProfpipeStoreSlice *kernel = &store->slices[place.slice];
  const ProfpipeStoreOrigin *origin = &store->origins[kernel->origin];

  g_assert_cmpstr (get_name (store, place.slice), ==, get_long_name ());
  g_assert_cmpint (slice_get_duration (kernel), ==, (100 + N_STEPS) * 1000);
  g_assert_cmpstr (get_name (store, kernel->cause), ==, "aten::mm");
  g_assert_cmpstr (get_name (store, kernel->launch), ==, "cudaLaunchKernel");
  assert_contains (store->names + origin->module, "Linear_0");
  g_assert_cmpstr (store->names + origin->shapes, ==, "[[1024,512],[512,2048]]");
  g_assert_cmpstr (store->names + origin->source, ==, SOURCE_LINE);

  g_autoptr (GArray) work = effects_list (results->effects, kernel->cause);
  g_assert_cmpuint (work->len, ==, 2);
  g_assert_cmpuint (g_array_index (work, guint32, 0), ==, place.slice);
  g_assert_cmpstr (get_name (store, g_array_index (work, guint32, 1)), ==, "reduce");
}

static void
check_finding (const Results *results)
{
  JsonObject *evidence = profpipe_member_get_object (get_first_finding (results), "evidence");
  Place place = find (results, about_new_finding (get_first_finding (results)));
  Scene scene = { 0 };

  g_assert_true (place.is_marked);
  g_assert_cmpint (place.start, ==, profpipe_member_get_integer (evidence, "start_ns", 0));
  g_assert_cmpint (place.end, ==, profpipe_member_get_integer (evidence, "end_ns", 0));
  g_assert_cmpstr (get_name (results->store, place.slice), ==, SLOW_OPERATOR);
  g_assert_cmpstr (get_name (results->store, place.companion), ==, "late");

  scene_set_store (&scene, results->store);
  scene_set_size (&scene, 1000, 400);
  scene.selected = place.companion;

  g_autoptr (GArray) arrows = arrows_list (&scene);
  const Arrow *arrow = &g_array_index (arrows, Arrow, 0);
  g_assert_cmpuint (arrows->len, ==, 1);
  g_assert_cmpint (ABS (scene_x_to_time (&scene, arrow->from_x) -
                        (results->store->slices[place.companion].start - 5000)),
                   <=, 1);
  g_assert_cmpuint (scene_pick_slice (&scene, arrow->to_x + 1, arrow->to_y), ==, place.companion);
  scene_set_store (&scene, NULL);
}

static guint
count (const ProfpipeStore *store, guint32 device, const char *query)
{
  g_autoptr (GArray) matches = search_find (store, device, query);

  return matches->len;
}

static void
check_search (const ProfpipeStore *store)
{
  g_autoptr (GArray) devices = store_list_devices (store);
  g_autoptr (GArray) matches = search_find (store, PROFPIPE_NONE, "REDUCE ");
  guint32 slice = PROFPIPE_NONE;

  g_assert_cmpuint (strlen (get_long_name ()), ==, 451);
  g_assert_cmpuint (count (store, PROFPIPE_NONE, test_format (" %s \n", get_long_name ())), ==,
                    N_STEPS);
  g_assert_cmpuint (count (store, PROFPIPE_NONE, "\"aten::m\""), ==, 0);
  g_assert_null (search_find (store, PROFPIPE_NONE, "  "));
  g_assert_cmpuint (devices->len, ==, 2);
  g_assert_cmpuint (count (store, g_array_index (devices, guint32, 1), "reduce"), ==, 1);
  g_assert_cmpuint (matches->len, ==, N_STEPS + 1);
  for (guint i = 0; i <= matches->len; i++) {
    guint32 next = search_step (store, matches, slice, FALSE);

    g_assert_cmpuint (search_count_to (store, matches, next), ==, i % matches->len + 1);
    if (i > 0)
      g_assert_cmpuint (search_step (store, matches, next, TRUE), ==, slice);
    slice = next;
  }
}

/* At any width, a pixel is opaque only where a match is, and no match is lost. */
static void
check_fading (const ProfpipeStore *store)
{
  g_autoptr (GArray) matches = search_find (store, PROFPIPE_NONE, "gemm");
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (SliceLabel));
  guint32 row = profpipe_store_find_row (store, g_array_index (matches, guint32, 0));
  Scene scene = { 0 };

  scene_set_store (&scene, store);
  scene.matches = matches;
  for (int round = 0; round < 20; round++) {
    scene_set_size (&scene, g_test_rand_int_range (30, 600), 100);

    g_autoptr (GBytes) image = raster_draw (&scene, 1, FALSE, labels);
    gsize width = scene.width - scene.gutter;
    const guint32 *line = g_bytes_get_data (image, NULL);
    guint n_runs = 0;

    line += (scene_get_row_top (&scene, row) - RULER_HEIGHT) * width;
    for (gsize x = 0; x < width; x++)
      n_runs += line[x] >> 24 == 0xff && (x == 0 || line[x - 1] >> 24 != 0xff);
    g_assert_cmpuint (n_runs, ==, N_STEPS);
  }
  scene_set_store (&scene, NULL);
}

static void
check_modules (const Results *results)
{
  const Table *tree = catalogue_find (results->tables, "modules");
  g_autoptr (DesktopRow) net = g_list_model_get_item (G_LIST_MODEL (tree->roots), 0);
  g_autoptr (DesktopRow) linear = g_list_model_get_item (G_LIST_MODEL (net->children), 0);

  g_assert_cmpstr (row_get (linear, "module")->text, ==, "Linear_0");
  g_assert_cmpfloat (row_get (linear, "total_ns")->real, ==, 530000);
  g_assert_cmpfloat (row_get (net, "total_ns")->real, ==, 930000);
  g_assert_cmpfloat (row_get (net, "own_ns")->real, ==, 400000);
}

/* Only the peaks are of no time.  */
static void
check_all_rows (const Results *results)
{
  for (guint i = 0; i < results->tables->len; i++) {
    const Table *table = results->tables->pdata[i];

    g_test_message ("%s", table->name);
    for (guint j = 0; j < table_count_rows (table) && table->shown->len > 0 &&
                      !g_str_equal (table->name, "device_peaks");
         j++)
      find (results, row_describe (table_get_row (table, j)));
  }
}

static void
test_capture (void)
{
  analyse (write_trace ());

  g_autoptr (Results) results = load ("out");
  check_kernel (results);
  check_finding (results);
  check_search (results->store);
  check_fading (results->store);
  check_modules (results);
  check_all_rows (results);
}

static void
test_job (void)
{
  analyse (write_job ());

  g_autoptr (Results) results = load ("out/cluster_analysis_output");
  const Ranks *ranks = results->ranks;
  const Rank *fast = &g_array_index (ranks->ranks, Rank, 0), *slow = fast + 1;
  g_assert_true (results->is_job && slow->is_aligned);
  g_assert_cmpint (slow->offset, ==, -RANK_CLOCK_NS);
  g_assert_cmpfloat_with_epsilon ((double) ranks->span, N_STEPS * 2e6, 1e5);
  g_assert_cmpfloat_with_epsilon (rank_measure (fast, 0, ranks->span).compute, 0.4, 0.02);
  g_assert_cmpfloat_with_epsilon (rank_measure (slow, 0, ranks->span).compute, 0.85, 0.02);
  g_assert_cmpfloat_with_epsilon (rank_measure (fast, 900000, 1900000).communication, 1, 0.01);
  g_assert_cmpuint (ranks->n_rounds, ==, N_STEPS);
  g_assert_cmpfloat (round_get_extra (&fast->rounds[1]), ==, 0);
  g_assert_cmpfloat_with_epsilon (slow->rounds[1].own - fast->rounds[1].own, 900000, 1);

  g_autoptr (GVariant) about = g_variant_ref_sink (about_new_finding (get_first_finding (results)));
  g_assert_cmpstr (profpipe_member_get_text (ranks_find_entry (results->summary, about), "capture"),
                   ==, "rank1.json");
}

static void
test_distant_clocks (void)
{
  g_autoptr (JsonNode) node = json_from_string (
      "{\"ranks\":[{\"rank\":0},{\"rank\":1}],\"origin_ns\":\"100\",\"rows\":["
      "{\"rank\":1,\"start_ns\":0,\"cell_ns\":10,\"compute\":\"90\",\"communication\":\"09\"},"
      "{\"rank\":0,\"start_ns\":5000,\"cell_ns\":10,\"compute\":\"9\",\"communication\":\"0\"}]}",
      NULL);
  Ranks *ranks = ranks_new (json_node_get_object (node), json_node_get_object (node), NULL);

  g_assert_true (ranks->has_moved);
  g_assert_cmpint (ranks->span, ==, 20);
  g_assert_cmpint (ranks->origin - g_array_index (ranks->ranks, Rank, 0).offset, ==, 5100);
  g_assert_cmpint (ranks->origin - g_array_index (ranks->ranks, Rank, 1).offset, ==, 100);
  ranks_free (ranks);
}

static void
test_kernel_table (void)
{
  const char *text = "Name,Calls,TotalDurationNs,AverageNs,Percentage,MinNs,MaxNs,StdDev\n"
                     "\"f<a, \"\"b\"\">\n\",2,30,15.000000,100.00,10,20,7.071068\n";
  g_autoptr (GError) error = NULL;
  g_autoptr (Table) kernels = table_parse_kernels (text, NULL);

  g_assert_cmpstr (row_get (table_get_row (kernels, 0), "name")->text, ==, "f<a, \"b\">\n");
  g_assert_cmpfloat (row_get (table_get_row (kernels, 0), "max_ns")->real, ==, 20);
  g_assert_null (table_parse_kernels (test_format ("%sg,1,2", text), &error));
  assert_contains (error->message, "Row 3");
}

void
add_join_tests (void)
{
  g_test_add_func ("/joins/capture", test_capture);
  g_test_add_func ("/joins/job", test_job);
  g_test_add_func ("/joins/distant-clocks", test_distant_clocks);
  g_test_add_func ("/kernels/table", test_kernel_table);
}
