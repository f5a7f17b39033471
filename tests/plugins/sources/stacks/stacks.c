/* SPDX-License-Identifier: Apache-2.0 */
#include "stage.h"

static ProfpipeHarness *
read_text (const char *text, const char *option)
{
  ProfpipeHarness *harness = profpipe_harness_new (NULL, test_write ("input", text, -1));

  stage_run (harness, "stacks", option, NULL);
  stage_run (harness, "flamegraph", NULL);
  return harness;
}

static void
assert_folds (const char *text, const char *expected, gboolean damaged)
{
  g_autoptr (ProfpipeHarness) harness = read_text (text, NULL);

  g_assert_cmpstr (stage_read (harness, "stacks.folded"), ==, expected);
  g_assert_cmpint (profpipe_harness_is_damaged (harness), ==, damaged);
  g_assert_cmpint (profpipe_harness_probe (harness, "stacks", NULL), >, PROFPIPE_CONFIDENCE_NONE);
}

static void
test_folded (void)
{
  assert_folds ("\xef\xbb\xbf# note 1\r\nmain;f(a, b) 5000000000\r\n\r\nmain 2\r\nmain;f(a, b)\t1",
                "main 2\nmain;f(a, b) 5000000001\n", FALSE);
  assert_folds ("a;b 1\na;c -1\na;d 2\n", "a;b 1\na;d 2\n", TRUE);
  assert_folds ("a;b 9223372036854775807\na;c 1\n", "a;b 9223372036854775807\n", TRUE);

  g_autoptr (ProfpipeHarness) rounded = read_text ("a;b 1.75\na;c 2.0\n", NULL);
  assert_contains (stage_health (rounded), "multiplied by 10^2");
  assert_folds ("a;b 0.125\na;c 2.50\na;d 2e-04\n", "a;b 1250\na;c 25000\na;d 2\n", FALSE);
  assert_folds ("a;b 0.30000000000000004\na;c 5000\n",
                "a;b 30000000000000\na;c 500000000000000000\n", FALSE);
  assert_folds ("a 4 6\na;b 1 10 30\na;c 20 0\n", "a 6\na;b 1 30\n", FALSE);
  assert_folds ("a;layer 1 5\na;b 7\n", "a;b 7\na;layer 1 5\n", FALSE);

  g_autoptr (ProfpipeHarness) compared = read_text ("a;b 10 20\na;c 5 7\n", NULL);
  assert_contains (stage_health (compared), "every line ends with two numbers");
}

static void
test_exceptions (void)
{
  assert_folds ("E: outer\nat noon (or so)\n"
                "\tat app//a.B.g(B.java:2) ~[a.jar:1]\n\tat a.B.main(B.java:1)\n"
                "\tSuppressed: E\n\t\tat a.C.close(C.java)\n\t\t... 1 more\n"
                "\tCaused by: E\n\t\tat a.C.h(Unknown Source)\n\t\t... 2 more\n"
                "Caused by: E: two\nlines\n\tat m@1.2/a.D$$Lambda$1/0x08.run(Native Method)\n"
                "\t... 2 common frames omitted\n"
                "12:00 WARN E\n12:00 WARN \tat a.B.main(B.java:1)\n",
                "a.B.main:1 1\n"
                "a.B.main:1;a.B.g:2 1\n"
                "a.B.main:1;a.B.g:2;a.D$$Lambda$1/0x08.run:-2 1\n"
                "a.B.main:1;a.C.close:-1 1\n"
                "a.B.main:1;a.C.close:-1;a.C.h:-1 1\n",
                FALSE);
  assert_folds ("\u00a0 at\u00a0a.B.g(B.java:2)\u00a0\n", "a.B.g:2 1\n", FALSE);
  assert_folds ("\tat a.B.g(B.java:2)\n\tat a.B.ma", "a.B.g:2 1\n", TRUE);

  g_autoptr (ProfpipeHarness) excerpt =
      read_text ("Caused by: E\n\tat a.B.g(B.java:2)\n\t... 9 more\n", NULL);
  assert_contains (stage_health (excerpt), "no earlier trace");
}

