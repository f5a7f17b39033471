/* SPDX-License-Identifier: Apache-2.0 */
/* What needs no display: the timeline store from its hook to its pixels, and the cache. */
#include "model/cache.h"
#include "timeline/raster.h"
#include "traces.h"

#include <utime.h>

#define EPOCH G_GINT64_CONSTANT (1736413971411629128)

static GBytes *
write_store (ProfpipeSegment *segment)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);
  g_autoptr (GError) error = NULL;

  profpipe_context_add (profpipe_harness_get_context (harness), PROFPIPE_PRODUCT_TIMELINE, segment);
  profpipe_harness_run (harness, "timeline-store", NULL, &error);
  g_assert_no_error (error);

  g_autoptr (GFile) file = g_file_new_build_filename (profpipe_harness_get_output (harness),
                                                      PROFPIPE_STORE_FILE_NAME, NULL);
  return g_file_load_bytes (file, NULL, NULL, NULL);
}

static ProfpipeStore *
make_store (ProfpipeSegment *segment)
{
  g_autoptr (GBytes) bytes = write_store (segment);
  g_autoptr (GError) error = NULL;
  ProfpipeStore *store = profpipe_store_new (bytes, &error);

  g_assert_no_error (error);
  return store;
}

/* An event is named by its row, which is also its one argument. */
static void
add_event (ProfpipeSegment *segment, const char *track, gint64 start, gint64 duration)
{
  g_autofree char *name = g_strdup_printf ("%u", profpipe_segment_get_n_events (segment));
  g_autofree char *arguments = g_strdup_printf ("{\"row\":%s}", name);
  guint32 process = profpipe_segment_add_process (segment, "1", "process");
  guint32 row =
      profpipe_segment_add_event (segment, PROFPIPE_KIND_SLICE, PROFPIPE_ROLE_COMPUTE,
                                  profpipe_segment_add_track (segment, process, track, NULL),
                                  profpipe_segment_intern (segment, name, -1), start, duration);

  profpipe_segment_set_arguments (segment, row, arguments, -1);
}

/* Out of order, overlapping, and from no length to long. */
static ProfpipeSegment *
make_random_segment (int n_events)
{
  ProfpipeSegment *segment = profpipe_segment_new ("random");

  for (int i = 0; i < n_events; i++)
    add_event (segment, g_test_rand_bit () ? "9" : "10", EPOCH + g_test_rand_int_range (0, 1000000),
               g_test_rand_int_range (0, 1 << g_test_rand_int_range (1, 13)));
  return segment;
}

static void
test_round_trip (void)
{
  g_autoptr (ProfpipeSegment) segment = make_random_segment (3000);
  g_autoptr (ProfpipeStore) store = make_store (segment);
  const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);
  const gint64 *durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION);
  gboolean seen[3000] = { FALSE };

  g_assert_cmpuint (store->n_slices, ==, G_N_ELEMENTS (seen));
  g_assert_cmpstr (store->names + store->lanes[0].name, ==, "9");
  for (guint32 i = 0; i < store->n_slices; i++) {
    const ProfpipeStoreSlice *slice = &store->slices[i];
    guint64 row = g_ascii_strtoull (store->names + slice->name, NULL, 10);

    g_assert_false (seen[row]);
    seen[row] = TRUE;
    g_assert_cmpint (slice->start, ==, starts[row]);
    g_assert_cmpint (slice->end, ==, starts[row] + durations[row]);
    g_assert_cmpstr (store->arguments + slice->arguments, ==,
                     test_format ("{\"row\":%d}", (int) row));
    if (slice->end > slice->start)
      g_assert_cmpuint (
          profpipe_store_find_nearest (store, profpipe_store_find_row (store, i), slice->start, 0),
          ==, i);
  }
}

