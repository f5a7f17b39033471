/* SPDX-License-Identifier: Apache-2.0 */
/* What only some events have: arguments, a record, and optional numbers. */
#include "model/segment-forms-private.h"

#include "io/digests-private.h"
#include "io/json-private.h"
#include "io/replay-private.h"

#include <string.h>

#define NEAR_ROWS 4

static guint32
intern_object (ProfpipeStrings *pool, const char *json, gsize length)
{
  gsize used = 0;

  if (length == 0 || json[0] != '{' || !profpipe_json_check (json, length, &used, NULL) ||
      used != length)
    return PROFPIPE_NONE;

  g_autoptr (GString) valid = g_string_sized_new (length);
  profpipe_json_append_repaired (valid, json, length);
  return profpipe_strings_intern (pool, valid->str, valid->len);
}

gboolean
profpipe_segment_set_arguments (ProfpipeSegment *self, guint32 row, const char *json, gssize length)
{
  g_return_val_if_fail (self != NULL && !self->frozen && json != NULL, FALSE);

  if (row >= self->n_events)
    return TRUE;
  g_return_val_if_fail (profpipe_segment_load_text (self, row).arguments == 0, FALSE);

  gsize size = length < 0 ? strlen (json) : (gsize) length;
  guint32 id = profpipe_strings_find (self->jsons, json, size);
  if (id == PROFPIPE_NONE)
    id = intern_object (self->jsons, json, size);
  if (id == PROFPIPE_NONE || id == 0)
    return FALSE;

  const char *text = profpipe_strings_get (self->jsons, id, &size);
  profpipe_segment_store_text (self, row, (ProfpipeEventText){ .data = text, .length = size });
  return TRUE;
}

void
profpipe_segment_set_built_arguments (ProfpipeSegment *self, guint32 row, const char *json,
                                      gsize length)
{
  g_return_if_fail (self != NULL && !self->frozen && json != NULL);
  g_return_if_fail (length >= 2 && length <= G_MAXINT32 && *json == '{' && json[length - 1] == '}');

  if (row >= self->n_events)
    return;
  g_return_if_fail (profpipe_segment_load_text (self, row).arguments == 0);

  const char *copy = profpipe_strings_copy (self->jsons, json, length);
  profpipe_segment_store_text (self, row, (ProfpipeEventText){ .data = copy, .length = length });
}

static const char *
get_data (const ProfpipeEventText *text)
{
  return text->is_digest ? profpipe_digest_get_record ((const ProfpipeDigest *) text->data)
                         : text->data;
}

static inline ProfpipeEventText
load_to_read (ProfpipeSegment *self, guint32 row)
{
  ProfpipeEventText text = profpipe_segment_load_text (self, row);
  const char *record = text.is_digest ? profpipe_replay_find_record (self, row, text) : NULL;

  if (record != NULL) {
    text.data = record;
    text.is_digest = FALSE;
  }
  return text;
}

/* Returns the text from the start of the arguments to the end of whatever holds them. */
static const char *
find_arguments (const ProfpipeEventText *text, gsize *length)
{
  *length = 0;
  if (text->data == NULL || text->arguments == PROFPIPE_NONE)
    return NULL;
  *length = text->length - text->arguments;
  return get_data (text) + text->arguments;
}

/* `length` reaches to the record's closing brace. Mostly just one other brace comes before that. */
static gsize
measure_arguments (const char *arguments, gsize length)
{
  const char *brace = memchr (arguments, '}', length - 1);

  if (brace != NULL && brace == memrchr (arguments, '}', length - 1))
    return (gsize) (brace + 1 - arguments);
  profpipe_json_check (arguments, length, &length, NULL);
  return length;
}

const char *
profpipe_segment_get_arguments (ProfpipeSegment *self, guint32 row, gsize *length)
{
  g_return_val_if_fail (self != NULL && row < self->n_events, NULL);

  ProfpipeEventText text = load_to_read (self, row);
  if (profpipe_text_is_form (text))
    text = profpipe_segment_spell_form (self, row);

  const char *arguments = find_arguments (&text, length);
  if (arguments != NULL && text.arguments != 0)
    *length = measure_arguments (arguments, *length);
  return arguments;
}

gboolean
profpipe_segment_append_arguments (ProfpipeSegment *self, guint32 row, GString *out)
{
  g_return_val_if_fail (self != NULL && row < self->n_events && out != NULL, FALSE);

  ProfpipeEventText text = profpipe_segment_load_text (self, row);
  if (profpipe_text_is_form (text)) {
    profpipe_form_append (text.data, out);
    return TRUE;
  }

  gsize length = 0;
  const char *arguments =
      text.data != NULL ? profpipe_segment_get_arguments (self, row, &length) : NULL;
  if (arguments != NULL)
    profpipe_append_range (out, arguments, arguments + length);
  return arguments != NULL;
}

