/* SPDX-License-Identifier: Apache-2.0 */
#include "tasks.h"

#include "append.h"
#include "capture/hash.h"
#include "capture/layers.h"

#include <string.h>

/* msprof rounds the same start differently in its timeline and in its tables. */
#define TOLERANCE_NS 5
#define MOST_CANDIDATES 256

/* The tasks and communication operators, in order of time. */
typedef struct {
  ProfpipeSegment *segment;
  const guint32 *names, *tracks;
  const guint8 *roles;
  gsize length;
  guint32 *rows;
  gint64 *starts;
  gsize latest; /* where the last search ended */
} Finder;

G_DEFINE_FINAL_TYPE (AscendTasks, ascend_tasks, G_TYPE_OBJECT)

static void
finder_init (Finder *self, ProfpipeSegment *segment)
{
  g_autofree AscendLayer *layers = ascend_list_track_layers (segment);
  const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);
  const guint8 *kinds = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_KIND);
  guint32 n_events = profpipe_segment_get_n_events (segment);

  self->segment = segment;
  self->names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME);
  self->tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK);
  self->roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE);
  self->rows = profpipe_storage_new (guint32, n_events);
  for (guint32 row = 0; row < n_events; row++)
    if (kinds[row] == PROFPIPE_KIND_SLICE && (layers[self->tracks[row]] == ASCEND_LAYER_HARDWARE ||
                                              self->roles[row] == PROFPIPE_ROLE_COMMUNICATION))
      self->rows[self->length++] = row;
  profpipe_sort_rows (self->rows, self->length, starts);

  self->starts = profpipe_storage_new (gint64, self->length);
  for (gsize i = 0; i < self->length; i++)
    self->starts[i] = starts[self->rows[i]];
}

/* 0 if the event cannot be the row's. The name counts most, then the device, then the stream. */
static int
score (const Finder *self, const AscendOperator *described, guint32 row)
{
  gboolean is_work =
      self->roles[row] == PROFPIPE_ROLE_COMPUTE || self->roles[row] == PROFPIPE_ROLE_COMMUNICATION;
  gboolean same_name = g_str_equal (described->kernel->name,
                                    profpipe_segment_get_string (self->segment, self->names[row]));
  const char *stream = NULL;
  gint64 number = 0;

  if (!same_name && !is_work)
    return 0;
  profpipe_segment_get_track (self->segment, self->tracks[row], &stream, NULL);
  return 1 + 4 * same_name +
         2 * (described->device ==
              profpipe_segment_get_track_device (self->segment, self->tracks[row])) +
         (profpipe_parse_decimal (stream, -1, 0, &number) && number == described->stream);
}

static gboolean
is_too_early (const Finder *self, gsize place, gint64 start)
{
  return place < self->length && self->starts[place] + TOLERANCE_NS < start;
}

/* The table is mostly in order of time, so the place tends to be just after the last. */
static gsize
find_first (Finder *self, gint64 start)
{
  gsize first = 0, high = self->latest;

  for (gsize stride = 1; is_too_early (self, high, start); stride *= 2) {
    first = high + 1;
    high = MIN (high + stride, self->length);
  }
  while (first < high) {
    gsize middle = first + (high - first) / 2;
    if (is_too_early (self, middle, start))
      first = middle + 1;
    else
      high = middle;
  }
  return self->latest = first;
}

static guint32
find_event (Finder *self, const AscendOperator *described)
{
  gint64 start = described->start;
  guint32 best = PROFPIPE_NONE;
  int best_score = 0;
  gsize first = find_first (self, start);

  /* Nearly always one piece of work starts there, and nothing needs comparing. */
  if (first < self->length && self->starts[first] - TOLERANCE_NS <= start &&
      (first + 1 == self->length || self->starts[first + 1] - TOLERANCE_NS > start) &&
      self->roles[self->rows[first]] == PROFPIPE_ROLE_COMPUTE)
    return self->rows[first];
  for (gsize i = first;
       i < MIN (self->length, first + MOST_CANDIDATES) && self->starts[i] - TOLERANCE_NS <= start;
       i++) {
    int value = 2 * score (self, described, self->rows[i]);
    if (value > 0 && value + (self->starts[i] == start) > best_score) {
      best_score = value + (self->starts[i] == start);
      best = self->rows[i];
    }
  }
  return best;
}