static void
test_nesting (void)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("nested");

  add_event (segment, "1", 0, 10);
  add_event (segment, "1", 0, 100);
  add_event (segment, "1", 10, 90);
  add_event (segment, "1", 100, 5);

  g_autoptr (ProfpipeStore) store = make_store (segment);
  g_assert_cmpuint (store->n_rows, ==, 2);
  g_assert_cmpuint (store->rows[0].n_slices, ==, 2);
  for (int i = 0; i < 4; i++)
    g_assert_cmpstr (store->names + store->slices[i].name, ==, test_format ("%c", "1302"[i]));
}

typedef struct {
  gint64 busy, resolution, start, end;
  guint visits;
} Sum;

static void
add_up (const ProfpipeStoreBlock *block, gboolean single, gpointer data)
{
  Sum *sum = data;

  g_assert_true (single || block->end - block->start <= sum->resolution);
  g_assert_cmpint (block->start, >=, sum->end);
  if (sum->visits++ == 0)
    sum->start = block->start;
  sum->end = block->end;
  sum->busy += block->busy;
}

/* At any zoom, a walk covers all that is in view exactly once, at a cost bounded by the width. */
static void
test_levels_of_detail (void)
{
  g_autoptr (ProfpipeSegment) segment = make_random_segment (20000);
  g_autoptr (ProfpipeStore) store = make_store (segment);
  const int width = 50;

  for (int round = 0; round < 100; round++) {
    gint64 length = 1 << g_test_rand_int_range (10, 21);
    gint64 start = EPOCH + g_test_rand_int_range (-1000, 500000), busy = 0;
    Sum sum = { .resolution = length / width };

    profpipe_store_walk (store, 0, start, start + length, sum.resolution, add_up, &sum);
    for (guint32 i = 0; i < store->rows[0].n_slices; i++) {
      const ProfpipeStoreSlice *slice = &store->slices[i];
      gboolean covered = slice->start >= sum.start && slice->end <= sum.end;

      g_assert_true (covered || slice->end < start || slice->start > start + length);
      busy += covered ? slice->end - slice->start : 0;
    }
    g_assert_cmpint (sum.busy, ==, busy);
    g_assert_cmpuint (sum.visits, <=, width * PROFPIPE_STORE_FAN_OUT * 3);
  }
}

static GBytes *
draw (Scene *scene)
{
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (SliceLabel));

  return raster_draw (scene, 1, FALSE, labels);
}

static void
test_pixels (void)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("sparse");
  Scene scene = { 0 };

  add_event (segment, "1", EPOCH, 250000);
  add_event (segment, "1", EPOCH + 500500, 1);
  add_event (segment, "1", EPOCH + 999000, 1000);

  g_autoptr (ProfpipeStore) store = make_store (segment);
  scene_set_store (&scene, store);
  scene_set_size (&scene, 1170, 100);
  g_assert_cmpint (scene.width - scene.gutter, ==, 1000);

  g_autoptr (GBytes) image = draw (&scene);
  const guint32 *line = g_bytes_get_data (image, NULL);
  line += (scene_get_row_top (&scene, 0) - RULER_HEIGHT) * 1000;
  for (int x = 0; x < 1000; x++) {
    if (x == 500)
      g_assert_true (line[x] >> 24 > 0x40 && line[x] >> 24 < 0xff);
    else
      g_assert_cmphex (line[x] >> 24, ==, x < 249 || x == 999 ? 0xff : 0);
  }

  /* The time under the pointer stays there, down to the nanosecond. */
  for (int i = 0; i < 20; i++)
    scene_zoom (&scene, 2, scene_time_to_x (&scene, EPOCH + 500500));
  g_assert_cmpint (scene.length, ==, MIN_VISIBLE_NS);
  g_assert_cmpint (ABS (scene_x_to_time (&scene, 670) - (EPOCH + 500500)), <=, 2);
  g_assert_cmpuint (scene_pick_slice (&scene, 670, scene_get_row_top (&scene, 0) + 1), ==, 1);
  g_assert_cmpuint (scene_pick_slice (&scene, 700, scene_get_row_top (&scene, 0) + 1), ==,
                    PROFPIPE_NONE);
  scene_set_store (&scene, NULL);
}

