/* SPDX-License-Identifier: Apache-2.0 */
/* Why the device is idle: a cause for every gap, and what the host was running in it. */
#include "idle.h"
#include "findings.h"

#define N_GAPS 20
#define N_PLACES 20

/* Under this, a gap before work that was launched in time is the device's own overhead. */
#define KERNEL_GAP (30 * MICROSECOND)
/* After a synchronisation the queue is empty, and even a quick host needs a while to fill it. */
#define REFILL (200 * MICROSECOND)
/* The shortest gap that may be a wait for a batch, where no fetches are recorded. */
#define UNSEEN_FETCH (500 * MICROSECOND)

static const char *const cause_names[] = { "host",       "input", "synchronisation",
                                           "kernel_gap", "other", "unknown" };

typedef struct {
  Span span;
  ProfpipeEvent next; /* the work that ends it */
  gint64 parts[N_CAUSES];
  Cause cause; /* of the greatest part */
  HostPlace place;
} Gap;

typedef struct {
  Analysis *analysis;
  ProfpipeIntervals *synchronising; /* outside fetches */
  IdleLosses losses;
  gint64 n_gaps;
  gint64 doubtful;       /* idle time in which a stray may have run; it is no loss */
  ProfpipeTally *places; /* of the waits for input as well */
  Gap longest[N_GAPS];
  guint n_longest;
} Idle;

static gint64
gap_length (const Gap *gap)
{
  return gap->span.end - gap->span.start;
}

static ProfpipeIntervals *
collect_synchronisations (const Analysis *analysis)
{
  g_autoptr (ProfpipeIntervals) waits = profpipe_intervals_new ();

  for (ProfpipeEvent wait = { 0 };
       device_next (analysis->device, analysis->timeline, ROLE (WAIT), &wait);)
    if (profpipe_event_get_device (wait) < 0)
      profpipe_intervals_add (waits, profpipe_event_get_start (wait),
                              profpipe_event_get_end (wait) + REFILL);
  return profpipe_intervals_combine (waits, PROFPIPE_SET_DIFFERENCE, analysis->fetches);
}

/* Finds when the host issued work, in two senses: when it began to, and when the device could
 * have had it. A call that outlasts the start of its work gave it away at some unknown time. */
static gboolean
find_issue (ProfpipeTimeline *timeline, ProfpipeEvent work, gint64 *begun, gint64 *delivered)
{
  gint64 launched = 0;
  ProfpipeEvent call = profpipe_timeline_follow (timeline, PROFPIPE_LINK_LAUNCH, work, &launched);

  if (profpipe_timeline_follow (timeline, PROFPIPE_LINK_OPERATOR, work, begun).columns == NULL) {
    if (call.columns == NULL)
      return FALSE;
    *begun = launched;
  }
  if (call.columns == NULL)
    *delivered = *begun;
  else
    *delivered = profpipe_event_get_end (call) <= profpipe_event_get_start (work)
                     ? profpipe_event_get_end (call)
                     : launched;
  return TRUE;
}

/* Whether the user's thread had already passed the work to another, which was slow with it. What
 * the user's thread did meanwhile is then no cause. */
static gboolean
was_passed_on (const Analysis *analysis, const Gap *gap)
{
  ProfpipeEvent origin = profpipe_timeline_find_operator (analysis->timeline, gap->next);

  return origin.columns != NULL && profpipe_event_get_end (origin) <= gap->span.start;
}

static void
split_gap (const Idle *self, Gap *gap)
{
  const Analysis *analysis = self->analysis;
  gint64 start = gap->span.start, end = gap->span.end, left = end - start;
  gint64 begun = 0, delivered = 0;
  gboolean launched = find_issue (analysis->timeline, gap->next, &begun, &delivered);
  Cause on_device = left < KERNEL_GAP ? BETWEEN_KERNELS : launched ? OTHER : UNKNOWN;
  Cause rest = launched && delivered > start ? HOST : on_device;
  gboolean on_users_thread = rest == HOST && !was_passed_on (analysis, gap);

  if (on_users_thread || rest == UNKNOWN) {
    /* With no fetches on record, a pause is put down to input if the loader is known to be dry. */
    gboolean unseen = analysis->loader_is_dry && intervals_total (analysis->fetches) == 0;
    gap->parts[INPUT] = unseen && left >= UNSEEN_FETCH
                            ? left
                            : profpipe_intervals_measure (analysis->fetches, start, end);
    left -= gap->parts[INPUT];
  }
  if (on_users_thread) {
    gint64 synchronising = profpipe_intervals_measure (self->synchronising, start, end);
    gap->parts[SYNCHRONISATION] = MIN (left, synchronising);
    left -= gap->parts[SYNCHRONISATION];
  }
  gap->parts[rest] = left;
  for (Cause cause = 0; cause < N_CAUSES; cause++)
    if (gap->parts[cause] > gap->parts[gap->cause])
      gap->cause = cause;
}

