/* SPDX-License-Identifier: Apache-2.0 */
#include "commands.h"

#define ROOT "cache/profpipe/captures"
#define KERNELS "\"SELECT DISTINCT name FROM events WHERE role = 'compute'\""
#define QUERY "$0 query t.json " KERNELS

static TestResult
run (const char *script)
{
  return commands_run_shell (test_format ("export XDG_CACHE_HOME=$PWD/cache; %s", script));
}

static const char *
shell (const char *script)
{
  TestResult result = run (script);

  assert_status (result, 0);
  g_assert_cmpstr (result.err, ==, "");
  return result.out;
}

/* An entry that is made anew has another name. */
static const char *
list_entries (void)
{
  return shell ("ls " ROOT " 2>/dev/null; true");
}

static void
write_trace (const char *name, const char *kernel)
{
  test_write (name, commands_format_trace (kernel, (int[]){ 1000, 2000, 0 }), -1);
}

static void
test_diff (void)
{
  write_trace ("a.json", "gemm");
  write_trace ("b.json", "conv");

  const char *first = shell ("$0 diff a.json b.json --json"), *entries = list_entries ();
  g_assert_cmpuint (test_count (entries, "\n"), ==, 2);
  g_assert_cmpstr (shell ("$0 diff a.json b.json --json"), ==, first);
  g_assert_cmpstr (list_entries (), ==, entries);
  g_assert_cmpstr (
      shell ("sed -i s/conv/cone/ " ROOT "/*/kernel_stats.csv; $0 diff a.json b.json --json"), ==,
      first);
  g_assert_cmpstr (shell ("find cache -perm /077"), ==, "");
  g_assert_cmpstr (shell ("$0 diff --clear-cache; ls " ROOT), ==, "");
}

#ifdef HAVE_SQLITE
/* Returns whether the script left the entries as they were. */
static gboolean
is_served (const char *script, const char *kernel)
{
  const char *before = list_entries ();

  g_assert_cmpstr (shell (script), ==, test_format ("name\n%s\n", kernel));
  return g_str_equal (before, list_entries ());
}

static void
test_inputs (void)
{
  write_trace ("t.json", "gemm");
  write_trace ("other.json", "conv");
  g_assert_false (is_served (QUERY, "gemm"));
  g_assert_true (is_served ("touch beside.txt; " QUERY, "gemm"));
  g_assert_true (is_served ("$0 diff t.json t.json >/dev/null; " QUERY, "gemm"));
  g_assert_false (is_served (
      "touch -r t.json time; cat other.json >t.json; touch -r time t.json; " QUERY, "conv"));
  g_assert_cmpuint (test_count (list_entries (), "\n"), ==, 1);

  /* The arguments are added when they are first read, and then serve every query. */
  g_assert_false (is_served (
      "$0 query t.json \"SELECT name FROM events WHERE args LIKE '%stream%' LIMIT 1\"", "conv"));
  g_assert_true (is_served (QUERY, "conv"));

  write_trace ("job/0.json", "gemm");
  write_trace ("job/1.json", "gemm");
  g_assert_false (is_served ("$0 query job " KERNELS, "gemm"));
  g_assert_true (is_served ("$0 query job " KERNELS, "gemm"));
  g_assert_false (is_served ("cp other.json job/2.json; $0 query job " KERNELS, "gemm\nconv"));
}

static void
test_files_beside (void)
{
  const char *count = "$0 query 1_kernel_trace.csv 'SELECT count(*) name FROM events'";

  test_write (
      "1_kernel_trace.csv",
      "Kind,Agent_Id,Queue_Id,Kernel_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n"
      "KERNEL_DISPATCH,1,1,1,gemm,1,5000,6000\n",
      -1);
  g_assert_false (is_served (count, "1"));
  g_assert_true (is_served (count, "1"));
  test_write ("1_hip_api_trace.csv",
              "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"
              "HIP_RUNTIME_API,hipLaunchKernel,1,1,1,4000,4500\n",
              -1);
  g_assert_false (is_served (count, "2"));
}

static void
test_options_and_plugins (void)
{
  const char *named = QUERY " --set operators.peaks=options/my.peaks";
  const char *plugged = "PROFPIPE_PLUGIN_PATH=$PWD/plugins:$PROFPIPE_PLUGIN_PATH " QUERY;

  write_trace ("t.json", "gemm");
  test_write ("options/my.peaks", "# a\n", -1);
  test_write ("plugins/data.txt", "a", -1);
  g_assert_false (is_served (QUERY, "gemm"));
  g_assert_false (is_served (QUERY " --steps 1", "gemm"));
  g_assert_false (is_served (named, "gemm"));
  g_assert_true (is_served (named, "gemm"));
  test_write ("options/my.peaks", "# b\n", -1);
  g_assert_false (is_served (named, "gemm"));
  g_assert_false (is_served (plugged, "gemm"));
  g_assert_true (is_served (plugged, "gemm"));
  test_write ("plugins/data.txt", "b", -1);
  g_assert_false (is_served (plugged, "gemm"));
}

