/* SPDX-License-Identifier: Apache-2.0 */
/* What the library does with findings, health codes and products of the wrong type. */
#include "puppets.h"
#include "stage.h"

#include <math.h>

typedef struct {
  GObject parent;
} Giver;

static const char *given_product;
static gpointer given;

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, given_product);
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  if (g_str_equal (given_product, "member"))
    profpipe_context_set_summary (context, "findings", given);
  else
    profpipe_context_add (context, given_product, given);
  return TRUE;
}

PROFPIPE_DEFINE_PARSER (Giver, giver, NULL, describe, NULL, parse)

static ProfpipeHarness *
new_harness (void)
{
  g_autoptr (ProfpipeRegistry) registry = profpipe_registry_new ();

  profpipe_registry_add_stage (registry, "giver", giver_get_type ());
  return profpipe_harness_new (registry, NULL);
}

/* Takes the object. */
static void
assert_refused (ProfpipeHarness *harness, const char *product, gpointer object, const char *message)
{
  given_product = product;
  given = object;
  stage_fails (harness, "giver", NULL, PROFPIPE_ERROR_FAILED, message);
  g_object_unref (object);
}

static ProfpipeFinding *
new_finding (const char *id, gint64 recoverable)
{
  return profpipe_finding_new (id, recoverable, "Lost for {time}", "");
}

static void
test_refusals (void)
{
  static const char *const products[] = { "timeline", "tables", "breakdown", "findings", "stacks" };
  g_autoptr (ProfpipeHarness) harness = new_harness ();
  g_autoptr (ProfpipeIntervals) times = profpipe_intervals_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (products); i++)
    assert_refused (harness, products[i], profpipe_intervals_new (),
                    test_format ("adds a ProfpipeIntervals to the product '%s'", products[i]));
  assert_refused (harness, "tables", profpipe_table_new_typed (PROFPIPE_TABLE_MEMORY_SAMPLES, NULL),
                  "'memory_samples' is refused: it lacks the column 'time_ns'");
  assert_refused (harness, "findings", new_finding ("", 1), "its id is empty");
  assert_refused (harness, "findings", new_finding ("a b", 1), "'a b' is refused");
  assert_refused (harness, "findings", new_finding ("a", -1), "recoverable time is negative");
  assert_refused (harness, "findings", profpipe_finding_new ("a", 1, NULL, NULL), "title is empty");

  ProfpipeFinding *finding = new_finding ("a", 11);
  profpipe_intervals_add (times, 0, 10);
  profpipe_finding_claim (finding, times);
  assert_refused (harness, "findings", finding, "11 ns, is more than the 10 ns that it claims");
  profpipe_finding_set_place (finding = new_finding ("a", 1), 2, 1);
  assert_refused (harness, "findings", finding, "ends before it starts");
  profpipe_finding_set_real (finding = new_finding ("a", 1), "ratio", NAN);
  assert_refused (harness, "findings", finding, "'ratio' is not a finite number");

  g_autoptr (JsonNode) numbers = json_from_string ("[1]", NULL);
  given_product = "member";
  given = numbers;
  stage_fails (harness, "giver", NULL, PROFPIPE_ERROR_FAILED, "no list of objects");

  g_autoptr (JsonNode) summary =
      profpipe_context_dup_summary (profpipe_harness_get_context (harness));
  g_assert_false (json_object_has_member (json_node_get_object (summary), "findings"));
  assert_contains (stage_health (harness), "\"code\":\"stage-failed\"");
}

static ProfpipeDevices *
new_two_devices (void)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");

  for (int device = 0; device < 2; device++)
    profpipe_segment_add_slice (segment, PROFPIPE_ROLE_COMPUTE, device, "stream", "k", 0, 100);
  profpipe_context_add (profpipe_harness_get_context (harness), PROFPIPE_PRODUCT_TIMELINE, segment);

  g_autoptr (ProfpipeTimeline) timeline =
      profpipe_context_get_timeline (profpipe_harness_get_context (harness));
  return profpipe_devices_new (timeline);
}

static void
give_claim (ProfpipeHarness *harness, const char *id, ProfpipeDevice *device, gint64 recoverable,
            gint64 start, gint64 end)
{
  g_autoptr (ProfpipeFinding) finding = new_finding (id, recoverable);
  g_autoptr (ProfpipeIntervals) times = profpipe_intervals_new ();

  profpipe_intervals_add (times, start, end);
  profpipe_finding_set_device (finding, device);
  profpipe_finding_claim (finding, times);
  given_product = PROFPIPE_PRODUCT_FINDINGS;
  given = finding;
  stage_run (harness, "giver", NULL);
}

