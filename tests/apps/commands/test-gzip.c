/* SPDX-License-Identifier: Apache-2.0 */
/* Gzipped traces that are long enough to be scanned while they are inflated. */
#include "commands.h"

/* Flows are left out for hooks that need none, and must be there for those that number rows. */
static void
test_flows_of_gzip (void)
{
  g_autoptr (GString) trace = g_string_new ("[");

  for (int i = 1; i <= 20000; i++)
    g_string_append_printf (
        trace,
        "{'ph':'f','cat':'ac2g','name':'ac2g','id':%d,'pid':0,'tid':%d,'ts':%d},"
        "{'ph':'X','cat':'kernel','name':'k%d','pid':0,'tid':%d,'ts':%d,'dur':%d,'args':{'"
        "correlation':%d}},\n",
        i, (i + 1) % 3, 10 * i, i % 5, i % 3, 10 * i, 1 + i % 7, i);
  trace->str[trace->len - 2] = ']';
  test_write ("trace.json", g_strdelimit (trace->str, "'", '"'), -1);
  assert_status (commands_run_shell ("gzip trace.json && $0 trace.json.gz -o all && "
                                     "$0 trace.json.gz -o few --hooks report,kernel-stats && "
                                     "cmp all/kernel_stats.csv few/kernel_stats.csv"),
                 0);
  g_assert_cmpuint (test_count (test_read (test_path ("all"), "trace_view.json"), "\"ph\":\"f\""),
                    ==, 20000);
#ifdef HAVE_SQLITE
  g_assert_cmpstr (test_profpipe ("query", "trace.json.gz", "SELECT max(id) id FROM events").out,
                   ==, "id\n40000\n");
#endif
}

/* The timeline of a gzipped trace is written from a second pass over it. */
static void
test_timeline_of_gzip (void)
{
  g_autoptr (GString) trace = g_string_new ("[");

  for (int i = 1; i <= 20000; i++) {
    int time = 10 * i, length = g_test_rand_int_range (1, 25);

    if (i % 2000 == 1)
      g_string_append_printf (trace,
                              "{'ph':'X','cat':'user_annotation','name':'ProfilerStep#%d','pid':1,'"
                              "tid':1,'ts':%d,'dur':20000},",
                              i / 2000, time);
    if (g_test_rand_bit ())
      g_string_append_printf (trace,
                              "{'ph':'X','cat':'cpu_op','name':'op','pid':1,'tid':2,'ts':%d,'dur':%"
                              "d,'args':{'n':%d,'note':'%*s'}},\n",
                              time, length, i, 10 * length, "");
    else
      g_string_append_printf (trace,
                              "{'ph':'B','cat':'cpu_op','name':'pair','pid':1,'tid':2,'ts':%d},{'"
                              "ph':'E','pid':1,'tid':2,'ts':%d},\n",
                              time, time + MIN (length, 9));
  }
  trace->str[trace->len - 2] = ']';
  test_write ("t.json", g_strdelimit (trace->str, "'", '"'), -1);
  assert_status (
      commands_run_shell (
          "set -e; gzip -k t.json; for flag in --jobs=1 --jobs=4 --steps=4,5 --pretty; do "
          "$0 t.json -o a --hooks trace-view $flag; $0 t.json.gz -o b --hooks trace-view $flag; "
          "cmp a/trace_view.json b/trace_view.json; done"),
      0);
  assert_contains (test_read (test_path ("b"), "trace_view.json"), "1000000000");
}

void
commands_add_gzip_tests (void)
{
  commands_add_test ("/gzip/flows", test_flows_of_gzip);
  commands_add_test ("/gzip/timeline", test_timeline_of_gzip);
}
