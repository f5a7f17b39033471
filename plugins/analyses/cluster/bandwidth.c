/* SPDX-License-Identifier: Apache-2.0 */
/* Bus bandwidth, and the finding `slow-collective`. A group that lies in one machine is held
 * against its devices' links. Of any other, no capture says which links it uses, so it is held
 * against the slowest that such jobs run on. The user may know better. */
#include "collectives.h"

#include <math.h>

/* A network of 100 Gb/s. */
#define SLOWEST_LINK_SPEED 12.5
#define SLOW_SHARE 0.5
/* A device's figure is its wire's, of which sizes of some megabytes reach only a part. */
#define SLOW_SHARE_OF_WIRE 0.2
/* What a collective takes on each of its ranks, whatever its size. */
#define LATENCY_NS 20000
#define LEAST_SHARE 0.05

void
add_link_speed_option (GObjectClass *klass, gsize offset)
{
  profpipe_add_option (klass, offset,
                       g_param_spec_double ("link-bandwidth", NULL,
                                            "The bus bandwidth that the links allow, in GB/s; "
                                            "collectives under half of it are slow. 0 takes the "
                                            "devices' links within a machine, and else 12.5",
                                            0, 1e6, 0, G_PARAM_READWRITE));
}

double
shape_get_bus_speed (const ProfpipeCluster *cluster, const Shape *self, gint64 calls, gint64 time)
{
  double factor = kind_get_bus_factor (self->kind, group_get_size (cluster, self->group));

  if (factor == 0 || self->bytes < 0 || time <= 0)
    return NAN;
  return factor * (double) self->bytes * (double) calls / (double) time;
}

/* Launchers give a machine's devices to consecutive ranks, and begin anew on the next machine. So
 * ranks that keep step with their devices' numbers share one. Returns 0 unless that is so. */
static double
find_wire_speed (const ProfpipeCluster *self, const Group *group)
{
  const Rank *first = group->ranks->len > 1 ? group->ranks->pdata[0] : NULL;

  if (first == NULL || !self->numbered || group->ranks->len != group_get_size (self, group))
    return 0;
  for (guint i = 0; i < group->ranks->len; i++) {
    const Rank *rank = group->ranks->pdata[i];

    if (rank->link_speed != first->link_speed || rank->device_number < 0 ||
        rank->device_number - rank->number != first->device_number - first->number ||
        (rank->source != NULL && !g_str_equal (profpipe_device_get_node (rank->source),
                                               profpipe_device_get_node (first->source))))
      return 0;
  }
  return first->link_speed;
}

static void
choose_links (const ProfpipeCluster *self, double given_speed)
{
  for (guint i = 0; i < self->groups->len; i++) {
    Group *group = self->groups->pdata[i];
    double wire_speed = given_speed > 0 ? 0 : find_wire_speed (self, group);

    group->is_in_machine = wire_speed > 0;
    group->link_speed = given_speed > 0 ? given_speed : wire_speed;
    if (group->link_speed == 0)
      group->link_speed = SLOWEST_LINK_SPEED;
  }
}

/* The time of one call at the links' speed; 0 for a shape that says nothing of them. A send or a
 * broadcast may wait for a single rank, whichever is captured. */
static double
find_due_time (const ProfpipeCluster *self, const Shape *shape)
{
  double bus_bytes = shape_get_bus_speed (self, shape, 1, 1);

  if (!kind_is_synchronous (shape->kind) || shape->bytes < LARGE_COLLECTIVE_BYTES ||
      !isfinite (bus_bytes))
    return 0;
  return bus_bytes / shape->group->link_speed +
         LATENCY_NS * (double) group_get_size (self, shape->group);
}

/* One fast call shows that the links are sound, and that the others waited for a rank. A lone call
 * shows nothing, unless all its ranks are at hand. */
static GHashTable *
find_slow_groups (const ProfpipeCluster *self)
{
  GHashTable *slow = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) fast = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < self->shapes->len; i++) {
    const Shape *shape = self->shapes->pdata[i];
    double due = shape->calls > 0 ? find_due_time (self, shape) : 0;

    if (due == 0)
      continue;
    if (due >=
        (shape->group->is_in_machine ? SLOW_SHARE_OF_WIRE : SLOW_SHARE) * (double) shape->fastest) {
      g_hash_table_add (fast, shape->group);
      g_hash_table_remove (slow, shape->group);
    } else if (!g_hash_table_contains (fast, shape->group) &&
               (!g_hash_table_add (seen, shape->group) || shape->calls + shape->n_complete > 1)) {
      g_hash_table_add (slow, shape->group);
    }
  }
  return slow;
}

typedef struct {
  const Rank *rank;
  gint64 loss;
  const Shape *worst;
  ProfpipeIntervals *times; /* of the slow transfers */
} Verdict;

