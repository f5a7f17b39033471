/* SPDX-License-Identifier: Apache-2.0 */
/* Plays the host's threads forwards. Each event is visited once, however many gaps there are. */
#include "host-private.h"

#include "call-stack.h"

static Layer
layer_of (ProfpipeRole role)
{
  switch (role) {
  case PROFPIPE_ROLE_OPERATOR:
  case PROFPIPE_ROLE_DATA:
    return LAYER_OPERATORS;
  case PROFPIPE_ROLE_FRAME:
    return LAYER_FRAMES;
  case PROFPIPE_ROLE_ANNOTATION:
    return LAYER_RANGES;
  default:
    return LAYER_CALLS;
  }
}

static inline Running *
peek (const Thread *thread, Layer layer)
{
  const Stack *stack = thread != NULL ? &thread->stacks[layer] : NULL;

  return stack != NULL && stack->length > 0 ? &stack->all[stack->length - 1] : NULL;
}

static inline void
pop_before (Thread *thread, Layer layer, gint64 end)
{
  Stack *stack = &thread->stacks[layer];

  while (stack->length > 0 && stack->all[stack->length - 1].end < end)
    stack->length--;
}

static void
push (Host *self, Thread *thread, Part *part, ProfpipeEvent event)
{
  ProfpipeRole role = profpipe_event_get_role (event);
  Layer layer = layer_of (role);
  const Meaning *meaning = host_get_meaning (self, part, event);
  Running running = { .event = event,
                      .end = profpipe_event_get_end (event),
                      .name = profpipe_event_get_name (event) };

  /* What ends sooner does not hold this event, and must not seem to run for as long. */
  pop_before (thread, layer, running.end);

  const Running *outer = peek (thread, layer);
  if (outer != NULL) {
    running.kind = outer->kind;
    running.kind_name = outer->kind_name;
    running.line = layer == LAYER_FRAMES ? outer->line : NULL;
    running.fetching = outer->fetching;
  }
  if (layer == LAYER_CALLS)
    running.name = outer != NULL ? outer->name : host_call_get_name (running.name);
  if (running.kind == HOST_KIND_PLAIN && meaning->kind != HOST_KIND_PLAIN &&
      meaning->kind < N_BLOCKING_KINDS) {
    running.kind = meaning->kind;
    running.kind_name = host_call_get_name (profpipe_event_get_name (event));
  }
  if (meaning->is_users)
    running.line = running.name;
  running.fetching |= role == PROFPIPE_ROLE_DATA;
  profpipe_storage_append (thread->stacks[layer].all, thread->stacks[layer].length, running);
}

/* The lane whose next event starts first, after dropping those that are over by a moment. */
static Lane *
find_next_lane (Thread *thread, gint64 time, gint64 *start)
{
  Lane *first = NULL;

  *start = G_MAXINT64;
  for (guint i = 0; i < thread->lanes->len; i++) {
    Lane *lane = &g_array_index (thread->lanes, Lane, i);
    Part *part = lane->part;
    const gint64 *starts = part->columns->starts, *durations = part->columns->durations;

    for (; lane->n_rows > 0 && starts[*lane->rows] + durations[*lane->rows] <= time; lane->n_rows--)
      lane->rows++;
    if (lane->n_rows > 0 && starts[*lane->rows] < *start) {
      *start = starts[*lane->rows];
      first = lane;
    }
  }
  return first;
}

/* Brings a thread to a moment, and returns it. */
static Thread *
advance (Host *self, Thread *thread, gint64 time, HostMoment *moment)
{
  gint64 start = 0;

  if (thread == NULL)
    return NULL;
  for (Lane *lane; (lane = find_next_lane (thread, time, &start)) != NULL && start <= time;) {
    ProfpipeEvent event = { lane->part->columns, *lane->rows++ };

    lane->n_rows--;
    moment->new_frames += start == time && profpipe_event_get_role (event) == PROFPIPE_ROLE_FRAME;
    if (profpipe_event_get_role (event) != PROFPIPE_ROLE_STEP)
      push (self, thread, lane->part, event);
  }
  moment->until = MIN (moment->until, start);
  for (Layer layer = 0; layer < N_LAYERS; layer++) {
    pop_before (thread, layer, time + 1);

    const Running *running = peek (thread, layer);
    if (running != NULL)
      moment->until = MIN (moment->until, running->end);
  }
  return thread;
}

static gboolean
is_active (const Thread *thread)
{
  return peek (thread, LAYER_CALLS) != NULL || peek (thread, LAYER_OPERATORS) != NULL;
}

static const char *
find_line_in_stack (Host *self, const char *stack)
{
  gpointer line = NULL;

  if (g_hash_table_lookup_extended (self->stack_lines, stack, NULL, &line))
    return line;

  line = call_stack_dup_users_line (stack, self->library_frames);
  g_hash_table_insert (self->stack_lines, (gpointer) stack, line);
  return line;
}

