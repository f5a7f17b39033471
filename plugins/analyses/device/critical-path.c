/* SPDX-License-Identifier: Apache-2.0 */
/* The heaviest chain of dependent work in one step.
 *
 * The graph is never built. Every edge points forward in time, so one sweep in order of time can
 * carry the heaviest path that ends on each host thread and on each stream. */
#include "analysis.h"
#include "endings.h"
#include "tally.h"

#define N_KERNELS 10
/* Work that follows a longer gap on its stream did not wait for the work before it. */
#define MAX_KERNEL_GAP (1500 * MICROSECOND)
#define MIN_STREAM_WAIT (500 * MICROSECOND)

/* A host thread or a stream. */
typedef struct {
  GArray *marks; /* the path up to each moment at which it took over another; a stream has one */
  ProfpipeIntervals *running, *waiting; /* of a thread */
  guint32 ending;                       /* of a stream */
} Lane;

typedef struct {
  ProfpipeEvent work;
  guint previous; /* as Path.last */
} Visit;

typedef struct {
  const Analysis *analysis;
  Span range;          /* on the host */
  GHashTable *tracks;  /* a segment to the lanes of its tracks */
  GHashTable *threads; /* lanes by id */
  GPtrArray *ordered_lanes;
  GArray *visits;
  Endings *endings; /* NULL if no thread waits */
} Sweep;

static void
lane_free (gpointer data)
{
  Lane *lane = data;

  g_array_unref (lane->marks);
  g_object_unref (lane->running);
  g_object_unref (lane->waiting);
  g_free (lane);
}

/* Sources that record one thread give it one id, so its operators and runtime calls share a lane.
 */
static Lane *
find_lane (Sweep *self, ProfpipeEvent event)
{
  ProfpipeSegment *segment = profpipe_event_get_segment (event);
  Lane **lanes = g_hash_table_lookup (self->tracks, segment);

  if (lanes == NULL) {
    lanes = g_new0 (Lane *, profpipe_segment_get_n_tracks (segment));
    g_hash_table_insert (self->tracks, segment, lanes);
  }

  Lane *lane = lanes[profpipe_event_get_track (event)];
  const char *id = NULL;

  if (lane != NULL)
    return lane;
  profpipe_segment_get_track (segment, profpipe_event_get_track (event), &id, NULL);

  gboolean is_thread = profpipe_event_get_device (event) < 0;
  lane = is_thread ? g_hash_table_lookup (self->threads, id) : NULL;
  if (lane == NULL) {
    lane = g_new (Lane, 1);
    *lane = (Lane){ g_array_new (FALSE, FALSE, sizeof (Mark)), profpipe_intervals_new (),
                    profpipe_intervals_new (), 0 };
    g_ptr_array_add (self->ordered_lanes, lane);
    if (is_thread)
      g_hash_table_insert (self->threads, (gpointer) id, lane);
  }
  lanes[profpipe_event_get_track (event)] = lane;
  return lane;
}

static void
extend (Path *path, Part part, gint64 amount)
{
  path->parts[part] = add_capped (path->parts[part], amount);
  path->total = add_capped (path->total, amount);
}

static void
keep_heavier (Path *path, const Path *other)
{
  if (other->total > path->total)
    *path = *other;
}

/* A thread's path grows while it runs operators and calls, but not while it waits. */
static Path
follow_thread (const Lane *thread, gint64 time)
{
  guint passed = 0;

  for (guint high = thread->marks->len; passed < high;) {
    guint middle = passed + (high - passed) / 2;
    if (g_array_index (thread->marks, Mark, middle).time <= time)
      passed = middle + 1;
    else
      high = middle;
  }

  Mark mark =
      passed > 0 ? g_array_index (thread->marks, Mark, passed - 1) : (Mark){ .time = G_MININT64 };
  extend (&mark.path, HOST,
          profpipe_intervals_measure (thread->running, mark.time, time) -
              profpipe_intervals_measure (thread->waiting, mark.time, time));
  return mark.path;
}

static int
compare_ends (gconstpointer a, gconstpointer b)
{
  return COMPARE (profpipe_event_get_end (*(const ProfpipeEvent *) a),
                  profpipe_event_get_end (*(const ProfpipeEvent *) b));
}

