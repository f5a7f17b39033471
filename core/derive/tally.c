/* SPDX-License-Identifier: Apache-2.0 */
#include "model/timeline-private.h"

#include <math.h>
#include <string.h>

#define N_RECENT 1021

typedef struct {
  const char *name, *detail;
  gint64 count, total, least, greatest;
  double mean, squares; /* Welford's method: a plain sum of squares overflows after 4.29 s */
} Entry;

typedef struct {
  const char *name, *detail;
  Entry *entry;
} Recent;

struct _ProfpipeTally {
  GObject parent_instance;

  GHashTable *set;
  GPtrArray *entries;
  GStringChunk *texts;
  gboolean unsorted;
  Recent recent[N_RECENT]; /* by address, as names can be kilobytes long */
};

static guint
hash_entry (gconstpointer data)
{
  const Entry *entry = data;

  return g_str_hash (entry->name) * 31 + g_str_hash (entry->detail);
}

static int
compare_names (const Entry *first, const Entry *second)
{
  int order = strcmp (first->name, second->name);

  return order != 0 ? order : strcmp (first->detail, second->detail);
}

static gboolean
entries_equal (gconstpointer a, gconstpointer b)
{
  return compare_names (a, b) == 0;
}

G_DEFINE_FINAL_TYPE (ProfpipeTally, profpipe_tally, G_TYPE_OBJECT)

static void
profpipe_tally_finalize (GObject *object)
{
  ProfpipeTally *self = PROFPIPE_TALLY (object);

  g_hash_table_unref (self->set);
  g_ptr_array_unref (self->entries);
  g_string_chunk_free (self->texts);
  G_OBJECT_CLASS (profpipe_tally_parent_class)->finalize (object);
}

static void
profpipe_tally_class_init (ProfpipeTallyClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_tally_finalize;
}

static void
profpipe_tally_init (ProfpipeTally *self)
{
  self->set = g_hash_table_new (hash_entry, entries_equal);
  self->entries = g_ptr_array_new_with_free_func (g_free);
  self->texts = g_string_chunk_new (4096);
}

ProfpipeTally *
profpipe_tally_new (void)
{
  return g_object_new (PROFPIPE_TYPE_TALLY, NULL);
}

static Entry *
find_entry (ProfpipeTally *self, const char *name, const char *detail, gboolean copy)
{
  Entry key = { .name = name != NULL ? name : "",
                .detail = detail != NULL ? detail : "",
                .least = G_MAXINT64,
                .greatest = G_MININT64 };
  Entry *entry = g_hash_table_lookup (self->set, &key);

  if (entry != NULL)
    return entry;
  if (copy) {
    key.name = g_string_chunk_insert (self->texts, key.name);
    key.detail = g_string_chunk_insert (self->texts, key.detail);
  }
  entry = g_memdup2 (&key, sizeof key);
  g_hash_table_add (self->set, entry);
  g_ptr_array_add (self->entries, entry);
  return entry;
}

static void
add_amount (ProfpipeTally *self, Entry *entry, gint64 amount)
{
  double deviation = (double) amount - entry->mean;

  self->unsorted = TRUE;
  entry->count++;
  if (__builtin_add_overflow (entry->total, amount, &entry->total))
    entry->total = amount > 0 ? G_MAXINT64 : G_MININT64;
  entry->least = MIN (entry->least, amount);
  entry->greatest = MAX (entry->greatest, amount);
  entry->mean += deviation / (double) entry->count;
  entry->squares += deviation * ((double) amount - entry->mean);
}

void
profpipe_tally_add (ProfpipeTally *self, const char *name, const char *detail, gint64 amount)
{
  g_return_if_fail (PROFPIPE_IS_TALLY (self));

  add_amount (self, find_entry (self, name, detail, TRUE), amount);
}

void
profpipe_tally_add_interned (ProfpipeTally *self, const char *name, const char *detail,
                             gint64 amount)
{
  g_return_if_fail (self != NULL);

  Recent *recent = &self->recent[((guintptr) name + (guintptr) detail) % N_RECENT];
  Entry *entry = recent->entry;

  if (entry == NULL || recent->name != name || recent->detail != detail) {
    entry = find_entry (self, name, detail, FALSE);
    *recent = (Recent){ name, detail, entry };
  }
  add_amount (self, entry, amount);
}

guint32
profpipe_tally_get_length (ProfpipeTally *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->entries->len;
}

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  const Entry *first = *(Entry *const *) a, *second = *(Entry *const *) b;
  int order = PROFPIPE_COMPARE (second->total, first->total);

  return order != 0 ? order : compare_names (first, second);
}

static const Entry *
get_entry (ProfpipeTally *self, guint32 position)
{
  if (self->unsorted) {
    g_ptr_array_sort (self->entries, compare_totals);
    self->unsorted = FALSE;
  }
  return self->entries->pdata[position];
}

gint64
profpipe_tally_get (ProfpipeTally *self, guint32 position, const char **name, const char **detail,
                    gint64 *count)
{
  g_return_val_if_fail (self != NULL && position < self->entries->len, 0);

  const Entry *entry = get_entry (self, position);
  if (name != NULL)
    *name = entry->name;
  if (detail != NULL)
    *detail = entry->detail;
  if (count != NULL)
    *count = entry->count;
  return entry->total;
}

double
profpipe_tally_get_spread (ProfpipeTally *self, guint32 position, gint64 *least, gint64 *greatest)
{
  g_return_val_if_fail (self != NULL && position < self->entries->len, 0);

  const Entry *entry = get_entry (self, position);
  if (least != NULL)
    *least = entry->least;
  if (greatest != NULL)
    *greatest = entry->greatest;
  return entry->count > 1 ? sqrt (entry->squares / (double) (entry->count - 1)) : 0;
}
