/* SPDX-License-Identifier: Apache-2.0 */
/* Plugins in Python, from the command line. */
#include "kit.h"

#define FOUND "Device 0: Calls overrun by 9.00 ms"

/* The places are lines 3, 5, 7, 9, 11 and 13. */
#define PLUGIN                                                                                     \
  "from gi.repository import GLib, GObject, Profpipe\n"                                            \
  "import os, sys, time\n"                                                                         \
  "%s\n"                                                                                           \
  "class Mine(GObject.Object, Profpipe.Parser):\n"                                                 \
  "    def __init__(self): super().__init__(); %s\n"                                               \
  "    def do_describe(self, description):\n"                                                      \
  "        description.add(Profpipe.Trait.GIVES, 'findings'); %s\n"                                \
  "        description.add(Profpipe.Trait.GROUP, 'standard')\n"                                    \
  "    def do_probe(self, context, cancellable): %s; return Profpipe.Confidence.NONE\n"            \
  "    def do_parse(self, context, cancellable):\n"                                                \
  "        %s; return True\n"                                                                      \
  "def register(registry):\n"                                                                      \
  "    registry.add_stage('mine', Mine); %s\n"

typedef enum {
  TOP,
  INIT,
  DESCRIBE,
  PROBE,
  PARSE,
  REGISTER,
  N_PLACES
} Place;

static void
write_plugin (Place place, const char *code)
{
  const char *parts[N_PLACES] = { "pass", "pass", "pass", "pass", "pass", "pass" };

  parts[place] = code;
  test_write ("plugins/mine.py",
              test_format (PLUGIN, parts[TOP], parts[INIT], parts[DESCRIBE], parts[PROBE],
                           parts[PARSE], parts[REGISTER]),
              -1);
}

static gboolean
install_example (void)
{
  if (!HAS_PYTHON) {
    g_test_skip ("built without the loader for Python");
    return FALSE;
  }
  test_write ("plugins/slow_calls.py", test_read (EXAMPLES, "slow_calls.py"), -1);
  if (strstr (kit_profpipe ("--list-plugins").err, "No module named 'gi'") == NULL)
    return TRUE;
  g_test_skip ("Python has no module gi");
  return FALSE;
}

static void
test_example (void)
{
  const char *trace = kit_write_trace ("trace.json", 0);

  if (!install_example ())
    return;
  g_assert_cmpuint (test_count (test_read (EXAMPLES, "slow_calls.py"), "\n"), <, 40);

  /* Neither another Python's variables nor modules in the working directory get in the way. */
  test_write ("statistics.py", "raise SystemExit\n", -1);
  TestResult result =
      test_spawn ((const char *[]){ "env", "-i", "PYTHONHOME=/nonexistent", "PYTHONPATH=:.",
                                    test_format ("PROFPIPE_PLUGIN_PATH=%s", test_path ("plugins")),
                                    test_program (), trace, "-o", "out", NULL });
  assert_status (result, 0);
  g_assert_cmpstr (result.err, ==, "");
  assert_contains (result.out, "  1. " FOUND);
  assert_contains (test_read (test_path ("out"), "report.html"), FOUND);
  g_assert_false (test_exists (test_path ("plugins"), "__pycache__"));

  result = kit_profpipe (trace, "-o", "out", "--set", "slow-calls.factor=10");
  assert_contains (result.out, "Findings: none");
  assert_contains (kit_profpipe ("--inspect", "slow-calls").out, "How many times the usual");
}

static const char *
list_libraries (const char *trace)
{
  return test_spawn (
             (const char *[]){ "env", "LD_DEBUG=files",
                               test_format ("PROFPIPE_PLUGIN_PATH=%s", test_path ("plugins")),
                               test_program (), trace, "-o", "out", NULL })
      .err;
}

static void
test_loaded_only_for_a_plugin (void)
{
  const char *trace = kit_write_trace ("trace.json", 0);

  test_write ("plugins/_helper.py", "", -1);
  g_assert_null (strstr (list_libraries (trace), "libpython"));
  if (install_example ())
    assert_contains (list_libraries (trace), "libpython");
}

