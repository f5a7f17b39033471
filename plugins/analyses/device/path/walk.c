/* SPDX-License-Identifier: Apache-2.0 */
/* The walk has one clock, which only runs backwards, so no moment counts twice. Each move leads to
 * earlier work or to an earlier moment of the host. */
#include "walk.h"

#include "search.h"
#include "threads.h"

/* Work starts within these times of its launch and of the work before it, unless it is held up. */
#define LAUNCH_LATENCY (50 * MICROSECOND)
#define QUEUE_LATENCY (10 * MICROSECOND)
/* A blocked thread goes on within this time of what it waited for. */
#define WAKE_UP (300 * MICROSECOND)
/* A thread that is silent for less has not waited for another. */
#define MIN_HANDOVER (50 * MICROSECOND)
/* Work without a launch did not wait for work that ended earlier than this. */
#define MAX_KERNEL_GAP (1500 * MICROSECOND)

typedef struct {
  gint64 ready;       /* when the launch was done, or the work started */
  guint32 work;       /* its place among the device's */
  guint32 thread;     /* of the launch, or PROFPIPE_NONE without one */
  guint32 previous;   /* on its stream */
  guint32 outlasting; /* of all tasks before it, the last to end */
} Task;

typedef struct {
  Path *path;
  const Analysis *analysis;
  Span window;
  Threads *threads;
  Task *tasks; /* by start */
  gsize n_tasks;
  guint32 *by_end;
  gint64 *ends;

  gint64 now;
  guint32 task, moment; /* where the walk stands: one is PROFPIPE_NONE, and at its end both */
  guint32 limit;        /* it has passed the tasks from this on */
} Walk;

static ProfpipeEvent
work_of (const Walk *self, const Task *task)
{
  return self->analysis->device->work[task->work];
}

static gboolean
is_launched (const Task *task)
{
  return task->thread != PROFPIPE_NONE;
}

/* When a task's launch began. */
static gint64
date_launch (const Walk *self, const Task *task)
{
  gint64 time = 0;

  profpipe_timeline_find_launch (self->analysis->timeline, work_of (self, task), &time);
  return time;
}

static void
add_task (Walk *self, guint32 place, GHashTable *streams)
{
  ProfpipeEvent work = self->analysis->device->work[place];
  ProfpipeTimeline *timeline = self->analysis->timeline;
  ProfpipeSegment *segment = profpipe_event_get_segment (work);
  guint32 *latest = g_hash_table_lookup (streams, segment); /* for each track, counted from 1 */
  Task task = { .work = place, .thread = PROFPIPE_NONE };

  if (latest == NULL) {
    latest = g_new0 (guint32, profpipe_segment_get_n_tracks (segment));
    g_hash_table_insert (streams, segment, latest);
  }
  latest += profpipe_event_get_track (work);
  task.previous = *latest > 0 ? *latest - 1 : PROFPIPE_NONE;
  *latest = self->n_tasks + 1;

  gint64 launched = 0;
  ProfpipeEvent launch = profpipe_timeline_find_launch (timeline, work, &launched);
  if (profpipe_event_exists (launch)) {
    ProfpipeEvent cause = profpipe_timeline_find_operator (timeline, work);
    gboolean blocks = profpipe_event_get_role (launch) == PROFPIPE_ROLE_WAIT;

    task.ready =
        MIN (blocks ? launched : profpipe_event_get_end (launch), profpipe_event_get_start (work));
    task.thread = threads_include (self->threads, launch);
    if (!threads_will_end (self->analysis, self->window, launch, task.ready))
      threads_add_moment (self->threads, task.thread, MAX (task.ready, self->window.start));
    if (profpipe_event_exists (cause))
      threads_include (self->threads, cause);
  }
  profpipe_storage_append (self->tasks, self->n_tasks, task);
}

static gboolean
lies_in (ProfpipeEvent work, Span window)
{
  gint64 start = profpipe_event_get_start (work), end = profpipe_event_get_end (work);

  return start < end ? start < window.end && end > window.start
                     : start <= window.end && end >= window.start;
}

static void
collect_tasks (Walk *self)
{
  g_autoptr (GHashTable) streams = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  const Device *device = self->analysis->device;
  guint32 outlasting = PROFPIPE_NONE;

  for (gsize i = 0; i < device->n_work; i++)
    if (lies_in (device->work[i], self->window))
      add_task (self, i, streams);
  self->ends = profpipe_storage_new (gint64, self->n_tasks);
  self->by_end = profpipe_storage_new (guint32, self->n_tasks);
  for (gsize i = 0; i < self->n_tasks; i++) {
    self->ends[i] = profpipe_event_get_end (work_of (self, &self->tasks[i]));
    self->by_end[i] = i;
    self->tasks[i].outlasting = outlasting;
    if (outlasting == PROFPIPE_NONE || self->ends[i] > self->ends[outlasting])
      outlasting = i;
  }
  profpipe_sort_rows (self->by_end, self->n_tasks, self->ends);
  self->limit = self->n_tasks;
}

