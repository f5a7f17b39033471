/* SPDX-License-Identifier: Apache-2.0 */
#include "query.h"
#include "commands.h"

static const char summary[] =
    "Answers one SQL statement about a capture, a job, a result folder or a profpipe.db.\n"
    "The answer is a table on a terminal, and CSV otherwise.";

static const char description[] =
    "Tables:\n"
    "  events(id, name, role, start_ns, duration_ns, kind, device, step, track, args, ...)\n"
    "  links, tracks, steps, devices, findings, health, summary, and the capture's own,\n"
    "  which source_tables lists. In a job each has the column rank, findings is the\n"
    "  cluster's, and rank_findings is the ranks'.\n"
    "\n"
    "Example:\n"
    "  profpipe query CAPTURE \"SELECT name, sum(duration_ns) AS total FROM events\n"
    "    WHERE role = 'compute' GROUP BY name ORDER BY total DESC LIMIT 10\"\n"
    "\n" CLI_SOURCE_CACHE_HELP;

static gboolean
parse_arguments (CliSourceFlags *flags, int argc, char **argv, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new ("query CAPTURE SQL");

  g_option_context_set_summary (context, summary);
  g_option_context_set_description (context, description);
  cli_source_add_flags (flags, context);
  /* A statement that opens with a comment would pass for a flag. */
  g_autofree char *padded =
      argc > 2 && g_str_has_prefix (argv[argc - 1], "--") && strchr (argv[argc - 1], '\n') != NULL
          ? g_strconcat (" ", argv[argc - 1], NULL)
          : NULL;
  if (padded != NULL)
    argv[argc - 1] = padded;
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;
  if (flags->settings.captures != NULL ? g_strv_length (flags->settings.captures) == 2
                                       : flags->clear_cache)
    return cli_source_prepare_cache (flags, error);
  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                       "query takes a capture, and SQL as one quoted argument");
  return FALSE;
}

#ifdef HAVE_SQLITE
/* Only the prepared statement tells for sure, and it needs the capture's tables. A wrong guess
 * costs time alone. */
static gboolean
seems_to_read_arguments (const char *sql)
{
  return g_regex_match_simple (
      "^(?=.*\\bevents\\b).*(\\bargs\\b|(select|distinct|all|[.,])\\s*\\*)", sql,
      G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0);
}

static CliQueryOutcome
try_columns (CliSource *source, const char *sql, GError **error)
{
  g_autoptr (CliColumns) columns = cli_columns_new ();
  g_autofree char *path = g_build_filename (source->results, COLUMNS_FILE, NULL);

  if (source->origin.is_job ? !cli_columns_add_job (columns, source->results)
                            : g_file_test (path, G_FILE_TEST_EXISTS) &&
                                  !cli_columns_add_capture (columns, source->results))
    return CLI_QUERY_DAMAGED_COLUMNS;
  if (columns->tables->len > 0)
    return cli_query_columns (columns, source->name, sql, error);
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
               "%s: the capture has neither events nor tables to query", source->name);
  return CLI_QUERY_FAILED;
}

static gboolean
ask_columns (CliSource *source, CliSourceWishes wishes, const char *sql, GError **error)
{
  for (;;) {
    CliQueryOutcome outcome = try_columns (source, sql, error);

    if (outcome == CLI_QUERY_ANSWERED || outcome == CLI_QUERY_FAILED)
      return outcome == CLI_QUERY_ANSWERED;
    if (outcome == CLI_QUERY_LACKS_ARGUMENTS && !source->origin.has_arguments) {
      wishes |= CLI_SOURCE_ARGUMENTS;
    } else if (source->entry == NULL) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO,
                   "%s: the columns that were just written cannot be read", source->results);
      return FALSE;
    }
    if (!cli_source_renew (source, wishes, error) ||
        cli_source_run (&source, 1, source->flags) == PROFPIPE_EXIT_FAILED)
      return FALSE;
  }
}

static ProfpipeExit
answer (const CliSourceFlags *flags, GError **error)
{
  const char *path = flags->settings.captures[0], *sql = flags->settings.captures[1];

  if (!cli_query_check_syntax (sql, error))
    return PROFPIPE_EXIT_USAGE;

  g_autoptr (ProfpipeRegistry) registry = cli_load_registry ();
  CliSourceWishes wishes =
      CLI_SOURCE_JOBS | (seems_to_read_arguments (sql) ? CLI_SOURCE_ARGUMENTS : 0);
  g_autoptr (CliSource) source =
      cli_source_new (path, wishes, cli_query_is_database, flags, registry, error);
  if (source == NULL)
    return PROFPIPE_EXIT_FAILED;

  ProfpipeExit status = cli_source_run (&source, 1, flags);
  /* An answer without a source's events, or about other steps than those asked for, misleads. */
  if (status == PROFPIPE_EXIT_FAILED)
    return status;
  cli_query_limit_memory (flags->settings.memory);
  if (source->is_made ? !ask_columns (source, wishes, sql, error)
                      : !cli_query_database (source, sql, error))
    return PROFPIPE_EXIT_FAILED;
  return profpipe_exit_combine (status, source->damaged ? PROFPIPE_EXIT_DAMAGED : PROFPIPE_EXIT_OK);
}
#else
static ProfpipeExit
answer (const CliSourceFlags *flags, GError **error)
{
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_TOOL,
                       "query: this profpipe was built without SQLite; build it with "
                       "-Dsqlite=enabled");
  return PROFPIPE_EXIT_FAILED;
}
#endif

ProfpipeExit
cli_query (int argc, char **argv, GError **error)
{
  g_auto (CliSourceFlags) flags = { 0 };

  if (!parse_arguments (&flags, argc, argv, error))
    return PROFPIPE_EXIT_USAGE;
  return flags.settings.captures != NULL ? answer (&flags, error) : PROFPIPE_EXIT_OK;
}