static void
test_thread_dumps (void)
{
  static const char json[] = "{\"threadDump\": {\"threadContainers\": [{\"threads\": ["
                             "{\"name\": \"stack\", \"stack\": [\"m/a.B.g(B.java:2)\", "
                             "\"a.B.run(B.java:1)\"]}, {\"stack\": []}, {\"stack\": [\"a.B.r";

  assert_folds ("Full thread dump X:\n\n\"one\" #1 nid=0x1\n   java.lang.Thread.State: WAITING\n"
                "    at a.O.wait(java.base@21/Native Method)\n    - locked <0x1> (a a.O)\n"
                "    at a.T.run(java.base@21/T.java:7)\n\n   Locked ownable synchronizers:\n"
                "    - None\n\"two\" #2\n\tat a.T.run(T.java:7)\n\"idle\" nid=0x3\n",
                "a.T.run:7 1\na.T.run:7;a.O.wait:-2 1\n", FALSE);
  assert_folds (json, "a.B.run:1;a.B.g:2 1\n", TRUE);
  assert_folds (test_format ("%sun(B.java:1)\"]}]}]}}", json), "a.B.run:1 1\na.B.run:1;a.B.g:2 1\n",
                FALSE);
}

static void
test_nd4j (void)
{
  assert_folds ("Stack trace: \n   0: M.m:1\n   1: A.m:-2\nStack trace: \n   0: M.m:1\n",
                "M.m:1 1\nM.m:1;A.m:-2 1\n", FALSE);
  assert_folds ("Stack trace: \n   0: M.m:1\n   1: A.", "M.m:1 1\n", TRUE);
  assert_folds ("M.m:1  807 us\n   A.m:1  3 us\n      B.m:1  1 us\n   C.m:1  1 us\nN.m:1  9 us\n",
                "M.m:1;A.m:1 2\nM.m:1;A.m:1;B.m:1 1\nM.m:1;C.m:1 1\nN.m:1 1\n", FALSE);
  assert_folds ("M.m:1  807 us\n   A.m:1  3 us\n      B.m", "M.m:1;A.m:1 3\n", TRUE);
}

static void
test_trimming (void)
{
  static const char text[] = "\tat java.lang.Thread.getStackTrace(Thread.java:1)\n"
                             "\tat org.nd4j.StackAggregator.count(S.java:2)\n"
                             "\tat org.nd4j.OpProfiler.process(O.java:3)\n"
                             "\tat app.OpProfilerTests.fit(N.java:4)\n"
                             "\n\tat org.nd4j.DefaultOpExecutioner.exec(D.java:5)\n";
  g_autoptr (ProfpipeHarness) standard = read_text (text, NULL);
  g_autoptr (ProfpipeHarness) own = read_text (text, "trim=x, StackAggregator");

  g_assert_cmpstr (stage_read (standard, "stacks.folded"), ==, "app.OpProfilerTests.fit:4 1\n");
  assert_contains (stage_health (standard), "1 stacks have no frame outside the profiler");
  g_assert_cmpstr (stage_read (own, "stacks.folded"), ==,
                   "app.OpProfilerTests.fit:4;org.nd4j.OpProfiler.process:3 1\n"
                   "org.nd4j.DefaultOpExecutioner.exec:5 1\n");
}

