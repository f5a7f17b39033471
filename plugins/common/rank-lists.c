/* SPDX-License-Identifier: Apache-2.0 */
#include "rank-lists.h"

#define SHORTEST_RUN 3

char *
rank_list_format (const GArray *ranks)
{
  const gint64 *all = (const gint64 *) ranks->data;
  GString *text = g_string_new (NULL);

  for (guint first = 0; first < ranks->len;) {
    gint64 stride = first + 1 < ranks->len ? all[first + 1] - all[first] : 0;
    guint end = first + 1;

    while (stride > 0 && end < ranks->len && all[end] - all[end - 1] == stride)
      end++;
    profpipe_append_integer (g_string_append (text, first > 0 ? "," : ""), all[first]);
    if (end - first < SHORTEST_RUN) {
      first++;
      continue;
    }
    profpipe_append_integer (g_string_append_c (text, '-'), all[end - 1]);
    if (stride > 1)
      profpipe_append_integer (g_string_append_c (text, ':'), stride);
    first = end;
  }
  return g_string_free (text, FALSE);
}

/* Returns -1 unless a rank's number stands there. */
static gint64
take_number (const char **text)
{
  char *end = NULL;
  guint64 number = g_ascii_isdigit (**text) ? g_ascii_strtoull (*text, &end, 10) : G_MAXUINT64;

  if (number > MAX_RANK)
    return -1;
  *text = end;
  return (gint64) number;
}

static gint64
take_part (const char **text, char mark, gint64 fallback)
{
  if (**text != mark)
    return fallback;
  ++*text;
  return take_number (text);
}

GArray *
rank_list_parse (const char *text)
{
  g_autoptr (GArray) ranks = g_array_new (FALSE, FALSE, sizeof (gint64));

  while (*text != '\0') {
    gint64 first = ranks->len > 0 ? take_part (&text, ',', -1) : take_number (&text);
    gint64 last = take_part (&text, '-', first);
    gint64 stride = take_part (&text, ':', 1);

    if (first < 0 || last < first || stride < 1 ||
        (last - first) / stride >= MAX_LISTED_RANKS - ranks->len)
      return NULL;
    for (gint64 rank = first; rank <= last; rank += stride)
      g_array_append_val (ranks, rank);
  }
  return g_steal_pointer (&ranks);
}

void
rank_groups_add (ProfpipeTable *table, const char *group, gint64 size, const char *purpose,
                 const GArray *members)
{
  g_autofree char *list = members != NULL ? rank_list_format (members) : NULL;

  profpipe_table_begin_row (table);
  profpipe_table_set_text (table, 0, group);
  profpipe_table_set_integer (table, 1, size > 0 ? size : G_MININT64);
  profpipe_table_set_text (table, 2, purpose);
  profpipe_table_set_text (table, 3, list);
}
