/* SPDX-License-Identifier: Apache-2.0 */
/* The layout, the tally, fields, deep nests and the allocator. */
#include "derive.h"

#define N_SLICES 400

typedef struct {
  gint64 end;
  guint32 row;
} Placed;

static gboolean
has_room (const Placed *placed, guint count, guint32 row, guint most_depth, gint64 start,
          gint64 end)
{
  guint depth = 0;

  for (guint i = 0; i < count; i++)
    if (placed[i].row == row && placed[i].end > start &&
        (placed[i].end < end || ++depth >= most_depth))
      return FALSE;
  return TRUE;
}

static void
test_layout (void)
{
  for (guint32 nesting = 0; nesting < 4; nesting++) {
    g_autoptr (ProfpipeLayout) layout = profpipe_layout_new (19, nesting, 3);
    Placed placed[N_SLICES];
    gint64 start = -50;

    for (guint i = 0; i < N_SLICES; i++) {
      start += g_test_rand_int_range (0, 4);

      gint64 end = start + g_test_rand_int_range (0, 70);
      guint32 row = 0;
      while (row < 19 && !has_room (placed, i, row, row < nesting ? 3 : 1, start, end))
        row++;
      placed[i] = (Placed){ end, profpipe_layout_place (layout, start, end) };
      g_assert_cmpuint (placed[i].row, ==, row < 19 ? row : PROFPIPE_NONE);
    }
  }
}

static void
test_tally (void)
{
  g_autoptr (ProfpipeTally) tally = profpipe_tally_new ();
  char passing[] = "b";
  const char *name = NULL, *detail = NULL;
  gint64 count = 0, least = 0, greatest = 0;

  profpipe_tally_add (tally, passing, NULL, 1);
  passing[0] = 'c';
  profpipe_tally_add (tally, passing, "x", G_MAXINT64);
  profpipe_tally_add (tally, passing, "x", 1);
  profpipe_tally_add_interned (tally, "b", "", 3);
  profpipe_tally_add_interned (tally, "b", "", 5);
  g_assert_cmpuint (profpipe_tally_get_length (tally), ==, 2);
  g_assert_cmpint (profpipe_tally_get (tally, 0, NULL, &detail, NULL), ==, G_MAXINT64);
  g_assert_cmpstr (detail, ==, "x");
  g_assert_cmpint (profpipe_tally_get (tally, 1, &name, NULL, &count), ==, 9);
  g_assert_cmpstr (name, ==, "b");
  g_assert_cmpfloat_with_epsilon (profpipe_tally_get_spread (tally, 1, &least, &greatest), 2, 1e-9);
  g_assert_true (count == 3 && least == 1 && greatest == 5);
}

static void
read_module (ProfpipeSegment *segment, guint32 row, ProfpipeField field, GString *text)
{
  if (field == PROFPIPE_FIELD_MODULE)
    g_string_printf (text, "Net/%u", row);
}

static void
test_fields (void)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
  Driver driver = add_driver (segment, -1, NULL, 0);
  guint32 cause = add_slice (segment, PROFPIPE_ROLE_OPERATOR, driver.thread, "mm", 10, 10);
  guint32 kernel = add_launch (driver, 1, 15, 30, 10);
  ProfpipeLinks *links = profpipe_links_new (PROFPIPE_LINK_OPERATOR, segment, segment);

  profpipe_links_add (links, cause, kernel, 15);
  profpipe_segment_set_text (segment, cause, PROFPIPE_FIELD_SHAPES, "[[8,16]]", -1);
  profpipe_segment_set_text_reader (segment, read_module);

  g_autoptr (GPtrArray) products = make_products (segment);
  g_ptr_array_add (products, links);

  g_autoptr (ProfpipeTimeline) timeline = profpipe_timeline_new (products);
  g_autoptr (ProfpipeWalk) walk =
      profpipe_walk_new (timeline, PROFPIPE_WORK_ROLES, PROFPIPE_WALK_SLICES);
  g_assert_true (profpipe_walk_next (walk));
  g_assert_cmpstr (profpipe_walk_find_text (walk, PROFPIPE_FIELD_SHAPES), ==, "[[8,16]]");
  g_assert_cmpstr (profpipe_walk_find_text (walk, PROFPIPE_FIELD_MODULE), ==, "Net/2");
  g_assert_null (profpipe_walk_find_text (walk, PROFPIPE_FIELD_PHASE));

  g_autoptr (ProfpipeWalk) found = profpipe_walk_find_operator (walk);
  g_assert_cmpstr (profpipe_walk_get_name (found), ==, "mm");
}

