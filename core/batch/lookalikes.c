/* SPDX-License-Identifier: Apache-2.0 */
#include "batch/lookalikes-private.h"

#include "pipeline/values-private.h"

#include <glib/gstdio.h>
#include <profpipe/profpipe.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
/* An ending this long, such as .pt.trace.json, tells a kind of capture whichever host wrote it. */
#define TELLING_LENGTH 9
#define LONGEST_LOOK (16 << 20)

typedef struct {
  GHashTable *known; /* paths and patterns */
  GStrvBuilder *found;
  gboolean by_ending; /* whether a telling ending is likeness enough */
} Search;

/* A pattern for the names that differ from this one only in their numbers, or in being gzipped. */
static void
append_pattern (GString *out, const char *whole, gboolean by_ending)
{
  g_autofree char *plain =
      g_strndup (whole, strlen (whole) - (g_str_has_suffix (whole, ".gz") ? 3 : 0));
  const char *name = plain;
  const char *ending = name + strlen (name);

  while (ending > name && !g_ascii_isdigit (ending[-1]))
    ending--;
  if (by_ending && ending > name && strlen (ending) >= TELLING_LENGTH) {
    g_string_append (out, ".*");
    name = ending;
  }
  for (; *name != '\0'; name++) {
    if (!g_ascii_isdigit (*name))
      g_string_append_printf (out, "\\x%02x", (guchar) *name);
    else if (!g_ascii_isdigit (name[1]))
      g_string_append (out, "\\d+");
  }
  g_string_append (out, "(\\.gz)?");
}

/* A killed profiler leaves nothing, or a part. A whole document is some other file, unless it is a
 * trace without events. So is a whole text, if its name is only roughly like a capture's. */
static gboolean
is_other_file (const char *path, gboolean by_ending)
{
  g_autoptr (GBytes) bytes = profpipe_peek_file (path, PROFPIPE_INPUT_TEXT, LONGEST_LOOK);
  gsize size = 0, used = 0;
  const char *text = bytes != NULL ? g_bytes_get_data (bytes, &size) : NULL;

  if (size == 0 || strlen (text) < size || strspn (text, " \t\r\n") == size)
    return FALSE;
  if (*text != '{' && *text != '[')
    return by_ending && (text[size - 1] == '\n' || size == LONGEST_LOOK);
  if (!by_ending && (size == LONGEST_LOOK || strstr (text, "\"traceEvents\"") != NULL))
    return FALSE;
  /* A cut document spoils its first value. In JSON Lines, more values follow. */
  return profpipe_json_check (text, size, &used, NULL) ? used > strlen ("{}")
                                                       : size == LONGEST_LOOK;
}

static void
add (Search *search, const char *path)
{
  g_autofree char *real = realpath (path, NULL);
  g_autofree char *summary = g_build_filename (path, "summary.json", NULL);

  if (real != NULL && !g_file_test (summary, G_FILE_TEST_EXISTS) &&
      g_hash_table_add (search->known, g_strdup (real)) && !is_other_file (real, search->by_ending))
    g_strv_builder_add (search->found, real);
}

/* The search for captures has limited the depth. */
static void
expand (Search *search, const char *folder, char **patterns) /* NOLINT(misc-no-recursion) */
{
  g_auto (GStrv) paths = profpipe_list_folder (folder, patterns[0]);

  for (char **path = paths; *path != NULL; path++) {
    if (patterns[1] != NULL)
      expand (search, *path, patterns + 1);
    else
      add (search, *path);
  }
}

static void
add_namesakes (Search *search, const char *folder, const char *capture)
{
  g_auto (GStrv) parts = g_strsplit (capture + strlen (folder), "/", -1);
  g_autoptr (GString) pattern = g_string_new (NULL);

  for (char **part = parts; *part != NULL; part++)
    if (**part != '\0')
      append_pattern (g_string_append (pattern, pattern->len > 0 ? "/" : ""), *part,
                      search->by_ending);
  if (strpbrk (capture + strlen (folder), DIGITS) == NULL ||
      !g_hash_table_add (search->known, g_strdup (pattern->str)))
    return;

  g_auto (GStrv) patterns = g_strsplit (pattern->str, "/", -1);
  expand (search, folder, patterns);
}

/* Beside a trace, an empty JSON file of any name was meant to be one. */
static void
add_empty_traces (Search *search, const char *capture)
{
  g_autofree char *folder = g_path_get_dirname (capture);
  GStatBuf status;

  if ((!g_str_has_suffix (capture, ".json") && !g_str_has_suffix (capture, ".json.gz")) ||
      !g_hash_table_add (search->known, g_strconcat (folder, "/", NULL)))
    return;

  g_auto (GStrv) paths = profpipe_list_folder (folder, ".*\\.json(\\.gz)?");
  for (char **path = paths; *path != NULL; path++)
    if (g_stat (*path, &status) == 0 && status.st_size == 0)
      add (search, *path);
}

GStrv
profpipe_list_lookalikes (const char *folder, const char *const *captures)
{
  g_autoptr (GHashTable) known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GStrvBuilder) found = g_strv_builder_new ();
  Search search = { known, found, FALSE };

  for (const char *const *capture = captures; *capture != NULL; capture++)
    g_hash_table_add (known, g_strdup (*capture));
  /* The closer likeness comes first, as it is the stronger sign. */
  for (guint pass = 0; pass < 2; pass++, search.by_ending = TRUE) {
    for (const char *const *capture = captures; *capture != NULL; capture++) {
      if (g_str_equal (*capture, folder) || !profpipe_path_lies_in (*capture, folder))
        continue;
      add_namesakes (&search, folder, *capture);
      add_empty_traces (&search, *capture);
    }
  }
  return g_strv_builder_end (found);
}
