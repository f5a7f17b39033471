/* SPDX-License-Identifier: Apache-2.0 */
/* Joins device work to its launch call and its operator. Flows play no part: some traces have none,
 * and most have ends without a start. */
#include "kineto.h"

/* Host events by an id. In a merged trace, several can have the same one. */
typedef struct {
  GArray *rows; /* by id, then by start */
  gint64 *ids;  /* by row */
} Directory;

typedef struct {
  KinetoTrace *trace;
  Directory calls, operators;
  guint8 *answered; /* by row: whether a call's work is in the trace */
} Linker;

static gboolean
get_id (const KinetoTrace *trace, guint32 row, const char *key, gint64 *id)
{
  gsize length = 0;
  const char *value = profpipe_segment_find_argument (trace->segment, row, key, &length);

  if (value == NULL || value[0] == 'n')
    return FALSE;
  /* An id that is too long for an integer is compared as text. */
  if (!profpipe_json_get_decimal (value, length, 0, id))
    *id = G_MININT64 + profpipe_segment_intern (trace->segment, value, (gssize) length);
  return TRUE;
}

static gboolean
get_external_id (const KinetoTrace *trace, guint32 row, gint64 *id)
{
  return (get_id (trace, row, "External id", id) || get_id (trace, row, "external id", id)) &&
         *id != 0;
}

static void
directory_init (Directory *directory, const KinetoTrace *trace)
{
  directory->rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  directory->ids = g_new (gint64, profpipe_segment_get_n_events (trace->segment));
}

static void
directory_clear (Directory *directory)
{
  g_clear_pointer (&directory->rows, g_array_unref);
  g_clear_pointer (&directory->ids, g_free);
}

static void
directory_sort (Directory *directory, const KinetoTrace *trace)
{
  profpipe_sort_rows ((guint32 *) directory->rows->data, directory->rows->len, trace->starts);
  profpipe_sort_rows ((guint32 *) directory->rows->data, directory->rows->len, directory->ids);
}

/* Finds the last event of an id that starts by `time`. Clocks drift, so failing that, the first. */
static guint32
directory_find (const Directory *directory, const KinetoTrace *trace, gint64 id, gint64 time)
{
  const GArray *rows = directory->rows;
  guint low = 0;

  for (guint high = rows->len; low < high;) {
    guint middle = low + (high - low) / 2;
    guint32 row = kineto_row (rows, middle);
    if (directory->ids[row] < id || (directory->ids[row] == id && trace->starts[row] <= time))
      low = middle + 1;
    else
      high = middle;
  }
  for (guint at = low > 0 ? low - 1 : 0; at <= low && at < rows->len; at++)
    if (directory->ids[kineto_row (rows, at)] == id)
      return kineto_row (rows, at);
  return PROFPIPE_NONE;
}

static void
list_calls (Directory *calls, const KinetoTrace *trace)
{
  directory_init (calls, trace);
  for (guint i = 0; i < trace->calls->len; i++) {
    guint32 row = kineto_row (trace->calls, i);
    if (get_id (trace, row, trace->correlation_key, &calls->ids[row]))
      g_array_append_val (calls->rows, row);
  }
  directory_sort (calls, trace);
}

static void
list_operators (Directory *operators, const KinetoTrace *trace)
{
  guint32 n_events = profpipe_segment_get_n_events (trace->segment);

  directory_init (operators, trace);
  for (guint32 row = 0; row < n_events; row++)
    if (trace->roles[row] == PROFPIPE_ROLE_OPERATOR &&
        get_external_id (trace, row, &operators->ids[row]))
      g_array_append_val (operators->rows, row);
  directory_sort (operators, trace);
}

/* For a launch that is missing, or that names its thread otherwise than the operators do. */
static guint32
find_operator_by_id (Linker *linker, guint32 row, gint64 correlation)
{
  gint64 id = 0;

  /* Traces of 2022 and 2023 repeat the correlation here, which is no operator's id. */
  if (!get_external_id (linker->trace, row, &id) || id == correlation)
    return PROFPIPE_NONE;
  if (linker->operators.rows == NULL)
    list_operators (&linker->operators, linker->trace);
  return directory_find (&linker->operators, linker->trace, id, linker->trace->starts[row]);
}