/* Fills in the threads, and returns their waits by end. */
static GArray *
collect_threads (Sweep *self)
{
  GArray *waits = g_array_new (FALSE, FALSE, sizeof (ProfpipeEvent));
  guint32 roles = ROLE (OPERATOR) | ROLE (DATA) | ROLE (RUNTIME) | ROLE (WAIT);

  for (ProfpipeEvent event = { 0 };
       profpipe_timeline_next (self->analysis->timeline, roles, PROFPIPE_WALK_SLICES, &event);) {
    if (profpipe_event_get_start (event) < self->range.start ||
        profpipe_event_get_start (event) > self->range.end ||
        profpipe_event_get_device (event) >= 0 || !device_has_event (self->analysis->device, event))
      continue;

    Lane *thread = find_lane (self, event);
    profpipe_intervals_add (thread->running, profpipe_event_get_start (event),
                            profpipe_event_get_end (event));
    if (profpipe_event_get_role (event) == PROFPIPE_ROLE_WAIT) {
      profpipe_intervals_add (thread->waiting, profpipe_event_get_start (event),
                              profpipe_event_get_end (event));
      g_array_append_val (waits, event);
    }
  }
  g_array_sort (waits, compare_ends);
  return waits;
}

/* A thread that waited goes on from the heaviest work that ended during the wait. */
static void
visit_wait (Sweep *self, ProfpipeEvent wait)
{
  Lane *thread = find_lane (self, wait);
  Mark mark = { profpipe_event_get_end (wait),
                follow_thread (thread, profpipe_event_get_end (wait)) };
  const Path *awaited = endings_find (self->endings, profpipe_event_get_start (wait), mark.time);

  if (awaited != NULL)
    keep_heavier (&mark.path, awaited);
  g_array_append_val (thread->marks, mark);
}

static Part
get_part (ProfpipeEvent work)
{
  if (profpipe_event_get_role (work) == PROFPIPE_ROLE_COMPUTE)
    return COMPUTE;
  return profpipe_event_get_role (work) == PROFPIPE_ROLE_COPY ? COPY : COMMUNICATION;
}

/* Streams wait for each other without leaving a record, so a long delay counts as the work that
 * other streams did meanwhile. */
static void
extend_by_delay (Path *path, Part part, const Device *device, gint64 from, gint64 to)
{
  gint64 delay = MAX (to - from, 0);

  if (delay >= MIN_STREAM_WAIT) {
    gint64 compute = profpipe_intervals_measure (device->compute, from, to);
    gint64 communication = profpipe_intervals_measure (device->exposed, from, to);
    gint64 busy = profpipe_intervals_measure (device->busy, from, to);

    extend (path, COMPUTE, compute);
    extend (path, COMMUNICATION, communication);
    extend (path, COPY, busy - compute - communication);
    delay -= busy;
  }
  extend (path, part, delay);
}

/* Work follows its launch if its stream was empty by then, and otherwise the work before it. */
static Path
visit_work (Sweep *self, ProfpipeEvent work, ProfpipeEvent launch, gint64 launched)
{
  Lane *stream = find_lane (self, work);
  const Mark *before = stream->marks->len > 0 ? (Mark *) stream->marks->data : NULL;
  gint64 start = profpipe_event_get_start (work);
  Mark mark = { .time = profpipe_event_get_end (work) };

  if (launch.columns != NULL && (before == NULL || before->time < launched)) {
    mark.path = follow_thread (find_lane (self, launch), MIN (launched, start));
    extend_by_delay (&mark.path, LAUNCH_DELAY, self->analysis->device, launched, start);
  } else if (before != NULL && start - before->time < MAX_KERNEL_GAP) {
    mark.path = before->path;
    extend_by_delay (&mark.path, KERNEL_GAP, self->analysis->device, before->time, start);
    /* Kernels of one queue can overlap, and time must not count twice. */
    start = MAX (start, before->time);
    mark.time = MAX (mark.time, start);
  }
  extend (&mark.path, get_part (work), mark.time - start);

  Visit visit = { work, mark.path.last };
  g_array_append_val (self->visits, visit);
  mark.path.last = self->visits->len;
  g_array_set_size (stream->marks, 0);
  g_array_append_val (stream->marks, mark);
  if (self->endings != NULL)
    stream->ending =
        endings_add (self->endings, profpipe_event_get_start (work), &mark, stream->ending);
  return mark.path;
}

