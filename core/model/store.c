/* SPDX-License-Identifier: Apache-2.0 */
/* Maps and checks timeline.store. */
#include <profpipe/profpipe.h>

#include <string.h>

/* Enough for 2^32 slices. */
#define MAX_LEVELS 17

static gconstpointer
map_section (ProfpipeStore *self, ProfpipeStoreSection section, gsize item_size, gsize *count)
{
  gsize size = 0;
  const char *data = g_bytes_get_data (self->bytes, &size);
  gsize limit = size - sizeof (ProfpipeStoreTrailer);
  const ProfpipeStoreTrailer *trailer = (gconstpointer) (data + limit);
  guint64 offset = trailer->sections[section].offset, length = trailer->sections[section].size;

  if (offset % 8 != 0 || offset > limit || length > limit - offset || length % item_size != 0)
    return NULL;
  *count = length / item_size;
  return data + offset;
}

static gboolean
holds_texts (const char *section, gsize size)
{
  return section != NULL && size > 0 && section[size - 1] == '\0';
}

static gboolean
map_sections (ProfpipeStore *self)
{
  self->arguments = map_section (self, PROFPIPE_STORE_ARGUMENTS, 1, &self->arguments_size);
  self->names = map_section (self, PROFPIPE_STORE_NAMES, 1, &self->names_size);
  self->lanes =
      map_section (self, PROFPIPE_STORE_LANES, sizeof (ProfpipeStoreLane), &self->n_lanes);
  self->rows = map_section (self, PROFPIPE_STORE_ROWS, sizeof (ProfpipeStoreRow), &self->n_rows);
  self->slices =
      map_section (self, PROFPIPE_STORE_SLICES, sizeof (ProfpipeStoreSlice), &self->n_slices);
  self->blocks =
      map_section (self, PROFPIPE_STORE_BLOCKS, sizeof (ProfpipeStoreBlock), &self->n_blocks);
  self->origins =
      map_section (self, PROFPIPE_STORE_ORIGINS, sizeof (ProfpipeStoreOrigin), &self->n_origins);
  return holds_texts (self->arguments, self->arguments_size) &&
         holds_texts (self->names, self->names_size) && self->n_lanes > 0 && self->n_rows > 0 &&
         self->n_slices > 0 && self->n_slices <= G_MAXINT32 && self->blocks != NULL;
}

static gboolean
check_names (const ProfpipeStore *self)
{
  for (gsize offset = 0; offset < self->names_size; offset += strlen (self->names + offset) + 1)
    if (!g_utf8_validate (self->names + offset, -1, NULL))
      return FALSE;
  return TRUE;
}

static gboolean
is_name (const ProfpipeStore *self, guint32 offset)
{
  return offset == 0 || (offset < self->names_size && self->names[offset - 1] == '\0');
}

static gboolean
is_slice_or_none (const ProfpipeStore *self, guint32 slice)
{
  return slice == PROFPIPE_NONE || slice < self->n_slices;
}

static gboolean
check_origins (const ProfpipeStore *self)
{
  for (gsize i = 0; i < self->n_origins; i++) {
    const ProfpipeStoreOrigin *origin = &self->origins[i];

    if (!is_name (self, origin->module) || !is_name (self, origin->shapes) ||
        !is_name (self, origin->types) || !is_name (self, origin->source) ||
        !is_name (self, origin->group))
      return FALSE;
  }
  return TRUE;
}

static gboolean
check_slices (ProfpipeStore *self, const ProfpipeStoreRow *row)
{
  gint64 time = -PROFPIPE_TIME_LIMIT;

  for (guint32 i = 0; i < row->n_slices; i++) {
    const ProfpipeStoreSlice *slice = &self->slices[row->first_slice + i];

    if (slice->start < time || slice->end < slice->start || slice->end > PROFPIPE_TIME_LIMIT ||
        slice->arguments >= self->arguments_size || !is_name (self, slice->name) ||
        !is_name (self, slice->category) || !is_slice_or_none (self, slice->cause) ||
        !is_slice_or_none (self, slice->launch) || slice->origin >= self->n_origins)
      return FALSE;
    time = slice->end;
  }
  self->start = MIN (self->start, self->slices[row->first_slice].start);
  self->end = MAX (self->end, time);
  return TRUE;
}

