/* SPDX-License-Identifier: Apache-2.0 */
#include "puppets.h"

static const char *
as_text (ProfpipePipeline *pipeline)
{
  g_autofree char *text = profpipe_pipeline_to_text (pipeline);

  return test_format ("%s", text);
}

static ProfpipePipeline *
read_file (const char *data, gssize length)
{
  g_autoptr (ProfpipeRegistry) registry = puppet_registry_new ();
  g_autoptr (GError) error = NULL;
  ProfpipePipeline *pipeline =
      profpipe_pipeline_new_from_file (registry, test_write ("job/p.ini", data, length), &error);

  g_assert_no_error (error);
  return pipeline;
}

static void
test_as_people_save_it (void)
{
  static const char clean[] =
      "[pipeline]\ninput = 数据\noutput = C:\\new\nflows = f\n"
      "[flow f]\nparsers = source;parser\n"
      "[parser parser]\nflag = ON\nitem-count = 3\ndoes = a#b\ntimeout = 0.5\n";
  static const char typed[] =
      "\xef\xbb\xbf; note\r\n [ pipeline ]  # note\r\ninput=\"数据\" # it's here\r\n"
      "\u3000output\u00a0=\u00a0'C:\\new'\r\nflows = f;\r\n\r\n# note\r\n[flow  f]\r\n"
      "parsers = \"source\" , parser \r\n[parser parser]\r\nflag = ON\r\n"
      "item_count = \"3\"\r\ndoes = a#b\r\ntimeout = .50";
  gsize size;
  g_autofree char *wide = g_convert (typed, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);
  g_autoptr (ProfpipePipeline) expected = read_file (clean, -1);
  g_autoptr (ProfpipePipeline) from_typed = read_file (typed, -1);
  g_autoptr (ProfpipePipeline) from_wide = read_file (wide, (gssize) size);

  g_assert_cmpstr (profpipe_pipeline_get_inputs (expected)[0], ==, test_path ("job/数据"));
  g_assert_cmpstr (profpipe_pipeline_get_output (expected), ==, test_path ("job/C:\\new"));
  g_assert_cmpstr (as_text (from_typed), ==, as_text (expected));
  g_assert_cmpstr (as_text (from_wide), ==, as_text (expected));
}

static void
test_input_list (void)
{
  static const char text[] = "[pipeline]\ninput = a,b\nhooks = hook\n";
  g_autoptr (ProfpipePipeline) two = read_file (text, -1);
  const char *path = test_write ("job/a,b", "", 0);
  g_autoptr (ProfpipePipeline) one = read_file (text, -1);

  g_assert_cmpstrv (profpipe_pipeline_get_inputs (two),
                    ((const char *[]){ test_path ("job/a"), test_path ("job/b"), NULL }));
  g_assert_cmpstrv (profpipe_pipeline_get_inputs (one), ((const char *[]){ path, NULL }));
}

static void
test_path_options (void)
{
  g_autoptr (ProfpipePipeline) pipeline =
      read_file ("[pipeline]\nhooks = hook\n[hook hook]\nlist = ../names\ndoes = ../names\n", -1);
  g_autofree char *here = g_canonicalize_filename ("names", NULL);

  assert_contains (as_text (pipeline),
                   test_format ("does = ../names\nlist = %s\n", test_path ("names")));
  g_assert_true (profpipe_pipeline_set_option (pipeline, "hook", "list", "names", NULL));
  assert_contains (as_text (pipeline), test_format ("list = %s\n", here));
}

