/* SPDX-License-Identifier: Apache-2.0 */
/* What caused each piece of device work, for as many as the page has room for.
 *
 * A link is the numbers of the work, its launch and its operator, and then those of four texts: the
 * module, shapes, types and source line. 0 stands for none. */
#include "overview.h"

#define TIER ((gint64) 1 << 36)
#define MOST_TEXT_BYTES 600

static void
append_text (Overview *self, const char *text)
{
  guint32 number = GPOINTER_TO_UINT (g_hash_table_lookup (self->text_numbers, text));

  if (number == 0 && text != NULL && *text != '\0') {
    number = ++self->n_texts;
    report_page_append_text (self->texts, text, MOST_TEXT_BYTES);
    g_string_append_c (self->texts, ',');
    g_hash_table_insert (self->text_numbers, (gpointer) text, GUINT_TO_POINTER (number));
  }
  append_number (self->links, number);
}

guint32
overview_link (Overview *self, ProfpipeEvent work)
{
  Source *source = overview_find_source (self, work);
  guint32 number = overview_keep (self, work);

  if (number == 0 || source->linked[work.row])
    return number;

  ProfpipeEvent launch = profpipe_timeline_find_launch (self->timeline, work, NULL);
  ProfpipeEvent operation = profpipe_timeline_find_operator (self->timeline, work);
  Origin origin =
      origins_find (self->origins, work, profpipe_event_exists (operation) ? operation : launch);
  source->linked[work.row] = TRUE;
  self->n_links++;
  append_number (self->links, number);
  append_number (self->links, overview_keep (self, launch));
  append_number (self->links, overview_keep (self, operation));
  append_text (self, origin.module);
  append_text (self, origin.shapes);
  append_text (self, origin.types);
  append_text (self, origin.source);
  return number;
}

static gboolean
is_known (const Overview *self, ProfpipeEvent event)
{
  const Source *source = overview_find_source (self, event);

  return source != NULL && source->numbers[event.row] != 0;
}

/* Tells how much a link is wanted: the least key first, and G_MAXINT64 not at all. */
typedef gint64 (*Judge) (const Overview *self, ProfpipeEvent work);

static void
link_best (Overview *self, Judge judge, gsize end)
{
  GPtrArray *devices = profpipe_devices_list (self->devices);
  profpipe_autostorage ProfpipeEvent *events = NULL;
  profpipe_autostorage gint64 *keys = NULL;
  gsize n_events = 0, n_keys = 0;

  for (guint i = 0; i < devices->len; i++) {
    gsize n_work = 0;
    const ProfpipeEvent *work = profpipe_device_peek_work (devices->pdata[i], &n_work);

    for (gsize j = 0; j < n_work; j++) {
      gint64 key = judge (self, work[j]);

      if (key == G_MAXINT64)
        continue;
      profpipe_storage_append (events, n_events, work[j]);
      profpipe_storage_append (keys, n_keys, key);
    }
  }

  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, n_events);
  for (gsize i = 0; i < n_events; i++)
    order[i] = i;
  profpipe_sort_rows (order, n_events, keys);
  for (gsize i = 0; i < n_events && overview_get_size (self) < end; i++)
    overview_link (self, events[order[i]]);
}

/* The shortest places come first, since they cost least. */
static gint64
judge_in_focus (const Overview *self, ProfpipeEvent work)
{
  ProfpipeEvent launch =
      profpipe_timeline_follow (self->timeline, PROFPIPE_LINK_LAUNCH, work, NULL);
  guint place = MAX (is_known (self, work) ? overview_find_place (self, work) : 0,
                     is_known (self, launch) ? overview_find_place (self, launch) : 0);

  return place > 0 ? -(gint64) place : G_MAXINT64;
}

void
overview_link_focus (Overview *self, gsize end)
{
  if (self->n_places > 1)
    link_best (self, judge_in_focus, end);
}

/* First the work that the page knows, the longest first, then that of the operators that it knows.
 * The rest is worth trying only if most of it will fit. */
static gint64
judge_rest (const Overview *self, ProfpipeEvent work)
{
  gint64 duration = MIN (profpipe_event_get_duration (work), TIER - 1);

  if (is_known (self, work))
    return -duration;
  if (is_known (self, profpipe_timeline_find_operator (self->timeline, work)))
    return TIER - duration;
  return self->n_work < self->room / USUAL_LINK_BYTES ? 2 * TIER - duration : G_MAXINT64;
}

void
overview_link_rest (Overview *self)
{
  link_best (self, judge_rest, self->room);
  g_string_append_printf (self->out, "\"links_left_out\":%zu,",
                          self->n_work - MIN (self->n_links, self->n_work));
}
