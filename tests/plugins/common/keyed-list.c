/* SPDX-License-Identifier: Apache-2.0 */
#include "keyed-list.h"

#define N_KEYS 3000

typedef struct {
  guint key, number;
  gint64 total;
} Item;

/* Many keys share a hash. */
static guint
hash_item (gconstpointer item)
{
  return ((const Item *) item)->key / 3;
}

static gboolean
is_same_item (gconstpointer a, gconstpointer b)
{
  return ((const Item *) a)->key == ((const Item *) b)->key;
}

static void
check_order (const KeyedList *list)
{
  for (guint32 i = 1; i < list->length; i++) {
    const Item *before = list->items[i - 1], *item = list->items[i];

    g_assert_cmpint (before->total, >=, item->total);
    g_assert_true (before->total > item->total || before->number < item->number);
  }
}

static void
test_against_an_array (void)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (7);
  g_auto (KeyedList) list = keyed_list_make (hash_item, is_same_item);
  g_autofree Item **known = g_new0 (Item *, N_KEYS);
  guint count = 0;

  for (guint i = 0; i < N_KEYS; i++) {
    Item key = { (guint) g_rand_int_range (dice, 0, N_KEYS), count, 0 };

    g_assert_true (keyed_list_find (&list, &key) == known[key.key]);
    Item *item = keyed_list_obtain (&list, &key, sizeof key);
    if (known[key.key] == NULL)
      g_assert_true (list.items[count++] == (known[key.key] = item));
    g_assert_true (item == known[key.key]);
    item->total += g_rand_int_range (dice, -3, 4);
  }
  g_assert_cmpuint (list.length, ==, count);
  keyed_list_sort (&list, offsetof (Item, total));
  check_order (&list);
  for (guint i = 0; i < N_KEYS; i++)
    g_assert_true (keyed_list_find (&list, &(Item){ .key = i }) == known[i]);
}

static void
test_by_address (void)
{
  g_auto (KeyedList) list = keyed_list_make_by_address ();
  static const char texts[] = "same\0same";
  const char *keys[] = { texts, texts + sizeof "same", NULL, texts, NULL };

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    keyed_list_obtain (&list, (gconstpointer) &keys[i], sizeof *keys);
  g_assert_cmpuint (list.length, ==, 3);
}

static void
test_by_texts (void)
{
  g_auto (KeyedList) list = keyed_list_make_by_texts ();
  g_autofree char *copy = g_strdup ("a");
  const char *keys[][2] = {
    { "a", "b" }, { "b", "a" }, { "ab", "" }, { copy, "b" }, { "ab", NULL }
  };

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    keyed_list_obtain (&list, (gconstpointer) keys[i], sizeof *keys);
  g_assert_cmpuint (list.length, ==, 3);
}

static void
test_within_the_storage (void)
{
  gsize before = profpipe_storage_get_size ();
  KeyedList list = keyed_list_make (hash_item, is_same_item);

  for (guint i = 0; i < N_KEYS; i++)
    keyed_list_obtain (&list, &(Item){ .key = i }, sizeof (Item));
  g_assert_cmpuint (profpipe_storage_get_size () - before, >=, N_KEYS * sizeof (Item));
  keyed_list_clear (&list);
  g_assert_cmpuint (profpipe_storage_get_size (), ==, before);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/keyed-list/against-an-array", test_against_an_array);
  g_test_add_func ("/keyed-list/by-address", test_by_address);
  g_test_add_func ("/keyed-list/by-texts", test_by_texts);
  g_test_add_func ("/keyed-list/within-the-storage", test_within_the_storage);
  return g_test_run ();
}
