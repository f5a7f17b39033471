/* SPDX-License-Identifier: Apache-2.0 */

/* Pairs a trace's B and E events into slices. */

#include "io/trace-private.h"
#include "model/segment-private.h"

#define MOST_TIED 256 /* bounds the search among the marks of one moment */

/* By track, then by time. Those of one track and time are in the order of their rows already. */
static void
sort_marks (ProfpipeMarkList *marks)
{
  profpipe_autostorage ProfpipeMark *unsorted = marks->all;
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, marks->length);
  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, marks->length);

  for (guint32 i = 0; i < marks->length; i++) {
    order[i] = i;
    keys[i] = unsorted[i].time;
  }
  profpipe_sort_rows (order, marks->length, keys);
  for (guint32 i = 0; i < marks->length; i++)
    keys[i] = unsorted[i].track;
  profpipe_sort_rows (order, marks->length, keys);

  marks->all = profpipe_storage_new (ProfpipeMark, marks->length);
  for (guint32 i = 0; i < marks->length; i++)
    marks->all[i] = unsorted[order[i]];
}

static void
end_slice (ProfpipeSegment *segment, const ProfpipeMark *begin, gint64 end)
{
  segment->durations[begin->row] = MIN (end - begin->time, PROFPIPE_TIME_LIMIT);
}

static gint64 *
find_last_times (const ProfpipeSegment *segment)
{
  gint64 *last = g_new0 (gint64, segment->track_list->len);

  for (guint track = 0; track < segment->track_list->len; track++)
    last[track] = -PROFPIPE_TIME_LIMIT;
  for (guint32 row = 0; row < segment->n_events; row++)
    if (segment->kinds[row] != PROFPIPE_KIND_METADATA &&
        (segment->kinds[row] != PROFPIPE_KIND_OTHER || segment->starts[row] != 0))
      last[segment->tracks[row]] =
          MAX (last[segment->tracks[row]], segment->starts[row] + segment->durations[row]);
  return last;
}

/* They are kept, since the next file of the segment may hold their partners. */
static void
settle_lone_marks (ProfpipeSegment *segment, ProfpipeInput *input, ProfpipeMarkList *marks)
{
  g_autofree gint64 *last = find_last_times (segment);
  guint n_begins = 0;
  guint n_ends = 0;

  for (guint i = 0; i < marks->length; i++) {
    ProfpipeMark *mark = &marks->all[i];
    if (!mark->is_end)
      end_slice (segment, mark, last[mark->track]);
    if (!mark->told)
      ++*(mark->is_end ? &n_ends : &n_begins);
    mark->told = true;
  }
  if (n_begins > 0)
    profpipe_input_report (input, PROFPIPE_SEVERITY_GAP, NULL,
                           "B events without an E: %u; each lasts to its track's last time",
                           n_begins);
  if (n_ends > 0)
    profpipe_input_report (input, PROFPIPE_SEVERITY_GAP, NULL, "E events without a B: %u", n_ends);
}

static void
number_runs (const ProfpipeSegment *segment, ProfpipeMarkList *marks)
{
  g_autofree const ProfpipeMark **last = g_new0 (const ProfpipeMark *, segment->track_list->len);

  for (guint i = 0; i < marks->length; i++) {
    ProfpipeMark *mark = &marks->all[i];
    const ProfpipeMark *before = last[mark->track];

    mark->run = before != NULL && before->time == mark->time ? before->run : i;
    last[mark->track] = mark;
  }
}

/* Returns which of the open marks an E closes, or `n_open`. That is the innermost, but time cannot
 * order the marks of one moment, and a file need not be in order. Among those the E's name decides.
 * Next, a slice of no length is believed only if it was written in one run. */
static guint
find_begin (const ProfpipeSegment *segment, const ProfpipeMark *open, guint n_open,
            const ProfpipeMark *end)
{
  guint32 name = segment->names[end->row];
  guint best = n_open;
  int best_score = -1;

  for (guint i = n_open; i-- > 0 && n_open - i <= MOST_TIED;) {
    const ProfpipeMark *begin = &open[i];

    if (begin->is_end || begin->track != end->track ||
        (i + 1 < n_open && open[i + 1].time < end->time && begin->time < open[i + 1].time))
      break;

    int score = 2 * (segment->names[begin->row] == name) +
                (begin->time < end->time || begin->run == end->run);
    if (score > best_score) {
      best = i;
      best_score = score;
    }
  }
  return best;
}

void
profpipe_marks_pair (ProfpipeMarkList *marks, ProfpipeSegment *segment, ProfpipeInput *input)
{
  guint n_open = 0;

  if (marks->length == 0)
    return;
  number_runs (segment, marks);
  sort_marks (marks);

  /* The front of the array serves as the stack of what is still open. */
  ProfpipeMark *open = marks->all;
  for (guint i = 0; i < marks->length; i++) {
    ProfpipeMark mark = open[i];
    guint begin = mark.is_end ? find_begin (segment, open, n_open, &mark) : n_open;

    if (begin == n_open) {
      open[n_open++] = mark;
      continue;
    }
    end_slice (segment, &open[begin], mark.time);
    memmove (open + begin, open + begin + 1, (--n_open - begin) * sizeof *open);
  }
  marks->length = n_open;
  if (n_open > 0)
    settle_lone_marks (segment, input, marks);
}
