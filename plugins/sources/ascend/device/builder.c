/* SPDX-License-Identifier: Apache-2.0 */
#include "builder-private.h"

#include <math.h>

#define STEP_TRACK 70000

/* Larger columns grow without being copied, and a damaged file's count may be absurd. */
#define MOST_EXPECTED (1 << 19)

static guint
hash_place (gconstpointer key)
{
  const BuilderPlace *place = key;

  return (guint) place->id + (guint) place->device * 31 + (guint) place->order * 5;
}

static gboolean
is_same_place (gconstpointer a, gconstpointer b)
{
  const BuilderPlace *first = a, *second = b;

  return first->order == second->order && first->device == second->device &&
         first->id == second->id;
}

AscendBuilder *
ascend_builder_new (guint32 process_id, const char *const *counters)
{
  AscendBuilder *self = g_new0 (AscendBuilder, 1);

  self->process_id = process_id;
  self->segment = profpipe_segment_new (ASCEND_SEGMENT_DEVICE);
  self->launches = profpipe_links_new (PROFPIPE_LINK_LAUNCH, self->segment, self->segment);
  self->marks = profpipe_links_new (PROFPIPE_LINK_OTHER, self->segment, self->segment);
  self->tasks = ascend_tasks_new (self->segment, NULL);
  self->tasks->exchanges = g_new0 (AscendExchanges, 1);
  self->summary = ascend_summary_new (self->tasks, counters);
  self->memory = ascend_memory_tables_new (self);
  self->bandwidths = ascend_bandwidths_new (self);
  self->calls = profpipe_tally_new ();
  self->tables = g_ptr_array_new_with_free_func (g_object_unref);
  self->tracks = g_hash_table_new_full (hash_place, is_same_place, g_free, NULL);
  self->names = g_array_new (FALSE, TRUE, sizeof (BuilderName));
  self->counts = g_array_new (FALSE, TRUE, sizeof (guint32));
  self->reaches = g_array_new (FALSE, TRUE, sizeof (BuilderReach));
  self->text = g_string_new (NULL);
  profpipe_links_set_flow (self->launches, "HostToDevice", "HostToDevice");
  profpipe_links_set_flow (self->marks, "MsTx", "MsTx");
  return self;
}

void
ascend_builder_free (AscendBuilder *self)
{
  g_object_unref (self->segment);
  g_object_unref (self->launches);
  g_object_unref (self->marks);
  g_object_unref (self->tasks);
  g_object_unref (self->calls);
  ascend_memory_tables_free (self->memory);
  ascend_bandwidths_free (self->bandwidths);
  ascend_summary_unref (self->summary);
  g_ptr_array_unref (self->tables);
  g_hash_table_unref (self->tracks);
  g_array_unref (self->names);
  g_array_unref (self->counts);
  g_array_unref (self->reaches);
  g_string_free (self->text, TRUE);
  profpipe_storage_free (self->undescribed);
  g_free (self);
}

/* The Overlap Analysis adds up to two events for each task, and the count may be short. */
void
ascend_builder_expect (AscendBuilder *self, guint64 n_events)
{
  profpipe_segment_expect_events (self->segment, MIN (n_events, MOST_EXPECTED) * 5 / 2);
  ascend_summary_expect (self->summary, MIN (n_events, MOST_EXPECTED) / 2);
  self->tasks->runs = profpipe_storage_reserve (
      self->tasks->runs, MIN (n_events, MOST_EXPECTED) / 2, sizeof (AscendRun));
}