typedef struct {
  const char *name;
  Place place;
  int status;
  const char *code, *message;
} Fault;

static const Fault faults[] = {
  { "syntax", TOP, 0, "def (", "mine.py: passed over: line 3: SyntaxError" },
  { "exit-at-load", TOP, 0, "sys.exit(0)", "passed over: line 3: it called sys.exit(0)" },
  { "crash-at-load", TOP, 0, "os.abort()", "mine.py: passed over: it crashed" },
  { "no-class", REGISTER, 0, "registry.add_stage('b', 3)", "line 13: 3 is no class of" },
  { "no-method", REGISTER, 0,
    "registry.add_stage('b', B)\nclass B(GObject.Object, Profpipe.PostHook): pass",
    "line 13: B has no method do_run(" },
  { "own-registry", TOP, 0, "sys.exit(Profpipe.Registry.new().get_warnings()[0])",
    "mine.py makes a registry while it is being loaded" },
  { "init", INIT, 0, "sys.exit()", "passed over: line 5: it called sys.exit(None)" },
  { "describe", DESCRIBE, 0, "typo", "passed over: line 7: NameError" },
  { "probe", PROBE, 0, "1 / 0", "line 9" },
  { "exception", PARSE, 1, "1 / 0", "mine.py: line 11: ZeroDivisionError: division by zero" },
  { "exit", PARSE, 1, "sys.exit(0)", "mine.py: line 11: it called sys.exit(0)" },
  { "crash", PARSE, 1, "os.abort()", "SIGABRT" },
  { "no-result", PARSE, 1, "return", "do_parse() returned None" },
  { "refused", PARSE, 1, "context.add('findings', Profpipe.Finding.new('a', -1, 'A', ''))",
    "mine: the finding 'a' is refused: its recoverable time is negative" },
};

static void
test_fault (gconstpointer data)
{
  const Fault *fault = data;

  if (!HAS_PYTHON && !install_example ())
    return;
  test_write ("plugins/slow_calls.py", test_read (EXAMPLES, "slow_calls.py"), -1);
  write_plugin (fault->place, fault->code);

  TestResult result = kit_profpipe (kit_write_trace ("trace.json", 0), "-o", "out");
  if (strstr (result.err, "No module named 'gi'") != NULL) {
    g_test_skip ("Python has no module gi");
    return;
  }
  assert_status (result, fault->status);
  assert_contains (result.err, fault->message);
  assert_contains (result.out, FOUND);
  g_assert_cmpint (strstr (result.out, "mine FAILED") != NULL, ==, fault->status == 1);
}

/* The hook holds the interpreter's lock whenever it can, and never returns. */
static void
test_endless_hook (void)
{
  if (!install_example ())
    return;
  write_plugin (REGISTER, "registry.add_stage('spin', Spin)\n"
                          "class Spin(GObject.Object, Profpipe.PostHook):\n"
                          "    def do_run(self, context, cancellable):\n"
                          "        while True: pass");

  TestResult result = kit_profpipe (kit_write_trace ("trace.json", 0), "-o", "out", "--jobs", "4",
                                    "--hooks", "spin,report", "--set", "spin.timeout=0.3");
  assert_status (result, 1);
  assert_contains (result.out, "spin FAILED");
  assert_contains (test_read (test_path ("out"), "report.html"), FOUND);
}

static void
test_hook_adds_a_finding (void)
{
  if (!install_example ())
    return;
  write_plugin (REGISTER,
                "registry.add_stage('late', Late)\n"
                "class Late(GObject.Object, Profpipe.PostHook):\n"
                "    def do_describe(self, it): it.add(Profpipe.Trait.GIVES, 'findings')\n"
                "    def do_run(self, context, cancellable):\n"
                "        context.add('findings', Profpipe.Findings.new()); return True");

  TestResult result =
      kit_profpipe (kit_write_trace ("trace.json", 0), "-o", "out", "--hooks", "late,report");
  assert_status (result, 1);
  assert_contains (result.err, "late: it adds findings, but no stage waits for a hook's");
}

