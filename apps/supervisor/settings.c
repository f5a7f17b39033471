/* SPDX-License-Identifier: Apache-2.0 */
#include "settings.h"

#include "budget.h"

#include <string.h>

#define MAX_JOBS 4096

void
app_settings_clear (AppSettings *self)
{
  g_strfreev (self->captures);
  g_free (self->output);
  g_free (self->pipeline_file);
  g_free (self->steps);
  g_free (self->step_marker);
  g_strfreev (self->assignments);
  g_strfreev (self->hooks);
}

static gboolean
parse_jobs (const char *flag, const char *value, gpointer data, GError **error)
{
  AppSettings *self = data;
  guint64 jobs = 0;

  if (!g_ascii_string_to_unsigned (value, 10, 1, MAX_JOBS, &jobs, NULL)) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                 "--jobs takes a whole number from 1 to %d, not '%s'", MAX_JOBS, value);
    return FALSE;
  }
  self->jobs = jobs;
  return TRUE;
}

gboolean
app_parse_size (const char *text, guint64 *size)
{
  static const char units[] = "KMGT";
  gsize digits = strspn (text, "0123456789.");
  const char *unit = text[digits] != '\0' ? strchr (units, g_ascii_toupper (text[digits])) : NULL;
  const char *rest = text + digits + (unit != NULL);
  gint64 thousandths = 0;

  if (unit == NULL ||
      (*rest != '\0' && g_ascii_strcasecmp (rest, "B") != 0 &&
       g_ascii_strcasecmp (rest, "iB") != 0) ||
      !profpipe_parse_decimal (text, (gssize) digits, 3, &thousandths) || thousandths <= 0 ||
      !g_uint64_checked_mul (size, thousandths, 1ULL << (10 * (unit - units + 1))))
    return FALSE;
  *size /= 1000;
  return TRUE;
}

static gboolean
parse_memory (const char *flag, const char *value, gpointer data, GError **error)
{
  AppSettings *self = data;

  if (!app_parse_size (value, &self->memory)) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                 "--memory takes a size with its unit, such as 500M or 1.5G, not '%s'", value);
    return FALSE;
  }
  if (self->memory >> 20 < APP_LEAST_MEMORY_MIB) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                 "--memory %s is too little to work in; the least is %dM", value,
                 APP_LEAST_MEMORY_MIB);
    return FALSE;
  }
  return TRUE;
}

/* Faults that show without a pipeline, so that they are told whatever else is wrong. */
static gboolean
check_flags (GOptionContext *context, GOptionGroup *group, gpointer data, GError **error)
{
  AppSettings *self = data;

  if (self->output != NULL && *self->output == '\0') {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "-o needs a folder's name");
    return FALSE;
  }
  for (char **text = self->assignments; text != NULL && *text != NULL; text++) {
    const char *dot = *text + strcspn (*text, ".=");
    const char *equals = strchr (*text, '=');

    if (equals == NULL || dot == *text || dot + 1 >= equals) {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   "--set takes NAME.OPTION=VALUE, not '%s'", *text);
      return FALSE;
    }
    if (g_str_has_prefix (*text, "pipeline.")) {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   "--set %s: NAME is a parser or a hook; the pipeline's own keys have flags",
                   *text);
      return FALSE;
    }
  }
  return TRUE;
}

