/* SPDX-License-Identifier: Apache-2.0 */
#include "puppets.h"

#include <unistd.h>

/* So many result folders are checked on several threads. */
#define N_RANKS 40

static void
test_first_fault_is_told (void)
{
  g_autoptr (ProfpipeRegistry) registry = puppet_registry_new ();
  g_autoptr (ProfpipePipeline) pipeline =
      profpipe_pipeline_new_from_text (registry, FLOW ("source", "dump"), NULL);
  gboolean is_faulty[N_RANKS] = { 0 };

  for (guint rank = 0; rank < N_RANKS; rank++) {
    is_faulty[rank] = rank == 0 || rank == N_RANKS - 1 || g_test_rand_bit ();
    test_write (test_format ("job/rank%02u/source.mark", rank), "input", -1);
    if (is_faulty[rank] || rank % 10 != 5)
      test_write (test_format ("out/rank%02u/%s", rank, is_faulty[rank] ? "dump.txt" : "notes.txt"),
                  "mine", -1);
  }

  g_autoptr (ProfpipeBatch) batch =
      profpipe_batch_new (registry, (const char *[]){ test_path ("job"), NULL }, test_path ("out"),
                          pipeline, NULL, NULL, NULL);
  g_assert_cmpuint (profpipe_batch_get_tasks (batch)->len, ==, N_RANKS);
  for (guint rank = 0; rank < N_RANKS; rank++) {
    const char *name = test_format ("out/rank%02u/dump.txt", rank);
    g_autoptr (GError) error = NULL;

    if (!is_faulty[rank])
      continue;
    g_assert_false (profpipe_batch_check (batch, &error));
    assert_contains (error->message, test_format ("%s is not known as", name));
    g_assert_cmpuint (test_count (error->message, "dump.txt"), ==, 1);
    g_assert_no_errno (unlink (test_path (name)));
  }
  g_assert_true (profpipe_batch_check (batch, NULL));
}

static gboolean
add_hook (ProfpipePipeline *pipeline, gpointer count, GError **error)
{
  ++*(guint *) count;
  return profpipe_pipeline_add_hook (pipeline, "hook", error) &&
         profpipe_pipeline_set_option (pipeline, "hook", "mark", "adjusted", error);
}

static void
test_one_pipeline_for_each_source (void)
{
  g_autoptr (ProfpipeRegistry) registry = puppet_registry_new ();
  guint n_adjusted = 0;

  for (guint rank = 0; rank < 5; rank++)
    test_write (test_format ("job/rank%u/%s.mark", rank, rank % 2 == 0 ? "source" : "other"),
                "input", -1);

  g_autoptr (ProfpipeBatch) batch =
      profpipe_batch_new (registry, (const char *[]){ test_path ("job"), NULL }, test_path ("out"),
                          NULL, add_hook, &n_adjusted, NULL);
  GPtrArray *tasks = profpipe_batch_get_tasks (batch);
  g_assert_cmpuint (n_adjusted, ==, 2);
  g_assert_cmpuint (tasks->len, ==, 5);
  for (guint rank = 0; rank < tasks->len; rank++) {
    const char *text = profpipe_task_get_pipeline (tasks->pdata[rank]);

    g_assert_cmpstr (text, ==, profpipe_task_get_pipeline (tasks->pdata[rank % 2]));
    g_assert_cmpint (strstr (text, "other-source") != NULL, ==, rank % 2 == 1);
    assert_contains (text, "adjusted");
  }
}

void
add_batch_tests (void)
{
  g_test_add_func ("/batch/first-fault-is-told", test_first_fault_is_told);
  g_test_add_func ("/batch/one-pipeline-for-each-source", test_one_pipeline_for_each_source);
}
