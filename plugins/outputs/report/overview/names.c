/* SPDX-License-Identifier: Apache-2.0 */
/* The names of the slices, each with how many bear it, for the search. */
#include "overview.h"

#include <string.h>

#define LISTED_PERCENT 22
/* For rare names that an item then turns out to need. */
#define RESERVED_PERCENT 4

static inline Name *
get_name (NameKey key)
{
  return &key.source->names[key.id];
}

static gboolean
is_work (NameKey key)
{
  return (PROFPIPE_ROLE_BIT (key.source->columns->roles[get_name (key)->longest]) &
          PROFPIPE_WORK_ROLES) != 0;
}

guint32
overview_number_name (Overview *self, Source *source, guint32 id)
{
  Name *name = &source->names[id];

  if (name->number == 0 && self->name_texts->len < self->names_end) {
    NameKey key = { source, id };

    name->number = g_array_append_val (self->name_keys, key)->len;
    self->n_names_left_out -= name->count > 0;
    report_page_append_text (self->name_texts, profpipe_segment_get_string (source->segment, id),
                             self->most_name_bytes);
    g_string_append_c (self->name_texts, ',');
    /* Short names must not come in such numbers that what goes with them fills the page. */
    self->names_end -= MIN (self->names_end, 16);
  }
  return name->number;
}

/* Long names are cut before any name is left out. */
static gsize
choose_length (const NameKey *keys, gsize n_keys, gsize room)
{
  static const gsize lengths[] = { 2400, 600, 200 };
  gsize sizes[G_N_ELEMENTS (lengths)] = { 0 }, choice = 0;

  for (gsize i = 0; i < n_keys && sizes[1] <= room; i++) {
    gsize length = strlen (profpipe_segment_get_string (keys[i].source->segment, keys[i].id));

    /* Escapes make the name of a template about an eighth longer. */
    for (gsize j = 0; j < G_N_ELEMENTS (lengths); j++)
      sizes[j] += MIN (length + length / 8, lengths[j]) + 20;
  }
  while (choice + 1 < G_N_ELEMENTS (lengths) && sizes[choice] > room)
    choice++;
  return lengths[choice];
}

static void
list_some (Overview *self, const NameKey *keys, const guint32 *order, gsize n_keys,
           gboolean only_work)
{
  for (gsize i = 0; i < n_keys && self->name_texts->len < self->names_end; i++)
    if (!only_work || is_work (keys[order[i]]))
      overview_number_name (self, keys[order[i]].source, keys[order[i]].id);
}

/* The kernels come first, and of any kind those with most time. */
void
overview_list_names (Overview *self)
{
  gsize room = self->room / 100 * LISTED_PERCENT, n_keys = 0;
  profpipe_autostorage NameKey *keys = NULL;

  for (Source *source = self->sources; source < self->sources + self->n_sources; source++)
    for (guint32 id = 0, end = profpipe_segment_get_n_strings (source->segment); id < end; id++)
      if (source->names[id].count > 0)
        profpipe_storage_append (keys, n_keys, (NameKey){ source, id });

  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, n_keys);
  profpipe_autostorage gint64 *falling = profpipe_storage_new (gint64, n_keys);
  for (gsize i = 0; i < n_keys; i++) {
    order[i] = i;
    falling[i] = -(gint64) MIN (get_name (keys[i])->total, (double) PROFPIPE_TIME_LIMIT);
  }
  profpipe_sort_rows (order, n_keys, falling);

  self->n_names_left_out = n_keys;
  self->most_name_bytes = choose_length (keys, n_keys, room);
  self->names_end = room / 4 * 3;
  list_some (self, keys, order, n_keys, TRUE);
  self->names_end += room / 4;
  list_some (self, keys, order, n_keys, FALSE);
  self->names_end += self->room / 100 * RESERVED_PERCENT;
}

void
overview_keep_longest (Overview *self, gsize end)
{
  for (guint i = 0; i < self->name_keys->len && overview_get_size (self) < end; i++) {
    NameKey key = g_array_index (self->name_keys, NameKey, i);

    if (get_name (key)->count > 0)
      overview_keep (self, (ProfpipeEvent){ key.source->columns, get_name (key)->longest });
  }
}

void
overview_append_names (Overview *self)
{
  GString *out = g_string_append (self->out, "\"names\":[\"(name left out)\",");

  g_string_append_len (out, self->name_texts->str, (gssize) self->name_texts->len);
  append_closing (out, "],\"name_counts\":[0,");
  for (guint i = 0; i < self->name_keys->len; i++)
    append_number (out, get_name (g_array_index (self->name_keys, NameKey, i))->count);
  append_closing (out, "],");
  g_string_append_printf (out, "\"names_left_out\":%zu,", self->n_names_left_out);
}
