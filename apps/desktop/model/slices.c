/* SPDX-License-Identifier: Apache-2.0 */
#include "slices.h"

static gboolean
is_same_device (const ProfpipeStore *store, const ProfpipeStoreLane *a, const ProfpipeStoreLane *b)
{
  return a->device == b->device && a->rank == b->rank &&
         g_str_equal (store->names + a->node, store->names + b->node);
}

GArray *
store_list_devices (const ProfpipeStore *store)
{
  GArray *devices = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint32 i = 0; i < store->n_lanes; i++) {
    const ProfpipeStoreLane *lane = &store->lanes[i];

    if (lane->device >= 0 &&
        g_hash_table_add (seen, g_strdup_printf ("%d %d %s", lane->device, lane->rank,
                                                 store->names + lane->node)))
      g_array_append_val (devices, i);
  }
  return devices;
}

gboolean
store_device_has_lane (const ProfpipeStore *store, guint32 device, guint32 lane)
{
  if (device == PROFPIPE_NONE)
    return TRUE;

  const ProfpipeStoreLane *own = &store->lanes[device], *other = &store->lanes[lane];
  const char *node = store->names + other->node;
  if (other->device >= 0)
    return is_same_device (store, own, other);
  return (other->rank < 0 || own->rank < 0 || other->rank == own->rank) &&
         (*node == '\0' || own->node == 0 || g_str_equal (node, store->names + own->node));
}

struct Effects {
  const ProfpipeStore *store;
  guint32 *firsts; /* by slice: where its work begins in `work` */
  guint32 *work;
};

#define MAX_ISSUERS 3

/* Fills in a piece of work's operator, its launch and the task that made that, and counts them. */
static guint
list_issuers (const ProfpipeStore *store, gsize number, guint32 issuers[MAX_ISSUERS])
{
  const ProfpipeStoreSlice *slice = &store->slices[number];
  guint32 task =
      slice->launch != PROFPIPE_NONE ? store->slices[slice->launch].cause : PROFPIPE_NONE;
  const guint32 all[MAX_ISSUERS] = { slice->cause, slice->launch, task };
  guint count = 0;

  for (guint i = 0; i < MAX_ISSUERS && slice_is_work (slice); i++)
    if (all[i] != PROFPIPE_NONE)
      issuers[count++] = all[i];
  return count;
}

Effects *
effects_new (const ProfpipeStore *store)
{
  Effects *self = g_new (Effects, 1);
  guint32 issuers[MAX_ISSUERS];

  *self = (Effects){ store, profpipe_storage_new (guint32, store->n_slices + 1), NULL };
  for (gsize i = 0; i < store->n_slices; i++)
    for (guint j = list_issuers (store, i, issuers); j-- > 0;)
      self->firsts[issuers[j]]++;
  for (gsize i = 0; i < store->n_slices; i++)
    self->firsts[i + 1] += self->firsts[i];
  self->work = profpipe_storage_new (guint32, (gsize) self->firsts[store->n_slices] + 1);
  for (gsize i = 0; i < store->n_slices; i++)
    for (guint j = list_issuers (store, i, issuers); j-- > 0;)
      self->work[--self->firsts[issuers[j]]] = (guint32) i;
  return self;
}

void
effects_free (Effects *self)
{
  profpipe_storage_free (self->firsts);
  profpipe_storage_free (self->work);
  g_free (self);
}

static int
compare_times (const ProfpipeStore *store, guint32 a, guint32 b)
{
  gint64 first = store->slices[a].start, second = store->slices[b].start;

  return first != second ? (first > second) - (first < second) : (a > b) - (a < b);
}

static int
compare_elements (gconstpointer a, gconstpointer b, gpointer store)
{
  return compare_times (store, *(const guint32 *) a, *(const guint32 *) b);
}

static void
add_work_within (const Effects *self, GArray *work, guint32 row, const ProfpipeStoreSlice *outer)
{
  const ProfpipeStore *store = self->store;
  guint32 end = store->rows[row].first_slice + store->rows[row].n_slices;

  for (guint32 i = profpipe_store_find_nearest (store, row, outer->start, G_MAXINT64);
       i < end && store->slices[i].start < outer->end; i++)
    if (store->slices[i].start >= outer->start && store->slices[i].end <= outer->end)
      g_array_append_vals (work, self->work + self->firsts[i],
                           self->firsts[i + 1] - self->firsts[i]);
}