static void
test_shorter_claim_wins (void)
{
  g_autoptr (ProfpipeHarness) harness = new_harness ();
  g_autoptr (ProfpipeDevices) devices = new_two_devices ();
  GPtrArray *list = profpipe_devices_list (devices);

  give_claim (harness, "wide", list->pdata[0], 40, 0, 80);
  give_claim (harness, "narrow", list->pdata[0], 40, 60, 100);
  give_claim (harness, "twin", list->pdata[0], 5, 60, 100);
  give_claim (harness, "elsewhere", list->pdata[1], 35, 0, 100);

  g_autoptr (JsonNode) summary =
      profpipe_context_dup_summary (profpipe_harness_get_context (harness));
  g_autofree char *text =
      json_to_string (json_object_get_member (json_node_get_object (summary), "findings"), FALSE);
  g_strdelimit (text, "\"", '\'');
  g_assert_true (g_pattern_match_simple (
      "[{'id':'narrow','recoverable_ns':40,*{'id':'elsewhere','recoverable_ns':35,*"
      "{'id':'wide','recoverable_ns':30,*{'id':'twin','recoverable_ns':0,*",
      text));
  assert_contains (text, "'Device 0: Lost for 30 ns (30% of the time)','advice':'','evidence':"
                         "{'device':0,'start_ns':0,'end_ns':80,'ceded_ns':10,'ceded_to':'narrow'}");
  assert_contains (text, "Lost for time that 'narrow' explains");
}

static void
test_no_moment_counts_twice (void)
{
  g_autoptr (ProfpipeDevices) devices = new_two_devices ();
  GPtrArray *list = profpipe_devices_list (devices);

  for (int round = 0; round < 20; round++) {
    g_autoptr (ProfpipeHarness) harness = new_harness ();
    gboolean claimed[2][100] = { 0 };
    gint64 left[2] = { 0 }, previous = G_MAXINT64;

    for (int i = 0; i < 8; i++) {
      int device = g_test_rand_int_range (0, 2), start = g_test_rand_int_range (0, 70);
      int end = start + g_test_rand_int_range (0, 30);

      give_claim (harness, "a", list->pdata[device], end - start, start, end);
      for (int moment = start; moment < end; moment++) {
        left[device] += !claimed[device][moment];
        claimed[device][moment] = TRUE;
      }
    }

    g_autoptr (ProfpipeFindings) merged =
        profpipe_context_get_findings (profpipe_harness_get_context (harness));
    GPtrArray *findings = profpipe_findings_list (merged);
    g_assert_cmpuint (findings->len, ==, 8);
    for (guint i = 0; i < findings->len; i++) {
      gint64 time = profpipe_finding_get_recoverable (findings->pdata[i]);

      g_assert_cmpint (time, <=, previous);
      left[profpipe_device_get_number (profpipe_finding_get_device (findings->pdata[i]))] -= time;
      previous = time;
    }
    g_assert_cmpint (left[0], ==, 0);
    g_assert_cmpint (left[1], ==, 0);
  }
}

static void
test_health_codes (void)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);
  ProfpipeContext *context = profpipe_harness_get_context (harness);

  profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL, "no launch");
  profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, NULL, "cut");
  profpipe_context_report_coded (context, PROFPIPE_SEVERITY_LOG, "logged", NULL, "quiet");
  g_assert_false (profpipe_context_has_health (context, PROFPIPE_HEALTH_NO_LAUNCH));
  g_assert_false (profpipe_context_has_health (context, "logged"));
  g_assert_true (profpipe_context_has_health (context, PROFPIPE_HEALTH_GAP));
  g_assert_true (profpipe_context_has_health (context, PROFPIPE_HEALTH_DAMAGED_INPUT));

  /* A flood of one code does not thin out another. */
  for (int i = 0; i < 12; i++)
    profpipe_context_report_coded_literal (context, PROFPIPE_SEVERITY_GAP, "often", NULL, "again");
  profpipe_context_report_coded_literal (context, PROFPIPE_SEVERITY_GAP, "once", NULL, "rare");
  g_assert_cmpuint (test_count (stage_health (harness), "\"code\":\"often\""), ==, 10);
  g_assert_true (profpipe_context_has_health (context, "once"));

  /* The same fault of one file is listed once. */
  for (int i = 0; i < 3; i++)
    profpipe_context_report_coded_literal (context, PROFPIPE_SEVERITY_DAMAGE, "met",
                                           i < 2 ? "a.db" : "b.db", "cut");
  g_assert_cmpuint (test_count (stage_health (harness), "\"code\":\"met\""), ==, 2);
}

void
add_findings_tests (void)
{
  g_test_add_func ("/findings/refusals", test_refusals);
  g_test_add_func ("/findings/shorter-claim-wins", test_shorter_claim_wins);
  g_test_add_func ("/findings/no-moment-counts-twice", test_no_moment_counts_twice);
  g_test_add_func ("/findings/health-codes", test_health_codes);
}
