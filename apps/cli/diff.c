/* SPDX-License-Identifier: Apache-2.0 */
#include "diff.h"

#include "commands.h"

#include <string.h>

#define DEFAULT_MIN_GROWTH "50us"
#define NO_TOP G_MININT

static const char summary[] =
    "Compares two runs: the median step, where its time goes, the memory peak, and the kernels,\n"
    "operators, modules, collectives and ranks by time lost.\n"
    "OLD and NEW are each a capture, a job or a result folder.";

static const char description[] =
    "Exit status:\n"
    "  0  the runs were compared\n"
    "  1  a side cannot be read, or has no device time; with --fail-above, also if the runs\n"
    "     have no steps and hold unlike work\n"
    "  2  the command line is wrong\n"
    "  3  the runs were compared, but from damaged input\n"
    "  4  the median step of a phase (without steps, the device span) grew past both\n"
    "     --fail-above and --min-growth, or would have at the same counts of calls;\n"
    "     never without --fail-above\n"
    "\n" CLI_SOURCE_CACHE_HELP;

typedef struct {
  CliSourceFlags source;
  char *fail_above, *min_growth;
  DiffLimit limit;
  int top;
  gboolean json;
} Arguments;

static void
arguments_clear (Arguments *self)
{
  cli_source_flags_clear (&self->source);
  g_free (self->fail_above);
  g_free (self->min_growth);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Arguments, arguments_clear)

static gboolean
parse_amount (const char *text, const char *unit, int shift, gint64 *value)
{
  return g_str_has_suffix (text, unit) &&
         profpipe_parse_decimal (text, (gssize) (strlen (text) - strlen (unit)), shift, value) &&
         *value >= 0;
}

static gboolean
parse_time (const char *text, gint64 *time)
{
  return parse_amount (text, "ns", 0, time) || parse_amount (text, "us", 3, time) ||
         parse_amount (text, "µs", 3, time) || parse_amount (text, "ms", 6, time) ||
         parse_amount (text, "s", 9, time) || (parse_amount (text, "", 9, time) && *time == 0);
}

static gboolean
check_arguments (Arguments *self, GError **error)
{
  char **paths = self->source.settings.captures;

  self->limit.percentage = -1;
  if (paths == NULL || g_strv_length (paths) != 2)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                 "diff takes two captures, jobs or result folders, OLD and NEW");
  else if (self->fail_above != NULL &&
           !parse_amount (self->fail_above, "", DIFF_PERCENT_SHIFT, &self->limit.percentage) &&
           !parse_amount (self->fail_above, "%", DIFF_PERCENT_SHIFT, &self->limit.percentage))
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                 "--fail-above takes a percentage of 0 or more, such as 2.5, not '%s'",
                 self->fail_above);
  else if (!parse_time (self->min_growth != NULL ? self->min_growth : DEFAULT_MIN_GROWTH,
                        &self->limit.time))
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                 "--min-growth takes a time with its unit (ns, us, ms or s), not '%s'",
                 self->min_growth);
  else if (self->min_growth != NULL && self->fail_above == NULL)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "--min-growth needs --fail-above");
  else if (self->top < 0 && self->top != NO_TOP)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "--top cannot be negative");
  else
    return TRUE;
  return FALSE;
}

