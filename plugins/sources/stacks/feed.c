/* SPDX-License-Identifier: Apache-2.0 */
/* Sums a timeline by call stack. A frame event extends the stack of the event around it; a
 * call stack field gives a whole stack. Device work goes to the stack that launched it. */
#include "stacks.h"

#include <string.h>

/* Twice Python's own limit. The size of stacks.folded grows with the square of the depth. */
#define MAX_DEPTH 2000

/* How many queues between host threads are followed back from a launch. */
#define MAX_HANDOVERS 8

typedef struct {
  ProfpipeSegment *segment;
  const gint64 *starts, *durations;
  const guint32 *names, *tracks;
  const guint8 *kinds, *roles;
  guint32 *stacks;        /* by row; the empty stack for an event without one */
  char **frames;          /* by name */
  ProfpipeIndex *stacked; /* the events that have a stack */
  ProfpipeIndex *handed;  /* the events that another thread queued */
  gboolean leads_on;      /* it has some of either */
} Source;

typedef struct {
  ProfpipeStacks *tree;
  ProfpipeTimeline *timeline;
  Source *sources;
  guint n_sources;
  gboolean with_operators;
  GHashTable *known; /* from a field's text, which is stored once, to its stack */
  guint n_too_deep, n_too_long;
} Feed;

/* An event that has begun and not ended. */
typedef struct {
  guint32 stack;
  gint64 end;
} Open;

static void
add (Feed *feed, guint32 stack, ProfpipeWeight weight, gint64 amount)
{
  feed->n_too_long += !profpipe_stacks_add (feed->tree, stack, weight, amount);
}

/* `<built-in method f of X object at 0x7f…>` would be another frame for each object and run. */
static char *
remove_addresses (char *frame)
{
  for (char *at = frame; (at = strstr (at, " at 0x")) != NULL;) {
    const char *rest = at + strlen (" at 0x");
    rest += strspn (rest, "0123456789abcdefABCDEF");
    memmove (at, rest, strlen (rest) + 1);
  }
  return frame;
}

static guint32
read_field (Feed *feed, ProfpipeSegment *segment, guint32 row)
{
  const char *text = profpipe_segment_get_text (segment, row, PROFPIPE_FIELD_CALL_STACK);
  guint32 stack = PROFPIPE_EMPTY_STACK;
  gpointer known = NULL;

  if (text == NULL)
    return stack;
  if (g_hash_table_lookup_extended (feed->known, text, NULL, &known))
    return GPOINTER_TO_UINT (known);

  g_auto (GStrv) frames = g_strsplit (text, "\n", -1);
  for (guint i = g_strv_length (frames); i-- > 0;)
    stack = profpipe_stacks_push (feed->tree, stack, remove_addresses (frames[i]), -1);
  g_hash_table_insert (feed->known, (gpointer) text, GUINT_TO_POINTER (stack));
  return stack;
}

static gboolean
is_frame (const Feed *feed, const Source *source, guint32 row)
{
  return source->roles[row] == PROFPIPE_ROLE_FRAME ||
         (feed->with_operators && source->roles[row] == PROFPIPE_ROLE_OPERATOR);
}

static gboolean
is_device_work (ProfpipeRole role)
{
  return role == PROFPIPE_ROLE_COMPUTE || role == PROFPIPE_ROLE_COMMUNICATION ||
         role == PROFPIPE_ROLE_COPY;
}

/* Returns how many events have a stack. */
static gsize
index_stacked (Feed *feed, Source *source)
{
  guint32 n_events = profpipe_segment_get_n_events (source->segment);
  gboolean has_fields = profpipe_segment_may_have_stacks (source->segment);
  gboolean has_frames =
      feed->with_operators ||
      (n_events > 0 && memchr (source->roles, PROFPIPE_ROLE_FRAME, n_events) != NULL);
  profpipe_autostorage guint32 *rows = NULL;
  gsize n_rows = 0;

  for (guint32 row = 0; (has_fields || has_frames) && row < n_events; row++) {
    ProfpipeRole role = source->roles[row];
    if (source->kinds[row] != PROFPIPE_KIND_SLICE || role == PROFPIPE_ROLE_DERIVED ||
        role == PROFPIPE_ROLE_WAIT || role == PROFPIPE_ROLE_TRANSFER || is_device_work (role))
      continue;
    guint32 stack = has_fields && role != PROFPIPE_ROLE_FRAME
                        ? read_field (feed, source->segment, row)
                        : PROFPIPE_EMPTY_STACK;
    if (stack != PROFPIPE_EMPTY_STACK)
      source->stacks[row] = stack;
    if (stack != PROFPIPE_EMPTY_STACK || is_frame (feed, source, row))
      profpipe_storage_append (rows, n_rows, row);
  }
  source->stacked = profpipe_index_new (source->segment, rows, n_rows);
  source->leads_on = n_rows > 0;
  return n_rows;
}