static void
test_faults_name_their_line (void)
{
  static const char *const cases[][2] = {
    { "", "line 1: there is no [pipeline]" },
    { "flows = f\n", "line 1: the key 'flows' stands before" },
    { "[pipeline\n", "line 1: the section header" },
    { "[pipeline]\n", "line 1: [pipeline] lists no 'flows'" },
    { "[pipeline]\nflows\n", "line 2: expected 'key = value'" },
    { "[pipeline]\nflow = f\n",
      "line 2: unknown key 'flow' in a [pipeline] section; did you mean 'flows'?" },
    { "[pipeline]\nflows = g\n", "line 2: there is no section [flow g]" },
    { "[pipeline]\noutput = \"a\n", "line 2: the quote" },
    { "[pipeline]\nflows = f\nflows = f\n", "line 3: the key 'flows' is repeated" },
    { "[pipeline]\nsteps = 1,3\n", "line 2: steps '1,3' must be consecutive, but 2 is missing" },
    { "[pipeline]\nsteps = 0\n", "line 2: steps '0': the first captured step is 1" },
    { "[pipeline]\nsteps = 3-2\n", "line 2: steps '3-2': expected" },
    { "[pipeline]\nstandard = maybe\n", "line 2: 'maybe' is not true/false" },
    { FLOW ("sorce", ""), "line 5: unknown parser or hook 'sorce'; did you mean 'source'?" },
    { FLOW ("source;source", ""), "line 5: 'source' is already named" },
    { FLOW ("dump", ""), "line 5: 'dump' is a hook, not a parser" },
    { FLOW ("source", "source"), "line 3: 'source' is a parser, not a hook" },
    { FLOW ("source", "") "[flow f]\n", "line 6: the section [flow f] is repeated" },
    { FLOW ("source", "") "[flow g]\n", "line 6: [flow g] is not used" },
    { FLOW ("source", "") "[hook dump]\n", "line 6: [hook dump] is not used" },
    { FLOW ("source", "") "[hooks dump]\n",
      "line 6: unknown section [hooks]; did you mean 'hook'?" },
    { FLOW ("a", "") PARSER ("a", "flg = 1"),
      "line 8: 'a' has no option 'flg'; did you mean 'flag'?" },
    { FLOW ("a", "") PARSER ("a", "timeout = 10 minutes"), "line 8: timeout '10 minutes'" },
    { FLOW ("a", "") PARSER ("a", "timeout = nan"), "line 8: timeout 'nan'" },
    { FLOW ("a", "") PARSER ("a", "item-count = -1"), "line 8: a.item-count: '-1' is not a whole" },
    { FLOW ("a", "") PARSER ("a", "item-count = 1\nitem_count = 2"),
      "line 9: the key 'item_count' is rep" },
    { FLOW ("source", "flames"),
      "line 3: 'flames' needs 'samples', which no parser of this pipeline "
      "gives it; it comes from: other-source" },
    { FLOW ("totals;source", ""),
      "line 5: 'totals' reads 'events' from 'source', so it must come after" },
    { FLOW ("source", "dump;b") "[hook b]\ntype = dump\n",
      "line 3: 'dump' and 'b' both write dump.txt" },
    { "[pipeline]\nflows = f;g\n[flow f]\nparsers = a\n[flow g]\nparsers = b\n" PARSER (
          "a", "wants = y\ngives = x") PARSER ("b", "wants = x\ngives = y"),
      "line 4: 'a' reads 'y' from 'b', which in turn waits for it" },
  };
  g_autoptr (ProfpipeRegistry) registry = puppet_registry_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (ProfpipePipeline) pipeline =
        profpipe_pipeline_new_from_text (registry, cases[i][0], &error);

    if (pipeline != NULL)
      g_assert_false (profpipe_pipeline_check (pipeline, &error));
    g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE);
    assert_contains (error->message, cases[i][1]);
  }
}

/* Whatever a few random edits make of a file, it is refused by line or it reads back the same. */
static void
test_edited_files (void)
{
  static const char original[] =
      "[pipeline]\nflows = f\nstandard = 1\nsteps = 3,2-4\ninput = 'a b';c\noutput = o\n[flow f]\n"
      "parsers = source;a\n" PARSER ("a", "hooks = b\ndoes = \"x \"\" # y\"\ntimeout = 0.25")
          HOOK ("b", "");
  static const char marks[] = "\"'#;,= \t\n[]\\a1\xff";
  g_autoptr (ProfpipeRegistry) registry = puppet_registry_new ();
  guint accepted = 0;

  for (guint round = 0; round < 1000; round++) {
    g_autoptr (GString) text = g_string_new (original);
    g_autoptr (GError) error = NULL;
    g_autoptr (ProfpipePipeline) first = NULL;
    g_autoptr (ProfpipePipeline) second = NULL;

    for (guint edit = 0; edit < round % 3; edit++)
      g_string_insert_c (text, g_test_rand_int_range (0, (int) text->len),
                         marks[g_test_rand_int_range (0, sizeof marks - 1)]);
    first = profpipe_pipeline_new_from_text (registry, text->str, &error);
    if (first == NULL) {
      assert_contains (error->message, "pipeline: line ");
      continue;
    }
    second = profpipe_pipeline_new_from_text (registry, as_text (first), &error);
    g_assert_no_error (error);
    g_assert_cmpstr (as_text (second), ==, as_text (first));
    accepted += round % 3 > 0;
  }
  g_assert_cmpuint (accepted, >, 10);
}

