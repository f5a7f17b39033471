/* SPDX-License-Identifier: Apache-2.0 */
#include "tally.h"

#include "members.h"

#include <string.h>

#define N_RECENT 1024

typedef struct {
  const char *name, *detail;
  TallyEntry *entry;
} Recent;

struct _Tally {
  GHashTable *set;
  GPtrArray *entries;
  Recent recent[N_RECENT]; /* by address: names are interned, and can be kilobytes long */
};

static guint
hash_entry (gconstpointer data)
{
  const TallyEntry *entry = data;

  return g_str_hash (entry->name) * 31 + g_str_hash (entry->detail);
}

static int
compare_names (const TallyEntry *first, const TallyEntry *second)
{
  int order = strcmp (first->name, second->name);

  return order != 0 ? order : strcmp (first->detail, second->detail);
}

static gboolean
entries_equal (gconstpointer a, gconstpointer b)
{
  return compare_names (a, b) == 0;
}

Tally *
tally_new (void)
{
  Tally *self = g_new0 (Tally, 1);

  self->set = g_hash_table_new (hash_entry, entries_equal);
  self->entries = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
tally_free (Tally *self)
{
  g_hash_table_unref (self->set);
  g_ptr_array_unref (self->entries);
  g_free (self);
}

static TallyEntry *
find_entry (Tally *self, const char *name, const char *detail)
{
  TallyEntry key = { .name = name, .detail = detail, .least = G_MAXINT64 };
  TallyEntry *entry = g_hash_table_lookup (self->set, &key);

  if (entry == NULL) {
    entry = g_memdup2 (&key, sizeof key);
    g_hash_table_add (self->set, entry);
    g_ptr_array_add (self->entries, entry);
  }
  return entry;
}

TallyEntry *
tally_add (Tally *self, const char *name, const char *detail, gint64 amount)
{
  name = name != NULL ? name : "";
  detail = detail != NULL ? detail : "";

  Recent *recent = &self->recent[((guintptr) name + (guintptr) detail) % N_RECENT];
  TallyEntry *entry = recent->entry;

  if (entry == NULL || recent->name != name || recent->detail != detail) {
    entry = find_entry (self, name, detail);
    *recent = (Recent){ name, detail, entry };
  }

  entry->count++;
  entry->total = add_capped (entry->total, amount);
  entry->least = MIN (entry->least, amount);
  entry->greatest = MAX (entry->greatest, amount);
  return entry;
}

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  const TallyEntry *first = *(TallyEntry *const *) a, *second = *(TallyEntry *const *) b;
  int order = COMPARE (second->total, first->total);

  return order != 0 ? order : compare_names (first, second);
}

GPtrArray *
tally_sort (Tally *self)
{
  g_ptr_array_sort (self->entries, compare_totals);
  return self->entries;
}

void
tally_describe (Tally *self, JsonObject *object, guint n_top)
{
  GPtrArray *entries = tally_sort (self);
  JsonArray *top = member_add_array (object, "top");
  JsonObject *rest = member_add_object (object, "rest");
  gint64 calls = 0, total = 0;

  n_top = MIN (n_top, entries->len);
  for (guint i = 0; i < n_top; i++) {
    const TallyEntry *entry = entries->pdata[i];
    JsonObject *item = member_append_object (top);

    json_object_set_string_member (item, "name", "");
    member_set_text (item, "name", entry->name);
    member_set_text (item, "role", entry->detail);
    json_object_set_int_member (item, "calls", entry->count);
    json_object_set_int_member (item, "total_ns", entry->total);
    json_object_set_int_member (item, "min_ns", entry->least);
    json_object_set_int_member (item, "max_ns", entry->greatest);
  }
  for (guint i = n_top; i < entries->len; i++) {
    const TallyEntry *entry = entries->pdata[i];

    calls += entry->count;
    total = add_capped (total, entry->total);
  }
  json_object_set_int_member (rest, "names", entries->len - n_top);
  json_object_set_int_member (rest, "calls", calls);
  json_object_set_int_member (rest, "total_ns", total);
}
