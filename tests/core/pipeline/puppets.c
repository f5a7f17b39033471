/* SPDX-License-Identifier: Apache-2.0 */
#include "puppets.h"

typedef struct {
  GObject parent_instance;
  char *needs, *wants, *gives, *writes, *groups, *does, *mark;
  int count;
  gboolean flag;
  char *list;
} Puppet;

typedef Puppet PuppetParser;
typedef Puppet PuppetHook;

typedef struct {
  const char *name, *needs, *gives, *writes, *groups, *mark;
} Preset;

/* Those that write a file are hooks. A parser's probe knows a folder that holds its mark. */
static const Preset presets[] = {
  { "source", "", "events", "", "", "source.mark" },
  { "other-source", "", "samples", "", "", "other.mark" },
  { "analysis", "events;totals", "causes", "", "standard", "" },
  { "totals", "events", "totals", "", "standard", "" },
  { "page", "causes", "", "page.txt", "standard", "" },
  { "dump", "events", "", "dump.txt", "standard;vendor", "" },
  { "flames", "samples", "", "flames.txt", "standard;vendor", "" },
  { "database", "causes", "", "database.txt", "", "" },
};

static int hanging, released, meeting;

static void
add_options (GObjectClass *klass)
{
  static const char *const names[] = {
    "needs", "wants", "gives", "writes", "groups", "does", "mark"
  };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    profpipe_add_option (klass, offsetof (Puppet, needs) + i * sizeof (char *),
                         g_param_spec_string (names[i], NULL, NULL, "", 0));
  profpipe_add_option (klass, offsetof (Puppet, count),
                       g_param_spec_int ("item-count", NULL, NULL, 0, 1000000, 7, 0));
  profpipe_add_option (klass, offsetof (Puppet, flag),
                       g_param_spec_boolean ("flag", NULL, NULL, FALSE, 0));
  profpipe_add_option (klass, offsetof (Puppet, list),
                       g_param_spec_string ("list", NULL, NULL, NULL, PROFPIPE_OPTION_PATH));
}

static void
describe (gpointer stage, ProfpipeDescription *description)
{
  const Puppet *self = stage;
  const char *lists[] = { self->needs, self->wants, self->gives, self->writes, self->groups };

  profpipe_description_set_summary (description, self->mark);
  if (strstr (self->does, "ignore-") != NULL)
    profpipe_description_add (description, PROFPIPE_TRAIT_IGNORES, strrchr (self->does, '-') + 1);
  for (ProfpipeTrait trait = 0; trait < G_N_ELEMENTS (lists); trait++) {
    g_auto (GStrv) names = g_strsplit (lists[trait], ";", -1);

    for (gsize i = 0; names[i] != NULL; i++)
      profpipe_description_add (description, trait, names[i]);
  }
}

static void
format_numbers (GString *out, gsize first, gsize end, gpointer unused)
{
  for (gsize i = first; i < end; i++) {
    profpipe_append_integer (out, (gint64) i);
    g_string_append_c (out, '\n');
  }
}

/* Names the segments, and counts the stages that have been given this very timeline. */
static char *
view_timeline (ProfpipeContext *context)
{
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  GString *names = g_string_new (NULL);
  gpointer count = NULL;

  while (!g_object_replace_data (G_OBJECT (timeline), "viewers", count,
                                 GUINT_TO_POINTER (GPOINTER_TO_UINT (count) + 1), NULL, NULL))
    count = g_object_get_data (G_OBJECT (timeline), "viewers");
  for (guint i = 0; i < segments->len; i++)
    g_string_append_printf (names, "%c ", *profpipe_segment_get_name (segments->pdata[i]));
  g_string_append_printf (names, "%u", GPOINTER_TO_UINT (count) + 1);
  return g_string_free (names, FALSE);
}

static char *
list_seen (Puppet *self, ProfpipeContext *context)
{
  const char *product = self->needs[0] != '\0' ? self->needs : self->wants;
  g_autofree char *first = g_strndup (product, strcspn (product, ";"));
  g_autoptr (GPtrArray) seen = first[0] != '\0' ? profpipe_context_list (context, first) : NULL;
  GString *names = g_string_new (NULL);

  for (guint i = 0; seen != NULL && i < seen->len; i++)
    g_string_append (names, profpipe_table_get_name (seen->pdata[i]));
  return g_string_free (names, FALSE);
}

