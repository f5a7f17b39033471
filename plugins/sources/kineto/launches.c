/* SPDX-License-Identifier: Apache-2.0 */
/* Joins device work to its launch call and its operator. Flows play no part: some traces have none,
 * and most have ends without a start. */
#include <string.h>

#include "kineto.h"

typedef struct {
  KinetoTrace *trace;
  ProfpipeJoin *operators; /* by External id; made when first needed */
  gint64 *call_ids;        /* for each row of `calls`, until they are joined */
  guint32 *calls;          /* for each row of `work` */
  guint8 *claims;          /* by row: how much work names a call, up to 2 */
} Linker;

/* Stand-ins for an id. Those that are compared as text lie just above the lower. */
#define NO_ID G_MININT64
#define UNREAD_ID G_MAXINT64

/* It leaves the segment as it is, so threads may call it side by side. */
static gint64
peek_id (const KinetoTrace *trace, guint32 row, const char *key)
{
  gsize length = 0;
  const char *value = profpipe_segment_find_argument (trace->segment, row, key, &length);
  gint64 id = 0;

  if (value == NULL || value[0] == 'n')
    return NO_ID;
  return profpipe_json_get_decimal (value, length, 0, &id) && id != NO_ID ? id : UNREAD_ID;
}

/* An id that is too long for an integer is compared as text. */
static gboolean
settle_id (const KinetoTrace *trace, guint32 row, const char *key, gint64 *id)
{
  if (*id == UNREAD_ID) {
    gsize length = 0;
    const char *value = profpipe_segment_find_argument (trace->segment, row, key, &length);

    *id = NO_ID + profpipe_segment_intern (trace->segment, value, (gssize) length);
  }
  return *id != NO_ID;
}

static gboolean
get_id (const KinetoTrace *trace, guint32 row, const char *key, gint64 *id)
{
  *id = peek_id (trace, row, key);
  return settle_id (trace, row, key, id);
}

static gboolean
get_external_id (const KinetoTrace *trace, guint32 row, gint64 *id)
{
  return (get_id (trace, row, "External id", id) || get_id (trace, row, "external id", id)) &&
         *id != 0;
}

static void
peek_ids (const KinetoTrace *trace, const KinetoRows *rows, gint64 *ids)
{
  for (guint i = 0; i < rows->len; i++)
    ids[i] = peek_id (trace, kineto_row (rows, i), trace->correlation_key);
}

/* The work's ids wait where the times of its launches will be. */
static void
read_ids (gsize part, gpointer data)
{
  Linker *linker = data;
  const KinetoTrace *trace = linker->trace;

  peek_ids (trace, part == 0 ? trace->calls : trace->work,
            part == 0 ? linker->call_ids : trace->launch_times);
}

static void
find_calls (Linker *linker)
{
  const KinetoTrace *trace = linker->trace;
  g_autoptr (ProfpipeJoin) join = profpipe_join_new (trace->segment);

  for (guint i = 0; i < trace->calls->len; i++) {
    guint32 row = kineto_row (trace->calls, i);
    gint64 id = linker->call_ids[i];

    if (settle_id (trace, row, trace->correlation_key, &id))
      profpipe_join_add (join, row, kineto_find_part (trace, row), id);
  }
  g_clear_pointer (&linker->call_ids, profpipe_storage_free);
  for (guint i = 0; i < trace->work->len; i++) {
    guint32 row = kineto_row (trace->work, i);
    gint64 id = trace->launch_times[i];
    guint32 call = settle_id (trace, row, trace->correlation_key, &id)
                       ? profpipe_join_find (join, row, kineto_find_part (trace, row), id)
                       : PROFPIPE_NONE;

    linker->calls[i] = call;
    if (call != PROFPIPE_NONE && linker->claims[call] < 2)
      linker->claims[call]++;
  }
}

static void
prepare (gsize part, gpointer data)
{
  Linker *linker = data;
  KinetoTrace *trace = linker->trace;

  if (part == 0) {
    find_calls (linker);
    return;
  }
  trace->operators =
      profpipe_index_new_for_roles (trace->segment, PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_OPERATOR));
  /* The first search works out how they nest. */
  profpipe_index_find_innermost (trace->operators, 0, 0);
}

/* For a launch that is missing, or that names its thread otherwise than the operators do. */
static guint32
find_operator_by_id (Linker *linker, guint32 row)
{
  const KinetoTrace *trace = linker->trace;
  gint64 id = 0, other = 0;

  /* Traces of 2022 and 2023 repeat the correlation here, which is no operator's id. */
  if (!get_external_id (trace, row, &id) ||
      (get_id (trace, row, trace->correlation_key, &other) && id == other))
    return PROFPIPE_NONE;
  if (linker->operators == NULL) {
    linker->operators = profpipe_join_new (trace->segment);
    for (guint32 at = 0, end = profpipe_segment_get_n_events (trace->segment); at < end; at++)
      if (trace->roles[at] == PROFPIPE_ROLE_OPERATOR && get_external_id (trace, at, &other))
        profpipe_join_add (linker->operators, at, kineto_find_part (trace, at), other);
  }
  return profpipe_join_find (linker->operators, row, kineto_find_part (trace, row), id);
}

/* ROCm's tracer can give a kernel the ids of another thread's launch. A call that names its one
 * kernel shows which claim is false. */