static void
test_refusals (void)
{
  g_autoptr (ProfpipeHarness) prose = profpipe_harness_new (NULL, test_write ("a", "hello\n", -1));
  g_autoptr (ProfpipeHarness) counts = read_text ("a;b 1\n", NULL);

  g_assert_false (stage_probe ("stacks", test_write ("numbers", "0 1 2\nversion 3\n", -1)));
  g_assert_true (stage_probe ("stacks", test_write ("flat.folded", "main 3\n", -1)));
  stage_fails (prose, "stacks", NULL, PROFPIPE_ERROR_ABSENT, "looked for Java traces");
  stage_fails (prose, "flamegraph", NULL, PROFPIPE_ERROR_ABSENT, "no call stacks");
  stage_fails (counts, "flamegraph", "weight=device", PROFPIPE_ERROR_FAILED, "no device time");
}

static void
test_svg (void)
{
  static const GMarkupParser parser = { 0 };
  g_autoptr (ProfpipeHarness) harness = read_text ("a;</script>&\x01\xff 3\na;训练 1\n", NULL);
  g_autoptr (GMarkupParseContext) markup = g_markup_parse_context_new (&parser, 0, NULL, NULL);
  const char *svg = stage_read (harness, "flamegraph.svg");

  g_assert_true (g_markup_parse_context_parse (markup, svg, -1, NULL));
  g_assert_true (g_markup_parse_context_end_parse (markup, NULL));
  assert_contains (svg, "<title>&lt;/script&gt;&amp;\ufffd\ufffd (3, 75.00%; own 3)</title>"
                        "<rect x=\"10.0\" width=\"884.0\"");
  assert_contains (svg, "<title>训练 (1, 25.00%; own 1)</title><rect x=\"895.0\" width=\"294.0\"");
}

/* Whatever is left of a file is read or refused, and never yields more than the whole did. */
static void
test_cuts (void)
{
  static const char text[] = "E\n\tat a.B.g(B.java:2)\n\tat a.B.m(B.java:1)\nCaused by: E\n"
                             "\tat a.C.h(C.java:3)\n\t... 1 more\n";
  g_autoptr (ProfpipeRegistry) registry = profpipe_registry_new ();

  for (gssize length = 0; length < (gssize) sizeof text; length++) {
    g_autoptr (ProfpipeHarness) harness =
        profpipe_harness_new (registry, test_write ("cut", text, length));
    gboolean has_frame = memchr (text, ')', length) != NULL;

    g_assert_cmpint (profpipe_harness_run (harness, "stacks", NULL, NULL), ==, has_frame);
    if (!has_frame)
      continue;
    stage_run (harness, "flamegraph", NULL);
    g_assert_cmpuint (test_count (stage_read (harness, "stacks.folded"), " 1\n"), ==,
                      1 + (length > strrchr (text, ')') - text));
  }
}

static void
test_last_line (void)
{
  assert_folds ("E\n\tat a.B.m(B.java:1)\nCaused by: E\n\tat a.C.h(C.j", "a.B.m:1 1\n", TRUE);
  assert_folds ("E\n\tat a.B.m(B.java:1)\nCaused by: E\n\tat a.C.h(C.java:3)\n\t... 1 mo",
                "a.B.m:1 1\na.C.h:3 1\n", TRUE);
  assert_folds ("Stack trace: \n  0: a.B.m:1\nStack trace: \n  0: a.B", "a.B.m:1 1\n", TRUE);

  g_autoptr (ProfpipeHarness) open = read_text ("a;b 100\na;c 2", NULL);
  g_autoptr (ProfpipeHarness) whole = read_text ("a;b 100\na;c 200\n", NULL);
  assert_contains (stage_health (open), "no line end");
  g_assert_false (profpipe_harness_is_damaged (open));
  g_assert_cmpstr (stage_health (whole), ==, "[]");
}

static const char *
fold_trace (const char *events, const char *option, const char *weight)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, stage_write_json ("t", events));

  stage_run (harness, "kineto", NULL);
  if (option != NULL)
    stage_run (harness, "call-stacks", option, NULL);
  stage_run (harness, "flamegraph", weight, NULL);
  return stage_read (harness, "stacks.folded");
}