/* A parser's product is a table named by its mark and, in brackets, by what it saw. */
static gboolean
produce (Puppet *self, ProfpipeContext *context, GError **error)
{
  g_autofree char *seen =
      g_str_has_prefix (self->does, "view") ? view_timeline (context) : list_seen (self, context);
  g_autofree char *name = g_strdup_printf ("%s(%s)", self->mark, seen);
  g_autoptr (ProfpipeTable) table = profpipe_table_new (name, (const char *[]){ "column", NULL });
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new (name);
  ProfpipeOutput *output;

  if (g_str_has_prefix (self->gives, PROFPIPE_PRODUCT_TIMELINE))
    profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, segment);
  else if (self->gives[0] != '\0')
    profpipe_context_add (context, self->gives, table);
  if (self->writes[0] == '\0')
    return TRUE;
  output =
      profpipe_context_create_output (context, self->mark[0] ? self->mark : self->writes, error);
  if (output == NULL)
    return FALSE;
  profpipe_output_print (output, seen);
  if (g_str_equal (self->does, "count"))
    profpipe_output_write_items (output, self->count, format_numbers, NULL);
  if (g_str_equal (self->does, "lend"))
    return g_file_set_contents (profpipe_output_get_temporary_path (output, NULL), "lent", -1,
                                error);
  return TRUE;
}

static void
hang (ProfpipeContext *context)
{
  g_atomic_int_inc (&hanging);
  while (!g_atomic_int_get (&released))
    g_usleep (1000);
  profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, NULL, "from beyond the end");
  g_assert_null (profpipe_context_create_output (context, "stuck.txt", NULL));
  g_atomic_int_add (&hanging, -1);
}

/* Three quarters of the work take their time, and the last none. */
static void
plod (ProfpipeContext *context)
{
  for (int quarter = 1; quarter < 4; quarter++) {
    g_usleep (50 * G_TIME_SPAN_MILLISECOND);
    profpipe_context_set_progress (context, quarter / 4.0);
  }
  profpipe_context_set_progress (context, 1);
}

static void
tell (Puppet *self, ProfpipeContext *context)
{
  g_autofree char *path = g_build_filename (profpipe_context_get_capture (context), "data", NULL);
  g_autoptr (JsonNode) value = json_node_init_int (json_node_alloc (), self->count);

  for (int i = 1; i <= self->count; i++)
    profpipe_context_report (context, self->flag ? PROFPIPE_SEVERITY_DAMAGE : PROFPIPE_SEVERITY_GAP,
                             path, "fault %d \xff", i);
  profpipe_context_set_summary (context, "told", value);
}

static gboolean
act (gpointer stage, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  Puppet *self = stage;
  const char *does = self->does;

  if (g_str_equal (does, "read"))
    g_object_unref (profpipe_context_open_input (context, self->mark, PROFPIPE_INPUT_BINARY, NULL));
  if (!produce (self, context, error))
    return FALSE;
  if (g_str_equal (does, "tell") || g_str_equal (does, "fail"))
    tell (self, context);
  if (g_str_equal (does, "fail") || g_str_equal (does, "absent"))
    g_set_error (error, PROFPIPE_ERROR,
                 does[0] == 'f' ? PROFPIPE_ERROR_FORMAT : PROFPIPE_ERROR_ABSENT,
                 "no luck in %s/data", profpipe_context_get_capture (context));
  if (g_str_equal (does, "hang"))
    hang (context);
  if (g_str_equal (does, "plod"))
    plod (context);
  if (g_str_equal (does, "stray"))
    profpipe_context_add (context, "undeclared", self);
  if (g_str_equal (does, "meet"))
    g_atomic_int_inc (&meeting);
  while (!g_cancellable_is_cancelled (cancellable) &&
         (g_str_equal (does, "wait") ||
          (g_str_equal (does, "meet") && g_atomic_int_get (&meeting) % 2)))
    g_usleep (1000);
  return !g_str_equal (does, "raise") && *error == NULL;
}

static ProfpipeConfidence
probe (ProfpipeParser *stage, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  const Puppet *self = (Puppet *) stage;

  if (self->mark[0] == '\0' || !test_exists (profpipe_context_get_capture (context), self->mark))
    return PROFPIPE_CONFIDENCE_NONE;
  profpipe_context_suggest_output (context, "RESULTS");
  return self->mark[0] == 'o' ? PROFPIPE_CONFIDENCE_CERTAIN : PROFPIPE_CONFIDENCE_LIKELY;
}

PROFPIPE_DEFINE_PARSER (PuppetParser, puppet_parser, add_options, (gpointer) describe, probe,
                        (gpointer) act)
PROFPIPE_DEFINE_POST_HOOK (PuppetHook, puppet_hook, add_options, (gpointer) describe,
                           (gpointer) act)

typedef struct {
  GObjectClass parent_class;
  const Preset *preset;
} PresetClass;

static void
preset_constructed (GObject *object)
{
  const Preset *preset = ((PresetClass *) G_OBJECT_GET_CLASS (object))->preset;

  g_object_set (object, "needs", preset->needs, "gives", preset->gives, "writes", preset->writes,
                "groups", preset->groups, "mark", preset->mark, NULL);
}