static void
test_deep_nest (void)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
  Driver driver = add_driver (segment, -1, NULL, 0);

  for (gint64 depth = 0; depth < 1000; depth++)
    add_slice (segment, PROFPIPE_ROLE_OPERATOR, driver.thread, "nested", depth, 2000 - 2 * depth);

  g_autoptr (ProfpipeIndex) index = profpipe_index_new_for_roles (segment, G_MAXUINT32);
  for (guint32 depth = 0; depth < 1000; depth++)
    g_assert_cmpuint (profpipe_index_find_innermost (index, driver.thread, 2000 - depth), ==,
                      depth);
  g_assert_cmpuint (profpipe_index_find_innermost (index, driver.thread, 2001), ==, PROFPIPE_NONE);
}

static void
assert_same_order (ProfpipeIndex *first, ProfpipeIndex *second, guint32 track)
{
  gsize n_rows = 0, n_others = 0;
  const guint32 *rows = profpipe_index_get_rows (first, track, G_MININT64, &n_rows);
  const guint32 *others = profpipe_index_get_rows (second, track, G_MININT64, &n_others);

  g_assert_cmpmem (rows, n_rows * sizeof *rows, others, n_others * sizeof *others);
}

/* The large indices of a frozen segment are cut from one order. */
static void
test_shared_order (void)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
  Driver drivers[] = { add_driver (segment, 0, NULL, 0), add_driver (segment, 1, NULL, 0) };
  guint32 rows[4000], n_rows = 0, roles = PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_OPERATOR);

  for (gsize i = 1; i < G_N_ELEMENTS (rows); i++) {
    ProfpipeRole role = g_test_rand_bit () ? PROFPIPE_ROLE_OPERATOR : PROFPIPE_ROLE_FRAME;

    rows[n_rows] = add_slice (segment, role, drivers[g_test_rand_bit ()].thread, "slice",
                              g_test_rand_int_range (0, 300), g_test_rand_int_range (0, 4));
    n_rows += role == PROFPIPE_ROLE_OPERATOR;
  }

  /* The order that an index of a growing segment leaves behind must not outlast a change. */
  g_object_unref (profpipe_index_new_for_roles (segment, roles));
  rows[n_rows++] = add_slice (segment, PROFPIPE_ROLE_OPERATOR, drivers[0].thread, "late", 7, 1);

  g_autoptr (ProfpipeIndex) listed = profpipe_index_new (segment, rows, n_rows);
  g_autoptr (ProfpipeIndex) grown = profpipe_index_new_for_roles (segment, roles);
  assert_same_order (listed, grown, drivers[0].thread);
  profpipe_segment_move_event (segment, rows[n_rows - 1], drivers[1].thread);

  g_autoptr (ProfpipeIndex) sorted = profpipe_index_new (segment, rows, n_rows);
  profpipe_product_freeze (G_OBJECT (segment));
  g_autoptr (ProfpipeIndex) by_roles = profpipe_index_new_for_roles (segment, roles);
  g_autoptr (ProfpipeIndex) by_rows = profpipe_index_new (segment, rows, n_rows);
  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (segment); track++) {
    assert_same_order (sorted, by_roles, track);
    assert_same_order (sorted, by_rows, track);
  }
}

static void
test_storage (void)
{
  gsize before = profpipe_storage_get_size (), length = 0;
  gsize *block = NULL;

  for (gsize i = 0; i < 1000; i++)
    profpipe_storage_append (block, length, 3 * i);
  for (gsize i = 0; i < length; i++)
    g_assert_cmpuint (block[i], ==, 3 * i);
  g_assert_cmpuint (profpipe_storage_get_size () - before, ==, 1024 * sizeof *block);
  profpipe_storage_free (block);
  g_assert_cmpuint (profpipe_storage_get_size (), ==, before);
}

void
add_tool_tests (void)
{
  g_test_add_func ("/layout/first-row-with-room", test_layout);
  g_test_add_func ("/tally/sums", test_tally);
  g_test_add_func ("/fields/from-the-operator", test_fields);
  g_test_add_func ("/index/deep-nest", test_deep_nest);
  g_test_add_func ("/index/shared-order", test_shared_order);
  g_test_add_func ("/storage/grows-and-counts", test_storage);
}
