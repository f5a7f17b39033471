/* SPDX-License-Identifier: Apache-2.0 */
/* A tally in summary.json. */
#include "tally.h"

#include "members.h"

static void
describe_entry (ProfpipeTally *self, guint32 position, JsonObject *item)
{
  const char *name = NULL, *role = NULL;
  gint64 calls = 0, least = 0, greatest = 0;
  gint64 total = profpipe_tally_get (self, position, &name, &role, &calls);

  profpipe_tally_get_spread (self, position, &least, &greatest);
  json_object_set_string_member (item, "name", name);
  member_set_text (item, "role", role);
  json_object_set_int_member (item, "calls", calls);
  json_object_set_int_member (item, "total_ns", total);
  json_object_set_int_member (item, "min_ns", least);
  json_object_set_int_member (item, "max_ns", greatest);
}

void
tally_describe (ProfpipeTally *self, JsonObject *object, guint n_top)
{
  guint32 length = profpipe_tally_get_length (self);
  JsonArray *top = member_add_array (object, "top");
  JsonObject *rest = member_add_object (object, "rest");
  gint64 calls = 0, total = 0;

  n_top = MIN (n_top, length);
  for (guint32 i = 0; i < n_top; i++)
    describe_entry (self, i, member_append_object (top));
  for (guint32 i = n_top; i < length; i++) {
    gint64 count = 0;

    total = add_capped (total, profpipe_tally_get (self, i, NULL, NULL, &count));
    calls += count;
  }
  json_object_set_int_member (rest, "names", length - n_top);
  json_object_set_int_member (rest, "calls", calls);
  json_object_set_int_member (rest, "total_ns", total);
}