static void
test_damaged_entries (void)
{
  static const char *const harms[] = {
    "truncate -s 1000 profpipe.columns",
    "sed -i s/gemm/gema/ profpipe.columns",
    "rm profpipe.columns",
    "truncate -s 50 record",
    "rm record",
    ": >summary.json",
  };

  write_trace ("t.json", "gemm");
  g_assert_false (is_served (QUERY, "gemm"));
  for (gsize i = 0; i < G_N_ELEMENTS (harms); i++) {
    g_assert_false (is_served (test_format ("(cd " ROOT "/* && %s); " QUERY, harms[i]), "gemm"));
    g_assert_cmpuint (test_count (list_entries (), "\n"), ==, 1);
    g_assert_true (is_served (QUERY, "gemm"));
  }
}

static void
test_damaged_capture (void)
{
  write_trace ("t.json", "gemm");

  TestResult first = run ("truncate -s -20 t.json; " QUERY);
  const char *entries = list_entries ();
  assert_contains (first.err, "damaged input");
  for (int i = 0; i < 3; i++) {
    TestResult later =
        run (i == 1 ? "sed -i s/gemm/gema/ " ROOT "/*/profpipe.columns; " QUERY : QUERY);

    assert_status (later, 3);
    g_assert_cmpstr (later.out, ==, first.out);
    g_assert_cmpstr (later.err, ==, first.err);
    g_assert_true (g_str_equal (entries, list_entries ()) == (i == 0));
  }
}

static void
test_limit (void)
{
  write_trace ("t.json", "gemm");
  g_assert_true (is_served (
      QUERY " --no-cache; PROFPIPE_CACHE_SIZE=0 " QUERY " >/dev/null; test ! -e cache", "gemm"));
  g_assert_true (is_served ("PROFPIPE_CACHE_SIZE=1K " QUERY, "gemm"));
  assert_status (run ("PROFPIPE_CACHE_SIZE=much " QUERY), 2);

  /* There is room for two, and the one that is used again stays. */
  g_autofree char *name = g_strnfill (130000, 'k');
  for (int i = 0; i < 3; i++)
    test_write (test_format ("%d.json", i), commands_format_trace (name, (int[]){ 1000, 0 }), -1);
  shell ("$0 query 0.json 'SELECT 1'");

  const char *ask = test_format ("PROFPIPE_CACHE_SIZE=%dK $0 query",
                                 (int) g_ascii_strtoll (shell ("du -sk " ROOT), NULL, 10) * 5 / 2);
  g_assert_false (is_served (test_format ("%s 1.json 'SELECT 1 name'", ask), "1"));
  g_assert_true (is_served (test_format ("sleep 0.02; %s 0.json 'SELECT 1 name'", ask), "1"));
  g_assert_false (is_served (test_format ("%s 2.json 'SELECT 1 name'", ask), "1"));
  g_assert_cmpuint (test_count (list_entries (), "\n"), ==, 2);
  g_assert_true (is_served (test_format ("%s 0.json 'SELECT 1 name'", ask), "1"));
}

static void
test_no_place (void)
{
  write_trace ("t.json", "gemm");
  g_assert_true (is_served ("XDG_CACHE_HOME=$PWD/t.json " QUERY, "gemm"));
  g_assert_true (is_served ("unset XDG_CACHE_HOME; HOME=$PWD/t.json " QUERY, "gemm"));
  test_obey_file_modes ();
  g_assert_true (is_served ("mkdir -m 500 cache; " QUERY, "gemm"));
}

static void
test_together (void)
{
  write_trace ("t.json", "gemm");
  g_assert_cmpstr (shell ("for i in 1 2 3 4; do (" QUERY "; " QUERY " --clear-cache; " QUERY
                          ") & done | sort | uniq -c | tr -d ' '"),
                   ==, "12gemm\n12name\n");
}
#endif

void
commands_add_cache_tests (void)
{
  commands_add_test ("/cache/diff", test_diff);
#ifdef HAVE_SQLITE
  commands_add_test ("/cache/inputs", test_inputs);
  commands_add_test ("/cache/files-beside", test_files_beside);
  commands_add_test ("/cache/options-and-plugins", test_options_and_plugins);
  commands_add_test ("/cache/damaged-entries", test_damaged_entries);
  commands_add_test ("/cache/damaged-capture", test_damaged_capture);
  commands_add_test ("/cache/limit", test_limit);
  commands_add_test ("/cache/together", test_together);
  commands_add_test ("/cache/no-place", test_no_place);
#endif
}
