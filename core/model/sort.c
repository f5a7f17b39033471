/* SPDX-License-Identifier: Apache-2.0 */
#include <profpipe/profpipe.h>

#include <string.h>

typedef struct __attribute__ ((packed)) {
  gint64 key;
  guint32 row;
} Item;

static void
insertion_sort (Item *items, gsize n_items)
{
  for (gsize i = 1; i < n_items; i++) {
    Item item = items[i];
    gsize at = i;
    for (; at > 0 && items[at - 1].key > item.key; at--)
      items[at] = items[at - 1];
    items[at] = item;
  }
}

/* Merges two sorted neighbours. Only the part in which they overlap is moved. */
static void
merge (Item *items, gsize middle, gsize end, Item **room)
{
  gsize to = middle;

  while (to > 0 && items[to - 1].key > items[middle].key)
    to--;

  gsize n_left = middle - to;
  Item *spare = *room = profpipe_storage_reserve (*room, n_left, sizeof *spare);
  memcpy (spare, items + to, n_left * sizeof *items);
  for (gsize left = 0, right = middle; left < n_left; to++)
    items[to] = right < end && items[right].key < spare[left].key ? items[right++] : spare[left++];
}

/* Ids that count up have a narrow range, in which each key's place can be counted out. */
static gboolean
sort_narrow_keys (guint32 *rows, gsize n_rows, const gint64 *keys)
{
  gint64 least = G_MAXINT64;
  gint64 most = G_MININT64;

  for (gsize i = 0; i < n_rows; i++) {
    least = MIN (least, keys[rows[i]]);
    most = MAX (most, keys[rows[i]]);
    if ((guint64) most - (guint64) least > 4 * (guint64) n_rows)
      return FALSE;
  }

  guint64 range = (guint64) most - (guint64) least;
  profpipe_autostorage guint32 *places = profpipe_storage_new (guint32, range + 2);
  profpipe_autostorage guint32 *unsorted = profpipe_storage_new (guint32, n_rows);
  memcpy (unsorted, rows, n_rows * sizeof *rows);
  for (gsize i = 0; i < n_rows; i++)
    places[keys[rows[i]] - least + 1]++;
  for (gsize key = 0; key < range; key++)
    places[key + 1] += places[key];
  for (gsize i = 0; i < n_rows; i++)
    rows[places[keys[unsorted[i]] - least]++] = unsorted[i];
  return TRUE;
}

void
profpipe_sort_rows (guint32 *rows, gsize n_rows, const gint64 *keys)
{
  const gsize run = 16;
  gsize sorted = 1;

  while (sorted < n_rows && keys[rows[sorted - 1]] <= keys[rows[sorted]])
    sorted++;
  if (sorted >= n_rows || sort_narrow_keys (rows, n_rows, keys))
    return;

  profpipe_autostorage Item *items = profpipe_storage_new (Item, n_rows);
  profpipe_autostorage Item *spare = NULL;
  for (gsize i = 0; i < n_rows; i++)
    items[i] = (Item){ keys[rows[i]], rows[i] };
  for (gsize at = 0; at < n_rows; at += run)
    insertion_sort (items + at, MIN (run, n_rows - at));
  for (gsize width = run; width < n_rows; width *= 2)
    for (gsize at = 0; at + width < n_rows; at += 2 * width)
      merge (items + at, width, MIN (2 * width, n_rows - at), &spare);
  for (gsize i = 0; i < n_rows; i++)
    rows[i] = items[i].row;
}