/* Most questions are for keys that an event lacks. A key that it has shows by its first byte and
 * its closing quote, unless it is escaped. */
static gboolean
may_have_key (const char *json, gsize length, const char *key)
{
  typedef char Block __attribute__ ((vector_size (PROFPIPE_BLOCK)));
  gsize key_length = strlen (key);

  if (key_length == 0 || length < key_length + PROFPIPE_BLOCK)
    return TRUE;
  for (gsize at = 0, last = length - key_length - PROFPIPE_BLOCK; at < last + PROFPIPE_BLOCK;
       at += PROFPIPE_BLOCK) {
    Block firsts, ends;

    memcpy (&firsts, json + MIN (at, last), sizeof firsts);
    memcpy (&ends, json + MIN (at, last) + key_length, sizeof ends);

    Block misses = (Block) (((firsts != *key) | (ends != '"')) & (firsts != '\\') & (ends != '\\'));
    if (profpipe_block_mask_clear ((const char *) &misses) != 0)
      return TRUE;
  }
  return FALSE;
}

/* Callers go through the events of one sort in turn, whose texts lie too far apart for the
 * processor to fetch them by itself. A parser's later events may have no role yet. */
static inline void
fetch_later_arguments (const ProfpipeSegment *self, guint32 row)
{
  const gsize nearest = 24, furthest = 32;

  for (gsize later = row + nearest; later < MIN (row + furthest, self->n_events); later++) {
    ProfpipeEventText text = profpipe_segment_load_text (self, later);

    if (self->categories[later] == self->categories[row] &&
        self->kinds[later] == self->kinds[row] &&
        (self->roles[later] == self->roles[row] || self->roles[later] == PROFPIPE_ROLE_OTHER) &&
        text.data != NULL && text.arguments != PROFPIPE_NONE) {
      __builtin_prefetch (text.data + text.arguments);
      __builtin_prefetch (text.data + text.length - 1);
      return;
    }
  }
}

const char *
profpipe_segment_find_argument (ProfpipeSegment *self, guint32 row, const char *key, gsize *length)
{
  g_return_val_if_fail (self != NULL && row < self->n_events && key != NULL, NULL);

  ProfpipeEventText text = profpipe_segment_load_text (self, row);
  if (profpipe_text_is_form (text))
    return profpipe_segment_find_in_form (self, row, key, length);
  if (text.is_digest) {
    __builtin_prefetch (self->texts[MIN (row + (gsize) 64, self->n_events - 1)].data);
    return profpipe_digest_find_argument ((const ProfpipeDigest *) text.data, key, length);
  }

  fetch_later_arguments (self, row);
  /* The search stops at the object's own closing brace, so its end need not be known. */
  const char *arguments = find_arguments (&text, length);
  return profpipe_json_find (may_have_key (arguments, *length, key) ? arguments : NULL, *length,
                             key, length);
}

/* This is much quicker than reading the JSON, and on such short texts also than memmem(). */
static gboolean
may_hold_text (const char *json, gsize length, const char *key)
{
  static const char empty[] = "\": \"\"";
  const char *end = json + length;
  gsize key_length = strlen (key);

  for (const char *at = json; (at = memchr (at, *key, end - at)) != NULL; at++)
    if ((gsize) (end - at) >= key_length + strlen (empty) && memcmp (at, key, key_length) == 0 &&
        memcmp (at + key_length, empty, strlen (empty)) != 0)
      return TRUE;
  return FALSE;
}

const char *
profpipe_segment_find_rare_text (ProfpipeSegment *self, guint32 row, const char *key, gsize *length)
{
  g_return_val_if_fail (self != NULL && row < self->n_events && key != NULL && *key != '\0', NULL);

  ProfpipeEventText text = profpipe_segment_load_text (self, row);
  const char *value = NULL;
  const char *arguments = text.is_digest ? NULL : find_arguments (&text, length);

  if (arguments != NULL)
    fetch_later_arguments (self, row);
  if (profpipe_text_is_form (text))
    value = profpipe_segment_find_in_form (self, row, key, length);
  else if (text.is_digest ? profpipe_digest_may_hold_text ((const ProfpipeDigest *) text.data, key)
                          : arguments != NULL && may_have_key (arguments, *length, key) &&
                                may_hold_text (arguments, *length, key))
    value = profpipe_segment_find_argument (self, row, key, length);
  if (value != NULL && *value == '"' && *length > 2)
    return value;
  *length = 0;
  return NULL;
}

const char *
profpipe_segment_get_record (ProfpipeSegment *self, guint32 row, gsize *length)
{
  g_return_val_if_fail (self != NULL && row < self->n_events, NULL);

  ProfpipeEventText text = load_to_read (self, row);
  *length = text.arguments != 0 ? text.length : 0;
  return text.arguments != 0 ? get_data (&text) : NULL;
}

