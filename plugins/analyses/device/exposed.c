/* SPDX-License-Identifier: Apache-2.0 */
/* The finding on communication that nothing hides, with the cure for the kind that it is. */
#include "findings.h"

#include <string.h>

/* A few blocking collectives take this long in any round, however little it computes. */
#define USUAL_EXPOSED (3 * MILLISECOND)
/* So a few short rounds show nothing, whatever part of them communication takes. */
#define LEAST_EXPOSED (10 * MILLISECOND)
/* How many times longer than the others of its kind a collective must be to be a wait. */
#define STANDS_OUT 5

typedef enum {
  UNNAMED,
  ALL_REDUCE,
  SCATTER_OR_GATHER,
  ALL_TO_ALL,
  BROADCAST,
  POINT_TO_POINT,
  N_KINDS
} Kind;

typedef struct {
  gint64 calls, exposed, duration;
  ProfpipeEvent worst;
  gint64 worst_exposed;
} Share;

static Kind
find_kind_in (const char *name)
{
  static const struct {
    const char *word;
    Kind kind;
  } words[] = {
    { "reducescatter", SCATTER_OR_GATHER },
    { "allgather", SCATTER_OR_GATHER },
    { "allreduce", ALL_REDUCE },
    { "alltoall", ALL_TO_ALL },
    { "all2all", ALL_TO_ALL },
    { "dispatch", ALL_TO_ALL },
    { "combine", ALL_TO_ALL },
    { "broadcast", BROADCAST },
    { "send", POINT_TO_POINT },
    { "recv", POINT_TO_POINT },
    { "receive", POINT_TO_POINT },
  };
  char letters[128];
  gsize length = 0;

  for (; *name != '\0' && length + 1 < sizeof letters; name++)
    if (*name != '_')
      letters[length++] = g_ascii_tolower (*name);
  letters[length] = '\0';
  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if (strstr (letters, words[i].word) != NULL)
      return words[i].kind;
  return UNNAMED;
}

/* One kernel may serve several collectives, so the recorded name comes first. */
static const char *
name_collective (const Analysis *self, ProfpipeEvent work)
{
  const char *name =
      profpipe_timeline_find_text (self->timeline, work, PROFPIPE_FIELD_OPERATOR_TYPE);

  return name != NULL && find_kind_in (name) != UNNAMED ? name : profpipe_event_get_name (work);
}

static Kind
share_by_kind (const Analysis *self, Share *shares)
{
  Kind most = UNNAMED;

  for (gsize i = 0; i < self->device->n_work; i++) {
    ProfpipeEvent work = self->device->work[i];

    if (profpipe_event_get_role (work) != PROFPIPE_ROLE_COMMUNICATION)
      continue;

    Kind kind = find_kind_in (name_collective (self, work));
    Share *share = &shares[kind];
    gint64 exposed = profpipe_intervals_measure (self->exposed, profpipe_event_get_start (work),
                                                 profpipe_event_get_end (work));
    share->calls++;
    share->exposed = add_capped (share->exposed, exposed);
    share->duration = add_capped (share->duration, profpipe_event_get_duration (work));
    if (exposed > share->worst_exposed) {
      share->worst = work;
      share->worst_exposed = exposed;
    }
    if (share->exposed > shares[most].exposed)
      most = kind;
  }
  return most;
}

static const char *
find_cure (const Analysis *self, Kind kind, const Share *share)
{
  gboolean trains = HOST_HAS_KIND (self->facts, BACKWARD);
  gboolean only_infers = !trains && (self->facts->roles & ROLE (OPERATOR));

  switch (kind) {
  case ALL_REDUCE:
    if (share->calls < 2 * self->rounds.count && !only_infers)
      return "One all-reduce a step cannot overlap what it waits for: reduce the gradients in "
             "buckets during the backward pass, or send less, by accumulating gradients or using "
             "a narrower type.";
    if (trains)
      return "The all-reduces are already split up, but outlast the compute beside them: send "
             "less, by accumulating gradients or using a narrower type, or give each rank more "
             "work in a step.";
    return "Compute waits for each all-reduce: spread a layer over fewer devices, keep them on "
           "one node's links, or overlap two half batches.";
  case SCATTER_OR_GATHER:
    return "Sharded tensors are gathered or scattered too late: prefetch the next layer's shards, "
           "shard over fewer devices or within a node, or use a narrower type.";
  case ALL_TO_ALL:
    return "Compute waits for each all-to-all: overlap it with another micro-batch, balance the "
           "load of experts or tables, or use a narrower type.";
  case BROADCAST:
    return "Compute waits for broadcasts: send once what does not change, and do not send buffers "
           "in every step (broadcast_buffers=False in DistributedDataParallel).";
  case POINT_TO_POINT:
    return "Sends and receives mostly wait for the other side: balance the work between the "
           "ranks, use more micro-batches in a pipeline, or post them earlier and asynchronously.";
  default:
    return "Start collectives earlier and asynchronously, so that compute runs beside them, or "
           "send less.";
  }
}

