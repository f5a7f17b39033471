/* SPDX-License-Identifier: Apache-2.0 */
#include "inputs.h"

TestResult
inputs_shell (const char *script)
{
  return test_spawn (
      (const char *[]){ "bash", "-c", script, test_program (), test_demo_capture (), NULL });
}

gint64
inputs_device_figure (const char *results, const char *member)
{
  g_autoptr (JsonNode) root = test_read_json (results, "summary.json");
  JsonObject *device = json_object_get_object_member (json_node_get_object (root), "device");

  return json_object_get_int_member (device, member);
}

const char *
inputs_replace (const char *text, const char *old, const char *with)
{
  g_autoptr (GString) changed = g_string_new (text);

  g_string_replace (changed, old, with, 0);
  return test_format ("%s", changed->str);
}

int
main (int argc, char **argv)
{
  test_obey_file_modes ();

  test_init (&argc, &argv);
  inputs_add_value_tests ();
  inputs_add_damage_tests ();
  inputs_add_place_tests ();
  inputs_add_scale_tests ();
  inputs_add_spreadsheet_tests ();
  inputs_add_limit_tests ();
  inputs_add_fault_tests ();
  inputs_add_job_tests ();
  return g_test_run ();
}
