/* SPDX-License-Identifier: Apache-2.0 */
#include "derive.h"

Driver
add_driver (ProfpipeSegment *segment, int rank, const char *node, int device)
{
  guint32 count = profpipe_segment_get_n_processes (segment);
  guint32 host = profpipe_segment_add_process (segment, test_format ("%u", count), NULL);
  guint32 card = profpipe_segment_add_process (segment, test_format ("%u", count + 1), NULL);
  Driver driver = { .segment = segment };

  driver.thread = profpipe_segment_add_track (segment, host, "1", NULL);
  driver.stream = profpipe_segment_add_track (segment, card, "7", NULL);
  profpipe_segment_set_process_origin (segment, host, rank, node);
  profpipe_segment_set_process_origin (segment, card, rank, node);
  profpipe_segment_set_track_device (segment, driver.stream, device);
  return driver;
}

guint32
add_slice (ProfpipeSegment *segment, ProfpipeRole role, guint32 track, const char *name,
           gint64 start, gint64 duration)
{
  return profpipe_segment_add_event (segment, PROFPIPE_KIND_SLICE, role, track,
                                     profpipe_segment_intern (segment, name, -1), start, duration);
}

guint32
add_launch (Driver driver, gint64 id, gint64 at, gint64 start, gint64 duration)
{
  guint32 call = add_slice (driver.segment, PROFPIPE_ROLE_RUNTIME, driver.thread, "launch", at, 1);
  guint32 kernel =
      add_slice (driver.segment, PROFPIPE_ROLE_COMPUTE, driver.stream, "gemm", start, duration);

  profpipe_segment_set_field (driver.segment, call, PROFPIPE_FIELD_CORRELATION, id);
  profpipe_segment_set_field (driver.segment, kernel, PROFPIPE_FIELD_CORRELATION, id);
  return kernel;
}

GPtrArray *
make_products (ProfpipeSegment *segment)
{
  GPtrArray *products = g_ptr_array_new_with_free_func (g_object_unref);

  g_ptr_array_add (products, g_object_ref (segment));
  g_ptr_array_add (products, profpipe_links_new_launches (segment));
  profpipe_product_freeze (G_OBJECT (segment));
  return products;
}

ProfpipeTimeline *
make_timeline (ProfpipeSegment *segment)
{
  g_autoptr (GPtrArray) products = make_products (segment);

  return profpipe_timeline_new (products);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  add_rank_tests ();
  add_stray_tests ();
  add_tool_tests ();
  return g_test_run ();
}