/* A copy into pageable host memory returns only when it is done, even from an `Async` call. */
static gboolean
blocks_its_call (const KinetoTrace *trace, guint32 row)
{
  return trace->roles[row] == PROFPIPE_ROLE_COPY &&
         strstr (kineto_name (trace, row), "Device -> Pageable") != NULL;
}

/* Returns the time of the launch. */
static gint64
link_work (Linker *linker, guint32 row)
{
  KinetoTrace *trace = linker->trace;
  guint32 call = PROFPIPE_NONE, cause = PROFPIPE_NONE;
  gint64 correlation = 0, time = KINETO_NO_LAUNCH;

  if (get_id (trace, row, trace->correlation_key, &correlation))
    call = directory_find (&linker->calls, trace, correlation, trace->starts[row]);
  if (call != PROFPIPE_NONE) {
    time = trace->starts[call];
    profpipe_links_add (trace->launches, call, row, time);
    linker->answered[call] = TRUE;
    if (blocks_its_call (trace, row))
      profpipe_segment_set_role (trace->segment, call, PROFPIPE_ROLE_WAIT);
    cause = kineto_find_operator (trace, call);
  }
  if (cause == PROFPIPE_NONE)
    cause = find_operator_by_id (linker, row, correlation);
  if (cause != PROFPIPE_NONE)
    profpipe_links_add (trace->causes, cause, row,
                        call != PROFPIPE_NONE ? time : trace->starts[cause]);
  return time;
}

static void
report_launchless (KinetoTrace *trace, guint n_launchless, gboolean ignore)
{
  /* A trace of the device alone has no launches at all, and would be left with nothing. */
  ignore &= n_launchless < trace->work->len;
  for (guint i = 0; ignore && i < trace->work->len; i++)
    if (trace->launch_times[i] == KINETO_NO_LAUNCH)
      profpipe_segment_set_role (trace->segment, kineto_row (trace->work, i), PROFPIPE_ROLE_OTHER);

  if (n_launchless > 0)
    profpipe_context_report (trace->context, PROFPIPE_SEVERITY_GAP, trace->path,
                             "%u of %u device events have no launch call in the trace; they are %s",
                             n_launchless, trace->work->len,
                             ignore ? "left out of all figures" : "kept and counted");
}

static void
report_unanswered (const Linker *linker)
{
  const KinetoTrace *trace = linker->trace;
  guint n_launches = 0, n_unanswered = 0;

  for (guint i = 0; i < trace->calls->len; i++) {
    guint32 row = kineto_row (trace->calls, i);
    const char *name = kineto_name (trace, row);
    if (strstr (name, "Launch") == NULL || strstr (name, "HostFunc") != NULL)
      continue;
    n_launches++;
    n_unanswered += !linker->answered[row];
  }
  if (n_unanswered > 0)
    profpipe_context_report (trace->context, PROFPIPE_SEVERITY_GAP, trace->path,
                             "%u of %u launch calls have no kernel in the trace", n_unanswered,
                             n_launches);
}

void
kineto_link_launches (KinetoTrace *trace, gboolean ignore_launchless)
{
  g_autofree guint8 *answered = g_new0 (guint8, profpipe_segment_get_n_events (trace->segment));
  Linker linker = { .trace = trace, .answered = answered };
  guint n_launchless = 0;

  list_calls (&linker.calls, trace);
  for (guint i = 0; i < trace->work->len; i++) {
    trace->launch_times[i] = link_work (&linker, kineto_row (trace->work, i));
    n_launchless += trace->launch_times[i] == KINETO_NO_LAUNCH;
  }
  report_launchless (trace, n_launchless, ignore_launchless);
  report_unanswered (&linker);
  directory_clear (&linker.calls);
  directory_clear (&linker.operators);
}
