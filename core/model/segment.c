/* SPDX-License-Identifier: Apache-2.0 */
#include "model/segment-forms-private.h"

#include <string.h>

#define LEAST_SHORTENED 4096

G_DEFINE_FINAL_TYPE (ProfpipeSegment, profpipe_segment, G_TYPE_OBJECT)

static void
profpipe_segment_finalize (GObject *object)
{
  ProfpipeSegment *self = PROFPIPE_SEGMENT (object);
  gpointer blocks[] = { self->starts,   self->durations,   self->names,         self->categories,
                        self->tracks,   self->kinds,       self->roles,         self->texts,
                        self->new_rows, self->block_roles, self->slice_offsets, self->slice_rows };

  for (gsize i = 0; i < G_N_ELEMENTS (blocks); i++)
    profpipe_storage_free (blocks[i]);
  for (gsize i = 0; i < PROFPIPE_N_FIELDS; i++) {
    if (!self->fields[i].borrows_rows)
      profpipe_storage_free (self->fields[i].rows);
    profpipe_storage_free (self->fields[i].values);
    profpipe_storage_free (self->fields[i].shorts);
  }
  g_free (self->name);
  g_mutex_clear (&self->read_lock);
  g_clear_pointer (&self->read_texts, profpipe_strings_unref);
  g_hash_table_unref (self->attributes);
  g_array_unref (self->unrecorded);
  profpipe_strings_unref (self->strings);
  profpipe_strings_unref (self->jsons);
  profpipe_forms_clear (&self->forms);
  g_ptr_array_unref (self->owners);
  profpipe_segment_clear_tracks (self);
  g_clear_object (&self->parent);
  G_OBJECT_CLASS (profpipe_segment_parent_class)->finalize (object);
}

static void
profpipe_segment_class_init (ProfpipeSegmentClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_segment_finalize;
}

static void
profpipe_segment_init (ProfpipeSegment *self)
{
  self->attributes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->unrecorded = g_array_new (FALSE, FALSE, sizeof (gint64));
  self->strings = profpipe_strings_new ();
  self->jsons = profpipe_strings_new ();
  self->owners = g_ptr_array_new_with_free_func (g_object_unref);
  self->columns.segment = self;
  g_mutex_init (&self->read_lock);
  profpipe_segment_init_tracks (self);
}

ProfpipeSegment *
profpipe_segment_new (const char *name)
{
  g_return_val_if_fail (name != NULL, NULL);

  ProfpipeSegment *self = g_object_new (PROFPIPE_TYPE_SEGMENT, NULL);
  self->name = g_strdup (name);
  return self;
}

static void
copy_row (ProfpipeSegment *self, const ProfpipeSegment *parent, guint32 from)
{
  guint32 to = self->n_events++;

  self->starts[to] = parent->starts[from];
  self->durations[to] = parent->durations[from];
  self->names[to] = parent->names[from];
  self->categories[to] = parent->categories[from];
  self->tracks[to] = parent->tracks[from];
  self->kinds[to] = parent->kinds[from];
  self->roles[to] = parent->roles[from];
  self->texts[to] = parent->texts[from];
}

ProfpipeSegment *
profpipe_segment_new_subset (ProfpipeSegment *parent, const guint8 *keep)
{
  ProfpipeSegment *self = profpipe_segment_new (parent->name);
  GHashTableIter attributes;
  gpointer key = NULL;
  gpointer value = NULL;
  guint32 n_kept = 0;

  self->parent = g_object_ref (parent);
  self->text_reader = parent->text_reader;
  self->has_digests = parent->has_digests;
  memcpy ((gpointer) self->tied_keys, (gconstpointer) parent->tied_keys, sizeof self->tied_keys);
  profpipe_strings_unref (self->strings);
  self->strings = profpipe_strings_ref (parent->strings);
  profpipe_segment_share_tracks (self, parent);
  g_hash_table_iter_init (&attributes, parent->attributes);
  while (g_hash_table_iter_next (&attributes, &key, &value))
    profpipe_segment_set_attribute (self, key, value);
  g_array_append_vals (self->unrecorded, parent->unrecorded->data, parent->unrecorded->len);

  self->new_rows = profpipe_storage_new (guint32, parent->n_events);
  for (guint32 row = 0; row < parent->n_events; row++)
    self->new_rows[row] = keep[row] ? n_kept++ : PROFPIPE_NONE;
  profpipe_segment_reserve (self, n_kept);
  for (guint32 row = 0; row < parent->n_events; row++)
    if (keep[row])
      copy_row (self, parent, row);

  for (ProfpipeField field = 0; field < PROFPIPE_N_FIELDS; field++) {
    const ProfpipeSparseColumn *column = &parent->fields[field];
    for (gsize i = 0; i < column->length; i++)
      profpipe_segment_set_field (self, self->new_rows[column->rows[i]], field,
                                  profpipe_sparse_column_get (column, i));
  }
  profpipe_segment_freeze (self);
  return self;
}

