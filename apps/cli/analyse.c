/* SPDX-License-Identifier: Apache-2.0 */
#include "closing-screen.h"
#include "commands.h"
#include "dry-run.h"
#include "inspect.h"
#include "options-string.h"
#include "progress.h"
#include "stamp.h"
#include "supervisor.h"
#include "terminal.h"

static const char summary[] =
    "Turns accelerator profiles into timelines, reports and causes.\n"
    "\n"
    "A CAPTURE is a folder or a file, known by its content, or a folder of captures.\n"
    "Without --pipeline, a stock pipeline is picked for each.\n"
    "\n"
    "Other commands, each with its own --help:\n"
    "  profpipe diff OLD NEW       compares two runs\n"
    "  profpipe query CAPTURE SQL  answers a question in SQL";

static const char description[] =
    "Results:\n"
    "  With one capture, DIR holds the files; with several, a folder for each\n"
    "  and cluster_analysis_output/. A rerun then skips unchanged captures.\n"
    "  Without -o they go where the vendor's viewer looks for them, if that is free,\n"
    "  and otherwise to ./CAPTURE.profpipe/. No input file is ever changed.\n"
    "\n"
    "Examples:\n"
    "  profpipe worker0_ascend_ms -o results\n"
    "  profpipe worker0_ascend_ms --steps 2,3 --hooks trace-view --pretty\n"
    "  profpipe worker0_ascend_ms --print-pipeline > my.ini\n"
    "  profpipe --pipeline my.ini\n"
    "\n"
    "Exit status:\n"
    "  0  everything asked for was done\n"
    "  1  a stage failed or timed out, or nothing could be read\n"
    "  2  a flag or the pipeline file is wrong, or a file is in the way; nothing ran\n"
    "  3  results were written from damaged input\n";

typedef struct {
  AppSettings settings;
  char *options, *progress, *inspect;
  gboolean quiet, print_pipeline, check, list_plugins, version;
  CliProgressMode progress_mode;
} Arguments;

static void
arguments_clear (Arguments *self)
{
  app_settings_clear (&self->settings);
  g_free (self->options);
  g_free (self->progress);
  g_free (self->inspect);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Arguments, arguments_clear)

static gboolean
add_capture_from_options (Arguments *self, GError **error)
{
  char ***captures = &self->settings.captures;
  char *capture = cli_read_options_string (self->options, error);
  guint count = *captures != NULL ? g_strv_length (*captures) : 0;

  if (capture == NULL)
    return FALSE;
  *captures = g_renew (char *, *captures, count + 2);
  (*captures)[count] = capture;
  (*captures)[count + 1] = NULL;
  return TRUE;
}

static gboolean
parse_arguments (Arguments *self, int argc, char **argv, GError **error)
{
  const GOptionEntry entries[] = {
    { "options", 0, 0, G_OPTION_ARG_FILENAME, &self->options,
      "Take the capture from a profiler options string", "JSON" },
    { "quiet", 'q', 0, G_OPTION_ARG_NONE, &self->quiet, "Tell only of failures and damage", NULL },
    { "progress", 0, 0, G_OPTION_ARG_FILENAME, &self->progress,
      "A bar on a terminal, nothing, or JSON lines", "auto|none|json" },
    { "print-pipeline", 0, 0, G_OPTION_ARG_NONE, &self->print_pipeline,
      "Print what would run, as a pipeline file", NULL },
    { "check", 0, 0, G_OPTION_ARG_NONE, &self->check, "Check everything, but run and write nothing",
      NULL },
    { "list-plugins", 0, 0, G_OPTION_ARG_NONE, &self->list_plugins, "List the parsers and hooks",
      NULL },
    { "inspect", 0, 0, G_OPTION_ARG_FILENAME, &self->inspect,
      "Describe a parser or hook and its options", "NAME" },
    { "version", 0, 0, G_OPTION_ARG_NONE, &self->version, "Print the version", NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("CAPTURE...");

  g_option_context_set_summary (context, summary);
  g_option_context_set_description (context, description);
  app_settings_add_flags (&self->settings, context, NULL);
  g_option_context_add_main_entries (context, entries, NULL);
  return g_option_context_parse (context, &argc, &argv, error) &&
         cli_progress_parse_mode (self->progress, self->quiet, &self->progress_mode, error) &&
         (self->options == NULL || add_capture_from_options (self, error));
}

static void
tell_captures (const AppPlan *plan)
{
  for (guint i = 0; i < plan->tasks->len; i++) {
    const AppTask *task = plan->tasks->pdata[i];

    if (task->pipeline != NULL)
      app_tell ("found %s", task->capture);
  }
}

static ProfpipeExit
run_plan (const Arguments *arguments, AppPlan *plan, ProfpipeRegistry *registry,
          const AppHelpers *helpers, GError **error)
{
  g_autofree char *mark = plan->tasks->len > 1 ? app_stamp_mark_program (registry) : NULL;
  gboolean as_json = arguments->progress_mode == CLI_PROGRESS_JSON;
  CliProgress progress = { .tasks = plan->tasks,
                           .cluster = plan->cluster,
                           .mode = arguments->progress_mode,
                           .quiet = arguments->quiet };
  AppSupervision supervision = { .jobs = arguments->settings.jobs,
                                 .divert_stdout = as_json,
                                 .on_event = cli_progress_show_event,
                                 .data = &progress,
                                 .memory = arguments->settings.memory,
                                 .helpers = helpers,
                                 .program_mark = mark,
                                 .redo = arguments->settings.redo };

  if (profpipe_batch_has_searched (plan->batch) && !arguments->quiet)
    tell_captures (plan);
  for (const char *const *text = profpipe_batch_get_warnings (plan->batch); *text != NULL; text++)
    app_tell ("warning: %s", *text);

  ProfpipeExit status = app_plan_run (plan, &supervision, error);
  if (*error == NULL && !arguments->quiet && !as_json)
    cli_show_closing_screen (plan);
  return status;
}

ProfpipeExit
cli_analyse_with_helpers (int argc, char **argv, const AppHelpers *helpers, GError **error)
{
  g_auto (Arguments) arguments = { 0 };
  const AppSettings *settings = &arguments.settings;

  if (!parse_arguments (&arguments, argc, argv, error))
    return PROFPIPE_EXIT_USAGE;
  if (arguments.version) {
    app_print ("profpipe %s", PROFPIPE_VERSION);
    return PROFPIPE_EXIT_OK;
  }

  g_autoptr (ProfpipeRegistry) registry = cli_load_registry ();
  if (arguments.list_plugins)
    return cli_list_stages (registry);
  if (arguments.inspect != NULL)
    return cli_inspect_stage (registry, arguments.inspect);

  g_autoptr (ProfpipePipeline) pipeline = NULL;
  if (!app_plan_read_pipeline (settings, registry, &pipeline, error))
    return PROFPIPE_EXIT_USAGE;
  if (arguments.print_pipeline)
    return cli_print_pipeline (settings, registry, pipeline, error);
  if (arguments.check)
    return cli_check (settings, registry, pipeline, arguments.quiet, error);

  g_autoptr (AppPlan) plan = app_plan_new (settings, registry, pipeline, error);
  return plan != NULL ? run_plan (&arguments, plan, registry, helpers, error) : PROFPIPE_EXIT_USAGE;
}

ProfpipeExit
cli_analyse (int argc, char **argv, GError **error)
{
  return cli_analyse_with_helpers (argc, argv, NULL, error);
}