/* Where tasks record their waits, those tell the cause better than a bandwidth can. */
static void
judge (const ProfpipeCluster *self, GHashTable *groups, Verdict *verdict)
{
  const Rank *rank = verdict->rank;
  double loss = 0, exposed = 0, slow_time = 0;

  for (gsize i = 0; i < rank->n_calls; i++) {
    const Call *call = &rank->calls[i];
    gint64 transfer = call_get_transfer (self, call), end = call->start + call->duration;
    double due = find_due_time (self, call->shape);

    if (due == 0 || due >= (double) transfer || !g_hash_table_contains (groups, call->shape->group))
      continue;
    exposed += (double) call_share_exposed (call, transfer);
    loss += (double) call_share_exposed (call, transfer) * (1 - due / (double) transfer);
    slow_time += (double) call->duration;
    profpipe_intervals_add (verdict->times, end - transfer, end);
    if (verdict->worst == NULL || call->shape->transfer > verdict->worst->transfer)
      verdict->worst = call->shape;
  }
  if (exposed == 0 || (double) rank->recorded_waits > slow_time / 2)
    return;
  verdict->loss = (gint64) MIN (loss, (double) rank->all.exposed);
  if ((double) verdict->loss < LEAST_SHARE * (double) rank->span)
    verdict->loss = 0;
}

static char *
format_speed (double speed)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  return g_strdup (g_ascii_formatd (digits, sizeof digits, speed < 999 ? "%.3g" : "%.0f", speed));
}

static const char *
name_links (const Group *group)
{
  if (group->is_in_machine)
    return "by their numbers its devices share a machine, where their links allow";
  return group->link_speed == SLOWEST_LINK_SPEED ? "even a 100 Gb/s network allows"
                                                 : "the links allow";
}

static ProfpipeFinding *
add_finding (const ProfpipeCluster *self, const Verdict *verdict, ProfpipeFindings *findings)
{
  const Shape *shape = verdict->worst;
  double link_speed = shape->group->link_speed;
  double speed = shape_get_bus_speed (self, shape, shape->calls, shape->transfer);
  g_autofree char *reached = format_speed (speed), *allowed = format_speed (link_speed);
  g_autofree char *size = g_format_size (shape->bytes);
  g_autofree char *title = g_strdup_printf (
      "Collectives reach a bus bandwidth of only %s GB/s, which costs {time}", reached);
  g_autofree char *advice = g_strdup_printf (
      "Every large call of the group is slow, most of all the %s of %s; %s %s GB/s. See in the "
      "library's log which transport it chose (NCCL_DEBUG=INFO for NCCL and RCCL): peer-to-peer "
      "access or RDMA may be off, as in a container, so that the data goes through the host. Then "
      "time the same size with the library's own benchmark.%s",
      kind_get_name (shape->kind), size, name_links (shape->group), allowed,
      shape->n_complete == shape->calls
          ? ""
          : " A rank that is not in this capture and always comes late would look the same.");
  g_autoptr (ProfpipeFinding) finding =
      profpipe_finding_new ("slow-collective", verdict->loss, title, advice);

  profpipe_finding_set_whole (finding, verdict->rank->span);
  profpipe_finding_set_real (finding, "bus_gigabytes_per_second", isfinite (speed) ? speed : 0);
  profpipe_finding_set_real (finding, "link_gigabytes_per_second", link_speed);
  profpipe_finding_set_text (finding, "collective", kind_get_name (shape->kind));
  profpipe_finding_set_text (finding, "group", shape->group->name);
  profpipe_finding_set_integer (finding, "bytes", shape->bytes);
  profpipe_findings_add (findings, finding);
  return finding;
}

static void
add_for_device (const ProfpipeCluster *self, Verdict *verdict, ProfpipeFindings *findings)
{
  ProfpipeDevice *device = verdict->rank->source;
  g_autoptr (ProfpipeIntervals) claim = profpipe_intervals_combine (
      verdict->times, PROFPIPE_SET_INTERSECTION,
      profpipe_device_get_intervals (device, PROFPIPE_ACTIVITY_EXPOSED));

  verdict->loss = MIN (verdict->loss, profpipe_intervals_measure (claim, G_MININT64, G_MAXINT64));

  ProfpipeFinding *finding = add_finding (self, verdict, findings);
  profpipe_finding_set_device (finding, device);
  profpipe_finding_claim (finding, claim);
}

/* Each device of a capture gets a finding. A job gains what its least affected rank does. */
void
cluster_find_slow_collectives (ProfpipeCluster *self, double given_speed,
                               ProfpipeFindings *findings)
{
  choose_links (self, given_speed);

  g_autoptr (GHashTable) groups = find_slow_groups (self);
  Verdict least = { 0 };

  for (guint i = 0; i < self->ranks->len && g_hash_table_size (groups) > 0; i++) {
    g_autoptr (ProfpipeIntervals) times = profpipe_intervals_new ();
    Rank *rank = self->ranks->pdata[i];
    Verdict verdict = { .rank = rank, .times = times };

    judge (self, groups, &verdict);
    if (verdict.loss == 0 || verdict.worst == NULL)
      continue;
    rank->accounted += verdict.loss;
    if (rank->source != NULL)
      add_for_device (self, &verdict, findings);
    else if (least.rank == NULL || verdict.loss < least.loss)
      least = verdict;
  }
  if (least.rank != NULL)
    add_finding (self, &least, findings);
}