gboolean
profpipe_segment_has_record (ProfpipeSegment *self, guint32 row)
{
  g_return_val_if_fail (self != NULL && row < self->n_events, FALSE);

  ProfpipeEventText text = profpipe_segment_load_text (self, row);
  return text.arguments != 0 && text.data != NULL;
}

gboolean
profpipe_segment_is_paired (ProfpipeSegment *self, guint32 row)
{
  if (!profpipe_segment_has_record (self, row))
    return FALSE;

  ProfpipeEventText text = profpipe_segment_load_text (self, row);
  if (text.is_digest)
    return ((const ProfpipeDigest *) text.data)->is_paired;

  gsize length = 0;
  const char *phase = profpipe_json_find (text.data, text.length, "ph", &length);
  return length == 3 && phase[1] == 'B';
}

void
profpipe_segment_set_field (ProfpipeSegment *self, guint32 row, ProfpipeField field, gint64 value)
{
  g_return_if_fail (self != NULL && !self->frozen && field < PROFPIPE_N_FIELDS);

  if (row >= self->n_events)
    return;

  ProfpipeSparseColumn *column = &self->fields[field];
  column->rows = profpipe_storage_ensure (column->rows, column->length + 1, sizeof row);
  if (column->length > 0 && column->rows[column->length - 1] >= row)
    column->unsorted = TRUE;
  column->rows[column->length] = row;
  profpipe_storage_append (column->values, column->length, value);
}

static void
sort_field (ProfpipeSparseColumn *column)
{
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, column->length);
  profpipe_autostorage gint64 *rows = profpipe_storage_new (gint64, column->length);
  profpipe_autostorage gint64 *values = profpipe_storage_new (gint64, column->length);
  gsize length = 0;

  for (gsize i = 0; i < column->length; i++) {
    order[i] = i;
    rows[i] = column->rows[i];
    values[i] = column->values[i];
  }
  profpipe_sort_rows (order, column->length, rows);
  for (gsize i = 0; i < column->length; i++) {
    if (length > 0 && column->rows[length - 1] == rows[order[i]])
      length--;
    column->rows[length] = rows[order[i]];
    column->values[length++] = values[order[i]];
  }
  column->length = length;
  column->unsorted = FALSE;
}

void
profpipe_segment_sort_fields (ProfpipeSegment *self)
{
  for (gsize i = 0; i < PROFPIPE_N_FIELDS; i++)
    if (self->fields[i].unsorted)
      sort_field (&self->fields[i]);
}

gsize
profpipe_segment_peek_field (ProfpipeSegment *self, ProfpipeField field, const guint32 **rows,
                             const gint64 **values)
{
  *rows = NULL;
  *values = NULL;
  g_return_val_if_fail (self != NULL && field < PROFPIPE_N_FIELDS, 0);

  ProfpipeSparseColumn *column = &self->fields[field];
  if (column->unsorted)
    sort_field (column);
  if (column->shorts != NULL && g_once_init_enter (&column->values)) {
    gint64 *whole = profpipe_storage_new (gint64, column->length);

    for (gsize i = 0; i < column->length; i++)
      whole[i] = column->shorts[i];
    g_once_init_leave (&column->values, whole);
  }
  *rows = column->rows;
  *values = column->values;
  return column->length;
}

gboolean
profpipe_segment_get_field (ProfpipeSegment *self, guint32 row, ProfpipeField field, gint64 *value)
{
  g_return_val_if_fail (self != NULL && field < PROFPIPE_N_FIELDS, FALSE);

  ProfpipeSparseColumn *column = &self->fields[field];
  if (column->unsorted)
    sort_field (column);

  const guint32 *rows = column->rows;
  gsize length = column->length;
  if (length == 0)
    return FALSE;

  /* Most callers go by rows. Threads may disturb each other's guesses, but not the answer. */
  guint32 *recent = &column->recent;
  gsize guess = __atomic_load_n (recent, __ATOMIC_RELAXED);
  if (guess + 1 < length && rows[guess + 1] == row) {
    __atomic_store_n (recent, guess + 1, __ATOMIC_RELAXED);
    *value = profpipe_sparse_column_get (column, guess + 1);
    return TRUE;
  }

  gsize low = guess < length && rows[guess] <= row ? guess : 0;
  gsize high = low + NEAR_ROWS < length && rows[low + NEAR_ROWS] >= row ? low + NEAR_ROWS : length;

  while (low < high) {
    gsize middle = low + (high - low) / 2;
    if (rows[middle] < row)
      low = middle + 1;
    else
      high = middle;
  }
  gboolean is_found = low < length && rows[low] == row;
  __atomic_store_n (recent, is_found || low == 0 ? low : low - 1, __ATOMIC_RELAXED);
  if (is_found)
    *value = profpipe_sparse_column_get (column, low);
  return is_found;
}
