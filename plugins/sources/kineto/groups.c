/* SPDX-License-Identifier: Apache-2.0 */
/* The process groups that a trace's collectives run in. */
#include "document.h"
#include "kineto.h"
#include "rank-lists.h"

/* PyTorch cuts a long list to its first ranks, `...` and perhaps the last. Those of a group are
 * evenly spaced nearly always, so it is continued if what is left of it agrees. */
static GArray *
read_members (const char *text, gint64 size)
{
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (gint64));
  const char *cut = strstr (text, "...");
  char *end = NULL;

  for (text += strcspn (text, "0123456789"); *text != '\0' && (cut == NULL || text < cut);
       text = end + strcspn (end, "0123456789")) {
    guint64 rank = g_ascii_strtoull (text, &end, 10);

    if (rank > MAX_RANK)
      return NULL;
    g_array_append_val (members, rank);
  }
  if (cut == NULL || members->len < 2 || size < members->len || size > MAX_LISTED_RANKS)
    return members->len == size ? g_steal_pointer (&members) : NULL;

  gint64 first = g_array_index (members, gint64, 0);
  gint64 stride = g_array_index (members, gint64, 1) - first, last = first + (size - 1) * stride;
  if (stride < 1 || last > MAX_RANK || (*text != '\0' && g_ascii_strtoll (text, NULL, 10) != last))
    return NULL;
  for (gint64 i = 0, rank = first; i < size; i++, rank += stride) {
    if (i == members->len)
      g_array_append_val (members, rank);
    if (g_array_index (members, gint64, i) != rank)
      return NULL;
  }
  return g_steal_pointer (&members);
}

void
kineto_declare_group (const KinetoTrace *trace, ProfpipeTable *groups, const char *name,
                      guint32 row, gint64 usual_size)
{
  g_autofree char *purpose = kineto_dup_text (trace, row, "Process Group Description");
  g_autofree char *list = kineto_dup_text (trace, row, "Process Group Ranks");
  gint64 size = 0;

  if (!kineto_get_number (trace, row, "Group size", &size))
    size = kineto_has (trace, row, "Process Group Name") ? 0 : usual_size;

  g_autoptr (GArray) members = list != NULL ? read_members (list, size) : NULL;
  rank_groups_add (groups, name, size, g_strcmp0 (purpose, "undefined") != 0 ? purpose : NULL,
                   members);
}

gint64
kineto_find_usual_group_size (const char *header)
{
  Span info = span_find ((Span){ header, header != NULL ? strlen (header) : 0 }, "distributedInfo");
  gint64 world = span_get_integer (span_find (info, "world_size"), 0);

  for (Member group = elements_of (info, "pg_config"); member_next (&group);) {
    gint64 size = span_get_integer (span_find (group.value, "pg_size"), world);

    if (size != 1 && size != world)
      return 0;
  }
  return world;
}
