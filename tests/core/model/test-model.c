/* SPDX-License-Identifier: Apache-2.0 */
#include "model.h"

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  add_segment_tests ();
  add_storage_tests ();
  add_time_tests ();
  add_timeline_tests ();
  return g_test_run ();
}