/* The fields that describe kernels mostly belong to the same events. */
static void
share_rows (ProfpipeSegment *self, ProfpipeSparseColumn *column)
{
  for (const ProfpipeSparseColumn *other = self->fields; other < column; other++)
    if (column->length > 0 && other->length == column->length &&
        memcmp (other->rows, column->rows, column->length * sizeof *column->rows) == 0) {
      profpipe_storage_free (column->rows);
      column->rows = other->rows;
      column->borrows_rows = TRUE;
      return;
    }
}

static void
shorten_values (ProfpipeSparseColumn *column)
{
  if (column->length < LEAST_SHORTENED)
    return;
  for (gsize i = 0; i < column->length; i++)
    if ((guint64) column->values[i] > G_MAXUINT16)
      return;
  column->shorts = profpipe_storage_new (guint16, column->length);
  for (gsize i = 0; i < column->length; i++)
    column->shorts[i] = (guint16) column->values[i];
  g_clear_pointer (&column->values, profpipe_storage_free);
}

#define TRIM(block, length) profpipe_storage_trim (block, length, sizeof *(block))

static void
trim_columns (ProfpipeSegment *self)
{
  self->capacity = self->n_events;
  TRIM (self->starts, self->n_events);
  TRIM (self->durations, self->n_events);
  TRIM (self->names, self->n_events);
  TRIM (self->categories, self->n_events);
  TRIM (self->tracks, self->n_events);
  TRIM (self->kinds, self->n_events);
  TRIM (self->roles, self->n_events);
  TRIM (self->texts, self->n_events);
  for (gsize i = 0; i < PROFPIPE_N_FIELDS; i++) {
    TRIM (self->fields[i].rows, self->fields[i].length);
    TRIM (self->fields[i].values, self->fields[i].length);
    share_rows (self, &self->fields[i]);
    shorten_values (&self->fields[i]);
  }
}

void
profpipe_segment_freeze (ProfpipeSegment *self)
{
  if (self->frozen)
    return;
  profpipe_segment_sort_fields (self);
  profpipe_segment_check_order (self);
  trim_columns (self);
  self->block_roles = profpipe_storage_new (guint32, self->n_events / PROFPIPE_ROLE_BLOCK + 1);
  for (gsize row = 0; row < self->n_events;) {
    gsize block = row / PROFPIPE_ROLE_BLOCK;
    guint32 roles = 0;

    for (gsize end = MIN (row + PROFPIPE_ROLE_BLOCK, self->n_events); row < end; row++) {
      roles |= PROFPIPE_ROLE_BIT (self->roles[row]);
      self->n_slices[self->roles[row]] += self->kinds[row] == PROFPIPE_KIND_SLICE;
    }
    self->block_roles[block] = roles;
  }
  self->frozen = TRUE;
}

void
profpipe_segment_reserve (ProfpipeSegment *self, gsize extra)
{
  gsize wanted = self->n_events + extra;

  if (wanted <= self->capacity)
    return;
  self->capacity =
      MIN (MAX (wanted, MAX (256, (gsize) self->capacity + self->capacity / 8)), PROFPIPE_NONE);
  self->starts = profpipe_storage_reserve (self->starts, self->capacity, sizeof (gint64));
  self->durations = profpipe_storage_reserve (self->durations, self->capacity, sizeof (gint64));
  self->names = profpipe_storage_reserve (self->names, self->capacity, sizeof (guint32));
  self->categories = profpipe_storage_reserve (self->categories, self->capacity, sizeof (guint32));
  self->tracks = profpipe_storage_reserve (self->tracks, self->capacity, sizeof (guint32));
  self->kinds = profpipe_storage_reserve (self->kinds, self->capacity, sizeof (guint8));
  self->roles = profpipe_storage_reserve (self->roles, self->capacity, sizeof (guint8));
  self->texts = profpipe_storage_reserve (self->texts, self->capacity, sizeof *self->texts);
  self->columns =
      (ProfpipeColumns){ self,         self->starts, self->durations, self->names, self->categories,
                         self->tracks, self->kinds,  self->roles };
}

void
profpipe_segment_expect_events (ProfpipeSegment *self, gsize n_more)
{
  g_return_if_fail (PROFPIPE_IS_SEGMENT (self) && !self->frozen);

  profpipe_segment_reserve (self, MIN (n_more, PROFPIPE_NONE));
}

const char *
profpipe_segment_get_name (ProfpipeSegment *self)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (self), NULL);

  return self->name;
}

void
profpipe_segment_set_attribute (ProfpipeSegment *self, const char *key, const char *value)
{
  g_return_if_fail (PROFPIPE_IS_SEGMENT (self) && !self->frozen);
  g_return_if_fail (key != NULL && value != NULL);

  g_hash_table_insert (self->attributes, g_strdup (key), g_utf8_make_valid (value, -1));
}