/* The sanitizers are the judge of this. */
static void
use_store (const ProfpipeStore *store)
{
  Scene scene = { 0 };

  scene_set_store (&scene, store);
  scene_set_size (&scene, 200, 200);
  for (int i = 0; i < 4; i++) {
    g_bytes_unref (draw (&scene));
    scene.selected = scene_find_neighbour (&scene, i & 1, i & 2);
    scene_zoom (&scene, i == 2 ? 1e-9 : 1000, 200);
    scene_pan (&scene, scene.start, i & 1 ? 1e6 : -1e6);
    g_assert_true (scene.start >= store->start && scene.start <= store->end);
  }
  scene_frame (&scene, G_MININT64, G_MAXINT64);
  scene_set_store (&scene, NULL);
}

static void
test_extreme_times (void)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("extreme");

  add_event (segment, "1", -PROFPIPE_TIME_LIMIT, PROFPIPE_TIME_LIMIT);
  add_event (segment, "1", PROFPIPE_TIME_LIMIT, 0);

  g_autoptr (ProfpipeStore) store = make_store (segment);
  use_store (store);
}

static void
test_damaged_store (void)
{
  g_autoptr (ProfpipeSegment) segment = make_random_segment (30);
  g_autoptr (GBytes) whole = write_store (segment);
  gsize size = g_bytes_get_size (whole);
  guint n_refused = 0;

  for (gsize place = 0; place < size; place++) {
    guint8 *data = g_memdup2 (g_bytes_get_data (whole, NULL), size);
    g_autoptr (GBytes) changed = g_bytes_new_take (data, size);
    g_autoptr (GBytes) cut = g_bytes_new_from_bytes (whole, 0, place);

    data[place] ^= g_test_rand_int_range (1, 256);
    g_assert_null (profpipe_store_new (cut, NULL));

    g_autoptr (ProfpipeStore) store = profpipe_store_new (changed, NULL);
    n_refused += store == NULL;
    if (store != NULL && place % 4 == 0)
      use_store (store);
  }
  g_assert_cmpuint (n_refused, >, size / 3);
}

static void
test_cache (void)
{
  const char *folders[CACHE_KEPT_FOLDERS + 2];

  for (int i = 0; i < CACHE_KEPT_FOLDERS + 2; i++) {
    g_autofree char *folder = cache_choose_folder (test_format ("/job%d/trace.json", i));

    folders[i] = test_format ("%s", folder);
    test_write (test_format ("%s/rank0/a", folder), "12", -1);
    test_write (test_format ("%s/rank0/b", folder), i == 1 ? "edited" : "12", -1);
    test_write (test_format ("%s/rank0/summary.json", folder),
                "{\"generator\":\"profpipe\","
                "\"files\":[{\"name\":\"a\",\"size\":2},{\"name\":\"b\",\"size\":2}]}",
                -1);
    g_assert_no_errno (utime (folder, &(struct utimbuf){ i, i }));
  }
  cache_prune (folders[0]);
  for (int i = 0; i < CACHE_KEPT_FOLDERS + 2; i++)
    g_assert_cmpint (test_exists (folders[i], "rank0/a"), ==, i != 1 && i != 2);
  g_assert_true (test_exists (folders[1], "rank0/b"));
  g_assert_false (test_exists (folders[2], "."));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/store/round-trip", test_round_trip);
  g_test_add_func ("/store/nesting", test_nesting);
  g_test_add_func ("/store/levels-of-detail", test_levels_of_detail);
  g_test_add_func ("/store/pixels", test_pixels);
  g_test_add_func ("/store/extreme-times", test_extreme_times);
  g_test_add_func ("/store/damaged", test_damaged_store);
  add_join_tests ();
  g_test_add_func ("/cache/prune", test_cache);
  return g_test_run ();
}