void
app_settings_add_flags (AppSettings *self, GOptionContext *context, const char *const *names)
{
  /* Text is taken as a file name is, since GLib would otherwise convert it from the locale. */
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &self->output, "Write the results into DIR", "DIR" },
    { "pipeline", 0, 0, G_OPTION_ARG_FILENAME, &self->pipeline_file,
      "Run this pipeline file, not a stock one", "FILE" },
    { "steps", 0, 0, G_OPTION_ARG_FILENAME, &self->steps,
      "Keep only these steps; the first captured is 1", "1,2" },
    { "step-marker", 0, 0, G_OPTION_ARG_FILENAME, &self->step_marker,
      "Take the ranges of this name as steps", "REGEX" },
    { "set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->assignments,
      "Set one option of one parser or hook", "NAME.OPTION=VALUE" },
    { "hooks", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->hooks,
      "Run only these hooks, and the parsers they use", "A,B" },
    { "pretty", 0, 0, G_OPTION_ARG_NONE, &self->pretty, "Indent the JSON files", NULL },
    { "jobs", 'j', G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, parse_jobs,
      "Run at most N captures, stages or threads side by side", "N" },
    { "memory", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, parse_memory,
      "Hold at most SIZE in memory; the rest goes to disk", "SIZE" },
    { "redo", 0, 0, G_OPTION_ARG_NONE, &self->redo, "Analyse unchanged captures of a cluster again",
      NULL },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->captures, NULL, NULL },
    G_OPTION_ENTRY_NULL,
  };
  GOptionGroup *group = g_option_group_new ("main", "", "", self, NULL);

  for (const GOptionEntry *entry = entries; entry->long_name != NULL; entry++) {
    if (names == NULL || g_strv_contains (names, entry->long_name))
      g_option_group_add_entries (group, (GOptionEntry[]){ *entry, G_OPTION_ENTRY_NULL });
  }
  g_option_group_set_parse_hooks (group, NULL, check_flags);
  g_option_context_set_main_group (context, group);
}

static gboolean
assign (ProfpipePipeline *pipeline, const char *text, GError **error)
{
  g_auto (GStrv) sides = g_strsplit (text, "=", 2);
  g_auto (GStrv) names = g_strsplit (sides[0], ".", 2);

  if (profpipe_pipeline_set_option (pipeline, names[0], names[1], sides[1], error))
    return TRUE;
  g_prefix_error (error, "--set %s: ", text);
  return FALSE;
}

static gboolean
select_hooks (ProfpipePipeline *pipeline, char **lists, GError **error)
{
  g_autofree char *list = g_strjoinv (",", lists);
  g_auto (GStrv) words = g_strsplit_set (list, ",;", -1);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (char **word = words; *word != NULL; word++) {
    if (*g_strstrip (*word) != '\0')
      g_strv_builder_add (builder, *word);
  }

  g_auto (GStrv) names = g_strv_builder_end (builder);
  if (names[0] == NULL)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE, "no hook is named");
  else if (profpipe_pipeline_select_hooks (pipeline, (const char *const *) names, error))
    return TRUE;
  g_prefix_error (error, "--hooks: ");
  return FALSE;
}

gboolean
app_settings_apply (const AppSettings *self, ProfpipePipeline *pipeline, GError **error)
{
  guint count = self->assignments != NULL ? g_strv_length (self->assignments) : 0;
  g_autofree gboolean *taken = g_new0 (gboolean, count + 1);

  /* --set may name a stage that --hooks drops or one that it adds, so it is tried on both sides. */
  for (guint i = 0; i < count; i++)
    taken[i] = assign (pipeline, self->assignments[i], NULL);
  if (self->hooks != NULL && !select_hooks (pipeline, self->hooks, error))
    return FALSE;
  for (const char *const *hook = self->optional_hooks; hook != NULL && *hook != NULL; hook++)
    profpipe_pipeline_add_hook (pipeline, *hook, NULL);
  /* With no stage that writes JSON there is nothing to indent, which is no fault. */
  if (self->pretty)
    profpipe_pipeline_set_option (pipeline, NULL, "pretty", "true", NULL);
  for (guint i = 0; i < count; i++) {
    if (!assign (pipeline, self->assignments[i], taken[i] ? NULL : error) && !taken[i])
      return FALSE;
  }
  if (self->step_marker != NULL &&
      !profpipe_pipeline_set_option (pipeline, "pipeline", "step-marker", self->step_marker,
                                     error)) {
    g_prefix_error (error, "--step-marker: ");
    return FALSE;
  }
  if (self->steps != NULL &&
      !profpipe_pipeline_set_option (pipeline, "pipeline", "steps", self->steps, error)) {
    g_prefix_error (error, "--steps: ");
    return FALSE;
  }
  return profpipe_pipeline_check (pipeline, error);
}
