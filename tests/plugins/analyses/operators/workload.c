/* SPDX-License-Identifier: Apache-2.0 */
#include "workload.h"

#define DEVICE_LEAD 1000000

typedef struct {
  gint64 start;
  const char *text;
} Range;

Workload *
workload_new (const char *device)
{
  Workload *self = g_new0 (Workload, 1);

  self->events = g_string_new (NULL);
  self->open = g_array_new (FALSE, FALSE, sizeof (Range));
  self->device = device;
  self->thread = self->stream = 1;
  self->host_time = DEVICE_LEAD;
  self->device_time = DEVICE_LEAD + 1000;
  return self;
}

void
workload_free (Workload *self)
{
  g_string_free (self->events, TRUE);
  g_array_unref (self->open);
  g_clear_object (&self->harness);
  g_free (self);
}

static void
add_event (Workload *self, const char *text, gint64 start, gint64 duration)
{
  g_string_append_printf (self->events,
                          "%s{'ph':'X','ts':%" G_GINT64_FORMAT ",'dur':%" G_GINT64_FORMAT ",%s}",
                          self->events->len > 0 ? ",\n" : "", start, duration, text);
}

/* Ranges start with their first child and end where the next begins, as in old traces. */
void
workload_enter (Workload *self, const char *category, const char *name, const char *arguments)
{
  Range range = { self->host_time,
                  test_format ("'cat':'%s','name':'%s','pid':9,'tid':%d,'args':{%s}", category,
                               name, self->thread, arguments) };

  g_array_append_val (self->open, range);
}

void
workload_leave (Workload *self)
{
  Range range = g_array_index (self->open, Range, self->open->len - 1);

  g_array_set_size (self->open, self->open->len - 1);
  add_event (self, range.text, range.start, ++self->host_time - range.start);
}

void
workload_launch (Workload *self, const char *kernel, gint64 duration, const char *arguments)
{
  const char *id = test_format ("'correlation':%d", ++self->n_launches);

  workload_enter (self, "cuda_runtime", "cudaLaunchKernel", id);
  workload_leave (self);
  add_event (self,
             test_format ("'cat':'kernel','name':'%s','pid':0,'tid':%d,'args':{'device':0,%s%s}",
                          kernel, self->stream, id, arguments),
             self->device_time, duration);
  self->device_time += duration;
}

static const char *
list_texts (const char *parted)
{
  g_auto (GStrv) parts = g_strsplit (parted, ";", -1);
  g_autofree char *joined = g_strjoinv ("','", parts);

  return test_format ("['%s']", joined);
}

void
workload_enter_call (Workload *self, const char *name, const char *shapes, const char *types,
                     const char *values)
{
  g_autoptr (GString) all = g_string_new (types);
  gsize position = 0, size = 0;

  if (strchr (types, ';') == NULL)
    for (g_string_truncate (all, 0);
         profpipe_json_next (shapes, strlen (shapes), &position, NULL, NULL, &size) != NULL;)
      g_string_append_printf (all, "%s;", size > 2 ? types : "");
  workload_enter (self, "cpu_op", name,
                  test_format ("'Input Dims':%s,'Input type':%s%s%s", shapes, list_texts (all->str),
                               values != NULL ? ",'Concrete Inputs':" : "",
                               values != NULL ? list_texts (values) : ""));
}

void
workload_call (Workload *self, const char *name, const char *shapes, const char *types,
               const char *values, gint64 duration)
{
  workload_enter_call (self, name, shapes, types, values);
  workload_launch (self, "work", duration, "");
  workload_leave (self);
}

static ProfpipeHarness *
read_capture (const char *source, const char *path)
{
  ProfpipeHarness *harness = profpipe_harness_new (NULL, path);

  stage_run (harness, source, NULL);
  if (g_str_equal (source, "msprof")) {
    profpipe_harness_run (harness, "framework", NULL, NULL);
    profpipe_harness_run (harness, "relation", NULL, NULL);
    profpipe_harness_run (harness, "pipe-use", NULL, NULL);
  }
  profpipe_harness_run (harness, "step-filter", NULL, NULL);
  stage_run (harness, "breakdown", NULL);
  return harness;
}

