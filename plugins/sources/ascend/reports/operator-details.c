/* SPDX-License-Identifier: Apache-2.0 */
/* operator_details.csv of torch_npu: each operator's time on the host and on the device. */
#include "tables.h"

#include <string.h>

#define HEADER                                                                                     \
  "Name,Input Shapes,Call Stack,Host Self Duration(us),Host Total Duration(us),"                   \
  "Device Self Duration(us),Device Total Duration(us),Device Self Duration With AICore(us),"       \
  "Device Total Duration With AICore(us)"

/* msprof's durations have digits below the nanosecond, and torch_npu's sums keep them. Counted in
 * whole femtoseconds, they add up without the noise of binary fractions. */
#define FEMTOSECOND_SHIFT 9
#define FEMTOSECONDS_PER_MICROSECOND 1e9
#define FEMTOSECONDS_PER_NANOSECOND 1e6

typedef struct {
  GObject parent;
} AscendOperatorDetails;

enum {
  ALL_TASKS,
  AI_CORE_TASKS,
  N_SUMS
};

typedef struct {
  gint64 host_self;
  double own[N_SUMS], total[N_SUMS];
} Times;

typedef struct {
  ProfpipeSegment *segment;
  const gint64 *starts, *durations;
  GArray *rows;    /* the operators, by start */
  guint32 *places; /* for each row of the segment, its place in `rows` or PROFPIPE_NONE */
  Times *times;    /* by place */
} Operators;

static void
list_operators (Operators *self)
{
  const guint32 *categories =
      profpipe_segment_peek_column (self->segment, PROFPIPE_COLUMN_CATEGORY);
  const guint8 *roles = profpipe_segment_peek_column (self->segment, PROFPIPE_COLUMN_ROLE);
  guint32 n_events = profpipe_segment_get_n_events (self->segment);

  for (guint32 row = 0; row < n_events; row++) {
    self->places[row] = PROFPIPE_NONE;
    if (roles[row] != PROFPIPE_ROLE_STEP &&
        g_str_equal (profpipe_segment_get_string (self->segment, categories[row]), "cpu_op"))
      g_array_append_val (self->rows, row);
  }
  profpipe_sort_rows ((guint32 *) self->rows->data, self->rows->len, self->starts);
  for (guint32 place = 0; place < self->rows->len; place++)
    self->places[g_array_index (self->rows, guint32, place)] = place;
}

static void
add_task (Times *times, ProfpipeSegment *device, guint32 row)
{
  const gint64 *durations = profpipe_segment_peek_column (device, PROFPIPE_COLUMN_DURATION);
  gsize length = 0;
  gint64 exact = 0;
  const char *text = profpipe_segment_get_record (device, row, &length);

  text = profpipe_json_find (text, length, "dur", &length);
  double duration = profpipe_json_get_decimal (text, length, FEMTOSECOND_SHIFT, &exact)
                        ? (double) exact
                        : (double) durations[row] * FEMTOSECONDS_PER_NANOSECOND;
  times->own[ALL_TASKS] += duration;
  text = profpipe_segment_find_argument (device, row, "Task Type", &length);
  if (length == strlen ("\"AI_CORE\"") && memcmp (text, "\"AI_CORE\"", length) == 0)
    times->own[AI_CORE_TASKS] += duration;
}

static void
add_tasks (Operators *self, ProfpipeLinks *links)
{
  ProfpipeSegment *from = NULL, *to = NULL;

  if (profpipe_links_get_kind (links, &from, &to) != PROFPIPE_LINK_OPERATOR ||
      from != self->segment)
    return;
  for (guint32 i = 0; i < profpipe_links_get_length (links); i++) {
    guint32 source = 0, target = 0;

    profpipe_links_get (links, i, &source, &target);
    if (self->places[source] != PROFPIPE_NONE)
      add_task (&self->times[self->places[source]], to, target);
  }
}

static gboolean
begins_inside (const Operators *self, guint32 inner, guint32 outer)
{
  gint64 end = self->starts[outer] + self->durations[outer];

  return self->starts[inner] < end || (self->starts[inner] == end && self->durations[inner] == 0);
}

/* Ends the innermost open operator, whose children have all ended. */
static void
close_operator (Operators *self, GArray *open)
{
  guint32 row = g_array_index (open, guint32, open->len - 1);
  Times *times = &self->times[self->places[row]];

  g_array_set_size (open, open->len - 1);
  for (int sum = 0; sum < N_SUMS; sum++)
    times->total[sum] += times->own[sum];
  if (open->len == 0)
    return;

  Times *parent = &self->times[self->places[g_array_index (open, guint32, open->len - 1)]];
  parent->host_self = MAX (parent->host_self - self->durations[row], 0);
  for (int sum = 0; sum < N_SUMS; sum++)
    parent->total[sum] += times->total[sum];
}