static gboolean
parse_arguments (Arguments *self, int argc, char **argv, GError **error)
{
  const GOptionEntry entries[] = {
    { "fail-above", 0, 0, G_OPTION_ARG_FILENAME, &self->fail_above,
      "Exit with 4 if NEW is slower by more than this", "PERCENT" },
    { "min-growth", 0, 0, G_OPTION_ARG_FILENAME, &self->min_growth,
      "... and by more than this (default: " DEFAULT_MIN_GROWTH ")", "TIME" },
    { "top", 0, 0, G_OPTION_ARG_INT, &self->top,
      "Show N slower and N faster rows of every table (default: the few that matter)", "N" },
    { "json", 0, 0, G_OPTION_ARG_NONE, &self->json, "Print JSON, with every row", NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("diff OLD NEW");

  g_option_context_set_summary (context, summary);
  g_option_context_set_description (context, description);
  cli_source_add_flags (&self->source, context);
  g_option_context_add_main_entries (context, entries, NULL);
  return g_option_context_parse (context, &argc, &argv, error);
}

void
diff_note (Diff *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_ptr_array_add (self->notes, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

static void
diff_clear (Diff *self)
{
  for (DiffKind kind = 0; kind < DIFF_N_KINDS; kind++)
    g_clear_pointer (&self->changes[kind], g_array_unref);
  g_ptr_array_unref (self->notes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Diff, diff_clear)

static void
note_jobs (Diff *self)
{
  const DiffRun *old = self->runs[0], *new = self->runs[1];

  if (MAX (old->n_ranks, 1) != MAX (new->n_ranks, 1))
    diff_note (self, "the runs have %u and %u ranks; the tables hold the mean of a rank",
               MAX (old->n_ranks, 1), MAX (new->n_ranks, 1));
  for (int side = 0; side < 2; side++) {
    const DiffRun *run = self->runs[side];

    if (run->n_ranks_read < run->n_ranks)
      diff_note (self, "%s holds the results of only %u of its %u ranks", run->name,
                 run->n_ranks_read, run->n_ranks);
    if (run->n_left_out > 0)
      diff_note (self, "%u of the captures of %s are not among the job's ranks, and are left out",
                 run->n_left_out, run->name);
  }
}

static gboolean
compare (Diff *self, GError **error)
{
  const DiffPhase *phase = NULL;

  self->by_step = self->runs[0]->n_steps > 0 && self->runs[1]->n_steps > 0;
  if (self->by_step && (phase = diff_compare_steps (self, error)) == NULL)
    return FALSE;
  self->phase = phase != NULL ? phase->name : NULL;
  for (int side = 0; side < 2; side++) {
    const DiffRun *run = self->runs[side];

    self->parts[side] = phase != NULL ? phase->medians[side] : run->span;
    if (!self->by_step && run->n_steps > 0)
      diff_note (self,
                 "only %s %s steps, so the whole device spans are compared; they must cover the "
                 "same work",
                 run->name, run->has_inferred_steps ? "has" : "marks");
  }
  note_jobs (self);
  diff_match_tables (self);
  diff_judge (self);
  return TRUE;
}

static ProfpipeExit
compare_sources (CliSource *const *sources, const Arguments *arguments, GError **error)
{
  g_auto (DiffRun) old = { 0 }, new = { 0 };

  if (cli_source_run (sources, 2, &arguments->source) == PROFPIPE_EXIT_FAILED ||
      !diff_run_read (&old, sources[0], error) || !diff_run_read (&new, sources[1], error))
    return PROFPIPE_EXIT_FAILED;

  g_auto (Diff) diff = { .runs = { &old, &new },
                         .notes = g_ptr_array_new_with_free_func (g_free),
                         .limit = arguments->limit };
  for (int side = 0; side < 2; side++)
    if (sources[side]->damaged)
      diff_note (&diff, "%s is damaged, so its figures may fall short", sources[side]->name);
  if (!compare (&diff, error))
    return PROFPIPE_EXIT_FAILED;
  if (arguments->json)
    diff_print_json (&diff);
  else
    diff_print_text (&diff, MAX (arguments->top, -1));
  if (diff.verdict == DIFF_UNJUDGED) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "%s and %s hold unlike work, so the gate cannot pass; mark steps, name a marker "
                 "with --step-marker, or record the same work in both",
                 old.name, new.name);
    return PROFPIPE_EXIT_FAILED;
  }
  if (diff.verdict != DIFF_PASSED)
    return PROFPIPE_EXIT_REGRESSION;
  return sources[0]->damaged || sources[1]->damaged ? PROFPIPE_EXIT_DAMAGED : PROFPIPE_EXIT_OK;
}

ProfpipeExit
cli_diff (int argc, char **argv, GError **error)
{
  g_auto (Arguments) arguments = { .top = NO_TOP };

  if (!parse_arguments (&arguments, argc, argv, error) ||
      !cli_source_prepare_cache (&arguments.source, error))
    return PROFPIPE_EXIT_USAGE;
  if (arguments.source.clear_cache && arguments.source.settings.captures == NULL)
    return PROFPIPE_EXIT_OK;
  if (!check_arguments (&arguments, error))
    return PROFPIPE_EXIT_USAGE;

  char **paths = arguments.source.settings.captures;
  CliSourceWishes wishes = CLI_SOURCE_JOBS | CLI_SOURCE_JOB_RESULTS;
  g_autoptr (ProfpipeRegistry) registry = cli_load_registry ();
  g_autoptr (CliSource) old =
      cli_source_new (paths[0], wishes, NULL, &arguments.source, registry, error);
  if (old == NULL)
    return PROFPIPE_EXIT_FAILED;

  g_autoptr (CliSource) new =
      cli_source_new (paths[1], wishes, NULL, &arguments.source, registry, error);
  if (new == NULL)
    return PROFPIPE_EXIT_FAILED;
  return compare_sources ((CliSource *[]){ old, new }, &arguments, error);
}
