/* SPDX-License-Identifier: Apache-2.0 */
/* slowest.csv: the longest kernel calls of any source. */
#include "toylog.h"

typedef struct {
  GObject parent;
  guint count;
} ToylogSlowest;

typedef struct {
  const char *name;
  gint64 start, duration;
} Call;

static void
add_options (GObjectClass *class)
{
  profpipe_add_option (
      class, G_STRUCT_OFFSET (ToylogSlowest, count),
      g_param_spec_uint ("count", NULL, "How many calls to list", 1, 1000, 3, G_PARAM_READWRITE));
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Lists the longest kernel calls");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, "slowest.csv");
}

static void
collect_calls (ProfpipeSegment *segment, GArray *calls)
{
  for (guint32 row = 0; row < profpipe_segment_get_n_events (segment); row++) {
    ProfpipeRole role;
    Call call;

    profpipe_segment_get_event (segment, row, &call.name, NULL, &role, NULL, &call.start,
                                &call.duration);
    if (role == PROFPIPE_ROLE_COMPUTE)
      g_array_append_val (calls, call);
  }
}

static int
longest_first (gconstpointer a, gconstpointer b)
{
  const Call *first = a, *second = b;

  return (first->duration < second->duration) - (first->duration > second->duration);
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  const ToylogSlowest *self = (ToylogSlowest *) hook;
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (Call));
  g_autoptr (GString) text = g_string_new ("Name,StartNs,DurationNs\n");
  ProfpipeOutput *output = profpipe_context_create_output (context, "slowest.csv", error);

  if (output == NULL)
    return FALSE;
  for (guint i = 0; i < segments->len; i++)
    collect_calls (segments->pdata[i], calls);
  g_array_sort (calls, longest_first);
  for (guint i = 0; i < MIN (calls->len, self->count); i++) {
    const Call *call = &g_array_index (calls, Call, i);

    profpipe_append_csv_cell (text, call->name, -1);
    g_string_append_printf (text, ",%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT "\n", call->start,
                            call->duration);
  }
  profpipe_output_print (output, text->str);
  return TRUE;
}

PROFPIPE_DEFINE_POST_HOOK (ToylogSlowest, toylog_slowest, add_options, describe, run)
