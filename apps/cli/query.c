/* SPDX-License-Identifier: Apache-2.0 */
#include "query.h"
#include "commands.h"

static const char summary[] =
    "Answers one SQL statement about a capture, a result folder or a profpipe.db.\n"
    "The answer is a table on a terminal, and CSV otherwise.";

static const char description[] =
    "Tables:\n"
    "  events(id, name, role, start_ns, duration_ns, kind, device, step, track, args, ...)\n"
    "  links, tracks, steps, devices, findings, health, summary, and the capture's own,\n"
    "  which source_tables lists.\n"
    "\n"
    "Example:\n"
    "  profpipe query CAPTURE \"SELECT name, sum(duration_ns) AS total FROM events\n"
    "    WHERE role = 'compute' GROUP BY name ORDER BY total DESC LIMIT 10\"\n"
    "\n"
    "To ask many questions, make the database once:\n"
    "  profpipe CAPTURE --hooks sqlite -o results\n";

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
  if (flags->settings.captures != NULL && g_strv_length (flags->settings.captures) == 2)
    return TRUE;
  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                       "query takes a capture, and SQL as one quoted argument");
  return FALSE;
}

#ifdef HAVE_SQLITE
static ProfpipeExit
answer (const CliSourceFlags *flags, GError **error)
{
  const char *path = flags->settings.captures[0], *sql = flags->settings.captures[1];

  if (!cli_query_check_syntax (sql, error))
    return PROFPIPE_EXIT_USAGE;

  g_autoptr (ProfpipeRegistry) registry = cli_load_registry ();
  g_autoptr (CliSource) source =
      cli_source_new (path, "sqlite", cli_query_is_database, flags, registry, error);
  if (source == NULL)
    return PROFPIPE_EXIT_FAILED;

  ProfpipeExit status = cli_source_run (&source, 1, flags);
  /* An answer without a source's events, or about other steps than those asked for, misleads. */
  if (status == PROFPIPE_EXIT_FAILED)
    return status;
  if (!cli_query_execute (source, sql, error))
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

  return parse_arguments (&flags, argc, argv, error) ? answer (&flags, error) : PROFPIPE_EXIT_USAGE;
}
