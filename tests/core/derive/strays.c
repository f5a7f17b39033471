/* SPDX-License-Identifier: Apache-2.0 */
/* Times that cannot be true, and odd ones that can. */
#include "derive.h"

#define HOUR (3600000 * MILLISECOND)

/* Twenty kernels of 0.9 ms, one in each millisecond. Some of them, from the third on, are changed.
 */
static void
check (gint64 n_changed, gint64 shift, gint64 duration, ProfpipeStray expected, gint64 span)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
  Driver driver = add_driver (segment, -1, NULL, 0);
  guint32 rows[20];

  for (gint64 i = 0; i < 20; i++) {
    gboolean changed = i >= 2 && i < 2 + n_changed;
    gint64 at = EPOCH + i * MILLISECOND;

    rows[i] = add_launch (driver, i, at - 10, changed ? MAX (at + shift, 0) : at,
                          changed ? duration : 900000);
  }

  g_autoptr (ProfpipeTimeline) timeline = make_timeline (segment);
  g_autoptr (ProfpipeDevices) devices = profpipe_devices_new (timeline);
  ProfpipeDevice *device = profpipe_devices_get_busiest (devices);
  gint64 start = 0, end = 0;
  for (gint64 i = 0; i < 20; i++)
    g_assert_cmpint (profpipe_timeline_get_stray (timeline, segment, rows[i]), ==,
                     i >= 2 && i < 2 + n_changed ? expected : PROFPIPE_STRAY_NONE);
  profpipe_device_get_span (device, &start, &end);
  g_assert_cmpint (end - start, ==, span);
  g_assert_cmpint (
      profpipe_intervals_measure (
          profpipe_device_get_intervals (device, PROFPIPE_ACTIVITY_DOUBTFUL), start, end),
      ==, expected > PROFPIPE_STRAY_LOST ? n_changed * MILLISECOND + 100000 : 0);
}

static void
test_impossible (void)
{
  for (gint64 count = 1; count <= 2; count++) {
    check (count, -2 * EPOCH, 0, PROFPIPE_STRAY_LOST, 19900000);
    check (count, -2 * HOUR, 900000, PROFPIPE_STRAY_EARLY, 19900000);
    check (count, 2 * HOUR, 900000, PROFPIPE_STRAY_LATE, 19900000);
    check (count, 0, 1600 * MILLISECOND, PROFPIPE_STRAY_OVERRUN, 19900000);
  }
  check (1, -2 * HOUR, 2 * HOUR + 900000, PROFPIPE_STRAY_EARLY, 19900000);
}

static void
test_merely_odd (void)
{
  /* A clock that drifts, one that differs for most of the device, and kernels side by side. */
  check (1, -5 * MILLISECOND, 900000, PROFPIPE_STRAY_NONE, 22900000);
  check (18, -2 * HOUR, 900000, PROFPIPE_STRAY_NONE, 2 * HOUR - 100000);
  check (1, 0, 15 * MILLISECOND, PROFPIPE_STRAY_NONE, 19900000);
}

static void
test_zeroed (void)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
  Driver driver = add_driver (segment, -1, NULL, 0);

  add_slice (segment, PROFPIPE_ROLE_STEP, driver.thread, "Step#1", 5000 * MILLISECOND, 100);
  add_slice (segment, PROFPIPE_ROLE_STEP, driver.thread, "Step#2", 0, 0);

  guint32 kernel = add_launch (driver, 1, 0, 0, 0);
  g_autoptr (ProfpipeTimeline) timeline = make_timeline (segment);
  g_assert_cmpint (profpipe_timeline_get_stray (timeline, segment, kernel), ==,
                   PROFPIPE_STRAY_LOST);
  g_assert_cmpuint (profpipe_steps_get_length (profpipe_timeline_get_steps (timeline)), ==, 1);
}

void
add_stray_tests (void)
{
  g_test_add_func ("/strays/impossible", test_impossible);
  g_test_add_func ("/strays/merely-odd", test_merely_odd);
  g_test_add_func ("/strays/zeroed", test_zeroed);
}
