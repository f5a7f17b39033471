/* SPDX-License-Identifier: Apache-2.0 */
/* Whatever befalls a run, a file under its final name is whole. */
#include "inputs.h"

#include <signal.h>
#include <unistd.h>

#define RUN_DEMO "\"$0\" \"$1\" -o out -q --hooks " ALL_HOOKS

static void
make_reference (void)
{
  TestResult result = inputs_shell (RUN_DEMO " && mv out whole");

  assert_status (result, 0);
}

/* These tell of the run itself, or of the stages that did end. */
static gboolean
tells_of_run (const char *name)
{
  return g_strv_contains ((const char *[]){ "summary.json", "profpipe.log", "report.html",
                                            "profpipe.db", ".profpipe-journal", NULL },
                          name);
}

/* Returns how many files of `out` were compared with those of `whole`. */
static guint
compare_with_reference (void)
{
  g_autoptr (GDir) folder = g_dir_open (test_path ("out"), 0, NULL);
  guint count = 0;

  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;) {
    if (g_str_equal (name, "summary.json"))
      json_node_unref (test_read_json (test_path ("out"), name));
    if (g_str_equal (name, "report.html"))
      assert_contains (test_read (test_path ("out"), name), "</html>");
    /* A kill can fall between the naming of a whole file and its renaming. */
    if (tells_of_run (name) || name[0] == '.')
      continue;

    TestResult result = test_spawn ((const char *[]){ "cmp", test_format ("out/%s", name),
                                                      test_format ("whole/%s", name), NULL });
    assert_status (result, 0);
    count++;
  }
  return count;
}

/* The disk is a small tmpfs, which only the test's own processes see. */
static const char mount[] =
    "mkdir -p disk && unshare -rm sh -c 'mount -t tmpfs -o size=200k none disk && ";

static gboolean
can_mount (void)
{
  if (inputs_shell (test_format ("%s true'", mount)).status == 0)
    return TRUE;
  g_test_skip ("this user cannot mount a tmpfs in a namespace");
  return FALSE;
}

static void
test_full_disk (void)
{
  if (!can_mount ())
    return;
  make_reference ();

  TestResult result = inputs_shell (test_format (
      "%s cd disk && " RUN_DEMO "; status=$?; cp -R out ..; exit $status' \"$0\" \"$1\"", mount));
  assert_status (result, 1);
  assert_contains (result.err, "trace_view.json: cannot write: No space left on device");
  g_assert_false (test_exists (test_path ("out"), "trace_view.json"));
  g_assert_cmpuint (compare_with_reference (), >, 0);
}

/* Each input has 20,000 events. */
static void
test_no_room (void)
{
  static const struct {
    const char *name, *head, *record, *tail;
  } inputs[] = {
    { "1_counter_collection.csv",
      "Dispatch_Id,Agent_Id,Queue_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_"
      "Timestamp\n",
      "#,1,1,add,SQ_WAVES,1,#000,#500\n#,1,1,add,GRBM_COUNT,1,#000,#500\n", "" },
    { "hip.log", "",
      ":3:hip_device.cpp :1: # us: [pid:4 tid: 0x7f] hipDeviceSynchronize (  )\n"
      ":3:hip_device.cpp :2: # us: [pid:4 tid: 0x7f] hipDeviceSynchronize: Returned hipSuccess : "
      "\n",
      "" },
    { "1_results.json", "{\"rocprofiler-sdk-tool\":[{\"buffer_records\":{\"kernel_dispatch\":[",
      "{\"start_timestamp\":#000,\"end_timestamp\":#500},", "{}]}}]}" },
  };

  if (!can_mount ())
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++) {
    g_autoptr (GString) text = g_string_new (inputs[i].head);
    g_auto (GStrv) parts = g_strsplit (inputs[i].record, "#", -1);

    for (int number = 1; number <= 20000; number++) {
      g_autofree char *digits = g_strdup_printf ("%d", number);
      g_autofree char *record = g_strjoinv (digits, parts);

      g_string_append (text, record);
    }
    test_write (inputs[i].name, g_string_append (text, inputs[i].tail)->str, -1);

    TestResult result =
        inputs_shell (test_format ("%s \"$0\" %s -o disk/out' \"$0\"", mount, inputs[i].name));
    assert_status (result, 1);
    assert_contains (result.err, "there is no room to analyse its 20000 events or more");
    assert_contains (result.err, "leave out trace-view");
  }
}