void
profpipe_segment_add_unrecorded (ProfpipeSegment *self, gint64 start, gint64 end)
{
  g_return_if_fail (PROFPIPE_IS_SEGMENT (self) && !self->frozen);

  g_array_append_vals (self->unrecorded, ((gint64[]){ start, end }), 2);
}

const char *
profpipe_segment_get_attribute (ProfpipeSegment *self, const char *key)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (self) && key != NULL, NULL);

  return g_hash_table_lookup (self->attributes, key);
}

/* The functions from here on are called once per event, so they spare the check of the type. */

guint32
profpipe_segment_intern (ProfpipeSegment *self, const char *text, gssize length)
{
  g_return_val_if_fail (self != NULL && !self->frozen, 0);

  return text != NULL ? profpipe_strings_intern_valid (self->strings, text, length) : 0;
}

guint32
profpipe_segment_get_n_strings (ProfpipeSegment *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return profpipe_strings_get_length (self->strings);
}

const char *
profpipe_segment_get_string (ProfpipeSegment *self, guint32 id)
{
  g_return_val_if_fail (self != NULL && id < profpipe_strings_get_length (self->strings), "");

  return profpipe_strings_get (self->strings, id, NULL);
}

guint32
profpipe_segment_add_event (ProfpipeSegment *self, ProfpipeKind kind, ProfpipeRole role,
                            guint32 track, guint32 name, gint64 start, gint64 duration)
{
  g_return_val_if_fail (self != NULL && !self->frozen, PROFPIPE_NONE);
  g_return_val_if_fail (track < self->track_list->len, PROFPIPE_NONE);
  g_return_val_if_fail (name < profpipe_strings_get_length (self->strings), PROFPIPE_NONE);
  g_return_val_if_fail ((guint) role < 32, PROFPIPE_NONE);

  if (start < -PROFPIPE_TIME_LIMIT || start > PROFPIPE_TIME_LIMIT || duration < 0 ||
      duration > PROFPIPE_TIME_LIMIT - MAX (start, 0) || self->n_events == PROFPIPE_NONE)
    return PROFPIPE_NONE;

  if (G_UNLIKELY (self->n_events == self->capacity))
    profpipe_segment_reserve (self, 1);
  guint32 row = self->n_events++;
  self->starts[row] = start;
  self->durations[row] = duration;
  self->names[row] = name;
  self->categories[row] = 0;
  self->tracks[row] = track;
  self->kinds[row] = kind;
  self->roles[row] = role;
  profpipe_segment_store_text (self, row, (ProfpipeEventText){ 0 });
  return row;
}

void
profpipe_segment_set_role (ProfpipeSegment *self, guint32 row, ProfpipeRole role)
{
  g_return_if_fail (self != NULL && !self->frozen && (guint) role < 32);

  if (row < self->n_events)
    self->roles[row] = role;
}

void
profpipe_segment_set_category (ProfpipeSegment *self, guint32 row, guint32 category)
{
  g_return_if_fail (self != NULL && !self->frozen);
  g_return_if_fail (category < profpipe_strings_get_length (self->strings));

  if (row < self->n_events)
    self->categories[row] = category;
}

guint32
profpipe_segment_get_n_events (ProfpipeSegment *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->n_events;
}

static gconstpointer
column_data (const ProfpipeSegment *self, ProfpipeColumn column, gsize *width)
{
  const struct {
    gconstpointer data;
    gsize width;
  } columns[] = {
    [PROFPIPE_COLUMN_START] = { self->starts, sizeof *self->starts },
    [PROFPIPE_COLUMN_DURATION] = { self->durations, sizeof *self->durations },
    [PROFPIPE_COLUMN_NAME] = { self->names, sizeof *self->names },
    [PROFPIPE_COLUMN_CATEGORY] = { self->categories, sizeof *self->categories },
    [PROFPIPE_COLUMN_TRACK] = { self->tracks, sizeof *self->tracks },
    [PROFPIPE_COLUMN_KIND] = { self->kinds, sizeof *self->kinds },
    [PROFPIPE_COLUMN_ROLE] = { self->roles, sizeof *self->roles },
  };

  g_return_val_if_fail (column < G_N_ELEMENTS (columns), NULL);
  *width = columns[column].width;
  return columns[column].data;
}

GBytes *
profpipe_segment_get_column (ProfpipeSegment *self, ProfpipeColumn column)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (self) && self->frozen, NULL);

  gsize width = 0;
  gconstpointer data = column_data (self, column, &width);
  return g_bytes_new_with_free_func (data, width * self->n_events, g_object_unref,
                                     g_object_ref (self));
}

gconstpointer
profpipe_segment_peek_column (ProfpipeSegment *self, ProfpipeColumn column)
{
  g_return_val_if_fail (self != NULL, NULL);

  gsize width = 0;
  return column_data (self, column, &width);
}

const ProfpipeColumns *
profpipe_segment_peek_columns (ProfpipeSegment *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return &self->columns;
}