#define EVENT(category, name, start, duration, arguments)                                          \
  "{'cat':'" category "','name':'" name "','ts':" #start ",'dur':" #duration ",'args':{" arguments \
  "},'ph':'X','pid':1,'tid':1},"
#define KERNEL(duration, id)                                                                       \
  "{'cat':'kernel','dur':" #duration ",'args':{'correlation':" #id                                 \
  "},'ph':'X','name':'k','ts':500,'pid':0,'tid':7},"

static void
test_frames (void)
{
  /* clang-format off */
  static const char events[] = "["
      EVENT ("python_function", "<f;g at 0x7f01>", 10, 20, "")
      EVENT ("python_function", "main", 0, 100, "")
      EVENT ("python_function", "<f;g at 0x7f02>", 40, 5, "")
      EVENT ("python_function", "torch/profiler/profiler.py(7): step", 60, 30, "")
      EVENT ("python_function", "flush", 61, 9, "")
      EVENT ("cpu_op", "mm", 11, 4, "")
      EVENT ("cuda_runtime", "launch", 12, 1, "'correlation':1")
      EVENT ("cuda_runtime", "launch", 30, 1, "'correlation':2")
      KERNEL (7, 1) KERNEL (2, 1) KERNEL (3, 2) KERNEL (4, 9);
  /* clang-format on */

  g_assert_cmpstr (fold_trace (events, NULL, NULL), ==, "main 75\nmain;<f:g> 25\n");
  g_assert_cmpstr (fold_trace (events, NULL, "weight=device"), ==,
                   "(no stack) 4\nmain 3\nmain;<f:g> 9\n");
  assert_contains (fold_trace (events, "trim=", "weight=count"), "<f:g> 2\nmain;torch/");
  assert_contains (fold_trace (events, "operators=true", "weight=device"), "main;<f:g>;mm 9\n");
}

static void
test_arguments (void)
{
  /* clang-format off */
  static const char events[] = "["
      EVENT ("cpu_op", "linear", 0, 50, "'Call stack':'n.py(4): f;\\r\\nt.py(9): <module>;'")
      EVENT ("cpu_op", "mm", 10, 20, "'Call stack':';n.py(4): f\\r\\n;t.py(9): <module>'")
      EVENT ("cpu_op", "view", 12, 5, "'Call stack':''")
      EVENT ("cuda_runtime", "launch", 13, 1, "'correlation':1")
      EVENT ("cpu_op", "add", 60, 8, "'Call stack':'torch/autograd/profiler.py(1): x;t.py(9): <module>'")
      KERNEL (7, 1);
  /* clang-format on */

  g_assert_cmpstr (fold_trace (events, NULL, NULL), ==,
                   "t.py(9): <module> 8\nt.py(9): <module>;n.py(4): f 50\n");
  g_assert_cmpstr (fold_trace (events, NULL, "weight=device"), ==,
                   "t.py(9): <module>;n.py(4): f 7\n");
}

static guint32
add_slice (ProfpipeSegment *segment, ProfpipeRole role, const char *thread, gint64 start,
           gint64 duration)
{
  guint32 process = profpipe_segment_add_process (segment, "1", NULL);

  return profpipe_segment_add_event (segment, PROFPIPE_KIND_SLICE, role,
                                     profpipe_segment_add_track (segment, process, thread, NULL),
                                     profpipe_segment_intern (segment, thread, -1), start,
                                     duration);
}

