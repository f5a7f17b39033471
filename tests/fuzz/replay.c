/* SPDX-License-Identifier: Apache-2.0 */
/* Replays corpus/. A seed must be read without complaint, or the fuzzer would start outside the
 * reader. The other files once broke something. */
#include "support.h"
#include "targets.h"

static void
test_corpus (gconstpointer data)
{
  const FuzzTarget *target = data;
  g_autoptr (FuzzCapture) capture = fuzz_capture_new (target);
  g_auto (GStrv) paths =
      profpipe_list_folder (test_format ("%s/corpus/%s", FUZZ_FOLDER, target->name), ".*");

  g_assert_nonnull (paths[0]);
  for (char **path = paths; *path != NULL; path++) {
    g_autofree char *input = NULL;
    gsize size;

    g_test_message ("%s", *path);
    g_assert_true (g_file_get_contents (*path, &input, &size, NULL));
    for (gboolean thorough = FALSE; thorough <= TRUE; thorough++)
      if (!fuzz_capture_run (capture, input, size, thorough) &&
          g_str_has_prefix (strrchr (*path, '/'), "/seed"))
        g_test_fail_printf ("%s was refused, or found damaged", *path);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  for (const FuzzTarget *target = fuzz_targets; target->name != NULL; target++)
    g_test_add_data_func (test_format ("/fuzz/%s", target->name), target, test_corpus);
  return g_test_run ();
}
