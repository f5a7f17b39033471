/* SPDX-License-Identifier: Apache-2.0 */
/* Links device work to the calls that launched it. */
#include "msprof.h"

typedef struct {
  gint64 connection, start;
  guint32 row;
} Call;

static gboolean
get_connection (ProfpipeSegment *segment, guint32 row, gint64 *connection)
{
  gsize length = 0;
  const char *value = profpipe_segment_find_argument (segment, row, "connection_id", &length);

  return value != NULL && profpipe_json_get_decimal (value, length, 0, connection) &&
         *connection >= 0 && *connection != G_MAXUINT32;
}

static int
compare_calls (gconstpointer a, gconstpointer b)
{
  const Call *first = a, *second = b;

  if (first->connection != second->connection)
    return first->connection < second->connection ? -1 : 1;
  return (first->start > second->start) - (first->start < second->start);
}

static GArray *
list_calls (ProfpipeSegment *segment)
{
  GArray *calls = g_array_new (FALSE, FALSE, sizeof (Call));
  AscendEvents events = ascend_peek_events (segment);

  for (guint32 row = 0; row < events.length; row++) {
    Call call = { .start = events.starts[row], .row = row };
    if (events.roles[row] == PROFPIPE_ROLE_RUNTIME &&
        get_connection (segment, row, &call.connection))
      g_array_append_val (calls, call);
  }
  g_array_sort (calls, compare_calls);
  return calls;
}

/* Ids begin anew in each recording, so the last call before the task is taken. */
static const Call *
find_call (const GArray *calls, const Call *task)
{
  guint low = 0;

  for (guint high = calls->len; low < high;) {
    guint middle = low + (high - low) / 2;
    if (compare_calls (&g_array_index (calls, Call, middle), task) <= 0)
      low = middle + 1;
    else
      high = middle;
  }

  /* The device's clock can be a few microseconds behind the host's. */
  for (guint place = low > 0 ? low - 1 : 0; place <= low && place < calls->len; place++)
    if (g_array_index (calls, Call, place).connection == task->connection)
      return &g_array_index (calls, Call, place);
  return NULL;
}

/* A kernel that Ascend C launches directly has only the end of its arrow. */
static gsize
link_by_connection (ProfpipeSegment *segment, ProfpipeLinks *links)
{
  AscendEvents events = ascend_peek_events (segment);
  profpipe_autostorage guint8 *linked = profpipe_storage_new (guint8, events.length);
  g_autoptr (GArray) calls = NULL;
  guint32 n_drawn = profpipe_links_get_length (links);

  for (guint32 i = 0; i < n_drawn; i++) {
    guint32 source = 0, target = 0;
    profpipe_links_get (links, i, &source, &target);
    linked[target] = TRUE;
  }
  for (guint32 row = 0; row < events.length; row++) {
    Call task = { .start = events.starts[row] };

    if (linked[row] ||
        (events.roles[row] != PROFPIPE_ROLE_COMPUTE &&
         events.roles[row] != PROFPIPE_ROLE_COMMUNICATION) ||
        !get_connection (segment, row, &task.connection))
      continue;
    if (calls == NULL)
      calls = list_calls (segment);

    const Call *call = find_call (calls, &task);
    if (call != NULL)
      profpipe_links_add (links, call->row, row, call->start);
  }
  return profpipe_links_get_length (links) - n_drawn;
}

MsprofArrows
msprof_follow_arrows (ProfpipeSegment *segment)
{
  MsprofArrows arrows = { 0 };

  arrows.launches = profpipe_links_new_from_flows (PROFPIPE_LINK_LAUNCH, segment, "HostToDevice",
                                                   "connection_id", &arrows.n_unmatched);
  return arrows;
}

void
msprof_complete_launches (ProfpipeContext *context, ProfpipeSegment *segment,
                          const MsprofArrows *arrows)
{
  gsize n_mended = link_by_connection (segment, arrows->launches);

  if (arrows->n_unmatched > n_mended)
    profpipe_context_report (
        context, PROFPIPE_SEVERITY_GAP, NULL,
        "%" G_GSIZE_FORMAT " HostToDevice flows lack their call or their task; %u are whole",
        arrows->n_unmatched - n_mended, profpipe_links_get_length (arrows->launches));
}