static void
write_msprof_timeline (const char *name, int n_events)
{
  g_autoptr (GString) text = g_string_new ("[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":5,"
                                           "\"args\":{\"name\":\"Ascend Hardware\"}}");

  for (int i = 0; i < n_events; i++)
    g_string_append_printf (
        text,
        ",{\"ph\":\"X\",\"name\":\"Add\",\"pid\":5,\"tid\":2,\"ts\":%d,\"dur\":1,"
        "\"args\":{\"Task Type\":\"AI_CORE\"}}",
        2 * i);
  test_write (name, g_string_append (text, "]")->str, -1);
}

/* No slice is large by itself. The demo's other sources must not go on to fill the disk. */
static void
test_no_room_for_slices (void)
{
  if (!can_mount ())
    return;
  for (int i = 0; i < 10; i++)
    write_msprof_timeline (test_format ("slices/msprof_slice_%d_1.json", i), 2000);

  TestResult result = inputs_shell (
      test_format ("cp -R \"$1\" capture && cd capture/PROF*/mind* && rm msprof_*.json && "
                   "mv ../../../slices/* . && cd ../../.. && "
                   "%s \"$0\" capture -o disk/out; status=$?; ls disk/out; exit $status' \"$0\"",
                   mount));
  assert_status (result, 1);
  assert_contains (result.err, "there is no room to analyse its 1.8 MB of text");
  assert_lacks (result.err, "trace-view:");
  assert_lacks (result.out, "report.html");
}

static void
test_job_is_warned (void)
{
  if (!can_mount ())
    return;
  for (int i = 0; i < 30; i++)
    write_msprof_timeline (
        test_format ("job/%d/PROF_1/mindstudio_profiler_output/msprof_1.json", i), 500);

  TestResult result = inputs_shell (test_format ("%s \"$0\" job -o disk/out' \"$0\"", mount));
  assert_status (result, 1);
  assert_contains (result.err, "of text in each of 30 captures: the results may need");
}

/* Its stages read whole records, so the text must fit even where no hook copies it. */
static void
test_no_room_for_msprof_text (void)
{
  if (!can_mount ())
    return;
  write_msprof_timeline ("msprof_1.json", 20000);

  /* Scratch files go to a tmpfs only if no folder on a disk can be written. */
  TestResult result = inputs_shell (
      test_format ("gzip msprof_1.json && %s for f in /tmp /var/tmp; do mount --rbind $f $f && "
                   "mount -o remount,bind,ro $f || exit 77; done; "
                   "TMPDIR=$PWD/disk \"$0\" msprof_1.json.gz -o disk/out --hooks report' \"$0\"",
                   mount));
  if (result.status == 77) {
    g_test_skip ("this user cannot make a folder read-only in a namespace");
    return;
  }
  assert_status (result, 1);
  assert_contains (result.err, "scratch files need about");
}

static void
test_file_size_limit (void)
{
  make_reference ();
  TestResult result = inputs_shell ("ulimit -f 16; " RUN_DEMO);

  assert_status (result, 1);
  assert_contains (result.err, "trace_view.json: cannot write: File too large");
  g_assert_false (test_exists (test_path ("out"), "trace_view.json"));
  g_assert_false (test_exists (test_path ("out"), "profpipe.db"));
  g_assert_cmpuint (compare_with_reference (), >, 10);

  /* The supervisor's own writes meet the limit too. */
  result = inputs_shell ("ulimit -f 0; " RUN_DEMO);
  assert_status (result, 1);
  assert_contains (result.err, "File too large");
  result = inputs_shell ("ulimit -f 1; \"$0\" --list-plugins >list");
  assert_status (result, 1);
  assert_contains (result.err, "cannot write to standard output");
}