static gboolean
claims_falsely (const Linker *linker, guint32 row, guint32 call)
{
  if (call == PROFPIPE_NONE || linker->claims[call] < 2 ||
      linker->trace->roles[row] == PROFPIPE_ROLE_COPY)
    return FALSE;

  g_autofree char *kernel = kineto_dup_text (linker->trace, call, "kernel");
  return kernel != NULL && *kernel != '\0' &&
         strcmp (kernel, kineto_name (linker->trace, row)) != 0;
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
link_work (Linker *linker, guint32 row, guint32 call)
{
  KinetoTrace *trace = linker->trace;
  guint32 cause = PROFPIPE_NONE;
  gint64 time = KINETO_NO_LAUNCH;

  if (call != PROFPIPE_NONE) {
    time = trace->starts[call];
    profpipe_links_add (trace->launches, call, row, time);
    if (blocks_its_call (trace, row))
      profpipe_segment_set_role (trace->segment, call, PROFPIPE_ROLE_WAIT);
    cause = kineto_find_operator (trace, call);
  }
  if (cause == PROFPIPE_NONE)
    cause = find_operator_by_id (linker, row);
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
    profpipe_context_report_coded (
        trace->context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_NO_LAUNCH, trace->path,
        "%u of %u device events have no launch call in the trace; they are %s", n_launchless,
        trace->work->len, ignore ? "left out of all figures" : "kept and counted");
}

static void
report_unanswered (const Linker *linker)
{
  const KinetoTrace *trace = linker->trace;
  guint n_launches = 0, n_unanswered = 0;
  /* By name: 1 more than whether it launches a kernel, once that is known. */
  profpipe_autostorage guint8 *verdicts =
      profpipe_storage_new (guint8, profpipe_segment_get_n_strings (trace->segment));

  for (guint i = 0; i < trace->calls->len; i++) {
    guint32 row = kineto_row (trace->calls, i);
    guint8 *verdict = &verdicts[trace->names[row]];

    if (*verdict == 0) {
      const char *name = kineto_name (trace, row);

      *verdict = 1 + (strstr (name, "Launch") != NULL && strstr (name, "HostFunc") == NULL);
    }
    if (*verdict == 1)
      continue;
    n_launches++;
    n_unanswered += linker->claims[row] == 0;
  }
  if (n_unanswered > 0)
    profpipe_context_report_coded (trace->context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_NO_KERNEL,
                                   trace->path, "%u of %u launch calls have no kernel in the trace",
                                   n_unanswered, n_launches);
}

/* A merger that is given a trace twice, or a tracer that flushes a buffer twice, repeats work. */
static void
report_repeats (const Linker *linker)
{
  const KinetoTrace *trace = linker->trace;
  const gint64 *durations = profpipe_segment_peek_column (trace->segment, PROFPIPE_COLUMN_DURATION);
  const guint32 *tracks = profpipe_segment_peek_column (trace->segment, PROFPIPE_COLUMN_TRACK);
  profpipe_autostorage guint32 *firsts = NULL; /* by call: the row of its first work, plus 1 */
  guint n_repeats = 0;

  for (guint i = 0; i < trace->work->len; i++) {
    guint32 row = kineto_row (trace->work, i), call = linker->calls[i];

    if (call == PROFPIPE_NONE || linker->claims[call] < 2)
      continue;
    if (firsts == NULL)
      firsts = profpipe_storage_new (guint32, profpipe_segment_get_n_events (trace->segment));
    if (firsts[call] == 0)
      firsts[call] = row + 1;

    guint32 first = firsts[call] - 1;
    n_repeats += first != row && durations[row] > 0 && trace->starts[first] == trace->starts[row] &&
                 durations[first] == durations[row] && tracks[first] == tracks[row] &&
                 strcmp (kineto_name (trace, first), kineto_name (trace, row)) == 0;
  }
  if (n_repeats > 0)
    profpipe_context_report (
        trace->context, PROFPIPE_SEVERITY_GAP, trace->path,
        "%u device events repeat another's launch, name, stream and times; "
        "they count once in the device's time, and twice in the tables of kernels",
        n_repeats);
}

void
kineto_link_launches (KinetoTrace *trace, gboolean ignore_launchless)
{
  profpipe_autostorage guint8 *claims =
      profpipe_storage_new (guint8, profpipe_segment_get_n_events (trace->segment));
  profpipe_autostorage guint32 *calls = profpipe_storage_new (guint32, trace->work->len);
  Linker linker = { .trace = trace, .calls = calls, .claims = claims };
  guint n_launchless = 0, n_false = 0;

  linker.call_ids = profpipe_storage_new (gint64, trace->calls->len);
  profpipe_context_run_parts (trace->context, 2, read_ids, &linker);
  profpipe_context_run_parts (trace->context, 2, prepare, &linker);
  for (guint i = 0; i < trace->work->len; i++) {
    guint32 row = kineto_row (trace->work, i);
    gboolean is_false = claims_falsely (&linker, row, calls[i]);

    trace->launch_times[i] = is_false ? KINETO_NO_LAUNCH : link_work (&linker, row, calls[i]);
    n_launchless += trace->launch_times[i] == KINETO_NO_LAUNCH;
    n_false += is_false;
  }
  if (n_false > 0)
    profpipe_context_report (trace->context, PROFPIPE_SEVERITY_GAP, trace->path,
                             "%u kernels carry the id of a call that launched another kernel; they "
                             "are given to no call or operator",
                             n_false);
  report_launchless (trace, n_launchless, ignore_launchless);
  report_unanswered (&linker);
  report_repeats (&linker);
  g_clear_object (&linker.operators);
}