static guint32
find_stack (Feed *feed, Source *source, guint32 row, const GArray *open)
{
  guint32 stack = source->stacks[row], name = source->names[row];

  if (stack == PROFPIPE_EMPTY_STACK && open->len > 0)
    stack = g_array_index (open, Open, open->len - 1).stack;
  if (!is_frame (feed, source, row))
    return stack;
  if (open->len >= MAX_DEPTH) {
    feed->n_too_deep++;
    return stack;
  }
  if (source->frames[name] == NULL)
    source->frames[name] =
        remove_addresses (g_strdup (profpipe_segment_get_string (source->segment, name)));
  return profpipe_stacks_push (feed->tree, stack, source->frames[name], -1);
}

/* Gives each moment up to `time` to the event that began last, so that none counts twice. */
static void
advance (Feed *feed, GArray *open, gint64 *now, gint64 time)
{
  for (; open->len > 0; g_array_set_size (open, open->len - 1)) {
    const Open *inner = &g_array_index (open, Open, open->len - 1);
    gint64 until = MIN (inner->end, time);
    if (until > *now) {
      add (feed, inner->stack, PROFPIPE_WEIGHT_HOST, until - *now);
      *now = until;
    }
    if (inner->end > time)
      break;
  }
  *now = time;
}

static void
sum_host_time (Feed *feed, Source *source)
{
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (Open));

  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (source->segment); track++) {
    gsize n_rows = 0;
    gint64 now = -PROFPIPE_TIME_LIMIT;
    const guint32 *rows = profpipe_index_get_rows (source->stacked, track, now, &n_rows);

    for (gsize i = 0; i < n_rows; i++) {
      guint32 row = rows[i];
      advance (feed, open, &now, source->starts[row]);
      Open event = { find_stack (feed, source, row, open), now + source->durations[row] };
      source->stacks[row] = event.stack;
      add (feed, event.stack, PROFPIPE_WEIGHT_COUNT, 1);
      g_array_append_val (open, event);
    }
    advance (feed, open, &now, PROFPIPE_TIME_LIMIT);
  }
}

static void
index_handed (Feed *feed, Source *source)
{
  GPtrArray *sets = profpipe_timeline_get_links (feed->timeline);
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint i = 0; i < sets->len; i++) {
    ProfpipeSegment *to = NULL;
    if (profpipe_links_get_kind (sets->pdata[i], NULL, &to) != PROFPIPE_LINK_HANDOVER ||
        to != source->segment)
      continue;
    for (guint32 link = 0; link < profpipe_links_get_length (sets->pdata[i]); link++) {
      guint32 from = 0, target = 0;
      profpipe_links_get (sets->pdata[i], link, &from, &target);
      g_array_append_val (rows, target);
    }
  }
  source->handed = profpipe_index_new (source->segment, (const guint32 *) rows->data, rows->len);
  source->leads_on |= rows->len > 0;
}

static const Source *
find_source (const Feed *feed, const ProfpipeSegment *segment)
{
  for (guint i = 0; i < feed->n_sources; i++)
    if (feed->sources[i].segment == segment)
      return &feed->sources[i];
  return NULL;
}

/* Follows one kind of link back to the host, then any queues, until a thread has a stack. */
static guint32
find_launch_stack (const Feed *feed, const Source *source, guint32 row, ProfpipeLinkKind kind)
{
  for (guint hops = 0; hops <= MAX_HANDOVERS && row != PROFPIPE_NONE; hops++) {
    ProfpipeSegment *from = NULL;
    gint64 time = 0;

    row = profpipe_timeline_find_source (feed->timeline, kind, source->segment, row, &from, &time);
    if (row == PROFPIPE_NONE || (source = find_source (feed, from)) == NULL)
      break;
    if (source->stacks[row] != PROFPIPE_EMPTY_STACK)
      return source->stacks[row];

    /* With whole microseconds, a frame often ends just where the next call begins. */
    time += time < source->starts[row] + source->durations[row];
    guint32 around = profpipe_index_find_innermost (source->stacked, source->tracks[row], time);
    if (around != PROFPIPE_NONE)
      return source->stacks[around];
    row = profpipe_index_find_innermost (source->handed, source->tracks[row], time);
    kind = PROFPIPE_LINK_HANDOVER;
  }
  return PROFPIPE_EMPTY_STACK;
}