static void
preset_class_init (gpointer klass, gpointer preset)
{
  add_options (klass);
  G_OBJECT_CLASS (klass)->constructed = preset_constructed;
  ((PresetClass *) klass)->preset = preset;
}

static GType
get_preset_type (const Preset *preset)
{
  static const GInterfaceInfo parser = { (gpointer) puppet_parser_interface_init, NULL, NULL };
  static const GInterfaceInfo hook = { (gpointer) puppet_hook_interface_init, NULL, NULL };
  GTypeInfo info = { .class_size = sizeof (PresetClass),
                     .class_init = preset_class_init,
                     .class_data = preset,
                     .instance_size = sizeof (Puppet) };
  GType type = g_type_from_name (preset->name);

  if (type != G_TYPE_INVALID)
    return type;
  type = g_type_register_static (G_TYPE_OBJECT, preset->name, &info, 0);
  if (preset->writes[0] != '\0')
    g_type_add_interface_static (type, PROFPIPE_TYPE_POST_HOOK, &hook);
  else
    g_type_add_interface_static (type, PROFPIPE_TYPE_PARSER, &parser);
  return type;
}

/* The bundled plugins lie beside the library, so empty files of their names mask them. */
static void
mask_bundled_plugins (void)
{
  g_auto (GStrv) bundled =
      profpipe_list_folder (MODULE_FOLDER "/../../../plugins", ".*\\.(so|ini)");

  for (gsize i = 0; bundled[i] != NULL; i++)
    test_write (test_format ("plugins%s", strrchr (bundled[i], '/')), "", 0);
  g_setenv ("PROFPIPE_PLUGIN_PATH",
            test_format (":%s::%s", test_path ("plugins"), test_path ("more")), TRUE);
}

ProfpipeRegistry *
puppet_registry_new (void)
{
  ProfpipeRegistry *registry;

  mask_bundled_plugins ();
  registry = profpipe_registry_new ();
  profpipe_registry_add_stage (registry, "parser", puppet_parser_get_type ());
  profpipe_registry_add_stage (registry, "hook", puppet_hook_get_type ());
  for (gsize i = 0; i < G_N_ELEMENTS (presets); i++)
    g_assert_true (
        profpipe_registry_add_stage (registry, presets[i].name, get_preset_type (&presets[i])));
  return registry;
}

void
puppet_release (void)
{
  g_atomic_int_set (&released, TRUE);
  while (g_atomic_int_get (&hanging) > 0)
    g_usleep (1000);
}

ProfpipePipeline *
puppet_pipeline (const char *text)
{
  g_autoptr (ProfpipeRegistry) registry = puppet_registry_new ();
  g_autoptr (GError) error = NULL;
  ProfpipePipeline *pipeline = profpipe_pipeline_new_from_text (registry, text, &error);

  g_assert_no_error (error);
  return pipeline;
}

const char *
puppet_capture (void)
{
  test_write ("capture/source.mark", "input", -1);
  return test_path ("capture");
}

ProfpipeRun *
puppet_run_new (const char *text, const char *output)
{
  g_autoptr (ProfpipePipeline) pipeline = puppet_pipeline (text);

  return profpipe_run_new (pipeline, puppet_capture (), output != NULL ? test_path (output) : NULL);
}

static void
on_event (ProfpipeRun *run, const char *line, GString *events)
{
  g_autoptr (JsonNode) parsed = json_from_string (line, NULL);

  g_assert_nonnull (parsed);
  g_string_append_printf (events, "%s\n", line);
}

Outcome
puppet_execute (ProfpipeRun *run, GCancellable *cancellable)
{
  g_autoptr (GString) events = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  Outcome outcome = { .summary = "" };

  g_signal_connect (run, "event", G_CALLBACK (on_event), events);
  outcome.status = profpipe_run_execute (run, cancellable, &error);
  outcome.error = test_format ("%s", error != NULL ? error->message : "");
  outcome.events = test_format ("%s", events->str);
  outcome.output = test_format ("%s", profpipe_run_get_output (run));
  if (test_exists (outcome.output, "summary.json")) {
    g_autoptr (JsonNode) root = json_from_string (test_read (outcome.output, "summary.json"), NULL);
    g_autofree char *compact = json_to_string (root, FALSE);

    outcome.summary = test_format ("%s", compact);
  }
  g_object_unref (run);
  return outcome;
}

Outcome
puppet_run (const char *text)
{
  return puppet_execute (puppet_run_new (text, "out"), NULL);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  add_batch_tests ();
  add_file_tests ();
  add_findings_tests ();
  add_output_tests ();
  add_registry_tests ();
  add_run_tests ();
  return g_test_run ();
}