/* Calls of one kind move similar amounts, so one that takes far longer waited for a rank. */
static gboolean
stands_out (const Share *share, gint64 loss)
{
  gint64 longest = profpipe_event_get_duration (share->worst);

  return share->calls > 2 && share->worst_exposed > loss / 2 &&
         longest / STANDS_OUT > (share->duration - longest) / (share->calls - 1);
}

static gboolean
records_peers (const Analysis *self)
{
  gint64 rank = 0;

  for (ProfpipeEvent wait = { 0 }; device_next (self->device, self->timeline, ROLE (WAIT), &wait);)
    if (profpipe_event_get_field (wait, PROFPIPE_FIELD_PEER_RANK, &rank))
      return TRUE;
  return FALSE;
}

static char *
advise (const Analysis *self, Kind kind, const Share *share, gint64 loss)
{
  g_autofree char *name = format_name (name_collective (self, share->worst));
  g_autofree char *time = profpipe_format_duration (share->worst_exposed, 3);
  gboolean sees_peers = analysis_sees_peers (self);

  if (stands_out (share, loss)) {
    g_autofree char *next =
        sees_peers ? g_strdup ("look at the device that spends least time in it")
        : records_peers (self)
            ? g_strconcat (analysis_point_to_job (self), " to find that rank", NULL)
            : g_strconcat ("this capture cannot name that rank; ", analysis_point_to_job (self),
                           ", or on Ascend record at Level1", NULL);

    return g_strdup_printf (
        "One call, %s, is %s of this, and far longer than the others of its kind. So it probably "
        "waits for a rank that comes late, which no overlap cures: %s.",
        name, time, next);
  }

  g_autofree char *doubt = g_strdup_printf (
      " Part of this may be waiting on a slower rank: %s to tell.", analysis_point_to_job (self));
  return g_strdup_printf ("The longest wait is in %s (%s). %s%s", name, time,
                          find_cure (self, kind, share),
                          sees_peers || records_peers (self) ? "" : doubt);
}

void
judge_exposed (Analysis *self)
{
  Loss loss = loss_from_intervals (self->exposed);
  gboolean too_brief = !self->rounds.doubtful && loss.total < LEAST_EXPOSED &&
                       loss.total / self->rounds.count < USUAL_EXPOSED;
  Share shares[N_KINDS] = { 0 };

  if (too_brief || !loss_matters (self, loss.total, 0.15, USUAL_EXPOSED))
    return;

  Kind kind = share_by_kind (self, shares);
  ProfpipeEvent worst = shares[kind].worst;
  if (!profpipe_event_exists (worst))
    return;

  gint64 total = intervals_total (self->device->communication);
  g_autofree char *advice = advise (self, kind, &shares[kind], loss.total);

  loss.place = (Span){ profpipe_event_get_start (worst), profpipe_event_get_end (worst) };

  ProfpipeFinding *finding = finding_add (self, "exposed-communication", &loss,
                                          "Communication runs with no compute beside it", advice);
  profpipe_finding_set_real (finding, "overlap_ratio",
                             1 - (double) intervals_total (self->device->exposed) / (double) total);
  profpipe_finding_set_text (finding, "collective", name_collective (self, worst));
}

void
judge_host_collectives (Analysis *self)
{
  g_autoptr (ProfpipeIntervals) computing = profpipe_intervals_new ();
  ProfpipeEvent longest = self->facts->longest_collective;

  if (!profpipe_event_exists (longest))
    return;
  for (ProfpipeEvent event = { 0 }; device_next (NULL, self->timeline, ROLE (OPERATOR), &event);) {
    gint64 start = profpipe_event_get_start (event), end = profpipe_event_get_end (event);

    /* An operator that lasts as long as a collective is that collective, or waits for it. */
    if (profpipe_intervals_measure (self->facts->collectives, start, end) < USUAL_EXPOSED ||
        find_kind_in (profpipe_event_get_name (event)) == UNNAMED)
      profpipe_intervals_add (computing, start, end);
  }

  g_autoptr (ProfpipeIntervals) exposed =
      profpipe_intervals_combine (self->facts->collectives, PROFPIPE_SET_DIFFERENCE, computing);
  Loss loss = loss_from_intervals (exposed);
  if (!loss_matters (self, loss.total, 0.15, USUAL_EXPOSED))
    return;

  g_autofree char *name = format_name (profpipe_event_get_name (longest));
  g_autofree char *advice = g_strdup_printf (
      "The longest is %s. Send less or less often, by accumulating gradients or using a narrower "
      "type, and check the network. Part of this may be waiting on a slower rank: %s to tell.",
      name, analysis_point_to_job (self));
  loss.place = (Span){ profpipe_event_get_start (longest), profpipe_event_get_end (longest) };
  profpipe_finding_set_text (finding_add (self, "exposed-communication", &loss,
                                          "The host's collectives run with no operator beside them",
                                          advice),
                             "collective", profpipe_event_get_name (longest));
}