ProfpipeHarness *
workload_read (Workload *self)
{
  const char *text = test_format ("{'schemaVersion':1,'deviceProperties':[{'id':0,%s}],"
                                  "'traceEvents':[%s]}",
                                  self->device, self->events->str);

  g_clear_object (&self->harness);
  self->harness = read_capture ("kineto", stage_write_json ("trace.json", text));
  return self->harness;
}

ProfpipeHarness *
workload_analyse (Workload *self, const char *option)
{
  stage_run (workload_read (self), "operators", option, NULL);
  return self->harness;
}

ProfpipeHarness *
analyse_capture (const char *source, const char *path)
{
  ProfpipeHarness *harness = read_capture (source, path);

  stage_run (harness, "operators", NULL);
  return harness;
}

const char *
write_op_summary (const char *columns, const char *rows)
{
  g_auto (GStrv) lines = g_strsplit (rows, "\n", -1);
  g_autoptr (GString) text = g_string_new (NULL);
  gint64 time = 1700000000000000;

  g_string_printf (text,
                   "Device_id,Task ID,Stream ID,Task Start Time(us),Op Name,OP Type,Task Type,"
                   "Task Duration(us),%s\n",
                   columns);
  for (guint i = 0; lines[i] != NULL; i++) {
    g_auto (GStrv) cells = g_strsplit (lines[i], ",", 5);

    g_string_append_printf (text, "0,%u,1,%" G_GINT64_FORMAT ",%s\n", i, time, lines[i]);
    time += g_ascii_strtoll (cells[3], NULL, 10) + 1;
  }
  return stage_write_json ("op_summary.csv", text->str);
}

const char *
show_table (ProfpipeHarness *harness, const char *name, const char *columns)
{
  ProfpipeTable *table = profpipe_context_find_table (profpipe_harness_get_context (harness), name);
  g_auto (GStrv) wanted = g_strsplit (columns, " ", -1);
  g_autoptr (GString) text = g_string_new (NULL);

  if (table == NULL)
    return "";

  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++)
    for (char **column = wanted; *column != NULL; column++) {
      int number = profpipe_table_find_column (table, *column);

      g_assert_cmpint (number, >=, 0);
      g_string_append (text, profpipe_cursor_get_text (cursor, number));
      g_string_append_c (text, column[1] != NULL ? '|' : '\n');
    }
  return test_format ("%s", text->str);
}

const char *
show_findings (ProfpipeHarness *harness)
{
  g_autoptr (ProfpipeFindings) findings =
      profpipe_context_get_findings (profpipe_harness_get_context (harness));
  GPtrArray *list = profpipe_findings_list (findings);
  const char *ids = "";

  for (guint i = 0; i < list->len; i++)
    ids = test_format ("%s%s%s", ids, i > 0 ? " " : "", profpipe_finding_get_id (list->pdata[i]));
  return ids;
}

const char *
show_member (ProfpipeHarness *harness, const char *path)
{
  g_autoptr (JsonNode) summary =
      profpipe_context_dup_summary (profpipe_harness_get_context (harness));
  g_auto (GStrv) keys = g_strsplit (path, ".", -1);
  JsonNode *node = summary;

  for (char **key = keys; *key != NULL && node != NULL; key++) {
    guint place = (guint) g_ascii_strtoull (*key, NULL, 10);

    if (JSON_NODE_HOLDS_OBJECT (node))
      node = json_object_get_member (json_node_get_object (node), *key);
    else if (place < json_array_get_length (json_node_get_array (node)))
      node = json_array_get_element (json_node_get_array (node), place);
    else
      node = NULL;
  }
  if (node == NULL)
    return "";
  if (json_node_get_value_type (node) == G_TYPE_STRING)
    return test_format ("%s", json_node_get_string (node));

  g_autofree char *text = json_to_string (node, FALSE);
  return test_format ("%s", text);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  add_formula_tests ();
  add_peak_tests ();
  add_module_tests ();
  add_finding_tests ();
  add_hardware_tests ();
  add_sample_tests ();
  return g_test_run ();
}