static guint32
add_track (AscendBuilder *self, BuilderPlace place, const char *layer, const char *word,
           gint64 number)
{
  g_autofree char *process_id = g_strdup_printf (
      "%" G_GUINT64_FORMAT, ((guint64) self->process_id + MAX (place.device, 0) / 32) << 10 |
                                place.order << 5 | (place.device & 31));
  g_autofree char *label =
      place.device < 0 ? g_strdup ("CPU") : g_strdup_printf ("NPU %d", place.device);
  g_autofree char *id = g_strdup_printf ("%" G_GINT64_FORMAT, place.id);
  g_autofree char *name =
      number < 0 ? g_strdup (word) : g_strdup_printf ("%s %" G_GINT64_FORMAT, word, number);
  guint32 process = profpipe_segment_add_process (self->segment, process_id, layer);
  guint32 track = profpipe_segment_add_track (self->segment, process, id, name);

  profpipe_segment_describe_process (self->segment, process, label, place.order);
  profpipe_segment_set_track_device (self->segment, track, place.device);
  profpipe_segment_set_track_order (self->segment, track, place.id);
  g_hash_table_insert (self->tracks, g_memdup2 (&place, sizeof place), GUINT_TO_POINTER (track));
  g_array_set_size (self->counts, profpipe_segment_get_n_tracks (self->segment));
  g_array_set_size (self->reaches, self->counts->len);
  return track;
}

guint32
builder_get_track (AscendBuilder *self, BuilderPlace place, const char *layer, const char *word,
                   gint64 number)
{
  guint slot = hash_place (&place) % G_N_ELEMENTS (self->recent);
  gpointer known = NULL;

  if (!is_same_place (&self->recent[slot].place, &place)) {
    self->recent[slot].place = place;
    self->recent[slot].track = g_hash_table_lookup_extended (self->tracks, &place, NULL, &known)
                                   ? GPOINTER_TO_UINT (known)
                                   : add_track (self, place, layer, word, number);
  }
  return self->recent[slot].track;
}

BuilderName *
builder_get_name (AscendBuilder *self, const char *name, guint32 *id)
{
  *id = profpipe_segment_intern (self->segment, name != NULL ? name : "N/A", -1);
  if (*id >= self->names->len)
    g_array_set_size (self->names, *id + 1);
  return &g_array_index (self->names, BuilderName, *id);
}

const char *
builder_keep (AscendBuilder *self, const char *text)
{
  return profpipe_segment_get_string (self->segment,
                                      profpipe_segment_intern (self->segment, text, -1));
}

static guint32
add_event (AscendBuilder *self, ProfpipeKind kind, ProfpipeRole role, guint32 track, guint32 name,
           gint64 start, gint64 end)
{
  guint32 row =
      start < 0 || end < start || end > PROFPIPE_TIME_LIMIT
          ? PROFPIPE_NONE
          : profpipe_segment_add_event (self->segment, kind, role, track, name, start, end - start);

  if (self->text->len > 0) {
    g_string_append_c (self->text, '}')->str[0] = '{';
    /* Samples repeat, whereas each slice has ids of its own. */
    if (kind == PROFPIPE_KIND_COUNTER)
      profpipe_segment_set_arguments (self->segment, row, self->text->str,
                                      (gssize) self->text->len);
    else
      profpipe_segment_set_built_arguments (self->segment, row, self->text->str, self->text->len);
    start_anew (self->text);
  }
  return row;
}

void
builder_put_bandwidth (AscendBuilder *self, gint64 bytes, gint64 start, gint64 end)
{
  if (start >= 0 && end >= start)
    ascend_append_thousandths (BUILDER_KEY (self, "bandwidth(GB/s)"),
                               end > start && bytes > 0 ? (double) bytes / (double) (end - start)
                                                        : 0);
}

guint32
builder_add_slice (AscendBuilder *self, ProfpipeRole role, guint32 track, guint32 name,
                   gint64 start, gint64 end)
{
  return add_event (self, PROFPIPE_KIND_SLICE, role, track, name, start, end);
}

const ProfpipeForm *
builder_take_form (AscendBuilder *self)
{
  g_string_append (self->text, self->text->len > 0 ? "}" : "{}")->str[0] = '{';

  const ProfpipeForm *form =
      profpipe_segment_add_form (self->segment, self->text->str, self->text->len);
  start_anew (self->text);
  return form;
}

/* What calls share. */
typedef struct {
  const ProfpipeForm *form;
  const char *text, *level; /* of the segment */
  guint32 track, name;
  ProfpipeRole role;
} CallKind;