#define STANDARD "[pipeline]\nflows = f\nstandard = true\n[flow f]\nparsers = source\n"

static void
test_standard (void)
{
  g_autoptr (ProfpipePipeline) pipeline = puppet_pipeline (STANDARD "[hook page]\nflag = yes\n");

  g_assert_true (profpipe_pipeline_check (pipeline, NULL));
  g_assert_cmpstr (as_text (pipeline), ==,
                   "[pipeline]\nflows = f;totals;analysis\nhooks = dump;page\n\n"
                   "[flow f]\nparsers = source\n\n[flow totals]\nparsers = totals\n\n"
                   "[flow analysis]\nparsers = analysis\n\n[hook page]\nflag = yes\n");
}

static const char *
select_hook (const char *text, const char *name)
{
  g_autoptr (ProfpipePipeline) pipeline = puppet_pipeline (text);
  g_autoptr (GError) error = NULL;

  if (profpipe_pipeline_select_hooks (pipeline, (const char *[]){ name, NULL }, &error) &&
      profpipe_pipeline_check (pipeline, &error))
    return as_text (pipeline);
  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE);
  return test_format ("%s", error->message);
}

static void
test_select_hooks (void)
{
  assert_contains (select_hook (STANDARD, "dump"), "flows = f\nhooks = dump\n");
  assert_contains (select_hook (STANDARD "[hook dump]\nflag = 1\n", "dump"), "flag = 1\n");
  assert_contains (select_hook (FLOW ("source", ""), "vendor"), "flows = f\nhooks = dump\n");
  assert_contains (select_hook (FLOW ("source;other-source", "dump"), "database"),
                   "flows = f;totals;analysis\nhooks = database\n\n[flow f]\nparsers = source\n");
  assert_contains (select_hook (FLOW ("source;other-source", "dump"), "+database"),
                   "hooks = dump;database\n\n[flow f]\nparsers = source;other-source\n");
  assert_contains (select_hook (STANDARD, "flames"), "'flames' needs 'samples'");
  assert_contains (select_hook (STANDARD, "dumb"), "did you mean 'dump'?");
  assert_contains (select_hook (STANDARD, "source"), "is a parser");
  assert_contains (select_hook (FLOW ("parser", ""), "vendor"), "nothing would run");
}

static void
test_set_option (void)
{
  g_autoptr (ProfpipePipeline) pipeline =
      puppet_pipeline (FLOW ("source", "dump") "[hook dump]\nitem-count = 1\n");

  g_assert_true (profpipe_pipeline_set_option (pipeline, "dump", "item-count", "2", NULL));
  g_assert_true (profpipe_pipeline_set_option (pipeline, NULL, "flag", "true", NULL));
  g_assert_true (profpipe_pipeline_set_option (pipeline, "pipeline", "steps", "4,2,3,3", NULL));
  g_assert_false (profpipe_pipeline_set_option (pipeline, "dump", "item-count", "2.5", NULL));
  g_assert_false (profpipe_pipeline_set_option (pipeline, "page", "flag", "true", NULL));
  assert_contains (as_text (pipeline), "steps = 2-4\n");
  assert_contains (as_text (pipeline),
                   "[parser source]\nflag = true\n\n[hook dump]\nflag = true\nitem-count = 2\n");
}

void
add_file_tests (void)
{
  g_test_add_func ("/file/as-people-save-it", test_as_people_save_it);
  g_test_add_func ("/file/input-list", test_input_list);
  g_test_add_func ("/file/path-options", test_path_options);
  g_test_add_func ("/file/faults-name-their-line", test_faults_name_their_line);
  g_test_add_func ("/file/edited-files", test_edited_files);
  g_test_add_func ("/file/standard", test_standard);
  g_test_add_func ("/file/select-hooks", test_select_hooks);
  g_test_add_func ("/file/set-option", test_set_option);
}
