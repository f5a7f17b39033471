/* SPDX-License-Identifier: Apache-2.0 */
/* The links between the ranks, and the rank at the end of the slow ones. */
#include "collectives.h"

#define N_LISTED 1024
/* Of the usual speed of its transport, and of its rank's time. */
#define SLOW_SPEED 0.7
#define LEAST_SHARE 0.02

static int
compare_ends (gconstpointer a, gconstpointer b)
{
  const Link *first = a, *second = b;
  int order = COMPARE (first->source, second->source);

  if (order == 0)
    order = COMPARE (first->destination, second->destination);
  return order != 0 ? order : strcmp (first->transport, second->transport);
}

static void
merge_equal_ends (GArray *links)
{
  Link *all = (Link *) links->data;
  guint kept = 0;

  g_array_sort (links, compare_ends);
  for (guint i = 0; i < links->len; i++) {
    if (kept == 0 || compare_ends (&all[kept - 1], &all[i]) != 0) {
      all[kept++] = all[i];
      continue;
    }

    Link *last = &all[kept - 1];
    last->bytes = add_capped (last->bytes, all[i].bytes);
    last->total = add_capped (last->total, all[i].total);
    last->large_bytes = add_capped (last->large_bytes, all[i].large_bytes);
    last->large_total = add_capped (last->large_total, all[i].large_total);
  }
  g_array_set_size (links, kept);
}

void
cluster_join_links (ProfpipeCluster *self)
{
  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];

    for (guint j = 0; j < rank->links->len; j++) {
      Link link = g_array_index (rank->links, Link, j);

      link.source = rank->number;
      link.destination = cluster_find_member (self, rank, link.group, link.destination);
      g_array_append_val (self->links, link);
    }
  }
  merge_equal_ends (self->links);
}

double
link_get_speed (const Link *self)
{
  if (self->large_total > 0)
    return (double) self->large_bytes / (double) self->large_total;
  return self->total > 0 ? (double) self->bytes / (double) self->total : 0;
}

static int
compare_speeds (gconstpointer a, gconstpointer b)
{
  return COMPARE (link_get_speed (*(Link *const *) a), link_get_speed (*(Link *const *) b));
}

static GPtrArray *
sort_by_speed (const ProfpipeCluster *self)
{
  GPtrArray *links = g_ptr_array_sized_new (self->links->len);

  for (guint i = 0; i < self->links->len; i++)
    g_ptr_array_add (links, &g_array_index (self->links, Link, i));
  g_ptr_array_sort (links, compare_speeds);
  return links;
}

void
cluster_describe_links (const ProfpipeCluster *self, JsonObject *members)
{
  g_autoptr (GPtrArray) links = sort_by_speed (self);
  JsonArray *array = links->len > 0 ? member_add_array (members, "slowest_links") : NULL;

  for (guint i = 0; i < MIN (links->len, N_LISTED); i++) {
    const Link *link = links->pdata[i];
    JsonObject *entry = member_append_object (array);

    json_object_set_int_member (entry, "src", link->source);
    if (link->destination != NO_RANK)
      json_object_set_int_member (entry, "dst", link->destination);
    member_set_text (entry, "transport", link->transport);
    json_object_set_int_member (entry, "bytes", link->bytes);
    json_object_set_int_member (entry, "total_ns", link->total);
    member_set_ratio (entry, "gigabytes_per_second", link_get_speed (link), 1);
  }
}

/* From each transport to its links with large transfers, by speed. */
static GHashTable *
sort_by_transport (const ProfpipeCluster *self)
{
  g_autoptr (GPtrArray) links = sort_by_speed (self);
  GHashTable *transports =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < links->len; i++) {
    Link *link = links->pdata[i];

    if (link->large_total == 0)
      continue;
    if (!g_hash_table_contains (transports, link->transport))
      g_hash_table_insert (transports, (gpointer) link->transport, g_ptr_array_new ());
    g_ptr_array_add (g_hash_table_lookup (transports, link->transport), link);
  }
  return transports;
}

typedef struct {
  SlowLink worst;
  double lost; /* on all its links together */
} Account;

static void
charge (const ProfpipeCluster *self, GHashTable *accounts, gint64 number, SlowLink slow,
        double weight)
{
  slow.rank = cluster_find_rank (self, number);
  if (slow.rank == NULL)
    return;
  if (!g_hash_table_contains (accounts, slow.rank))
    g_hash_table_insert (accounts, (gpointer) slow.rank, g_new0 (Account, 1));

  Account *account = g_hash_table_lookup (accounts, slow.rank);
  account->lost += weight * (double) slow.loss;
  if (slow.loss > account->worst.loss)
    account->worst = slow;
}

/* Both ends of a slow link are charged, the sender a little more; so the rank that the slow links
 * have in common comes first. A rank's links work side by side, so only its worst one counts. */
SlowLink
cluster_find_slow_link (const ProfpipeCluster *self)
{
  g_autoptr (GHashTable) transports = sort_by_transport (self);
  g_autoptr (GHashTable) accounts = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  Account best = { 0 };

  for (guint i = 0; i < self->links->len; i++) {
    const Link *link = &g_array_index (self->links, Link, i);
    GPtrArray *alike =
        link->large_total > 0 ? g_hash_table_lookup (transports, link->transport) : NULL;
    double usual = alike != NULL ? link_get_speed (alike->pdata[alike->len / 2]) : 0;

    if (link_get_speed (link) >= SLOW_SPEED * usual)
      continue;

    SlowLink slow = { NULL, link, link->large_total - (gint64) ((double) link->large_bytes / usual),
                      usual };
    charge (self, accounts, link->source, slow, 1);
    charge (self, accounts, link->destination, slow, 0.9);
  }
  for (guint i = 0; i < self->ranks->len; i++) {
    const Account *account = g_hash_table_lookup (accounts, self->ranks->pdata[i]);

    if (account != NULL && account->lost > best.lost)
      best = *account;
  }
  if (best.worst.rank == NULL)
    return best.worst;

  /* What runs beside compute costs nothing. */
  const Rank *sender = cluster_find_rank (self, best.worst.link->source);
  best.worst.loss = MIN (best.worst.loss, sender->all.metrics[METRIC_WAITING]);
  return (double) best.worst.loss > LEAST_SHARE * (double) sender->all.duration ? best.worst
                                                                                : (SlowLink){ 0 };
}