static void
test_change_is_seen (void)
{
  if (!install_example ())
    return;
  kit_write_trace ("job/rank0.json", 0);
  kit_write_trace ("job/rank1.json", 1);
  write_plugin (PARSE, "import _words; "
                       "context.add('findings', Profpipe.Finding.new('a', 0, _words.TITLE, ''))");
  test_write ("plugins/_words.py", "TITLE = 'First'\n", -1);
  assert_status (kit_profpipe ("job", "-o", "out"), 0);
  assert_contains (kit_profpipe ("job", "-o", "out").out, "Skipped 2 unchanged");

  test_write ("plugins/_words.py", "TITLE = 'Other'\n", -1);
  assert_contains (kit_profpipe ("job", "-o", "out").out, "On every rank: Other");
  write_plugin (PARSE, "pass");
  g_assert_null (strstr (kit_profpipe ("job", "-o", "out").out, "Other"));
}

static void
test_mpi (void)
{
  g_autofree char *mpirun = g_find_program_in_path ("mpirun");
  const char *program = BUILD_ROOT "/apps/mpi/profpipe-mpi";

  if (mpirun == NULL || !g_file_test (program, G_FILE_TEST_IS_EXECUTABLE)) {
    g_test_skip ("there is no MPI");
    return;
  }
  if (!install_example ())
    return;
  kit_write_trace ("job/rank0.json", 0);
  kit_write_trace ("job/rank1.json", 1);

  TestResult result =
      test_spawn ((const char *[]){ "env",
                                    test_format ("PROFPIPE_PLUGIN_PATH=%s", test_path ("plugins")),
                                    "OMPI_ALLOW_RUN_AS_ROOT=1",
                                    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                                    mpirun,
                                    "--oversubscribe",
                                    "--mca",
                                    "pml",
                                    "ob1",
                                    "--mca",
                                    "btl",
                                    "self,vader",
                                    "--mca",
                                    "oob_tcp_if_include",
                                    "lo",
                                    "-n",
                                    "2",
                                    program,
                                    "job",
                                    "-o",
                                    "out",
                                    NULL });
  assert_status (result, 0);
  assert_contains (test_read (test_path ("out/rank0.json"), "summary.json"), FOUND);
  assert_contains (test_read (test_path ("out/rank1.json"), "summary.json"), FOUND);
}

static void
test_formula (void)
{
  g_autofree char *trace = g_strdelimit (
      g_strdup (
          "{'traceEvents':["
          "{'ph':'X','cat':'cpu_op','name':'my::low_rank','pid':9,'tid':9,'ts':1,'dur':5,'args':"
          "{'Input Dims':[[10,8],[8,2],[2,8]],'Input type':['float','float','float']}},"
          "{'ph':'X','cat':'cuda_runtime','name':'cudaLaunchKernel','pid':9,'tid':9,'ts':2,"
          "'dur':1,'args':{'correlation':1}},"
          "{'ph':'X','cat':'kernel','name':'k','pid':0,'tid':1,'ts':9,'dur':2,"
          "'args':{'correlation':1}}]}"),
      "'", '"');

  if (!install_example ())
    return;
  test_write ("plugins/my_formula.py", test_read (EXAMPLES, "my_formula.py"), -1);
  assert_status (kit_profpipe (test_write ("own.json", trace, -1), "-o", "out"), 0);
  assert_contains (test_read (test_path ("out"), "operator_stats.csv"), ",1,2000,640,768,");
}

void
add_python_tests (void)
{
  g_test_add_func ("/python/formula", test_formula);
  g_test_add_func ("/python/example", test_example);
  g_test_add_func ("/python/loaded-only-for-a-plugin", test_loaded_only_for_a_plugin);
  for (gsize i = 0; i < G_N_ELEMENTS (faults); i++)
    g_test_add_data_func (test_format ("/python/fault/%s", faults[i].name), &faults[i], test_fault);
  g_test_add_func ("/python/endless-hook", test_endless_hook);
  g_test_add_func ("/python/hook-adds-a-finding", test_hook_adds_a_finding);
  g_test_add_func ("/python/change-is-seen", test_change_is_seen);
  g_test_add_func ("/python/mpi", test_mpi);
}
