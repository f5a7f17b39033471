/* SPDX-License-Identifier: Apache-2.0 */
/* Collectives that the host carries out, as gloo's. They name no group, so those of one library are
 * taken to come in the same order on every rank. */
#include "collectives.h"
#include "host-calls.h"

static gboolean
is_collective (GHashTable *verdicts, ProfpipeEvent event)
{
  const char *name = profpipe_event_get_name (event);
  gpointer verdict = NULL;

  if (!g_hash_table_lookup_extended (verdicts, name, NULL, &verdict)) {
    verdict = GINT_TO_POINTER (host_kind_find (profpipe_event_get_role (event), name) ==
                               HOST_KIND_COLLECTIVE);
    g_hash_table_insert (verdicts, (gpointer) name, verdict);
  }
  return verdict != NULL;
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  return COMPARE (profpipe_event_get_start (*(const ProfpipeEvent *) a),
                  profpipe_event_get_start (*(const ProfpipeEvent *) b));
}

static GArray *
list_collectives (ProfpipeTimeline *timeline, ProfpipeDevice *device)
{
  g_autoptr (GHashTable) verdicts = g_hash_table_new (NULL, NULL);
  GArray *events = g_array_new (FALSE, FALSE, sizeof (ProfpipeEvent));
  guint32 roles =
      PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_OPERATOR) | PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_ANNOTATION);

  for (ProfpipeEvent event = { 0 };
       profpipe_timeline_next (timeline, roles, PROFPIPE_WALK_SLICES, &event);)
    if (is_collective (verdicts, event) && profpipe_event_get_device (event) < 0 &&
        (device == NULL || profpipe_device_has_track (device, profpipe_event_get_segment (event),
                                                      profpipe_event_get_track (event))))
      g_array_append_val (events, event);
  g_array_sort (events, compare_starts);
  return events;
}

void
rank_add_host_calls (ProfpipeCluster *cluster, Rank *rank, ProfpipeTimeline *timeline,
                     ProfpipeDevice *device, ProfpipeIntervals *times, GPtrArray *names)
{
  g_autoptr (GArray) events = list_collectives (timeline, device);
  gint64 n_shared = 0;

  for (guint i = 0; i < events->len; i++) {
    ProfpipeEvent event = g_array_index (events, ProfpipeEvent, i);
    const char *name = profpipe_event_get_name (event);
    g_autofree char *library = g_ascii_strdown (name, (gssize) strcspn (name, ":_"));
    Call call = { .start = profpipe_event_get_start (event),
                  .duration = profpipe_event_get_duration (event) };
    Kind kind = kind_from_name (name);

    /* Only two ranks see a send or a receive, so counting it would set them apart. */
    rank_add_call (cluster, rank, call, library, kind, -1,
                   kind_is_exchange (kind) ? -1 : n_shared++);
    profpipe_intervals_add (times, call.start, profpipe_event_get_end (event));
    if (names != NULL)
      g_ptr_array_add (names, g_strdup (name));
  }
  rank->has_host_calls = events->len > 0;
}
