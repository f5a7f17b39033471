/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/values-private.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  LONGEST_HINTED_WORD = 64,
};

gboolean
profpipe_refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
                     g_error_new_valist (PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE, format, arguments));
  va_end (arguments);
  return FALSE;
}

/* Levenshtein's distance, letter case aside. */
static gsize
edit_distance (const char *word, gsize length, const char *other)
{
  gsize row[LONGEST_HINTED_WORD + 1];

  for (gsize i = 0; i <= length; i++)
    row[i] = i;
  for (; *other != '\0'; other++) {
    gsize diagonal = row[0]++;

    for (gsize i = 1; i <= length; i++) {
      gsize replaced = diagonal + (g_ascii_tolower (word[i - 1]) != g_ascii_tolower (*other));

      diagonal = row[i];
      row[i] = MIN (replaced, MIN (row[i], row[i - 1]) + 1);
    }
  }
  return row[length];
}

char *
profpipe_hint (const char *word, const char *const *known, gboolean list_all)
{
  gsize length = MIN (strlen (word), LONGEST_HINTED_WORD);
  gsize least = MAX (2, length / 3) + 1;
  const char *closest = NULL;
  g_autofree char *all = NULL;

  for (gsize i = 0; known[i] != NULL; i++) {
    gsize distance = edit_distance (word, length, known[i]);

    if (distance < least) {
      least = distance;
      closest = known[i];
    }
  }
  if (closest != NULL)
    return g_strdup_printf ("; did you mean '%s'?", closest);
  if (!list_all || known[0] == NULL)
    return g_strdup ("");
  all = g_strjoinv (", ", (char **) known);
  return g_strconcat ("; known: ", all, NULL);
}

gboolean
profpipe_parse_boolean (const char *text, gboolean *value, GError **error)
{
  static const char *const words[] = { "false", "true", "no", "yes", "off", "on", "0", "1" };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++) {
    if (g_ascii_strcasecmp (text, words[i]) == 0) {
      *value = i % 2 == 1;
      return TRUE;
    }
  }
  return profpipe_refuse (error, "'%s' is not true/false, yes/no, on/off or 1/0", text);
}

static gboolean
read_double (const char *text, double *value)
{
  char *end;

  /* strtod() would also take hexadecimal, "inf" and "nan". */
  if (text[0] == '\0' || text[strspn (text, "0123456789+-.eE")] != '\0')
    return FALSE;
  *value = g_ascii_strtod (text, &end);
  return *end == '\0' && isfinite (*value);
}

gboolean
profpipe_parse_timeout (const char *text, double *seconds, GError **error)
{
  double value;

  if (!read_double (text, &value) || value <= 0 || value > 1e9)
    return profpipe_refuse (error, "timeout '%s' is not a number of seconds above 0 and up to 1e9",
                            text);
  *seconds = value;
  return TRUE;
}

typedef struct {
  guint64 first, last;
} StepRange;

static int
compare_ranges (gconstpointer a, gconstpointer b)
{
  guint64 left = ((const StepRange *) a)->first, right = ((const StepRange *) b)->first;

  return (left > right) - (left < right);
}

static gboolean
read_step_range (char *item, StepRange *range)
{
  char *dash = strchr (item, '-');

  if (dash != NULL)
    *dash = '\0';
  if (!g_ascii_string_to_unsigned (g_strstrip (item), 10, 0, G_MAXINT, &range->first, NULL))
    return FALSE;
  range->last = range->first;
  return dash == NULL || g_ascii_string_to_unsigned (g_strstrip (dash + 1), 10, range->first,
                                                     G_MAXINT, &range->last, NULL);
}

gboolean
profpipe_parse_steps (const char *text, guint *first, guint *last, GError **error)
{
  g_auto (GStrv) items = g_strsplit_set (text, ",;", -1);
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (StepRange));
  StepRange all;

  for (gsize i = 0; items[i] != NULL; i++) {
    if (g_strstrip (items[i])[0] == '\0')
      continue;
    if (!read_step_range (items[i], &all))
      return profpipe_refuse (
          error, "steps '%s': expected whole numbers from 1, such as 2,3 or a rising 2-4", text);
    g_array_append_val (ranges, all);
  }
  if (ranges->len == 0)
    return profpipe_refuse (error, "steps: the list is empty");

  g_array_sort (ranges, compare_ranges);
  all = g_array_index (ranges, StepRange, 0);
  if (all.first == 0)
    return profpipe_refuse (error, "steps '%s': the first captured step is 1, not 0", text);
  for (guint i = 1; i < ranges->len; i++) {
    const StepRange *range = &g_array_index (ranges, StepRange, i);

    if (range->first > all.last + 1)
      return profpipe_refuse (error, "steps '%s' must be consecutive, but %u is missing", text,
                              (guint) all.last + 1);
    all.last = MAX (all.last, range->last);
  }
  *first = all.first;
  *last = all.last;
  return TRUE;
}

static gboolean
parse_integer (const char *text, gint64 minimum, gint64 maximum, GValue *value, GError **error)
{
  g_auto (GValue) wide = G_VALUE_INIT;
  gint64 number;

  if (!g_ascii_string_to_signed (text, 10, minimum, maximum, &number, NULL))
    return profpipe_refuse (
        error, "'%s' is not a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, text,
        minimum, maximum);
  g_value_set_int64 (g_value_init (&wide, G_TYPE_INT64), number);
  return g_value_transform (&wide, value);
}

