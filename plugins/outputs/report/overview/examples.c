/* SPDX-License-Identifier: Apache-2.0 */
/* The slices to which rows of tables lead, where a name does not tell them.
 *
 * `examples` has the longest slice for keys such as "wait 5" and "transfer 5" (by peer), and
 * "group NAME" and "group NAME 4096" (collectives, by size). */
#include "overview.h"

#define MOST_KEYS 1000
#define MOST_KEY_BYTES 300

typedef struct {
  ProfpipeRole role;
  const char *group; /* or NULL */
  gint64 number;     /* the peer or the size; -1 for any */
  ProfpipeEvent longest;
} Example;

typedef struct {
  GHashTable *set;
  GPtrArray *list;
} Examples;

void
overview_keep_work (Overview *self, gint64 start)
{
  g_array_append_val (self->moments, start);
}

/* The device's work that starts at a moment or next after it, or no event. */
static ProfpipeEvent
find_work_from (ProfpipeDevice *device, gint64 start)
{
  gsize n_work = 0, low = 0;
  const ProfpipeEvent *work = profpipe_device_peek_work (device, &n_work);

  for (gsize high = n_work; low < high;) {
    gsize middle = (low + high) / 2;

    if (profpipe_event_get_start (work[middle]) < start)
      low = middle + 1;
    else
      high = middle;
  }

  /* Of those that start together, it is the longest that a table means. */
  gsize best = low;
  for (gsize i = low + 1;
       i < MIN (n_work, low + MOST_ROWS) &&
       profpipe_event_get_start (work[i]) == profpipe_event_get_start (work[low]);
       i++)
    if (profpipe_event_get_duration (work[i]) > profpipe_event_get_duration (work[best]))
      best = i;
  return best < n_work ? work[best] : (ProfpipeEvent){ 0 };
}

static void
link_moments (Overview *self, gsize end)
{
  GPtrArray *devices = profpipe_devices_list (self->devices);

  for (guint i = 0; i < self->moments->len && overview_get_size (self) < end; i++)
    for (guint j = 0; j < devices->len && overview_get_size (self) < end; j++) {
      gint64 start = g_array_index (self->moments, gint64, i);
      ProfpipeEvent work = find_work_from (devices->pdata[j], start);

      if (profpipe_event_exists (work) && profpipe_event_get_start (work) == start)
        overview_link (self, work);
    }
}

static guint
hash_example (gconstpointer key)
{
  const Example *example = key;

  return g_direct_hash (example->group) * 31 + g_int64_hash (&example->number) + example->role;
}

static gboolean
is_same_example (gconstpointer a, gconstpointer b)
{
  const Example *first = a, *second = b;

  return first->role == second->role && first->group == second->group &&
         first->number == second->number;
}

static void
offer (Examples *self, ProfpipeEvent event, const char *group, gint64 number)
{
  Example example = { profpipe_event_get_role (event), group, number, event };
  Example *known = g_hash_table_lookup (self->set, &example);

  if (known == NULL && self->list->len < MOST_KEYS) {
    known = g_memdup2 (&example, sizeof example);
    g_ptr_array_add (self->list, known);
    g_hash_table_add (self->set, known);
  } else if (known != NULL &&
             profpipe_event_get_duration (event) > profpipe_event_get_duration (known->longest)) {
    known->longest = event;
  }
}

/* The waits and links of the summary are those of the busiest device. */
static void
gather (Examples *self, const Source *source, ProfpipeDevice *busiest)
{
  const guint32 *rows = NULL;
  const gint64 *values = NULL;
  gsize n_rows =
      profpipe_segment_peek_field (source->segment, PROFPIPE_FIELD_PEER_RANK, &rows, &values);

  for (gsize i = 0; i < n_rows; i++) {
    ProfpipeEvent event = { source->columns, rows[i] };
    ProfpipeRole role = profpipe_event_get_role (event);

    if ((role == PROFPIPE_ROLE_WAIT || role == PROFPIPE_ROLE_TRANSFER) &&
        source->rows[event.row] != 0 &&
        profpipe_device_has_track (busiest, source->segment, profpipe_event_get_track (event)))
      offer (self, event, NULL, values[i]);
  }

  n_rows = profpipe_segment_peek_field (source->segment, PROFPIPE_FIELD_GROUP, &rows, &values);
  for (gsize i = 0; i < n_rows; i++) {
    ProfpipeEvent event = { source->columns, rows[i] };
    gint64 bytes = 0;

    if (profpipe_event_get_role (event) != PROFPIPE_ROLE_COMMUNICATION ||
        source->rows[event.row] == 0)
      continue;

    const char *group = profpipe_segment_get_string (source->segment, (guint32) values[i]);
    offer (self, event, group, -1);
    if (profpipe_event_get_field (event, PROFPIPE_FIELD_BYTES, &bytes))
      offer (self, event, group, bytes);
  }
}

static void
append_example (Overview *self, const Example *example)
{
  g_autoptr (GString) key = g_string_new (example->group != NULL                ? "group "
                                          : example->role == PROFPIPE_ROLE_WAIT ? "wait"
                                                                                : "transfer");

  g_string_append (key, example->group != NULL ? example->group : "");
  if (example->number >= 0)
    profpipe_append_integer (g_string_append_c (key, ' '), example->number);
  report_page_append_text (self->out, key->str, MOST_KEY_BYTES);
  append_number (g_string_append_c (self->out, ':'), example->group != NULL
                                                         ? overview_link (self, example->longest)
                                                         : overview_keep (self, example->longest));
}

void
overview_append_examples (Overview *self, gsize end)
{
  ProfpipeDevice *busiest = profpipe_devices_get_busiest (self->devices);
  g_autoptr (GHashTable) set = g_hash_table_new (hash_example, is_same_example);
  g_autoptr (GPtrArray) list = g_ptr_array_new_with_free_func (g_free);

  link_moments (self, end);
  for (guint i = 0; i < self->n_sources && busiest != NULL; i++)
    gather (&(Examples){ set, list }, &self->sources[i], busiest);
  g_string_append (self->out, "\"examples\":{");
  for (guint i = 0; i < list->len && overview_get_size (self) < end; i++)
    append_example (self, list->pdata[i]);
  append_closing (self->out, "},");
}