static Path
sweep (Sweep *self, Span window)
{
  const Device *device = self->analysis->device;
  g_autoptr (GArray) waits = collect_threads (self);
  Path heaviest = { 0 };
  guint next = 0;

  if (waits->len == 0)
    self->endings = NULL;
  for (guint i = 0; i < device->n_work; i++) {
    ProfpipeEvent work = device->work[i];
    gint64 launched = 0;
    ProfpipeEvent launch =
        profpipe_timeline_find_launch (self->analysis->timeline, work, &launched);

    if (launch.columns != NULL ? launched < self->range.start || launched > self->range.end
                               : profpipe_event_get_start (work) < window.start ||
                                     profpipe_event_get_end (work) > window.end)
      continue;
    for (;
         next < waits->len && profpipe_event_get_end (g_array_index (waits, ProfpipeEvent, next)) <=
                                  profpipe_event_get_start (work);
         next++)
      visit_wait (self, g_array_index (waits, ProfpipeEvent, next));

    Path path = visit_work (self, work, launch, launched);
    keep_heavier (&heaviest, &path);
  }
  for (; next < waits->len; next++)
    visit_wait (self, g_array_index (waits, ProfpipeEvent, next));
  for (guint i = 0; i < self->ordered_lanes->len; i++) {
    Path path = follow_thread (self->ordered_lanes->pdata[i], G_MAXINT64);
    keep_heavier (&heaviest, &path);
  }
  return heaviest;
}

static void
describe_path (const Sweep *self, const Path *path, JsonObject *object)
{
  static const char *const keys[] = { "host_ns", "compute_ns",      "communication_ns",
                                      "copy_ns", "launch_delay_ns", "kernel_gap_ns" };
  g_autoptr (ProfpipeTally) kernels = profpipe_tally_new ();

  json_object_set_int_member (object, "total_ns", path->total);
  for (Part part = 0; part < N_PARTS; part++)
    json_object_set_int_member (object, keys[part], path->parts[part]);
  for (guint at = path->last; at > 0;) {
    const Visit *visit = &g_array_index (self->visits, Visit, at - 1);

    profpipe_tally_add_interned (kernels, profpipe_event_get_name (visit->work), NULL,
                                 profpipe_event_get_duration (visit->work));
    at = visit->previous;
  }
  tally_describe (kernels, object, N_KERNELS);
}

static guint32
find_median_step (ProfpipeSteps *steps)
{
  guint32 length = profpipe_steps_get_length (steps);
  g_autofree gint64 *durations = g_new (gint64, length);
  g_autofree guint32 *order = g_new (guint32, length);

  for (guint32 i = 0; i < length; i++) {
    Span window = { 0 };

    profpipe_steps_get (steps, i, NULL, NULL, &window.start, &window.end);
    durations[i] = window.end - window.start;
    order[i] = i;
  }
  profpipe_sort_rows (order, length, durations);
  return order[(length - 1) / 2];
}

void
analyse_critical_path (Analysis *self, guint step)
{
  guint32 n_steps = profpipe_steps_get_length (self->steps);

  if (!analysis_needs_device (self, "critical_path"))
    return;
  if (step > MAX (n_steps, 1)) {
    analysis_skip (self, "critical_path",
                   "the capture has fewer steps than critical-path-step asks for");
    return;
  }

  g_autoptr (GHashTable) tracks = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GHashTable) threads = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) ordered_lanes = g_ptr_array_new_with_free_func (lane_free);
  g_autoptr (GArray) visits = g_array_new (FALSE, FALSE, sizeof (Visit));
  g_autoptr (Endings) endings = endings_new (self->device->n_work);
  Sweep state = { self,   { G_MININT64, self->window.end }, tracks, threads, ordered_lanes, visits,
                  endings };
  JsonObject *object = member_add_object (self->members, "critical_path");
  Span window = self->window;

  if (n_steps > 0) {
    guint32 place = step > 0 ? step - 1 : find_median_step (self->steps);
    json_object_set_int_member (object, "step",
                                profpipe_steps_get (self->steps, place, &state.range.start,
                                                    &state.range.end, &window.start, &window.end));
  }
  json_object_set_int_member (object, "start_ns", window.start);
  json_object_set_int_member (object, "end_ns", window.end);

  Path path = sweep (&state, window);
  describe_path (&state, &path, object);
}