void
ascend_tasks_join (AscendTasks *self)
{
  Finder finder = { 0 };

  finder_init (&finder, self->segment);
  for (AscendOperator *each = self->operators; each < self->operators + self->n_operators; each++)
    each->event = each->has_start ? find_event (&finder, each) : PROFPIPE_NONE;
  profpipe_storage_free (finder.rows);
  profpipe_storage_free (finder.starts);
}

/* A kernel's texts lie in its key, which follows it. */
typedef struct {
  AscendKernel kernel;
  GString key;
  char texts[];
} KeptKernel;

static guint
hash_key (gconstpointer item)
{
  const GString *key = &((const KeptKernel *) item)->key;

  return ascend_hash_bytes (key->str, key->len);
}

const AscendKernel *
ascend_tasks_intern (AscendTasks *self, const AscendKernel *kernel)
{
  AscendKernel copy = *kernel;
  const char **texts[] = { &copy.name,
                           &copy.type,
                           &copy.core,
                           &copy.state,
                           &copy.hf32,
                           &copy.inputs.shapes,
                           &copy.inputs.formats,
                           &copy.inputs.data_types,
                           &copy.outputs.shapes,
                           &copy.outputs.formats,
                           &copy.outputs.data_types };
  const gint64 numbers[] = { copy.blocks, copy.mix_blocks };
  gsize offsets[G_N_ELEMENTS (texts)];
  GString *key = start_anew (self->key);

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    const char *text = *texts[i] != NULL ? *texts[i] : "N/A";

    offsets[i] = key->len;
    append_bytes (key, text, strlen (text) + 1);
  }
  append_bytes (key, (const char *) numbers, sizeof numbers);

  KeptKernel *kept = keyed_list_find (self->kernels, &(KeptKernel){ .key = *key });
  if (kept != NULL)
    return &kept->kernel;
  kept = profpipe_storage_allocate (1, sizeof *kept + key->len);
  kept->key = (GString){ memcpy (kept->texts, key->str, key->len), key->len, key->len };
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    *texts[i] =
        i > 0 && g_str_equal (kept->texts + offsets[i], "N/A") ? NULL : kept->texts + offsets[i];
  copy.index = self->kernels->length;
  kept->kernel = copy;
  return keyed_list_take (self->kernels, kept);
}

static gboolean
is_same_key (gconstpointer a, gconstpointer b)
{
  const GString *first = &((const KeptKernel *) a)->key, *second = &((const KeptKernel *) b)->key;

  return first->len == second->len && memcmp (first->str, second->str, first->len) == 0;
}

void
ascend_kernels_release (KeyedList *kernels)
{
  g_atomic_rc_box_release_full (kernels, (GDestroyNotify) keyed_list_clear);
}

int *
ascend_tasks_choose_ratios (AscendTasks *self, const char *const *counters)
{
  guint n_counters = g_strv_length ((char **) counters);
  int *places = g_new (int, n_counters + 1);

  self->ratio_names = g_renew (char *, self->ratio_names, n_counters + 1);
  for (guint i = 0; i < n_counters; i++) {
    g_autofree char *name = g_strstrip (g_ascii_strdown (counters[i], -1));

    if (!g_str_has_suffix (name, "_ratio"))
      continue;
    places[self->n_ratios] = (int) i;
    self->ratio_names[self->n_ratios++] = g_steal_pointer (&name);
  }
  self->ratio_names[self->n_ratios] = NULL;
  places[self->n_ratios] = -1;
  return places;
}

AscendTasks *
ascend_tasks_new (ProfpipeSegment *segment, ProfpipeTable *table)
{
  AscendTasks *self = g_object_new (ASCEND_TYPE_TASKS, NULL);

  self->segment = g_object_ref (segment);
  g_set_object (&self->table, table);
  return self;
}