static gboolean
may_lead_to_stack (const Feed *feed, ProfpipeLinkKind kind)
{
  GPtrArray *sets = profpipe_timeline_get_links (feed->timeline);

  for (guint i = 0; i < sets->len; i++) {
    ProfpipeSegment *from = NULL;
    const Source *source = profpipe_links_get_kind (sets->pdata[i], &from, NULL) == kind
                               ? find_source (feed, from)
                               : NULL;

    if (source != NULL && source->leads_on)
      return TRUE;
  }
  return FALSE;
}

static void
sum_device_time (Feed *feed, const Source *source)
{
  guint32 n_events = profpipe_segment_get_n_events (source->segment);
  gboolean asks_launches = may_lead_to_stack (feed, PROFPIPE_LINK_LAUNCH);

  for (guint32 row = 0; row < n_events; row++) {
    if (!is_device_work (source->roles[row]) || source->kinds[row] != PROFPIPE_KIND_SLICE)
      continue;
    guint32 stack = asks_launches ? find_launch_stack (feed, source, row, PROFPIPE_LINK_LAUNCH)
                                  : PROFPIPE_EMPTY_STACK;
    if (stack == PROFPIPE_EMPTY_STACK)
      stack = find_launch_stack (feed, source, row, PROFPIPE_LINK_OPERATOR);
    if (stack == PROFPIPE_EMPTY_STACK)
      stack = profpipe_stacks_push (feed->tree, stack, "(no stack)", -1);
    add (feed, stack, PROFPIPE_WEIGHT_DEVICE, source->durations[row]);
  }
}

static void
source_init (Source *source, ProfpipeSegment *segment)
{
  *source = (Source){
    .segment = segment,
    .stacks = profpipe_storage_new (guint32, profpipe_segment_get_n_events (segment)),
    .frames = profpipe_storage_new (char *, profpipe_segment_get_n_strings (segment)),
    .kinds = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_KIND),
    .roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE),
    .tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK),
    .names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME),
    .starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START),
    .durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION),
  };
}

static void
source_clear (Source *source)
{
  for (guint32 name = profpipe_segment_get_n_strings (source->segment); name-- > 0;)
    g_free (source->frames[name]);
  profpipe_storage_free ((gpointer) source->frames);
  profpipe_storage_free (source->stacks);
  g_clear_object (&source->stacked);
  g_clear_object (&source->handed);
}

static void
report_limits (const Feed *feed, ProfpipeContext *context)
{
  if (feed->n_too_deep > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                             "%u calls lie deeper than %d frames and count for their callers",
                             feed->n_too_deep, MAX_DEPTH);
  if (feed->n_too_long > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, NULL,
                             "%u durations would take the call stacks' sum past 2^63 ns and are "
                             "left out",
                             feed->n_too_long);
}

ProfpipeStacks *
stacks_feed (ProfpipeContext *context, gboolean with_operators)
{
  g_autoptr (ProfpipeStacks) tree = profpipe_stacks_new ();
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  g_autoptr (GHashTable) known = g_hash_table_new (NULL, NULL);
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  g_autofree Source *sources = g_new (Source, segments->len);
  Feed feed = { tree, timeline, sources, segments->len, with_operators, known, 0, 0 };
  gsize n_stacked = 0;

  for (guint i = 0; i < segments->len; i++) {
    source_init (&sources[i], segments->pdata[i]);
    n_stacked += index_stacked (&feed, &sources[i]);
    sum_host_time (&feed, &sources[i]);
  }
  for (guint i = 0; n_stacked > 0 && i < segments->len; i++)
    index_handed (&feed, &sources[i]);
  for (guint i = 0; n_stacked > 0 && i < segments->len; i++)
    sum_device_time (&feed, &sources[i]);
  for (guint i = 0; i < segments->len; i++)
    source_clear (&sources[i]);
  report_limits (&feed, context);
  return n_stacked > 0 ? g_steal_pointer (&tree) : NULL;
}