/* An operator is a child only of one on its own thread. */
static void
sum_tree (Operators *self)
{
  g_autoptr (ProfpipeIndex) index =
      profpipe_index_new (self->segment, (guint32 *) self->rows->data, self->rows->len);
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (self->segment); track++) {
    gsize n_rows = 0;
    const guint32 *rows = profpipe_index_get_rows (index, track, G_MININT64, &n_rows);

    for (gsize i = 0; i < n_rows; i++) {
      while (open->len > 0 &&
             !begins_inside (self, rows[i], g_array_index (open, guint32, open->len - 1)))
        close_operator (self, open);
      self->times[self->places[rows[i]]].host_self = self->durations[rows[i]];
      g_array_append_val (open, rows[i]);
    }
    while (open->len > 0)
      close_operator (self, open);
  }
}

static void
append_argument (GString *out, ProfpipeSegment *segment, guint32 row, const char *key)
{
  gsize length = 0;
  const char *value = profpipe_segment_find_argument (segment, row, key, &length);
  g_autofree char *text = profpipe_json_dup_text (value, length);

  g_string_append_c (out, ',');
  profpipe_append_csv_cell (out, text, -1);
}

static void
append_host_time (GString *out, gint64 time)
{
  g_string_append_c (out, ',');
  profpipe_append_double (out, (double) time / 1000);
}

static void
append_device_time (GString *out, double time)
{
  g_string_append_c (out, ',');
  if (time == 0)
    g_string_append_c (out, '0');
  else
    profpipe_append_double (out, time / FEMTOSECONDS_PER_MICROSECOND);
}

static void
format_operators (GString *out, gsize first, gsize end, gpointer user_data)
{
  const Operators *self = user_data;
  const guint32 *names = profpipe_segment_peek_column (self->segment, PROFPIPE_COLUMN_NAME);

  for (gsize place = first; place < end; place++) {
    guint32 row = g_array_index (self->rows, guint32, place);
    const Times *times = &self->times[place];

    profpipe_append_csv_cell (out, profpipe_segment_get_string (self->segment, names[row]), -1);
    append_argument (out, self->segment, row, "Input Dims");
    append_argument (out, self->segment, row, "Call stack");
    append_host_time (out, times->host_self);
    append_host_time (out, self->durations[row]);
    for (int sum = 0; sum < N_SUMS; sum++) {
      append_device_time (out, times->own[sum]);
      append_device_time (out, times->total[sum]);
    }
    g_string_append (out, "\r\n");
  }
}

static gboolean
write_operator_times (ProfpipeContext *context, GError **error)
{
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  ProfpipeSegment *segment = profpipe_timeline_find_segment (timeline, ASCEND_SEGMENT_FRAMEWORK);
  GPtrArray *links = profpipe_timeline_get_links (timeline);

  if (segment == NULL)
    return ascend_skip (error, "the capture has no records of the framework");

  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  profpipe_autostorage guint32 *places =
      profpipe_storage_new (guint32, profpipe_segment_get_n_events (segment));
  Operators operators = {
    .segment = segment,
    .starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START),
    .durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION),
    .rows = rows,
    .places = places,
  };
  list_operators (&operators);
  if (rows->len == 0)
    return ascend_skip (error, "the capture has no operators");

  profpipe_autostorage Times *times = profpipe_storage_new (Times, rows->len);
  operators.times = times;
  for (guint i = 0; i < links->len; i++)
    add_tasks (&operators, links->pdata[i]);
  sum_tree (&operators);
  return ascend_report_write_rows (context, OPERATOR_DETAILS_FILE, HEADER, rows->len,
                                   format_operators, &operators, error);
}

static gboolean
write_details (const AscendCapture *capture, ProfpipeContext *context, GError **error)
{
  return capture->framework == ASCEND_FRAMEWORK_TORCH
             ? write_operator_times (context, error)
             : write_operator_shapes (capture, context, error);
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  return ascend_report_run (context, OPERATOR_DETAILS_FILE, write_details, error);
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  ascend_report_describe (description, "Lists the framework's operators with their input shapes",
                          OPERATOR_DETAILS_FILE);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_TIMELINE);
}

PROFPIPE_DEFINE_POST_HOOK (AscendOperatorDetails, ascend_operator_details, NULL, describe, run)