static void
test_handover (void)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);
  g_autoptr (ProfpipeSegment) host = profpipe_segment_new ("host");
  g_autoptr (ProfpipeSegment) device = profpipe_segment_new ("device");
  g_autoptr (ProfpipeLinks) queue = profpipe_links_new (PROFPIPE_LINK_HANDOVER, host, host);
  g_autoptr (ProfpipeLinks) causes = profpipe_links_new (PROFPIPE_LINK_OPERATOR, host, device);
  gpointer products[] = { host, device, queue, causes };

  add_slice (host, PROFPIPE_ROLE_FRAME, "main", 0, 1000);
  profpipe_links_add (queue, add_slice (host, PROFPIPE_ROLE_OPERATOR, "main", 100, 100),
                      add_slice (host, PROFPIPE_ROLE_OPERATOR, "worker", 2000, 500), 100);
  profpipe_links_add (causes, add_slice (host, PROFPIPE_ROLE_OPERATOR, "worker", 2100, 100),
                      add_slice (device, PROFPIPE_ROLE_COMPUTE, "stream", 3000, 6000), 2100);
  for (gsize i = 0; i < G_N_ELEMENTS (products); i++)
    profpipe_context_add (profpipe_harness_get_context (harness), PROFPIPE_PRODUCT_TIMELINE,
                          products[i]);
  stage_run (harness, "flamegraph", "weight=device", NULL);
  g_assert_cmpstr (stage_read (harness, "stacks.folded"), ==, "main 6\n");
}

/* However frames overlap, a thread's time is counted once. */
static void
test_overlaps (void)
{
  g_autoptr (GString) events = g_string_new ("[");
  gboolean covered[2100] = { 0 };
  gint64 expected = 0, sum = 0;

  for (int i = 0; i < 60; i++) {
    int start = g_test_rand_int_range (0, 2000), duration = g_test_rand_int_range (0, 100);
    g_string_append_printf (
        events, "{'ph':'X','cat':'python_function','name':'f','pid':1,'tid':1,'ts':%d,'dur':%d},",
        start, duration);
    for (int time = start; time < start + duration; covered[time++] = TRUE)
      expected += !covered[time];
  }
  for (const char *at = fold_trace (events->str, NULL, NULL); (at = strchr (at, ' ')) != NULL;)
    sum += g_ascii_strtoll (++at, NULL, 10);
  g_assert_cmpint (sum, ==, expected);
}

static void
test_samples (void)
{
  static const char *const cases[][2] = {
    { "folded/simple-utf16-be.txt", "a;b 5\na;b;c 5\na;b;d 4\n" },
    { "nd4j/descriptor.txt", "Main.m:1;A.m:1;B.m:1 1\n" },
    { "nd4j/exception.txt", "T.main:6;java.lang.Integer.parseInt:786;" },
    { "thread-dumps/java11dump.log", ";java.net.PlainSocketImpl.socketAccept:-2 1\n" },
  };
  const char *folder = test_shared ("samples/stacks");

  for (gsize i = 0; folder != NULL && i < G_N_ELEMENTS (cases); i++) {
    TestResult result = test_profpipe (test_format ("%s/%s", folder, cases[i][0]), "-o", "out");
    assert_status (result, 0);
    assert_contains (test_read (test_path ("out"), "stacks.folded"), cases[i][1]);
    g_assert_true (test_exists (test_path ("out"), "flamegraph.svg"));
    g_assert_true (test_exists (test_path ("out"), "summary.json"));
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/stacks/folded", test_folded);
  g_test_add_func ("/stacks/exceptions", test_exceptions);
  g_test_add_func ("/stacks/thread-dumps", test_thread_dumps);
  g_test_add_func ("/stacks/nd4j", test_nd4j);
  g_test_add_func ("/stacks/trimming", test_trimming);
  g_test_add_func ("/stacks/refusals", test_refusals);
  g_test_add_func ("/stacks/svg", test_svg);
  g_test_add_func ("/stacks/cuts", test_cuts);
  g_test_add_func ("/stacks/last-line", test_last_line);
  g_test_add_func ("/stacks/frames", test_frames);
  g_test_add_func ("/stacks/arguments", test_arguments);
  g_test_add_func ("/stacks/handover", test_handover);
  g_test_add_func ("/stacks/overlaps", test_overlaps);
  g_test_add_func ("/stacks/samples", test_samples);
  return g_test_run ();
}