static gint64
end_of (const Walk *self, guint32 task)
{
  return task != PROFPIPE_NONE ? self->ends[task] : G_MININT64;
}

/* How many tasks end before a time, or at it and before the limit. */
static gsize
count_ended (const Walk *self, gint64 time)
{
  Search search = search_near (self->n_tasks, self->limit);

  while (search_goes_on (&search)) {
    guint32 task = self->by_end[search.probe];

    search_narrow (&search,
                   self->ends[task] < time || (self->ends[task] == time && task < self->limit));
  }
  return search.low;
}

/* Of the tasks that the walk has not passed, the last to end by a time. */
static guint32
find_last_ended (const Walk *self, gint64 time)
{
  if (self->limit < self->n_tasks)
    time = MIN (time, profpipe_event_get_start (work_of (self, &self->tasks[self->limit])));

  gsize count = count_ended (self, time);
  return count > 0 ? self->by_end[count - 1] : PROFPIPE_NONE;
}

/* The task of some awaited work, or one that ends with it; none if the walk has passed it. */
static guint32
find_awaited (const Walk *self, ProfpipeEvent work)
{
  gsize count = count_ended (self, profpipe_event_get_end (work));
  guint32 task = count > 0 ? self->by_end[count - 1] : PROFPIPE_NONE;

  return task < self->limit && self->ends[task] == profpipe_event_get_end (work) ? task
                                                                                 : PROFPIPE_NONE;
}

/* Turns the clock back, and returns by how much. */
static gint64
rewind_to (Walk *self, gint64 time)
{
  gint64 before = self->now;

  self->now = MIN (MAX (time, self->window.start), self->now);
  return before - self->now;
}

static void
go_to (Walk *self, guint32 task, guint32 moment)
{
  self->task = task;
  self->moment = moment;
}

static gboolean
share_launch (const Walk *self, const Task *first, const Task *second)
{
  ProfpipeTimeline *timeline = self->analysis->timeline;
  ProfpipeEvent launch = profpipe_timeline_find_launch (timeline, work_of (self, first), NULL);
  ProfpipeEvent other = profpipe_timeline_find_launch (timeline, work_of (self, second), NULL);

  return launch.columns == other.columns && launch.row == other.row;
}

/* The work that a task waited for, if it was not waiting for its launch. Most waits between
 * streams leave no record, but then the task starts late, and just after the other stream's. */
static guint32
find_predecessor (const Walk *self, const Task *task)
{
  gint64 start = profpipe_event_get_start (work_of (self, task));
  ProfpipeEvent awaited = profpipe_timeline_follow (self->analysis->timeline, PROFPIPE_LINK_AWAITED,
                                                    work_of (self, task), NULL);
  guint32 found = task->previous, last = find_last_ended (self, start);
  gboolean has_launch = is_launched (task);

  if (profpipe_event_exists (awaited) && profpipe_event_get_end (awaited) > end_of (self, found) &&
      find_awaited (self, awaited) != PROFPIPE_NONE)
    found = find_awaited (self, awaited);
  /* Or it is a part of work that still runs, or has waited for that to leave it room. */
  if (MAX (end_of (self, last), end_of (self, found)) < start - WAKE_UP &&
      end_of (self, task->outlasting) > start && (!has_launch || task->ready < start - WAKE_UP))
    return task->outlasting;
  if (end_of (self, last) <= end_of (self, found))
    return found;

  gboolean in_one_graph = has_launch && share_launch (self, task, &self->tasks[last]);
  gboolean is_held_up = end_of (self, found) < start - QUEUE_LATENCY &&
                        (!has_launch || date_launch (self, task) < start - LAUNCH_LATENCY);
  return in_one_graph || is_held_up ? last : found;
}

static gboolean
follows_launch (const Walk *self, const Task *task, gint64 earlier_end)
{
  gint64 start = profpipe_event_get_start (work_of (self, task));

  /* A call that outlasts the start of its work says little of when it issued it. */
  if (task->ready == start && earlier_end > date_launch (self, task))
    return earlier_end < start - LAUNCH_LATENCY;
  return task->ready >= earlier_end;
}

static PathPart
part_of (ProfpipeEvent work)
{
  if (profpipe_event_get_role (work) == PROFPIPE_ROLE_COMPUTE)
    return PATH_COMPUTE;
  return profpipe_event_get_role (work) == PROFPIPE_ROLE_COPY ? PATH_COPY : PATH_COMMUNICATION;
}

