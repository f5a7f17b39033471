/* SPDX-License-Identifier: Apache-2.0 */
#include "verdicts.h"

JsonObject *
verdict_add_finding (GPtrArray *findings, const char *id, gint64 recoverable, double share,
                     const char *title, const char *advice)
{
  JsonObject *finding = json_object_new ();

  g_ptr_array_add (findings, finding);
  json_object_set_string_member (finding, "id", id);
  json_object_set_int_member (finding, "recoverable_ns", recoverable);
  member_set_ratio (finding, "share", share, 1);
  json_object_set_string_member (finding, "title", title);
  json_object_set_string_member (finding, "advice", advice);
  return member_add_object (finding, "evidence");
}

char *
verdict_format_loss (gint64 loss, double share)
{
  g_autofree char *duration = profpipe_format_duration (loss, 3);
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (digits, sizeof digits, share < 0.0995 ? "%.1f" : "%.0f", 100 * share);
  return g_strdup_printf ("%s (%s%% of the time)", duration, digits);
}

static int
compare_findings (gconstpointer a, gconstpointer b)
{
  return COMPARE (json_object_get_int_member (*(JsonObject *const *) b, "recoverable_ns"),
                  json_object_get_int_member (*(JsonObject *const *) a, "recoverable_ns"));
}

void
verdict_list_findings (JsonObject *members, GPtrArray *findings)
{
  JsonArray *array = json_object_get_array_member (members, "findings");

  g_ptr_array_sort (findings, compare_findings);
  for (guint i = 0; i < findings->len; i++)
    json_array_add_object_element (array, json_object_ref (findings->pdata[i]));
}

void
verdict_skip (JsonObject *members, const char *analysis, const char *reason)
{
  JsonObject *entry = member_append_object (json_object_get_array_member (members, "not_analysed"));

  json_object_set_string_member (entry, "analysis", analysis);
  json_object_set_string_member (entry, "reason", reason);
}
