/* SPDX-License-Identifier: Apache-2.0 */
#include "fixture.h"

const char *
fixture_microseconds (gint64 nanoseconds)
{
  return test_format ("%" G_GINT64_FORMAT ".%03d", nanoseconds / 1000, (int) (nanoseconds % 1000));
}

void
fixture_mindspore (const char *version, const char *parameters)
{
  test_write (
      "capture/profiler_info_0.json",
      test_format (
          "{\"ms_version\": \"%s.0\", \"profiler_parameters\": {\"is_set_schedule\": true, %s}}",
          version, parameters != NULL ? parameters : "\"profiler_level\": \"Level1\""),
      -1);
}

void
fixture_clock (void)
{
  test_write (PROFILE "/host/info.json",
              "{\"pid_name\": \"train\", \"CPU\": [{\"Frequency\": \"1000.000000\"}]}", -1);
  test_write (PROFILE "/host/host_start.log",
              "[Host]\nclock_monotonic_raw: 1001\ncntvct: 1\ncntvct_diff: 0\n", -1);
  test_write (PROFILE "/host/start_info",
              "{\"collectionTimeBegin\": \"1700000000000000\", \"clockMonotonicRaw\": \"1000\"}",
              -1);
}

void
put_integer (GString *out, guint64 value, gsize size)
{
  value = GUINT64_TO_LE (value);
  g_string_append_len (out, (const char *) &value, (gssize) size);
}

void
put_record (GString *out, guint16 tag, GString *value)
{
  put_integer (out, tag, 2);
  put_integer (out, value->len, 4);
  g_string_append_len (out, value->str, (gssize) value->len);
  g_string_free (value, TRUE);
}

void
put_field (GString *out, guint16 tag, const char *text)
{
  if (text != NULL)
    put_record (out, tag, g_string_new (text));
}

void
put_range (GString *out, Range range)
{
  GString *value = g_string_new (NULL);
  guint64 thread = range.thread != 0 ? range.thread : 7;
  const guint64 numbers[] = { range.start,
                              range.end,
                              0,
                              0,
                              thread,
                              thread,
                              range.is_stack ? 0 : thread,
                              range.is_stack || range.flow != 0 ? range.flow : NO_FLOW,
                              range.is_stack ? 0 : MAX (range.step, 1) };

  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    put_integer (value, numbers[i], 8);
  if (range.fixed_size != 73)
    put_integer (value, 0xff, 1);
  put_integer (value, 0, 1);
  put_field (value, 3, range.name);
  put_field (value, range.fixed_size == 73 ? 6 : 9, range.info);
  put_record (out, 1, value);
}

void
fixture_save (const char *name, GString *content)
{
  test_write (test_format ("capture/%s", name), content->str, (gssize) content->len);
  g_string_free (content, TRUE);
}

static void
name_process (GString *out, int pid, const char *name)
{
  g_string_append_printf (
      out,
      "{\"name\":\"process_name\",\"pid\":%d,\"tid\":0,\"ph\":\"M\",\"args\":{\"name\":\"%s\"}},",
      pid, name);
}

void
timeline_name_layers (GString *out, int device, const char *communication)
{
  name_process (out, HARDWARE + device, "Ascend Hardware");
  name_process (out, HCCL + device, communication);
  name_process (out, OVERLAP + device, "Overlap Analysis");
}

GString *
timeline_new (void)
{
  GString *out = g_string_new ("[");

  name_process (out, MARKERS, "train");
  name_process (out, CANN, "CANN");
  timeline_name_layers (out, 0, "Communication");
  return out;
}

void
timeline_slice (GString *out, int pid, int tid, const char *name, gint64 start, gint64 end,
                const char *arguments)
{
  g_string_append_printf (
      out, "{\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":\"%s\",\"dur\":%s,%s\"ph\":\"X\"},", name,
      pid, tid, TS (start), fixture_microseconds (end - start),
      arguments != NULL ? test_format ("\"args\":{%s},", arguments) : "");
}

