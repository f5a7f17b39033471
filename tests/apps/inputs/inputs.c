/* SPDX-License-Identifier: Apache-2.0 */
#include "inputs.h"

#include <linux/capability.h>
#include <sys/prctl.h>

TestResult
inputs_shell (const char *script)
{
  g_autofree char *demo = g_test_build_filename (G_TEST_DIST, "..", "data", "demo", NULL);

  return test_spawn ((const char *[]){ "bash", "-c", script, test_program (),
                                       test_glob (demo, "*_ascend_ms"), NULL });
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
  /* Programs started from here then obey file modes, even as root. */
  prctl (PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0);

  test_init (&argc, &argv);
  inputs_add_value_tests ();
  inputs_add_damage_tests ();
  inputs_add_place_tests ();
  inputs_add_spreadsheet_tests ();
  inputs_add_limit_tests ();
  inputs_add_fault_tests ();
  return g_test_run ();
}
