/* SPDX-License-Identifier: Apache-2.0 */
/* Splits each call into waiting and transfer. The last rank to arrive waits for nobody, so the
 * shortest call of a meeting is its transfer; that needs no common clock. */
#include "collectives.h"

/* What a collective's ends may differ by, beside the error of the clocks. */
#define END_SLACK_NS 100000

gint64
group_get_size (const ProfpipeCluster *cluster, const Group *self)
{
  if (self->size > 0)
    return self->size;
  return cluster->is_complete && self->ranks->len > 1 ? self->ranks->len : 0;
}

/* The ranks of a larger group count their sends and receives each in its own way. */
static gboolean
can_meet (const Call *call, const Call *other)
{
  const Shape *shape = call->shape;

  if (!kind_is_exchange (shape->kind))
    return shape->kind == other->shape->kind;
  return kind_is_exchange (other->shape->kind) &&
         MAX (shape->group->size, shape->group->ranks->len) == 2;
}

void
cluster_list_users (ProfpipeCluster *self)
{
  gint64 stated = 0;

  for (guint i = 0; i < self->ranks->len; i++) {
    Rank *rank = self->ranks->pdata[i];
    gboolean communicates = FALSE;

    for (guint j = 0; j < rank->groups->len; j++) {
      const Membership *membership = rank->groups->pdata[j];

      if (membership->used)
        g_ptr_array_add (membership->group->ranks, rank);
      communicates |= membership->used;
    }
    self->n_communicating += communicates;
    stated = MAX (stated, rank->world_size);
  }
  self->is_complete = self->numbered && stated == self->ranks->len && stated == self->world_size;
}

void
cluster_match_calls (ProfpipeCluster *self)
{
  for (gsize i = 0; i < self->n_meetings; i++)
    self->meetings[i] = (Meeting){ .sequence = self->meetings[i].sequence };
  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];

    for (const Call *call = rank->calls; call != NULL && call < rank->calls + rank->n_calls;
         call++) {
      Meeting *meeting = &self->meetings[call->meeting];

      if (meeting->n_calls++ > 0)
        meeting->sound = self->numbered && (meeting->sound || meeting->n_calls == 2) &&
                         can_meet (call, meeting->shortest);
      if (meeting->shortest == NULL || call->duration < meeting->shortest->duration)
        meeting->shortest = call;
    }
  }
}

/* A rank may leave a broadcast before another has come, so there the clocks tell who was last. */
static void
place_calls (ProfpipeCluster *self, const Rank *rank)
{
  for (gsize i = 0; i < rank->n_calls; i++) {
    const Call *call = &rank->calls[i];
    Meeting *meeting = &self->meetings[call->meeting];
    gint64 start = add_capped (call->start, rank->offset);
    gint64 end = add_capped (start, call->duration + 3 * rank->error + END_SLACK_NS);

    meeting->sound &= !rank->mismatched;
    if (!rank->aligned)
      continue;
    meeting->earliest_end = meeting->last != NULL ? MIN (meeting->earliest_end, end) : end;
    if (meeting->last == NULL || start > meeting->latest_start) {
      meeting->last = call;
      meeting->latest_start = start;
    }
  }
}

/* Calls that have one number and never ran together are not of one collective. */
static void
settle (Meeting *meeting)
{
  if (meeting->shortest == NULL)
    return;

  gboolean is_synchronous = kind_is_synchronous (meeting->shortest->shape->kind);
  if (is_synchronous && meeting->latest_start > meeting->earliest_end)
    meeting->sound = FALSE;
  if (is_synchronous || meeting->last == NULL)
    meeting->last = meeting->shortest;
}

gint64
call_get_transfer (const ProfpipeCluster *self, const Call *call)
{
  const Meeting *meeting = &self->meetings[call->meeting];

  return meeting->sound ? meeting->shortest->duration : call->duration;
}

gint64
call_share_exposed (const Call *call, gint64 part)
{
  return part >= call->duration
             ? call->exposed
             : (gint64) ((double) call->exposed * (double) part / (double) call->duration);
}

static void
count_collective (const ProfpipeCluster *self, const Call *call, guint32 n_parts)
{
  Shape *shape = call->shape;

  shape->fastest = shape->calls++ > 0 ? MIN (shape->fastest, call->duration) : call->duration;
  shape->transfer = add_capped (shape->transfer, call->duration);
  shape->n_complete += n_parts == group_get_size (self, shape->group);
  shape->group->calls++;
  shape->group->transfer = add_capped (shape->group->transfer, call->duration);
}

static void
count_rest (Shape *shape)
{
  gint64 mean = shape->rest_time / shape->rest_calls;

  shape->fastest = shape->calls > 0 ? MIN (shape->fastest, mean) : mean;
  shape->calls += shape->rest_calls;
  shape->transfer = add_capped (shape->transfer, shape->rest_time);
  shape->group->calls = add_capped (shape->group->calls, shape->rest_calls);
  shape->group->transfer = add_capped (shape->group->transfer, shape->rest_time);
}

/* `waits` gains the mean wait of those who came earlier to each meeting. */
static void
split_calls (ProfpipeCluster *self, Rank *rank, gint64 *waits)
{
  for (gsize i = 0; i < rank->n_calls; i++) {
    const Call *call = &rank->calls[i];
    const Meeting *meeting = &self->meetings[call->meeting];
    gint64 wait = call->duration - call_get_transfer (self, call);
    Shape *shape = meeting->sound ? meeting->shortest->shape : call->shape;

    if (!meeting->sound || call == meeting->shortest)
      count_collective (self, call, meeting->sound ? meeting->n_calls : 1);
    shape->waiting = add_capped (shape->waiting, wait);
    shape->exposed = add_capped (shape->exposed, call->exposed);
    shape->durations = add_capped (shape->durations, call->duration);
    shape->group->waiting = add_capped (shape->group->waiting, wait);
    rank->waited = add_capped (rank->waited, call_share_exposed (call, wait));
    if (wait > 0)
      waits[call->meeting] += wait / (meeting->n_calls - 1);
  }
}

static void
charge_last (ProfpipeCluster *self, Rank *rank, const gint64 *waits)
{
  for (gsize i = 0; i < rank->n_calls; i++) {
    const Call *call = &rank->calls[i];
    Membership *membership = rank->groups->pdata[call->membership];
    Group *group = membership->group;

    if (self->meetings[call->meeting].last != call || waits[call->meeting] == 0)
      continue;
    membership->caused = add_capped (membership->caused, waits[call->meeting]);
    membership->n_last++;
    rank->caused = add_capped (rank->caused, waits[call->meeting]);
    rank->n_last++;
    if (group->last == NULL || membership->caused > group->last->caused)
      group->last = membership;
  }
}

void
cluster_split_calls (ProfpipeCluster *self)
{
  profpipe_autostorage gint64 *waits = profpipe_storage_new (gint64, self->n_meetings);

  for (guint i = 0; i < self->ranks->len; i++)
    place_calls (self, self->ranks->pdata[i]);
  for (gsize i = 0; i < self->n_meetings; i++)
    settle (&self->meetings[i]);
  for (guint i = 0; i < self->ranks->len; i++)
    split_calls (self, self->ranks->pdata[i], waits);
  for (guint i = 0; i < self->ranks->len; i++)
    charge_last (self, self->ranks->pdata[i], waits);
  for (guint i = 0; i < self->shapes->len; i++)
    if (((Shape *) self->shapes->pdata[i])->rest_calls > 0)
      count_rest (self->shapes->pdata[i]);
}