/* Advances `next` past the row's blocks. */
static gboolean
check_blocks (const ProfpipeStore *self, const ProfpipeStoreRow *row, gsize *next)
{
  const ProfpipeStoreSlice *slices = self->slices + row->first_slice;
  guint64 width = PROFPIPE_STORE_FAN_OUT;

  for (guint32 count = profpipe_store_count_above (row->n_slices); count > 0;
       count = profpipe_store_count_above (count), width *= PROFPIPE_STORE_FAN_OUT) {
    if (count > self->n_blocks - *next)
      return FALSE;
    for (guint32 i = 0; i < count; i++) {
      const ProfpipeStoreBlock *block = &self->blocks[(*next)++];
      guint64 last = MIN ((i + 1) * width, row->n_slices) - 1;

      if (block->start != slices[i * width].start || block->end != slices[last].end ||
          block->busy < 0 || block->busy > block->end - block->start ||
          block->longest - row->first_slice >= row->n_slices)
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean
check_lanes (ProfpipeStore *self)
{
  gsize next_row = 0, next_slice = 0, next_block = 0;

  for (gsize i = 0; i < self->n_lanes; i++) {
    const ProfpipeStoreLane *lane = &self->lanes[i];

    if (!is_name (self, lane->name) || !is_name (self, lane->group_name) ||
        !is_name (self, lane->node) || lane->n_rows == 0 || lane->first_row != next_row ||
        lane->n_rows > self->n_rows - next_row)
      return FALSE;
    for (guint32 j = 0; j < lane->n_rows; j++) {
      const ProfpipeStoreRow *row = &self->rows[next_row++];

      if (row->lane != i || row->first_slice != next_slice || row->first_block != next_block ||
          row->n_slices == 0 || row->n_slices > self->n_slices - next_slice ||
          !check_slices (self, row) || !check_blocks (self, row, &next_block))
        return FALSE;
      next_slice += row->n_slices;
    }
  }
  return next_row == self->n_rows && next_slice == self->n_slices;
}

static const char *
find_fault (ProfpipeStore *self)
{
  static const ProfpipeStoreHeader header = { PROFPIPE_STORE_MAGIC, PROFPIPE_STORE_VERSION };
  gsize size = 0;
  const char *data = g_bytes_get_data (self->bytes, &size);

  if (size < sizeof header || memcmp (data, header.magic, sizeof header.magic) != 0)
    return "This is no timeline store";
  if (memcmp (data, &header, sizeof header) != 0)
    return "The timeline store is from another version of profpipe";
  if (size < sizeof header + sizeof (ProfpipeStoreTrailer) || size % 8 != 0 ||
      memcmp (data + size - sizeof header, &header, sizeof header) != 0)
    return "The timeline store is cut short";
  if (!map_sections (self) || !check_names (self) || !check_origins (self) || !check_lanes (self))
    return "The timeline store is damaged";
  return NULL;
}

ProfpipeStore *
profpipe_store_new (GBytes *bytes, GError **error)
{
  g_autoptr (ProfpipeStore) self = g_new (ProfpipeStore, 1);

  *self = (ProfpipeStore){ .bytes = g_bytes_ref (bytes), .start = G_MAXINT64, .end = G_MININT64 };
  const char *fault = find_fault (self);
  if (fault == NULL)
    return g_steal_pointer (&self);
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT, fault);
  return NULL;
}

ProfpipeStore *
profpipe_store_open (const char *path, GError **error)
{
  /* profpipe replaces a result by renaming, so the mapping never shrinks. */
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, error);

  if (file == NULL)
    return NULL;

  g_autoptr (GBytes) bytes = g_mapped_file_get_bytes (file);
  return profpipe_store_new (bytes, error);
}

void
profpipe_store_free (ProfpipeStore *self)
{
  g_bytes_unref (self->bytes);
  g_free (self);
}

typedef struct {
  const ProfpipeStore *store;
  gint64 start, end, resolution;
  ProfpipeStoreVisit visit;
  gpointer data;
  guint32 firsts[MAX_LEVELS], counts[MAX_LEVELS];
} Walk;

static void
walk_node (const Walk *walk, guint level, guint32 position)
{
  guint32 number = walk->firsts[level] + position;

  if (level == 0) {
    const ProfpipeStoreSlice *slice = &walk->store->slices[number];
    ProfpipeStoreBlock single = { slice->start, slice->end, slice->end - slice->start, number,
                                  slice->role };

    if (slice->end >= walk->start && slice->start <= walk->end)
      walk->visit (&single, TRUE, walk->data);
    return;
  }

  const ProfpipeStoreBlock *block = &walk->store->blocks[number];
  if (block->end < walk->start || block->start > walk->end)
    return;
  if (block->end - block->start <= walk->resolution) {
    walk->visit (block, FALSE, walk->data);
    return;
  }
  for (guint32 part = position * PROFPIPE_STORE_FAN_OUT;
       part < MIN ((position + 1) * PROFPIPE_STORE_FAN_OUT, walk->counts[level - 1]); part++)
    walk_node (walk, level - 1, part);
}

void
profpipe_store_walk (const ProfpipeStore *self, guint32 row, gint64 start, gint64 end,
                     gint64 resolution, ProfpipeStoreVisit visit, gpointer data)
{
  const ProfpipeStoreRow *stored = &self->rows[row];
  Walk walk = {
    self, start, end, resolution, visit, data, { stored->first_slice }, { stored->n_slices }
  };
  guint top = 0;

  for (guint32 first = stored->first_block; walk.counts[top] > 1; first += walk.counts[top]) {
    top++;
    walk.firsts[top] = first;
    walk.counts[top] = profpipe_store_count_above (walk.counts[top - 1]);
  }
  walk_node (&walk, top, 0);
}

static gint64
measure_distance (const ProfpipeStoreSlice *slice, gint64 time)
{
  return time < slice->start ? slice->start - time : MAX (time - slice->end, 0);
}

guint32
profpipe_store_find_nearest (const ProfpipeStore *self, guint32 row, gint64 time, gint64 reach)
{
  guint32 first = self->rows[row].first_slice;
  guint32 low = first, high = first + self->rows[row].n_slices - 1;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if (self->slices[middle].end <= time)
      low = middle + 1;
    else
      high = middle;
  }
  if (low > first &&
      measure_distance (&self->slices[low - 1], time) < measure_distance (&self->slices[low], time))
    low--;
  return measure_distance (&self->slices[low], time) <= reach ? low : PROFPIPE_NONE;
}

guint32
profpipe_store_find_row (const ProfpipeStore *self, guint32 slice)
{
  guint32 low = 0, high = (guint32) self->n_rows - 1;

  while (low < high) {
    guint32 middle = high - (high - low) / 2;

    if (self->rows[middle].first_slice <= slice)
      low = middle;
    else
      high = middle - 1;
  }
  return low;
}

guint32
profpipe_store_find_longest_kernel (const ProfpipeStore *self, const char *name)
{
  guint32 found = PROFPIPE_NONE;
  gint64 longest = -1;

  for (guint32 i = 0; i < self->n_slices; i++) {
    const ProfpipeStoreSlice *slice = &self->slices[i];

    if ((slice->role == PROFPIPE_ROLE_COMPUTE || slice->role == PROFPIPE_ROLE_COMMUNICATION) &&
        slice->end - slice->start > longest && g_str_equal (self->names + slice->name, name)) {
      longest = slice->end - slice->start;
      found = i;
    }
  }
  return found;
}