GArray *
effects_list (const Effects *self, guint32 slice)
{
  const ProfpipeStore *store = self->store;
  GArray *work = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 own_row = profpipe_store_find_row (store, slice);
  const ProfpipeStoreLane *lane = &store->lanes[store->rows[own_row].lane];
  guint n_kept = 0;

  g_array_append_vals (work, self->work + self->firsts[slice],
                       self->firsts[slice + 1] - self->firsts[slice]);
  for (guint32 row = own_row + 1; row < lane->first_row + lane->n_rows; row++)
    add_work_within (self, work, row, &store->slices[slice]);
  g_array_sort_with_data (work, compare_elements, (gpointer) store);

  /* Work is met by each of its issuers. */
  guint32 *numbers = (guint32 *) work->data;
  for (guint i = 0; i < work->len; i++)
    if (n_kept == 0 || numbers[i] != numbers[n_kept - 1])
      numbers[n_kept++] = numbers[i];
  return g_array_set_size (work, n_kept);
}

char **
search_split (const char *query)
{
  g_autofree char *folded = g_utf8_casefold (query, -1);
  g_autoptr (GString) text = g_string_new (folded);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  g_string_replace (text, "…", " ", 0);
  g_string_replace (text, "\u00a0", " ", 0);

  g_auto (GStrv) parts = g_strsplit_set (text->str, " \t\r\n", -1);
  for (char **part = parts; *part != NULL; part++)
    if (**part != '\0')
      g_strv_builder_add (words, *part);
  return g_strv_builder_end (words);
}

static gboolean
has_words (const char *name, char **words)
{
  g_autofree char *folded =
      g_str_is_ascii (name) ? g_ascii_strdown (name, -1) : g_utf8_casefold (name, -1);

  for (char **word = words; *word != NULL; word++)
    if (strstr (folded, *word) == NULL)
      return FALSE;
  return TRUE;
}

/* A bit for each byte of the store's names, set where one begins that matches. */
static guint8 *
match_names (const ProfpipeStore *store, const char *query, char **words)
{
  g_autofree char *bare = g_strstrip (g_strdup (query));
  gsize length = strlen (bare);
  gboolean is_exact = length > 2 && bare[0] == '"' && bare[length - 1] == '"';
  guint8 *bits = g_malloc0 (store->names_size / 8 + 1);

  bare[length - is_exact] = '\0';
  for (gsize at = 0; at < store->names_size; at += strlen (store->names + at) + 1)
    if (is_exact ? g_str_equal (store->names + at, bare + 1) : has_words (store->names + at, words))
      bits[at / 8] |= 1 << (at % 8);
  return bits;
}

GArray *
search_find (const ProfpipeStore *store, guint32 device, const char *query)
{
  g_auto (GStrv) words = search_split (query);

  if (*words == NULL)
    return NULL;

  g_autofree guint8 *bits = match_names (store, query, words);
  GArray *matches = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (const ProfpipeStoreRow *row = store->rows; row < store->rows + store->n_rows; row++) {
    guint32 count = store_device_has_lane (store, device, row->lane) ? row->n_slices : 0;

    for (guint32 i = row->first_slice; i < row->first_slice + count; i++)
      if (bits[store->slices[i].name / 8] & (1 << (store->slices[i].name % 8)))
        g_array_append_val (matches, i);
  }
  return matches;
}

guint32
search_step (const ProfpipeStore *store, GArray *matches, guint32 slice, gboolean backwards)
{
  guint32 next = PROFPIPE_NONE, first = PROFPIPE_NONE;
  int sign = backwards ? -1 : 1;

  for (guint i = 0; i < matches->len; i++) {
    guint32 match = g_array_index (matches, guint32, i);

    if (first == PROFPIPE_NONE || sign * compare_times (store, match, first) < 0)
      first = match;
    if (slice != PROFPIPE_NONE && sign * compare_times (store, match, slice) > 0 &&
        (next == PROFPIPE_NONE || sign * compare_times (store, match, next) < 0))
      next = match;
  }
  return next != PROFPIPE_NONE ? next : first;
}

guint
search_count_to (const ProfpipeStore *store, GArray *matches, guint32 slice)
{
  gboolean found = FALSE;
  guint count = 0;

  for (guint i = 0; i < matches->len && slice != PROFPIPE_NONE; i++) {
    int order = compare_times (store, g_array_index (matches, guint32, i), slice);

    count += order <= 0;
    found |= order == 0;
  }
  return found ? count : 0;
}