static void
close_readers (gpointer unused)
{
  int ends[2];

  if (pipe (ends) != 0 || dup2 (ends[1], STDOUT_FILENO) < 0 || dup2 (ends[1], STDERR_FILENO) < 0)
    _exit (EXIT_FAILURE);
  close (ends[0]);
}

/* As in `profpipe ... 2>&1 | head`: the run goes on to its end. */
static void
test_closed_pipe (void)
{
  make_reference ();
  TestResult result = test_spawn_after (
      close_readers, (const char *[]){ test_program (), test_demo_capture (), "-o", "out",
                                       "--hooks", ALL_HOOKS, "--progress=json", NULL });

  assert_status (result, 0);
  assert_status (inputs_shell ("diff <(ls -A out) <(ls -A whole)"), 0);
  g_assert_cmpuint (compare_with_reference (), >, 20);
}

/* Sends the signal after so many events of the run. The workers hold standard error, so its end
 * shows that none is left. */
static void
stop_after (int n_events, int number)
{
  g_autoptr (GSubprocess) program = g_subprocess_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE, NULL, test_program (),
      test_demo_capture (), "-o", test_path ("out"), "--hooks", ALL_HOOKS, "--progress=json", NULL);
  g_autoptr (GDataInputStream) lines =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (program));

  for (char *line; (line = g_data_input_stream_read_line (lines, NULL, NULL, NULL)) != NULL;) {
    if (strstr (line, "\"stage-end\"") != NULL && n_events-- == 0)
      g_subprocess_send_signal (program, number);
    g_free (line);
  }
  g_assert_cmpint (n_events, <, 0);
  g_assert_true (g_subprocess_wait (program, NULL, NULL));
}

static void
test_stop (void)
{
  make_reference ();
  for (int i = 0; i < 4; i++) {
    stop_after (g_test_rand_int_range (0, 22), i % 2 == 0 ? SIGKILL : SIGINT);
    compare_with_reference ();
  }

  /* Two runs at once then find the folder usable, and leave it as one would. */
  TestResult result = inputs_shell (RUN_DEMO " & " RUN_DEMO " && wait $! && "
                                             "diff <(ls -A out) <(ls -A whole)");
  assert_status (result, 0);
  g_assert_cmpuint (compare_with_reference (), >, 20);
}

static void
assert_steps_refused (const char *capture, const char *message)
{
  TestResult result = test_profpipe (capture, "-o", "out", "--steps", "9", "--hooks", ALL_HOOKS);
  g_autoptr (JsonNode) summary = test_read_json (test_path ("out"), "summary.json");

  assert_status (result, 1);
  assert_contains (result.err, message);
  g_assert_cmpuint (test_count (result.err, "error: "), ==, 1);
  assert_contains (result.err, "no results are written");
  g_assert_cmpstr (inputs_shell ("ls -A out").out, ==, "profpipe.log\nsummary.json\n");
  g_assert_false (json_object_has_member (json_node_get_object (summary), "devices"));
}

static void
test_absent_step (void)
{
  assert_steps_refused (test_demo_capture (), "step 9 was asked for, but the file holds 3 steps");
  FOR_EACH_SOURCE (source) {
    source_write (source, source_capture (source), &plain_scene);
    assert_steps_refused (source_capture (source), "step 9 was asked for");
  }
}

void
inputs_add_fault_tests (void)
{
  g_test_add_func ("/inputs/faults/full-disk", test_full_disk);
  g_test_add_func ("/inputs/faults/no-room", test_no_room);
  g_test_add_func ("/inputs/faults/no-room-for-slices", test_no_room_for_slices);
  g_test_add_func ("/inputs/faults/job-is-warned", test_job_is_warned);
  g_test_add_func ("/inputs/faults/no-room-for-msprof-text", test_no_room_for_msprof_text);
  g_test_add_func ("/inputs/faults/file-size-limit", test_file_size_limit);
  g_test_add_func ("/inputs/faults/closed-pipe", test_closed_pipe);
  g_test_add_func ("/inputs/faults/stop", test_stop);
  g_test_add_func ("/inputs/faults/absent-step", test_absent_step);
}
