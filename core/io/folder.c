/* SPDX-License-Identifier: Apache-2.0 */

#include "io/bytes-private.h"

/* Passes a run of digits. Returns them without the zeros in front. */
static ProfpipeSpan
take_number (const char **text)
{
  const char *digits = *text + strspn (*text, "0");
  gsize length = strspn (digits, "0123456789");

  *text = digits + length;
  return (ProfpipeSpan){ digits, length };
}

static int
compare_naturally (const char *left, const char *right)
{
  for (;;) {
    if (profpipe_is_digit (*left) && profpipe_is_digit (*right)) {
      ProfpipeSpan first = take_number (&left);
      ProfpipeSpan second = take_number (&right);
      if (first.length != second.length)
        return first.length < second.length ? -1 : 1;
      int order = memcmp (first.data, second.data, first.length);
      if (order != 0)
        return order;
    } else if (*left != *right || *left == '\0') {
      return (guchar) *left - (guchar) *right;
    } else {
      left++;
      right++;
    }
  }
}

static int
compare_paths (gconstpointer first, gconstpointer second)
{
  const char *left = *(const char *const *) first;
  const char *right = *(const char *const *) second;
  int order = compare_naturally (left, right);

  return order != 0 ? order : strcmp (left, right);
}

char **
profpipe_list_folder (const char *folder, const char *pattern)
{
  g_return_val_if_fail (pattern != NULL, NULL);

  /* Probes ask this of every file in a search, and a pattern is costly to compile. */
  g_autoptr (GDir) listing = folder != NULL ? g_dir_open (folder, 0, NULL) : NULL;
  if (listing == NULL)
    return g_new0 (char *, 1);

  g_autofree char *whole = g_strdup_printf ("\\A(?:%s)\\z", pattern);
  /* A file's name need not be UTF-8. */
  g_autoptr (GRegex) regex =
      g_regex_new (whole, G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
  g_return_val_if_fail (regex != NULL, g_new0 (char *, 1));

  GPtrArray *paths = g_ptr_array_new ();
  const char *name = NULL;

  while ((name = g_dir_read_name (listing)) != NULL)
    if (*name != '.' && g_regex_match (regex, name, 0, NULL))
      g_ptr_array_add (paths, g_build_filename (folder, name, NULL));
  g_ptr_array_sort (paths, compare_paths);
  g_ptr_array_add (paths, NULL);
  return (char **) g_ptr_array_free (paths, FALSE);
}
