/* SPDX-License-Identifier: Apache-2.0 */
/* The bandwidth of each link, and the shape of the messages. */
#include "findings.h"

#include <string.h>

#define N_LINKS 256
/* Under this size, latency and not bandwidth sets a message's time on any transport. */
#define SMALL_MESSAGE_BYTES (1 << 20)
#define ALIGNMENT_BYTES 512

typedef struct {
  gint64 peer;
  const char *transport;
  gint64 transfers, bytes, total;
  gint64 large_bytes, large_total; /* only large transfers show what a link can do */
  ProfpipeIntervals *large_times;
} Link;

static void
link_free (gpointer data)
{
  g_object_unref (((Link *) data)->large_times);
  g_free (data);
}

static guint
hash_link (gconstpointer data)
{
  const Link *link = data;

  return g_int64_hash (&link->peer) ^ g_str_hash (link->transport);
}

static int
compare_ends (const Link *first, const Link *second)
{
  int order = COMPARE (first->peer, second->peer);

  return order != 0 ? order : strcmp (first->transport, second->transport);
}

static gboolean
links_equal (gconstpointer a, gconstpointer b)
{
  return compare_ends (a, b) == 0;
}

static int
compare_links (gconstpointer a, gconstpointer b)
{
  const Link *first = *(Link *const *) a, *second = *(Link *const *) b;
  int order = COMPARE (second->total, first->total);

  return order != 0 ? order : compare_ends (first, second);
}

static void
add_transfer (Link *link, ProfpipeEvent transfer, gint64 bytes)
{
  link->transfers++;
  link->bytes = add_capped (link->bytes, bytes);
  link->total = add_capped (link->total, profpipe_event_get_duration (transfer));
  if (bytes < SMALL_MESSAGE_BYTES)
    return;
  link->large_bytes = add_capped (link->large_bytes, bytes);
  link->large_total = add_capped (link->large_total, profpipe_event_get_duration (transfer));
  profpipe_intervals_add (link->large_times, profpipe_event_get_start (transfer),
                          profpipe_event_get_end (transfer));
}

static GPtrArray *
collect_links (const Analysis *self, gint64 *misaligned)
{
  g_autoptr (GHashTable) set = g_hash_table_new (hash_link, links_equal);
  GPtrArray *links = g_ptr_array_new_with_free_func (link_free);

  for (Transfer transfer = { 0 }; device_next_transfer (self->device, self->timeline, &transfer);) {
    Link key = { .peer = transfer.peer, .transport = transfer.transport };
    gint64 bytes = transfer.bytes;
    Link *link = g_hash_table_lookup (set, &key);

    if (link == NULL) {
      key.large_times = profpipe_intervals_new ();
      link = g_memdup2 (&key, sizeof key);
      g_ptr_array_add (links, link);
      g_hash_table_add (set, link);
    }
    add_transfer (link, transfer.event, bytes);
    *misaligned += bytes > ALIGNMENT_BYTES && bytes % ALIGNMENT_BYTES != 0;
  }
  g_ptr_array_sort (links, compare_links);
  g_ptr_array_set_size (links, (int) MIN (links->len, N_LINKS));
  return links;
}

static double
get_speed (const Link *link)
{
  return link->large_total > 0 ? (double) link->large_bytes / (double) link->large_total : 0;
}

static int
compare_speeds (gconstpointer a, gconstpointer b)
{
  return COMPARE (*(const double *) a, *(const double *) b);
}

/* The median of the other links of its transport; 0 if fewer than two can be compared. */
static double
find_usual_speed (GPtrArray *links, const Link *link)
{
  g_autoptr (GArray) speeds = g_array_new (FALSE, FALSE, sizeof (double));

  for (guint i = 0; i < links->len; i++) {
    const Link *other = links->pdata[i];
    double speed = get_speed (other);

    if (other != link && speed > 0 && g_str_equal (other->transport, link->transport))
      g_array_append_val (speeds, speed);
  }
  g_array_sort (speeds, compare_speeds);
  return speeds->len >= 2 ? g_array_index (speeds, double, (speeds->len - 1) / 2) : 0;
}