static void
describe_call (AscendBuilder *self, const AscendCall *call, CallKind *kind)
{
  g_autofree char *name = g_strconcat (call->prefix != NULL ? call->prefix : "",
                                       call->name != NULL ? call->name : "N/A", NULL);

  kind->track = builder_get_track (self, (BuilderPlace){ ORDER_CANN, -1, call->thread }, "CANN",
                                   "Thread", call->thread);

  BuilderName *known = builder_get_name (self, name, &kind->name);
  if (known->call_role == 0) {
    known->call_role = ascend_role_of_call (name) + 1;
    known->level = builder_keep (self, call->level);
  }
  kind->role = known->call_role - 1;
  kind->level = known->level;
  kind->text = profpipe_segment_get_string (self->segment, kind->name);
  BUILDER_PUT_NUMBER (self, "Thread Id", call->thread);
  BUILDER_PUT_TEXT (self, "Mode", call->mode);
  BUILDER_PUT_TEXT (self, "level", call->level);
  BUILDER_PUT_TEXT (self, "id", call->id);
  BUILDER_PUT_TEXT (self, "item_id", call->item);
  BUILDER_PUT_BLANK (self, "connection_id", call->connection);
  kind->form = builder_take_form (self);
}

guint32
ascend_builder_add_call (AscendBuilder *self, const AscendCall *call)
{
  const struct {
    const char *texts[6];
    gint64 thread, has_connection;
  } key = { { call->prefix, call->name, call->level, call->item, call->mode, call->id },
            call->thread,
            call->connection >= 0 };
  CallKind spare;
  CallKind *kind = ascend_memo_find (call->memo, &key, sizeof key, &spare, sizeof spare);

  if (kind->form == NULL)
    describe_call (self, call, kind);

  guint32 row =
      builder_add_slice (self, kind->role, kind->track, kind->name, call->start, call->end);
  if (row == PROFPIPE_NONE)
    return row;
  profpipe_segment_fill_form (self->segment, row, kind->form, &call->connection,
                              key.has_connection);
  profpipe_tally_add_interned (self->calls, kind->text, kind->level, call->end - call->start);
  return row;
}

guint32
ascend_builder_add_step_part (AscendBuilder *self, int device, const char *name,
                              const char *category, gint64 start, gint64 end)
{
  guint32 track = builder_get_track (self, (BuilderPlace){ ORDER_HARDWARE, device, STEP_TRACK },
                                     "Ascend Hardware", "Step Trace", -1);
  guint32 row = builder_add_slice (self, PROFPIPE_ROLE_DERIVED, track,
                                   profpipe_segment_intern (self->segment, name, -1), start, end);

  profpipe_segment_set_category (self->segment, row,
                                 profpipe_segment_intern (self->segment, category, -1));
  return row;
}

guint32
ascend_builder_add_step (AscendBuilder *self, int device, gint64 number, gint64 start, gint64 end)
{
  g_autofree char *name = g_strdup_printf ("Iteration %" G_GINT64_FORMAT, number);
  guint32 row = ascend_builder_add_step_part (self, device, name, "Iteration Time", start, end);

  profpipe_segment_set_role (self->segment, row, PROFPIPE_ROLE_STEP);
  return row;
}

guint32
ascend_builder_add_marker (AscendBuilder *self, const char *program, const char *name,
                           gint64 thread, gint64 start, gint64 end)
{
  guint32 track = builder_get_track (self, (BuilderPlace){ ORDER_MARKERS, -1, thread },
                                     program != NULL ? program : "python", "Thread", thread);

  return builder_add_slice (self, PROFPIPE_ROLE_ANNOTATION, track,
                            profpipe_segment_intern (self->segment, name, -1), start, end);
}

guint32
ascend_builder_add_sample (AscendBuilder *self, int device, const char *layer, const char *name,
                           const char *unit, gint64 time, double value)
{
  guint32 id = 0;
  BuilderName *known = builder_get_name (self, layer, &id);

  if (known->order == 0)
    known->order =
        g_str_equal (layer, "AI Core Freq")
            ? ORDER_FREQUENCY
            : ORDER_COUNTERS + self->n_counter_layers++ % (ORDER_OVERLAP - ORDER_COUNTERS);

  guint32 track =
      builder_get_track (self, (BuilderPlace){ known->order, device, 0 }, layer, layer, -1);
  profpipe_append_json_string (g_string_append_c (self->text, ','), unit, -1);
  g_string_append_c (self->text, ':');
  if (fabs (value) < 0x1p53 && value == floor (value))
    profpipe_append_integer (self->text, (gint64) value);
  else
    profpipe_append_double (self->text, value);
  return add_event (self, PROFPIPE_KIND_COUNTER, PROFPIPE_ROLE_COUNTER, track,
                    profpipe_segment_intern (self->segment, name, -1), time, time);
}

