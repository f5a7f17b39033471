/* SPDX-License-Identifier: Apache-2.0 */
/* How much communication is hidden, and which peer the exposed part waits for. */
#include "findings.h"

#include <string.h>

#define N_PEERS 64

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
  g_autofree char *next =
      g_strconcat (": ", analysis_point_to_job (self), " to find where the delay begins", NULL);
  g_autofree char *advice = g_strdup_printf (
      "Look at rank %" G_GINT64_FORMAT
      " (as numbered in the collective's group) for slow kernels, a "
      "slow host or late input. %s%s.",
      peer->rank,
      n_peers == 1 ? "It is the only rank waited on, as on a ring, so it may just pass a delay on"
                   : "It may itself be waiting on another rank",
      analysis_sees_peers (self) ? "" : next);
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

static const char *
find_cure_for_copy (const char *name)
{
  if (strstr (name, "DtoD") != NULL || strstr (name, "DeviceToDevice") != NULL ||
      strstr (name, "DEVICE_TO_DEVICE") != NULL)
    return "These copies stay on the device: avoid clones and changes of layout, and write results "
           "straight into the buffers that a graph or a collective reads.";
  if (strstr (name, "Pinned") != NULL)
    return "The memory is already pinned: copy on a stream of its own, one step ahead, and send "
           "less, or keep the data on the device.";
  return "Keep data on the device between steps. Copy the rest from and to pinned memory, "
         "asynchronously and on a stream of its own, one step ahead.";
}

/* Copies before a long warm-up load the model. */
static void
judge_copies (Analysis *self)
{
  g_autoptr (ProfpipeIntervals) copying = profpipe_intervals_combine (
      self->device->busy, PROFPIPE_SET_DIFFERENCE, self->device->running);
  g_autoptr (ProfpipeTally) names = profpipe_tally_new ();
  Loss loss = loss_from_intervals (copying);
  const char *name = NULL;
  gint64 worst = 0;

  if (!loss_matters (self, profpipe_intervals_measure (copying, self->steady_from, G_MAXINT64), 0.1,
                     MILLISECOND))
    return;
  for (int pass = 0; pass < 2; pass++) {
    for (gsize i = 0; i < self->device->n_work; i++) {
      ProfpipeEvent work = self->device->work[i];
      Span span = { profpipe_event_get_start (work), profpipe_event_get_end (work) };

      if (profpipe_event_get_role (work) != PROFPIPE_ROLE_COPY)
        continue;

      gint64 exposed = profpipe_intervals_measure (copying, span.start, span.end);
      if (pass == 0) {
        profpipe_tally_add_interned (names, profpipe_event_get_name (work), NULL, exposed);
      } else if (exposed > worst && g_str_equal (profpipe_event_get_name (work), name)) {
        worst = exposed;
        loss.place = span;
      }
    }
    profpipe_tally_get (names, 0, &name, NULL, NULL);
  }

  g_autofree char *brief = format_name (name);
  g_autofree char *advice =
      g_strdup_printf ("The largest part is %s. %s", brief, find_cure_for_copy (name));
  profpipe_finding_set_text (finding_add (self, "exposed-copy", &loss,
                                          "Memory copies run with no compute beside them", advice),
                             "copy", name);
}

void
analyse_overlap (Analysis *self)
{
  if (!analysis_needs_device (self, "overlap")) {
    judge_host_collectives (self);
    return;
  }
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
  /* The compute beside it may be among what was taken out. */
  if (profpipe_timeline_get_attribute (self->timeline, "thinned") == NULL)
    judge_exposed (self);
}
