/* SPDX-License-Identifier: Apache-2.0 */
/* Findings, tables and health codes of outside plugins, in every place that shows them. */
#include "kit.h"

#include <profpipe/profpipe.h>

static void
append_kernel (GString *out, int device, int start, int length)
{
  g_string_append_printf (out,
                          "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"gemm\",\"pid\":%d,\"tid\":7,"
                          "\"ts\":%d,\"dur\":%d,\"args\":{\"device\":%d}},",
                          device, 1000 * (start + 1), 1000 * length, device);
}

static const char *
write_events (const char *name, int rank, GString *events)
{
  return test_write (name,
                     test_format ("{\"distributedInfo\":{\"rank\":%d},\"traceEvents\":[%.*s]}",
                                  rank, (int) events->len - 1, events->str),
                     -1);
}

const char *
kit_write_trace (const char *name, int rank)
{
  g_autoptr (GString) events = g_string_new (NULL);

  for (int start = 0; start <= 30; start++)
    append_kernel (events, 0, start, start < 30 ? 1 : 10);
  for (int start = 20; start < 40; start++)
    append_kernel (events, 1, start, 1);
  return write_events (name, rank, events);
}

static const char *
prepare (void)
{
  kit_install ("late-start.module", "plugins/late-start.so", G_MAXSIZE);
  kit_install ("adviser.module", "plugins/adviser.so", G_MAXSIZE);
  return kit_write_trace ("trace.json", 0);
}

static const char *
list_ids (void)
{
  g_autoptr (JsonNode) summary = test_read_json (test_path ("out"), "summary.json");
  JsonArray *findings = json_object_get_array_member (json_node_get_object (summary), "findings");
  const char *ids = "";

  for (guint i = 0; i < json_array_get_length (findings); i++)
    ids = test_format (
        "%s%s ", ids, profpipe_member_get_text (json_array_get_object_element (findings, i), "id"));
  return ids;
}

static void
test_two_plugins (void)
{
  TestResult result = kit_profpipe (prepare (), "-o", "out");

  assert_status (result, 0);
  assert_contains (result.out, "  1. The <driver> is old\n     Update it.\n"
                               "  2. Device 1: Work starts late by 20.0 ms (50% of the time)\n");
  g_assert_cmpstr (list_ids (), ==, "old-driver late-start ");

  const char *page = test_read (test_path ("out"), "report.html");
  assert_contains (page, "\"old-driver\"");
  assert_contains (strstr (page, "\"old-driver\""), "Device 1: Work starts late by 20.0 ms");
  assert_contains (page, "\"title\":\"Drivers in use\"");
  g_assert_null (strstr (page, "{\"timeline\":null"));
  g_assert_null (strstr (page, "<driver>"));
}

static void
test_sql (void)
{
  if (!HAS_SQLITE) {
    g_test_skip ("built without SQLite");
    return;
  }

  const char *trace = prepare ();
  assert_status (kit_profpipe (trace, "-o", "out", "--hooks", "sqlite"), 0);

  const char *query =
      "SELECT id, recoverable_ns AS time, json_extract (evidence, '$.device') AS device, "
      "(SELECT version FROM drivers) AS version FROM findings ORDER BY position";
  TestResult result = kit_profpipe ("query", "out", query);
  g_assert_cmpstr (result.out, ==,
                   "id,time,device,version\nold-driver,25000000,,7\nlate-start,20000000,1,7\n");
  result = kit_profpipe ("query", "out", "SELECT DISTINCT code FROM health ORDER BY 1");
  g_assert_cmpstr (result.out, ==, "code\ndriver-guessed\nno-launch\n");
}

static void
test_hook_sets_the_member (void)
{
  TestResult result = kit_profpipe (prepare (), "-o", "out", "--hooks", "latecomer");

  assert_status (result, 0);
  assert_contains (result.err, "the report and the database may lack it");
  g_assert_cmpstr (list_ids (), ==, "old-driver late late-start ");
}

static void
test_many_devices_take_one_line (void)
{
  g_autoptr (GString) events = g_string_new (NULL);

  append_kernel (events, 0, 0, 40);
  for (int device = 1; device <= 6; device++)
    append_kernel (events, device, 10 + device, 10);
  prepare ();

  TestResult result = kit_profpipe (write_events ("many.json", 0, events), "-o", "out");
  assert_status (result, 0);
  assert_contains (result.out, "  2. Device 6: Work starts late by 16.0 ms (62% of the time)\n"
                               "     Likewise on 5 more devices.\n");
  g_assert_cmpuint (test_count (result.out, "starts late"), ==, 1);
  g_assert_cmpuint (test_count (list_ids (), "late-start"), ==, 6);
}

static void
test_starved_device_beside_a_busy_one (void)
{
  g_autoptr (GString) events = g_string_new (NULL);

  for (int start = 0; start < 200; start += 20) {
    append_kernel (events, 0, start, 20);
    append_kernel (events, 1, start, 1);
  }

  TestResult result = kit_profpipe (write_events ("two.json", 0, events), "-o", "out");
  assert_status (result, 0);
  assert_contains (result.out, "  1. Device 1: ");
  assert_contains (result.out, "171 ms");
  g_assert_cmpstr (list_ids (), ==, "device-idle ");
}

void
add_findings_tests (void)
{
  g_test_add_func ("/findings/two-plugins", test_two_plugins);
  g_test_add_func ("/findings/sql", test_sql);
  g_test_add_func ("/findings/hook-sets-the-member", test_hook_sets_the_member);
  g_test_add_func ("/findings/starved-device", test_starved_device_beside_a_busy_one);
  g_test_add_func ("/findings/many-devices-take-one-line", test_many_devices_take_one_line);
}