void
timeline_flow (GString *out, char phase, const char *id, int pid, int tid, gint64 time)
{
  g_string_append_printf (out,
                          "{\"name\":\"HostToDevice%s\",\"cat\":\"HostToDevice\",\"id\":\"%s\","
                          "\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,\"ts\":\"%s\"},",
                          id, id, phase, pid, tid, TS (time));
}

void
timeline_kernel (GString *out, const char *name, gint64 call, gint64 start, gint64 end)
{
  const char *id = test_format ("18446744073709551616%d", (int) call);

  timeline_slice (out, CANN, 7, "Node@launch", call, call + 10, "\"Thread Id\":7");
  timeline_slice (out, HARDWARE, 2, name, start, end, "\"Task Type\":\"AI_CORE\"");
  timeline_slice (out, OVERLAP, 0, "Computing", start, end, NULL);
  timeline_flow (out, 's', id, CANN, 7, call);
  timeline_flow (out, 'f', id, HARDWARE, 2, start);
}

void
timeline_save (GString *out)
{
  out->str[out->len - 1] = ']';
  test_write (EXPORT "/msprof_20250101000000.json", out->str, (gssize) out->len);
  g_string_free (out, TRUE);
}

ProfpipeHarness *
analyse (const char *capture, const char *option)
{
  const char *const stages[] = { "msprof",     "framework",      "relation",
                                 "trace-view", "kernel-details", "step-trace-time" };
  ProfpipeHarness *harness = profpipe_harness_new (NULL, capture);

  for (gsize i = 0; i < G_N_ELEMENTS (stages); i++) {
    g_autoptr (GError) error = NULL;
    profpipe_harness_run (harness, stages[i], (const char *[]){ option, NULL }, &error);
    if (!g_error_matches (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT))
      g_assert_no_error (error);
  }
  return harness;
}

const char *
result_column (ProfpipeHarness *harness, const char *name, const char *column)
{
  g_autoptr (ProfpipeInput) input = profpipe_context_open_input (
      profpipe_harness_get_context (harness),
      test_format ("%s/%s", profpipe_harness_get_output (harness), name), PROFPIPE_INPUT_TEXT,
      NULL);
  g_autoptr (ProfpipeTable) table = profpipe_table_new (name, NULL);
  g_autoptr (GString) cells = g_string_new (NULL);

  g_assert_nonnull (input);
  g_assert_true (profpipe_table_load_csv (table, input, column, NULL));

  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++)
    g_string_append_printf (
        cells, "%s%s", row > 0 ? " " : "",
        profpipe_cursor_get_text (cursor, profpipe_table_find_column (table, column)));
  return test_format ("%s", cells->str);
}

const char *
list_flows (const char *folder, const char *name, gint64 origin)
{
  g_autoptr (JsonNode) root = test_read_json (folder, "trace_view.json");
  g_autoptr (GString) lines = g_string_new (NULL);
  JsonArray *events = json_node_get_array (root);

  for (guint i = 0; i < json_array_get_length (events); i++) {
    JsonObject *event = json_array_get_object_element (events, i);
    gint64 time = 0;
    if (!g_str_equal (json_object_get_string_member (event, "name"), name))
      continue;
    g_assert_true (
        profpipe_parse_decimal (json_object_get_string_member (event, "ts"), -1, 3, &time));
    g_string_append_printf (lines, "%d@%" G_GINT64_FORMAT "%s",
                            (int) json_object_get_int_member (event, "tid"), time - origin,
                            g_str_equal (json_object_get_string_member (event, "ph"), "s") ? " > "
                                                                                           : "\n");
  }
  return test_format ("%s", lines->str);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  /* No real msprof must ever run here. */
  g_unsetenv ("ASCEND_TOOLKIT_HOME");
  g_setenv ("PATH", "/usr/bin:/bin", TRUE);
  add_capture_tests ();
  add_loss_tests ();
  add_mindspore_tests ();
  add_torch_tests ();
  add_msprof_tests ();
  add_evidence_tests ();
  add_exporter_tests ();
  add_relation_tests ();
  add_report_tests ();
  return g_test_run ();
}
