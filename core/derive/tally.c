/* SPDX-License-Identifier: Apache-2.0 */
#include "model/storage-private.h"
#include "model/strings-private.h"
#include "model/timeline-private.h"

#include <math.h>
#include <string.h>

#define N_RECENT 1021

typedef struct {
  const char *name, *detail;
  gint64 count, total, least, greatest;
  double mean, squares; /* Welford's method: a plain sum of squares overflows after 4.29 s */
  guint32 hash;
} Entry;

typedef struct {
  const char *name, *detail;
  guint32 entry; /* its place plus 1, or 0 */
} Recent;

struct _ProfpipeTally {
  GObject parent_instance;

  Entry *entries;
  guint32 *order; /* of their places, by total */
  guint32 length;
  guint32 *slots; /* open addressing; a place plus 1, or 0 */
  gsize mask;
  ProfpipeArena texts;
  gboolean unsorted;
  Recent recent[N_RECENT]; /* by address, as names can be kilobytes long */
};

static int
compare_names (const Entry *first, const Entry *second)
{
  int order = strcmp (first->name, second->name);

  return order != 0 ? order : strcmp (first->detail, second->detail);
}

G_DEFINE_FINAL_TYPE (ProfpipeTally, profpipe_tally, G_TYPE_OBJECT)

static void
profpipe_tally_finalize (GObject *object)
{
  ProfpipeTally *self = PROFPIPE_TALLY (object);

  profpipe_storage_free (self->entries);
  profpipe_storage_free (self->order);
  profpipe_storage_free (self->slots);
  profpipe_arena_clear (&self->texts);
  G_OBJECT_CLASS (profpipe_tally_parent_class)->finalize (object);
}

static void
profpipe_tally_class_init (ProfpipeTallyClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_tally_finalize;
}

static void
resize (ProfpipeTally *self, gsize n_slots)
{
  profpipe_storage_free (self->slots);
  self->slots = profpipe_storage_new (guint32, n_slots);
  self->mask = n_slots - 1;
  for (guint32 place = 0; place < self->length; place++) {
    gsize at = self->entries[place].hash & self->mask;

    while (self->slots[at] != 0)
      at = (at + 1) & self->mask;
    self->slots[at] = place + 1;
  }
}

static void
profpipe_tally_init (ProfpipeTally *self)
{
  resize (self, 16);
}

ProfpipeTally *
profpipe_tally_new (void)
{
  return g_object_new (PROFPIPE_TYPE_TALLY, NULL);
}

/* Returns the entry's place. */
static guint32
find_entry (ProfpipeTally *self, const char *name, const char *detail, gboolean copy)
{
  Entry key = { .name = name != NULL ? name : "",
                .detail = detail != NULL ? detail : "",
                .least = G_MAXINT64,
                .greatest = G_MININT64 };
  gsize name_length = strlen (key.name), detail_length = strlen (key.detail);

  key.hash = profpipe_hash_text (key.name, name_length) * 31 +
             profpipe_hash_text (key.detail, detail_length);
  gsize at = key.hash & self->mask;
  for (; self->slots[at] != 0; at = (at + 1) & self->mask) {
    const Entry *entry = &self->entries[self->slots[at] - 1];

    if (entry->hash == key.hash && compare_names (entry, &key) == 0)
      return self->slots[at] - 1;
  }
  if (copy) {
    key.name = profpipe_arena_copy (&self->texts, key.name, name_length);
    key.detail = profpipe_arena_copy (&self->texts, key.detail, detail_length);
  }
  profpipe_storage_append (self->entries, self->length, key);
  self->slots[at] = self->length;
  if (self->length > self->mask / 2)
    resize (self, 2 * (self->mask + 1));
  return self->length - 1;
}

static void
add_amount (ProfpipeTally *self, guint32 place, gint64 amount)
{
  Entry *entry = &self->entries[place];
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

  Recent *recent =
      &self->recent[(((guintptr) name + (guintptr) detail) * 0x9e3779b97f4a7c15U >> 32) % N_RECENT];

  if (recent->entry == 0 || recent->name != name || recent->detail != detail)
    *recent = (Recent){ name, detail, find_entry (self, name, detail, FALSE) + 1 };
  add_amount (self, recent->entry - 1, amount);
}

guint32
profpipe_tally_get_length (ProfpipeTally *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->length;
}

static int
compare_totals (gconstpointer a, gconstpointer b, gpointer data)
{
  const Entry *entries = data;
  const Entry *first = &entries[*(const guint32 *) a], *second = &entries[*(const guint32 *) b];
  int order = PROFPIPE_COMPARE (second->total, first->total);

  return order != 0 ? order : compare_names (first, second);
}

static const Entry *
get_entry (ProfpipeTally *self, guint32 position)
{
  if (self->unsorted) {
    self->order = profpipe_storage_reserve (self->order, self->length, sizeof *self->order);
    for (guint32 place = 0; place < self->length; place++)
      self->order[place] = place;
    g_qsort_with_data (self->order, (int) self->length, sizeof *self->order, compare_totals,
                       self->entries);
    self->unsorted = FALSE;
  }
  return &self->entries[self->order[position]];
}

gint64
profpipe_tally_get (ProfpipeTally *self, guint32 position, const char **name, const char **detail,
                    gint64 *count)
{
  g_return_val_if_fail (self != NULL && position < self->length, 0);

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
  g_return_val_if_fail (self != NULL && position < self->length, 0);

  const Entry *entry = get_entry (self, position);
  if (least != NULL)
    *least = entry->least;
  if (greatest != NULL)
    *greatest = entry->greatest;
  return entry->count > 1 ? sqrt (entry->squares / (double) (entry->count - 1)) : 0;
}
