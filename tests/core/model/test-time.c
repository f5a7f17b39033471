/* SPDX-License-Identifier: Apache-2.0 */
#include "model.h"

#define MOMENTS 300

static gint64
convert (ProfpipeClock *clock, guint64 ticks)
{
  gint64 time = 0;

  g_assert_true (profpipe_clock_convert (clock, ticks, &time));
  return time;
}

/* The anchors are those of a real host, whose counter runs at 47.999001 MHz. */
static void
test_clock_is_exact (void)
{
  const guint64 anchor = 8830577882699;
  const gint64 base = 1713395906744757000;
  g_autoptr (ProfpipeClock) nearest =
      profpipe_clock_new (47999001, 1000000000, anchor, base, PROFPIPE_ROUND_NEAREST);
  g_autoptr (ProfpipeClock) cut =
      profpipe_clock_new (47999001, 1000000000, anchor, base, PROFPIPE_ROUND_TOWARD_ANCHOR);
  g_autoptr (ProfpipeClock) halves = profpipe_clock_new (2, 1, 100, 0, PROFPIPE_ROUND_NEAREST);
  gint64 time = 0;

  g_assert_cmpint (convert (nearest, anchor + 48000000), ==, 1713395907744777813);
  g_assert_cmpint (convert (cut, anchor + 48000000), ==, 1713395907744777812);
  g_assert_cmpint (convert (cut, anchor - 48000000), ==, base - 1000020812);
  g_assert_cmpint (convert (halves, 101), ==, 0);
  g_assert_cmpint (convert (halves, 103), ==, 2);
  g_assert_cmpint (convert (halves, 97), ==, -2);
  g_assert_false (profpipe_clock_convert (nearest, G_MAXUINT64, &time));
}

static ProfpipeIntervals *
make_random_set (gboolean *moments)
{
  ProfpipeIntervals *set = profpipe_intervals_new ();

  for (int i = g_test_rand_int_range (0, 25); i > 0; i--) {
    int start = g_test_rand_int_range (0, MOMENTS - 20);
    int end = start + g_test_rand_int_range (0, 20);
    profpipe_intervals_add (set, start, end);
    while (start < end)
      moments[start++] = TRUE;
  }
  return set;
}

static void
test_intervals_agree_with_a_bitmap (void)
{
  for (guint round = 0; round < 300; round++) {
    gboolean in_first[MOMENTS] = { 0 };
    gboolean in_second[MOMENTS] = { 0 };
    ProfpipeSetOperation operation = round % 3;
    g_autoptr (ProfpipeIntervals) first = make_random_set (in_first);
    g_autoptr (ProfpipeIntervals) second = make_random_set (in_second);
    g_autoptr (ProfpipeIntervals) result = profpipe_intervals_combine (first, operation, second);
    int from = g_test_rand_int_range (0, MOMENTS);
    int to = g_test_rand_int_range (from, MOMENTS + 1);
    gint64 length = 0;
    gsize n_bounds = 0;

    for (int i = from; i < to; i++) {
      const gboolean answers[] = { in_first[i] || in_second[i], in_first[i] && in_second[i],
                                   in_first[i] && !in_second[i] };
      length += answers[operation];
    }
    g_assert_cmpint (profpipe_intervals_measure (result, from, to), ==, length);

    const gint64 *bounds = profpipe_intervals_get_bounds (result, &n_bounds);
    for (gsize i = 1; i < n_bounds; i++)
      g_assert_cmpint (bounds[i - 1], <, bounds[i]);
  }
}

/* Each stretch has many bounds or none, so either set may lead far, inside the other or outside. */
static ProfpipeIntervals *
make_set_of_runs (gboolean *moments)
{
  ProfpipeIntervals *set = profpipe_intervals_new ();
  gboolean inside = FALSE;

  for (int at = 0; at < MOMENTS;) {
    int end = at + g_test_rand_int_range (1, 60);
    gboolean is_dense = g_test_rand_bit ();

    for (inside = !inside; at < MIN (end, MOMENTS); at++) {
      if (is_dense && g_test_rand_int_range (0, 4) > 0)
        inside = !inside;
      moments[at] = inside;
      if (inside)
        profpipe_intervals_add (set, at, at + 1);
    }
  }
  return set;
}

static void
test_intervals_with_long_leads (void)
{
  for (guint round = 0; round < 300; round++) {
    gboolean in_first[MOMENTS + 1] = { 0 };
    gboolean in_second[MOMENTS + 1] = { 0 };
    ProfpipeSetOperation operation = round % 3;
    g_autoptr (ProfpipeIntervals) first =
        round % 20 == 0 ? profpipe_intervals_new () : make_set_of_runs (in_first);
    g_autoptr (ProfpipeIntervals) second =
        round % 20 == 1 ? profpipe_intervals_new () : make_set_of_runs (in_second);
    g_autoptr (ProfpipeIntervals) result = profpipe_intervals_combine (first, operation, second);
    gint64 expected[MOMENTS + 1];
    gsize n_expected = 0, n_bounds = 0;

    for (int i = 0; i <= MOMENTS; i++) {
      const gboolean answers[] = { in_first[i] || in_second[i], in_first[i] && in_second[i],
                                   in_first[i] && !in_second[i] };
      if (answers[operation] != (n_expected % 2 == 1))
        expected[n_expected++] = i;
    }

    const gint64 *bounds = profpipe_intervals_get_bounds (result, &n_bounds);
    g_assert_cmpmem (bounds, n_bounds * sizeof *bounds, expected, n_expected * sizeof *expected);
  }
}

static void
test_touching_windows_give_the_later (void)
{
  g_autoptr (ProfpipeSteps) steps = profpipe_steps_new ();

  profpipe_steps_add (steps, 5, 10, 15, 10, 20);
  profpipe_steps_add (steps, 6, 16, 25, 20, 30);
  profpipe_steps_add (steps, 7, 40, 50, 40, 50);
  g_assert_cmpuint (profpipe_steps_find (steps, 9), ==, PROFPIPE_NONE);
  g_assert_cmpuint (profpipe_steps_find (steps, 19), ==, 0);
  g_assert_cmpuint (profpipe_steps_find (steps, 20), ==, 1);
  g_assert_cmpuint (profpipe_steps_find (steps, 30), ==, 1);
  g_assert_cmpuint (profpipe_steps_find (steps, 31), ==, PROFPIPE_NONE);
  g_assert_cmpuint (profpipe_steps_find (steps, 50), ==, 2);
}

void
add_time_tests (void)
{
  g_test_add_func ("/clock/is-exact", test_clock_is_exact);
  g_test_add_func ("/intervals/agree-with-a-bitmap", test_intervals_agree_with_a_bitmap);
  g_test_add_func ("/intervals/long-leads", test_intervals_with_long_leads);
  g_test_add_func ("/steps/touching-windows-give-the-later", test_touching_windows_give_the_later);
}
