/* SPDX-License-Identifier: Apache-2.0 */
#include "job.h"

#define N_STEPS 3
#define FETCH 200
#define DISPATCH 300
#define COMPUTE 10000
#define TRANSFER 1000

static void
add_event (GString *out, const char *category, const char *name, gint64 start, gint64 duration)
{
  gboolean on_device = g_str_equal (category, "kernel");

  g_string_append_printf (out,
                          "%s{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":7,"
                          "\"ts\":%" G_GINT64_FORMAT ",\"dur\":%" G_GINT64_FORMAT ",\"args\":{%s}}",
                          out->str[out->len - 1] == '[' ? "\n" : ",\n", category, name,
                          on_device ? 0 : 4242, start, duration,
                          on_device ? "\"device\":0,\"stream\":7" : "");
}

static void
write_rank (const Job *job, const char *folder, guint rank)
{
  g_autoptr (GString) out = g_string_new ("{\"schemaVersion\":1,");
  gboolean slow = rank == job->slow_rank;
  gint64 length = FETCH + DISPATCH + COMPUTE + job->extra_input + job->extra_host +
                  job->extra_compute + TRANSFER;
  gint64 start = 1700000000000000 + (gint64) g_test_rand_int_range (0, 10000) * 1000000;

  if (!job->without_ranks)
    g_string_append_printf (out, "\"distributedInfo\":{\"rank\":%u,\"world_size\":%u},", rank,
                            job->n_ranks);
  g_string_append (out, "\"traceEvents\":[");
  for (int step = 1; step <= N_STEPS; step++, start += length) {
    gint64 fetch = FETCH + slow * job->extra_input;
    gint64 launch = start + fetch + DISPATCH + (gint64) slow * job->extra_host;
    gint64 done =
        launch + COMPUTE + (gint64) slow * job->extra_compute - g_test_rand_int_range (0, 150);

    if (!job->without_steps)
      add_event (out, "user_annotation", test_format ("ProfilerStep#%d", step), start, length);
    add_event (out, "user_annotation",
               "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__", start, fetch);
    add_event (out, "kernel", "gemm", launch, done - launch);
    add_event (out, "kernel", "ncclKernel_AllReduce_RING_LL_Sum_float", done,
               start + length - done);
  }
  g_string_append (out, "]}\n");
  test_write (test_format ("%s/trace-%u.json", folder, rank), out->str, -1);
}

void
job_write (const Job *job, const char *folder)
{
  for (guint rank = 0; rank < job->n_ranks; rank++)
    write_rank (job, folder, rank);
}

void
job_generate (const char *folder, const char *options)
{
  g_autofree char *script = g_test_build_filename (G_TEST_DIST, "tools", "make_cluster.py", NULL);
  TestResult result = test_spawn (
      (const char *[]){ "sh", "-c", "python3 \"$0\" \"$1\" $2", script, folder, options, NULL });

  assert_status (result, 0);
}

TestResult
job_try_cluster_step (const char *roster, const char *hook)
{
  const char *list = test_write ("out/" CLUSTER "/list", roster, -1);

  test_write (
      "p.ini",
      test_format ("[pipeline]\nflows = f\nhooks = %s\n[flow f]\nparsers = cluster\n", hook), -1);
  return test_profpipe ("--pipeline", "p.ini", list, "-o", test_path ("out/" CLUSTER));
}

void
job_run_cluster_step (const char *roster, const char *hook)
{
  TestResult result = job_try_cluster_step (roster, hook);

  assert_status (result, 0);
}

const char *
json_find (const char *output, const char *file, const char *path)
{
  g_autoptr (JsonNode) root = test_read_json (test_path (output), file);
  g_auto (GStrv) keys = g_strsplit (path, "/", -1);
  JsonNode *node = root;

  for (char **key = keys; *key != NULL && node != NULL; key++) {
    guint index = g_ascii_strtoull (*key, NULL, 10);

    if (JSON_NODE_HOLDS_OBJECT (node))
      node = json_object_get_member (json_node_get_object (node), *key);
    else if (index < json_array_get_length (json_node_get_array (node)))
      node = json_array_get_element (json_node_get_array (node), index);
    else
      node = NULL;
  }
  if (node == NULL)
    return NULL;

  g_autofree char *text = json_node_get_value_type (node) == G_TYPE_STRING
                              ? json_node_dup_string (node)
                              : json_to_string (node, FALSE);
  return test_format ("%s", text);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  add_damage_tests ();
  add_file_tests ();
  add_finding_tests ();
  add_group_tests ();
  add_matching_tests ();
  add_run_tests ();
  add_stage_tests ();
  add_timeline_tests ();
  return g_test_run ();
}
