/* SPDX-License-Identifier: Apache-2.0 */
/* Which step and class a communication operator belongs to. */
#include "communication.h"

/* communication.json has its start times as doubles, which step by 0.25 µs. */
#define START_TOLERANCE_NS 1000

/* The communication operators of a segment, by start. */
typedef struct {
  ProfpipeSegment *segment;
  const gint64 *starts;
  GArray *rows;
} Events;

typedef struct {
  Events shown;         /* those of the timeline */
  Events recorded;      /* all of them, if the user has chosen steps */
  ProfpipeSteps *steps; /* the timeline's */
  gboolean narrowed, for_torch;
} Placer;

static Events
list_events (ProfpipeSegment *segment)
{
  Events events = { segment, NULL, g_array_new (FALSE, FALSE, sizeof (guint32)) };

  if (segment == NULL)
    return events;

  const guint8 *roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE);
  guint32 n_events = profpipe_segment_get_n_events (segment);
  for (guint32 row = 0; row < n_events; row++)
    if (roles[row] == PROFPIPE_ROLE_COMMUNICATION)
      g_array_append_val (events.rows, row);
  events.starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);
  profpipe_sort_rows ((guint32 *) events.rows->data, events.rows->len, events.starts);
  return events;
}

/* Replaces `start` by that of the operator's event, if there is one. */
static gboolean
find_event (const Events *events, const Operator *op, gint64 *start)
{
  const guint32 *rows = (const guint32 *) events->rows->data;
  guint low = 0, high = events->rows->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (events->starts[rows[middle]] < *start - START_TOLERANCE_NS)
      low = middle + 1;
    else
      high = middle;
  }
  for (; low < events->rows->len && events->starts[rows[low]] <= *start + START_TOLERANCE_NS;
       low++) {
    const guint32 *names = profpipe_segment_peek_column (events->segment, PROFPIPE_COLUMN_NAME);
    const char *name = profpipe_segment_get_string (events->segment, names[rows[low]]);

    if (g_str_has_prefix (op->key, name) && strchr ("@", op->key[strlen (name)]) != NULL) {
      *start = events->starts[rows[low]];
      return TRUE;
    }
  }
  return FALSE;
}

/* torch_npu's windows can overlap; the first then has the operator. */
static guint32
find_window (const Placer *self, gint64 time)
{
  guint32 place = profpipe_steps_find (self->steps, time);

  for (; self->for_torch && place != PROFPIPE_NONE && place > 0; place--) {
    gint64 end = 0;
    profpipe_steps_get (self->steps, place - 1, NULL, NULL, NULL, &end);
    if (end <= time)
      break;
  }
  return place;
}

/* Returns FALSE if the operator is not in the steps that the user chose. */
static gboolean
place_operator (const Placer *self, const Operator *op, guint32 *window)
{
  Span stated = span_find (span_find (op->info, TIME_INFO), START_TIME);
  gint64 start = 0;

  *window = PROFPIPE_NONE;
  if (!profpipe_json_get_decimal (stated.data, stated.length, 3, &start) || start < 0 ||
      start > PROFPIPE_TIME_LIMIT)
    return TRUE;

  gboolean shown = find_event (&self->shown, op, &start);
  *window = find_window (self, start);
  if (shown || !self->narrowed)
    return TRUE;
  return !find_event (&self->recorded, op, &start) &&
         (*window != PROFPIPE_NONE || profpipe_steps_get_length (self->steps) == 0);
}

static OperatorClass
classify (const Operator *op, gboolean for_torch)
{
  g_autofree char *key = g_ascii_strdown (op->key, -1);
  gboolean is_p2p = for_torch ? g_str_has_prefix (key, "hcom_send") ||
                                    g_str_has_prefix (key, "hcom_receive") ||
                                    g_str_has_prefix (key, "hcom_batchsendrecv")
                              : strstr (key, "send") != NULL || strstr (key, "receive") != NULL;

  return is_p2p ? CLASS_P2P : CLASS_COLLECTIVE;
}

static void
step_free (gpointer data)
{
  Step *step = data;

  g_free (step->key);
  for (int class = 0; class < N_CLASSES; class ++)
    g_ptr_array_unref (step->classes[class]);
  g_free (step);
}

static void
add_step (GPtrArray *steps, char *key)
{
  Step *step = g_new (Step, 1);

  *step = (Step){ key, { g_ptr_array_new (), g_ptr_array_new () } };
  g_ptr_array_add (steps, step);
}

static GPtrArray *
make_steps (const AscendCapture *capture, ProfpipeSteps *windows, gboolean has_times)
{
  GPtrArray *steps = g_ptr_array_new_with_free_func (step_free);
  gboolean numbered = ascend_capture_is_mindspore (capture, MINDSPORE_2_6, G_MAXINT);
  gboolean apart =
      capture->framework != ASCEND_FRAMEWORK_MINDSPORE ||
      (numbered && ascend_capture_has_schedule (capture, profpipe_steps_get_length (windows) > 0));

  for (guint32 i = 0; apart && has_times && i < profpipe_steps_get_length (windows); i++)
    add_step (steps, g_strdup_printf ("step%" G_GINT64_FORMAT,
                                      profpipe_steps_get (windows, i, NULL, NULL, NULL, NULL)));
  if (steps->len == 0)
    add_step (steps, g_strdup (numbered ? "step0" : "step"));
  return steps;
}

GPtrArray *
communication_sort_into_steps (const AscendCapture *capture, ProfpipeContext *context,
                               const GPtrArray *operators)
{
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  g_autoptr (GPtrArray) devices = profpipe_context_list (context, ASCEND_PRODUCT_DEVICE);
  gboolean narrowed = profpipe_context_get_step_range (context, NULL, NULL);
  Placer placer = {
    .shown = list_events (profpipe_timeline_find_segment (timeline, ASCEND_SEGMENT_DEVICE)),
    .recorded = list_events (narrowed && devices->len > 0 ? devices->pdata[0] : NULL),
    .steps = profpipe_timeline_get_source_steps (timeline),
    .narrowed = narrowed,
    .for_torch = capture->framework == ASCEND_FRAMEWORK_TORCH,
  };
  GPtrArray *steps =
      make_steps (capture, placer.steps, ((Operator *) operators->pdata[0])->info.data != NULL);
  guint n_outside = 0;

  for (guint i = 0; i < operators->len; i++) {
    Operator *op = operators->pdata[i];
    guint32 window = 0;

    if ((narrowed || steps->len > 1) && !place_operator (&placer, op, &window))
      continue;
    if (steps->len > 1 && window == PROFPIPE_NONE) {
      n_outside++;
      continue;
    }
    Step *step = steps->pdata[steps->len > 1 ? window : 0];
    g_ptr_array_add (step->classes[classify (op, placer.for_torch)], op);
  }
  if (n_outside > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                             "%u communication operators ran outside every step and are not in "
                             "communication.json",
                             n_outside);
  g_array_unref (placer.shown.rows);
  g_array_unref (placer.recorded.rows);
  return steps;
}