static void
cross_task (Walk *self)
{
  const Task *task = &self->tasks[self->limit = self->task];
  gint64 *parts = self->path->parts;
  gint64 ran = rewind_to (self, profpipe_event_get_start (work_of (self, task)));
  guint32 earlier = find_predecessor (self, task);

  parts[part_of (work_of (self, task))] += ran;
  if (ran > 0)
    profpipe_tally_add_interned (self->path->kernels,
                                 profpipe_event_get_name (work_of (self, task)), NULL, ran);
  if (is_launched (task) && follows_launch (self, task, end_of (self, earlier))) {
    parts[PATH_LAUNCH_DELAY] += rewind_to (self, task->ready);
    go_to (self, PROFPIPE_NONE, threads_search (self->threads, task->ready, task->thread));
    return;
  }

  gint64 gap = rewind_to (self, end_of (self, earlier));
  if (is_launched (task) || gap < MAX_KERNEL_GAP)
    parts[PATH_KERNEL_GAP] += gap;
  go_to (self, earlier, PROFPIPE_NONE);
}

/* The work for which a thread was blocked while it was silent. A wait that is not recorded as one
 * shows in a thread that sits out the device's work and goes on as soon as that ends. */
static guint32
find_blocker (const Walk *self, const Moment *moment, Span silence, gboolean waits)
{
  gint64 length = silence.end - silence.start;
  /* The device's clock may run behind, and a kernel may give its signal before it ends. */
  gint64 latest = silence.end + MIN (length / 8, LAUNCH_LATENCY);
  guint32 task = PROFPIPE_NONE;

  if (moment->awaited > 0) {
    task = find_awaited (
        self, g_array_index (self->threads->awaited, ProfpipeEvent, moment->awaited - 1));
  } else if (waits) {
    task = find_last_ended (self, latest);
  } else if (length >= WAKE_UP) {
    task = find_last_ended (self, latest);
    if (end_of (self, task) < silence.end - MIN (length / 4, WAKE_UP) ||
        profpipe_intervals_measure (self->analysis->device->busy, silence.start, silence.end) <
            length / 2)
      return PROFPIPE_NONE;
  }
  return end_of (self, task) > silence.start ? task : PROFPIPE_NONE;
}

static void
cross_silence (Walk *self)
{
  const Moment *moments = self->threads->moments, *moment = &moments[self->moment];
  const Thread *thread = &g_array_index (self->threads->threads, Thread, moment->thread);
  Span silence = { moment->previous != PROFPIPE_NONE ? moments[moment->previous].time
                                                     : self->window.start,
                   self->now };
  gboolean waits = profpipe_intervals_measure (thread->waiting, silence.start, silence.end) > 0;
  guint32 blocker = find_blocker (self, moment, silence, waits);
  guint32 other = threads_search (self->threads, moment->time - 1, PROFPIPE_NONE);
  gint64 time = MAX (silence.start, end_of (self, blocker));

  go_to (self, blocker, blocker == PROFPIPE_NONE ? moment->previous : PROFPIPE_NONE);
  /* A thread hands its turn to another, as the main thread and autograd's do. */
  if (other != PROFPIPE_NONE && moments[other].time > time &&
      (moment->previous == PROFPIPE_NONE || silence.end - silence.start >= MIN_HANDOVER) &&
      !(waits && blocker != PROFPIPE_NONE)) {
    time = moments[other].time;
    go_to (self, PROFPIPE_NONE, other);
  }

  gint64 spent = rewind_to (self, time);
  /* The rest of such a wait was for something that the capture lacks. */
  self->path->parts[PATH_HOST] += waits ? MIN (spent, WAKE_UP) : spent;
  if (!waits && !moment->was_running)
    self->path->between_operators += spent;
}

/* A window ends with the last work of its step, or else on the thread that was active last. */
static void
find_end (Walk *self, const Span *range)
{
  guint32 last = PROFPIPE_NONE;

  for (guint32 i = 0; i < self->n_tasks; i++) {
    const Task *task = &self->tasks[i];
    gboolean is_of_later_step =
        range != NULL && is_launched (task) && date_launch (self, task) > range->end;

    if (!is_of_later_step && self->ends[i] >= end_of (self, last))
      last = i;
  }
  if (range != NULL && end_of (self, last) < self->window.end && self->threads->n_moments > 0) {
    threads_extend (self->threads, self->window.end);
    go_to (self, PROFPIPE_NONE, self->threads->n_moments - 1);
    return;
  }
  rewind_to (self, end_of (self, last));
  go_to (self, last, PROFPIPE_NONE);
}

void
path_walk (Path *path, const Analysis *analysis, Span window, const Span *range)
{
  g_autoptr (Threads) threads = threads_new ();
  Walk self = { path, analysis, window, threads, .now = window.end };

  collect_tasks (&self);
  threads_read (threads, analysis, window);
  find_end (&self, range);
  while (self.now > window.start && (self.task != PROFPIPE_NONE || self.moment != PROFPIPE_NONE))
    (self.task != PROFPIPE_NONE ? cross_task : cross_silence) (&self);
  profpipe_storage_free (self.tasks);
  profpipe_storage_free (self.by_end);
  profpipe_storage_free (self.ends);
}
