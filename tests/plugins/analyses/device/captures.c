/* SPDX-License-Identifier: Apache-2.0 */
/* Whole captures through the stock pipelines: planted faults, and the figures of other tools. */
#include "scene.h"

#include <unistd.h>

/* `option` is one further argument. */
static JsonNode *
analyse (const char *capture, const char *option)
{
  static guint count;
  const char *output = test_path (test_format ("results-%u", ++count));
  TestResult result =
      test_profpipe (capture, "-o", output, "--set=analysis.critical-path-step=1", option);

  assert_status (result, 0);

  JsonNode *summary = test_read_json (output, "summary.json");
  assert_invariants (summary);
  return summary;
}

typedef struct {
  const char *name, *options, *first;
} Planted;

static void
test_planted (gconstpointer data)
{
  const Planted *planted = data;
  g_autoptr (JsonNode) summary = analyse (test_make_capture (planted->options), "--quiet");

  if (planted->first != NULL)
    assert_text (summary, "findings.0.id", planted->first);
  else
    g_assert_cmpstr (finding_ids (summary), ==, "");
}

static void
test_planted_calls (void)
{
  static const char *const cases[][3] = {
    { "--plant allocation", "aclrtFree", "caching allocator" },
    { "--plant compilation --mode graph", "aclopCompileAndExecute", "keep shapes fixed" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (JsonNode) summary = analyse (test_make_capture (cases[i][0]), "--quiet");

    assert_text (summary, "findings.0.id", "host-bound");
    assert_text (summary, "findings.0.evidence.call", cases[i][1]);
    assert_contains (text (summary, "findings.0.advice"), cases[i][2]);
  }
}

static void
assert_hole_is_not_idle (const char *capture, const char *output)
{
  TestResult result = test_profpipe (capture, "-o", output);

  assert_status (result, 3);
  assert_contains (result.out, " that the capture lacks");

  g_autoptr (JsonNode) summary = test_read_json (test_path (output), "summary.json");
  assert_invariants (summary);
  g_assert_false (g_regex_match_simple ("host-bound|warm-up|device-", finding_ids (summary), 0, 0));
  g_assert_cmpint (number (summary, "device.unrecorded_ns"), >, number (summary, "device.idle_ns"));
}

static void
test_partial_exports (void)
{
  assert_hole_is_not_idle (test_make_capture ("--steps 6 --export-steps 1,2,5,6"), "steps");

  /* First the timeline alone lacks a slice, and then the operator table does too. */
  const char *capture = test_make_capture ("--steps 6 --slices 3");
  g_assert_no_errno (unlink (test_glob (capture, "PROF_*/*/msprof_slice_1_*")));
  assert_hole_is_not_idle (capture, "timeline");
  g_assert_no_errno (unlink (test_glob (capture, "PROF_*/*/op_summary_slice_1_*")));
  assert_hole_is_not_idle (capture, "both");
}

/* The headline shows the time that the findings are shares of. */
static void
test_headline_counts_lead_in (void)
{
  TestResult result =
      test_profpipe (test_make_capture ("--plant input-bound --steps 1"), "-o", "out");
  g_autoptr (JsonNode) summary = test_read_json (test_path ("out"), "summary.json");
  gint64 lead_in = number (summary, "findings.0.evidence.lead_in_ns");
  double whole = (double) (number (summary, "device.span_ns") + lead_in);
  double idle = (double) (number (summary, "device.idle_ns") + lead_in);

  assert_contains (result.out, "from the start of the first step");
  assert_contains (result.out, test_format ("idle %.1f%%", 100 * idle / whole));
  assert_near (summary, "findings.0.share",
               (double) number (summary, "findings.0.recoverable_ns") / whole, 1e-4);
}

static void
test_closing_screen (void)
{
  TestResult result = test_profpipe (test_make_capture ("--plant input-bound"), "-o", "out");

  assert_status (result, 0);
  assert_contains (result.out, "%, exposed communication ");
  assert_contains (result.out, "Findings:\n  1. The device waits on input for ");
  assert_contains (result.out, "\n     The slowest input stage is Map");
}

static void
test_loader_alone (gconstpointer data)
{
  const Planted *planted = data;
  const char *capture = test_make_capture (planted->options);

  for (const char *const *stem =
           (const char *[]){ "pipeline_profiling", "minddata_cpu_utilization", NULL };
       *stem != NULL; stem++)
    test_write (test_format ("loader/%s_0.json", *stem),
                test_read (capture, test_format ("FRAMEWORK/%s_0.json", *stem)), -1);

  g_autoptr (JsonNode) summary = analyse (test_path ("loader"), "--quiet");
  g_assert_cmpstr (finding_ids (summary), ==, planted->first);
  if (*planted->first != '\0')
    assert_text (summary, "findings.0.evidence.stage", "Map(id=2)");
}

static void
test_real_ranks (void)
{
  /* Microseconds, from the vendor's step_trace_time.csv and an independent union of the waits. */
  static const struct {
    double compute, exposed, communication, idle, preparing, overlap, waits;
  } ranks[] = {
    { 8873.756, 101963.203, 105991.878, 25744.050, 17902.5, 0.0380, 101683.029 },
    { 8878.295, 96359.047, 100375.286, 26675.274, 20433.25, 0.0400, 96080.277 },
  };
  const char *folder = test_shared ("samples/ascend/two-ranks/captures");

  for (int rank = 0; folder != NULL && rank < 2; rank++) {
    g_autofree char *capture =
        g_path_get_dirname (test_glob (folder, test_format ("*/profiler_info_%d.json", rank)));
    g_autoptr (JsonNode) summary = analyse (capture, "--quiet");

    assert_near (summary, "device.compute_ns", ranks[rank].compute * US, 500);
    assert_near (summary, "device.exposed_communication_ns", ranks[rank].exposed * US, 500);
    assert_near (summary, "device.communication_ns", ranks[rank].communication * US, 500);
    assert_near (summary, "device.kernel_free_ns", ranks[rank].idle * US, 500);
    g_assert_cmpfloat_with_epsilon (number (summary, "device.kernel_start_ns") -
                                        number (summary, "steps.0.start_ns"),
                                    ranks[rank].preparing * US, 500);
    assert_near (summary, "overlap.ratio", ranks[rank].overlap, 1e-9);
    assert_near (summary, "waits.0.total_ns", ranks[rank].waits * US, 500);
    assert_text (summary, "findings.0.id", "waits-on-rank");
    assert_number (summary, "findings.0.evidence.rank", 5);
    if (rank > 0)
      continue;
    assert_near (summary, "steps.0.duration_ns", 155985.8 * US, 500);
    assert_near (summary, "waits.1.total_ns", 5732.073 * US, 500);
    /* The reference has no launch for some of the work that is linked here. */
    assert_near (summary, "idle.by_launch.host_ns", 18728.435 * US, 500);
    assert_near (summary, "idle.by_launch.other_ns", (6414.858 + 590.331) * US, 500);
    assert_near (summary, "idle.by_launch.kernel_gap_ns", 10.445 * US, 500);
    assert_near (summary, "device.kernel_span_ns", 136581 * US, 500);
  }
}

/* HolisticTraceAnalysis drops the last step, and does not count fills as compute. */
static void
test_holistic_figures (void)
{
  const char *trace = test_shared ("samples/kineto/before-after/control/control.json.gz");

  if (trace == NULL)
    return;

  g_autoptr (JsonNode) summary = analyse (trace, "--steps=1,2,3,4,5");
  assert_number (summary, "device.span_ns", 383404 * US);
  assert_number (summary, "device.idle_ns", 62119 * US);
  /* Its 47.03% are 62,313 µs. The rest is communication during which nothing but a fill runs. */
  assert_number (summary, "overlap.communication_ns", 132510 * US);
  assert_number (summary, "overlap.hidden_ns", (62313 + 556) * US);
  /* Its path is 39 of the step's 76 ms, as it keeps to one thread, and has 10,799 µs of kernels. */
  assert_number (summary, "critical_path.total_ns", number (summary, "steps.0.duration_ns"));
  assert_near (summary, "critical_path.compute_ns", 10799.0 * US, 1000.0 * US);
}

void
add_capture_tests (void)
{
  static const Planted cases[] = {
    { "healthy/pynative", "--mindspore 2.5", NULL },
    { "healthy/graph", "--mindspore 2.6 --mode graph --no-schedule", NULL },
    { "healthy/tiny", "--mode graph-o2 --kernels-per-step 8 --steps 12", NULL },
    { "healthy/tiny-device-only",
      "--activities npu --kernels-per-step 8 --steps 5 --mode graph --quirk send-receive --seed "
      "445",
      NULL },
    { "healthy/mostly-collectives",
      "--activities npu --kernels-per-step 8 --steps 2 --mode graph --quirk send-receive --seed "
      "331",
      NULL },
    { "host/tiny-late-device",
      "--plant host-bound --quirk late-device --kernels-per-step 8 --mode graph-o2 --world 2 "
      "--seed 985",
      "host-bound" },
    { "input/device-only",
      "--plant input-bound --activities npu --quirk late-device --kernels-per-step 8 --steps 5 "
      "--mode graph-o2 --seed 425",
      "input-bound" },
    { "input/one-step-device-only", "--plant input-bound --activities npu --steps 1",
      "input-bound" },
    { "host/pynative", "--plant host-bound --kernels-per-step 8", "host-bound" },
    { "host/graph", "--plant host-bound --mindspore 2.5 --mode graph", "host-bound" },
    { "host/whole-graph",
      "--plant host-bound --mindspore 2.6 --mode graph-o2 --kernels-per-step 1500 --steps 2",
      "host-bound" },
    { "host/one-step", "--plant host-bound --mode graph-o2 --steps 1", "host-bound" },
    { "input/pynative", "--plant input-bound --mindspore 2.6 --steps 1", "input-bound" },
    { "input/graph", "--plant input-bound --mode graph --kernels-per-step 8", "input-bound" },
    { "input/whole-graph", "--plant input-bound --mindspore 2.5 --mode graph-o2", "input-bound" },
    { "warm-up/pynative", "--plant warm-up", "warm-up" },
    { "warm-up/graph", "--plant warm-up --mode graph --no-schedule --steps 4", "warm-up" },
    { "input/early-clock", "--plant input-bound --quirk early-device-clock", "input-bound" },
    { "healthy/early-clock", "--quirk early-device-clock", NULL },
    { "slow-peer", "--plant slow-rank --rank 6", "waits-on-rank" },
  };
  static const Planted loaders[] = {
    { "healthy", "--kernels-per-step 8", "" },
    { "starved", "--kernels-per-step 8 --plant input-bound", "input-bound" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (test_format ("/analysis/planted/%s", cases[i].name), &cases[i],
                          test_planted);
  for (gsize i = 0; i < G_N_ELEMENTS (loaders); i++)
    g_test_add_data_func (test_format ("/analysis/loader-alone/%s", loaders[i].name), &loaders[i],
                          test_loader_alone);
  g_test_add_func ("/analysis/planted/calls", test_planted_calls);
  g_test_add_func ("/analysis/partial-exports", test_partial_exports);
  g_test_add_func ("/analysis/headline-counts-lead-in", test_headline_counts_lead_in);
  g_test_add_func ("/analysis/closing-screen", test_closing_screen);
  g_test_add_func ("/analysis/real/ranks", test_real_ranks);
  g_test_add_func ("/analysis/real/holistic-figures", test_holistic_figures);
}