AscendTasks *
ascend_tasks_new_narrowed (const AscendTasks *all, ProfpipeSegment *segment)
{
  AscendTasks *self = ascend_tasks_new (segment, NULL);
  profpipe_autostorage guint32 *rows = profpipe_storage_new (guint32, all->n_operators);
  guint32 n_kept = 0;

  g_free (ascend_tasks_choose_ratios (self, (const char *const *) all->ratio_names));
  ascend_kernels_release (self->kernels);
  self->kernels = g_atomic_rc_box_acquire (all->kernels);
  self->n_operators = all->n_operators;
  self->operators = profpipe_storage_new (AscendOperator, all->n_operators);
  if (all->ratios != NULL)
    self->ratios = profpipe_storage_new (gint32, all->n_operators * all->n_ratios);
  else if (all->ratio_columns != NULL)
    self->ratio_columns = g_memdup2 (all->ratio_columns, (all->n_ratios + 1) * sizeof (int));
  for (guint32 row = 0; row < all->n_operators; row++)
    self->operators[row] = all->operators[row];
  ascend_tasks_join (self);

  /* A row without a usable time stays, for the hook to report. */
  for (guint32 row = 0; row < all->n_operators; row++) {
    if (self->operators[row].has_start && self->operators[row].event == PROFPIPE_NONE)
      continue;
    self->operators[n_kept] = self->operators[row];
    if (all->ratios != NULL)
      memcpy (ascend_tasks_get_ratios (self, n_kept), ascend_tasks_get_ratios (all, row),
              all->n_ratios * sizeof *all->ratios);
    rows[n_kept++] = row;
  }
  self->n_operators = n_kept;
  self->table = profpipe_table_new_subset (all->table, rows, n_kept);
  return self;
}

AscendTasks *
ascend_tasks_get (ProfpipeContext *context)
{
  g_autoptr (GPtrArray) all = profpipe_context_list (context, ASCEND_PRODUCT_TASKS);

  return all->len > 0 && ASCEND_IS_TASKS (all->pdata[all->len - 1]) ? all->pdata[all->len - 1]
                                                                    : NULL;
}

AscendTasks *
ascend_tasks_get_all (ProfpipeContext *context)
{
  g_autoptr (GPtrArray) all = profpipe_context_list (context, ASCEND_PRODUCT_ALL_TASKS);

  return all->len > 0 && ASCEND_IS_TASKS (all->pdata[0]) ? all->pdata[0] : NULL;
}

ProfpipeTable *
ascend_tasks_find_table (ProfpipeContext *context, const char *kind)
{
  const AscendTasks *self = ascend_tasks_get_all (context);
  g_autofree char *pattern = g_strdup_printf ("^(%s)$", kind);

  for (guint i = 0; self != NULL && self->tables != NULL && i < self->tables->len; i++)
    if (g_regex_match_simple (pattern, profpipe_table_get_name (self->tables->pdata[i]), 0, 0))
      return self->tables->pdata[i];
  return NULL;
}

static void
ascend_tasks_finalize (GObject *object)
{
  AscendTasks *self = ASCEND_TASKS (object);

  g_clear_object (&self->segment);
  g_clear_object (&self->table);
  profpipe_storage_free (self->operators);
  profpipe_storage_free (self->ratios);
  profpipe_storage_free (self->runs);
  g_clear_pointer (&self->exchanges, ascend_exchanges_free);
  g_clear_pointer (&self->tables, g_ptr_array_unref);
  g_strfreev (self->ratio_names);
  g_free (self->ratio_columns);
  ascend_kernels_release (self->kernels);
  g_string_free (self->key, TRUE);
  G_OBJECT_CLASS (ascend_tasks_parent_class)->finalize (object);
}

static void
ascend_tasks_class_init (AscendTasksClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ascend_tasks_finalize;
}

static void
ascend_tasks_init (AscendTasks *self)
{
  self->kernels = g_atomic_rc_box_new (KeyedList);
  *self->kernels = keyed_list_make (hash_key, is_same_key);
  self->key = g_string_new (NULL);
  self->ratio_names = g_new0 (char *, 1);
}