/* The gaps between kernels, copies aside, each judged by the start of one launch alone. */
static void
describe_by_launch (const Analysis *analysis, JsonObject *object)
{
  gint64 host = 0, kernel = 0, other = 0, no_launch = 0, until = G_MAXINT64;

  for (guint i = 0; i < analysis->device->n_work; i++) {
    ProfpipeEvent work = analysis->device->work[i];
    gint64 begun = 0, delivered = 0;

    if (profpipe_event_get_role (work) == PROFPIPE_ROLE_COPY ||
        profpipe_event_get_duration (work) == 0)
      continue;
    if (profpipe_event_get_start (work) > until) {
      gint64 gap = profpipe_event_get_start (work) - until;

      if (!find_issue (analysis->timeline, work, &begun, &delivered))
        no_launch += gap;
      else if (begun > until)
        host += gap;
      else
        *(gap < KERNEL_GAP ? &kernel : &other) += gap;
    }
    until = until == G_MAXINT64 ? profpipe_event_get_end (work)
                                : MAX (until, profpipe_event_get_end (work));
  }
  json_object_set_int_member (object, "host_ns", host);
  json_object_set_int_member (object, "kernel_gap_ns", kernel);
  json_object_set_int_member (object, "other_ns", other);
  json_object_set_int_member (object, "unknown_ns", no_launch);
}

static void
find_place (Idle *self, Gap *gap)
{
  gint64 on_host = gap->parts[HOST] + gap->parts[SYNCHRONISATION];

  if (on_host + gap->parts[INPUT] == 0)
    return;
  gap->place =
      host_find_place (self->analysis->host, gap->next, gap->span.start + gap_length (gap) / 2);
  if (gap->place.operator_name == NULL && gap->place.source_line == NULL)
    return;
  profpipe_tally_add_interned (self->places, gap->place.operator_name, gap->place.source_line,
                               on_host + gap->parts[INPUT]);
  if (gap->cause != INPUT)
    profpipe_tally_add_interned (self->losses.host_places, gap->place.operator_name,
                                 gap->place.source_line, on_host);
}

static void
keep_if_long (Idle *self, const Gap *gap)
{
  guint place = self->n_longest;

  for (; place > 0 && gap_length (&self->longest[place - 1]) < gap_length (gap); place--)
    if (place < N_GAPS)
      self->longest[place] = self->longest[place - 1];
  if (place < N_GAPS)
    self->longest[place] = *gap;
  self->n_longest = MIN (self->n_longest + 1, N_GAPS);
}

static void
add_gap (Idle *self, gint64 start, ProfpipeEvent next)
{
  Gap gap = { .span = { start, profpipe_event_get_start (next) }, .next = next };

  if (profpipe_intervals_measure (self->analysis->device->doubtful, start, gap.span.end) > 0) {
    self->doubtful += gap_length (&gap);
    gap.cause = UNKNOWN;
  } else {
    split_gap (self, &gap);
  }
  for (Cause cause = 0; cause < N_CAUSES; cause++)
    loss_add (&self->losses.causes[cause], gap.parts[cause], gap.span);
  self->n_gaps++;
  self->losses.n_stalls += gap.parts[HOST] >= STALL;
  find_place (self, &gap);
  keep_if_long (self, &gap);
}

static void
describe_lists (Idle *self, JsonObject *object)
{
  JsonArray *array = member_add_array (object, "top_gaps");

  for (const Gap *gap = self->longest; gap < self->longest + self->n_longest; gap++) {
    JsonObject *item = member_append_object (array);

    json_object_set_int_member (item, "start_ns", gap->span.start);
    json_object_set_int_member (item, "end_ns", gap->span.end);
    json_object_set_int_member (item, "duration_ns", gap_length (gap));
    json_object_set_string_member (item, "cause", cause_names[gap->cause]);
    member_set_text (item, "next_kernel", profpipe_event_get_name (gap->next));
    member_set_text (item, "operator", gap->place.operator_name);
    member_set_text (item, "source", gap->place.source_line);
  }
  array = member_add_array (object, "top_places");
  for (guint i = 0; i < MIN (profpipe_tally_get_length (self->places), N_PLACES); i++) {
    IdlePlace place = idle_get_place (self->places, i);
    JsonObject *item = member_append_object (array);

    member_set_text (item, "operator", place.name);
    member_set_text (item, "source", place.line);
    json_object_set_int_member (item, "gaps", place.gaps);
    json_object_set_int_member (item, "total_ns", place.total);
  }
}