static void
add_link (AscendBuilder *self, ProfpipeLinks *links, guint32 source, guint32 target)
{
  const gint64 *starts = profpipe_segment_peek_column (self->segment, PROFPIPE_COLUMN_START);

  if (source != PROFPIPE_NONE && target != PROFPIPE_NONE)
    profpipe_links_add (links, source, target, starts[source]);
}

void
ascend_builder_add_launch (AscendBuilder *self, guint32 call, guint32 work)
{
  add_link (self, self->launches, call, work);
}

void
ascend_builder_link_marker (AscendBuilder *self, guint32 marker, guint32 range)
{
  add_link (self, self->marks, marker, range);
}

void
ascend_builder_add_table (AscendBuilder *self, ProfpipeTable *table)
{
  if (table != NULL)
    g_ptr_array_add (self->tables, g_object_ref (table));
}

AscendMemoryTables *
ascend_builder_get_memory (AscendBuilder *self)
{
  return self->memory;
}

AscendBandwidths *
ascend_builder_get_bandwidths (AscendBuilder *self)
{
  return self->bandwidths;
}

ProfpipeTable *
ascend_builder_obtain_table (AscendBuilder *self, const char *kind, const char *header)
{
  for (guint i = 0; i < self->tables->len; i++)
    if (g_str_equal (profpipe_table_get_name (self->tables->pdata[i]), kind))
      return self->tables->pdata[i];

  g_auto (GStrv) columns = g_strsplit (header, ",", -1);
  ProfpipeTable *table = profpipe_table_new (kind, (const char *const *) columns);
  g_ptr_array_add (self->tables, table);
  return table;
}

ProfpipeSegment *
ascend_builder_get_segment (AscendBuilder *self)
{
  return self->segment;
}

static void
sort_runs (AscendTasks *tasks)
{
  const gint64 *starts = profpipe_segment_peek_column (tasks->segment, PROFPIPE_COLUMN_START);
  guint32 n_sorted = 1;

  while (n_sorted < tasks->n_runs &&
         starts[tasks->runs[n_sorted - 1].event] <= starts[tasks->runs[n_sorted].event])
    n_sorted++;
  if (n_sorted >= tasks->n_runs)
    return;

  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, tasks->n_runs);
  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, tasks->n_runs);
  profpipe_autostorage AscendRun *unsorted = tasks->runs;

  for (guint32 i = 0; i < tasks->n_runs; i++) {
    order[i] = i;
    keys[i] = starts[unsorted[i].event];
  }
  profpipe_sort_rows (order, tasks->n_runs, keys);
  tasks->runs = profpipe_storage_new (AscendRun, tasks->n_runs);
  for (guint32 i = 0; i < tasks->n_runs; i++)
    tasks->runs[i] = unsorted[order[i]];
}

void
ascend_builder_finish (AscendBuilder *self, AscendReading *reading)
{
  builder_add_overlap (self);
  ascend_memory_tables_finish (self->memory);
  ascend_bandwidths_finish (self->bandwidths);
  ascend_summary_finish (self->summary);
  ascend_exchanges_sort (self->tasks->exchanges);
  sort_runs (self->tasks);

  g_autoptr (ProfpipeTable) operators = ascend_tabulate_operators (self->tasks);
  g_autoptr (ProfpipeTable) calls = ascend_tabulate_calls (self->calls);
  ascend_builder_add_table (self, operators);
  ascend_builder_add_table (self, calls);
  reading->tasks = g_object_ref (self->tasks);
  reading->launches = g_object_ref (self->launches);
  reading->marks = profpipe_links_get_length (self->marks) > 0 ? g_object_ref (self->marks) : NULL;
  reading->tables = g_ptr_array_ref (self->tables);
}
