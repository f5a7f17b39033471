/* SPDX-License-Identifier: Apache-2.0 */
/* What joins a slice to the program that issued it. */
#include "origins.h"
#include "writer.h"

#define DEVICE_ROLES                                                                               \
  (PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COMPUTE) | PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COMMUNICATION) |   \
   PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COPY) | PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_WAIT) |               \
   PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_TRANSFER))

/* Equal origins are mostly stored once. A table of fixed size keeps the memory bounded. */
#define N_REMEMBERED 65521

typedef struct {
  Writer *writer;
  Origins *finder;
  GHashTable *offsets; /* by the address of a text */
  guint32 *remembered; /* origins, by their hash */
} Joiner;

static ProfpipeStoreSlice *
find_slice (Writer *self, ProfpipeEvent event)
{
  guint source = 0;

  if (!profpipe_event_exists (event) ||
      !g_ptr_array_find (profpipe_timeline_get_segments (self->timeline),
                         profpipe_event_get_segment (event), &source))
    return NULL;

  guint32 place = g_array_index (self->places, Places, source).slices[event.row];
  return place != 0 ? &self->slices[place - 1] : NULL;
}

static guint32
place_text (Joiner *self, const char *text)
{
  if (text == NULL || *text == '\0')
    return 0;
  if (!g_hash_table_contains (self->offsets, text))
    g_hash_table_insert (self->offsets, (gpointer) text,
                         GUINT_TO_POINTER (writer_add_name (self->writer, text)));
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->offsets, text));
}

static gint64
get_field (ProfpipeEvent event, ProfpipeField field)
{
  gint64 value = 0;

  return profpipe_event_get_field (event, field, &value) ? value : -1;
}

static guint32
place_origin (Joiner *self, ProfpipeEvent work, ProfpipeEvent cause)
{
  Writer *writer = self->writer;
  Origin found = origins_find (self->finder, work, cause);
  gboolean is_collective = profpipe_event_get_role (work) == PROFPIPE_ROLE_COMMUNICATION;
  gint64 group = get_field (work, PROFPIPE_FIELD_GROUP);
  gint64 peer = get_field (work, PROFPIPE_FIELD_PEER_RANK);
  ProfpipeStoreOrigin origin = { .bytes =
                                     is_collective ? get_field (work, PROFPIPE_FIELD_BYTES) : -1 };

  origin.module = place_text (self, found.module);
  origin.shapes = place_text (self, found.shapes);
  origin.types = place_text (self, found.types);
  origin.source = place_text (self, found.source);
  origin.peer = peer >= 0 && peer <= G_MAXINT32 ? (gint32) peer : -1;
  if (group >= 0)
    origin.group = place_text (
        self, profpipe_segment_get_string (profpipe_event_get_segment (work), (guint32) group));

  guint64 hash = (guint64) origin.bytes;
  const guint32 parts[] = { origin.module, origin.shapes, origin.types,
                            origin.source, origin.group,  (guint32) origin.peer };
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    hash = hash * 1000003 + parts[i];

  guint32 *number = &self->remembered[hash % N_REMEMBERED];
  if (memcmp (&writer->origins[*number], &origin, sizeof origin) != 0) {
    *number = writer->n_origins;
    profpipe_storage_append (writer->origins, writer->n_origins, origin);
  }
  return *number;
}

static void
join (Joiner *self, ProfpipeEvent event, ProfpipeEvent cause, ProfpipeLinkKind kind)
{
  ProfpipeStoreSlice *slice = find_slice (self->writer, event);
  const ProfpipeStoreSlice *source = find_slice (self->writer, cause);

  if (slice == NULL || source == NULL)
    return;
  if (kind == PROFPIPE_LINK_LAUNCH)
    slice->launch = (guint32) (source - self->writer->slices);
  if (slice->cause == PROFPIPE_NONE)
    slice->cause = (guint32) (source - self->writer->slices);
}

/* A link may only lead to the task of a framework's queue, which the user never wrote. */
static void
join_work (Joiner *self, ProfpipeEvent work)
{
  Writer *writer = self->writer;
  ProfpipeStoreSlice *slice = find_slice (writer, work);
  ProfpipeEvent cause = profpipe_timeline_find_operator (writer->timeline, work);
  const ProfpipeStoreSlice *source = find_slice (writer, cause);

  if (slice == NULL)
    return;
  /* The task stays joined to the work, by way of the call that it made. */
  if (source != NULL && slice->launch != PROFPIPE_NONE && slice->launch != slice->cause &&
      slice->cause != source - writer->slices &&
      writer->slices[slice->launch].cause == PROFPIPE_NONE)
    writer->slices[slice->launch].cause = slice->cause;
  if (source != NULL)
    slice->cause = (guint32) (source - writer->slices);
  else
    cause = profpipe_timeline_find_launch (writer->timeline, work, NULL);
  slice->origin = place_origin (self, work, cause);
}

static void
join_links (Joiner *self, ProfpipeLinkKind kind)
{
  GPtrArray *sets = profpipe_timeline_get_links (self->writer->timeline);

  for (guint i = 0; i < sets->len; i++) {
    ProfpipeSegment *from = NULL, *to = NULL;

    if (profpipe_links_get_kind (sets->pdata[i], &from, &to) != kind)
      continue;

    const ProfpipeColumns *sources = profpipe_segment_peek_columns (from);
    const ProfpipeColumns *targets = profpipe_segment_peek_columns (to);
    for (guint32 link = 0, end = profpipe_links_get_length (sets->pdata[i]); link < end; link++) {
      guint32 source = 0, target = 0;

      profpipe_links_get (sets->pdata[i], link, &source, &target);
      join (self, (ProfpipeEvent){ targets, target }, (ProfpipeEvent){ sources, source }, kind);
    }
  }
}

void
writer_join_slices (Writer *self)
{
  g_autoptr (Origins) finder = origins_new ();
  g_autoptr (GHashTable) offsets = g_hash_table_new (NULL, NULL);
  g_autofree guint32 *remembered = g_new0 (guint32, N_REMEMBERED);
  Joiner joiner = { self, finder, offsets, remembered };

  origins_add_gradients (finder, self->context);
  profpipe_storage_append (self->origins, self->n_origins,
                           (ProfpipeStoreOrigin){ .bytes = -1, .peer = -1 });
  /* The first cause stays: an operator tells more than the runtime call beneath it. */
  join_links (&joiner, PROFPIPE_LINK_OPERATOR);
  join_links (&joiner, PROFPIPE_LINK_LAUNCH);
  join_links (&joiner, PROFPIPE_LINK_HANDOVER);
  for (ProfpipeEvent work = { 0 }; profpipe_timeline_next (self->timeline, DEVICE_ROLES, 0, &work);)
    join_work (&joiner, work);
}