static void
judge_link (Analysis *self, GPtrArray *links, const Link *link)
{
  double speed = get_speed (link), usual = find_usual_speed (links, link);

  if (speed == 0 || speed >= usual / 2)
    return;

  g_autoptr (ProfpipeIntervals) claim = NULL;
  Loss loss = loss_claim_exposed (self, link->large_times, 0.02, &claim);
  if (loss.total == 0)
    return;
  /* At the usual speed the transfers would still take some of that time. */
  loss.total -= (gint64) ((double) loss.total * speed / usual);

  g_autofree char *subject =
      g_strdup_printf ("A slow link to rank %" G_GINT64_FORMAT " holds the device up", link->peer);
  ProfpipeFinding *finding =
      finding_add (self, "slow-link", &loss, subject,
                   "This link is less than half as fast as the others of its kind. Check its "
                   "cable, port and error counters, and whether other traffic shares it.");
  profpipe_finding_set_integer (finding, "rank", link->peer);
  profpipe_finding_set_text (finding, "transport", link->transport);
  profpipe_finding_set_real (finding, "gigabytes_per_second", speed);
  profpipe_finding_set_real (finding, "usual_gigabytes_per_second", usual);
}

static void
describe_link (const Link *link, JsonObject *item)
{
  json_object_set_int_member (item, "peer", link->peer);
  json_object_set_string_member (item, "transport", link->transport);
  json_object_set_int_member (item, "transfers", link->transfers);
  json_object_set_int_member (item, "bytes", link->bytes);
  json_object_set_int_member (item, "total_ns", link->total);
  member_set_ratio (item, "gigabytes_per_second", (double) link->bytes, (double) link->total);
}

typedef struct {
  gint64 count, n_small;
  ProfpipeIntervals *small_times;
} Messages;

static void
collect_messages (const Device *device, Messages *messages)
{
  for (guint i = 0; i < device->n_work; i++) {
    ProfpipeEvent work = device->work[i];
    gint64 bytes = 0;

    if (profpipe_event_get_role (work) != PROFPIPE_ROLE_COMMUNICATION ||
        !profpipe_event_get_field (work, PROFPIPE_FIELD_BYTES, &bytes) || bytes <= 0)
      continue;
    messages->count++;
    if (bytes < SMALL_MESSAGE_BYTES) {
      messages->n_small++;
      /* A small collective that lasts long is waiting on a peer, which no merging cures. */
      if (profpipe_event_get_duration (work) < MILLISECOND)
        profpipe_intervals_add (messages->small_times, profpipe_event_get_start (work),
                                profpipe_event_get_end (work));
    }
  }
}

static void
judge_messages (Analysis *self, const Messages *messages)
{
  if (messages->n_small * 5 <= messages->count || messages->n_small < 10 * self->rounds.count)
    return;

  g_autoptr (ProfpipeIntervals) claim = NULL;
  Loss loss = loss_claim_exposed (self, messages->small_times, 0.05, &claim);
  if (loss.total == 0)
    return;

  ProfpipeFinding *finding =
      finding_add (self, "small-messages", &loss, "Small collectives hold the device up",
                   "Each collective under 1 MiB pays the full latency for little data. Merge them: "
                   "raise the size of the gradient buckets, or flatten small tensors into one.");
  profpipe_finding_set_integer (finding, "messages", messages->count);
  profpipe_finding_set_integer (finding, "small_messages", messages->n_small);
}

void
analyse_links (Analysis *self)
{
  if (!analysis_needs_device (self, "links"))
    return;

  gint64 misaligned = 0;
  g_autoptr (GPtrArray) links = collect_links (self, &misaligned);
  g_autoptr (ProfpipeIntervals) small_times = profpipe_intervals_new ();
  Messages messages = { .small_times = small_times };

  collect_messages (self->device, &messages);
  if (links->len == 0 && messages.count == 0) {
    analysis_skip (self, "links", "the capture records no sizes of transfers or collectives");
    return;
  }

  JsonObject *object = member_add_object (self->members, "links");
  JsonArray *top = member_add_array (object, "top");
  for (guint i = 0; i < links->len; i++) {
    describe_link (links->pdata[i], member_append_object (top));
    judge_link (self, links, links->pdata[i]);
  }
  json_object_set_int_member (object, "messages", messages.count);
  json_object_set_int_member (object, "small_messages", messages.n_small);
  json_object_set_int_member (object, "misaligned_transfers", misaligned);
  judge_messages (self, &messages);
}
