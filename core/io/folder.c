/* SPDX-License-Identifier: Apache-2.0 */

#include "io/bytes-private.h"

#define MOST_KNOWN_PATTERNS 256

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

/* Probes ask for the same few patterns in every folder, and compiling one takes longer than listing
 * the folder does. */
static GRegex *
obtain_regex (const char *pattern)
{
  static GMutex lock;
  static GHashTable *known;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (known == NULL)
    known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_regex_unref);

  GRegex *regex = g_hash_table_lookup (known, pattern);
  if (regex != NULL)
    return g_regex_ref (regex);

  g_autofree char *whole = g_strdup_printf ("\\A(?:%s)\\z", pattern);
  /* A file's name need not be UTF-8. */
  regex = g_regex_new (whole, G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
  if (regex != NULL && g_hash_table_size (known) < MOST_KNOWN_PATTERNS)
    g_hash_table_insert (known, g_strdup (pattern), g_regex_ref (regex));
  return regex;
}

char **
profpipe_list_folder (const char *folder, const char *pattern)
{
  g_return_val_if_fail (pattern != NULL, NULL);

  g_autoptr (GDir) listing = folder != NULL ? g_dir_open (folder, 0, NULL) : NULL;
  if (listing == NULL)
    return g_new0 (char *, 1);

  g_autoptr (GRegex) regex = obtain_regex (pattern);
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