static void
describe_idle (Idle *self, JsonObject *object)
{
  const Device *device = self->analysis->device;

  json_object_set_int_member (object, "total_ns",
                              device->end - device->start - intervals_total (device->busy));
  json_object_set_int_member (object, "gaps", self->n_gaps);

  JsonObject *part = member_add_object (object, "causes");
  for (Cause cause = 0; cause < N_CAUSES; cause++) {
    g_autofree char *key = g_strconcat (cause_names[cause], "_ns", NULL);
    json_object_set_int_member (
        part, key, self->losses.causes[cause].total + (cause == UNKNOWN ? self->doubtful : 0));
  }
  describe_by_launch (self->analysis, member_add_object (object, "by_launch"));
  describe_lists (self, object);
}

/* Before the first recorded kernel the device may still be running work from before the capture,
 * so that time is no loss. But a lone round shows its preparation nowhere else: there it counts,
 * if it holds a stall that outweighs every other loss. */
static void
add_lead_in (Idle *self)
{
  Analysis *analysis = self->analysis;
  Gap gap = { .span = { analysis->device->start, analysis->device->start },
              .next = analysis->device->work[0] };
  gsize n_bounds = 0;
  const gint64 *fetches = profpipe_intervals_get_bounds (analysis->fetches, &n_bounds);
  gint64 greatest = MAX (findings_get_greatest (analysis), STALL);

  if (profpipe_steps_get_length (analysis->steps) > 0)
    profpipe_steps_get (analysis->steps, 0, NULL, NULL, &gap.span.start, NULL);
  else if (n_bounds > 0)
    gap.span.start = fetches[0];
  if (analysis->rounds.count > 1 || gap_length (&gap) <= 0)
    return;

  split_gap (self, &gap);
  for (Cause cause = 0; cause < N_CAUSES; cause++)
    if (cause != BETWEEN_KERNELS)
      greatest = MAX (greatest, self->losses.causes[cause].total);
  if (gap.parts[gap.cause] <= greatest || (gap.cause != HOST && gap.cause != INPUT))
    return;
  loss_add (&self->losses.causes[gap.cause], gap.parts[gap.cause], gap.span);
  self->losses.n_stalls += gap.cause == HOST;
  find_place (self, &gap);
}

static void
offer_stacks (Idle *self)
{
  g_autoptr (ProfpipeStacks) tree = profpipe_stacks_new ();

  for (guint i = 0; i < profpipe_tally_get_length (self->places); i++) {
    IdlePlace place = idle_get_place (self->places, i);
    guint32 stack = PROFPIPE_EMPTY_STACK;

    if (*place.line != '\0')
      stack = profpipe_stacks_push (tree, stack, place.line, -1);
    if (*place.name != '\0')
      stack = profpipe_stacks_push (tree, stack, place.name, -1);
    profpipe_stacks_add (tree, stack, PROFPIPE_WEIGHT_IDLE, place.total);
  }
  profpipe_context_add (self->analysis->context, PROFPIPE_PRODUCT_IDLE_STACKS, tree);
}

void
analyse_idle (Analysis *self)
{
  if (!analysis_needs_device (self, "idle"))
    return;

  g_autoptr (ProfpipeIntervals) synchronising = collect_synchronisations (self);
  g_autoptr (ProfpipeTally) places = profpipe_tally_new ();
  g_autoptr (ProfpipeTally) host_places = profpipe_tally_new ();
  Idle idle = { .analysis = self,
                .synchronising = synchronising,
                .places = places,
                .losses.host_places = host_places };
  gint64 busy_until = self->device->start;

  for (guint i = 0; i < self->device->n_work; i++) {
    ProfpipeEvent work = self->device->work[i];

    if (profpipe_event_get_start (work) > busy_until)
      add_gap (&idle, busy_until, work);
    busy_until = MAX (busy_until, profpipe_event_get_end (work));
  }
  describe_idle (&idle, member_add_object (self->members, "idle"));
  if (self->is_busiest)
    offer_stacks (&idle);

  add_lead_in (&idle);
  self->input = idle.losses.causes[INPUT];
  judge_idle (self, &idle.losses);
}
