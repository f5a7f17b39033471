/* SPDX-License-Identifier: Apache-2.0 */
#include "puppets.h"

#include <unistd.h>

static void
install (const char *module, const char *name)
{
  g_autofree char *data = NULL;
  gsize size;

  g_assert_true (
      g_file_get_contents (test_format (MODULE_FOLDER "/%s", module), &data, &size, NULL));
  test_write (name, data, (gssize) size);
}

static void
test_modules (void)
{
  install ("good.so", "plugins/good.so");
  install ("good.so", "plugins/good2.so");
  install ("rival.so", "plugins/rival.so");
  install ("old-abi.so", "plugins/old-abi.so");
  install ("no-entry.so", "plugins/no-entry.so");
  install ("rival.so", "more/good.so");
  test_write ("plugins/text.so", "no module", -1);
  test_write ("plugins/broken.ini", "[pipeline", -1);
  g_assert_no_errno (symlink (test_path ("plugins/rival.so"), test_path ("more/rival.so")));

  for (guint round = 0; round < 2; round++) {
    g_autoptr (ProfpipeRegistry) registry = puppet_registry_new ();
    g_autofree char *warnings =
        g_strjoinv ("\n", (char **) profpipe_registry_get_warnings (registry));
    const char *module = NULL;
    g_autoptr (ProfpipeDescription) description =
        profpipe_registry_describe (registry, "from-module", NULL, &module, NULL);

    g_assert_cmpstr (module, ==, test_path ("plugins/good.so"));
    assert_contains (warnings, "plugins/rival.so: the stage name 'from-module' is taken by");
    assert_contains (warnings, "good2.so: passed over: a copy of");
    assert_contains (warnings, "old-abi.so: passed over: built for plugin ABI 0");
    assert_contains (warnings, "no-entry.so: passed over: no entry point");
    assert_contains (warnings, "text.so: passed over: not a loadable module");
    assert_contains (warnings, "more/good.so: passed over: ");
    assert_contains (warnings, "broken.ini: line 1");
    assert_lacks (warnings, "more/rival.so");
  }
}

static void
test_empty_path_entry (void)
{
  g_autofree char *usual = g_get_current_dir ();
  g_autoptr (ProfpipeRegistry) registry = NULL;
  g_autofree char *warnings = NULL;

  test_write ("here/local.so", "no module", -1);
  g_assert_no_errno (chdir (test_path ("here")));
  registry = puppet_registry_new ();
  g_assert_no_errno (chdir (usual));
  warnings = g_strjoinv ("\n", (char **) profpipe_registry_get_warnings (registry));
  assert_lacks (warnings, "local.so");
}

static void
test_own_stages (void)
{
  g_autoptr (ProfpipeRegistry) registry = puppet_registry_new ();
  GType type = g_type_from_name ("PuppetHook");

  g_assert_false (profpipe_registry_add_stage (registry, "dump", type));
  g_assert_false (profpipe_registry_add_stage (registry, "Two Words", type));
  g_assert_false (profpipe_registry_add_stage (registry, "plain", G_TYPE_OBJECT));
  g_assert_true (profpipe_registry_add_stage (registry, "mine", type));
}

static const char *
choose_pipeline (void)
{
  g_autoptr (ProfpipeRegistry) registry = puppet_registry_new ();
  g_autoptr (ProfpipePipeline) pipeline =
      profpipe_pipeline_new_for_capture (registry, puppet_capture (), NULL);
  g_autofree char *text = profpipe_pipeline_to_text (pipeline);

  return test_format ("%s", text);
}

static void
test_stock_pipelines (void)
{
  assert_contains (choose_pipeline (), "hooks = dump;page\n");
  test_write ("plugins/two.ini", FLOW ("source", ""), -1);
  test_write ("more/one.ini", FLOW ("parser;source", "dump"), -1);
  assert_contains (choose_pipeline (), "parsers = parser;source\n");
  test_write ("capture/other.mark", "", 0);
  assert_contains (choose_pipeline (), "hooks = flames\n");
}

static void
test_find_captures (void)
{
  g_autoptr (ProfpipeRegistry) registry = puppet_registry_new ();
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) found = NULL;

  test_write ("job/.hidden/source.mark", "", 0);
  test_write ("job/old/source.mark", "", 0);
  test_write ("job/old/summary.json", "{\"generator\": \"profpipe\"}", -1);
  g_assert_no_errno (symlink (test_path ("job"), test_path ("job/loop")));
  g_assert_null (profpipe_registry_find_captures (registry, test_path ("job"), &error));
  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT);
  assert_contains (error->message, "\n  other-source: other.mark");

  test_write ("job/node/rank10/source.mark", "", 0);
  test_write ("job/node/rank2/source.mark", "", 0);
  test_write ("job/node/rank2/inner/source.mark", "", 0);
  g_assert_no_errno (symlink (test_path ("job/node/rank2"), test_path ("job/same")));
  found = profpipe_registry_find_captures (registry, test_path ("job"), NULL);
  g_assert_cmpstrv (found, ((const char *[]){ test_path ("job/node/rank2"),
                                              test_path ("job/node/rank10"), NULL }));
}

void
add_registry_tests (void)
{
  g_test_add_func ("/registry/modules", test_modules);
  g_test_add_func ("/registry/empty-path-entry", test_empty_path_entry);
  g_test_add_func ("/registry/own-stages", test_own_stages);
  g_test_add_func ("/registry/stock-pipelines", test_stock_pipelines);
  g_test_add_func ("/registry/find-captures", test_find_captures);
}