static void
read_call_stack (Host *self, Running *running)
{
  if (running->stack_read)
    return;

  const char *stack = profpipe_event_get_text (running->event, PROFPIPE_FIELD_CALL_STACK);
  running->stack_read = TRUE;
  running->stacked = *stack != '\0';
  running->line = running->stacked ? find_line_in_stack (self, stack) : NULL;
}

/* The outermost layer that blocks tells why: an allocation within a compilation is part of that. */
static void
describe_thread (Host *self, const Thread *thread, HostMoment *moment)
{
  HostPlace *place = &moment->place;
  const Running *call = peek (thread, LAYER_CALLS), *frame = peek (thread, LAYER_FRAMES);
  const Running *range = peek (thread, LAYER_RANGES);
  Running *operation = peek (thread, LAYER_OPERATORS);

  place->call = call != NULL ? call->name : NULL;
  place->line = frame != NULL ? frame->line : NULL;
  place->range = range != NULL ? range->name : NULL;
  for (Layer layer = 0; layer < N_LAYERS; layer++) {
    const Running *running = peek (thread, layer);

    if (running != NULL && running->kind != HOST_KIND_PLAIN &&
        (running->kind != HOST_KIND_SYNCHRONISATION || place->kind == HOST_KIND_PLAIN)) {
      place->kind = running->kind;
      place->call = running->kind_name;
    }
  }
  moment->busy = is_active (thread) && !(operation != NULL && operation->fetching);
  if (operation == NULL)
    return;
  place->operator_name = operation->name;
  if (place->line == NULL) {
    read_call_stack (self, operation);
    place->line = operation->line;
    moment->stacked = operation->stacked;
  }
}

void
host_follow (Host *self, ProfpipeEvent work, ProfpipeEvent previous)
{
  ProfpipeEvent origin = profpipe_timeline_find_operator (self->timeline, work);
  ProfpipeEvent launch = profpipe_timeline_find_launch (self->timeline, work, NULL);

  /* A copy without a link most likely comes from where the work before it did. */
  if (!profpipe_event_exists (origin) && !profpipe_event_exists (launch) &&
      profpipe_event_exists (previous))
    launch = profpipe_timeline_find_launch (self->timeline, previous, NULL);
  self->launcher = host_find_thread (self, launch);
  self->user = profpipe_event_exists (origin) ? host_find_thread (self, origin) : self->launcher;
  self->passed = profpipe_event_exists (origin) && self->user != self->launcher
                     ? profpipe_event_get_end (origin)
                     : G_MAXINT64;
  self->earlier =
      profpipe_event_exists (previous)
          ? host_find_thread (self, profpipe_timeline_find_operator (self->timeline, previous))
          : NULL;
}

/* Once the work has left the user's thread, what that thread goes on to do is no cause. */
static const Thread *
choose_helper (Host *self, gint64 time, HostMoment *moment)
{
  if (is_active (advance (self, self->launcher, time, moment)))
    return self->launcher;
  for (guint i = 0; i < self->n_helpers; i++) {
    Thread *helper = self->helpers[i];

    if (helper != self->user && helper != self->training &&
        is_active (advance (self, helper, time, moment)))
      return helper;
  }
  return NULL;
}

/* Threads take turns, as the main thread and that of the backward pass do: the one that will issue
 * the work may be asleep until the one that issued the last has finished. */
static const Thread *
choose_thread (Host *self, gint64 time, HostMoment *moment)
{
  if (self->launcher != self->user) {
    const Running *call = peek (advance (self, self->launcher, time, moment), LAYER_CALLS);

    if (call != NULL && call->kind != HOST_KIND_PLAIN)
      return self->launcher;
  }
  if (is_active (advance (self, self->user, time, moment)))
    return self->user;
  if (self->earlier != self->user && is_active (advance (self, self->earlier, time, moment)))
    return self->earlier;
  if (peek (self->user, LAYER_FRAMES) != NULL || self->training == NULL)
    return self->user;
  return advance (self, self->training, time, moment);
}

/* The innermost of the user's lines that has been running since a moment. */
static const char *
find_line_since (const Thread *thread, gint64 time)
{
  Stack stack = thread != NULL ? thread->stacks[LAYER_FRAMES] : (Stack){ 0 };
  gsize low = 0;

  for (gsize high = stack.length; low < high;) {
    gsize middle = low + (high - low) / 2;

    if (profpipe_event_get_start (stack.all[middle].event) <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 ? stack.all[low - 1].line : NULL;
}

HostMoment
host_look (Host *self, gint64 time)
{
  HostMoment moment = { .passed = time >= self->passed };

  moment.until = moment.passed ? G_MAXINT64 : self->passed;

  const Thread *thread =
      moment.passed ? choose_helper (self, time, &moment) : choose_thread (self, time, &moment);
  describe_thread (self, thread, &moment);

  if (moment.place.line != NULL || !(self->facts.roles & ROLE (FRAME)))
    return moment;

  /* A thread without frames of its own works for a line of the user's thread. */
  Thread *caller = moment.passed ? self->user : self->training;
  moment.place.line =
      find_line_since (advance (self, caller, time, &moment), MIN (time, self->passed));
  return moment;
}
