/* SPDX-License-Identifier: Apache-2.0 */
/* How much communication is hidden, and which peer the exposed part waits for. */
#include "findings.h"

#define N_PEERS 64
/* A few blocking collectives take this long in any round, however little it computes. */
#define USUAL_EXPOSED (3 * MILLISECOND)
/* So a few short rounds show nothing, whatever part of them communication takes. */
#define LEAST_EXPOSED (10 * MILLISECOND)

typedef struct {
  gint64 rank, waits, total;
  ProfpipeIntervals *times;
} Peer;

static void
peer_free (gpointer data)
{
  g_object_unref (((Peer *) data)->times);
  g_free (data);
}

static int
compare_peers (gconstpointer a, gconstpointer b)
{
  const Peer *first = *(Peer *const *) a, *second = *(Peer *const *) b;
  int order = COMPARE (second->total, first->total);

  return order != 0 ? order : COMPARE (first->rank, second->rank);
}

/* Waits for one peer run side by side on several streams, so their union counts. */
static GPtrArray *
collect_peers (const Analysis *self)
{
  g_autoptr (GHashTable) by_rank = g_hash_table_new (g_int64_hash, g_int64_equal);
  GPtrArray *peers = g_ptr_array_new_with_free_func (peer_free);
  gint64 rank = 0;

  for (ProfpipeEvent wait = { 0 };
       device_next (self->device, self->timeline, ROLE (WAIT), &wait);) {
    if (profpipe_event_get_device (wait) < 0 ||
        !profpipe_event_get_field (wait, PROFPIPE_FIELD_PEER_RANK, &rank))
      continue;

    Peer *peer = g_hash_table_lookup (by_rank, &rank);
    if (peer == NULL) {
      peer = g_new (Peer, 1);
      *peer = (Peer){ .rank = rank, .times = profpipe_intervals_new () };
      g_ptr_array_add (peers, peer);
      g_hash_table_insert (by_rank, &peer->rank, peer);
    }
    peer->waits++;
    profpipe_intervals_add (peer->times, profpipe_event_get_start (wait),
                            profpipe_event_get_end (wait));
  }
  for (guint i = 0; i < peers->len; i++) {
    Peer *peer = peers->pdata[i];
    peer->total = intervals_total (peer->times);
  }
  g_ptr_array_sort (peers, compare_peers);
  return peers;
}

static void
judge_peer (Analysis *self, const Peer *peer, guint n_peers)
{
  g_autoptr (ProfpipeIntervals) claim = NULL;
  Loss loss = loss_claim_exposed (self, peer->times, 0.05, &claim);

  if (loss.total == 0)
    return;

  g_autofree char *subject =
      g_strdup_printf ("Collectives wait on rank %" G_GINT64_FORMAT, peer->rank);
  g_autofree char *advice = g_strdup_printf (
      "Profile rank %" G_GINT64_FORMAT " (as numbered in the collective's group) and look for slow "
      "kernels, a slow host or late input there. %s: analyse the captures of all ranks together to "
      "find where the delay begins.",
      peer->rank,
      n_peers == 1 ? "It is the only rank waited on, as on a ring, so it may just pass a delay on"
                   : "It may itself be waiting on another rank");
  ProfpipeFinding *finding = finding_add (self, "waits-on-rank", &loss, subject, advice);
  profpipe_finding_set_integer (finding, "rank", peer->rank);
  profpipe_finding_set_integer (finding, "wait_ns", peer->total);
  profpipe_finding_set_integer (finding, "peers", n_peers);
}

void
analyse_waits (Analysis *self)
{
  if (!analysis_needs_device (self, "waits"))
    return;

  g_autoptr (GPtrArray) peers = collect_peers (self);
  if (peers->len == 0) {
    analysis_skip (self, "waits", "the capture records no waits for a peer rank");
    return;
  }

  JsonArray *array = member_add_array (self->members, "waits");
  for (guint i = 0; i < MIN (peers->len, N_PEERS); i++) {
    const Peer *peer = peers->pdata[i];
    JsonObject *item = member_append_object (array);
    g_autoptr (ProfpipeIntervals) exposed =
        profpipe_intervals_combine (peer->times, PROFPIPE_SET_INTERSECTION, self->device->exposed);

    json_object_set_int_member (item, "rank", peer->rank);
    json_object_set_int_member (item, "waits", peer->waits);
    json_object_set_int_member (item, "total_ns", peer->total);
    json_object_set_int_member (item, "exposed_ns", intervals_total (exposed));
    judge_peer (self, peer, peers->len);
  }
}

static void
judge_exposed (Analysis *self, gint64 hidden, gint64 total)
{
  Loss loss = loss_from_intervals (self->exposed);
  gboolean too_brief = !self->rounds.doubtful && loss.total < LEAST_EXPOSED &&
                       loss.total / self->rounds.count < USUAL_EXPOSED;

  if (too_brief || !loss_matters (self, loss.total, 0.15, USUAL_EXPOSED))
    return;

  ProfpipeFinding *finding = finding_add (
      self, "exposed-communication", &loss, "Communication runs with no compute beside it",
      "Start collectives earlier and asynchronously, as by reducing gradients in buckets during "
      "the backward pass and prefetching sharded weights; or send less, by accumulating gradients "
      "or using a narrower type. Part of this may be waiting on a slower rank: analyse the "
      "captures of all ranks together to tell.");
  profpipe_finding_set_real (finding, "overlap_ratio", (double) hidden / (double) total);
}

static void
judge_copies (Analysis *self)
{
  g_autoptr (ProfpipeIntervals) copying = profpipe_intervals_combine (
      self->device->busy, PROFPIPE_SET_DIFFERENCE, self->device->running);
  Loss loss = loss_from_intervals (copying);

  if (loss_matters (self, loss.total, 0.1, MILLISECOND))
    finding_add (self, "exposed-copy", &loss, "Memory copies run with no compute beside them",
                 "Keep data on the device between steps. Copy the rest from pinned memory, "
                 "asynchronously and on a stream of its own, one step ahead.");
}

void
analyse_overlap (Analysis *self)
{
  if (!analysis_needs_device (self, "overlap"))
    return;
  judge_copies (self);

  gint64 total = intervals_total (self->device->communication);
  gint64 exposed = intervals_total (self->device->exposed);
  if (total == 0) {
    analysis_skip (self, "overlap", "the capture has no communication");
    return;
  }

  JsonObject *object = member_add_object (self->members, "overlap");
  json_object_set_int_member (object, "communication_ns", total);
  json_object_set_int_member (object, "hidden_ns", total - exposed);
  json_object_set_int_member (object, "exposed_ns", exposed);
  member_set_ratio (object, "ratio", (double) (total - exposed), (double) total);
  judge_exposed (self, total - exposed, total);
}