static gboolean
parse_real (const char *text, double minimum, double maximum, GValue *value, GError **error)
{
  g_auto (GValue) wide = G_VALUE_INIT;
  char low[G_ASCII_DTOSTR_BUF_SIZE], high[G_ASCII_DTOSTR_BUF_SIZE];
  double number;

  if (!read_double (text, &number) || number < minimum || number > maximum)
    return profpipe_refuse (error, "'%s' is not a number from %s to %s", text,
                            g_ascii_formatd (low, sizeof low, "%g", minimum),
                            g_ascii_formatd (high, sizeof high, "%g", maximum));
  g_value_set_double (g_value_init (&wide, G_TYPE_DOUBLE), number);
  return g_value_transform (&wide, value);
}

static gboolean
parse_enum (const char *text, const GEnumClass *choices, GValue *value, GError **error)
{
  g_autoptr (GString) nicks = g_string_new (NULL);

  for (guint i = 0; i < choices->n_values; i++) {
    if (g_ascii_strcasecmp (text, choices->values[i].value_nick) == 0) {
      g_value_set_enum (value, choices->values[i].value);
      return TRUE;
    }
    g_string_append_printf (nicks, "%s%s", i > 0 ? ", " : "", choices->values[i].value_nick);
  }
  return profpipe_refuse (error, "'%s' is not one of %s", text, nicks->str);
}

#define LIMITS(spec) (spec)->minimum, (spec)->maximum
#define UNSIGNED_LIMITS(spec) (gint64) (spec)->minimum, (gint64) MIN ((spec)->maximum, G_MAXINT64)

gboolean
profpipe_parse_value (GParamSpec *spec, const char *text, GValue *value, GError **error)
{
  gboolean truth = FALSE;

  if (g_param_spec_get_redirect_target (spec) != NULL)
    spec = g_param_spec_get_redirect_target (spec);

  if (G_IS_PARAM_SPEC_INT (spec))
    return parse_integer (text, LIMITS (G_PARAM_SPEC_INT (spec)), value, error);
  if (G_IS_PARAM_SPEC_UINT (spec))
    return parse_integer (text, LIMITS (G_PARAM_SPEC_UINT (spec)), value, error);
  if (G_IS_PARAM_SPEC_LONG (spec))
    return parse_integer (text, LIMITS (G_PARAM_SPEC_LONG (spec)), value, error);
  if (G_IS_PARAM_SPEC_INT64 (spec))
    return parse_integer (text, LIMITS (G_PARAM_SPEC_INT64 (spec)), value, error);
  if (G_IS_PARAM_SPEC_UINT64 (spec))
    return parse_integer (text, UNSIGNED_LIMITS (G_PARAM_SPEC_UINT64 (spec)), value, error);
  if (G_IS_PARAM_SPEC_FLOAT (spec))
    return parse_real (text, LIMITS (G_PARAM_SPEC_FLOAT (spec)), value, error);
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    return parse_real (text, LIMITS (G_PARAM_SPEC_DOUBLE (spec)), value, error);
  if (G_IS_PARAM_SPEC_ENUM (spec))
    return parse_enum (text, G_PARAM_SPEC_ENUM (spec)->enum_class, value, error);
  if (G_IS_PARAM_SPEC_STRING (spec)) {
    g_value_set_string (value, text);
    return !g_param_value_validate (spec, value) ||
           profpipe_refuse (error, "'%s' does not fit this option: %s", text,
                            g_param_spec_get_blurb (spec));
  }
  if (!G_IS_PARAM_SPEC_BOOLEAN (spec))
    return profpipe_refuse (error, "a %s cannot be set from text", g_type_name (spec->value_type));
  if (!profpipe_parse_boolean (text, &truth, error))
    return FALSE;
  g_value_set_boolean (value, truth);
  return TRUE;
}

gboolean
profpipe_is_name (const char *name)
{
  return g_ascii_isalnum (name[0]) &&
         name[strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")] == '\0';
}

char *
profpipe_real_path (const char *path)
{
  char *real = realpath (path, NULL);

  return real != NULL ? real : g_canonicalize_filename (path, NULL);
}

char *
profpipe_resolve_path (const char *path, const char *base)
{
  if (g_str_has_prefix (path, "~/"))
    return g_canonicalize_filename (path + 2, g_get_home_dir ());
  return g_canonicalize_filename (path, base);
}

static int
compare_keys (gconstpointer a, gconstpointer b, gpointer unused)
{
  return strcmp (a, b);
}

GTree *
profpipe_text_tree_new (void)
{
  return g_tree_new_full (compare_keys, NULL, g_free, g_free);
}

gboolean
profpipe_path_lies_in (const char *path, const char *folder)
{
  gsize length = strlen (folder);

  return strncmp (path, folder, length) == 0 &&
         (path[length] == '/' || path[length] == '\0' || length == 1);
}

char *
profpipe_path_name_results (const char *name)
{
  g_autofree char *path = g_strconcat ("./", name, ".profpipe", NULL);

  return g_canonicalize_filename (path, NULL);
}

gboolean
profpipe_parse_step_marker (const char *text, const char **marker, GError **error)
{
  g_autoptr (GError) fault = NULL;
  g_autoptr (GRegex) pattern = g_regex_new (text, 0, 0, &fault);

  if (pattern == NULL)
    return profpipe_refuse (error, "a step marker is a regular expression: %s", fault->message);
  if (strpbrk (text, "\r\n") != NULL)
    return profpipe_refuse (error, "a step marker cannot hold a line end");
  *marker = text[0] != '\0' ? g_intern_string (text) : NULL;
  return TRUE;
}
