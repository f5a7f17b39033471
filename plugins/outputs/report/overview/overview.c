/* SPDX-License-Identifier: Apache-2.0 */
/* Shares the page's room among the parts of the overview, the most needed first. */
#include "overview.h"

/* What the count of a name takes. */
#define BYTES_BESIDE_NAME 8

Overview *
overview_new (ProfpipeContext *context, ProfpipeTimeline *timeline)
{
  ProfpipeDevices *devices = profpipe_context_get_devices (context);
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  Overview *self = g_new0 (Overview, 1);

  self->context = context;
  self->timeline = timeline;
  self->devices = devices;
  self->n_sources = segments->len;
  self->sources = g_new0 (Source, segments->len);
  self->tracks = g_array_new (FALSE, FALSE, sizeof (Track));
  self->n_places = 1;
  self->moments = g_array_new (FALSE, FALSE, sizeof (gint64));
  self->name_texts = g_string_new (NULL);
  self->extras = g_string_new (NULL);
  self->links = g_string_new (NULL);
  self->texts = g_string_new (NULL);
  self->name_keys = g_array_new (FALSE, FALSE, sizeof (NameKey));
  self->text_numbers = g_hash_table_new (NULL, NULL);
  self->origins = origins_new ();
  origins_add_gradients (self->origins, context);

  for (guint i = 0; devices != NULL && i < profpipe_devices_list (devices)->len; i++) {
    gsize n_work = 0;

    profpipe_device_peek_work (profpipe_devices_list (devices)->pdata[i], &n_work);
    self->n_work += n_work;
  }
  for (guint i = 0; i < segments->len; i++) {
    ProfpipeSegment *segment = segments->pdata[i];
    guint32 n_events = profpipe_segment_get_n_events (segment);

    self->sources[i] = (Source){
      .segment = segment,
      .columns = profpipe_segment_peek_columns (segment),
      .index = profpipe_index_new_for_roles (segment, G_MAXUINT32),
      .names = profpipe_storage_new (Name, profpipe_segment_get_n_strings (segment)),
      .tracks = profpipe_storage_new (guint32, profpipe_segment_get_n_tracks (segment)),
      .rows = profpipe_storage_new (guint8, n_events),
      .numbers = profpipe_storage_new (guint32, n_events),
      .linked = profpipe_storage_new (guint8, n_events),
    };
  }
  return self;
}

void
overview_free (Overview *self)
{
  for (Source *source = self->sources; source < self->sources + self->n_sources; source++) {
    g_object_unref (source->index);
    profpipe_storage_free (source->names);
    profpipe_storage_free (source->tracks);
    profpipe_storage_free (source->rows);
    profpipe_storage_free (source->numbers);
    profpipe_storage_free (source->linked);
  }
  for (guint i = 0; i < self->n_tracks; i++) {
    profpipe_storage_free (overview_get_track (self, i)->levels);
    profpipe_storage_free (overview_get_track (self, i)->zones);
  }
  g_free (self->sources);
  g_array_unref (self->tracks);
  g_array_unref (self->moments);
  g_string_free (self->name_texts, TRUE);
  g_string_free (self->extras, TRUE);
  g_string_free (self->links, TRUE);
  g_string_free (self->texts, TRUE);
  g_array_unref (self->name_keys);
  g_hash_table_unref (self->text_numbers);
  origins_free (self->origins);
  g_free (self);
}

Source *
overview_find_source (const Overview *self, ProfpipeEvent event)
{
  for (guint i = 0; i < self->n_sources; i++)
    if (self->sources[i].columns == event.columns)
      return &self->sources[i];
  return NULL;
}

gsize
overview_get_size (const Overview *self)
{
  return self->out->len - self->out_start + self->name_texts->len + self->extras->len +
         self->links->len + self->texts->len + (gsize) self->name_keys->len * BYTES_BESIDE_NAME;
}

gsize
overview_allot (const Overview *self, guint percent)
{
  return MIN (overview_get_size (self) + self->room / 100 * percent, self->room);
}

static void
append_list (GString *out, const char *opening, const GString *members)
{
  g_string_append_len (g_string_append (out, opening), members->str, (gssize) members->len);
  append_closing (out, "],");
}

/* The rows get what the links and the lists of kernels are not likely to need. */
static gsize
find_room_for_rows (const Overview *self)
{
  gsize wanted = self->room / 8 + self->n_work * USUAL_LINK_BYTES;

  return self->room - overview_get_size (self) - MIN (wanted, self->room / 100 * 45);
}

void
overview_append (Overview *self, GString *out, gsize room)
{
  GPtrArray *devices = self->devices != NULL ? profpipe_devices_list (self->devices) : NULL;

  self->out = out;
  self->out_start = g_string_append_c (out, '{')->len;
  self->room = room;
  overview_list_names (self);
  overview_append_tracks (self, find_room_for_rows (self));
  if (devices != NULL) {
    overview_append_examples (self, overview_allot (self, 6));
    overview_link_focus (self, overview_allot (self, 6));
    overview_append_costs (self, (ProfpipeDevice **) devices->pdata, devices->len,
                           overview_allot (self, 25));
    overview_append_devices (self, overview_allot (self, 15));
  }
  overview_keep_longest (self, overview_allot (self, 5));
  if (devices != NULL)
    overview_link_rest (self);

  overview_append_names (self);
  append_list (out, "\"extras\":[", self->extras);
  append_list (out, "\"links\":[", self->links);
  append_list (out, "\"texts\":[null,", self->texts);
  g_string_append_printf (out,
                          "\"span\":%" G_GINT64_FORMAT ",\"slices\":%zu,\"slices_left_out\":%zu,"
                          "\"tracks_left_out\":%u}",
                          self->end - self->origin, self->n_slices, self->n_slices - self->n_drawn,
                          self->tracks->len - self->n_tracks);
}
